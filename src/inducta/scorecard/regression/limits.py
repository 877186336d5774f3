"""What the user's constraints mean for each term of a card of a number."""

from collections.abc import Iterator

from inducta.core.tolerances import at_least
from inducta.model import Condition
from inducta.model.condition import in_range
from inducta.model.moments import fewest_rows
from inducta.scorecard.constraints import Constraints
from inducta.scorecard.loss import TweedieLoss
from inducta.scorecard.regression.draft import Draft, DraftTerm
from inducta.scorecard.sample import Premise

FEWEST_UNITS, MOST_UNITS = 0.05, 1e10
NEARLY_ALL = 0.9
"""A rule that fits more than this share of the rows reads better as its exceptions."""


class TermLimits:
    def __init__(self, draft: Draft, constraints: Constraints) -> None:
        self._draft, self.constraints = draft, constraints
        self._schema = draft.sample.table.schema
        self.required = sorted(self._schema.positions[name] for name in constraints.required)
        self.fixed_bands = [DraftTerm(band=band) for band in self._fixed_bands()]
        self.given = [DraftTerm(given=line) for line in dict.fromkeys(draft.given)]
        self._reaches: dict[tuple[Premise, int], tuple[float, float]] = {}
        effect = draft.sample.table.design_effect
        fewest = effect * fewest_rows(draft.rows_under(()) / effect)
        self._fewest_in_a_band = at_least(max(constraints.least_rows, fewest))

    def _fixed_bands(self) -> Iterator[Condition]:
        """A number's come as steps, so that each can be held to a direction by its sign."""
        for name, cuts in self.constraints.cuts.items():
            yield from (in_range(self._schema[name], cut, None) for cut in cuts)
        for name, groups in self.constraints.groups.items():
            yield from (Condition(self._schema[name], group) for group in groups)
        for name in (*self.constraints.cuts, *self.constraints.groups):
            yield Condition(self._schema[name], or_missing=True)

    def uses(self, term: DraftTerm) -> set[int]:
        if term.is_free:
            tests = self._draft.rough_term(term).tests
            return {self._schema.positions[test.attribute.name] for test in tests}
        return {part.attribute for part in (*term.premise, term.slope) if part}

    def allows(self, term: DraftTerm) -> bool:
        is_big_enough = not term.premise or self._has_enough_rows(term.premise)
        has_support = is_big_enough and self._has_rows_along(term)
        return has_support and self._can_be_written(term) and bool(self.signs(term))

    def surcharge(self, term: DraftTerm) -> float:
        """The nats that it must earn beyond the usual price of such a term."""
        return 0.0

    def _can_be_written(self, term: DraftTerm) -> bool:
        """A factor for each unit overflows on a tiny range, and is lost beside 1 on a vast one."""
        if not (term.slope and isinstance(self._draft.loss.loss, TweedieLoss)):
            return True
        knots = self._draft.knots[term.slope.attribute].values
        return bool(FEWEST_UNITS <= knots[term.slope.high] - knots[term.slope.low] <= MOST_UNITS)

    def _has_rows_along(self, term: DraftTerm) -> bool:
        """Enough rows must lie past a slope's start, and short of its end."""
        if not term.slope:
            return True
        knots = self._draft.knots[term.slope.attribute]
        if (key := (term.premise, term.slope.attribute)) not in self._reaches:
            sample, fewest = self._draft.sample, fewest_rows(self._draft.rows_under(()))
            self._reaches[key] = knots.reach(sample.copies * sample.cover(term.premise), fewest)
        lowest, highest = self._reaches[key]
        return bool(
            lowest < knots.values[term.slope.high] and knots.values[term.slope.low] < highest
        )

    def _has_enough_rows(self, premise: Premise) -> bool:
        """The rows that it leaves out are a band too."""
        n_rows, covered = map(self._draft.rows_under, ((), premise))
        return min(covered, n_rows - covered) >= self._fewest_in_a_band

    def turned_round(self, term: DraftTerm) -> list[DraftTerm]:
        """Terms that say the same by naming the exceptions, if it fits nearly every row.

        A lone condition is left to the wording, which knows how its opposite reads.
        """
        draft, premise = self._draft, term.premise
        is_lone = len(premise) + bool(term.slope) < 2
        if is_lone or draft.rows_under(premise) <= NEARLY_ALL * draft.rows_under(()):
            return [term]
        if any(self._schema.names[at] in self.constraints.directions for at in self.uses(term)):
            return [term]  # one that takes back a part of another would go against the direction
        exceptions = []
        for at, selector in enumerate(premise):
            earlier = [each for each in premise[:at] if each.attribute != selector.attribute]
            exception = tuple(sorted([*earlier, draft.sample.opposite(selector)]))
            exceptions.append(term._replace(premise=exception))
        general = [DraftTerm(slope=term.slope._replace(counts_down=False))] if term.slope else []
        turned = [*general, *exceptions]
        return turned if all(map(self.allows, turned)) else [term]

    def signs(self, term: DraftTerm) -> list[int]:
        """Those that its amount may have."""
        if not self.constraints.directions:
            return [-1, 1]
        return self.constraints.signs(self._draft.rough_term(term))

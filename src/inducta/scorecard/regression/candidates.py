"""The terms worth an exact trial: those that histograms of the residuals point to."""

import math
from collections.abc import Iterator

import numpy as np

from inducta.core.arrays import Floats
from inducta.scorecard.gains import HESSIAN
from inducta.scorecard.prices import Prices
from inducta.scorecard.regression.draft import Draft, DraftTerm
from inducta.scorecard.regression.slopes import Slope
from inducta.scorecard.sample import Premise, shortenings
from inducta.scorecard.search import PremiseSearch

SINGLES, BEAM_WIDTH, FINALISTS = 24, 4, 3
PLAIN_SLOPES, CONDITIONAL_SLOPES = 16, 32


class Candidates:
    def __init__(self, draft: Draft, prices: Prices, max_length: int) -> None:
        self.draft, self.prices, self.max_length = draft, prices, max_length

    def revisions(self) -> Iterator[DraftTerm]:
        for at in range(len(self.draft.terms)):
            yield from self._revisions_of(at)

    def terms_on(self, attribute: int) -> Iterator[DraftTerm]:
        """Terms on one attribute alone, both ways, since a constraint may bar the best."""
        draft, sample = self.draft, self.draft.sample
        others = [at for at in range(sample.table.n_attributes) if at != attribute]
        derivatives = draft.derivatives(draft.residuals)
        search = PremiseSearch(sample, derivatives, self.prices, False, [*others, *draft.barred])
        yield from map(DraftTerm, search.run([()], 2, 1, 1))
        if attribute in draft.knots:
            yield from (DraftTerm((), slope) for slope in draft.knots[attribute].scanned)

    def new_terms(self) -> Iterator[DraftTerm]:
        search = self._search(self.draft.residuals)
        yield from self._rules(search)
        yield from self._slopes(search)
        if self.max_length > 1:
            for slope in self._slopes_in_use():
                yield from self._premises_for(slope)

    def _search(self, residuals: Floats, slope: Slope | None = None) -> PremiseSearch:
        draft = self.draft
        barred = [*draft.barred, slope.attribute] if slope else draft.barred
        derivatives = draft.derivatives(residuals, slope)
        return PremiseSearch(draft.sample, derivatives, self.prices, False, barred)

    def _rules(self, search: PremiseSearch) -> Iterator[DraftTerm]:
        length = self.max_length
        yield from map(DraftTerm, search.run([()], SINGLES, 1, 1))
        yield from map(DraftTerm, search.run([()], BEAM_WIDTH, length, length))
        yield from map(DraftTerm, search.run(self._premises_in_use(), 2 * BEAM_WIDTH, 1, length))

    def _premises_in_use(self) -> list[Premise]:
        """The empty one, the terms' own, and each of their selectors with its opposite."""
        draft = self.draft
        premises = [term.premise for term in draft.terms]
        singles = {each: None for premise in premises for each in premise}
        opposites = map(draft.sample.opposite, singles)
        return list(dict.fromkeys([(), *premises, *((each,) for each in (*singles, *opposites))]))

    def _slopes_in_use(self) -> list[Slope]:
        return list(dict.fromkeys(term.slope for term in self.draft.terms if term.slope))

    def _slopes(self, search: PremiseSearch) -> Iterator[DraftTerm]:
        """Each number's best slope on all rows, and under each premise in use."""
        draft, starts = self.draft, self.draft.sample.starts
        if not draft.knots:
            return
        premises = [each for each in self._premises_in_use() if len(each) < self.max_length]
        sums = np.zeros((2, len(premises), starts[-1]))
        for at, premise in enumerate(premises):
            histograms = search.histograms(premise)
            bins = starts[:-1].repeat(np.diff(histograms.starts)) + histograms.levels
            sums[:, at, bins] = histograms.sums.T
        hessians = sums[HESSIAN, :, : starts[1]].sum(axis=1) + draft.ridge
        free = np.where(
            [DraftTerm(each) in draft.terms for each in premises], hessians, hessians[0]
        )
        knots = list(draft.knots.values())
        gains, places = np.empty(shape := (len(knots), len(premises))), np.empty(shape, np.int64)
        for row, (at, each) in enumerate(draft.knots.items()):
            found = each.gains(sums[..., starts[at] : starts[at + 1]], free, draft.ridge)
            gains[row], places[row] = found.max(axis=1), found.argmax(axis=1)
        promising = np.argsort(-gains[:, 0], kind="stable")[:PLAIN_SLOPES].tolist()
        for row in promising:
            yield DraftTerm(
                (), knots[row].scanned_at(int(places[row, 0]))._replace(counts_down=False)
            )
        profits = gains - [math.inf, *map(self.prices.of, premises[1:])]
        row_of = {at: row for row, at in enumerate(draft.knots)}
        for column, premise in enumerate(premises):
            tested = [row_of[each.attribute] for each in premise if each.attribute in row_of]
            profits[tested, column] = -math.inf
        for at in np.argsort(-profits, axis=None, kind="stable")[:CONDITIONAL_SLOPES].tolist():
            row, column = divmod(at, len(premises))
            if profits[row, column] > -math.inf:
                yield DraftTerm(premises[column], knots[row].scanned_at(int(places[row, column])))
        yield from (DraftTerm(slope=knots[row].whole) for row in promising)

    def _premises_for(self, slope: Slope) -> Iterator[DraftTerm]:
        """Where a slope that is in use is steeper, or flatter."""
        for each in slope, slope._replace(counts_down=not slope.counts_down):
            for premise in self._search(self.draft.residuals, each).run([()], FINALISTS, 1, 1):
                yield DraftTerm(premise, each)

    def _revisions_of(self, at: int) -> Iterator[DraftTerm]:
        """What could replace a term: the same with one condition, or one knot, changed."""
        draft = self.draft
        term = draft.terms[at]
        premise, slope = term.premise, term.slope
        if slope:
            neighbours = draft.knots[slope.attribute].neighbours(slope, self._slopes_in_use())
            yield from (DraftTerm(premise, each) for each in neighbours)
        if not premise:
            return
        without = draft.residuals + draft.amounts[at] * draft.column(term)
        seeds = [premise, *shortenings(premise)]
        longest = self.max_length - bool(slope)
        found = self._search(without, slope).run(seeds, FINALISTS + 1, 1, longest)
        yield from (DraftTerm(each, slope) for each in found)
        if slope:
            yield DraftTerm(premise)
            yield DraftTerm((), slope._replace(counts_down=False))
            yield DraftTerm(premise, slope._replace(counts_down=not slope.counts_down))
            if len(premise) == 1:
                yield DraftTerm((draft.sample.opposite(premise[0]),), slope)

"""Rules of which every one that fits adds its amounts: votes, points, or terms of a number."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import ClassVar

import numpy as np

from inducta.core.arrays import Bools, Floats
from inducta.model.bodies.base import Fired, Rules
from inducta.model.broken_lines import HOW_TO_READ, bracket, broken_lines_of, has_paths
from inducta.model.decision import Decider, made_whole
from inducta.model.moments import FEWEST_ROWS, show_moments
from inducta.model.printout import show_votes
from inducta.model.rows import Rows
from inducta.model.rule import Counts, Line, Rule
from inducta.model.spelling import spell, spell_figure, spell_number
from inducta.model.terms import Term

VOTE_DIGITS = 6


@dataclass(frozen=True, eq=False)
class Additive(Rules):
    """Its outputs are the classes, or the one number. Its subclasses are its notations."""

    has_wide_rules: ClassVar[bool] = False
    """Multiplying by a mask is then quicker than listing the rows that fit."""

    @property
    def start_amounts(self) -> tuple[float, ...]:
        return self.lines[-1].votes or (0.0,) * len(self.schema.classes)

    @cached_property
    def _scaled(self) -> tuple[Floats, int]:
        """Whole numbers add up the same in any order and in any engine, so a tie stays a tie."""
        amounts = [*map(self.amounts_of, self.rules), self.start_amounts]
        return made_whole(amounts) if self.schema.classes else (np.array(amounts, np.float64), 1)

    @property
    def amounts(self) -> Floats:
        """What each rule, and last the start, adds to each output, times `unit`."""
        return self._scaled[0]

    @property
    def unit(self) -> int:
        """The power of ten that makes all votes or points whole. For a number it is 1."""
        return self._scaled[1]

    def raw(self, rows: Rows) -> Floats:
        totals = np.repeat(self.amounts[-1][:, None], rows.height, axis=1)
        given = (
            [(totals[output], amount) for output, amount in enumerate(amounts) if amount]
            for amounts in self.amounts[:-1].tolist()
        )
        if self.has_wide_rules:
            for rule, shares in zip(self.rules, given, strict=True):
                for total, amount in shares:
                    total += amount * self.units(rule, rows)
        else:
            for fitting, shares in zip(self._fitting(rows), given, strict=True):
                for total, amount in shares:
                    total[fitting] += amount
        return totals.T

    def units(self, rule: Rule, rows: Rows) -> Floats | Bools:
        """How many times each row gets a rule's amounts."""
        fits = rows.passing(rule.conditions)
        if not (isinstance(rule, Term) and rule.slope):
            return fits
        attribute = rule.slope.attribute
        values = rows.columns[attribute.name]
        if (is_unknown := rows.unknown(attribute)).any():
            values = np.where(is_unknown, self.blank_value(rule), values)
        return np.asarray(rule.units_at(values) * fits)

    @property
    def outputs(self) -> dict[int, str]:
        """Those that the rules add to, each with what ends the names of its parts."""
        return {at: f" for {label}" for at, label in enumerate(self.schema.classes)} or {0: ""}

    @property
    def parts(self) -> Mapping[str, Callable[[Rows], Floats]]:
        """An attribute's own lines are one part, and so are the lines of the same conditions."""
        groups: dict[str, list[int]] = {}
        for at, rule in enumerate(self.rules):
            names = list(dict.fromkeys(test.attribute.name for test in rule.tests))
            sloped = [
                f"slope of {test.attribute.name}" for test in rule.tests[len(rule.conditions) :]
            ]
            name = names[0] if len(names) == 1 else ": ".join([rule.premise, *sloped])
            groups.setdefault(name, []).append(at)
        return {
            name + ending: partial(self._added_by, group, output)
            for name, group in groups.items()
            for output, ending in self.outputs.items()
        }

    def _added_by(self, group: Sequence[int], output: int, rows: Rows) -> Floats:
        amounts = (self.amounts[at, output] * self.units(self.rules[at], rows) for at in group)
        return np.asarray(sum(amounts) / self.unit)

    @cached_property
    def sloped(self) -> list[Term]:
        return [rule for rule in self.rules if isinstance(rule, Term) and rule.slope]

    def blank_value(self, term: Term) -> float:
        """What a blank or a special code counts as in a term's slope."""
        return dict(self.typical).get(term.sloped_on.name, term.ends[0])

    @property
    def blank_lines(self) -> list[str]:
        """The line that prints `typical`, if there is one."""
        return [f"in a slope, {self.stand_ins}"] if self.typical else []

    @property
    def stand_ins(self) -> str:
        pairs = [
            f"{spell(name)} = {spell_figure(self.schema[name], value)}"
            for name, value in self.typical
        ]
        has_codes = any(self.schema[name].special_values for name, _ in self.typical)
        unknown = "a blank or a special code" if has_codes else "a blank"
        return f"{unknown} counts as: {', '.join(pairs)}"


@dataclass(frozen=True, eq=False)
class Votes(Additive):
    """The default answers the rows for which no rule votes."""

    default: Rule

    name = "rules that vote"
    has_rival_rules = True

    @property
    def answering(self) -> range:
        return range(len(self.rules), len(self.lines))

    def recounted(self, counts: Sequence[Counts], decider: Decider | None) -> list[Rule]:
        """With a decider, votes become the covered class weights."""
        lines = super().recounted(counts, decider)
        if decider:
            for at, each in enumerate(counts[:-1]):
                answer = self.schema.classes[decider.answer(each.weights)]
                lines[at] = replace(lines[at], answer=answer, votes=as_votes(each.weights))
        return lines

    @property
    def heading(self) -> str:
        return "# Every rule that fits casts its votes." if self.rules else ""

    def conclusion(self, line: Line) -> str:
        assert isinstance(line, Rule)
        if not line.votes:  # the default
            return super().conclusion(line)
        return f"vote {show_votes(line.votes, self.schema.classes, signed=False)}"

    def show(self, at: int) -> str:
        line = self.lines[at]
        are_the_counts = line.counts and line.counts.rows == line.votes
        return self.sentence(line) if are_the_counts else super().show(at)


@dataclass(frozen=True, eq=False)
class Points(Additive):
    """The default's votes are the starting points."""

    default: Rule

    name = "rules that give points"

    @property
    def heading(self) -> str:
        return "# Every rule that fits adds its points."

    def conclusion(self, line: Line) -> str:
        assert isinstance(line, Rule)
        return show_votes(line.votes, self.schema.classes, signed=True)

    @property
    def opening(self) -> str:
        return f"start with {self.conclusion(self.default)}"

    def printed(self) -> list[str]:
        return [self.opening, *map(self.show, range(len(self.rules)))]

    def show(self, at: int) -> str:
        return self.opening if at == len(self.rules) else super().show(at)

    def statement(self, at: int) -> str:
        return self.sentence(self.rules[at]) if at < len(self.rules) else super().statement(at)


@dataclass(frozen=True, eq=False)
class Terms(Additive):
    """A start and terms, in the unit of a number. There is no default."""

    rules: tuple[Term, ...]
    start: float

    name = "terms that add up"
    has_wide_rules = True

    def amounts_of(self, rule: Rule) -> tuple[float, ...]:
        assert isinstance(rule, Term)
        return (rule.amount,)

    @property
    def start_amounts(self) -> tuple[float, ...]:
        return (self.start,)

    def credited(self, rows: Rows) -> Fired:
        return enumerate(np.flatnonzero(self.units(term, rows)) for term in self.rules)

    def recounted(self, counts: Sequence[Counts], decider: Decider | None) -> list[Rule]:
        """A term prints no mean or standard deviation, so it keeps none."""
        return super().recounted([Counts(each.rows, each.weights) for each in counts], None)

    @property
    def heading(self) -> str:
        about_slopes = " Outside its range, a slope is flat." if self.sloped else ""
        return f"# Add up the start and every line that fits.{about_slopes}"

    def conclusion(self, line: Line) -> str:
        assert isinstance(line, Term)
        return line.conclusion

    @property
    def opening(self) -> str:
        return f"start with {spell_number(self.start)}"

    def printed(self) -> list[str]:
        lines = [text for text, _ in broken_lines_of(self.rules)]
        remarks = [HOW_TO_READ] if has_paths(self.rules) else []
        return [*remarks, self.opening + show_moments(self.totals), *lines, *self.blank_lines]

    def printed_as(self, at: int) -> list[str]:
        return [text for text, sources in broken_lines_of(self.rules) if at in sources]

    def spelled_out(self) -> list[str]:
        return [self.opening + show_moments(self.totals), *super().printed(), *self.blank_lines]

    def sentence(self, rule: Rule) -> str:
        return str(rule)

    def show(self, at: int) -> str:
        term = self.rules[at]
        return f"{term}{bracket(term)}"


@dataclass(frozen=True, eq=False)
class Factors(Terms):
    """A tariff: a base rate and factors, whose logarithms add up."""

    name = "factors that multiply"

    @property
    def start_amounts(self) -> tuple[float, ...]:
        return (math.log(self.start),)

    def recounted(self, counts: Sequence[Counts], decider: Decider | None) -> list[Rule]:
        """A line of very few rows would give their own numbers away."""
        shown = [c if c.rows[0] >= FEWEST_ROWS else Counts(c.rows, c.rows) for c in counts]
        return Rules.recounted(self, shown, None)

    @property
    def heading(self) -> str:
        about_slopes = " Outside its range, a slope is flat." if self.sloped else ""
        return f"# Multiply the base rate by every factor that fits.{about_slopes}"

    @property
    def opening(self) -> str:
        return f"base rate {spell_number(self.start)}"


def as_votes(weights: Sequence[float]) -> tuple[float, ...]:
    """Class weights with few enough decimals to print in full and to add up exactly."""
    places = max(0, min(4, VOTE_DIGITS - len(str(int(max(weights))))))
    return tuple([round(float(weight), places) if weight else 0.0 for weight in weights])

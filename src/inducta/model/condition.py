"""A test on one attribute."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Literal

from inducta.model.schema import Attribute, Label
from inducta.model.spelling import spell, spell_ordered

Comparison = tuple[Literal["<", "<=", ">", ">="], float]


@dataclass(frozen=True, slots=True)
class Condition:
    """Lists values, or bounds a number or a date. It is false on a blank unless `or_missing`.

    With nothing listed and no bound it is `is missing` or, if negated, `is not missing`.
    """

    attribute: Attribute
    values: tuple[Label, ...] = ()
    negated: bool = False
    """Whether it holds for the values that are not listed, those never seen among them."""
    low: float | None = None
    high: float | None = None
    or_missing: bool = False
    includes_low: bool = False
    includes_high: bool = True

    @property
    def is_range(self) -> bool:
        return self.low is not None or self.high is not None

    @property
    def comparisons(self) -> tuple[Comparison, ...]:
        """What a value must satisfy to be in the range, lower bound first."""
        found: list[Comparison] = []
        if self.low is not None:
            found.append((">=" if self.includes_low else ">", self.low))
        if self.high is not None:
            found.append(("<=" if self.includes_high else "<", self.high))
        return tuple(found)

    @property
    def size(self) -> int:
        return 1 if self.low is None or self.high is None else 2

    def holds(self, value: Label | None) -> bool:
        """Whether one value passes. None is a blank, and a date is in seconds since 1970."""
        if value is None:
            return self.or_missing
        if not self.is_range:
            return (value in self.values) != self.negated
        number = float(value)
        above = self.low is None or number > self.low or (self.includes_low and number == self.low)
        high = self.high
        return above and (high is None or number < high or (self.includes_high and number == high))

    def merge(self, other: "Condition") -> "Condition | None":
        """One condition that holds just where both do, or None if it would take two."""
        or_missing = self.or_missing and other.or_missing
        for listing, rest in ((self, other), (other, self)):
            if not (listing.is_range or listing.negated):
                values = tuple(filter(rest.holds, listing.values))
                return Condition(self.attribute, values, or_missing=or_missing)
        if self.negated and other.negated:
            values = tuple(sorted({*self.values, *other.values}))
            return Condition(self.attribute, values, negated=True, or_missing=or_missing)
        if self.negated or other.negated:
            bounded, excluded = (other, self) if self.negated else (self, other)
            overlap = any(map(bounded.holds, excluded.values))
            return None if overlap else replace(bounded, or_missing=or_missing)
        lower = max(
            self, other, key=lambda c: (-inf if c.low is None else c.low, not c.includes_low)
        )
        upper = min(self, other, key=lambda c: (inf if c.high is None else c.high, c.includes_high))
        both = replace(
            lower, high=upper.high, includes_high=upper.includes_high, or_missing=or_missing
        )
        low, high = both.low, both.high
        if low is not None and high is not None and low >= high and not both.holds(low):
            return Condition(self.attribute, or_missing=or_missing)
        return both

    def __str__(self) -> str:
        name = spell(self.attribute.name)
        if not (self.values or self.is_range or self.negated) and self.or_missing:
            return f"{name} is missing"
        return self._test(name) + (" or missing" if self.or_missing else "")

    def _test(self, name: str) -> str:
        bounds = [(sign, self._spell(bound)) for sign, bound in self.comparisons]
        if len(bounds) == 2:
            (low_sign, low), (high_sign, high) = bounds
            return f"{low} {low_sign.replace('>', '<')} {name} {high_sign} {high}"
        if bounds:
            return f"{name} {bounds[0][0]} {bounds[0][1]}"
        listed = ", ".join(map(self._spell, self.values))
        if len(self.values) == 1:
            return f"{name} {'!=' if self.negated else '='} {listed}"
        if self.negated and not self.values:
            return f"{name} is not missing"
        return f"{name} {'not in' if self.negated else 'in'} {{{listed}}}"

    def _spell(self, value: Label) -> str:
        if self.attribute.is_ordered:
            return spell_ordered(float(value), self.attribute.kind == "date")
        return spell(value)

    def __repr__(self) -> str:
        return f"Condition({str(self)!r})"


def conjunction(conditions: Sequence[Condition]) -> str:
    """The conditions joined by `and`, with brackets to show what each `or missing` belongs to."""
    several = len(conditions) > 1
    return " and ".join(f"({c})" if several and needs_brackets(c) else str(c) for c in conditions)


def needs_brackets(condition: Condition) -> bool:
    return condition.or_missing and str(condition).endswith(" or missing")


def merged(conditions: tuple[Condition, ...]) -> tuple[Condition, ...]:
    """The same conjunction with the conditions on each attribute merged, in order of first use."""
    kept: list[Condition] = []
    for condition in conditions:
        for position, earlier in enumerate(kept):
            same = earlier.attribute.name == condition.attribute.name
            if same and (both := earlier.merge(condition)):
                kept[position] = both
                break
        else:
            kept.append(condition)
    return tuple(kept)

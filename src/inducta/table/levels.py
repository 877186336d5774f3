"""What an attribute's integer codes stand for."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from inducta.core.arrays import Bools, Floats, Ints
from inducta.model import Attribute, Condition, Label
from inducta.model.condition import in_range
from inducta.model.rows import BLANK, UNSEEN
from inducta.model.spelling import spell, spell_date, spell_value
from inducta.table.thresholds import threshold


@dataclass(frozen=True, eq=False)
class Levels:
    """Codes 0 to `size - 1` are the known levels, in sorted order, and code `size` is a blank.

    Sorted order makes the codes, and so every tie, independent of the order of the rows. An
    ordered category's levels are its ranks. A number's special codes follow its other levels.
    """

    attribute: Attribute
    tops: Floats = field(default_factory=lambda: np.empty(0))
    """For an ordered attribute, the largest value or rank of each level."""
    is_cut: bool = False
    """Whether the levels are intervals between cuts, the last open, rather than single values."""

    @classmethod
    def cut_at(cls, attribute: Attribute, cuts: Any) -> "Levels":
        return cls(attribute, np.append(np.asarray(cuts, dtype=np.float64), np.inf), is_cut=True)

    @property
    def is_ordered(self) -> bool:
        """Whether it is split at thresholds: a number, a date or an ordered category."""
        return self.attribute.is_ordered or self.attribute.is_ordinal

    @cached_property
    def values(self) -> tuple[Label, ...]:
        """A category's value for each code, but for the pool of rare values that may follow."""
        if self.attribute.is_ordinal:
            return () if self.is_cut else self.attribute.values
        return tuple(sorted(self.attribute.values))

    @cached_property
    def size(self) -> int:
        if self.is_ordered:
            return len(self.tops) + len(self.attribute.special_values)
        return len(self.values) + self.attribute.has_rare_values

    @property
    def cuts(self) -> list[Label]:
        """The top of each interval but the last: a number, a date as text, or a category."""
        cuts: list[Any] = self.tops[:-1].tolist()
        if self.attribute.is_ordinal:
            return [self.attribute.values[int(rank)] for rank in cuts]
        return list(map(spell_date, cuts)) if self.attribute.kind == "date" else cuts

    def special_value(self, code: int) -> float | None:
        """The special code that a level stands for, if any."""
        if self.is_ordered and len(self.tops) <= code < self.size:
            return self.attribute.special_values[code - len(self.tops)]
        return None

    def threshold(self, below: int, above: int) -> float:
        """The threshold between two levels, when the rows at hand have none in between."""
        if self.is_cut or self.attribute.is_ordinal:
            return float(self.tops[(below + above - 1) // 2])
        return threshold(self.tops[below], self.tops[above], self.attribute.counts_seconds)

    def level_of(self, bound: float) -> int:
        """The last level whose values are all at most `bound`."""
        return int(np.searchsorted(self.tops, bound, side="right")) - 1

    def between(self, first: int, last: int, or_missing: bool = False) -> Condition:
        """The condition that an ordered attribute is in the levels `first` to `last`."""
        if first > last:
            return Condition(self.attribute, or_missing=or_missing)
        low = self.threshold(first - 1, first) if first > 0 else None
        high = self.threshold(last, last + 1) if last < len(self.tops) - 1 else None
        return in_range(self.attribute, low, high, or_missing)

    def among(self, allowed: Bools, negated: bool = False) -> Condition:
        """The condition that a category has one of the allowed codes, the last being the blank.

        `negated` lists the other values instead, which lets unseen values through. The pool of
        rare values has no name, so whether it is allowed overrides that choice.
        """
        if self.attribute.has_rare_values:
            negated = bool(allowed[self.size - 1])
        values = tuple(compress(self.values, (allowed != negated).tolist()))
        return Condition(self.attribute, values, negated, or_missing=bool(allowed[self.size]))

    def exactly(self, code: int) -> Condition:
        """The condition that a row has just this code."""
        if not (self.attribute.is_ordered or self.is_cut):
            return self.among(np.arange(self.size + 1) == code)
        if code == self.size:
            return Condition(self.attribute, or_missing=True)
        if (special := self.special_value(code)) is not None:
            return Condition(self.attribute, (special,))
        if self.is_cut or not np.isfinite(self.tops[code]):
            return self.between(code, code)
        return Condition(self.attribute, (float(self.tops[code]),))

    def describe(self, code: int) -> str:
        """A code as a cell of a printed table."""
        if code == self.size:
            return "?"
        if (special := self.special_value(code)) is not None:
            return spell(special)
        if self.is_cut:
            return self._describe_interval(self.between(code, code))
        if self.attribute.is_ordered:
            return spell_value(self.attribute, self.tops[code])
        return spell(self.values[code]) if code < len(self.values) else "(rare)"

    def _describe_interval(self, interval: Condition) -> str:
        if interval.ranks:
            first, last = spell(interval.values[0]), spell(interval.values[-1])
            return first if first == last else f"[{first}, {last}]"
        bounds = interval.comparisons
        texts = [spell_value(self.attribute, bound) for _, bound in bounds]
        if len(bounds) == 2:
            return f"({texts[0]}, {texts[1]}]"
        return f"{bounds[0][0]} {texts[0]}" if bounds else "any"

    def decode(self, codes: Ints) -> Any:
        """The codes as a column of `Rows`."""
        return self.decoded.take(codes)

    @cached_property
    def decoded(self) -> Any:
        """That of every code. An interval is stood in for by its top."""
        attribute = self.attribute
        if attribute.is_ordinal:
            ranks = np.minimum(self.tops, len(attribute.values) - 1)
            return np.append(ranks, BLANK).astype(np.int32)
        if attribute.is_ordered:
            tops = self.tops
            if attribute.special_values:  # a cut may fall on one
                is_code = np.isin(tops, attribute.special_values)
                tops = np.where(is_code, np.nextafter(tops, -np.inf), tops)
            return np.concatenate([tops, attribute.special_values, [np.nan]])
        positions = [attribute.positions[value] for value in self.values]
        rare = [UNSEEN] * attribute.has_rare_values
        return np.array([*positions, *rare, BLANK], dtype=np.int32)

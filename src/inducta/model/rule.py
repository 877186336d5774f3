"""A rule, and the training rows behind it."""

from dataclasses import dataclass
from operator import add

from inducta.model.condition import Condition, conjunction
from inducta.model.schema import Label
from inducta.model.spelling import spell


@dataclass(frozen=True, slots=True)
class Counts:
    """For each class, the raw rows and their total weight."""

    rows: tuple[int, ...]
    weights: tuple[float, ...]

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            tuple(map(add, self.rows, other.rows)), tuple(map(add, self.weights, other.weights))
        )

    def without(self, part: "Counts") -> "Counts":
        rows = tuple(whole - some for whole, some in zip(self.rows, part.rows, strict=True))
        left = zip(rows, self.weights, part.weights, strict=True)
        return Counts(rows, tuple(max(whole - some, 0.0) if n else 0.0 for n, whole, some in left))


@dataclass(frozen=True, slots=True)
class Rule:
    conditions: tuple[Condition, ...]
    answer: Label
    """The class that it concludes or, if it votes or gives points, favours most."""
    counts: Counts | None = None
    """The rows that it covers; in a first-match list, those that no earlier rule took."""
    votes: tuple[float, ...] = ()
    """Its votes or points for each class, in a model that adds them up."""

    @property
    def n_conditions(self) -> int:
        return sum(condition.size for condition in self.conditions)

    @property
    def premise(self) -> str:
        return conjunction(self.conditions) or "always"

    def __str__(self) -> str:
        return f"if {self.premise} then {spell(self.answer)}"

    def __repr__(self) -> str:
        return f"Rule({str(self)!r})"

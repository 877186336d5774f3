"""What a model knows of its table: the attributes, the target and the classes."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

Label = str | bool | int | float
Kind = Literal["category", "number", "date"]


@dataclass(frozen=True)
class Attribute:
    """A column that is learned from. Dates are held as seconds since 1970."""

    name: str
    kind: Kind
    values: tuple[Label, ...] = ()
    """A category's values, all of one type, as declared or as first seen."""
    has_rare_values: bool = False
    """Whether it has more values: too many and too rare to list, or never named by typed rules."""
    typed_at: str = field(default="", compare=False, repr=False)
    """The file and line of a typed rule that is the only sign that this column exists."""

    @property
    def is_ordered(self) -> bool:
        return self.kind != "category"

    @cached_property
    def positions(self) -> dict[Label, int]:
        return {value: position for position, value in enumerate(self.values)}


@dataclass(frozen=True)
class Schema:
    attributes: tuple[Attribute, ...]
    target: str
    classes: tuple[Label, ...]
    """In sorted order, which is the order of all counts, votes and probabilities."""

    def __getitem__(self, name: str) -> Attribute:
        return self.attributes[self.positions[name]]

    @cached_property
    def positions(self) -> dict[str, int]:
        return {attribute.name: position for position, attribute in enumerate(self.attributes)}

    @cached_property
    def class_positions(self) -> dict[Label, int]:
        return {label: position for position, label in enumerate(self.classes)}

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.positions)

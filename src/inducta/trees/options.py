"""The tree learners and their options."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from inducta.errors import InputError, suggest
from inducta.learner import Learner
from inducta.options import option, options
from inducta.trace import Trace

if TYPE_CHECKING:
    from inducta.model import Schema, Tree
    from inducta.table import Table


@options
class TreeLearner(Learner):
    max_depth: int | None = option(None, "The most tests on the way to a leaf.", low=0)
    min_samples_leaf: float = option(1, "The fewest rows, by weight, in a leaf.", low=0)


@options
class ID3(TreeLearner):
    """Split on the highest information gain until the rows agree (Quinlan 1986)."""

    name = "id3"
    needs_exact_numbers = True

    order: Sequence[str] | str | None = option(
        None,
        "Split in this order of attributes, not by gain. Those not named follow in column "
        "order, and 'columns' means just that order.",
        typed_as=str | None,
    )

    def ordered_names(self, schema: "Schema") -> list[str]:
        order = self.order or []
        if isinstance(order, str):
            whole = order in schema.positions
            order = [order] if whole else [] if order == "columns" else order.split(",")
            return [name.strip() for name in order]
        return list(order)

    def check_against(self, schema: "Schema") -> None:
        for name in self.ordered_names(schema):
            if name not in schema.positions:
                raise InputError(f"The order names {name!r}. {suggest(name, schema.names)}")

    def learn(self, table: "Table", trace: Trace) -> "Tree":
        from inducta.trees.id3 import id3

        return id3(table, self, trace)

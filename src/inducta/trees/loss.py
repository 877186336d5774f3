"""What CART asks of a loss, and the loss for classes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Generic, NamedTuple

import numpy as np

from inducta.compute.impurity import impurity_for
from inducta.core.arrays import Bools, Floats, Ints
from inducta.core.tolerances import significant
from inducta.core.trace import Trace
from inducta.model import RegressionTree, Tree
from inducta.model.smoothing import down_a_tree
from inducta.table import Table
from inducta.trees.cost_pruning import critical_costs, prune_at
from inducta.trees.growing_tree import ROOT, Growing, GrowingTree
from inducta.trees.merging import merge_leaves
from inducta.trees.options import CART, RegressionCART
from inducta.trees.partition import NodeRows
from inducta.trees.splitter import Splitter

SMOOTHINGS = (1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0)
FREE_LEAVES = 8
"""So few are read at a glance, and need only be more than chance."""
PATIENCE = 3
_LEAST_PROBABILITY = 1e-6  # for a class that a fold has not seen


class Fold(NamedTuple, Generic[Growing]):
    """A tree, and the rows that it did not see: where they go, and their sums at each node."""

    tree: Growing
    held: Table
    partition: NodeRows
    sums: Floats


class Size(NamedTuple, Generic[Growing]):
    smoothing: float
    price: float
    """That of a leaf, at which the folds' trees stand for the one that was chosen."""
    folds: list[Fold[Growing]]


class Loss(ABC, Generic[Growing]):
    """How a tree is split, judged and made to answer. A node's loss follows from a few sums."""

    name: str
    smoothings: tuple[float, ...]
    """Those among which the folds choose."""
    unit = 1.0
    """What a loss of 1 is in the user's terms."""
    doubling_gain = 0.0
    """The share of the root's loss that twice the leaves must save."""
    explained = "R²"
    """The name of such a share."""

    def __init__(self, table: Table, options: CART | RegressionCART, up: int = 1) -> None:
        """An attribute's direction is `up`, its opposite for down, or 0 for either."""
        self.options, names = options, table.schema.names
        given = options.directions(names)
        self.directions = np.array([up * given.get(name, 0) for name in names]) if given else None

    @abstractmethod
    def splitter(self, tree: Growing, barred: Sequence[int]) -> Splitter: ...

    @abstractmethod
    def sums(self, tree: Growing, table: Table, partition: NodeRows) -> Floats:
        """As `[node, sum]`, for rows that have been sent down the tree."""

    @abstractmethod
    def changes(self, tree: Growing, sums: Floats, smoothings: tuple[float, ...]) -> Floats:
        """As `[smoothing, node]`: the loss of its rows there, less that at its parent, if any."""

    @abstractmethod
    def prune_without_folds(self, tree: Growing) -> None: ...

    @abstractmethod
    def to_model(
        self, tree: Growing, size: Size[Growing], trace: Trace
    ) -> Tree | RegressionTree: ...

    def training_changes(self, tree: Growing, m: float) -> Floats:
        return np.asarray(self.changes(tree, self.sums(tree, tree.table, tree.partition), (m,))[0])

    def critical_costs(self, tree: Growing, m: float) -> Floats:
        return critical_costs(tree, self.training_changes(tree, m))

    def bits_saved(self, tree: Growing, splits: Ints) -> Floats:
        return tree.bits_saved(splits)

    def stops_early(self, tree: Growing, nodes: Ints) -> Bools:
        """Whether each of the last PATIENCE splits above a node saves fewer bits than name it.

        Growing noise in full, only for the folds to prune it, would take most of the time.
        """
        waiting = np.flatnonzero(tree["depth"][nodes] >= PATIENCE)
        follows = np.zeros(len(nodes), dtype=bool)
        if len(waiting):
            ancestors = [tree["parent"][nodes[waiting]]]
            while len(ancestors) < PATIENCE:
                ancestors.append(tree["parent"][ancestors[-1]])
            splits, which = np.unique(np.concatenate(ancestors), return_inverse=True)
            is_chance = ~tree.is_given[splits]
            splits = splits[is_chance]
            n_tests = tree.table.n_attributes * np.diff(tree.partition.spans[splits])[:, 0]
            bits_to_name = np.log2(n_tests) + np.count_nonzero(tree.weights[splits], axis=1)
            is_chance[is_chance] = self.bits_saved(tree, splits) < bits_to_name
            follows[waiting] = is_chance[which].reshape(PATIENCE, -1).all(axis=0)
        return follows


class LogLoss(Loss[GrowingTree]):
    """Each class's weight, times minus the logarithm of its probability."""

    name = "log loss"

    def __init__(self, table: Table, options: CART) -> None:
        # The splitter goes by the first class's share.
        super().__init__(table, options, 1 if options.positive == table.classes[0] else -1)
        usual = "entropy" if options.has_folds else "gini"  # entropy is the log loss itself
        self.impurity = impurity_for(options.criterion or usual)
        in_rows = tuple(significant(m * table.design_effect) for m in SMOOTHINGS)
        self.smoothings = (options.smoothing,) if options.smoothing else in_rows

    def splitter(self, tree: GrowingTree, barred: Sequence[int]) -> Splitter:
        return Splitter(tree, self.impurity, barred=barred, directions=self.directions)

    def sums(self, tree: GrowingTree, table: Table, partition: NodeRows) -> Floats:
        return partition.weights[: tree.size]

    def changes(self, tree: GrowingTree, sums: Floats, smoothings: tuple[float, ...]) -> Floats:
        """Of many classes, a deep node has few. So each is followed only where its rows go."""
        rows, m = tree.partition.copies[: tree.size].sum(axis=1), np.array(smoothings)[:, None]
        parents, depths, n_classes = tree["parent"], tree["depth"], sums.shape[1]
        cells = np.flatnonzero(sums > 0)
        nodes, classes = np.divmod(cells, n_classes)
        above = np.searchsorted(cells, parents[nodes] * n_classes + classes)
        own = down_a_tree(tree.weights[nodes, classes, None], rows[nodes], above, depths[nodes], m)
        whole = down_a_tree(tree.weights.sum(axis=1, keepdims=True), rows, parents, depths, m)
        losses = -np.log(np.maximum(own[..., 0] / whole[:, nodes, 0], _LEAST_PROBABILITY))
        changes = sums[nodes, classes] * (losses - losses[:, above] * (nodes != ROOT))
        return np.array([np.bincount(nodes, each, tree.size) for each in changes])

    def prune_without_folds(self, tree: GrowingTree) -> None:
        if self.options.prunes:
            prune_at(tree, self.options.leaf_cost or 0.0)
            merge_leaves(tree)

    def to_model(self, tree: GrowingTree, size: Size[GrowingTree], trace: Trace) -> Tree:
        return replace(tree.to_model(), smoothing=size.smoothing if self.options.has_folds else 0.0)

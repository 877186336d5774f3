"""The best tree of at most so many leaves: exact among prunings, with a look at other splits."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from inducta.core.arrays import Floats, Ints
from inducta.core.tolerances import DECIMALS, SUM_ERROR
from inducta.core.trace import Trace
from inducta.trees import steps
from inducta.trees.choice import Choice
from inducta.trees.cost_pruning import loss_saved
from inducta.trees.grower import grow
from inducta.trees.growing_tree import ROOT, Growing, GrowingTree
from inducta.trees.loss import Loss
from inducta.trees.ranking import Chooser

RUNNERS_UP = 2
LEVELS_SEARCHED = 5
SPARE_DEPTH = 2

Place = tuple[int, int]
"""A node's depth and its first row. They are the same in trees that agree above it."""


class Prunings(NamedTuple):
    savings: dict[int, Floats]
    """For each node, the most loss that 0, 1, 2 or more learned splits beneath it can save."""
    n_splits: dict[int, int]
    """How many of them each node has in the best pruning."""

    def saving(self, node: int, n_splits: int) -> float:
        return float(self.savings[node][: n_splits + 1].max())


def best_of_size(
    tree: Growing,
    chooser: Callable[[Growing], Chooser],
    loss: Loss[Growing],
    m: float,
    n_splits: int,
    trace: Trace,
) -> Growing:
    """Level by level, regrow beneath each split's runners-up, and keep any that ends better."""
    ranks: dict[Place, int] = {}
    best = prune_to(tree, loss.training_changes(tree, m), n_splits)
    deepest = int(tree["depth"][tree.top_down()].max()) + SPARE_DEPTH
    limits = replace(loss.options, max_depth=min(deepest, loss.options.max_depth or deepest))

    def regrown(ranks: Mapping[Place, int]) -> tuple[Growing, Prunings]:
        other = type(tree)(tree.table)
        grow(other, _at_ranks(other, chooser(other), ranks), limits, trace.progress_only())
        return other, prune_to(other, loss.training_changes(other, m), n_splits)

    first = int(tree["depth"][tree.tops].min())
    for depth in range(first, first + LEVELS_SEARCHED):
        # A lone split is the best already.
        nodes = [n for n in tree.top_down() if tree["depth"][n] == depth and best.n_splits[n] > 1]
        sizes = {_place(tree, node): best.n_splits[node] for node in nodes}
        to_beat = {_place(tree, node): best.saving(node, best.n_splits[node]) for node in nodes}
        better: dict[Place, int] = {}
        for rank in range(1, RUNNERS_UP + 1) if nodes else ():
            other, found = regrown(ranks | dict.fromkeys(sizes, rank))
            for node in found.savings:
                if (place := _place(other, node)) in sizes and other.weights[node].any():
                    saving = found.saving(node, sizes[place])
                    if saving > to_beat[place] * (1 + SUM_ERROR):
                        to_beat[place], better[place] = saving, rank
        if better:
            ranks |= better
            tree, best = regrown(ranks)
    changed = [n for n in tree.top_down() if tree.children(n) and _place(tree, n) in ranks]
    trace.step(steps.budget_step, tree, changed)
    return tree


def _place(tree: GrowingTree, node: int) -> Place:
    return int(tree.nodes["depth"][node]), int(tree.partition.spans[node, 0])


def _at_ranks(tree: GrowingTree, choose: Chooser, ranks: Mapping[Place, int]) -> Chooser:
    """Pass over so many of the best attributes at each of some places."""
    deepest = max(depth for depth, _ in ranks)

    def choose_lower(nodes: Ints) -> Choice:
        choice = choose(nodes)
        merits, nodes = choice.merits.copy(), choice.best.nodes
        for at in np.flatnonzero(tree["depth"][nodes] <= deepest).tolist():
            order = np.argsort(-merits[at].round(DECIMALS), kind="stable")
            merits[at, order[: ranks.get(_place(tree, nodes[at]), 0)]] = -np.inf
        return choice._replace(merits=merits)

    return choose_lower


def prune_to(tree: GrowingTree, changes: Floats, n_splits: int) -> Prunings:
    """Keep the learned splits, at most so many, that save most together.

    Weakest links would skip sizes, and taking the best split first would miss a weak one that
    leads to a strong one. So each subtree's best is found for every size (Bohanec and Bratko 1994).
    """
    saved, is_given, order = loss_saved(tree, changes), tree.is_given, tree.top_down(ROOT)
    savings: dict[int, Floats] = {}
    shares: dict[int, Ints] = {}  # a node's part of the splits of itself and its elder siblings
    for node in reversed(order):
        total = np.zeros(1)
        for child in tree.children(node):
            total, shares[child] = _best_sums(total, savings[child], n_splits)
        if tree.children(node) and not is_given[node]:
            total = np.append(0.0, saved[node] + total)[: n_splits + 1]
        savings[node] = total
    allowed = dict.fromkeys(order, 0) | {ROOT: int(savings[ROOT].round(DECIMALS).argmax())}
    for node in order:
        if (left := allowed[node] - (not is_given[node])) < 0:
            tree.prune(node)
        for child in reversed(tree.children(node)):
            allowed[child] = int(shares[child][left])
            left -= allowed[child]
    return Prunings(savings, allowed)


def _best_sums(first: Floats, second: Floats, most: int) -> tuple[Floats, Ints]:
    """For each k, the greatest `first[k - j] + second[j]`, and that j."""
    if len(first) == 1:
        return (first + second).round(DECIMALS), np.arange(len(second))
    # Each row is read back one shorter, and so begins one later than the row above.
    n_sums = len(first) + len(second) - 1
    offers = np.full((len(second), n_sums + 1), -np.inf)
    offers[:, : len(first)] = (first + second[:, None]).round(DECIMALS)
    offers = offers.ravel()[: -len(second)].reshape(-1, n_sums)[:, : most + 1]
    return offers.max(axis=0), offers.argmax(axis=0)

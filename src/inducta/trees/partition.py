"""Sending rows down a tree's splits, by sorting each node's rows in place."""

from typing import Any, NamedTuple

import numpy as np

from inducta.compute.intrinsics import unsigned
from inducta.compute.kernels import inner, kernel
from inducta.core.arrays import Floats, Ints
from inducta.table import Table
from inducta.trees.splits import STOP

NODE = np.dtype(
    [
        ("parent", "i8"),
        ("depth", "i8"),
        ("first_child", "i8"),  # the others follow it
        ("n_children", "i8"),
        ("attribute", "i8"),
        ("route", "i8"),  # where its route starts
        ("below", "i8"),
        ("above", "i8"),
        ("boundary", "i8"),  # the last level that goes LOW, or -1 for a category
    ]
)


class NodeRows(NamedTuple):
    """A table's rows at each node: `rows[start:end]` for the node's span, and their class sums."""

    rows: Ints
    spans: Ints
    weights: Floats
    copies: Floats

    @classmethod
    def of(cls, table: Table, n_nodes: int) -> "NodeRows":
        """With every row at the root."""
        rows, spans = np.arange(table.n_rows, dtype=np.uint32), np.zeros((n_nodes, 2), np.int64)
        weights, copies = np.zeros((2, n_nodes, table.n_classes))
        spans[0, 1], weights[0], copies[0] = table.n_rows, table.totals.weights, table.totals.rows
        return cls(rows, spans, weights, copies)

    def rows_at(self, node: int) -> Ints:
        return self.rows[self.spans[node, 0] : self.spans[node, 1]]

    def divide(self, table: Table, node: int, children: range, branches: Ints) -> None:
        """Send each of a node's rows down a branch. One past the last is for those that stop."""
        rows, shape = self.rows_at(node), (len(children) + 1, table.n_classes)
        cells = branches * table.n_classes + table.y[rows]
        for sums, amounts in (self.weights, table.weights), (self.copies, table.copies):
            sums[children] = np.bincount(cells, amounts[rows], np.prod(shape)).reshape(shape)[:-1]
        sizes = np.bincount(branches, minlength=shape[0])[:-1]
        ends = self.spans[node, 0] + sizes.cumsum()
        self.spans[children] = np.column_stack([ends - sizes, ends])
        rows[:] = rows[np.argsort(branches, kind="stable")]

    def descend(self, table: Table, nodes: Any, routes: Ints, tops: Ints) -> Ints:
        """Send the rows at the `tops` down to the leaves. Returns the nodes that they reach."""
        reached = np.empty(len(self.spans), np.int64)
        reached[: len(tops)] = tops
        cases = _Cases(
            table.codes, table.sizes, table.y, table.weights, table.copies, table.is_unweighted
        )
        spare = np.empty((2, len(self.rows)), np.uint32)
        return reached[: _descend(cases, nodes, routes, self, reached, len(tops), spare)]


class _Cases(NamedTuple):
    codes: Ints
    sizes: Ints
    y: Ints
    weights: Floats
    copies: Ints
    are_all_ones: bool
    """If so, the weights and copies need not be fetched from all over memory."""


@kernel
def _descend(
    cases: _Cases,
    nodes: Any,
    routes: Ints,
    partition: NodeRows,
    reached: Ints,
    n_reached: int,
    spare: Ints,
) -> int:
    done = 0
    while done < n_reached:
        node = nodes[reached[done]]
        if node["n_children"]:
            start, end = partition.spans[reached[done], 0], partition.spans[reached[done], 1]
            _divide(cases, node, routes[node["route"] :], start, end, partition, spare)
        for child in range(node["first_child"], node["first_child"] + node["n_children"]):
            if partition.spans[child, 0] < partition.spans[child, 1]:
                reached[n_reached] = child
                n_reached += 1
        done += 1
    return n_reached


@inner
def _divide(
    cases: _Cases, node: Any, route: Ints, start: int, end: int, partition: NodeRows, spare: Ints
) -> None:
    """A stable counting sort of a node's rows by branch, with those that stop last."""
    first = node["first_child"]
    spans = partition.spans[first : first + node["n_children"]]
    for branch in range(len(spans)):
        spans[branch, 1] = 0
    column, blank = cases.codes[node["attribute"]], cases.sizes[node["attribute"]]
    rows, unsorted, branches = partition.rows[start:end], spare[0], spare[1]
    boundary, n_first, n_others = node["boundary"], unsigned(0), unsigned(0)
    for row in rows:  # the first branch's close up in place, with no jump to mispredict
        code = column[row]
        key = code if boundary < 0 else int(code > boundary) + int(code == blank)
        way = route[unsigned(key)]
        rows[n_first] = unsorted[n_others] = row
        branches[n_others] = len(spans) if way == STOP else way
        n_first += unsigned(way == 0)
        n_others += unsigned(way != 0)
    spans[0, 1] = n_first
    for taken in branches[:n_others]:
        if taken < len(spans):
            spans[taken, 1] += 1
    for branch in range(len(spans)):
        size = spans[branch, 1]
        spans[branch, 0], spans[branch, 1] = start, start if branch else start + size
        start += size
    for at in range(n_others):
        if branches[at] == len(spans):
            partition.rows[start] = unsorted[at]
            start += 1
        else:
            partition.rows[unsigned(spans[branches[at], 1])] = unsorted[at]
            spans[branches[at], 1] += 1
    for branch in range(len(spans)):
        own = partition.rows[spans[branch, 0] : spans[branch, 1]]
        _sum_by_class(
            cases, own, partition.weights[first + branch], partition.copies[first + branch]
        )


@inner
def _sum_by_class(cases: _Cases, rows: Ints, weights: Floats, copies: Floats) -> None:
    for c in range(len(weights)):
        weights[c] = copies[c] = 0.0
    if cases.are_all_ones and len(weights) == 2:
        n_second = 0
        for row in rows:
            n_second += cases.y[row]
        weights[0] = copies[0] = len(rows) - n_second
        weights[1] = copies[1] = n_second
        return
    for row in rows:
        weights[cases.y[row]] += 1.0 if cases.are_all_ones else cases.weights[row]
        copies[cases.y[row]] += 1 if cases.are_all_ones else cases.copies[row]

"""A tree while it is grown and pruned. It is held in arrays, so that many nodes move at once."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

import numpy as np

from inducta.compute.groups import group_rows
from inducta.compute.impurity import entropy, impurity_of
from inducta.compute.threads import in_parallel, threads_for
from inducta.core.arrays import Bools, Floats, Ints
from inducta.core.tolerances import SUM_ERROR, TIE
from inducta.model import Condition, Counts, Node, Tree
from inducta.model.given import Given
from inducta.table import Table
from inducta.table.special_codes import rows_for_given
from inducta.trees.partition import NODE, NodeRows
from inducta.trees.splits import BLANK, STOP, Split

ROOT = 0
GIVEN = -1
"""In place of the attribute of a split that was given. It has conditions, and no route."""


class GrowingTree:
    """Nodes are numbered as they are made, so after their parents. A pruned one keeps its place.

    It begins as the table's given tree, whose splits nothing changes, or else as a root.
    """

    def __init__(self, table: Table) -> None:
        self.table, self.size = table, 1
        self.nodes: Any = np.zeros(64, NODE)
        self.nodes["parent"][ROOT] = -1
        self.partition = NodeRows.of(table, len(self.nodes))
        self.routes, self._routes_used = np.empty(256, np.int32), 0
        self.route_lengths = np.where(table.is_ordered, 3, table.sizes + 1)
        self.route_starts = np.append(0, self.route_lengths.cumsum())
        self.route_owners = np.arange(table.n_attributes).repeat(self.route_lengths)
        self.given_lines = [0]
        """Where the first nodes are among the given lines."""
        self.tops = np.array([ROOT])
        """The nodes beneath which it is learned."""
        if table.given:
            self._plant(table.given)

    def _plant(self, given: Given) -> None:
        self._make_room(len(given.lines), 0)
        for node, line in enumerate(self.given_lines):
            if children := given.shape.children[line]:
                fields, new = self.nodes[node], slice(self.size, self.size + len(children))
                fields["first_child"], fields["n_children"] = self.size, len(children)
                fields["attribute"], fields["below"], fields["above"] = GIVEN, -1, -1
                self.nodes["parent"][new], self.nodes["depth"][new] = node, fields["depth"] + 1
                self.given_lines += children
                self.size = new.stop
        self.tops = np.argsort(self.given_lines)[given.leaves_to_grow]
        self._send_down_given(self.table, self.partition)

    def _send_down_given(self, table: Table, partition: NodeRows) -> None:
        rows = rows_for_given(table)
        for node in np.flatnonzero(self.is_given).tolist():
            own, children = partition.rows_at(node), self.children(node)
            branches = np.full(len(own), len(children))
            for branch, child in enumerate(children):
                branches[rows.holds(self.condition_of(child), own)] = branch
            partition.divide(table, node, children, branches)

    def sent_down(self, table: Table) -> NodeRows:
        """Where other rows go."""
        partition = NodeRows.of(table, self.size)
        if table.given:
            self._send_down_given(table, partition)
        partition.descend(table, self.nodes, self.routes, self.tops)
        return partition

    @property
    def is_given(self) -> Bools:
        """Which nodes have a given split."""
        return np.asarray(self["attribute"] == GIVEN)

    @property
    def n_given_leaves(self) -> int:
        """A bare root counts as one."""
        return len(self.given_lines) - int(self.is_given.sum())

    def condition_of(self, node: int) -> Condition:
        """The branch that leads to a node."""
        parent = self.nodes["parent"][node]
        if self.table.given and self.nodes["attribute"][parent] == GIVEN:
            return self.table.given.shape.branch(self.given_lines[node])
        split = self.split_of(parent)
        conditions = split.conditions(self.table.levels[split.attribute])
        return conditions[self.children(parent).index(node)]

    def __getitem__(self, field: str) -> Ints:
        """One field of NODE, for every node."""
        return self.nodes[field][: self.size]

    @property
    def weights(self) -> Floats:
        return self.partition.weights[: self.size]

    def children(self, node: int) -> range:
        first = self.nodes["first_child"][node]
        return range(first, first + self.nodes["n_children"][node])

    def only_sibling(self, node: int) -> int | None:
        """The node that has all the rest of its parent's rows, if there is one."""
        parent, spans = self.nodes["parent"][node], self.partition.spans
        children = self.children(parent)
        if len(children) != 2 or spans[children[1], 1] < spans[parent, 1]:
            return None
        return children[1] if node == children[0] else children[0]

    def are_mixed(self, nodes: Ints) -> Bools:
        return np.asarray((self.weights[nodes] > 0).sum(axis=1) > 1)

    def bits_saved(self, splits: Ints) -> Floats:
        """How much shorter each of these splits in two makes a code for its rows' targets."""
        own, first_children = self.weights[splits], self["first_child"][splits]
        left, right = self.weights[first_children], self.weights[first_children + 1]
        parts = np.concatenate([own, left, right, np.maximum(own - left - right, 0)])
        whole, *sides = impurity_of(parts, entropy).reshape(4, -1)
        return np.asarray(whole - sides[0] - sides[1] - sides[2])

    def top_down(self, top: int | None = None) -> list[int]:
        """A node, or else each of the tops, and those beneath it, in depth-first order."""
        order = []
        waiting: list[int] = self.tops[::-1].tolist() if top is None else [top]
        firsts, counts = self["first_child"].tolist(), self["n_children"].tolist()
        while waiting:
            node = waiting.pop()
            order.append(node)
            waiting += range(firsts[node] + counts[node] - 1, firsts[node] - 1, -1)
        return order

    def split_of(self, node: int) -> Split:
        *_, attribute, start, below, above, _ = self.nodes[node].item()
        route = self.routes[start : start + self.route_lengths[attribute]]
        return Split(attribute, route, below, above)

    def split(self, nodes: Ints, attributes: Ints, routes: Ints, below: Ints, above: Ints) -> Ints:
        """Give leaves their splits, whose routes are end to end. Returns their new children."""
        lengths = self.route_lengths[attributes]
        starts = lengths.cumsum() - lengths
        n_children = np.maximum.reduceat(routes, starts) + 1
        parents = nodes.repeat(n_children)
        self._make_room(len(parents), len(routes))
        fields, children = self.nodes, slice(self.size, self.size + len(parents))
        fields["first_child"][nodes] = self.size + n_children.cumsum() - n_children
        fields["n_children"][nodes] = n_children
        fields["attribute"][nodes] = attributes
        fields["route"][nodes] = self._routes_used + starts
        fields["below"][nodes] = fields["boundary"][nodes] = below
        fields["above"][nodes] = above
        fields["parent"][children] = parents
        fields["depth"][children] = fields["depth"][parents] + 1
        self.routes[self._routes_used : self._routes_used + len(routes)] = routes
        self._routes_used += len(routes)
        self.size += len(parents)
        self.on_threads(self.send_down, nodes)
        return np.arange(children.start, children.stop)

    def send_down(self, tops: Ints) -> Ints:
        return self.partition.descend(self.table, self.nodes, self.routes, tops)

    def on_threads(self, work: Callable[[Ints], object], nodes: Ints) -> None:
        """Share out some nodes, none beneath another, if they have enough rows for that to pay."""
        if len(nodes) == 1 or threads_for(self.table.n_rows) == 1:
            work(nodes)
            return
        n_rows = int(np.diff(self.partition.spans[nodes]).sum())
        in_parallel(work, np.array_split(nodes, min(len(nodes), threads_for(n_rows))), n_rows)

    def _make_room(self, n_nodes: int, n_routes: int) -> None:
        if self.size + n_nodes > len(self.nodes):
            room = 2 * (self.size + n_nodes)
            self.nodes = lengthened(self.nodes, room)
            rows, *by_node = self.partition
            self.partition = NodeRows(rows, *(lengthened(array, room) for array in by_node))
        if self._routes_used + n_routes > len(self.routes):
            self.routes = lengthened(self.routes, 2 * (self._routes_used + n_routes))

    def prune(self, nodes: Ints | int) -> None:
        self.nodes["n_children"][nodes] = 0

    def place_thresholds(self, nodes: Sequence[int]) -> None:
        """Cut where the printed thresholds do. That matters to rows that a node did not have."""
        for node in nodes:
            split = self.split_of(node)
            if self.children(node) and split.above > split.below + 1:
                levels = self.table.levels[split.attribute]
                self.nodes["boundary"][node] = levels.level_of(split.threshold(levels))

    def halve_gaps(self) -> None:
        """Cut halfway between each threshold's neighbours, which is near enough in a fold."""
        is_gap = (self["below"] >= 0) & (self["above"] < self.table.sizes[self["attribute"]])
        self["boundary"][is_gap] = (self["below"] + self["above"] - 1)[is_gap] // 2

    def fit_split(self, node: int) -> None:
        """Make a split from elsewhere name just the values, or the neighbours, of these rows."""
        split, fields = self.split_of(node), self.nodes[node]
        seen = np.unique(self.table.codes[split.attribute][self.partition.rows_at(node)])
        if not self.table.is_ordered[split.attribute]:
            split.route[np.setdiff1d(np.arange(len(split.route)), seen)] = STOP
            return
        blank = self.table.sizes[split.attribute]
        above = int(np.searchsorted(seen, fields["boundary"], side="right"))
        if 0 < above < len(seen) and seen[above] != blank:  # else one side is blanks alone
            fields["below"] = fields["boundary"] = seen[above - 1]
            fields["above"] = seen[above]
            if seen[-1] != blank:
                split.route[BLANK] = STOP
            self.place_thresholds([node])

    def stopped(self, nodes: Ints, weights: Floats | None = None) -> Floats:
        """The class weights of the rows that go down no branch of each node."""
        weights = self.weights if weights is None else weights
        counts, own = self.nodes["n_children"][nodes], weights[nodes]
        owners = np.arange(len(nodes)).repeat(counts)
        offsets = self.nodes["first_child"][nodes] - (counts.cumsum() - counts)
        children = np.arange(len(owners)) + offsets[owners]
        left = own.copy()
        np.subtract.at(left, owners, weights[children])
        return np.where(left > SUM_ERROR * own, left, 0.0)

    def answers(self) -> Ints:
        """Each node's majority class. A branch with no rows takes its parent's."""
        weights, parents = self.weights, self["parent"]
        answers = weights.argmax(axis=1)
        n_leaders = (weights >= weights.max(axis=1, keepdims=True) * (1 - TIE)).sum(axis=1)
        for node in np.flatnonzero(n_leaders > 1).tolist():
            own, parent = weights[node].tolist(), parents[node]
            if node == ROOT:
                answers[node] = self.table.decider.answer(own)
            elif any(own):
                answers[node] = self.table.decider.answer(own, weights[parent].tolist())
            else:
                answers[node] = answers[parent]
        return answers

    def to_model(self) -> Tree:
        table, answers, counts = self.table, self.answers().tolist(), self._all_counts()
        nodes = tuple(
            Node(parent, condition, table.classes[answers[node]], counts[node])
            for parent, condition, node in self.as_printed()
        )
        return Tree(schema=table.schema, totals=table.totals, nodes=nodes)

    def as_printed(self) -> list[tuple[int, Condition | None, int]]:
        """In printed order: the place of each node's parent, its condition, and its number here.

        A deep tree repeats its splits, so each one's conditions are made only once.
        """
        fields, branches_of = self.nodes[: self.size], cache(self._branches)
        splits = fields[
            ["first_child", "n_children", "attribute", "route", "below", "above"]
        ].tolist()
        routes, lengths = self.routes[: self._routes_used].tolist(), self.route_lengths.tolist()
        printed: list[tuple[int, Condition | None, int]] = []
        waiting: list[tuple[int, Condition | None, int]] = [(-1, None, ROOT)]
        while waiting:
            line = waiting.pop()
            first_child, n_children, attribute, start, below, above = splits[line[2]]
            if attribute == GIVEN:
                children = self.children(line[2])[::-1]
                waiting += [(len(printed), self.condition_of(child), child) for child in children]
            elif n_children:
                route = tuple(routes[start : start + lengths[attribute]])
                for test, branch in branches_of(attribute, route, below, above):
                    waiting.append((len(printed), test, first_child + branch))
            printed.append(line)
        return printed

    def _all_counts(self) -> list[Counts]:
        """A deep tree repeats its leaves' counts, so each is made only once."""
        copies, weights = self.partition.copies[: self.size], self.weights
        sums = weights if np.array_equal(copies, weights) else np.hstack([copies, weights])
        group, first = group_rows(
            np.ascontiguousarray(sums.view(np.uint16).T), range(4 * sums.shape[1])
        )
        rows = map(tuple, copies[first].astype(np.int64).tolist())
        distinct = list(map(Counts, rows, map(tuple, _with_one_zero(weights[first]))))
        return [distinct[at] for at in group.tolist()]

    def counts(self, node: int) -> Counts:
        rows = self.partition.copies[node].astype(np.int64)
        return Counts(tuple(rows.tolist()), tuple(self.partition.weights[node].tolist()))

    def _branches(
        self, attribute: int, route: tuple[int, ...], below: int, above: int
    ) -> list[tuple[Condition, int]]:
        split = Split(attribute, np.array(route), below, above)
        return split.as_printed(self.table.levels[attribute])[::-1]


Growing = TypeVar("Growing", bound=GrowingTree)


def _with_one_zero(weights: Floats) -> Any:
    """As lists. With many classes nearly all are 0, and need not be an object each."""
    cells, is_present = np.empty(weights.shape, object), weights != 0
    cells.fill(0.0)
    cells[is_present] = weights[is_present]
    return cells.tolist()


def lengthened(array: Any, length: int) -> Any:
    longer = np.zeros((length, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer

"""A tree or a list as cases tried in turn, nested no deeper than an engine allows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from inducta.model import Condition, Label, Model, RuleSet, Tree


@dataclass(frozen=True)
class Case:
    passed: tuple[Condition, ...]
    then: "int | Cases"
    """The position of the node or the rule that answers, or more cases."""
    failed: Condition | None = None
    """A condition that must not hold, as it does not on a blank."""


@dataclass(frozen=True)
class Cases:
    """The first case that fits a row settles it."""

    cases: tuple[Case, ...]
    otherwise: int


def answers(model: Model) -> list[Label]:
    """The answers at the positions that cases give."""
    if isinstance(model, Tree):
        return [node.answer for node in model.nodes]
    assert isinstance(model, RuleSet)
    return [rule.answer for rule in (*model.rules, model.default)]


def as_cases(model: Model, levels: int) -> Cases:
    """A tree or a first-match list, nested at most so many levels deep."""
    if isinstance(model, Tree):
        return _Flattener(model).cases(0, levels)
    cases = (Case(rule.conditions, position) for position, rule in enumerate(model.rules))
    return Cases(tuple(cases), len(model.rules))


class _Flattener:
    """Where a subtree is too tall to nest, its largest branch goes on at its parent's level.

    Every other branch holds at most half of the nodes, so the recursion here stays shallow.
    """

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.heights, self.sizes = [0] * len(tree.nodes), [1] * len(tree.nodes)
        for position in range(len(tree.nodes) - 1, 0, -1):
            parent = tree.nodes[position].parent
            self.heights[parent] = max(self.heights[parent], self.heights[position] + 1)
            self.sizes[parent] += self.sizes[position]

    def cases(self, node: int, levels: int) -> Cases:
        found: list[Case] = []
        while self.heights[node] > levels:
            children = self.tree.children[node]
            largest = max(children, key=self.sizes.__getitem__)
            found += [c for at in children if at != largest for c in self._branch(at, levels)]
            found.append(Case((), node, failed=self.tree.branch(largest)))
            node = largest
        found += [
            case for child in self.tree.children[node] for case in self._branch(child, levels)
        ]
        return Cases(tuple(found), node)

    def _branch(self, node: int, levels: int) -> Iterator[Case]:
        way = (self.tree.branch(node),)
        if not self.tree.children[node]:
            yield Case(way, node)
        elif levels > 1:
            yield Case(way, self.cases(node, levels - 1))
        else:
            below = self.cases(node, 1)
            yield from (replace(case, passed=(*way, *case.passed)) for case in below.cases)
            yield Case(way, below.otherwise)

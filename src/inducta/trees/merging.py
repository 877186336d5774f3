"""Merging sibling leaves that give the same answer."""

import numpy as np

from inducta.table import Table
from inducta.trees.grower import Bud, answer, bottom_up
from inducta.trees.splits import STOP, Split


def merge_leaves(table: Table, root: Bud) -> None:
    """No row's answer changes, whether it reaches a leaf or stops above one."""
    for node in bottom_up(root):
        if node.split is None:
            continue
        answers = [None if child.children else answer(table, child) for child in node.children]
        if set(answers) == {answer(table, node)}:
            node.prune()
        elif node.split.boundary < 0:
            _merge_values(node, node.split, answers)


def _merge_values(node: Bud, split: Split, answers: list[int | None]) -> None:
    homes = [at if label is None else answers.index(label) for at, label in enumerate(answers)]
    kept = sorted(set(homes))
    for child, home in zip(node.children, homes, strict=True):
        if (leaf := node.children[home]) is not child:
            leaf.rows = np.concatenate([leaf.rows, child.rows])
            leaf.weights, leaf.copies = leaf.weights + child.weights, leaf.copies + child.copies
    branch_of = np.array([*map(kept.index, homes), STOP])
    node.split = Split.by_route(split.attribute, branch_of[split.route])
    node.children = [node.children[home] for home in kept]

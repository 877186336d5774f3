"""CART. Breiman, Friedman, Olshen and Stone, "Classification and Regression Trees", 1984."""

from inducta.model import Tree
from inducta.table import Table
from inducta.trace import Trace
from inducta.trees.cost_pruning import choose_leaf_cost, prune_at
from inducta.trees.grower import Bud, freeze, grow, note_if_bare
from inducta.trees.merging import merge_leaves
from inducta.trees.options import CART, TreeLearner
from inducta.trees.splits import Split
from inducta.trees.splitter import identifiers, leaders
from inducta.trees.subsets import BinarySplitter
from inducta.trees.working import node_step


def cart(table: Table, options: CART, trace: Trace) -> Tree:
    barred = identifiers(table, trace)

    def grow_on(rows: Table, trace: Trace) -> Bud:
        return grow_binary(BinarySplitter(rows, options.min_samples_leaf, barred), options, trace)

    root = grow_on(table, trace)
    if options.prunes:
        leaf_cost = options.leaf_cost
        if leaf_cost is None:
            leaf_cost = choose_leaf_cost(table, root, grow_on, options, trace)
        prune_at(table, root, leaf_cost)
        merge_leaves(table, root)
        note_if_bare(root, trace, "--no-prune keeps the splits anyway")
    return freeze(table, root)


def grow_binary(splitter: BinarySplitter, options: TreeLearner, trace: Trace) -> Bud:
    def choose(node: Bud) -> Split | None:
        scores = splitter.score(node)
        best, reason = leaders(scores["gain"]), "it lowers the Gini index most"
        trace.step(node_step, splitter, node, scores, {"gain": scores["gain"]}, best, reason)
        return splitter.split(node, best[0], scores[best[0]]) if best else None

    return grow(splitter.table, choose, options, trace)

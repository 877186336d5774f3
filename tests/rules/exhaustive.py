"""Every complex over a small table, in the public algebra, for the learners to be checked by."""

import math
from itertools import combinations, product

import polars as pl

from inducta.rules.algebra import ANY, Complex, Selector
from tests.support import random_table


def small_table(seed, classes=2, blanks=0.0):
    X, y = random_table(
        seed, rows=22, categories=2, numbers=1, classes=classes, blanks=blanks, noise=0.4
    )
    return X.with_columns(pl.col("n2").clip(0, 1)), y


def selectors_of(column):
    values = column.unique().to_list()
    if column.dtype == pl.String:
        subsets = (c for size in range(1, len(values)) for c in combinations(values, size))
        return [ANY, *(Selector.of(*subset) for subset in subsets)]
    cuts = [-math.inf, *sorted(v for v in values if v is not None)[:-1], math.inf]
    blanks = [False, True] if None in values else [False]
    spans = [Selector.between(*ends, blank) for ends in combinations(cuts, 2) for blank in blanks]
    everything = Selector.between(or_missing=blanks[-1])
    return [ANY, *(s for s in spans if s != everything), *[Selector.of(None)] * blanks[-1]]


def every_complex(X):
    """Each complex, with the positions of the rows that it covers."""
    options = [
        [(s, {at for at, v in enumerate(values) if s.allows(v)}) for s in selectors_of(column)]
        for column, values in ((column, column.to_list()) for column in X)
    ]
    for chosen in product(*options):
        selectors, rows = zip(*chosen, strict=True)
        yield Complex(*selectors), set.intersection(*rows)


def length_of(one):
    bounded = (s.interval and all(map(math.isfinite, s.interval)) for s in one.selectors)
    return one.n_selectors + sum(map(bool, bounded))


def rows_under(rule, X):
    return {
        at
        for at, row in enumerate(X.iter_rows(named=True))
        if all(condition.holds(row[condition.attribute.name]) for condition in rule.conditions)
    }

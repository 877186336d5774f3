"""What a short model would score, where the default one is too long to read."""

from dataclasses import fields, replace
from typing import Any, NamedTuple

from inducta.core.errors import InputError
from inducta.core.learner import Learner, Method
from inducta.core.options import changed
from inducta.core.trace import Trace
from inducta.evaluation.cross_validation import FoldResult, pool, without_intervals
from inducta.evaluation.side_by_side import pays_side_by_side, side_by_side
from inducta.fitting.fit import fit
from inducta.metrics.base import Stakes
from inducta.metrics.measuring import measure_table
from inducta.metrics.names import Measure
from inducta.model import Model
from inducta.table import Table
from inducta.trees.options import CART

MOST_READABLE_CONDITIONS = 300
SHORT = 16
FOLDS, ENOUGH_HELD_OUT, ROWS_TO_LEARN = 5, 4_000, 20_000
_SIZE_OPTIONS = {"max_rules", "max_depth", "prune", "leaf_cost", "price", "start_from"}


class Shorter(NamedTuple):
    method: str
    max_rules: int
    n_conditions: int
    held_out: float
    """By the result's own measure."""


def shorter_model(
    model: Model, learner: Method, table: Table, measure: Measure, stakes: Stakes
) -> Shorter | None:
    """None if the model is short enough, or its size was asked for. A sample keeps this quick."""
    if model.n_conditions <= MOST_READABLE_CONDITIONS or _SIZE_OPTIONS & changed(learner).keys():
        return None
    short, folds, n_held = _short_learner(learner), [], 0
    for training, held in table.thinned(FOLDS * ROWS_TO_LEARN).folds(FOLDS):
        folds.append((training.thinned(ROWS_TO_LEARN), held))
        if (n_held := n_held + int(held.copies.sum())) >= ENOUGH_HELD_OUT:
            break

    def on_fold(fold: tuple[Table, Table], trace: Trace) -> FoldResult:
        training, held = fold
        found = fit(short, training, trace).model
        scores, n_rows = measure_table(found, held), int(held.copies.sum())
        return FoldResult(scores, found.n_rules, found.n_conditions, 0.0, n_rows)

    try:
        results = [on_fold(fold, Trace()) for fold in folds[:1]]
        if pays_side_by_side(len(rest := folds[1:]), learner.n_jobs, table.codes.size):
            short = replace(short, n_jobs=1)
            results += side_by_side(on_fold, rest, learner.n_jobs, Trace())
        else:
            results += [on_fold(fold, Trace()) for fold in rest]
    except InputError:  # the model that was asked for is still good
        return None
    pooled = pool(short.method, results, stakes) if results else None
    if not pooled or (score := pooled.values[measure]) is None:
        return None
    return Shorter(short.method, SHORT, round(pooled.conditions or 0), score)


def _short_learner(learner: Method) -> Method:
    """The same method, if it can find its best few rules. Otherwise CART, with the same costs."""
    limit: dict[str, Any] = {"max_rules": SHORT}
    if hasattr(learner, "max_rules") and learner.tests_evidence:
        return without_intervals(replace(learner, **limit))
    return CART(**{each.name: getattr(learner, each.name) for each in fields(Learner)} | limit)

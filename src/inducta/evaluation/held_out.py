"""The training and held-out figures that come with a newly learned model."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from inducta.core.document import Cell, Heading, Section, plural, show_cell
from inducta.core.errors import InputError
from inducta.core.learner import Learner, Method, RegressionLearner
from inducta.core.trace import Trace
from inducta.evaluation.catch import catch_figures, catch_section
from inducta.evaluation.cross_validation import (
    CVResult,
    FoldResult,
    fit_and_score,
    pool,
    without_intervals,
)
from inducta.evaluation.folds import Dataset, Folds, make_folds
from inducta.evaluation.losses import BetterLoss, better_loss
from inducta.evaluation.options import HoldOutOptions
from inducta.evaluation.reliance import ATTRIBUTES_SHOWN, Reliance, reliance_section, reliances
from inducta.evaluation.shorter import Shorter, shorter_model
from inducta.evaluation.side_by_side import pays_side_by_side, side_by_side
from inducta.fitting.answers import RANKS_ROWS
from inducta.fitting.fit import fit
from inducta.fitting.origin import origin_of
from inducta.fitting.regression import with_final_intervals
from inducta.fitting.steps import Fitted
from inducta.fitting.trends import event_of_directions
from inducta.fitting.weighting import find_positive
from inducta.metrics.base import Figures, Metrics, Stakes
from inducta.metrics.classification import ClassMetrics, positive_class
from inducta.metrics.deviance import DevianceMetrics
from inducta.metrics.measuring import measure_table
from inducta.metrics.names import Measure, heading, in_words
from inducta.metrics.regression import NumberMetrics
from inducta.model import Model, RegressionModel
from inducta.model.intervals import intervals_from
from inducta.read.cases import Cases
from inducta.table import Table

FOLDS = 5
MIN_ROWS = 20
GIVEN_UNTESTED = (
    "The learned part was learned again without the held-out rows. The given part was not, so "
    "these figures do not test it: if it was made from these rows, they flatter it."
)
NOT_ITS_OWN = (
    "The held-out figures are of models with conditions, which fewer rows happened to give. This "
    "one has none, so it does only as well as one answer for every row."
)


@dataclass(frozen=True)
class Assessment:
    training: Metrics
    held_out: CVResult | None = None
    why_not: str = ""
    about: str = ""
    """What was held out."""
    notes: tuple[str, ...] = ()
    earlier: FoldResult | None = None
    """The fit to the earlier rows, if the latest were held out."""
    attributes: tuple[Reliance, ...] = ()
    shorter: Shorter | None = None
    is_of_alerts: bool = False
    needs_advice: bool = True
    """False if the model's own notes give it, or it has no ranking to cut."""
    better_loss: BetterLoss | None = None

    @property
    def scores(self) -> Metrics:
        """Those of the held-out rows, if there are any."""
        return self.held_out.scores if self.held_out else self.training

    @property
    def measure(self) -> Measure:
        """The figure that matters most for this table."""
        measure = self.training.default_measure
        if self.held_out and self.held_out.values[measure] is None:
            return self.scores.default_measure
        return measure

    def section(self) -> Section:
        if self.is_of_alerts:
            where = [f"Held out: {self.about}.", *self.notes] if self.held_out else self._closing()
            return catch_section(self._by_rows(), where)
        training, held_out, measures = self.training, self.held_out, self.training.leading()
        answer, of_constant = self._constant()
        named = {"training": training.figures()}
        if held_out:
            named["held out"] = held_out.values
        rows: list[list[Cell]] = [
            [name, *(self.scores.shown(measure, figures[measure]) for measure in measures)]
            for name, figures in {**named, f"always {answer}": of_constant}.items()
        ]
        further = training.further_lines(named.get("held out", named["training"]), measures)
        header = [Heading("of", "text", ""), *map(heading, measures)]
        further += training.advice() if self.needs_advice else []
        closing = [*self._closing(), *further, *self._about_shorter()]
        closing += [str(self.better_loss)] if self.better_loss else []
        return Section("Quality", (), header, rows, closing=closing, key="quality")

    def attribute_sections(self, most: int = ATTRIBUTES_SHOWN) -> list[Section]:
        """What each attribute is worth, if rows were held out."""
        if not (self.held_out and any(each.in_model for each in self.attributes)):
            return []
        return [reliance_section(self.attributes, self.measure, len(self.held_out.folds), most)]

    def as_data(self) -> dict[str, Any]:
        figures: dict[str, Any] = {
            "training": self.training.figures(),
            "held_out": self.held_out.figures() if self.held_out else None,
            "held_out_in": self.about or None,
            **({"shorter": self.shorter._asdict()} if self.shorter else {}),
            **({"better_loss": self.better_loss._asdict()} if self.better_loss else {}),
            **({"notes": list(self.notes)} if GIVEN_UNTESTED in self.notes else {}),
        }
        if self.is_of_alerts:
            named = self._by_rows().items()
            figures["alerts"] = {name.replace(" ", "_"): catch_figures(of) for name, of in named}
        if isinstance(self.training, ClassMetrics):
            return {"measure": self.measure, "positive": self.training.event, **figures}
        if isinstance(self.scores, DevianceMetrics):
            figures["deciles"] = [each._asdict() for each in self.scores.deciles()]
        return {"measure": self.measure, **figures, "always_the_mean": self._constant()[1]}

    def _by_rows(self) -> dict[str, Any]:
        held_out = {"held out": self.held_out.scores} if self.held_out else {}
        return held_out | {"training": self.training}

    def _constant(self) -> tuple[str, Figures]:
        if not self.held_out:
            return self.training.constant(None, is_later=False)
        return self.training.constant(self.scores, is_later=len(self.held_out.folds) == 1)

    def _about_shorter(self) -> list[str]:
        if not (short := self.shorter):
            return []
        score = show_cell(self.scores.shown(self.measure, short.held_out))
        return [
            f"This model is too long to read. One of {plural(short.n_conditions, 'condition')} has "
            f"a held-out {in_words(self.measure)} of about {score}. To get it: "
            f"inducta learn {short.method} --max-rules {short.max_rules}"
        ]

    def _closing(self) -> list[str]:
        held_out, measure = self.held_out, self.measure
        if not held_out:
            caution = "These figures are for training only; expect worse on new rows."
            return [f"{caution} {self.why_not}".strip()]
        error = show_cell(self.scores.shown(measure, held_out.standard_errors[measure]))
        where = f"{'in' if len(held_out.folds) > 1 else 'on'} {self.about}"
        about = f"Held out {where}; its {in_words(measure)} has a standard error of {error}."
        return [about, *self.notes]


def assess_training(scores: Metrics, model: Model, learner: Method) -> Assessment:
    judged = scores.judged_by(_stakes(scores, model, learner))
    is_advised = any(note.startswith(RANKS_ROWS) for note in model.origin.notes)
    needs_advice = bool(model.tested) and not is_advised
    return Assessment(judged, is_of_alerts=learner.flags_rows, needs_advice=needs_advice)


def with_shorter(found: Assessment, model: Model, learner: Method, table: Table) -> Assessment:
    stakes = _stakes(found.training, model, learner)
    return replace(found, shorter=shorter_model(model, learner, table, found.measure, stakes))


def with_better_loss(found: Assessment, table: Table) -> Assessment:
    if table.targets is None or type(found.training) is not NumberMetrics:
        return found
    return replace(found, better_loss=better_loss(found.training, table.targets))


def _stakes(training: Metrics, model: Model, learner: Method) -> Stakes:
    if not (isinstance(training, ClassMetrics) and isinstance(learner, Learner)):
        return Stakes()
    classes = model.schema.classes
    named = find_positive(
        model.instructions.positive if learner.flags_rows else learner.positive, classes
    )
    return Stakes(classes, model.costs, positive_class(training.class_weights.tolist(), named))


def plan_folds(
    learner: Method, table: Table, cases: Cases, options: HoldOutOptions, wanted: bool | None
) -> Folds | str:
    """Folds if they are wanted or, by default, cheap and large enough; or else why not."""
    if cases.fold_column is not None and wanted is not False:
        data = Dataset.of(cases.frame, table, cases.weights, cases.counts)
        return make_folds(data, table, options, cases.fold_column, FOLDS, seed=0)
    if wanted is False or not (wanted or learner.max_cells_for_folds):
        return ""
    if table.copies.sum() < (FOLDS if wanted else MIN_ROWS):
        return "There are too few rows to hold some out."
    n_cells = len(table.row_of_input) * table.n_attributes
    if not (wanted or learner.folds_are_cheap(n_cells, table.n_classes)):
        return "--held-out cross-validates, and shows what each attribute is worth."
    folds = Folds.stratified(
        Dataset.of(cases.frame, table, cases.weights, cases.counts), table, FOLDS
    )
    return replace(folds, about=f"{FOLDS} folds")


def fit_and_assess(
    learner: Method, table: Table, folds: Folds | str, trace: Trace, keep_attributes: bool
) -> tuple[Fitted, Assessment]:
    """`folds` is as `plan_folds` gives it."""
    if table.given:  # it is read once, and not again in each fold
        learner = replace(learner, start_from=table.given)
    n_folds = 0 if isinstance(folds, str) else folds.count
    on_folds = partial(_on_folds, folds=folds, trace=trace, keep_attributes=keep_attributes)
    # The model comes first, so that a fault shows at once, unless it needs the fold's errors.
    needs_errors = n_folds == 1 and _gives_intervals(learner)
    results = on_folds(learner) if needs_errors else None
    latest = results[0].scores if isinstance(results, list) else None
    fitted = fit_after(latest, learner, table, trace, keep_attributes)
    model = fitted.model
    if results is None:
        results = on_folds(_with_event_of(model, learner))
    scores = measure_table(model, table)
    found = assess_training(scores, model, learner)
    if isinstance(results, str):
        return fitted, replace(found, why_not=results)
    assert isinstance(folds, Folds)
    found = replace(found, earlier=results[0] if n_folds == 1 else None)
    held_out = pool(model.origin.method, results, _stakes(scores, model, learner))
    if found.measure == "auc" and held_out.auc is None:
        return fitted, replace(found, why_not="No held-out part has both classes.")
    whole = ("The model itself is learned from all the rows.",) if n_folds == 1 else ()
    notes = (*folds.notes, *whole, *([GIVEN_UNTESTED] if table.given else []))
    if held_out.conditions and not model.n_conditions:
        notes += (NOT_ITS_OWN,)
    found = replace(found, held_out=held_out, about=folds.about, notes=notes)
    shuffled = [result.shuffled for result in results if result.shuffled]
    attributes = reliances(model, shuffled, found.measure, _stakes(scores, model, learner))
    return fitted, replace(found, attributes=attributes)


def fit_after(
    latest: Metrics | None,
    learner: Method,
    table: Table,
    trace: Trace,
    keep_attributes: bool = False,
) -> Fitted:
    """Fit all the rows. Errors on the latest are those to expect, so they give any intervals."""
    if not (latest and _gives_intervals(learner)):
        return fit(learner, table, trace, keep_attributes)
    model = fit(without_intervals(learner), table, trace).model
    return Fitted(_with_intervals(latest, model, learner, table, trace))


def earlier_model(found: Assessment, learner: Method, folds: Folds | str, trace: Trace) -> Model:
    """The very model that the latest rows tested. Its errors on them give any intervals."""
    if not (found.earlier and found.earlier.model and isinstance(folds, Folds)):
        raise InputError(f"There is no model of the earlier rows to save. {found.why_not}")
    if not _gives_intervals(learner):
        return found.earlier.model
    table = folds.split(0)[0].encoded_for(learner)
    return _with_intervals(found.earlier.scores, found.earlier.model, learner, table, trace)


def _with_intervals(
    latest: Metrics, model: Model, learner: Method, table: Table, trace: Trace
) -> Model:
    assert isinstance(latest, NumberMetrics) and isinstance(model, RegressionModel)
    predicted, actual, weights, copies, *_ = latest.sample
    intervals = intervals_from(predicted, actual, weights, copies, model.power)
    origin = replace(model.origin, settings=origin_of(learner, trace).settings)
    return with_final_intervals(replace(model, intervals=intervals, origin=origin), table)


def _gives_intervals(learner: Method) -> bool:
    return isinstance(learner, RegressionLearner) and learner.intervals


def _with_event_of(model: Model, learner: Method) -> Method:
    """The whole table has settled which class is the risk, and a fold must not ask again."""
    if learner.flags_rows and isinstance(learner, Learner):
        return replace(learner, positive=model.instructions.positive)
    has_event = model.instructions.directions or getattr(learner, "is_scaled", False)
    if has_event and isinstance(learner, Learner):
        return replace(learner, positive=event_of_directions(model))
    return learner


def _on_folds(
    learner: Method, folds: Folds | str, trace: Trace, keep_attributes: bool
) -> list[FoldResult] | str:
    """Each fold's result, or else why there are none."""
    if isinstance(folds, str):
        return folds
    n_cells, n_jobs = folds.data.X.height * len(folds.data.X.by_name), learner.n_jobs
    are_at_once = pays_side_by_side(folds.count, n_jobs, n_cells)
    learner = replace(learner, n_jobs=1) if are_at_once else learner

    def on_fold(fold: int, progress: Trace) -> FoldResult:
        return fit_and_score(learner, folds, fold, progress, keep_attributes, shuffles=True)

    try:
        if are_at_once:
            return side_by_side(on_fold, range(folds.count), n_jobs, trace)
        return [on_fold(fold, trace.progress_only()) for fold in range(folds.count)]
    except InputError as error:
        return f"A fold could not be learned: {error}"

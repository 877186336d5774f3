"""`inducta learn METHOD TABLE`."""

import json
from typing import TYPE_CHECKING, Any

from cyclopts import App

from inducta.cli.flags import TableArgument, with_flags
from inducta.cli.output import (
    ReportOptions,
    Result,
    StepOptions,
    deliver,
    guard,
    tell,
    tell_reading,
    tracing,
)
from inducta.document import Section, plural
from inducta.learner import Learner
from inducta.methods import METHODS
from inducta.options import option, options
from inducta.read.options import ColumnOptions, FileOptions

if TYPE_CHECKING:
    from inducta.model import Model

ROWS_ON_SCREEN, ROWS_IN_FILE = 40, 100_000
IMPORTANCES_SHOWN = 8


@options
class LearnOutput(ReportOptions):
    save: str | None = option(None, "Save the model to this JSON file.")
    held_out: bool | None = option(
        None, "Estimate the accuracy on new rows by cross-validation; by default, if that is cheap."
    )


def methods() -> App:
    app = App(name="learn", help="Learn a tree, rules or a scorecard from a table.", sort_key=0)
    for place, (name, kind) in enumerate(METHODS.items()):
        app.command(with_flags(learn, learner=kind), name, help=kind.__doc__, sort_key=place)
    return app


def learn(
    table: TableArgument,
    /,
    learner: Learner,
    output: LearnOutput,
    steps: StepOptions,
    columns: ColumnOptions,
    file: FileOptions,
) -> None:
    from inducta.comparison.folds import Readable
    from inducta.comparison.held_out import quality
    from inducta.fitting import encode_for, fit
    from inducta.model.saved import to_json
    from inducta.read import read_cases

    guard([table], [*output.paths(), output.save])
    cases = read_cases(table, file, columns)
    tell_reading(cases.summary, cases.notes)
    by_hand = bool(columns.attributes)
    with tracing("Learning", output.recording(steps, cases.X.height)) as trace:
        encoded = encode_for(learner, cases.X, cases.y, cases.weights, row_names=cases.row_names)
        fitted = fit(learner, encoded, trace, keep_attributes=by_hand)
        contender = Readable(learner, by_hand)
        scored = quality(
            fitted.model, contender, encoded, cases.X, cases.weights, output.held_out, trace
        )
    model, minimization = fitted.model, fitted.minimization
    tell(*model.origin.notes)
    if output.save:
        model.save(output.save)
    sections = [model_section(model), scored.section()]
    data: dict[str, Any] = {
        "method": learner.method,
        "n_rules": model.n_rules,
        "n_conditions": model.n_conditions,
        "quality": scored.as_data(),
        "model": json.loads(to_json(model)),
    }
    in_full = None
    if minimization:
        data["minimization"] = minimization.as_data()
        in_full = [*minimization.sections(ROWS_IN_FILE), *sections] if output.output else None
        sections = [*minimization.sections(ROWS_ON_SCREEN), *sections]
    title = f"{learner.method} on {cases.source}"
    result = Result(title, sections, data, cases.summary, trace.working(), in_full)
    if output.report:
        from inducta.report.write_ups import of_learning

        result = result.written_up(of_learning(model, learner, scored, minimization), cases)
    deliver(result, output, steps)


def model_section(model: "Model") -> Section:
    from inducta.model import Tree
    from inducta.model.spelling import spell

    size = f"{plural(model.n_rules, 'rule')}, {plural(model.n_conditions, 'condition')}"
    closing = ["", f"{size}. Training rows are counted in brackets."]
    if isinstance(model, Tree) and len(model.tested) > 1:
        shares = sorted(model.importances.items(), key=lambda pair: -pair[1])[:IMPORTANCES_SHOWN]
        listed = ", ".join(f"{spell(name)} {share:.2f}" for name, share in shares if share)
        closing.append(f"Importance: {listed or 'no test sorts the classes'}.")
    return Section(f"Model for {model.schema.target}", verbatim=model.lines(), closing=closing)

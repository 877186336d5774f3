"""A model's rules as a table."""

import io

import polars as pl

from inducta.model import Model, RuleSet, Tree
from inducta.model.printing import show_costs


def rules_frame(model: Model) -> pl.DataFrame:
    """A tree is listed as rules of which the first that fits answers."""
    listed = model.as_rules() if isinstance(model, Tree) else model
    assert isinstance(listed, RuleSet)
    rules, classes = (*listed.rules, listed.default), listed.schema.classes
    last = "start" if listed.combine == "points" else "otherwise"
    counts = [rule.counts for rule in rules]
    if listed.combine == "points":
        counts[-1] = listed.totals  # every row starts here
    columns = [
        pl.Series("rule", [*range(1, len(rules)), None], pl.Int64),
        pl.Series("conditions", [*(rule.premise for rule in listed.rules), last]),
        pl.Series("answer", [rule.answer for rule in rules]),
    ]
    for at, label in enumerate(classes if listed.combine != "first" else ()):
        amounts = [rule.votes[at] if rule.votes else None for rule in rules]
        name = "votes" if listed.combine == "vote" else "points"
        columns.append(pl.Series(f"{name} for {label}", amounts, pl.Float64))
    rows = pl.Series("rows", [count and sum(count.rows) for count in counts], pl.Int64)
    positions = [listed.schema.class_positions[rule.answer] for rule in rules]
    hits = [count and count.rows[at] for count, at in zip(counts, positions, strict=True)]
    total = sum(listed.totals.rows) if listed.totals else float("nan")
    columns += [
        rows,
        (rows / total).fill_nan(None).alias("coverage"),
        (pl.Series(hits, dtype=pl.Int64) / rows).fill_nan(None).alias("accuracy"),
    ]
    for at, label in enumerate(classes):
        columns.append(pl.Series(f"rows of {label}", [c and c.rows[at] for c in counts], pl.Int64))
    for at, label in enumerate(classes if any(c and c.weights != c.rows for c in counts) else ()):
        weights = [count and count.weights[at] for count in counts]
        columns.append(pl.Series(f"weight of {label}", weights, pl.Float64))
    if listed.combine != "first":
        columns.append(pl.Series("note", [*[None] * len(listed.rules), _last_step(listed)]))
    return pl.DataFrame(columns)


def _last_step(model: RuleSet) -> str:
    ties = model.ties_line()
    if not (model.costs and model.ends_with_costs):
        return f"the highest total wins; {ties}"
    odds = [model.odds_formula()] * (model.combine == "points")
    costs = show_costs(model.costs, model.schema.classes)
    return "; ".join([*odds, "the cheapest answer wins", *costs, "other mistakes cost 1", ties])


def to_csv(model: Model) -> str:
    from inducta.read.write import write_csv

    frame, stream = rules_frame(model), io.BytesIO()
    if frame["answer"].dtype == pl.Boolean:  # spelled as the model prints it
        frame = frame.with_columns(pl.col("answer").cast(pl.String).str.to_titlecase())
    write_csv(frame.with_columns(pl.col("coverage", "accuracy").round(4)), stream)
    return stream.getvalue().decode()

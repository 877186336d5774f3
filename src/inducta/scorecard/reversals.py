"""The points that run against their own rows' event rate, and the attribute that causes each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np

from inducta.core.arrays import Bools, Floats
from inducta.core.document import Heading, Section
from inducta.core.tolerances import DECIMALS
from inducta.model import Label, Model, Rule
from inducta.model.base import Examples
from inducta.model.bodies import Banded, Points
from inducta.model.spelling import spell
from inducta.scorecard.class_slopes import examples_of
from inducta.table import Table

OTHER_ROWS = "all other rows"


class Reversal(NamedTuple):
    """A line whose points say the opposite of its own rate, beside another band or the rest."""

    line: str
    points: float
    rate: float
    beside: str
    points_beside: float
    rate_beside: float
    event: Label
    """The class whose rates these are."""
    cause: str | None
    """The attribute whose points do most to give the line's rows their rate, if any does."""


class _Pair(NamedTuple):
    line: Rule
    beside: Rule | None
    event: int
    rates: tuple[float, float]


def reversals_of(model: Model, table: Table) -> tuple[Reversal, ...]:
    """The model must have points, and have been counted on the table."""
    body = cast(Points, model.body)
    if not (pairs := list(_reversed_pairs(model, body))):
        return ()
    examples = examples_of(table, [rule.conditions for rule in body.rules], body.sloped)
    covers = np.array([examples.rows.passing(rule.conditions) for rule in body.rules])

    def described(line: Rule | None) -> tuple[str, float]:
        if line is None:
            return OTHER_ROWS, 0.0
        return getattr(line, "wording", line.premise), sum(body.amounts_of(line))

    return tuple(
        Reversal(
            *described(pair.line),
            pair.rates[0],
            *described(pair.beside),
            pair.rates[1],
            body.schema.classes[pair.event],
            _cause(pair, body, examples, covers),
        )
        for pair in pairs
    )


def _lead(body: Points, line: Rule | None, event: int) -> float:
    """The points that a line gives a class, less those that it gives the average rival."""
    if line is None:
        return 0.0
    assert body.totals
    amounts, rivals = np.array(body.amounts_of(line)), np.array(body.totals.weights, np.float64)
    rivals[event] = 0
    return float(amounts[event] - amounts @ rivals / (rivals.sum() or 1))


def _reversed_pairs(model: Model, body: Points) -> Iterator[_Pair]:
    """Of two bands, the smaller is the one that is marked, beside the largest that it defies."""
    rules: Sequence[Rule] = body.rules
    if model.class_head.scale:
        card = cast(Banded, body)
        rules = [rule for rule in card.combining_rules if not rule.slope]
        for name, bands in card.bands.items():
            if name in card.slopes:  # its bands give only a part of its points
                continue
            judged = [band for band in bands if not band.is_average]
            judged.sort(key=lambda band: -round(_weights(band).sum(), DECIMALS))
            for at, band in enumerate(judged):
                pairs = (_if_reversed(body, band, larger) for larger in judged[:at])
                if pair := next(filter(None, pairs), None):
                    yield pair
    yield from filter(None, (_if_reversed(body, rule, None) for rule in rules))


def _weights(line: Rule) -> Floats:
    assert line.counts
    return np.array(line.counts.weights)


def _if_reversed(body: Points, line: Rule, beside: Rule | None) -> _Pair | None:
    assert body.totals
    place = next(at for at, rule in enumerate(body.rules) if rule is line)
    event = body.schema.class_positions[body.favoured(place)]
    own = _weights(line)
    other = _weights(beside) if beside else np.array(body.totals.weights) - own
    if not (own.sum() and other.sum().round(DECIMALS) > 0):
        return None
    rates = float(own[event] / own.sum()), float(other[event] / other.sum())
    step = _lead(body, line, event) - _lead(body, beside, event)
    is_reversed = step * round(rates[0] - rates[1], DECIMALS) < 0
    return _Pair(line, beside, event, rates) if is_reversed else None


def _cause(pair: _Pair, body: Points, examples: Examples, covers: Bools) -> str | None:
    """The other lines give the two groups of rows different points. Whose differ most that way?"""
    own = examples.rows.passing(pair.line.conditions)
    other = examples.rows.passing(pair.beside.conditions) if pair.beside else ~own
    weights = examples.weights
    contrast = weights * (own / (weights @ own) - other / (weights @ other))
    contrast *= np.sign(pair.rates[0] - pair.rates[1])
    tested = {condition.attribute.name for condition in pair.line.conditions}
    explained = defaultdict[str, float](float)
    for rule, cover in zip(body.rules, covers, strict=True):
        names = [condition.attribute.name for condition in rule.conditions]
        if rule is pair.line or (pair.beside and set(names) == tested):
            continue
        gap = _lead(body, rule, pair.event) * float(contrast @ cover)
        names = [name for name in names if name not in tested] or names
        for name in names:
            explained[name] += gap / len(names)
    for line in body.sloped:
        toward_event = cast(Banded, body).scale.signed(line.amount)
        explained[line.sloped_on.name] += toward_event * float(
            contrast @ body.units(line, examples.rows)
        )
    found = {name: round(gap, DECIMALS) for name, gap in explained.items() if gap > 0}
    return max(found, key=found.__getitem__, default=None)


def about_reversals(reversals: Sequence[Reversal]) -> list[Section]:
    """A section, if there are any."""
    header = [
        *(Heading("line", "text"), Heading("points"), Heading("rate", "share")),
        *(Heading("beside", "text"), Heading("points_beside", text="its points")),
        Heading("rate_beside", "share", "its rate"),
        *(Heading("event", "text", "rate of"), Heading("cause", "text")),
    ]
    lines = [
        "These points run against the rate of their own rows. The cause is the attribute that "
        "already gives those rows the most points the other way."
    ]
    section = Section("Reversed points", lines, key="reversals")
    records = [reversal._asdict() for reversal in reversals]
    return (
        [
            section.listing(
                records, header, points=round, points_beside=round, event=spell, cause=spell
            )
        ]
        if records
        else []
    )

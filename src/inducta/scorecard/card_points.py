"""Whole points for an outline's bands and rules, fitted together and tied to risks."""

import math
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from inducta.core.arrays import Bools, Floats, Ints
from inducta.core.tolerances import DECIMALS, SUM_ERROR, significant
from inducta.core.trace import Trace
from inducta.model import Card
from inducta.model.base import Examples
from inducta.scorecard import steps
from inducta.scorecard.arranging import arranged
from inducta.scorecard.evidence import STRONG_Z, in_order_of_rates, is_borne_out, z_in_force
from inducta.scorecard.loss import LogLoss, RowsLoss
from inducta.scorecard.outline import Banding, Outline
from inducta.scorecard.penalty import Penalty
from inducta.scorecard.quadratic import Expansion, Quadratic, minimise_within
from inducta.scorecard.regression.draft import span_of

TOLERANCE = 0.019
"""How far a whole starting score may leave the odds off, before it takes decimals."""
_ODDS_DIGITS, _LONGEST_ODDS = 4, 2.0**40
_LEAST_Z = 0.3
_STRETCHES = [0.8 * 1.15**step for step in range(13)]
"""A bedside scale is tried at so many times the one at which the widest attribute just fits."""


class _Feature(NamedTuple):
    """A step between bands, a band apart, a rule or a slope. Scores count toward the event."""

    cover: Bools | Floats
    guess: float
    sign: int = 0
    is_needed: bool = False
    """Whether it must get at least one point."""
    least_z: float = 0.0
    """It goes if its score has fewer standard errors than this."""


def with_points(
    card: Card,
    outline: Outline,
    examples: Examples,
    penalty: Penalty,
    max_points: int | None,
    trace: Trace,
) -> Card:
    """The outline on the card's scale or, with `max_points`, on one that is coarse enough."""
    loss = _log_loss(card, examples)
    features = [f for banding in outline.bandings for f in _features(banding, examples, loss)]
    for rule in outline.combinations:
        cover = examples.rows.passing(rule.conditions)
        least_z = (
            0.0 if rule.is_fixed or is_borne_out(rule.score, ~cover, cover, loss) else STRONG_Z
        )
        features.append(_Feature(cover, rule.score, int(np.sign(rule.score)), least_z=least_z))
    for slope in outline.slopes:
        rise = card.body.units(slope.line, examples.rows) / span_of(slope.line)
        features.append(_Feature(rise, slope.score, slope.sign))
    signs = np.array([0, *(feature.sign for feature in features)])  # the start comes first
    fit = _fitted(features, signs, loss, penalty)

    def rounded(doubling: float) -> Floats:
        unit = math.log(2) / doubling

        def nearest(at: int, score: float, _: float) -> float:
            points = round(score / unit)
            return unit * (signs[at] if features[at - 1].is_needed and not points else points)

        points = np.round(fit.rounded(nearest, range(1, len(signs)), signs)[1:] / unit)
        return _capped(outline, points, examples, max_points) if max_points else points

    def objective(doubling: float) -> float:
        scores = rounded(doubling) * (math.log(2) / doubling)
        totals = scores @ np.array([feature.cover for feature in features])
        nats = loss.at(totals + loss.best_start(totals))
        return significant(nats + penalty.at(scores)[0].sum())

    scores, doubling = fit.amounts[1:], card.doubling
    exact = _by_line(outline, scores)
    reach = max((float(np.ptp(np.append(line, 0))) for line in exact), default=0.0)
    if max_points and reach > SUM_ERROR:
        just_fitting = max_points * math.log(2) / reach
        doubling = min(
            (significant(just_fitting * each, digits=2) for each in _STRETCHES), key=objective
        )
    points = _by_line(outline, rounded(doubling))
    forms = _by_line(outline, np.eye(len(signs))[1:])
    for at, banding in enumerate(outline.bandings):
        if not (banding.is_fixed or banding.is_required):
            covers = np.array([examples.rows.holds(band) for band in banding.judged])
            is_strong = _pair_z(forms[at], fit) > z_in_force(STRONG_Z, penalty)
            points[at] = in_order_of_rates(
                points[at], len(banding.ordered), covers, loss, is_strong
            )
    trace.step(steps.scaling, outline, exact, points, doubling)
    card = arranged(card, outline, points, examples, max_points)
    return calibrated(replace(card, doubling=doubling), examples)


def calibrated(card: Card, examples: Examples) -> Card:
    """The card, counted on the examples. It predicts as many events as they have.

    A lender's scale moves its start for that, and another its odds.
    """
    card = replace(card, start=0.0).recount(examples)
    loss = _log_loss(card, examples)
    odds = math.exp(-loss.best_start(card.scores(examples.rows) * nats_a_point(card)))
    odds = min(max(odds, 1 / _LONGEST_ODDS), _LONGEST_ODDS)  # for a class of no weight
    if not card.higher_is_safer:
        return replace(card, base_score=0.0, base_odds=significant(odds, _ODDS_DIGITS))
    exact = card.score_at_odds(odds)
    leeway = card.doubling * math.log2(1 + TOLERANCE)
    starts = (round(exact, places) for places in range(10))
    return replace(card, start=next((s for s in starts if abs(s - exact) <= leeway), 0.0) + 0.0)


def nats_a_point(card: Card) -> float:
    """In log-odds toward the event."""
    return card.scale.signed(math.log(2) / card.doubling)


def _log_loss(card: Card, examples: Examples) -> RowsLoss:
    return RowsLoss(LogLoss(), 1.0 * (examples.y == card.scale.event), examples.weights)


def _features(banding: Banding, examples: Examples, loss: RowsLoss) -> list[_Feature]:
    """One for each band but the first. The average band's keeps its rows from swaying the rest."""
    covers = [examples.rows.holds(band) for band in banding.conditions]
    n = len(banding.ordered)
    from_here_on = [*accumulate(reversed(covers[:n]), np.logical_or)][::-1]
    guesses = _as_features(banding, np.array(banding.scores)).tolist()
    signs = [*banding.signs, *[0] * len(banding.apart)]
    features = list(map(_Feature, [*from_here_on[1:], *covers[n:]], guesses, signs))
    if not (banding.is_fixed or banding.is_required):
        for at, step in enumerate(features[: n - 1]):
            is_plain = is_borne_out(step.guess, covers[at], covers[at + 1], loss)
            features[at] = step._replace(least_z=_LEAST_Z if is_plain else STRONG_Z)
    if banding.is_required:
        at = int(np.argmax(np.abs(guesses).round(DECIMALS)))
        sign = signs[at] or (1 if guesses[at] >= 0 else -1)
        features[at] = features[at]._replace(sign=sign, is_needed=True)
    if banding.average:
        features.append(_Feature(covers[-1], 0.0))
    return features


def _fitted(features: list[_Feature], signs: Ints, loss: RowsLoss, penalty: Penalty) -> Quadratic:
    """The start and the features' scores. One that fits no row gets none."""

    def objective(scores: Floats) -> Expansion:
        expansion = loss.expansion(lambda rows: [each.cover[rows] for each in features], scores)
        return penalty.added_to(expansion, scores)

    shares = np.array([loss.weights @ each.cover for each in features]) / loss.weights.sum()
    guesses = np.where(shares > 0, [each.guess for each in features], 0.0)
    start = loss.plain_start - shares @ guesses
    least_z = np.array([0.0, *(z_in_force(each.least_z, penalty) for each in features)])
    return minimise_within(objective, np.append(start, guesses), signs, least_z)


def _pair_z(forms: Floats, fit: Quadratic) -> Floats:
    """The standard errors between each two bands. A band's score is its form times the amounts."""
    gaps = forms[:, None] - forms
    variances = ((gaps @ fit.covariance) * gaps).sum(axis=2)
    return np.asarray(abs(gaps @ fit.amounts) / np.sqrt(variances.clip(SUM_ERROR)))


def _by_line(outline: Outline, amounts: Floats) -> list[Floats]:
    """From the features' amounts to those of each attribute's judged bands, and of each rule."""
    found, at = [], 0
    for banding in outline.bandings:
        n_steps, n_judged = len(banding.signs), len(banding.judged) - 1
        own = amounts[at : at + n_judged]
        first = np.zeros_like(own[:1])
        found.append(np.concatenate([first, np.cumsum(own[:n_steps], axis=0), own[n_steps:]]))
        at += len(banding.conditions) - 1
    return found + list(amounts[at:, None])


def _capped(outline: Outline, points: Floats, examples: Examples, most: int) -> Floats:
    """The features' points, when no attribute's bands span more than `most` and no rule has more.

    Extreme bands are pulled in on the side where that moves the rows least. Order is kept.
    """
    capped, at = np.clip(points, -most, most), 0
    for banding, line in zip(outline.bandings, _by_line(outline, points), strict=False):
        weights = [examples.weights[examples.rows.holds(band)].sum() for band in banding.judged]
        floors = np.arange(line.min(), max(line.max() - most, line.min()) + 1)[:, None]
        windows = np.clip(line, floors, floors + most)
        best = windows[np.argmin(((windows - line) ** 2 * weights).sum(axis=1).round(DECIMALS))]
        capped[at : at + len(best) - 1] = _as_features(banding, best)
        at += len(banding.conditions) - 1
        if banding.average:  # it only stands in for its rows, and is never printed
            capped[at - 1] = points[at - 1] + line[0] - best[0]
    return capped


def _as_features(banding: Banding, amounts: Floats) -> Floats:
    """From the judged bands' amounts to the steps between them, and then the bands apart."""
    n = len(banding.ordered)
    return np.append(np.diff(amounts[:n]), amounts[n:] - amounts[0])

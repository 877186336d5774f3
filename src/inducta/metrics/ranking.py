"""How well the probability of one class sets its rows, the events, apart from all the others."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from inducta.core.arrays import Bools, Floats, Ints
from inducta.core.tolerances import TIE
from inducta.metrics.intervals import effective_size, share_interval

MAX_RISKS = 100_000
BANDS = 10
ROC_POINTS = 200
_LOG_ODDS_KEPT = (-37, 25)  # beyond these, double precision cannot tell rounded risks apart


class Sums(NamedTuple):
    """For each risk: the weights of its rows, their squared weights, and their number."""

    events: Floats
    others: Floats
    event_squares: Floats
    other_squares: Floats
    rows: Floats


class CalibrationBand(NamedTuple):
    """Rows of similar risk: their mean risk, and their share of events with its 95% interval."""

    rows: int
    predicted: float
    observed: float
    low: float
    high: float


class Gain(NamedTuple):
    """The rows whose risk is at least `cutoff`: their share of the table and of all events."""

    cutoff: float
    rows: int
    coverage: float
    recall: float
    precision: float
    lift: float


@dataclass(frozen=True, eq=False)
class Ranking:
    """Rows summed by the risk that a model gave them. The rankings of a table's parts add up."""

    risks: Floats
    """Distinct, and from the highest down."""
    sums: Sums
    is_rounded: bool = False
    """Whether there were over MAX_RISKS, so that log-odds were rounded to three decimals."""

    @classmethod
    def of(
        cls, risks: Floats, is_event: Bools, weights: Floats, squares: Floats, rows: Floats
    ) -> "Ranking":
        is_other = ~is_event
        sides = weights * is_event, weights * is_other, squares * is_event, squares * is_other
        return cls._merged(risks, Sums(*sides, rows), is_rounded=False)

    def __add__(self, other: "Ranking") -> "Ranking":
        sums = Sums(*map(np.append, self.sums, other.sums))
        is_rounded = self.is_rounded or other.is_rounded
        return self._merged(np.append(self.risks, other.risks), sums, is_rounded)

    @classmethod
    def _merged(cls, risks: Floats, sums: Sums, is_rounded: bool) -> "Ranking":
        risks = _rounded(risks) if is_rounded else risks
        distinct = np.unique(risks)
        if len(distinct) > MAX_RISKS and not is_rounded:
            return cls._merged(risks, sums, is_rounded=True)
        places = np.searchsorted(distinct, risks)
        totals = (np.bincount(places, each, len(distinct)).astype(np.float64) for each in sums)
        return cls(distinct[::-1], Sums(*(each[::-1] for each in totals)), is_rounded)

    def all_at(self, risk: float) -> "Ranking":
        """The same rows, had they all been given one risk."""
        return self._merged(np.full(len(self.risks), risk), self.sums, is_rounded=False)

    @property
    def weights(self) -> Floats:
        return self.sums.events + self.sums.others

    @property
    def has_both(self) -> bool:
        """Whether there are events and other rows. Only then is there anything to rank."""
        return bool(self.sums.events.any() and self.sums.others.any())

    @property
    def sizes(self) -> tuple[float, float]:
        """The effective number of events, and of other rows."""
        sums = self.sums
        return (
            effective_size(sums.events.sum(), sums.event_squares.sum()),
            effective_size(sums.others.sum(), sums.other_squares.sum()),
        )

    @property
    def auc(self) -> float:
        """The chance that an event has a higher risk than another row; a tie counts half."""
        return float(np.average(_share_above(self.sums.events), weights=self.sums.others))

    @property
    def auc_error(self) -> float:
        """DeLong's standard error, with each row's influence scaled by its weight."""
        sums, auc = self.sums, self.auc
        n_events, n_others = self.sizes
        if min(n_events, n_others) < 2 - TIE:  # too few to vary, so take the most it could be
            is_constant = len(self.risks) == 1
            return 0.0 if is_constant else math.sqrt(auc * (1 - auc) / min(n_events, n_others))
        of_events = np.sum((1 - _share_above(sums.others) - auc) ** 2 * sums.event_squares)
        of_others = np.sum((_share_above(sums.events) - auc) ** 2 * sums.other_squares)
        variance = of_events / sums.events.sum() ** 2 * n_events / (n_events - 1)
        variance += of_others / sums.others.sum() ** 2 * n_others / (n_others - 1)
        return math.sqrt(variance)

    @property
    def ks(self) -> float:
        """The largest gap between the cumulative shares of the events and of the others."""
        return float(np.abs(_cumulative(self.sums.events) - _cumulative(self.sums.others)).max())

    @property
    def average_precision(self) -> float:
        """The mean, over the events, of the precision at each one's risk."""
        events, others = self.sums.events, self.sums.others
        return float(np.average(events.cumsum() / (events + others).cumsum(), weights=events))

    def roc(self) -> list[tuple[float, float]]:
        """The ROC curve's corners, as (false positive rate, true positive rate)."""
        alarms, recalls = _cumulative(self.sums.others), _cumulative(self.sums.events)
        ends = _band_ends((alarms + recalls) / 2, ROC_POINTS)
        return [(0.0, 0.0), *zip(alarms[ends].tolist(), recalls[ends].tolist(), strict=True)]

    def calibration(self) -> list[CalibrationBand]:
        """Predicted against observed risk, in bands from the highest risk down."""
        sums, weights = self.sums, self.weights
        squares = sums.event_squares + sums.other_squares
        bands, start = [], 0
        for end in _band_ends(_cumulative(weights), BANDS).tolist():
            band, start = slice(start, end + 1), end + 1
            weight = weights[band].sum()
            predicted = float(self.risks[band] @ weights[band] / weight)
            observed = float(sums.events[band].sum() / weight)
            interval = share_interval(observed, effective_size(weight, squares[band].sum()))
            bands.append(
                CalibrationBand(round(sums.rows[band].sum()), predicted, observed, *interval)
            )
        return bands

    def gains(self) -> list[Gain]:
        """What is caught by taking the riskiest rows first, band by band."""
        events, weights = self.sums.events, self.weights
        coverage, recall = _cumulative(weights), _cumulative(events)
        precision, rows = events.cumsum() / weights.cumsum(), self.sums.rows.cumsum()
        shares = np.column_stack([coverage, recall, precision, recall / coverage])
        return [
            Gain(float(self.risks[end]), round(rows[end]), *shares[end].tolist())
            for end in _band_ends(coverage, BANDS)
        ]


def _cumulative(weights: Floats) -> Floats:
    totals: Floats = weights.cumsum()
    return totals / float(totals[-1])


def _share_above(weights: Floats) -> Floats:
    """For each risk, the share of these weights at higher risks, and half of that at the same."""
    return _cumulative(weights) - weights / float(2 * weights.sum())


def _band_ends(cumulative: Floats, count: int) -> Ints:
    """The last risk of each of at most `count` bands of about equal share. Ties stay together."""
    if len(cumulative) <= count:
        return np.arange(len(cumulative))
    targets = np.arange(1, count) / count
    after = np.searchsorted(cumulative, targets)
    before = np.maximum(after - 1, 0)
    is_nearer_before = targets - cumulative[before] < cumulative[after] - targets - TIE
    return np.unique([*np.where(is_nearer_before, before, after), len(cumulative) - 1])


def _rounded(risks: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        log_odds = np.clip(np.log(risks) - np.log1p(-risks), *_LOG_ODDS_KEPT)
    rounded: Floats = 1 / (1 + np.exp(-log_odds.round(3)))
    return rounded

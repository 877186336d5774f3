"""From smooth scores to few bands: each attribute in turn gets those that are worth their price."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from inducta.compute.quantiles import quantile_gaps
from inducta.core.arrays import Floats, Ints
from inducta.core.errors import InputError
from inducta.core.tolerances import DECIMALS, SUM_ERROR, at_least, significant
from inducta.model.card_bands import leftover
from inducta.scorecard.backfitting import Backfit, Effect, damped
from inducta.scorecard.constraints import Constraints
from inducta.scorecard.fine_bins import FineBins
from inducta.scorecard.outline import (
    Banding,
    Combination,
    Outline,
    blanks_to_judge,
)
from inducta.scorecard.prices import Prices
from inducta.scorecard.segments import CutTerms, best_cuts

SWEEPS = 2
CHANCE_LEFT = 0.1
"""What remains of the search's price for chance, which shrinking has mostly allowed for."""
TURN = 2
"""A change of direction costs as much as so many of the search's "and"s."""
LISTED_VALUE = 0.02
STRONG = 2.0
"""Past these log-odds a rule nearly settles the class, and a Newton step would understate it."""
_MAX_RUNS = 32
_RISE, _MARGIN = 1.15, 1.5


class Choice(NamedTuple):
    """An attribute's bands, each as its fine bins. Bins in none get average points."""

    ordered: list[Ints]
    apart: list[Ints]
    scores: Floats
    hessians: Floats
    band_of_bin: Ints
    """One more than the last band, for a bin that is in none."""

    @classmethod
    def of(cls, ordered: list[Ints], apart: list[Ints], sums: Floats, hessians: Floats) -> "Choice":
        n_bands = len(ordered) + len(apart)
        band_of_bin = np.full(len(sums), n_bands)
        for at, band in enumerate((*ordered, *apart)):
            band_of_bin[band] = at
        sums, hessians = (_by_band(band_of_bin, each, n_bands) for each in (sums, hessians))
        return cls(ordered, apart, sums / (hessians + SUM_ERROR), hessians, band_of_bin)

    @property
    def size(self) -> int:
        return max(len(self.scores) - 1, 0)

    def gains_of_cuts(self) -> list[float]:
        """What would be lost by joining each two neighbours."""
        bands = list(zip(self.scores.tolist(), self.hessians.tolist(), strict=True))
        return [
            (score - next_score) ** 2
            / 2
            * weight
            * next_weight
            / (weight + next_weight + SUM_ERROR)
            for (score, weight), (next_score, next_weight) in pairwise(bands[: len(self.ordered)])
        ]


class Bander:
    def __init__(
        self, fit: Backfit, constraints: Constraints, prices: Prices, least: float
    ) -> None:
        """`least` is added to the price of a cut."""
        self.fit, self.constraints, self.prices = fit, constraints, prices
        self.cut_price = least + prices.least_effect + CHANCE_LEFT * prices.chance
        self.choices: dict[Effect, Choice] = {}
        self.rules: dict[Effect, float] = {}
        """The score of each combining rule that is kept."""
        self._rate = 1.0

    @property
    def size(self) -> int:
        return sum(choice.size for choice in self.choices.values()) + len(self.rules)

    def run(self, effects: Sequence[Effect], limit: int) -> Outline:
        """The weakest go first, so that the strong can make up for what is dropped."""
        weakest_first = sorted(effects, key=_variance)
        # The search saves a condition where two bands that point the same way can share a rule.
        # So a weak rule starts at nothing, and must earn its price by what bands cannot imitate.
        for effect in effects:
            if effect.bins is None and not effect.is_given and np.ptp(effect.scores) < STRONG:
                self.fit.move(effect, -effect.scores)
        for _ in range(SWEEPS):
            for effect in weakest_first:
                self._revise(effect)
            self.fit.refresh()
        while self.size > limit:
            self._shrink(weakest_first, limit)
        bandings = (self._banding(e.bins, self.choices[e]) for e in effects if e.bins)
        rules = (Combination(e.conditions, self.rules[e]) for e in effects if e in self.rules)
        return Outline(tuple(filter(None, bandings)), tuple(rules))

    def _shrink(self, effects: Sequence[Effect], limit: int) -> None:
        """Raise the prices a little, and stop as soon as the card is small enough.

        They rise at once to where too many cuts would still pay well.
        """
        gains = sorted(gain for each in self.choices.values() for gain in each.gains_of_cuts())
        paying = significant(gains[-1 - limit], 6) / self.cut_price if len(gains) > limit else 0.0
        self._rate = max(self._rate * _RISE, paying / _MARGIN)
        if self._rate * self.cut_price > 1e3 * self.fit.loss.weights.sum():
            raise InputError(
                f"--bands and --require need {self.size} rules; --max-rules is {limit}."
            )
        for effect in effects:
            is_used = effect in self.rules or (effect.bins and self.choices[effect].size)
            if is_used and self.size > limit:
                self._revise(effect)
        self.fit.refresh()

    def _revise(self, effect: Effect) -> None:
        sums, hessians = self.fit.newton_sums(effect)
        scores = np.full(len(sums), _mean(sums, hessians))
        if effect.is_given:
            scores = sums / (hessians + SUM_ERROR)
        elif effect.bins is None:
            self.rules.pop(effect, None)
            best = sums / (hessians + SUM_ERROR)
            score = float(best[1] - best[0])
            is_allowed = self.constraints.admits(effect.conditions, score)
            if is_allowed and _gain_apart(sums, hessians, 1) > self._rule_price(effect):
                self.rules[effect], scores = score, best
        else:
            choice = self.choices[effect] = self._choose(effect.bins, sums, hessians)
            if choice.size:
                rows = _by_band(choice.band_of_bin, effect.bins.rows, len(choice.scores))
                scores = np.array([*choice.scores, _mean(choice.scores * rows, rows)])
                scores = scores[choice.band_of_bin]
        if ((steps := scores - effect.scores) != steps[0]).any():
            self.fit.move(effect, damped(steps))

    def _rule_price(self, effect: Effect) -> float:
        n = sum(condition.size for condition in effect.conditions)
        return self._rate * n * self.prices.condition + (n - 1) * self.prices.joining

    def _choose(self, bins: FineBins, sums: Floats, hessians: Floats) -> Choice:
        constraints, n_named, blank = self.constraints, bins.n_named, len(sums) - 1
        enough = max(blanks_to_judge(bins.rows.sum()), constraints.least_rows)
        is_judged = bins.rows >= at_least(enough)
        is_required = bins.name in constraints.required
        ranked = np.arange(n_named)
        if constraints.is_fixed(bins.name):
            ordered = list(ranked[:, None])
        elif bins.is_ordered:
            ordered, profit = self._ranges(bins, sums[:n_named], hessians[:n_named], is_required)
            if self._rate > 1 and is_judged[blank]:
                ordered = self._sharing_with_blanks(bins, sums, hessians, profit) or ordered
                ranked = np.concatenate(ordered)
        else:
            ranked = np.append(ranked, blank) if is_judged[blank] else ranked
            rest = [*bins.unlisted, n_named] if bins.unlisted and not is_required else []
            ordered = self._sets(bins, sums, hessians, ranked, rest, is_required)
            ranked = np.concatenate(ordered)
        # Codes, rare values and blanks that have no band yet get their own, if that pays.
        price = 0 if is_required and len(ordered) < 2 else self._rate * self.cut_price
        others = [at for at in range(n_named, blank + 1) if is_judged[at] and at not in ranked]
        if others and bins.rows[ranked].sum() < max(constraints.least_rows, 1):
            others = []
        apart = [np.array([at]) for at in others if _gain_apart(sums, hessians, at) >= price]
        return Choice.of(ordered, apart, sums, hessians)

    def _terms(self, direction: int) -> CutTerms:
        least_rows = at_least(self.constraints.least_rows)
        return CutTerms(
            self._rate * self.cut_price, TURN * self.prices.joining, direction, least_rows
        )

    def _ranges(
        self, bins: FineBins, sums: Floats, hessians: Floats, must: bool
    ) -> tuple[list[Ints], float]:
        """The bands, and what they gain beyond their price."""
        direction, rows = self.constraints.directions.get(bins.name, 0), bins.rows[: len(sums)]
        terms, cuts, profit = self._terms(direction), list[int](), 0.0
        if must or _most_gain(sums, hessians) > terms.cut_price:
            cuts, profit = best_cuts(sums, hessians, rows, terms)
            if must and not cuts:  # the rows go against its direction, so one cut must do
                just_one = terms._replace(direction=0, cut_price=1e12)
                cuts, _ = best_cuts(sums, hessians, rows, just_one)
            elif profit <= 0 and not must:
                cuts = []
        bands = _parted(np.arange(len(sums)), cuts)
        return bands, max(profit, 0.0)

    def _sharing_with_blanks(
        self, bins: FineBins, sums: Floats, hessians: Floats, profit_of_ranges: float
    ) -> list[Ints] | None:
        """Where rules are scarce, blanks that differ may join the lowest or the highest range."""
        blank, found = len(sums) - 1, None
        gain = _gain_apart(sums, hessians, blank)
        if gain < self.cut_price:
            return None
        to_beat = profit_of_ranges + max(gain - self._rate * self.cut_price, 0) + self.cut_price
        for end in 0, -1:
            joined = np.array([sums[: bins.n_named], hessians[: bins.n_named]])
            joined[:, end] += sums[blank], hessians[blank]
            bands, profit = self._ranges(bins, joined[0], joined[1], must=False)
            if profit > to_beat + SUM_ERROR:
                bands[end] = np.append(bands[end], blank)
                found, to_beat = bands, profit
        return found

    def _sets(
        self,
        bins: FineBins,
        sums: Floats,
        hessians: Floats,
        values: Ints,
        rest: list[int],
        must: bool,
    ) -> list[Ints]:
        """Values are ranked by their scores, and then cut as a number is. The `rest` are one."""
        terms = self._terms(1)
        if len(values) < 2 or not (must or _most_gain(sums, hessians) > terms.cut_price):
            return [values]
        scores, listed = sums / (hessians + SUM_ERROR), sorted({*values.tolist()} - {*rest})
        scores[rest] = _mean(sums[rest], hessians[rest])
        ranked = np.array([*listed, *rest], dtype=np.int64)
        ranked = ranked[np.argsort(scores[ranked].round(DECIMALS), kind="stable")]
        starts = np.arange(len(ranked))
        if len(listed) > _MAX_RUNS:
            widest = np.argmax(np.diff(scores[ranked]).round(DECIMALS))
            starts = 1 + np.union1d(quantile_gaps(bins.rows[ranked], _MAX_RUNS), [-1, widest])
        if rest:
            starts = starts[~np.isin(ranked[starts], rest[1:])]
        sums, hessians, rows = (
            np.add.reduceat(each[ranked], starts) for each in (sums, hessians, bins.rows)
        )
        cuts, profit = best_cuts(sums, hessians, rows, terms)
        if not cuts or not (must or profit > LISTED_VALUE * len(listed) * self.cut_price):
            return [values]
        return _parted(ranked, starts[cuts].tolist())

    def _banding(self, bins: FineBins, choice: Choice) -> Banding | None:
        if not choice.size:
            return None
        is_fixed = self.constraints.is_fixed(bins.name)
        ordered = [bins.condition(band) for band in choice.ordered]
        apart = [bins.condition(band) for band in choice.apart]
        direction = self.constraints.directions.get(bins.name, 0)
        steps = np.diff(choice.scores[: len(ordered)]).tolist()
        signs = [direction if direction or is_fixed else int(math.copysign(1, s)) for s in steps]
        return Banding(
            tuple(ordered),
            tuple(signs),
            tuple(apart),
            tuple(choice.scores.tolist()),
            leftover([*ordered, *apart]),
            is_fixed,
            bins.name in self.constraints.required,
        )


def _parted(bins: Ints, cuts: list[int]) -> list[Ints]:
    return [bins[start:end] for start, end in pairwise([0, *cuts, len(bins)])]


def _by_band(band_of_bin: Ints, amounts: Floats, n_bands: int) -> Floats:
    return np.asarray(np.bincount(band_of_bin, amounts, n_bands)[:n_bands], np.float64)


def _mean(sums: Floats, weights: Floats) -> float:
    return float(sum(sums.tolist()) / (sum(weights.tolist()) + SUM_ERROR))  # quicker, for so few


def _most_gain(sums: Floats, hessians: Floats) -> float:
    """What a band for every bin would gain over one for all."""
    total = float(sums @ (sums / (hessians + SUM_ERROR)))
    return (total - sum(sums.tolist()) * _mean(sums, hessians)) / 2


def _gain_apart(sums: Floats, hessians: Floats, at: int) -> float:
    """What one bin gains by having another score than all the rest."""
    two = (np.array([each[at], each.sum() - each[at]]) for each in (sums, hessians))
    return _most_gain(*two)


def _variance(effect: Effect) -> float:
    """Combining rules come last: each is judged with the bands in place."""
    if effect.bins is None:
        return math.inf
    rows = effect.bins.rows
    deviations = effect.scores - _mean(effect.scores * rows, rows)
    return round(_mean(deviations**2 * rows, rows), DECIMALS)

"""Beam search for the premises that would most lower the loss, for their price."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from inducta.compute.histogram import Histograms
from inducta.compute.splitting import SplitSpace, enumerate_splits
from inducta.compute.threads import in_parallel
from inducta.core.arrays import Bools, Floats
from inducta.core.tolerances import DECIMALS
from inducta.scorecard.gains import (
    ALL_ROWS_UP_TO,
    HESSIAN,
    BestSelectors,
    Derivatives,
    find_best_selectors,
    gain,
)
from inducta.scorecard.prices import Prices
from inducta.scorecard.sample import AT_MOST, Premise, SearchSample, Selector, shortenings


class Candidate(NamedTuple):
    merit: float
    premise: Premise


class _Counted(NamedTuple):
    """The kept rows that a premise covers."""

    cover: Bools
    n_rows: int
    histograms: Histograms


class PremiseSearch:
    """Rates premises by the gain of a Newton step, which histograms give cheaply."""

    def __init__(
        self,
        sample: SearchSample,
        derivatives: Derivatives,
        prices: Prices,
        per_price: bool,
        barred: Sequence[int] = (),
    ) -> None:
        """Merit is the gain divided by the price if `per_price`, and else the gain less it."""
        self.sample, self.prices, self.per_price = sample, prices, per_price
        self._kept, self._of_rows, self._step = derivatives
        self._barred = list(barred)
        self._rows = sample.sparse_rows
        self._space = SplitSpace(
            sample.sizes,
            sample.table.is_ordered,
            sample.table.pools,
            max_rankings=1,
            first_weight=HESSIAN,
            ridge=self._step.ridge,
        )
        self._cells = int(np.count_nonzero(self._kept)) * sample.table.n_attributes
        self._counted: dict[Premise, _Counted] = {}

    def run(self, seeds: list[Premise], width: int, depth: int, max_length: int) -> list[Premise]:
        """The seeds and all that was in the beam while they grew by `depth`, the best first."""
        beam, seen = seeds, set(seeds)
        for length in sorted({len(seed) for seed in seeds}):  # parents first, whatever the threads
            alike = [seed for seed in seeds if len(seed) == length]
            in_parallel(self.histograms, alike, self._work_for(alike))
        found = [self._rated(seed) for seed in seeds if seed]
        for _ in range(depth):
            grown = self._grown([p for p in beam if len(p) < max_length], width, seen)
            beam = [candidate.premise for candidate in grown]
            found += grown
        found.sort(
            key=lambda candidate: (-round(candidate.merit, DECIMALS), len(candidate.premise))
        )
        return [candidate.premise for candidate in found]

    def _work_for(self, premises: list[Premise]) -> int:
        """The cells that threads could share. A single premise has none."""
        return self._cells if len(premises) > 1 else 0

    def _merit(self, gains: Any, prices: Any) -> Any:
        return gains / prices if self.per_price else gains - prices

    def _rated(self, premise: Premise) -> Candidate:
        histograms = self.histograms(premise)
        gradient, hessian = histograms.sums[: histograms.starts[1]].sum(axis=0).tolist()
        gained = gain(gradient, hessian, self._step)
        return Candidate(self._merit(gained, self.prices.of(premise)), premise)

    def _grown(self, beam: list[Premise], width: int, seen: set[Premise]) -> list[Candidate]:
        """The best premises that add one selector to one in the beam. Ties go to the left."""
        sample, starts = self.sample, self.sample.starts
        listings = np.zeros((len(beam), len(starts) - 1, 2))
        gains = listings - np.inf
        allowed = np.empty((len(beam), 2, starts[-1]), dtype=bool)
        in_parallel(
            lambda each: self._scan(*each),
            zip(beam, gains, listings, allowed, strict=True),
            self._work_for(beam),
        )
        prices = np.array([self.prices.to_extend(parent) for parent in beam]).reshape(-1, 1, 1)
        merits = self._merit(gains, prices + self.prices.listing * listings)
        children: list[Candidate] = []
        for at in (-merits.round(DECIMALS)).argsort(axis=None, kind="stable")[: 3 * width].tolist():
            place, attribute = divmod(at // 2, merits.shape[1])
            side = at % 2
            merit = float(merits[place, attribute, side])
            if merit == -math.inf or len(children) == width:
                break
            bins = allowed[place, side, starts[attribute] : starts[attribute + 1]].tobytes()
            listing = round(float(listings[place, attribute, side]), DECIMALS)
            side = side if sample.is_ordered[attribute] else AT_MOST
            selector = Selector(attribute, side, bins, listing)
            premise = tuple(sorted((*beam[place], selector)))
            if premise not in seen:
                seen.add(premise)
                children.append(Candidate(merit, premise))
        return children

    def _scan(self, parent: Premise, gains: Floats, listings: Floats, allowed: Bools) -> None:
        sample, histograms = self.sample, self.histograms(parent)
        splits = enumerate_splits(histograms, self._space)
        listing = sample.listing_rates, self.prices.listing
        best = BestSelectors(gains, listings, allowed, sample.starts)
        find_best_selectors(histograms, self._space, splits, self._step, *listing, best)
        if self._barred:
            gains[self._barred] = -np.inf
        for attribute, side, *_ in parent:  # a number may still get its other bound
            gains[attribute, side if sample.is_ordered[attribute] else slice(None)] = -np.inf

    def histograms(self, premise: Premise) -> Histograms:
        """Count the covered rows, or take from a parent's those that it lost, if they are fewer."""
        if premise not in self._counted:
            self._counted[premise] = self._count(premise)
        return self._counted[premise].histograms

    def _count(self, premise: Premise) -> _Counted:
        for selector, shorter in zip(premise, shortenings(premise), strict=True):
            if parent := self._counted.get(shorter):
                cover = parent.cover & self.sample.passing(selector)
                break
        else:
            parent, cover = None, self.sample.cover(premise) & self._kept
        n_rows = int(np.count_nonzero(cover))
        if parent and len(cover) > ALL_ROWS_UP_TO and parent.n_rows < 2 * n_rows:
            lost = self._histograms_of(parent.cover ^ cover)
            return _Counted(cover, n_rows, parent.histograms.without(lost))
        return _Counted(cover, n_rows, self._histograms_of(cover))

    def _histograms_of(self, cover: Bools) -> Histograms:
        return self._rows.histograms(cover.nonzero()[0].astype(np.uint32), self._of_rows)

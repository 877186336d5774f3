"""Beam search for the premises that would most lower the log loss, for their price."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from inducta.arrays import Bools, Floats
from inducta.scorecard.newton import RIDGE
from inducta.scorecard.sample import Premise, Sample, Selector
from inducta.scorecard.scans import GAIN, LISTING, add_rows, best_cuts, best_sets, gain


@dataclass(frozen=True)
class Prices:
    """How much log loss, in nats, each part of a rule must save."""

    condition: float
    joining: float
    """For each "and". Among so many conjunctions, some fit noise by luck."""
    listing: float
    """For each nat that it takes to say which of a category's values are meant."""

    def of(self, premise: Premise) -> float:
        return self.to_extend(premise) - self.condition - self.joining

    def to_extend(self, premise: Premise) -> float:
        """The price with one more condition, but for its listing."""
        listed = sum(selector.listing for selector in premise) * self.listing
        return self.condition + len(premise) * (self.condition + self.joining) + listed


class Candidate(NamedTuple):
    merit: float
    premise: Premise
    cover: Bools


class Search:
    """Rates premises for one class, given each row's present probability of that class."""

    def __init__(
        self, sample: Sample, p: Floats, hits: Floats, prices: Prices, per_price: bool
    ) -> None:
        """Merit is the gain divided by the price if `per_price`, and else the gain less it."""
        self.sample, self.prices, self.per_price = sample, prices, per_price
        expected = sample.weights * p
        pulls, curvatures = hits - expected, expected * (1 - p)
        self.whole = float(curvatures.sum()) + 1e-9
        self.slopes = np.empty((len(p), 2))
        self.slopes[:, 0] = pulls - curvatures * (pulls.sum() / self.whole)
        self.slopes[:, 1] = curvatures
        self._histograms: dict[Premise, Floats] = {}

    def run(
        self, seeds: Iterable[Premise], width: int, depth: int, max_length: int
    ) -> list[Candidate]:
        """The seeds and all that was in the beam while they grew by `depth`, the best first."""
        beam = [Candidate(-math.inf, seed, self.sample.cover(seed)) for seed in seeds]
        found = [self._rated(seed) for seed in beam if seed.premise]
        seen = {seed.premise for seed in beam}
        for _ in range(depth):
            beam = self._grown([c for c in beam if len(c.premise) < max_length], width, seen)
            found += beam
        return sorted(found, key=lambda c: (-round(c.merit, 9), len(c.premise)))

    def _merit(self, gains: Any, prices: Any) -> Any:
        return gains / prices if self.per_price else gains - prices

    def _rated(self, seed: Candidate) -> Candidate:
        sums = self._histogram(seed)[: self.sample.starts[1]].sum(axis=0)
        gained = gain(sums[0], sums[1], self.whole, RIDGE)
        return seed._replace(merit=self._merit(gained, self.prices.of(seed.premise)))

    def _grown(self, beam: list[Candidate], width: int, seen: set[Premise]) -> list[Candidate]:
        """The best premises that add one selector to one in the beam. Ties go to the left."""
        sample, starts = self.sample, self.sample.starts
        found = np.zeros((len(beam), 2, len(starts) - 1, 2))
        found[:, GAIN] = -np.inf
        allowed = np.empty((len(beam), 2, starts[-1]), dtype=bool)
        for place, parent in enumerate(beam):
            self._scan(parent, found[place], allowed[place])
        prices = np.reshape([self.prices.to_extend(c.premise) for c in beam], (-1, 1, 1))
        merits = self._merit(found[:, GAIN], prices + self.prices.listing * found[:, LISTING])
        children: list[Candidate] = []
        for at in np.argsort(-merits.round(9), axis=None, kind="stable")[: 3 * width].tolist():
            (place, attribute), side = divmod(at // 2, merits.shape[1]), at % 2
            merit, parent = float(merits[place, attribute, side]), beam[place]
            if merit == -math.inf or len(children) == width:
                break
            bins = allowed[place, side, starts[attribute] : starts[attribute + 1]].tobytes()
            listing = round(float(found[place, LISTING, attribute, side]), 9)
            selector = Selector(attribute, side * sample.is_ordered[attribute], bins, listing)
            premise = tuple(sorted((*parent.premise, selector)))
            if premise not in seen:
                seen.add(premise)
                children.append(Candidate(merit, premise, parent.cover & sample.passing(selector)))
        return children

    def _scan(self, parent: Candidate, found: Floats, allowed: Bools) -> None:
        sample, histogram = self.sample, self._histogram(parent)
        given = self.whole, RIDGE
        if len(sample.numbers):
            best_cuts(histogram, sample.starts, sample.numbers, *given, found, allowed)
        if len(sample.categories):
            where = histogram, sample.starts, sample.categories, sample.has_pool
            room = np.empty(len(histogram), np.int64), np.empty(len(histogram))
            rate = self.prices.listing
            best_sets(*where, *given, sample.listing_rates, rate, found, allowed, *room)
        for attribute, side, *_ in parent.premise:  # a number may still get its other bound
            found[GAIN, attribute, side if sample.is_ordered[attribute] else slice(None)] = -np.inf

    def _histogram(self, candidate: Candidate) -> Floats:
        """Count the covered rows, or take from a parent's those that it lost, if they are fewer."""
        premise, cover, known = candidate.premise, candidate.cover, self._histograms
        if premise in known:
            return known[premise]
        histogram = np.zeros((self.sample.starts[-1], 2))
        base = None
        if len(cover) > 2_000:
            parent = next((p for p in shortenings(premise) if p in known), None)
            if parent is not None:
                lost = self.sample.cover(parent) & ~cover
                if np.count_nonzero(lost) < np.count_nonzero(cover):
                    cover, base = lost, known[parent]
        add_rows(self.sample.bins, self.sample.starts, cover.nonzero()[0], self.slopes, histogram)
        known[premise] = histogram if base is None else base - histogram
        return known[premise]


def shortenings(premise: Premise) -> list[Premise]:
    """The premise without each of its selectors in turn."""
    return [premise[:at] + premise[at + 1 :] for at in range(len(premise))]

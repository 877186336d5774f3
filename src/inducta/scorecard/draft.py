"""The card while it is being learned: rules with unrounded scores, and each row's odds."""

import math
from dataclasses import dataclass, replace

import numpy as np

from inducta.arrays import Bools, Floats
from inducta.scorecard.cells import Cells, merge, packed
from inducta.scorecard.newton import best_step, penalty
from inducta.scorecard.points import Fit
from inducta.scorecard.sample import Premise, Sample


@dataclass(frozen=True, eq=False)
class Entry:
    """A rule, which adds its score to one class for the rows that it covers."""

    premise: Premise
    target: int
    cover: Bools
    score: float = 0.0


@dataclass(frozen=True, eq=False)
class Offer:
    """A rule at its best score, with the shift of its class's start and the loss that they save."""

    entry: Entry
    shift: float
    gain: float


class Draft:
    def __init__(self, sample: Sample) -> None:
        self.sample, self.n_classes = sample, sample.table.n_classes
        self.entries: list[Entry] = []
        self.starts = np.log(np.bincount(sample.y, sample.weights, self.n_classes) + 1e-3)
        self.refit()
        self.first_loss = self.fit.loss

    def refit(self) -> None:
        """Fit all the scores together."""
        sample, entries = self.sample, self.entries
        fits = packed([entry.cover for entry in entries], len(sample.y))
        cells, cell_of_row, _ = merge(Cells(fits, sample.y, sample.weights))
        guess = np.append(self.starts, [entry.score for entry in entries])
        self.fit = Fit(cells, self.n_classes, [entry.target for entry in entries], guess)
        self._read_scores()
        self._odds = self.fit.probabilities().T.take(cell_of_row, axis=1)
        self._total = np.ones(len(sample.y))

    def _read_scores(self) -> None:
        self.starts, scores = np.split(self.fit.scores.copy(), [self.n_classes])
        self.entries = [
            Entry(entry.premise, entry.target, entry.cover, score)
            for entry, score in zip(self.entries, scores.tolist(), strict=True)
        ]

    def prune(self, prices: Floats, at_least: int) -> list[tuple[Entry, float]]:
        """After a refit, drop the rules that earn too little. Returns each with what it earned."""
        earned = self.fit.prune(prices, at_least)
        dropped = [(self.entries[at], amount) for at, amount in earned.items()]
        if dropped:
            self._read_scores()
            self.entries = [entry for at, entry in enumerate(self.entries) if at not in earned]
            self.refit()
        return dropped

    def probability(self, target: int) -> Floats:
        return np.asarray(np.minimum(self._odds[target] / self._total, 1 - 1e-15))

    def hits(self, target: int) -> Floats:
        """Each row's weight if it is of this class."""
        return np.asarray(self.sample.weights * (self.sample.y == target))

    def offer(self, entry: Entry, p: Floats, hits: Floats, shift: float = 0.0) -> Offer:
        """What the rule is worth where its class has the probabilities `p` without it."""
        weights, cover = self.sample.weights, entry.cover
        score, shift = best_step(p, hits, weights, cover, entry.score, shift)
        logs = shift + score * cover
        saved = hits * logs - weights * np.log(1 - p + p * _factors(cover, score, shift))
        return Offer(replace(entry, score=score), shift, float(saved.sum()) - penalty(score)[0])

    def without(self, entry: Entry, hits: Floats) -> tuple[Floats, float]:
        """The class's probabilities if the rule were gone and its start shifted to suit."""
        p = _scaled(self.probability(entry.target), _factors(entry.cover, -entry.score, 0.0))
        _, shift = best_step(p, hits, self.sample.weights, ~self.sample.everything, 0.0, 0.0)
        return _scaled(p, math.exp(shift)), shift

    def add(self, offer: Offer) -> None:
        self.entries.append(offer.entry)
        self._move(offer.entry, offer.entry.score, offer.shift)

    def swap(self, at: int, offer: Offer, shift: float) -> None:
        """Replace a rule by one that was offered for the probabilities `without` it."""
        self._move(self.entries[at], -self.entries[at].score, shift)
        self.entries[at] = offer.entry
        self._move(offer.entry, offer.entry.score, offer.shift)

    def _move(self, entry: Entry, score: float, shift: float) -> None:
        odds = self._odds[entry.target]
        others = np.maximum(self._total - odds, 1e-15 * self._total)
        odds *= _factors(entry.cover, score, shift)
        self._total = others + odds
        self.starts[entry.target] += shift


def _factors(cover: Bools, score: float, shift: float) -> Floats:
    return np.array([math.exp(shift), math.exp(shift + score)]).take(cover.view(np.uint8))


def _scaled(p: Floats, factors: Floats | float) -> Floats:
    """Probabilities whose odds are multiplied."""
    raised = p * factors
    return raised / (1 - p + raised)

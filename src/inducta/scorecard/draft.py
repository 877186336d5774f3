"""The card while it is being learned: rules with unrounded scores, and each row's odds."""

import copy
import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from inducta.compute.kernels import kernel
from inducta.core.arrays import Bools, Floats
from inducta.scorecard.margin import DraftRule, Margin, Proposal
from inducta.scorecard.patterns import RowPatterns
from inducta.scorecard.penalty import Penalty
from inducta.scorecard.quadratic import minimise
from inducta.scorecard.sample import SearchSample, shortenings
from inducta.scorecard.softmax import SoftmaxLoss

_NEARLY_SURE = 1 - 1e-15


class Draft:
    def __init__(self, sample: SearchSample, penalty: Penalty) -> None:
        self.sample, self.penalty, self.n_classes = sample, penalty, sample.table.n_classes
        self.rules: list[DraftRule] = []
        self._hits = -1, np.empty(0)
        self._rows = RowPatterns.of(sample.y, sample.weights, [])
        self.starts = np.log(np.bincount(sample.y, sample.weights, self.n_classes) + 1e-3)
        self.refit()
        self.first_loss = self.loss

    @property
    def learned(self) -> list[DraftRule]:
        """The rules that may change or go. They follow the given ones."""
        return [rule for rule in self.rules if not rule.given]

    @property
    def attributes(self) -> set[int]:
        """Those that the learned rules test."""
        return {selector.attribute for rule in self.rules for selector in rule.premise}

    def refit(self) -> None:
        """Fit all the scores together."""
        sample, rules = self.sample, self.rules
        self._rows = self._rows.for_covers([rule.cover for rule in rules])
        targets = [rule.target for rule in rules]
        self._objective = SoftmaxLoss(self._rows.patterns, self.n_classes, targets, self.penalty)
        guess = np.append(self.starts, [rule.score for rule in rules])
        self.fit = minimise(self._objective, guess)
        self.loss = self.fit.value - self._objective.penalty_at(self.fit.amounts)[0]
        """The log loss at the last refit."""
        self._read_scores()
        of_patterns = np.ascontiguousarray(self._objective.probabilities.T)
        self._odds = of_patterns.take(self._rows.of_row, axis=1)
        self._total = np.ones(len(sample.y))

    def _read_scores(self) -> None:
        amounts = self.fit.amounts
        self.starts, scores = amounts[: self.n_classes].copy(), amounts[self.n_classes :]
        self.rules = [
            DraftRule(rule.premise, rule.target, rule.cover, score, rule.given)
            for rule, score in zip(self.rules, scores.tolist(), strict=True)
        ]

    def prune(self, prices: Floats, at_least: int) -> list[tuple[DraftRule, float]]:
        """After a refit, drop the learned rules that earn too little, and say what each earned."""
        first = len(self.rules) - len(prices)
        self.fit, earned = self.fit.pruned(self._objective.value_at, prices, at_least)
        dropped = [(self.rules[first + at], amount) for at, amount in earned.items()]
        if dropped:
            self._read_scores()
            self.rules = [rule for at, rule in enumerate(self.rules, -first) if at not in earned]
            self.refit()
        return dropped

    def has(self, rule: DraftRule) -> bool:
        """Whether a rule for the same class already parts the rows in the same way."""
        sizes = rule.n_covered, len(rule.cover) - rule.n_covered
        rivals = (r.cover for r in self.rules if r.target == rule.target and r.n_covered in sizes)
        return any(np.count_nonzero(c ^ rule.cover) in (0, len(c)) for c in rivals)

    def complement(self, rule: DraftRule) -> DraftRule:
        """A rule of one condition says the same as its opposite, if the start makes up for it."""
        (selector,) = rule.premise
        return DraftRule((self.sample.opposite(selector),), rule.target, ~rule.cover, -rule.score)

    def mergers(self) -> Iterator[tuple[DraftRule, DraftRule, DraftRule]]:
        """A rule on "a", one on "a and b" that about takes its score back, and "a and not b"."""
        shorter = defaultdict(list)
        for rule in self.learned:
            for form in [rule, self.complement(rule)] if len(rule.premise) == 1 else [rule]:
                shorter[rule.target, *(s.kind for s in form.premise)].append((rule, form))
        for long in self.learned:
            for extra, rest in zip(long.premise, shortenings(long.premise), strict=True):
                for short, form in shorter[long.target, *(s.kind for s in rest)]:
                    if extra.attribute not in {s.attribute for s in rest} and _undoes(long, form):
                        premise = tuple(sorted((*form.premise, self.sample.opposite(extra))))
                        cover = self.sample.cover(premise)
                        yield short, long, DraftRule(premise, long.target, cover, form.score)

    def merged(self, first: DraftRule, second: DraftRule, both: DraftRule) -> "Draft":
        """Another draft, fitted with one rule in place of two."""
        other = copy.copy(self)
        other.rules = [*(rule for rule in self.rules if rule not in (first, second)), both]
        other.starts = self.starts.copy()
        if both.score != first.score:  # it was turned round
            other.starts[first.target] += first.score
        other.refit()
        return other

    def margin(self, target: int) -> Margin:
        sample, p = self.sample, np.empty(len(self._total))
        _fill_probabilities(self._odds[target], self._total, p)
        if self._hits[0] != target:  # with two classes it never changes
            self._hits = target, sample.weights * (sample.y == target)
        return Margin(p, self._hits[1], sample.weights, sample.by_weight, self.penalty)

    def add(self, proposal: Proposal) -> None:
        self.rules.append(proposal.rule)
        self._move(proposal.rule, proposal.rule.score, proposal.shift)

    def swap(self, at: int, proposal: Proposal, shift: float) -> None:
        """Replace a rule by one that was offered for the probabilities `without` it."""
        self._move(self.rules[at], -self.rules[at].score, shift)
        self.rules[at] = proposal.rule
        self._move(proposal.rule, proposal.rule.score, proposal.shift)

    def _move(self, rule: DraftRule, score: float, shift: float) -> None:
        _rescale(self._odds[rule.target], self._total, rule.cover, score, shift)
        self.starts[rule.target] += shift


def _undoes(long: DraftRule, short: DraftRule) -> bool:
    """Whether one rule lies about within the other, with about the opposite score."""
    if abs(long.score + short.score) > abs(short.score) / 4:
        return False
    return bool(np.count_nonzero(long.cover & ~short.cover) < np.count_nonzero(long.cover) / 50)


@kernel
def _fill_probabilities(odds: Floats, total: Floats, p: Floats) -> None:
    for row in range(len(p)):
        p[row] = min(odds[row] / total[row], _NEARLY_SURE)


@kernel
def _rescale(odds: Floats, total: Floats, cover: Bools, score: float, shift: float) -> None:
    outside, inside = math.exp(shift), math.exp(shift + score)
    for row in range(len(odds)):
        others = max(total[row] - odds[row], total[row] * (1 - _NEARLY_SURE))
        odds[row] *= inside if cover[row] else outside
        total[row] = others + odds[row]

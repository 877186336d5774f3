"""Learning a scorecard: add the rule that earns most for its price, refit, prune and revise.

It lowers one sum throughout: the log loss, a penalty on large scores, and the rules' prices.
"""

import math
from itertools import filterfalse, islice, takewhile
from typing import NamedTuple

import numpy as np

from inducta.compute.threads import one_blas_thread
from inducta.core.tolerances import DECIMALS
from inducta.core.trace import Trace
from inducta.model import Card, RuleSet
from inducta.scorecard import steps
from inducta.scorecard.class_slopes import search_with_slopes
from inducta.scorecard.conditions import terms_of_draft
from inducta.scorecard.constraints import constraints_for, refuse_for_many_classes
from inducta.scorecard.draft import Draft
from inducta.scorecard.finishing import ScoredRule, finish
from inducta.scorecard.gains import ALL_ROWS_UP_TO
from inducta.scorecard.given import given_rules, has_one_score
from inducta.scorecard.margin import DraftRule, Margin, Proposal
from inducta.scorecard.options import LOWEST_PRICE, Scorecard
from inducta.scorecard.penalty import Penalty
from inducta.scorecard.prices import entry_fee, prices_for
from inducta.scorecard.sample import SearchSample, shortenings
from inducta.scorecard.search import PremiseSearch
from inducta.scorecard.two_classes import card_from
from inducta.table import Table
from inducta.table.special_codes import CodesApart

BEAM_WIDTH = 4
REVISIONS_TO_FIT = 3
"""How often a settled draft is revised if its size is limited. For another, once does as well."""
MAX_RULES = 500


class Pace(NamedTuple):
    finalists: int
    """How many of a search's best rules get an exact trial."""
    refit_at: float
    """A growing draft is refitted when it is so many times as large as at its last refit."""
    revise_at: float


THOROUGH, QUICK = Pace(3, 1.0, 1.5), Pace(2, 1.2, 3.0)
"""With many rows and no limit on the rules, the quick pace loses nothing."""


@one_blas_thread()
def scorecard(table: Table, options: Scorecard, trace: Trace) -> Card | RuleSet:
    is_banded = has_one_score(table)
    if not is_banded:
        refuse_for_many_classes(table, options)
    constraints = constraints_for(table, options)
    apart = CodesApart(table, trace)
    sample = SearchSample(apart.table)
    learner = CardLearner(Draft(sample, Penalty.for_price(options.price)), options, trace)
    limit = MAX_RULES if options.max_rules is None else int(options.max_rules)
    given = given_rules(sample, options)
    sloped = search_with_slopes(sample, apart, table, constraints, options, trace)
    if sloped:
        terms, learner.prices = sloped.rules, prices_for(learner.draft, options.price, sloped.loss)
    else:
        terms = _searched_rules(learner, given, limit, apart)
    if is_banded:
        # Bands must be drawn on the real attribute, to hold each value and each code just once.
        sample = sample if apart.table is table else SearchSample(table)
        # The search knows no constraints, and they may bar what it preferred.
        left_out = set() if constraints.restrict_bands else learner.outranked
        model: Card | RuleSet = card_from(
            terms, left_out, sample, learner.prices, constraints, options, limit, trace, sloped
        )
    else:
        model = finish(terms, table, table.decider, options, trace)
    _explain_size(model, learner)
    return model


def _searched_rules(
    learner: "CardLearner", given: list[DraftRule], limit: int, apart: CodesApart
) -> list[ScoredRule]:
    has_pattern = limit > len(given) and learner.sees_a_pattern()
    learner.start_from(given)
    if has_pattern:
        if learner.options.max_rules is not None:  # the best few of many beat the first few found
            learner.overshoot(limit)
        learner.improve(limit)
    terms = [
        term._replace(conditions=apart.conditions(term.conditions))
        for term in terms_of_draft(learner.draft, learner.prices)
    ]
    return [
        *(ScoredRule(r.given, r.target, r.score) for r in learner.draft.rules if r.given),
        *terms,
    ]


class CardLearner:
    def __init__(self, draft: Draft, options: Scorecard, trace: Trace) -> None:
        self.draft, self.options, self.trace = draft, options, trace
        self.prices = prices_for(draft, options.price)
        is_large = len(draft.sample.rows) > ALL_ROWS_UP_TO
        self.pace = QUICK if is_large and options.max_rules is None else THOROUGH
        self.classes = list(range(draft.n_classes))
        if draft.n_classes == 2:
            self.classes = [1]  # points for one are points against the other
        self._max_length = min(int(options.max_length), 2 * draft.sample.table.n_attributes)
        self._is_redrawn = self._max_length == 1 and has_one_score(draft.sample.table)
        """Whether all the rules will give way to bands, so that revising them does little."""
        self._outranked: set[int] = set()
        self._first_proposals: dict[int, list[Proposal]] = {}
        self.evidence = 0.0
        """The best first rule's gain, as a share of what it needs."""
        self._progress = self._best_ratio = 0.0

    def sees_a_pattern(self) -> bool:
        """Whether some rule beats chance. Later rules are cheap enough to be made of pure noise."""
        fee = entry_fee(self.draft.sample, self.options.price)
        targets = self.classes if self.draft.sample.table.n_attributes else []
        for target in targets:
            self._first_proposals[target] = self._proposals(target)
            for proposal in self._first_proposals[target]:
                price = self.prices.of(proposal.rule.premise)
                saved = proposal.gain + self.draft.penalty.at(proposal.rule.score)[0]
                self.evidence = max(
                    self.evidence, min(proposal.gain / price, saved / (price + fee))
                )
            self.trace.progress(0.0)
            if self.evidence > 1:
                break
        self.trace.step(steps.opening, self.draft, fee, self.evidence)
        return self.evidence > 1

    def start_from(self, given: list[DraftRule]) -> None:
        if given:
            self.draft.rules = list(given)
            self.draft.refit()

    def overshoot(self, limit: int) -> None:
        """Grow to about twice the card's limit, to be cut back."""
        grow = self._grow_unrevised if self._is_redrawn else self.improve
        grow(2 * limit + 2)
        if len(self.draft.rules) > limit:
            self._outranked = {*range(self.draft.sample.table.n_attributes)} - self.draft.attributes

    @property
    def outranked(self) -> set[int]:
        """The attributes that got no rule even in twice the room, where rules are scarce."""
        return self._outranked - self.draft.attributes

    def _grow_unrevised(self, size: int) -> None:
        for _ in range(size - len(self.draft.rules)):
            self.prices = prices_for(self.draft, self.options.price)
            if not self._add(self.classes[0]):
                break
            self._refit(size)

    def improve(self, limit: int) -> None:
        """Give each class a rule in turn. Revise them all as they grow, and when none is added."""
        wanting, revised_at, before = self.classes, 2, self._premises()
        revisions_left = (
            1 if self.options.max_rules is None or self._is_redrawn else REVISIONS_TO_FIT
        )
        for _ in range(2 * limit + 20):
            self.prices = prices_for(self.draft, self.options.price)
            wanting = [target for target in wanting if self._add(target)]
            if wanting and len(self.draft.rules) < min(self.pace.refit_at * len(before), limit):
                continue
            self._refit(limit)
            size = len(self.draft.rules)
            is_settled = size == limit or self._premises() == before
            if is_settled or size >= self.pace.revise_at * revised_at:
                self._revise_all(limit)
                wanting, revised_at = self.classes, max(size, 2)
            if is_settled:
                revisions_left -= 1
                if self._premises() == before or not revisions_left:
                    return
            before = self._premises()
        self._refit(limit)

    def _premises(self) -> set[object]:
        return {(rule.premise, rule.target) for rule in self.draft.rules}

    def _search(self, margin: Margin, per_price: bool) -> PremiseSearch:
        derivatives = margin.derivatives(self.draft.sample.uniform_draws)
        return PremiseSearch(self.draft.sample, derivatives, self.prices, per_price)

    def _proposals(self, target: int) -> list[Proposal]:
        """The most promising new rules for a class, each with its exact gain."""
        sample, margin, length = self.draft.sample, self.draft.margin(target), self._max_length
        found = self._search(margin, per_price=True).run([()], BEAM_WIDTH, length, length)
        rules = (DraftRule(premise, target, sample.cover(premise)) for premise in found)
        return list(
            map(margin.propose, islice(filterfalse(self.draft.has, rules), self.pace.finalists))
        )

    def _add(self, target: int) -> bool:
        first, price = self._first_proposals.pop(target, None), self.prices.of
        proposals = first if first and not self.draft.rules else self._proposals(target)
        ratios = [
            round(proposal.gain / price(proposal.rule.premise), DECIMALS) for proposal in proposals
        ]
        ratio = max(ratios, default=0.0)
        best = proposals[ratios.index(ratio)] if ratio > 1 else None
        self.trace.step(steps.adding, self.draft, target, proposals, best, self.prices)
        self._report(ratio)
        if best:
            self.draft.add(best)
        return best is not None

    def _revise_all(self, limit: int) -> None:
        for at, rule in enumerate(self.draft.rules):
            if not rule.given:
                self._revise(at)
        self._refit(limit)
        while self._merge():
            self._refit(limit)

    def _revise(self, at: int) -> None:
        """Take a rule out, and put back the best that differs from it in one condition."""
        draft, price, old = self.draft, self.prices.of, self.draft.rules[at]
        margin, shift = draft.margin(old.target).without(old)
        search = self._search(margin, per_price=False)
        seeds = [old.premise, *shortenings(old.premise)]
        finalists = self.pace.finalists
        found = search.run(seeds, finalists, 1, self._max_length)[:finalists]
        if ahead := list(takewhile(old.premise.__ne__, found)):
            proposals = [margin.propose(old, -shift)]
            proposals += [
                margin.propose(DraftRule(p, old.target, draft.sample.cover(p))) for p in ahead
            ]
            profits = [
                round(proposal.gain - price(proposal.rule.premise), DECIMALS)
                for proposal in proposals
            ]
            if max(profits) > profits[0] + 0.01:
                best = proposals[profits.index(max(profits))]
                self.trace.step(steps.revising, draft, proposals[0], best, self.prices)
                draft.swap(at, best, shift)
        self.trace.progress(self._progress)

    def _merge(self) -> bool:
        """Replace two rules by one, if that loses less than the price that it saves.

        It seldom moves the score, but without it one plain rule may print as two that cancel.
        """
        draft = self.draft
        for short, long, both in draft.mergers():
            trial = draft.merged(short, long, both)
            if trial.fit.value < draft.fit.value + self.prices.of(short.premise):
                self.trace.step(steps.merging, draft, (short, long), both)
                self.draft = trial
                return True
        return False

    def _refit(self, limit: int) -> None:
        draft = self.draft
        draft.refit()
        while True:
            prices = np.array([self.prices.of(rule.premise) for rule in draft.learned])
            excess = len(draft.rules) - limit
            dropped = draft.prune(prices, math.ceil(excess / 4))
            for rule, earned in dropped:
                self.trace.step(steps.dropping, draft, rule, earned, self.prices)
            if len(draft.rules) <= limit:
                return

    def _report(self, ratio: float) -> None:
        """Rules earn less and less for their price, and learning ends when that ratio is 1."""
        self._best_ratio = max(self._best_ratio, ratio)
        if ratio > 1:
            reached = 1 - math.log(ratio) / math.log(self._best_ratio)
            self._progress += max(0.0, reached**2 - self._progress) / self.draft.n_classes
        self.trace.progress(self._progress)


def _explain_size(model: Card | RuleSet, learner: CardLearner) -> None:
    draft, options, trace = learner.draft, learner.options, learner.trace
    table = draft.sample.table
    draft.sample.note_size(trace, "Rules", "points")
    if options.max_rules is None and len(draft.rules) == MAX_RULES:
        trace.note(f"The card stopped growing at {MAX_RULES} rules; --max-rules sets that limit.")
    if not model.rules and options.max_rules != 0 and np.count_nonzero(table.totals.rows) > 1:
        trace.note(_why_no_rules(options.price, learner.evidence))


def _why_no_rules(price: float, evidence: float) -> str:
    if price > 1:
        return "No rule earns so high a price, so every row gets the same answer. Lower --price."
    enough = 0.6 * price * min(evidence, 1)
    cure = f"To get rules anyway, try --price {enough:.1g}"
    if enough < LOWEST_PRICE:
        cure = "No condition tells the classes apart"
    return f"No rule does better than luck might, so every row gets the same answer. {cure}."

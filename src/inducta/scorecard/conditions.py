"""From a draft's selectors over bins to the conditions that are printed."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from inducta.core.arrays import Bools, Floats, Ints
from inducta.core.tolerances import DECIMALS, significant
from inducta.model import Condition
from inducta.model.condition import merged
from inducta.scorecard.draft import Draft
from inducta.scorecard.evidence import FEW_VALUES, own_evidence, stands_out
from inducta.scorecard.finishing import ScoredRule
from inducta.scorecard.margin import DraftRule
from inducta.scorecard.patterns import look_up
from inducta.scorecard.prices import Prices
from inducta.scorecard.sample import ABOVE, Premise, SearchSample, Selector

Savings = Callable[[Ints], Floats]
"""For each of some rows, how much lower its loss is if a rule covers it than if not."""


def terms_of_draft(draft: Draft, prices: Prices) -> list[ScoredRule]:
    """The draft's learned rules in plain words. Those that come to say the same are merged."""
    terms: dict[object, ScoredRule] = {}
    for rule in draft.learned:
        plain = rule
        if len(rule.premise) == 1:
            plain = min(rule, draft.complement(rule), key=lambda e: _awkwardness(draft, e))
        savings = partial(_savings, draft, plain)
        premise = _with_values_that_stand_out(draft, plain, savings)
        conditions = conditions_of(draft.sample, premise, savings)
        term = ScoredRule(conditions, rule.target, plain.score, prices.of(rule.premise))
        if same := terms.get(key := (conditions, rule.target)):
            term = same._replace(score=same.score + plain.score)
        terms[key] = term
    return list(terms.values())


def _with_values_that_stand_out(draft: Draft, rule: DraftRule, savings: Savings) -> Premise:
    """The premise, without the values in a list whose own rows do not call for being there."""
    sample, premise = draft.sample, list(rule.premise)
    for at, selector in enumerate(premise):
        allowed = selector.mask.copy()
        if sample.is_ordered[selector.attribute] or len(allowed) - 1 <= FEW_VALUES:
            continue
        negated = sample.condition(selector).negated
        is_listed = allowed[:-1] != negated
        if np.count_nonzero(is_listed) < 2:
            continue
        rows = np.flatnonzero(sample.cover((*premise[:at], *premise[at + 1 :])))
        values, weights = sample.columns[selector.attribute][rows], sample.weights[rows]
        hits = weights * (sample.y[rows] == rule.target)
        own = own_evidence(values, hits, weights, len(allowed)) * np.sign(rule.score)
        saved, side = np.bincount(values, savings(rows), len(allowed)), np.where(allowed, 1, -1)
        evidence = np.maximum(side * own, side * saved)[:-1] / sample.inflation
        if (stays := is_listed & stands_out(evidence, draft.penalty)).any():
            allowed[:-1] = stays != negated
            premise[at] = selector._replace(allowed=allowed.tobytes())
    return tuple(premise)


def _awkwardness(draft: Draft, rule: DraftRule) -> tuple[float, ...]:
    """Plain words come first, then points for a class, then naming the less usual case."""
    *wording, covered = awkwardness(draft.sample, rule.premise[0])
    return *wording, rule.score < 0 and draft.n_classes > 2, covered


def awkwardness(sample: SearchSample, selector: Selector) -> tuple[float, ...]:
    """What makes a selector harder to read than its opposite. The last is the weight it covers."""
    condition = sample.condition(selector)
    mentions_blanks = condition.or_missing and (condition.is_range or bool(condition.values))
    covered = significant(float(sample.weights @ sample.passing(selector)))
    return mentions_blanks, condition.negated, len(condition.values), covered


def _savings(draft: Draft, rule: DraftRule, rows: Ints) -> Floats:
    margin, sign = draft.margin(rule.target), np.where(rule.cover[rows], -1, 1)
    change = sign * rule.score
    lost = margin.weights[rows] * np.log1p(margin.p[rows] * np.expm1(change))
    return sign * (margin.hits[rows] * change - lost)


def conditions_of(
    sample: SearchSample, premise: Premise, savings: Savings
) -> tuple[Condition, ...]:
    """Each threshold in turn is settled among the rows that the other conditions let through."""
    conditions = [sample.condition(selector) for selector in premise]
    covers = [sample.passing(selector) for selector in premise]
    for at, selector in enumerate(premise):
        if conditions[at].is_range:
            others = np.logical_and.reduce([sample.everything, *covers[:at], *covers[at + 1 :]])
            if found := _threshold(sample, selector, others, savings):
                bound, covers[at] = found
                low, high = (bound, None) if selector.side == ABOVE else (None, bound)
                conditions[at] = replace(conditions[at], low=low, high=high)
    return merged(tuple(conditions))


def _threshold(
    sample: SearchSample, selector: Selector, among: Bools, savings: Savings
) -> tuple[float, Bools] | None:
    """The best cut between two of these rows' own values, in the bins beside the selector's edge.

    Returns it with the rows that then pass.
    """
    is_above = selector.side == ABOVE
    levels, codes = sample.table.levels[selector.attribute], sample.codes[selector.attribute]
    present = np.flatnonzero(np.bincount(codes.compress(among))[: levels.size])
    bins = sample.bin_of_level[selector.attribute][present]
    edge = int(np.count_nonzero(selector.mask[bins] != is_above))  # the values below the cut
    if not 0 < edge < len(present):
        return None
    near = present[(bins == bins[edge - 1]) | (bins == bins[edge])]
    gap = 0
    if len(near) > 2:
        rows = np.flatnonzero(among & (codes >= near[0]) & (codes <= near[-1]))
        saved_below = np.cumsum(np.bincount(codes[rows], savings(rows))[near[:-1]])
        gap = int(np.argmax((-saved_below if is_above else saved_below).round(DECIMALS)))
    bound = levels.threshold(near[gap], near[gap + 1])
    return bound, look_up(np.append((levels.tops > bound) == is_above, selector.mask[-1]), codes)

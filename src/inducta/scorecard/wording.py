"""From a draft's selectors over bins to the conditions that are printed."""

from dataclasses import replace

import numpy as np

from inducta.arrays import Bools, Floats
from inducta.model import Condition
from inducta.model.condition import merged
from inducta.scorecard.draft import Draft
from inducta.scorecard.finishing import Term
from inducta.scorecard.margin import Entry
from inducta.scorecard.prices import Prices
from inducta.scorecard.sample import ABOVE, Sample, Selector


def worded(draft: Draft, prices: Prices) -> list[Term]:
    """The draft's rules in plain words. Those that come to say the same are merged."""
    terms: dict[object, Term] = {}
    for entry in draft.entries:
        savings = _savings(draft, entry)
        flipped = draft.complement(entry) if len(entry.premise) == 1 else None
        if flipped and _awkwardness(draft, flipped) < _awkwardness(draft, entry):
            entry, savings = flipped, -savings
        conditions = merged(tuple(_conditions(draft.sample, entry, savings)))
        term = Term(conditions, entry.target, entry.score, prices.of(entry.premise))
        if same := terms.get(key := (conditions, entry.target)):
            term = same._replace(score=same.score + entry.score)
        terms[key] = term
    return list(terms.values())


def _awkwardness(draft: Draft, entry: Entry) -> tuple[float, ...]:
    """Plain words come first, then points for a class, then naming the less usual case."""
    condition = draft.sample.condition(entry.premise[0])
    mentions_blanks = condition.or_missing and (condition.is_range or bool(condition.values))
    is_against = entry.score < 0 and draft.n_classes > 2
    covered = float(f"{draft.sample.weights[entry.cover].sum():.9g}")
    return mentions_blanks, condition.negated, len(condition.values), is_against, covered


def _savings(draft: Draft, entry: Entry) -> Floats:
    """For each row, how much lower its loss is if the rule covers it than if not."""
    margin, change = draft.margin(entry.target), np.where(entry.cover, -entry.score, entry.score)
    lost = margin.weights * np.log1p(margin.p * np.expm1(change)) - margin.hits * change
    return np.where(entry.cover, lost, -lost)


def _conditions(sample: Sample, entry: Entry, savings: Floats) -> list[Condition]:
    """Each threshold in turn is settled among the rows that the other conditions let through."""
    conditions = [sample.condition(selector) for selector in entry.premise]
    covers = [sample.passing(selector) for selector in entry.premise]
    for at, selector in enumerate(entry.premise):
        if conditions[at].is_range:
            others = np.logical_and.reduce([sample.everything, *covers[:at], *covers[at + 1 :]])
            if found := _threshold(sample, selector, others, savings):
                bound, covers[at] = found
                is_lower = selector.side == ABOVE
                low, high = (bound, None) if is_lower else (None, bound)
                conditions[at] = replace(conditions[at], low=low, high=high)
    return conditions


def _threshold(
    sample: Sample, selector: Selector, among: Bools, savings: Floats
) -> tuple[float, Bools] | None:
    """The best cut between two of these rows' own values, in the bins beside the selector's edge.

    Returns it with the rows that then pass.
    """
    levels, codes = sample.table.levels[selector.attribute], sample.codes(selector.attribute)
    at_hand = among & (codes < levels.size)
    present = np.flatnonzero(np.bincount(codes[at_hand]))
    bins, is_above = sample.bin_of_level[selector.attribute][present], selector.side == ABOVE
    edge = int(np.count_nonzero(selector.mask[bins] != is_above))  # the values below the cut
    if not 0 < edge < len(present):
        return None
    first = int(np.searchsorted(bins, bins[edge - 1]))
    last = int(np.searchsorted(bins, bins[edge], side="right")) - 1
    saved_below = np.cumsum(np.bincount(codes[at_hand], savings[at_hand])[present[first:last]])
    gap = first + int(np.argmax((-saved_below if is_above else saved_below).round(9)))
    bound = levels.threshold(present[gap], present[gap + 1])
    passing = np.append((levels.tops > bound) == is_above, selector.mask[-1])
    return bound, passing[codes]

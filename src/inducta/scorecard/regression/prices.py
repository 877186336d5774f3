"""What a term must earn, in nats, by the deviance that it saves.

The more ways there were to pick a term, the more the best of them gains by chance.
"""

import math

from inducta.core.tolerances import SUM_ERROR
from inducta.scorecard.prices import Prices, entry_fee
from inducta.scorecard.regression.draft import Draft, DraftTerm
from inducta.scorecard.sample import MAX_BINS

CHANCE, JOINING = 1.0, 4.0
THRESHOLDS, LISTS, RARITY, BEND = 0.5, 0.7, 0.3, 0.9
SLOPE_FEE = 1.5
SHARE, FIRST_SHARE = 0.0002, 0.0001
"""A condition must also remove these shares of the deviance that is left, and of all of it."""
WEAK_CARD, LEAST_PART = 0.1, 0.4
"""Where a card explains under this share, as of claims, those shares fall to this part of them."""


def prices_for(draft: Draft, rate: float) -> Prices:
    """The prices as the error now stands. `rate` is the user's price."""
    scale = draft.sample.inflation
    # In a big table nearly everything is significant, so a condition must also matter.
    deviance = SHARE * draft.deviance + FIRST_SHARE * draft.first_deviance
    explained = max(1 - draft.deviance / draft.first_deviance, 0.0)
    part = min(LEAST_PART + (1 - LEAST_PART) * explained / WEAK_CARD, 1.0)
    least_effect = part * draft.n_rows / 2 * deviance / draft.noise
    joining = min(rate, 1) * scale * JOINING
    condition, listing = rate * (scale * CHANCE + least_effect), rate * (scale + least_effect / 4)
    return Prices(condition, joining, listing, rate * least_effect)


def price_of(term: DraftTerm, draft: Draft, prices: Prices) -> float:
    if term.is_free:
        return 0.0
    of_conditions = prices.to_extend(term.premise) if term.slope else prices.of(term.premise)
    return of_conditions + prices.chance / CHANCE * _log_choices(term, draft)


def fee_for(term: DraftTerm, draft: Draft, rate: float) -> float:
    """What the best of its kind tends to gain by chance. A number has just one whole slope."""
    sample = draft.sample
    if term.slope and term == DraftTerm(slope=draft.knots[term.slope.attribute].whole):
        return min(rate, 1) * sample.inflation * (SLOPE_FEE + math.log(sample.table.n_attributes))
    return entry_fee(sample, rate)


def _log_choices(term: DraftTerm, draft: Draft) -> float:
    """For each threshold or list, for setting few rows apart, and for a slope's ends."""
    sample, total = draft.sample, 0.0
    for selector in term.premise:
        if sample.is_ordered[selector.attribute]:
            n_levels = min(sample.table.levels[selector.attribute].size, MAX_BINS)
            total += THRESHOLDS * math.log(max(n_levels - 1, 1))
        else:  # the search's own price for a list is too low where the values are few
            rate = sample.listing_rates[selector.attribute]
            total += max(LISTS / rate - 1, 0) * selector.listing
    if term.premise:
        share = draft.rows_under(term.premise) / draft.rows_under(())
        total -= RARITY * math.log(max(4 * share * (1 - share), SUM_ERROR))
    if term.slope:
        total -= math.log(draft.width(term.slope))
        whole = draft.knots[term.slope.attribute].whole
        total += BEND * ((term.slope.low > whole.low) + (term.slope.high < whole.high))
    return total

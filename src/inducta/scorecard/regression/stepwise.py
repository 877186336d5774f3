"""Stepwise least squares (Efroymson 1960): add, drop or swap one column at a time.

Each move's gain is exact, with every other amount fitted again. It needs only the cross-products
of the chosen columns with the rest. The noise is estimated with the move made, as in an F test, so
that a plain relation counts for as much in a few rows as it should.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from inducta.core.arrays import Bools, Floats
from inducta.core.tolerances import SUM_ERROR
from inducta.scorecard.quadratic import Expansion, Quadratic, first_best

LEAST_PROFIT = 0.01
LEAST_NOISE = 1e-4
"""At least this share of the variance is taken for noise, so that gains stay in scale."""
_FAINT = 1e-4
_NEARLY_ALL = 0.9
_VETTING_RIDGE = 1e-6
_CELLS_IN_CACHE = 2**15


class Move(NamedTuple):
    dropped: int | None
    added: int | None
    gain: float
    """In nats. It is negative for a drop."""


class Evidence(NamedTuple):
    """How much the rows can tell."""

    freedom: float
    """The degrees of freedom that are left for the noise."""
    draws: Floats
    """For each row, the independent draws of the noise that it stands for."""
    fewest_rows: int
    """No amount may rest on fewer."""


class _Basis(NamedTuple):
    """The chosen columns, with the inverse of their cross-products, and those with the targets."""

    columns: Floats
    inverse: Floats
    with_target: Floats


class Stepwise:
    def __init__(
        self,
        columns: Floats,
        targets: Floats,
        weights: Floats,
        ridges: Floats,
        evidence: Evidence,
        *,
        prices: Floats,
        chances: Floats,
        signs: Floats,
        chosen: list[int],
    ) -> None:
        """`columns[column, row]` is overwritten.

        `chances` are the parts of the prices that guard against chance. A column's sign, unless it
        is 0, is the one that its amount must have.
        """
        roots, shares = np.sqrt(weights), weights / weights.sum()
        self._columns, self.ridges = columns, ridges
        self._targets, self.prices, self._signs = roots * targets, prices, signs
        self._with_target, self._squares = np.empty((2, len(columns)))
        at_once = 1 + _CELLS_IN_CACHE // len(weights)
        for start in range(0, len(columns), at_once):
            part = columns[some := slice(start, start + at_once)]
            part -= (part @ shares)[:, None]
            part *= roots
            self._with_target[some], self._squares[some] = (
                part @ self._targets,
                np.vecdot(part, part),
            )
        self._evidence, self._chances = evidence, chances
        self._whole_error = (1 + LEAST_NOISE) * float(self._targets @ self._targets)
        self._first_prices, self._is_vetted = prices.copy(), chances == 0
        self._is_barred = np.zeros(len(columns), bool)
        self._products = dict(zip(chosen, columns[chosen] @ columns.T, strict=True))
        self._swaps: Floats | None
        self._basis: _Basis | None
        self._choose(chosen)
        self._hold_signs()
        for column in self.chosen:
            self._vet(column, instead_of=column)

    def _choose(self, chosen: list[int]) -> None:
        """Fit these columns."""
        for column in chosen:
            if column not in self._products:
                self._products[column] = self._columns @ self._columns[column]
        rows = [self._products[column] for column in chosen]
        products = np.array(rows).reshape(len(chosen), len(self._columns))
        ridges = self.ridges + SUM_ERROR * self._squares
        hessian = products[:, chosen] + np.diag(ridges[chosen])
        at_nothing = Expansion(self._whole_error / 2, -self._with_target[chosen], hessian)
        self._fit = fit = Quadratic.about(np.zeros(len(chosen)), at_nothing)
        self.chosen, self.amounts, self._error = chosen, fit.amounts, 2 * fit.value
        self._projections = fit.covariance @ products  # each column's own fit by the chosen ones
        self._gradients = self._with_target - self.amounts @ products
        explained = np.einsum("ij,ij->j", products, self._projections)
        self._hessians = np.maximum(self._squares - explained, 0) + ridges
        self._of_chosen, self._swaps, self._basis = products, None, None

    def _nats(self, saved: Any) -> Any:
        """The evidence for a change that saves so much of the squared error that is left."""
        left = np.maximum(1 - saved / self._error, SUM_ERROR)
        return -self._evidence.freedom / 2 * np.log(left)

    @property
    def gain(self) -> float:
        """What the chosen columns gain together."""
        return -float(self._nats(self._error - self._whole_error))

    @property
    def profit(self) -> float:
        return self.gain - float(self.prices[self.chosen].sum())

    def earnings(self) -> Floats:
        """What would be lost without each chosen column."""
        return np.asarray(-self._nats(-self._savings()))

    def _savings(self) -> Floats:
        return 2 * self._fit.savings

    def rising(self) -> Bools:
        """Whether each column, if it were added, would get a positive amount."""
        return self._gradients > 0

    def additions(self) -> Floats:
        """The gain of adding each column, or -inf if its amount would go against its sign."""
        return self._gains(self._gradients, self._hessians, 0.0)

    def swaps(self) -> Floats:
        """The same in place of each chosen column, as `[chosen, column]`."""
        if self._swaps is None:
            freed = self._projections / self._fit.variances[:, None]
            gradients = self._gradients + self.amounts[:, None] * freed
            hessians = self._hessians + self._projections * freed
            self._swaps = self._gains(gradients, hessians, self._savings()[:, None])
        return self._swaps

    def _gains(self, gradients: Floats, hessians: Floats, lost: Floats | float) -> Floats:
        is_barred = (gradients * self._signs < 0) | self._is_barred
        gains = np.where(is_barred, -np.inf, self._nats(gradients**2 / hessians - lost))
        gains[..., self.chosen] = -np.inf
        return gains

    def _vet(self, column: int, instead_of: int | None) -> bool:
        """Raise a column's price if its own rows are few, or noisier than the rest.

        Returns whether it rose. This takes a pass over the rows, so it waits until the column is
        about to be chosen.
        """
        if self._is_vetted[column]:
            return False
        self._is_vetted[column] = True
        own, errors = self._unexplained(column, instead_of)
        half = self._evidence.freedom / 2
        if self._rests_on_too_few(own) and not self._rests_on_too_few(self._columns[column]):
            self.prices[column] -= half * math.log(SUM_ERROR)  # more than anything can gain
            return True
        ratio = self._noise_ratio(own, errors)
        if ratio > 1:
            share_to_save = -math.expm1(-self._chances[column] / half)
            self.prices[column] += half * math.log1p((ratio - 1) * share_to_save)
        return ratio > 1

    def _unexplained(self, column: int, left_out: int | None) -> tuple[Floats, Floats]:
        """What the chosen columns, but for one, leave of this column and of the targets."""
        chosen = self.chosen
        if self._basis is None:
            ridges = _VETTING_RIDGE * self._squares[chosen] + SUM_ERROR
            inverse = np.linalg.inv(self._of_chosen[:, chosen] + np.diag(ridges))
            self._basis = _Basis(self._columns[chosen], inverse, self._with_target[chosen])
        columns, inverse, with_target = self._basis
        shares = np.array([self._of_chosen[:, column], with_target]) @ inverse
        if left_out is not None:
            at = chosen.index(left_out)
            shares -= shares[:, at, None] * (inverse[at] / inverse[at, at])
        of_own, of_targets = shares @ columns
        return self._columns[column] - of_own, self._targets - of_targets

    def _rests_on_too_few(self, own: Floats) -> bool:
        """Two terms may each fit many rows, and yet differ in only one.

        A slope on a skewed number does so even alone, and is left to its price.
        """
        too_few = min(self._evidence.fewest_rows - 1, len(own) - 1)
        squares = own**2
        nearly_all = _NEARLY_ALL * squares.sum()
        if too_few * squares.max() < nearly_all:
            return False
        each = squares / np.maximum(self._evidence.draws, 1)
        rows = np.argpartition(-each, too_few)[:too_few]
        rows = rows[np.argsort(-each[rows])]
        rows = rows[self._evidence.draws[rows].cumsum() <= too_few]
        return bool(squares[rows].sum() >= nearly_all)

    def _noise_ratio(self, own: Floats, errors: Floats) -> float:
        """The variance of a column's amount by its own rows' errors, over that by all rows'.

        Each row's error is that of an amount fitted without it (HC3, MacKinnon and White 1985), so
        an amount that rests on a few large rows has a large variance.
        """
        square, draws = (1 + _FAINT) * float(own @ own), self._evidence.draws
        errors = errors - own * (own @ errors / square)
        leverages = own**2 / square / np.maximum(draws, 1)
        variance = np.sum((own * errors / (1 - leverages)) ** 2 / draws) / square
        noise = (errors @ errors + LEAST_NOISE * self._whole_error) / self._evidence.freedom
        return float(variance / noise)

    def add_best(self) -> bool:
        """Add what gains most for its price, even if that does not pay, unless nothing gains."""
        while (ratios := self.additions() / (self.prices + LEAST_PROFIT)).max(initial=0) > 0:
            added = first_best(ratios)
            if not self._vet(added, instead_of=None):
                self.make(Move(None, added, 0.0))
                return True
        return False

    def improve(self, may_add: bool, only_cheaper: bool = False) -> Move | None:
        """Make the best move, if there is one that pays."""
        while move := self._best_move(may_add, only_cheaper):
            if move.added is not None and self._vet(move.added, instead_of=move.dropped):
                continue
            chosen, profit = self.chosen, self.profit
            self.make(move)
            if self.profit > profit or move.added is None:
                return move
            self._is_barred[move.added] = True  # it paid only by turning others against their signs
            self._choose(chosen)
        return None

    def _best_move(self, may_add: bool, only_cheaper: bool) -> Move | None:
        """The drop or swap of most profit or, with neither, what gains most for its price."""
        prices = self.prices
        if self.chosen:
            earnings, held = self.earnings(), prices[self.chosen]
            at = first_best(held - earnings)
            if held[at] - earnings[at] > LEAST_PROFIT:
                return Move(self.chosen[at], None, -earnings[at])
            gains = self.swaps()
            # What replaces a term is much like it, so its price will rise about as that one's did.
            markups = held / np.maximum(self._first_prices[self.chosen], LEAST_PROFIT)
            saved = held[:, None] - prices * np.where(self._is_vetted, 1.0, markups[:, None])
            may_go = saved > 0 if only_cheaper else held[:, None] > 0  # what is free stays
            profits = np.where(may_go, gains + saved, -np.inf)
            at, added = divmod(first_best(profits), len(prices))
            if profits[at, added] > LEAST_PROFIT:
                return Move(self.chosen[at], added, gains[at, added])
        gains = self.additions()
        pays = gains - prices > LEAST_PROFIT
        if not (may_add and pays.any()):
            return None
        added = first_best(np.where(pays, gains / (prices + LEAST_PROFIT), -np.inf))
        return Move(None, added, gains[added])

    def make(self, move: Move) -> None:
        kept = [column for column in self.chosen if column != move.dropped]
        self._choose(kept if move.added is None else [*kept, move.added])
        self._hold_signs()

    def _hold_signs(self) -> None:
        """Drop the amounts that have turned against their signs."""
        within = self._fit.within(self._signs[self.chosen])
        if within is not self._fit:
            pairs = zip(self.chosen, within.is_held, strict=True)
            self._choose([column for column, is_held in pairs if not is_held])

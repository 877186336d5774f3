"""An additive model that is fitted one effect at a time, while the others stand still."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inducta.compute.kernels import kernel
from inducta.core.arrays import Floats, Ints
from inducta.core.tolerances import SUM_ERROR
from inducta.model import Condition
from inducta.scorecard.fine_bins import FineBins
from inducta.scorecard.loss import RowsLoss

_LONGEST_STEP = 2.0
_CLOSE = 1e-6


@dataclass(eq=False)
class Effect:
    """A score for each fine bin of an attribute, or for failing and fitting a rule."""

    of_row: Ints
    scores: Floats
    bins: FineBins | None = None
    conditions: tuple[Condition, ...] = ()
    is_given: bool = False
    """Whether it is a band or a rule that the user gave, which pays no price."""


class Backfit:
    """Each row's score, with the derivatives of the loss there."""

    def __init__(
        self, loss: RowsLoss, effects: Sequence[Effect], offsets: Floats | float = 0.0
    ) -> None:
        """`offsets` are the parts of the rows' scores that never move."""
        self.loss, self.scores = loss, np.zeros(len(loss.targets)) + offsets
        for effect in effects:
            if effect.scores.any():
                self.scores += effect.scores[effect.of_row]
        self.scores += loss.best_start(self.scores, _CLOSE)
        self.refresh()

    def refresh(self) -> None:
        """Take the derivatives anew: `move` follows them only roughly."""
        self.gradients, self.hessians = self.loss.derivatives(self.scores)

    def newton_sums(self, effect: Effect) -> tuple[Floats, Floats]:
        """Two sums for each bin. Their ratio is its best score, and the second its weight."""
        gradients, hessians = sums = np.zeros((2, len(effect.scores)))
        _sum_by_bin(effect.of_row, self.gradients, self.hessians, sums)
        return hessians * effect.scores - gradients, hessians

    def move(self, effect: Effect, steps: Floats) -> None:
        _move(effect.of_row, steps, self.scores, self.gradients, self.hessians)
        effect.scores = effect.scores + steps


def damped(steps: Floats) -> Floats:
    """A Newton step is not to be trusted far."""
    return steps * min(1.0, _LONGEST_STEP / (max(map(abs, steps.tolist())) + SUM_ERROR))


@kernel
def _sum_by_bin(of_row: Ints, gradients: Floats, hessians: Floats, sums: Floats) -> None:
    for row in range(len(of_row)):
        sums[0, of_row[row]] += gradients[row]
        sums[1, of_row[row]] += hessians[row]


@kernel
def _move(of_row: Ints, steps: Floats, scores: Floats, gradients: Floats, hessians: Floats) -> None:
    for row in range(len(of_row)):
        step = steps[of_row[row]]
        scores[row] += step
        gradients[row] += hessians[row] * step

"""Kernels for Newton's method on the log loss.

A score is a natural logarithm of odds. The first scores are the classes' starting ones, and the
rules' follow.
"""

import math

import numpy as np

from inducta.arrays import Bools, Floats, Ints
from inducta.counting.bits import lowest_one
from inducta.kernels import kernel
from inducta.scorecard.cells import BITS

RIDGE = 1.3
BEND = 1e3
UNLIKELY = 0.002


@kernel
def penalty(score: float) -> tuple[float, float]:
    """What a rule's score costs, and the ridge that has the same slope there."""
    stretch = math.sqrt(1 + (score / BEND) ** 2)
    return RIDGE * BEND * BEND * (stretch - 1), RIDGE / stretch


@kernel
def log_loss(
    fits: Ints,
    y: Ints,
    weights: Floats,
    start: int,
    stop: int,
    classes: Ints,
    scores: Floats,
    shares: Floats,
    pulls: Floats,
    curvatures: Floats,
    work: Ints,
) -> tuple[float, float]:
    """The loss of some cells, and the weight of those whose class does not win outright.

    It also fills as many of the last arrays as have room: each cell's probabilities, and the
    loss's derivatives (of the second, the lower triangle). How a class that is UNLIKELY competes
    with others is left out of the second derivatives, which keeps many classes cheap and does
    not move the optimum.
    """
    n_classes, loss, wrong = shares.shape[1], 0.0, 0.0
    fitting, likely, earlier, latest = work[0], work[1], work[2], work[3]
    for cell in range(start, stop):
        p, n_fitting = shares[min(cell, len(shares) - 1)], n_classes
        for c in range(n_classes):
            p[c], fitting[c], latest[c], earlier[c] = scores[c], c, c, -1
        for at in range(len(fits)):
            word = np.uint64(fits[at, cell])
            while word:
                term = n_classes + BITS * at + lowest_one(word)
                c = classes[term]
                p[c] += scores[term]
                fitting[n_fitting], earlier[term], latest[c] = term, latest[c], term
                n_fitting += 1
                word &= word - np.uint64(1)
        top, total = -math.inf, 0.0
        for c in range(n_classes):
            top = max(top, p[c])
        own, as_high = p[y[cell]] - top, 0
        for c in range(n_classes):
            as_high += p[c] - top > own - 1e-9
            p[c] = math.exp(p[c] - top)
            total += p[c]
        for c in range(n_classes):
            p[c] /= total
        loss += weights[cell] * (math.log(total) - own)
        wrong += weights[cell] * (as_high > 1)
        n_likely = 0
        for at in range(n_fitting if len(pulls) else 0):
            term = other = fitting[at]
            expected, row = weights[cell] * p[classes[term]], curvatures[term]
            pulls[term] += weights[cell] * (y[cell] == classes[term]) - expected
            while other >= 0:  # the terms so far that are of the same class
                row[other] += expected
                other = earlier[other]
            if p[classes[term]] > UNLIKELY:
                likely[n_likely] = term
                n_likely += 1
                for place in range(n_likely):
                    row[likely[place]] -= expected * p[classes[likely[place]]]
    return loss, wrong


@kernel
def invert(matrix: Floats) -> None:
    """Invert a positive definite matrix in place. LAPACK's last digits vary with its threads."""
    for at in range(len(matrix)):
        pivot, scale = matrix[at], 1 / matrix[at, at]
        pivot[at] = 1.0
        for column in range(len(pivot)):
            pivot[column] *= scale
        for other in range(len(matrix)):
            row, factor = matrix[other], matrix[other, at]
            if other != at and factor != 0:
                row[at] = 0.0
                for column in range(len(pivot)):
                    row[column] -= factor * pivot[column]


@kernel
def best_step(
    p: Floats, hits: Floats, weights: Floats, cover: Bools, score: float, shift: float
) -> tuple[float, float]:
    """From a guess, the best score for one more rule, and the shift of the start to go with it.

    `p` is each row's probability of the rule's class, and `hits` its weight if it is of that class.
    """
    for _ in range(20):
        outside, inside = math.exp(shift), math.exp(shift + score)
        pull = pull_inside = curvature_inside = 0.0
        curvature = 1e-6
        for row in range(len(p)):
            raised = p[row] * (inside if cover[row] else outside)
            q = raised / (1 - p[row] + raised)
            expected = weights[row] * q
            pull += hits[row] - expected
            curvature += expected * (1 - q)
            pull_inside += (hits[row] - expected) * cover[row]
            curvature_inside += expected * (1 - q) * cover[row]
        ridge, part = penalty(score)[1], curvature_inside / curvature
        step = (pull_inside - ridge * score - part * pull) / (curvature_inside * (1 - part) + ridge)
        start_step = pull / curvature - part * step
        stride = max(abs(step), abs(start_step), abs(step + start_step))
        damping = 1.0 if stride < 1 else (1 + math.log(stride)) / stride
        score, shift = score + damping * step, shift + damping * start_step
        if stride < 0.1:
            break
    return score, shift

"""The scorecard's kernels and fitting, against plain NumPy, brute force and other optimisers."""

from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax
from sklearn.linear_model import LogisticRegression

from inducta.scorecard import penalty, sample
from inducta.scorecard.finishing import whole_points
from inducta.scorecard.margin import DraftRule, Margin
from inducta.scorecard.patterns import Patterns, RowPatterns, condense, packed
from inducta.scorecard.penalty import RIDGE, Penalty
from inducta.scorecard.prices import Prices
from inducta.scorecard.quadratic import minimise
from inducta.scorecard.sample import SearchSample
from inducta.scorecard.search import PremiseSearch
from inducta.scorecard.softmax import SoftmaxLoss
from inducta.table import encode
from tests.support import quick_for, random_table

USUAL = Penalty(RIDGE)


def random_problem(seed, n_classes, n_rules=20, height=300, shares=0.4):
    rng = np.random.default_rng(seed)
    covers = rng.random((n_rules, height)) < shares
    targets = rng.integers(0, n_classes, n_rules).tolist()
    truth = totals_of(rng.normal(size=n_classes + n_rules), covers, targets)
    y = (truth + rng.gumbel(size=truth.shape)).argmax(axis=1).astype(np.uint16)
    weights = rng.integers(1, 4, height).astype(float)
    patterns = Patterns(packed(list(covers), height), y, weights)
    loss = SoftmaxLoss(patterns, n_classes, targets, USUAL)
    return covers, targets, loss, minimise(loss, np.zeros(n_classes + n_rules))


def totals_of(scores, covers, targets):
    n_classes = len(scores) - len(targets)
    return scores[:n_classes] + covers.T @ (np.eye(n_classes)[targets] * scores[n_classes:, None])


def plain_loss(scores, covers, targets, patterns):
    totals = totals_of(scores, covers, targets)
    return patterns.weights @ (
        logsumexp(totals, axis=1) - totals[np.arange(len(totals)), patterns.y]
    )


@pytest.mark.parametrize("n_classes", [2, 5])
@pytest.mark.parametrize(
    "shape",
    # Among many patterns, the common rules are counted as their opposites.
    [{}, {"height": 7_000, "shares": np.linspace(0.1, 0.9, 20)[:, None]}],
)
def test_the_loss_and_its_derivatives_equal_the_dense_formulas(n_classes, shape):
    covers, targets, loss, fit = random_problem(0, n_classes, **shape)
    scores = np.random.default_rng(1).normal(size=len(fit.amounts)) / 4
    _, y, weights = loss.patterns
    p = softmax(totals_of(scores, covers, targets), axis=1)
    design = np.vstack([np.ones((n_classes, len(y))), covers]).T
    design = design[:, :, None] * np.eye(n_classes)[loss.classes]
    covariance = p[:, :, None] * (np.eye(n_classes) - p[:, None, :])
    found = loss.unpenalised(scores)
    assert (
        found.value
        == loss.nats_at(scores)
        == pytest.approx(plain_loss(scores, covers, targets, loss.patterns))
    )
    assert loss.probabilities == pytest.approx(p)
    assert found.gradient == pytest.approx(
        np.einsum("i,ijc,ic->j", weights, design, p - np.eye(n_classes)[y])
    )
    assert found.hessian == pytest.approx(
        np.einsum("i,ijc,icd,ikd->jk", weights, design, covariance, design, optimize=True)
    )


@pytest.mark.parametrize("n_classes", quick_for(4, [2, 4, 12]))
def test_the_fit_reaches_what_a_general_optimiser_does(n_classes):
    covers, targets, loss, fit = random_problem(2, n_classes)

    def objective(scores):
        return (
            plain_loss(scores, covers, targets, loss.patterns)
            + USUAL.at(scores[n_classes:])[0].sum()
        )

    assert objective(fit.amounts) == pytest.approx(
        minimize(objective, 0 * fit.amounts).fun, abs=0.05
    )


def test_with_a_square_penalty_the_fit_is_logistic_regression(monkeypatch):
    monkeypatch.setattr(penalty, "BEND", 1e4)
    covers, targets, loss, fit = random_problem(3, 2)
    peer = LogisticRegression(C=1 / RIDGE, tol=1e-8).fit(covers.T, *loss.patterns[1:])
    assert fit.amounts[2:] * np.where(targets, 1, -1) == pytest.approx(peer.coef_[0], abs=0.02)


def test_pruning_drops_only_rules_that_earn_less_than_their_price():
    covers, targets, loss, fit = random_problem(4, 3)
    patterns, before = loss.patterns, fit.value
    _, dropped = fit.pruned(loss.value_at, np.full(len(targets), 3.0))
    kept = [rule for rule in range(len(targets)) if rule not in dropped]

    def best_with(rules):
        some = patterns._replace(fits=packed(list(covers[rules]), len(patterns.y)))
        fewer = SoftmaxLoss(some, 3, [targets[r] for r in rules], USUAL)
        return minimise(fewer, np.zeros(3 + len(rules))).value

    assert 0 < len(dropped) < len(targets)
    assert best_with(kept) < before + 3 * len(dropped)
    for rule in kept:
        assert best_with([other for other in kept if other != rule]) > best_with(kept) + 2.5


def test_careful_rounding_loses_less_than_rounding_each_score_alone():
    careful = alone = 0
    for seed in range(10):
        covers, targets, loss, fit = random_problem(seed, 3)
        whole, _ = whole_points(loss, fit, 1)
        nearest = np.round(fit.amounts / np.log(2))
        careful += plain_loss(whole * np.log(2), covers, targets, loss.patterns) - loss.nats_at(
            fit.amounts
        )
        alone += plain_loss(nearest * np.log(2), covers, targets, loss.patterns) - loss.nats_at(
            fit.amounts
        )
    assert careful < 0.8 * alone


def random_margin(rows, seed):
    p = np.random.default_rng(seed).uniform(0.05, 0.95, len(rows.y))
    return Margin(p, rows.weights * (rows.y == 1), rows.weights, rows.by_weight, USUAL)


def test_patterns_parted_by_one_more_cover_equal_those_found_afresh():
    rng = np.random.default_rng(0)
    y, weights = rng.integers(0, 3, 500).astype(np.uint16), rng.random(500)
    covers = list(rng.random((20, 500)) < 0.1)
    grown = RowPatterns.of(y, weights, [])
    for chosen in [*(covers[:n] for n in range(21)), covers, covers[1:], covers[:-1]]:
        grown, afresh = grown.for_covers(chosen), RowPatterns.of(y, weights, chosen)
        assert all(map(np.array_equal, grown.patterns, afresh.patterns))
        assert np.array_equal(grown.of_row, afresh.of_row)


@pytest.mark.parametrize("weights", [None, np.tile([1, 0.5, 3, 1], 50)])
def test_a_proposal_is_the_best_that_one_rule_and_the_start_can_do(weights):
    rows = SearchSample(encode(*random_table(0, rows=200, classes=2), weights))
    margin, cover = random_margin(rows, 0), (rows.y == 1) ^ (rows.uniform_draws < 0.1)

    def loss(score, shift):
        logits = np.log(margin.p / (1 - margin.p)) + shift + score * cover
        return (rows.weights * np.logaddexp(0, logits) - margin.hits * logits).sum()

    best = minimize(lambda both: loss(*both) + USUAL.at(both[0])[0], [0, 0])
    proposal = margin.propose(DraftRule((), 1, cover))
    assert [proposal.rule.score, proposal.shift] == pytest.approx(best.x, abs=0.02)
    assert proposal.gain == pytest.approx(loss(0, 0) - best.fun, abs=0.01)


def every_single_cover(table, rows):
    """The rows of each threshold and each value set, with and without blanks."""
    for at, size in enumerate(table.sizes):
        codes = rows.codes[at]
        if table.is_ordered[at]:
            sets = [range(cut) for cut in range(size + 1)]
            sets += [range(cut, size) for cut in range(size)]
        else:
            sets = [some for count in range(size + 1) for some in combinations(range(size), count)]
        for some in sets:
            yield np.isin(codes, some)
            yield np.isin(codes, [*some, size])


@pytest.mark.parametrize("kinds", [(0, 3), (3, 0)], ids=["numbers", "categories"])
@pytest.mark.parametrize("seed", range(8))
def test_the_best_single_condition_equals_exhaustive_search(seed, kinds):
    table = encode(*random_table(seed, 300, *kinds, classes=2, noise=0.9, blanks=0.2 * (seed % 2)))
    rows = SearchSample(table)
    margin = random_margin(rows, seed)
    gradients, hessians = (
        rows.weights * margin.p - margin.hits,
        rows.weights * margin.p * (1 - margin.p),
    )

    def newton_gain(cover):
        inside = hessians[cover].sum()
        matrix = np.array([[inside + RIDGE, inside], [inside, hessians.sum()]])
        both = np.array([gradients[cover].sum(), gradients.sum()])
        return both @ np.linalg.solve(matrix, both) / 2

    best, *_ = PremiseSearch(
        rows, margin.derivatives(rows.uniform_draws), Prices(1, 0, 0), per_price=True
    ).run([()], 1, 1, 1)
    assert newton_gain(rows.cover(best)) == pytest.approx(
        max(map(newton_gain, every_single_cover(table, rows)))
    )
    condition = rows.condition(best[0])
    passed = table.examples([condition.attribute.name]).rows.holds(condition)
    assert (passed[rows.rows] == rows.cover(best)).all()


def test_patterns_count_what_the_rows_do(monkeypatch):
    monkeypatch.setattr("inducta.scorecard.patterns._BLOCK", 64)
    X, y = random_table(5, rows=900)
    table = encode(X, y, np.arange(900) % 4)
    singles = [level.exactly(code) for level in table.levels for code in (0, level.size)]
    premises = list(combinations(singles, 2))[::2]
    patterns, few = condense(table, premises)
    everything = table.examples(table.schema.names)
    assert len(patterns.y) < table.n_rows / 2
    for rule, premise in enumerate(premises):
        fitting = few.rows.satisfying(premise)
        assert (
            np.flatnonzero(patterns.fits[rule // 16] >> rule % 16 & 1).tolist() == fitting.tolist()
        )
        assert few.count(fitting, 3) == everything.count(everything.rows.satisfying(premise), 3)


def test_a_sample_keeps_rare_classes_whole_and_every_class_at_its_weight(monkeypatch):
    monkeypatch.setattr(sample, "MAX_ROWS", 3_000)
    rng = np.random.default_rng(0)
    y = rng.choice(3, 30_000, p=[0.8, 0.195, 0.005])
    table = encode(rng.normal(size=(len(y), 2)), y, rng.integers(1, 4, len(y)))
    rows = SearchSample(table)
    assert len(rows.y) == pytest.approx(3_000, rel=0.1)
    assert np.count_nonzero(rows.y == 2) == np.count_nonzero(y == 2)
    assert np.bincount(rows.y, rows.weights) == pytest.approx(table.totals.weights, rel=0.08)

"""The scorecard beside the fastest peers: `python -m benchmarks.card_speed DATA [PART...]`.

Each pair takes turns on one thread, timed by CPU. The part `classic` needs the environment
variable PEERS to name a Python that has imodels.
"""

import os
import pickle
import subprocess
import time
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from lightgbm import LGBMClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from benchmarks.common import accuracy, dataset, datasets, planted, seconds, show
from benchmarks.scorecard import run_parts
from inducta import ScorecardClassifier

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "NUMBA_NUM_THREADS": "1"}

cpu_seconds = partial(seconds, repeats=1, warm=False, clock=time.process_time)


def classic_fold(peer: subprocess.Popen, n_rules: int, X, y, X_test, y_test) -> list[float]:
    """Our seconds and AUC, then the peer's."""
    ours = ScorecardClassifier(max_length=1, max_rules=n_rules, n_jobs=1)
    spent, card = cpu_seconds(partial(ours.fit, X, y)), ours.model_
    categorical = [name for name, dtype in X.schema.items() if dtype == pl.String]
    job = n_rules, categorical, X.write_csv(), (y == card.positive).to_list(), X_test.write_csv()
    pickle.dump(job, peer.stdin)
    peer.stdin.flush()
    theirs, risks = pickle.load(peer.stdout)
    auc = partial(roc_auc_score, y_test == card.positive)
    return [spent, auc(card.scores(X_test)), theirs, auc(risks)]


def classic(root: Path) -> None:
    tables, rows = [list(data.splits()) for data in datasets(root / "risk")], []
    script = Path(__file__).parent / "peers" / "fast_risk_score.py"
    command, pipe = [os.environ["PEERS"], "-W", "ignore", script], subprocess.PIPE
    with subprocess.Popen(command, env=os.environ | ONE_THREAD, stdin=pipe, stdout=pipe) as peer:
        for folds in tables:  # loads the kernels of both
            classic_fold(peer, 10, *folds[0])
        for n_rules in (3, 5, 10):
            found = [classic_fold(peer, n_rules, *fold) for folds in tables for fold in folds]
            means = np.mean(found, axis=0).tolist()
            rows.append([n_rules, *means, means[2] / means[0]])
    header = ["rules", "seconds a fit", "AUC", "their seconds", "their AUC", "times as fast"]
    show("Classic cards on risk/, beside FastRiskScore", header, rows)


def as_pandas(split) -> list:
    X, y, X_test, y_test = split
    X, X_test = (each.cast({pl.String: pl.Categorical}).to_pandas() for each in (X, X_test))
    return [X, y.to_numpy(), X_test, y_test]


def in_turns(ours, theirs, X, y, X_test, y_test, repeats: int) -> list[float]:
    fits = [partial(each.fit, X, y) for each in (ours, theirs)]
    with threadpool_limits(1):
        fits[0]()  # loads the kernels
        spent = np.min([list(map(cpu_seconds, fits)) for _ in range(repeats)], axis=0).tolist()
    scores = [accuracy(each, X_test, y_test) for each in (ours, theirs)]
    return [spent[0], scores[0], spent[1], scores[1], spent[1] / spent[0]]


BOOSTING = ["seconds", "accuracy", "their seconds", "their accuracy", "times as fast"]


def adult(root: Path) -> None:
    split = as_pandas(dataset(root / "large", "adult").usual_split())
    pair = ScorecardClassifier(n_jobs=1), HistGradientBoostingClassifier(random_state=0)
    show("adult, beside HistGradientBoosting", BOOSTING, [in_turns(*pair, *split, repeats=5)])


def connect_4(root: Path) -> None:
    split = as_pandas(next(dataset(root / "big", "connect-4").splits()))
    pair = ScorecardClassifier(n_jobs=1), LGBMClassifier(n_estimators=400, n_jobs=1, verbose=-1)
    show("connect-4, beside 400 rounds of LightGBM", BOOSTING, [in_turns(*pair, *split, repeats=2)])


def million(root: Path) -> None:
    split = *planted(1_000_000), *planted(100_000, seed=1)
    pair = ScorecardClassifier(n_jobs=1), HistGradientBoostingClassifier(random_state=0)
    show("1,000,000 x 20, beside the same", BOOSTING, [in_turns(*pair, *split, repeats=2)])


if __name__ == "__main__":
    run_parts(__doc__, classic, adult, million, connect_4)

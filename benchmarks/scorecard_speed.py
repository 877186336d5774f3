"""The scorecard's speed, growth and memory: `python -m benchmarks.scorecard_speed DATA [PART...]`.

DATA holds the folder large. Every time includes encoding.
"""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import polars as pl
from sklearn.ensemble import HistGradientBoostingClassifier

from benchmarks.common import accuracy, dataset, planted, seconds, show
from benchmarks.scorecard import run_parts
from inducta import ScorecardClassifier

SHAPES = [(20_000, 20), (200_000, 20), (100_000, 20), (1_000_000, 20), (100_000, 200)]


def timed(classifier, X, y, X_test, y_test, repeats: int = 3) -> list[float]:
    return [seconds(lambda: classifier.fit(X, y), repeats), accuracy(classifier, X_test, y_test)]


def boosting(root: Path) -> None:
    adult = dataset(root / "large", "adult")
    adult = adult._replace(X=adult.X.cast({pl.String: pl.Categorical}))
    splits = {
        "adult": adult.usual_split(),
        "1,000,000 x 20": (*planted(1_000_000), *planted(100_000, seed=1)),
    }
    rows = []
    for name, split in splits.items():
        ours = timed(ScorecardClassifier(), *split)
        theirs = timed(HistGradientBoostingClassifier(random_state=0), *split, repeats=2)
        rows.append([name, *ours, *theirs, theirs[0] / ours[0]])
    header = ["table", "seconds", "accuracy", "boosting seconds", "accuracy", "times as fast"]
    show("Beside HistGradientBoostingClassifier", header, rows)


def threads(_: Path) -> None:
    rows = []
    for height, width in ((1_000_000, 20), (4_000_000, 20), (200_000, 200)):
        X, y = planted(height, width)
        cards = [ScorecardClassifier(n_jobs=n) for n in (1, 2)]
        one, two = (seconds(lambda card=card, X=X, y=y: card.fit(X, y), 2) for card in cards)
        is_same = cards[0].model_ == cards[1].model_
        rows.append([f"{height:,} x {width}", one, two, one / two, str(is_same)])
    show("Threads", ["table", "one", "two", "ratio", "same model"], rows)


def on_planted(height: int, width: int, repeats: int = 3) -> list:
    card = ScorecardClassifier()
    figures = timed(card, *planted(height, width), *planted(100_000, width, seed=1), repeats)
    return [f"{height:,} x {width}", *figures, card.model_.n_rules, card.model_.n_conditions]


def biggest() -> tuple[list, float]:
    row = on_planted(10_000_000, 20, repeats=1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return row, peak * (1 if sys.platform == "darwin" else 1024) / 1e9


def growth(_: Path) -> None:
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:  # its peak is then its own
        last, gigabytes = fresh.submit(biggest).result()
    rows = [*(on_planted(*shape) for shape in SHAPES), last]
    show("The planted concept", ["table", "seconds", "accuracy", "rules", "conditions"], rows)
    steps = [(rows[small], rows[large]) for small, large in ((0, 1), (2, 3), (3, 5), (2, 4))]
    show(
        "Tenfold steps", ["from", "to", "time ratio"], [[a[0], b[0], b[1] / a[1]] for a, b in steps]
    )
    print(f"Peak memory on {last[0]}, with the input's 1.6 GB: {gigabytes:.2f} GB")


if __name__ == "__main__":
    run_parts(__doc__, growth, boosting, threads)

"""How CN2 and AQ grow on the planted concept: `python -m benchmarks.rules_growth [PART...]`.

Times are for `fit`, with encoding. The part `huge` needs about 3 GB and a few minutes.
"""

import argparse
import multiprocessing
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

from benchmarks.common import accuracy, planted, seconds, show
from inducta import AQClassifier, CN2Classifier

LEARNERS = {
    "cn2": CN2Classifier,
    "cn2-unordered": partial(CN2Classifier, ordered=False),
    "aq": AQClassifier,
}
HEADER = ["method", "rows", "columns", "seconds", "step", "rules", "accuracy", "peak GB"]


def measure(method: str, rows: int, columns: int) -> list[Any]:
    """Run in a process of its own, so that the peak of memory is this fit's, with its input."""
    learner = LEARNERS[method]()
    learner.fit(*planted(min(rows, 100_000), columns))  # loads the kernels
    fit = partial(learner.fit, *planted(rows, columns))
    spent = seconds(fit, repeats=1 if rows * columns > 10**7 else 3, warm=False)
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9
    fresh = planted(50_000, columns, seed=1)
    return [spent, learner.model_.n_rules, accuracy(learner, *fresh), peak]


def growth(title: str, shapes: list[tuple[int, int]], methods: list[str]) -> None:
    rows = []
    for method in methods:
        before = None
        for shape in shapes:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                spent, *figures = process.submit(measure, method, *shape).result()
            rows.append([method, *shape, spent, before and spent / before, *figures])
            before = spent
    show(title, HEADER, rows)


def threads(methods: list[str]) -> None:
    X, y = planted(1_000_000)
    rows = []
    for method in methods:
        learners = [LEARNERS[method](n_jobs=n_jobs) for n_jobs in (1, 2)]
        one, two = (seconds(partial(learner.fit, X, y), 2, warm=False) for learner in learners)
        is_same = learners[0].model_ == learners[1].model_
        rows.append([method, one, two, one / two, "yes" if is_same else "NO"])
    header = ["method", "one thread", "two threads", "ratio", "same model"]
    show("Seconds on 1,000,000 x 20", header, rows)


PARTS = {
    "noise": partial(growth, "Noise", [(20_000, 20), (200_000, 20)]),
    "columns": partial(growth, "Columns", [(100_000, 20), (100_000, 200)]),
    "threads": threads,
    "huge": partial(growth, "Rows", [(10**5, 20), (10**6, 20), (10**7, 20)]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--methods", nargs="+", choices=list(LEARNERS), default=list(LEARNERS))
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"{min(unknown)} is not a part")
    for name in given.parts or PARTS:
        PARTS[name](given.methods)


if __name__ == "__main__":
    main()

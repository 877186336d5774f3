"""This checkout's times over another's, taking turns: `python -m benchmarks.against DATA SRC`."""

import argparse
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import polars as pl

from benchmarks.common import dataset, datasets, planted, show

HERE = Path(__file__).parent
LEARNERS = {
    "id3": ("ID3Classifier", {}),
    "c45": ("C45Classifier", {}),
    "cart": ("CARTClassifier", {}),
    "cart of depth 8": ("CARTClassifier", {"max_depth": 8}),
    "unpruned cart": ("CARTClassifier", {"prune": False}),
    "optimal": ("OptimalTreeClassifier", {}),
    "cn2": ("CN2Classifier", {}),
    "cn2-unordered": ("CN2Classifier", {"ordered": False}),
    "aq": ("AQClassifier", {}),
    "lem2": ("LEM2Classifier", {}),
    "scorecard": ("ScorecardClassifier", {}),
}
FOR_BIG_TABLES = ["cart of depth 8", "cart", "c45", "cn2", "cn2-unordered", "aq", "scorecard"]


class Job(NamedTuple):
    name: str
    settings: dict
    inputs: list[tuple]
    predicts: bool = False


def jobs(data: Path, scratch: Path) -> Iterator[tuple[str, Job]]:
    suite = [(each.X, each.y) for each in datasets(data / "suite")]
    for method, learner in LEARNERS.items():
        yield f"{method}, suite", Job(*learner, suite)
    for folder in ("small", "regression"):
        amounts = [(each.X, each.y.cast(float)) for each in datasets(data / folder)]
        yield f"cart, {folder}", Job("CARTRegressor", {}, amounts)
        yield f"scorecard, {folder}", Job("ScorecardRegressor", {}, amounts)
    for name in ("letter", "shuttle", "adult"):
        rows = [dataset(data / "large", name).usual_split()[:2]]
        for method in ("cart of depth 8", "unpruned cart", "cart", "cn2"):
            yield f"{method}, {name}", Job(*LEARNERS[method], rows)
        yield f"predicting, {name}", Job(*LEARNERS["unpruned cart"], rows, predicts=True)
    yield "scorecard, adult", Job(*LEARNERS["scorecard"], rows)
    X, y = planted(1_000_000)
    for method in FOR_BIG_TABLES:
        yield f"{method}, planted", Job(*LEARNERS[method], [(X, y)])
    yield "predicting, planted", Job(*LEARNERS["cart of depth 8"], [(X, y)], predicts=True)
    pl.DataFrame(X.round(4)).with_columns(y=y).write_csv(scratch / "planted.csv")
    yield "reading, planted", Job("read_table", {}, [(scratch / "planted.csv",)])
    letter, mushroom = dataset(data / "large", "letter"), dataset(data / "suite", "mushroom")
    yield "reducts, letter", Job("find_reducts", {}, [(letter.X.cast(pl.String), letter.y)])
    yield "minimising, mushroom", Job("ID3Classifier", {"minimize": True}, [mushroom[1:3]])
    yield "associations, mushroom", Job("mine_associations", {"min_support": 0.3}, [(mushroom.X,)])


def worker(source: Path) -> subprocess.Popen:
    environment = os.environ | {"PYTHONPATH": str(source), "INDUCTA_COMPILE": "always"}
    command = [sys.executable, HERE / "peers" / "timed_jobs.py"]
    return subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def seconds_in(process: subprocess.Popen, job: tuple | None) -> float:
    pickle.dump(job, process.stdin)
    process.stdin.flush()
    return float(process.stdout.readline())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("source", type=Path, help="the folder src of the other checkout")
    parser.add_argument("--only", default="", help="run the jobs whose names have this")
    parser.add_argument("--repeats", type=int, default=3)
    given, rows = parser.parse_args(), []
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        both = [stack.enter_context(worker(path)) for path in (HERE.parent / "src", given.source)]
        for title, job in jobs(given.data, scratch):
            if given.only in title:
                for process in both:  # this run loads the kernels
                    seconds_in(process, tuple(job))
                times = [[seconds_in(each, None) for each in both] for _ in range(given.repeats)]
                ours, theirs = map(min, zip(*times, strict=True))
                rows.append([title, ours, theirs, ours / theirs])
    show("Seconds; a ratio under 1 is faster now", ["job", "here", "there", "ratio"], rows)


if __name__ == "__main__":
    main()

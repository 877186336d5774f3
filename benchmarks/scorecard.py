"""The scorecard's accuracy for its size: `python -m benchmarks.scorecard DATA [PART...]`.

DATA holds the folders suite, risk, large and monks. The part `optbinning` needs the environment
variable PEERS to name a Python that has it.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import polars as pl
from sklearn import datasets as bundled
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

from benchmarks.common import (
    USUAL_TRAINING_ROWS,
    Dataset,
    accuracy,
    dataset,
    datasets,
    geometric_mean,
    one_hot,
    show,
)
from inducta import ScorecardClassifier

FIGURES = ["accuracy", "log loss", "rules", "conditions"]
PRICES = (0.5, 1, 1.5, 2, 3, 3.5, 5, 8)
RISK_PRICES = (0.5, 1, 2, 4)
LEAST_PROBABILITY = 1e-3  # a forest often says 0, which would make its log loss infinite


def judge(classifier, X, y, X_test, y_test) -> list[float]:
    classifier.fit(X, y)
    is_true = np.asarray(y_test)[:, None] == classifier.classes_
    given = (classifier.predict_proba(X_test) * is_true).sum(axis=1)
    loss = -np.log(np.maximum(given, LEAST_PROBABILITY)).mean()
    model = getattr(classifier, "model_", None)
    size = [model.n_rules, model.n_conditions] if model else []
    return [accuracy(classifier, X_test, y_test), float(loss), *size]


def card_on(data: Dataset, **settings) -> list[float]:
    folds = [judge(ScorecardClassifier(**settings), *split) for split in data.splits()]
    return np.mean(folds, axis=0).tolist()


def forest_on(data: Dataset) -> list[float]:
    forest = RandomForestClassifier(300, random_state=0, n_jobs=-1)
    splits = data._replace(X=pl.DataFrame(one_hot(data.X))).splits()
    return np.mean([judge(forest, *split) for split in splits], axis=0).tolist()


def summary(tables: list[list[float]]) -> list[float]:
    """Mean accuracy and log loss, then geometric means of size."""
    columns = np.array(tables).T
    sizes = [geometric_mean(np.maximum(size, 1)) for size in columns[2:]]
    return [*columns[:2].mean(axis=1).tolist(), *sizes]


def refolded(data: Dataset, seed: int) -> Dataset:
    folds = np.empty(len(data.y), dtype=int)
    dealer = StratifiedKFold(5, shuffle=True, random_state=seed)
    for fold, (_, test) in enumerate(dealer.split(folds, data.y.to_numpy())):
        folds[test] = fold
    return data._replace(folds=folds)


def beside_forest(title: str, tables: list[Dataset]) -> None:
    cards, forests = [card_on(data) for data in tables], [forest_on(data) for data in tables]
    rows = [[d.name, *c, *f] for d, c, f in zip(tables, cards, forests, strict=True)]
    header = ["table", *FIGURES, "forest accuracy", "forest log loss"]
    show(title, header, [*rows, ["all", *summary(cards), *summary(forests)]])


def suite(root: Path) -> None:
    beside_forest("The suite, stored folds", datasets(root / "suite"))


def curve(root: Path) -> None:
    tables = datasets(root / "suite")
    rows = [[f"{p:g}", *summary([card_on(data, price=p) for data in tables])] for p in PRICES]
    show("The suite at each price, stored folds", ["price", *FIGURES], rows)


def auc_and_size(data: Dataset, **settings) -> list[float]:
    folds = []
    for X, y, X_test, y_test in data.splits():
        card = ScorecardClassifier(**settings).fit(X, y).model_
        folds.append(
            [roc_auc_score(y_test == card.positive, card.scores(X_test)), card.n_conditions]
        )
    return np.mean(folds, axis=0).tolist()


def risk(root: Path) -> None:
    tables, rows = datasets(root / "risk"), []
    for kind, length in (("default", 4), ("classic", 1)):
        for price in RISK_PRICES:
            found = np.array([auc_and_size(d, price=price, max_length=length) for d in tables])
            size = geometric_mean(np.maximum(found[:, 1], 1))
            rows.append([kind, f"{price:g}", float(found[:, 0].mean()), size])
    show("Tables of rare events at each price", ["card", "price", "AUC", "conditions"], rows)


def reversed_attributes(card) -> tuple[set[str], set[str]]:
    """Those with points that run against the rates in their brackets, and all that it tests."""
    totals, found = np.array(card.totals.weights), set()
    bands = getattr(card, "bands", {})
    for at, rule in enumerate(card.rules):
        names = [condition.attribute.name for condition in rule.conditions]
        event, own = card.schema.class_positions[card.body.favoured(at)], rule.counts.weights
        rivals = [(0.0, totals - own)]
        if len(names) == 1 and bands:
            rivals = [(b.amount, b.counts.weights) for b in bands[names[0]] if not b.is_average]
        points = rule.amount if hasattr(card, "bands") else sum(rule.votes)
        for their_points, theirs in [] if rule.is_average else rivals:
            excess = own[event] * sum(theirs) - theirs[event] * sum(own)
            if (points - their_points) * excess < 0:
                found.update(names)
    return found, set(card.tested)


def folds_of(folder: Path, **settings) -> list:
    """Mean AUC on risk/ or else accuracy, size, the share of reversed attributes, and time."""
    tables = []
    for data in datasets(folder):
        folds = []
        for X, y, X_test, y_test in data.splits():
            start = time.process_time()
            classifier = ScorecardClassifier(**settings).fit(X, y)
            spent, card = time.process_time() - start, classifier.model_
            if folder.name == "risk":
                score = roc_auc_score(y_test == card.positive, card.scores(X_test))
            else:
                score = accuracy(classifier, X_test, y_test)
            folds.append([score, card.n_conditions, *map(len, reversed_attributes(card)), spent])
        tables.append(np.mean(folds, axis=0))
    scores, sizes, n_reversed, n_tested, spent = np.array(tables).T
    size = geometric_mean(np.maximum(sizes, 1))
    return [
        float(scores.mean()),
        size,
        float(n_reversed.sum() / n_tested.sum()),
        float(spent.sum()),
    ]


FOLD_FIGURES = ["AUC or accuracy", "conditions", "reversed attributes", "CPU seconds"]


def reversals(root: Path) -> None:
    rows = [[name, *folds_of(root / name)] for name in ("risk", "suite")]
    show("Default cards, stored folds", ["tables", *FOLD_FIGURES], rows)


def limits(root: Path) -> None:
    runs = [(length, limit) for length in (4, 1) for limit in (3, 5, 10)]
    rows = [[n, k, *folds_of(root / "risk", max_length=n, max_rules=k)] for n, k in runs]
    show("Cards of a given size on risk/", ["max_length", "max_rules", *FOLD_FIGURES], rows)


def optbinning(root: Path) -> None:
    about = json.loads((root / "risk" / "suite.json").read_text(encoding="utf-8"))
    script, rows = Path(__file__).parent / "peers" / "optbinning_card.py", []
    for data in datasets(root / "risk"):
        is_event = (data.y == str(about[data.name]["positive"])).cast(pl.Int8)
        with tempfile.NamedTemporaryFile(suffix=".csv") as saved:
            data.X.with_columns(is_event).write_csv(saved.name)
            categorical = json.dumps(about[data.name]["categorical"])
            command = [os.environ["PEERS"], "-W", "ignore", script, saved.name, categorical]
            theirs = json.loads(subprocess.check_output(command).splitlines()[-1])
        ours = [cpu_seconds(ScorecardClassifier(max_length=n), data) for n in (4, 1)]
        rows.append([data.name, theirs, *ours])
    rows.append(["all", *np.sum([row[1:] for row in rows], axis=0).tolist()])
    rows = [[*row, row[1] / row[2], row[1] / row[3]] for row in rows]
    header = ["table", "optbinning", "default", "classic", "default's speed-up", "classic's"]
    show("CPU seconds beside optbinning's binning and logistic regression", header, rows)


def cpu_seconds(classifier, data: Dataset) -> float:
    classifier.fit(data.X, data.y)  # loads the kernels
    start = time.process_time()
    classifier.fit(data.X, data.y)
    return time.process_time() - start


def seeds(root: Path) -> None:
    tables = datasets(root / "suite")
    rows = [[seed, *summary([card_on(refolded(d, seed)) for d in tables])] for seed in range(1, 6)]
    show("The suite on other folds", ["seed", *FIGURES], rows)


def other_tables(root: Path) -> Iterator[Dataset]:
    for name in ("breast_cancer", "digits"):
        X, y = getattr(bundled, f"load_{name}")(return_X_y=True)
        yield Dataset(name, pl.DataFrame(X), pl.Series(y), None)
    for data in datasets(root / "large"):
        rows = np.random.default_rng(0).choice(len(data.y), 1_500, replace=False)
        yield Dataset(f"{data.name}, 1,500 rows", data.X[rows], data.y[rows], None)


def others(root: Path) -> None:
    beside_forest("Tables outside the suite", [refolded(data, 0) for data in other_tables(root)])


def usual_splits(root: Path) -> None:
    splits = {name: dataset(root / "large", name).usual_split() for name in USUAL_TRAINING_ROWS}
    for name in ("monks-1", "monks-2", "monks-3"):
        files = (root / "monks" / f"{name}.{part}.csv" for part in ("train", "test"))
        frames = [pl.read_csv(file, infer_schema=False) for file in files]
        splits[name] = [part for frame in frames for part in (frame[:, :-1], frame[:, -1])]
    rows = [[name, *judge(ScorecardClassifier(), *split)] for name, split in splits.items()]
    show("The usual training and test rows", ["table", *FIGURES], rows)


def costs(root: Path) -> None:
    rows = []
    for limit in (10, None):
        card = ScorecardClassifier(max_rules=limit, costs="actual bad, predicted good: 5")
        folds = []
        for X, y, X_test, y_test in dataset(root / "suite", "credit-g").splits():
            actual, answers = y_test.to_numpy(), card.fit(X, y).predict(X_test)
            cost = np.where(actual == "bad", 5, 1) * (answers != actual)
            folds.append([cost.mean(), card.model_.n_rules, card.model_.n_conditions])
        rows.append([str(limit), *np.mean(folds, axis=0).tolist()])
    header = ["max_rules", "cost a row", "rules", "conditions"]
    show("credit-g: a missed bad loan costs 5, a refused good one 1", header, rows)


def run_parts(description: str, *known: Callable[[Path], None]) -> None:
    """Run the parts that the command line names, or all of them."""
    parts = {part.__name__: part for part in known}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        parts[name](arguments.data)


if __name__ == "__main__":
    run_parts(
        __doc__,
        suite,
        curve,
        risk,
        reversals,
        limits,
        optbinning,
        seeds,
        others,
        usual_splits,
        costs,
    )

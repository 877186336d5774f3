import numpy as np
import polars as pl
import pytest
from sklearn.base import clone

from inducta import C45Classifier, CARTClassifier, ID3Classifier, InputError, OptimalTreeClassifier
from tests.support import TABLES, load_table, random_table, shape_of

X, y = load_table(TABLES / "match.uk.tsv")
NEW = pl.DataFrame([["Нижче", "В гостях", "На місці", "Ні"]], X.columns, orient="row")


def test_a_case_that_agrees_changes_no_answer():
    tree = ID3Classifier().fit(X, y)
    before = shape_of(tree.model_)[:-1]
    assert tree.predict(NEW)[0] == "Ні"
    assert shape_of(tree.partial_fit(NEW, ["Ні"]).model_)[:-1] == before


def test_a_case_that_disagrees_splits_its_leaf():
    tree = ID3Classifier(order="columns").fit(X, y)
    before = set(map(str, tree.model_.rules))
    after = set(map(str, tree.partial_fit(NEW, ["Так"]).model_.rules))
    leaf = "if Суперник = Нижче and Гра = В гостях"
    assert before - after == {f"{leaf} then Ні"}
    assert after - before == {
        f"{leaf} and Лідери = На місці then Так",
        f"{leaf} and Лідери = Пропускають then Ні",
    }


@pytest.mark.parametrize(
    "kind", [ID3Classifier, C45Classifier, CARTClassifier, OptimalTreeClassifier]
)
@pytest.mark.parametrize("seed", range(3))
def test_batches_give_the_tree_of_all_the_rows(kind, seed):
    X, y = random_table(seed, rows=150, blanks=0.3)
    weights, tree = np.random.default_rng(seed).integers(1, 4, 150), kind(class_weight=None)
    for batch in (slice(0, 1), slice(1, 2), slice(2, 60), slice(60, None)):
        rows = pl.DataFrame(X[batch].to_dict(as_series=False))  # an all-blank column loses its type
        tree.partial_fit(
            rows[:, ::-1] if batch.start else rows, y[batch], sample_weight=weights[batch]
        )
    assert tree.model_ == clone(tree).fit(X, y, weights).model_


def test_batches_of_a_big_table_are_binned_as_the_whole_is():
    X = np.random.default_rng(0).normal(size=(50_000, 2))
    y = X[:, 0] + X[:, 1] > 0
    whole, parts = CARTClassifier(max_depth=3).fit(X, y), CARTClassifier(max_depth=3)
    assert (
        parts.partial_fit(X[:40_000], y[:40_000]).partial_fit(X[40_000:], y[40_000:]).model_
        == whole.model_
    )
    with pytest.raises(InputError, match="first rows to partial_fit"):
        whole.partial_fit(X[:5], y[:5])


def test_a_refused_batch_loses_nothing():
    tree = ID3Classifier().fit(X, y)
    with pytest.raises(InputError, match="'Дощ' holds text in some rows and numbers"):
        tree.partial_fit(NEW.with_columns(Дощ=1), ["Ні"])
    assert sum(tree.partial_fit(NEW, ["Ні"]).model_.totals.rows) == 8

"""A file of each format version, which every later release must open. Never write them again."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import inducta
from inducta.model.saved import VERSION, to_json
from tests.model.random_models import KINDS


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_an_old_file_gives_its_old_answers(version, kind):
    path = Path(__file__).parent / f"saved/v{version}-{kind}.json"
    model = inducta.load(path)
    expected = json.loads(path.with_suffix(".answers.json").read_text(encoding="utf-8"))
    X = pl.DataFrame(expected["rows"], model.schema.names, orient="row")
    X = X.with_columns(X[a.name].str.to_date() for a in model.schema.attributes if a.kind == "date")
    assert model.predict(X).tolist() == expected["answers"]
    np.testing.assert_allclose(model.predict_proba(X), expected["probabilities"], atol=1e-9)
    if version == VERSION:
        assert json.loads(to_json(model)) == json.loads(path.read_bytes())

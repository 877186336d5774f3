import sys
import threading

import pytest

from inducta.core.trace import Trace
from inducta.evaluation import held_out
from inducta.evaluation.side_by_side import side_by_side
from tests.support import EXAMPLES, command


@pytest.mark.parametrize(
    ("method", "table", "options"),
    [
        ("scorecard", "loans.csv", []),
        ("cn2", "loans.csv", []),
        ("cart", "homes.csv", ["--task", "regression"]),
    ],
)
def test_folds_give_the_same_bytes_at_once_as_in_turn(method, table, options, monkeypatch):
    threads, fit_and_score = set(), held_out.fit_and_score

    def noting(*arguments, **named):
        threads.add(threading.get_ident())
        return fit_and_score(*arguments, **named)

    job = "learn", method, EXAMPLES / table, "--json", "--n-jobs", "3", *options
    in_turn = command(*job)
    monkeypatch.setattr(sys.modules[side_by_side.__module__], "CELLS_SIDE_BY_SIDE", range(10**9))
    monkeypatch.setattr(held_out, "fit_and_score", noting)
    assert command(*job)[:2] == (0, in_turn.out)
    assert len(threads) > 1


def test_an_error_stops_the_other_jobs():
    has_started = threading.Event()

    def work(job, trace):
        while job == "endless":
            has_started.set()
            trace.progress(0.5)
        assert has_started.wait(60)
        raise KeyError(job)

    with pytest.raises(KeyError, match="first"):
        side_by_side(work, ["first", "endless", "last"], 2, Trace())

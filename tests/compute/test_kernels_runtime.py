"""Kernels give the same models compiled or not, and their cache can neither mislead nor fail."""

import os
import subprocess
import sys

import numpy as np
import pytest

import inducta
from inducta.compute.intrinsics import quick_view
from inducta.compute.runtime import runtime
from tests.support import EXAMPLES, random_table

LEARNERS = [
    inducta.ID3Classifier(),
    inducta.ID3Classifier(minimize=True),
    inducta.C45Classifier(),
    inducta.CARTClassifier(folds=3),
    inducta.OptimalTreeClassifier(max_depth=2, max_cuts=4),
    inducta.CN2Classifier(caution=0.2),
    inducta.CN2Classifier(ordered=False, quality="m-estimate"),
    inducta.CN2Classifier(textbook=True, max_length=2),
    inducta.AQClassifier(caution=0.2, seeds=2),
    inducta.LEM2Classifier(),
    inducta.ScorecardClassifier(price=0.5),
]


def both_ways(work, monkeypatch):
    compiled = work()
    monkeypatch.setattr(runtime, "compiles", "never")
    return compiled, work()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
def test_compiled_and_interpreted_kernels_learn_the_same_model(learner, seed, monkeypatch):
    X, y = random_table(seed, rows=90, classes=2 + seed % 2, noise=0.1, blanks=0.1 * (seed // 2))
    weights = np.random.default_rng(seed).uniform(0.5, 2, len(y)) if seed == 3 else None

    def learn():
        model = learner.fit(X, y, weights).model_
        return str(model), model.predict(X).tolist()

    compiled, interpreted = both_ways(learn, monkeypatch)
    assert interpreted == compiled


@pytest.mark.parametrize("seed", range(3))
def test_they_find_the_same_reducts_and_associations(seed, monkeypatch):
    X, y = random_table(seed, rows=60)

    def analyse():
        return str(inducta.find_reducts(X, y)), str(inducta.mine_associations(X, min_support=0.1))

    compiled, interpreted = both_ways(analyse, monkeypatch)
    assert interpreted == compiled


def python(program, folder, **environment):
    kept = {name: value for name, value in os.environ.items() if name != "INDUCTA_COMPILE"}
    kept |= {"NUMBA_CACHE_DIR": str(folder / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
    kept["PYTHONPATH"] = os.pathsep.join(sys.path)
    done = subprocess.run(
        [sys.executable, "-c", program],
        cwd=folder,
        env=kept | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_a_textbook_table_does_not_import_numba(tmp_path):
    program = f"""
import sys
from inducta.cli.main import run
from inducta.fitting.methods import METHODS
for method in set(METHODS) - {{"version-space"}}:
    flags = ["--budget", "0.3"] if method == "alerts" else ["--minimize"]
    assert run(["learn", method, {str(EXAMPLES / "weather.csv")!r}, *flags]) == 0
print("numba" in sys.modules)
"""
    assert python(program, tmp_path)[-1] == "False"


CALLER = """
from inducta.compute.kernels import kernel
from callee import scaled

@kernel
def total(number):
    return scaled(number) + 1
"""
CALLEE = """
from inducta.compute.kernels import inner
FACTOR = {factor}

@inner
def scaled(number):
    return FACTOR {sign} number
"""
RUN = """
from inducta.compute.runtime import runtime
runtime.compiles, runtime.on_compile = "always", lambda: print("compiling")
from caller import total
print(total(5))
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(factor=2, sign="*"))
    return tmp_path


def test_the_cache_notices_an_edit_to_a_callee_or_a_constant_in_another_file(project):
    assert python(RUN, project) == ["compiling", "11"]
    assert python(RUN, project) == ["11"]
    (project / "callee.py").write_text(CALLEE.format(factor=2, sign="+"))
    assert python(RUN, project) == ["compiling", "8"]
    (project / "callee.py").write_text(CALLEE.format(factor=3, sign="+"))
    assert python(RUN, project) == ["compiling", "9"]


@pytest.mark.slow
def test_a_damaged_cache_file_is_replaced(project):
    python(RUN, project)
    (stored,) = (project / "cache").rglob("*.nbc")
    whole = bytearray(stored.read_bytes())
    whole[len(whole) // 2] ^= 1
    stored.write_bytes(whole)
    assert python(RUN, project) == ["compiling", "11"]
    assert python(RUN, project) == ["11"]


@pytest.mark.slow
def test_kernels_run_where_no_folder_can_be_made(project):
    unusable = str(project / "caller.py" / "cache")
    assert python(RUN, project, NUMBA_CACHE_DIR=unusable) == ["compiling", "11"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
@pytest.mark.slow
def test_kernels_run_when_the_disk_is_full(project):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))\n"
    assert python(full + RUN, project) == ["compiling", "11"]
    assert [path for path in (project / "cache").rglob("*") if path.is_file()] == []


LOOPS = """
import numpy as np
from inducta.compute.kernels import inner, kernel

@inner
def triangle(n):
    total = 0
    for at in range(n):
        total += at
    return total

@kernel
def hot(n):
    return triangle(n)

@kernel
def cool(n):
    return triangle(n) + 1

@kernel
def over_items(numbers):
    total = 0.0
    for number in numbers:
        total += number
    return total
"""
CALLS = """
import sys
from inducta.compute.runtime import runtime
runtime.on_compile = lambda: print("compiling")
from loops import *
{calls}
print(*(bool(each.compiled) for each in (hot, cool, over_items)), "numba" in sys.modules)
"""


def after(calls, project):
    (project / "loops.py").write_text(LOOPS)
    return " ".join(python(CALLS.format(calls=calls), project))


@pytest.mark.slow
def test_the_first_run_compiles_all_that_any_run_will(project):
    job = "for _ in range(200): assert hot(1000) == 499500\nassert cool(10) == 46"
    assert after(job, project) == "compiling True False False True"
    for _ in range(2):
        assert after(job, project) == "True False False True"
    assert after("hot(1000)", project) == "False False False False"  # not worth loading Numba
    assert after("cool(15_000); hot(40_000); hot(1)", project) == "True False False True"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only there does the command fork")
@pytest.mark.parametrize("cache", ["cache", "loops.py/unusable"])
def test_kernels_are_compiled_together_on_two_cores(project, cache):
    job = """
import os
from inducta.compute.threads import using_threads
runtime.may_fork = True
os.register_at_fork(after_in_parent=lambda: print("forked"))
runtime.on_compile = lambda: None
with using_threads(2):
    assert (cool(10), hot(200_000), cool(10)) == (46, 19_999_900_000, 46)
"""
    (project / "loops.py").write_text(LOOPS)
    said = python(CALLS.format(calls=job), project, NUMBA_CACHE_DIR=str(project / cache))
    assert said == ["forked", "True", "True", "False", "True"]
    assert len(list(project.rglob("*.nbc"))) == (2 if cache == "cache" else 0)


@pytest.mark.slow
def test_work_that_will_be_repeated_counts_so_many_times(project):
    job = "from inducta.compute.kernels import *; hot(30_000); prepare_to_repeat({})"
    assert after(job.format(2), project) == "False False False False"
    assert after(job.format(6), project) == "compiling True False False True"


@pytest.mark.slow
def test_a_kernel_whose_only_call_was_long_is_compiled_for_the_next_run(project):
    assert after("hot(200_000)", project) == "compiling True False False True"


@pytest.mark.slow
def test_a_loop_over_an_array_counts_too(project):
    job = "for _ in range(200): over_items(np.ones(1000))"
    assert after(job, project) == "compiling False False True True"


def test_brief_runs_leave_nothing_in_the_cache(project):
    assert after("for _ in range(10): hot(1000)", project) == "False False False False"
    assert not (project / "cache").exists()


def test_a_quick_view_reads_an_array_that_is_not_aligned():
    numbers = np.frombuffer(b"?" + np.array([1.5, 2.5]).tobytes(), offset=1)
    assert not numbers.flags.aligned
    assert quick_view(numbers)[1] == 2.5


@pytest.mark.slow
def test_one_kernel_with_long_calls_does_not_have_the_others_compiled(project):
    program = """
from inducta.compute.kernels import LARGE, expect_steps, kernel
from caller import total
other = kernel(lambda: 1)
expect_steps(total, LARGE)
print(total(5), other(), bool(total.compiled), bool(other.compiled))
"""
    assert python(program, project) == ["11", "1", "True", "False"]

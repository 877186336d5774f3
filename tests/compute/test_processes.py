"""The command's forked processes give what one process would, however they end."""

import os
import subprocess
import sys

import pytest

from tests.support import EXAMPLES

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only there does the command fork")

OPENING = """
import multiprocessing, os, signal, time
from inducta.compute.processes import in_processes
parent = os.getpid()
"""


def python(program):
    """In a process of its own, since this one has threads."""
    ended = subprocess.run(
        [sys.executable, "-c", OPENING + program], capture_output=True, text=True, timeout=120
    )
    assert ended.stderr == ""
    return ended.stdout.strip()


def test_results_come_in_order_from_every_process():
    program = """
found = list(in_processes(lambda job: (job, os.getpid(), bytes(10**6)), range(7), 3))
print([job for job, _, _ in found], len({process for _, process, _ in found}))
"""
    assert python(program) == "[0, 1, 2, 3, 4, 5, 6] 3"


def test_the_jobs_of_a_killed_process_are_still_done():
    program = """
def work(job):
    if job == 3 and os.getpid() != parent:
        os.kill(os.getpid(), signal.SIGKILL)
    return job
print(list(in_processes(work, range(7), 2)))
"""
    assert python(program) == "[0, 1, 2, 3, 4, 5, 6]"


def test_an_error_is_raised_once_and_stops_the_other_processes():
    program = """
def work(job):
    time.sleep(600 * (job == 2))
    return 1 / (job - 1)
try:
    list(in_processes(work, range(3), 3))
except ZeroDivisionError:
    print("raised", multiprocessing.active_children())
"""
    assert python(program) == "raised []"


@pytest.mark.slow
@pytest.mark.parametrize(
    "words",
    [
        ["learn", "scorecard", EXAMPLES / "loans.csv"],
        ["learn", "id3", EXAMPLES / "loans.csv"],  # which is long, so a shorter tree is tried too
        ["learn", "cart", EXAMPLES / "homes.csv", "--task", "regression"],
        ["compare", EXAMPLES / "loans.csv", "--methods", "c45,cn2", "--folds", "3", "--forest"],
    ],
)
def test_the_command_gives_the_same_in_two_processes_as_in_one(words):
    program = """
import os, sys
from inducta.cli.main import main
os.register_at_fork(after_in_parent=lambda: print("forked", file=sys.stderr))
main()
"""

    def run(n_jobs):
        command = [sys.executable, "-c", program, *words, "--json", "--n-jobs", n_jobs]
        environment = os.environ | {"INDUCTA_COMPILE": "always"}
        ended = subprocess.run(command, capture_output=True, text=True, env=environment, check=True)
        lines = [line for line in ended.stdout.splitlines() if '"seconds"' not in line]
        return lines, "forked" in ended.stderr

    (in_one, one_forked), (in_two, two_forked) = run("1"), run("2")
    assert in_one == in_two
    assert (one_forked, two_forked) == (False, True)

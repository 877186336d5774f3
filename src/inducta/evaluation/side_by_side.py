"""Running fits side by side, each on one thread."""

import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import closing
from contextvars import copy_context
from typing import TypeVar

from inducta.compute.kernels import prepare_to_repeat
from inducta.compute.processes import in_processes, may_fork
from inducta.compute.threads import (
    CELLS_WORTH_THREADS,
    count_threads,
    one_blas_thread,
    using_threads,
)
from inducta.core.trace import Trace

Job = TypeVar("Job")
Result = TypeVar("Result")

CELLS_SIDE_BY_SIDE = range(CELLS_WORTH_THREADS, 2_000_000)
"""Threads do nothing for a smaller table, and a larger one's copies take too much memory."""


def pays_side_by_side(n_fits: int, n_jobs: int | None, n_cells: int) -> bool:
    """For fits like the one that was just made."""
    with using_threads(n_jobs):
        is_long = prepare_to_repeat(1 + n_fits)
    if min(n_fits, count_threads(n_jobs)) < 2 or n_cells >= CELLS_SIDE_BY_SIDE.stop:
        return False
    return n_cells in CELLS_SIDE_BY_SIDE or (is_long and may_fork())


def side_by_side(
    work: Callable[[Job, Trace], Result], jobs: Sequence[Job], n_jobs: int | None, trace: Trace
) -> list[Result]:
    """The results, in order. Much of a fit is Python's own work, so processes do best."""
    if may_fork():
        found = in_processes(lambda job: work(job, Trace()), jobs, count_threads(n_jobs))
    else:
        found = _on_threads(work, jobs, n_jobs)
    results = []
    with one_blas_thread(), closing(found):
        for result in found:
            results.append(result)
            trace.progress(len(results) / len(jobs))
    return results


def _on_threads(
    work: Callable[[Job, Trace], Result], jobs: Sequence[Job], n_jobs: int | None
) -> Generator[Result, None, None]:
    """After an error, the other jobs stop when they next report progress."""
    stopping, context = threading.Event(), copy_context()

    def stop_if_asked(_: float) -> None:
        if stopping.is_set():  # Ctrl-C reaches only the main thread
            raise CancelledError

    def run(job: Job) -> Result:
        return context.copy().run(work, job, Trace(on_progress=stop_if_asked))

    threads = ThreadPoolExecutor(count_threads(n_jobs))
    try:
        yield from threads.map(run, jobs)
    finally:
        stopping.set()
        threads.shutdown(cancel_futures=True)

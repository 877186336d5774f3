"""Work in forked processes, which the interpreter's lock does not hold back as it does threads.

Only the command forks, and only on Linux. A library cannot know what its caller's threads hold,
and the system libraries of macOS do not survive a fork. No forked work may use Polars.
"""

import signal
import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from inducta.compute.runtime import runtime

if TYPE_CHECKING:
    from multiprocessing.process import BaseProcess

Job = TypeVar("Job")
Result = TypeVar("Result")


def may_fork() -> bool:
    return runtime.may_fork and threading.current_thread() is threading.main_thread()


def _forked(work: Callable[[], object]) -> "BaseProcess":
    """Start work that ends quietly if it fails."""
    from multiprocessing import get_context

    def run() -> None:
        runtime.may_fork, runtime.on_compile = False, lambda: None  # the terminal is its parent's
        signal.set_wakeup_fd(-1)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, signal.SIG_DFL)
        with suppress(Exception):
            work()

    process = get_context("fork").Process(target=run)
    process.start()
    return process


def in_processes(
    work: Callable[[Job], Result], jobs: Sequence[Job], n_processes: int
) -> Generator[Result, None, None]:
    """The results, in order. The jobs are dealt out in turn, to this process too.

    It also does those of a process that has failed, and so raises any error itself.
    """
    from multiprocessing import Pipe

    def send_each(share: Sequence[Job], receiver: Any, sender: Any) -> None:
        receiver.close()  # or else it would wait for ever, once its parent was killed
        for job in share:
            sender.send(work(job))

    processes, receivers = [], {}
    try:
        for turn in range(1, min(n_processes, len(jobs))):
            receivers[turn], sender = Pipe(duplex=False)
            with sender, suppress(OSError):  # there may be no room for another process
                share = jobs[turn::n_processes]
                processes.append(_forked(partial(send_each, share, receivers[turn], sender)))
        for place, job in enumerate(jobs):
            received = []
            if receiver := receivers.get(place % n_processes):
                with suppress(EOFError, OSError):
                    received.append(receiver.recv())
            yield received[0] if received else work(job)
    finally:
        for process in processes:
            process.kill()
            process.join()

"""Kernels: small loops over arrays that their callers allocate.

Kernels run as plain Python until they have taken enough steps between them, and are then compiled
together. A small table thus needs no compiler, and does not import Numba. Steps do not vary as
seconds do, so a job's first run compiles all that it ever will. The environment variable
INDUCTA_COMPILE, set to `always` or `never`, overrides the choice. The results are the same either
way.
"""

from collections.abc import Callable, Iterable
from functools import cached_property, update_wrapper
from typing import Any, TypeVar, cast

import numpy as np

from inducta.compute.cache import KernelFiles
from inducta.compute.counting import counting_steps
from inducta.compute.processes import in_processes, may_fork
from inducta.compute.runtime import runtime
from inducta.compute.threads import CELLS_WORTH_THREADS, threads_for

Function = TypeVar("Function", bound=Callable[..., Any])

LARGE = 50_000
"""An array of so many elements is worth compiling for, and so many steps are worth loading for."""
STEPS_PER_BYTE, BYTES_TO_START = 60, 2_000
"""What compiling is worth for each byte of code. Starting the compiler counts as so many bytes."""

_interpreted: dict["Kernel", tuple[Any, ...]] = {}
"""The kernels that have run only as plain Python, each with its last arguments."""


class Kernel:
    def __init__(self, function: Callable[..., Any], may_reorder_sums: bool = False) -> None:
        self.function, self.may_reorder_sums = function, may_reorder_sums
        self.compiled: Callable[..., Any] | None = None
        self.has_long_calls = False
        self.n_steps = 0
        update_wrapper(self, function)
        runtime.callees.append(self)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        if named:
            names = self.function.__code__.co_varnames[len(arguments) :][: len(named)]
            arguments += tuple(named[name] for name in names)
        if runtime.compiles == "never":
            return _interpret(self.function, arguments)
        if self.compiled:
            return self.compiled(*arguments)
        if _is_large(arguments):
            runtime.compiles = "always"
        if runtime.compiles == "always" or self.has_long_calls:
            return self.load(arguments)(*arguments)
        _interpreted[self] = arguments
        # A loop over an array's own items has no range to count.
        self._count(max((len(a) for a in arguments if isinstance(a, np.ndarray)), default=1))
        if runtime.n_steps >= LARGE and self.files.exist:
            return self.load(arguments)(*arguments)
        result = _interpret(self._counting, arguments)
        _compile_if_earned(n_repeats=1)
        return result

    @cached_property
    def files(self) -> KernelFiles:
        return KernelFiles(self.function, self.may_reorder_sums)

    @cached_property
    def _counting(self) -> Callable[..., Any]:
        return counting_steps(self.function, self._count)

    def _count(self, n_steps: int) -> None:
        self.n_steps += n_steps
        runtime.n_steps += n_steps

    def load(self, arguments: tuple[Any, ...]) -> Callable[..., Any]:
        """The machine code, from the cache or else from the compiler."""
        from inducta.compute.compiler import compile_kernel

        if not self.compiled:
            files = self.files
            self.compiled = compile_kernel(self.function, self.may_reorder_sums, files, arguments)
        _interpreted.pop(self, None)
        return self.compiled


def prepare_to_repeat(n_repeats: int) -> bool:
    """Compile or load what so many times the work so far will earn. Says if that work is long."""
    _compile_if_earned(n_repeats)
    is_long = runtime.compiles == "always" or runtime.n_steps >= LARGE
    for each, arguments in _interpreted.copy().items():
        if is_long and each.files.exist:
            each.load(arguments)
    return is_long


def _compile_if_earned(n_repeats: int) -> None:
    if n_repeats * runtime.n_steps < STEPS_PER_BYTE * BYTES_TO_START:
        return
    calls = {each: given for each, given in _interpreted.copy().items() if not each.files.exist}
    n_steps = n_repeats * sum(each.n_steps for each in calls)
    if n_steps >= STEPS_PER_BYTE * (BYTES_TO_START + _n_code_bytes(calls)):
        _compile_together(calls)


def _n_code_bytes(kernels: Iterable[Kernel]) -> int:
    return sum(each.files.n_code_bytes for each in kernels)


def _compile_together(calls: dict[Kernel, tuple[Any, ...]]) -> None:
    """On every core, if that may be. What another process has compiled comes through the cache."""

    def compile_each(share: list[Kernel]) -> None:
        for each in share:
            each.load(calls[each])

    if len(calls) > 1 and may_fork():
        runtime.on_compile()
        shares: list[list[Kernel]] = [[] for _ in range(threads_for(CELLS_WORTH_THREADS))]
        for each in sorted(calls, key=lambda each: -each.files.n_code_bytes):
            min(shares, key=_n_code_bytes).append(each)
        list(in_processes(compile_each, list(filter(None, shares)), len(shares)))
    compile_each(list(calls))


def _interpret(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    with np.errstate(all="ignore"):  # compiled code wraps round and divides by 0 silently
        return function(*arguments)


def expect_steps(function: Callable[..., Any], n_steps: int) -> None:
    """Say that a call of a kernel will take about so many steps, if its arrays do not show it."""
    cast(Kernel, function).has_long_calls |= n_steps >= LARGE


def _is_large(arguments: tuple[Any, ...]) -> bool:
    for each in arguments:
        if isinstance(each, np.ndarray):
            if each.size >= LARGE:
                return True
        elif isinstance(each, tuple) and _is_large(each):
            return True
    return False


def kernel(function: Function) -> Function:
    """Compiled, it runs without the interpreter's lock. Its arrays' types must never vary."""
    return cast(Function, Kernel(function))


def summing(function: Function) -> Function:
    """A kernel that may add in any order, and so with vector instructions."""
    return cast(Function, Kernel(function, may_reorder_sums=True))


def inner(function: Function) -> Function:
    """A part of kernels. Called from Python, it stays plain Python."""
    runtime.callees.append(function)
    return function

"""The state that all kernels of a process share."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from inducta.core import tolerances


@dataclass
class Runtime:
    compiles: str = os.environ.get("INDUCTA_COMPILE", "when it pays")
    n_steps: int = 0
    """Those that all kernels have taken as plain Python."""
    may_fork: bool = False
    checks_types: bool = False
    """Whether to make sure that each kernel keeps to one signature, as the tests do."""
    callees: list[Callable[..., Any]] = field(default_factory=list)
    """The functions that kernels may call, until the compiler has been told of them."""
    on_compile: Callable[[], None] = lambda: None


runtime = Runtime(callees=[tolerances.at_least, tolerances.rounded])

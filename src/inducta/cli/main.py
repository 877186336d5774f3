"""The entry point: the list of commands, and how each kind of failure ends."""

import gc
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress

from cyclopts import App, CycloptsError, Parameter, UnusedCliTokensError

from inducta.cli.associate import associate
from inducta.cli.compare import compare
from inducta.cli.compile import compile
from inducta.cli.cutoff import cutoff
from inducta.cli.diff import diff
from inducta.cli.evaluate import evaluate
from inducta.cli.export import export
from inducta.cli.flags import with_flags
from inducta.cli.learn import learn
from inducta.cli.minimize import minimize
from inducta.cli.open import open
from inducta.cli.output import tell
from inducta.cli.predict import predict
from inducta.cli.process import (
    Terminated,
    abandon,
    flush_or_abandon,
    prepare_streams,
    unwind_on_signals,
)
from inducta.cli.reducts import reducts
from inducta.cli.screen import screen
from inducta.cli.subgroups import subgroups
from inducta.compute.runtime import runtime
from inducta.core.addresses import kept_secret
from inducta.core.errors import CheckFailed, InputError
from inducta.core.files import NO_ROOM
from inducta.core.learner import Learner
from inducta.core.wording import for_the_command
from inducta.fitting.methods import METHODS, REGRESSION_METHODS

Command = Callable[..., None]
Words = tuple[str, ...]
COMMANDS: list[Command] = [
    open,
    screen,
    minimize,
    reducts,
    compare,
    subgroups,
    associate,
    predict,
    evaluate,
    cutoff,
    export,
    diff,
    compile,
]

BAD_INPUT, CHECK_FAILED, INTERRUPTED, PIPE_CLOSED = 2, 3, 130, 141


def build(arguments: Sequence[str] = ()) -> App:
    """Making flags takes time, so a command that the arguments name is the only one built."""
    app = App(
        name="inducta",
        help="Turn a table of cases into a model that a person can read, check and deploy.",
        help_format="plaintext",
        result_action="return_value",
        suppress_keyboard_interrupt=False,
        # Before 5.10, Cyclopts would take the - of standard input for an option.
        default_parameter=Parameter(allow_leading_hyphen="-" in arguments),
    )
    methods = App(name="learn", help="Learn a tree, rules or a scorecard from a table.", sort_key=0)
    app.command(methods)
    learners: dict[Words, type[Learner]] = {("learn", name): kind for name, kind in METHODS.items()}
    others: dict[Words, Command] = {(command.__name__,): command for command in COMMANDS}
    paths = [*learners, *others]
    named = [path for path in paths if path == tuple(arguments[: len(path)])]
    for place, path in enumerate(named or paths, 1):
        if kind := learners.get(path):
            of_numbers = REGRESSION_METHODS.get(kind.name)
            command = with_flags(learn, method=(kind, of_numbers) if of_numbers else (kind,))
            about = f"{kind.__doc__} It also predicts numbers." if of_numbers else kind.__doc__
            methods.command(command, kind.name, help=about, sort_key=place)
        else:
            app.command(with_flags(others[path]), sort_key=place)
    return app


@for_the_command()
def run(arguments: Sequence[str]) -> int:
    """Run one command and return its exit status."""
    arguments = [kept_secret(argument) for argument in arguments]
    if len(arguments) > 1 and arguments[0] == "learn":  # ID3 and C4.5, as the books spell them
        method = arguments[1].lower().replace(".", "")
        arguments = ["learn", method if method in METHODS else arguments[1], *arguments[2:]]
    try:
        build(arguments)(arguments, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except UnusedCliTokensError as error:
        return _fail(f"Error: {error} Separate the values of one option with commas, not spaces.")
    except (InputError, CycloptsError) as error:
        return _fail(f"Error: {error}")
    except CheckFailed as failure:
        return _fail(f"Failed: {failure}", CHECK_FAILED)
    except MemoryError:
        return _fail("Error: out of memory. Try fewer rows or columns.")
    except KeyboardInterrupt:
        return _fail("Stopped.", INTERRUPTED)
    except BrokenPipeError:
        return PIPE_CLOSED
    except OSError as error:
        if error.errno in NO_ROOM:
            return _fail(f"Error: Cannot write {error.filename or 'the output'}: {error.strerror}.")
        return _fail(f"Error: {error}")
    return 0


def _fail(message: str, status: int = BAD_INPUT) -> int:
    with suppress(OSError):  # standard error may be on the full disk too
        tell(*message.split("\n"))
    return status


def main() -> None:
    gc.set_threshold(500_000)  # most objects are the libraries', and are searched in vain
    runtime.may_fork = sys.platform == "linux"
    prepare_streams()
    unwind_on_signals()
    try:
        status = run(sys.argv[1:])
        flush_or_abandon(sys.stdout)
        flush_or_abandon(sys.stderr)
    except Terminated as signal:
        abandon(sys.stdout)
        status = signal.status
    gc.freeze()  # else Python searches them all several times more as it exits
    sys.exit(status)

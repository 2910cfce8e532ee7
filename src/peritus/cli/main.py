"""The `peritus` command. Each command's module is imported only when that command is asked for."""

from __future__ import annotations

import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

from peritus.commands import COMMANDS
from peritus.mentions import as_flag, spelled
from peritus.problems import InputError
from peritus.version import __version__

if TYPE_CHECKING:
    from cyclopts import App

SUMMARY = "Measure how good experts are, and how sure that measurement is."
NO_PERCENT = "Leave out the % sign. Write a share of 70% as 0.7, and an error of 10 points in 100 as 10."
BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 2, 130, 141


def overview() -> str:
    """What `peritus --help` prints. It needs no parser, and so is quick."""
    width = max(map(len, COMMANDS))
    commands = "\n".join(
        f"  {name.replace('_', '-'):<{width}}  {each.summary}" for name, each in COMMANDS.items()
    )
    return (
        f"Usage: peritus COMMAND [OPTIONS]\n\n{SUMMARY}\n\nCommands:\n{commands}\n\n"
        "Start with:  peritus demo\n"
        "Then:        peritus report trials.csv -o report.html\n"
        "Options:     peritus COMMAND --help\n"
        "Version:     peritus --version"
    )


def parser() -> App:
    from cyclopts import App, Parameter

    app = App(
        name="peritus",
        help=SUMMARY,
        version=__version__,
        help_format="plaintext",
        default_parameter=Parameter(negative=(), show_default=_shown_default),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for position, (name, command) in enumerate(COMMANDS.items()):
        written = f"peritus.cli.commands.{name}"
        module = written if find_spec(written) else "peritus.cli.generated"
        app.command(f"{module}:{name}", name=name.replace("_", "-"), help=command.summary, sort_key=position)
    return app


def _shown_default(value: object) -> str | None:
    if value is None or value is False or value == ():
        return None
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _dispatch(arguments: list[str]) -> None:
    if arguments in ([], ["--help"], ["-h"], ["help"]):
        print(overview())
    elif arguments == ["--version"]:
        print(__version__)
    else:
        from cyclopts import CoercionError, CycloptsError

        try:
            parser()(arguments, exit_on_error=False, print_error=False)
        except CycloptsError as error:
            error.verbose = False
            command = f" {arguments[0]}" if arguments[0].replace("-", "_") in COMMANDS else ""
            percent = isinstance(error, CoercionError) and error.token and error.token.value.endswith("%")
            hint = f"\n{NO_PERCENT}" if percent else ""
            raise InputError(f"{error}{hint}\nFor help: peritus{command} --help") from None


def run(arguments: Sequence[str] | None = None) -> int:
    """Run one command and give its exit status: 2 for a fault in the input, 130 if interrupted."""
    try:
        _dispatch(list(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("peritus: interrupted", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    except (InputError, OSError) as error:
        from peritus.render.printable import printable

        said = spelled(error.message, as_flag) if isinstance(error, InputError) else str(error)
        print("peritus:", "\n".join(map(printable, said.split("\n"))), file=sys.stderr)
        return BAD_INPUT
    return 0


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows has a legacy encoding that lacks primes, Greek letters and the minus sign.
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    # Our matrices are small and our work is already spread over the cores, so OpenBLAS's own threads mostly
    # spin. On a busy machine that takes several times the processor time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing, compiling and drawing make millions of lasting objects. Python would search them for garbage
    # after every 700, which took a tenth of a report's time.
    gc.set_threshold(100_000)
    # Being told to stop is then like Ctrl-C, and leaves no draft behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = run()
    if status == PIPE_CLOSED:
        # Python flushes standard output once more as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    # Nor need it search them as it exits.
    gc.freeze()
    sys.exit(status)

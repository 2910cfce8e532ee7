"""The `peritus` command. Each command's module is imported only when that command is asked for."""

from __future__ import annotations

import io
import os
import signal
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from peritus.problems import InputError
from peritus.version import __version__

if TYPE_CHECKING:
    from cyclopts import App

COMMANDS = {
    "demo": "Write and analyse a simulated study of each kind.",
    "report": "Each analysis that fits the study, in one self-contained page.",
    "measures": "Performance by examiner, item and group, and the contrasts.",
    "errors": "Error rates, upper bounds, likelihood ratios and agreement.",
    "ability": "Examiner skill and caution, separated from item difficulty.",
    "calibrate": "Miscalibration against imprecision, by examiner and group.",
    "pool": "One estimate for each item, from many examiners.",
    "bayes-factor": "Default Bayes factors for linear mixed models.",
    "simulate": "How a design choice distorts each measure.",
    "power": "How many examiners and trials a study needs.",
    "design": "Trial lists from a table of items, with a draft preregistration.",
    "starter": "Write a test with generated images, to try and then edit.",
    "serve": "Run a blind test in the browser.",
    "export": "A test's answers as a trial file.",
    "app": "A local page: drop a file, check the columns, get the report.",
    "sheets": "A sheet for each examiner, which names nobody else.",
}

SUMMARY = "Measure how good experts are, and how sure that measurement is."
NO_PERCENT = "Leave out the % sign. Write a share of 70% as 0.7, and an error of 10 points in 100 as 10."
BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 2, 130, 141


def overview() -> str:
    """What `peritus --help` prints. It needs no parser, and so is quick."""
    width = max(map(len, COMMANDS))
    commands = "\n".join(f"  {name:<{width}}  {summary}" for name, summary in COMMANDS.items())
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
    for position, (name, summary) in enumerate(COMMANDS.items()):
        function = name.replace("-", "_")
        app.command(f"peritus.cli.commands.{function}:{function}", name=name, help=summary, sort_key=position)
    return app


def _shown_default(value: object) -> str | None:
    return None if value is None or value is False or value == () else str(value)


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
            command = f" {arguments[0]}" if arguments[0] in COMMANDS else ""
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

        print("peritus:", "\n".join(map(printable, str(error).split("\n"))), file=sys.stderr)
        return BAD_INPUT
    return 0


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows has a legacy encoding that lacks primes, Greek letters and the minus sign.
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    # Our matrices are small and our work is already spread over the cores, so OpenBLAS's own threads mostly
    # spin. On a busy machine that takes several times the processor time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Being told to stop is then like Ctrl-C, and leaves no draft behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = run()
    if status == PIPE_CLOSED:
        # Python flushes standard output once more as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)

"""Ways to time a feature in a process of its own. Each gives a function from a `Size` to a `Cost`.

A child's peak memory starts from its parent's, so nothing heavy is imported on this side.
"""

import shlex
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.process import PERITUS, Cost, cost_of

CALL = """
import pathlib, time
{setup}
start = time.perf_counter()
{call}
pathlib.Path("seconds").write_text(str(time.perf_counter() - start))
"""


@dataclass(frozen=True)
class Size:
    times: int
    folder: Path
    """Holds the inputs, and takes the outputs."""

    def cost_of(self, *command, **options):
        """A failure carries what the command said."""
        with (log := self.folder / "messages").open("wb") as messages:
            try:
                return cost_of(*command, stderr=messages, **{"cwd": self.folder} | options)
            except subprocess.CalledProcessError as error:
                raise RuntimeError(log.read_text(encoding="utf-8", errors="replace")) from error

    def fill(self, text, usual):
        return text.replace("{n}", str(usual * self.times))


def python(call, *, study=None, usual=1, setup=None):
    """The call alone, once its function is imported and `study` is loaded. {n} is `usual` times the size."""
    if setup is None:
        setup = f"from peritus import {call.partition('(')[0]}, load"
        setup += f"; study = load({study!r})" * bool(study)

    def timer(size):
        cost = size.cost_of(sys.executable, "-c", CALL.format(setup=setup, call=size.fill(call, usual)))
        return replace(cost, seconds=float((size.folder / "seconds").read_text()))

    return timer


def command(line, *, usual=1):
    """The whole process."""
    return lambda size: size.cost_of(PERITUS, *shlex.split(size.fill(line, usual)))


def script(source, *arguments):
    """The whole process of a peer in Python."""
    return lambda size: size.cost_of(sys.executable, "-c", source, *arguments)


def proc(usual):
    """pROC on this many examiners, scaled from the time of a call that simulate.R measures."""

    def timer(size):
        source = Path(__file__).parents[1] / "simulate.R"
        each = float(subprocess.run(["Rscript", source], capture_output=True, check=True).stdout)
        return Cost(each * usual * size.times, float("nan"))

    return timer

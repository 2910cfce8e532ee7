"""Times a whole process, as its user waits for it. Needs a Unix-like system for the peak memory."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

PERITUS = str(Path(sys.executable).with_name("peritus"))


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    megabytes: float


def cost_of(*command, repeats=1, **options):
    """The quickest of some runs of a command, with its output thrown away."""
    costs = []
    for _ in range(repeats):
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, **options)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        costs.append(
            Cost(
                time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
            )
        )
    return min(costs)

"""A line on standard error that says how far long work has come."""

import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from peritus.progress import watched_by

QUIET_SECONDS = 0.5
"""Work that is over sooner shows no bar."""
LOG_SECONDS = 10.0
"""Where standard error is a file or a pipe, a line is added this often."""
STEPS = 24


class ProgressBar:
    """Redraws one line in a terminal; elsewhere, adds a line now and then."""

    def __init__(self) -> None:
        self.live = sys.stderr.isatty()
        self.due = time.monotonic() + (QUIET_SECONDS if self.live else LOG_SECONDS)
        self.drawn = 0

    def __call__(self, task: str, done: float, total: float) -> None:
        if (now := time.monotonic()) < self.due:
            return
        self.due = now + (0.1 if self.live else LOG_SECONDS)
        share = min(max(done / total, 0), 1) if total else 1
        if self.live:
            bar = f"[{'#' * int(STEPS * share):-<{STEPS}}] {share:4.0%} {task}"
            self._draw(bar[: shutil.get_terminal_size().columns - 1])
        else:
            print(f"{task}: {share:.0%}", file=sys.stderr, flush=True)

    def _draw(self, line: str) -> None:
        print(f"\r{line:<{self.drawn}}\r", end="", file=sys.stderr, flush=True)
        self.drawn = len(line)

    def clear(self) -> None:
        if self.drawn:
            self._draw("")


@contextmanager
def progress_bar() -> Iterator[None]:
    """Show the progress of all work inside the block, and leave no trace of the bar after it."""
    bar = ProgressBar()
    try:
        with watched_by(bar):
            yield
    finally:
        bar.clear()

"""How long work says how far it has come, without knowing who is watching."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[str, float, float], None]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def report_progress(task: str, done: float, total: float) -> None:
    """Tell the watcher, if there is one. Call it from the thread that the analysis was called on."""
    if (watcher := _watcher.get()) is not None:
        watcher(task, done, total)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    """Send the progress of all work inside the block to `watcher(task, done, total)`."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)

"""Making a test ready in the background, since its images may take minutes."""

import threading
import traceback
from collections.abc import Callable
from pathlib import Path

from peritus.problems import InputError
from peritus.progress import watched_by


class _Stopped(Exception):
    pass


class Preparing:
    """Unlike an analysis, it waits for no other work."""

    def __init__(self, work: Callable[[], None]) -> None:
        self.share: float | None = None
        self.error: InputError | None = None
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def wait(self, seconds: float | None = None) -> None:
        self._thread.join(seconds)

    def stop(self) -> None:
        self._stop.set()
        self.wait()

    def _watch(self, task: str, done: float, total: float) -> None:
        if self._stop.is_set():
            raise _Stopped
        self.share = done / total

    def _run(self, work: Callable[[], None]) -> None:
        try:
            with watched_by(self._watch):
                work()
        except _Stopped:
            pass
        except InputError as error:
            self.error = error
        except OSError as error:
            self.error = InputError(
                f"Peritus could not use {Path(error.filename or 'a file')}: {error.strerror}."
            )
        except Exception as error:
            traceback.print_exc()
            self.error = InputError(f"Peritus failed ({type(error).__name__}). Its window has the details.")

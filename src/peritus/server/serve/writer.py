"""Commits off the event loop. Writes that arrive during one commit share the next."""

import asyncio
import logging
import sqlite3
import threading
from collections.abc import Sequence
from contextlib import suppress
from queue import SimpleQueue

from starlette.exceptions import HTTPException

from peritus.server.serve.database import Statement, commit

Write = tuple[Sequence[Statement], "asyncio.Future[bool]"]


class Writer:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        self._is_closed, self._closing = False, threading.Lock()
        self._waiting: SimpleQueue[Write | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    async def write(self, *statements: Statement) -> None:
        """Returns once the statements are on disk. If they cannot be, the browser is told to try again."""
        done = asyncio.get_running_loop().create_future()
        with self._closing:
            if self._is_closed:
                done.set_result(False)
            else:
                self._waiting.put((statements, done))
        if not await done:
            raise HTTPException(503, "That could not be saved. Try again, or tell the organiser.")

    def close(self) -> None:
        """What was already sent is committed first. Anything later is refused."""
        with self._closing:
            self._is_closed = True
            self._waiting.put(None)
        self._thread.join()

    def _work(self) -> None:
        while True:
            taken = [self._waiting.get()]
            while not self._waiting.empty():
                taken.append(self._waiting.get())
            if batch := [write for write in taken if write]:
                saved = self._commit(batch)
                with suppress(RuntimeError):  # The loop has closed, and nobody is waiting.
                    batch[0][1].get_loop().call_soon_threadsafe(_tell, batch, saved)
            if None in taken:
                return

    def _commit(self, batch: list[Write]) -> bool:
        try:
            commit(self.database, (statement for statements, _ in batch for statement in statements))
        except (sqlite3.Error, ValueError, OverflowError) as error:
            logging.getLogger("peritus").error("peritus: cannot write to the database: %s", error)
            return False
        return True


class Unsaved(Writer):
    """For a try-out."""

    def __init__(self) -> None:
        pass

    async def write(self, *statements: Statement) -> None:
        pass


def _tell(batch: list[Write], saved: bool) -> None:
    for _, done in batch:
        if not done.cancelled():
            done.set_result(saved)

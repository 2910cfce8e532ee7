"""Running many small tasks on this core, on all cores or on a Dask cluster, with the same results.

A task carries its own seed and results come back in the order of the tasks, so where one ran changes nothing.
Only a few tasks are under way at once, so memory does not grow with their number.
"""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, wait
from contextlib import ExitStack
from functools import cache, partial
from itertools import islice
from typing import Any, Self, TypeVar

import numpy as np

from peritus.problems import refusal
from peritus.progress import report_progress
from peritus.version import __version__

T = TypeVar("T")
Task = tuple[float, Callable[[], T]]
"""How much work it is, in any one unit, and the work."""

WORTH_WORKERS = 2.0
"""Seconds of work left. A worker takes most of a second to start."""
SECONDS_TO_JUDGE = 0.1
"""The first tasks say little of the pace."""
BUNDLE_SECONDS = 0.1
PATIENCE = 30.0
"""Seconds to wait for a cluster to answer, or to have a worker."""

_ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


@cache
def _keep_freed_memory() -> None:
    """Once glibc has freed a block this large, it keeps smaller ones (mallopt(3), M_MMAP_THRESHOLD).

    A fresh process would otherwise spend a third of its time getting each batch's arrays back from the
    system. The block is never written to, so it takes no real memory.
    """
    np.empty(30 * 2**20, np.uint8)


def _run_all(works: list[Callable[[], T]]) -> list[T]:
    _keep_freed_memory()
    return [work() for work in works]


def _version_there() -> str:
    return __version__


class Workers:
    """This process works too, from the start. Others are started only once enough work is seen to be left."""

    def __init__(self, jobs: int | None = None, cluster: str | None = None) -> None:
        self._jobs, self._cluster = jobs, cluster
        self._executor: Executor | None = None
        self._client: Any = None
        self._ahead = 0
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        if self._cluster is not None:
            with ExitStack() as stack:
                self._connect(self._cluster, stack)
                self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def in_batches(
        self, runs: Sequence[tuple[float, int, Callable[[int, int], T]]], experiments: int, label: str
    ) -> Iterator[Iterator[T]]:
        """Each run's results, batch by batch. Read each to its end before the next.

        A run is the work of one experiment, the experiments in a batch, and a function of the batch's number
        (which is part of its seed) and size.
        """
        tasks = (
            (cost * (size := min(most, experiments - start)), partial(work, batch, size))
            for cost, most, work in runs
            for batch, start in enumerate(range(0, experiments, most))
        )
        results = self.run(tasks, experiments * sum(cost for cost, _, _ in runs), label)
        return (islice(results, -(-experiments // most)) for _, most, _ in runs)

    def run(self, tasks: Iterable[Task[T]], total: float, label: str) -> Iterator[T]:
        """Each task's result, in order. `total` is the sum of their sizes."""
        _keep_freed_memory()
        tasks, done, start = iter(tasks), 0.0, time.perf_counter()
        for size, work in tasks:
            result = work()
            report_progress(label, done := done + size, total)
            yield result
            spent = time.perf_counter() - start
            if (
                self._executor is None
                and spent > SECONDS_TO_JUDGE
                and spent * (total - done) > WORTH_WORKERS * done
            ):
                self._start_processes()
            if self._executor is not None:
                break
        else:
            return
        for size, results in self._shared(_bundles(tasks, BUNDLE_SECONDS * done / max(spent, 1e-6))):
            report_progress(label, done := done + size, total)
            yield from results

    def _shared(self, bundles: Iterator[Task[list[T]]]) -> Iterator[tuple[float, list[T]]]:
        assert self._executor is not None
        pending: deque[tuple[float, Future[list[T]]]] = deque()
        for size, work in bundles:
            while pending and (pending[0][1].done() or len(pending) > 16 * self._ahead):
                yield self._finished(*pending.popleft())
            while self._client and len(pending) >= self._ahead:
                yield self._finished(*pending.popleft())
            if sum(not future.done() for _, future in pending) < self._ahead:
                pending.append((size, self._executor.submit(work)))
            else:
                here: Future[list[T]] = Future()
                here.set_result(work())
                pending.append((size, here))
        while pending:
            yield self._finished(*pending.popleft())

    def _finished(self, size: float, future: Future[T]) -> tuple[float, T]:
        while self._client and not wait([future], PATIENCE).done:
            self._await_worker()
        return size, future.result()

    def _start_processes(self) -> None:
        from loky import ProcessPoolExecutor, cpu_count

        if others := min(self._jobs or cpu_count(), cpu_count()) - 1:
            executor = ProcessPoolExecutor(others, env=_ONE_THREAD)
            self._stack.callback(executor.shutdown, kill_workers=True)
            self._executor, self._ahead = executor, 3 * others

    def _connect(self, address: str, stack: ExitStack) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise refusal("cluster", "needs Dask. Install it with: pip install 'peritus[cluster]'") from None
        try:
            self._client = stack.enter_context(Client(address, timeout=PATIENCE / 3, set_as_default=False))
        except (OSError, ValueError) as error:
            raise refusal("cluster", f"{address} did not answer as a Dask scheduler: {error}") from None
        self._await_worker()
        if any(
            found != __version__ for found in self._client.run(_version_there, on_error="return").values()
        ):
            raise refusal("cluster", f"needs Peritus {__version__} installed on every worker of {address}.")
        self._executor = self._client.get_executor(pure=False)
        self._ahead = 4 * sum(self._client.nthreads().values())

    def _await_worker(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError:
            raise refusal("cluster", f"{self._cluster} has had no worker for {PATIENCE:g} seconds.") from None


def _bundles(tasks: Iterator[Task[T]], least: float) -> Iterator[Task[list[T]]]:
    """Tasks joined into fewer, each large enough to be worth sending."""
    total, works = 0.0, []
    for size, work in tasks:
        total += size
        works.append(work)
        if total >= least:
            yield total, partial(_run_all, works)
            total, works = 0.0, []
    if works:
        yield total, partial(_run_all, works)

import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial

import pytest
from distributed import Client

import peritus
from peritus.planning import workers
from peritus.planning.workers import Workers
from peritus.progress import watched_by
from tests.refusals import refused


def same_tables(one, other):
    return one.tables.keys() == other.tables.keys() and all(
        one.tables[n].equals(other.tables[n]) for n in one.tables
    )


@pytest.fixture
def eager(monkeypatch):
    """Workers start at once and take one task at a time, as they would in a long run."""
    for name in ("WORTH_WORKERS", "SECONDS_TO_JUDGE", "BUNDLE_SECONDS"):
        monkeypatch.setattr(workers, name, 0.0)


def test_a_small_run_starts_no_worker():
    with Workers(jobs=2) as pool:
        assert set(pool.run([(1, os.getpid)] * 50, 50, "")) == {os.getpid()}


def test_each_run_is_cut_into_its_own_numbered_batches():
    runs = [(1, most, lambda batch, size: (batch, size)) for most in (4, 20)]
    found = [list(batches) for batches in Workers(jobs=1).in_batches(runs, 10, "")]
    assert found == [[(0, 4), (1, 4), (2, 2)], [(0, 10)]]


@pytest.mark.skipif(os.cpu_count() < 2, reason="needs two cores")
def test_a_long_run_is_shared_keeps_its_order_and_reads_few_tasks_ahead(eager):
    made = []

    def tasks():
        for number in range(500):
            made.append(number)
            yield 1, partial(lambda number: (number, os.getpid()), number)

    with Workers(jobs=2) as pool:
        seen = [(number, pid, len(made) - number) for number, pid in pool.run(tasks(), 500, "")]
    numbers, pids, ahead = zip(*seen, strict=True)
    assert numbers == tuple(range(500))
    assert len(set(pids)) == 2
    assert max(ahead) < 60


@pytest.mark.parametrize(
    "analysis",
    [
        partial(peritus.simulate, "easy-trials", experiments=300, generator="varied"),
        partial(peritus.power, examiners=(6, 12), trials=48, experiments=1200, order="yoked"),
    ],
)
def test_results_are_the_same_bit_for_bit_on_any_number_of_cores(analysis, eager):
    assert same_tables(analysis(jobs=1), analysis(jobs=2))


def test_progress_rises_to_the_whole():
    shares = []
    with watched_by(lambda task, done, total: shares.append(done / total)):
        peritus.simulate("prevalence", experiments=200)
    assert shares == sorted(shares)
    assert shares[0] < 0.2 and shares[-1] == 1


def start(stack, folder, *arguments):
    command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
    process = subprocess.Popen(
        [*command, "--dashboard-address", "127.0.0.1:0"],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    stack.callback(process.wait)
    stack.callback(process.kill)
    return process


def test_a_cluster_gives_the_same_bits_though_a_worker_is_killed_midway(tmp_path, eager):
    simulate = partial(peritus.simulate, "trial-count", experiments=1000)
    with ExitStack() as stack:
        found_at = ("--scheduler-file", str(tmp_path / "scheduler.json"))
        start(stack, tmp_path, "scheduler", *found_at, "--port", "0")
        victim, _ = (
            start(stack, tmp_path, "worker", *found_at, "--nthreads", "1", "--no-nanny") for _ in range(2)
        )
        deadline = time.monotonic() + 120
        while not (tmp_path / "scheduler.json").exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        assert (tmp_path / "scheduler.json").exists()
        client = stack.enter_context(Client(scheduler_file=found_at[1], set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        killed_at = []

        def kill_midway(task, done, total):
            if done > total / 4 and not killed_at:
                victim.kill()
                killed_at.append(done / total)

        with watched_by(kill_midway):
            shared = simulate(cluster=client.scheduler.address)
        assert killed_at[0] < 0.5
        assert len(client.nthreads()) == 1
    assert same_tables(shared, simulate(jobs=1))


def test_a_cluster_that_does_not_answer_is_an_input_error(monkeypatch):
    monkeypatch.setattr(workers, "PATIENCE", 0.6)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with refused("did not answer") as error:
            peritus.simulate(cluster=f"tcp://127.0.0.1:{reserved.getsockname()[1]}")
    assert error.value.option == "cluster"


def test_importing_allocates_little():
    code = "import numpy, tracemalloc as t; t.start(); import peritus.planning.workers; "
    code += "print(t.get_traced_memory()[1])"
    assert int(subprocess.check_output([sys.executable, "-c", code])) < 10 * 2**20

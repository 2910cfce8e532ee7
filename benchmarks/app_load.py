"""How long a workspace takes to acknowledge examiners' answers, while the app is idle and makes a report."""

import argparse
import asyncio
import csv
import io
import re
import subprocess
import sys
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import httpx
import numpy as np

from benchmarks.examiners import Connection, write_study
from benchmarks.record import record, table

FINISHED, ANSWERED = 12, 60
IDLE_SECONDS, LONGEST_SECONDS = 10, 120


async def started(app, test, size):
    """A connection and a link for each of so many new examiners, past the instructions."""
    await app.post(test, data={"group": "all", "size": size})
    rows = list(csv.DictReader(io.StringIO((await app.get(f"{test}/links.csv")).text)))[-size:]
    examiners = []
    for link in (httpx.URL(row["link"]) for row in rows):
        _, connection = await asyncio.get_running_loop().create_connection(Connection, link.host, link.port)
        await connection.form(link.path, "step=start")
        examiners.append((connection, link.path))
    return examiners


async def answering(connection, link, delay, times, values):
    await asyncio.sleep(delay)
    for position in count():
        await connection.show(link, position)
        sent = perf_counter()
        times.append((sent, await connection.answer(link, position, str(values.integers(1, 13)))))
        await asyncio.sleep(1)


async def measure(address, size):
    test, values, times = f"{address}tests/test", np.random.default_rng(0), []
    async with httpx.AsyncClient(trust_env=False, timeout=60, follow_redirects=True) as app:
        page = await app.post(test, data={"action": "open", "port": 0})
        while 'data-state="opening' in page.text:
            page = await app.get(test)
        for connection, link in await started(app, test, FINISHED):
            for position in range(ANSWERED):
                await connection.show(link, position)
                await connection.answer(link, position, str(values.integers(1, 13)))
        crowd = [
            asyncio.create_task(answering(*each, values.random(), times, values))
            for each in await started(app, test, size)
        ]
        await asyncio.sleep(IDLE_SECONDS)
        begun, result = perf_counter(), (await app.post(test, data={"action": "report"})).url
        while (state := (await app.get(f"{result}/progress")).json()["state"]) == "running":
            if perf_counter() > begun + LONGEST_SECONDS:
                break
            await asyncio.sleep(0.3)
        seconds = perf_counter() - begun
        if state == "failed" or any(task.done() for task in crowd):
            raise RuntimeError("the report or an examiner met an error")
    sent, waits = np.array(times).T
    return 1000 * waits[sent < begun], 1000 * waits[sent >= begun], seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examiners", type=int, default=20)
    size = parser.parse_args().examiners
    with TemporaryDirectory() as folder:
        write_study(Path(folder, "tests", "test"))
        command = [sys.executable, "-m", "peritus", "app", folder]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as app:
            try:
                address = re.search(r"http://\S+", app.stdout.readline())[0]
                idle, busy, seconds = asyncio.run(measure(address, size))
            finally:
                app.kill()
    rows = [
        {"The app": name, "Answers": f"{len(waits):,}"}
        | {f"{q}th percentile (ms)": f"{np.percentile(waits, q):.1f}" for q in (50, 95)}
        | {"Longest (ms)": f"{waits.max():.0f}"}
        for name, waits in (("Idle", idle), ("Making a report", busy))
    ]
    record(
        __file__,
        "Answering while the app makes a report",
        f"{size} simulated examiners each answer once a second, over loopback. After {IDLE_SECONDS} seconds "
        f"the test's report is started, the first since the app began, and is followed for {seconds:.0f} "
        "seconds. Latency runs from sending an answer to its acknowledgement.",
        table(rows),
        f"At the 95th percentile, an answer takes {np.percentile(busy, 95) / np.percentile(idle, 95):.1f} "
        "times as long during the report.",
    )


if __name__ == "__main__":
    main()

"""How long `serve` takes to acknowledge an answer, alone and among 500 examiners who answer every second."""

import argparse
import asyncio
import gc
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

import peritus
from benchmarks.examiners import RefusedError, Server, write_study
from benchmarks.record import record, table

EXAMINERS = 500
IDLE_ANSWERS, IDLE_GAP = 140, 0.05
TARGET = 10


async def examiner(server, link, times):
    """Answer at these times. Gives each answer's latency and how late it was sent, until any error."""
    connection, measured = await server.connect(), []
    try:
        for position, due in enumerate(times):
            await connection.show(link, position)
            await asyncio.sleep(due - perf_counter())
            behind = perf_counter() - due
            measured.append((await connection.answer(link, position, str(position % 12 + 1)), behind))
    except (OSError, RefusedError):
        pass
    connection.transport.close()
    return measured


async def measure(server, seconds):
    first, last, *links = (await server.started_links(EXAMINERS + 2)).values()

    def alone(link):
        return examiner(server, link, perf_counter() + IDLE_GAP * np.arange(1, IDLE_ANSWERS + 1))

    idle = await alone(first)
    # Each examiner keeps to a moment of the second, drawn at random.
    starts = perf_counter() + 3 + np.random.default_rng(0).random(EXAMINERS)
    crowd = (
        examiner(server, link, start + np.arange(seconds)) for link, start in zip(links, starts, strict=True)
    )
    loaded = [each for measured in await asyncio.gather(*crowd) for each in measured]
    return 1000 * np.array(idle + await alone(last)), 1000 * np.array(loaded)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60, choices=range(1, 141), metavar="1..140")
    seconds = parser.parse_args().seconds
    busy = f" Its load average beforehand was {os.getloadavg()[0]:.1f}." if hasattr(os, "getloadavg") else ""
    with TemporaryDirectory() as folder:
        study = write_study(Path(folder))
        kilobytes = np.mean([path.stat().st_size for path in Path(folder).glob("images/item*")]) / 1000
        server = Server(study)
        gc.disable()
        try:
            idle, loaded = asyncio.run(measure(server, seconds))
        finally:
            server.kill()
        stored = peritus.export(study)["response"].count()

    rows = [
        {"Server": name, "Answers": f"{len(times):,}"}
        | {f"{q}th percentile (ms)": f"{np.percentile(times[:, 0], q):.2f}" for q in (50, 95, 99)}
        for name, times in (("Idle", idle), (f"{EXAMINERS} examiners", loaded))
    ]
    ratio = np.percentile(loaded[:, 0], 95) / np.percentile(idle[:, 0], 95)
    answered = len(idle) + len(loaded)
    targets = [
        ("95th percentile, loaded over idle", f"{ratio:.1f}", f"under {TARGET}"),
        ("Answers that met an error", 2 * IDLE_ANSWERS + EXAMINERS * seconds - answered, 0),
        ("Acknowledged answers not in the export", answered - stored, 0),
    ]
    record(
        __file__,
        "Serving 500 examiners at once",
        f"Each simulated examiner answers once a second for {seconds} seconds, over loopback. As the page "
        "does, it also starts each trial's clock and loads the next trial's two images (about "
        f"{kilobytes:.0f} kB each), so there are four requests and two durable writes to an answer. Latency "
        "runs from sending an answer to its acknowledgement. The idle server has one examiner, before and "
        "after the crowd.",
        table(rows),
        table([dict(zip(("Figure", "Measured", "Target"), row, strict=True)) for row in targets]),
        f"Under load, 99% of answers were sent within {np.percentile(loaded[:, 1], 99):.0f} ms of their due "
        "time. The client shares the machine with the server, and the figures need it otherwise idle." + busy,
    )


if __name__ == "__main__":
    main()

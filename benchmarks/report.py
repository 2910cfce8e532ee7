"""The whole `report`, today against the first release, in one run. It needs the git history."""

import argparse
import compileall
import io
import os
import resource
import secrets
import subprocess
import sys
import tarfile
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.features.inputs import awkward, write_inputs
from benchmarks.record import record, table

RELEASE, ROOT = "c42b6f1", Path(__file__).parents[1]
KINDS = {"comparison": 4, "estimation": 2}
"""With the target for a first run."""
SIZES = {1: 2, 10: 3}
"""Multiples of the usual examiners, with their targets."""
PATIENCE = 90
PARTS = ("first", "later", "awkward")


def unpacked(folder):
    archive = subprocess.run(["git", "archive", RELEASE, "src"], cwd=ROOT, capture_output=True, check=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder / "src"


def seconds(source, caches, file):
    """By the clock and of processor time. Both are infinite for a run that outlasts our patience."""
    settings = {"PYTHONPATH": source, "NUMBA_CACHE_DIR": caches / "numba", "MPLCONFIGDIR": caches / "fonts"}
    environment = os.environ | {name: str(path) for name, path in settings.items()}
    command = [sys.executable, "-m", "peritus", "report", file.name, "-o", "report.html"]

    def now():
        return np.array([time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])])

    start = now()
    try:
        run = subprocess.run(command, cwd=file.parent, env=environment, capture_output=True, timeout=PATIENCE)
    except subprocess.TimeoutExpired:
        return np.full(2, np.inf)
    if run.returncode:
        raise RuntimeError(run.stderr.decode())
    return now() - start


def row(sources, name, files, target, caches):
    """The two take turns on each file, so that a change in the machine's load falls on both."""
    runs = [[seconds(source, caches / side, file) for side, source in sources.items()] for file in files]
    release, today = np.mean(runs, axis=0)

    def shown(each):
        return f"{each[0]:.2f} s ({each[1]:.2f})" if np.isfinite(each[0]) else f"over {PATIENCE} s"

    found = {"Study": name, "Release": shown(release), "Today": shown(today)}
    if target:
        clock, processor = release / today
        found |= {"Times as fast": f"{clock:.1f} ({processor:.1f})"}
        found |= {"Target": f"{target}" if clock >= target else f"{target}, **missed**"}
    print(*found.values(), file=sys.stderr)
    return found


def paragraphs(folder, parts, studies, seed):
    sources = {"release": unpacked(folder), "today": ROOT / "src"}
    for source in sources.values():
        compileall.compile_dir(source, quiet=1)  # As pip does.
    inputs = {times: [folder / f"{times}-{n}" for n in range(studies)] for times in SIZES}
    for times, places in inputs.items():
        for n, place in enumerate(places):
            place.mkdir()
            write_inputs(place, times, seed + n)

    # These runs also fill the caches for those that follow.
    first = [row(sources, kind, [inputs[1][0] / f"{kind}.csv"], KINDS[kind], folder / kind) for kind in KINDS]
    yield from ("## The first report after installing", "Each side starts with empty caches.", table(first))
    if "later" in parts:
        later = [
            row(
                sources,
                f"{kind}, ×{times}",
                [each / f"{kind}.csv" for each in places],
                SIZES[times],
                folder / kind,
            )
            for kind in KINDS
            for times, places in inputs.items()
        ]
        yield from ("## Later reports", f"The mean over {studies} studies of each size.", table(later))
    if "awkward" in parts:
        rows = []
        for kind, shape, trials in awkward(np.random.default_rng(seed)):
            trials.write_csv(file := folder / "awkward.csv")
            rows.append(row(sources, f"{kind}, {shape}", [file], None, folder / kind))
        yield "## Awkward shapes"
        yield "Today's report [leaves out the sampled models](../../docs/sampling.md#in-a-report) on these."
        yield table(rows)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.report", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, help="print these, and record nothing")
    parser.add_argument("--studies", type=int, default=3, help="of each kind and size")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="by default, a new one")
    options = parser.parse_args()
    about = (
        f"`peritus report FILE -o report.html` as a whole process, against release {RELEASE} with the same "
        "libraries. Seconds are by the clock, with processor time in brackets. The studies are those of "
        f"[the features](features.md), simulated with `--seed {options.seed}`. ×10 has ten times the "
        "examiners."
    )
    with TemporaryDirectory() as folder:
        page = [about, *paragraphs(Path(folder), options.only or PARTS, options.studies, options.seed)]
    if options.only:
        print(*page, sep="\n\n")
    else:
        record(__file__, "The report's speed, against the first release", *page)


if __name__ == "__main__":
    main()

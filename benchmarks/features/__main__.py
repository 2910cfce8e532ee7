"""Time every feature through each interface, at the usual size and at ten times it."""

import argparse
import compileall
import math
import os
import secrets
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import peritus
from benchmarks.features.cases import CASES, COMPARISON, ESTIMATION
from benchmarks.features.timers import Size
from benchmarks.process import PERITUS
from benchmarks.record import record, table
from tests.published import OPTIONS

PARTS = [*dict.fromkeys(case.feature for case in CASES), "first-run", "studies"]
SAMPLING = {"ability", "calibrate", "pool", "report", "demo", "studies"}
TIMES, MOST_GROWTH = 10, 12
FAILED = "failed"
COUNTS = {"firearms_counts.csv": {"where": "Type=Observed", "group": "Study"}}
METHOD = (
    f"The usual comparison study has {COMPARISON[0]} examiners with {COMPARISON[1]} trials each, and the "
    f"usual estimation study {ESTIMATION[0]} with {ESTIMATION[1]}. The larger size has ten times the "
    "examiners, studies or experiments. Each figure is one run by the clock, in a new process, with "
    "default options. *Python* is the call alone, after importing it and loading the study. *Command line* "
    "is the whole process. *Browser* is Chromium, from the first action to the finished page, on a newly "
    "started server. *HTTP* asks what the page asks, over loopback. Memory is the peak of the largest "
    f"process, leaving out the browser. The target for growth is at most {MOST_GROWTH}; fixed costs, such "
    "as imports, bring it well under 10."
)
PEERS = (
    "The slow peers have benchmarks of their own: JAGS and PyMC for [`calibrate` and `pool`](calibrate.md), "
    "NumPyro and PyMC for [`ability`](ability.md), and BayesFactor for [`bayes-factor`](bayes_factor.md). A "
    "report leaves out what would take too long, so the larger one may hold fewer analyses."
)


def attempt(name, timer):
    """A cost, or None where it failed: one failure should not lose the other figures."""
    try:
        cost = timer()
    except Exception as error:
        print(f"{name}: {FAILED}: {error}", file=sys.stderr)
        return None
    print(f"{name}: {cost.seconds:.2f} s", file=sys.stderr)
    return cost


def shown(cost):
    if cost is None:
        return FAILED
    return f"{cost.seconds:.2f} s" + ("" if math.isnan(cost.megabytes) else f", {cost.megabytes:,.0f} MB")


def growth(usual, large):
    seconds, memory = large.seconds / usual.seconds, large.megabytes / usual.megabytes
    over = " **over**" * (seconds > MOST_GROWTH or memory > MOST_GROWTH)
    return f"{seconds:.1f}" + ("" if math.isnan(memory) else f", {memory:.1f}") + over


def feature_rows(cases, sizes):
    for case in cases:
        for way, timer in case.timers.items():
            name = f"{case.feature}, {case.job}, {way}"
            costs = [
                attempt(f"{name}, ×{each.times}", partial(timer, each)) for each in sizes[: 1 + case.grows]
            ]
            yield {
                "Feature": f"`{case.feature}`",
                "Job": case.job,
                "Through": way,
                "Usual size": shown(costs[0]),
                "Ten times": shown(costs[1]) if case.grows else "",
                "Growth in time, memory": growth(*costs) if case.grows and all(costs) else "",
            }


def first_run_rows(size):
    """Each command starts with empty caches of its own. `measures` has no sampler to compile."""
    for number, line in enumerate(
        ["measures comparison.csv", "report comparison.csv", "report estimation.csv"]
    ):
        caches = {name: str(size.folder / f"{name}-{number}") for name in ("NUMBA_CACHE_DIR", "MPLCONFIGDIR")}
        run = partial(size.cost_of, PERITUS, *line.split(), "-o", "first.html", env=os.environ | caches)
        runs = {name: shown(attempt(f"{line}, {name}", run)) for name in ("First run", "Second run")}
        yield {"Command": f"`{line} -o FILE.html`"} | runs


def study_rows(size, data):
    for name, options in (OPTIONS | COUNTS).items():
        flags = [f"--{option.replace('_', '-')}={value}" for option, value in options.items()]
        run = partial(
            size.cost_of, PERITUS, "report", name, *flags, "-o", size.folder / "real.html", cwd=data
        )
        yield {"Study": f"`{name}`", "The whole `report`": shown(attempt(name, run))}


def prepared(folder, times, seed):
    size = Size(times, Path(folder, f"times-{times}"))
    size.folder.mkdir()
    size.cost_of(sys.executable, "-m", "benchmarks.features.inputs", size.folder, times, seed, cwd=None)
    return size


def paragraphs(folder, parts, data, seed):
    sizes = [prepared(folder, times, seed) for times in (1, TIMES)]
    # As after pip's install, and with the kernels that an earlier run would have left.
    compileall.compile_dir(Path(peritus.__file__).parent, quiet=1)
    if SAMPLING & parts:
        sizes[0].cost_of(PERITUS, "demo", "-o", "warm")
    if cases := [case for case in CASES if case.feature in parts]:
        yield from (METHOD, table(list(feature_rows(cases, sizes))), PEERS)
    if "first-run" in parts:
        yield "## The first run after installing"
        yield "With empty caches, numba compiles a command's samplers and matplotlib lists the fonts."
        yield table(list(first_run_rows(sizes[0])))
    if "studies" in parts:
        yield "## Published studies"
        yield table(list(study_rows(sizes[0], data))) if data else "Not timed: `--data` was not given."


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.features", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, metavar="NAME", help=", ".join(PARTS))
    parser.add_argument("--data", type=Path, help="the folder of published studies")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="by default, a new one")
    options, start = parser.parse_args(), perf_counter()
    if options.data and not options.data.is_dir():
        parser.error(f"--data must name a folder, and {options.data} is not one.")
    with TemporaryDirectory() as folder:
        page = list(paragraphs(folder, set(options.only or PARTS), options.data, options.seed))
    minutes = (perf_counter() - start) / 60
    page.append(
        f"The inputs were simulated with `--seed {options.seed}`. The run took {minutes:.1f} minutes."
    )
    # Only a whole run replaces the committed page.
    if options.only:
        print(*page, sep="\n\n")
    else:
        record(Path(__file__).parent, "The time that each feature takes", *page)
    return int(any(f"| {FAILED} |" in paragraph for paragraph in page))


if __name__ == "__main__":
    raise SystemExit(main())

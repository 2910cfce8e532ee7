"""How often the checks on blindness warn of a test that has no clue, and of one that has."""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.record import record, table
from peritus.server.serve.blindness import blindness_checks
from peritus.server.serve.images import Prepared, Source
from peritus.server.serve.items import Item

PAIRS = (6, 8, 12, 20, 40, 100)
KINDS = {
    "No clue: 2 sizes; half in colour, half JPEG": (2, 0.5, (0.5, 0.5)),
    "No clue: 3 sizes; a tenth in colour, a tenth JPEG": (3, 0.1, (0.1, 0.1)),
    "No clue: every size differs": (10**6, 0, (0, 0)),
    "JPEG in all same-source pairs, and no others": (1, 0, (1, 0)),
    "JPEG in 80% of their images, and 10% of the others'": (1, 0, (0.8, 0.1)),
}
"""How many sizes there are, the share of images in colour, and the share that are JPEG under each truth."""


def warns(pairs, sizes, colour, jpeg, rng):
    items, images = [], {}
    for n in range(pairs):
        for name in (names := (f"{n}a", f"{n}b")):
            source = Source(Path(), "JPEG" if rng.random() < jpeg[n % 2] else "PNG", False, False, False)
            mode = "RGB" if rng.random() < colour else "L"
            images[name] = Prepared(source, Path(), (int(rng.integers(sizes)), 1), mode)
        items.append(Item(str(n), False, ("same", "different")[n % 2], "", (), names))
    return any(check.passed is False for check in blindness_checks(items, images))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tests", type=int, default=1000)
    tests, rng = parser.parse_args().tests, np.random.default_rng(1)
    rows = [
        {"Images": name}
        | {f"{n} pairs": f"{np.mean([warns(n, *kind, rng) for _ in range(tests)]):.1%}" for n in PAIRS}
        for name, kind in KINDS.items()
    ]
    record(
        __file__,
        "Checks on blindness: false alarms and clues found",
        f"All data are simulated. Each figure is the share of {tests:,} tests that got any warning. Half of "
        "the pairs are same source. Target: at most 5% where there is no clue.",
        table(rows),
    )


if __name__ == "__main__":
    main()

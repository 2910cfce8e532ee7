"""How long a page, a workbook, JSON and examiners' sheets take, and how large they are."""

import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

import peritus
from benchmarks.record import record, table
from peritus.analyses.sheets.run import write_sheets

ITEMS = 100


def measured(examiners):
    rng = np.random.default_rng(0)
    who, item = (index.ravel() for index in np.indices((examiners, ITEMS)))
    evidence = (item % 2 - 0.5) * rng.normal(1.5, 0.4, examiners)[who] + rng.normal(0, 0.5, ITEMS)[item]
    rating = np.clip(6.5 + 2 * (evidence + rng.normal(size=len(who))), 1, 12).round().astype(int)
    trials = pl.DataFrame(
        {"examiner": who, "group": who % 2, "item": item, "truth": item % 2, "response": rating}
    )
    return peritus.measures(peritus.load(trials, scale="1..12", same="1"))


def written(result, path):
    start = time.process_time()
    if path.suffix:
        result.save(path)
    files = [path] if path.suffix else write_sheets(result, path).values()
    seconds = time.process_time() - start
    return f"{seconds:.2f} s, {sum(file.stat().st_size for file in files) / 1e6:.2f} MB"


def main():
    outputs = {"Page": "r.html", "JSON": "r.json", "CSV": "r.csv", "Workbook": "r.xlsx", "Sheets": "sheets"}
    rows = []
    for examiners in (100, 1000, 10_000):
        result = measured(examiners)
        with tempfile.TemporaryDirectory() as folder:
            row = {name: written(result, Path(folder, file)) for name, file in outputs.items()}
        rows.append({"Examiners": f"{examiners:,}"} | row)
    record(
        __file__,
        "Rendering",
        f"Processor time and size of each output of `measures`, on simulated studies of {ITEMS} items. The "
        "first row includes importing the libraries. The size for CSV is that of the examiners' table.",
        table(rows),
    )


if __name__ == "__main__":
    main()

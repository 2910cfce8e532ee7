"""Scoring likelihood ratios beside lir, and what an algorithm adds to `measures`. Give a Python with lir."""

import sys

import numpy as np

import peritus
from benchmarks.explain import quickest
from benchmarks.record import record, table
from peritus.comparison.cllr import best_ratios, cllr_min, cllr_of, cross_entropy
from validation.algorithm_ratios import ODDS, from_lir, simulated


def beside_lir(python, size, rng):
    ratios, same = simulated(size, rng)

    def work():
        curves = [cross_entropy(each, same, ODDS) for each in (ratios, best_ratios(ratios, same))]
        return cllr_of(ratios, same), cllr_min(ratios, same), curves

    ours, theirs = quickest(work, 3)[0], from_lir(python, ratios, same)["seconds"]
    return {
        "Ratios": f"{size:,}",
        "Peritus (s)": f"{ours:.4f}",
        "lir (s)": f"{theirs:.4f}",
        "lir / Peritus": f"{theirs / ours:.1f}",
    }


def added(examiners, items, rng):
    ratios, same = simulated(items, rng)
    examiner, item = np.divmod(np.arange(examiners * items), items)
    response = np.clip(ratios[item] + 3.5 + rng.standard_normal(len(item)), 1, 6).round().astype(int)
    trials = {"examiner": examiner, "item": item, "truth": same[item], "response": response}
    scores = {"algorithm": {"item": np.arange(items), "system": ratios}, "algorithm_scale": "log10"}
    without, with_it = (
        quickest(lambda more=more: peritus.measures(peritus.load(trials, scale="1..6", **more)), 3)[0]
        for more in ({}, scores)
    )
    return {
        "Examiners": examiners,
        "Items": f"{items:,}",
        "Without (s)": f"{without:.2f}",
        "With (s)": f"{with_it:.2f}",
    }


def main(python=sys.executable):
    rng = np.random.default_rng(0)
    record(
        __file__,
        "Algorithms",
        "Processor time for Cllr, its minimum and both cross-entropy curves (61 priors) of simulated ratios.",
        table([beside_lir(python, size, rng) for size in (1_000, 100_000)]),
        "Processor time for `load` and `measures` of a simulated study, without and with one algorithm.",
        table([added(*size, rng) for size in ((10, 200), (200, 5_000))]),
    )


if __name__ == "__main__":
    main(*sys.argv[1:])

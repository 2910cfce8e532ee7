"""Cllr, its minimum, and the Tippett and cross-entropy curves beside lir's. Give a Python that has lir."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import peritus
from benchmarks.record import record, table

ODDS = np.arange(-30, 31) / 10


def from_lir(python, ratios, same):
    with TemporaryDirectory() as folder:
        np.savez(path := Path(folder) / "ratios.npz", ratios, same.astype(int), ODDS)
        script = Path(__file__).with_name("lir_peer.py")
        return json.loads(
            subprocess.run([python, "-P", script, path], stdout=subprocess.PIPE, check=True).stdout
        )


def simulated(size, rng, share=0.5):
    """Calibrated log₁₀ ratios, and their truths."""
    same = np.arange(size) < share * size
    return (np.where(same, 2, -2) + 2 * rng.standard_normal(size)) / np.log(10), same


def from_peritus(ratios, same):
    items = np.arange(len(same))
    trials = {
        "examiner": 0 * items,
        "item": items,
        "truth": same,
        "response": np.where(same, "ID", "Exclusion"),
    }
    study = peritus.load(trials, algorithm={"item": items, "system": ratios}, algorithm_scale="log10")
    return peritus.measures(study).tables


def row(name, python, ratios, same):
    ours, theirs = from_peritus(ratios, same), from_lir(python, ratios, same)
    gaps = {key: abs(ours["algorithms"][key].item() - theirs[key]) for key in ("cllr", "cllr_min")}
    entropy = max(
        np.abs(ours["cross_entropy"][key].to_numpy() - theirs[key]).max()
        for key in ("as_given", "calibrated")
    )
    steps, tippett = ours["tippett"], []
    for truth in {"same", "different"} & theirs.keys():
        at, per_cent = np.transpose(theirs[truth])
        drawn = steps[truth].to_numpy()[np.searchsorted(steps["log10_ratio"], at)]
        tippett.append(np.abs(drawn - per_cent / 100).max())
    return {
        "Ratios": name,
        "lir's Cllr": f"{theirs['cllr']:.6f}",
        "lir's minimum": f"{theirs['cllr_min']:.6f}",
        "Gap in either": f"{max(gaps.values()):.0e}",
        "Gap in cross-entropy": f"{entropy:.0e}",
        "Gap in Tippett": f"{max(tippett):.0e}" if tippett else "lir draws none",
    }


def main(python=sys.executable):
    rng = np.random.default_rng(0)
    ratios, same = simulated(400, rng)
    cases = {
        "400, calibrated": (ratios, same),
        "Overconfident and biased": (2 * ratios + 1, same),
        "Rounded, with many ties": (ratios.round(), same),
        "Some rightly infinite": (np.where(ratios * (2 * same - 1) > 2, ratios * np.inf, ratios), same),
        "1,500, a tenth same source": simulated(1_500, rng, 0.1),
        "20": simulated(20, rng),
    }
    record(
        __file__,
        "Algorithms: likelihood ratios beside lir",
        "Simulated ratios, through `load` and `measures`. A gap is the largest at any point of the curves.",
        table([row(name, python, *case) for name, case in cases.items()]),
    )


if __name__ == "__main__":
    main(*sys.argv[1:])

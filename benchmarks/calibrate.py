"""The calibration sampler against JAGS and PyMC with nutpie, and its cost as examiners are added."""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

import peritus
from benchmarks.record import record, table
from peritus.estimation.calibration.arrangement import ArrangedTrials
from peritus.estimation.calibration.chain import Chain
from peritus.estimation.calibration.fit import model_of
from peritus.estimation.calibration.priors import priors_named
from peritus.estimation.single_answer import without_single_answers
from peritus.inference.sampling.diagnostics import rhat_and_ess
from peritus.inference.sampling.runner import sample
from tests.published import load_published

PEERS = Path(__file__).parent
SHARED = Path(__file__).resolve().parents[2] / "shared"


def ours(study, known, priors):
    """A default run on one core: arranging the study, warm-up, sampling and diagnostics."""
    began = time.process_time()
    posterior = sample(model_of(ArrangedTrials.of(study, truth_known=known), priors), jobs=1)
    seconds = time.process_time() - began
    watched = pl.col("parameter").str.contains(r"^(delta|criterion|tau|frequency)\[")
    return posterior.diagnostics.filter(watched)["ess"].min(), seconds


def write_trials(study, path):
    columns = {"unit": study.examiner.codes, "item": study.item.codes, "group": study.group.codes}
    pl.DataFrame(
        columns | {"response": study.response / study.top, "truth": study.truth / study.top}
    ).write_csv(path)


def theirs(command, folder, truths, warmup, draws):
    arguments = [folder / "trials.csv", truths, str(warmup), str(draws), folder / "draws.csv"]
    alone = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    run = subprocess.run([*command, *arguments], check=True, stdout=subprocess.PIPE, text=True, env=alone)
    values = np.loadtxt(folder / "draws.csv", delimiter=",", skiprows=1)
    return rhat_and_ess(values[None])[1].min(), float(run.stdout.split()[-1])


def against_peers(study, peer_python):
    peers = [("JAGS", ["Rscript", PEERS / "calibrate_jags.R"], "paper", 200, 1000, 100)]
    if peer_python:
        peers.append(
            ("PyMC with nutpie", [peer_python, PEERS / "calibrate_pymc.py"], "default", 300, 600, 30)
        )
    with tempfile.TemporaryDirectory() as name:
        write_trials(study, Path(name) / "trials.csv")
        for peer, command, priors, warmup, draws, target in peers:
            for truths in ("known", "unknown"):
                ess, seconds = ours(study, truths == "known", priors)
                peer_ess, peer_seconds = theirs(command, Path(name), truths, warmup, draws)
                yield {
                    "Peer": peer,
                    "Priors": priors,
                    "Truth": truths,
                    "Peritus": f"{ess:,.0f} in {seconds:.2f} s = {ess / seconds:,.0f}/s",
                    "The peer": f"{peer_ess:,.0f} in {peer_seconds:.1f} s = {peer_ess / peer_seconds:.2f}/s",
                    "Ratio": f"{ess / seconds / (peer_ess / peer_seconds):,.0f}",
                    "Target": f"at least {target}",
                }


def time_per_draw(study, copies, known):
    """Seconds for a draw, with each examiner copied so many times. The best of five batches."""
    trials = {
        "item": study.item.codes,
        "group": study.group.codes,
        "response": study.response,
        "truth": study.truth,
    }
    frames = (pl.DataFrame(trials | {"examiner": study.examiner.codes + 1000 * c}) for c in range(copies))
    arranged = ArrangedTrials.of(
        peritus.load(pl.concat(frames), kind="estimation", scale=(0, 100)), truth_known=known
    )
    model = model_of(arranged, "default")
    chain = Chain(arranged, priors_named("default", truth_known=known), np.random.default_rng(0))
    rows = np.empty((600 // copies + 30, sum(len(labels) for _, labels in model.layout.values())), np.float32)
    chain(rows, model.thin, True)
    seconds = []
    for _ in range(5):
        began = time.process_time()
        chain(rows, model.thin, False)
        seconds.append((time.process_time() - began) / len(rows))
    return min(seconds)


def scaling(study):
    count = len(study.examiner)
    for known in (True, False):
        one, ten = (time_per_draw(study, copies, known) for copies in (1, 10))
        yield {
            "Truth": "known" if known else "unknown",
            f"{count} examiners": f"{one * 1e3:.2f} ms",
            f"{10 * count} examiners": f"{ten * 1e3:.2f} ms",
            "Ratio": f"{ten / one:.1f}",
            "Target": "at most 12",
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", help="a Python that has PyMC and nutpie; without it, JAGS alone")
    peer_python = parser.parse_args().peer_python
    study, _ = without_single_answers(load_published(SHARED, "martire2018.csv").scored())
    for known in (True, False):
        sample(model_of(ArrangedTrials.of(study, truth_known=known), "default"), draws=10)
    record(
        __file__,
        "Speed of the calibration model",
        "The lowest bulk effective sample size over examiner and item parameters on `martire2018.csv`, per "
        "second of CPU time on one core. Warm-up is included and compiling is not, on both sides. Peritus "
        "makes its default run, diagnostics included. Each peer runs one chain (JAGS 200 + 1,000 draws, "
        "nutpie 300 + 600), which is too short for a precise figure where its effective sample size is "
        "small.",
        table(list(against_peers(study, peer_python))),
        "Time for one draw of one chain, as examiners are added:",
        table(list(scaling(study))),
    )


if __name__ == "__main__":
    main()

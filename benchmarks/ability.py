"""The ability sampler against NumPyro and PyMC with nutpie, on the same model and study."""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.record import record, table
from peritus.analyses.cells import Cells
from peritus.comparison.ability.fitting import fit
from peritus.inference.sampling.diagnostics import rhat_and_ess
from tests.published import load_published

PEERS = {"NumPyro": "benchmarks.ability_numpyro", "PyMC with nutpie": "benchmarks.ability_pymc"}
SHARED = Path(__file__).resolve().parents[2] / "shared"
WARMUP, DRAWS = 400, 2000
ONE_CORE = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "XLA_FLAGS": "--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1",
}


def ours(study, **options):
    began, cells = time.process_time(), Cells.of(study)
    return fit(study, cells.layout, cells.names, jobs=1, **options), time.process_time() - began


def theirs(python, script, trials, limit):
    """A peer's draws, shaped (chain, draw, quantity), and its CPU seconds."""
    with tempfile.TemporaryDirectory() as name:
        source, target = Path(name, "trials.csv"), Path(name, "draws.npy")
        pl.DataFrame(trials._asdict()).write_csv(source)
        command = [python, "-m", script, source, str(WARMUP), str(DRAWS), target]
        run = subprocess.run(
            command, check=True, stdout=subprocess.PIPE, env=os.environ | ONE_CORE, timeout=limit
        )
        return np.load(target)[None], float(run.stdout.split()[-1])


def moments(values):
    """Each quantity's mean, SD and effective sample size."""
    return (
        values.mean(axis=(0, 1), dtype=float),
        values.std(axis=(0, 1), dtype=float),
        rhat_and_ess(values)[1],
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", required=True, help="a Python that has NumPyro, PyMC and nutpie")
    parser.add_argument("--limit", type=float, default=140, help="the seconds that each peer may take")
    options = parser.parse_args()
    study = load_published(SHARED, "ulery2011.csv").scored()
    ours(study, draws=10)
    fitted, seconds = ours(study)
    posterior = fitted.posterior
    mean, sd, ess = moments(np.concatenate([each.values for each in posterior.draws.values()], axis=2))
    speeds, agreement = [], []
    for peer, script in PEERS.items():
        values, peer_seconds = theirs(options.peer_python, script, fitted.arranged.trials, options.limit)
        peer_mean, peer_sd, peer_ess = moments(values)
        rate, z = (
            peer_ess.min() / peer_seconds,
            (mean - peer_mean) / np.sqrt(sd**2 / ess + peer_sd**2 / peer_ess),
        )
        speeds.append(
            {
                "Peer": peer,
                "Peritus": f"{ess.min():,.0f} in {seconds:.1f} s = {ess.min() / seconds:,.0f}/s",
                "The peer": f"{peer_ess.min():,.0f} in {peer_seconds:.1f} s = {rate:.1f}/s",
                "Ratio": f"{ess.min() / seconds / rate:.1f}",
                "Target": "at least 10",
            }
        )
        agreement.append(
            {
                "Peer": peer,
                "Root mean square (about 1)": f"{np.sqrt(np.mean(z**2)):.2f}",
                "Largest (below 4.5)": f"{abs(z).max():.2f}",
                "Median ratio of SDs (about 1)": f"{np.median(sd / peer_sd):.3f}",
            }
        )
    record(
        __file__,
        "Speed of the ability model",
        f"The lowest bulk effective sample size over all {len(ess):,} parameters on `ulery2011.csv`, per "
        "second of CPU time on one core. Warm-up is included and compiling is not, on both sides. Peritus "
        "makes its default run, diagnostics included. It "
        f"{'did not converge' if posterior.cautions else 'converged'}, with a highest R-hat of "
        f"{posterior.diagnostics['rhat'].max():.3f}. Each peer runs one chain of {WARMUP} + {DRAWS:,} "
        "draws, parametrised for NUTS in `benchmarks/ability_peer_model.py`.",
        table(speeds),
        "Differences between the posterior means, in Monte Carlo standard errors:",
        table(agreement),
    )


if __name__ == "__main__":
    main()

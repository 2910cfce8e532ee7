import signal
import threading

import numpy as np
import pytest

from peritus.draws import Variable
from peritus.inference.sampling import runner
from peritus.inference.sampling.runner import Model, sample
from peritus.inference.sampling.steps import blocks_around, decide, learn, propose
from peritus.progress import watched_by
from tests.refusals import refused

LAYOUT = {"x": ("side", ("left", "right"))}


def autoregression(memory, **options):
    """Two standard normals that forget where they were at a known rate."""

    def start(rng):
        x = rng.normal(size=2)

        def advance(rows, thin, tuning):
            for row in rows:
                x[:] = memory**thin * x + np.sqrt(1 - memory ** (2 * thin)) * rng.normal(size=2)
                row[:] = x

        return advance

    return Model(start, LAYOUT, **options)


def test_a_slow_chain_runs_longer_in_the_same_memory():
    quick, slow = sample(autoregression(0)), sample(autoregression(0.93))
    assert quick.sweeps == 1500 < slow.sweeps
    assert slow.draws["x"].values.shape == quick.draws["x"].values.shape == (4, 1000, 2)
    assert slow.diagnostics["parameter"].to_list() == ["x[left]", "x[right]"]
    assert slow.diagnostics["rhat"].max() <= 1.01
    assert slow.diagnostics["ess"].min() >= 400
    assert not slow.cautions


def test_reaching_the_cap_is_urgent(monkeypatch):
    monkeypatch.setattr(runner, "HIGHEST_RHAT", 0.5)
    posterior = sample(autoregression(0))
    assert posterior.sweeps == 500 + 1000 * 2**runner.MOST_DOUBLINGS
    assert [(caution.code, caution.urgent) for caution in posterior.cautions] == [("not_converged", True)]


def test_a_run_that_cannot_settle_by_the_cap_stops_early():
    posterior = sample(autoregression(0.99999))
    assert posterior.sweeps == 500 + 4000
    assert posterior.cautions[0].urgent


def test_a_derived_quantity_must_converge_too():
    def derive(draws):
        return {"apart": Variable(draws["x"].values + np.arange(4)[:, None, None], *LAYOUT["x"])}

    assert "apart[" in sample(autoregression(0, derive=derive), draws=1000).cautions[0].message
    unreported = sample(autoregression(0, derive=derive, reported=["x"]))
    assert (list(unreported.draws), unreported.cautions) == (["x"], ())


def test_draws_fixes_the_length():
    posterior = sample(autoregression(0), draws=25)
    assert posterior.draws["x"].values.shape == (4, 25, 2)
    assert "`draws=25`" in posterior.cautions[0].message


def test_the_seed_decides_the_draws_and_jobs_do_not():
    one, three, other = (
        sample(autoregression(0.5), draws=50, seed=seed, jobs=jobs).draws["x"].values
        for seed, jobs in [(1, 1), (1, 3), (2, 1)]
    )
    assert (one == three).all()
    assert (one != other).all()
    assert (one[0] != one[1]).all()


def test_progress_reaches_its_total():
    seen = []
    with watched_by(lambda *report: seen.append(report)):
        sample(autoregression(0), draws=100, task="Trying")
    assert (seen[0], seen[-1]) == (("Trying", 0, 2400), ("Trying", 2400, 2400))


def test_ctrl_c_stops_every_thread():
    def interrupt(task, done, total):
        if done:
            signal.raise_signal(signal.SIGINT)

    before = set(threading.enumerate())
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with watched_by(interrupt), pytest.raises(KeyboardInterrupt):
        sample(autoregression(0, warmup=10**12))
    signal.signal(signal.SIGINT, handler)
    assert set(threading.enumerate()) <= before


def test_too_many_draws_are_refused():
    with refused("--draws"):
        sample(autoregression(0), draws=10**10)


def test_walks_and_leaps_sample_a_skewed_correlated_density():
    """The first coordinate is the log of an Exponential(1); the second is that plus Normal(0, 0.1)."""

    def log_density(x):
        return x[:, 0] - np.exp(np.minimum(x[:, 0], 50)) - (x[:, 1] - x[:, 0]) ** 2 / 0.02

    rng = np.random.default_rng(0)
    x = rng.normal(size=(1000, 2))
    blocks = blocks_around(x, 1.0)
    for sweep in range(500):
        for leap in (True, False):
            propose(rng, blocks, x, leap)
            blocks.log_ratio[:] += log_density(blocks.proposal) - log_density(x)
            decide(rng, blocks, x)
        if sweep < 400:
            learn(blocks, x, False, sweep)
    # The blocks are independent, so each mean is allowed four standard errors.
    for values, mean in [(x[:, 0], -np.euler_gamma), (np.exp(x[:, 0]), 1), ((x[:, 1] - x[:, 0]) ** 2, 0.01)]:
        assert abs(values.mean() - mean) < 4 * values.std() / np.sqrt(len(x))

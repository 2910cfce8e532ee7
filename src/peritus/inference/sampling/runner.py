"""Runs four chains of any model until their draws can be trusted."""

import os
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from peritus.draws import Draws, Variable
from peritus.inference.sampling.diagnostics import diagnose
from peritus.mentions import add, option
from peritus.problems import InputError
from peritus.progress import report_progress
from peritus.result import Caution

CHAINS = 4
HIGHEST_RHAT = 1.01
LOWEST_ESS = 400
MOST_DOUBLINGS = 4
MOST_BYTES = 4e9
_BATCH_SECONDS = 0.05

Rows = NDArray[np.float32]
Advance = Callable[[Rows, int, bool], None]
"""`advance(rows, thin, tuning)`: for each row, make `thin` sweeps and then write the chain's state in it."""


@dataclass(frozen=True)
class Model:
    """All that the runner knows of a model."""

    start: Callable[[np.random.Generator], Advance]
    """Makes a chain from a scattered start. The chain counts its own sweeps and uses no other randomness."""
    layout: Mapping[str, tuple[str, Sequence[str]]]
    """For each variable, in the order of a row: its dimension and its labels."""
    derive: Callable[[Draws], Mapping[str, Variable]] | None = None
    """Further reported quantities, such as contrasts. They too must converge."""
    reported: Sequence[str] | None = None
    """The variables that are reported, and so checked and returned. By default, all."""
    warmup: int = 500
    thin: int = 1
    """Sweeps to a kept draw, at first."""


@dataclass(frozen=True)
class Posterior:
    draws: Draws
    diagnostics: pl.DataFrame
    cautions: tuple[Caution, ...]
    method: str
    """A sentence for a methods paragraph. It cites vehtari2021."""
    sweeps: int
    """In each chain, warm-up included."""


def sample(
    model: Model, *, draws: int | None = None, seed: int = 0, jobs: int | None = None, task: str = "Sampling"
) -> Posterior:
    """Keep `draws` draws from each chain or, by default, run until every quantity has converged.

    A run that has not converged doubles its length and keeps every second draw, so memory does not grow.
    """
    kept = _room_for(model, draws)
    length, thin = kept.shape[1], model.thin
    with _Chains(model, seed, jobs, task) as chains:
        chains.run(kept, thin, model.warmup)
        for doublings in range(MOST_DOUBLINGS + 1):
            named = _named(model, kept)
            diagnostics = diagnose(named, chains.threads.map)
            unsettled = _unsettled(diagnostics)
            if unsettled.is_empty() or draws is not None or _out_of_reach(diagnostics, doublings):
                break
            for chain in kept:
                chain[: length // 2] = chain[1::2]
            thin *= 2
            chains.run(kept[:, length // 2 :], thin)
    method = (
        f"{CHAINS} Markov chains each made {model.warmup:,} warm-up sweeps and {length * thin:,} more, of "
        f"which {length:,} were kept (seed {seed}); the highest rank-normalised split R-hat was "
        f"{diagnostics['rhat'].to_numpy().max():.3f} and the lowest bulk effective sample size "
        f"{diagnostics['ess'].to_numpy().min():,.0f} (Vehtari et al., 2021)."
    )
    cautions = (
        ()
        if unsettled.is_empty()
        else (_caution(unsettled, len(diagnostics), draws, length * thin // model.thin),)
    )
    return Posterior(named, diagnostics, cautions, method, model.warmup + length * thin)


def _room_for(model: Model, draws: int | None) -> Rows:
    """Room for the kept draws: by default 1,000 a chain, or 600 where that would pass 200 MB."""
    width = sum(len(labels) for _, labels in model.layout.values())
    each = CHAINS * width * np.dtype(np.float32).itemsize
    length = draws or (1000 if 1000 * each < 2e8 else 600)
    if length * each > MOST_BYTES:
        raise InputError(
            f"{length:,} draws a chain of {width:,} quantities would need {length * each / 1e9:,.1f} GB, "
            f"and the limit is {MOST_BYTES / 1e9:g} GB. Ask for at most "
            f"{option('draws', int(MOST_BYTES // each))}.",
            option="draws",
        )
    return np.empty((CHAINS, length, width), dtype=np.float32)


def _named(model: Model, kept: Rows) -> Draws:
    named, first = Draws(), 0
    for name, (dimension, labels) in model.layout.items():
        named[name] = Variable(kept[:, :, first : first + len(labels)], dimension, tuple(labels))
        first += len(labels)
    if model.derive is not None:
        named.update(model.derive(named))
    return Draws({name: named[name] for name in model.reported or named})


def _unsettled(diagnostics: pl.DataFrame) -> pl.DataFrame:
    rhat, ess = diagnostics["rhat"].to_numpy(), diagnostics["ess"].to_numpy()
    return diagnostics.filter(~((rhat <= HIGHEST_RHAT) & (ess >= LOWEST_ESS)))


def _out_of_reach(diagnostics: pl.DataFrame, doublings: int) -> bool:
    """Whether the run is at its cap or, after two doublings, could not get half its target by then."""
    left = MOST_DOUBLINGS - doublings
    return left == 0 or (doublings > 1 and diagnostics["ess"].to_numpy().min() * 2**left < LOWEST_ESS / 2)


def _caution(unsettled: pl.DataFrame, total: int, draws: int | None, as_long: int) -> Caution:
    """`as_long` is the number of draws that would make a run as long as this one."""
    name, rhat, ess = unsettled.sort("rhat", descending=True).row(0)
    if draws is None:
        stop, remedy = "reached its limit", f"For a longer run, {add('draws', 2 * as_long)}."
    else:
        stop, remedy = (
            f"stopped at {option('draws', draws)}",
            f"Raise {option('draws')}, or leave it out to run until it settles.",
        )
    message = (
        f"Do not rely on these numbers yet: the simulation behind them {stop} before it had settled for "
        f"{len(unsettled):,} of {total:,} quantities. The worst is {name}, with R-hat {rhat:.3f} (should be "
        f"at most {HIGHEST_RHAT}) and {ess:,.0f} effective draws (should be at least {LOWEST_ESS}). {remedy}"
    )
    return Caution("not_converged", message, urgent=True)


class _Chains:
    """The chains on their threads. Each has its own random stream, so the number of threads changes nothing.

    They work in short batches, and stop after the one in hand when the block is left, as on Ctrl-C.
    """

    def __init__(self, model: Model, seed: int, jobs: int | None, task: str) -> None:
        self.advances = [model.start(rng) for rng in np.random.default_rng(seed).spawn(CHAINS)]
        self.threads = ThreadPoolExecutor(min(CHAINS, jobs or os.cpu_count() or 1))
        self.stopping = threading.Event()
        self.done = [0] * CHAINS
        self.task = task

    def __enter__(self) -> "_Chains":
        return self

    def __exit__(self, *_: object) -> None:
        self.stopping.set()
        self.threads.shutdown(cancel_futures=True)

    def run(self, kept: Rows, thin: int, warmup: int = 0) -> None:
        """Warm each chain up, then fill its rows of `kept`."""
        total = sum(self.done) + CHAINS * (warmup + kept.shape[1] * thin)
        report_progress(self.task, sum(self.done), total)
        # No rows, so no sweep: this compiles the kernels on the one thread that Ctrl-C can interrupt.
        self.advances[0](kept[0, :0], thin, False)
        pending = {self.threads.submit(self._run, c, kept[c], thin, warmup) for c in range(CHAINS)}
        while pending:
            finished, pending = wait(pending, timeout=0.1, return_when=FIRST_EXCEPTION)
            for future in finished:
                future.result()
            report_progress(self.task, sum(self.done), total)

    def _run(self, chain: int, rows: Rows, thin: int, warmup: int) -> None:
        while warmup > 0 and not self.stopping.is_set():
            self._fill(chain, rows[:warmup], 1, tuning=True)
            warmup -= len(rows)
        self._fill(chain, rows, thin, tuning=False)

    def _fill(self, chain: int, rows: Rows, thin: int, *, tuning: bool) -> None:
        size = 1
        while len(rows) and not self.stopping.is_set():
            batch, rows = rows[:size], rows[size:]
            began = time.perf_counter()
            self.advances[chain](batch, thin, tuning)
            self.done[chain] += len(batch) * thin
            if time.perf_counter() - began < _BATCH_SECONDS:
                size *= 2

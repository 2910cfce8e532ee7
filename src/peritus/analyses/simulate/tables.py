"""Running a scenario's experiments, and the tables that sum them up."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np
import polars as pl
from scipy.special import stdtr

from peritus.analyses.simulate import ANALYSIS
from peritus.arrays import Floats
from peritus.comparison.counts import ratio
from peritus.comparison.measures import AVERAGED, OF_GROUPS
from peritus.planning.experiments import Setting, run_batch
from peritus.planning.summaries import Medians, Moments
from peritus.planning.workers import Workers

KEPT = 500
"""How many of each step's experiments are kept whole, for the figures. The summaries cover them all."""

Batch = tuple[Floats, Floats, Floats]


def simulated_tables(
    settings: Mapping[float, Setting], experiments: int, level: float, seed: int, workers: Workers
) -> dict[str, pl.DataFrame]:
    """Every step starts from the same random numbers, so that chance does not blur the trend."""
    # First, since it fills each setting's cached properties, which then go to the workers with it.
    described = [_settings(setting) for setting in settings.values()]
    runs = [
        (sum(each.examiners) * (each.trials + 100), each.batch, partial(run_batch, each, seed))
        for each in settings.values()
    ]
    results = workers.in_batches(runs, experiments, "Simulating")
    parts = [
        _of_step(setting, batches, experiments, level) | {"settings": own}
        for setting, batches, own in zip(settings.values(), results, described, strict=True)
    ]
    return {
        name: pl.concat(
            part[name].select(pl.lit(step).alias("step"), pl.all())
            for step, part in zip(settings, parts, strict=True)
        )
        for name in ANALYSIS.tables
    }


def _of_step(
    setting: Setting, results: Iterator[Batch], experiments: int, level: float
) -> dict[str, pl.DataFrame]:
    groups, tested = setting.groups, AVERAGED if setting.compared else ()
    moments, medians = Moments(len(groups), len(OF_GROUPS)), Medians(len(tested))
    significant, defined = np.zeros((2, len(tested)))
    kept, room = [], KEPT
    for estimates, t, p in results:
        moments.add(estimates)
        medians.add(t)
        significant += (p < 1 - level).sum(axis=0)
        defined += np.isfinite(p).sum(axis=0)
        if room:
            kept.append(estimates[:room])
            room -= len(kept[-1])
    whole = np.concatenate(kept)
    first, second = (groups[group] for group in setting.compared or (0, 0))
    return {
        "summary": _combinations(group=groups, measure=OF_GROUPS).with_columns(
            mean=moments.mean.ravel(),
            sd=moments.sd.ravel(),
            error=moments.error.ravel(),
            undefined=(experiments - moments.n.ravel()).astype(np.int64),
        ),
        "tests": _combinations(first=[first], second=[second], measure=tested).with_columns(
            median_t=medians.median,
            p=2 * stdtr(setting.df, -np.abs(medians.median)),
            significant=ratio(significant, defined),
            undefined=(experiments - defined).astype(np.int64),
        ),
        "experiments": _combinations(experiment=range(1, len(whole) + 1), group=groups).hstack(
            pl.DataFrame(whole.reshape(-1, len(OF_GROUPS)), list(OF_GROUPS), orient="row")
        ),
    }


def _combinations(**columns: Sequence[str] | range) -> pl.DataFrame:
    """Every combination of the columns' values, the last varying fastest."""
    places = np.indices([len(values) for values in columns.values()])
    return pl.DataFrame(
        pl.Series(name, values, None if len(values) else pl.String).gather(place.ravel())
        for (name, values), place in zip(columns.items(), places, strict=True)
    )


def _settings(setting: Setting) -> pl.DataFrame:
    """What each group was really given, after any limit was met."""
    ratings, easy = setting.moved, setting.group_easy
    shares = np.array([setting.different_trials, setting.same_trials]) - np.outer(easy, [1, 0])
    undecided = (ratings.chances * np.equal(setting.group_sides, 0)[:, None]).sum(axis=-1)
    return pl.DataFrame(
        {
            "group": setting.groups,
            "examiners": setting.examiners,
            "same_trials": setting.same_trials,
            "different_trials": setting.different_trials,
            "easy_trials": easy,
            "same_mean": ratings.mean[:, 1],
            "same_sd": ratings.used_sd[:, 1],
            "different_mean": ratings.mean[:, 0],
            "different_sd": ratings.used_sd[:, 0],
            "inconclusive": (undecided * shares).sum(axis=-1) / setting.trials,
        }
    )

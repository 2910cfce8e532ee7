"""Running a scenario's experiments, and the tables that sum them up."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import islice

import numpy as np
import polars as pl
from scipy.special import stdtr

from peritus.arrays import Floats
from peritus.comparison.counts import ratio
from peritus.comparison.measures import AVERAGED, OF_GROUPS
from peritus.planning.experiments import Setting, run_batch
from peritus.planning.tallies import Medians, Moments, batches
from peritus.planning.workers import Workers

KEPT = 500
"""How many of each step's experiments are kept whole, for the figures. The summaries cover them all."""

Batch = tuple[Floats, Floats, Floats]


def simulated_tables(
    settings: Mapping[float, Setting], experiments: int, level: float, seed: int, workers: Workers
) -> dict[str, pl.DataFrame]:
    """Every step starts from the same random numbers, so that chance does not blur the trend."""
    cost = {step: sum(each.examiners) * (each.trials + 100) for step, each in settings.items()}
    tasks = (
        (cost[step] * size, partial(run_batch, setting.recipe, seed, batch, size))
        for step, setting in settings.items()
        for batch, size in batches(experiments, setting.recipe.batch)
    )
    results = workers.run(tasks, experiments * sum(cost.values()), "Simulating")
    parts = []
    for step, setting in settings.items():
        tables = _of_step(
            setting, islice(results, -(-experiments // setting.recipe.batch)), experiments, level
        )
        parts.append(
            {name: table.select(pl.lit(step).alias("step"), pl.all()) for name, table in tables.items()}
        )
    return {name: pl.concat(part[name] for part in parts) for name in parts[0]}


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
        "summary": _crossed(group=groups, measure=OF_GROUPS).with_columns(
            mean=moments.mean.ravel(),
            sd=moments.sd.ravel(),
            error=moments.error.ravel(),
            undefined=(experiments - moments.n.ravel()).astype(np.int64),
        ),
        "tests": _crossed(first=[first], second=[second], measure=tested).with_columns(
            median_t=medians.median,
            p=2 * stdtr(setting.df, -np.abs(medians.median)),
            significant=ratio(significant, defined),
            undefined=(experiments - defined).astype(np.int64),
        ),
        "settings": _settings(setting),
        "experiments": _crossed(experiment=range(1, len(whole) + 1), group=groups).hstack(
            pl.DataFrame(whole.reshape(-1, len(OF_GROUPS)), list(OF_GROUPS), orient="row")
        ),
    }


def _crossed(**columns: Sequence[str] | range) -> pl.DataFrame:
    """Every combination of the columns' values, the last varying fastest."""
    places = np.indices([len(values) for values in columns.values()])
    return pl.DataFrame(
        pl.Series(name, values, None if len(values) else pl.String).gather(place.ravel())
        for (name, values), place in zip(columns.items(), places, strict=True)
    )


def _settings(setting: Setting) -> pl.DataFrame:
    """What each group was really given, after any limit was met."""
    recipe, ratings = setting.recipe, setting.moved
    shares = np.array(recipe.trials) - np.outer(recipe.easy, [1, 0])
    undecided = (recipe.chances * np.equal(recipe.sides, 0)[:, None]).sum(axis=-1)
    return pl.DataFrame(
        {
            "group": setting.groups,
            "examiners": setting.examiners,
            "same_trials": recipe.trials[1],
            "different_trials": recipe.trials[0],
            "easy_trials": recipe.easy,
            "same_mean": ratings.mean[:, 1],
            "same_sd": ratings.used_sd[:, 1],
            "different_mean": ratings.mean[:, 0],
            "different_sd": ratings.used_sd[:, 0],
            "inconclusive": (undecided * shares).sum(axis=-1) / setting.trials,
        }
    )

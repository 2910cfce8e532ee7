"""Small simulated results of every analysis, which between them hold every figure."""

from functools import cache

import numpy as np
import polars as pl

import peritus
from peritus.analyses.demo import simulated_estimation
from tests.banks import bank_frame
from tests.trials import comparison_trials, factorial_trials, varied_trials

LONG = "Whorls and Loops Compared Under Magnification By Day and Night"


def _named(frame, long, *columns):
    """With `long`, each label in these columns has about 60 characters."""
    return frame.with_columns(pl.format(f"{LONG} {{}}", each).alias(each) for each in columns if long)


def _trials(*sizes, **options):
    return comparison_trials(*sizes, **options).with_columns(group="unit " + pl.col("group"))


def _ratings(long, **options):
    frame = _trials(4, 16)
    time = np.random.default_rng(0).lognormal(2, 0.3, len(frame))
    frame = frame.with_columns(response=(pl.col("response") - 1) * 5 // 12 + 1, response_time=time)
    return peritus.load(_named(frame, long, "examiner", "group", "item"), scale="1..5", **options)


def _with_algorithm(long):
    items = _named(pl.DataFrame({"item": map(str, range(16))}), long, "item")
    ratios = pl.Series(LONG if long else "AFIS", np.arange(16) % 2 - 0.5 + np.sin(np.arange(16) ** 2))
    return _ratings(long, algorithm=items.with_columns(ratios), algorithm_scale="log10")


def _conclusions(long, groups=2):
    words = [f"{LONG * long} {each}".strip() for each in ("exclusion", "inconclusive", "identification")]
    frame = _trials(4, 16, skill=np.linspace(2, 0.8, groups))
    frame = frame.with_columns(((pl.col("response") - 1) // 4).replace_strict(range(3), words))
    return peritus.load(_named(frame, long, "examiner", "group", "item"), scale=words, inconclusive=words[1])


def _estimates(long, events=False):
    frame = simulated_estimation().filter(pl.col("examiner").rank("dense") % 5 == 0)
    frame = frame.select("examiner", "group", "item", "truth", "response")
    frame = frame.with_columns(truth=100 * (pl.col("truth") > 40)) if events else frame
    return peritus.load(_named(frame, long, "examiner", "group", "item"), kind="estimation", scale=(0, 100))


def _rounds(long):
    frame = _named(bank_frame(6, 36, rounds=3), long, "examiner", "item", "round")
    return peritus.load(frame, round="round")


def _factorial(long):
    frame = _named(factorial_trials(3), long, "group", "view", "material")
    return peritus.load(frame, scale="1..12", factors="group,view,material")


def _levels(long):
    frame = _trials(3, 32).with_columns(view=pl.col("item").cast(int) // 8)
    return peritus.load(_named(frame, long, "group", "view"), scale="1..12", factors="group,view")


def _casework(long):
    frame = _trials(3, 16).drop("truth")
    frame = frame.with_columns((pl.col("response") > 6).replace_strict([False, True], ["exclusion", "match"]))
    return peritus.load(_named(frame, long, "examiner", "group"))


def _listed(long):
    items = pl.DataFrame({"item": range(12), "truth": ["same", "different"] * 6})
    return peritus.design(items, groups={LONG * long + "a": 2, LONG * long + "b": 2}, trials=8)


def _outcomes(long):
    frame = varied_trials(6, 8).rename({"view": LONG if long else "view"})
    frame = frame.select(frame.columns[2], y="estimate")
    return peritus.bayes_factor(frame, outcome="y", fixed=[frame.columns[0]])


_MAKERS = {
    "measures": lambda long: peritus.measures(_with_algorithm(long)),
    "measures of factors": lambda long: peritus.measures(_factorial(long)),
    "measures of levels": lambda long: peritus.measures(_levels(long)),
    "measures of estimates": lambda long: peritus.measures(_estimates(long)),
    "errors": lambda long: peritus.errors(_conclusions(long)),
    "errors of many": lambda long: peritus.errors(_conclusions(long, 5)),
    "teams": lambda long: peritus.teams(_ratings(long), sizes=(1, 2, 3)),
    "teams in casework": lambda long: peritus.teams(_casework(long)),
    "ability": lambda long: peritus.ability(_ratings(long), draws=50),
    "calibrate": lambda long: peritus.calibrate(_estimates(long), draws=50),
    "calibrate of events": lambda long: peritus.calibrate(_estimates(long, events=True)),
    "pool": lambda long: peritus.pool(_ratings(long)),
    "pool of estimates": lambda long: peritus.pool(_estimates(long), methods="mean,median,anchored"),
    "explain": lambda long: peritus.explain(
        peritus.load(
            _named(varied_trials(8, 12).drop("estimate"), long, "view"), scale="1..4", condition="view"
        ),
        terms="view + years",
        random="simple",
    ),
    "combine": lambda long: peritus.combine(_conclusions(long, 5)),
    "track": lambda long: peritus.track(_rounds(long), pass_mark=0.8),
    "assemble": lambda long: peritus.assemble(_rounds(long), trials=10),
    **{
        f"report for {reader}": lambda long, reader=reader: peritus.report(
            _conclusions(long), only="measures,errors", audience=reader, pass_mark=0.7
        )
        for reader in ("researcher", "laboratory", "court")
    },
    "bayes_factor": _outcomes,
    "design": _listed,
    "simulate": lambda _: peritus.simulate(experiments=10),
    "simulate of steps": lambda _: peritus.simulate(sweep="same_sd", steps=[1, 2], experiments=10),
    "power": lambda _: peritus.power(scores=(0.8, 0.7), examiners=(5, 10), trials=(20, 40), experiments=100),
    "power of a mark": lambda _: peritus.power(
        question="pass-mark", pass_mark=0.8, scores=(0.9, 0.7), trials=(20, 40), experiments=100
    ),
}
RESULTS = list(_MAKERS)


@cache
def result_of(name, long=False):
    return _MAKERS[name](long)

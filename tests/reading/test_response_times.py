import numpy as np
import polars as pl
import pytest

import peritus
from peritus.reading.meaning.response_times import unit_in
from tests.refusals import refused, with_flags
from tests.timed import timed_trials

TRIALS = timed_trials()
TIMES = TRIALS["rt"].to_numpy()


def guessing(trials, **options):
    return [d for d in peritus.load(trials, **options).reading.doubts if d.code == "guessing_speed"]


@pytest.mark.parametrize(
    ("header", "unit"),
    [
        *((name, "") for name in ("rt", "response_time", "Reaction Time", "key_resp.rt")),
        *((name, "ms") for name in ("RT_ms", "response_ms", "rtms", "responseTimeMs")),
        ("Response time (s)", "s"),
        ("decision time [min]", "min"),
    ],
)
def test_customary_names_are_recognised_and_only_a_name_gives_the_unit(header, unit):
    study = peritus.load(TRIALS.rename({"rt": header}))
    assert np.array_equal(study.response_time, TIMES) and study.time_unit == unit
    assert peritus.load(TRIALS.rename({"rt": header}), **study.reading.options).time_unit == unit


@pytest.mark.parametrize("header", ["RTs", "rt_min", "items", "time"])
def test_a_lookalike_is_no_unit(header):
    assert unit_in(header) is None


@pytest.mark.parametrize(
    "change",
    [
        {"rt": pl.lit("slow")},
        {"rt": 1.7e9 + pl.col("rt")},
        {"rt": pl.col("rt").sum().over("examiner")},
        {"rt": pl.format("1,{}", pl.col("rt").cast(pl.Int64) % 900 + 100)},
        {"response_time": pl.col("rt") / 1000},
    ],
    ids=["words", "a clock", "a total", "an open mark", "two columns"],
)
def test_a_doubtful_column_is_noted_and_changes_nothing(change):
    study = peritus.load(TRIALS.with_columns(**change))
    assert study.response_time is None and not study.reading.doubts
    assert any(note.startswith("Not used") for note in study.reading.notes)
    assert np.array_equal(study.response, peritus.load(TRIALS.drop("rt")).response)


def test_timeouts_are_unknown_and_counted():
    cells = TRIALS["rt"].cast(pl.String).scatter([0, 1, 2, 3], ["timeout", "0", "-1", None])
    study = peritus.load(TRIALS.with_columns(cells))
    assert np.isnan(study.response_time).sum() == 4 and study.answered.all()
    assert "no time above 0 for 4 answers" in study.reading.notes[-1]


def test_a_declared_column_must_hold_times():
    assert peritus.load(TRIALS, response_time="none").response_time is None
    for name, why in (
        ("rtt", 'Did you mean "rt"'),
        ("response", "another meaning"),
        ("pace", "plain numbers"),
    ):
        with refused(why):
            peritus.load(TRIALS.with_columns(pace=pl.lit("slow")), response_time=name)


@pytest.mark.parametrize("options", [{}, {"covariates": "took"}, {"response_time": "none"}])
def test_times_survive_to_frame(options):
    study = peritus.load(
        TRIALS.rename({"rt": "took"}), **{"response_time": "took", "time_unit": "s"} | options
    )
    again = peritus.load(study.to_frame())
    assert np.array_equal(again.response_time, study.response_time) and again.time_unit == study.time_unit


def test_a_file_without_times_may_be_stacked_with_the_rest():
    first, *others = TRIALS.partition_by("examiner")
    study = peritus.load([first.drop("rt"), *others])
    assert np.isnan(study.response_time[:40]).all() and np.array_equal(study.response_time[40:], TIMES[40:])


@pytest.mark.parametrize(("index", "on"), [(["examiner"], "item"), (["item", "truth"], "examiner")])
def test_wide_files_have_a_column_of_times_for_each(index, on):
    wide = TRIALS.pivot(on, index=index, values=["response", "rt"])
    wide = wide.rename(lambda name: name[3:] + "_ms" if name[:3] == "rt_" else name.removeprefix("response_"))
    key = {"key": TRIALS.select("item", "truth").unique(), "wide": "Q*"} if on == "item" else {"wide": "E*"}
    study = peritus.load(wide, response_time=key["wide"] + "_ms", **key)
    again = peritus.load(study.to_frame())
    assert again.time_unit == "ms"
    assert again.to_frame().sort("examiner", "item")["response_time"].to_list() == TIMES.tolist()


def test_a_fast_guesser_is_named_and_a_fast_expert_is_not():
    assert not guessing(TRIALS)
    fast = pl.col("examiner").is_in(["E1", "E2"])
    answer = pl.when(examiner="E1").then(pl.int_range(pl.len()) // 2 % 2).otherwise("response")
    trials = TRIALS.with_columns(rt=pl.col("rt") / pl.when(fast).then(10).otherwise(1), response=answer)
    (doubt,) = guessing(trials)
    assert "E1" in doubt.message and "E2" not in doubt.message and "--exclude" in with_flags(doubt.message)
    assert peritus.load(trials).reading.doubt_about("E1") is None, "the verdict is not withheld"
    assert not guessing(trials, exclude="accuracy<=0.5")


def test_a_group_with_a_deadline_is_judged_by_its_own_pace():
    hurried = pl.col("examiner") < "E3"
    trials = TRIALS.with_columns(
        group=pl.when(hurried).then(pl.lit("deadline")).otherwise(pl.lit("free")),
        rt=pl.col("rt") / pl.when(hurried).then(9).otherwise(1),
        response=pl.when(hurried)
        .then(pl.Series(np.random.default_rng(0).integers(2, size=320)))
        .otherwise("response"),
    )
    assert not guessing(trials) and guessing(trials, group="none")


def test_seconds_among_milliseconds_are_doubted():
    mixed = TRIALS.with_columns(rt=pl.col("rt") / pl.when(examiner="E3").then(1000).otherwise(1))
    (doubt,) = peritus.load(mixed).reading.doubts
    assert doubt.code == "time_units" and "E3" in doubt.message
    assert peritus.load(mixed, exclude="median_time<300").reading.doubts == (doubt,)


@pytest.mark.parametrize("factors", ["group", "group,orientation,item_type,session"])
def test_the_planted_guesser_alone_is_found(shared, factors):
    (doubt,) = guessing(shared / "data" / "simulated_factorial.csv", scale="1..6", factors=factors)
    assert doubt.message.startswith("1 examiner") and "P49" in doubt.message
    assert "of 122, where the typical examiner took 1," in doubt.message
    assert "in an unstated unit)" in doubt.message

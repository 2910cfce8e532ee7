from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

import peritus
from peritus.cli.main import run
from peritus.server.serve.roster import open_roster
from tests.banks import bank_frame, with_truth
from tests.drawn import points, same_points


def assemble(frame, **options):
    return peritus.assemble(peritus.load(frame), **options)


def names(result):
    return set(result.tables["items"]["item"])


def number(items):
    return np.array([int(each[1:]) for each in items])


def codes(result):
    return {each.code for each in result.cautions}


def test_a_lone_study_gives_a_balanced_test_of_telling_items_in_no_order():
    result = assemble(bank_frame(60, 120), pass_mark=0.85)
    items = result.tables["items"]
    assert items.columns == ["item", "truth"]
    assert (items["truth"] == "same").sum() == 10 == len(items) / 2
    assert number(items["item"]).mean() > 90  # The hardest have even odds.
    assert items["item"].to_list() != sorted(items["item"])
    assert items["truth"].rle().len() > 4
    assert "for new examiners" in result.findings[2] and "not_casework" in codes(result)


def test_the_choice_may_be_among_some_of_the_items():
    frame = bank_frame(30, 60)
    some = [name for name in frame["item"].unique() if number([name]) < 30]
    result = assemble(frame, pass_mark=0.8, trials=10, among=some)
    assert names(result) < set(some) and "30 items not at hand" in result.findings[2]


def test_the_equivalent_mark_is_what_someone_at_the_mark_would_score():
    difficulty = np.linspace(-2, 2, 120)
    result = assemble(bank_frame(200, 120), pass_mark=expit(2 - difficulty).mean())
    mark = result.tables["mark"].row(0, named=True)
    true = expit(2 - difficulty[number(names(result))]).mean()
    # The mean of 20 items with 200 answers each has a standard error of 0.008.
    assert mark["equivalent_mark"] == pytest.approx(true, abs=0.025)
    assert mark["lower"] < mark["equivalent_mark"] < mark["upper"] < mark["pass_mark"]


def test_luck_in_a_bank_of_equal_items_does_not_lower_the_mark():
    frame = bank_frame(20, 200)
    right = np.random.default_rng(0).random(len(frame)) < 0.8
    other = pl.col("truth").replace({"same": "different", "different": "same"})
    result = assemble(
        frame.with_columns(response=pl.when(pl.Series(right)).then("truth").otherwise(other)), pass_mark=0.8
    )
    assert result.tables["mark"]["equivalent_mark"][0] == pytest.approx(0.8, abs=0.03)


@pytest.mark.parametrize("answers", [["same", "different"], ["inconclusive"] * 19 + ["same"]])
def test_tosses_of_a_coin_and_items_on_which_all_hedge_are_passed_over(answers):
    frame, useless = bank_frame(150, 80), [f"i{each:03}" for each in range(16)]
    noise = pl.Series(np.random.default_rng(1).choice(answers, len(frame)))
    frame = frame.with_columns(
        response=pl.when(pl.col("item").is_in(useless)).then(noise).otherwise("response")
    )
    assert len(names(assemble(frame, trials=16)) & set(useless)) <= 1


def test_the_mark_stays_above_chance():
    result = assemble(bank_frame(40, 160, skill=1), pass_mark=0.7)
    assert 0.6 <= result.tables["mark"]["equivalent_mark"][0] < 0.62
    assert "guessing" in codes(result)


def test_flagged_items_and_those_with_no_truth_are_left_out():
    frame = with_truth(with_truth(bank_frame(items=24), "i002", "different"), "i023", None)
    result = assemble(frame, trials=22)
    assert names(result) == {f"i{each:03}" for each in range(23)} - {"i002"}
    assert "1 item whose truth the better examiners contradict and 1 item with no truth" in result.findings[2]


@pytest.mark.parametrize(
    ("options", "rounds"), [({}, {0, 1}), ({"recent": 3}, {0}), ({"recent": 0}, {0, 1, 2, 3})]
)
def test_the_latest_rounds_are_avoided(options, rounds):
    assert set(number(names(assemble(bank_frame(items=120, rounds=4), **options))) % 4) == rounds


def test_only_what_the_candidates_saw_is_avoided():
    frame = bank_frame(items=120, rounds=4).filter((pl.col("examiner") != "E01") | (pl.col("round") < 4))
    result = assemble(frame, candidates="E01")
    assert set(number(names(result)) % 4) == {0, 1, 3}
    assert assemble(frame, **result.options).tables["items"].equals(result.tables["items"])


def test_an_item_that_was_shown_and_not_answered_has_been_seen():
    frame = bank_frame(items=120, rounds=4)
    item = min(names(assemble(frame)))
    shown = frame.filter(item=item, examiner="E01").with_columns(round=pl.lit(4, pl.Int64), response=None)
    assert item not in names(assemble(pl.concat([frame, shown], how="vertical_relaxed")))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"trials": 40}, r"short of 5 same-source items \(it has 15\) and 5 different-source .*`trials=30`"),
        ({"trials": 7}, "must be even"),
        ({"candidates": ["E1"]}, 'names "E1", who is not in'),
        ({"pass_mark": 0.05, "pass_measure": "false_positive"}, "balanced in truth"),
        ({"pass_mark": 1e-6}, "too far from the examiners' mean score"),
    ],
)
def test_what_cannot_be_done_is_explained(options, message):
    with pytest.raises(peritus.InputError, match=message):
        assemble(bank_frame(items=60, rounds=2), **options)


def test_estimates_are_spread_over_the_truths():
    result = assemble(bank_frame(items=100, estimates=True), trials=10, pass_mark=10)
    cuts = np.quantile(result.tables["bank"]["truth"], [0.2, 0.4, 0.6, 0.8])
    assert np.bincount(np.digitize(result.tables["items"]["truth"], cuts)).tolist() == [2] * 5
    assert "a mark of at most" in result.findings[1]


@pytest.mark.parametrize(("people", "skill"), [(1, 2), (2, 2), (8, 50)])
def test_a_bank_that_shows_nothing_still_gives_a_test(people, skill):
    result = assemble(bank_frame(people, 24, skill=skill), trials=10)
    assert len(names(result)) == 10 and "small_bank" in codes(result)
    assert result.tables["mark"].null_count().sum_horizontal()[0] == 0


@settings(max_examples=4, deadline=None, derandomize=True)
@given(st.integers(0, 1000))
def test_the_order_of_rows_changes_nothing(seed):
    frame = bank_frame(seed=seed)
    first, second = (assemble(each) for each in (frame, frame.sample(fraction=1, shuffle=True, seed=seed)))
    assert first.tables["items"].equals(second.tables["items"])


def test_the_bank_is_that_of_track_though_someone_has_changed():
    fallen = (pl.col("examiner") == "E03") & (pl.col("round") > 3)
    frame = bank_frame(items=180, rounds=6).with_columns(
        response=pl.when(fallen).then(pl.lit("same")).otherwise("response")
    )
    tracked = peritus.track(peritus.load(frame)).tables
    assert "declined" in tracked["examiners"]["change"]
    assert assemble(frame).tables["bank"].select(tracked["items"].columns).equals(tracked["items"])


def test_the_figure_draws_the_bank():
    result = assemble(bank_frame(items=90, rounds=3), pass_mark=0.8)
    (axes,), bank = result.plot().axes, result.tables["bank"]
    assert same_points(points(axes), bank.select("score_at_mark", "telling"))
    assert same_points(points(axes, "o"), bank.filter(status="chosen").select("score_at_mark", "telling"))


@pytest.mark.parametrize("kind", ["comparison", "estimation"])
@pytest.mark.parametrize("from_key", [True, False])
def test_the_output_goes_straight_to_design_and_serve(kind, from_key, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = peritus.starter("test", kind=kind)
    key, rng = pl.read_csv("test/items.csv"), np.random.default_rng(0)
    trials = pl.DataFrame({"examiner": list("abcdefgh")}).join(key, how="cross")
    if kind == "comparison":
        response = pl.when(pl.Series(rng.random(96) < 0.75)).then("truth").otherwise(pl.lit("inconclusive"))
    else:
        response = (pl.col("truth") + pl.Series(rng.integers(-9, 10, 96))).clip(0, 100)
    trials = trials.with_columns(response=response, seconds=rng.integers(5, 99, 96))
    (trials.select("examiner", "item", "response") if from_key else trials).write_csv("trials.csv")
    key.write_csv("key.csv")
    assert run(["assemble", "trials.csv", *["--key=key.csv"] * from_key, "--trials=6", "-o", "next.csv"]) == 0
    chosen = pl.read_csv("next.csv")
    assert set(chosen.columns) == set(key.columns)
    assert len(chosen.cast(dict(key.schema)).join(key, on=key.columns)) == 6
    assert run(["design", "--items", "next.csv", "--groups=3", "--lists", "lists.csv"]) == 0
    assert set(pl.read_csv("lists.csv")["item"]) == set(chosen["item"])
    Path("next.csv").replace("test/items.csv")
    Path("lists.csv").replace("test/lists.csv")
    study.write_text(f'lists = "lists.csv"\n{study.read_text(encoding="utf-8")}', encoding="utf-8")
    with open_roster(study, new_secret=False):
        assert set(peritus.export(study)["item"]) == set(chosen["item"])


@pytest.mark.parametrize("prefix", ["Q", ""])
def test_a_later_round_that_uses_the_names_has_the_same_items(prefix):
    place = (pl.col("item").str.slice(1).cast(int) // 4 + 1).cast(str)
    frame = bank_frame(items=80, rounds=4).with_columns(item=pl.lit(prefix) + place)
    test = peritus.assemble(peritus.load(frame, round="round", item="round,item"), trials=10).tables["items"]
    later = frame.select("examiner").unique().join(test, how="cross").with_columns(response="truth", round=5)
    study = peritus.load(pl.concat([frame, later], how="diagonal_relaxed"), round="round", item="round,item")
    bank = peritus.assemble(study).tables["bank"]
    assert len(bank) == 80
    assert set(bank.filter(rounds=2, last_round="5", status="seen lately")["item"]) == set(test["item"])

"""`track` on simulated laboratories, and on the workbook, against what was planted there."""

import json
import re

import numpy as np
import polars as pl
import pytest

import peritus
from peritus.cli.main import run
from peritus.inference.rounds.laboratory import lone_mover
from peritus.inference.rounds.record import Record
from tests.drawn import forest_rows, points, same_points
from tests.refusals import refused
from validation.laboratories import World

HEDGING = World("hedging", items=20, inconclusives=True)


def frame(skill=None, world=HEDGING, seed=0):
    """Round 1 is the earliest. The odd items are same source."""
    rng = np.random.default_rng(seed)
    loss, item, present = world.laboratory(rng, np.full((10, 8), 3.0) if skill is None else skill)
    person, round_, place = np.nonzero(np.broadcast_to(present[..., None], loss.shape))
    loss, item = loss[person, round_, place], item[round_, place]
    columns = {
        "examiner": [f"E{each}" for each in person],
        "round": round_ + 1,
        "item": [f"P{x}x" for x in item],
    }
    if world.estimates:
        truth = np.where(item % 2, 10, 90)
        return pl.DataFrame(
            columns | {"truth": truth, "response": truth + np.where(item % 2, 90, -90) * loss}
        )
    said = (2 * np.where(item % 2, 1 - loss, loss)).astype(int)
    truth, words = np.array(["different", "same"]), np.array(["Exclusion", "Inconclusive", "Identification"])
    return pl.DataFrame(columns | {"truth": truth[item % 2], "response": words[said]})


def track(given, **options):
    return peritus.track(peritus.load(given, round="round", confirm="direction,reused"), **options)


def person(result, name):
    return result.tables["examiners"].filter(examiner=name).row(0, named=True)


def planted():
    skill = np.full((10, 8), 3.3)
    skill[0, 5:], skill[1, :4], skill[2] = 0.2, 0.3, 0.0
    return skill


def test_who_stands_where_and_who_changed_when():
    result = track(frame(planted()), pass_mark="80%")
    found = {
        name: (row := person(result, name))["standing"] + ", " + row["change"]
        for name in ("E0", "E1", "E2", "E3")
    }
    assert list(found.values()) == [
        "falls short, declined",
        "meets, improved",
        "falls short, none shown",
        "meets, none shown",
    ]
    assert (person(result, "E0")["since"], person(result, "E1")["since"], row["since"]) == ("6", "5", None)
    assert "E0 has declined" in result.findings[1]


def test_whoever_missed_the_latest_round_is_named_unless_it_is_a_resit():
    trials, last = frame(), pl.col("round") == 8
    assert "no score" not in track(trials).findings[0]
    missed = trials.filter(~(last & (pl.col("examiner") == "E4")))
    assert "E4 has no score in the latest round (8)" in track(missed, pass_mark=0.8).findings[0]
    assert "no score" not in track(trials.filter(~last | (pl.col("examiner") == "E4"))).findings[0]


def test_the_chart_has_even_rows_and_room_under_each_verdict():
    figure = track(frame(), pass_mark=0.8).plot()
    figure.draw_without_rendering()
    first, second, short = (each.get_window_extent() for each in figure.axes[::4])
    assert second.y0 - short.y1 == pytest.approx(first.y0 - second.y1, abs=1)
    assert figure.axes[0].texts[0].get_window_extent().y0 - first.y1 >= 4 * figure.dpi / 72


def test_a_statement_names_nobody_else():
    people = track(frame(planted()), pass_mark=0.8).tables["examiners"]
    for name, statement in people["examiner", "statement"].rows():
        assert [each for each in people["examiner"] if each in statement] == [name]


def test_scores_and_errors_are_those_of_the_file():
    given = frame()
    result = track(given)
    wrong = pl.col("response") == pl.col("truth").replace(
        {"same": "Exclusion", "different": "Identification"}
    )
    score = (1 - wrong - (pl.col("response") == "Inconclusive") / 2).mean()
    by_hand = (
        given.group_by("examiner", "round").agg(score=score, errors=wrong.sum()).sort("examiner", "round")
    )
    np.testing.assert_allclose(result.tables["history"]["score", "errors"], by_hand["score", "errors"])
    listed = given.with_columns(others=wrong.sum().over("item") - 1).filter(wrong)
    assert sorted(result.tables["errors"]["examiner", "item", "colleagues_wrong"].rows()) == sorted(
        listed["examiner", "item", "others"].rows()
    )


@pytest.mark.parametrize(
    "measure", ["sensitivity", "false_positive", "definitive_false_negative", "inconclusive"]
)
def test_any_share_is_scored_as_measures_scores_it(measure):
    given = frame()
    own = peritus.measures(peritus.load(given.filter(round=1)), pass_mark=0.5, pass_measure=measure).tables[
        "verdicts"
    ]
    history = track(given, pass_measure=measure).tables["history"].filter(round="1")
    np.testing.assert_allclose(history["score"], own["estimate"], atol=1e-12)


def test_a_hard_round_flags_nobody_and_is_allowed_for():
    skill = np.full((10, 8), 3.0)
    skill[:, 7] = -0.5
    result = track(frame(skill), pass_mark=0.75)
    last = result.tables["history"].filter(round="8")
    assert set(result.tables["examiners"]["change"]) == {"none shown"}
    assert last["score"].mean() < 0.7 < 0.8 < last["estimate"].mean()
    assert result.tables["rounds"]["difficulty"].arg_max() == 7
    assert "cannot be told from harder or easier items" in result.findings[-1]


def test_reused_items_show_a_change_in_everybody():
    skill = np.linspace(3.5, 1, 8) * np.ones((10, 1))
    result = track(frame(skill, World("reused", items=20, bank=30, round_sd=0)), pass_mark=0.85)
    assert "laboratory as a whole has declined" in result.findings[-1]
    assert "meets" not in result.tables["examiners"]["standing"]
    assert any(each.urgent for each in result.cautions)


def test_people_join_and_leave():
    given = (
        frame()
        .remove((pl.col("examiner") == "E0") & (pl.col("round") > 3))
        .remove((pl.col("examiner") == "E1") & (pl.col("round") < 8))
    )
    result = track(given, pass_mark=0.7)
    gone, new = person(result, "E0"), person(result, "E1")
    assert (gone["last_round"], gone["current"], new["rounds"], new["p"]) == ("3", False, 1, None)
    assert "of 9 examiners" in result.findings[0]


def test_the_order_of_rows_changes_nothing():
    given = frame(planted())
    first, second = (
        track(each).tables["examiners"] for each in (given, given.sample(fraction=1, shuffle=True, seed=0))
    )
    np.testing.assert_allclose(first["estimate", "lower", "p"], second["estimate", "lower", "p"], atol=1e-4)


def test_estimates():
    skill = np.full((10, 8), 4.0)
    skill[0, 4:] = 0.5
    given = frame(skill, World("estimates", items=20, estimates=True))
    result = peritus.track(peritus.load(given, round="round", scale="0..100"), pass_mark=12)
    assert [(row["standing"], row["change"]) for row in (person(result, "E0"), person(result, "E1"))] == [
        ("falls short", "declined"),
        ("meets", "none shown"),
    ]
    errors = given.select((pl.col("response") - pl.col("truth")).abs())["response"]
    assert len(result.tables["errors"]) == (errors > 2 * errors.mean()).sum()


def test_training_may_be_given_in_three_ways():
    given = frame(planted())
    ways = [{"trained": "e1", "trained_after": 4}, {"trained": "E1=4"}, {"trained": {"E1": 4}}]
    first, *others = (track(given, **each) for each in ways)
    assert all(each.tables["training"].equals(first.tables["training"]) for each in others)
    assert first.tables["training"]["lower"][0] > 0
    assert first.tables["history"].filter("trained")["round"].to_list() == ["5", "6", "7", "8"]


def test_training_everybody_at_once_cannot_be_judged():
    result = track(frame(), trained=[f"E{at}" for at in range(10)], trained_after="4")
    assert result.tables["training"]["estimate"].to_list() == [None]
    assert any("cannot tell whether training helped" in each for each in result.findings)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"trained": "E1"}, "--trained-after is missing"),
        ({"trained_after": 4}, "--trained is missing"),
        ({"trained": "Ann=4"}, '"Ann", but the examiners are'),
        ({"trained": "E1=2031"}, '"2031", but the rounds are'),
        ({"pass_measure": "auc", "pass_mark": 0.8}, "cannot be auc over rounds"),
    ],
)
def test_refusals(options, cause):
    with refused(cause):
        track(frame(), **options)


@pytest.mark.parametrize(
    "kept",
    [
        pl.col("round") == 1,
        pl.col("round") < 3,
        pl.col("examiner") == "E0",
        pl.col("examiner") < "E2",
        pl.col("item") == "P1x",
    ],
    ids=["one round", "two rounds", "one person", "two people", "one item"],
)
@pytest.mark.parametrize("skill", [3.0, 40.0], ids=["usual", "perfect"])
def test_slight_records_have_a_page(kept, skill, tmp_path):
    result = track(frame(np.full((10, 8), skill)).filter(kept), pass_mark=0.8, trained="E0=1")
    assert result.tables["examiners"].select(pl.col("estimate").is_between("lower", "upper").all()).item()
    assert set(result.tables["examiners"]["change"]) == {"none shown"}
    assert "falls short" not in result.tables["examiners"]["standing"]
    result.save(tmp_path / "track.html")


def test_the_figures_draw_the_tables():
    result = track(frame(planted()), pass_mark=0.8)
    first = result.plot().axes[0]
    name = first.get_title("left").strip()
    assert name in ("E0", "E2")
    assert same_points(
        points(first), list(enumerate(result.tables["history"].filter(examiner=name)["estimate"]))
    )
    assert same_points(
        forest_rows(result.plot("standings").axes[0]),
        result.tables["examiners"]["estimate", "lower", "upper"],
    )


def test_the_workbook(shared, capsys):
    book = str(shared / "data" / "simulated_rounds.xlsx")
    words = [
        "--item",
        "sheet,Item",
        "--pass-mark",
        "80%",
        "--trained",
        "E04,E11,E12",
        "--trained-after",
        "2023-H2",
    ]
    assert run(["track", book, *words, "--json"]) == 0
    tables = json.loads(capsys.readouterr().out)["tables"]
    people = pl.DataFrame(tables["examiners"])
    assert people.filter(change="declined")["examiner"].to_list() == ["E08"]
    assert set() < set(people.filter(change="improved")["examiner"]) <= {"E04", "E11", "E12"}
    assert people.filter(standing="falls short")["examiner"].to_list() == ["E06", "E08"]
    assert (people["standing"] != "cannot tell").mean() > 0.5
    assert tables["training"][0]["lower"] > 0


def test_giving_the_hard_items_again_does_not_raise_the_bar():
    given = frame()
    hard = track(given).tables["items"].top_k(20, by="difficulty")["item"].implode()
    again = [
        given.filter(pl.col("item").is_in(hard)).with_columns(round=pl.lit(at, pl.Int64))
        for at in (9, 10, 11)
    ]
    before, after = (
        track(each).tables["examiners"]["estimate"].mean() for each in (given, pl.concat([given, *again]))
    )
    assert after == pytest.approx(before, abs=0.02)


def test_a_laboratory_with_no_errors_is_not_sure_of_itself():
    result = track(frame(np.full((20, 8), 40.0)), pass_mark="1%", pass_measure="false_positive")
    people = result.tables["examiners"]
    # None in 80 trials allows 4.5%.
    assert set(people["standing"]) == {"cannot tell"} and people["upper"].is_between(0.025, 0.06).all()


def test_those_who_share_no_items_get_no_verdict():
    own = pl.when(pl.col("examiner") < "E3").then(pl.col("item") + "own").otherwise("item")
    result = track(frame(planted()).with_columns(item=own), pass_mark=0.8)
    assert result.tables["examiners"]["standing"][:3].to_list() == ["cannot tell"] * 3
    assert "E0, E1 and E2 shared no items" in next(each.message for each in result.cautions if each.urgent)


def test_a_resit_does_not_make_the_rest_leave():
    given = frame().filter((pl.col("round") < 7) | (pl.col("examiner") == "E0"))
    assert track(given).tables["examiners"]["current"].all()
    avoided = peritus.assemble(peritus.load(given, round="round"), trials=10).options
    assert (len(avoided["candidates"]), avoided["recent"]) == (10, 4)


def test_one_round_has_the_verdicts_of_one_test():
    given = frame(planted()).filter(round=8)
    own = peritus.measures(peritus.load(given), pass_mark=0.8).tables["verdicts"]
    people = track(given, pass_mark=0.8).tables["examiners"]
    assert people["standing"].to_list() == own["verdict"].to_list()
    np.testing.assert_allclose(people["lower", "upper"], own["lower", "upper"])


def test_a_proven_fall_in_everybody_is_not_put_down_to_the_new_items():
    skill = np.linspace(3.8, 1, 8) * np.ones((12, 1))
    new = frame(skill, World("new", items=20, item_sd=0.5, round_sd=0))
    old = frame(skill, World("old", items=12, item_sd=0.5, bank=12, round_sd=0), seed=1)
    result = track(pl.concat([new, old.with_columns(pl.col("item") + "old")]))
    last = result.tables["history"].filter(round="8")
    assert last["estimate"].mean() == pytest.approx(last["score"].mean(), abs=0.05)
    assert "after one more" in " ".join(result.methods)


def test_verdicts_on_undeclared_rounds_say_that_they_pool_them():
    cautions = peritus.measures(peritus.load(frame()), pass_mark=0.8).cautions
    assert "pooled_rounds" in [each.code for each in cautions]


def test_teams_take_rounds_of_new_items_together():
    with_rounds, without = (peritus.teams(peritus.load(frame(), round=name)) for name in ("round", "none"))
    assert with_rounds.tables["rates"].equals(without.tables["rates"])


@pytest.mark.parametrize(("falling", "named"), [(1, ["E0"]), (10, [])])
def test_a_lone_fall_among_flawless_colleagues_is_named(falling, named):
    skill = np.full((10, 8), 30.0)
    skill[:falling, 4:] = 0.0
    result = track(frame(skill, World("plain", items=20)))
    said = " ".join(each.message for each in result.cautions if each.urgent)
    assert re.findall(r"examiner (\S+) have got worse", said) == named
    assert not (named and "Everybody" in said)


def test_a_veteran_who_falls_like_the_newcomers_is_not_singled_out():
    person, round_, item = np.nonzero(np.ones((5, 8, 40)))
    sat = (person == 0) | (round_ >= 5)
    loss = (item < 2 * round_).astype(float)
    assert lone_mover(Record(person[sat], (40 * round_ + item)[sat], round_[sat], loss[sat])) is None
    loss[person > 0] = 0
    assert lone_mover(Record(person[sat], (40 * round_ + item)[sat], round_[sat], loss[sat])) == (0, True)

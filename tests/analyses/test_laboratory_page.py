"""What a quality manager is told of people, of a short test and of a second examiner."""

import re

import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest

import peritus
from peritus.analyses.bank.wording import bank_cautions
from peritus.render.outline import outline_of

RIGHT = {"same": "Identification", "different": "Exclusion"}
WRONG = {"same": "Exclusion", "different": "Identification"}
SAID = {".": RIGHT, "x": WRONG, "?": dict.fromkeys(RIGHT, "Inconclusive"), " ": dict.fromkeys(RIGHT)}
CAUGHT = "What would a second examiner catch?"


def trials(round_="1", **people):
    """Each answer is right (.), wrong (x), inconclusive (?) or not given. Truths alternate."""
    rows = [
        (name, f"{round_}-{at}", truth := ("same", "different")[at % 2], SAID[mark][truth], round_)
        for name, marks in people.items()
        for at, mark in enumerate(marks)
    ]
    return pl.DataFrame(rows, ["examiner", "item", "truth", "response", "sitting"], orient="row")


def report(frame, *, rounds=False, **options):
    study = peritus.load(frame, round="sitting") if rounds else peritus.load(frame.drop("sitting"))
    return peritus.report(study, skip="ability,bayes_factor", **options)


def answers(result):
    return {each.question: each.text for each in result.answers}


def printed(result, name):
    blocks = (block for section in outline_of(result).body for _, block in section.exhibits)
    (table,) = (each for each in blocks if each.name == name)
    return table


SINGLE = trials(
    Adams="...?................",
    Baker="..x.....??..........",
    Chen=".....?..?..?........",
    Diaz="..............?..?..",
    Farah="xx.x.x..xx?xx.......",
    Khan=".......             ",
    Zed=" " * 20,
)


@pytest.fixture(scope="module")
def unmarked():
    return report(SINGLE)


def test_only_those_who_stand_out_are_named_and_not_for_the_inconclusives(unmarked):
    told = answers(unmarked)["What errors were made?"]
    assert told.endswith("Standing out for errors: Farah (8). In all, 9 other answers were inconclusive.")
    assert "Baker" not in told


def test_someone_who_answered_little_is_named_and_gives_no_end_of_the_range(unmarked):
    told = answers(unmarked)
    assert told["Did everyone finish?"] == "No: Khan (7 of 20) and Zed (0 of 20)."
    assert re.match(r"No pass mark was set.* 57.5% to 97.5%, without Khan", told["Who meets the mark?"])
    assert "Khan (7 trials)" in [each.get_text() for each in unmarked.plot().axes[0].get_yticklabels()]


def test_the_rule_for_inconclusives_and_each_persons_answers_are_printed(unmarked):
    assert ("Farah", 11, 1, 8, "57.5%") in printed(unmarked, "answers_given").rows().rows()
    assert "An inconclusive counts as half right." in answers(unmarked)["Who meets the mark?"]
    dropped = report(SINGLE, pass_mark=0.8, inconclusives="dropped", only="measures")
    assert "80%. Inconclusives were left out." in answers(dropped)["Who meets the mark?"]


def test_a_test_too_short_to_pass_says_how_long_would_do():
    result = report(SINGLE, pass_mark=0.8, only="measures")
    told = answers(result)["Who meets the mark?"]
    assert re.search("80%. An inconclusive counts as half right. Meeting it: nobody.* too short", told)
    perfect, good = map(int, re.findall(r"takes (\d+) pairs if all are right, or (\d+) at 90%", told)[0])

    def lower(right, pairs):
        return binomtest(right, pairs).proportion_ci().low

    assert lower(perfect - 1, perfect - 1) < 0.8 <= lower(perfect, perfect)
    assert lower(54, 60) < 0.8 <= lower(63, 70)
    assert 60 < good <= 70
    assert "97.5% (78.9% to > 99.9%)" in printed(result, "verdicts").rows()["Proportion correct"]
    assert "too short" not in answers(report(SINGLE, pass_mark=0.7, only="measures"))["Who meets the mark?"]


def test_a_few_errors_give_no_share_caught_and_no_rising_bounds(unmarked):
    assert answers(unmarked)[CAUGHT] == "There were too few errors to tell."
    (finding,) = (each for each in unmarked.findings if "second examiner" in each)
    assert "too few false positives (5)" in finding
    assert "headline" not in finding
    clean = peritus.teams(peritus.load(trials(A="..?.", B="....", C=".?..").drop("sitting")))
    assert not re.search("up to|at most|too few answers", " ".join(clean.findings))


def test_a_second_examiner_is_an_estimate_with_limits_and_both_costs():
    rng = np.random.default_rng(0)
    frame = trials(**{name: rng.choice(list(".x?"), 60, p=[0.7, 0.15, 0.15]) for name in "ABCDEF"})
    result = report(frame)
    shares = r"\d+% of false \w+ \(perhaps only \d+%\)"
    costs = r"\d+% of correct same-source and \d+% of correct different-source"
    assert re.match(
        f"Estimated by pairing .*: {shares} and {shares}, losing {costs}", answers(result)[CAUGHT]
    )
    decided = frame.filter(pl.col("response") != "Inconclusive", truth="different")["response"]
    rate = (decided == "Identification").mean()
    assert any(f"decided, false positives were {rate:.1%}" in each for each in result.findings)


def test_old_errors_of_someone_who_has_improved_are_not_held_against_them():
    rng = np.random.default_rng(0)

    def steady():
        return {name: rng.choice(list(".x?"), 20, p=[0.84, 0.06, 0.1]) for name in "ABCDEF"}

    rounds = [trials(str(at), **steady(), G="xx.?" * 5 if at < 5 else "." * 20) for at in range(1, 9)]
    result = report(pl.concat(rounds), rounds=True, pass_mark=0.7, only="track,measures")
    assert "Improved: G" in answers(result)["Is anyone slipping?"]
    assert "G" not in answers(result)["What errors were made?"]
    assert ("G", *["37.5%"] * 4, *["100.0%"] * 4) in printed(result, "as_scored").rows().rows()
    assert "not their standing now" in printed(result, "answers_given").caption


def test_a_change_is_never_more_than_the_whole_scale():
    marks = ("....", "xxx.", "...x")
    frame = pl.concat(trials(str(at), A=each, B=each) for at, each in enumerate(marks))
    result = peritus.track(peritus.load(frame, round="sitting"))
    assert result.tables["laboratory"]["lower", "upper"].row(0) == (-1, 1)
    assert "the true change could be anything" in result.findings[-1]


def test_a_doubted_item_says_who_was_counted():
    items = pl.DataFrame({"item": "Q4", "flagged": True, "better_against": 4.0, "better_examiners": 8})
    assert re.match(r"Examiners who did best .* Q4 \(4 of the best 8\)", bank_cautions(items)[0].message)


def test_a_small_test_of_estimates_is_for_a_laboratory_and_names_who_overestimates():
    rng, truth = np.random.default_rng(0), np.arange(10, 70, 5)
    frame = pl.concat(
        pl.DataFrame({"examiner": name, "item": truth, "truth": truth, "estimate": truth + lean + noise})
        for name, lean in zip("ABCDEF", (0, 0, 0, 0, 0, 20), strict=True)
        for noise in [rng.integers(-5, 6, len(truth))]
    )
    result = peritus.report(peritus.load(frame), draws=20, jobs=1, skip="bayes_factor")
    assert result.options["audience"] == "laboratory"
    bias = frame.filter(examiner="F").select((pl.col("estimate") - pl.col("truth")).mean()).item()
    told = answers(result)["What errors were made?"]
    assert told.endswith(f"error: F ({bias:.1f}, overestimating by {bias:.1f} on average).")
    outline = outline_of(result)
    body = [text for section in outline.body for text in section.findings]
    assert not re.search(
        "anchored|model's spread", " ".join([*body, *(each.text for each in outline.cautions)])
    )
    assert "μ" not in result.plot("calibrate_curves").get_supylabel()

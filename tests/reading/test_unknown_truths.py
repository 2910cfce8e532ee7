"""Comparisons whose truth is unknown open, and only the analyses that can do without it take them."""

import numpy as np
import polars as pl
import pytest

import peritus
from tests.refusals import refused

WORDS = {"s": "Identification", "i": "Inconclusive", "d": "Exclusion"}


def frame(truths, answers=("ssdi", "sdds", "sids")):
    rows = [
        (f"E{person}", f"P{item}", truth, WORDS[answer])
        for person, own in enumerate(answers)
        for item, (truth, answer) in enumerate(zip(truths, own, strict=True))
    ]
    return pl.DataFrame(
        rows, dict.fromkeys(["examiner", "item", "truth", "response"], pl.String), orient="row"
    )


PARTLY = frame(["same", None, "different", "NA"])
CASEWORK = PARTLY.drop("truth")


def test_whole_items_may_lack_a_truth():
    study = peritus.load(PARTLY)
    assert study.known.tolist() == [True, False, True, False] * 3
    assert study.with_truths().item.labels == ("P0", "P2")
    assert "The truth is unknown for 2 items." in study.reading.notes


@pytest.mark.parametrize("given", [CASEWORK, frame([None] * 4)], ids=["no column", "an empty column"])
def test_casework_has_no_truth_at_all(given):
    study = peritus.load(given)
    assert len(study) == 12 and not study.known.any()


@pytest.mark.parametrize("name", ["measures", "errors", "ability", "explain", "report", "bayes_factor"])
@pytest.mark.parametrize("given", [PARTLY, CASEWORK], ids=["partly", "casework"])
def test_an_analysis_that_needs_every_truth_refuses(name, given):
    with refused('row 2: item "P1" has no truth|no column is known to hold the truth') as caught:
        getattr(peritus, name)(peritus.load(given))
    assert caught.value.option == "truth"


def test_sheets_and_pilots_refuse_too(tmp_path):
    study = peritus.load(PARTLY)
    for run in (lambda: peritus.sheets(study, tmp_path), lambda: peritus.simulate(pilot=study)):
        with refused("has no truth"):
            run()


def test_a_gap_in_an_item_that_has_a_truth_is_a_slip():
    given = frame(["same", "same", "different", "different"])
    with refused('row 6: item "P1" has no truth in column "truth", though'):
        peritus.load(given.with_columns(given["truth"].scatter(5, None)))


def test_an_empty_cell_beside_one_truth_may_stand_for_the_other():
    with refused("has no truth"):
        peritus.load(frame(["same", None, "same", None]))


def test_an_overlooked_truth_is_asked_about_before_the_scale():
    ratings = CASEWORK.with_columns(response=pl.int_range(pl.len()) % 6 + 1)
    with refused("no column is known to hold the truth(?s:.*)--truth none"):
        peritus.load(ratings)
    with refused("--scale"):
        peritus.load(ratings, truth="none")


@pytest.mark.parametrize("given", [PARTLY, CASEWORK], ids=["partly", "casework"])
def test_the_frame_gives_the_same_study(given):
    study = peritus.load(given)
    again = peritus.load(study.to_frame())
    assert np.array_equal(again.known, study.known) and np.array_equal(again.same, study.same)


def test_unknown_items_raise_no_doubt_about_direction_and_count_against_nobody():
    truths = ["same"] * 6 + ["different"] * 6 + [None] * 40
    study = peritus.load(frame(truths, ["s" * 6 + "d" * 6 + "s" * 40] * 12), exclude="accuracy<0.9")
    assert not study.reading.doubts and len(study.examiner) == 12

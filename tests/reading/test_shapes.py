"""Tables as laboratories and survey tools lay them out."""

import polars as pl

import peritus
from tests.refusals import refused

KEY = pl.DataFrame({"item": ["Q3", "Q4"], "truth": ["same", "different"]})
ANSWERS = {"participant": ["A", "B"], "Q3": [6, 4], "Q4": [1, 5]}


def trials(study):
    return sorted(
        (study.examiner.labels[e], study.item.labels[i], bool(same), study.scale.labels[step])
        for e, i, same, step in zip(
            study.examiner.codes, study.item.codes, study.same, study.response, strict=True
        )
    )


TRIALS = [("A", "Q3", True, "6"), ("A", "Q4", False, "1"), ("B", "Q3", True, "4"), ("B", "Q4", False, "5")]


def test_consent_and_age_are_not_items():
    frame = pl.DataFrame({"Q1": ["I consent"] * 2, "Q2": [34, 51]} | ANSWERS)
    study = peritus.load(frame, wide="Q*", key=KEY, scale="1..6")
    assert trials(study) == TRIALS
    assert any('"Q1", "Q2"' in note for note in study.reading.notes)


def test_an_item_that_the_key_forgot_is_still_an_error():
    with refused('"Q5" has no truth'):
        peritus.errors(peritus.load(pl.DataFrame(ANSWERS | {"Q5": [2, 3]}), wide="Q*", key=KEY, scale="1..6"))


def test_a_key_may_be_one_row():
    key = pl.DataFrame({"Q3": ["same"], "Q4": ["different"]})
    assert trials(peritus.load(pl.DataFrame(ANSWERS), wide="Q*", key=key, scale="1..6")) == TRIALS


def test_rows_may_be_items_and_columns_examiners():
    frame = KEY.with_columns(A=pl.Series([6, 1]), B=pl.Series([4, 5]))
    study = peritus.load(frame, wide="*", scale="1..6")
    assert trials(study) == trials(peritus.load(frame, **study.reading.options)) == TRIALS


def test_counts_may_have_a_column_for_each_response():
    counts = {"Identification": [1075, 22], "Inconclusive": [11, 737], "Elimination": [4, 1421]}
    frame = pl.DataFrame({"truth": ["same", "different"]} | counts)
    study = peritus.load(frame, count=",".join(counts))
    for each in (study, peritus.load(frame, **study.reading.options)):
        outcomes = peritus.measures(each).tables["outcomes"]
        assert outcomes["trials"].to_list() == [1075, 11, 4, 22, 737, 1421]


def test_single_decisions_need_no_examiner():
    frame = pl.DataFrame({"truth": [1, 1, 1, 1, 0, 0], "response": [1, 1, 1, 0, 0, 1]})
    groups = peritus.measures(peritus.load(frame, examiner="none")).tables["groups"]
    assert groups.filter(measure="sensitivity")["estimate"].item() == 0.75


def test_a_step_may_have_its_number_after_its_words():
    frame = pl.DataFrame(ANSWERS | {"Q3": ["Sure same\n6", "4"], "Q4": ["Sure different\n1", "5"]})
    assert trials(peritus.load(frame, wide="Q*", key=KEY, scale="1..6")) == TRIALS


def rated(decision, confidence):
    return pl.DataFrame({"decision": decision, "confidence": confidence}).with_columns(
        examiner=pl.lit("A"), truth=pl.lit("same")
    )


def test_levels_of_confidence_are_not_taken_for_the_decisions():
    with refused(r"--scale 1\.\.2"):
        peritus.load(rated([1, 2, 2], [1, 2, 3]), confidence="confidence", scale="1..3")


def test_words_for_confidence_are_never_merged():
    levels = [f"{word} confident" for word in ("Not at all", "Slightly", "Somewhat", "Moderately", "Very")]
    assert peritus.load(rated(["same"] * 5, levels), confidence="confidence").response.tolist() == [
        *range(5, 10)
    ]
    with refused("lowest up"):
        peritus.load(rated(["same"] * 2, ["Sure", "Confident"]), confidence="confidence")


def test_an_unused_confidence_is_pointed_out():
    assert "`confidence`" in " ".join(peritus.load(rated(["same"], [3])).reading.notes)


def test_examiners_in_several_groups_are_stated_and_one_stray_row_is_an_error():
    rows = [(f"E{e}", "AB"[e % 2], "same", "same") for e in range(6) for _ in range(10)]
    frame = pl.DataFrame(rows, schema=["examiner", "group", "truth", "response"], orient="row")
    within = frame.with_columns(group=pl.int_range(60) % 2)
    assert "6 examiners of 6 appeared under several groups" in " ".join(peritus.load(within).reading.notes)
    frame[3, "group"] = "B"
    with refused('row 4: examiner "E0" is in group "B"'):
        peritus.load(frame)

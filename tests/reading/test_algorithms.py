"""The file of algorithms' scores."""

from hashlib import sha256

import numpy as np
import polars as pl
import pytest

from peritus import InputError, errors, load
from tests.reading.samples import notes, refusal

ITEMS = [f"P{n}" for n in range(1, 13)]
TRUTHS = ["same", "different"] * 6
TRIALS = {
    "examiner": ["Ann"] * 12 + ["Bob"] * 12,
    "group": ["experts"] * 12 + ["novices"] * 12,
    "item": ITEMS * 2,
    "truth": TRUTHS * 2,
    "response": ["ID", "Exclusion"] * 10 + ["Inconclusive", "ID", "Exclusion", "Exclusion"],
}
SCORES = [9.5, 1, 8, 2, 7, 3.5, 6, 6.5, 12, 0.25, 11, 0.5]


def file(scores=SCORES, name="AFIS", **more):
    return {"item": ITEMS, name: [None if each is None else str(each) for each in scores], **more}


def read(*args, algorithm_scale=None, **more):
    return load(TRIALS, algorithm=file(*args, **more), algorithm_scale=algorithm_scale)


def test_from_a_file_or_a_config(write):
    text = "pair;AFIS\n" + "".join(f"{i};{s}\n".replace(".", ",") for i, s in zip(ITEMS, SCORES, strict=True))
    path = write(text, "scores.csv")
    study = load(TRIALS, config=write('algorithm = "scores.csv"\nalgorithm_scale = "Ratio"', "options.toml"))
    assert study.algorithms["AFIS"] == pytest.approx(np.log10(SCORES * 2))
    assert (study.algorithm_scale, study.reading.doubts) == ("log10", ())
    assert load(TRIALS, **study.reading.options).algorithm_scale == "log10"
    result = errors(study)
    assert result.settings["input"]["algorithm_sha256"] == sha256(text.encode()).hexdigest()
    with pytest.raises(InputError):
        result.save(path)
    assert path.read_text() == text


def test_it_changes_nothing_else():
    plain, study = load(TRIALS), read(name="response")
    assert list(study.algorithms) == ["response"]
    assert study.columns.equals(plain.columns)
    assert study.examiner.labels == plain.examiner.labels
    assert "No figure about the examiners includes them" in notes(study)


@pytest.mark.parametrize("scale", ["score", "ratio"])
def test_a_frame_gives_the_same_study(scale, tmp_path):
    study = read(["inf", 0, None, 1 / 3, 1.234, *SCORES[5:]], algorithm_scale=scale, **{"b: 2": SCORES})
    study.to_frame().write_csv(tmp_path / "again.csv")
    for again in (load(study.to_frame()), load(tmp_path / "again.csv")):
        assert (again.algorithm_scale, list(again.algorithms)) == (study.algorithm_scale, ["AFIS", "b: 2"])
        np.testing.assert_array_equal(again.algorithms["AFIS"], study.algorithms["AFIS"])
        assert again.to_frame().equals(study.to_frame())
    assert study.algorithms["AFIS"][:2].tolist() == [np.inf, -np.inf if scale == "ratio" else 0]
    assert load(study.to_frame(), algorithm=file()).algorithm_scale == "score"


def test_other_columns_are_not_algorithms():
    others = {"index": range(12), "truth": [1, 0] * 6, "label": [1, 0] * 6, "version": [2] * 12}
    study = read(**{name: list(each) for name, each in others.items()}, notes=["ok", "blurred", "3"] * 4)
    assert list(study.algorithms) == ["AFIS"]
    assert notes(study).count("is not an algorithm") == 5
    assert "copy of the truth" in read(y=[1, 0] * 6).reading.doubts[0].message
    assert "match" in read(match=[1, 0] * 5 + [1, 1]).algorithms
    assert 'the truth is "same" here but "different"' in str(
        refusal(TRIALS, algorithm=file(truth=[0, 1] * 6))
    )


def test_items_without_a_score_are_named():
    study = load(TRIALS, algorithm=file([None, "NA", *SCORES[2:]]) | {"item": [*ITEMS[:-1], "Q7"]})
    assert '"AFIS" did not score 3 items: "P1", "P2", "P12"' in notes(study)
    assert 'No trial has 1 item of the algorithm\'s file: "Q7"' in notes(study)


def test_near_spellings_are_asked_about():
    near = file() | {"item": ["p01", *ITEMS[1:]]}
    assert refusal(TRIALS, algorithm=near).option == "spellings"
    merged = load(TRIALS, algorithm=near, spellings="merge")
    assert (merged.algorithms["AFIS"][0], merged.item.labels[0]) == (9.5, "P1")


def test_an_item_twice():
    twice = pl.concat([pl.DataFrame(file())] * 2)
    assert load(TRIALS, algorithm=twice).algorithms["AFIS"].tolist() == SCORES * 2
    twice[12, "AFIS"] = "4"
    assert "is in the algorithm's file again" in str(refusal(TRIALS, algorithm=twice))


def test_counterbalanced_items_need_a_score_under_each_truth():
    trials = TRIALS | {
        "truth": TRUTHS + TRUTHS[::-1],
        "response": ["ID", "Exclusion"] * 6 + ["Exclusion", "ID"] * 6,
    }
    assert "under both truths" in str(refusal(trials, algorithm=file()))
    both = {"item": ITEMS * 2, "mated": [1] * 12 + [0] * 12, "AFIS": SCORES + [-each for each in SCORES]}
    study = load(trials, algorithm=both)
    assert np.array_equal(study.algorithms["AFIS"], np.where(study.same, 1, -1) * (SCORES * 2))


def test_scores_may_differ_by_a_factor():
    both = {"item": ITEMS * 2, "group": TRIALS["group"], "AFIS": SCORES + [each + 1 for each in SCORES]}
    assert load(TRIALS, algorithm=both).algorithms["AFIS"].tolist() == both["AFIS"]


@pytest.mark.parametrize(
    ("algorithm", "scale", "said"),
    [
        (file([-2, *SCORES[1:]]), "ratio", "is negative"),
        (file(), "probability", "is not a probability"),
        (file(), "log10", "favours different source"),
        (file([each / 20 for each in SCORES]), "ratio", "favours same source"),
        (file(["failed", *SCORES[1:]]), None, "--missing failed"),
        (file([-999, *SCORES[1:]]), None, "--missing=-999"),
        (file(name="Experts"), None, "the name of a group"),
        (file(["yes", "no"] * 6), None, "no column of scores"),
        ({"AFIS": SCORES}, None, 'no column "item"'),
        (file(**{f"a{n}": SCORES for n in range(24)}), None, "the limit is 24"),
        (None, "ratio", "--algorithm FILE"),
    ],
)
def test_refusals(algorithm, scale, said):
    assert said in str(refusal(TRIALS, algorithm=algorithm, algorithm_scale=scale))


def test_codes_for_no_score_and_percentages():
    for code in ("failed", -999):
        assert np.isnan(load(TRIALS, algorithm=file([code, *SCORES[1:]]), missing=code).algorithms["AFIS"][0])
    assert load(TRIALS, algorithm=file(), missing=8).algorithms["AFIS"][2] == 8
    assert read([f"{each}%" for each in SCORES], algorithm_scale="probability").algorithms["AFIS"][0] == 0.095


def test_a_distance_is_doubted_and_never_turned():
    study = read([-each for each in SCORES])
    assert study.algorithms["AFIS"][0] == -9.5
    assert "as a distance would" in study.reading.doubts[0].message
    assert study.reading.doubt_about("Ann") is None


def test_studies_that_cannot_have_one():
    assert refusal(TRIALS, item="none", algorithm=file()).option == "item"
    estimates = TRIALS | {"truth": [10, 70] * 12, "response": [15, 60, 25] * 8}
    assert "is for comparisons" in str(refusal(estimates, algorithm=file()))


def test_items_of_unknown_truth_keep_their_scores():
    study = load(TRIALS | {"truth": [None, *TRUTHS[1:]] * 2}, algorithm=file(truth=TRUTHS))
    assert (study.has_truth[0], study.algorithms["AFIS"][0]) == (False, 9.5)
    assert load(study.to_frame()).algorithms["AFIS"].tolist() == SCORES * 2


def test_whole_scores_are_not_taken_for_numbered_items():
    numbered = TRIALS | {"item": [*range(1, 13)] * 2}
    assert 'no column "item"' in str(
        refusal(numbered, algorithm={"AFIS": [*range(3, 39, 3)], "B": [0.5] * 12})
    )

"""The background, and the factors and covariates that may come from it."""

from hashlib import sha256

import numpy as np
import pytest

from peritus import load
from tests.reading.samples import labels, notes, refusal

TRIALS = {
    "examiner": ["Ann", "Ann", "Bob", "Bob", "Cy", "Cy"],
    "item": ["P1", "P2"] * 3,
    "truth": ["same", "different"] * 3,
    "response": ["ID", "Exclusion", "ID", "ID", "Exclusion", "Exclusion"],
}
PEOPLE = "participant,role,years,rating\nAnn,expert,12,5\nBob,novice,1,3\nCy,expert,9,4\n"


def test_its_columns_are_factors_covariates_and_filters(write):
    study = load(TRIALS, background=write(PEOPLE), factors="role", covariates="years", missing=9)
    assert labels(study.group)[::2] == ["expert", "novice", "expert"]
    assert study.covariates["years"][::2].tolist() == [12, 1, 9]
    assert study.reading.background_sha256 == sha256(PEOPLE.encode()).hexdigest()
    assert load(TRIALS, **study.reading.options).group.labels == ("expert", "novice")
    config = write('background = "trials.csv"\nwhere = "years>5"', "options.toml")
    assert load(TRIALS, config=config).examiner.labels == ("Ann", "Cy")


def test_it_is_joined_with_care(write):
    def without(old, new):
        return write(PEOPLE.replace(old, new), "people.csv")

    twice = refusal(TRIALS, background=without("Cy,", "Ann,"))
    assert 'people.csv row 2: examiner "Ann" is in the background again' in str(twice)
    assert "near match" in str(refusal(TRIALS, background=without("Cy,", "cy,"), where="years>5"))
    assert len(load(TRIALS, background=without("Cy,", "cy,"), where="years>5", spellings="merge")) == 4
    lacking = without("Cy,", "Dee,")
    assert 'The background lacks 1 examiner: "Cy"' in notes(load(TRIALS, background=lacking))
    for use in ({"group": "role"}, {"covariates": "years"}, {"where": "years>5"}):
        assert 'no row for examiner "Cy"' in str(refusal(TRIALS, background=lacking, **use))
    assert len(load(TRIALS, background=lacking, group="role", where="examiner!=Cy")) == 4
    clash = TRIALS | {"years": [12, 12, 2, 2, 9, 9]}
    assert 'is "2" here but "1"' in str(refusal(clash, background=write(PEOPLE), covariates="years"))
    assert "years (background)" in load(clash, background=write(PEOPLE)).columns
    assert str(refusal(TRIALS, background=without(",1,", ",new,"), covariates="years")).startswith(
        "people.csv row 3"
    )


def test_factors_and_covariates_come_from_a_wide_file_its_key_and_its_background(write):
    wide = write("examiner,arm,age,P1,P2\nAnn,a,30,ID,ID\nBob,b,,ID,Exclusion\nCy,b,50,ID,ID\n", "wide.csv")
    key = {"item": ["P1", "P2"], "truth": ["same", "different"], "surface": ["glass", "paper"]}
    options = {"wide": "*", "key": key, "background": write(PEOPLE), "covariates": "AGE,years"}
    study = load(wide, factors="arm,role,surface", **options)
    assert [each.name for each in study.factors] == ["arm", "role", "surface"]
    assert np.array_equal(study.covariates["age"][::2], [30, np.nan, 50], equal_nan=True)
    first = load(wide, group="surface", factors="arm,Surface,role", **options)
    assert [each.name for each in first.factors] == ["surface", "arm", "role"]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"factors": "rolle"}, '(for --factors). Did you mean "role"'),
        ({"factors": "role,Role"}, '--factors names "Role" twice'),
        ({"factors": "role,years,truth", "truth": "truth"}, "--truth and --factors are both"),
        ({"covariates": "yeras"}, '(for --covariates). Did you mean "years"'),
        ({"covariates": "role"}, "holds no numbers"),
        ({"covariates": "response"}, "which is the response"),
        ({"covariates": "years", "group": "years"}, "which is a factor"),
    ],
)
def test_a_wrong_factor_or_covariate_is_refused(write, options, said):
    assert said in str(refusal(TRIALS, background=write(PEOPLE), **options))

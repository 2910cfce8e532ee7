import numpy as np
import polars as pl
import pytest

import peritus
from peritus.reading.loading import read_table
from peritus.reading.variables import Variables
from tests.refusals import refused

ROWS = pl.DataFrame(
    {
        "person": list("aabbccdd"),
        "item": [1, 2] * 4,
        "truth": ["same", "different"] * 4,
        "response": ["same", "different"] * 3 + ["same", "same"],
        "lab": list("NNNNSSSS"),
        "shift": ["day", "day", "night", "night"] * 2,
        "lens": ["x", "y", "y", "x", "x", "y", "y", "x"],
        "Years": [1.5, 1.5, None, None, 3, 3, 4, 4],
        "region": ["EU", "EU", "NA", "NA", "EU", "EU", "US", "US"],
    }
)
OPTIONS = {"examiner": "person", "factors": "lab,shift,lens", "covariates": "years"}


@pytest.mark.parametrize(
    "found",
    [
        lambda: Variables.of(peritus.load(ROWS, **OPTIONS)),
        lambda: Variables.of_table(read_table(ROWS, **OPTIONS)),
    ],
)
def test_a_study_and_a_table_have_the_same_variables(found):
    found = found()
    assert found.units == {"examiner": "person", "item": "item"}
    assert (found.factors, found.covariates) == (["lab", "shift", "lens"], ["Years"])
    assert [found.find(name, "fixed") for name in ("examiner", "condition", "LENS")] == [
        "person",
        "shift",
        "lens",
    ]
    with refused('no column "yaers" .for --fixed.. Did you mean "Years"'):
        found.find("yaers", "fixed")


def test_further_columns_follow_the_trials_and_each_gap_is_counted_once():
    study = peritus.load(ROWS, examiner="person", missing="NA")
    found = Variables.of(study.select(np.array([7, 2, 0])))
    assert found.numbers("Years") == pytest.approx([4, np.nan, 1.5], nan_ok=True)
    region = found.factor("region")
    assert [region.labels[code] for code in region.codes] == ["US", "NA", "EU"]
    keep, reading = found.usable()
    assert keep.tolist() == [True, False, True] and reading.left_out == {"no Years": 1}


def test_a_level_that_may_mean_unknown_is_asked_about_unless_it_is_an_identifier():
    found = Variables.of(peritus.load(ROWS, examiner="person"))
    assert found.factor("region", identifier=True).labels == ("EU", "NA", "US")
    with refused('region is "NA".*--missing'):
        found.factor("region")

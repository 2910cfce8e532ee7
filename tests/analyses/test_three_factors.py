"""Error rates and verdicts in a simulated design with three factors."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest

from peritus import errors, load, measures
from peritus.analyses.verdicts import without_verdicts


def factorial(third):
    person, upright, item = np.indices((8, 2, 24)).reshape(3, -1)
    right = np.random.default_rng(2).uniform(size=len(item)) < 0.8
    frame = pl.DataFrame(
        {
            "examiner": person,
            "item": item + 24 * upright,
            "group": np.where(person < 4, "expert", "novice"),
            "orientation": np.where(upright, "upright", "inverted"),
            third: np.where(item < 12, "face", "print"),
            "truth": np.where(item % 2, "same", "different"),
            "response": np.where((item % 2 == 1) == right, "same", "different"),
        }
    )
    return frame, load(frame, factors=["group", "orientation", third])


@pytest.mark.parametrize("third", ["kind_of_item", "error", "treatment", "cell", "label"])
def test_each_cell_has_its_own_error_rate_and_name(third):
    frame, study = factorial(third)
    result = errors(study)
    wrong = frame.filter(truth="different").group_by("group", "orientation", third)
    expected = sorted(wrong.agg((pl.col("response") == "same").sum()).rows())
    rates = result.tables["rates"].filter(error="false_positive", strength="any", inconclusives="dropped")
    assert rates.select(*result.design.keys, "k").rows() == expected
    assert all(name in repr(result) for name in study.design.names)
    assert "expert (upright, print)" in study.design.names


@pytest.mark.parametrize("third", ["kind_of_item", "verdict", "reason"])
def test_a_person_is_judged_once_on_all_their_cells(third):
    frame, study = factorial(third)
    result = measures(study, pass_mark=0.65)
    for row in result.tables["verdicts"].to_dicts():
        own = frame.filter(examiner=int(row["examiner"]))
        exact = binomtest(int((own["truth"] == own["response"]).sum()), 48).proportion_ci()
        assert (row["lower"], row["upper"]) == pytest.approx(exact)
        said = result.tables["examiners"].filter(examiner=row["examiner"])
        assert said["verdict"].to_list() == ["meets" if exact.low >= 0.65 else "cannot tell"] * 4
        assert set(said[result.design.keys[2]]) == {"face", "print"}


def test_verdicts_are_taken_out_wherever_their_sentences_stand():
    study = factorial("kind_of_item")[1]
    plain, judged = measures(study), measures(study, pass_mark=0.65)
    left = without_verdicts(
        replace(judged, findings=("First.", *judged.findings), methods=(*judged.methods, "Last."))
    )
    assert (left.findings, left.methods) == (("First.", *plain.findings), (*plain.methods, "Last."))
    assert left.tables["examiners"].equals(plain.tables["examiners"])

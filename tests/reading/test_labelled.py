"""Value labels and declared missing codes, in SPSS, Stata and R files."""

from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

from peritus import load
from peritus.reading.loading import read_table
from peritus.study import NO_VALUE, UNANSWERED
from tests.reading.samples import one_examiner, refusal, responses

FROM_R = Path(__file__).with_name("attributes.rds")


def test_r_columns_read_as_r_prints_them():
    cells = read_table(FROM_R).cells.to_dict(as_series=False)
    assert cells.pop("saved")[1].startswith("2024-02-28 09:15:01")
    assert cells == {
        "item": ["P2", "P1", "P2", "P1"],
        "day": ["2024-02-28", "2024-02-29", None, "2024-03-01"],
        "examiner": [str(2**53 + each) for each in (1, 1, 2, 2)],
        "truth": ["Same", "Different"] * 2,
        "response": ["Same", "Unsure", None, None],
        "z": ["-1", "-1", "1", "1"],
        "both.1": ["1", "2", "3", "4"],
        "both.2": ["5", "6", "7", None],
        "flag": ["true", None, "false", "true"],
        "note": ["é", None, "b", "c"],
        "inner.a": ["1", "2", "3", "4"],
    }


def test_the_labels_of_an_r_file_decide_and_not_its_codes():
    assert refusal(FROM_R).option == "missing"
    study = load(FROM_R, inconclusive=8)
    assert study.same.tolist() == [True, False, True, False]
    assert responses(study) == ["Same", "Unsure", UNANSWERED, UNANSWERED]


@pytest.fixture(params=["a.sav", "a.dta"])
def declared(request, tmp_path):
    """Write responses of 1, 3, a labelled code that is declared missing, and an unlabelled one."""

    def write(label):
        path, spss = tmp_path / request.param, request.param.endswith("sav")
        codes = [8, 9] if spss else ["a", "b"]
        frame = pd.DataFrame(one_examiner([1, 3, *codes]))
        labels = {"response": {1: "Exclusion", 3: "Identification", codes[0]: label}}
        if spss:
            pyreadstat.write_sav(
                frame, path, variable_value_labels=labels, missing_ranges={"response": [{"lo": 8, "hi": 9}]}
            )
        else:
            pyreadstat.write_dta(
                frame, path, variable_value_labels=labels, missing_user_values={"response": codes}
            )
        return path

    return write


@pytest.mark.parametrize("label", ["Inconclusive", "Unentschieden"])
def test_an_option_can_claim_a_label_that_is_declared_missing(declared, label):
    path = declared(label)
    assert f'row 3: the file declares response "{label}" missing' in str(refusal(path))
    for option, meaning in (("inconclusive", label), ("no_value", NO_VALUE), ("missing", UNANSWERED)):
        assert responses(load(path, **{option: label}))[2:] == [meaning, UNANSWERED]


def test_a_label_for_no_answer_is_not_asked_about(declared):
    assert responses(load(declared("Not answered")))[2:] == [UNANSWERED] * 2


def test_a_value_labelled_as_no_answer_is_not_an_estimate(tmp_path):
    frame = pd.DataFrame(one_examiner([20, 99, 70], [25.5, 40, 60]))
    pyreadstat.write_sav(
        frame, path := tmp_path / "a.sav", variable_value_labels={"response": {99: "Refused"}}
    )
    assert "would be scored as 99" in str(refusal(path))
    assert load(path, missing="Refused").answered.tolist() == [True, False, True]

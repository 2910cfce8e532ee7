"""The published studies, against the counts that their papers and authors give."""

import numpy as np
import pytest

from peritus import load
from peritus.reading.loading import read_table
from peritus.reading.meaning.truths import truths_in
from peritus.reading.tables.table import Table
from peritus.study import NO_VALUE
from tests.published import OPTIONS, load_published
from tests.reading.samples import refusal, trials


def tally(study, same):
    return np.bincount(study.response[(study.same == same) & study.answered]).tolist()


@pytest.mark.parametrize("name", OPTIONS)
def test_the_recorded_options_read_each_study_the_same_way(shared, name):
    study = load_published(shared, name)
    again = load(shared / "data" / name, **study.reading.options)
    assert again.reading == study.reading
    np.testing.assert_array_equal(again.response, study.response)


def test_latent_prints_from_csv_and_from_r(shared):
    study = load_published(shared, "ulery2011.csv")
    assert (len(study.examiner), len(study.item)) == (169, 744)
    assert (tally(study, True), tally(study, False)) == ([611, 3875, 3703], [3947, 1032, 6])
    assert np.bincount(study.same[study.response == NO_VALUE]).tolist() == [558, 3389]
    assert trials(load(shared / "data" / "ulery2011.rda", no_value="NA")) == trials(study)


def test_first_presentations_are_the_handwriting_studys_baseline(shared):
    study = load_published(shared, "hicklin2022_handwriting.csv")
    np.testing.assert_array_equal(study.presentation == 0, truths_in(Table.of(study), "Baseline Dataset"))
    assert tally(study.scored(), True) == [32, 60, 243, 982, 1546]
    assert tally(study.scored(), False) == [1099, 1774, 547, 179, 114]


def test_decision_and_confidence_are_ranked_as_a_signed_confidence(shared):
    raw = load_published(shared, "lindsay2014.csv")
    made = load_published(shared, "lindsay2014.csv", response="Response", confidence="Confidence")
    frame = Table.of(raw)
    signed = frame.numbers("Confidence") * (2 * frame.numbers("Response") - 1)
    np.testing.assert_array_equal(made.response, np.unique(signed, return_inverse=True)[1])
    assert len(made.scale) == len(raw.scale)


def test_handwriting_estimates_need_no_options(shared):
    study = load(shared / "data" / "martire2018.csv")
    assert (len(study.examiner), len(study.item), study.top, (~study.answered).sum()) == (95, 60, 100, 4)


def test_firearms_counts(shared):
    study = load(shared / "data" / "firearms_counts.csv", where="Type=Observed", group="Study")
    assert study.count[:6].tolist() == [1075, 11, 4, 22, 737, 1421]
    assert np.isnan(study.count).sum() == 4


def test_format_samples(shared):
    gorilla = read_table(shared / "data" / "format_gorilla.csv", where="Zone Type=response_button_text")
    assert (len(gorilla), gorilla.guess("examiner")) == (750, "Participant Private ID")
    assert read_table(shared / "data" / "format_spss.sav").factor("TPresence").labels == ("TA", "TP")
    assert refusal(shared / "data" / "format_sheets.xlsx").option == "sheet"
    assert read_table(shared / "data" / "format_sheets.xlsx", sheet="Exp3").numbers("Confidence")[0] == -6

import numpy as np
import pytest

from peritus import load
from tests.reading.samples import one_examiner, refusal


def test_percentages_and_proportions_are_one_analysis():
    percent = load(one_examiner([0, 40, 100], [10, 50, 90]))
    shares = load(one_examiner([0, 0.4, 1], [0.1, 0.5, 0.9]))
    signs = load(one_examiner(["0%", "40 %", "100%"], ["10%", "50%", "90%"]), scale="0..1")
    assert (percent.top, shares.top, signs.top) == (100, 1, 1)
    for study in (percent, shares, signs):
        assert (study.response / study.top).tolist() == [0, 0.4, 1]
        assert (study.truth / study.top).tolist() == [0.1, 0.5, 0.9]


@pytest.mark.parametrize(
    ("response", "truth"),
    [
        ([20, 80], [0.2, 0.7]),
        ([0.2, 0.8], [20, 70]),
        ([0.2, 0.8, 60], [0, 1, 1]),
        (["20%", "0.8"], [0, 1]),
        ([1, 3.5, 7], [0, 1, 1]),
    ],
)
def test_a_doubt_between_scales_stops_the_run(response, truth):
    assert refusal(one_examiner(response, truth)).option == "scale"


@pytest.mark.parametrize("truth", [[0, 1], [False, True], ["no", "Yes"], [0, 100]])
def test_two_valued_truths_are_outcomes(truth):
    study = load(one_examiner([20, 80], truth))
    assert (study.truth.tolist(), study.has_outcomes) == ([0, 100], True)


def test_words_for_sources_make_probabilities_a_comparison():
    frame = one_examiner([0.8, 0.3])
    assert load(frame).kind == "comparison"
    assert load(frame, kind="estimation").truth.tolist() == [1, 0]


def test_a_slip_among_outcomes_is_not_a_frequency():
    assert 'row 11: truth "11"' in str(refusal(one_examiner([80] * 11, [0, 1] * 5 + [11])))


def test_truths_that_differ_by_rounding_are_one():
    frame = one_examiner([5, 9, 7], ["2.09999999999999", "2.1", None], item=["P"] * 3)
    assert load(frame).truth.tolist() == [2.1] * 3
    assert 'item "P" has the truth 2.2' in str(refusal(frame | {"truth": [2.1, 2.2, 2.1]}))


def test_the_truth_may_be_unknown_for_some_items_or_all():
    frame = one_examiner([0.2, 0.7])
    del frame["truth"]
    assert np.isnan(load(frame).truth).all()
    np.testing.assert_array_equal(load(frame, key={"item": [1], "truth": [0.6]}).truth, [np.nan, 0.6])


def test_an_estimate_off_the_scale_names_its_row():
    frame = one_examiner([20, -99], [30, 40])
    assert 'row 2: estimate "-99"' in str(refusal(frame))
    assert load(frame, missing=-99).answered.tolist() == [True, False]

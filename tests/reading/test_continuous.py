import math

import numpy as np
import polars as pl
import pytest

from peritus import InputError, load
from peritus.study import UNANSWERED
from tests.reading.samples import one_examiner, refusal


def trials(responses):
    truth = ["same", "different"] * len(responses)
    return pl.DataFrame(
        {"examiner": ["A"] * len(responses), "truth": truth[: len(responses)], "response": responses}
    )


def read(study):
    """Each trial's score and side."""
    return [(study.scale.labels[step], study.scale.sides[step]) for step in study.response if step >= 0]


@pytest.mark.parametrize("spelling", ["inf", "Inf", "Infinity", "∞", "INF"])
def test_infinity_is_the_end_of_the_scale_however_it_is_spelt(spelling):
    frame = trials([spelling, f"-{spelling}", f"+{spelling}", f"−{spelling}", "0.5", "-1,5"])
    assert read(load(frame, scale="-3..3")) == [("3", 1), ("-3", -1)] * 2 + [("0.5", 1), ("-1.5", -1)]


def test_infinity_in_a_frame_and_a_workbook(tmp_path):
    frame = trials([math.inf, -math.inf, 2.0, -1.0])
    frame.with_columns(pl.col("response").cast(pl.String)).write_excel(tmp_path / "scores.xlsx")
    for source in (frame, tmp_path / "scores.xlsx"):
        assert read(load(source, scale="-3..3")) == [("3", 1), ("-3", -1), ("2", 1), ("-1", -1)]
    assert read(load(frame, scale="3..-3")) == [("3", -1), ("-3", 1), ("2", -1), ("-1", 1)]


def test_a_scale_may_have_no_ends():
    study = load(trials([math.inf, -1e30, 40.0, -0.25]), scale="-inf..inf")
    assert read(study) == [("inf", 1), ("-1e+30", -1), ("40", 1), ("-0.25", -1)]
    ratios = trials([math.inf, 0.0, 40.0, 0.25])
    with pytest.raises(InputError, match="has no middle"):
        load(ratios, scale="0..inf")
    assert [side for _, side in read(load(ratios, scale="0..inf", inconclusive=1))] == [1, -1, 1, -1]


def test_bands_words_and_codes_among_many_scores():
    scores = np.random.default_rng(0).uniform(size=40_000).round(7)
    frame = trials(["unsure", "-9", "", *map(str, scores)])
    study = load(frame, scale="0..1", inconclusive="unsure", missing=-9)
    assert study.response[1:3].tolist() == [UNANSWERED] * 2
    assert read(study)[0] == ("0.5", 0)
    assert [float(label) for label, _ in read(study)[1:]] == scores.tolist()
    assert max(map(len, study.reading.notes)) < 200
    banded = load(frame[3:], scale="0..1", inconclusive="0.4..0.6")
    assert [side for _, side in read(banded)] == (1 * (scores > 0.6) - (scores < 0.4)).tolist()
    with pytest.raises(InputError, match=r'"-9" is not on the scale \(0 to 1\)'):
        load(frame, scale="0..1", inconclusive="unsure")


def test_a_wide_range_of_whole_numbers_has_only_the_steps_that_occur():
    study = load(trials([900_000, 12, 500_001, 499_999]), scale="0..1000000")
    assert (len(study.scale), [side for _, side in read(study)]) == (7, [1, -1, 1, -1])


def test_infinite_scores_are_told_of_an_infinite_scale():
    assert "run from -inf to inf" in str(refusal(one_examiner(["inf", "-1.5", "2.5", "-inf", "0.3"])))

import numpy as np
import pytest

from peritus.comparison.error_rates import Rule, errors_to_pass, expected_with_errors, non_response_limits

BALDWIN = np.array([[1421.0, 737, 22], [4, 11, 1075]])


@pytest.mark.parametrize(
    ("treatment", "false_positive", "false_negative"),
    [
        ("dropped", (22, 1443), (4, 1079)),
        ("correct", (22, 2180), (4, 1090)),
        ("error", (759, 2180), (15, 1090)),
        ("exclusion", (22, 2180), (15, 1090)),
        ("half", (390.5, 2180), (9.5, 1090)),
    ],
)
@pytest.mark.parametrize("strength", ["definitive", "any"])
def test_baldwin(treatment, strength, false_positive, false_negative):
    assert Rule("false_positive", strength, treatment).fraction(BALDWIN, (-1, 0, 1)) == false_positive
    assert Rule("false_negative", strength, treatment).fraction(BALDWIN, (-1, 0, 1)) == false_negative


def test_an_unknown_count_spoils_only_what_needs_it():
    counts = np.array([[10, np.nan, 2], [1, 1, 1]])
    assert Rule("false_positive", "any", "dropped").fraction(counts, (-1, 0, 1)) == (2, 12)
    k, n = Rule("false_positive", "any", "correct").fraction(counts, (-1, 0, 1))
    assert k == 2
    assert np.isnan(n)


def test_non_response():
    assert non_response_limits(2, 80, 20) == (0.02, 0.22)
    # 5 of 100 is 5%, which is not above 5%.
    assert errors_to_pass(2, 80, 20, np.array([0.05, 0.055, 0.01])).tolist() == [4, 4, 0]


def test_expected_with_errors():
    assert expected_with_errors(np.array([1, 2]), 0.5) == 0.5 + 0.75

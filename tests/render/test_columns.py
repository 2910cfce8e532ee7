import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peritus.comparison.measures import MEASURES
from peritus.phrases import number, p_value, percent, times
from peritus.render.columns import column_text, holds_numbers, with_interval
from peritus.render.exact import as_read


def value_of(text):
    return float(text.replace("−", "-").replace(",", "").strip("<> %"))


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.0, "0.000"),
        (-0.0, "0.000"),
        (-0.25, "−0.250"),
        (0.00042, "0.00042"),
        (3e-9, "3.0e-09"),
        (None, "–"),
    ],
)
def test_numbers(value, text):
    assert number(value) == text


@given(st.floats(1e-300, 1 - 1e-8))
def test_no_share_is_rounded_to_nothing_or_everything(share):
    assert 0 < value_of(number(share)) < 1
    assert 0 < value_of(percent(share)) < 100


def test_the_limits_from_a_tiny_test_have_no_exponent():
    assert [percent(each) for each in (1.5e-8, 2e-6, 1 - 3e-8)] == ["< 0.0001%", "0.00020%", "> 99.9999%"]
    assert times(3.7e-11) == MEASURES["auc"].form(7.1e-8) == "< 0.000001"


def test_a_tiny_p_is_a_bound():
    assert [p_value(p) for p in (0.0, 1e-30, 0.0004, 0.0517)] == ["< 0.0001", "< 0.0001", "0.00040", "0.052"]
    assert column_text(pl.Series("Adjusted p", [0.0, None])) == ["< 0.0001", "–"]


def test_an_estimate_stands_alone_where_it_has_no_interval():
    rows = pl.DataFrame({"estimate": [0.87, 0.5], "lower": [0.81, None], "upper": [0.92, None]})
    assert as_read(rows.select(with_interval(form=percent))).to_series().to_list() == [
        "87.0% (81.0% to 92.0%)",
        "50.0%",
    ]


def test_numeric_identifiers_are_not_set_as_numbers():
    assert not holds_numbers(pl.Series(["007", "12"]))
    assert holds_numbers(pl.Series(["0.87 (0.81 to 0.92)", None]))

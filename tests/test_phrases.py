"""A number is rounded once, in one way."""

from decimal import ROUND_HALF_UP, Decimal
from functools import partial

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from peritus.phrases import NEGLIGIBLE, number, p_value, percent

FORMS = st.sampled_from([number, partial(number, decimals=1), percent, partial(percent, decimals=0)])
SHORT_DECIMALS = st.builds(
    lambda digits, places: digits / 10**places, st.integers(1, 99_999), st.integers(2, 8)
).filter(lambda value: value >= NEGLIGIBLE)


def value_of(text):
    return Decimal(text.replace(",", "").rstrip("%"))


@given(FORMS | st.just(p_value), SHORT_DECIMALS, st.integers(-20, 20))
@example(number, 0.8345, -1)
def test_the_order_of_a_sum_cannot_change_what_is_written(form, value, last_bits):
    assert form(value + last_bits * np.spacing(value)) == form(value)


@given(FORMS, SHORT_DECIMALS)
@example(number, 0.8345)
@example(percent, 0.0625)
def test_what_is_written_is_the_value_rounded_once_with_a_half_going_up(form, value):
    text = form(value)
    exact = Decimal(str(value)) * (100 if text.endswith("%") else 1)
    assert value_of(text) == exact.quantize(value_of(text), ROUND_HALF_UP)


@given(FORMS, SHORT_DECIMALS)
@example(percent, 0.099999)
@example(percent, 0.0099999)
def test_equal_figures_are_written_alike(form, value):
    text = form(value)
    assert form(float(value_of(text)) / (100 if text.endswith("%") else 1)) == text


@pytest.mark.parametrize(
    ("share", "text"),
    [(611 / 8189, "7.5%"), (6 / 3953, "0.15%"), (0.00059, "0.059%"), (0.99996, "99.996%"), (0, "0.0%")],
)
def test_shares(share, text):
    assert percent(share) == text

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peritus.problems import InputError
from peritus.reading.options import FileOptions
from peritus.reading.tables.column import Column
from peritus.server.app.ordering import (
    UNUSED_MIDDLE,
    Response,
    can_be_listed,
    options_of,
    responses_of,
    rows_with,
)

WORDS = ["Red", "Amber, pale", 'A "b"', "Green", "Blue", "Grey", "Pink", "Teal", "NA", "7"]


def column_of(values, **more):
    return Column.of(pl.Series("call", values, pl.String), str, **more)


def read_back(responses):
    column = column_of([each.text for each in responses])
    listed = responses_of(column, FileOptions.of(options_of(responses)))
    return [each for each in listed if each.text != UNUSED_MIDDLE]


@given(st.permutations(WORDS), st.tuples(*(st.integers(least, 2) for least in (1, 0, 1, 0, 0))))
def test_the_reader_gives_each_response_the_place_and_meaning_it_was_given(words, sizes):
    names = ["different", "inconclusive", "same", "no_value", "missing"]
    meanings = [name for name, size in zip(names, sizes, strict=True) for _ in range(size)]
    responses = list(map(Response, words, meanings))
    listed, steps = read_back(responses), sum(sizes[:3])
    assert listed[:steps] == responses[:steps] and set(listed) == set(responses)


def test_a_meaning_that_was_given_outweighs_the_words():
    texts = ["Exclusion", "Inconclusive", "Probably same", "Identification"]
    responses = list(map(Response, texts, ["different", "different", "same", "same"]))
    assert read_back(responses) == responses


@pytest.mark.parametrize(
    ("meanings", "message"),
    [(["different", ""], 'Say what "Amber'), (["same", "different"], "Move"), (["same"], "needs a response")],
)
def test_a_list_that_is_no_scale_is_refused(meanings, message):
    with pytest.raises(InputError, match=message):
        options_of(list(map(Response, WORDS, meanings)))


def test_spellings_share_a_row_and_the_na_of_r_has_one():
    column = column_of(["Red", "red", None, "Blue"], empty_is_na=True)
    responses = responses_of(column, FileOptions())
    assert responses == [Response("Blue", ""), Response("Red", ""), Response("NA", "missing")]
    assert rows_with(column, responses) == {"Blue": 1, "Red": 2, "NA": 1}


def test_numbers_are_not_listed():
    assert not can_be_listed(column_of(["1", "2", "5", "NA", "skipped"]))
    assert can_be_listed(column_of(["Red", "Blue", "-1"]))

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peritus.mentions import add
from peritus.problems import InputError
from peritus.reading.options import FileOptions
from peritus.reading.tables.column import Column
from peritus.server.app.ordering import (
    JOINED,
    UNUSED_MIDDLE,
    Entry,
    can_be_listed,
    entries_of,
    entries_sent,
    options_of,
    rows_with,
    subject_of,
)
from tests.refusals import refused

WORDS = ["Red", "Amber, pale", 'A "b"', "Green", "Blue", "Grey", "Pink", "Teal", "NA", "7"]


def column_of(values, **more):
    return Column.of(pl.Series("call", values, pl.String), str, **more)


def listed(texts, meanings):
    return [Entry(tuple(text.split("|")), meaning) for text, meaning in zip(texts, meanings, strict=False)]


def read_back(entries):
    column = column_of([text for each in entries for text in each.spellings])
    again = entries_of(column, FileOptions.of(options_of(entries)))
    return [each for each in again if each.spellings != (UNUSED_MIDDLE,)]


@given(st.permutations(WORDS), st.tuples(*(st.integers(least, 2) for least in (1, 0, 1, 0, 0))), st.data())
def test_the_reader_gives_each_response_the_place_and_meaning_it_was_given(words, sizes, data):
    names = ["different", "inconclusive", "same", "no_value", "missing"]
    meanings = [name for name, size in zip(names, sizes, strict=True) for _ in range(size)]
    steps = sum(sizes[:3])
    words[data.draw(st.integers(0, steps - 1))] += "|Plum, ripe"
    entries = listed(words, meanings)
    again = read_back(entries)
    assert again[:steps] == entries[:steps] and set(again) == set(entries)


def test_a_meaning_that_was_given_outweighs_the_words():
    texts = ["Exclusion", "Inconclusive", "Probably same", "Identification"]
    entries = listed(texts, ["different", "different", "same", "same"])
    assert read_back(entries) == entries


@pytest.mark.parametrize(
    ("meanings", "message"),
    [(["different", ""], 'Say what "Amber'), (["same", "different"], "Move"), (["same"], "needs a response")],
)
def test_a_list_that_is_no_scale_is_refused(meanings, message):
    with refused(message):
        options_of(listed(WORDS, meanings))


def test_letter_case_makes_no_second_row_and_the_na_of_r_has_one():
    column = column_of(["Red", "red", None, "Blue"], empty_is_na=True)
    entries = entries_of(column, FileOptions())
    assert entries == listed(["Blue", "Red", "NA"], ["", "", "missing"])
    assert rows_with(column, entries) == {"Blue": 1, "Red": 2, "NA": 1}


@pytest.mark.parametrize("scale", [None, "Exclusion|Excluded,Inconclusive,ID"])
def test_spellings_start_as_one_step_and_a_stray_word_between_the_sides(scale):
    column = column_of(["Exclusion", "Inconclusive", "ID"] * 50 + ["Excluded"] * 20 + ["Smashing"])
    assert entries_of(column, FileOptions(scale=scale)) == listed(
        ["Exclusion|Excluded", "Inconclusive", "Smashing", "ID"], ["different", "inconclusive", "", "same"]
    )


@pytest.mark.parametrize(
    ("action", "texts", "meanings"),
    [
        ("order", ["a|b|c", "d", "e|f"], ["different", "", "same"]),
        ("join a", ["a|b|c", "d", "e|f"], ["different", "", "same"]),
        ("join d", ["a|b|c|d", "e|f"], ["different", "same"]),
        ("join e", ["a|b|c", "d|e|f"], ["different", "same"]),
        ("part b", ["a|c", "b", "d", "e|f"], ["different", "different", "", "same"]),
        ("part f", ["a|b|c", "d", "e", "f"], ["different", "", "same", "same"]),
    ],
)
def test_joining_and_parting(action, texts, meanings):
    rows = zip("abcdef", ["different", JOINED, JOINED, "", "same", JOINED], strict=True)
    assert list(entries_sent(rows, action)) == listed(texts, meanings)


def test_the_subject_of_a_question_is_not_taken_from_its_advice():
    entries = listed(WORDS, ["different", "inconclusive", "same", "same"])
    question = InputError(f'{add("missing", "Red", opening=True)}, if "green" is like "Amber, pale".')
    assert subject_of(question, entries) == "Green"


def test_numbers_are_not_listed():
    assert not can_be_listed(column_of(["1", "2", "5", "NA", "skipped"]))
    assert can_be_listed(column_of(["Red", "Blue", "-1"]))

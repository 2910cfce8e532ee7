"""No ordinary mistake changes a number: a catalogue in every layout and format, and the shared examples."""

import shlex

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peritus import InputError, load
from tests.refusals import refused
from validation.clean_files import FORMATS
from validation.mistakes import CATALOGUE, cases, outcome

FILES = {"format": st.sampled_from(list(FORMATS)), "seed": st.integers(0, 2**32)}


@settings(max_examples=200)
@given(case=st.sampled_from(cases(None)), **FILES)
def test_a_clean_study_passes_unasked(case, format, seed):
    assert outcome(None, *case, format, seed) == "clean"


@pytest.mark.parametrize("name", CATALOGUE)
@settings(max_examples=8)
@given(data=st.data(), **FILES)
def test_a_mistake_gives_the_clean_result_or_a_question(name, data, format, seed):
    case = data.draw(st.sampled_from(cases(name)))
    allowed = ("doubted",) if name == "the scale backwards" else ("clean", "asked")
    assert outcome(name, *case, format, seed) in allowed


def read(shared, line):
    name, *pairs = shlex.split(line)
    options = dict(pair.split("=", 1) for pair in pairs)
    folder = shared / "mistakes"
    return load(folder / name, **options | ({"key": folder / options["key"]} if "key" in options else {}))


BULLETS = (
    "../data/hicklin2024_bullets.csv item=Cset response=K08_Conclusion scale=Excl,LeanExcl,Insuff,LeanID,ID"
)
COUNTED = [
    # The file and its options; the answer to its question; false positives among different-source decisions.
    ("clean.csv", None, (8, 108)),
    ("stray_word.csv", "'scale=Exclusion,Inconclusive,Identification|Definitely same'", (8, 108)),
    ("two_spellings.csv", None, (8, 108)),
    ("inconclusive_letters.csv scale=Elimination,C,B,A,Identification", "inconclusive=A,B,C", (2, 56)),
    ("total_rows.csv count=Identification,Inconclusive,Exclusion", None, (1, 151)),
    ("key_row.csv wide=P* key=wide_key.csv", "'key_row=Answer key'", (8, 108)),
    ("key_row.csv wide=P*", "'key_row=Answer key'", (8, 108)),
    ("event_rows.csv truth=ANSWER", "blanks=unshown", (8, 80)),
    ("labelled.rds", None, (4, 400)),
    ("numbered_within_lab.csv", "examiner=lab,examiner", (8, 108)),
    ("repeat_order.csv", "sequence=presentation", (2, 4)),
    (BULLETS, "sequence=Phase", (17, 492)),
    ("../data/hicklin2022_handwriting.csv", "item=QKRset", (114, 3166)),
    ("one_and_one_point_zero.csv", None, (8, 108)),
    ("wide_skipped.csv wide=P* key=wide_key.csv", "blanks=unanswered", (0, 100)),
]


@pytest.mark.parametrize(("line", "answer", "expected"), COUNTED)
def test_the_shared_examples_give_their_counts(shared, line, answer, expected):
    if answer:
        with refused("--" + answer.strip("'").split("=")[0].replace("_", "-")):
            read(shared, line)
    study = read(shared, f"{line} {answer or ''}").scored()
    count = study.weights * ~study.same
    decided = np.array(study.scale.sides)[study.response] != 0
    assert (count @ (1.0 * (study.response == len(study.scale) - 1)), count @ (1.0 * decided)) == expected


@pytest.mark.parametrize(
    ("line", "option"),
    [
        ("flipped_truths.csv", "truth"),
        ("pasted_twice.csv scale=1..7", "duplicates"),
        ("one_group_in_proportions.csv", "scale"),
        ("missing_code.sav", "missing"),
        ("buttons.csv", "scale"),
        ("formulas_without_values.xlsx", "missing"),
        ("array_positions.csv", "kind"),
        ("lineup.csv truth=target scale=reject,filler,suspect", "confirm"),
        ("two_encodings.csv", "spellings"),
        ("key_join.csv key=key_join_key.csv", "item"),
    ],
)
def test_the_shared_examples_are_asked_about(shared, line, option):
    with pytest.raises(InputError) as caught:
        read(shared, line)
    assert caught.value.option == option


def test_the_other_shared_examples(shared):
    ratios = read(shared, "log_ratios.csv scale=-10..10")
    sides = np.array(ratios.scale.sides)[ratios.response]
    assert ((sides[ratios.same] > 0).mean(), (sides[~ratios.same] < 0).mean()) == (0.9, 0.8)
    cells = read(shared, "percent_cells.xlsx")
    assert np.abs(cells.response - cells.truth).mean() == pytest.approx(7.9, abs=0.05)
    assert len(read(shared, "two_status.csv wide=Q* key=two_status_key.csv scale=1..12").examiner) == 2
    assert len(read(shared, "two_encodings.csv spellings=merge").examiner) == 2
    assert len(read(shared, "one_and_one_point_zero.csv").item) == 30
    assert len(read(shared, "far_space.xlsx")) == len(read(shared, "far_colour.xlsx")) == 60
    assert read(shared, "backwards.csv scale=1..7").reading.doubt_about("A0")
    one_group = read(shared, "one_group_backwards.csv scale=1..7").reading
    assert one_group.doubt_about("B0") and not one_group.doubt_about("A0")

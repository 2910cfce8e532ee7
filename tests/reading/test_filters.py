from dataclasses import replace

import pytest

from peritus import load
from peritus.render.preface import left_out
from tests.reading.samples import labels, one_examiner, refusal

TIMES = one_examiner(["ID"] * 6, rt=["150", "200", "200,5", "1e3", None, "slow"], age=[">60", "<=30"] * 3)


@pytest.mark.parametrize(
    ("rules", "kept"),
    [
        ("rt>200", "23"),
        ("rt >= 200", "123"),
        ("rt<200,5", "01"),
        ("RT<=200.5", "012"),
        (["rt>150", "rt<1000"], "12"),
        ("age=>60", "024"),
        ("age!=<=30", "024"),
    ],
)
def test_numbers_are_compared_and_values_keep_their_signs(rules, kept):
    assert "".join(labels(load(TIMES, where=rules).item)) == kept


def test_cells_with_no_number_are_counted_apart():
    assert load(TIMES, where="rt>200").reading.left_out == {
        "where rt>200": 2,
        'where rt>200, not a number: "slow"': 1,
        "where rt>200, blank": 1,
    }


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ("rt>fast", "a number"),
        ("rt>1,000", "thousands mark"),
        ("100<rt<900", "two rules"),
        ("truth>1", "compares numbers"),
        ("rt>5000", "No row"),
    ],
)
def test_a_comparison_that_cannot_be_made_is_refused(rule, said):
    assert said in str(refusal(TIMES, where=rule))


@pytest.mark.parametrize(
    ("cells", "options", "kept"),
    [
        (["1.200", "900", "150", "2.500"], {"where": "x>200"}, "013"),
        (["1.200", "0.900", "0.150", "2.500"], {"where": "x>1"}, "03"),
        (["0", "1", "-9", "10"], {"where": "x<5", "missing": "0,-9"}, "01"),
        (["-inf", "-1", "2", "inf"], {"where": "x<0"}, "01"),
    ],
)
def test_what_is_compared_is_the_number_that_was_meant(write, cells, options, kept):
    rows = (f"A;{at};{('same', 'different')[at % 2]};ID;{cell}\n" for at, cell in enumerate(cells))
    study = load(write("examiner;item;truth;response;x\n" + "".join(rows)), **options)
    assert "".join(labels(study.item)) == kept


def test_the_sentence_says_that_the_rows_left_out_fail_the_rule():
    reading = load(TIMES, where="age=>60").reading
    assert list(reading.left_out) == ["where age=>60"]
    assert left_out(reading).startswith("Rows left out: those that fail the rule age=>60 (3)")
    combined = replace(reading, left_out={"a.csv, where rt>200, blank": 1})
    assert left_out(combined) == "Rows left out: a.csv, those that fail the rule rt>200, blank (1)."

import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from peritus import InputError, load
from peritus.reading.loading import read_table
from peritus.reading.meaning.truths import truths_in
from peritus.reading.tables.table import Table
from tests.reading.samples import EXPECTED, HEADER, ROWS, labels, refusal, text, trials
from tests.refusals import refused

overwrites_its_file = settings(suppress_health_check=list(HealthCheck))
TITLES = [
    [],
    ["Proficiency test"],
    ["Study; part 2, spring"],
    ["Exported", "2024-01-31"],
    ["Examiner", "all"],
]
FOOTERS = [[], ["END OF FILE"], ["Note: ratings run from 1 to 12"], ["Total", "", "", "", "35"]]


def test_title_and_footer_are_skipped_and_reported(write):
    study = load(write("Results,,,,\n" + text() + "END OF FILE\n"), scale="1..12")
    assert trials(study) == EXPECTED
    assert study.reading.left_out == {"above the header": 1, 'below the table, from "END OF FILE"': 1}


@overwrites_its_file
@given(
    titles=st.lists(st.sampled_from(TITLES), max_size=3),
    footers=st.lists(st.sampled_from(FOOTERS), max_size=2, unique_by=str),
    separator=st.sampled_from(",;\t"),
    header=st.sampled_from(
        [HEADER, [name.upper() for name in HEADER], ["who", "lab", "what", "gt1", "said"]]
    ),
    pad=st.sampled_from(["", " "]),
    squared=st.booleans(),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    gap=st.integers(0, 6),
)
def test_no_dressing_changes_the_table(write, titles, footers, separator, header, pad, squared, quoting, gap):
    rows = [*titles, header, *ROWS[:gap], [], *ROWS[gap:], *footers]
    rows = [[f"{pad}{cell}{pad}" for cell in row] + [""] * (5 - len(row)) * squared for row in rows]
    content = io.StringIO()
    csv.writer(content, delimiter=separator, quoting=quoting).writerows(rows)
    table = read_table(write(content.getvalue()))
    assert table.cells.columns == list(header)
    assert table.cells.rows() == [tuple(map(str, row)) for row in ROWS]
    assert sum(table.reading.left_out.values()) == len(rows) - 1 - len(ROWS)


@overwrites_its_file
@given(
    st.lists(st.sampled_from([*HEADER, "same", "1", "0", "0,5", ",", ",", ";", "\n", "\n", '"', " ", "é"]))
)
def test_any_text_is_read_or_clearly_refused(write, pieces):
    for start in ("", "examiner,truth,response\n"):
        try:
            assert len(load(write(start + "".join(pieces)))) > 0
        except InputError as error:
            assert len(str(error)) > 15


def test_pasted_files_and_row_names(write):
    pasted = load(write(text([HEADER, *ROWS[:2], HEADER, *ROWS[2:]])), scale="1..12")
    assert (trials(pasted), pasted.reading.left_out) == (EXPECTED, {"the header again": 1})
    numbered = [(at + 1, *row) for at, row in enumerate(ROWS)]
    for header, separator in ((HEADER, "\t"), (("", *HEADER), ",")):
        assert trials(load(write(text([header, *numbered], separator)), scale="1..12")) == EXPECTED
    assert "more cells" in str(refusal(write("id,p\n1,0,5\n2,0,4\n")))


def test_people_are_not_mistaken_for_a_footer(write):
    assert len(read_table(write("id,a,b\nAB,1,2\nSD,3,4\n"))) == 2
    assert len(read_table(write("id,a,b\nAB,1,2\nMean,1,2\nSD,0,0\n"))) == 1
    assert len(read_table(write("id,a,b\nAB,1,2\nSum,1,2\nSum,3,4\n"))) == 3


def test_rows_are_numbered_as_in_the_file(write):
    path = write("Title\n\n" + text([HEADER, ROWS[0], (), (*ROWS[1][:4], "x")]))
    assert str(refusal(path, scale="1..12")).startswith('trials.csv row 6: response "x"')


def test_two_columns_of_one_name_are_not_chosen_between(write):
    error = refusal(write("examiner,truth,response,response\nA,same,1,2\n"), scale="1..2")
    assert "response (column 3)" in str(error)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1,234", "0.5"], [1234, 0.5]),
        (["1.234", "2.345,5", "1 000"], [1234, 2345.5, 1000]),
        (["1.234", "40 %", "−2", "1e2"], [1.234, 40, -2, 100]),
    ],
)
def test_a_column_settles_its_own_decimal_mark(cells, numbers):
    assert read_table({"x": cells}).numbers("X").tolist() == numbers


@pytest.mark.parametrize(("cell", "message"), [("1,234", "thousands mark"), ("inf", "not a number")])
def test_a_doubtful_number_names_its_row(cell, message):
    with refused(f"row 2: .*{message}"):
        read_table({"x": ["7", cell]}).numbers("x")


def test_a_table_needs_no_roles_and_follows_a_selected_study(write):
    table = read_table(write(text()), where="group=expert")
    assert table.guess_roles() == {role: role for role in HEADER}
    assert truths_in(table, "truth").tolist() == [True, False, True, False]
    study = load(write(text()), scale="1..12")
    different = Table.of(study.select(~study.same))
    assert different.numbers("response").tolist() == [1, 3, 10]
    assert labels(different.factor("examiner")) == ["Zoë", "007", "7"]
    assert different.place(1) == "trials.csv row 5"


def test_long_cells_odd_names_and_a_footer_with_commas(write):
    table = read_table(write(f'id,*,^a$\nA,"{"x" * 200_000}",1\nB,y,2\nNote: by Ann, Bob, Cy, Di\n'))
    assert table.numbers("^a$ (column 3)").tolist() == [1, 2]


@pytest.mark.parametrize(
    "units", [("", "", "", "", "(1-12)"), ("code", "text", "id", "same/different", "1 to 12")]
)
def test_a_row_of_units_is_left_out_but_not_a_first_trial_with_a_slip(write, units):
    study = load(write(text([HEADER, units, *ROWS])), scale="1..12")
    assert (trials(study), study.reading.left_out) == (EXPECTED, {"units under the header": 1})
    assert "row 2" in str(
        refusal(write(text([HEADER, ("Al", "expert", "P1", "sme", "x"), *ROWS])), scale="1..12")
    )


def test_a_row_of_dashes_is_no_trial(write):
    assert trials(load(write(text([HEADER, ("", "", "", "-", "-"), *ROWS])), scale="1..12")) == EXPECTED


def test_ditto_marks_do_not_swallow_a_row(write):
    rows = [(*HEADER, "note"), *((*row, '"' if at in (1, 2) else "ok") for at, row in enumerate(ROWS))]
    assert "row 3" in str(refusal(write(text(rows)), scale="1..12"))


def test_a_second_header_in_another_order_is_refused(write):
    swapped = ("examiner", "group", "item", "response", "truth")
    assert "row 4 is the header again" in str(refusal(write(text([HEADER, *ROWS[:2], swapped, *ROWS[2:]]))))


def test_trials_are_not_taken_for_a_footer_or_for_units(write):
    rows = [("item", "truth", "A", "B"), *((f"Generated image {at}", "same", "ID", "ID") for at in range(6))]
    assert len(read_table(write(text(rows)))) == 6
    people = [("who", "Q1", "Q2"), ("Ann", "I", "E"), *((f"E{at}", "ID", "Exclusion") for at in range(6))]
    assert len(read_table(write(text(people)))) == 7

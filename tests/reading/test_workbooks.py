"""A workbook reads as a person sees it."""

import shlex

import openpyxl
import pytest
from openpyxl.styles import PatternFill

from peritus import load
from peritus.reading.loading import read_table
from tests.reading.samples import EXPECTED, HEADER, ROWS, refusal, trials


@pytest.fixture
def saved(tmp_path):
    """Write rows from cell B2 of a second sheet, let a function change them, and give the path."""

    def save(rows, change=lambda sheet: None):
        book = openpyxl.Workbook()
        sheet = book.create_sheet("Trials")
        for row in ([], *([None, *row] for row in rows)):
            sheet.append(row)
        change(sheet)
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return save


def test_percentages_are_read_as_they_are_shown(saved):
    def change(sheet):
        for cell, format in {"C3": "0%", "C4": "0.0 %", "C5": '0"%"', "C7": "0%", "C8": "0%"}.items():
            sheet[cell].number_format = format

    path = saved(
        [("id", "x"), ("a", 0.07), ("b", 1), ("c", 24), ("d", 0.5), ("e", "none"), ("f", None)], change
    )
    assert read_table(path).cells["x"].to_list() == ["7%", "100%", "24", "0.5", "none", None]


def test_numbers_keep_fifteen_figures(saved):
    values = [1.23456789012345e-12, 0.123456789012345, 0.1 + 0.2, 7, "007", 123456789012345]
    cells = read_table(saved([("id", "x"), *enumerate(values)])).cells["x"].to_list()
    assert cells == ["1.23456789012345e-12", "0.123456789012345", "0.3", "7", "007", "123456789012345"]


def test_a_merged_name_stands_for_each_of_its_rows(saved):
    def change(sheet):
        for span in ("B3:B4", "B5:B6", "B7:B8", "C3:C6"):
            sheet.merge_cells(span)

    assert trials(load(saved([HEADER, *ROWS], change), scale="1..12")) == EXPECTED


@pytest.mark.parametrize(("cell", "cause"), [("=Z9", "saved without its value"), ("#REF!", "error #REF!")])
def test_a_failed_formula_is_not_an_unanswered_trial(saved, cell, cause):
    path = saved([HEADER, *ROWS[:5], (*ROWS[5][:4], cell)])
    message = str(refusal(path, scale="1..12"))
    assert message.startswith("a.xlsx row 8") and cause in message
    assert (
        load(
            path, scale="1..12", missing=shlex.split(message.split("--missing")[1].lstrip("="))[0].rstrip(".")
        ).answered.sum()
        == 5
    )
    unused = saved([(*HEADER, "check"), *((*row, cell) for row in ROWS)])
    assert trials(load(unused, scale="1..12")) == EXPECTED


@pytest.mark.parametrize("far", [" ", "checked", None])
def test_a_far_cell_is_passed_over_and_moves_no_row(saved, far):
    def change(sheet):
        sheet["XFD1048576"] = far
        sheet["XFD1048576"].fill = PatternFill("solid", fgColor="FFFF00")
        sheet.merge_cells("B3:B4")

    path = saved([HEADER, *ROWS], change)
    assert trials(load(path, scale="1..12")) == EXPECTED
    assert 'a.xlsx row 3: response "12"' in str(refusal(path, scale="1..10"))


def test_cells_scattered_over_a_huge_span_are_refused(saved):
    path = saved([HEADER], lambda sheet: [sheet.cell(at, at, "x") for at in range(3, 4000)])
    assert "scattered" in str(refusal(path))


def test_hidden_rows_are_read_and_pointed_out(saved):
    def hide(sheet):
        sheet.row_dimensions[3].hidden = sheet.column_dimensions["A"].hidden = True

    study = load(saved([HEADER, *ROWS], hide), scale="1..12")
    assert trials(study) == EXPECTED
    assert "1 hidden row," in study.reading.doubts[0].message

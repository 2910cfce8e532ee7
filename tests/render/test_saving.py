import csv
import json
from dataclasses import replace

import openpyxl
import pandas as pd
import polars as pl
import pytest

from peritus.render.saving import save_figures
from tests.refusals import refused


def test_json_is_strict_and_equals_to_dict(result, tmp_path):
    result.save(tmp_path / "r.json")
    saved = json.loads((tmp_path / "r.json").read_bytes(), parse_constant=pytest.fail)
    assert saved == result.to_dict()
    assert [row["score"] for row in saved["tables"]["people"]][:4] == [0.5, 2e-5, None, None]


def test_csv_text_cannot_run_as_a_formula(result, tmp_path):
    result.save(tmp_path / "tables")
    with (tmp_path / "tables/people.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [rows[n]["examiner"] for n in (0, 4, 5, 7)] == ["'=1+1", "007", "-1", "鑑定人"]
    assert rows[4]["score"] == "-0.25"
    assert "simulated" in (tmp_path / "tables/about.csv").read_text(encoding="utf-8")


def test_one_csv_name_loses_no_table(result, tmp_path):
    result.save(tmp_path / "r.csv")
    assert sorted(path.name for path in tmp_path.glob("*.csv")) == ["r-about.csv", "r-none.csv", "r.csv"]


def test_csv_is_marked_as_utf_8_where_excel_needs_it_and_reads_back(result, tmp_path):
    result.save(tmp_path)
    assert (tmp_path / "people.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert (tmp_path / "none.csv").read_bytes().isascii()
    for read in (pl.read_csv, pd.read_csv):
        assert read(tmp_path / "people.csv")["examiner"][7] == "鑑定人"


def test_a_name_takes_any_analysis_whole_but_not_over_a_neighbour(result, tmp_path):
    result.save(tmp_path / "r.csv")
    other = replace(
        result, analysis="other", tables={"first": result.tables["none"], "more": result.tables["none"]}
    )
    (tmp_path / "r-more.csv").write_text("mine")
    with refused(r"r-more\.csv would be replaced"):
        other.save(tmp_path / "r.csv")
    (tmp_path / "r-more.csv").unlink()
    other.save(tmp_path / "r.csv")
    assert sorted(path.name for path in tmp_path.glob("*.csv")) == ["r-about.csv", "r-more.csv", "r.csv"]


def test_a_workbook_keeps_text_as_text(result, tmp_path):
    result.save(tmp_path / "r.xlsx")
    book = openpyxl.load_workbook(tmp_path / "r.xlsx")
    assert book.sheetnames == ["about", "people", "none"]
    cells = [book["people"][place] for place in ("A2", "A6", "B2", "B4")]
    assert [(c.value, c.data_type) for c in cells] == [("=1+1", "s"), ("007", "s"), (0.5, "n"), (None, "n")]


def test_a_table_too_long_for_excel_is_refused_and_nothing_is_written(result, tmp_path):
    with refused("more than Excel holds"):
        replace(result, tables={"long": pl.DataFrame({"n": pl.int_range(2**20, eager=True)})}).save(
            tmp_path / "r.xlsx"
        )
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("ending", "start"), [("svg", b"<?xml"), ("pdf", b"%PDF"), ("png", b"\x89PNG")])
@pytest.mark.filterwarnings("ignore:Glyph")
def test_figures_are_written_in_each_format(result, tmp_path, ending, start):
    paths = save_figures(result, tmp_path, ending)
    assert [path.name for path in paths] == [f"scores.{ending}", f"again.{ending}"]
    assert paths[0].read_bytes().startswith(start)
    assert paths[0].read_bytes() == paths[1].read_bytes()


def test_no_table_replaces_an_input(result, tmp_path):
    source = tmp_path / "none.csv"
    source.write_text("trials")
    with refused("is an input"):
        replace(result, reading=replace(result.reading, paths=(source,))).save(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["trials"]


def test_an_unknown_ending_lists_the_known_ones(result, tmp_path):
    with refused(r"\.odt.*\.html"):
        result.save(tmp_path / "r.odt")


def test_a_read_only_file_is_not_replaced(result, tmp_path):
    (path := tmp_path / "paper.docx").write_text("submitted")
    path.chmod(0o444)
    with refused(r"paper\.docx is read-only"):
        result.save(path)
    assert path.read_text() == "submitted"


def test_a_file_that_is_open_on_windows_is_named_with_what_to_do(result, tmp_path, monkeypatch):
    def denied(draft, path):
        raise PermissionError(13, "Access is denied", str(draft))

    monkeypatch.setattr(type(tmp_path), "replace", denied)
    with pytest.raises(PermissionError, match=r"paper\.json\. If it is open in another program, close it"):
        result.save(tmp_path / "paper.json")
    assert not any(tmp_path.iterdir())

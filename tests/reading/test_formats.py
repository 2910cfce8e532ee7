import gzip
import io
import json
import zipfile

import openpyxl
import pandas as pd
import polars as pl
import pyreadstat
import pytest
import rdata

from peritus import load
from peritus.reading import limits
from peritus.reading.formats import files as formats
from peritus.reading.formats import xlsx
from peritus.reading.loading import read_table
from peritus.study import UNANSWERED
from tests.reading.samples import (
    EXPECTED,
    FRAME,
    HEADER,
    ROWS,
    labels,
    one_examiner,
    refusal,
    responses,
    text,
    trials,
)

PANDAS = pd.DataFrame(ROWS, columns=HEADER).astype({"response": float})
R_FRAME = PANDAS.astype(dict.fromkeys(HEADER[:4], object))


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def people():
    return [{"examiner": e, "group": g, "trials": part.drop("examiner", "group").to_dicts()}
            for (e, g), part in FRAME.group_by("examiner", "group", maintain_order=True)]  # fmt: skip


WRITERS = {
    "a.tsv": lambda path: path.write_bytes(text(separator="\t").encode("utf-16")),
    "a.txt": lambda path: path.write_bytes(text(separator=" ").encode()),
    "mac.csv": lambda path: path.write_bytes(text(separator=";").replace("\n", "\r").encode("utf-8-sig")),
    "windows.csv": lambda path: path.write_bytes(text().replace("\n", "\r\n").encode("cp1252")),
    "a.csv.gz": lambda path: path.write_bytes(gzip.compress(text().encode())),
    "a.xlsx": lambda path: workbook(path, Notes=[["Read me"]], Trials=[[], ["Title"], HEADER, *ROWS]),
    "workbook.csv": lambda path: workbook(path, Trials=[HEADER, *ROWS]),
    "a.sav": lambda path: pyreadstat.write_sav(PANDAS, path),
    "a.zsav": lambda path: pyreadstat.write_sav(PANDAS, path, compress=True),
    "a.dta": lambda path: PANDAS.to_stata(path, write_index=False, version=118),
    "old.dta": lambda path: PANDAS.to_stata(path, write_index=False, version=114),
    "a.rds": lambda path: rdata.write_rds(path, R_FRAME),
    "a.rda": lambda path: rdata.write_rda(path, {"n": 3.0, "notes": R_FRAME[["group"]], "trials": R_FRAME}),
    "a.parquet": FRAME.write_parquet,
    "records.json": FRAME.write_json,
    "lines.jsonl": FRAME.write_ndjson,
    "columns.json": lambda path: path.write_text(json.dumps(FRAME.to_dict(as_series=False))),
    "wrapped.json": lambda path: path.write_text(json.dumps({"version": 1, "data": FRAME.to_dicts()})),
    "nested.json": lambda path: path.write_text(json.dumps(people())),
    **{
        f"{orient}.json": lambda path, orient=orient: PANDAS.to_json(path, orient=orient)
        for orient in ("split", "index", "table")
    },
    "pandas.json": PANDAS.to_json,
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_study(name, tmp_path):
    WRITERS[name](tmp_path / name)
    assert trials(load(tmp_path / name, scale=(1, 12))) == EXPECTED


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        FRAME.lazy(),
        FRAME.with_columns(pl.col("truth").cast(pl.Categorical), more=[1, 2]),
        FRAME.to_dicts(),
        PANDAS,
        PANDAS.set_index(["examiner", "item"]),
        PANDAS.astype({"truth": "category", "response": "Int64"}),
    ],
)
def test_every_frame_gives_the_same_study(frame):
    assert trials(load(frame, scale=(1, 12))) == EXPECTED


def test_missing_values_of_pandas_are_unanswered():
    frame = pd.DataFrame(one_examiner([7.0, None, "3", pd.NA], truth=[True, False, False, True]))
    assert responses(load(frame, scale="1..7")) == ["7", UNANSWERED, "3", UNANSWERED]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_decimal_commas(write, encoding):
    path = write("id;p\nA;0,435\nB;0,5\n", encoding=encoding)
    assert read_table(path).numbers("p").tolist() == [0.435, 0.5]
    assert load(path).response.tolist() == [0.435, 0.5]


@pytest.mark.parametrize(
    ("writer", "name"), [(pyreadstat.write_sav, "a.sav"), (pyreadstat.write_dta, "a.dta")]
)
def test_value_labels_are_shown_and_their_codes_still_match(writer, name, tmp_path):
    frame = pd.DataFrame(
        one_examiner([7, 1, 5, 4], truth=[2, 1, 2, 1], group=[1, 1, 2, 2]) | {"examiner": list("AABB")}
    )
    named = {
        "truth": {1: "Non-match", 2: "Match"},
        "response": {1: "Sure different", 7: "Sure same"},
        "group": {1: "Novice", 2: "Expert"},
    }
    writer(frame, tmp_path / name, variable_value_labels=named)
    for options in ({}, {"same": 2, "scale": "1..7"}):
        study = load(tmp_path / name, **options)
        assert study.response.tolist() == [6, 0, 4, 3]
        assert study.same.tolist() == [True, False, True, False]
    assert labels(load(tmp_path / name, where="group=2", scale="1..7").group) == ["Expert", "Expert"]
    assert "Change the order" in str(refusal(tmp_path / name, scale="7..1"))


def test_two_likely_sheets_need_a_choice(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Pilot=[HEADER, *ROWS[:2]], Main=[HEADER, *ROWS])
    assert refusal(path, scale="1..12").option == "sheet"
    assert trials(load(path, scale="1..12", sheet="main")) == EXPECTED
    assert '"Pilot", "Main"' in str(refusal(path, sheet="Other"))


def test_the_key_may_be_another_sheet_of_the_workbook(tmp_path):
    answers = FRAME.drop("truth")
    key = [("item", "truth"), ("P1", "same"), ("P2", "different")]
    path = workbook(tmp_path / "a.xlsx", Key=key, Answers=[answers.columns, *answers.rows()])
    assert trials(load(path, key=path, scale="1..12")) == EXPECTED


def test_a_workbook_error_names_the_row_that_a_spreadsheet_shows(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Trials=[[], [], HEADER, *ROWS])
    assert 'a.xlsx row 4: response "12"' in str(refusal(path, scale="1..10"))


def test_stray_and_padded_quotes(write):
    stray, padded = 'item,note\n1,5" nail\n3,6" nail\n', 'item, "note"\n1, "a, b" \n2,  " c"\n'
    assert read_table(write(stray)).cells["note"].to_list() == ['5" nail', '6" nail']
    assert read_table(write(padded)).cells["note"].to_list() == ["a, b", "c"]
    assert "row 2: a cell" in str(refusal(write(stray + '4,"a, b"\n')))


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"", "a.csv", "is empty"),
        ("examiner,truth,response\n", "a.csv", "no rows of data"),
        (
            'examiner,truth,response\nA,"same,1\nB,same,2\n',
            "a.csv",
            "row 2: a cell opens with a double quote",
        ),
        ("examiner,truth,response\nA,0,0.4\nB,1,0,5\n", "a.csv", "row 3 has more cells"),
        ("examiner,truth,response\n" + "A,0,0.4\n" * 300 + "B,1,0,5\n", "a.csv", "row 302 has more cells"),
        (b"PK\x03\x04 cut short", "a.xlsx", "cannot be read"),
        (b"$FL2 cut short", "a.sav", "cannot be read"),
        (b"RDX3\nX\n cut short", "a.rda", "cannot be read"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "a.png", "this is a picture"),
        (bytes(range(256)), "a.bin", "is not text"),
        ("<html><body>Sign in</body></html>", "a.csv", "web page"),
        ('[{"a": 1},]', "a.json", "line 1, character 1"),
        ('[{"a": 1, "a": 2}]', "a.json", '"a" twice'),
        ("[" * 100_000, "a.json", "nested too deeply"),
        ("," * 60_000 + "a\n", "a.csv", "the limit is 50,000 columns"),
    ],
    ids=lambda value: repr(value[:24]),
)
def test_a_faulty_file_is_refused_with_its_cause(write, content, name, message):
    assert message in str(refusal(write(content, name)))


def test_what_is_not_a_file_is_refused(tmp_path):
    assert "Cannot open" in str(refusal(tmp_path / "absent.csv"))
    assert "folder" in str(refusal(tmp_path))
    assert "not int" in str(refusal(3))


def test_archives_are_measured_before_they_are_read(write, tmp_path, monkeypatch):
    for module in (formats, xlsx):
        monkeypatch.setattr(
            module, "check_bytes", lambda size, source: limits.check_bytes(size, source, 2**20)
        )
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/sharedStrings.xml", bytes(2**21))
    for content in (archive.getvalue(), gzip.compress(bytes(2**21))):
        assert "more than 1 MB" in str(refusal(write(content)))


@pytest.mark.parametrize(("encoding", "name"), [("shift_jis", "山田"), ("cp1250", "Dvořák")])
def test_an_encoding_can_be_named(write, encoding, name):
    path = write(f"examiner,truth,response\n{name},same,same\n", encoding=encoding)
    assert load(path, encoding=encoding).examiner.labels == (name,)
    assert "line 2 is not utf-8" in str(refusal(path, encoding="utf-8"))
    assert "is not known" in str(refusal(path, encoding="klingon"))


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("utf-8", ("Ann", "Bo", "José")),
        ("cp1252", ("Hélène", "François", "Zoë")),
        ("cp1250", ("Łukasz", "Wiśniewski", "Żółć")),
        ("shift_jis", ("山田太郎", "佐藤花子", "鈴木一郎")),
    ],
)
def test_names_survive_a_guessed_encoding(write, encoding, names):
    rows = "".join(f"{name},i0,same,same\n" for name in names)
    study = load(write(f"examiner,item,truth,response\n{rows}", encoding=encoding))
    assert set(study.examiner.labels) == set(names)


def test_columns_that_are_lined_up_with_spaces(write):
    lined = "".join(" ".join(f"{cell!s:>10}" for cell in row) + "\n" for row in (HEADER, *ROWS))
    assert trials(load(write(lined), scale="1..12")) == EXPECTED

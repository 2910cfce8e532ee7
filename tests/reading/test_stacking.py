import gzip
import json
from hashlib import sha256

import numpy as np
import polars as pl
import pytest
from xlsxwriter import Workbook

from peritus import load, measures
from peritus.cli.main import run
from peritus.reading import opening, paths
from peritus.reading.formats.sheet import Request
from tests.reading.samples import labels, notes, refusal, responses

HEADER = "participant,item,truth,response"


def person(name, header=HEADER, answers=None):
    """Four trials, with answers that differ from one number to the next."""
    number = int("0" + "".join(filter(str.isdigit, name)))
    answers = answers or [("same", "different")[number >> at & 1] for at in range(4)]
    rows = [f"{name},I{at},{('same', 'different')[at % 2]},{said}" for at, said in enumerate(answers)]
    return "\n".join([header, *rows]) + "\n"


def nameless(text):
    return "".join(line.partition(",")[2] + "\n" for line in text.splitlines())


def answers(study):
    return list(zip(labels(study.examiner), labels(study.item), study.same, responses(study), strict=True))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "data").mkdir()
    for name in ("p1", "p2", "p10"):
        (tmp_path / "data" / f"{name}.csv").write_text(person(name), newline="")
    return tmp_path / "data"


def workbook(path, sheets, hidden=()):
    with Workbook(path) as book:
        for name, text in sheets.items():
            sheet = book.add_worksheet(name)
            for at, line in enumerate(text.splitlines()):
                sheet.write_row(at, 0, line.split(","))
            if name in hidden:
                sheet.hide()
    return path


def test_a_folder_a_pattern_and_a_list_are_one_study(folder):
    files = sorted(folder.iterdir())
    lines = sorted(f"{sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in files)
    for source in (folder, f"{folder}/p*.csv", files, folder.glob("*"), [folder, files[0]]):
        study = load(source)
        assert study.columns["file"].to_list() == ["p1"] * 4 + ["p2"] * 4 + ["p10"] * 4
        assert (study.file_row.tolist(), study.reading.left_out) == ([2, 3, 4, 5] * 3, {})
        assert study.reading.sha256 == sha256("".join(lines).encode()).hexdigest()
        assert (set(study.reading.paths), study.reading.doubts) == (set(files), ())
    assert answers(load(folder, **study.reading.options)) == answers(study)
    assert answers(load([pl.read_csv(file) for file in study.reading.paths])) == answers(study)
    assert labels(load([files[2], files[0]]).examiner)[0] == "p2"


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace(",", ";").encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").rstrip().encode("utf-8-sig"),
        lambda text: f"Results of one person\n\n{text}".encode(),
        lambda text: f"{text}\nEND OF FILE\n".encode(),
        lambda text: text.replace(HEADER, "Participant,ITEM,Truth,Response").encode(),
        lambda text: "\n".join(",".join(line.split(",")[::-1]) for line in text.splitlines()).encode(),
        lambda text: gzip.compress(text.encode()),
    ],
)
def test_each_file_may_be_saved_in_its_own_way(folder, saved):
    expected = answers(load(folder))
    (folder / "p2.csv").write_bytes(saved(person("p2")))
    assert answers(load(folder)) == expected


@pytest.mark.parametrize(
    ("title", "cell", "footer"), [("", "I1", ""), ("Results\n\n", '"I\n1"', "\nEND OF FILE,,,\n")]
)
def test_files_that_are_parsed_together_read_as_they_do_alone(folder, monkeypatch, title, cell, footer):
    odd = {
        "p3": person("p3", answers=["same", "different"] * 3).replace("\n", "\nwho,,,what was said\n", 1),
        "p4": person("p4").replace("\n", "\n\n") + "Total,,,4\n",
        "p5": person("p5") + person("p6"),
    }
    for name, text in ({name: person(name) for name in ("p1", "p2", "p10")} | odd).items():
        (folder / f"{name}.csv").write_text(title + text.replace("I1", cell) + footer)
    (folder / "p7.csv").write_text(title + person("p7").replace("I1", cell))
    layers = opening.open_files(sorted(folder.iterdir()), Request("data")).layers
    assert [source.file for source in layers[0].sources[:4]] == ["p1", "p10", "p2", "p5"]
    together = load(folder)
    monkeypatch.setattr(opening, "plain_text", lambda *_: None)
    alone = load(folder)
    assert (answers(together), together.reading.left_out) == (answers(alone), alone.reading.left_out)
    assert together.file_row.tolist() == alone.file_row.tolist()


def test_strays_are_passed_over_and_named(folder):
    expected = answers(load(folder))
    for name in ("README.txt", ".DS_Store", "~$p1.xlsx", "plot.png"):
        (folder / name).write_text("Not, a table\nat all\n")
    (folder / "p3.csv").write_text("")
    (folder / "p4.csv").write_text(HEADER + "\n")
    (folder / "old").mkdir()
    (folder / "people.csv").write_text("participant,years\np1,3\np2,4\np10,5\n")
    result = measures(load(folder, background=folder / "people.csv"))
    for name in ("out.csv", "out.json", "out.xlsx"):
        result.save(folder / name)
    study = load(folder, background=folder / "people.csv")
    assert answers(study) == expected
    for name in ("README.txt", "plot.png", "empty: p3.csv and p4.csv", "old", "people.csv", "Peritus: out"):
        assert name in notes(study)
    assert 'people.csv has no column "item"' in str(error := refusal(folder))
    assert "--where 'file!=people'" in str(error)
    assert load(folder, where="file!=people.csv").reading.left_out == {"where file!=people.csv": 3}


def test_an_error_names_the_true_file_and_row(folder, tmp_path):
    (folder / "p2.csv").write_text(person("p2", answers=["same", "same", "perhaps not so", "same"]))
    assert str(refusal(folder)).startswith("p2.csv row 4: ")
    book = workbook(
        tmp_path / "b.xlsx", {name: (folder / f"{name}.csv").read_text() for name in ("p1", "p2")}
    )
    assert str(refusal(book, sheet="*")).startswith('b.xlsx, sheet "p2" row 4: ')
    (folder / "p2.csv").write_text(person("p2") + "p2,I9,same,same,extra\n")
    assert str(refusal(folder)).startswith("p2.csv row 6 has more cells")
    assert len(load(folder, where="file!=p2")) == 8


def test_columns_that_differ_are_refused_if_used_and_noted_if_not(folder):
    (folder / "p2.csv").write_text(person("p2").replace("\n", ",1\n").replace("response,1", "response,rt"))
    assert 'Only some of the tables have "rt"' in notes(load(folder))
    for options in ({"covariates": "rt"}, {"where": "rt>0"}):
        assert 'p2.csv has a column "rt", which the others lack' in str(refusal(folder, **options))
    (folder / "p2.csv").write_text(person("p2", HEADER.replace("response", "said")))
    assert 'no column "response", which the others have, though it has "said"' in str(refusal(folder))
    study = load(folder, response="response,said")
    assert study.answered.all()
    assert answers(load(folder, **study.reading.options)) == answers(study)


def test_the_file_may_name_the_examiner(folder):
    expected = answers(load(folder))
    for file in folder.iterdir():
        file.write_text(person(file.stem).replace(f"{file.stem},", "1,"))
    assert "--examiner file,participant" in str(refusal(folder))
    assert "--examiner file,participant" in str(refusal(folder, item="none"))
    assert answers(load(folder, examiner="file")) == expected
    for file in folder.iterdir():
        file.write_text(nameless(person(file.stem)))
    assert "--examiner file if each file holds one person's" in str(refusal(folder))
    assert answers(load(folder, examiner="file")) == expected


def test_a_copy_of_a_file_is_asked_about(folder):
    expected = answers(load(folder))
    (folder / "p1 copy.csv").write_text(person("p1").replace(",", ";"))
    for options in ({}, {"examiner": "file"}):
        assert "p1 copy.csv holds the same rows as p1.csv" in str(refusal(folder, **options))
    assert sorted(answers(load(folder, duplicates="drop"))) == sorted(expected)
    assert len(load(folder, examiner="file", duplicates="keep").examiner) == 4


def test_one_name_in_two_folders_and_a_column_called_file(tmp_path):
    for lab, name in (("north", "p1"), ("south", "p2")):
        (tmp_path / lab).mkdir()
        (tmp_path / lab / "1.csv").write_text(nameless(person(name)).replace("item", "file"))
    assert "**/*.csv" in str(refusal(tmp_path))
    pattern = tmp_path / "*" / "*.csv"
    assert '--examiner "source file"' in str(refusal(pattern, examiner="file"))
    study = load(pattern, examiner="source file", item="file")
    assert (study.examiner.labels, len(study.item)) == (("north/1", "south/1"), 4)


def test_wide_sheets_may_have_different_people(tmp_path):
    sheets = {
        "About": "Two rounds of the test",
        "2023": "Item,Truth,E1,E2\nQ1,Match,ID,ID\nQ2,Non-match,Exclusion,",
        "2024": "item,truth,E2,E3\nQ3,Match,ID,Exclusion\nQ4,Non-match,Exclusion,ID",
        "Draft": "Item,Truth,E1,E9\nQ1,Match,ID,ID",
    }
    book = workbook(tmp_path / "rounds.xlsx", sheets, hidden=["Draft"])
    for sheet in ("*", "20*", ["2023", "2024"]):
        study = load(book, sheet=sheet, wide="E*", group="sheet")
        assert labels(study.examiner) == ["E1", "E2"] * 2 + ["E2", "E3"] * 2
        assert (study.answered.sum(), study.group.in_time) == (7, ("2023", "2024"))
    assert "being hidden" in notes(load(book, sheet="*", wide="E*"))


def test_rounds_that_reuse_the_items_names_are_doubted(tmp_path):
    sheets = {
        str(2020 + at): person(f"p{at}").replace(f"p{at},", "Ann,") + person("p9")[32:] for at in range(3)
    }
    book = workbook(tmp_path / "rounds.xlsx", sheets)
    assert 'item="sheet,item"' in load(book, sheet="*").reading.doubt_about("Ann").message
    assert load(book, sheet="*", item="sheet,item").reading.doubts == ()


@pytest.mark.parametrize(
    ("usual", "own", "separator", "meant"),
    [
        (["1.25", "6.691"], ["4,551", "6,691"], ";", [4.551, 6.691]),
        (["1.25", "0.5"], ["4,551", "0,25"], ";", [4.551, 0.25]),
        (["1200.5", "900"], ["1.200", "800"], ";", [1200, 800]),
        (["1200", "900"], ["1,200", "800"], "\t", [1200, 800]),
        (["1.25", "0.5"], ["4,551", "6,691"], "\t", None),
    ],
)
def test_each_file_has_its_own_decimal_mark(folder, usual, own, separator, meant):
    for name in ("p1", "p2", "p10"):
        times, mark = (own, separator) if name == "p10" else (usual, ",")
        lines = zip(person(name).splitlines(), ["rt", *times, *times], strict=True)
        (folder / f"{name}.csv").write_text("".join(mark.join([*a.split(","), b]) + "\n" for a, b in lines))
    if meant is None:
        assert 'p10.csv row 2: "4,551" in column "rt" could have' in str(refusal(folder, covariates="rt"))
    else:
        assert load(folder, covariates="rt").covariates["rt"].tolist() == [*map(float, usual)] * 4 + meant * 2


def rated(name, top, low=1, high=None):
    """Sixty simulated ratings around the middle of 1..top, which keep between `low` and `high`."""
    same = np.arange(60) % 2
    scores = (top + 1) / 2 + top * ((same - 0.5) / 2 + np.random.default_rng(name).normal(size=60) / 5)
    ratings = scores.round().clip(low, high or top)
    return pl.DataFrame({"examiner": str(name), "item": range(60), "truth": same, "rating": ratings})


@pytest.mark.parametrize(("short", "top", "files"), [(6, 12, "1,2"), (5, 7, "1,2,3"), (7, 100, "1")])
def test_files_on_a_shorter_scale_are_asked_about(short, top, files):
    frames = [rated(name, short if str(name) in files else top) for name in range(1, 9)]
    said = str(refusal(frames, scale=(1, top)))
    assert f"run only from 1 to {short}" in said
    assert f"file!={files}'" in said
    assert len(load(frames, scale=(1, top), confirm="scale")) == 480


@pytest.mark.parametrize(("low", "high"), [(2, 11), (4, 9), (1, 9), (4, 12)])
def test_people_may_avoid_the_ends(low, high):
    frames = [rated(name, 12, low, high) if name < 3 else rated(name, 12) for name in range(8)]
    assert load(frames, scale=(1, 12)).reading.doubts == ()


def test_a_plain_file_borrows_no_options():
    saved, plain = load(rated(1, 12), scale=(1, 12)).to_frame(), rated(2, 12).rename({"rating": "response"})
    plain = plain.with_columns(truth=saved["truth"])
    assert "carries its own scale, and data frame 2 does not" in str(refusal([saved, plain]))
    assert len(load([saved, plain], scale=(1, 12))) == 120
    assert refusal([saved, pl.concat([plain, plain])], scale=(1, 12)).option == "duplicates"


def test_an_answer_about_copies_answers_nothing_else(folder, tmp_path):
    for file in folder.iterdir():
        file.write_text(person(file.stem).replace(f"{file.stem},", "1,"))
    assert "--examiner file,participant" in str(refusal(folder, item="none", duplicates="keep"))
    head, rows = "examiner,truth,response,count\n", "A,same,ID,20\nA,different,Exclusion,17\n"
    for name, text in (("a", rows), ("a copy", rows), ("b", rows.replace("A", "B") * 2)):
        (tmp_path / f"{name}.csv").write_text(head + text)
    assert load(tmp_path, duplicates="drop").count.tolist() == [20, 17, 20, 17]


def test_dropping_a_copied_file_spares_honest_repeats(folder):
    (folder / "p1 copy.csv").write_text(person("p1"))
    (folder / "p2.csv").write_text(person("p2") + "p2,I0,same,same\n")
    assert load(folder, duplicates="drop").reading.repeats == 1


def test_a_folder_may_have_brackets_in_its_name(folder):
    assert len(load(folder.rename(folder.with_name("data [2024]")) / "p[12].csv")) == 8


def test_advice_names_the_odd_file_and_spares_the_others(folder, tmp_path):
    (folder / "p2.csv").write_text(person("p2", HEADER.replace("response", "decision")))
    (folder / "p1.csv").write_text(person("p1", HEADER.replace("response", "answer")))
    assert "--response answer,decision" in str(refusal(folder, where="file!=p10"))
    (folder / "p1.csv").write_text(person("p1", HEADER.replace("truth", "note")))
    (folder / "p2.csv").write_text(person("p2", HEADER.replace("truth", "note")))
    assert 'p10.csv has a column "truth", which the others lack. If it is the key' in str(refusal(folder))
    unreadable = person("p4", HEADER.replace("item", "x,x,x (column 2)"))
    for sheet, advice in ((unreadable, "workbook, add --where 'file!=b'"), (person("p4")[:22], "file!=b")):
        books = [
            workbook(tmp_path / "a.xlsx", {"Pre": person("p1"), "Post": person("p2")}),
            workbook(tmp_path / "b.xlsx", {"Pre": person("p3"), "Post": sheet + "\np4,I1,same"}),
        ]
        assert advice in str(refusal(books, sheet="*"))


def test_files_with_their_own_remarks_and_encodings_are_parsed_together(folder, monkeypatch):
    for file in folder.iterdir():
        text = person(file.stem).replace(",I", ",Pièce numéro ") + f"Note: finished by {file.stem}\n"
        file.write_text(text, encoding="cp1252")
    assert len(opening.open_files(sorted(folder.iterdir()), Request("data")).layers) == 1
    together = load(folder)
    monkeypatch.setattr(opening, "plain_text", lambda *_: None)
    alone = load(folder)
    assert (answers(together), together.reading) == (answers(alone), alone.reading)


def test_too_many_files_are_refused(folder, monkeypatch):
    monkeypatch.setattr(paths, "MAX_FILES", 2)
    assert "the limit is 2" in str(refusal(folder))


def test_the_command_line_stacks_and_replaces_no_input(folder, capsys):
    files = sorted(map(str, folder.iterdir()))
    printed = []
    for source in (files, [str(folder)], [f"{folder}/*.csv"]):
        assert run(["errors", *source, "--json"]) == 0
        printed.append(json.loads(capsys.readouterr().out)["tables"])
        assert run(["errors", *source, "-o", files[1]]) == 2
        assert "is an input" in capsys.readouterr().err
    assert printed[0] == printed[1] == printed[2]
    assert [run(["errors", str(folder), "-o", str(folder)]) for _ in range(2)] == [0, 0]


def test_the_shared_examples(shared):
    folder = shared / "mistakes"

    def mean(study, measure):
        return measures(study).tables["examiners"][measure].mean()

    assert mean(load(folder / "per_person", same="old"), "proportion_correct") == 0.75
    for options in ({"sheet": "*"}, {"sheet": "NL,LL", "response": "NLRating,LLRating"}):
        study = load(folder / "truth_by_sheet.xlsx", truth="sheet", same="LL", scale="1..5", **options)
        assert mean(study, "auc") == 0.875

"""Each question that the file form offers is answered as its command answers it."""

import io
import re
import shlex
from html import unescape
from zipfile import ZipFile

import polars as pl
import pytest
import xlsxwriter

from peritus.analyses.demo import simulated_comparison
from peritus.cli.main import run
from tests.server.app.test_file_form import Form, send
from tests.server.app.test_routes import errors, outcome, upload


@pytest.fixture(scope="module")
def trials():
    """Eight examiners of one group, on the same items."""
    everyone = simulated_comparison()
    return everyone.filter(pl.col("examiner").is_in(everyone["examiner"].unique().sort()[:8].to_list()))


def csv(table):
    return table.write_csv().encode()


def workbook(**sheets):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        for name, table in sheets.items():
            table.write_excel(book, name)
    return content.getvalue()


def drop(client, files, path="/files"):
    reply = client.post(path, files=[("file", each) for each in files])
    assert reply.is_success, reply.text
    return reply.text


@pytest.fixture
def same_as_its_command(client, tmp_path, monkeypatch):
    """Runs the form, and then the command that its result shows, where the page says to. Gives the output."""

    def check(path, files, **values):
        reply = send(client, path, action="run", **values)
        assert errors(reply) == {}
        assert outcome(client, reply) == "done", errors(client.get(path))
        page = client.get(re.search('data-job="(.*?)"', reply.text)[1]).text
        links = re.findall('href="([^"]*)" download', page)
        replies = [client.get(link) for link in links]
        (name, made), *others = [(each.url.path.rpartition("/")[2], each.content) for each in replies]
        monkeypatch.chdir(tmp_path)
        for each, content in [*files, *others]:
            (tmp_path / each).write_bytes(content)
        assert run(shlex.split(unescape(re.search('id="command">(.*)</pre>', page)[1]))[1:]) == 0
        if name == "sheets.zip":
            archive = ZipFile(io.BytesIO(made))
            sheets = {each.name: each.read_bytes() for each in (tmp_path / "sheets").glob("*.html")}
            assert sheets == {each: archive.read(each) for each in archive.namelist()} != {}
            return client.get(re.search('href="([^"]*/sheets/[^"]*)"', page)[1]).text
        assert (tmp_path / name).read_bytes() == made
        return made.decode()

    return check


@pytest.mark.parametrize(
    ("analysis", "values", "shows"),
    [
        ("explain", {"terms": "none", "level": "90%", "variance": "equal"}, "level = 0.9"),
        ("teams", {"sizes": "1, 2"}, "sizes = "),
        ("sheets", {"pass_mark": "0,7"}, "70%"),
    ],
)
def test_one_file(client, trials, same_as_its_command, analysis, values, shows):
    path = drop(client, files := [("-spring test.csv", csv(trials))])
    send(client, path, analysis=analysis)
    assert shows in same_as_its_command(path, files, **values)


def test_casework_needs_no_truth(client, shared, same_as_its_command):
    path = drop(client, files := [("cases.csv", (shared / "data" / "simulated_casework.csv").read_bytes())])
    assert "truth" in errors(client.get(path))
    send(client, path, analysis="teams")
    assert "disagree" in same_as_its_command(path, files)


@pytest.mark.parametrize("analysis", ["track", "record", "sheets", "assemble"])
def test_a_workbook_of_rounds(client, shared, same_as_its_command, analysis):
    path = drop(client, files := [("rounds.xlsx", (shared / "data" / "simulated_rounds.xlsx").read_bytes())])
    assert "Each sheet (recognised)" in send(client, path, analysis=analysis).text
    assert "80%" in same_as_its_command(path, files, item="sheet,Item", pass_mark="80%")


def test_studies_in_several_files_keep_their_own_scales(client, trials, same_as_its_command):
    key = trials.select("item", "truth").unique(maintain_order=True)
    answers = trials.drop("truth")
    first = answers["examiner"].unique().sort()[:4].to_list()
    parts = [answers.filter(pl.col("examiner").is_in(first) == side) for side in (True, False)]
    files = [("key.csv", csv(key)), ("north.csv", csv(parts[0])), ("south.csv", csv(parts[1]))]
    path = drop(client, files)
    assert "What is the new file, key.csv?" in client.get(path).text
    send(client, path, action="use-as key", analysis="combine")
    assert "read apart" in same_as_its_command(path, files)


def test_a_file_for_each_person_with_a_background_and_an_algorithm(client, trials, same_as_its_command):
    people = trials.select(pl.exclude("group", "peritus_group", "peritus_examiner")).partition_by(
        "examiner", include_key=False
    )
    files = [(f"p{number}.csv", csv(each)) for number, each in enumerate(people, 5)]
    background = pl.DataFrame({"file": [f"p{n}" for n in range(5, 13)], "unit": ["north", "south"] * 4})
    items = trials.select("item", "truth").unique(maintain_order=True).with_row_index()
    scores = items.select("item", engine=2 * (pl.col("truth") == "same") + pl.col("index") % 5 - 3.5)
    path = drop(client, [*files, ("photo.png", b"\x89PNG\r\n\x1a\n")])
    assert "photo.png: this is a picture" in client.get(path).text
    for part, table in (("background", background), ("algorithm", scores)):
        files.append((f"{part}.csv", csv(table)))
        drop(client, files[-1:], f"{path}/{part}")
    send(client, path, analysis="measures", examiner="file")
    page = same_as_its_command(path, files, group="unit", algorithm_scale="log10")
    assert "engine" in page and "north" in page and "8 files" in page


def test_answers_and_a_key_of_one_name_and_a_key_with_two_sheets(client, trials, same_as_its_command):
    key = trials.select("item", "truth").unique(maintain_order=True)
    path = drop(client, files := [("Book1.xlsx", workbook(Sheet1=trials.drop("truth")))])
    drop(client, [("Book1.xlsx", workbook(Draft=key.head(3), Final=key))], f"{path}/key")
    assert list(errors(page := client.get(path))) == ["key_sheet"]
    assert {"Draft", "Final"} <= set(Form(page).choices["key_sheet"])
    send(client, path, analysis="errors", key_sheet="Final")
    assert "Book1 (key).xlsx" in same_as_its_command(path, files)


def test_the_key_may_be_a_sheet_of_the_same_workbook(client, trials, same_as_its_command):
    key = trials.select("item", "truth").unique(maintain_order=True)
    path = drop(client, files := [("all.xlsx", workbook(Answers=trials.drop("truth"), Truths=key))])
    send(client, path, action="own-sheet key", analysis="errors")
    assert "Truths" in same_as_its_command(path, files)


@pytest.mark.parametrize("with_key", [False, True])
@pytest.mark.parametrize("typed", ["Q*", "'Q*'", "‘Q*’", '"Q*"'])
def test_a_wide_file_is_asked_which_columns_are_items(client, with_key, typed):
    path = upload(client, b"name,Q1,Q2,Q3\nA,match,non-match,match\nB,match,match,non-match\n")
    key = [("key.csv", b"item,truth\nQ1,same\nQ2,different\nQ3,same\n")]
    if with_key:
        drop(client, key, f"{path}/key")
    page = client.get(path)
    assert "Which columns are the items?" in errors(page)["wide"]
    assert page.text.index('id="wide"') < page.text.index('id="examiner"')
    assert 'data-fills="wide" value="Q*"' in page.text
    drop(client, key, f"{path}/key")
    assert errors(send(client, path, wide=typed)) == {}


def test_what_was_entered_for_one_question_is_there_on_coming_back_to_it(client, trials):
    path = upload(client, csv(trials))
    send(client, path, pass_mark="80%", analysis="teams")
    assert Form(send(client, path, analysis="sheets")).values["pass_mark"] == ["80%"]

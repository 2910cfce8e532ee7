"""Promises that every command keeps: labels stay text, files are whole, and inputs are never overwritten."""

import csv
import json
import os
import re
import zipfile
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from docs.make_commands import COMMANDS
from peritus.analyses import declared
from peritus.cli.main import BAD_INPUT, INTERRUPTED, run
from peritus.server.serve.roster import open_roster

SCRIPT, FORMULA = "<script>alert(1)</script>", "=1+1"
LABELS = (SCRIPT, FORMULA)
# A file's name cannot hold a slash, nor on Windows an angle bracket.
NAME = FORMULA if os.name == "nt" else f"{FORMULA}<script>alert(1)"
RATINGS, ESTIMATES, ITEMS = (f"{NAME} {kind}.csv" for kind in ("ratings", "estimates", "items"))
SCALE = ["--scale", f"{SCRIPT},unsure,{FORMULA}", "--inconclusive", "unsure"]
SAMPLING = ["--draws", "100", "--jobs", "1"]
PLANNING = ["--experiments", "20", "--jobs", "1"]
ANALYSES = {
    "report": [RATINGS, *SCALE, "--only", "errors"],
    "measures": [RATINGS, *SCALE],
    "explain": [RATINGS, *SCALE],
    "errors": [RATINGS, *SCALE],
    "teams": [RATINGS, *SCALE],
    "track": [RATINGS, *SCALE, "--pass-mark", "0.7"],
    "ability": [RATINGS, *SCALE, *SAMPLING],
    "calibrate": [ESTIMATES, *SAMPLING],
    "pool": [ESTIMATES, *SAMPLING],
    "combine": [RATINGS, *SCALE],
    "bayes-factor": [ESTIMATES],
    "simulate": ["--pilot", RATINGS, *SCALE, *PLANNING],
    "power": ["--pilot", ESTIMATES, "--examiners", "6", "--trials", "8", *PLANNING],
    "design": [ITEMS, "--groups", f"{SCRIPT}=2,@SUM(1)=2"],
    "assemble": [RATINGS, *SCALE, "--trials", "4"],
}
MEASURES, SHEETS = ["measures", *ANALYSES["measures"]], ["sheets", RATINGS, *SCALE]
RECORD = ["record", RATINGS, *SCALE]
DESIGN = ["design", *ANALYSES["design"]]


def write_rows(name, rows):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


@pytest.fixture(autouse=True)
def studies(tmp_path, monkeypatch):
    """Simulated files in which examiners, items, groups, conclusions and the files' names are the labels."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    names, truths = [*LABELS, *"abcdef"], ("different", "same")
    ratings, estimates = ([("examiner", "group", "item", "truth", "response")] for _ in range(2))
    for who, what in np.ndindex(8, 8):
        trial = (names[who], LABELS[who % 2], names[what])
        step = np.digitize(what % 2 + rng.normal(0, 0.6), [0.3, 0.7])
        ratings.append((*trial, truths[what % 2], (SCRIPT, "unsure", FORMULA)[step]))
        estimates.append((*trial, 15 + 10 * what, 15 + 10 * what + rng.integers(-12, 13)))
    write_rows(RATINGS, ratings)
    write_rows(ESTIMATES, estimates)
    write_rows(ITEMS, [("item", "truth", FORMULA), *((n, truths[at % 2], n) for at, n in enumerate(names))])


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """The folder of a test with links and a database, whose examiners, groups and items are the labels."""
    folder = tmp_path_factory.mktemp("served")
    assert run(["starter", str(folder)]) == 0
    study, items = folder / "study.toml", folder / "items.csv"
    items.write_text(items.read_text().replace("item-01,", f"{SCRIPT},").replace("item-02,", f"{FORMULA},"))
    trials = [(who, who, at, item) for who in LABELS for at, item in enumerate(LABELS, 1)]
    write_rows(folder / "lists.csv", [("examiner", "group", "position", "item"), *trials])
    kept = re.sub(r"(?m)^(groups|trials|order) *=.*", "", study.read_text(encoding="utf-8"))
    study.write_text(f'lists = "lists.csv"\n{kept}', encoding="utf-8")
    with open_roster(study, new_secret=False):
        return folder


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.text, self.code, self.in_data = "", "", False
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.in_data = (tag, dict(attributes).get("type")) == ("script", "application/json")

    def handle_data(self, data):
        if self.cdata_elem == "script" and self.in_data:
            # A table's values, which are not run. No label in them may end the element.
            assert "<" not in data and json.loads(data)
        elif self.cdata_elem == "script":
            self.code += data
        else:
            self.text += data


def checked_text(path):
    """What a reader of the file sees, having checked that none of it would run."""
    if path.suffix == ".html":
        page = Page(path)
        assert "alert(1)" not in page.code, path
        return page.text
    if path.suffix == ".svg":
        figure = ElementTree.parse(path).getroot()
        assert not figure.findall(".//{*}script"), path
        return "".join(figure.itertext())
    if path.suffix == ".xlsx":
        with zipfile.ZipFile(path) as book:
            parts = [ElementTree.fromstring(book.read(n)) for n in book.namelist() if n.endswith(".xml")]
        assert not any(part.findall(".//{*}f") for part in parts), path
        return "".join(text for part in parts for text in part.itertext())
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".md":
        assert not re.search(r"(?<!\\)<", text), path
        return text.replace("\\", "")
    for cell in (cell for row in csv.reader(text.splitlines(True)) for cell in row):
        assert not cell.startswith(tuple("=+-@")) or re.fullmatch(r"-[\d.]+(e[+-]?\d+)?|-inf", cell), path
    return text


def test_every_command_that_writes_is_covered():
    assert {*ANALYSES, "sheets", "record", "export", "demo", "starter"} == COMMANDS.keys() - {"serve", "app"}


@pytest.mark.parametrize("command", ANALYSES)
def test_labels_stay_text_in_pages_figures_and_spreadsheets(command, monkeypatch):
    from peritus.cli import shared

    def save_every_way(result, path, inputs):
        """One analysis serves for all the formats."""
        assert result.tables.keys() <= analysis.tables.keys()
        return [file for end in (".html", ".xlsx", ".csv") for file in save(result, path.with_suffix(end))]

    save, analysis = shared.save, declared(command.replace("-", "_"))
    monkeypatch.setattr(shared, "save", save_every_way)
    assert run([command, *ANALYSES[command], "-o", "out/result.html", "--figures", "out"]) == 0
    for ending in ("html", "xlsx", "csv"):
        text = "".join(map(checked_text, Path("out").glob(f"*.{ending}")))
        assert SCRIPT in text and FORMULA in text, ending
        assert "\ufdd0" not in text, "A mention of an option was not spelt."
    assert all(map(checked_text, Path("out").glob("*.svg")))
    assert {path.stem for path in Path("out").glob("*.svg")} <= set(analysis.figures)


def test_labels_stay_text_in_sheets_lists_and_exports(served):
    assert run([*SHEETS, "-o", "sheets"]) == 0
    assert run([*DESIGN, "--lists", "lists", "--preregistration", "lists/plan.md"]) == 0
    assert run(["export", str(served / "study.toml"), "-o", "export/trials.csv"]) == 0
    assert run([*RECORD, "--laboratory", SCRIPT, "--date", FORMULA, "-o", "record/record.html"]) == 0
    for folder in ("sheets", "record", "lists", "export"):
        text = "".join(map(checked_text, Path(folder).iterdir()))
        assert SCRIPT in text and FORMULA in text, folder


def fail_while_writing(monkeypatch, failure):
    """The first file is cut short just before it would take its place."""

    def cut_short(draft, _):
        if draft.is_file():
            draft.write_bytes(draft.read_bytes()[:10])
        raise failure

    monkeypatch.setattr(Path, "replace", cut_short)
    monkeypatch.setattr(Path, "rename", cut_short)


FAILURES = {INTERRUPTED: KeyboardInterrupt(), BAD_INPUT: OSError("No space left on device")}


@pytest.mark.parametrize(
    ("arguments", "earlier"),
    [
        *(([name, *options, "-o", "out.json"], "out.json") for name, options in ANALYSES.items()),
        *(([*DESIGN, "-o", name], name) for name in ("out.html", "out.xlsx", "out.csv")),
        ([*MEASURES, "-o", "out"], "out/other.csv"),
        (["bayes-factor", ESTIMATES, "--figures", "out"], "out/other.svg"),
        (["calibrate", *ANALYSES["calibrate"], "--save-draws", "out.nc"], "out.nc"),
        ([*DESIGN, "--lists", "out.csv"], "out.csv"),
        ([*DESIGN, "--lists", "out"], "out/other.txt"),
        ([*DESIGN, "--preregistration", "out.md"], "out.md"),
        ([*SHEETS, "-o", "out"], "out/other.html"),
        (RECORD, "record.html"),
        (["demo", "-o", "out"], "out/other.csv"),
        (["starter", "out"], "other.txt"),
    ],
)
def test_a_run_that_stops_leaves_every_file_as_it_was(arguments, earlier, monkeypatch, capsys):
    assert_all_or_nothing(arguments, Path(earlier), monkeypatch, capsys)


def test_an_export_that_stops_leaves_the_earlier_one(served, monkeypatch, capsys):
    arguments = ["export", str(served / "study.toml"), "-o", "out.csv"]
    assert_all_or_nothing(arguments, Path("out.csv"), monkeypatch, capsys)


def assert_all_or_nothing(arguments, earlier, monkeypatch, capsys):
    earlier.parent.mkdir(exist_ok=True)
    earlier.write_text("an earlier simulated output")
    before = files()
    for status, failure in FAILURES.items():
        fail_while_writing(monkeypatch, failure)
        assert run(arguments) == status
        assert (str(failure) or "interrupted") in capsys.readouterr().err
        assert files() == before


def assert_refused(arguments, capsys, reason="is an input"):
    before = files()
    assert run(arguments) == BAD_INPUT
    assert reason in capsys.readouterr().err
    assert files() == before


def reading_from(name, arguments):
    """The arguments with their input moved to this name. A file's ending does not decide how it is read."""
    (source,) = {RATINGS, ESTIMATES, ITEMS}.intersection(arguments)
    Path(name).parent.mkdir(exist_ok=True)
    Path(source).rename(name)
    return [name if each == source else each for each in arguments]


@pytest.mark.parametrize("command", ANALYSES)
@pytest.mark.parametrize("name", ["in.csv", "out-about.csv", "out/about.csv"])
def test_no_table_overwrites_the_input(command, name, capsys):
    output = {"in.csv": str(Path("in.csv").resolve()), "out-about.csv": "out.csv", "out/about.csv": "out"}
    assert_refused(reading_from(name, [command, *ANALYSES[command], "-o", output[name]]), capsys)


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        *(([c, *ANALYSES[c], "--save-draws", "in.nc"], "in.nc") for c in ("ability", "calibrate", "pool")),
        ([*DESIGN, "--lists", "in.csv"], "in.csv"),
        ([*DESIGN, "--preregistration", "in.md"], "in.md"),
        ([*SHEETS, "-o", "out"], "out/examiner-c.html"),
        (["report", *ANALYSES["report"]], "report.html"),
        (RECORD, "record.html"),
    ],
)
def test_no_other_output_overwrites_the_input(arguments, name, capsys):
    assert_refused(reading_from(name, arguments), capsys)


def test_no_figure_overwrites_the_input(capsys):
    arguments = ["bayes-factor", ESTIMATES, "--figures", "out"]
    assert run(arguments) == 0
    figure = max(Path("out").iterdir())
    figure.unlink()
    assert_refused(reading_from(str(figure), arguments), capsys)


def test_no_output_overwrites_a_key_or_a_file_of_options(capsys):
    Path("options.json").write_text(f"key = '{ITEMS}'")
    for output in (ITEMS, "options.json"):
        assert_refused([*MEASURES, "--config", "options.json", "-o", output], capsys)


def test_commands_that_fill_a_folder_spare_what_is_in_it(capsys):
    assert_refused(reading_from("out/items.csv", [*DESIGN, "--lists", "out"]), capsys, "already holds")
    assert_refused(["starter", "out"], capsys, "not an empty folder")
    Path(ESTIMATES).rename("out/estimation.csv")
    assert_refused(["demo", "-o", "out"], capsys, "no record of writing")


def test_an_export_spares_the_tables_of_its_study(served, capsys):
    study = str(served / "study.toml")
    for table in (served / f"{name}.csv" for name in ("items", "practice", "lists")):
        before = table.read_bytes()
        assert run(["export", study, "-o", str(table)]) == BAD_INPUT
        assert "is an input" in capsys.readouterr().err
        assert table.read_bytes() == before

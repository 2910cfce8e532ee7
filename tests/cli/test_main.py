import json
import os
import subprocess
import sys

import polars as pl
import pytest

import peritus
from peritus.analyses import declared
from peritus.analyses.demo import simulated_comparison
from peritus.cli import generated, progress_bar
from peritus.cli.main import run
from peritus.commands import ANALYSES, COMMANDS
from peritus.mentions import flag
from peritus.progress import report_progress


@pytest.fixture(autouse=True)
def trials(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trials = simulated_comparison().filter(pl.col("examiner").str.contains("0[1-4]"))
    trials.write_csv("trials.csv")
    return trials


def imported_by(*arguments):
    code = "import sys; from peritus.cli.main import run; run(); print(*sys.modules, file=sys.stderr)"
    done = subprocess.run(
        [sys.executable, "-c", code, *arguments], capture_output=True, text=True, check=True
    )
    return set(done.stderr.split())


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        ("--help", {"cyclopts", "rich", "numpy", "pydantic"}),
        ("report --help", {"numpy", "polars", "matplotlib"}),
        ("measures trials.csv --json", {"rich", "matplotlib", "jinja2", "numba"}),
    ],
)
def test_each_path_imports_only_what_it_needs(arguments, unwanted):
    modules = imported_by(*arguments.split())
    assert "peritus.cli.main" in modules
    assert not modules & unwanted


@pytest.mark.parametrize("command", [name.replace("_", "-") for name in COMMANDS])
def test_every_command_has_help(command, capsys):
    assert run(["--help"]) == run([command, "--help"]) == 0
    printed = capsys.readouterr().out
    assert f"  {command} " in printed
    assert f"Usage: peritus {command}" in printed


@pytest.mark.parametrize("name", ANALYSES)
def test_help_lists_every_option(name, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    assert run([name.replace("_", "-"), "--help"]) == 0
    printed = capsys.readouterr().out
    options = declared(name).options.listed().values()
    assert [
        each.name
        for each in options
        if (each.name.upper() if each.positional else flag(each.name)) not in printed
    ] == []


def test_json_stands_alone_and_equals_the_python_result(tmp_path, capsys):
    assert run(["measures", "trials.csv", "--json", "-o", "tables"]) == 0
    printed = capsys.readouterr()
    assert json.loads(printed.out) == peritus.measures(peritus.load("trials.csv")).to_dict()
    assert "files in tables" in printed.err


def test_values_may_start_with_a_minus(trials, capsys):
    response = pl.when(item="pair-01").then(-9).otherwise(pl.col("response") // 2 - 3)
    trials.drop("^peritus_.*$").with_columns(response=response).write_csv("signed.csv")
    assert run(["measures", "signed.csv", "--scale", "-3..3", "--missing=-9", "--json"]) == 0
    assert {row["trials"] for row in json.loads(capsys.readouterr().out)["tables"]["examiners"]} == {59}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-o trials.csv", "is an input"),
        ("--key key.csv -o key.csv", "is an input"),
        ("-o r.odt", ".html"),
        ("-o trials.csv/r.html", "is a file"),
        ("--figures trials.csv", "is a file"),
        ("--format png", "--figures"),
        ("--levl 0.9", "--level"),
    ],
)
def test_a_bad_destination_or_flag_is_refused_before_the_file_is_read(
    flags, message, tmp_path, monkeypatch, capsys
):
    (tmp_path / "key.csv").touch()
    monkeypatch.setattr(generated, "load_study", lambda *_: pytest.fail("the file was read"))
    assert run(["measures", "trials.csv", *flags.split()]) == 2
    printed = capsys.readouterr()
    assert (printed.out, message in printed.err) == ("", True)


def test_ctrl_c_gives_status_130_and_no_file(tmp_path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr("peritus.render.page.page_html", interrupt)
    assert run(["measures", "trials.csv", "-o", "r.html"]) == 130
    assert [path.name for path in tmp_path.iterdir()] == ["trials.csv"]


def test_a_minus_sign_survives_a_legacy_encoding():
    command = [sys.executable, "-m", "peritus", "measures", "trials.csv"]
    assert "−0." in subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}).decode()


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([sys.executable, "-m", "peritus", "--help"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.stderr == b""


def test_the_progress_bar_is_on_standard_error_and_clears_itself(monkeypatch, capsys):
    monkeypatch.setattr(progress_bar, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with progress_bar.progress_bar():
        report_progress("Sampling", 1, 4)
    printed = capsys.readouterr()
    assert (printed.out, "25% Sampling" in printed.err) == ("", True)
    assert printed.err.split("\r")[-2].isspace()


def test_another_process_writes_the_same_bytes(tmp_path):
    commands = [["report", "trials.csv", "--only", "measures"], ["measures", "trials.csv", "-o", "r.xlsx"]]
    assert [run(command) for command in commands] == [0, 0]
    first = {name: (tmp_path / name).read_bytes() for name in ("report.html", "r.xlsx")}
    code = f"from peritus.cli.main import run; assert not any(map(run, {commands}))"
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
    assert {name: (tmp_path / name).read_bytes() for name in first} == first


def test_sheets(tmp_path, capsys):
    assert run(["sheets", "trials.csv", "-o", "out", "--pass-mark", "0.7"]) == 0
    assert len(list((tmp_path / "out").glob("examiner-*.html"))) == 8
    assert capsys.readouterr().out.startswith("How the file was read")


def test_a_percentage_is_told_how_to_be_written(capsys):
    assert run(["measures", "trials.csv", "--level", "70%"]) == 2
    assert "70% as 0.7" in capsys.readouterr().err


def test_help_lists_the_files_and_the_commands_own_options(capsys):
    assert run(["measures", "--help"]) == 0
    printed = capsys.readouterr().out
    assert ("The trials: CSV" in printed, "--level" in printed, "--background" in printed) == (True,) * 3

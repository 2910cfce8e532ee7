"""The manual's examples run, its links lead somewhere, and its command reference is current."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import peritus
from docs.make_commands import COMMANDS, PAGE, options_of, reference
from peritus.analyses.demo import simulated_comparison, simulated_estimation
from peritus.cli.main import parser

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


def examples(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", text_of(page), re.DOTALL | re.MULTILINE)


@pytest.mark.skipif(os.name == "nt", reason="the shell examples need a POSIX shell")
@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run_without_a_warning(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    Path("peritus-demo").mkdir()
    simulated_comparison().write_csv("peritus-demo/comparison.csv")
    simulated_estimation().write_csv("peritus-demo/estimation.csv")
    names = {}
    for language, code in examples(page):
        if language == "python":
            exec(code, names)
        else:
            run = subprocess.run(["sh", "-ec", code], capture_output=True, text=True)
            assert run.returncode == 0, run.stderr
            assert "Warning" not in run.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_command_reference_is_current():
    assert text_of(PAGE) == reference(), "run python -m docs.make_commands"


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_explains_its_options_and_is_a_documented_function(command):
    assert [flag for flag, text in options_of(parser()[command]).items() if not text] == []
    assert getattr(peritus, command.replace("-", "_")).__doc__


def test_ci_runs_the_readmes_test_command():
    (command,) = [line for line in text_of(ROOT / "README.md").splitlines() if "bin/pytest" in line]
    assert command in text_of(ROOT / ".ci/run")

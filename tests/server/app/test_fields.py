from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import pytest

import peritus
from peritus.analyses import declared
from peritus.analyses.power import PowerOptions
from peritus.analyses.power.plans import TAKES
from peritus.commands import ANALYSES
from peritus.commands import QUESTIONS as OF_A_FILE
from peritus.mentions import COLUMN, add, command, option
from peritus.options import Names, Options, described
from peritus.problems import InputError
from peritus.reading.options import FileOptions
from peritus.server.app.asking import Asked
from peritus.server.app.fields import Field, fields_of, on_form
from peritus.server.app.files import Files
from peritus.server.app.plan_form import PLANNING, QUESTIONS, PlanForm
from peritus.server.app.reading_fields import READING
from tests.server.app.test_file_form import Form
from tests.server.app.test_routes import outcome, upload

TRIALS = b"examiner,truth,response\nA,same,match\nA,different,non-match\n"


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (add("same", COLUMN, opening=True), "Set Same source"),
        (
            f"If so {add('item', 'A')}; otherwise {option('item', COLUMN)}",
            "If so set Item to A; otherwise set Item",
        ),
        (f"if it means no answer, {option('missing', -1)}", "if it means no answer, set Missing to -1"),
        (f"with {option('where', 'a!=b')}", "with Rows to keep set to a!=b"),
        (f"{add('spellings', 'merge')}; or {option('blanks')}", "set Spellings to Merge; or Blanks"),
        (add("inconclusive", 1), "set Inconclusive to 1"),
        (add("switch", True), "tick Switch"),
        (f"Lower {option('pool')}", "Lower “Pool of items” (not on this page)"),
        (f"Run {command('bayes_factor')}", "Run the command “peritus bayes-factor”"),
        ('A cell holds "--scale 1..6"', 'A cell holds "--scale 1..6"'),
    ],
)
def test_mentions_become_the_names_of_fields(message, expected):
    assert on_form(message, READING | {"switch": Field("Switch")}).striptags() == expected


def test_a_mention_is_a_link_and_a_cell_stays_text():
    shown = on_form(f"<i> {add('scale', '<u>')}", READING)
    assert shown == '&lt;i&gt; set <a href="#scale">Scale</a> to <b>&lt;u&gt;</b>'


def test_a_new_option_has_a_field_unless_it_could_name_a_file_or_an_address():
    class Later(Options):
        size: int = described(3, "How many.", label="Size of a team")
        rule: Literal["any_one", "all"] = described("any_one", "Who must agree.")
        names: Names = described((), "Which.")
        server: str | None = described(None, "")
        file: str | Path | None = described(None, "")
        files: str | Iterable[Path] = described((), "")
        frame: Any = described(None, "")

    assert fields_of(Later) == {
        "size": Field("Size of a team", "How many.", default="3"),
        "rule": Field(
            "Rule", "Who must agree.", choices={"any_one": "Any one", "all": "All"}, default="Any one"
        ),
        "names": Field("Names", "Which."),
    }
    lacking = {
        option
        for name in OF_A_FILE
        for option in Asked(name).model.listed().keys() - Asked(name).fields().keys()
        if option not in FileOptions.model_fields
    }
    assert lacking == {"same_source", "different_source"}  # Counts that are typed in place of a file.
    assert {name for name in ANALYSES if declared(name).reads != "pilot"} - OF_A_FILE.keys() == {"design"}
    assert PowerOptions.listed().keys() - PLANNING.keys() == {"pilot", "cluster"}


def filled(model, fields):
    """What to type in each field, and the value that it stands for."""
    typed, meant = {}, {}
    for name, field in fields.items():
        kind = model.listed()[name].typed_as
        usual = {bool: True, int: 17, float: 0.25, str: "rows" if name == "confirm" else f"some-{name}"}[kind]
        value = [*field.choices][-1] if field.choices else usual
        typed[name], meant[name] = str(value), (value,) if field.kind == "lines" else value
    return typed, meant


def test_every_field_of_the_file_reaches_the_reader(client, monkeypatch):
    path, asked, read = upload(client, TRIALS), [], Files.read
    monkeypatch.setattr(Files, "read", lambda self, by, given: asked.append(given) or read(self, by, {}))
    typed, meant = filled(FileOptions, READING)
    client.post(path, data=typed)
    assert asked[0] == meant


@pytest.mark.parametrize("name", OF_A_FILE)
def test_every_field_of_an_analysis_reaches_it(client, monkeypatch, name):
    def function(subject, *to, **given):
        asked.append(given)
        raise InputError("That will do.")

    path, asked = upload(client, TRIALS), []
    monkeypatch.setattr("peritus.server.app.file_form.function_of", lambda name: function)
    monkeypatch.setattr(Asked, "table_reading", lambda self, source: peritus.load(source).reading)
    typed, meant = filled(Asked(name).model, Asked(name).fields())
    assert Form(client.post(path, data={"analysis": name})).values.keys() >= typed.keys()
    outcome(client, client.post(path, data=typed | {"analysis": name, "action": "run"}))
    assert asked == [meant]


def test_every_field_of_a_plan_reaches_it(client, monkeypatch):
    asked, reached = [], {"question"}
    monkeypatch.setattr("peritus.server.app.plan_form.power", lambda *a, pilot, **given: asked.append(given))
    token = upload(client, TRIALS).rpartition("/")[2]
    for question in QUESTIONS:
        for pilot in ("", token):
            typed, meant = filled(
                PowerOptions, PlanForm({"question": question, "measure": "auc"}, pilot).fields
            )
            sent = typed | {"question": question, "action": "run", "from": pilot}
            outcome(client, reply := client.post("/plans", data=sent))
            assert asked.pop() == meant and Form(reply).values.keys() - {"from"} == {"question", *typed}
            reached |= typed.keys()
    assert reached == PLANNING.keys() and QUESTIONS.keys() == TAKES.keys()

import sys
from types import SimpleNamespace

import polars as pl
import pytest

from peritus.render.marks import forest
from peritus.render.view import Plot, Table, View
from peritus.result import Caution, Result
from peritus.study import Reading

AWKWARD = ["=1+1", "<script>alert(1)</script>", r"$\frac{$", "[bold]x", "007", "-1", "a\x1b[2Jb", "鑑定人"]


def awkward_view(result):
    people = result.tables["people"]

    def draw(figure):
        score = people["score"]
        forest(figure.subplots(), people["examiner"], score, score - 0.1, score + 0.1)

    blocks = [
        Plot("scores", "Scores", "One row each.", draw),
        Plot("again", "Scores again", "The same.", draw),
        Table("People", "Everyone.", lambda: people, headline=True),
        Table("Closed", "Waits to be opened.", lambda: people.select("score")),
    ]
    return View("Awkward labels", blocks)


@pytest.fixture
def result(monkeypatch):
    """A result whose labels would do harm if any renderer took them for anything but text."""
    monkeypatch.setitem(sys.modules, "peritus.analyses.awkward.view", SimpleNamespace(view=awkward_view))
    declared = SimpleNamespace(
        ANALYSIS=SimpleNamespace(tables=["people", "none"], figures=["scores", "again"])
    )
    monkeypatch.setitem(sys.modules, "peritus.analyses.awkward", declared)
    scores = [0.5, 2e-5, float("nan"), float("inf"), -0.25, 0.99999, 0.0, 1.0]
    return Result(
        analysis="awkward",
        tables={
            "people": pl.DataFrame({"examiner": AWKWARD, "score": scores}),
            "none": pl.DataFrame({"a": []}),
        },
        findings=("A finding on <b>everyone</b>.",),
        cautions=(Caution("mild", "A mild caution."), Caution("grave", "A grave caution.", urgent=True)),
        methods=("A method.",),
        references=("A reference.",),
        reading=Reading("<i>.csv", ("Read as CSV.",), {"previews": 1200}, simulated=True),
    )

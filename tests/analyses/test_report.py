import sys
from types import SimpleNamespace

import polars as pl
import pytest

import peritus
from peritus.analyses import Analysis, InReport
from peritus.analyses.demo import simulated_estimation
from peritus.analyses.report import run as reporting
from peritus.analyses.shared_options import Seeded
from peritus.options import Options
from peritus.render.view import Table, View, view_of
from peritus.result import Caution, Result
from tests.refusals import refused


def second(study, *, seed=0):
    if seed < 0:
        raise peritus.InputError("--seed cannot be negative.", option="seed")
    measures = peritus.measures(study)
    return Result(
        analysis="second",
        tables={"groups": pl.DataFrame({"seed": [seed]})},
        findings=("One.", "Two.", "Three."),
        cautions=(*measures.cautions, Caution("grave", "Grave.", urgent=True)),
        references=measures.references,
    )


def refusing(study):
    raise peritus.InputError("It needs more examiners.")


@pytest.fixture
def study(monkeypatch):
    for analysis in (second, refusing):
        module = SimpleNamespace(**{analysis.__name__: analysis})
        monkeypatch.setitem(sys.modules, f"peritus.analyses.{analysis.__name__}.run", module)
    view = SimpleNamespace(
        view=lambda r: View("Second part", [Table("Seed", "", lambda: r.tables["groups"])])
    )
    monkeypatch.setitem(sys.modules, "peritus.analyses.second.view", view)
    parts = {
        "measures": reporting.PARTS["measures"],
        "second": Analysis(Seeded, {}, (), in_report=InReport()),
        "refusing": Analysis(Options, {}, (), in_report=InReport()),
        "other_kind": Analysis(Options, {}, (), in_report=InReport("comparison")),
    }
    monkeypatch.setattr(reporting, "PARTS", parts)
    return peritus.load(simulated_estimation().filter(pl.col("item") < "feature-09"))


def test_parts_are_merged_without_repeats(study):
    result, measures = peritus.report(study, seed=7), peritus.measures(study)
    assert [part.analysis for part in result.parts] == ["measures", "second"]
    assert result.tables["groups"].equals(measures.tables["groups"])
    assert result.tables["second_groups"].item() == 7
    assert measures.cautions
    assert result.cautions == (Caution("grave", "Grave.", urgent=True), *measures.cautions)
    assert sorted(result.references) == sorted(measures.references)


def test_the_page_says_what_was_left_out_and_why(study, tmp_path):
    peritus.report(study).save(tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<code>refusing</code>: It needs more examiners." in page
    assert "<code>other-kind</code>: It is for comparison studies." in page
    assert "<strong>Second part.</strong> Grave." in page
    assert page.index("Grave.") < page.index("<svg") < page.index('id="appendix"') < page.index("<li>Three.")


def test_only_and_skip(study):
    assert [part.analysis for part in peritus.report(study, only="second").parts] == ["second"]
    assert [part.analysis for part in peritus.report(study, skip=["second,other-kind"]).parts] == ["measures"]


def test_jobs_is_not_a_setting(study):
    assert peritus.report(study, jobs=2).settings == peritus.report(study).settings


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"only": "mesures"}, "The analyses are: measures, second"),
        ({"only": "refusing"}, "more examiners"),
        ({"only": "other-kind"}, "does not fit"),
        ({"skip": "measures,second"}, "No analysis is left"),
        ({"seed": -1}, "--seed"),
        ({"pass_mark": 500}, "--pass-mark"),
        ({"pass_measure": "auc"}, "--pass-mark"),
    ],
)
def test_a_faulty_request_stops_the_run(study, options, message):
    with refused(message):
        peritus.report(study, **options)


@pytest.mark.parametrize(("only", "shown"), [("measures,calibrate", False), ("calibrate", True)])
def test_figures_that_measures_has_are_not_drawn_again(only, shown, tmp_path):
    study = peritus.load(simulated_estimation().filter(pl.col("item") < "feature-09"))
    result = peritus.report(study, only=only, draws=100)
    names = [plot.name for plot in view_of(result).plots]
    assert "calibrate_curves" in names
    assert ("calibrate_accuracy" in names) == ("calibrate_error_by_truth" in names) == shown
    result.save(tmp_path / "r.html")
    assert ("Error on rare and common items" in (tmp_path / "r.html").read_text(encoding="utf-8")) == shown

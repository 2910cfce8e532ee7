import re

import numpy as np
import polars as pl
import pytest

import peritus
from peritus.analyses.demo import simulated_comparison, simulated_estimation
from peritus.render.page import grid_of
from peritus.render.view import Table, view_of
from tests.refusals import refused

NUMBER = pl.col("examiner").str.slice(1).cast(pl.Int32)
EARLY = pl.col("item") < "pair-31"


def comparison(change=lambda trials: trials, **options):
    trials = change(simulated_comparison().filter(NUMBER <= 6).drop("^peritus_.*$"))
    return peritus.load(trials, **{"scale": "1..12"} | options)


def estimation(change=lambda trials: trials):
    return peritus.load(change(simulated_estimation().filter(NUMBER <= 6)))


def counts():
    rows = [
        (t, r, n)
        for t, ns in (("same", (4, 11, 1075)), ("different", (1421, 737, 22)))
        for r, n in enumerate(ns)
    ]
    return peritus.load(pl.DataFrame(rows, ["truth", "response", "n"], orient="row"), count="n", scale="0..2")


STUDIES = {
    "before and after, with inconclusives": lambda: comparison(
        lambda t: t.with_columns(time=pl.when(EARLY).then(pl.lit("before")).otherwise(pl.lit("after"))),
        condition="time",
        inconclusive="6,7",
    ),
    "one examiner": lambda: comparison(lambda t: t.filter(examiner="E01").drop("group", "item")),
    "same-source pairs only": lambda: comparison(lambda t: t.filter(truth="same")),
    "a long name for each of many groups": lambda: comparison(
        lambda t: t.with_columns(
            group=pl.col("examiner") + " of the regional laboratory for friction ridges" * 2
        )
    ),
    "counts alone": counts,
    "frequencies": estimation,
    "outcomes": lambda: estimation(lambda t: t.with_columns(truth=(pl.col("truth") > 50).cast(pl.Int8))),
}


def table(result, title):
    blocks = view_of(result).blocks
    return next(block for block in blocks if isinstance(block, Table) and block.title == title).rows()


@pytest.mark.parametrize("name", STUDIES)
@pytest.mark.filterwarnings("error::UserWarning")
def test_every_design_makes_a_page(name, tmp_path):
    result = peritus.measures(STUDIES[name]())
    result.save(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert page.count("<svg") == len(view_of(result).plots) >= 2
    assert not re.search(r"\de-1\d<", page)
    assert not any(f">{text}<" in page for text in ("nan", "None", "inf", "null"))


def test_each_number_stands_under_its_own_group():
    result = peritus.measures(comparison())
    shown = table(result, "Performance by group").filter(Measure="AUC")
    for row in result.tables["groups"].filter(measure="auc").iter_rows(named=True):
        assert shown[row["group"]].item() == "{estimate:.3f} ({lower:.3f} to {upper:.3f})".format(**row)


def test_each_point_is_drawn_on_its_examiners_row():
    result = peritus.measures(comparison())
    (axes,) = result.plot("examiners").axes
    names = [label.get_text() for label in axes.get_yticklabels()]
    points = np.concatenate([line.get_xydata() for line in axes.lines if line.get_linestyle() == "None"])
    assert {names[int(row)]: score for score, row in points} == dict(
        result.tables["examiners"]["examiner", "auc"].rows()
    )


@pytest.mark.parametrize(("study", "mark"), [(comparison, 0.8), (estimation, 14)])
def test_those_who_fall_short_come_first(study, mark):
    assert (
        table(peritus.measures(study(), pass_mark=mark), "Against the pass mark")["Verdict"][0]
        == "falls short"
    )


def test_the_notebook_shows_a_figure_and_the_main_table():
    result = peritus.measures(comparison())
    html = result._repr_html_()
    assert html.count("<svg") == 1
    assert grid_of(next(b for b in view_of(result).blocks if isinstance(b, Table))).rows[0][1] in html


def test_an_unknown_figure_lists_the_known_ones():
    with refused("raincloud, roc"):
        peritus.measures(comparison()).plot("pie")


def test_with_one_trial_each_the_page_says_that_the_auc_is_pooled():
    frame = pl.DataFrame(
        {"examiner": list("abcdef"), "truth": [1, 1, 1, 0, 0, 0], "response": [6, 4, 2, 1, 2, 5]}
    )
    result = peritus.measures(peritus.load(frame, scale="1..6"))
    row = result.tables["groups"].filter(measure="auc").row(0, named=True)
    assert (row["estimate"], row["mean"]) == (pytest.approx(6.5 / 9), None)
    methods = " ".join(result.methods)
    assert "those of its pooled counts" in methods and "mean over its examiners" not in methods
    blocks = view_of(result).blocks
    assert "of the pooled trials" in blocks[0].caption
    assert "Each examiner's proportion correct" in [block.title for block in blocks]

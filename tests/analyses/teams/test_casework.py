"""Agreement where there is no truth, against counts by hand."""

from itertools import combinations

import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest

import peritus
from tests.drawn import forest_rows
from tests.refusals import refused

WORDS = {"s": "Identification", "i": "Inconclusive", "d": "Exclusion", "n": "No value"}


def casework(cases):
    """A case is as `As Bd`: A said same source, and B different."""
    rows = [(f"C{at}", each[0], WORDS[each[1]]) for at, case in enumerate(cases) for each in case.split()]
    return pl.DataFrame(rows, ["case", "examiner", "conclusion"], orient="row")


def test_by_hand():
    result = peritus.teams(peritus.load(casework(["As Bs", "As Bd", "An Ci", "As Bs Ci", "Cd"])))
    tables = result.tables
    # Of the nine conclusions, the others disagree with 0 + 2 + 2 + (½ + ½ + 1).
    assert tables["agreement"]["estimate"].to_list() == pytest.approx([3 / 9, 6 / 9, 2 / 9])
    counts = ("items", "disagreements", "opposed")
    assert tables["examiners"].select("examiner", *counts).rows() == [
        ("A", 4, 2.5, 1),
        ("B", 3, 1.5, 1),
        ("C", 2, 2, 0),
    ]
    assert tables["pairs"].select("first", "second", *counts).rows() == [
        ("A", "B", 3, 1, 1),
        ("A", "C", 2, 2, 0),
        ("B", "C", 1, 1, 0),
    ]
    assert tables["pairs"]["lower", "upper"].row(0) == pytest.approx(binomtest(1, 3).proportion_ci())
    assert tables["disagreements"].filter(item="C2")["conclusion"].to_list() == ["no value", "Inconclusive"]
    assert "only one examiner answered: 1 item" in repr(result)


def test_no_error_rate_is_claimed(shared, tmp_path):
    path = shared / "data" / "simulated_casework.csv"
    result = peritus.teams(peritus.load(path))
    agreed = pl.read_csv(path).group_by("case").agg(pl.col("conclusion").n_unique() == 1)["conclusion"].mean()
    assert result.tables["agreement"]["estimate"][0] == pytest.approx(agreed)
    assert result.tables["rates"].is_empty() and result.tables["trade"].is_empty()
    assert "false" not in repr(result).lower()
    rows = result.tables["examiners"].sort("estimate", descending=True, maintain_order=True)
    np.testing.assert_allclose(forest_rows(result.plot().axes[0]), rows["estimate", "lower", "upper"])
    result.save(tmp_path / "casework.xlsx")


def test_someone_whom_everybody_disagrees_with_is_named():
    pairs = list(combinations("ABCDEFGH", 2)) * 8
    cases = [f"{a}{'i' if a == 'A' and at % 3 else 's'} {b}s" for at, (a, b) in enumerate(pairs)]
    result = peritus.teams(peritus.load(casework(cases)))
    assert result.tables["examiners"].filter("stands_out")["examiner"].to_list() == ["A"]
    assert "does not say who was right" in result.findings[1]


def test_items_with_a_truth_give_rates_and_the_others_agreement():
    given = casework(["As Bs", "Ad Bd", "As Bi", "Ad Bd", "As Bs"])
    truths = {"C0": "same", "C1": "different"}
    result = peritus.teams(
        peritus.load(given.with_columns(truth=pl.col("case").replace_strict(truths, default=None)))
    )
    assert result.tables["agreement"]["items"][0] == 3
    assert result.tables["sizes"]["items"][0] == 2


def test_the_role_is_no_group():
    given = casework(["As Bs", "Bd Cd", "Cs Ai"]).with_columns(role=pl.Series(["first", "verifier"] * 3))
    assert peritus.teams(peritus.load(given, group="role")).tables["agreement"]["items"][0] == 3
    known = given.with_columns(
        truth=pl.col("case").replace({"C1": "different"}).replace(["C0", "C2"], "same")
    )
    with refused("with the same role.*--condition none"):
        peritus.teams(peritus.load(known, condition="role", group="none"))


def test_a_report_is_made_once_the_file_is_said_to_have_no_truth(tmp_path):
    report = peritus.report(peritus.load(casework(["As Bs", "Bd Cd", "Cs Ai"]), truth="none"))
    assert [part.analysis for part in report.parts] == ["teams"]
    report.save(tmp_path / "report.html")


def test_a_senior_may_check_a_junior():
    given = casework(["As Bs", "Bd Cd", "Cs Ai"]).with_columns(
        group=pl.col("examiner").replace({"A": "senior"}).replace(["B", "C"], "junior")
    )
    result = peritus.teams(peritus.load(given))
    assert result.tables["agreement"]["group", "items", "estimate"].row(0) == ("all", 3, pytest.approx(2 / 3))
    assert "Left out" not in repr(result)


def test_a_row_for_each_case():
    grid = casework(["As Bs", "Ad Bd", "Ai Bi"] * 2).pivot("examiner", values="conclusion")
    with refused("name the items' column with --item"):
        peritus.load(grid, wide="A,B")
    agreement = peritus.teams(peritus.load(grid, wide="A,B", item="case")).tables["agreement"]
    assert agreement["items", "estimate"].row(0) == (6, 1)


def test_a_slip_in_casework_is_named():
    given = casework(["As Bs", "Ad Bd"] * 5)
    with refused("--truth none, and then: .*Identifcation"):
        peritus.load(given.with_columns(given["conclusion"].scatter(0, "Identifcation")))

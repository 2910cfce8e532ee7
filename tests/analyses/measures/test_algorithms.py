"""Algorithms beside the examiners."""

from statistics import NormalDist

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import peritus
from peritus.render.terminal import as_text
from tests.drawn import points, same_points

ITEMS = np.arange(40)
SAME = ITEMS % 2 == 1
RATIOS = np.round(SAME - 0.5 + np.sin(ITEMS**2), 1)
RIVAL = np.round(SAME - 0.5 + np.cos(ITEMS**2), 1)


def simulated(examiners=8):
    examiner, item = np.divmod(np.arange(examiners * 40), 40)
    noise = np.random.default_rng(0).standard_normal(len(item))
    response = np.clip(2.4 + 1.2 * SAME[item] + noise + np.sin(item) / 2, 1, 5).round().astype(int)
    group = np.where(examiner < 4, "experts", "novices")
    return pl.DataFrame(
        {"examiner": examiner, "item": item, "truth": SAME[item], "response": response, "group": group}
    )


def study_of(trials=None, scores=None, **options):
    algorithm = {"item": ITEMS, **(scores or {"AFIS": RATIOS})}
    return peritus.load(
        simulated() if trials is None else trials, scale="1..5", algorithm=algorithm, **options
    )


def measured(*args, **options):
    return peritus.measures(study_of(*args, **options))


def placements(scores, same):
    wins = np.sign(np.subtract.outer(scores[same], scores[~same])) / 2 + 0.5
    return wins.mean(axis=1), wins.mean(axis=0)


def test_hupse_as_rjafroc_gives_it(shared):
    files = [shared / "data" / f"hupse2013_{name}.csv" for name in ("readers", "algorithm")]
    tables = peritus.measures(peritus.load(files[0], scale="0..101", algorithm=files[1])).tables
    areas = dict(tables["groups"].filter(measure="auc")["group", "estimate"].rows())
    assert areas == pytest.approx({"all": 0.84866, "CAD": 0.81693}, abs=5e-6)
    (row,) = tables["contrasts"].to_dicts()
    assert (row["first"], row["second"], round(row["p"], 3)) == ("all", "CAD", 0.321)
    assert [row[each] for each in ("estimate", "lower", "upper")] == pytest.approx(
        [0.0317, -0.0310, 0.0945], abs=5e-5
    )


def test_no_figure_about_the_examiners_changes():
    plain = peritus.measures(peritus.load(simulated(), scale="1..5"), pass_mark=0.6)
    result = peritus.measures(study_of(scores={"AFIS": RATIOS, "B": -RIVAL}), pass_mark=0.6)
    for name, table in plain.tables.items():
        longer = result.tables[name]
        assert table.equals(longer.head(len(table)) if name in ("groups", "contrasts") else longer), name
    assert set(plain.findings) < set(result.findings)
    assert result.tables["groups"].tail(2)["group", "examiners"].rows() == [("AFIS", None), ("B", None)]
    assert same_points(*(points(each.plot("raincloud").axes[0]) for each in (plain, result)))


def test_both_sides_use_only_the_items_that_it_scored():
    result = measured(scores={"AFIS": np.where(ITEMS < 6, np.nan, RATIOS)})
    fewer = measured(simulated().filter(pl.col("item") >= 6))
    for name in ("algorithm_differences", "algorithm_errors", "algorithm_points"):
        assert np.allclose(*(each.tables[name].select(pl.col(pl.Float64)) for each in (result, fewer)))
    assert "On the 34 items that both scored" in result.findings[1]
    assert "did not score 6 items (0, 1, 2, 3, 4 and 5)" in " ".join(each.message for each in result.cautions)


def test_a_sparse_design_compares_each_examiner_on_their_own_items():
    trials = simulated().filter((pl.col("item") + pl.col("examiner")) % 3 > 0)
    own = [
        placements(RATIOS[rows["item"]], rows["truth"].to_numpy())[0].mean()
        for rows in trials.filter(group="experts").partition_by("examiner")
    ]
    tables = measured(trials).tables
    row = tables["algorithm_differences"].row(0, named=True)
    assert row["algorithm_auc"] == pytest.approx(np.mean(own))
    assert row["examiners_auc"] == pytest.approx(tables["groups"].filter(measure="auc")["estimate"][0])


def test_two_algorithms_by_delongs_formula():
    row = measured(scores={"AFIS": RATIOS, "B": RIVAL}).tables["contrasts"].row(-1, named=True)
    gaps = [a - b for a, b in zip(placements(RATIOS, SAME), placements(RIVAL, SAME), strict=True)]
    se = sum(each.var(ddof=1) / 20 for each in gaps) ** 0.5
    assert (row["first"], row["second"]) == ("AFIS", "B")
    assert (row["estimate"], row["se"]) == pytest.approx((gaps[0].mean(), se))
    assert row["p"] >= 2 * NormalDist().cdf(-abs(row["estimate"]) / se) - 1e-12


def test_ratios_as_lir_scores_them():
    """The figures are from lir 1.3.1."""
    tables = measured(scores={"AFIS": 10**RATIOS}, algorithm_scale="ratio").tables
    assert tables["algorithms"]["cllr", "cllr_min"].row(0) == pytest.approx((0.580350, 0.379100), abs=1e-6)
    entropy = tables["cross_entropy"].filter(log10_prior_odds=-1.0)
    assert entropy["as_given", "calibrated"].row(0) == pytest.approx((0.283376, 0.187219), abs=1e-6)
    assert entropy["without"].item() == pytest.approx(np.log2(11) / 11 + np.log2(1.1) * 10 / 11)
    for _, at, same, different in tables["tippett"].rows():
        assert (same, different) == pytest.approx([np.mean(RATIOS[t] >= at - 1e-9) for t in (SAME, ~SAME)])


def test_a_certain_mistake_costs_infinitely_much():
    result = measured(scores={"AFIS": np.r_[np.inf, RATIOS[1:]]}, algorithm_scale="log10")
    assert result.tables["algorithms"]["cllr", "certain_and_wrong"].row(0) == (None, 1)
    assert "an infinite cost" in as_text(result, 10_000).replace("\n  ", " ")
    assert result.tables["tippett"]["different"][-1] >= 1 / 20


def test_probabilities_are_judged_by_their_order_alone():
    result = measured(scores={"AFIS": 1 / (1 + 10**-RATIOS)}, algorithm_scale="probability")
    assert result.tables["algorithms"].equals(measured().tables["algorithms"])
    assert "algorithm_probability" in [each.code for each in result.cautions]


def test_no_false_positives_cannot_be_matched():
    careful = simulated().with_columns(
        response=pl.when("truth").then("response").otherwise(pl.col("response").clip(1, 3))
    )
    result = measured(careful, group="none")
    (row,) = result.tables["algorithm_errors"].to_dicts()
    assert (row["false_positive"], row["algorithm_missed"], row["algorithm_missed_upper"]) == (0, None, 1)
    assert row["missed_with_none"] == pytest.approx(np.mean(RATIOS[SAME] <= RATIOS[~SAME].max()))
    assert row["examiners_missed"] == pytest.approx((careful.filter("truth")["response"] <= 3).mean())
    assert "cannot show" in result.findings[2] and "inconclusive as a miss" in result.findings[2]


def test_the_figures_draw_the_tables():
    result = measured(algorithm_scale="log10")
    tables, roc = result.tables, result.plot("algorithm_roc").axes[0]
    rates = ["false_alarm_rate", "hit_rate"]
    assert same_points(roc.lines[0].get_xydata(), tables["algorithm_roc"][rates])
    groups = tables["algorithm_errors"].select("false_positive", 1 - pl.col("examiners_missed"))
    assert same_points(
        points(roc), np.vstack([tables["algorithm_points"].unique(["group", *rates])[rates], groups])
    )
    for name in ("tippett", "cross_entropy"):
        _, across, *curves = tables[name].columns
        for line, curve in zip(result.plot(name).axes[0].lines, curves, strict=False):
            assert same_points(line.get_xydata(), tables[name][across, curve])


ODD = {
    "one examiner": (simulated(1), {}, True),
    "one trial each": (simulated().with_columns(examiner=pl.int_range(320)), {}, True),
    "three factors": (
        simulated().with_columns(a=pl.col("item") // 20, b=pl.col("item") // 2 % 2),
        {"factors": "group,a,b"},
        True,
    ),
    "counts": (simulated().group_by("item", "truth", "response").len("count"), {"count": "count"}, True),
    "one truth": (simulated().filter("truth"), {}, False),
    "one item of a truth": (simulated().filter(pl.col("truth") | (pl.col("item") == 0)), {}, False),
}


@pytest.mark.parametrize("name", ODD)
def test_unusual_designs(name):
    trials, options, tested = ODD[name]
    scores = {"AFIS": RATIOS, "<b>$x^$": np.where(SAME, RIVAL, np.nan)}
    result = measured(trials, scores, algorithm_scale="log10", confirm="algorithm", **options)
    rows = result.tables["algorithm_differences"]
    assert rows.filter(algorithm="AFIS")["p"].is_not_null().to_list() == [tested] * (len(rows) // 2)
    assert rows.filter(pl.col("algorithm") != "AFIS")["estimate"].is_null().all()
    assert "nothing compares" in as_text(result).replace("\n  ", " ")


def test_the_report_holds_it_and_escapes_its_name(tmp_path):
    study = study_of(scores={"<b>$x^$": RATIOS}, algorithm_scale="log10")
    peritus.report(study, only="measures,errors").save(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Tippett plot" in page and "<b>$x" not in page


@settings(max_examples=4, deadline=None)
@given(st.integers(0, 1000))
def test_row_order_and_a_monotone_scale_change_nothing(seed):
    shuffled = simulated().sample(fraction=1, shuffle=True, seed=seed)
    results = measured(), measured(shuffled, {"AFIS": np.exp(RATIOS) * (seed + 1)})
    for name in ("algorithms", "algorithm_differences", "algorithm_errors"):
        assert np.allclose(*(each.tables[name].select(pl.col(pl.Float64)) for each in results))

import polars as pl
import pytest

import peritus
from peritus.render.view import Table, view_of
from tests.trials import comparison_trials


def rows(result, title):
    (table,) = (each for each in view_of(result).blocks if isinstance(each, Table) and each.title == title)
    return table.rows()


@pytest.fixture(scope="module")
def never_wrong():
    return peritus.errors(same_source=[0, 4, 96], different_source=[80, 20, 0], scale="Exclusion,Inc,ID")


def test_a_zero_count_is_shown_as_a_limit(never_wrong):
    exclusion, inconclusive, identification = rows(never_wrong, "Likelihood ratios")["Likelihood ratio"]
    assert exclusion.startswith("at most 0.0")
    assert inconclusive.startswith("0.20 (")
    assert identification.startswith("at least 26")


def test_a_short_scale_shows_each_rate_once_with_its_fraction_and_bound(never_wrong):
    shown = rows(never_wrong, "Error rates and upper bounds")
    assert len(shown) == 10
    assert shown.select("Errors", "Binomial bound").row(0) == ("0/80", "1 in 27 (3.7%)")


def test_the_forest_draws_each_groups_rate_out_to_its_bound():
    frame = comparison_trials(skill=(2, 1.5, 1, 0.5, 0)).with_columns((pl.col("response") + 3) // 4)
    result = peritus.errors(peritus.load(frame, scale="1..3"))
    rates = result.tables["rates"].filter(error="false_positive", strength="any", inconclusives="dropped")
    bars, dots, ticks = result.plot().axes[0].lines
    assert dots.get_xdata().tolist() == rates["estimate"].to_list()
    assert bars.get_xdata()[1::3].tolist() == rates["upper"].to_list()
    assert ticks.get_xdata().tolist() == rates["upper_binomial"].to_list()
    assert len(result.plot("ratios").axes) == 3
    side_by_side = rows(result, "Each way of counting inconclusives")
    assert side_by_side.shape == (10, 7)


def test_the_report_holds_the_error_rates():
    report = peritus.report(peritus.load(comparison_trials(), scale="1..12"), only="errors")
    assert len(report.tables["errors_rates"]) == 40

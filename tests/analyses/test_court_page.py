"""What a court is told cannot be misread, and its counts agree with one another."""

import re

import polars as pl
import pytest

import peritus
from peritus.phrases import percent
from peritus.render.view import Table, view_of
from tests.analyses.test_first_page import conclusions, report_of, told
from tests.trials import comparison_trials


def for_a_court(frame, only="errors", **reading):
    return peritus.report(peritus.load(frame, **reading), audience="court", only=only)


def headline_rates(result, strength):
    rates = result.tables["errors_rates"]
    return rates.filter(error="false_positive", strength=strength, inconclusives="dropped")


@pytest.fixture(scope="module")
def rated():
    return for_a_court(
        comparison_trials(skill=(0.5,)).with_columns(pl.col("response").clip(4, 9)), scale="4..9"
    )


@pytest.fixture(scope="module")
def with_gaps():
    """One examiner answered nothing, and one item was answered once."""
    skipped = (pl.col("examiner") == "A0") | ((pl.col("item") == "1") & (pl.col("examiner") != "A1"))
    frame = conclusions(skill=(0.5,)).with_columns(response=pl.when(~skipped).then("response"))
    return for_a_court(frame, only="errors,teams")


def test_each_strength_has_its_own_count_rate_and_bound(rated):
    every, sure = (headline_rates(rated, each).row(0, named=True) for each in ("any", "definitive"))
    assert sure["k"]
    assert rated.answers[0].text.startswith(
        f"{every['k']:.0f} false positives in 96 different-source trials ({percent(every['estimate'])}), "
        f"including {sure['k']:.0f} definitive ({percent(sure['estimate'])}). With 95% confidence the true "
        f"rates are at most {percent(every['upper'])} and {percent(sure['upper'])}."
    )


def test_where_ratings_were_cut_is_said(rated, with_gaps):
    assert rated.answers[0].text.endswith("Ratings 7 to 9 count as same source.")
    assert rated.answers[1].text.endswith("Ratings 4 to 6 count as different source.")
    assert "Ratings" not in told(with_gaps)


def test_groups_have_definitive_errors_and_what_weakens_their_bounds():
    result = for_a_court(comparison_trials().drop("item"), scale="1..12")
    sure = headline_rates(result, "definitive")
    assert re.search(
        rf"Definitive: {sure['k'].sum():.0f} in all .*{percent(sure['upper'].max())}", told(result)
    )
    assert "may be too low, as some rest on only 8 examiners and the file names no items" in told(result)


def test_a_crowded_page_gives_no_bound_without_its_scope():
    said = told(report_of("crowded", "court"))
    assert said.count("upper bound") == 2
    assert "not casework rates" in said


def test_unanswered_trials_give_a_count_and_no_ceiling(with_gaps):
    k, n = headline_rates(with_gaps, "any")["k", "n"].row(0)
    assert re.search(
        rf"false positives {k + 12:.0f} of {n + 12} .* The true rates could be higher", told(with_gaps)
    )


def test_a_count_of_fewer_than_were_studied_says_why(with_gaps):
    found = " ".join(with_gaps.findings)
    assert "of 5 examiners and" in found
    assert "counting those with a decided same-source trial" in found
    assert "false negatives on items with enough answers" in found
    assert any("the 5 whose answers were used" in each.message for each in with_gaps.cautions)


def test_repeats_are_told_apart_among_the_trials_of_no_value():
    first = conclusions().with_columns(response=pl.when(item="0").then(pl.lit("NV")).otherwise("response"))
    again = first.filter(pl.col("examiner") < "A2", pl.col("item") < "1")
    notes = peritus.load(pl.concat([first, again]), no_value="NV").reading.notes
    assert 'Judged of no value, and not scored: 8 trials ("NV"), including 2 repeats.' in notes


def test_the_figure_gives_each_rate_and_bound_in_numbers(with_gaps):
    rate, upper = headline_rates(with_gaps, "any")["estimate", "upper"].row(0)
    (notes,) = with_gaps.plot().axes[0].child_axes
    assert notes.get_yticklabels()[0].get_text().strip() == f"{percent(rate)} ({percent(upper)})"


def test_a_ratio_below_one_is_in_the_table_as_it_is_in_the_text():
    result = peritus.errors(
        same_source=[611, 3875, 3703], different_source=[3947, 1032, 6], scale="Exclusion,Inc,ID"
    )
    tables = {each.title: each for each in view_of(result).blocks if isinstance(each, Table)}
    _, ratio, meaning = tables["Likelihood ratios"].rows().row(0)
    assert (ratio[:5], meaning) == ("0.094", "10.6 times as likely if different source")
    assert '"Exclusion" was 10.6 times as likely for a different-source pair' in " ".join(result.findings)


def test_the_table_of_rates_explains_its_terms(with_gaps):
    tables = {each.title: each for each in view_of(with_gaps).blocks if isinstance(each, Table)}
    table = tables["Error rates and upper bounds"]
    assert re.search("items like these.* binomial bound takes every trial as independent", table.caption)
    assert "as half an error" in table.rows()["Inconclusives"]


def test_many_groups_are_given_a_bound_and_not_sent_to_a_table():
    result = for_a_court(conclusions(skill=(2, 1.5, 1, 0.5)))
    highest = percent(headline_rates(result, "any")["upper"].max())
    assert result.findings[0].endswith(f"The highest 95% upper bound is {highest}.")


def test_an_algorithms_terms_are_explained():
    frame = comparison_trials(skill=(1.0,))
    scores = frame.filter(examiner="A0").select("item", score=pl.col("response") + 0.5)
    result = for_a_court(frame, only="measures,errors,teams", scale="1..12", algorithm=scores)
    assert "AUC scores accuracy from 0.5 (guessing) to 1." in told(result)
    assert "a clear difference needs p below 0.05" in (found := " ".join(result.findings))
    assert "on items that were not used to set its threshold" in found

"""`measures` against pROC, Obuchowski–Rockette and the papers, on real studies."""

import json

import polars as pl
import pytest

from tests.published import OPTIONS
from tests.trials import the_row


def test_each_examiners_auc_equals_proc(published, shared):
    reference = pl.read_csv(shared / "reference/lindsay_proc.csv", schema_overrides={"examiner": pl.String})
    result = published("lindsay2014.csv")
    both = result.tables["examiners"].join(reference, on=["examiner", "group"], suffix="_proc")
    assert len(both) == 47
    assert both["auc"].to_list() == pytest.approx(both["auc_proc"].to_list(), abs=1e-12)
    assert both["auc_variance"].to_list() == pytest.approx(both["delong_variance"].to_list(), abs=1e-12)
    means = result.tables["groups"].filter(measure="auc")["estimate"].to_list()
    assert means == pytest.approx([0.72537977, 0.72270372, 0.69838799], abs=1e-8)
    assert "no_items" in [caution.code for caution in result.cautions]


def test_van_dyke_agrees_with_obuchowski_rockette(published):
    tables = published("vandyke.csv").tables
    assert tables["groups"].filter(measure="auc")["estimate"].to_list() == pytest.approx(
        [0.8970370, 0.9408374]
    )
    row = the_row(tables["contrasts"], measure="auc", first="1", second="2")
    assert row["estimate"] == pytest.approx(-0.0438003, abs=1e-7)
    # Ours takes the two truths as separate samples and theirs as one, which differs by under 1%.
    assert row["se"] == pytest.approx(0.0207486, rel=0.01)


def test_martires_errors(published):
    tables = published("martire2018.csv").tables
    errors = dict(tables["groups"].select("group", "pooled").rows())
    expected = {"US HW Expert": 20.17, "Non-US HW Expert": 21.82, "Non-US Novice": 24.40, "US Novice": 28.45}
    assert errors == pytest.approx(expected, abs=0.005)
    assert tables["examiners"]["absolute_error"].min() == pytest.approx(18.508, abs=5e-4)
    midpoint = tables["constant_guess"].filter(rule="midpoint")
    assert midpoint["constant_error"].to_list() == pytest.approx([29.05] * 4, abs=0.03)
    assert tables["bands"].filter(group="US HW Expert")["trials"].to_list() == [8 * 12] * 5
    by_expertise = published("martire2018.csv", group="HandwritingExpert").tables["groups"]
    assert by_expertise["pooled"].to_list() == pytest.approx([21.086, 26.294], abs=5e-4)


def test_ulerys_outcomes_and_predictive_values(published):
    tables = published("ulery2011.csv").tables
    assert tables["outcomes"]["trials"].to_list() == [3703, 3875, 611, 6, 1032, 3947]
    assert the_row(tables["groups"], measure="ppv")["estimate"] == pytest.approx(3703 / 3709)
    missed = the_row(tables["outcomes"], truth="same", decision="exclusion")
    assert missed["share_of_not_correct"] == pytest.approx(611 / (611 + 3875))
    values = tables["predictive_values"]
    assert the_row(values, observed=True, measure="inconclusive_ppv")["estimate"] == pytest.approx(
        3875 / 4907
    )
    hit, false_alarm = 3703 / 8189, 6 / 4985
    expected = 0.1 * hit / (0.1 * hit + 0.9 * false_alarm)
    assert the_row(values, prevalence=0.1, measure="ppv")["estimate"] == pytest.approx(expected)


def test_only_first_presentations_are_scored(published):
    outcomes = published("hicklin2022_handwriting.csv").tables["outcomes"]
    assert outcomes["trials"].to_list() == [982 + 1546, 243, 32 + 60, 179 + 114, 547, 1099 + 1774]


def test_lagos_mean_auc(published):
    row = the_row(published("lago2022_answers.csv").tables["groups"], measure="auc")
    assert row["estimate"] == pytest.approx(0.553, abs=5e-4)


@pytest.mark.parametrize("name", OPTIONS)
def test_every_study_gives_strict_json_and_intervals_that_hold_their_estimates(published, name):
    result = published(name)
    json.dumps(result.to_dict(), allow_nan=False)
    for table in (result.tables["groups"], result.tables["contrasts"]):
        assert (
            ((table["lower"] < table["estimate"]) & (table["estimate"] < table["upper"]))
            .fill_null(False)
            .all()
        )

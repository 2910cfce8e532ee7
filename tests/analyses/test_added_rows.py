import polars as pl
import pytest

import peritus
from tests.trials import the_row
from validation.added_rows import coverage

FP = {"error": "false_positive", "strength": "any", "inconclusives": "dropped"}
WORDS = ("identification", "inconclusive", "exclusion")
LABS = {"A": ((90, 8, 1), (9, 20, 80)), "B": ((95, 4, 0), (0, 30, 70)), "C": ((40, 2, 2), (1, 5, 300))}
TABLE = pl.DataFrame(
    {"lab": lab, "truth": truth, "response": word, "count": count}
    for lab, both in LABS.items()
    for truth, counts in zip(("same", "different"), both, strict=True)
    for word, count in zip(WORDS, counts, strict=True)
)


def study(table, **options):
    return peritus.load(table, count="count", **{"group": "none"} | options)


def false_positives(table, **options):
    return the_row(peritus.errors(study(table, **options)).tables["rates"], **FP)


def test_laboratories_are_clusters_as_examiners_are():
    row = false_positives(TABLE)
    assert (row["k"], row["n"]) == (10, 460)
    assert row["upper"] == pytest.approx(false_positives(TABLE, examiner="lab")["upper"])
    assert row["upper"] > 9 / 89 > row["upper_binomial"]


def test_columns_that_go_with_single_responses_are_no_clusters():
    extra = {"line": pl.int_range(pl.len()), "share": pl.col("count") / 7, "region": pl.col("lab") == "A"}
    assert false_positives(TABLE.with_columns(**extra)) == false_positives(TABLE)
    one = TABLE.filter(lab="A").with_columns(reason=pl.lit("none"))
    split = one.filter(response="inconclusive").with_columns(reason=pl.lit("smudged"))
    split = pl.concat(
        [one.filter(pl.col("response") != "inconclusive"), split, split.with_columns(reason=pl.lit("faint"))]
    )
    assert false_positives(split)["upper"] is None


def test_crossed_columns_are_both_allowed_for():
    years = pl.concat(TABLE.with_columns(wave=pl.lit(name)) for name in ("early", "late"))
    result = peritus.errors(study(years))
    assert 'the 3 values of "lab" and the 2 values of "wave"' in result.findings[0]
    assert the_row(result.tables["rates"], **FP)["upper"] > 9 / 89


def test_a_group_of_one_laboratory_keeps_its_binomial_figures():
    grouped = study(TABLE.with_columns(region=pl.col("lab").replace({"C": "B"})), group="region")
    upper = peritus.errors(grouped).tables["rates"].filter(**FP)["upper"]
    assert upper.is_null().to_list() == [True, False]
    assert peritus.measures(grouped).tables["outcomes"]["upper"].is_not_null().all()


@pytest.mark.parametrize("written", [True, False], ids=["as NA", "with no row"])
def test_a_count_that_one_laboratory_lacks_is_unknown_in_the_sum(written):
    lost = (pl.col("lab") == "A") & (pl.col("truth") == "different") & (pl.col("response") == "exclusion")
    table = TABLE.with_columns(pl.when(~lost).then("count")) if written else TABLE.filter(~lost)
    result = peritus.errors(study(table))
    row = the_row(result.tables["rates"], **FP)
    assert (row["k"], row["n"], row["upper"]) == (10, None, None)
    assert "10 were reported, but no rate can be given, as a count is unknown for A." in result.findings[0]


def test_a_tally_may_omit_its_zeros_and_a_laboratory_a_whole_truth():
    assert false_positives(TABLE.filter(pl.col("count") > 0)) == false_positives(TABLE)
    assert false_positives(TABLE.filter((pl.col("lab") != "B") | (pl.col("truth") == "same")))["n"] == 390


def test_measures_claims_no_more_than_errors():
    result = peritus.measures(study(TABLE))
    bound = the_row(peritus.errors(study(TABLE)).tables["rates"], **FP | {"inconclusives": "correct"})[
        "upper"
    ]
    assert the_row(result.tables["outcomes"], truth="different", decision="identification")["upper"] > bound
    assert the_row(result.tables["groups"], measure="specificity")["lower"] < 1 - bound
    assert the_row(result.tables["groups"], measure="auc")["lower"] is None
    assert {"added_rows", "counts_only"} & {each.code for each in result.cautions} == {"added_rows"}


def test_the_firearms_studies_together(shared):
    path = shared / "data" / "firearms_counts.csv"
    result = peritus.errors(peritus.load(path, count="Number", group="none", where="Type=Observed"))
    row = the_row(result.tables["rates"], **FP | {"error": "false_negative"})
    assert (row["k"], row["n"], row["one_in_binomial"]) == (115, 16723, 124)
    assert row["one_in"] < 15
    assert "124 were reported" in result.findings[0]


def test_the_bound_covers_where_the_binomial_one_does_not():
    upper, interval, binomial = coverage(3, 1.5, (30, 20_000, 0.01), 100)
    assert min(upper, interval) > 0.9 and binomial < 0.6

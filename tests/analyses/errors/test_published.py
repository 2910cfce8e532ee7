"""The counts, rates, bounds and ratios of published black-box studies."""

import pytest

import peritus
from tests.published import load_published
from tests.trials import the_row

FP, FN = "false_positive", "false_negative"


def rate(result, error, inconclusives="dropped", strength="definitive", **keys):
    return the_row(
        result.tables["rates"], error=error, strength=strength, inconclusives=inconclusives, **keys
    )


def trials(result, truth):
    return result.tables["counts"].filter(truth=truth)["trials"].to_list()


@pytest.fixture(scope="module")
def firearms(shared):
    path = shared / "data" / "firearms_counts.csv"
    return peritus.errors(peritus.load(path, where="Type=Observed", count="Number", group="Study"))


def test_ulery_counts_show_no_value(shared):
    result = peritus.errors(load_published(shared, "ulery2011.csv"))
    assert trials(result, "same") == [611, 3875, 3703, 3389, 0]
    assert trials(result, "different") == [3947, 1032, 6, 558, 0]
    assert (rate(result, FN, "correct")["k"], rate(result, FN, "correct")["n"]) == (611, 8189)
    assert (result.tables["rates"]["upper"] > result.tables["rates"]["upper_binomial"]).all()
    # Five examiners made the six false positives, each on a different pair.
    spread = result.tables["concentration"].filter(error=FP, strength="definitive")
    assert spread.select("source", "with_errors", "worst_k").rows() == [("examiner", 5, 2), ("item", 6, 1)]


def test_ulery_prints_of_value_for_identification(shared):
    result = peritus.errors(load_published(shared, "ulery2011.csv", where="Latent_Value=VID"))
    assert (trials(result, "same")[:3], trials(result, "different")[:3]) == (
        [450, 1856, 3663],
        [3622, 455, 6],
    )
    assert [rate(result, FP)[name] for name in ("k", "n", "one_in_binomial")] == [6, 3628, 306]
    assert "1 in 306" in result.findings[0]
    # The two-way design effect of 450/5969 is 4.85, so the bound must reach at least √4.85 times as far.
    row = rate(result, FN, "correct")
    reach = (row["upper"] - 450 / 5969) / (row["upper_binomial"] - 450 / 5969)
    assert 4.85**0.5 < reach < 2 * 4.85**0.5


@pytest.mark.parametrize("where", [(), "Baseline Dataset=Yes"])
def test_handwriting(shared, where):
    result = peritus.errors(load_published(shared, "hicklin2022_handwriting.csv", where=where))
    assert trials(result, "same")[:5] == [32, 60, 243, 982, 1546]
    assert trials(result, "different")[:5] == [1099, 1774, 547, 179, 114]
    found = [
        (row["k"], row["n"])
        for strength in ("definitive", "any")
        for row in (rate(result, FP, each, strength) for each in ("correct", "dropped", "error"))
    ]
    assert found == [(114, 3713), (114, 3166), (661, 3713), (293, 3713), (293, 3166), (840, 3713)]
    repeats = result.tables["agreement"].filter(measure="repeatability", basis="conclusion")
    assert (repeats["agreed"].sum(), repeats["pairs"].sum()) == ((0, 0) if where else (424, 620))


@pytest.mark.parametrize(
    ("treatment", "false_positive", "false_negative"),
    [
        ("dropped", 1.52, 0.37),
        ("correct", 1.01, 0.37),
        ("error", 34.8, 1.38),
        ("exclusion", 1.01, 1.38),
        ("half", 17.9, 0.87),
    ],
)
def test_baldwin_rates(firearms, treatment, false_positive, false_negative):
    for error, published in ((FP, false_positive), (FN, false_negative)):
        row = rate(firearms, error, treatment, group="Baldwin (2014)")
        assert round(100 * row["estimate"], 1 if published > 10 else 2) == published
        assert row["upper"] is None


def test_baldwin_bound_and_ratios(firearms):
    assert rate(firearms, FP, group="Baldwin (2014)")["one_in_binomial"] == 46
    ratios = firearms.tables["conclusions"].filter(group="Baldwin (2014)")["likelihood_ratio"]
    assert [round(value, places) for value, places in zip(ratios, (4, 3, 1), strict=True)] == [
        0.0056,
        0.030,
        97.7,
    ]


def test_an_unknown_count_is_never_zero(firearms):
    lyons = firearms.tables["rates"].filter(group="Lyons (2009)")
    for column in ("n", "estimate", "upper_binomial"):
        assert lyons.filter(error=FP)[column].is_null().all()
    assert rate(firearms, FN, group="Lyons (2009)")["estimate"] == 3 / 177
    assert firearms.tables["conclusions"].filter(group="Lyons (2009)")["lower"].is_null().all()
    assert {"unknown_counts", "counts_only", "no_errors"} == {each.code for each in firearms.cautions}


def test_a_zero_count_gives_a_limit_and_not_infinity(firearms):
    never_wrong = the_row(firearms.tables["conclusions"], group="Keisler (2018)", conclusion="Identification")
    assert (never_wrong["likelihood_ratio"], never_wrong["upper"]) == (None, None)
    # Nearly every same-source pair was identified, so the limit is nearly that of 0 in 1,008, inverted.
    assert never_wrong["lower"] == pytest.approx(1508 / 1512 / (1 - 0.025 ** (1 / 1008)), rel=0.01)


def test_a_study_with_no_items_allows_for_examiners_alone(shared):
    result = peritus.errors(load_published(shared, "lindsay2014.csv"))
    assert (result.tables["rates"]["upper"] > result.tables["rates"]["upper_binomial"]).all()
    assert result.tables["items"].is_empty()
    assert "no_items" in {each.code for each in result.cautions}

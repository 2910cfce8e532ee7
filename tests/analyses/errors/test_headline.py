"""No error is hidden because it was less than sure."""

import polars as pl
import pytest

import peritus
from peritus.render.page import page_html

ANSWERS = {"different": [1, 1, 2, 2, 3, 4, 4], "same": [5, 5, 5, 4, 4, 3, 2]}


def hedged(groups):
    """Each examiner makes two false positives and a false negative, none at the end of the scale."""
    frame = pl.DataFrame(
        {
            "group": f"G{who % groups}",
            "examiner": who,
            "item": f"{truth}{at}",
            "truth": truth,
            "response": answer,
        }
        for who in range(2 * groups)
        for truth, answers in ANSWERS.items()
        for at, answer in enumerate(answers)
    )
    return peritus.load(frame, scale="1..5")


@pytest.mark.parametrize(
    ("groups", "counts"),
    [
        (1, "4 of 12 (33.3%) at any strength, with 0 of 12 definitive"),
        (2, "G1, 4 of 12 (33.3%) at any strength, with 0 of 12 definitive"),
        (4, "16 at any strength, with 0 definitive"),
    ],
)
def test_both_counts_are_given_and_nothing_says_that_none_was_seen(groups, counts):
    result = peritus.report(hedged(groups), only="errors")
    assert counts in result.findings[0]
    assert {"no_errors", "less_sure_errors"} & {each.code for each in result.cautions} == {"less_sure_errors"}
    assert "none seen" not in page_html(result)


def test_the_sources_and_ratios_count_less_sure_errors():
    result = peritus.errors(hedged(1))
    said = " ".join(result.findings)
    assert "The 4 false positives at any strength came from 2 of 2 examiners" in said
    assert "never given to a different-source pair, though less sure answers on that side were" in said
    assert result.plot("sources").axes[0].lines[0].get_ydata().tolist() == [0, 0.5, 1]


def test_a_zero_is_cautioned_only_for_the_error_that_was_not_seen():
    result = peritus.errors(same_source=[0, 0, 1, 5, 9], different_source=[9, 5, 1, 2, 0], scale="1..5")
    said = {each.code: each.message for each in result.cautions}
    assert said["no_errors"].startswith("The study saw no false negative. ")
    assert said["less_sure_errors"].startswith("There were false positives, ")


def test_a_wrong_forced_choice_that_was_called_insufficient_is_in_the_headline():
    frame = pl.DataFrame(
        {
            "examiner": "A",
            "truth": ["different"] * 3 + ["same"] * 3,
            "response": ["exclusion", "exclusion", *["identification"] * 4],
            "enough": ["yes", "yes", "no", "yes", "yes", "yes"],
        }
    )
    result = peritus.errors(peritus.load(frame, sufficient="enough", inconclusive="no"))
    assert result.findings[0].endswith("Among all forced choices, sufficient or not: 1 of 3 (33.3%).")
    assert "false positive" not in next(each.message for each in result.cautions if each.code == "no_errors")


def test_a_bound_is_not_told_twice():
    frame = pl.DataFrame({"examiner": list("abcdefgh"), "truth": [0, 1] * 4, "response": [1, 1] + [0, 1] * 3})
    assert peritus.errors(peritus.load(frame)).findings[0].endswith("independent would give the same.")

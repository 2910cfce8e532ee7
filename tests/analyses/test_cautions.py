import polars as pl
import pytest

import peritus
from tests.trials import comparison_trials

COUNTS = pl.DataFrame(
    {
        "group": [*"AAAABBBB"],
        "truth": ["same", "same", "different", "different"] * 2,
        "response": ["same", "different"] * 4,
        "count": [9, 1, 2, 8, 7, None, 3, 7],
    }
)


@pytest.mark.parametrize(
    ("frame", "reading", "shared"),
    [
        (COUNTS, {"count": "count"}, {"counts_only", "unknown_counts"}),
        (comparison_trials().drop("item"), {"scale": (1, 12)}, {"no_items"}),
    ],
)
def test_analyses_word_a_shared_caution_alike(frame, reading, shared):
    study = peritus.load(frame, **reading)
    both = set(peritus.measures(study).cautions) & set(peritus.errors(study).cautions)
    assert {each.code for each in both} == shared


def test_a_report_on_a_tiny_study_raises_each_caution_once():
    frame = comparison_trials(examiners=2, items=2, skill=(2.0,))
    codes = [each.code for each in peritus.report(peritus.load(frame, scale=(1, 12))).cautions]
    assert {"few_examiners", "few_errors"} <= set(codes)
    assert len(codes) == len(set(codes))

import numpy as np
import pytest

import peritus
from peritus.analyses.report import PARTS


def study(kind, examiners, answers, groups=1, conditions=1):
    examiner, place = np.indices((examiners, answers)).reshape(2, -1)
    item = (place + examiner) % max(answers, 50)
    rng, top = np.random.default_rng(0), 6 if kind == "comparison" else 100
    trials = {
        "examiner": examiner,
        "item": item,
        "group": examiner % groups,
        "condition": place // 2 % conditions,
        "truth": np.where(item % 2, "same", "different") if kind == "comparison" else 1 + item % 99,
        "response": rng.integers(1, top + 1, len(item)),
    }
    return peritus.load(trials, kind=kind, scale="1..6" if kind == "comparison" else "0..100")


@pytest.mark.parametrize(("kind", "model"), [("comparison", "ability"), ("estimation", "calibrate")])
@pytest.mark.parametrize(
    ("shape", "left_out"),
    [
        ((400, 60, 2), False),
        ((40, 240, 2, 3), False),
        ((20, 40, 1, 10), False),
        ((40, 240, 2, 20), True),
        ((600, 24, 200), True),
        ((20_000, 1), True),
    ],
)
def test_a_report_leaves_out_a_model_by_the_shape_of_the_study(kind, model, shape, left_out):
    shaped = study(kind, *shape)
    assert PARTS[model].in_report.too_slow(shaped) == left_out
    if kind == "estimation" and left_out:
        assert PARTS["pool"].in_report.quick_options(shaped) == {"methods": "quick"}


@pytest.mark.parametrize(("groups", "left_out"), [(8, False), (200, True)])
def test_a_report_leaves_out_bayes_factors_for_hundreds_of_groups(groups, left_out):
    assert PARTS["bayes_factor"].in_report.too_slow(study("estimation", 400, 24, groups)) == left_out

import numpy as np
import pytest
from scipy.stats import binomtest, hypergeom

from peritus.comparison.teams.algorithm import held_out_sides
from peritus.comparison.teams.mean_rule import Sums, points_of
from peritus.comparison.teams.rules import SAME, drawn, outcomes
from peritus.inference.item_means import Panel, Scores


def test_members_are_drawn_without_replacement():
    assert drawn(np.array([[3.0, 9, 5]]), 4)[:, 0, 2] == pytest.approx(hypergeom(17, 5, 4).pmf(range(5)))


def test_an_algorithm_is_one_vote():
    tally, says_same = np.array([[1.0, 1, 2]]), np.array([[0.0, 0, 1]])
    unanimous, majority, arbitrated = outcomes(["unanimous", "majority", "arbitrated"], tally, 3, says_same)[
        0
    ]
    assert unanimous[SAME] == pytest.approx(1 / 6) and majority[SAME] == pytest.approx(5 / 6)
    assert arbitrated[-1] == 1.5


@pytest.mark.parametrize(
    ("labels", "points"),
    [("1 2 3", [0, 1, 2]), ("3 2 1", [0, 1, 2]), ("0 25 100", [0, 1, 4]), ("no maybe yes", [0, 1, 2])],
)
def test_numbers_keep_their_distances(labels, points):
    found, exact = points_of(labels.split(), (-1, 0, 1))
    assert exact and found.tolist() == points


@pytest.mark.parametrize(("answers", "size"), [(16, 15), (600, 15), (6, 3)])
def test_sums_keep_their_precision_and_a_trial_can_be_left_out(answers, size):
    step = np.random.default_rng(0).integers(12, size=answers)
    panel = Panel(np.arange(answers), np.zeros(answers, int), step, answers)
    of_sum = np.arange(11 * size + 1)[:, None] ** [0, 1]
    found = Sums(panel, np.arange(12), size).scores(of_sum, size)
    assert found.of_item[0] == pytest.approx([1, size * step.mean()])
    assert found.without[:, 1] == pytest.approx(size * (step.sum() - panel.response) / (answers - 1))


@pytest.mark.parametrize("errors", [0, 3, 40])
def test_independent_trials_have_the_binomial_interval(errors):
    wrong, each = 1 * (np.arange(40) < errors), np.arange(40)
    scores = Scores(1.0 * wrong[:, None], np.zeros((40, 1)))
    # Without the allowances for examiners.
    means = Panel(each, each, wrong, 40).mean(scores, 1)
    means.by_examiner[:] = means.of_trials[:] = means.one_team[:] = 0
    found = means.interval((0.0, 1.0), 0.95)
    assert (found.lower[0], found.upper[0]) == pytest.approx(binomtest(errors, 40).proportion_ci())


def test_an_items_own_truth_and_answers_do_not_set_its_conclusion():
    rng = np.random.default_rng(0)
    same = np.arange(40) % 2 == 1
    score, tally = (
        (same + rng.standard_normal(40)).round(1),
        rng.multinomial(5, [0.1, 0.8, 0.1], 40).astype(float),
    )
    found = held_out_sides(score, same, tally)
    assert set(found) == {0, 1, 2}
    for item in range(40):
        turned, changed = same ^ (np.arange(40) == item), tally.copy()
        changed[item] = (5, 0, 0)
        assert held_out_sides(score, turned, changed)[item] == found[item]

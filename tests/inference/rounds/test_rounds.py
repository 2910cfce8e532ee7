"""The model of rounds against R and hand calculations, and a small part of its validation."""

import numpy as np
import pytest
from scipy.stats import linregress, norm

from peritus.inference.mixed.effects import RandomSet
from peritus.inference.mixed.fit import fit
from peritus.inference.mixed.responses import Shares
from peritus.inference.rounds import laboratory
from peritus.inference.rounds.changes import Changes, Departures
from peritus.inference.rounds.record import Record
from peritus.inference.rounds.training import _at_each_share
from validation import track
from validation.laboratories import WORLDS


def patterned():
    """12 examiners on 30 items, with errors by a rule that R can repeat."""
    examiner, item = np.divmod(np.arange(360), 30)
    return (
        examiner,
        item,
        1.0 * ((examiner * 37 + item * 11) * (examiner + item + 3) % 101 < 4 + 3 * examiner + 6 * (item % 7)),
    )


def test_the_logistic_model_is_glmers():
    examiner, item, loss = patterned()
    ones = np.ones((360, 1))
    found = fit(Shares(loss), ones, [RandomSet(examiner, ones), RandomSet(item, ones)], np.zeros(1))
    # lme4: glmer(loss ~ 1 + (1 | examiner) + (1 | item), family = binomial)
    assert found.log_likelihood == pytest.approx(-240.7257, abs=1e-3)
    assert [found.parameters[0], *(each.item() ** 0.5 for each in found.variances)] == pytest.approx(
        [-0.3456, 0.4960, 0.4089], abs=2e-3
    )


def test_two_people_over_two_rounds_by_hand():
    """A 2 × 2 table: where they differ, A errs on 5 of 20 items and then on 15 of 20."""
    own = np.r_[np.arange(20) < 5, np.arange(20) < 15].astype(float)
    item = np.tile(np.arange(40), 2)
    record = Record(np.repeat([0, 1], 40), item, item // 20, np.r_[own, 1 - own])
    found = Departures(record, record.examiner)
    assert found.excess[0] == pytest.approx([-5, 5]) and found.room[0] == pytest.approx([5, 5])
    z = 5 / np.sqrt(2.5 * (1 + 5 * found.day_variance))
    assert norm.sf(z) < found.evidence(1).alone[0] < 4 * norm.sf(z)
    assert found.evidence(1).since[0] == 1


def test_the_apparent_drift_is_a_regression():
    means = np.array([0.1, 0.12, 0.09, 0.16, 0.15])
    line, found = linregress(range(5), means), laboratory.apparent(means, np.ones(5), 0, 0.95)
    assert found[:3] == pytest.approx(4 * (line.slope + 3.182446 * line.stderr * np.array([0, -1, 1])))


def test_the_training_model_is_lmers():
    """At the share of variance that REML finds, which the grid has to the nearest 0.02."""
    y = patterned()[2].reshape(12, 6, 5).mean(axis=2).ravel()
    examiner, round_ = np.divmod(np.arange(72), 6)
    fixed = np.column_stack([(examiner < 4) & (round_ > 2), np.eye(6)[round_]])
    effect, se, weight = _at_each_share(y, fixed, examiner)
    # lme4: lmer(y ~ trained + factor(round) + (1 | examiner))
    assert (effect[weight.argmax()], se[weight.argmax()]) == pytest.approx((-0.1409, 0.0949), abs=2e-3)


def test_a_little_of_the_validation():
    """With 150 laboratories, each limit is about three standard errors beyond its target."""
    found = {name: float(x.strip("%")) for name, x in track.changes(WORLDS[2], 150).items() if "%" in x}
    assert found["Anyone declined"] < 10 and found["Declined, at any of 8 looks"] < 27
    assert found["Sudden fall found"] > 85 and found["Gradual fall found"] > 60


@pytest.mark.parametrize("habit", ["leaning", "hedging"])
def test_habits_are_no_change_when_the_tests_change(habit):
    """The last three rounds have other truths, or easier items. At 5%, six of 40 is beyond the 1% tail."""
    rng, flagged = np.random.default_rng(0), 0
    person, round_, place = np.indices((14, 8, 16)).reshape(3, -1)
    item, late = 16 * round_ + place, round_ > 4
    same = place < (np.where(late, 4, 12) if habit == "leaning" else 8)
    for _ in range(40):
        own, hard = rng.normal(size=14)[person], rng.normal(0, 1.2, 128)[item]
        if habit == "leaning":
            loss = 1.0 * (rng.logistic(size=len(item)) > 2.5 - hard + own * np.where(same, 1, -1))
        else:
            hard = hard + 2 * ~late
            loss = np.where(
                rng.logistic(size=len(item)) < own - 1.5 + 1.2 * hard,
                0.5,
                rng.logistic(size=len(item)) > 3 - hard,
            )
        flagged += (Changes.of(Record(person, item, round_, loss, same), 0.95).direction > 0).any()
    assert flagged < 7


def test_items_reused_for_being_hard_show_no_improvement():
    rng, found = np.random.default_rng(0), []
    for _ in range(40):
        hard = rng.normal(-3, 1.2, 100)
        first = 1.0 * (rng.logistic(size=(14, 100)) < hard)
        again = np.argsort(-first.sum(axis=0))[:20]
        loss = np.hstack([first, rng.logistic(size=(14, 20)) < hard[again]])
        person, place = np.indices(loss.shape).reshape(2, -1)
        record = Record(person, np.r_[np.arange(100), again][place], 1 * (place >= 100), loss.ravel())
        found.append(laboratory.on_reused_items(record, 0.95).estimate)
    # Taken as they stand, the first answers would give about -0.05.
    assert abs(np.mean(found)) < 0.025

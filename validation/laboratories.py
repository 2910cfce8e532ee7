"""Simulated laboratories: people who sit a test in each round, in worlds that the model does not assume."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize

from peritus.inference.rounds.record import Record

GOOD, FALLEN = 0.08, 0.41
"""The losses before and after a fall from 92% to 59%."""


@dataclass(frozen=True)
class World:
    """By default, right or wrong by a logistic model, with 16 new items in each round."""

    name: str
    items: int = 16
    examiner_sd: float = 0.5
    item_sd: float = 1.2
    round_sd: float = 0.5
    day_sd: float = 0.0
    """Of a person's skill from round to round."""
    ragged: bool = False
    """Heavy-tailed items that differ in how well they tell people apart, normal noise, and slips."""
    inconclusives: bool = False
    """Each person has a band of their own in which they hedge, for half a loss."""
    turnover: bool = False
    """A third join late or leave early, and anyone may miss a round."""
    bank: int = 0
    """If items are reused: how many there are to draw from."""
    estimates: bool = False
    """The loss is an absolute error, with heavy tails, in proportion to the person's and the item's sizes."""

    def draw_items(self, rng, shape):
        if not self.ragged:
            return rng.normal(0, self.item_sd, shape), np.ones(shape)
        return self.item_sd * rng.standard_t(4, shape) / np.sqrt(2), np.exp(rng.normal(0, 0.3, shape))

    def losses(self, rng, skill, difficulty, telling, band):
        margin = 2 + telling * (skill - 2) - difficulty
        if self.estimates:
            return np.minimum(np.abs(rng.standard_t(4, margin.shape)) * 0.4 * np.exp(-margin / 2.2), 1)
        margin = margin + (
            1.7 * rng.standard_normal(margin.shape) if self.ragged else rng.logistic(size=margin.shape)
        )
        loss = np.where(np.abs(margin) < band * self.inconclusives, 0.5, margin < 0)
        return np.where(self.ragged & (rng.random(margin.shape) < 0.01), 1.0, loss)

    def skill_for(self, loss, draws=400_000):
        """The skill whose expected loss, over items and rounds and days, is this. Their band is 0.8."""

        def gap(skill):
            rng = np.random.default_rng(0)
            difficulty, telling = self.draw_items(rng, draws)
            difficulty += rng.normal(0, np.hypot(self.round_sd, self.day_sd), draws)
            return self.losses(rng, skill, difficulty, telling, 0.8).mean() - loss

        return optimize.brentq(gap, -5, 12, xtol=1e-3)

    def laboratory(self, rng, skill):
        """`skill` is (people, rounds). The first person is in every round, and has a band of 0.8."""
        people, rounds = skill.shape
        difficulty, telling = self.draw_items(rng, self.bank or rounds * self.items)
        item = np.arange(rounds * self.items).reshape(rounds, -1)
        if self.bank:
            item = np.array([rng.choice(self.bank, self.items, replace=False) for _ in range(rounds)])
        shift = rng.normal(0, self.round_sd, (rounds, 1)) + rng.normal(0, self.day_sd, (people, rounds, 1))
        band = np.r_[0.8, rng.uniform(0.1, 1.5, people - 1)][:, None, None]
        loss = self.losses(rng, skill[..., None], difficulty[item] + shift, telling[item], band)
        present = np.ones(skill.shape, bool)
        if self.turnover:
            cut = np.arange(rounds) < rng.integers(1, rounds, (people, 1))
            kind = rng.integers(6, size=(people, 1))
            present = ~((kind == 0) & cut) & ~((kind == 1) & ~cut) & (rng.random(skill.shape) > 0.1)
            present[:2] = True
        return loss, item, present

    def skills(self, rng, middle, people=14, rounds=8):
        return rng.normal(middle, self.examiner_sd, (people, 1)).repeat(rounds, axis=1)


def record_of(loss, item, present, rounds=None):
    """Of the first few rounds, or of all."""
    examiner, round_, place = np.nonzero(np.broadcast_to(present[:, :rounds, None], loss[:, :rounds].shape))
    codes = (np.unique(each, return_inverse=True)[1] for each in (examiner, item[round_, place], round_))
    loss = loss[examiner, round_, place]
    is_share = np.isin(loss, (0, 0.5, 1)).all()
    return Record(*codes, loss, place % 2 == 1) if is_share else Record(*codes, loss, None, loss.max())


WORLDS = [
    World("logistic"),
    World("ragged items, normal noise, slips", ragged=True),
    World("inconclusives", inconclusives=True),
    World("good days and bad", day_sd=0.35),
    World("very unequal people", examiner_sd=1.0),
    World("joining and leaving; reused items", turnover=True, bank=40, round_sd=0.0),
    World("estimates", estimates=True, day_sd=0.15),
]
"""The method was chosen on these."""
NEW_WORLDS = [
    World("ragged, hedging, uneven days", ragged=True, inconclusives=True, day_sd=0.25, round_sd=0.8),
    World("hedging; joining and leaving", inconclusives=True, turnover=True, item_sd=1.8, examiner_sd=0.8),
]

"""The bank of items: the coverage of each difficulty's interval, and how often a truth is flagged."""

import sys
from dataclasses import replace

import numpy as np
from scipy.special import logit

from benchmarks.record import record, table
from peritus.inference.rounds.items import contradicted, difficulty_interval
from peritus.inference.rounds.record import Difficulties, Record
from validation.laboratories import GOOD, WORLDS

ITEMS, WRONGLY_KEYED = 100, 3


def answers(world, rng, skill, difficulty, telling, band=None):
    """(people, items) of losses."""
    band = rng.uniform(0.1, 1.5, (len(skill), 1)) if band is None else band
    day = rng.normal(0, world.day_sd, (len(skill), len(difficulty) // 20 + 1)).repeat(20, axis=1)
    return world.losses(rng, skill[:, None], difficulty + day[:, : len(difficulty)], telling, band)


def as_record(loss):
    examiner, item = np.indices(loss.shape).reshape(2, -1)
    return Record(examiner, item, 0 * item, loss.ravel())


def bank(world, middle, people, rng):
    difficulty, telling = world.draw_items(rng, ITEMS)
    loss = answers(world, rng, rng.normal(middle, world.examiner_sd, people), difficulty, telling)
    true = answers(world, rng, np.full(4000, middle), difficulty, telling).mean(axis=0)
    trials = as_record(loss)
    found = difficulty_interval(trials, Difficulties.of(trials), 0.95)
    odds = logit(true.clip(1e-4, 1 - 1e-4))
    covered = (found.lower <= odds) & (odds <= found.upper)
    shares = {"Covered": covered, "Of the hardest tenth": covered[true >= np.quantile(true, 0.9)]}
    if not world.estimates:
        wrong = np.arange(ITEMS) < WRONGLY_KEYED
        trials = as_record(np.where(wrong, 1 - loss, loss))
        flagged = contradicted(trials, Difficulties.of(trials), np.sign(0.5 - trials.loss))[0]
        shares |= {
            "Wrong keys flagged": flagged[wrong],
            "Others flagged": flagged[~wrong],
            "Of hard ones": flagged[~wrong & (true > 0.3) & (true <= 0.6)],
            "Of misleading ones": flagged[~wrong & (true > 0.6)],
        }
    return shares


def main(banks=120, seed=2):
    rng, rows = np.random.default_rng(seed), []
    worlds = [(each, GOOD) for each in WORLDS if not each.turnover]
    worlds.append(
        (replace(WORLDS[1], name="ragged, with inconclusives, 75% right", inconclusives=True), 0.25)
    )
    for world, loss in worlds:
        middle = world.skill_for(loss)
        for people in (6, 14, 60):
            found = [bank(world, middle, people, rng) for _ in range(banks)]
            pooled = {name: np.concatenate([each[name] for each in found]) for name in found[0]}
            blank = dict.fromkeys(rows[0] if rows else (), "")
            shares = {name: f"{each.mean():.1%}" if each.size else "" for name, each in pooled.items()}
            rows.append(blank | {"World": world.name, "Examiners": people} | shares)
    record(
        __file__,
        "The bank of items",
        f"{banks} simulated banks of {ITEMS} items a row. A 95% interval should cover the log odds of the "
        f"expected loss of an examiner of middling skill. For the flag, {WRONGLY_KEYED} truths in each bank "
        "are then reversed. That examiner gets a hard item wrong 30% to 60% of the time, and a misleading "
        "one more often.",
        table(rows),
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

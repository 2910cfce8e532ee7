"""Assembled tests on new examiners: how well they sort, and whether the equivalent mark is right."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import rankdata

import peritus
from benchmarks.record import record, table
from peritus.analyses.assemble.run import ABOVE_CHANCE
from peritus.analyses.assemble.supply import bands
from peritus.analyses.track.losses import Losses
from peritus.inference.rounds.choosing import Aim
from peritus.inference.rounds.curves import Curves
from peritus.inference.rounds.items import contradicted
from peritus.inference.rounds.record import Difficulties, Record
from tests.published import load_published
from validation.bank import answers
from validation.laboratories import WORLDS, World

STUDIES = {
    "Latent prints (Ulery)": "ulery2011.csv",
    "Birds (Welinder)": "welinder2010_birds.csv",
    "Faces (Lago)": "lago2022_answers.csv",
    "Handwriting (Hicklin)": "hicklin2022_handwriting.csv",
    "Estimates (Martire)": "martire2018.csv",
}


class Coins(World):
    """Nobody can do a fifth of the items: half of those are tosses of a coin, and on the rest most hedge."""

    def losses(self, rng, skill, difficulty, telling, band):
        loss = super().losses(rng, skill, difficulty, telling, band)
        place, luck = np.arange(loss.shape[-1]) // 2 % 10, rng.random(loss.shape)
        return np.select([place == 0, place == 1], [luck < 0.5, np.where(luck < 0.9, 0.5, luck < 0.95)], loss)


def assembled(loss, truth, mark):
    """`loss` is (people, items), NaN where unseen. Gives 20 items, their mark, and the strata."""
    examiner, item = np.nonzero(np.isfinite(loss := loss[np.isfinite(loss).any(axis=1)]))
    trials = Record(examiner, item, 0 * item, loss[examiner, item])
    scale, rows = Difficulties.of(trials), np.arange(len(truth))
    if truth.dtype == bool:
        free = ~contradicted(trials, scale, np.sign(0.5 - trials.loss))[0]
        strata, quotas = [rows[truth], rows[~truth]], [10, 10]
    else:
        free, (strata, quotas) = rows >= 0, bands(rows, truth, 20)
    aim = Aim.at(Curves.of(trials, scale, truth * (truth.dtype == bool)), trials.usual_test, mark)
    chosen = aim.choose([each[free[each]] for each in strata], quotas, max(ABOVE_CHANCE, aim.on_bank))
    return chosen, aim.equivalent(chosen, 0.95), strata


def at_random(strata, size, rng):
    return np.concatenate([rng.permutation(each)[: size // len(strata)] for each in strata])


def simulated(world, people, items, middle, at_mark, rng):
    difficulty, telling = world.draw_items(rng, items)
    bank = answers(world, rng, rng.normal(middle, 0.5, people), difficulty, telling)
    good, just, weak = (
        answers(world, rng, np.full(1500, at_mark + gap), difficulty, telling) for gap in (0.5, 0, -0.5)
    )
    truth = rng.random(items) if world.estimates else np.arange(items) % 2 == 0
    chosen, mark, strata = assembled(bank, truth, just.mean())

    def mistaken(test):
        first, second = (each[:, test].mean(axis=1) for each in (good, weak))
        cuts = np.quantile(np.r_[first, second], np.linspace(0.2, 0.8, 40))[:, None]
        return ((first > cuts).mean(axis=1) + (second <= cuts).mean(axis=1)).min() / 2

    true = just[:, chosen].mean()
    drawn = (np.mean([mistaken(at_random(strata, size, rng)) for _ in range(3)]) for size in (20, 40))
    return mistaken(chosen), *drawn, just.mean(), true, mark.estimate - true, mark.lower <= true <= mark.upper


def simulations(banks, rng):
    worlds = [*WORLDS[:3], Coins("coin tosses and hedged items", ragged=True, inconclusives=True), WORLDS[-1]]
    for people, items, middle, at_mark in ((40, 200, 2.5, 2.5), (14, 120, 3.0, 2.0)):
        for world in (replace(each, item_sd=1.3, day_sd=0) for each in worlds):
            found = np.array([simulated(world, people, items, middle, at_mark, rng) for _ in range(banks)])
            means = found.mean(axis=0)
            yield {
                "World": world.name,
                "Bank": f"{people} × {items}",
                **{
                    name: f"{means[at]:.1%}"
                    for at, name in enumerate(("20 chosen", "20 random", "40 random"))
                },
                "Loss at the mark": f"{means[3]:.3f}",
                "On the test": f"{means[4]:.3f}",
                "Bias": f"{means[5]:+.3f}",
                "RMS error": f"{np.sqrt((found[:, 5] ** 2).mean()):.3f}",
                "Covered": f"{means[6]:.0%}",
            }


def mean_of(values, axis):
    return np.nansum(values, axis) / np.isfinite(values).sum(axis).clip(1)


def split(loss, truth, rng):
    order = rng.permutation(len(loss))
    old, new = loss[order[::2]], loss[order[1::2]]
    aside = np.zeros(len(truth), bool)
    aside[np.lexsort((rng.random(len(truth)), truth))[rng.integers(3) :: 3]] = True
    bank = np.flatnonzero(~aside & np.isfinite(old).any(axis=0))
    chosen, mark, strata = assembled(old[:, bank], truth[bank], np.nanmean(old[:, bank]))
    beside_others = new - mean_of(new, 0)

    def agreement(test):
        scores = (rankdata(mean_of(beside_others[:, each], 1)) for each in (bank[test], aside))
        return np.corrcoef(*scores)[0, 1]

    drawn = (np.mean([agreement(at_random(strata, size, rng)) for _ in range(15)]) for size in (20, 40))
    met = bank[chosen][np.isfinite(new[:, bank[chosen]]).any(axis=0)]
    return agreement(chosen), *drawn, mark.estimate, mean_of(new[:, met], 0).mean()


def published(shared, splits, rng):
    for title, name in STUDIES.items():
        study = peritus.load(shared / "data" / name) if "birds" in name else load_published(shared, name)
        losses = Losses.of(study, None)
        trials, truths = (
            losses.record,
            getattr(losses.study, "same" if study.kind == "comparison" else "truth"),
        )
        loss = np.full((trials.shape[0], trials.item.max() + 1), np.nan)
        loss[trials.examiner, trials.item] = trials.loss
        truth = truths[np.unique(trials.item, return_index=True)[1]]
        means = np.mean([split(loss, truth, rng) for _ in range(splits)], axis=0)
        names = ("20 chosen", "20 random", "40 random", "Loss foretold", "Loss found")
        yield {"Study": title} | {name: f"{each:.3f}" for name, each in zip(names, means, strict=True)}


def main(shared="../shared", banks=100, splits=60):
    rng = np.random.default_rng(21)
    record(
        __file__,
        "Assembled tests",
        f"{banks} simulated banks a row, of examiners × items. New examiners are half a unit of skill above "
        "or below the mark, and the first three figures are how often the best cut on the test mistakes one "
        "for the other. The mark is at the middle of the 40 examiners, and two SDs below that of the 14. "
        "Then come the mean loss of someone at the mark, on the bank and on the test; and the error of the "
        "equivalent mark, as a loss, with the coverage of its 95% interval.",
        table(list(simulations(int(banks), rng))),
        f"Published studies, each split {splits} times. A third of the items are set aside, and half of the "
        "examiners choose a test from the rest. The first three figures are the rank correlation, among the "
        "other half, between the score on the test and that on the items set aside. Where each person saw "
        "only some items, every test is scored on those that they saw. The mark is the first half's mean "
        "score, so its equivalent should be near the other half's mean on the test.",
        table(list(published(Path(shared), int(splits), rng))),
    )


if __name__ == "__main__":
    main(*sys.argv[1:])

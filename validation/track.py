"""How often `track` wrongs someone, and how often it finds a real change, in simulated laboratories."""

import argparse
import zlib
from dataclasses import replace

import numpy as np
from joblib import Parallel, delayed

from benchmarks.record import record, table
from peritus.inference.rounds import laboratory
from peritus.inference.rounds.changes import Changes
from peritus.inference.rounds.standing import Standings
from validation.laboratories import FALLEN, GOOD, NEW_WORLDS, WORLDS, World, record_of

LEVEL = 0.95


def generator(*case):
    return np.random.default_rng(zlib.crc32(repr(case).encode()))


def changes_in(world, record):
    """Estimates are tested on their square roots, as `track` does."""
    return Changes.of(
        replace(record, loss=record.loss**0.5, worst=record.worst**0.5) if world.estimates else record, LEVEL
    )


def standings_in(world, record):
    return Standings(record, changes_in(world, record), LEVEL)


def shares(names, rows):
    return {name: f"{value:.1%}" for name, value in zip(names, np.nanmean(rows, axis=0), strict=True)}


def changes(world, labs, people=14, rounds=8):
    """The first person is the one who falls. In estimates, their error doubles."""
    rng, good = generator("changes", world, people, rounds), world.skill_for(GOOD)
    fallen, rows = world.skill_for(2 * GOOD if world.estimates else FALLEN), []
    early = np.arange(rounds) < rounds - 3
    for lab in range(labs):
        skill = world.skills(rng, good, people, rounds)
        steady = world.laboratory(rng, skill)
        now = changes_in(world, record_of(*steady)).direction
        row = [(now > 0).any(), (now < 0).any(), *[np.nan] * 5]
        if lab < labs / 2:
            looks = (
                changes_in(world, record_of(*steady, look)).direction for look in range(2, min(rounds, 9))
            )
            row[2] = (rounds == 8 and row[0]) or any((each > 0).any() for each in looks)
            found = []
            for path in (np.where(early, good, fallen), np.linspace(good, fallen, rounds)):
                skill[0] = path
                found.append(changes_in(world, record_of(*world.laboratory(rng, skill))))
            skill[:3] = np.where(np.arange(rounds) < rounds / 2, fallen, good)
            others = changes_in(world, record_of(*world.laboratory(rng, skill))).direction[3:]
            sudden = found[0].direction[0] > 0
            dated = found[0].since[0] == rounds - 3 if sudden else np.nan
            row[3:] = sudden, dated, found[1].direction[0] > 0, (others > 0).any()
        rows.append(row)
    names = ("Anyone declined", "Anyone improved", "Declined, at any of 8 looks", "Sudden fall found")
    names += ("and dated rightly", "Gradual fall found", "Another declined, when 3 improve")
    return {
        "World": world.name + f"; {people} people, {rounds} rounds" * (people != 14 or rounds != 8)
    } | shares(names, rows)


def standings(world, labs):
    """The first person is now exactly at the mark: 80% right, or a mean error of 12 points."""
    rng, limit = generator("standings", world), 0.12 if world.estimates else 0.2
    good, at_mark, weak = map(world.skill_for, (GOOD, limit, 2 * limit))
    early, rows = np.arange(8) < 4, []
    cases = [
        (at_mark, 8),
        (at_mark, 2),
        (np.where(early, weak, at_mark), 8),
        (np.linspace(good, at_mark, 8), 8),
        (np.where(np.arange(8) < 6, weak, at_mark), 8),
        (weak, 8),
    ]
    for _ in range(labs):
        short, meets = [], []
        for path, rounds in cases:
            skill = world.skills(rng, good)
            skill[0] = path
            found = standings_in(world, record_of(*world.laboratory(rng, skill), rounds))
            now, history = found.now(LEVEL), found.history(LEVEL)
            short.append(now.lower[0] > limit and min(history.estimate[0, -1], found.raw[0, -1]) > limit)
            meets.append(now.upper[0] <= limit and history.lower[0, -1] <= limit)
            if len(short) == 1:
                covered, verdicts = now.lower[0] <= limit <= now.upper[0], np.mean(now.upper[1:] <= limit)
        rows.append([*short, meets[0], covered, verdicts])
    names = (
        "Falls short: steady",
        "after 2 rounds",
        "rose to the mark",
        "sank to the mark",
        "rose 2 rounds ago",
        "truly at 60%",
        "Meets: steady",
    )
    return {"World": world.name} | shares((*names, "Interval covers", "Colleagues who meet it"), rows)


def training(world, labs):
    """After four rounds, the worst three are trained. Where it works, it adds 1 to their log odds."""
    rng, good, rows = generator("training", world), world.skill_for(0.15), []
    for _ in range(labs):
        skill = world.skills(rng, good)
        loss, item, present = lab = world.laboratory(rng, skill)
        if present.any(axis=1).sum() < len(skill):
            continue
        found, row = standings_in(world, record_of(*lab)), []
        past = np.nan_to_num(found.history(LEVEL).estimate[:, :4])
        for scores in (past.sum(axis=1), past[:, 3]):
            trained = np.zeros(skill.shape, bool)
            trained[np.argsort(-scores)[:3], 4:] = True
            effect = found.training(trained, LEVEL)
            row += [effect.upper < 0, effect.lower > 0] if effect else [False, False]
        raw = loss.mean(axis=2)[trained[:, -1]]
        row.append(raw[:, 4:].mean() < raw[:, 3].mean())
        later = world.laboratory(rng, skill + trained)[0]
        helped = standings_in(
            world, record_of(np.concatenate([loss[:, :4], later[:, 4:]], axis=1), item, present)
        )
        effect = helped.training(trained, LEVEL)
        rows.append([*row, bool(effect) and effect.upper < 0])
    names = ("Picked on all rounds: helped", "harmed", "Picked on the last: helped", "and harmed")
    return {"World": world.name} | shares(
        (*names, "Before and after shows a gain", "A real gain is found"), rows
    )


def everybody(world, labs):
    """Two rounds of the same items, as many as `items_to_show` asks for a change of five points."""
    rng, world = generator("everybody", world), replace(world, round_sd=0.0, turnover=False)
    before, after = (
        replace(world, item_sd=np.hypot(world.item_sd, world.examiner_sd)).skill_for(x) for x in (0.15, 0.2)
    )
    pilot = standings_in(world, record_of(*world.laboratory(rng, world.skills(rng, before))))
    items = pilot.items_to_show(0.05, LEVEL)
    world, rows = replace(world, items=items, bank=items), []
    for _ in range(labs):
        skill = world.skills(rng, before, rounds=2)
        same, worse = (
            laboratory.on_reused_items(record_of(*world.laboratory(rng, each)), LEVEL)
            for each in (skill, skill + np.array([0, after - before]))
        )
        rows.append([same.lower > 0 or same.upper < 0, worse.lower > 0])
    return {"World": world.name, "Items asked for": items} | shares(
        ("A false change", "The change is found"), rows
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--laboratories", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=1)
    given = parser.parse_args()
    labs, run, worlds = given.laboratories, Parallel(given.jobs), [*WORLDS, *NEW_WORLDS]
    sizes = [(WORLDS[0], labs, 4), (WORLDS[2], labs // 4, 100), (WORLDS[2], labs // 4, 14, 24)]
    beyond = [*sizes, (World("very uneven days", day_sd=0.6), labs)]
    record(
        __file__,
        "Rounds: false alarms, power and coverage",
        f"All data are simulated: {labs:,} laboratories a row, of 14 people over 8 rounds of 16 items, who "
        f"are right 92% of the time. A rate near 5% has a standard error of {(0.0475 / labs) ** 0.5:.1%}. "
        "The method was chosen with other random numbers, and without the last two worlds of each table.",
        "## Changes",
        "Targets: anyone declined in at most 5% of unchanged laboratories, and at most 15% over eight "
        "looks; a fall to 59% found 85% of the time if it is sudden (three rounds ago), and 60% if gradual. "
        "In estimates the error doubles, with no target. All but the first two columns have half as many "
        "laboratories.",
        table(run(delayed(changes)(world, labs) for world in worlds)),
        "Other sizes, and days that vary by an SD of 0.6 in log odds. The second and third have a quarter "
        "as many.",
        table(run(delayed(changes)(*case) for case in beyond)),
        "## Someone who is now exactly at the mark",
        "Target: falls short at most 2.5% of the time. One rose to it from 60% four rounds ago, and one "
        "sank to it steadily from 92%.",
        table(run(delayed(standings)(world, labs) for world in worlds)),
        "## Training that does nothing, and training that works",
        "People are right 85% of the time. “Before and after” sets the trained people's later rounds "
        "against the round that they were picked for. Each false finding should be near 2.5%.",
        table(run(delayed(training)(world, labs) for world in worlds if not world.bank)),
        "## A change in everybody, from 85% to 80%, on reused items",
        table(run(delayed(everybody)(world, labs) for world in worlds if not world.bank)),
    )


if __name__ == "__main__":
    main()

"""Truths that may have been entered wrongly: items under both, and items that nearly all get wrong."""

from collections.abc import Iterator

import numpy as np

from peritus.arrays import Bools, Ints
from peritus.mentions import option
from peritus.phrases import counted, listed
from peritus.reading.doubts.draft import Draft, Question
from peritus.reading.spelling import quoted
from peritus.reading.tables.combinations import distinct
from peritus.study import Doubt

_FAIR_SHARE = 0.15


def under_both(draft: Draft) -> Iterator[Question]:
    """A design is common or fairly shared, is spread over the examiners, and the answers follow it."""
    study = draft.comparison
    if study is None or study.item is None:
        return
    item, same = study.item.codes, study.same
    tally = np.bincount(2 * item + same, minlength=2 * len(study.item)).reshape(-1, 2)
    trials, same_trials = tally.sum(axis=1), tally[:, 1]
    fewer = np.minimum(same_trials, trials - same_trials)
    if not (mixed := fewer > 0).any():
        return
    odd = mixed[item] & (same == (2 * same_trials < trials)[item])
    # With truths assigned at random, an item that was shown n times has both with this probability.
    by_design = (1 - 0.5 ** (trials - 1.0)).sum()
    share = fewer.sum() / trials[mixed].sum()
    common = mixed.sum() >= max(2, 0.6 * by_design) and (
        share >= _FAIR_SHARE or fewer.sum() >= 2 * mixed.sum()
    )
    stray = mixed & ((fewer == 1) | (fewer < _FAIR_SHARE * trials))
    people = np.arange(len(study)) if study.examiner is None else study.examiner.codes
    holders = len(np.unique(people[odd]))
    effect, error, between = _effects(item, same, draft.sides)
    if not common and stray.any():
        odd, why = odd & stray[item], "That looks like a typing mistake"
    elif mixed.mean() < 0.25 and distinct(people[mixed[item]], item[mixed[item]]) < 0.6 * mixed[item].sum():
        why = "The same examiners had it both ways, so two items may have come to share a name"
    elif share < _FAIR_SHARE and holders < 0.25 * (people.max() + 1) and not effect > 3 * error:
        why = f"Only {counted(holders, 'examiner')} had such truths, which may be the wrong way round"
    elif effect < 3 * error and effect + 2 * error < between / 2:
        why = (
            "The answers follow the items and not these truths, which may have been entered or sorted wrongly"
        )
    else:
        return
    row = int(odd.argmax())
    here, elsewhere = ("same", "different") if same[row] else ("different", "same")
    yield Question(
        f"{draft.table.place(row)}: item {quoted(study.item.labels[item[row]])} is {here} source here, but "
        f"{elsewhere} source in {counted(trials[item[row]] - fewer[item[row]], 'other row')}. {why}: "
        "correct the truth, or if these are two items, name both of the columns that tell them apart in "
        f"{option('item')}.",
        "truth",
        "counterbalanced",
    )


def contradicted(draft: Draft) -> Iterator[Doubt]:
    """Items on which nearly all are wrong, with few between them and those on which most are right.

    Hard items shade into easy ones. A key with wrong entries, or that has slipped a row, leaves a gap.
    """
    study = draft.comparison
    if study is None or study.item is None or study.count is not None or len(study) < 5 * len(study.item):
        return
    index = 2 * study.item.codes + study.same
    tally = np.bincount(3 * index + draft.sides + 1, minlength=6 * len(study.item)).reshape(-1, 2, 3)
    decided, errors = (tally[..., 0] + tally[..., 2]).ravel(), tally[:, (0, 1), (2, 0)].ravel()
    judged = decided >= 5
    wrong = errors / decided.clip(1)
    against, between = judged & (wrong >= 0.8), judged & (wrong >= 0.45) & (wrong < 0.8)
    right = judged & (wrong < 0.45)
    telling = against.sum() >= 4 or (against & (decided >= 10) & (wrong >= 0.95)).any()
    if telling and between.sum() <= against.sum() / 3 and right.sum() >= max(8, against.sum() / 2):
        names = [study.item.labels[at // 2] for at in np.flatnonzero(against)]
        message = (
            f"On {counted(len(names), 'item')} ({listed(names)}) nearly every decision is against the "
            "truth, while the other items are mostly right. Check those truths in the key."
        )
        yield Doubt("direction", message, (), urgent=len(names) > 0.1 * judged.sum())


def _effects(item: Ints, same: Bools, side: Ints) -> tuple[float, float, float]:
    """The truth's effect on the answers within items, its standard error, and twice the SD between items."""
    trials = np.bincount(item)
    means = np.bincount(item, side) / trials
    x, y = same - (np.bincount(item, same) / trials)[item], side - means[item]
    effect, freedom = x @ y / (x @ x), max(len(item) - len(trials) - 1, 1)
    noise = max(((y - effect * x) ** 2).sum() / freedom, 0.1)
    between = max(float(np.var(means) - np.mean(noise / trials)), 0.0)
    return float(effect), float(np.sqrt(noise / (x @ x))), float(2 * np.sqrt(between))

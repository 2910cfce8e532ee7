"""The lessons of Robson et al. (2024) as cautions about a design, each raised only where it applies."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from peritus.analyses.added_rows import AddedRows
from peritus.analyses.cautions import COUNTS_ONLY, NO_ITEMS, unknown_counts
from peritus.analyses.cells import MOST_CONTRASTS, Cells
from peritus.arrays import Bools, Floats
from peritus.comparison.means import Ratings, greatest_d_prime
from peritus.inference.crossed import Crossing
from peritus.phrases import counted, listed, named, number, percent
from peritus.result import Caution
from peritus.study import EstimationStudy

_EVEN = 0.1  # how far the share of same-source trials may be from a half
_CEILING = 0.95
_FLOOR = 0.6
_ENOUGH_OF_EACH_TRUTH = 10
_ENOUGH_ESTIMATES = 20
_ENOUGH_EXAMINERS = 5
_TELLING_RUN = 6  # fewer answers than this may be alike by chance
_SHORT_OF_ONE_TRUTH = 5  # with fewer trials, the correction sets most of d′


def audit_comparison(cells: Cells, ratings: Ratings, reported: Ratings) -> tuple[Caution, ...]:
    """`ratings` are the responses as scored, and `reported` the conclusions with their inconclusives."""
    return (
        *_prevalence(cells, reported),
        *_difficulty(cells, ratings),
        *_few_of_each_truth(cells, reported),
        *_capped_d_prime(cells, ratings),
        *_mixed_inconclusives(reported, getattr(cells.study, "insufficient", None) is not None),
        *_one_decision(cells, ratings),
    )


def audit_estimation(cells: Cells, crossing: Crossing, constant_guess: pl.DataFrame) -> tuple[Caution, ...]:
    study = EstimationStudy.require(cells.study, "the audit")
    cautions = []
    best = constant_guess.filter(pl.col("rule") == "best", pl.col("examiners") > 0)
    if (best["estimate"] <= 0).all():
        message = (
            f"No group's average examiner did better than answering {best['guess'][0]:.3g} to everything. "
            "Either the items were too hard or too alike to show skill, or the examiners lack it; this "
            "test cannot say which."
        )
        cautions.append(Caution("floor", message))
    elif (best["absolute_error"] <= (1 - _CEILING) * best["constant_error"]).all():
        message = "Every group was almost without error, so the test was too easy to tell better from worse."
        cautions.append(Caution("ceiling", message))
    if (usual := np.median(crossing.trials[crossing.trials > 0])) < _ENOUGH_ESTIMATES:
        cautions.append(_few_trials(counted(usual, "estimate")))
    response = np.where(crossing.counted > 0, study.response / study.top, 0.0)
    spread = crossing.layout.by_unit(crossing.counted * crossing.unit_means(response)[1] ** 2)
    cautions += _constant(cells, (spread < 1e-20) & (crossing.trials >= _TELLING_RUN), "estimate")
    return tuple(cautions)


def audit_design(cells: Cells, counted_trials: Floats, groups: pl.DataFrame) -> tuple[Caution, ...]:
    """The cautions that both kinds of study can earn."""
    return (
        *_control_group(cells),
        *_different_items(cells),
        *_unsampled(cells, counted_trials),
        *_coverage(cells, groups),
    )


def _prevalence(cells: Cells, ratings: Ratings) -> Iterator[Caution]:
    share = ratings.pooled.prevalence
    if (uneven := np.abs(share - 0.5) > _EVEN + 1e-9).any():
        shares = " to ".join(
            dict.fromkeys(percent(each, 0) for each in (share[uneven].min(), share[uneven].max()))
        )
        yield Caution(
            "unequal_prevalence",
            f"Same-source pairs were {shares} of the trials{cells.where(uneven)}, not about half. "
            "Proportion correct then rewards a habit of giving the commoner answer, and the predictive "
            "values hold only for this mix. Judge skill by AUC or d′.",
        )


def _difficulty(cells: Cells, ratings: Ratings) -> Iterator[Caution]:
    auc = ratings.cell_means(ratings.scores.auc)
    correct = ratings.cell_means(ratings.scores.proportion_correct)
    if (high := np.where(np.isnan(auc), correct, auc) >= _CEILING - 1e-9).any():
        yield Caution(
            "ceiling",
            f"Scores were at or near perfect{cells.where(high)}. A test this easy cannot tell better "
            "examiners from worse, hides differences between groups, and says little about hard casework.",
        )
    if np.isfinite(auc).any() and (best := np.nanmax(auc)) < _FLOOR:
        yield Caution(
            "floor",
            f"No group did much better than guessing: the best AUC was {number(best, 2)}, and chance is "
            "0.5. Either the items were too hard to show skill or the examiners lack it; this test cannot "
            "say which.",
        )


def _few_of_each_truth(cells: Cells, ratings: Ratings) -> Iterator[Caution]:
    trials = ratings.scores.trials
    if cells.study.examiner is not None and (active := trials.sum(axis=0) > 0).any():
        different, same = np.median(trials[:, active], axis=1)
        if min(different, same) < _ENOUGH_OF_EACH_TRUTH:
            each = f"{same:g} same-source and {different:g} different-source decisions"
            yield _few_trials(each if trials.sum(axis=0).max() > 1 else "1 decision")


def _capped_d_prime(cells: Cells, ratings: Ratings) -> Iterator[Caution]:
    """A corrected d′ cannot pass that of a perfect score, which grows with the number of trials."""
    scores = ratings.scores
    if cells.study.examiner is not None and (short := ratings.mostly_lone_trials).any():
        yield Caution(
            "d_prime_pooled",
            f"Most examiners{cells.where(short)} had only one trial of a truth, which gives no d′ or "
            "criterion. The group's come from its pooled rates, and are not compared with any other's. "
            "Pooling understates d′ where examiners differ in their readiness to say same source.",
        )
    defined = np.isfinite(scores.d_prime) & ~ratings.mostly_lone_trials[cells.layout.cell]
    if not defined.any():
        return
    caps = ratings.cell_means(np.where(defined, greatest_d_prime(scores), np.nan))
    low, high = np.nanmin(caps), np.nanmax(caps)
    if ratings.unevenly_capped(cells.contrasts[1]).any():
        cap = f"{number(low, 1)}{cells.where(caps == low)} but {number(high, 1)}{cells.where(caps == high)}"
        doubt = "a difference in d′ may be only a difference in the number of trials, and is not tested"
    elif (
        scores.at_extreme[defined].mean() > 0.25
        and np.median(scores.trials.min(axis=0)[defined]) < _SHORT_OF_ONE_TRUTH
    ):
        pooled = listed(list(dict.fromkeys(number(each, 2) for each in ratings.pooled.d_prime)))
        cap, doubt = number(high, 1), f"d′ understates skill (the pooled rates give {pooled})"
    else:
        return
    yield Caution(
        "d_prime_capped",
        f"On these numbers of trials a perfect score would have a d′ of {cap}, so {doubt}. Judge skill by "
        "AUC.",
    )


def _few_trials(made: str) -> Caution:
    return Caution(
        "few_trials",
        f"The typical examiner made {made}. With so few, one person's score is largely luck, and a few easy "
        "items can move a whole group. Do not rank or fail anyone on it without reading their interval.",
    )


def _mixed_inconclusives(reported: Ratings, asked_apart: bool) -> Iterator[Caution]:
    outcomes = reported.pooled.outcomes
    if not asked_apart and (undecided := np.nansum(outcomes[:, 1])) > 0:
        yield Caution(
            "inconclusives_mixed",
            f"{percent(undecided / np.nansum(outcomes))} of the answers were inconclusive, given in place "
            "of a decision on the source. The scores therefore mix skill with willingness to decide: "
            "dropping inconclusives tends to raise them, and half credit to lower them. A forced choice, "
            "asked apart from the question of sufficiency, avoids this.",
        )


def _one_decision(cells: Cells, ratings: Ratings) -> Iterator[Caution]:
    scores = ratings.scores
    trials = scores.trials.sum(axis=0)
    constant = (scores.outcomes.sum(axis=0).max(axis=0) == trials) & (scores.trials > 0).all(axis=0)
    yield from _constant(cells, constant & (trials >= _TELLING_RUN), "decision")


def _constant(cells: Cells, constant: Bools, answer: str) -> list[Caution]:
    layout, people = cells.layout, cells.units["examiner"]
    names = people.filter(constant).drop_nulls().unique(maintain_order=True).to_list()
    several = (np.bincount(layout.examiner)[layout.examiner] > 1)[constant].any()
    message = (
        f"{counted(len(names), 'examiner')} gave the same {answer} on every trial"
        f"{' of a group or condition' * bool(several)} ({listed(names)}). That may be inattention and not "
        "judgement. They are counted in the scores; leave them out with --where."
    )
    return [Caution("constant_examiner", message)] if names else []


def _control_group(cells: Cells) -> Iterator[Caution]:
    study = cells.study
    one_set_of_people = len(cells.layout.blocks) == 1
    over_time = study.condition is not None or cells.times[0] is not None
    one_factor = len(study.group) == 1 or study.condition is None
    if cells.layout.cells == 1 or (one_set_of_people and one_factor and over_time):
        doubt = (
            "a change between conditions may come from practice or easier items, and not from what was "
            "done between"
            if cells.layout.cells > 1
            else "a good score may mean skilled examiners or merely an easy test"
        )
        yield Caution(
            "no_control_group", f"The study has no control group, such as novices. Without one, {doubt}."
        )


def _different_items(cells: Cells) -> Iterator[Caution]:
    """Two cells saw different items if their examiners share fewer across the divide than within it."""
    layout, (contrasts, weights) = cells.layout, cells.contrasts
    if layout.item is None:
        return
    shown = layout.by_item(np.ones(len(layout.unit)))
    people = layout.by_cell(np.ones(layout.units))
    across = shown.T @ shown
    within, pairs = np.diag(across) - shown.sum(axis=0), people * (people - 1)
    controlled = (contrasts["contrast"] == "interaction").any()
    found = []
    for kind, row in zip(contrasts["contrast"], weights, strict=True):
        if kind == "interaction" or (kind == "condition" and controlled):
            continue
        a, b = both = np.flatnonzero(row)
        length = (shown.sum(axis=0) / people)[both].min()
        usual = min(within[both].sum() / pairs[both].sum(), length) if pairs[both].any() else length
        expected = usual * people[a] * people[b]
        by_chance = 4 * np.sqrt(expected * (1 - usual / length))
        if across[a, b] == 0 < expected or across[a, b] < min(0.97 * expected, expected - by_chance):
            found.append(f"{named(cells.names[a])} and {named(cells.names[b])}")
    if found:
        yield Caution(
            "different_items",
            f"These did not see the same items: {'; '.join(found[:5])}{' and others' if found[5:] else ''}. "
            "A difference between them may be a difference between their items. The intervals allow for "
            "that only if both sets were drawn at random from one pool.",
        )


def _unsampled(cells: Cells, counted_trials: Floats) -> Iterator[Caution]:
    study = cells.study
    if study.examiner is None:
        yield added.caution() if (added := AddedRows.of(cells)) else COUNTS_ONLY
    elif study.item is None:
        yield NO_ITEMS
    if (unknown := np.isnan(cells.layout.by_cell(cells.layout.by_unit(counted_trials)))).any():
        yield unknown_counts(cells, unknown)
    if cells.layout.cells > 2 and len(cells.contrasts[0]) == 0 and cells.layout.cells**2 > MOST_CONTRASTS:
        yield Caution(
            "too_many_contrasts",
            f"There would be more than {MOST_CONTRASTS:,} contrasts, so none is given. Keep fewer groups "
            "with --where.",
        )


def _coverage(cells: Cells, groups: pl.DataFrame) -> Iterator[Caution]:
    if cells.study.examiner is None:
        return
    people = cells.layout.by_cell(np.ones(cells.layout.units))
    scored = groups["examiners"].to_numpy().reshape(cells.layout.cells, -1).min(axis=1)
    if (few := people < _ENOUGH_EXAMINERS).any():
        lone = " A group of one has no interval: see that examiner's own." if (people == 1).any() else ""
        yield Caution(
            "few_examiners",
            f"There were fewer than {_ENOUGH_EXAMINERS} examiners{cells.where(few)}, too few to say much "
            f"about others like them.{lone}",
        )
    if (short := scored < people).any():
        yield Caution(
            "undefined_scores",
            f"Some measures are undefined for {(people - scored).sum():,.0f} of the "
            f"{people[short].sum():,.0f} examiners{cells.where(short)}; the examiners' table gives each "
            "reason. A group's figure covers the others, and its row says how many they are.",
        )

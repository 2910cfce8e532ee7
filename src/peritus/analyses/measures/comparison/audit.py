"""The lessons of Robson et al. (2024) as cautions, each raised only where it applies."""

from collections.abc import Iterator

import numpy as np

from peritus.analyses.cells import Cells
from peritus.analyses.measures.audit import CEILING, TELLING_RUN, constant_examiners, few_trials
from peritus.comparison.means import Ratings, greatest_d_prime
from peritus.phrases import listed, number, percent
from peritus.result import Caution

_EVEN = 0.1  # how far the share of same-source trials may be from a half
_FLOOR = 0.6
_ENOUGH_OF_EACH_TRUTH = 10
_SHORT_OF_ONE_TRUTH = 5  # with fewer trials, the correction sets most of d′


def audit_comparison(
    cells: Cells, ratings: Ratings, reported: Ratings, *, asked_apart: bool
) -> tuple[Caution, ...]:
    """`ratings` are the responses as scored, and `reported` the conclusions with their inconclusives."""
    return (
        *_prevalence(cells, reported),
        *_difficulty(cells, ratings),
        *_few_of_each_truth(cells, reported),
        *_capped_d_prime(cells, ratings),
        *_mixed_inconclusives(reported, asked_apart),
        *_one_decision(cells, ratings),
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
    if (high := np.where(np.isnan(auc), correct, auc) >= CEILING - 1e-9).any():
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
            yield few_trials(each if trials.sum(axis=0).max() > 1 else "1 decision")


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
    if ratings.unevenly_capped(cells.contrast_weights).any():
        cap = f"{number(low, 2)}{cells.where(caps == low)} but {number(high, 2)}{cells.where(caps == high)}"
        doubt = "a difference in d′ may be only a difference in the number of trials, and is not tested"
    elif (
        scores.at_extreme[defined].mean() > 0.25
        and np.median(scores.trials.min(axis=0)[defined]) < _SHORT_OF_ONE_TRUTH
    ):
        pooled = listed(list(dict.fromkeys(number(each, 2) for each in ratings.pooled.d_prime)))
        cap, doubt = number(high, 2), f"d′ understates skill (the pooled rates give {pooled})"
    else:
        return
    yield Caution(
        "d_prime_capped",
        f"On these numbers of trials a perfect score would have a d′ of {cap}, so {doubt}. Judge skill by "
        "AUC.",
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
    yield from constant_examiners(cells, constant & (trials >= TELLING_RUN), "decision")

"""The methods paragraph of `errors`: each choice made, with its sources."""

from collections.abc import Mapping, Sequence

import polars as pl

from peritus.analyses.errors.evidence import FEWEST_SCORES
from peritus.analyses.errors.tally import BANDS_OF_A_SIDE, Tally
from peritus.references import cited
from peritus.version import __version__


def methods(
    tally: Tally, tables: Mapping[str, pl.DataFrame], level: float
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The sentences, and the works that they cite."""
    sampled = tally.sampled
    statements = [
        (
            True,
            f"Error rates were calculated with Peritus {__version__}, from first presentations, leaving out "
            "trials that were unanswered or judged of no value.",
            [],
        ),
        (
            tally.study.insufficient is not None,
            "A forced choice that the examiner judged insufficient was counted as inconclusive.",
            [],
        ),
        (
            0 in tally.by_conclusion.sides,
            "Inconclusives were treated in the four ways of Hofmann et al. (2020): left out (the headline, "
            "as in PCAST, 2016), and counted as correct, as errors and as exclusions. A fifth rate counted "
            "each as half an error.",
            ["hofmann2020", "pcast2016"],
        ),
        (
            tally.has_qualified,
            "Definitive errors are wrong conclusions at the end of the scale; less sure conclusions stayed "
            "in their denominators, and were counted as errors in a second set of rates.",
            [],
        ),
        (
            tally.continuous,
            "The responses were continuous, and any on the wrong side of the scale was an error. For counts, "
            f"likelihood ratios, Cllr and agreement, each side was cut into up to {BANDS_OF_A_SIDE} bands "
            "with about equally many trials, without regard to the truth; a band with fewer than "
            f"{FEWEST_SCORES} trials in a group has no ratio.",
            [],
        ),
        (
            not tally.has_ends,
            "No response was at an end of the scale, so definitive errors have no bound.",
            [],
        ),
        (
            True,
            f"The binomial bound is the one-sided {100 * level:g}% limit of Clopper and Pearson (1934).",
            ["clopper1934"],
        ),
        (
            bool(sampled),
            "The headline bound is that limit on an effective number of trials (Korn & Graubard, 1998), "
            f"from the design effect of {sampled} (Cameron et al., 2011) plus an allowance, set by "
            "simulation, for clustering that a sample fails to show; it is the greatest that any part of "
            "the errors would give.",
            ["korn1998", "cameron2011"],
        ),
        (
            len(tables["non_response"]) > 0,
            "Limits for non-response take none and then all of the unanswered trials as errors (Manski, "
            "1989).",
            ["manski1989"],
        ),
        (
            True,
            "A conclusion's likelihood ratio is its rate for same-source pairs over that for "
            "different-source pairs, with an interval (Donner & Zou, 2012) that "
            + (f"treats {sampled} as samples" if sampled else "takes trials as independent")
            + ". Cllr is that of Brümmer and du Preez (2006).",
            ["donner2012", "brummer2006"],
        ),
        (
            len(tables["agreement"]) > 0,
            "Agreement was calculated within each truth, with no value as a conclusion, and corrected for "
            "chance as by Fleiss (1971).",
            ["fleiss1971"],
        ),
    ]
    return applying(statements)


def applying(statements: Sequence[tuple[bool, str, list[str]]]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Of statements as (whether it applies, sentence, works): the sentences that do, and their references."""
    used = [(sentence, works) for applies, sentence, works in statements if applies]
    return tuple(sentence for sentence, _ in used), cited(*(work for _, works in used for work in works))

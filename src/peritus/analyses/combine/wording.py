"""The cautions and the methods paragraph of `combine`."""

from collections.abc import Iterator

import polars as pl

from peritus.analyses.cautions import NO_ITEMS
from peritus.analyses.combine.shown import Shown
from peritus.analyses.errors.cautions import gaps
from peritus.analyses.errors.methods import applying
from peritus.analyses.errors.tally import Tally
from peritus.mentions import add, command, tokens
from peritus.phrases import listed
from peritus.result import Caution
from peritus.version import __version__

_FEW = 5  # studies
_FAR_BEYOND = Caution(
    "range_beyond_studies",
    "The range for a new study reaches far above any rate that was seen. That shows how little these studies "
    "rule out, and is no evidence that such a rate occurs.",
)
_ONE_KIND = Caution(
    "studies_as_sample",
    "The studies are taken as independent, and as a fair sample of such studies. The range is for one more "
    "like them: it is not the rate in casework, nor that of any one examiner.",
)


def nothing_to_combine(shown: Shown, source: str) -> str:
    reasons = shown.tables["studies"]["left_out"].drop_nulls().unique(maintain_order=True).to_list()
    why = f" In the others, {' or '.join(reasons)}." if reasons else ""
    if shown.held:
        names = listed([f'"{each.name}"' for each in shown.design.factors[1:]])
        why += f" Each level of {names} is combined apart. If that is wrong, {add('condition', 'none')}."
    return f"No error rate is known in two studies of {source}.{why} For each alone, use {command('errors')}."


def cautions(shown: Shown, tallies: list[Tally]) -> Iterator[Caution]:
    for tally in tallies:
        whose = f"{listed(tally.study.group.labels, 3)}: " if len(tallies) > 1 else ""
        # The findings name the studies whose counts are unknown.
        for each in (each for each in gaps(tally) if each.code != "unknown_counts"):
            yield Caution(each.code, whose + tokens(each.message), each.urgent)
    counts = shown.tables["combined"].filter(pl.col("studies") > 1)["studies"]
    if (fewest := min(counts)) < _FEW:
        yield Caution(
            "few_studies",
            f"{'The' if counts.n_unique() == 1 else 'Some'} rates rest on only {fewest} studies. So few "
            "hardly show how much studies differ, so the intervals are wide, and depend on what is assumed "
            "of that." + " With two, quote each study's own rate." * (fewest == 2),
        )
    if any(
        (row["prediction_upper"] or 0) > max(5 * (row["most"] or 0), 0.25) for row, *_ in shown.headlines()
    ):
        yield _FAR_BEYOND
    yield from _other_rules(shown)
    yield from _scales(tallies)
    studies = shown.tables["studies"].filter(pl.col("left_out").is_null())
    if plain := studies.filter(~pl.col("clustered").any().over("group"))["group"].unique().sort().to_list():
        whose = "these studies" if len(plain) == studies["group"].n_unique() else listed(plain, 4)
        yield Caution(
            "counts_only",
            f"Nothing shows how errors gather in the examiners or items of {whose}, so a study's own "
            "interval takes its trials as independent, and is too hopeful. In the combined figures, such "
            "luck is counted as a difference among studies.",
        )
    if any("examiner" in each.factors and "item" not in each.factors for each in tallies):
        yield NO_ITEMS
    yield _ONE_KIND


def _other_rules(shown: Shown) -> Iterator[Caution]:
    """The findings name only those that the headline leaves out."""
    studies = shown.table("studies")
    used = pl.col("left_out").is_null()
    uneven = studies.filter(used.n_unique().over("group", "within", "error") > 1)
    if names := uneven["group"].unique().sort().to_list():
        yield Caution(
            "studies_vary",
            f"Only some ways of counting can be applied to {listed(names)}, so the rows of the table do not "
            "all rest on the same studies.",
        )


def _scales(tallies: list[Tally]) -> Iterator[Caution]:
    def those(marked: list[bool]) -> str:
        names = [
            name
            for each, is_one in zip(tallies, marked, strict=True)
            if is_one
            for name in each.study.group.labels
        ]
        return "" if all(marked) else listed(names, 4)

    parts = []
    if forced := those([0 not in each.sides for each in tallies]):
        parts.append(f"There is no inconclusive in {forced}, where doubtful pairs had to be decided.")
    if graded := those([each.has_qualified for each in tallies]):
        parts.append(
            f"Less sure conclusions could be given only in {graded}; elsewhere every error is definitive."
        )
    if parts:
        yield Caution(
            "scales_differ", " ".join(["The scales differ, which may itself change the rates.", *parts])
        )


def methods(shown: Shown) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The sentences, and the works that they cite."""
    statements = [
        (
            True,
            f"Error rates were combined over studies with Peritus {__version__}, from first presentations, "
            "leaving out trials that were unanswered or judged of no value, and studies in which a count "
            "that the rate needs was unknown.",
            [],
        ),
        (
            shown.has_inconclusives,
            "Inconclusives were left out for the headline, and also counted as correct, as errors, as "
            "exclusions (Hofmann et al., 2020) and as half an error each.",
            ["hofmann2020"],
        ),
        (
            True,
            "Each study's errors were binomial, with log odds drawn from a normal distribution, as in "
            "metafor's rma.glmm (Viechtbauer, 2010); nothing was added to a count of zero. The typical rate "
            "is the median of that distribution, by maximum likelihood.",
            ["viechtbauer2010"],
        ),
        (
            bool(shown.tables["studies"]["clustered"].any()),
            "Where examiners, items or other clusters were known, a study's counts were divided by a design "
            "effect (Korn & Graubard, 1998): the geometric mean of its own (Cameron et al., 2011) and that "
            "which the studies' common intraclass correlation gives.",
            ["korn1998", "cameron2011"],
        ),
        (
            True,
            f"The {shown.percent} limits for the typical rate and for a new study's are posterior quantiles, "
            "integrated numerically over the mean and the SD of the log odds, under priors chosen for their "
            "coverage in simulations. They are never narrower than the interval of Clopper and Pearson "
            "(1934) for all the trials at that rate.",
            ["clopper1934"],
        ),
    ]
    return applying(statements)

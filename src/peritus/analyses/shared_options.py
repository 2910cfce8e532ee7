"""The options that several analyses have."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import SkipValidation

from peritus.options import Options, Share, described
from peritus.planning.checks import MOST_POINTS, MOST_SD, within

if TYPE_CHECKING:
    from peritus.study import Study
else:
    # The real one would import NumPy, and `--help` would wait for it.
    Study = type("Study", (), {"__module__": "peritus"})

Spread = Annotated[float, within(0, MOST_SD)]
VARIATION = "Variation, as SDs relative to the noise of one trial"


class Level(Options):
    level: Share = described(0.95, "The confidence level of intervals.", label="Confidence level")


class Marked(Options):
    pass_mark: SkipValidation[float | str | None] = described(
        None, "Say whether each examiner meets this score, such as 0.8 or 80%.", is_main=True
    )
    pass_measure: str | None = described(
        None,
        "The measure that the pass mark is on, such as auc or false_positive. By default proportion_correct "
        "or absolute_error.",
        is_main=True,
        names="nothing",
        label="Pass mark is on",
    )


class Inconclusives(Options):
    inconclusives: Literal["dropped", "half", "forced"] | None = described(
        None,
        "How to score inconclusives. By default the forced choice, or else half credit.",
        label="Scoring of inconclusives",
    )


class Seeded(Options):
    seed: Annotated[int, within(0)] = described(0, "The seed of the random numbers.")


class Parallel(Seeded):
    jobs: Annotated[int, within(1)] | None = described(
        None, "How many cores to use. The result does not depend on it.", label="Cores"
    )


class Sampled(Parallel):
    draws: Annotated[int, within(10)] | None = described(
        None, "Keep exactly this many draws from each of four chains. By default, run until they settle."
    )


class Priors(Options):
    priors: Literal["default", "paper"] = described(
        "default", "Weakly informative priors, or those of Martire et al. (2018)."
    )


class Planned(Parallel):
    """Of `simulate` and `power`."""

    pilot: SkipValidation[Study | None] = described(
        None, "A study to take the groups, the scale and the variation from.", label="A pilot study"
    )
    points: Annotated[int, within(2, MOST_POINTS)] | None = described(
        None,
        "The steps of the rating scale: 12 unless given, and 2 for a bare decision.",
        label="Steps of the scale",
    )
    prevalence: float | None = described(
        None,
        "The share of trials that are same source: half unless given.",
        label="Share of same-source trials",
        is_share=True,
    )
    examiner_sd: Spread | None = described(
        None, "The SD of examiners' skill.", label="Variation in skill", heading=VARIATION
    )
    bias_sd: Spread | None = described(
        None, "The SD of examiners' lean towards one answer.", label="Variation in bias", heading=VARIATION
    )
    item_sd: Spread | None = described(
        None, "The SD of items' difficulty.", label="Variation in items", heading=VARIATION
    )
    interaction_sd: Spread | None = described(
        None,
        "The SD of what makes an item easy for one group and hard for another.",
        label="Item by group variation",
        heading=VARIATION,
    )
    cluster: str | None = described(None, "The address of a Dask scheduler to run on.")

"""How a design choice distorts each measure: the simulations of Robson et al. (2024), and others."""

from typing import TYPE_CHECKING, Literal

from pydantic import SkipValidation

from peritus.analyses import Analysis
from peritus.analyses.shared_options import Planned
from peritus.analyses.simulate.scenarios import SCENARIOS
from peritus.options import Named, Numbers, Share, described
from peritus.planning.checks import Experiments

if TYPE_CHECKING:
    ScenarioName = str
else:
    ScenarioName = Literal[tuple(SCENARIOS)]
ForGroups = SkipValidation[Named | float | None]


class SimulateOptions(Planned):
    scenario: ScenarioName = described("baseline", "Which design choice to explore.", positional=True)
    steps: Numbers | None = described(None, "The values to sweep through, as 1,2,3.")
    sweep: str | None = described(
        None, "The option to vary instead of the scenario's own, such as trials or same_sd."
    )
    experiments: Experiments = described(100, "Simulated experiments at each step.")
    examiners: SkipValidation[Named | int] = described(
        44, "In every group, or by group as expert=10,novice=40."
    )
    trials: int | None = described(None, "For each examiner: 24 unless given.")
    same_mean: ForGroups = described(
        None, "The mean same-source rating, for every group or as expert=9,novice=8."
    )
    same_sd: ForGroups = described(None, "The SD of same-source ratings.")
    different_mean: ForGroups = described(None, "The mean different-source rating.")
    different_sd: ForGroups = described(None, "The SD of different-source ratings.")
    focus: str | None = described(
        None, "The group that the scenario changes: the best, or if it is tested twice the weakest."
    )
    bias: float | None = described(None, "Steps of the scale to add to both mean ratings.")
    ease: float | None = described(
        None, "How many times each mean moves a quarter of the way to its end; below 0, to the middle."
    )
    band: int | None = described(None, "Steps on each side of the middle that become inconclusive.")
    easy: int | None = described(None, "Different-source trials that everyone gets right for sure.")
    generator: Literal["beta", "varied"] = described(
        "beta", "The paper's, or one in which examiners differ and items differ."
    )
    level: Share = described(0.95, "One minus the threshold of the t test.")


ANALYSIS = Analysis(
    SimulateOptions,
    tables={
        "summary": "Each measure's mean and SD over experiments, at each step.",
        "tests": "How often the groups differed.",
        "settings": "What was simulated at each step.",
        "experiments": "Every measure in each of a step's first 500 experiments.",
    },
    figures=("scenario", "others"),
    reads="pilot",
)

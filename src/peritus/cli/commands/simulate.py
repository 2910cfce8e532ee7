"""`peritus simulate`"""

from typing import Annotated, Literal

from cyclopts import Parameter

from peritus.cli import planning
from peritus.cli.shared import FileFlags, Jobs, OutputFlags, Seed

Scenario = Literal[
    "baseline",
    "response-bias",
    "prevalence",
    "inconclusive-dropped",
    "inconclusive-half",
    "difficulty",
    "easy-trials",
    "trial-count",
]
Steps = Annotated[
    str | None, Parameter(allow_leading_hyphen=True, help="The values to sweep through, as 1,2,3.")
]
Sweep = Annotated[
    str | None, Parameter(help="The option to vary instead of the scenario's own, such as trials or same-sd.")
]
Examiners = Annotated[str, Parameter(help="In every group, or by group as expert=10,novice=40.")]
SameMean = Annotated[
    str | None, Parameter(help="The mean same-source rating, for every group or as expert=9,novice=8.")
]
Focus = Annotated[
    str | None,
    Parameter(help="The group that the scenario changes: the best, or if it is tested twice the weakest."),
]
Ease = Annotated[
    float | None,
    Parameter(help="How many times each mean moves a quarter of the way to its end; below 0, to the middle."),
]
Generator = Annotated[
    Literal["beta", "varied"],
    Parameter(help="The paper's, or one in which examiners differ and items differ."),
]


def simulate(
    scenario: Annotated[Scenario, Parameter(help="Which design choice to explore.")] = "baseline",
    /,
    *,
    steps: Steps = None,
    sweep: Sweep = None,
    experiments: Annotated[int, Parameter(help="Simulated experiments at each step.")] = 100,
    examiners: Examiners = "44",
    trials: Annotated[int | None, Parameter(help="For each examiner: 24 unless given.")] = None,
    pilot: planning.Pilot = None,
    same_mean: SameMean = None,
    same_sd: Annotated[str | None, Parameter(help="The SD of same-source ratings.")] = None,
    different_mean: Annotated[str | None, Parameter(help="The mean different-source rating.")] = None,
    different_sd: Annotated[str | None, Parameter(help="The SD of different-source ratings.")] = None,
    points: planning.Points = None,
    focus: Focus = None,
    prevalence: planning.Prevalence = None,
    bias: Annotated[float | None, Parameter(help="Steps of the scale to add to both mean ratings.")] = None,
    ease: Ease = None,
    band: Annotated[
        int | None, Parameter(help="Steps on each side of the middle that become inconclusive.")
    ] = None,
    easy: Annotated[
        int | None, Parameter(help="Different-source trials that everyone gets right for sure.")
    ] = None,
    generator: Generator = "beta",
    examiner_sd: planning.ExaminerSd = None,
    bias_sd: planning.BiasSd = None,
    item_sd: planning.ItemSd = None,
    interaction_sd: planning.InteractionSd = None,
    level: Annotated[float, Parameter(help="One minus the threshold of the t test.")] = 0.95,
    seed: Seed = 0,
    jobs: Jobs = None,
    cluster: planning.Cluster = None,
    output: OutputFlags = None,
    reading: FileFlags = None,
) -> None:
    """How a design choice distorts each measure, in simulated experiments."""
    flags = dict(locals())
    from peritus.analyses.simulate import simulate

    planning.plan(simulate, flags)

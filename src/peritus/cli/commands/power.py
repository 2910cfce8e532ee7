"""`peritus power`"""

from typing import Annotated, Literal

from cyclopts import Parameter

from peritus.cli import planning
from peritus.cli.shared import FileFlags, Jobs, Level, OutputFlags, Seed

Question = Annotated[
    Literal["groups", "training", "estimation", "width", "error-rate", "pass-mark"] | None,
    Parameter(help="What the study is to show. By default groups, or what the other options imply."),
]
Measure = Annotated[
    str | None,
    Parameter(
        help="auc, proportion_correct, sensitivity, specificity, d_prime, a, a_prime or absolute_error."
    ),
]
Scores = Annotated[
    str | None,
    Parameter(
        help="The true scores, as 0.85,0.75: of two groups, two sessions, or a good and a weak examiner."
    ),
]
Error = Annotated[
    Literal["false_positive", "false_negative"] | None,
    Parameter(help="Which of the pilot's errors: the first unless given."),
]
Order = Annotated[
    Literal["fixed", "counterbalanced", "yoked", "random"] | None,
    Parameter(help="The lists, as in design: fixed unless given, or counterbalanced for training."),
]
Retest = Annotated[
    float | None,
    Parameter(group=planning.VARIATION, help="The correlation of an examiner's skill before and after."),
]


def power(
    question: Question = None,
    /,
    *,
    measure: Measure = None,
    scores: Scores = None,
    pilot: planning.Pilot = None,
    compare: Annotated[str | None, Parameter(help="Which of the pilot's groups to plan for, as A,B.")] = None,
    examiners: Annotated[str | None, Parameter(help="The numbers to try in each group, as 10,20,40.")] = None,
    trials: Annotated[
        str | None, Parameter(help="The numbers to try for each examiner, as 24,48,96.")
    ] = None,
    target: Annotated[float, Parameter(help="The chance of success that a design must reach.")] = 0.8,
    level: Level = 0.95,
    width: Annotated[float | None, Parameter(help="The widest acceptable interval, from end to end.")] = None,
    bound: Annotated[float | None, Parameter(help="What the error rate is to be shown to be below.")] = None,
    error_rate: Annotated[
        float | None, Parameter(help="The true error rate: the pilot's unless given.")
    ] = None,
    error: Error = None,
    pass_mark: Annotated[
        str | None, Parameter(help="The score that passes a test, such as 0.8 or 80%.")
    ] = None,
    order: Order = None,
    pool: Annotated[int | None, Parameter(help="How many items random or yoked lists draw on.")] = None,
    ratio: Annotated[float | None, Parameter(help="How many times larger the second group is.")] = None,
    control: Annotated[bool, Parameter(help="For training, add an untrained group.")] = False,
    same_items: Annotated[
        bool, Parameter(help="For training, show the same items before and after.")
    ] = False,
    prevalence: planning.Prevalence = None,
    points: planning.Points = None,
    top: Annotated[float | None, Parameter(help="The upper end of the scale of estimates: 100 or 1.")] = None,
    examiner_sd: planning.ExaminerSd = None,
    bias_sd: planning.BiasSd = None,
    item_sd: planning.ItemSd = None,
    interaction_sd: planning.InteractionSd = None,
    retest: Retest = None,
    experiments: Annotated[int, Parameter(help="Simulated studies of each size.")] = 1000,
    seed: Seed = 0,
    jobs: Jobs = None,
    cluster: planning.Cluster = None,
    output: OutputFlags = None,
    reading: FileFlags = None,
) -> None:
    """How many examiners and trials a study needs."""
    flags = dict(locals())
    from peritus.analyses.power import power

    planning.plan(power, flags)

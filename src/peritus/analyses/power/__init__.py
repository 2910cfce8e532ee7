"""How many examiners and trials a study needs."""

from typing import Annotated, Literal

from pydantic import SkipValidation

from peritus.analyses import Analysis
from peritus.analyses.shared_options import VARIATION, Level, Planned
from peritus.options import Named, Names, Numbers, Share, described
from peritus.planning import Order
from peritus.planning.checks import MOST_TRIALS, Experiments, within

Question = Literal["groups", "training", "estimation", "width", "error-rate", "pass-mark"]


class PowerOptions(Level, Planned):
    question: Question | None = described(
        None,
        "What the study is to show. By default groups, or what the other options imply.",
        positional=True,
    )
    measure: str | None = described(
        None, "The score that the study will use, such as auc, proportion_correct or absolute_error."
    )
    scores: SkipValidation[Named | Numbers | None] = described(
        None,
        "The true scores, as 0.85,0.75: of two groups, two sessions, or a good and a weak examiner.",
        label="True scores",
    )
    compare: Names | None = described(
        None, "Which of the pilot's groups to plan for, as A,B.", label="Groups of the pilot"
    )
    examiners: Numbers | None = described(None, "The numbers to try in each group, as 10,20,40.")
    trials: Numbers | None = described(
        None, "The numbers to try for each examiner in each session, as 24,48,96."
    )
    target: Share = described(
        0.8, "The chance of success that a design must reach.", label="Chance of success"
    )
    width: float | None = described(
        None, "The widest acceptable interval, from end to end.", label="Widest interval"
    )
    bound: Share | None = described(
        None, "What the error rate is to be shown to be below. For 1%, write 0.01.", label="Limit"
    )
    error_rate: Annotated[float, within(0, 1)] | None = described(
        None, "The true error rate: the pilot's unless given.", label="True error rate", is_share=True
    )
    error: Literal["false_positive", "false_negative"] | None = described(
        None, "Which of the pilot's errors: false_positive unless given.", label="Kind of error"
    )
    pass_mark: SkipValidation[float | str | None] = described(
        None, "The score that passes a test, such as 0.8 or 80%."
    )
    order: Order | None = described(
        None,
        "The lists, as in design: fixed unless given, or counterbalanced for training.",
        label="Trial lists",
    )
    pool: Annotated[int, within(2, 10 * MOST_TRIALS)] | None = described(
        None, "How many items random or yoked lists draw on.", label="Pool of items"
    )
    ratio: Annotated[float, within(0.01, 100)] | None = described(
        None, "How many times larger the second group is.", label="Ratio of groups"
    )
    control: bool = described(False, "For training, add an untrained group.", label="Add an untrained group")
    same_items: bool = described(
        False,
        "For training, show the same items before and after.",
        label="Show the same items before and after",
    )
    top: float | None = described(
        None, "The upper end of the scale of estimates: 100 or 1.", label="Top of the scale"
    )
    retest: Annotated[float, within(0, 1)] | None = described(
        None,
        "The correlation of an examiner's skill before and after.",
        label="Retest correlation",
        heading=VARIATION,
    )
    experiments: Experiments = described(1000, "Simulated studies of each size.", label="Simulated studies")


ANALYSIS = Analysis(
    PowerOptions,
    tables={
        "power": "The chance of success at each size.",
        "smallest": "The smallest designs that reach the target.",
        "limits": "What more examiners cannot mend.",
        "scores": "The true scores that were assumed.",
        "variation": "The SDs that were assumed, and where each came from.",
    },
    figures=("power",),
    reads="pilot",
)

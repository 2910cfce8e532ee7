"""How many examiners and trials a study needs."""

from collections.abc import Sequence
from itertools import product
from typing import Any, Literal

from peritus.analyses.power import plans, wording
from peritus.analyses.power.limits import item_limits, levelling_off
from peritus.analyses.power.search import Search
from peritus.planning.checks import MOST_EXPERIMENTS, Named, Numbers, check_count, one_number
from peritus.planning.lists import Order
from peritus.planning.workers import Workers
from peritus.problems import check_share
from peritus.result import Result
from peritus.study import Study

Question = Literal["groups", "training", "estimation", "width", "error-rate", "pass-mark"]


def power(
    question: Question | None = None,
    *,
    measure: str | None = None,
    scores: Named | Numbers | None = None,
    pilot: Study | None = None,
    compare: str | Sequence[str] | None = None,
    examiners: Numbers | None = None,
    trials: Numbers | None = None,
    target: float = 0.8,
    level: float = 0.95,
    width: float | None = None,
    bound: float | None = None,
    error_rate: float | None = None,
    error: Literal["false_positive", "false_negative"] | None = None,
    pass_mark: float | str | None = None,
    order: Order | None = None,
    pool: int | None = None,
    ratio: float | None = None,
    control: bool = False,
    same_items: bool = False,
    prevalence: float | None = None,
    points: int | None = None,
    top: float | None = None,
    examiner_sd: float | None = None,
    bias_sd: float | None = None,
    item_sd: float | None = None,
    interaction_sd: float | None = None,
    retest: float | None = None,
    experiments: int = 1000,
    seed: int = 0,
    jobs: int | None = None,
    cluster: str | None = None,
) -> Result:
    """The chance that a study of each size meets its goal, under the analysis that Peritus will apply to it.

    Args:
        question: `groups` (two groups differ), `training` (scores change from before to after), `estimation`
            (`groups`, for absolute error), `width` (an interval is narrow enough), `error-rate` (an upper
            bound is low enough) or `pass-mark` (a test tells a good examiner from a weak one). By default it
            follows from `width`, `bound` or `pass_mark`, and is otherwise `groups`.
        measure: `auc` (the default), `proportion_correct` (the default for a pass mark), `sensitivity`,
            `specificity`, `d_prime`, `a`, `a_prime` or `absolute_error`.
        scores: The true mean scores, as `(0.85, 0.75)` or `{"expert": 0.85, "novice": 0.75}`: of the two
            groups; before and after; of a good and a weak examiner; or of one group, for a width.
        pilot: A study from `peritus.load`, for the scale, the variation and (without `scores`) the effect.
        compare: Which of the pilot's groups to plan for.
        examiners: The numbers to try, in each group.
        trials: The numbers to try, for each examiner in each session. For an error rate, of the one truth.
        target: The chance of success that a design must reach.
        level: The confidence level of the planned analysis.
        width: The widest acceptable interval, from end to end.
        bound: What the error rate is to be shown to be below.
        error_rate: The true error rate; by default the pilot's.
        error: Which of the pilot's errors; `false_positive` by default.
        pass_mark: The score that passes, such as 0.8 or "80%".
        order: As for `design`. By default `fixed`; `counterbalanced` for training; `yoked` with a `pool`.
        pool: How many items random or yoked lists draw on. By default, twice what one examiner meets.
        ratio: How many times more examiners the second group has than the first.
        control: For training, add an untrained group and test the difference of the two groups' changes.
        same_items: For training, show the same items before and after.
        prevalence: The share of trials that are same source; by default half.
        points: The steps of the rating scale; 12 by default, and 2 for a bare decision.
        top: The upper end of the scale of estimates: 100 (the default) or 1.
        examiner_sd, bias_sd, item_sd, interaction_sd: How much examiners' skill, their bias, items, and items
            within a group vary, in units of one trial's noise.
        retest: The correlation between an examiner's true skill before and after.
        experiments: Simulated studies of each size.
        seed: The same options and seed give the same result, whatever `jobs` and `cluster` are.
        jobs: How many cores a long run may use; by default all.
        cluster: The address of a Dask scheduler to run on.
    """
    asked: dict[str, Any] = dict(locals())
    check_share(target := one_number(target, "target"), "target")
    check_share(level := one_number(level, "level"), "level")
    check_count(experiments, "experiments", most=MOST_EXPERIMENTS)
    check_count(seed, "seed", least=0)
    workers = Workers(jobs, cluster)
    for name in ("question", "target", "level", "experiments", "seed", "jobs", "cluster"):
        del asked[name]
    given = {name: value for name, value in asked.items() if value is not None and value is not False}
    plan = plans.planned(question, given, level)

    with workers:
        search = Search(plan.goal, plan.arrange, experiments, seed, workers)
        grid = search.power(list(product(plan.examiners, plan.trials)))
        tables = {
            "power": grid,
            "smallest": search.smallest(search.beyond(grid, target, plan.open_sides), target),
        }
        if plan.question == "error-rate":
            tables["limits"] = levelling_off(search, grid, target)
        elif plan.question != "pass-mark":
            sought = grid.clear() if plan.effect == 0 else grid
            tables["limits"] = item_limits(search, sought, plan.effect, plan.options.get("width"), target)
    tables |= plan.tables
    told = wording.Account(plan, tables, target, level, experiments)
    return Result(
        analysis="power",
        tables=tables,
        findings=told.findings(),
        cautions=told.cautions(),
        methods=told.methods(),
        references=told.references(),
        options=plan.options
        | {"target": target, "level": level, "experiments": int(experiments), "seed": int(seed)},
        reading=None if pilot is None else pilot.reading,
    )

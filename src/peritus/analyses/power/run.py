"""The function `power`."""

from itertools import product

from peritus.analyses.power import ANALYSIS, PowerOptions, plans, wording
from peritus.analyses.power.limits import item_limits, levelling_off
from peritus.analyses.power.search import Search
from peritus.options import with_options
from peritus.planning.checks import MOST_EXPERIMENTS, check_count
from peritus.planning.workers import Workers
from peritus.result import Result


@with_options(PowerOptions, ANALYSIS.returns)
def power(options: PowerOptions) -> Result:
    """The chance that a study of each size meets its goal, under the analysis that Peritus will apply to it.

    The questions are `groups` (two groups differ), `training` (scores change from before to after),
    `estimation` (`groups`, for absolute error), `width` (an interval is narrow enough), `error-rate` (an
    upper bound is low enough) and `pass-mark` (a test tells a good examiner from a weak one). Where an
    option's text is a list, a sequence or a mapping will do: `scores=(0.85, 0.75)`.
    """
    target, level, experiments, seed = options.target, options.level, options.experiments, options.seed
    check_count(experiments, "experiments", most=MOST_EXPERIMENTS)
    check_count(seed, "seed", least=0)
    workers = Workers(options.jobs, options.cluster)
    run = ("question", "target", "level", "experiments", "seed", "jobs", "cluster")
    given = {name: value for name, value in options.given().items() if name not in run and value is not False}
    plan = plans.planned(options.question, given, level)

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
        reading=None if options.pilot is None else options.pilot.reading,
    )

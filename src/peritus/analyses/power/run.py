"""The function `power`."""

from itertools import product

from peritus.analyses.power import ANALYSIS, PowerOptions, plans, wording
from peritus.analyses.power.limits import item_limits, levelling_off
from peritus.analyses.power.search import Search
from peritus.options import with_options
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
    plan, target = plans.planned(options), options.target
    with Workers(options.jobs, options.cluster) as workers:
        search = Search(plan.goal, plan.arrange, options.experiments, options.seed, workers)
        grid = search.power(list(product(plan.examiners, plan.trials)))
        tables = {
            "power": grid,
            "smallest": search.smallest(search.beyond(grid, target, plan.open_sides), target),
        }
        if plan.question == "error-rate":
            tables["limits"] = levelling_off(search, grid, target)
        elif plan.question != "pass-mark":
            sought = grid.clear() if plan.effect == 0 else grid
            tables["limits"] = item_limits(search, sought, plan.effect, options.width, target)
    tables |= plan.tables
    told = wording.Wording(plan, tables)
    return Result(
        analysis="power",
        tables=tables,
        findings=told.findings(),
        cautions=told.cautions(),
        methods=told.methods(),
        references=told.references(),
        options=plan.recorded,
        design=None if options.pilot is None else options.pilot.design,
        reading=None if options.pilot is None else options.pilot.reading,
    )

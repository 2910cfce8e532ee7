"""The function `design`."""

from typing import Any

import numpy as np
import polars as pl

from peritus.analyses.design import ANALYSIS, DesignOptions, ItemsOptions, wording
from peritus.analyses.design.items import Items, read_items
from peritus.arrays import Ints
from peritus.options import with_options
from peritus.planning.checks import group_sizes
from peritus.planning.lists import is_repeat, plan_lists
from peritus.references import cited
from peritus.result import Result


@with_options(DesignOptions, ANALYSIS.returns)
def design(items: Any, options: DesignOptions) -> Result:
    """Which items each examiner meets, and in what order.

    `items` is a file or data frame with one row for each item: its name, its truth, and any other columns,
    which the lists carry. No examiner meets an item in two sessions.
    """
    sizes = group_sizes(options.groups, "groups")
    pool = read_items(items, **options.given(ItemsOptions))
    plan = plan_lists(
        pool.names,
        pool.same,
        trials=options.trials,
        order=options.order,
        sessions=options.sessions,
        repeats=options.repeats,
        prevalence=options.prevalence,
        seed=options.seed,
    )
    lists = plan.for_groups(list(sizes.values()))
    table = _trials(pool, lists, sizes)
    use = pool.table.select(
        "item", "truth", examiners=np.bincount(lists[~is_repeat(lists)], minlength=len(pool.table))
    )
    draft = wording.Draft(plan, pool, sizes, use, options.level, options.seed)
    return Result(
        analysis="design",
        tables={
            "trials": table,
            "groups": _groups(table),
            "items": use,
            "preregistration": pl.DataFrame(draft.preregistration(), ["section", "text"], orient="row"),
        },
        findings=draft.findings(),
        cautions=draft.cautions(),
        methods=draft.methods(),
        references=cited("robson2024"),
        options={
            "groups": sizes,
            "trials": plan.trials,
            "order": options.order,
            "sessions": plan.sessions,
            "repeats": options.repeats,
            "prevalence": None if pool.same is None else plan.quotas[0] / plan.trials,
            "level": options.level,
            "seed": options.seed,
        },
        reading=pool.reading,
    )


def _trials(pool: Items, lists: Ints, sizes: dict[str, int]) -> pl.DataFrame:
    """Positions count from 1 through all of an examiner's sessions."""
    width = max(2, len(str(max(sizes.values()))))
    examiners = pl.DataFrame(
        [
            (f"{'examiner' if list(sizes) == ['all'] else group}-{place + 1:0{width}}", group)
            for group, size in sizes.items()
            for place in range(size)
        ],
        ["examiner", "group"],
        orient="row",
    )
    examiner, position = np.divmod(np.arange(lists.size), lists[0].size)
    shown = pool.table[lists.ravel()]
    return pl.DataFrame(
        [
            *examiners[examiner],
            pl.Series("position", position + 1),
            *shown.select("item", "truth"),
            pl.Series("session", position // lists.shape[-1] + 1),
            pl.Series("presentation", is_repeat(lists).ravel() + 1),
            *shown.drop("item", "truth"),
        ]
    )


def _groups(trials: pl.DataFrame) -> pl.DataFrame:
    """What each group's lists hold, counted from the lists themselves."""
    uses = trials.filter(presentation=1).group_by("group", "item", maintain_order=True).len()
    used = uses.group_by("group").agg(items=pl.len(), least_used=pl.min("len"), most_used=pl.max("len"))
    sizes = trials.group_by("group", maintain_order=True).agg(
        examiners=pl.col("examiner").n_unique(), trials=pl.max("position")
    )
    return sizes.join(used, on="group", maintain_order="left")

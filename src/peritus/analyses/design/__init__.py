"""Trial lists from a table of items, with a draft preregistration."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from peritus.analyses.design import wording
from peritus.analyses.design.items import Items, read_items
from peritus.arrays import Ints
from peritus.planning.checks import Named, group_sizes
from peritus.planning.lists import Order, is_repeat, plan_lists
from peritus.problems import check_share
from peritus.references import cited
from peritus.result import Result


def design(
    items: Any,
    *,
    groups: Named | int,
    trials: int | None = None,
    order: Order = "yoked",
    sessions: int | None = None,
    repeats: int = 0,
    prevalence: float | None = None,
    level: float = 0.95,
    seed: int = 0,
    item: str | None = None,
    truth: str | None = None,
    same: str | None = None,
    kind: str | None = None,
    sheet: str | None = None,
    where: Sequence[str] = (),
) -> Result:
    """Which items each examiner meets, and in what order.

    Args:
        items: A file or data frame with one row for each item: its name, its truth, and any other columns,
            which the lists carry.
        groups: The examiners in each group, as `{"expert": 44, "novice": 44}` or `"expert=44,novice=44"`; or
            a number, for one group.
        trials: In each session. By default, as many as the items allow.
        order: `random` gives each examiner their own draw from the pool; `yoked` gives each such list to one
            examiner of every group; `fixed` gives everyone one list; `counterbalanced` rotates fixed sets of
            items over the sessions.
        sessions: No examiner meets an item in two of them. By default 1, or 2 if counterbalanced.
        repeats: How many of a session's trials are shown a second time, to measure repeatability.
        prevalence: The share of trials that are same source. By default exactly half.
        level: The confidence level that the preregistration states.
        seed: The same items, options and seed give the same lists.
        item, truth, same, kind, sheet, where: How to read the table, as for `peritus.load`.
    """
    sizes = group_sizes(groups, "groups")
    check_share(level, "level")
    pool = read_items(items, item=item, truth=truth, same=same, kind=kind, sheet=sheet, where=where)
    plan = plan_lists(
        pool.names,
        pool.same,
        trials=trials,
        order=order,
        sessions=sessions,
        repeats=repeats,
        prevalence=prevalence,
        seed=seed,
    )
    lists = plan.for_groups(list(sizes.values()))
    table = _trials(pool, lists, sizes)
    use = pool.cells.select(
        "item", "truth", examiners=np.bincount(lists[~is_repeat(lists)], minlength=len(pool.cells))
    )
    draft = wording.Draft(plan, pool, sizes, use, level, seed)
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
            "order": order,
            "sessions": plan.sessions,
            "repeats": repeats,
            "prevalence": None if pool.same is None else plan.quotas[0] / plan.trials,
            "level": level,
            "seed": seed,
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
    shown = pool.cells[lists.ravel()]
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

"""Who gets which trials: from a plan, or from a file of lists that `design` wrote."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from peritus.planning.lists import ListPlan, plan_lists
from peritus.problems import InputError
from peritus.reading.loading import read_table
from peritus.reading.spelling import natural, quoted
from peritus.server.serve.items import Item
from peritus.server.serve.kinds import kind_of
from peritus.server.serve.settings import Settings


@dataclass(frozen=True)
class Person:
    examiner: str
    group: str
    place: int
    """Within the group, from 0. Yoked examiners have the same place."""
    lists: list[list[str]]
    """For each session, the names of its items in order."""


def plan_of(settings: Settings, items: Sequence[Item], seed: int) -> ListPlan:
    """The plan for the test's items. `seed` is used unless the study file has its own."""
    tested = [item for item in items if not item.practice]
    same = kind_of(settings).same_source([item.truth for item in tested])
    trials, prevalence = settings.trials, settings.prevalence
    if trials == "all":
        trials, prevalence = _every_item(settings, same)
    return plan_lists(
        [item.name for item in tested],
        same,
        trials=trials,
        order=settings.order,
        sessions=settings.sessions,
        repeats=settings.repeats,
        prevalence=prevalence,
        seed=seed if settings.seed is None else settings.seed,
    )


def _every_item(settings: Settings, same: list[bool] | None) -> tuple[int | None, float | None]:
    """A session's trials and prevalence. With nothing to balance, the planner's defaults serve."""
    sessions = max(settings.sessions or 1 + (settings.order == "counterbalanced"), 1)
    quotas = [(same or []).count(truth) // sessions for truth in (True, False)]
    return (sum(quotas), quotas[0] / sum(quotas)) if all(quotas) else (None, None)


def assign(
    settings: Settings, items: Sequence[Item], seed: int, group: str, places: dict[int, str]
) -> Iterator[Person]:
    """The lists of the examiners at these places in a group."""
    names = [item.name for item in items if not item.practice]
    number = settings.groups.index(group) if group in settings.groups else len(settings.groups)
    lists = plan_of(settings, items, seed).lists(number)
    for place, sessions in zip(range(max(places) + 1), lists, strict=False):
        if place in places:
            yield Person(
                places[place], group, place, [[names[at] for at in each] for each in sessions.tolist()]
            )


def read_lists(path: Path, items: Sequence[Item]) -> list[Person]:
    """A table with the columns examiner, position and item, and perhaps group and session."""
    table = read_table(path)
    known = {item.name for item in items if not item.practice}

    def labels(name: str, otherwise: str | None = None) -> list[str]:
        if otherwise and table.lookup(name) is None:
            return [otherwise] * len(table)
        factor = table.factor(name)
        return [factor.labels[code] for code in factor.codes]

    groups: dict[str, str] = {}
    trials: dict[str, dict[str, dict[float, str]]] = defaultdict(lambda: defaultdict(dict))
    columns = labels("examiner"), labels("group", "all"), labels("session", "1"), labels("item")
    for row, position in enumerate(table.numbers("position")):
        examiner, group, session, item = (column[row] for column in columns)
        if item not in known:
            raise InputError(f"{table.place(row)}: item {quoted(item)} is not in the table of items.")
        if groups.setdefault(examiner, group) != group:
            raise InputError(f"{table.place(row)}: examiner {quoted(examiner)} is in two groups.")
        if np.isnan(position) or position in trials[examiner][session]:
            raise InputError(f"{table.place(row)}: each of an examiner's trials needs a position of its own.")
        trials[examiner][session][position] = item
    sizes: dict[str, int] = defaultdict(int)
    people = []
    for examiner, sessions in trials.items():
        lists = [
            [item for _, item in sorted(sessions[name].items())] for name in sorted(sessions, key=natural)
        ]
        people.append(Person(examiner, groups[examiner], sizes[groups[examiner]], lists))
        sizes[groups[examiner]] += 1
    return people

"""Who would answer which item in a planned study, from the same lists that `design` makes."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from peritus.arrays import Bools
from peritus.inference.layout import Layout
from peritus.planning import Order
from peritus.planning.lists import plan_lists, split_trials

_TRIALS_AT_ONCE, _MOST_AT_ONCE = 400_000, 500


@dataclass(frozen=True)
class Arrangement:
    """Cells run by group, then session."""

    examiners: tuple[int, ...]
    """In each group."""
    trials: int
    """For each examiner in each session."""
    two_truths: bool = True
    prevalence: float | None = None
    order: Order = "fixed"
    pool: int | None = None
    """The items that random or yoked lists are drawn from. By default, twice what one examiner meets."""
    sessions: int = 1
    same_items: bool = False
    """Whether every session shows an examiner the same items."""

    @property
    def size(self) -> int:
        return sum(self.examiners) * self.sessions * self.trials

    @property
    def batch(self) -> int:
        """How many studies to draw at once, so that the arrays stay in a core's cache."""
        return min(max(_TRIALS_AT_ONCE // max(self.size, self.items), 1), _MOST_AT_ONCE)

    @property
    def items_each(self) -> int:
        return self.trials * (1 if self.same_items else self.sessions)

    @property
    def items(self) -> int:
        if self.order in ("fixed", "counterbalanced"):
            return self.items_each
        return 2 * self.items_each if self.pool is None else self.pool


@lru_cache(maxsize=2)
def laid_out(arrangement: Arrangement) -> tuple[Layout, Bools]:
    """The layout, and whether each trial is same source."""
    trials, items, sessions = arrangement.trials, arrangement.items, arrangement.sessions
    share = split_trials(trials, arrangement.prevalence)[0] / trials if arrangement.two_truths else 0.0
    same = np.arange(items) < round(items * share)
    plan = plan_lists(
        [str(item) for item in range(items)],
        same if arrangement.two_truths else None,
        trials=trials,
        order=arrangement.order,
        sessions=arrangement.items_each // trials,
        prevalence=arrangement.prevalence,
    )
    people = sum(arrangement.examiners)
    lists = np.broadcast_to(np.sort(plan.for_groups(arrangement.examiners)), (people, sessions, trials))
    examiner, session, _ = np.indices(lists.shape).reshape(3, -1)
    group = np.repeat(np.arange(len(arrangement.examiners)), arrangement.examiners)[examiner]
    return Layout.of_trials(examiner, lists.ravel(), group * sessions + session), same[lists.ravel()]

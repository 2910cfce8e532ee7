"""Trial lists: which items each examiner meets, and in what order (Robson et al. 2024, "Trial sampling").

Within a session every order of the trials is equally likely. Nothing limits runs of one truth, since any such
rule would let an examiner predict the next trial.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, islice, repeat

import numpy as np
from numpy.random import Generator

from peritus.arrays import Bools, Ints
from peritus.mentions import option
from peritus.phrases import counted
from peritus.planning import Order
from peritus.planning.checks import check_count, check_size
from peritus.problems import InputError, check_share, refusal


@dataclass(frozen=True, eq=False)
class ListPlan:
    """What every list must hold. A list is shaped (session, position) and holds places in `items`."""

    strata: tuple[Ints, ...]
    """The items to draw from: same source then different source, or all of an estimation study's."""
    quotas: tuple[int, ...]
    """How many of each stratum a session has."""
    order: Order
    sessions: int
    repeats: int
    entropy: tuple[int, int]

    @property
    def trials(self) -> int:
        """In each session, without the repeats."""
        return sum(self.quotas)

    def lists(self, group: int = 0) -> Iterator[Ints]:
        """The lists of a group's examiners in turn, without end. Any first few use the pool evenly."""
        rng = np.random.default_rng(
            [*self.entropy, group if self.order in ("random", "counterbalanced") else 0]
        )
        if self.order in ("random", "yoked"):
            return (self._arranged(hand, rng) for hand in self._hands(rng))
        sets = next(self._hands(np.random.default_rng([*self.entropy, 0, 1])))
        if self.order == "fixed":
            return repeat(self._arranged(sets, rng))
        return (self._arranged(np.roll(sets, -examiner, axis=0), rng) for examiner in count())

    def for_groups(self, sizes: Sequence[int]) -> Ints:
        """The lists of groups of known sizes, one group after another: (examiner, session, position).

        Random lists then use the pool evenly over the whole study, as well as within each group.
        """
        check_size(sum(sizes) * self.sessions * (self.trials + self.repeats), "groups")
        groups = [np.stack(list(islice(self.lists(group), size))) for group, size in enumerate(sizes)]
        return np.concatenate(self._evened(groups) if self.order == "random" else groups)

    def _hands(self, rng: Generator) -> Iterator[Ints]:
        """Each examiner's items as (session, trial), stratum by stratum."""
        decks = [
            _deal(stratum, quota * self.sessions, rng)
            for stratum, quota in zip(self.strata, self.quotas, strict=True)
        ]
        while True:
            yield np.hstack([rng.permutation(next(deck)).reshape(self.sessions, -1) for deck in decks])

    def _arranged(self, hand: Ints, rng: Generator) -> Ints:
        if not self.repeats:
            return rng.permuted(hand, axis=1)
        return np.stack([self._with_repeats(session, rng) for session in hand])

    def _with_repeats(self, session: Ints, rng: Generator) -> Ints:
        """Repeats have the session's mix of truths, and come a third of it or more after the first."""
        trials, repeats = self.trials, self.repeats
        mixed = np.concatenate([rng.permutation(part) for part in np.split(session, np.cumsum(self.quotas))])
        # Evenly spaced picks from a random start give every trial the same chance.
        picked = (np.arange(repeats) * trials + rng.integers(trials)) // repeats
        early = rng.permutation(max(repeats, trials // 2))[:repeats]
        first = np.empty_like(session)
        first[early] = mixed[picked]
        first[np.delete(np.arange(trials), early)] = rng.permutation(np.delete(mixed, picked))
        soonest = early + max(trials / 3, 1.0)
        when = np.concatenate([np.arange(trials), rng.uniform(soonest, np.maximum(soonest, trials))])
        return np.concatenate([first, first[early]])[np.argsort(when, kind="stable")]

    def _evened(self, groups: list[Ints]) -> Sequence[Ints]:
        """Rename each group's items, so that those it uses most are those that earlier groups used least."""
        size = sum(map(len, self.strata))
        rng, used, evened = np.random.default_rng([*self.entropy, 0, 2]), np.zeros(size, np.intp), []
        for lists in groups:
            own = np.bincount(lists[~is_repeat(lists)], minlength=size)
            renamed = np.empty(size, np.intp)
            for stratum in self.strata:
                mine, theirs = rng.permutation(stratum), rng.permutation(stratum)
                most_used = mine[np.argsort(-own[mine], kind="stable")]
                renamed[most_used] = theirs[np.argsort(used[theirs], kind="stable")]
            used[renamed] += own
            evened.append(renamed[lists])
        return evened


def _deal(stratum: Ints, size: int, rng: Generator) -> Iterator[Ints]:
    """Hands of distinct items. No item is dealt again until every other has been dealt as often."""
    deck = stratum[:0]
    while True:
        if len(deck) < size:
            fresh = rng.permutation(stratum)
            top_up = np.flatnonzero(~np.isin(fresh, deck))[: size - len(deck)]
            deck = np.concatenate([deck, fresh[top_up], rng.permutation(np.delete(fresh, top_up))])
        yield deck[:size]
        deck = deck[size:]


def is_repeat(lists: Ints) -> Bools:
    """Whether each trial shows an item that came earlier in its session."""
    order = np.argsort(lists, axis=-1, kind="stable")
    again = np.empty(lists.shape, bool)
    np.put_along_axis(again, order, np.diff(np.take_along_axis(lists, order, -1), prepend=-1) == 0, -1)
    return again


def plan_lists(
    items: Sequence[str],
    same: Sequence[bool] | Bools | None = None,
    *,
    trials: int | None = None,
    order: Order = "yoked",
    sessions: int | None = None,
    repeats: int = 0,
    prevalence: float | None = None,
    seed: int = 0,
) -> ListPlan:
    """Check a request against the items, which have distinct names. `same` is None for estimation items.

    `trials` and `repeats` count for each session; by default there are as many trials as the items allow.
    The random numbers follow from the names and truths as well as the seed, so that running this on other
    items with the same seed tells nobody the order of the truths. The order of the items changes nothing.
    """
    sessions = (2 if order == "counterbalanced" else 1) if sessions is None else sessions
    check_count(sessions, "sessions", least=2 if order == "counterbalanced" else 1)
    check_count(repeats, "repeats", least=0)
    check_count(seed, "seed", least=0)
    by_name = np.array(sorted(range(len(items)), key=items.__getitem__), np.intp)
    if same is None:
        if prevalence is not None:
            raise refusal("prevalence", "is for same-source and different-source items.")
        truths, strata = [], {"item": by_name}
    else:
        ordered = np.asarray(same, bool)[by_name]
        truths = ordered.tolist()
        strata = {"same-source item": by_name[ordered], "different-source item": by_name[~ordered]}
    quotas = _quotas([len(stratum) // sessions for stratum in strata.values()], trials, prevalence)
    _check_supply(strata, quotas, sessions)
    if repeats > sum(quotas):
        only = counted(sum(quotas), "trial")
        raise refusal("repeats", f"is {repeats:,}, but a session has only {only} to repeat.")
    digest = hashlib.sha256(json.dumps([sorted(items), truths]).encode()).digest()
    return ListPlan(tuple(strata.values()), quotas, order, sessions, repeats, (int.from_bytes(digest), seed))


def _quotas(supply: list[int], trials: int | None, prevalence: float | None) -> tuple[int, ...]:
    if trials is not None:
        check_count(trials, "trials", least=len(supply))
    if len(supply) == 1:
        return (trials or max(supply[0], 1),)
    if trials is not None:
        return split_trials(trials, prevalence)
    share = 0.5 if prevalence is None else prevalence
    check_share(share, "prevalence")
    most = min(supply[0] / share, supply[1] / (1 - share))
    return max(round(most * share), 1), max(round(most * (1 - share)), 1)


def split_trials(trials: int, prevalence: float | None, given_in: str = "trials") -> tuple[int, int]:
    """The numbers of same-source and different-source trials: equal, or the nearest to a prevalence."""
    if prevalence is None and trials % 2:
        raise InputError(
            f"{trials:,} trials cannot be half same source and half different source. Give "
            f"{option(given_in)} an even number, or set the share that is same source with "
            f"{option('prevalence')}.",
            option=given_in,
        )
    check_share(share := 0.5 if prevalence is None else prevalence, "prevalence")
    if not 0 < (same := round(trials * share)) < trials:
        raise InputError(
            f"A prevalence of {share:g} leaves one truth out of {counted(trials, 'trial')} altogether. Ask "
            "for more trials, or a prevalence nearer 0.5.",
            option="prevalence",
        )
    return same, trials - same


def _check_supply(strata: Mapping[str, Ints], quotas: tuple[int, ...], sessions: int) -> None:
    short = [
        f"{counted(quota * sessions, noun)}, and the table has {len(stratum):,} "
        f"({quota * sessions - len(stratum):,} short)"
        for (noun, stratum), quota in zip(strata.items(), quotas, strict=True)
        if quota * sessions > len(stratum)
    ]
    if short:
        each = f" in each of {sessions:,} sessions" if sessions > 1 else ""
        fewer = f" or {option('sessions')}" if sessions > 1 else ""
        raise InputError(
            f"A list of {counted(sum(quotas), 'trial')}{each} needs {'; and '.join(short)}. Add items, or "
            f"lower {option('trials')}{fewer}.",
            option="trials",
        )

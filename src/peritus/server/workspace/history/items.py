"""Which items of different rounds are the same, what each is called, and its truth.

An item of a test is known by its images and description. One from a spreadsheet has only a name, which holds
among the rounds that were read with it; beyond those, it is asked about.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from peritus.phrases import counted, listed
from peritus.reading.spelling import fold, quoted
from peritus.server.workspace.history.questions import Asking, key_of
from peritus.server.workspace.history.rounds import SHOWN, Round, digest, unused
from peritus.study import TRUTHS

SEVERAL = "several"


class Use(NamedTuple):
    """An item as one round had it."""

    round: Round
    name: str
    given_truth: str | None
    truth: str | None
    """After any correction."""
    shown: str | None


@dataclass(eq=False)
class Item:
    name: str
    uses: list[Use] = field(default_factory=list)
    truth: str | None = None

    @property
    def shown(self) -> str | None:
        return next((use.shown for use in self.uses if use.shown), None)


def correction_key(of: Round, name: str) -> str:
    return key_of("corrected", of.id, name)


def truth_in_words(truth: str | None) -> str:
    return f"{truth} source" if truth in TRUTHS else (truth or "unknown").removesuffix("%")


def items_in(rounds: list[Round], ask: Asking) -> list[Item]:
    """`rounds` are of one kind, in the order that they were added, so that a new one renames nothing."""
    known: dict[tuple[str | None, ...], Item] = {}
    by_name: dict[str, tuple[Round, Item]] = {}
    taken: set[str] = set()
    batches: dict[str, list[Use]] = {}
    for each in rounds:
        batches.setdefault(each.batch, []).extend(_uses(each, ask))
    for uses in batches.values():
        identities = _identities(uses)
        new = {identity: use for identity, use in zip(identities, uses, strict=True) if identity not in known}
        known |= _reused(new, by_name, ask)
        for identity, use in zip(identities, uses, strict=True):
            if identity not in known:
                known[identity] = Item(_name_for(use, taken, ask))
            known[identity].uses.append(use)
        for identity, use in zip(identities, uses, strict=True):
            by_name |= {fold(name): (use.round, known[identity]) for name in (use.name, known[identity].name)}
    return [part for item in dict.fromkeys(known.values()) for part in _with_truth(item, taken, ask)]


def _uses(of: Round, ask: Asking) -> Iterator[Use]:
    shown = pl.col(SHOWN) if of.is_test else pl.lit(None)
    for name, truth, images in of.trials.select("item", "truth", shown).unique(maintain_order=True).rows():
        yield Use(of, name, truth, ask.answers.get(correction_key(of, name), truth), images)


def _identities(uses: list[Use]) -> list[tuple[str | None, ...]]:
    """A name that has both truths within one round is of a counterbalanced design, and is two items."""
    truths = {(use.round.id, use.name): use.given_truth for use in uses}
    both = {use.name for use in uses if truths[use.round.id, use.name] != use.given_truth}
    return [
        (use.shown,)
        if use.shown
        else (use.round.batch, use.name, use.given_truth if use.name in both else None)
        for use in uses
    ]


def _reused(
    new: dict[tuple[str | None, ...], Use], by_name: dict[str, tuple[Round, Item]], ask: Asking
) -> dict[tuple[str | None, ...], Item]:
    """Those that the laboratory says are the earlier items of the same names. Images need no asking."""
    namesakes: dict[str, list[tuple[tuple[str | None, ...], Use, Round, Item]]] = {}
    for identity, use in new.items():
        if (found := by_name.get(fold(use.name))) and not (use.shown and found[1].shown):
            namesakes.setdefault(found[0].batch, []).append((identity, use, *found))
    reused: dict[tuple[str | None, ...], Item] = {}
    for batch, alike in namesakes.items():
        _, use, earlier, _ = alike[0]
        differing = sum(own.truth != item.uses[-1].truth for _, own, _, item in alike)
        answer = ask(
            key_of("reused", batch, use.round.batch),
            use.round,
            f"{ask.label(use.round)} and {ask.label(earlier)} both have an item {quoted(use.name)}"
            + f", and their files share {counted(len(alike), 'name')} in all" * (len(alike) > 1)
            + f", {differing:,} with another truth" * bool(differing)
            + ". Were the very same items shown again?",
            {"new": "New items under the old names", "same": "The very same items"},
        )
        for identity, own, _, item in alike if answer == "same" else ():
            if not (own.shown and item in reused.values()):
                reused[identity] = item
    return reused


def _name_for(use: Use, taken: set[str], ask: Asking) -> str:
    plain = not use.round.is_test and fold(use.name) not in taken
    name = use.name if plain else unused(f"{ask.labels[use.round.id]} {use.name}", taken)
    taken.add(fold(name))
    return name


def _with_truth(item: Item, taken: set[str], ask: Asking) -> Iterator[Item]:
    """The item; or if it has several truths and none is said to be right, an item for each."""
    first = {use.truth: use for use in reversed(item.uses) if use.truth}
    truths = list(first)[::-1]
    if len(truths) > 1:
        had = (
            f"{truth_in_words(t)} as {quoted(first[t].name)} in {ask.label(first[t].round)}" for t in truths
        )
        what = "The same images are" if all(use.shown for use in item.uses) else "One item is"
        answer = ask(
            key_of("truth", digest(item.shown or (item.uses[0].round.id, item.uses[0].name), sorted(truths))),
            item.uses[-1].round,
            f"{what} keyed {listed(list(had))}. Which truth should every round be scored by?",
            {each: truth_in_words(each).capitalize() for each in truths}
            | {SEVERAL: "They are different items"},
        )
        truths = [answer] if answer and answer != SEVERAL else truths
    rest = truths[1:]
    yield Item(item.name, [use for use in item.uses if use.truth not in rest], next(iter(truths), None))
    for truth in rest:
        yield Item(
            _name_for(first[truth], taken, ask), [use for use in item.uses if use.truth == truth], truth
        )

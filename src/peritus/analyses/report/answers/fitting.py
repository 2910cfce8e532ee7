"""Fitting doubts and answers into so many words."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping, Sequence

import polars as pl

from peritus.mentions import as_flag, spelled, tokens
from peritus.result import Answer, Result

Parts = Mapping[str, Result]
"""A report's analyses, by name."""
MOST_DOUBTS = 8
_LONG_WORD = 24


class Draft:
    """A question, and ways of answering it, from the fullest to the shortest."""

    def __init__(self, question: str, *wordings: str) -> None:
        self.question, self.wordings = question, list(dict.fromkeys(filter(None, wordings)))


def words(text: str) -> int:
    """As a command line spells them. A very long word, such as a line of Chinese, counts as several."""
    return sum(math.ceil(len(word) / _LONG_WORD) for word in spelled(text, as_flag).split())


def span(shares: pl.Series, form: Callable[[float], str]) -> str:
    """One share, or the least to the greatest."""
    return " to ".join(dict.fromkeys(map(form, shares.drop_nulls().sort()[[0, -1]])))


def sentences(text: str) -> list[str]:
    """A stop in a name, as in "J. Smith" or "(No. 4)", ends no sentence."""
    in_a_name = r"(?<!\b[A-Z]\.)(?<!\b(?:Dr|Mr|Ms|No|St)\.)(?![^()]*\))"
    return re.split(rf"(?<=[.?]){in_a_name} (?=[A-Z\d])", tokens(text))


def shortenings(text: str) -> list[str]:
    """The text, then with fewer and fewer of its sentences, then only its first words."""
    told = sentences(text)
    fewer = [" ".join(told[:count]) + " …" for count in range(len(told) - 1, 0, -1)]
    first = told[0].split()
    return [tokens(text), *fewer, *(" ".join(first[:most]) + " …" for most in (24, 16, 10) if first[most:])]


def fitted(
    room: int,
    doubts: Sequence[Draft],
    main: Sequence[Draft],
    further: Sequence[Draft],
    scope: Sequence[Draft],
) -> tuple[Answer, ...]:
    """Every doubt and the scope are told, however briefly, before any answer is given room.

    The first of `scope` says who was left out. A doubt that is cut short ends in "…", and the body has it
    in full.
    """
    if (more := len(doubts) - MOST_DOUBTS + 1) > 1:
        doubts = [*doubts[: MOST_DOUBTS - 1], Draft("", f"{more:,} more such doubts are under Cautions.")]
    chosen = {each: each.wordings[-1] for each in (*doubts, *scope)}

    def offer(draft: Draft, wordings: Sequence[str]) -> None:
        """Take the first that fits, unless one as full has been taken."""
        used = sum(words(f"{each.question} {text}") for each, text in chosen.items() if each is not draft)
        for text in wordings:
            if draft in chosen and draft.wordings.index(text) >= draft.wordings.index(chosen[draft]):
                return
            if used + words(f"{draft.question} {text}") <= room:
                chosen[draft] = text
                return

    for each in main:
        offer(each, each.wordings[-1:])
    for each in doubts:
        offer(each, [text for text in each.wordings if words(text) <= 17])
    offer(scope[0], scope[0].wordings[-2:])
    for each in doubts:
        offer(each, [text for text in each.wordings if words(text) <= 40])
    for each in (*doubts, *main, *scope, *further):
        offer(each, each.wordings)
    told = (each for each in (*doubts, *main, *further, *scope) if each in chosen)
    return tuple(Answer(each.question, chosen[each], urgent=each in doubts) for each in told)

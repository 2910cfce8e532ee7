"""Pairs that file names suggest. Names are never taken to say anything of a truth."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import partial

from peritus.reading.spelling import fold, natural
from peritus.server.serve.items import HEADERS

Words = tuple[str, ...]
Split = Callable[[Words], tuple[Words, Words]]
"""A name's words, as those that give its side and those that it shares with its partner."""

LEFT = frozenset([*HEADERS["left"].split(), "q", "latents", "marks", "probe"])
RIGHT = frozenset([*HEADERS["right"].split(), "k", "knowns", "exemplars", "references"])
MOST_WORDS = 12


def pairs_by_name(names: Iterable[str]) -> list[tuple[str, str]]:
    """Such as Q01 with K01, latent/7 with known/7, or 12_a with 12_b: by the rule that pairs the most."""
    words = {name: tuple(re.findall(r"\d+|[^\W\d_]+", fold(name.rpartition(".")[0]))) for name in names}
    rules: list[Split] = [_by_numbers, *(partial(_by_word, -n) for n in range(1, MOST_WORDS + 1))]
    return max((_pairs(words, rule) for rule in rules), key=len)


def _by_numbers(words: Words) -> tuple[Words, Words]:
    numbers = tuple(word.lstrip("0") for word in words if word.isdecimal())
    return tuple(word for word in words if not word.isdecimal()), numbers


def _by_word(at: int, words: Words) -> tuple[Words, Words]:
    place = len(words) + at
    return ((words[place],), words[:place] + words[place + 1 :]) if place >= 0 else ((), ())


def _pairs(words: dict[str, Words], split: Split) -> list[tuple[str, str]]:
    """Only where just two files share the rest of a name, and are of the two commonest sides."""
    alike: dict[Words, list[tuple[Words, str]]] = defaultdict(list)
    for name, its_words in words.items():
        side, shared = split(its_words)
        alike[shared].append((side, name))
    found = [dict(each) for shared, each in alike.items() if shared and len(each) == len(dict(each)) == 2]
    if not found:
        return []
    ((sides, _),) = Counter(frozenset(each) for each in found).most_common(1)
    left, right = sorted(sides, key=_leftness)
    pairs = [(each[left], each[right]) for each in found if each.keys() == sides]
    # One pair makes no rule, if all that tells its files apart is a number: IMG_1 and IMG_2.
    return [] if len(pairs) == 1 and "".join(left).isdecimal() else pairs


def _leftness(side: Words) -> tuple[int, tuple[str, str]]:
    return len(RIGHT.intersection(side)) - len(LEFT.intersection(side)), natural(" ".join(side))

"""Users' labels, cut to fit a figure or a terminal."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import accumulate
from unicodedata import east_asian_width

from peritus.render.printable import printable

# A run of letters or digits, or any other character. Each Chinese or Japanese character is a word.
_WORD = re.compile(r"[^\W\u2e80-\uffff]+|\S")


def width_of(text: str) -> int:
    """In Latin letters. A Chinese or Japanese character takes the room of two."""
    return len(text) if text.isascii() else sum(1 + (east_asian_width(each) in "WF") for each in text)


def shorten(label: object, length: int = 32) -> str:
    """A user's label on one line, cut in the middle because long labels often differ only at one end."""
    text = printable(str(label))
    if width_of(text) <= length:
        return text
    return f"{_start(text, length // 2)}…{_start(text[::-1], (length - 1) // 2)[::-1]}"


def _start(text: str, length: int) -> str:
    return text[: sum(width <= length for width in accumulate(map(width_of, text[:length])))]


def shorten_all(labels: Iterable[object], length: int = 32) -> list[str]:
    """Labels that differ still differ. If need be they lose the words that all share, or are numbered."""
    texts = [printable(str(label)) for label in labels]
    short = {text: shorten(text, length) for text in texts}
    long = [text for text in short if short[text] != text]
    if len(set(short.values())) < len(short):
        shared = set.intersection(*(set(_WORD.findall(text)) for text in long))
        for text in long:
            own = _WORD.sub(lambda word: "…" if word[0] in shared else word[0], text)
            short[text] = shorten(re.sub(r"…[…\s]*", "… ", own).strip(), length)
    if len(set(short.values())) < len(short):
        short |= {text: f"{shorten(text, length - 4)} [{at}]" for at, text in enumerate(long, 1)}
    return [short[text] for text in texts]

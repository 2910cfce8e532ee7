"""When two pieces of text are the same, what number one spells, and how to show one in a message."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

BLANKS = frozenset({"", "na", "n/a", "#null!", "<na>", "nan", "null", ".", "-", "–", "—"})
"""Cells that hold no answer, no truth and no count. As an identifier, each but the first is a label."""

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,3})?")
_END = r"([+-]?\d{1,9}(?:\.\d+)?)"
_RANGE = re.compile(rf"{_END} ?%? ?(?:\.\.\.?|[-–:]|to) ?{_END} ?%?")
_DIGITS = re.compile(r"0*(\d+)")


def fold(text: str) -> str:
    """Text without its letter case, character width or extra spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("−", "-").split())


def letters(text: str) -> str:
    """The letters and digits alone: `Non-Match` and `nonmatch` are one word."""
    return "".join(filter(str.isalnum, fold(text)))


def word(text: str) -> str:
    """As `letters`, for a truth or a conclusion, where a question mark is a doubt and not punctuation."""
    return letters(text) + "?" * ("?" in text)


def number(text: str) -> float | None:
    """The value of a plain number, with a decimal point or a decimal comma."""
    folded = fold(text)
    value = float(folded.replace(",", ".")) if _NUMBER.fullmatch(folded) else None
    return value if value is not None and abs(value) < float("inf") else None


def parse_range(text: str) -> tuple[float, float] | None:
    """The ends of `1..12`, in the order given."""
    ends = _RANGE.fullmatch(fold(text))
    return (float(ends[1]), float(ends[2])) if ends else None


def spell(value: float) -> str:
    """The shortest text for a number: 7, never 7.0."""
    return repr(float(value) + 0.0).removesuffix(".0")


def canonical(text: str) -> str:
    """One spelling for a response or a truth: `7.0` is `7`, and `Match` is `match`."""
    value = number(text)
    return fold(text) if value is None else spell(value)


def loosely(label: str) -> str:
    """What is left of an identifier after the damage that spreadsheets and typists do."""
    if (value := number(label)) is not None:
        return spell(value)
    stem = re.sub(r"\.[a-z]{3,4}$", "", fold(label))
    return letters(re.sub(r"(?<!\d)0+(?=\d)", "", stem))


def natural(label: str) -> tuple[str, str]:
    """A sort key that puts E2 before E10: each number follows a mark of its length."""
    return _DIGITS.sub(lambda found: f"\0{chr(min(len(found[1]), 999))}{found[1]}", label.casefold()), label


def quoted(text: str) -> str:
    """A user's text for a message: in quotes, on one line, and not too long."""
    shown = "".join(each if each.isprintable() else " " for each in text[:60])
    return f'"{shown}…"' if len(text) > 60 else f'"{shown}"'


def quoted_list(texts: Iterable[str], most: int = 8) -> str:
    """The first few texts, for a message."""
    texts = list(texts)
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(map(quoted, texts[:most])) + more


def nearest(text: str, known: Sequence[str], likeness: float = 0.75) -> str | None:
    """The known text that this one may be a slip for."""
    folded = {fold(each): each for each in known[:5000]}
    close = get_close_matches(fold(text), folded, n=1, cutoff=likeness)
    return folded[close[0]] if close else None

"""Numbers and lists as words. A small number is never shown as 0, nor a share just short of 1 as 1."""

import math
from collections.abc import Sequence
from typing import SupportsFloat

UNDEFINED = "–"


def number(value: float | None, decimals: int = 3) -> str:
    """A number to so many decimals, or to more where rounding would make it 0 or 1."""
    if value is None or not math.isfinite(value):
        return UNDEFINED
    size = abs(value)
    if size >= 1e9 or 0 < size < 1e-6:
        text = f"{size:.1e}"
    else:
        if 0 < size < 10**-decimals:
            decimals = 1 - math.floor(math.log10(size))
        elif 1e-9 < 1 - size < 10**-decimals:
            decimals = -math.floor(math.log10(1 - size))
        text = f"{size:,.{decimals}f}"
    return "−" + text if value < 0 else text


def percent(share: float | None, decimals: int = 1) -> str:
    """A share in per cent, with more decimals where rounding would make it 0% or 100%."""
    if share is None or not math.isfinite(share):
        return UNDEFINED
    if 1e-9 < (short := 100 * (1 - share)) < 10**-decimals:
        decimals = -math.floor(math.log10(short))
    return number(100 * share, decimals) + "%"


def whole_percent(share: float | None) -> str:
    """Per cent with no decimals, or with one below 1%."""
    if share and abs(share) < 0.0095:
        return percent(math.copysign(max(abs(share), 1e-3), share), 1)
    return percent(share, 0)


def rate(share: float | None) -> str:
    """Per cent, to at least two figures."""
    return percent(share, 1 if not share or not share < 0.1 else 2 if share >= 0.001 else 3)


def in_time_unit(time: float | None, unit: str = "") -> str:
    """A response time to at least three figures, with its unit if that is known."""
    decimals = 0 if not time or not time < 100 else 1 if time >= 10 else 2 if time >= 1 else 3
    return f"{number(time, decimals)} {unit}".strip()


def p_value(p: float | None) -> str:
    """A p value. Far out in a tail the digits mean nothing, so it is given as a bound."""
    return "< 0.0001" if p is not None and p < 1e-4 else number(p)


def p_is(p: float) -> str:
    return f"p {text}" if (text := p_value(p)).startswith("<") else f"p = {text}"


def counted(count: SupportsFloat, noun: str, plural: str | None = None) -> str:
    """1 examiner; 1,200 examiners."""
    return f"{float(count):,.0f} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], most: int = 8) -> str:
    """A, B and C; or the first few and how many more."""
    parts = list(names) if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def named(label: str, kind: str = "group") -> str:
    """A label such as 2 or B would be lost in a sentence, or taken for a score."""
    return label if sum(map(str.isalpha, label)) > 1 else f"{kind} {label}"

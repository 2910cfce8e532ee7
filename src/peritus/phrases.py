"""Numbers and lists as words. A small number is never shown as 0, nor a share just short of 1 as 1."""

import math
from collections.abc import Sequence
from typing import SupportsFloat

UNDEFINED = "–"
RARE = 20
"""An event is told as "1 in N" only from this N. Below it, a whole N is too coarse to match the per cent."""
NEGLIGIBLE = 1e-6
"""So near to none or all, as the limits from a tiny test can be, a share's digits mean nothing."""


def number(value: float | None, decimals: int = 3) -> str:
    """A number to so many decimals, or to more where rounding would make it 0 or 1. A half rounds up."""
    if value is None or not math.isfinite(value):
        return UNDEFINED
    return _written(value, decimals, two_figures_below=10**-decimals, top=1)


def unitless(value: float | None, decimals: int = 3) -> str:
    """A score or a ratio. With no unit to make it small, a negligible one is given as a bound."""
    return "< 0.000001" if value and 0 < value < NEGLIGIBLE else number(value, decimals)


def percent(share: float | None, decimals: int | None = None) -> str:
    """A share in per cent: unless told, to one decimal, and to two figures below 1%."""
    if share is None or not math.isfinite(share):
        return UNDEFINED
    if 0 < share < NEGLIGIBLE:
        return "< 0.0001%"
    if 1 - NEGLIGIBLE < share < 1 - 1e-9:
        return "> 99.9999%"
    if decimals is None:
        return _written(100 * share, 1, two_figures_below=1, top=100) + "%"
    return _written(100 * share, decimals, two_figures_below=10**-decimals, top=100) + "%"


def _written(value: float, decimals: int, two_figures_below: float, top: int) -> str:
    # Two ways of working out 0.8345 can fall on either side of it, so only twelve figures are believed.
    size = float(f"{abs(value):.12g}") * (1 + 1e-13)
    roughly = float(text := f"{size:.1e}")
    if size < 1e9 and not 0 < roughly < 1e-6:
        if 0 < roughly < two_figures_below:
            decimals = 1 - int(text.partition("e")[2])
        while size < top - 1e-9 * top and round(size, decimals) == top:
            decimals += 1
        text = f"{size:,.{decimals}f}"
    return "−" + text if value < 0 else text


def whole_percent(share: float | None) -> str:
    """Per cent with no decimals, or with one below 1%."""
    if share and abs(share) < 0.0095:
        return percent(math.copysign(max(abs(share), 1e-3), share), 1)
    return percent(share, 0)


def times(ratio: float | None) -> str:
    """A ratio, to three figures from 1 to 1,000."""
    size = float(f"{ratio or 0:.3g}")
    return unitless(ratio, 0 if size >= 100 else 1 if size >= 10 else 2)


def degrees_of_freedom(value: float | None) -> str:
    return number(value, 1).replace(",", "").removesuffix(".0")


def in_time_unit(time: float | None, unit: str = "") -> str:
    """A response time to at least three figures, with its unit if that is known."""
    decimals = 0 if not time or not time < 100 else 1 if time >= 10 else 2 if time >= 1 else 3
    return f"{number(time, decimals)} {unit}".strip()


def p_value(p: float | None) -> str:
    """A p value. Far out in a tail the digits mean nothing, so it is given as a bound."""
    return "< 0.0001" if p is not None and round(p, 15) < 1e-4 else number(p)


def p_is(p: float | None) -> str:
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

"""The system's fonts, for the characters that matplotlib's own lacks, such as Chinese and Japanese ones."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from matplotlib import get_data_path
from matplotlib.font_manager import FontEntry, findfont, findSystemFonts, fontManager, get_font, weight_dict
from matplotlib.text import Text

from peritus.render.figure import HouseFigure

_SANS = re.compile("sans|gothic|hei|meiryo|pingfang|arial", re.IGNORECASE)
_KANA = re.compile("[\u3040-\u30ff]")


def add_fallbacks(figure: HouseFigure) -> str:
    """Give each text the further fonts that it needs. Returns the characters that no font has."""
    own = findfont("DejaVu Sans")
    texts = [each for each in figure.findobj(Text) if _lacking(own, each.get_text())]
    fonts, left = _fonts_for("".join(sorted({c for each in texts for c in _lacking(own, each.get_text())})))
    for text in texts if fonts else ():
        text.set(fontfamily=["DejaVu Sans", *(each.name for each in fonts)], fontweight=_weight(fonts[0]))
    if any(not each.fname.lower().endswith(".ttf") for each in fonts):
        figure.pdf_font_type = 3
    return left


def _weight(font: FontEntry) -> str:
    """By its nearest name, because matplotlib 3.10 cannot write a number to SVG."""
    if isinstance(weight := font.weight, str):
        return weight
    return min(weight_dict, key=lambda name: abs(weight_dict[name] - weight))


def _lacking(path: str, text: str) -> str:
    font = get_font(path)
    return "".join(each for each in text if each > "~" and not font.get_char_index(ord(each)))


@cache
def _fonts_for(characters: str) -> tuple[list[FontEntry], str]:
    fonts = []
    for font in _candidates(japanese=bool(_KANA.search(characters))) if characters else ():
        # A font may have been removed, or be one of pictures, which cannot be opened at any size.
        with suppress(OSError, RuntimeError):
            if (left := _lacking(font.fname, characters)) != characters:
                fonts.append(font)
                characters = left
        if not characters:
            break
    return fonts, characters


def _candidates(*, japanese: bool) -> Iterator[FontEntry]:
    """Upright, plain and sans-serif fonts first, in an order that is the same on every run."""
    # matplotlib lists the fonts once and keeps the list, so it would miss one installed on our advice.
    for path in sorted(set(findSystemFonts()) - {each.fname for each in fontManager.ttflist}):
        with suppress(OSError, RuntimeError, NotImplementedError):
            fontManager.addfont(path)
    region = " JP" if japanese else " SC"

    def rank(font: FontEntry) -> tuple[object, ...]:
        plain = font.style == "normal" and font.weight == 400 and "Mono" not in font.name
        return not plain, not _SANS.search(font.name), region not in font.name, font.name, font.fname

    # Those that come with matplotlib are for mathematics, or draw a box for every character.
    theirs = (each for each in fontManager.ttflist if not Path(each.fname).is_relative_to(get_data_path()))
    yield from sorted((each for each in theirs if not re.search("Last ?Resort", each.name)), key=rank)

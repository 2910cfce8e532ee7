"""Users' text, made safe to show."""

import re

# Control characters, which could drive a terminal or break an SVG file, and those that reorder a line.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+")


def printable(text: str) -> str:
    """Text on one line, with a space for anything that is an instruction rather than a character."""
    return _UNPRINTABLE.sub(" ", text)

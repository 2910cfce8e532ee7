"""What an examiner types: the key of each choice, and which text is plainly a number."""

import re
from collections.abc import Sequence
from itertools import count, product
from string import ascii_uppercase

from peritus.reading.spelling import canonical, fold, number

PLAIN_NUMBER = r"^[+-]?(?![1-9][0-9]{0,2}(,[0-9]{3}|\.[0-9]{2}0)$)([0-9]+[.,]?[0-9]*|[.,][0-9]+)$"
"""With a decimal point or comma, but not 1,234 or 2.500, whose mark may part thousands. Also for scripts."""

_NUMBER_IN_LABEL = re.compile(r"(?:(?<!\w)[+-])?(?:[0-9]+(?:[.,][0-9]+)*|(?<!\w)[.,][0-9]+)")


def plain_number(text: str) -> float | None:
    return number(text) if re.match(PLAIN_NUMBER, fold(text)) else None


def keys_of(labels: Sequence[str]) -> list[str]:
    """What to type for each label. No number is ever the key of a label that shows another number.

    Labels without digits are counted from 1. Otherwise a label's key is its own number, if it has just one
    and no other label has that; or else a letter, which is its initial where that tells it apart.
    """
    found = [_NUMBER_IN_LABEL.findall(fold(label).replace("–", "-")) for label in labels]
    if not any(found):
        return [str(place) for place in range(1, len(labels) + 1)]
    shown = [canonical(each) for numbers in found for each in numbers]
    own = [each[0] if len(each) == 1 and shown.count(canonical(each[0])) == 1 else "" for each in found]
    initials = ["" if key else fold(label)[0].upper() for key, label in zip(own, labels, strict=True)]
    letters = ("".join(each) for size in count(1) for each in product(ascii_uppercase, repeat=size))
    spare = (letter for letter in letters if letter not in initials)
    return [
        key or (initial if initial in ascii_uppercase and initials.count(initial) == 1 else next(spare))
        for key, initial in zip(own, initials, strict=True)
    ]

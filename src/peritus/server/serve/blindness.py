"""What in the pictures themselves could give a truth away, and how any picture was altered."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from peritus.reading.spelling import quoted_list
from peritus.server.serve.images import Prepared
from peritus.server.serve.items import Item

RECURRENCES = 3
FEATURES: dict[str, Callable[[list[Prepared]], object]] = {
    "size in pixels": lambda pair: tuple(image.size for image in pair),
    "being of one size within a pair": lambda pair: pair[0].size == pair[1].size,
    "being in colour or grey": lambda pair: tuple(image.mode for image in pair),
    "original format (JPEG leaves marks)": lambda pair: tuple(image.source.format for image in pair),
}


class Check(NamedTuple):
    passed: bool | None
    """None if the items are too few or too varied to tell."""
    text: str


def image_notes(items: Sequence[Item], images: Mapping[str, Prepared]) -> Iterator[str]:
    yield from alterations(images)
    yield from (check.text for check in blindness_checks(items, images) if check.passed is False)


def alterations(images: Mapping[str, Prepared]) -> Iterator[str]:
    sources = [image.source for image in images.values()]
    for flag, note in (
        ("deep_grey", "Grey images of more than 8 bits are stretched from their darkest to lightest level"),
        ("deep_colour", "Colour images of 16 bits a channel are shown with 8"),
        ("paged", "Only the first page is shown of a file that has several"),
    ):
        if names := [source.path.name for source in sources if getattr(source, flag)]:
            yield f"{note}: {quoted_list(names, 3)}."


def blindness_checks(items: Sequence[Item], images: Mapping[str, Prepared]) -> Iterator[Check]:
    """There are none for estimates."""
    if not (pairs := [item for item in items if len(item.images) == 2]):
        return
    if twins := quoted_list((item.name for item in pairs if len(set(item.images)) == 1), 3):
        yield Check(False, f"The very same image is on both sides of {twins}, which gives the answer away.")
    else:
        yield Check(True, "No pair has the same file on both sides.")
    sides = [
        [
            [images[each] for each in item.images]
            for item in pairs
            if item.truth == truth and not item.practice
        ]
        for truth in ("same", "different")
    ]
    for name, feature in FEATURES.items():
        same, different = ([feature(pair) for pair in side] for side in sides)
        if not set(same).isdisjoint(different):
            yield Check(True, f"The images' {name} does not separate the truths.")
        # Values that seldom recur separate the truths by chance, and teach an examiner nothing.
        elif all(0 < RECURRENCES * len(set(looks)) <= len(looks) for looks in (same, different)):
            yield Check(
                False,
                f"The images' {name} tells same-source items from different-source ones. Make them alike.",
            )
        else:
            yield Check(None, f"The images' {name} differs between the truths, perhaps by chance.")

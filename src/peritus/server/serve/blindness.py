"""What in the pictures themselves could give a truth away, and how any picture was altered."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from peritus.reading.spelling import quoted_list
from peritus.server.serve.images import Prepared
from peritus.server.serve.items import Item

RECURRENCES = 3
MOST_VALUES = 20
LEVEL = 0.01
FEATURES: dict[str, Callable[[list[Prepared]], object]] = {
    "the images' size in pixels": lambda pair: tuple(image.size for image in pair),
    "whether a pair's images are of one size": lambda pair: pair[0].size == pair[1].size,
    "whether images are in colour or grey": lambda pair: tuple(image.mode for image in pair),
    "the images' original format (JPEG leaves marks)": lambda pair: tuple(
        image.source.format for image in pair
    ),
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
        yield _check(name, *(Counter(map(feature, side)) for side in sides))


def _check(name: str, same: Counter[object], different: Counter[object]) -> Check:
    opening, apart = name[0].upper() + name[1:], same.keys().isdisjoint(different)
    # Values that seldom recur separate the truths by chance, and teach an examiner nothing.
    if apart and all(0 < RECURRENCES * len(looks) <= looks.total() for looks in (same, different)):
        return Check(False, f"{opening} tells same-source items from different-source ones. Make them alike.")
    if _goes_with_truth(same, different):
        return Check(False, f"{opening} goes with the truth too often for chance. Make the items alike.")
    if apart:
        return Check(None, f"{opening} differs between the truths, perhaps by chance.")
    return Check(True, f"No clue was found in {name}.")


def _goes_with_truth(same: Counter[object], different: Counter[object]) -> bool:
    """Fisher's exact test of each of the commonest values against the rest, with Bonferroni's correction."""
    values = [value for value, times in (same + different).most_common(MOST_VALUES) if times >= RECURRENCES]
    if not values or len(same + different) < 2:
        return False
    from scipy.stats import fisher_exact

    tables = ([[looks[each], looks.total() - looks[each]] for looks in (same, different)] for each in values)
    return any(fisher_exact(table).pvalue < LEVEL / len(values) for table in tables)

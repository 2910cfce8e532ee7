"""The sheets or files that stand among the rounds and are none: notes, a summary, the key."""

import re
from collections import Counter
from dataclasses import replace

from peritus.reading.opening import Layer, Opened, Source
from peritus.reading.options import FileOptions, split_values
from peritus.reading.rounds.columns import named_as_rounds
from peritus.reading.spelling import fold, letters
from peritus.reading.tables.table import Table
from peritus.reading.words import strength

_ABOUT = re.compile(
    r"summary|overview|notes?|comments?|totals?|scores|instructions?|"
    r"read ?me|about|cover|contents|legend|charts?"
)
_KEY = re.compile(r"(answer|scoring)?keys?|(ground)?truths?|solutions?")


def sort_out(opened: Opened, options: FileOptions) -> Table | None:
    """Leave only the rounds in `opened`, and give the key if it was among them.

    A table that may be a round with other headers stays, and is asked about when the rest are stacked.
    """
    asides = [source for source in opened.failed if _is_about(source)]
    others = [layer for layer in opened.layers if not _is_about(layer.sources[0])]
    if not others:
        return None
    for source in asides:
        del opened.failed[source]
    keys = [layer for layer in others if _is_key(layer, others, options)]
    key = keys[0] if len(keys) == 1 and not options.key else None
    uses = Counter(fold(name) for layer in others for name in layer.table.cells.columns)
    roles = any(_has_roles(layer.table, options) for layer in others)
    kept = []
    for layer in (layer for layer in opened.layers if layer is not key):
        table, about = layer.table, _is_about(layer.sources[0])
        unlike = sum(uses[fold(name)] > 1 for name in table.cells.columns) < table.cells.width / 2
        if len(layer.sources) == 1 and (
            (about and not _has_responses(table, options))
            or (unlike and roles and not _has_roles(table, options) and not _has_conclusions(table))
        ):
            asides += layer.sources
        else:
            kept.append(layer)
    opened.layers = kept
    if asides:
        opened.unread["no round of trials"] = list(map(str, asides))
    if key is None:
        return None
    opened.unread["the key"] = [str(key.sources[0])]
    return replace(key.table, source_of=None).with_reading(source=str(key.sources[0]))


def _is_about(source: Source) -> bool:
    return bool(_ABOUT.fullmatch(fold(source.sheet or "")) or _ABOUT.fullmatch(fold(source.file)))


def _has_responses(table: Table, options: FileOptions) -> bool:
    return bool(table.candidates("response") or any(map(table.lookup, split_values(options.response))))


def _has_roles(table: Table, options: FileOptions) -> bool:
    named = [*split_values(options.item), *split_values(options.truth)]
    found = table.candidates("item") or table.candidates("truth") or any(map(table.lookup, named))
    return bool(found) or _has_responses(table, options)


def _has_conclusions(table: Table) -> bool:
    cells = [cell for row in table.cells[:10, :50].rows() for cell in row if cell]
    return sum(strength(cell) is not None for cell in cells) > len(cells) / 3


def _is_key(layer: Layer, layers: list[Layer], options: FileOptions) -> bool:
    """It is called so, or it has items and truths and little else, where no other table has a truth."""
    table, source = layer.table, layer.sources[0]
    if len(layer.sources) > 1 or len(layers) < 2 or table.candidates("examiner"):
        return False
    if _KEY.fullmatch(letters(source.sheet or "")) or _KEY.fullmatch(letters(source.file)):
        return True
    alone = not any(other.table.candidates("truth") for other in layers if other is not layer)
    rest = table.cells.width - len(named_as_rounds(table.cells.columns))
    return alone and rest == 2 and bool(table.candidates("item") and table.candidates("truth"))

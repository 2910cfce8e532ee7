"""Counts that were typed, and not read from a file, as a study."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import polars as pl

from peritus import mentions
from peritus.analyses.errors import Counts
from peritus.problems import InputError
from peritus.reading.loading import load
from peritus.reading.meaning.scales import declared_steps
from peritus.reading.options import FileOptions, split_values
from peritus.reading.spelling import BLANKS, canonical, fold, quoted
from peritus.study import ComparisonStudy

_SOURCE = "the counts given"
_OPTIONS = {"same": "same_source", "different": "different_source"}
_UNKNOWN = BLANKS - {""} | {"?", "none", "unknown"}
_EXAMPLE = "Elimination=4,Inconclusive=11,Identification=1075"


def typed_study(
    same_source: Counts | None,
    different_source: Counts | None,
    scale: str | Sequence[object] | None,
    inconclusive: str | Sequence[object] | None,
) -> ComparisonStudy:
    """Each count is either named, or in the order of a scale that is spelt out: no order is assumed."""
    options = FileOptions.of({"scale": scale, "inconclusive": inconclusive})
    given = {
        truth: _named(counts, options.scale, _OPTIONS[truth])
        for truth, counts in (("same", same_source), ("different", different_source))
        if counts is not None
    }
    if not given:
        raise InputError(
            "Give a file of trials or counts, or type the counts: "
            f"{mentions.option('same_source', _EXAMPLE)}, and likewise "
            f"{mentions.option('different_source')}."
        )
    rows = [(truth, name, count) for truth, counts in given.items() for name, count in counts]
    schema = {"truth": pl.String, "response": pl.String, "count": pl.Float64}
    frame = pl.DataFrame(rows, schema=schema, orient="row")
    try:
        study = load(frame, count="count", kind="comparison", missing="unanswered", **options.keywords())
    except InputError as error:
        message = re.sub(r"^data frame[^:]*:", f"In {_SOURCE},", mentions.tokens(error.message))
        raise InputError(message.split(" If it means")[0], option=error.option) from None
    study = ComparisonStudy.require(study, "errors")
    _check_complete(study, given)
    echo = (
        f"{truth.capitalize()} source: "
        + ", ".join(f"{name} {'unknown' if count is None else f'{count:,}'}" for name, count in counts)
        + "."
        for truth, counts in given.items()
    )
    notes = (*echo, *(note for note in study.reading.notes if note.startswith("Scale of")))
    again = {_OPTIONS[truth]: dict(counts) for truth, counts in given.items()} | options.keywords()
    return replace(study, reading=replace(study.reading, source=_SOURCE, notes=notes, options=again))


def _named(counts: Counts, scale: str | None, option: str) -> list[tuple[str, int | None]]:
    """Each conclusion with its count."""
    if isinstance(counts, Mapping) or hasattr(counts, "items"):
        entries = [(str(name), str(count)) for name, count in counts.items()]
    else:
        texts = list(map(str, counts)) if isinstance(counts, Iterable) else [str(counts)]
        texts = split_values(counts) if isinstance(counts, str) else texts
        entries = [(name, count) for name, _, count in (text.rpartition("=") for text in texts)]
    names, numbers = [name.strip() for name, _ in entries], [_count(count, option) for _, count in entries]
    if not any(names):
        names = _names_in_order(len(numbers), scale, option)
    elif not all(names):
        raise InputError(
            f"{mentions.option(option)} names some counts and not others. Name each, with no commas inside "
            f"a number: {_EXAMPLE}",
            option=option,
        )
    if len(set(map(canonical, names))) < len(names):
        raise InputError(f"{mentions.option(option)} names a conclusion twice.", option=option)
    return list(zip(names, numbers, strict=True))


def _count(text: str, option: str) -> int | None:
    if fold(text) in _UNKNOWN:
        return None
    # A leading zero is what is left of a thousands separator: 1,075.
    if not (whole := re.fullmatch(r"(0|[1-9][0-9]{0,11})(\.0)?", text.strip())):
        raise InputError(
            f"{mentions.option(option)} has {quoted(text)}, which is not a count. Write whole numbers with "
            "no commas inside them, and NA for one that is unknown.",
            option=option,
        )
    return int(whole[1])


def _names_in_order(counts: int, scale: str | None, option: str) -> list[str]:
    if scale is None:
        raise InputError(
            f"{mentions.option(option)} does not say which count is which conclusion. Name them, as in "
            f"{_EXAMPLE}, or give their order with {mentions.option('scale')}, from surest different source "
            "to surest same source.",
            option="scale",
        )
    names = declared_steps(scale)
    if len(names) != counts:
        raise InputError(
            f"{mentions.option(option)} needs one count for each of the {len(names)} steps of "
            f"{mentions.option('scale')}, and has {counts}. Write 0 for a conclusion that nobody gave, and "
            "no commas inside a number.",
            option=option,
        )
    return names


def _check_complete(study: ComparisonStudy, truths: Iterable[str]) -> None:
    for truth in truths:
        steps = set(study.response[study.same == (truth == "same")].tolist())
        if lacking := [label for step, label in enumerate(study.scale.labels) if step not in steps]:
            raise InputError(
                f"{mentions.option(_OPTIONS[truth])} has no count for {quoted(lacking[0])}. Add it: 0 if "
                "nobody gave it, or NA if it is unknown.",
                option=_OPTIONS[truth],
            )

"""What a document says, and in what order, whatever its format. Nothing here is drawn.

In order: the title, the opening, the reading, the body and the cautions; then the appendix, which only a
report has; then the methods and settings. Its text is plain, and is yet to be escaped.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

from peritus.render.preface import SIMULATED, is_simulated, left_out
from peritus.render.view import Part, Plot, Table, view_of
from peritus.result import Caution, Result


class Passage(NamedTuple):
    lead: str
    """Words that stand in bold before it, such as a question or an analysis's title. May be empty."""
    text: str

    def __str__(self) -> str:
        return f"{self.lead}{'' if self.lead.endswith('?') else '.'} {self.text}" if self.lead else self.text


class Exhibit(NamedTuple):
    label: str
    """Such as "Figure 2", or "Table A1" in the appendix."""
    block: Plot | Table


@dataclass(frozen=True)
class Opening:
    """The first page."""

    heading: str
    scope: str
    """The rows that were left out. It follows the reading."""
    urgent: Sequence[Passage]
    """Doubts that put the numbers in question."""
    answers: Sequence[Passage]
    exhibits: Sequence[Exhibit]
    """One figure, or none."""


@dataclass(frozen=True)
class Section:
    name: str
    """The analysis."""
    title: str
    findings: Sequence[str]
    exhibits: Sequence[Exhibit]
    """No table among them is empty."""
    cautions: Sequence[str] = ()
    """In the appendix, those that bear on nothing in the body."""


@dataclass(frozen=True)
class Outline:
    title: str
    source: str
    simulated: str
    """A warning, where the data are simulated."""
    opening: Opening
    body: Sequence[Section]
    cautions: Sequence[Passage]
    methods: Sequence[Passage]
    references: Sequence[str]
    appendix: Sequence[Section]
    reading: Sequence[str]
    omitted: Mapping[str, str]
    settings: Mapping[str, str]

    @property
    def exhibits(self) -> list[Exhibit]:
        parts: list[Opening | Section] = [self.opening, *self.body, *self.appendix]
        return [exhibit for part in parts for exhibit in part.exhibits]


class Numbering:
    """Gives figures and tables their labels, in the order asked."""

    def __init__(self, prefix: str = "") -> None:
        self.prefix, self.counts = prefix, Counter[str]()

    def __call__(self, blocks: Iterable[Plot | Table]) -> list[Exhibit]:
        exhibits = []
        for block in blocks:
            kind = "Figure" if isinstance(block, Plot) else "Table"
            self.counts[kind] += 1
            exhibits.append(Exhibit(f"{kind} {self.prefix}{self.counts[kind]}", block))
        return exhibits


def outline_of(result: Result, *, with_appendix: bool = True) -> Outline:
    view, parts = view_of(result), result.parts or (result,)
    numbered, lettered = Numbering(), Numbering("A")
    rows_left_out = left_out(result.reading) if result.reading else ""
    if view.arrange:
        arranged = view.arrange()
        urgent, answers = (
            [Passage(each.question, each.text) for each in result.answers if each.urgent == is_urgent]
            for is_urgent in (True, False)
        )
        figure = numbered(filter(None, [arranged.figure]))
        opening = Opening(arranged.heading, rows_left_out, urgent, answers, figure)
        body, cautions, appendix = arranged.body, arranged.cautions, arranged.appendix
    else:
        findings = [Passage("", each) for each in result.findings]
        opening = Opening("Findings", rows_left_out, cautions_of(result, urgent=True), findings, ())
        body, appendix = [Part(result.analysis, "Figures and tables", (), view.blocks)], ()
        cautions = [each for each in result.cautions if not each.urgent]
    return Outline(
        title=view.title,
        source=result.reading.source if result.reading else "",
        simulated=SIMULATED if is_simulated(result) else "",
        opening=opening,
        body=[_section(each, numbered) for each in body],
        cautions=[_labelled(each, result) for each in cautions],
        methods=[
            Passage(view_of(part).title if parts[1:] else "", " ".join(part.methods))
            for part in parts
            if part.methods
        ],
        references=result.references,
        appendix=[_section(each, lettered) for each in appendix if with_appendix],
        reading=result.reading.notes if result.reading else (),
        omitted=result.omitted,
        settings=_settings(result),
    )


def _section(part: Part, numbered: Numbering) -> Section:
    cautions = [each.message for each in part.cautions]
    return Section(part.name, part.title, part.findings, numbered(_filled(part.blocks)), cautions)


def _filled(blocks: Iterable[Plot | Table]) -> list[Plot | Table]:
    """Without the empty tables. Each table's rows are worked out once."""
    kept = [replace(each, build=cache(each.build)) if isinstance(each, Table) else each for each in blocks]
    return [each for each in kept if isinstance(each, Plot) or not each.build().is_empty()]


def cautions_of(result: Result, *, urgent: bool) -> list[Passage]:
    return [_labelled(each, result) for each in result.cautions if each.urgent == urgent]


def _labelled(caution: Caution, result: Result) -> Passage:
    """In a report, a caution that belongs to one of the later analyses alone says to which."""
    owners = [part for part in result.parts if caution in part.cautions]
    alone = len(owners) == 1 and owners[0] is not result.parts[0]
    return Passage(view_of(owners[0]).title if alone else "", caution.message)


def _settings(result: Result) -> dict[str, str]:
    """What a reviewer needs to get the same result again."""
    settings = {"Software": f"Peritus {result.settings['version']}"}
    if reading := result.reading:
        settings |= {"Input": reading.source, "SHA-256 of the input": reading.sha256 or ""}
        settings["SHA-256 of the key"] = reading.key_sha256 or ""
        settings["SHA-256 of the background"] = reading.background_sha256 or ""
        settings["SHA-256 of the algorithms' scores"] = reading.algorithm_sha256 or ""
        settings["Options for reading it"] = spelt(reading.options)
    for part in result.parts or (result,):
        settings[f"Options of {part.analysis}"] = spelt(part.options)
    return {name: value for name, value in settings.items() if value}


def spelt(options: Any) -> str:
    given = {name: value for name, value in options.items() if value is not None}
    return ", ".join(f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in given.items())

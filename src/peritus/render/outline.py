"""What a document says, and in what order, whatever its format. Nothing here is drawn.

In order: the title, the opening, the body, the cautions, the methods, and then the appendix with the reading,
the analyses left out and the settings. Its text is plain, and is yet to be escaped.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

from peritus.render.preface import SIMULATED, is_simulated, left_out
from peritus.render.view import Plot, Table, view_of, views_of_parts
from peritus.result import Result

LEADING_FINDINGS = 2
"""How many findings of each analysis after the first stand at the top of a report."""


class Passage(NamedTuple):
    lead: str
    """Words that stand in bold before it, such as a question or an analysis's title. May be empty."""
    text: str


class Exhibit(NamedTuple):
    label: str
    """Such as "Figure 2", or "Table A1" in the appendix."""
    block: Plot | Table


@dataclass(frozen=True)
class Opening:
    """The first page."""

    heading: str
    scope: str
    """Who and what was studied, and what was left out."""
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


def outline_of(result: Result) -> Outline:
    views, numbered = views_of_parts(result), Numbering()
    answers = [
        Passage(view.title if position and not n else "", finding)
        for position, (part, view) in enumerate(views)
        for n, finding in enumerate(part.findings[: LEADING_FINDINGS if position else None])
    ]
    scope = left_out(result.reading) if result.reading else ""
    return Outline(
        title=view_of(result).title,
        source=result.reading.source if result.reading else "",
        simulated=SIMULATED if is_simulated(result) else "",
        opening=Opening("Findings", scope, cautions_of(result, urgent=True), answers, ()),
        body=[
            Section(
                part.analysis,
                view.title if result.parts else "Figures and tables",
                part.findings if position else (),
                numbered(_filled(view.blocks)),
            )
            for position, (part, view) in enumerate(views)
        ],
        cautions=cautions_of(result, urgent=False),
        methods=[
            Passage(view.title if views[1:] else "", " ".join(part.methods))
            for part, view in views
            if part.methods
        ],
        references=result.references,
        appendix=(),
        reading=result.reading.notes if result.reading else (),
        omitted=result.omitted,
        settings=_settings(result),
    )


def _filled(blocks: Iterable[Plot | Table]) -> list[Plot | Table]:
    """Without the empty tables. Each table's rows are worked out once."""
    kept = [replace(each, build=cache(each.build)) if isinstance(each, Table) else each for each in blocks]
    return [each for each in kept if isinstance(each, Plot) or not each.build().is_empty()]


def cautions_of(result: Result, *, urgent: bool) -> list[Passage]:
    """In a report, a caution that belongs to one of the later analyses alone says to which."""
    passages = []
    for caution in (each for each in result.cautions if each.urgent == urgent):
        owners = [part for part in result.parts if caution in part.cautions]
        alone = len(owners) == 1 and owners[0] is not result.parts[0]
        passages.append(Passage(view_of(owners[0]).title if alone else "", caution.message))
    return passages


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

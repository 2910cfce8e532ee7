"""What goes in a report's body, which has a limit of pages, and what in its appendix."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from peritus.analyses.report import LABORATORY, in_report
from peritus.analyses.report.audiences import HEADLINE, MAIN_RESULTS, Wanted, body_for, is_aside
from peritus.analyses.report.people import laboratory_tables
from peritus.analyses.report.reconciling import reconciled
from peritus.render import paging
from peritus.render.view import Part, Plot, Table, View, views_of_parts
from peritus.result import Caution, Result

MOST_PAGES = 8
"""After the first page, by an estimate that errs high. With that page and one to spare, ten."""
MOST_ROWS, FIRST_ROWS = 30, 12
"""A table of more rows gives the body only its first."""
MOST_CELLS_DRAWN = 8
"""With more, a figure is too tall to be read at the size that the body allows."""
_REPEATS = {
    "inconclusives": "errors",
    "raincloud": "track",
    "ability_luck": "ability",
    "calibrate_check": "calibrate",
    "calibrate_examples": "calibrate",
    "explain_effects": "explain",
    "bayes_factor_models": "bayes_factor",
    "pool_items": "pool",
    "track_rounds": "track",
    "errors_forest": "track",
}
"""Figures that say again what this analysis's other figures or tables do. `plot` still draws them."""


class _Entry(NamedTuple):
    analysis: str
    content: str | Plot | Table
    shown: str | Plot | Table
    """The content, or the first rows of it."""
    rank: int
    """Its place among its analysis's findings, figures or tables. The first of each are given room first."""


def laid_out(report: Result, repeated: Collection[str]) -> tuple[list[Part], list[Caution], list[Part]]:
    """The body, its cautions and the appendix, which between them have everything but the `repeated`."""
    assert report.scale is not None
    assert report.reading is not None
    views = {part.analysis: (part, view) for part, view in _views(report, repeated)}
    wanted = body_for(report.options["audience"], report.scale.kind, views)
    beside = reconciled({name: part for name, (part, _) in views.items()})
    entries = [
        entry for name, each in wanted.items() for entry in _entries(*views[name], each, beside.get(name, ()))
    ]
    entries = entries or [entry for each in views.values() for entry in _entries(*each, MAIN_RESULTS)]
    cautions = _cautions(report, {entry.analysis for entry in entries} | ({"measures"} & views.keys()))
    before = [paging.HEADING, paging.of_text(" ".join(report.reading.notes))]
    after = [paging.HEADING, *(paging.of_caution(each.message) for each in cautions)]
    heights = [paging.height_of(entry.shown) for entry in entries]
    kept: set[int] = set()
    for offered in sorted(range(len(entries)), key=lambda at: entries[at].rank):
        places = sorted({*kept, offered})
        starts = {entries[at].analysis: at for at in reversed(places)}.values()
        middle = [heights[at] + paging.HEADING * (at in starts) for at in places]
        if paging.pages([*before, *middle, *after]) <= MOST_PAGES:
            kept.add(offered)
    entries = [entries[at] for at in sorted(kept)]
    body, appendix = {}, []
    aside = [each for each in report.cautions if each not in cautions and not each.urgent]
    for name, (part, view) in views.items():
        own = [entry for entry in entries if entry.analysis == name]
        body[name] = _part(name, view.title, [entry.shown for entry in own])
        whole = [entry.content for entry in own if entry.shown is entry.content]
        rest = [each for each in (*part.findings, *beside.get(name, ()), *view.blocks) if each not in whole]
        appendix.append(_part(name, view.title, rest, [each for each in aside if each in part.cautions]))
        aside = [each for each in aside if each not in part.cautions]
    return [body[name] for name in dict.fromkeys(entry.analysis for entry in entries)], cautions, appendix


def _views(report: Result, repeated: Collection[str]) -> Iterator[tuple[Result, View]]:
    present = {part.analysis for part in report.parts}
    left_out = {*repeated, *(name for name, analysis in _REPEATS.items() if analysis in present)}
    for part, view in views_of_parts(report):
        added = laboratory_tables(part) if report.options["audience"] == LABORATORY else ()
        blocks = [
            replace(each, build=cache(each.build))
            if isinstance(each, Table)
            else replace(each, name=in_report(part.analysis, each.name))
            for each in (*view.blocks, *added)
        ]
        yield (
            part,
            View(
                view.title, [each for each in blocks if isinstance(each, Table) or each.name not in left_out]
            ),
        )


def _entries(part: Result, view: View, wanted: Wanted, beside: Sequence[str] = ()) -> Iterator[_Entry]:
    """`beside` reconciles its findings with another analysis's, so it has room as soon as they do."""
    name = part.analysis
    findings = [each for each in part.findings if wanted.about in each][: wanted.findings]
    yield from (_Entry(name, each, each, rank // 3) for rank, each in enumerate(findings))
    yield from (_Entry(name, each, each, 0) for each in beside)
    few = part.design is None or len(part.design.cells) <= MOST_CELLS_DRAWN or name == "track"
    plots, figures, tables = {in_report(name, each) for each in wanted.blocks}, 0, 0
    for block in view.blocks:
        if isinstance(block, Plot):
            if few and block.name in plots:
                yield _Entry(name, block, block, figures := figures + 1)
            continue
        is_wanted = block.name in wanted.blocks or (block.headline and HEADLINE in wanted.blocks)
        if is_wanted and (rows := len(block.build())):
            yield _Entry(name, block, block if rows <= MOST_ROWS else _first_rows(block), tables)
            tables += 1


def _first_rows(table: Table) -> Table:
    return replace(table, caption=f"{table.caption} The appendix has more rows.", first_rows=FIRST_ROWS)


def _cautions(report: Result, in_body: Collection[str]) -> list[Caution]:
    """Those that the first page cut short, then those on the study or on what the body holds."""
    told = {each.text for each in report.answers}
    of_rounds = any(part.analysis == "track" for part in report.parts)
    bearing = {
        each
        for part in report.parts
        for each in part.cautions
        if part.analysis in in_body
        and not is_aside(each.code, report.options["audience"], of_rounds=of_rounds)
    }
    kept = [each for each in report.cautions if each.urgent and each.message not in told]
    for each in report.cautions:
        heights = [paging.of_caution(other.message) for other in (*kept, each)]
        if each in bearing and not each.urgent and paging.pages(heights) <= 3:
            kept.append(each)
    return kept


def _part(
    name: str, title: str, contents: Sequence[str | Plot | Table], cautions: Sequence[Caution] = ()
) -> Part:
    findings = [each for each in contents if isinstance(each, str)]
    return Part(name, title, findings, [each for each in contents if not isinstance(each, str)], cautions)

"""The answers on a report's first page. Each is read from the tables of the analysis that owns the figure."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

from peritus.analyses.report import COURT, LABORATORY, RESEARCHER, Audience
from peritus.analyses.report.answers import court, laboratory, researcher, teams
from peritus.analyses.report.answers.fitting import Draft, fitted, shortenings, words
from peritus.analyses.report.answers.scope import lesser_doubts, scope, unfinished
from peritus.analyses.report.chart import chart_of
from peritus.analyses.report.view import TITLE, heading
from peritus.render.outline import cautions_of
from peritus.render.preface import SIMULATED, is_simulated
from peritus.result import Answer, Result
from peritus.study import Study

MOST_WORDS = 250
_OF_THE_PAGE = 20
"""The words that the page adds: the figure's label and buttons, the doubts' heading, and a line of links."""
Asked = Callable[[Mapping[str, Result]], Iterator[Draft]]

_ASKED: Mapping[Audience, tuple[Sequence[Asked], Sequence[Asked]]] = {
    RESEARCHER: (
        (
            researcher.scores,
            researcher.algorithms,
            researcher.differences,
            researcher.drop_outs,
            researcher.explained,
            laboratory.verdicts,
        ),
        (court.in_brief, researcher.estimates, teams.agreement),
    ),
    LABORATORY: (
        (laboratory.standing, laboratory.changes, laboratory.errors_made, teams.agreement),
        (teams.second_examiner, researcher.estimates),
    ),
    COURT: (
        (court.error_rates, court.reach, court.inconclusives, court.unanswered, laboratory.verdicts),
        (court.algorithms, court.sources, teams.second_examiner, teams.agreement),
    ),
}
"""For each reader: what they must be told, and what is added while there is room."""


def answers_of(report: Result, study: Study) -> tuple[Answer, ...]:
    parts, audience = {part.analysis: part for part in report.parts}, report.options["audience"]
    main, further = ([each for ask in asked for each in ask(parts)] for asked in _ASKED[audience])
    if audience == COURT and "errors" not in parts:
        main = [*researcher.scores(parts), *researcher.differences(parts), *main]
        further += researcher.estimates(parts)
    if audience == LABORATORY:
        main += unfinished(study)
    if not main and not further:
        main = [Draft("What was found?", *shortenings(each)) for each in report.findings[:1]]
    chart = chart_of(report)
    around = [TITLE, study.reading.source, SIMULATED * is_simulated(report), heading(report)]
    room = MOST_WORDS - _OF_THE_PAGE - sum(map(words, around)) - (chart.words if chart else 0)
    # With `measures` at hand, no answer comes from these models, so a doubt about one must say so.
    models = [parts[name] for name in ("ability", "bayes_factor") if name in parts and "measures" in parts]
    theirs = {each.message for part in models for each in part.cautions}
    doubts = [
        Draft(lead + ", not the answers below" * (bool(lead) and text in theirs), *shortenings(text))
        for lead, text in cautions_of(report, urgent=True)
    ]
    return fitted(room, doubts, main, further, [scope(study), *lesser_doubts(report)])

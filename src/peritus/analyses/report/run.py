"""The function `report`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from peritus.analyses import Analysis
from peritus.analyses.report import ANALYSIS, JUDGE_OF_ROUNDS, LABORATORY, PARTS, ReportOptions, in_report
from peritus.analyses.report.answers import answers_of
from peritus.analyses.report.audiences import usual_audience
from peritus.analyses.report.reconciling import reconciled
from peritus.analyses.shared_options import Marked
from peritus.analyses.track import Trained
from peritus.analyses.verdicts import standings_as_verdicts, without_verdicts
from peritus.commands import function_of
from peritus.mentions import command, message, option, tokens
from peritus.options import Names, with_options
from peritus.problems import InputError, refusal
from peritus.reading.options import NONE
from peritus.reading.spelling import fold
from peritus.result import Caution, Result
from peritus.study import Study


@with_options(ReportOptions, ANALYSIS.returns)
def report(study: Study, options: ReportOptions) -> Result:
    """Run each analysis that fits the study. `report(study).save("report.html")` writes the page.

    The result's `answers` are its first page, and its `parts` are the analyses' own results. An option goes
    to every analysis that has it.
    """
    study = reportable(study)
    wanted, unwanted = _named(options.only, "only"), _named(options.skip, "skip")
    outcomes: dict[str, Result | str] = {}
    passed = options.given()
    for name in PARTS:
        if isinstance(outcomes.get(JUDGE_OF_ROUNDS), Result):
            passed = {key: value for key, value in passed.items() if key not in Marked.model_fields}
        if name in unwanted:
            outcomes[name] = f"It was left out with {option('skip')}."
        elif wanted and name not in wanted:
            outcomes[name] = f"It was not named in {option('only')}."
        else:
            outcomes[name] = _attempt(name, study, ReportOptions.of(passed), required=bool(wanted))
    used = dict(options) | {"only": wanted or None, "skip": unwanted or None, "jobs": None}
    used["audience"] = options.audience or usual_audience(study, options)
    if training := options.given(Trained):
        if not isinstance(tracked := outcomes[JUDGE_OF_ROUNDS], Result):
            raise refusal(next(iter(training)), f"is for {JUDGE_OF_ROUNDS}, which was not run. {tracked}")
        used |= {"trained": tracked.options["trained"], "trained_after": None}
    merged = _merged(outcomes, study, {name: value for name, value in used.items() if value is not None})
    return replace(merged, answers=answers_of(merged, study))


def reportable(study: object) -> Study:
    """A truth that is lacking is asked about, unless the study was declared to have none."""
    given = Study.require(study, "report", needs_truths=False)
    return Study.require(given, "report", needs_truths=fold(given.reading.options.get("truth", "")) != NONE)


def _named(names: Names, keyword: str) -> list[str]:
    listed = ",".join([names] if isinstance(names, str) else names).split(",")
    spelt = {name.strip().lower().replace("-", "_") for name in listed} - {""}
    if unknown := sorted(spelt - PARTS.keys()):
        raise refusal(keyword, f'names "{unknown[0]}". The analyses are: {", ".join(PARTS)}.')
    return [name for name in PARTS if name in spelt]


def _attempt(name: str, study: Study, options: ReportOptions, *, required: bool) -> Result | str:
    """A part's result, or why there is none. A fault in one of the report's options still stops the run."""
    part = PARTS[name]
    assert part.in_report is not None
    if reason := _skip_reason(name, part, study, options):
        if required:
            raise refusal("only", f"names {name}, which does not fit. {reason}")
        return reason
    try:
        result: Result = function_of(name)(
            study, **options.given(part.options), **part.in_report.quick_options(study)
        )
    except InputError as error:
        # A measure such as AUC cannot be followed over rounds, but can be judged on them all together.
        unsuited = name == JUDGE_OF_ROUNDS and error.option == "pass_measure"
        if required or (error.option in ReportOptions.model_fields and not unsuited):
            raise
        return tokens(error.message)
    return result


def _skip_reason(name: str, part: Analysis, study: Study, options: ReportOptions) -> str | None:
    when = part.in_report
    assert when is not None
    if part.reads == "rounds" and study.round is None:
        return f"It is run where {option('round')} is given."
    if when.kind not in (None, study.kind):
        return when.other_kind or f"It is for {when.kind} studies."
    if when.needs and when.needs not in options.given():
        return f"It is run where {option(when.needs)} is given."
    if when.too_slow(study):
        return f"It would take minutes on a study this large. Run {command(name)} for it."
    return None


def _merged(outcomes: Mapping[str, Result | str], study: Study, options: Mapping[str, Any]) -> Result:
    parts = tuple(outcome for outcome in outcomes.values() if isinstance(outcome, Result))
    if not parts:
        reasons = "".join(f"\n  {name}: {reason}" for name, reason in outcomes.items())
        raise InputError(f"No analysis is left for the report on {study.reading.source}.{reasons}")
    judge = next((part for part in parts if "verdicts" in part.tables), None)
    if judge:
        parts = tuple(part if part is judge else without_verdicts(part) for part in parts)
        options = {**options, "pass_mark": judge.options["pass_mark"]}
    # Each part chose keys that suit its own tables. The result will choose those that suit them all.
    tables = {
        in_report(part.analysis, name): table.rename(
            dict(zip((part.design or study.design).keys[2:], study.design.keys[2:], strict=False)),
            strict=False,
        )
        for part in parts
        for name, table in part.tables.items()
    }
    if parts[0].analysis == JUDGE_OF_ROUNDS and parts[0].options["pass_mark"] is not None:
        tables["verdicts"] = standings_as_verdicts(parts[0], study)
        options = {**options, "pass_mark": parts[0].options["pass_mark"]}
    tables["analyses"] = pl.DataFrame(
        [
            (name, False, message(why)) if isinstance(why, str) else (name, True, None)
            for name, why in outcomes.items()
        ],
        schema={"analysis": pl.String, "included": pl.Boolean, "reason": pl.String},
        orient="row",
    )
    # A laboratory tests its own people, and is not designing an experiment.
    unwanted = ["no_control_group"] * (options["audience"] == LABORATORY)
    beside = reconciled({part.analysis: part for part in parts})
    findings = (each for part in parts for each in (*part.findings, *beside.get(part.analysis, ())))
    return Result(
        analysis="report",
        tables=tables,
        findings=tuple(dict.fromkeys(findings)),
        cautions=tuple(each for each in _distinct_cautions(parts) if each.code not in unwanted),
        methods=tuple(sentence for part in parts for sentence in part.methods),
        references=_distinct_references(reference for part in parts for reference in part.references),
        options=options,
        reading=study.reading,
        design=study.design,
        scale=study.scale,
        parts=parts,
        omitted={name: why for name, why in outcomes.items() if isinstance(why, str)},
    )


def _distinct_cautions(parts: Sequence[Result]) -> tuple[Caution, ...]:
    """Each once, the urgent first. What `measures` says of the design, no later part says in other words."""
    audited = {each.code for part in parts if part.analysis == "measures" for each in part.cautions}
    cautions = [
        each
        for part in parts
        for each in part.cautions
        if part.analysis == "measures" or each.urgent or each.code not in audited
    ]
    distinct: dict[str, Caution] = {}
    for caution in sorted(cautions, key=lambda each: not each.urgent):
        distinct.setdefault(caution.message, caution)
    return tuple(distinct.values())


def _distinct_references(references: Iterable[str]) -> tuple[str, ...]:
    """Each work once, in its fullest form. A work is known by its first author, year and title's start."""
    works = {}
    for reference in sorted(set(references), key=lambda each: (len(each), each)):
        found = re.match(r"(\w+).*?(\d{4})\W+(\w+)\W+(\w+)\W+(\w+)", reference.casefold())
        works[found.groups() if found else reference] = reference
    return tuple(sorted(works.values(), key=str.casefold))

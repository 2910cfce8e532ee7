"""Each analysis that fits a study, as one result."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import polars as pl

from peritus.analyses.verdicts import without_verdicts
from peritus.problems import InputError, check_share
from peritus.result import Caution, Result
from peritus.study import EstimationStudy, Study


@dataclass(frozen=True)
class Part:
    """One analysis that a report can hold. Its function has the same name as its module in `analyses`."""

    name: str
    kind: str | None = None
    """The kind of study that it is for; None for either."""
    takes: tuple[str, ...] = ("level",)
    """The keywords of `report` that are passed on to it, where they were given."""
    misfit: Callable[[Study], str | None] = lambda study: None
    """Why it does not suit a study of its kind, as a sentence; None if it does."""
    sparing: Callable[[Study], Mapping[str, Any]] = lambda study: {}
    """Keywords of its own that keep it quick on this study."""

    def reason_against(self, study: Study) -> str | None:
        if self.kind not in (None, study.kind):
            return f"It is for {self.kind} studies."
        return self.misfit(study)

    def run(self, study: Study, options: Mapping[str, Any]) -> Result:
        analysis = getattr(import_module(f"peritus.analyses.{self.name}"), self.name)
        given = {name: options[name] for name in self.takes if name in options}
        result: Result = analysis(study, **given, **self.sparing(study))
        return result


SCORING = ("level", "inconclusives", "correction", "prevalence", "pass_mark", "pass_measure")
SAMPLING = ("level", "draws", "seed", "jobs")


def _too_large_to_calibrate(study: Study) -> str | None:
    slow = isinstance(study, EstimationStudy) and len(study) > 100_000 and not study.has_outcomes
    return "It would take minutes on a study this large. Run peritus calibrate for it." if slow else None


def _without_slow_pooling(study: Study) -> dict[str, Any]:
    """The hierarchical model is never the headline, and takes minutes on outcomes or a large study."""
    outcomes = isinstance(study, EstimationStudy) and study.has_outcomes
    return {"methods": "quick"} if outcomes or len(study) > 20_000 else {}


def _too_large_for_bayes_factors(study: Study) -> str | None:
    conditions = 1 if study.condition is None else len(study.condition)
    examiners, items = (0 if factor is None else len(factor) for factor in (study.examiner, study.item))
    effects = examiners * conditions, items * len(study.group) * conditions
    slow = min(effects) ** 2 * max(effects) * conditions**2 > 2.5e9
    return "It would take minutes on a study this large. Run peritus bayes-factor for it." if slow else None


def _too_large_for_ability(study: Study) -> str | None:
    """An examiner costs the sampler about as much as 50 trials, and an item as much as 6."""
    examiners, items = (0 if factor is None else len(factor) for factor in (study.examiner, study.item))
    slow = len(study) + 50 * examiners + 6 * items * len(study.group) > 150_000
    return "It would take minutes on a study this large. Run peritus ability for it." if slow else None


# In the order of the page.
PARTS = [
    Part("measures", takes=SCORING),
    Part("errors", "comparison"),
    Part(
        "ability", "comparison", takes=(*SAMPLING, "pass_mark", "pass_measure"), misfit=_too_large_for_ability
    ),
    Part("calibrate", "estimation", takes=SAMPLING, misfit=_too_large_to_calibrate),
    Part("pool", "estimation", takes=SAMPLING, sparing=_without_slow_pooling),
    Part("bayes_factor", takes=(), misfit=_too_large_for_bayes_factors),
]


def report(
    study: Study,
    *,
    only: str | Iterable[str] | None = None,
    skip: str | Iterable[str] | None = None,
    level: float = 0.95,
    inconclusives: str | None = None,
    correction: str | None = None,
    prevalence: float | None = None,
    pass_mark: float | str | None = None,
    pass_measure: str | None = None,
    draws: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
) -> Result:
    """Run each analysis that fits the study. `report(study).save("report.html")` writes the page.

    `only` and `skip` name analyses, as a list or as "errors,ability". The other options go to the analyses
    that take them; see `measures` for most. The result's `parts` are the analyses' own results. Its `tables`
    hold those of `measures` under their own names, the others as ANALYSIS_TABLE, and `analyses`, which says
    what was left out and why.
    """
    study = Study.require(study, "report")
    check_share(level, "level")
    given = {
        "level": level,
        "inconclusives": inconclusives,
        "correction": correction,
        "prevalence": prevalence,
        "pass_mark": pass_mark,
        "pass_measure": pass_measure,
        "draws": draws,
        "seed": seed,
        "jobs": jobs,
    }
    options = {name: value for name, value in given.items() if value is not None}
    wanted, unwanted = _named(only, "only"), _named(skip, "skip")
    outcomes: dict[str, Result | str] = {}
    for part in PARTS:
        if part.name in unwanted:
            outcomes[part.name] = "It was left out with --skip."
        elif wanted and part.name not in wanted:
            outcomes[part.name] = "It was not named in --only."
        else:
            outcomes[part.name] = _attempt(part, study, options, required=bool(wanted))
    options.pop("jobs", None)
    choice = {name: names for name, names in (("only", wanted), ("skip", unwanted)) if names}
    return _merged(outcomes, study, options | choice)


def _named(names: str | Iterable[str] | None, option: str) -> list[str]:
    listed = ",".join([names] if isinstance(names, str) else names or ()).split(",")
    spelt = {name.strip().lower().replace("-", "_") for name in listed} - {""}
    known = [part.name for part in PARTS]
    if unknown := sorted(spelt - set(known)):
        choices = ", ".join(known).replace("_", "-")
        raise InputError(f'--{option} names "{unknown[0]}". The analyses are: {choices}.', option=option)
    return [name for name in known if name in spelt]


def _attempt(part: Part, study: Study, options: Mapping[str, Any], *, required: bool) -> Result | str:
    """A part's result, or why there is none. A fault in one of the report's options still stops the run."""
    if reason := part.reason_against(study):
        if required:
            raise InputError(f"--only names {part.name}, which does not fit. {reason}", option="only")
        return reason
    try:
        return part.run(study, options)
    except InputError as error:
        if required or error.option in part.takes:
            raise
        return str(error)


def _merged(outcomes: Mapping[str, Result | str], study: Study, options: Mapping[str, Any]) -> Result:
    parts = tuple(outcome for outcome in outcomes.values() if isinstance(outcome, Result))
    if not parts:
        reasons = "".join(f"\n  {name}: {reason}" for name, reason in outcomes.items())
        raise InputError(f"No analysis is left for the report on {study.reading.source}.{reasons}")
    judge = next((part for part in parts if "verdicts" in part.tables), None)
    if judge:
        parts = tuple(part if part is judge else without_verdicts(part) for part in parts)
        options = {**options, "pass_mark": judge.options["pass_mark"]}
    tables = {
        name if part.analysis == "measures" or name == "verdicts" else f"{part.analysis}_{name}": table
        for part in parts
        for name, table in part.tables.items()
    }
    tables["analyses"] = pl.DataFrame(
        [
            (name, False, why) if isinstance(why, str) else (name, True, None)
            for name, why in outcomes.items()
        ],
        schema={"analysis": pl.String, "included": pl.Boolean, "reason": pl.String},
        orient="row",
    )
    return Result(
        analysis="report",
        tables=tables,
        findings=tuple(dict.fromkeys(finding for part in parts for finding in part.findings)),
        cautions=_distinct_cautions(parts),
        methods=tuple(sentence for part in parts for sentence in part.methods),
        references=_distinct_references(reference for part in parts for reference in part.references),
        options=options,
        reading=study.reading,
        parts=parts,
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

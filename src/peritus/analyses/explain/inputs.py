"""The trials that a model is fitted to, with the variables that its terms name."""

import re
from dataclasses import dataclass, replace

import numpy as np

from peritus.analyses.explain import ExplainOptions
from peritus.analyses.explain.formula import Term, terms_in, with_parts
from peritus.analyses.explain.predictors import Predictor, Predictors
from peritus.arrays import Bools, Floats
from peritus.mentions import add, option
from peritus.phrases import counted, listed
from peritus.problems import InputError, refusal
from peritus.reading.options import join_values
from peritus.reading.spelling import number, quoted, quoted_list, spell
from peritus.reading.tables.combinations import varies_within
from peritus.reading.tables.identifiers import look_alikes, respelt
from peritus.reading.tables.table import Table
from peritus.reading.variables import Variables
from peritus.result import Caution
from peritus.study import ComparisonStudy, Factor, Study

MOST_COLUMNS = 100
_FEWEST_TRIALS = 20
_ONE_TRUTH = "the truth, as where a level has pairs of one truth only"
_CODE = re.compile(r"-9+|999+")


@dataclass(frozen=True, eq=False)
class Inputs:
    study: Study
    predictors: Predictors
    cautions: tuple[Caution, ...]


def inputs_of(study: Study, scored: Bools, options: ExplainOptions) -> Inputs:
    """`scored` marks the trials that have an outcome."""
    if study.count is not None or study.examiner is None:
        raise InputError(
            f"explain needs a row for each trial, with its examiner, and {study.reading.source} has none. "
            f"Name the examiners' column with {option('examiner')}.",
            option="examiner",
        )
    found = Variables.of(study)
    found.gaps["no answer to score"] = ~scored
    usable = found.usable()[0]
    terms = _terms(study, found, options)
    given = {name: _variable(found, name) for term in terms for name in term}
    keep, reading = found.usable()
    cautions = [
        _missing(study.examiner, name, lost, usable)
        for name in given
        if (lost := found.gaps.get(f"no {name}", ~usable) & usable).any()
    ]
    if keep.sum() < _FEWEST_TRIALS:
        causes = "".join(f" {each.message}" for each in cautions)
        raise InputError(
            f"Only {counted(keep.sum(), 'trial')} can be used, and a model needs {_FEWEST_TRIALS}.{causes}"
        )
    variables = {
        name: Predictor.of(each.select(keep)) if isinstance(each, Factor) else Predictor(name, each[keep])
        for name, each in given.items()
    }
    study = replace(study.select(keep), reading=reading)
    for each in variables.values():
        _check(each, study)
    widths = {term: int(np.prod([float(variables[name].width) for name in term])) for term in terms}
    if sum(widths.values()) > MOST_COLUMNS:
        widest = max(widths, key=widths.__getitem__)
        raise refusal(
            "terms",
            f"would have {sum(widths.values()):,} effects, and the limit is {MOST_COLUMNS}. "
            f"{':'.join(widest)} has {widths[widest]:,}: leave it out, or join some of its levels.",
        )
    return Inputs(study, Predictors(variables, terms, len(study)), tuple(cautions))


def check_strays(predictors: Predictors, study: ComparisonStudy) -> None:
    """Refuse a rare level that has pairs of one truth only, as a stray word in one cell has."""
    for each in (each for each in predictors.variables.values() if each.levels):
        codes = each.values.astype(np.intp)
        sizes = np.bincount(codes)
        for level in np.flatnonzero(~varies_within(study.same, codes) & (2 * sizes < sizes.mean()))[:1]:
            word = each.levels[level]
            others = [name for name in each.levels if name != word]
            raise InputError(
                f"{Table.of(study).place(int(np.argmax(codes == level)))}: {each.name} is {quoted(word)} "
                f"in {counted(sizes[level], 'trial')}, of one truth only, so its effect cannot be found. "
                f"Elsewhere it is {quoted_list(others, 4)}. Correct it, or to leave it out, "
                f"{add('where', f'{each.name}!={join_values([word])}')}",
                option="where",
            )


def check_apart(predictors: Predictors, columns: Floats, term_of: np.ndarray) -> None:
    """Refuse a term that the others already say. `term_of` gives each column's, and 0 for the model's own."""
    names = ["the truth", *map(":".join, predictors.terms)]
    order = np.argsort(term_of, kind="stable")
    columns, term_of = columns[:, order], term_of[order]
    root = np.asarray(np.linalg.qr(columns, mode="r"))
    left = np.zeros(columns.shape[1])
    left[: len(root)] = np.abs(np.diag(root))
    for column in np.flatnonzero(left < 1e-7 * np.sqrt(len(columns)))[:1]:
        made_of = np.linalg.lstsq(root[:column, :column], root[:column, column])[0]
        involved = term_of[1:column][np.abs(made_of[1:]) > 1e-6]
        others = [names[each] for each in dict.fromkeys(involved.tolist()) if each != term_of[column]]
        term = predictors.terms[term_of[column] - 1]
        if len(term) > 1:
            cause = "needs trials in every combination of its parts, and some have none"
            raise refusal(
                "terms",
                f"has {':'.join(term)}, which {cause}. Join those parts with + alone, or leave one out.",
            )
        apart = listed([name for name in others if name != names[0]] or [_ONE_TRUTH])
        raise refusal(
            "terms",
            f"has {term[0]}, which is confounded with {apart}: the trials cannot tell their effects apart. "
            "Leave one out.",
        )


def _terms(study: Study, found: Variables, options: ExplainOptions) -> list[Term]:
    """By default the design's factors, crossed, and its covariates."""
    if options.terms is None:
        factors = tuple(study.factors[at].name for at in study.design.varying)
        return with_parts([factors, *((name,) for name in study.covariates)])
    terms = terms_in(options.terms, lambda name: found.find(name, "terms"), found.table.cells.columns)
    own = {
        found.table.lookup(str(study.reading.options.get(role, role))): role for role in ("truth", "response")
    }
    own |= {
        found.table.lookup(str(name)): f"{role} answer"
        for role in ("confidence", "sufficient")
        if (name := study.reading.options.get(role))
    }
    own |= {name: role for role, name in found.units.items()}
    for name in (name for term in terms for name in term if name in own):
        raise refusal(
            "terms", f"has {name}, which is the {own[name]} and is in the model already. Leave it out."
        )
    return terms


def _variable(found: Variables, name: str) -> Factor | Floats:
    """A covariate if it was declared one, or if it is no factor of the design and holds mostly numbers."""
    if name not in found.covariates:
        column = found.table.column(name)
        values = set(column.values[:500]) - column.blanks()
        if name in found.known or 2 * sum(number(value) is not None for value in values) <= len(values):
            return found.factor(_spelt_one_way(found, name))
    return found.numbers(name)


def _spelt_one_way(found: Variables, name: str) -> str:
    """As the design's own factors are, when the file is read."""
    answer = found.table.reading.options.get("spellings")
    if name not in found.known and answer != "keep":
        alike = look_alikes(found.table, found.units | {"group": name}, "group")
        for rare, usual in alike.items() if answer != "merge" else ():
            raise InputError(
                f"{name} has {quoted(rare)} and {quoted(usual)}, which may be one level or two. Say which "
                f"with {option('spellings', 'merge')} or {option('spellings', 'keep')}.",
                option="spellings",
            )
        found.table = respelt(found.table, name, alike)
    return name


def _check(variable: Predictor, study: Study) -> None:
    name = variable.name
    if np.ptp(variable.values) == 0:
        raise refusal(
            "terms", f"has {name}, which is the same in every trial that can be used. Leave it out."
        )
    for role, owner in (("examiner", study.examiner), ("item", study.item)):
        if owner and len(variable.levels) == len(owner) and not variable.varies_within(owner.codes):
            raise refusal(
                "terms",
                f"has {name}, which has a level for each {role}, so its effect cannot be told from theirs. "
                "Join some of its levels, or give it as a number.",
            )
    for code in filter(_CODE.fullmatch, map(spell, variable.outlying)):
        raise InputError(
            f"{name} is {code} in some rows, which is far from the rest and looks like a code for unknown. "
            f"To leave those rows out, {add('missing', code)}.",
            option="missing",
        )


def _missing(examiner: Factor, name: str, lost: Bools, usable: Bools) -> Caution:
    gone = (np.bincount(examiner.codes, usable & ~lost) == 0) & (np.bincount(examiner.codes, lost) > 0)
    who = [examiner.labels[each] for each in np.flatnonzero(gone)]
    among = f", among them all of {counted(len(who), 'examiner')} ({listed(who)})" * bool(who)
    return Caution(
        "missing_covariate",
        f"{name} is missing for {lost.sum():,} of {counted(usable.sum(), 'trial')}{among}. They are left "
        "out of the whole model, which misleads if they differ from the rest.",
        urgent=bool(lost.sum() > usable.sum() / 4),
    )

"""The one verdict on each person against a pass mark, which every analysis, page and sheet gives."""

from dataclasses import replace

import polars as pl

from peritus.analyses import measure_list
from peritus.analyses.cells import columns_of, labels_of, whole
from peritus.analyses.measure_list import MODELLED
from peritus.analyses.verdicts import wording
from peritus.analyses.verdicts.marks import PassMark, options_of
from peritus.analyses.verdicts.scores import judged
from peritus.analyses.verdicts.wording import CANNOT_TELL, FALLS_SHORT, MEETS, WITHHELD
from peritus.mentions import tokens
from peritus.result import Result
from peritus.study import Reading, Study


def with_verdicts(result: Result, study: Study, mark: PassMark | None) -> Result:
    """The result with the table `verdicts`, a first finding that counts them, and a last method.

    Each row of its `examiners` is given its person's `verdict`.
    """
    options = {**result.options, **options_of(mark)}
    if mark is None:
        return replace(result, options=options)
    study = study.select(study.presentation == 0)
    scored, counting = _scored(result, study, mark.measure.key)
    verdicts = _marked(scored.hstack(verdicts_on(scored, study.reading, mark)), study, mark)
    # A factor may have the name of a column that is added here, so the result must choose its keys again.
    design = result.design or study.design
    keys = dict(zip(design.keys, study.design.keys, strict=True))
    design = replace(design, factors=tuple(replace(each, key=keys[each.key]) for each in design.factors))
    tables = {name: table.rename(keys, strict=False) for name, table in result.tables.items()}
    examiners = tables["examiners"]
    several_cells = examiners["examiner"].is_duplicated().any()
    together = "Each is judged once, on all their groups and conditions together." * several_cells
    method = wording.method(
        mark, options["level"], several_cells=several_cells, modelled=mark.measure == MODELLED
    )
    examiners = examiners.join(verdicts["examiner", "verdict"], "examiner", "left", maintain_order="left")
    pooled = tuple(wording.pooled_rounds(study))
    notes = [*(tokens(each.message) for each in pooled)] or [together]
    return replace(
        result,
        design=design,
        tables={**tables, "examiners": examiners, "verdicts": verdicts},
        findings=(
            wording.finding(verdicts, mark, *notes, counting, wording.left_out(study)),
            *result.findings,
        ),
        cautions=(*result.cautions, *wording.cautions(mark), *pooled),
        methods=(*result.methods, method),
        options=options,
    )


def without_verdicts(result: Result) -> Result:
    """What `with_verdicts` was given, for a page on which another result has the verdicts."""
    if (mark := mark_of(result)) is None:
        return result
    tables = {name: table for name, table in result.tables.items() if name != "verdicts"}
    tables["examiners"] = tables["examiners"].drop("verdict")
    findings, methods = (
        tuple(each for each in sentences if not each.startswith(wording.openings(mark)))
        for sentences in (result.findings, result.methods)
    )
    return replace(result, tables=tables, findings=findings, methods=methods)


def mark_of(result: Result) -> PassMark | None:
    """The mark that a result's verdicts are against."""
    if (verdicts := result.tables.get("verdicts")) is None:
        return None
    key, at_least, at_most = verdicts["measure", "at_least", "at_most"].row(0)
    return PassMark(measure_list.measure(key, result.scale), at_least, at_most)


def _scored(result: Result, study: Study, measure: str) -> tuple[pl.DataFrame, str]:
    """Each person's trials, score and interval, and a sentence on what entered the score."""
    assert study.examiner is not None
    people = pl.DataFrame({"examiner": study.examiner.labels})
    if measure == MODELLED.key:
        limits = {"estimate": measure, "lower": f"{measure}_lower", "upper": f"{measure}_upper"}
        means = {name: pl.col(column).mean() for name, column in limits.items()}
        modelled = result.tables["examiners"].group_by("examiner").agg(pl.col("trials").sum(), **means)
        return people.join(modelled, "examiner", "left", maintain_order="left"), ""
    trials, found, counting = judged(study, measure, result.options)
    return people.with_columns(trials=whole(trials), **columns_of(found)).fill_nan(None), counting


def verdicts_on(scored: pl.DataFrame, reading: Reading, mark: PassMark) -> pl.DataFrame:
    """Each `verdict` and `reason`. A person meets the mark if their whole interval does, and falls short if
    none of it does.
    """
    lower, upper = pl.col("lower"), pl.col("upper")
    least, most = mark.span
    doubts = [wording.why_withheld(reading.doubt_about(name)) for name in scored["examiner"]]
    doubt = pl.Series(doubts, dtype=pl.String)
    cases: list[tuple[pl.Expr, str, pl.Series | str | None]] = [
        (pl.lit(doubt).is_not_null(), WITHHELD, doubt),
        (lower.is_null() | upper.is_null(), CANNOT_TELL, wording.UNDEFINED),
        ((upper < least) | (lower > most), FALLS_SHORT, None),
        ((lower >= least) & (upper <= most), MEETS, None),
        (pl.lit(True), CANNOT_TELL, wording.SPANS),
    ]
    outcome = pl.coalesce(
        pl.when(applies).then(pl.struct(verdict=pl.lit(verdict), reason=pl.lit(reason, pl.String)))
        for applies, verdict, reason in cases
    )
    return scored.select(outcome.struct.unnest())


def standings_as_verdicts(tracked: Result, study: Study) -> pl.DataFrame:
    """The table `verdicts`, from a result of `track` with a pass mark."""
    mark = PassMark.of(study, tracked.options["pass_mark"], tracked.options["pass_measure"])
    assert mark is not None
    scored = tracked.tables["examiners"].rename({"standing": "verdict"})
    return _marked(
        scored["examiner", "trials", "estimate", "lower", "upper", "verdict", "reason"], study, mark
    )


def _marked(judged: pl.DataFrame, study: Study, mark: PassMark) -> pl.DataFrame:
    assert study.examiner is not None
    return judged.select(
        "examiner",
        pl.col("examiner").replace_strict(study.examiner.labels, _groups(study)).alias("group"),
        pl.lit(mark.measure.key).alias("measure"),
        pl.lit(mark.at_least, pl.Float64).alias("at_least"),
        pl.lit(mark.at_most, pl.Float64).alias("at_most"),
        pl.exclude("examiner"),
    )


def _groups(study: Study) -> pl.Series:
    """Each person's group, or their groups joined by " + "."""
    assert study.examiner is not None
    pairs = pl.DataFrame({"person": study.examiner.codes, "code": study.group.codes}).unique().sort(pl.all())
    named = pairs.with_columns(group=labels_of(study.group, pairs["code"].to_numpy()))
    return named.group_by("person", maintain_order=True).agg(pl.col("group").str.join(" + "))["group"]

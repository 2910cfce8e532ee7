"""What a researcher asks: how well each group did, and what made a difference."""

from collections.abc import Iterator, Mapping

import polars as pl

from peritus.analyses.measures.differences.findings import Row, open_to_non_response, turned, with_limits
from peritus.analyses.measures.view.scored import CELL, Scored
from peritus.analyses.pool.estimation.wording import ERRORS, TYPICAL, error_to_judge_by
from peritus.analyses.report.answers.fitting import Draft, sentences
from peritus.analyses.report.people import group_scores
from peritus.phrases import counted, listed, number, p_is
from peritus.result import Result
from peritus.study import Term

Parts = Mapping[str, Result]
MOST_LISTED = 4
_MEANS = {"auc": " (0.5 is guessing, 1 is perfect)"}


def scores(parts: Parts) -> Iterator[Draft]:
    if "measures" not in parts:
        return
    scored = Scored(parts["measures"])
    measure, level = scored.measure(scored.headline), scored.result.options["level"]
    rows, form = group_scores(scored).to_dicts(), measure.form
    if not rows:
        return
    name = measure.name + _MEANS.get(measure.key, ", in percentage points," * (measure.limits[1] == 100))
    if len(scored.cells) == 1:
        yield Draft("How well did they do?", f"{name} was {with_limits(rows[0], form, level)}.")
        return
    each = listed([f"{form(row['estimate'])} for {row[CELL]}" for row in rows])
    low, high = sorted((rows[0], rows[-1]), key=lambda row: row["estimate"])
    ends = form(low["estimate"]), form(high["estimate"])
    yield Draft(
        "How well did they do?",
        f"{name} was {each}." * (len(rows) <= MOST_LISTED),
        f"{name} ran from {ends[0]} for {low[CELL]} to {ends[1]} for {high[CELL]}." * (len(rows) > 1),
        f"{measure.name} ran from {ends[0]} to {ends[1]} over {counted(len(rows), 'group')}.",
    )


def differences(parts: Parts) -> Iterator[Draft]:
    if "measures" not in parts or not (scored := Scored(parts["measures"])).has("effects"):
        return
    rows = scored.result.tables["effects"].filter(measure=scored.headline).to_dicts()
    effects: list[Row] = [row | {"of": term} for row, term in zip(rows, scored.design.effects(), strict=True)]
    question, alpha = "What made a difference?", 1 - scored.result.options["level"]
    if not (tested := [row for row in effects if row["p"] is not None]):
        yield Draft(question, "No factor could be tested as a whole." + _pairs(scored, alpha))
        return
    if len(tested) == 1:
        row = tested[0]
        shown = "is beyond chance" if row["p"] < alpha else "could be chance"
        verdict = f"{shown} ({p_is(row['p'])}).{_caveats(tested)}"
        plain = f"The effect of {row['term'].replace(':', ' × ')} {verdict}"
        sized = f"{_size(scored, row, row['of'])}. That {verdict}" if _is_simple(row["of"]) else ""
        yield Draft(question, sized or plain + _pairs(scored, alpha), plain, f"The effect {verdict}")
        return
    # As in the findings, an effect is claimed outright only if it survives the number of effects tested.
    clear = sorted((row for row in tested if row["p_adjusted"] < alpha), key=lambda row: row["p"])
    weaker = [row for row in tested if row["p"] < alpha and row not in clear]
    rest = len(tested) - len(clear) - len(weaker)

    def told(most: int, *, sized: bool = False) -> str:
        def names(rows: list[Row]) -> str:
            terms = [row["term"].replace(":", " × ") for row in rows]
            return listed(terms, most) if most else counted(len(rows), "effect")

        sizes = [f" {_size(scored, row, row['of'])}." for row in clear if sized and _is_simple(row["of"])]
        return (
            (f"Beyond chance: {names(clear)}." if clear else "No effect is clearly beyond chance.")
            + "".join(sizes[:2])
            + f" Only before allowing for the {len(tested)} tests: {names(weaker)}." * bool(weaker)
            + f" Chance could explain the other{f' {rest:,}' * (rest > 1)}."
            * bool(rest and (clear or weaker))
            + _caveats(clear + weaker or tested)
        )

    yield Draft(question, told(4, sized=True), told(4), told(0))


def _is_simple(term: Term) -> bool:
    return term.df == 1 and len(term.compared) == 1


def _size(scored: Scored, row: Row, term: Term) -> str:
    measure = scored.measure(scored.headline)
    ((at, levels),) = term.compared.items()
    first, second = (scored.design.factors[at].named(each) for each in levels)
    if row["estimate"] < 0:
        row, first, second = turned(row), second, first
    size = with_limits(row, measure.difference, scored.result.options["level"])
    if abs(row["estimate"]) < 1e-12:
        return f"{first} and {second} differed by {size}"
    return f"{measure.name} was higher for {first} than for {second} by {size}"


def _pairs(scored: Scored, alpha: float) -> str:
    rows = scored["contrasts"].filter(measure=scored.headline).drop_nulls("p_adjusted")
    clear = len(rows.filter(pl.col("p_adjusted") < alpha))
    return f" Of {counted(len(rows), 'comparison')}, {clear or 'none'} showed a clear difference." * bool(
        len(rows)
    )


def _caveats(rows: list[Row]) -> str:
    """What, apart from chance, the findings say could lie behind these effects."""
    allowed = all(row["plain_p"] is not None for row in rows if row["differed_at_start"])
    start = f" People differed at the start, which the test {'allows' if allowed else 'does not allow'} for."
    lost = max(row["left_out"] or 0 for row in rows)
    unanswered = any(row["lower"] is not None and open_to_non_response(row) for row in rows)
    return (
        start * any(row["differed_at_start"] for row in rows)
        + " Unanswered trials could change that." * unanswered
        + f" That leaves out {counted(lost, 'examiner')} with a score missing." * bool(lost)
    )


def algorithms(parts: Parts) -> Iterator[Draft]:
    if "measures" not in parts or not (scored := Scored(parts["measures"])).has("algorithm_differences"):
        return
    tables, level = scored.result.tables, scored.result.options["level"]
    names = pl.col("second").is_in(tables["algorithms"]["algorithm"].implode())
    tests = tables["contrasts"].filter(names, contrast="group", measure="auc")
    rows = scored["algorithm_differences"]
    rows = rows.with_columns(clear=tests["p_adjusted"].head(len(rows)) < 1 - level).drop_nulls("estimate")
    if rows.is_empty():
        return
    theirs, its = (len(rows.filter("clear", side * pl.col("estimate") > 0)) for side in (1, -1))
    few = any(each.code == "algorithm_few_steps" for each in scored.result.cautions)
    unfair = " AUC understates examiners who have few responses to choose from." * bool(its and few)
    if len(rows) > 1:
        told = (
            f"In {len(rows):,} comparisons of AUC, an algorithm was clearly better in {its:,} and the "
            f"examiners in {theirs:,}."
        )
        yield Draft("Is an algorithm better?", told + unfair)
        return
    row = rows.row(0, named=True)
    verdict = "Yes" if its else "No, the examiners were" if theirs else "The study cannot tell"
    size = with_limits(row | {"estimate": round(row["estimate"], 12)}, number, level)
    told = (
        f"On the same trials, AUC was {number(row['examiners_auc'])} for the examiners and "
        f"{number(row['algorithm_auc'])} for {row['algorithm']}: a difference of {size}."
    )
    yield Draft("Is the algorithm better?", f"{verdict}. {told}{unfair}", f"{verdict}, in AUC.{unfair}")


def explained(parts: Parts) -> Iterator[Draft]:
    if "explain" in parts and parts["explain"].findings:
        yield Draft("What does the model add?", parts["explain"].findings[0], "See the findings below.")


def estimates(parts: Parts) -> Iterator[Draft]:
    if "measures" in parts and (scored := Scored(parts["measures"])).has("constant_guess"):
        rows, form = scored["constant_guess"].filter(rule="best"), scored.measure("absolute_error").form
        if len(rows := rows.drop_nulls("estimate")) and scored["examiners"]["examiner"].is_unique().all():
            better, everyone = rows.select(pl.sum("examiners_better", "examiners")).row(0)
            yield Draft(
                "Did they beat a guess?",
                f"{better:,} of {counted(everyone, 'examiner')} did better than answering "
                f"{form(rows['guess'][0])} to everything.",
            )
    if "pool" in parts and "measures" in parts and len(known := parts["pool"].tables["accuracy"]):
        pooled, top = parts["pool"].tables, scored.top
        column = error_to_judge_by(set(pooled["headline"]["truth"].drop_nulls()) <= {0, top})
        errors = dict(pooled["groups"].filter(pl.col("group").is_null())["method", column].rows())
        form, method = scored.measure("absolute_error").form, pooled["headline"]["method"][0]
        if errors.get(method) is not None:
            yield Draft(
                "Does pooling help?",
                f"On {counted(known['items'][0], 'known item')} the pooled estimate's {ERRORS[column]} is "
                f"{form(errors[method])}, against {form(errors[TYPICAL])} for the median examiner.",
            )
    if "calibrate" in parts and "calibration_share" in parts["calibrate"].tables["examiners"].columns:
        yield Draft("Is the error steady or random?", sentences(parts["calibrate"].findings[0])[0])

"""What a researcher asks: how well each group did, and what made a difference."""

from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from peritus.analyses.measures.common import Row
from peritus.analyses.measures.differences.drop_outs import DROP_OUTS
from peritus.analyses.measures.differences.findings import open_to_non_response, turned, with_limits
from peritus.analyses.measures.view.scored import CELL, Scored
from peritus.analyses.pool.estimation.wording import ERRORS, TYPICAL, error_to_judge_by
from peritus.analyses.report.answers.fitting import Draft, Parts, sentences, words
from peritus.analyses.report.people import group_scores
from peritus.analyses.report.reconciling import extrapolation, name_of, tests_of_measures, tests_of_model
from peritus.phrases import counted, listed, number, p_is
from peritus.result import Result
from peritus.study import Term

MOST_LISTED, MOST_PAIRS = 4, 6
_MOST_WORDS_OF_MODEL = 40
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
    tested = sorted((row for row in effects if row["p"] is not None), key=lambda row: row["p"])
    question, alpha = "What made a difference?", 1 - scored.result.options["level"]
    if not tested:
        yield Draft(
            question, *(f"No factor could be tested as a whole.{each}" for each in _pairs(scored, alpha))
        )
    elif len(tested) == 1:
        yield Draft(question, *_one_effect(scored, tested[0], alpha))
    else:
        yield Draft(question, *_several_effects(scored, tested, alpha))


def _one_effect(scored: Scored, row: Row, alpha: float) -> list[str]:
    shown = "is beyond chance" if row["p"] < alpha else "could be chance"
    verdict = f"{shown} ({p_is(row['p'])}).{_caveats(scored, [row])}"
    plain = f"The effect of {name_of(row)} {verdict}"
    if _is_simple(row["of"]):
        return [f"{_size(scored, row)} That {verdict}", plain, f"The effect {verdict}"]
    return [*(plain + each for each in _pairs(scored, alpha)), plain, f"The effect {verdict}"]


def _several_effects(scored: Scored, tested: list[Row], alpha: float) -> list[str]:
    """An interaction leads, and no size is given for a main effect that it qualifies.

    As in the findings, an effect is claimed outright only if it survives the number of effects tested.
    """
    clear = [row for row in tested if row["p_adjusted"] < alpha]
    weaker = [row for row in tested if row["p"] < alpha and row not in clear]
    rest = [row for row in tested if row["p"] >= alpha]
    lead = next((row for row in clear + weaker if row["in_words"]), None)
    qualified = lead["of"].compared.keys() if lead else set()
    sizes = [
        _size(scored, row)
        for row in clear
        if _is_simple(row["of"]) and qualified.isdisjoint(row["of"].compared)
    ]
    sizes = [lead["in_words"], *sizes] if lead else sizes

    def told(most_sized: int, most_named: int, *, with_rest: bool = False) -> str:
        def names(rows: list[Row]) -> str:
            return (
                listed(list(map(name_of, rows)), most_named) if most_named else counted(len(rows), "effect")
            )

        return (
            "".join(f"{each} " for each in sizes[:most_sized])
            + (f"Beyond chance: {names(clear)}." if clear else "No effect is clearly beyond chance.")
            + f" Only before allowing for the {len(tested)} tests: {names(weaker)}." * bool(weaker)
            + f" Could be chance: {names(rest)}." * bool(with_rest and rest and (clear or weaker))
            + _caveats(scored, clear + weaker or tested)
        )

    return [told(2, 4, with_rest=len(rest) <= 2), told(2, 4), told(1, 4), told(1, 0), told(0, 4), told(0, 0)]


def drop_outs(parts: Parts) -> Iterator[Draft]:
    if "measures" in parts and (caution := _drop_outs(parts["measures"])):
        who, why, *_ = sentences(caution)
        yield Draft("Who is missing?", f"{who} {why}", f"{who} So the averages do not show the change.")


def _drop_outs(measures: Result) -> str | None:
    return next((each.message for each in measures.cautions if each.code == DROP_OUTS), None)


def _is_simple(term: Term) -> bool:
    return term.df == 1 and len(term.compared) == 1


def _size(scored: Scored, row: Row) -> str:
    measure = scored.measure(scored.headline)
    ((at, levels),) = row["of"].compared.items()
    first, second = (scored.design.factors[at].named(each) for each in levels)
    if row["estimate"] < 0:
        row, first, second = turned(row), second, first
    size = with_limits(row, measure.difference, scored.result.options["level"])
    if abs(row["estimate"]) < 1e-12:
        return f"{first} and {second} differed by {size}."
    return f"{measure.name} was higher for {first} than for {second} by {size}."


def _pairs(scored: Scored, alpha: float) -> list[str]:
    """The clear differences between two cells: by name if they are few and of one factor, then counted."""
    rows = scored["contrasts"].filter(measure=scored.headline).drop_nulls("p_adjusted")
    clear = rows.filter(pl.col("p_adjusted") < alpha).sort("p")
    count = f" Of {counted(len(rows), 'comparison')}, {len(clear) or 'none'} showed a clear difference."
    if not 0 < len(clear) <= MOST_PAIRS or len(scored.design.varying) > 1:
        return [count * bool(len(rows))]
    named, below = scored.design.factors[scored.design.varying[0]].named, defaultdict(list)
    for first, second, estimate in clear["first", "second", "estimate"].rows():
        high, low = (first, second) if estimate > 0 else (second, first)
        below[named(high)].append(named(low))
    pairs = ", and ".join(f"for {high} than for {listed(lows)}" for high, lows in below.items())
    return [f" {scored.measure(scored.headline).name} was clearly higher {pairs}.", count]


def _caveats(scored: Scored, rows: list[Row]) -> str:
    """What, apart from chance, the findings say could lie behind these effects."""
    unequal = [row for row in rows if row["differed_at_start"]]
    allowed = all(row["plain_p"] is not None for row in unequal)
    lost = 0 if _drop_outs(scored.result) else max(row["left_out"] or 0 for row in rows)
    unanswered = any(row["lower"] is not None and open_to_non_response(row) for row in rows)
    return (
        f" The test {'allows' if allowed else 'does not allow'} for unequal first scores." * bool(unequal)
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
    """The terms that only the model finds, and those that only the model does not."""
    if "explain" not in parts:
        return
    question, model = "What does the model add?", parts["explain"]
    if not (own := tests_of_model(model)):
        yield Draft(question, *model.findings[:1], "See the findings below.")
        return
    alpha, seen = 1 - model.options["level"], tests_of_measures(parts)
    claimed = {key for key, row in seen.items() if row["p_adjusted"] < alpha}
    new = [row for key, row in own.items() if row["p"] < alpha and key not in claimed]
    lost = [row for key, row in own.items() if key in seen and seen[key]["p"] < alpha <= row["p"]]
    scale = "d′" if next(iter(own.values()))["on"] == "discrimination" else "absolute error"

    opening = f"In {scale}, it finds no {'further ' * bool(claimed)}effect."
    names = list(map(name_of, new))
    missed = f" It shows no effect of {listed(list(map(name_of, lost)), MOST_LISTED)}"
    missed += ", but has to extrapolate." if any(extrapolation(model, row) for row in lost) else "."

    def told(terms: list[str]) -> str:
        unadjusted = ", with p not adjusted" * (len(own) > 1)
        found = f"In {scale}{unadjusted}, it {'also ' * bool(claimed)}finds {listed(terms, MOST_LISTED)}."
        return (found if new else opening) + missed * bool(lost)

    with_p = [f"{name} ({p_is(row['p'])})" for name, row in zip(names, new, strict=True)]
    # The last wording is given room before other answers are told in full, so it is vague only if it must be.
    too_long = words(told(names)) > _MOST_WORDS_OF_MODEL
    yield Draft(question, told(with_p), told(names), "See the findings below." * too_long)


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

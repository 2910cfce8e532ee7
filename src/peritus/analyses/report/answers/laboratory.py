"""What a quality manager asks: who meets the mark, who is slipping, and what errors were made."""

from collections.abc import Iterator

import polars as pl
from scipy.special import bdtrc

from peritus.analyses.errors.headline import NAMES
from peritus.analyses.errors.view.counted import Counted
from peritus.analyses.measures.view.scored import CELL, Scored
from peritus.analyses.report.answers.fitting import Draft, Parts, sentences
from peritus.analyses.report.answers.researcher import scores
from peritus.analyses.report.people import (
    MOST_NAMES,
    answers_by_examiner,
    errors_by,
    judged,
    names_or_count,
    person,
    scoring_rule,
)
from peritus.analyses.track.tables import DECLINED, IMPROVED, LARGE_ERROR
from peritus.analyses.track.view import Followed
from peritus.analyses.track.wording import Wording, absent
from peritus.analyses.verdicts.marks import PassMark, trials_to_meet
from peritus.analyses.verdicts.wording import CANNOT_TELL, FALLS_SHORT, MEETS, POOLED, SPANS, WITHHELD
from peritus.mentions import add
from peritus.phrases import counted, listed

_FAR_OUT = 1.5
"""Times the median examiner's error."""
_VERDICTS = {
    MEETS: "Meeting it",
    FALLS_SHORT: "Falling short",
    CANNOT_TELL: "Cannot tell (neither pass nor fail)",
    WITHHELD: "Withheld, for a doubt about their answers",
}


def verdicts(parts: Parts) -> Iterator[Draft]:
    if (people := judged(parts)) is None or people.mark is None:
        return
    rows = people.rows.sort("examiner")
    those = {verdict: rows.filter(verdict=verdict)["examiner"] for verdict in _VERDICTS}
    pooled = any(each.code == POOLED for part in parts.values() for each in part.cautions)
    full = brief = " That is on all rounds together, and not their standing now." * pooled
    if track := parts.get("track"):
        everyone = track.tables["examiners"]
        missed = absent(everyone.filter("current"), track.tables["rounds"])
        gone = len(everyone) - len(rows)
        left = f" That omits {gone:,}, absent from the last two rounds." * bool(gone)
        full, brief = missed + left, " Some missed the latest round." * bool(missed) + left
    rule = f" {scoring_rule(parts, people.measure.key)}".rstrip()
    short, length = _too_short(parts, people.mark, rows)

    def told(most: int, rule: str, notes: str) -> str:
        each = (
            f" {words}: {names_or_count(those[verdict], most) if len(those[verdict]) else 'nobody'}."
            for verdict, words in _VERDICTS.items()
            if len(those[verdict]) or verdict in (MEETS, FALLS_SHORT)
        )
        return f"The mark is {people.mark}.{rule}{''.join(each)}{notes}"

    yield Draft(
        f"Who meets the mark{' now' * ('track' in parts)}?",
        *(told(most, rule, short + length + full) for most in MOST_NAMES[:-1]),
        told(0, rule, short + brief),
        told(0, "", brief),
    )


def _too_short(parts: Parts, mark: PassMark, rows: pl.DataFrame) -> tuple[str, str]:
    """Why nobody meets the mark though some scored past it, and how long a test would do."""
    least, past = mark.at_least, pl.col("estimate").is_between(*mark.span, closed="none")
    if MEETS in rows["verdict"] or rows.filter(past, reason=SPANS).is_empty():
        return "", ""
    if "track" in parts and len(parts["track"].tables["rounds"]) > 1:
        return " The record is too short to show a pass at these scores.", ""
    short = " The test is too short to show a pass at these scores."
    if least is None or mark.measure.key != "proportion_correct":
        return short, ""
    level, halfway = next(iter(parts.values())).options["level"], (1 + least) / 2
    perfect, good = (trials_to_meet(least, score, level) for score in (1, halfway))
    return short, f" That takes {perfect:,} pairs if all are right, or {good:,} at {100 * halfway:.10g}%."


def standing(parts: Parts) -> Iterator[Draft]:
    """The verdicts; or, with no mark, the range of the scores."""
    yield from verdicts(parts)
    if (people := judged(parts)) is None or people.mark is not None:
        return
    known = people.rows.drop_nulls("estimate")
    if len(whole := known.remove("few")):
        low, high = map(people.measure.form, whole["estimate"].sort()[[0, -1]])
        scores = f"ran from {low} to {high}" if low != high else f"was {low}"
        scores += ", taking each condition apart" * people.by_cell
        opening = f"No pass mark was set: {add('pass_mark')}."
        few = known.filter("few")["examiner"].unique(maintain_order=True)

        def told(most: int) -> str:
            without = f", without {names_or_count(few, most)}, who answered few trials" * bool(len(few))
            return f"{opening} Examiners' {people.measure.in_text} {scores}{without}."

        rule = scoring_rule(parts, people.measure.key)
        yield Draft("Who meets the mark?", f"{told(4)} {rule}".strip(), told(0))


def changes(parts: Parts) -> Iterator[Draft]:
    if "track" not in parts:
        return
    followed = Followed(parts["track"])
    people, form = followed.tables["examiners"].sort("examiner"), followed.measure.form
    worse, better = (people.filter(change=change) for change in (DECLINED, IMPROVED))

    def told(most: int, *, sized: bool = False) -> str:
        who = names_or_count(worse["examiner"], most)
        if sized:
            rows = worse["examiner", "before", "estimate"].rows()
            who = listed([f"{name} (from about {form(was)} to {form(now)})" for name, was, now in rows])
        declined = f"Declined: {who}." if len(worse) else "Nobody is shown to have declined."
        return declined + f" Improved: {names_or_count(better['examiner'], most)}." * bool(len(better))

    if people["p"].is_not_null().any():
        yield Draft("Is anyone slipping?", told(8, sized=len(worse) <= 2), *map(told, MOST_NAMES[1:]))
    for row in followed.tables["training"].to_dicts():
        finding = Wording(followed.measure, None, followed.result.options["level"]).training(row)
        yield Draft("Did training help?", sentences(finding)[0].partition(":")[0].removesuffix(".") + ".")


def errors_made(parts: Parts) -> Iterator[Draft]:
    question, rounds = "What errors were made?", parts["track"].tables["rounds"] if "track" in parts else ()
    over, undecided = f" over {len(rounds):,} rounds" * (len(rounds) > 1), ""
    own = parts["measures"].tables["examiners"] if "measures" in parts else pl.DataFrame()
    if "errors" in parts:
        counts = Counted(parts["errors"])
        told, undecided = _in_all(counts, over)
        decided = pl.sum_horizontal(f"{error}_n" for error in NAMES)
        tally = errors_by(counts, "examiner").with_columns(trials=decided)
    elif "track" in parts:
        errors, tally = parts["track"].tables["errors"], parts["track"].tables["examiners"]
        far = f", each an estimate off by over {LARGE_ERROR} times the mean error"
        told = f"{len(errors):,}{over}{far * errors['error'].dtype.is_numeric()}."
    elif "misses" in own.columns and len(own):
        wrong = own.select(pl.sum("false_alarms", "misses")).row(0)
        told = listed([counted(count, name) for count, name in zip(wrong, NAMES.values(), strict=True)]) + "."
        tally = answers_by_examiner(parts["measures"])
        tally = tally.with_columns(errors="wrong", trials=pl.col("right") + pl.col("wrong"))
    else:
        for each in scores(parts) if "absolute_error" in own.columns else ():
            yield Draft(question, each.wordings[0] + _far_out(Scored(parts["measures"])), *each.wordings)
        return
    yield Draft(question, told + _erring_most(parts, tally) + undecided, told + undecided, told)


def _in_all(counts: Counted, over: str) -> tuple[str, str]:
    """A sentence on the errors, and one on the inconclusives."""
    rates = counts.table("rates").filter(pl.col("n").ne_missing(0), strength="any", inconclusives="dropped")
    sums = rates.group_by("error", maintain_order=True).agg(pl.sum("k", "n"))
    made = listed([counted(k, NAMES[error]) for error, k, _ in sums.rows()]) or "None"
    if rates["n"].has_nulls():
        return f"At least {made}; some counts are unknown.", ""
    undecided = float(counts.table("counts").filter(says="inconclusive")["trials"].sum())
    made += ", sure or not," * counts.has_qualified
    return (
        f"{made} in {counted(float(sums['n'].sum()), 'decision')}{over}.",
        f" In all, {counted(undecided, 'other answer was', 'other answers were')} inconclusive."
        * bool(undecided),
    )


def _erring_most(parts: Parts, tally: pl.DataFrame) -> str:
    """Those with more of the `errors` than their share of the `trials` explains, unless they have improved.

    The test is binomial and one-sided, with Bonferroni's allowance for the number of examiners.
    """
    tally = tally.filter(pl.col("trials") > 0)
    if len(tally) < 2:
        return ""
    errors, trials = (tally[name].to_numpy().round().astype(int) for name in ("errors", "trials"))
    p = bdtrc(errors - 1, errors.sum(), trials / trials.sum())
    rows = tally.filter(p < (1 - next(iter(parts.values())).options["level"]) / len(tally))
    if "track" in parts:
        improved = parts["track"].tables["examiners"].filter(change=IMPROVED)
        rows = rows.join(improved, "examiner", "anti")
    rows = rows.sort("errors", "examiner", descending=[True, False])
    each = [f"{person(name)} ({count:,.0f})" for name, count in rows["examiner", "errors"].rows()]
    return f" Standing out for errors: {listed(each, 4)}." * bool(each)


def _far_out(scored: Scored) -> str:
    """Those whose whole interval is well above the median examiner's error, and which way they lean."""
    own, form = scored["examiners"], scored.measure("absolute_error").form
    if own["examiner"].is_duplicated().any():
        return ""
    error = pl.col("absolute_error")
    rows = own.filter(pl.col("absolute_error_lower") > _FAR_OUT * error.median().over(CELL))
    each = [
        f"{person(name)} ({form(size)}"
        + f", {'over' if bias > 0 else 'under'}estimating by {form(abs(bias))} on average"
        * (abs(bias) > size / 2)
        + ")"
        for name, size, bias in rows.sort(error, descending=True)["examiner", "absolute_error", "bias"].rows()
    ]
    return f" Standing out for error: {listed(each, 3)}." * bool(each)

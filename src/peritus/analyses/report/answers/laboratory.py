"""What a quality manager asks: who meets the mark, who is slipping, and what errors were made."""

from collections.abc import Iterator, Mapping

import polars as pl

from peritus.analyses.errors.headline import NAMES
from peritus.analyses.errors.view.counted import Counted
from peritus.analyses.report.answers.fitting import Draft, sentences
from peritus.analyses.report.answers.researcher import scores
from peritus.analyses.report.people import errors_by, judged
from peritus.analyses.track.tables import DECLINED, IMPROVED, LARGE_ERROR
from peritus.analyses.track.view import Followed
from peritus.analyses.track.wording import Wording, absent
from peritus.analyses.verdicts.wording import CANNOT_TELL, FALLS_SHORT, MEETS, POOLED, WITHHELD
from peritus.mentions import add
from peritus.phrases import counted, listed, percent, whole_percent
from peritus.result import Result

Parts = Mapping[str, Result]
_MOST_NAMES = (20, 8, 4, 0)
_VERDICTS = {
    MEETS: "Meeting it",
    FALLS_SHORT: "Falling short",
    CANNOT_TELL: "Cannot tell, which is neither a pass nor a fail",
    WITHHELD: "Withheld, for a doubt about their answers",
}


def _names(names: pl.Series, most: int) -> str:
    """Them all, or else their number. A name such as 4 must not be taken for a count."""
    if not 0 < len(names) <= most:
        return counted(len(names), "examiner")
    who = f"examiner{'s' * (len(names) > 1)} " * (not names.str.contains(r"\p{L}").all())
    return who + listed(names.to_list(), most)


def verdicts(parts: Parts) -> Iterator[Draft]:
    if (people := judged(parts)) is None or people.mark is None:
        return
    rows = people.rows.sort("label")
    those = {verdict: rows.filter(verdict=verdict)["label"] for verdict in _VERDICTS}
    pooled = any(each.code == POOLED for part in parts.values() for each in part.cautions)
    notes = [" That is on all rounds together, and not their standing now." * pooled] * 2
    if track := parts.get("track"):
        everyone = track.tables["examiners"]
        missed = absent(everyone.filter("current"), track.tables["rounds"])
        gone = len(everyone) - len(rows)
        left = f" That omits {gone:,}, absent from the last two rounds." * bool(gone)
        notes = [missed + left, " Some missed the latest round." * bool(missed) + left]

    def told(most: int) -> str:
        each = (
            f" {words}: {_names(those[verdict], most) if len(those[verdict]) else 'nobody'}."
            for verdict, words in _VERDICTS.items()
            if len(those[verdict]) or verdict in (MEETS, FALLS_SHORT)
        )
        return f"The mark is {people.mark}.{''.join(each)}{notes[not most]}"

    yield Draft(f"Who meets the mark{' now' * ('track' in parts)}?", *map(told, _MOST_NAMES))


def standing(parts: Parts) -> Iterator[Draft]:
    """The verdicts; or, with no mark, the range of the scores."""
    yield from verdicts(parts)
    if (people := judged(parts)) and people.mark is None and len(known := people.rows.drop_nulls("estimate")):
        low, high = map(people.measure.form, known["estimate"].sort()[[0, -1]])
        scores = f"ran from {low} to {high}" if low != high else f"was {low}"
        scores += ", taking each condition apart" * people.by_cell
        yield Draft(
            "Who meets the mark?",
            f"None was given: {add('pass_mark')}. Examiners' {people.measure.in_text} {scores}.",
        )


def changes(parts: Parts) -> Iterator[Draft]:
    if "track" not in parts:
        return
    followed = Followed(parts["track"])
    people, form = followed.tables["examiners"].sort("examiner"), followed.measure.form
    worse, better = (people.filter(change=change) for change in (DECLINED, IMPROVED))

    def told(most: int, *, sized: bool = False) -> str:
        who = _names(worse["examiner"], most)
        if sized:
            rows = worse["examiner", "before", "estimate"].rows()
            who = listed([f"{name} (from about {form(was)} to {form(now)})" for name, was, now in rows])
        declined = f"Declined: {who}." if len(worse) else "Nobody is shown to have declined."
        return declined + f" Improved: {_names(better['examiner'], most)}." * bool(len(better))

    if people["p"].is_not_null().any():
        yield Draft("Is anyone slipping?", told(8, sized=len(worse) <= 2), *map(told, _MOST_NAMES[1:]))
    for row in followed.tables["training"].to_dicts():
        finding = Wording(followed.measure, None, followed.result.options["level"]).training(row)
        yield Draft("Did training help?", sentences(finding)[0].partition(":")[0].removesuffix(".") + ".")


def errors_made(parts: Parts) -> Iterator[Draft]:
    question, rounds = "What errors were made?", parts["track"].tables["rounds"] if "track" in parts else ()
    over = f" over {len(rounds):,} rounds" * (len(rounds) > 1)
    own = parts["measures"].tables["examiners"] if "measures" in parts else pl.DataFrame()
    if "errors" in parts:
        counts = Counted(parts["errors"])
        told, tally = _in_all(counts, over), errors_by(counts, "examiner")
    elif "track" in parts:
        errors = parts["track"].tables["errors"]
        far = f", each an estimate off by over {LARGE_ERROR} times the mean error"
        told = f"{len(errors):,}{over}{far * errors['error'].dtype.is_numeric()}."
        tally = errors.group_by("examiner").len("errors")
    elif "misses" in own.columns and len(own):
        wrong = own.select(pl.sum("false_alarms", "misses")).row(0)
        told = listed([counted(count, name) for count, name in zip(wrong, NAMES.values(), strict=True)]) + "."
        tally = own.group_by("examiner").agg(errors=pl.sum("false_alarms") + pl.sum("misses"))
    else:
        yield from (
            Draft(question, *each.wordings) for each in scores(parts) if "absolute_error" in own.columns
        )
        return
    erring = tally.filter(pl.col("errors") > 0).sort("errors", "examiner", descending=[True, False])
    # Of several with as many errors, all are named or none is.
    worst = erring.filter(pl.col("errors").rank("max", descending=True) <= 3)
    who = listed([f"{name} ({count:,.0f})" for name, count in worst["examiner", "errors"].rows()])
    whose = f" {'They' if len(worst) == len(erring) else 'The most'} were by examiner{'s' * (len(worst) > 1)}"
    yield Draft(question, told + f"{whose} {who}." * bool(who), told)


def _in_all(counts: Counted, over: str) -> str:
    rates = counts.table("rates").filter(pl.col("n").ne_missing(0), strength="any", inconclusives="dropped")
    sums = rates.group_by("error", maintain_order=True).agg(pl.sum("k", "n"))
    made = listed([counted(k, NAMES[error]) for error, k, _ in sums.rows()]) or "None"
    if rates["n"].has_nulls():
        return f"At least {made}; some counts are unknown."
    undecided = float(counts.table("counts").filter(says="inconclusive")["trials"].sum())
    made += ", sure or not," * counts.has_qualified
    return (
        f"{made} in {counted(float(sums['n'].sum()), 'decision')}{over}."
        + f" Another {counted(undecided, 'answer was', 'answers were')} inconclusive." * bool(undecided)
    )


def second_examiner(parts: Parts) -> Iterator[Draft]:
    if "teams" not in parts or (trade := parts["teams"].tables["trade"]).is_empty():
        return
    pairs = trade.filter(rule="unanimous", size=2).drop_nulls("estimate")

    def shares(outcomes: Mapping[str, str]) -> str:
        found = {name: pairs.filter(outcome=outcome) for outcome, name in outcomes.items()}
        return listed([_share(rows, name) for name, rows in found.items() if len(rows)])

    caught = shares({f"{error}s_caught": f"{name}s" for error, name in NAMES.items()})
    if caught and (lost := shares({"identifications_lost": "correct same-source conclusions"})):
        yield Draft("What would a second examiner catch?", f"{caught}, at the cost of {lost}.")


def _share(rows: pl.DataFrame, name: str) -> str:
    """With its lower limit where it rests on so few errors that the estimate alone would mislead."""
    ends = " to ".join(dict.fromkeys(map(whole_percent, rows["estimate"].sort()[[0, -1]])))
    least = rows["lower"][0] if len(rows) == 1 else None
    unsure = least is not None and rows["estimate"][0] - least > 0.2
    return f"{ends} of {name}" + f" (perhaps only {whole_percent(least)})" * unsure


def agreement(parts: Parts) -> Iterator[Draft]:
    if "teams" not in parts or (table := parts["teams"].tables["agreement"]).is_empty():
        return
    agreed, opposed = (table.filter(measure=each) for each in table["measure"][[0, 2]])
    shares = " to ".join(dict.fromkeys(map(percent, agreed["estimate"].sort()[[0, -1]])))
    if len(agreed) == 1:
        level = f"{100 * parts['teams'].options['level']:g}%"
        shares += f" ({level} interval {percent(agreed['lower'][0])} to {percent(agreed['upper'][0])})"
    against = counted(items, "item") if (items := float(opposed["items_affected"].sum())) else "no item"
    yield Draft(
        "How often do two examiners agree?",
        f"{shares} of the time, on {counted(float(agreed['items'].sum()), 'item')} with no known truth. On "
        f"{against} did one say same source and another different source. Agreement gives no error rate: "
        "both may be wrong.",
    )
    people = parts["teams"].tables["examiners"]
    if len(names := people.filter("stands_out")["examiner"].unique(maintain_order=True)):
        told = (
            "Colleagues disagreed with {} more often than chance explains. That does not say who was right."
        )
        yield Draft("Does anyone stand out?", *(told.format(_names(names, most)) for most in _MOST_NAMES))
    elif nobody := [each for each in parts["teams"].findings if each.startswith("Nobody was disagreed")]:
        yield Draft("Does anyone stand out?", sentences(nobody[0])[0])

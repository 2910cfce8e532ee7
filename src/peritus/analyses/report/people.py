"""The groups and people of a report, as its first page and its figure both tell of them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import polars as pl

from peritus.analyses.errors.headline import NAMES
from peritus.analyses.errors.view.counted import Counted
from peritus.analyses.measures.view.scored import CELL, Scored
from peritus.analyses.track.view import Followed
from peritus.analyses.verdicts import mark_of
from peritus.analyses.verdicts.marks import PassMark
from peritus.analyses.verdicts.scores import inconclusives_in
from peritus.comparison.measures import MEASURES
from peritus.measure import Measure
from peritus.phrases import counted, listed
from peritus.reading.options import NONE
from peritus.render.columns import out_of, shown
from peritus.render.view import Table
from peritus.result import Result
from peritus.study import Scale

LIMITS = ("estimate", "lower", "upper")
MOST_OF_A_TEST = 0.75
"""Someone who answered less of it than this is pointed out."""
MOST_ROUNDS_SHOWN = 8
MOST_NAMES = (20, 8, 4, 0)
"""How many people an answer names, from its fullest wording to its shortest."""


@dataclass(frozen=True)
class Judged:
    rows: pl.DataFrame
    """Each `label` with its `LIMITS`, `verdict` and `reason`, and whether they answered `few` trials."""
    measure: Measure
    mark: PassMark | None
    by_cell: bool = False
    """Whether an examiner has a row for each of their cells."""


def judged(parts: Mapping[str, Result]) -> Judged | None:
    """The standings where there are rounds; else the verdicts; else each examiner's plain score."""
    if "track" in parts:
        followed = Followed(parts["track"])
        rows = followed.people.filter("current").with_columns(verdict="standing", label="examiner")
        # A newcomer has fewer trials than the rest, and has not left any out.
        return Judged(_noting_few(rows, "rounds"), followed.measure, followed.pass_mark)
    for part in parts.values():
        if mark := mark_of(part):
            rows = part.tables["verdicts"].with_columns(label="examiner")
            return Judged(_noting_few(rows, "group"), mark.measure, mark)
    if "measures" not in parts or not (scored := Scored(parts["measures"])).has("examiners"):
        return None
    own = scored["examiners"]
    key = "proportion_correct" if "proportion_correct" in own.columns else scored.headline
    by_cell = own["examiner"].is_duplicated().any()
    label = pl.format("{}, {}", "examiner", CELL) if by_cell else pl.col("examiner")
    limits = {"estimate": key, "lower": f"{key}_lower", "upper": f"{key}_upper"}
    rows = own.select("examiner", "trials", CELL, **limits, label=label, verdict=None, reason=None)
    return Judged(_noting_few(rows, CELL), scored.measure(key), None, by_cell)


def _noting_few(rows: pl.DataFrame, alike: str) -> pl.DataFrame:
    """A score on part of a test must not pass for one on all of it, so its label gives its trials."""
    few = pl.col("trials") < MOST_OF_A_TEST * pl.col("trials").quantile(0.5, "higher").over(alike)
    noted = pl.format(
        "{} ({} {})", "label", "trials", pl.when(trials=1).then(pl.lit("trial")).otherwise(pl.lit("trials"))
    )
    label = pl.when(few).then(noted).otherwise("label")
    return rows.select("examiner", *LIMITS, "verdict", "reason", label=label, few=few.fill_null(False))


def person(name: str) -> str:
    """A name such as 4 must not be taken for a count."""
    return name if any(map(str.isalpha, name)) else f"examiner {name}"


def names_or_count(names: pl.Series, most: int) -> str:
    """Them all, or else their number. A name such as 4 must not be taken for a count."""
    if not 0 < len(names) <= most:
        return counted(len(names), "examiner")
    who = f"examiner{'s' * (len(names) > 1)} " * (not names.str.contains(r"\p{L}").all())
    return who + listed(names.to_list(), most)


def scoring_rule(parts: Mapping[str, Result], key: str) -> str:
    """How a measure scored the inconclusives, if there were any."""
    scorer = parts.get("measures") or parts.get("track")
    if scorer is None or not isinstance(scorer.scale, Scale) or key not in MEASURES:
        return ""
    treatment = scorer.options["inconclusives"]
    if scorer.analysis == "measures":
        return inconclusives_in(key, treatment) * Scored(scorer).has("inconclusives")
    return inconclusives_in(key, treatment) * (0 in scorer.scale.sides or treatment != "half")


def group_scores(scored: Scored) -> pl.DataFrame:
    """Each cell's headline score, the best first. A lone examiner has their own interval."""
    key = scored.headline
    rows = scored["groups"].filter(measure=key)
    if len(own := scored.result.tables["examiners"]) == 1 == len(rows):
        rows = rows.with_columns(lower=own[f"{key}_lower"], upper=own[f"{key}_upper"])
    best_first = not scored.measure(key).lower_is_better
    return rows.drop_nulls("estimate").sort("estimate", descending=best_first, maintain_order=True)


def errors_by(counts: Counted, source: str) -> pl.DataFrame:
    """Each examiner's or item's errors in all cells together, the most first."""
    table = counts.table(f"{source}s").filter(strength="any")
    sums = {
        f"{error}_{count}": pl.col(count).filter(error=error).sum() for error in NAMES for count in ("k", "n")
    }
    rows = table.group_by(source).agg(errors=pl.sum("k"), **sums)
    return rows.sort("errors", source, descending=[True, False])


def answers_by_examiner(measures: Result) -> pl.DataFrame:
    """Each examiner's answers in all cells together, and their proportion correct as `score`."""
    trials = pl.col("trials")
    return (
        measures.tables["examiners"]
        .group_by("examiner", maintain_order=True)
        .agg(
            right=pl.sum("hits") + pl.sum("correct_rejections"),
            inconclusive=pl.sum("inconclusive_same") + pl.sum("inconclusive_different"),
            wrong=pl.sum("misses") + pl.sum("false_alarms"),
            score=((pl.col("proportion_correct") * trials).sum() / trials.sum()).fill_nan(None),
        )
    )


def laboratory_tables(part: Result) -> Iterator[Table]:
    """What a laboratory is shown of each person, beyond an analysis's own tables."""
    if part.analysis == "errors":
        yield from _error_tables(part)
    elif part.analysis == "track" and len(part.tables["rounds"]) > 1:
        followed = Followed(part)
        caption = f"{followed.measure.name} in the latest rounds, with no allowance for their difficulty."
        yield Table("Each examiner's own scores", caption, partial(_as_scored, followed), name="as_scored")
    elif part.analysis == "measures" and "hits" in part.tables["examiners"].columns:
        rule = scoring_rule({"measures": part}, "proportion_correct")
        rounds = part.reading is not None and part.reading.options.get("round", NONE) != NONE
        basis = "all rounds together, which is not their standing now" if rounds else "all their trials"
        caption = f"On {basis}. The lowest score is first. {rule}".strip()
        yield Table("Each examiner's answers", caption, partial(_answers, part), name="answers_given")


def _answers(measures: Result) -> pl.DataFrame:
    score = MEASURES["proportion_correct"]
    rows = answers_by_examiner(measures).sort("score", maintain_order=True)
    counts = pl.exclude("score").name.map(str.capitalize)
    return rows.select(counts, shown("score", score.form).alias(score.name))


def _as_scored(followed: Followed) -> pl.DataFrame:
    places = {name: str(at) for at, name in enumerate(followed.rounds[-MOST_ROUNDS_SHOWN:])}
    history = followed.tables["history"].filter(pl.col("round").is_in(list(places)))
    wide = history.with_columns(pl.col("round").replace(places)).pivot(
        "round", index="examiner", values="score"
    )
    rows = followed.people.select("examiner").join(wide, "examiner", maintain_order="left")
    scores = (shown(at, followed.measure.form).alias(name) for name, at in places.items())
    return rows.select(pl.col("examiner").alias("Examiner"), *scores)


def _error_tables(errors: Result) -> Iterator[Table]:
    """Who erred and on what, without a row for each round or group."""
    counts = Counted(errors)

    def rows(source: str) -> pl.DataFrame:
        table = errors_by(counts, source)
        shares = (
            pl.when(pl.col(f"{error}_n") > 0)
            .then(out_of(f"{error}_k", f"{error}_n"))
            .alias(f"{name.capitalize()}s")
            for error, name in NAMES.items()
        )
        table = table.filter(pl.col("errors") > 0) if source == "item" else table
        return table.select(pl.col(source).alias(source.capitalize()), *shares)

    caption = (
        "Out of the comparisons that were decided, with the most errors first. A false positive says same "
        "source of a different-source pair, and a false negative the reverse."
    )
    yield Table("The errors of each examiner", caption, partial(rows, "examiner"), True, name="who_erred")
    caption = "Out of all the examiners who decided the item. Check the truth of one on which many erred."
    yield Table("The items with errors", caption, partial(rows, "item"), True, name="where_they_erred")

"""Algorithms' scores, joined on item. They stay out of the trials' table, so that nothing else can change."""

from dataclasses import replace

import numpy as np
import polars as pl

from peritus.arrays import Floats, Ints
from peritus.mentions import COLUMN, FILE, add, command, option
from peritus.phrases import counted
from peritus.problems import InputError, refusal
from peritus.reading.described import PREFIX
from peritus.reading.doubts import OF_ALGORITHMS, Draft, settle
from peritus.reading.meaning.scores import Columns, columns_in, scores_in
from peritus.reading.options import FileOptions
from peritus.reading.spelling import fold, letters, quoted, quoted_list
from peritus.reading.tables.combinations import combine, varies_within
from peritus.reading.tables.joining import Joining, check_join, join, joining
from peritus.reading.tables.numbers import with_infinities
from peritus.reading.tables.table import Table
from peritus.study import ComparisonStudy, Study
from peritus.study.trials import TRUTHS

_KEPT_AS = {"score": "score", "probability": "probability", "ratio": "log10", "log10": "log10"}
_IN_WORDS = {
    "score": "scores",
    "probability": "probabilities",
    "ratio": "likelihood ratios",
    "log10": "likelihood ratios in base-10 logarithms",
}
_TRUTH, _SCORES = "the truth", "the scores"


def with_algorithms(study: Study, table: Table, other: Table | None, options: FileOptions) -> Study:
    """With the scores in the `other` table, or else those that `to_frame` wrote. A row is a trial."""
    if other is None and options.algorithm_scale:
        raise refusal(
            "algorithm_scale", f"describes a file of scores. {add('algorithm', FILE, opening=True)}"
        )
    scale, scores = (options.algorithm_scale or "score", {}) if other is not None else _carried(table)
    if other is None and not scores:
        return study
    source = study.reading.source
    if not isinstance(study, ComparisonStudy):
        raise refusal("algorithm", f"is for comparisons, but {source} was read as a study of estimates.")
    if study.item is None:
        raise InputError(
            f"An algorithm is compared with examiners item by item, but no column of {source} is known to "
            f"name the items. {add('item', COLUMN, opening=True)}",
            option="item",
        )
    table = replace(table, reading=study.reading)
    if other is not None:
        scores, notes = _joined(study, table, other, scale)
        table = table.noted(*notes)
    taken = {fold(label) for label in (*study.group.labels, *study.design.names)}
    if clash := [name for name in scores if fold(name) in taken]:
        raise refusal(
            "algorithm", f"has a column {quoted(clash[0])}, which is the name of a group too. Rename it."
        )
    table = table.noted(*_notes(study, scores, scale))
    study = replace(study, reading=table.reading, algorithms=scores, algorithm_scale=_KEPT_AS[scale])
    return replace(study, reading=settle(Draft(table, {}, options, study), OF_ALGORITHMS))


def score_columns(study: Study) -> list[pl.Series]:
    """For a frame that describes itself: `peritus_log10:NAME` holds an algorithm's ratios."""
    if not isinstance(study, ComparisonStudy):
        return []
    return [
        pl.Series(f"{PREFIX}{study.algorithm_scale}:{name}", scores, nan_to_null=True)
        for name, scores in study.algorithms.items()
    ]


def _carried(table: Table) -> tuple[str, dict[str, Floats]]:
    found: dict[str, dict[str, Floats]] = {}
    for header in table.cells.columns:
        scale, _, name = header.removeprefix(PREFIX).partition(":")
        if header.startswith(PREFIX) and name and scale in _KEPT_AS.values():
            column = table.column(header)
            found.setdefault(scale, {})[name] = with_infinities(column, ()).value[column.codes]
    if len(found) > 1:
        raise InputError(
            f"{table.reading.source} holds algorithms' results on several scales ({quoted_list(found)}). "
            f"Give them on one, with {option('algorithm')}",
            option="algorithm",
        )
    return next(iter(found.items()), ("score", {}))


def _joined(
    study: ComparisonStudy, table: Table, other: Table, scale: str
) -> tuple[dict[str, Floats], list[str]]:
    """Each algorithm's score for each trial, and what to say of the file."""
    how = joining(table, other, "algorithm")
    _check_items(table, how)
    other = other.noted(missing=table.reading.options.get("missing"))
    columns = columns_in(other, how.theirs, table, [each.name for each in study.factors if each.name])
    values = {name: scores_in(other, name, scale) for name in columns.scores}
    at, notes = _rows(study, table, replace(how, other=other), columns)
    scores = {name: np.append(each, np.nan)[at] for name, each in values.items()}
    unused = dict(columns.unused)
    for name in list(scores):
        if np.isnan(scores[name]).all():
            unused[name] = "it has no score for any item of the study"
        elif name in columns.like_truths and _is_truth(scores[name], study):
            unused[name] = "it is the truth"
    scores = {name: each for name, each in scores.items() if name not in unused}
    reasons = [f"Column {quoted(name)} is not an algorithm: {why}." for name, why in unused.items()]
    if not scores:
        raise InputError(
            f"{other.reading.source} has no column of scores beside {quoted(how.theirs)}, which was taken to "
            f"name the items. {' '.join([*reasons[:5], 'Give it'])} a column of items, and one of numbers "
            "for each algorithm.",
            option="algorithm",
        )
    return scores, notes + reasons[:8]


def _check_items(table: Table, how: Joining) -> None:
    """Where items are numbered, a column of whole scores may hold some of their names by chance."""
    other, labels = how.other, set(table.column(how.ours).values)
    named = other.lookup(how.ours) or how.theirs in other.candidates("item")
    if not named and 2 * len(labels & how.known) < len(other):
        raise InputError(
            f"{other.reading.source} has no column {quoted(how.ours)} to join on. Its columns are "
            f"{quoted_list(other.cells.columns)}: add or rename one that names the items.",
            option="algorithm",
        )


def _is_truth(scores: Floats, study: ComparisonStudy) -> bool:
    given = study.has_truth & ~np.isnan(scores)
    return not varies_within(scores[given], study.same[given].astype(np.intp)).any() if given.any() else False


def _rows(study: ComparisonStudy, table: Table, how: Joining, columns: Columns) -> tuple[Ints, list[str]]:
    """Each trial's row of the file, or -1. An item's rows may differ by its truth or by a factor."""
    other = how.other
    ours = [table.cells[name] for name in dict.fromkeys([how.ours, *columns.factors.values()])]
    theirs = [other.cells[name] for name in (how.theirs, *columns.factors)]
    theirs.append(
        pl.Series(_SCORES, combine([other.column(name).codes for name in columns.scores] or [other.rows]))
    )
    if columns.truths is not None:
        words = pl.Series(_TRUTH, [*TRUTHS, None])
        ours.append(words.gather(np.where(study.has_truth, study.same, 2)))
        theirs.append(words.gather(columns.truths))
    how = replace(how, other=replace(other, cells=pl.DataFrame(theirs).cast(pl.String)))
    bare = replace(table, cells=pl.DataFrame(ours), reading=replace(table.reading, notes=()))
    joined = join(bare, how, [_TRUTH])
    check_join(joined, how)
    rows = joined.joined(how.option).rows
    at = np.where(rows > 0, np.searchsorted(other.rows, rows), -1)
    used = np.flatnonzero((at >= 0) & study.has_truth)
    if used.size and (mixed := varies_within(study.same[used], at[used])).any():
        row = int(mixed.argmax())
        raise InputError(
            f"{other.place(row)}: item {quoted(other.cells[how.theirs][row])} has one row here, but was "
            "shown to examiners under both truths, and a score belongs to one pair. Give it a row for each "
            "truth, with a column of truths.",
            option="algorithm",
        )
    return at, list(joined.reading.notes)


def _notes(study: ComparisonStudy, scores: dict[str, Floats], scale: str) -> list[str]:
    assert study.item is not None
    notes = [
        f"{'Algorithms' if len(scores) > 1 else 'Algorithm'} {quoted_list(scores)}: {_IN_WORDS[scale]}, "
        f"higher for same source. No figure about the examiners includes them; {command('measures')} "
        "compares the two."
    ]
    if scale == "score" and any(letters(name).endswith(("lr", "ratio")) for name in scores):
        notes.append(f"If those are likelihood ratios, {add('algorithm_scale', 'ratio')}, or log10.")
    for name, values in scores.items():
        if lacking := [study.item.labels[code] for code in np.unique(study.item.codes[np.isnan(values)])]:
            notes.append(
                f"{quoted(name)} did not score {counted(len(lacking), 'item')}: {quoted_list(lacking)}."
            )
    return notes

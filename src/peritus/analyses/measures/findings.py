"""What the tables of `measures` show, in plain words."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property

import polars as pl

from peritus.analyses import measure_list
from peritus.analyses.measure_list import headline_measure
from peritus.analyses.measures import retest
from peritus.analyses.measures.common import EVERYONE, Row
from peritus.analyses.measures.differences import drop_outs
from peritus.analyses.measures.differences.claims import CellScores, Claims
from peritus.analyses.measures.differences.findings import MOST_TOLD, DifferenceTeller, with_limits
from peritus.analyses.measures.differences.pairing import Pairing
from peritus.measure import Form, Measure
from peritus.mentions import option
from peritus.phrases import counted, listed, number
from peritus.result import Caution
from peritus.study import Term

Tables = Mapping[str, pl.DataFrame]
_STANDING = r"\b((non|not|in|ex)\W?)?(expert|novice)s?\b"
"""With any prefix that undoes it, so that a non-expert is not taken for an expert."""


class Teller:
    """Each kind of study adds how its scores are introduced, and what is particular to it."""

    def __init__(self, pairing: Pairing, tables: Tables, level: float) -> None:
        self.tables = {name: tables[name].fill_nan(None) for name in tables if name != "examiner_roc"}
        self.pairing, self.cells, self.level = pairing, pairing.cells, level
        self.measure = measure_list.measure(headline_measure(self.tables["groups"]), self.cells.study.scale)

    def findings(self) -> tuple[str, ...]:
        told = (*self.scores(), *self.differences(), *self.experts_and_novices(), *self.particulars())
        told += (*self.spread(), *self.reliability())
        return (*told, *retest.finding(self.tables["retest"], self.measure, self.level))

    def scores_were(self, each: str) -> str:
        raise NotImplementedError

    def particulars(self) -> Iterator[str]:
        raise NotImplementedError

    def rows(self, table: str, measure: str | None = None, terms: Sequence[Term] = ()) -> list[Row]:
        """Those that have an estimate or a test. `terms` are what the table's rows compare."""
        measure = measure or self.measure.key
        rows = self.tables[table].filter(pl.col("measure") == measure)
        if table == "groups" and len(self.tables["examiners"]) == 1 and len(rows):
            # A lone examiner is no sample of others, so the interval told is their own.
            own = self.tables["examiners"]
            rows = rows.with_columns(lower=own[f"{measure}_lower"], upper=own[f"{measure}_upper"])
        # Terms that cancel leave rounding error, which would be told as a tiny number.
        estimate = pl.when(pl.col("estimate").abs() < 1e-12).then(0.0).otherwise("estimate")
        found = rows.with_columns(estimate=estimate).to_dicts()
        found = [row | {"term": term} for row, term in zip(found, terms, strict=True)] if terms else found
        return [row for row in found if row["estimate"] is not None or row.get("p") is not None]

    def who(self, row: Row) -> str:
        if self.cells.layout.cells == 1:
            return "the examiners"
        return self.cells.design.name(row)

    def with_interval(self, row: Row, form: Form) -> str:
        return with_limits(row, form, self.level)

    def each(self, rows: list[Row], phrase: Callable[[Row], str], column: str = "estimate") -> str:
        """Of many cells, only the least and the greatest in that column."""
        if self.cells.layout.cells == 1:
            return phrase(rows[0])
        if len(rows) <= MOST_TOLD:
            return listed([f"{phrase(row)} for {self.who(row)}" for row in rows])
        ends = [pick(rows, key=lambda row: row[column]) for pick in (min, max)]
        return f"between {self.each(ends, phrase)}"

    def scores(self) -> Iterator[str]:
        descending = not self.measure.lower_is_better
        if rows := sorted(self.rows("groups"), key=lambda row: row["estimate"], reverse=descending):
            yield self.scores_were(self.each(rows, lambda row: self.with_interval(row, self.measure.form)))

    def differences_in(self, measure: Measure) -> DifferenceTeller:
        groups, own = self.tables["groups"].filter(measure=measure.key), self.tables["examiners"]
        means = CellScores(self.pairing, groups["estimate"].to_numpy(), own[measure.key].to_numpy())
        contrasts = self.rows("contrasts", measure.key, self.cells.contrasts)
        effects = self.rows("effects", measure.key, list(self.cells.design.effects()))
        return DifferenceTeller(Claims(means, measure), contrasts, effects, self.level)

    @cached_property
    def main_differences(self) -> DifferenceTeller:
        return self.differences_in(self.measure)

    def differences(self) -> Iterator[str]:
        yield from self.main_differences.sentences()
        yield from self.main_differences.left_out()

    def effects_in_words(self) -> pl.DataFrame:
        """The table `effects`, with a sentence on each interaction in the main measure."""
        words = pl.col("term").replace_strict(
            self.main_differences.interactions(), default=None, return_dtype=pl.String
        )
        return self.tables["effects"].with_columns(in_words=pl.when(measure=self.measure.key).then(words))

    def drop_outs(self) -> Iterator[Caution]:
        scores = self.tables["examiners"][self.measure.key].to_numpy()
        contrasts = self.tables["contrasts"].filter(measure=self.measure.key)
        return drop_outs.caution(self.pairing, self.measure, scores, contrasts)

    def experts_and_novices(self) -> Iterator[str]:
        """Where several groups are each named as one or the other."""
        people = self.tables["examiners"].drop_nulls(self.measure.key)
        standing = people["group"].str.to_lowercase().str.extract(_STANDING, 0).str.strip_suffix("s")
        if people["group"].n_unique() < 3 or set(standing) != {"expert", "novice"}:
            return
        if people["examiner"].is_unique().all():
            scores = {
                name: people[self.measure.key].filter(standing == name).to_numpy()
                for name in ("expert", "novice")
            }
            told = [
                f"{self.measure.form(each.mean())} for the {counted(len(each), name)}"
                for name, each in scores.items()
            ]
            yield (
                f"With their groups joined, the mean {self.measure.in_text} was {listed(told)}. To test that "
                f"difference, name a column that tells only those two apart in {option('group')}."
            )

    def spread(self) -> Iterator[str]:
        scores = self.tables["examiners"][self.measure.key].drop_nulls().to_numpy()
        if len(scores) > 1:
            form = self.measure.form
            yield (
                f"Examiners' own {self.measure.in_text} ranged from {form(scores.min())} to "
                f"{form(scores.max())}."
            )

    def reliability(self) -> Iterator[str]:
        rows = self.rows("reliability")
        together = [row for row in rows if row["group"] == EVERYONE]
        if len(rows := together or rows) != 1:
            return
        value = rows[0]["estimate"]
        nil = ", which is no better than 0" if value < 0 else ""
        verdict = (
            "too uncertain to say how much of the spread in scores is luck"
            if rows[0]["lower"] is not None and rows[0]["lower"] < 0.4 and rows[0]["upper"] >= 0.7
            else "most of the spread in scores reflects real differences between examiners"
            if value >= 0.7
            else "much of the spread in scores is luck, so it ranks examiners only roughly"
            if value >= 0.4
            else "the spread in scores is mostly luck, so it should not be used to rank examiners"
        )
        yield (
            f"The test's reliability{', over all groups,' if together else ''} was "
            f"{self.with_interval(rows[0], lambda each: number(each, 2))}{nil}: {verdict}."
        )

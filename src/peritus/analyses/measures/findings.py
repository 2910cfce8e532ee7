"""What the tables of `measures` show, in plain words."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import polars as pl

from peritus.analyses.measures.common import EVERYONE
from peritus.analyses.measures.contrast_findings import MOST_TOLD, ContrastTeller, Form, Row, with_limits
from peritus.analyses.measures.names import NAMES, headline_measure
from peritus.analyses.measures.pairing import Pairing
from peritus.phrases import counted, listed, named, number, percent

Tables = Mapping[str, pl.DataFrame]

_NOTICEABLE = 0.02  # a gap between the mean of examiners' shares and the share of all trials


def findings(pairing: Pairing, tables: Tables, options: Mapping[str, Any]) -> tuple[str, ...]:
    tables = {name: tables[name].fill_nan(None) for name in tables if name != "examiner_roc"}
    told = _Teller(pairing, tables, options["level"], headline_measure(tables["groups"]))
    is_comparison = pairing.cells.study.kind == "comparison"
    sentences = [
        told.scores(),
        told.contrasts(),
        *(
            (told.decisions(), told.inconclusives())
            if is_comparison
            else (told.proper_scores(), told.constant_guess(), told.bands())
        ),
        told.spread(),
        told.reliability(),
    ]
    return tuple(sentence for each in sentences for sentence in each)


class _Teller:
    def __init__(self, pairing: Pairing, tables: Tables, level: float, measure: str) -> None:
        self.pairing, self.tables, self.level, self.measure = pairing, tables, level, measure
        self.cells, self.name = pairing.cells, NAMES[measure]
        self.in_points = getattr(self.cells.study, "top", 1) == 100

    def _form(self, measure: str) -> Form:
        if measure in ("proportion_correct", "sensitivity", "specificity"):
            return percent
        return lambda value: number(value, 1 if self.in_points and measure == "absolute_error" else 3)

    def _rows(self, table: str, measure: str | None = None) -> list[Row]:
        measure = measure or self.measure
        rows = self.tables[table].filter(pl.col("measure") == measure).with_row_index()
        if table == "groups" and len(self.tables["examiners"]) == 1 and len(rows):
            # A lone examiner is no sample of others, so the interval told is their own.
            own = self.tables["examiners"]
            rows = rows.with_columns(lower=own[f"{measure}_lower"], upper=own[f"{measure}_upper"])
        # Terms that cancel leave rounding error, which would be told as a tiny number.
        estimate = pl.when(pl.col("estimate").abs() < 1e-12).then(0.0).otherwise("estimate")
        return rows.drop_nulls("estimate").with_columns(estimate=estimate).to_dicts()

    def _who(self, row: Row) -> str:
        if self.cells.layout.cells == 1:
            return "the examiners"
        return named(self.cells.name(row["group"], row.get("condition")))

    def _interval(self, row: Row, form: Form) -> str:
        return with_limits(row, form, self.level)

    def _each(self, rows: list[Row], phrase: Callable[[Row], str]) -> str:
        if self.cells.layout.cells == 1:
            return phrase(rows[0])
        return listed([f"{phrase(row)} for {self._who(row)}" for row in rows], MOST_TOLD)

    def scores(self) -> Iterator[str]:
        best_first = self.measure != "absolute_error"
        rows = sorted(self._rows("groups"), key=lambda row: row["estimate"], reverse=best_first)
        if not rows:
            return
        each = self._each(rows, lambda row: self._interval(row, self._form(self.measure)))
        yield {
            "auc": f"Skill at telling same-source from different-source pairs, as AUC, was {each}. On this "
            "scale 0.5 is guessing and 1 is perfect.",
            "proportion_correct": f"The share of decisions that were right was {each}.",
            "absolute_error": f"The average distance of an estimate from the truth"
            f"{', in percentage points,' if self.in_points else ''} was {each}.",
        }[self.measure]

    def contrasts(self) -> Iterator[str]:
        rows, form = self._rows("contrasts"), self._form(self.measure)
        teller = ContrastTeller(self.pairing, rows, self.measure, form, self.level)
        yield from teller.differences()
        yield from teller.left_out(self.tables["examiners"][self.measure].to_numpy())

    def decisions(self) -> Iterator[str]:
        for measure, what in (
            ("sensitivity", "same-source pairs identified"),
            ("specificity", "different-source pairs excluded"),
        ):
            if rows := self._rows("groups", measure):
                each = self._each(rows, lambda row: self._interval(row, percent))
                known = (row for row in rows if row["pooled"] is not None)
                apart = [row for row in known if abs(row["pooled"] - row["estimate"]) > _NOTICEABLE]
                pooled = apart and self._each(apart, lambda row: percent(row["pooled"]))
                yield f"The share of {what} ({measure}) was {each}." + (
                    f" That weighs examiners alike; of all the trials it was {pooled}." if apart else ""
                )

    def inconclusives(self) -> Iterator[str]:
        table = (
            self.tables["inconclusives"]
            .filter(pl.col("measure") == "proportion_correct")
            .drop_nulls("change")
        )
        if table.is_empty():
            return
        most = table.sort(pl.col("change").abs(), descending=True, maintain_order=True).row(0, named=True)
        rows = table.filter(pl.col(key) == most[key] for key in self.cells.keys.columns).to_dicts()
        ways = {"forced": "on the forced choice", "half": "with half credit", "dropped": "with them dropped"}
        scores = [
            f"{percent(row['estimate'])} {ways[row['treatment']]}{' (used here)' * row['used']}"
            for row in rows
        ]
        whose = "" if self.cells.layout.cells == 1 else f" for {self._who(most)}"
        yield f"How inconclusives are scored moves the proportion correct{whose}: {listed(scores)}."

    def proper_scores(self) -> Iterator[str]:
        if rows := self._rows("groups", "brier"):
            each = self._each(rows, lambda row: self._interval(row, number))
            yield (
                f"The Brier score, which unlike absolute error rewards honest probabilities, was {each}. On "
                "this scale 0 is perfect, and answering a half to everything scores 0.25."
            )

    def constant_guess(self) -> Iterator[str]:
        rows = (
            self.tables["constant_guess"].filter(pl.col("rule") == "best").drop_nulls("estimate").to_dicts()
        )
        form = self._form("absolute_error")
        better, examiners = (sum(row[column] for row in rows) for column in ("examiners_better", "examiners"))
        error = sum(row["constant_error"] * row["examiners"] for row in rows) / examiners
        people = self.tables["examiners"]["examiner"]
        noun = "examiner" if people.is_unique().all() else "score"
        clear = [self._who(row) for row in rows if row["lower"] is not None and row["lower"] > 0]
        yield (
            f"Answering {form(rows[0]['guess'])} to everything, the best constant guess, would have had an "
            f"error of {form(error)}, which {better:,} of {counted(examiners, noun)} beat. "
            + (f"On average, {listed(clear)} clearly did." if clear else "No group's average clearly did.")
        )

    def bands(self) -> Iterator[str]:
        weighted = (pl.col("absolute_error") * pl.col("trials")).sum() / pl.col("trials").sum()
        rows = (
            self.tables["bands"]
            .group_by("band", maintain_order=True)
            .agg(weighted)
            .sort("absolute_error")
            .rows()
        )
        if len(rows) > 2:
            form = self._form("absolute_error")
            yield (
                f"Error was least where the truth was {rows[0][0]} ({form(rows[0][1])}), and greatest where "
                f"it was {rows[-1][0]} ({form(rows[-1][1])})."
            )

    def spread(self) -> Iterator[str]:
        scores = self.tables["examiners"][self.measure].drop_nulls().to_numpy()
        if len(scores) > 1:
            form = self._form(self.measure)
            yield f"Examiners' own {self.name} ranged from {form(scores.min())} to {form(scores.max())}."

    def reliability(self) -> Iterator[str]:
        rows = self._rows("reliability")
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
            f"{self._interval(rows[0], lambda each: number(each, 2))}{nil}: {verdict}."
        )

"""What the tables of `measures` show, in plain words."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import polars as pl

from peritus.analyses.cells import Cells
from peritus.analyses.measures.common import EVERYONE
from peritus.analyses.measures.names import NAMES, headline_measure
from peritus.phrases import counted, listed, named, number, p_value, percent

Tables = Mapping[str, pl.DataFrame]
Row = dict[str, Any]

_MOST_TOLD = 6  # groups or contrasts; the tables hold the rest


def findings(cells: Cells, tables: Tables, options: Mapping[str, Any]) -> tuple[str, ...]:
    tables = {name: tables[name].fill_nan(None) for name in tables if name != "examiner_roc"}
    told = _Teller(cells, tables, options["level"], headline_measure(tables["groups"]))
    is_comparison = cells.study.kind == "comparison"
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
    def __init__(self, cells: Cells, tables: Tables, level: float, measure: str) -> None:
        self.cells, self.tables, self.level, self.measure = cells, tables, level, measure
        self.name = NAMES[measure]
        self.in_points = getattr(cells.study, "top", 1) == 100

    def _form(self, measure: str) -> Callable[[float | None], str]:
        if measure in ("proportion_correct", "sensitivity", "specificity"):
            return percent
        return lambda value: number(value, 1 if self.in_points and measure == "absolute_error" else 3)

    def _rows(self, table: str, measure: str | None = None) -> list[Row]:
        measure = measure or self.measure
        rows = self.tables[table].filter(pl.col("measure") == measure)
        if table == "groups" and len(self.tables["examiners"]) == 1 and len(rows):
            # A lone examiner is no sample of others, so the interval told is their own.
            own = self.tables["examiners"]
            rows = rows.with_columns(lower=own[f"{measure}_lower"], upper=own[f"{measure}_upper"])
        # Terms that cancel leave rounding error, which would be told as a tiny number.
        return rows.drop_nulls("estimate").with_columns(pl.col("estimate").round(12)).to_dicts()

    def _who(self, row: Row) -> str:
        if self.cells.layout.cells == 1:
            return "the examiners"
        return named(self.cells.name(row["group"], row.get("condition")))

    def _interval(self, row: Row, form: Callable[[float | None], str]) -> str:
        limits = f" ({100 * self.level:g}% interval {form(row['lower'])} to {form(row['upper'])})"
        return form(row["estimate"]) + (limits if row["lower"] is not None else "")

    def _each(self, rows: list[Row], phrase: Callable[[Row], str]) -> str:
        if self.cells.layout.cells == 1:
            return phrase(rows[0])
        return listed([f"{phrase(row)} for {self._who(row)}" for row in rows], _MOST_TOLD)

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
        rows = [row for row in self._rows("contrasts") if row["p"] is not None]
        clear = sorted((row for row in rows if row["p_adjusted"] < 1 - self.level), key=lambda row: row["p"])
        interactions = [row for row in rows if row["contrast"] == "interaction"]
        told = interactions if len(interactions) == 1 else rows if len(rows) == 1 else []
        told = [*told, *(row for row in clear if row not in told)][:_MOST_TOLD]
        for row in told:
            yield self._contrast(row, adjusted=len(rows) > 1)
        if rest := len(rows) - len(told):
            more = sum(row not in told for row in clear)
            yield (
                f"Of the {'other ' if told else ''}{counted(rest, 'comparison')} of {self.name}, "
                f"{more or 'none'} showed a difference beyond chance, allowing for the number "
                f"made.{'' if more else ' That does not show that there is none.'}"
            )

    def _contrast(self, row: Row, *, adjusted: bool) -> str:
        kind = "condition" if row["contrast"] == "condition" else "group"
        first, second, within = named(row["first"], kind), named(row["second"], kind), row["within"]
        p = p_value(row["p_adjusted"])
        test = f"{'adjusted ' if adjusted else ''}p {p if p.startswith('<') else '= ' + p}"
        if row["estimate"] < 0:
            first, second = second, first
            row = row | {"estimate": -row["estimate"], "lower": -row["upper"], "upper": -row["lower"]}
        size = self._interval(row, self._form(self.measure))
        if self.measure == "proportion_correct":
            size = size.replace("%", " percentage points", 1)
        higher = f"higher for {first} than for {second}, by {size}"
        if row["estimate"] == 0:
            higher = f"the same for {first} as for {second}: a difference of {size}"
        if row["contrast"] == "interaction":
            claim = f"The change in {self.name} ({within}) was {higher}"
        else:
            other = "group" if kind == "condition" else "condition"
            told = within and self.cells.keys[other].n_unique() > 1
            opening = f"Within {named(within, other)}, the" if told else "The"
            claim = f"{opening} {self.name} was {higher}"
        if row["p_adjusted"] < 1 - self.level:
            return f"{claim}. That is more than chance would explain ({test})."
        among = ", among so many comparisons" if row["p"] < 1 - self.level else ""
        return (
            f"{claim}. Chance could explain that{among} ({test}), so the study does not show which is truly "
            "higher."
        )

    def decisions(self) -> Iterator[str]:
        for measure, what in (
            ("sensitivity", "same-source pairs identified"),
            ("specificity", "different-source pairs excluded"),
        ):
            if rows := self._rows("groups", measure):
                each = self._each(rows, lambda row: self._interval(row, percent))
                yield f"The share of {what} ({measure}) was {each}."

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

"""The findings and methods that are particular to an estimation study."""

from collections.abc import Iterator

import polars as pl

from peritus.analyses.measures.findings import Teller
from peritus.analyses.measures.methods import Statement
from peritus.phrases import counted, listed, number
from peritus.study import EstimationStudy
from peritus.version import __version__


def methods(study: EstimationStudy, least_probability: float) -> list[Statement]:
    stated: list[Statement] = [
        (
            f"Estimates were scored with Peritus {__version__} by their absolute error on the scale of 0 to "
            f"{study.top:g}, following Martire et al. (2018). A group's score is the mean over "
            "its examiners. The best constant guess is the median truth, chosen in hindsight.",
            ("martire2018",),
        )
    ]
    if study.has_outcomes:
        stated.append(
            (
                "The Brier score (Brier, 1950) and the log score (Good, 1952) use probabilities from 0 to "
                "1. In the log score, certainty in the wrong outcome counted as a probability of "
                f"{least_probability:g} for the right one.",
                ("brier1950", "good1952"),
            )
        )
    return stated


class EstimationTeller(Teller):
    def scores_were(self, each: str) -> str:
        unit = ", in percentage points," * (self.measure.limits[1] == 100)
        return f"The average distance of an estimate from the truth{unit} was {each}."

    def particulars(self) -> Iterator[str]:
        yield from self.proper_scores()
        yield from self.constant_guess()
        yield from self.bands()

    def proper_scores(self) -> Iterator[str]:
        if rows := self.rows("groups", "brier"):
            each = self.each(rows, lambda row: self.with_interval(row, number))
            yield (
                f"The Brier score, which unlike absolute error rewards honest probabilities, was {each}. On "
                "this scale 0 is perfect, and answering a half to everything scores 0.25."
            )

    def constant_guess(self) -> Iterator[str]:
        rows = (
            self.tables["constant_guess"].filter(pl.col("rule") == "best").drop_nulls("estimate").to_dicts()
        )
        form = self.measure.form
        better, examiners = (sum(row[column] for row in rows) for column in ("examiners_better", "examiners"))
        error = sum(row["constant_error"] * row["examiners"] for row in rows) / examiners
        people = self.tables["examiners"]["examiner"]
        noun = "examiner" if people.is_unique().all() else "score"
        clear = [self.who(row) for row in rows if row["lower"] is not None and row["lower"] > 0]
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
            form = self.measure.form
            yield (
                f"Error was least where the truth was {rows[0][0]} ({form(rows[0][1])}), and greatest where "
                f"it was {rows[-1][0]} ({form(rows[-1][1])})."
            )

"""The findings, cautions and methods of `teams`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from peritus.analyses.cells import Cells
from peritus.analyses.errors.headline import NAMES
from peritus.analyses.teams.casework import crosses_cells
from peritus.mentions import option
from peritus.phrases import counted, listed, number, percent, whole_percent
from peritus.references import cited
from peritus.result import Caution
from peritus.study import NO_VALUE, ComparisonStudy
from peritus.study.design import EVERYBODY

MOST_SAID = 3
"""With more cells than this, a finding gives their range."""
_ERRORS = {error: f"{name}s" for error, name in NAMES.items()}
LOST = {"same": "identifications_lost", "different": "exclusions_lost"}
"""The outcome that counts the correct conclusions lost, for each truth."""
FEWEST_ERRORS = 10
"""With fewer of a kind, the share that a team would catch is only in the tables."""
_MANY_EXAMINERS = 30
_FEW_ITEMS = 0.5  # of the trials, below which a size speaks for only part of the study
Rows = Mapping[str, Mapping[str, Any]]
"""The rows of one team, by measure or outcome."""


@dataclass(frozen=True)
class Wording:
    cells: Cells
    tables: Mapping[str, pl.DataFrame]
    level: float

    @property
    def study(self) -> ComparisonStudy:
        return ComparisonStudy.require(self.cells.study, "teams", needs_truths=False)

    def _by_cell(self, table: pl.DataFrame) -> list[tuple[str, pl.DataFrame]]:
        """Each cell's rows, with the words that place a sentence in it."""
        if not len(table):
            return []
        parts = table.partition_by(self.cells.design.keys)
        several = (len(self.cells.names) > 1 and table["group"][0] != EVERYBODY[0]) or len(parts) > 1
        return [(f" in {self.cells.design.name(part.row(0, named=True))}" * several, part) for part in parts]

    def findings(self) -> Iterator[str]:
        rows = with_outcomes(self.tables)
        cells = self._by_cell(rows.filter(pl.col("size") > 1))
        if len(cells) > MOST_SAID:
            yield from self._over_cells(rows)
        for where, own in cells if len(cells) <= MOST_SAID else ():
            size = own["size"].to_numpy().min()
            team = _team(own, "unanimous", size)
            who = "a second examiner who must" if size == 2 else f"{size} examiners who must all"
            yield self._trade(f"With {who} agree{where}", team)
            if len(cells) == 1:
                yield from filter(None, [_dependence(team), _other_rules(own)])
        if len(rows) and not cells:
            yield "Only teams of one were made, so nothing here says what a second examiner buys."
        joined = self.tables["with_algorithm"].filter(
            pl.col("size") == pl.col("size").min(), rule="unanimous"
        )
        for (name,), table in joined.group_by("algorithm", maintain_order=True):
            parts, size = self._by_cell(table), table["size"][0]
            role = "a second opinion that must agree" if size == 2 else f"one of {size} who must all agree"
            if len(parts) > MOST_SAID:
                yield from self._over_cells(table, f"{name} as {role}")
            for where, own in parts if len(parts) <= MOST_SAID else ():
                opening = f"With {name} as {role}{where}, on items that were not used to set its threshold"
                yield self._trade(opening, _team(own, "unanimous", size))
        yield from self._casework()

    def _span(self, row: Mapping[str, Any], *, named: bool = False) -> str:
        name = f"{100 * self.level:g}% interval " * named
        return f"{name}{whole_percent(row['lower'])} to {whole_percent(row['upper'])}"

    def _trade(self, opening: str, team: Rows) -> str:
        errors, named = [], True
        sizes = self.tables["sizes"].filter(size=team["inconclusive"]["size"])
        among = " on items with enough answers" * bool(sizes["items_left_out"].sum())
        for measure, name in _ERRORS.items():
            if not (row := team.get(measure)):
                continue
            if (made := _errors(row)) < FEWEST_ERRORS:
                few = f"too few {name} ({made}) to tell what share would be caught"
                errors.append(f"there were {few if made else f'no {name} to catch'}")
                continue
            bound = f"the true rate may be up to {percent(row['upper'])}"
            caught, truth = team[f"{measure}s_caught"], "same" if "neg" in measure else "different"
            left = percent(row["estimate"]) if row["estimate"] else f"none, though {bound}"
            errors.append(
                f"{whole_percent(caught['estimate'])} of the {made:,} {name}{among} would have been caught "
                f"({self._span(caught, named=named)}), taking them from {percent(row['alone'])} of "
                f"all {truth}-source comparisons to {left}"
            )
            named = False
        lost = [
            f"{whole_percent(row['estimate'])} of correct {kind}-source conclusions ({self._span(row)})"
            for kind, outcome in LOST.items()
            if (row := team.get(outcome)) and row["estimate"] is not None
        ]
        undecided = team["inconclusive"]
        price = f" The price is {' and '.join(lost)}, which become inconclusive." * bool(lost)
        return (
            f"{opening}, {'; and '.join(errors)}.{price} In all, inconclusives go from "
            f"{percent(undecided['alone'])} to {percent(undecided['estimate'])}.{self._basis(team)}"
        )

    def _basis(self, team: Rows) -> str:
        """Where the figures come from, and why one examiner's rates here may differ from those elsewhere."""
        said = " These are estimates, from combining answers that were given independently."
        decided = [
            f"{name} were {percent(row['alone'] / (row['alone'] + team[right]['alone']))}"
            for (wrong, name), right in zip(_ERRORS.items(), ("specificity", "sensitivity"), strict=True)
            if (row := team.get(wrong)) and _errors(row) >= FEWEST_ERRORS
        ]
        if decided and team["inconclusive"]["alone"] > 0:
            said += (
                " The rates count inconclusives among the comparisons: of only those that one examiner "
                f"decided, {listed(decided)}."
            )
        return said

    def _over_cells(self, rows: pl.DataFrame, who: str = "") -> Iterator[str]:
        size = rows.filter(pl.col("size") > 1)["size"].to_numpy().min()
        team = rows.filter(rule="unanimous", size=size).drop_nulls("estimate")
        team = with_enough_errors(team, self.cells.design.keys)

        def ranges(outcomes: Mapping[str, str]) -> str:
            found = {name: team.filter(measure=each)["estimate"].sort() for each, name in outcomes.items()}
            return " and ".join(
                f"{whole_percent(each[0])} to {whole_percent(each[-1])} of {name}"
                for name, each in found.items()
                if len(each)
            )

        caught = ranges({f"{measure}s_caught": name for measure, name in _ERRORS.items()})
        caught = f"{caught} (where there were enough to tell)" if caught else "too few errors to give a share"
        lost = ranges({"identifications_lost": "correct same-source conclusions"}) or "nothing"
        yield (
            f"Depending on the group, {who or f'{size} examiners who had to agree'} would have caught "
            f"{caught}, and lost {lost}. The table gives each group, with intervals."
        )

    def _casework(self) -> Iterator[str]:
        cells = self._by_cell(self.tables["agreement"])
        for where, own in cells:
            agreed, _, opposed = own.iter_rows(named=True)
            graded = " on the side of the scale" * (len(self.study.scale) > len(set(self.study.scale.sides)))
            against = (
                f"On {counted(opposed['items_affected'], 'item')}, one said same source and another "
                f"different source: {percent(opposed['estimate'])} of the time "
                f"({percent(opposed['lower'])} to {percent(opposed['upper'])})."
                if opposed["items_affected"]
                else "Nobody said same source where another said different source, though the true rate of "
                f"that may be up to {percent(opposed['upper'])}."
            )
            yield (
                f"On the {counted(agreed['items'], 'item')}{where} with no truth, two examiners "
                f"agreed{graded} {percent(agreed['estimate'])} of the time ({100 * self.level:g}% interval "
                f"{percent(agreed['lower'])} to {percent(agreed['upper'])}). {against}"
            )
        if not cells:
            return
        for where, own in self._by_cell(self.tables["examiners"].filter("stands_out")):
            rows = own.sort("estimate", descending=True).iter_rows(named=True)
            names = listed([f"{row['examiner']} ({percent(row['estimate'])})" for row in rows])
            yield (
                f"Colleagues{where} disagreed with {names} more often than chance explains. That does not "
                "say who was right, and harder cases would do the same."
            )
        people = self.tables["examiners"]
        if not people["stands_out"].any() and len(people) > 2 and people["items"].to_numpy().max() >= 10:
            yield "Nobody was disagreed with more often than chance explains."
        yield "Without the truth there is no error rate: examiners who agree may both be wrong."

    def cautions(self, asked: Sequence[int]) -> Iterator[Caution]:
        study, sizes = self.study, self.tables["sizes"]
        if len(self.tables["rates"]):
            yield Caution(
                "worked_alone",
                "These teams were put together afterwards, from examiners who each worked alone. A verifier "
                "who knows the first conclusion may catch fewer errors.",
            )
            if declined := int(np.count_nonzero(study.response[study.has_truth] == NO_VALUE)):
                message = (
                    f"Judgements of no value ({declined:,}) are left out: every member gave a conclusion."
                )
                yield Caution("no_value_in_teams", message)
        by_size = sizes.group_by("size", maintain_order=True).agg(pl.col("^(items|trials).*$").sum())
        if absent := [str(size) for size in by_size.filter(items=0)["size"] if size in asked]:
            yield Caution("no_team", f"No item has enough answers for a team of {listed(absent)}.")
        if len(short := by_size.filter(pl.col("items") > 0, pl.col("items_left_out") > 0)):
            counts = listed(
                [f"{items:,} for teams of {size}" for size, items in short["size", "items_left_out"].rows()]
            )
            yield Caution(
                "too_few_answers",
                f"Items with too few answers are left out: {counts}. Each team is compared with one examiner "
                "on the same items." + (f" {across_cells(study)}" if crosses_cells(study) else ""),
                urgent=bool(
                    (short["trials"] < _FEW_ITEMS * (short["trials"] + short["trials_left_out"])).all()
                ),
            )
        assert study.examiner is not None
        if len(study.examiner) < _MANY_EXAMINERS:
            yield Caution(
                "few_examiners",
                f"The intervals hold for examiners like the {len(study.examiner)} whose answers were used. "
                "So few may include nobody of a rare kind, such as a very weak examiner, with whom teams "
                "would disagree more often.",
            )
        if len(self.tables["agreement"]):
            yield from self._of_casework()

    def _of_casework(self) -> Iterator[Caution]:
        study = self.study
        assert study.item is not None
        yield Caution(
            "verification",
            "Agreement is overstated if a verifier knew the first conclusion, if only some conclusions were "
            "verified, or if the file holds what they agreed after conferring.",
        )
        unknown = len(np.unique(study.item.codes[~study.has_truth]))
        if (alone := unknown - self.tables["agreement"].filter(measure="agreement")["items"].sum()) > 0:
            yield Caution(
                "one_examiner", f"Left out, as only one examiner answered: {counted(alone, 'item')}."
            )
        if not len(self.tables["pairs"]):
            yield Caution("many_pairs", "There are too many pairs of examiners to list.")
        if "truth" not in study.reading.options:
            yield Caution(
                "no_truth",
                f"No column was known to hold the truth. If there is one, name it with {option('truth')}, or "
                f"its file with {option('key')}.",
            )

    def methods(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        statements = {
            "rates": "A team was the examiner of a first presentation and others of the same group who "
            "answered that item, drawn without replacement; every such team was counted. A conclusion of "
            "any strength counted for its side of the scale, and inconclusives stayed in the denominators.",
            "with_algorithm": "An algorithm gave a conclusion where, on all the other items, a threshold at "
            "that score made no more errors than the examiners did.",
            "agreement": "On items of unknown truth, conclusions agreed if they were on one side of the "
            "scale, both inconclusive or both of no value. An examiner's or a pair's interval is binomial "
            "(Clopper & Pearson, 1934), and holds for their own colleagues.",
        }
        stated = [sentence for name, sentence in statements.items() if len(self.tables[name])]
        stated.append(
            "Intervals for teams took examiners and items as samples, by a jackknife over trials and the "
            "beta limits of an effective sample size (Korn & Graubard, 1998), allowing for one unseen item "
            "at either extreme."
        )
        return tuple(stated), cited("korn1998", *["clopper1934"] * bool(len(self.tables["agreement"])))


def with_enough_errors(team: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """One team's rates and outcomes in each cell, less the shares caught of too few errors."""
    made = (pl.col("alone") * pl.col("trials")).round()
    enough = team.filter(made >= FEWEST_ERRORS).select(*keys, pl.col("measure") + "s_caught")
    caught = pl.col("measure").str.ends_with("_caught")
    kept = team.filter(caught).join(enough, [*keys, "measure"], "semi", nulls_equal=True)
    return pl.concat([team.remove(caught), kept])


def with_outcomes(tables: Mapping[str, pl.DataFrame]) -> pl.DataFrame:
    """`rates` and `trade` as one table, in which an outcome is a `measure`."""
    return pl.concat([tables["rates"], tables["trade"].rename({"outcome": "measure"})], how="diagonal")


def across_cells(study: ComparisonStudy) -> str:
    varying = study.design.varying
    options = [option(("group", "condition")[at], "none") for at in varying if at < 2]
    how = f"use {' and '.join(options)}" if varying[-1] < 2 else f"leave out {option('factors')}"
    return f"Teams are formed within groups and conditions: to form them across those, {how}."


def _team(rows: pl.DataFrame, rule: str, size: int) -> Rows:
    return {row["measure"]: row for row in rows.filter(rule=rule, size=size).iter_rows(named=True)}


def _errors(row: Mapping[str, Any]) -> int:
    """How many the examiners made alone."""
    return round(row["alone"] * row["trials"])


def _dependence(team: Rows) -> str | None:
    shown = [
        f"{name} would be {percent(row['if_independent'])}, not {percent(row['estimate'])}"
        for measure, name in _ERRORS.items()
        if (row := team.get(measure)) and row["lower"] > row["if_independent"]
    ]
    if not shown:
        return None
    return (
        "Examiners tend to err on the same items. If they erred independently, the team's "
        f"{' and its '.join(shown)}."
    )


def _other_rules(rows: pl.DataFrame) -> str:
    said = []
    if team := _team(rows, "verify_identifications", 2):
        said.append(
            "Verifying only same-source conclusions catches the same false positives and no false negative, "
            f"for {number(team['examinations']['estimate'], 2)} examinations an item in this study's mix."
        )
    if team := _team(rows, "arbitrated", 3):
        errors = [
            f"{name} are {percent(row['estimate']) if row['estimate'] else 'none'} (at most "
            f"{percent(row['upper'])})"
            for each, name in _ERRORS.items()
            if (row := team.get(each)) and _errors(row) >= FEWEST_ERRORS
        ]
        undecided = f"inconclusives are {percent(team['inconclusive']['estimate'])}"
        said.append(
            f"If a third examiner settles each disagreement, {listed([*errors, undecided])}, for "
            f"{number(team['examinations']['estimate'], 2)} examinations."
        )
    return " ".join(said)

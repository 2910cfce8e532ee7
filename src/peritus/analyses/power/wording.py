"""A power calculation in words."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from peritus.analyses.measure_list import MEASURES
from peritus.analyses.pilots import cell_names
from peritus.analyses.power import PowerOptions
from peritus.analyses.power.plans import Plan
from peritus.mentions import command, option
from peritus.phrases import counted, listed, number, percent
from peritus.references import cited
from peritus.result import Caution

PARTS = {
    "examiner_sd": "examiners' skill",
    "bias_sd": "examiners' bias",
    "item_sd": "items",
    "interaction_sd": "group × item",
}
_ORDERS = {
    "fixed": "every examiner meeting the same items",
    "counterbalanced": "two sets of items counterbalanced over the sessions",
    "yoked": "random lists from a pool, yoked across groups",
    "random": "a random list from a pool for each examiner",
}


def roughly(share: float | None) -> str:
    return percent(share, 0)


@dataclass(frozen=True, eq=False)
class Wording:
    plan: Plan
    tables: dict[str, pl.DataFrame]

    @property
    def options(self) -> PowerOptions:
        return self.plan.options

    @property
    def _target(self) -> str:
        return roughly(self.options.target)

    def findings(self) -> tuple[str, ...]:
        found = (
            self._of_mark()
            if self.plan.question == "pass-mark"
            else [*self._of_sizes(), self._of_limits(), self._of_binomial()]
        )
        return tuple(filter(None, found))

    def _of_sizes(self) -> list[str | None]:
        grid, smallest = self.tables["power"].drop_nulls("power"), self.tables["smallest"]
        if grid.is_empty():
            return ["No simulated study gave an answer, so the chance of success is not known."]
        if self.plan.effect == 0:
            return [
                "With no true difference, any significant result is false. That happened in "
                f"{percent(grid['power'].sort()[0])} to {percent(grid['power'].sort()[-1])} of the studies "
                "of each size."
            ]
        if smallest.is_empty():
            best = grid.sort("power", -pl.col("total_trials")).row(-1, named=True)
            return [
                f"No design that was tried has a chance of {self._target} of {self._goal}. The best in the "
                f"table is {self._size(best)}, at {self._chance(best)}. Try more with {option('examiners')} "
                f"and {option('trials')}."
            ]
        cheapest, *others = smallest.sort("total_trials", "examiners").to_dicts()
        return [
            f"{self._size(cheapest)} give a chance of {self._chance(cheapest)} of {self._goal}. Of the "
            f"designs tried that reach {self._target}, this takes the fewest trials in all.",
            f"The target is also reached by {'; or '.join(map(self._size, others))}." if others else None,
        ]

    def _of_limits(self) -> str | None:
        limited = self.tables["limits"].filter("limited")
        if limited.is_empty():
            return None
        row, fewer = limited.row(-1, named=True), " or fewer" * (limited["items"].n_unique() > 1)
        if self.plan.question == "width":
            limit = f"the interval would stay about {number(row['least_width'], 3)} wide"
        else:
            limit = f"the chance would be about {roughly(row['greatest_power'])} at best"
        return (
            f"With {counted(row['items'], 'item')}{fewer}, more examiners "
            f"cannot help enough, because the items are the limit: however many took part, {limit}. Add "
            "items."
        )

    def _of_binomial(self) -> str | None:
        if "binomial_power" not in (grid := self.tables["power"]):
            return None
        misled = grid.filter(
            pl.col("binomial_power") >= self.options.target, pl.col("power") < self.options.target
        )
        if misled.is_empty():
            return None
        row = misled.sort("total_trials", "examiners").row(0, named=True)
        return (
            "The binomial bound, which ignores that errors gather in a few examiners and items, would "
            f"suggest that {self._size(row)} suffice. Allowing for that, their chance is "
            f"{roughly(row['power'])}."
        )

    def _of_mark(self) -> list[str | None]:
        grid, smallest, mark = self.tables["power"], self.tables["smallest"], self.options.pass_mark
        good, weak = (f"{score:.4g}" for score in self.tables["scores"]["score"])
        row = grid.row(-1, named=True) if smallest.is_empty() else smallest.row(0, named=True)
        reach = "No length tried" if smallest.is_empty() else "It is the shortest test tried that"
        return [
            f"On a test of {counted(row['trials'], 'trial')}, a pass mark of {mark:g} on {self._measure} "
            f"passes a weak examiner (true score {weak}) {percent(row['weak_passes'])} of the time, and "
            f"fails a good one ({good}) {percent(row['good_fails'])} of the time. {reach} judges both "
            f"rightly {self._target} of the time.",
            f"{command('measures')} gives a verdict only where an examiner's whole interval is on one side "
            "of the mark. At that length it could not tell for the weak examiner "
            f"{roughly(row['weak_undecided'])} of the time, and for the good one "
            f"{roughly(row['good_undecided'])}.",
        ]

    @property
    def _measure(self) -> str:
        return MEASURES[self.plan.assumed.measure].in_text

    @property
    def _scores(self) -> str:
        assumed, pilot = self.plan.assumed, self.options.pilot
        names = [
            cell_names(pilot.design if pilot else None).get(label, label) for label in assumed.labels[:2]
        ]
        return " against ".join(map("{:.4g} ({})".format, assumed.scores, names))

    @property
    def _goal(self) -> str:
        options, scores = self.options, self.plan.assumed.scores
        if options.bound is not None:
            true = percent(scores[0], 2)
            return f"showing that the error rate is below {100 * options.bound:.6g}%, if it is truly {true}"
        if self.plan.question == "width":
            of = self._measure if len(scores) == 1 else f"the difference in {self._measure}"
            return f"getting a {100 * options.level:g}% interval for {of} no wider than {options.width:g}"
        what = "change" if self.plan.question == "training" else "difference"
        beside = " beyond a control group's" if options.control else ""
        return f"detecting a {what} in {self._measure}{beside}, if it is truly {self._scores}"

    def _size(self, row: dict[str, Any]) -> str:
        sizes = self.plan.arrange(row["examiners"], row["trials"]).examiners
        who = counted(sizes[0], "examiner") + " in each group" * (len(sizes) > 1)
        if len(set(sizes)) > 1:
            who = f"{sizes[0]:,} and {sizes[1]:,} examiners"
        each = "in each session" if self.plan.question == "training" else "each"
        pool = f" from a pool of {row['items']:,}" if self.plan.shape.order in ("random", "yoked") else ""
        return f"{who} with {counted(row['trials'], 'trial')} {each}{pool}"

    def _chance(self, row: dict[str, Any]) -> str:
        power, lower, upper = (roughly(row[name]) for name in ("power", "lower", "upper"))
        return f"{power} ({lower} to {upper}, by simulation error)"

    def cautions(self) -> tuple[Caution, ...]:
        plan, variation = self.plan, self.tables["variation"].rows()
        assumed = [
            PARTS[name] for name, sd, source in variation if name in PARTS and sd and source == "default"
        ]
        undefined = self.tables["power"]["undefined"].sum()
        contrasted = plan.question != "pass-mark" and len(self.tables["scores"]) > 1
        of_errors = plan.question == "error-rate"
        safer = (
            f"highest likely rate, with {option('error_rate')}"
            if of_errors
            else f"smallest difference that matters, with {option('scores')}"
        )
        possible = [
            (
                "example_scores",
                plan.assumed.origin == "example",
                f"The scores, {self._scores}, are only an example. Give your own with {option('scores')}, "
                f"or a {option('pilot')}.",
            ),
            (
                "pilot_effect",
                plan.assumed.origin == "pilot" and plan.question != "width",
                "The pilot's own result was taken as the truth, though it is itself uncertain. It is safer "
                f"to plan for the {safer}.",
            ),
            (
                "assumed_variation",
                assumed and plan.question != "pass-mark",
                f"The variation of {listed(assumed)} is assumed, not measured, and the sizes depend on it. "
                "A pilot with several examiners on the same items measures it.",
            ),
            (
                "no_interaction",
                contrasted and plan.assumed.variation.interaction_sd == 0,
                "Each item is taken to part the groups or sessions by the same amount. If items differ in "
                f"that, as a small pilot can miss, more are needed. Try {option('interaction_sd', 0.25)}.",
            ),
            (
                "sessions_confounded",
                (plan.question, plan.shape.order) == ("training", "fixed")
                and not (self.options.control or self.options.same_items),
                "Fixed lists with different items before and after leave the luck of the items in the "
                f"change, which costs power. Try {option('order', 'counterbalanced')}.",
            ),
            (
                "undefined",
                undefined,
                f"In {counted(float(undefined), 'simulated study', 'simulated studies')} the analysis gave "
                "no answer. They are counted apart, and power is the share of the rest.",
            ),
        ]
        return tuple(Caution(code, message) for code, applies, message in possible if applies)

    def methods(self) -> tuple[str, ...]:
        plan, rows = self.plan, self.tables["variation"].rows()
        parts = listed(
            [f"{value:.3g} for {PARTS[name]}" for name, value, _ in rows if name in PARTS and value] or ["0"]
        )
        fitted = ", fitted in part or whole to a pilot by the method of moments" * any(
            row[2] == "pilot" for row in rows
        )
        retest = [
            f"An examiner's skill correlated {value:g} across sessions."
            for name, value, _ in rows
            if name == "retest"
        ]
        level = f"{100 * self.options.level:g}%"
        analysis = {
            "width": f"its {level} interval over examiners and items was found as by {command('measures')}",
            "error-rate": f"its one-sided {level} bound over examiners and items was found as by "
            f"{command('errors')}",
            "pass-mark": f"a score at the mark passed, and {level} intervals were found as by "
            f"{command('measures')}",
        }.get(
            plan.question,
            f"the contrast was tested two-sided at {1 - self.options.level:.3g}, over examiners and items, "
            f"as by {command('measures')}, with no adjustment for other contrasts",
        )
        drawn = "new items" if plan.question == "pass-mark" else "new examiners and new items"
        return (
            f"For each design, {counted(self.options.experiments, 'study was', 'studies were')} simulated, "
            f"each with {drawn}, and with {_ORDERS[plan.shape.order]}.",
            "Responses followed normal evidence with SDs, relative to the noise of one trial, of "
            f"{parts}{fitted}.",
            *retest,
            f"In each study {analysis}.",
        )

    def references(self) -> tuple[str, ...]:
        return (
            cited("clopper1934")
            if self.plan.question in ("error-rate", "pass-mark")
            else cited("obuchowski1995")
        )

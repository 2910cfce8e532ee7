"""A simulation in words. Every figure in them is read from its tables."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from peritus.analyses.measure_list import MEASURES
from peritus.analyses.pilots import ComparisonPilot, cell_names
from peritus.analyses.simulate import SimulateOptions
from peritus.analyses.simulate.parameters import PARAMETERS, RATING_PARAMETERS
from peritus.analyses.simulate.scenarios import SCENARIOS
from peritus.comparison.measures import POOLED, Scores
from peritus.mentions import command, option
from peritus.phrases import counted, listed, named, p_is, percent
from peritus.planning.experiments import Setting
from peritus.planning.ratings import NEAR_LIMIT
from peritus.result import Caution

LEADING = ("proportion_correct", "d_prime", "a", "auc")
"""The measures that the paper follows through its scenarios."""
_COMPARED = (LEADING[0], LEADING[-1])
_POOR_FIT = 0.02


@dataclass(frozen=True, eq=False)
class Wording:
    options: SimulateOptions
    sweep: str
    source: Setting
    """The groups as they were given, before the scenario changed anything."""
    settings: Mapping[float, Setting]
    tables: Mapping[str, pl.DataFrame]
    pilot: ComparisonPilot | None

    @property
    def from_preset(self) -> bool:
        """Whether any of the ratings' numbers are the preset's."""
        return self.pilot is None and not self.options.model_fields_set.issuperset(RATING_PARAMETERS)

    def _name(self, group: str) -> str:
        return cell_names(self.pilot.study.design if self.pilot else None).get(group) or named(group)

    def findings(self) -> tuple[str, ...]:
        first = next(iter(self.settings.values()))
        if len(self.settings) == 1 and not first.paired:
            return tuple(self._scores(group) for group in first.groups)
        if first.paired:
            return tuple(self._false_effect(measure) for measure in _COMPARED)
        gaps = [self._gap(measure, first) for measure in _COMPARED if first.compared]
        return (self._trend(first.groups[first.focus]), *gaps)

    def _means(self, group: str, measure: str) -> pl.Series:
        return self.tables["summary"].filter(group=group, measure=measure)["mean"]

    def _scores(self, group: str) -> str:
        scores = [
            f"{MEASURES[measure].in_text} {MEASURES[measure].form(self._means(group, measure)[0])}"
            for measure in LEADING
        ]
        experiments = counted(self.options.experiments, "experiment")
        return f"Over {experiments}, {self._name(group)} averages {listed(scores)}."

    @property
    def _swept(self) -> str:
        name = PARAMETERS[self.sweep]
        return name if name.startswith("SD") else name[0].lower() + name[1:]

    def _trend(self, group: str) -> str:
        steps = list(self.settings)
        means = {measure: self._means(group, measure) for measure in LEADING}
        changes = [
            f"{MEASURES[name].in_text} from {MEASURES[name].form(each[0])} to {MEASURES[name].form(each[-1])}"
            for name, each in means.items()
        ]
        change = f"Changing the {self._swept} from {steps[0]:g} to {steps[-1]:g}"
        return f"{change} takes {listed(changes)}, for {self._name(group)}."

    def _gap(self, measure: str, setting: Setting) -> str:
        assert setting.compared is not None
        first, second = (setting.groups[group] for group in setting.compared)
        gaps = (self._means(first, measure) - self._means(second, measure)).to_numpy()
        if np.isnan(gaps).all():
            return f"The gap in {MEASURES[measure].in_text} was never defined."
        least, most = (
            f"{MEASURES[measure].difference(gaps[at])} (at {list(self.settings)[at]:g})"
            for at in (np.nanargmin(gaps), np.nanargmax(gaps))
        )
        lead = f"the lead of {self._name(first)} over {self._name(second)}"
        return f"In {MEASURES[measure].in_text}, {lead} runs from {least} to {most}."

    def _false_effect(self, measure: str) -> str:
        tests = self.tables["tests"].filter(measure=measure).drop_nans("p")
        parts = [
            f"{verdict} at "
            f"{listed([f'{step:g} ({p_is(p)})' for step, p in rows.select('step', 'p').rows()], 12)}"
            for verdict, wanted in (("significant", True), ("not significant", False))
            if len(rows := tests.filter((pl.col("p") < 1 - self.options.level) == wanted))
        ]
        changed = self.sweep in ("bias", *RATING_PARAMETERS)
        opening = "Between the sessions," if changed else "Though skill did not change,"
        return (
            f"{opening} the typical t test of {MEASURES[measure].in_text} is, by {self._swept}, "
            f"{', and '.join(parts) or 'undefined'}."
        )

    def cautions(self) -> tuple[Caution, ...]:
        held = [
            f"{step:g}" for step, each in self.settings.items() if (each.moved.used_sd < each.moved.sd).any()
        ]
        stopped = [
            f"{step:g}"
            for step, each in self.settings.items()
            if np.abs(each.moved.mean - each.wanted_means).max() > 0.01
        ]
        undefined = self.tables["summary"].filter(pl.col("undefined") > 0)["measure"]
        untested = self.tables["tests"].filter(pl.col("undefined") > 0)["measure"]
        lost = [MEASURES[measure].in_text for measure in dict.fromkeys([*undefined, *untested])]
        worst_fit = self.pilot and not self.source.ratings.varies and self._worst_fit(self.pilot)
        possible = [
            (
                "reconstruction",
                self.from_preset,
                "The ratings come from a preset that is a reconstruction: Robson et al. do not publish "
                "their means and SDs. It is fitted to their reported accuracy and bias, with an assumed "
                f"SD. For your own field, give a {option('pilot')} or your own numbers.",
            ),
            (
                "sd_limit",
                held,
                f"At step {listed(held, 12)}, a mean is too near an end of the scale for its SD. The SD is "
                f"held at {NEAR_LIMIT:.0%} of the most that the mean allows, so nearly all of those ratings "
                "lie at the two ends.",
            ),
            (
                "mean_limit",
                stopped,
                f"At step {listed(stopped, 12)}, a mean would leave the scale, and is held at its end.",
            ),
            (
                "poor_fit",
                worst_fit,
                f"A beta distribution fits the pilot poorly: {worst_fit}. {option('generator', 'varied')} "
                "fits a threshold for every step.",
            ),
            (
                "undefined",
                lost,
                f"In some experiments a score or its t test was undefined or infinite ({listed(lost, 12)}). "
                "Those are counted apart, and each summary is of the rest.",
            ),
            (
                "items_ignored",
                self.source.ratings.varies and len(self.tables["tests"]),
                "The t test is the paper's, which ignores that items vary, and so finds differences too "
                f"readily. For the test that {command('measures')} applies, use {command('power')}.",
            ),
        ]
        return tuple(Caution(code, message) for code, applies, message in possible if applies)

    def _worst_fit(self, pilot: ComparisonPilot) -> str | None:
        """The rate that the beta distributions miss by most, if they miss it by much."""
        real, drawn = (
            Scores(each, pilot.scored.sides).rates for each in (pilot.shares, self.source.ratings.chances)
        )
        truth, group = np.unravel_index(np.abs(real - drawn).argmax(), real.shape)
        if abs(real - drawn)[truth, group] < _POOR_FIT:
            return None
        rate = f"the {('false-alarm', 'hit')[truth]} rate of {pilot.study.design.names[group]}"
        return f"{rate} is {percent(real[truth, group])} there and {percent(drawn[truth, group])} here"

    def methods(self) -> tuple[str, ...]:
        source, first = self.source, next(iter(self.settings.values()))
        ratings = source.ratings
        origin = "a reconstruction from the published rates" if self.from_preset else "as given"
        moments = "; ".join(
            f"{self._name(group)} {mean[1]:.2f} ({sd[1]:.2f}) and {mean[0]:.2f} ({sd[0]:.2f})"
            for group, mean, sd in zip(source.groups, ratings.mean, ratings.sd, strict=True)
        )
        pooled = listed([MEASURES[measure].in_text for measure in POOLED])
        experiments = counted(self.options.experiments, "experiment was", "experiments were")
        sentences = [
            f"Following Figure {SCENARIOS[self.options.scenario].figure} of Robson et al. (2024), "
            f"{experiments} simulated at each step.",
            f"Ratings from 1 to {ratings.steps} followed {ratings.name}. The means (SDs) of same-source and "
            f"different-source ratings, {'from the pilot' if self.pilot else origin}, were: {moments}.",
            _variation(first),
            f"A group's score is the mean over its examiners, but {pooled} come from its pooled counts.",
        ]
        if any(0 in sides for each in self.settings.values() for sides in each.group_sides):
            sentences.append(f"Inconclusives {'were dropped' if first.dropped else 'had half credit'}.")
        if first.compared:
            sentences.append(
                f"Each p value is that of the median {'paired' if first.paired else 'two-sample'} t "
                "statistic, two-sided."
            )
        return tuple(sentences)


def _variation(setting: Setting) -> str:
    if not setting.ratings.varies:
        return "All examiners of a group were alike, and so were all items of a truth."
    fresh = "Each experiment had new examiners and new items"
    if (sds := setting.ratings.variation) is None:
        return f"{fresh}, which varied as much as the ability model found in the pilot."
    return (
        f"{fresh}. Relative to the noise of one trial, the SDs at the first step were {sds.examiner_sd:.3g} "
        f"for skill, {sds.bias_sd:.3g} for bias, {sds.item_sd:.3g} for items and {sds.interaction_sd:.3g} "
        "for group × item."
    )

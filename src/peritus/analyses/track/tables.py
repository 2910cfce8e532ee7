"""The tables of `track`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from scipy.special import logit

from peritus.analyses.cells import columns_of, labels_of, whole
from peritus.analyses.track.losses import Losses
from peritus.analyses.verdicts import verdicts_on
from peritus.analyses.verdicts.marks import PassMark
from peritus.analyses.verdicts.scores import judged
from peritus.analyses.verdicts.wording import CANNOT_TELL, FALLS_SHORT, MEETS, WITHHELD
from peritus.arrays import Bools, Floats, Ints
from peritus.inference.intervals import Interval
from peritus.inference.rounds import laboratory
from peritus.inference.rounds.changes import Changes
from peritus.inference.rounds.record import lately
from peritus.inference.rounds.standing import Standings
from peritus.study import ComparisonStudy, EstimationStudy

CHANGES = IMPROVED, NONE_SHOWN, DECLINED = ("improved", "none shown", "declined")
RECOVERED = "Their record falls short, but their latest round did not."
SLIPPED = "Their record meets the mark, but their latest round fell short of it."
APART = "They shared no items with most of the laboratory, so how hard their tests were is not known."
LARGE_ERROR = 2
"""An estimate is listed as an error if it is off by this many times the laboratory's mean error."""


@dataclass(frozen=True, eq=False)
class Tracked:
    losses: Losses
    mark: PassMark | None
    trained: Bools
    """(examiners, rounds)"""
    level: float

    @cached_property
    def standings(self) -> Standings:
        return Standings(self.losses.record, self.changes, self.level)

    def _now(self) -> Interval:
        """One round is one test, and has the verdicts that any test has."""
        losses = self.losses
        if losses.record.shape[1] > 1:
            return losses.scores(self.standings.now(self.level))
        options = {"level": self.level, "inconclusives": losses.inconclusives}
        return judged(losses.study, losses.measure.key, options).scores

    @cached_property
    def apart(self) -> Bools:
        """Those whom no common item links to most of the laboratory."""
        circle = self.losses.record.circle
        main = circle == np.bincount(circle).argmax()
        return ~main if 2 * main.sum() >= len(main) and main.sum() > 1 else np.zeros_like(main)

    @cached_property
    def changes(self) -> Changes:
        """One blunder in an estimate would outweigh a round, so those are tested on their square roots."""
        record = self.losses.record
        if isinstance(self.losses.study, EstimationStudy):
            record = replace(record, loss=np.sqrt(record.loss), worst=record.worst**0.5)
        return Changes.of(record, self.level)

    @cached_property
    def _history(self) -> Interval:
        return self.standings.history(self.level)

    @cached_property
    def _people(self) -> Sequence[str]:
        assert self.losses.study.examiner is not None
        return self.losses.study.examiner.labels

    def _round(self, codes: Ints) -> pl.Series:
        return labels_of(self.losses.rounds, codes)

    def examiners(self) -> pl.DataFrame:
        """After a change, the standing rests on the rounds since."""
        losses, changes, trials = self.losses, self.changes, self.losses.record.trials
        changed, since, last = changes.direction != 0, changes.since, self.standings.last
        table = pl.DataFrame(
            {
                "examiner": self._people,
                "change": pl.Series(CHANGES).gather(changes.direction + 1),
                **columns_of(self._now()),
                "since": self._round(since).set(pl.Series(~changed), None),
                "before": losses.score(self.standings.before),
                "p": changes.p,
                "rounds": (trials > 0).sum(axis=1),
                "first_round": self._round((trials > 0).argmax(axis=1)),
                "last_round": self._round(last),
                "current": last >= lately((trials > 0).sum(axis=0)),
                "trials": whole(trials.sum(axis=1)),
                "errors": np.bincount(losses.record.examiner[self._is_error], minlength=len(trials)),
            }
        ).fill_nan(None)
        doubted = pl.Series([losses.study.reading.doubt_about(name) is not None for name in self._people])
        table = table.with_columns(self._verdicts(table, last)).with_columns(
            pl.when(doubted).then(pl.lit(WITHHELD)).otherwise("change").alias("change"),
            pl.when(~doubted).then(pl.col("since", "before", "p")),
        )
        return table.select("examiner", "standing", pl.exclude("examiner", "standing"))

    def _verdicts(self, scored: pl.DataFrame, last: Ints) -> pl.DataFrame:
        """A record lags behind a change that is too new to show, so the latest round may cast doubt on it."""
        if self.mark is None:
            return pl.DataFrame(schema=dict.fromkeys(("standing", "reason"), pl.String)).clear(len(scored))
        verdicts = verdicts_on(scored["examiner", "lower", "upper"], self.losses.study.reading, self.mark)
        if self.losses.record.shape[1] == 1:
            return verdicts.rename({"verdict": "standing"})
        latest, limit = (np.arange(len(last)), last), self.losses.loss(self.mark.limits[0])
        recovered = (verdicts["verdict"] == FALLS_SHORT) & pl.Series(
            np.minimum(self._history.estimate, self.standings.raw)[latest] <= limit
        )
        apart = verdicts["verdict"].is_in([MEETS, FALLS_SHORT]) & pl.Series(self.apart)
        slipped = (verdicts["verdict"] == MEETS) & pl.Series(self._history.lower[latest] > limit)
        return verdicts.select(
            standing=pl.when(apart | recovered | slipped).then(pl.lit(CANNOT_TELL)).otherwise("verdict"),
            reason=pl.when(apart)
            .then(pl.lit(APART))
            .when(recovered)
            .then(pl.lit(RECOVERED))
            .when(slipped)
            .then(pl.lit(SLIPPED))
            .otherwise("reason"),
        )

    def history(self) -> pl.DataFrame:
        losses, record = self.losses, self.losses.record
        examiner, round_ = sat = np.nonzero(record.trials)
        adjusted = columns_of(losses.scores(self._history))
        return pl.DataFrame(
            {
                "examiner": pl.Series(self._people).gather(examiner),
                "round": self._round(round_),
                "trials": whole(record.trials[sat]),
                "errors": whole(record.by_sitting(self._is_error.astype(np.float64))[sat]),
                "score": losses.score(self.standings.raw[sat]),
                **{name: values[sat] for name, values in adjusted.items()},
                "trained": self.trained[sat],
            }
        )

    @cached_property
    def _is_error(self) -> Bools:
        """A decision against the truth, or an estimate far from it."""
        study = self.losses.study
        if isinstance(study, ComparisonStudy):
            wrong = study.sides == np.where(study.same, -1, 1)
            return wrong if study.insufficient is None else wrong & ~study.insufficient
        assert isinstance(study, EstimationStudy)
        error = np.abs(study.response - study.truth)
        return error > LARGE_ERROR * error.mean()

    def errors(self) -> pl.DataFrame:
        study, record, showing = self.losses.study, self.losses.record, self.losses.record.showing
        assert study.item is not None
        rows = np.flatnonzero(self._is_error)
        rows = rows[np.lexsort((record.item[rows], record.round[rows], record.examiner[rows]))]
        answers: dict[str, pl.Series | Floats]
        if isinstance(study, ComparisonStudy):
            truth = study.same[rows].astype(np.uint8)
            answers = {
                "truth": pl.Series(["different", "same"]).gather(truth),
                "response": pl.Series(study.scale.labels).gather(study.response[rows]),
                "error": pl.Series(["false positive", "false negative"]).gather(truth),
            }
        else:
            assert isinstance(study, EstimationStudy)
            given, true = study.response[rows], study.truth[rows]
            answers = {"truth": true, "response": given, "error": given - true}
        return pl.DataFrame(
            {
                "examiner": pl.Series(self._people).gather(record.examiner[rows]),
                "round": self._round(record.round[rows]),
                "item": labels_of(study.item, record.item[rows]),
                **answers,
                "colleagues": np.bincount(showing)[showing[rows]] - 1,
                "colleagues_wrong": np.bincount(showing[self._is_error])[showing[rows]] - 1,
            }
        )

    def rounds(self) -> pl.DataFrame:
        """`difficulty` is in log odds, against the usual test."""
        losses, record, tests, usual = (
            self.losses,
            self.losses.record,
            self.standings.of_rounds,
            self.standings.usual,
        )
        first = np.unique(record.showing, return_index=True)[1]
        shown, reused = record.round[first], record.first_round[record.item[first]] < record.round[first]
        trials = record.trials.sum(axis=0)
        mark = np.array(losses.loss(self.mark.limits[0]) if self.mark else np.nan)
        return pl.DataFrame(
            {
                "round": losses.rounds.labels,
                "examiners": (record.trials > 0).sum(axis=0),
                "items": np.bincount(shown),
                "reused_items": whole(np.bincount(shown, reused).astype(np.float64)),
                "trials": whole(trials),
                "score": losses.score(np.bincount(record.round, record.loss) / trials),
                "difficulty": (logit(tests.expected) - logit(usual.expected)) / tests.slope,
                "typical": losses.score(tests.expected),
                "equivalent_mark": losses.score(usual.equivalent(mark, tests)),
            }
        )

    def laboratory(self) -> pl.DataFrame:
        """`needed` is how many items to reuse, to show a change of the size `to_show`."""
        losses, standings = self.losses, self.standings
        # A reused item has one difficulty, so what a round departs from the model by is added back.
        expected = standings.of_rounds.expected + standings.unexplained
        apparent = laboratory.apparent(
            expected, losses.record.trials.sum(axis=0), len(standings.scale.difficulty), self.level
        )
        usual = float(standings.usual.expected)
        size = max(np.nan_to_num(abs(apparent.estimate)), 0.05 if losses.measure.is_share else usual / 5)
        needed = standings.items_to_show(size, self.level)
        drifts = {"all": apparent, "reused": standings.reused}
        return pl.DataFrame(
            {
                "on": on,
                "items": each.items,
                **self._as_gain(*each[:3]),
                "to_show": size * losses.span,
                "needed": needed,
            }
            for on, each in drifts.items()
        ).fill_nan(None)

    def lone_mover(self) -> tuple[str, bool] | None:
        """Who supplies most of the trend in the scores, and whether they did worse."""
        examiner, found = self.losses.study.examiner, laboratory.lone_mover(self.losses.record)
        return (examiner.labels[found[0]], found[1]) if found and examiner is not None else None

    def training(self) -> pl.DataFrame:
        """Empty if nobody has sat a round since being trained."""
        sat = self.trained & (self.losses.record.trials > 0)
        found = self.standings.training(self.trained, self.level) if sat.any() else None
        value, lower, upper, p = found or (np.nan,) * 4
        people = {
            "trained": sat.any(axis=1).sum(),
            "untrained": (~sat.any(axis=1)).sum(),
            "sittings": sat.sum(),
        }
        table = pl.DataFrame(
            [{k: int(v) for k, v in people.items()} | self._as_gain(value, lower, upper) | {"p": p}]
        )
        return table.fill_nan(None).head(int(sat.any()))

    def _as_gain(self, estimate: float, lower: float, upper: float) -> dict[str, float]:
        """A rise in the loss, as a rise in the measure. Neither can be more than the whole range."""
        span = self.losses.span
        estimate, lower, upper = np.clip([estimate, lower, upper], -1, 1).tolist()
        if self.losses.measure.lower_is_better:
            return {"estimate": span * estimate, "lower": span * lower, "upper": span * upper}
        return {"estimate": -span * estimate, "lower": -span * upper, "upper": -span * lower}

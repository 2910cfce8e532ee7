"""What each conclusion says about the source, and how well conclusions agree."""

import numpy as np
import polars as pl

from peritus.analyses.cells import columns_of, whole
from peritus.analyses.errors.tally import Tally
from peritus.arrays import Ints
from peritus.comparison.agreement import Agreement, repeatability, reproducibility
from peritus.comparison.cllr import cllr, held_out_cllr, likelihood_ratios
from peritus.comparison.predictive import probability_of_same
from peritus.comparison.rates import response_rates
from peritus.inference.intervals import Interval
from peritus.study import NO_VALUE, TRUTHS, UNANSWERED

PRIOR_ODDS = (0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0)
FEWEST_SCORES = 5
"""In a cell's band of continuous scores, for it to have a likelihood ratio."""


def tables(tally: Tally, level: float) -> dict[str, pl.DataFrame]:
    fewest, tally = FEWEST_SCORES * tally.continuous, tally.by_conclusion
    conclusions = _conclusions(tally, level, fewest)
    return {
        "conclusions": conclusions,
        "predictive_values": _predictive_values(tally, conclusions),
        "cllr": _cllr(tally),
        "agreement": _agreement(tally, level),
    }


def _conclusions(tally: Tally, level: float, fewest: int) -> pl.DataFrame:
    rows, labels = [], tally.study.scale.labels
    for step, label in enumerate(labels):
        marked = np.arange(len(labels)) == step
        found = (
            tally.added.response_rates(tally.ratings, marked, level)
            if tally.added
            else response_rates(tally.ratings, marked, level, independent=not tally.factors)
        )
        known = np.where(tally.counts[..., step].sum(axis=-1) < fewest, np.nan, 1.0)
        rows.append(
            tally.cells.table(
                conclusion=label,
                likelihood_ratio=found.likelihood_ratio.estimate * known,
                lower=found.likelihood_ratio.lower * known,
                upper=found.likelihood_ratio.upper * known,
                rate_same=found.same.estimate,
                rate_different=found.different.estimate,
            )
        )
    return tally.cells.stack(rows)


def _predictive_values(tally: Tally, conclusions: pl.DataFrame) -> pl.DataFrame:
    """The probability of same source after each conclusion. A zero count gives a limit, not certainty."""
    rows = conclusions.join(
        pl.DataFrame({"prior_odds": PRIOR_ODDS}), how="cross", maintain_order="left_right"
    )
    value, lower, upper, odds = rows.select("likelihood_ratio", "lower", "upper", "prior_odds").to_numpy().T
    value = np.where((value > 0) & np.isfinite(value), value, np.nan)
    found = probability_of_same(Interval(value, lower, upper), odds / (1 + odds))
    return rows.select(*tally.cells.keys.columns, "conclusion", "prior_odds").with_columns(
        probability_same=found.estimate, lower=found.lower, upper=found.upper
    )


def _cllr(tally: Tally) -> pl.DataFrame:
    layout, by_unit = tally.cells.layout, tally.ratings.scores.counts
    people = (by_unit[layout.cell == cell] for cell in range(layout.cells))
    return tally.cells.table(
        cllr=cllr(tally.counts, likelihood_ratios(tally.counts)),
        cllr_held_out=np.array([held_out_cllr(each) if len(each) > 1 else np.nan for each in people]),
    )


def _agreement(tally: Tally, level: float) -> pl.DataFrame:
    """A judgement of no value is a conclusion here: one examiner may decline what another decides."""
    study, layout = tally.study, tally.cells.layout
    if "item" not in tally.factors or study.count is not None:
        return pl.DataFrame()
    second, rows = _second_responses(tally), []
    bases = {"conclusion": np.arange(len(tally.sides))}
    if len(set(tally.sides)) < len(tally.sides):
        bases["side"] = np.add(tally.sides, 1)
    for basis, classes in bases.items():
        first, again = (np.where(r == NO_VALUE, 0, classes[r.clip(0)] + 1) for r in (study.response, second))
        for truth, name in enumerate(TRUTHS):
            given = (study.same == truth) & (study.response != UNANSWERED)
            found = {"reproducibility": reproducibility(layout, first, given, level)}
            if (repeated := given & (second != UNANSWERED)).any():
                found["repeatability"] = repeatability(layout, first, again, repeated, level)
            rows += [
                tally.cells.table(measure=measure, basis=basis, truth=name, **_columns(each))
                for measure, each in found.items()
            ]
    return tally.cells.stack([pl.concat(rows).sort("measure", maintain_order=True)]).filter(
        pl.col("pairs") > 0
    )


def _columns(found: Agreement) -> dict[str, object]:
    counts = {"pairs": whole(found.pairs), "agreed": whole(found.agreed)}
    return {
        **counts,
        **columns_of(found.observed),
        "chance": found.chance,
        **columns_of(found.kappa, "kappa"),
    }


def _second_responses(tally: Tally) -> Ints:
    """For each first presentation, the response at the second; UNANSWERED where there was none."""
    study = tally.whole
    if not study.presentation.any():
        return np.full(len(study), UNANSWERED)
    factors = (study.examiner, study.item, study.cell)
    keys = {f"key{at}": factor.codes for at, factor in enumerate(factors) if factor} | {"same": study.same}
    trials = pl.DataFrame(keys | {"response": study.response})
    first, second = (trials.filter(study.presentation == time) for time in (0, 1))
    paired = first.drop("response").join(second, on=list(keys), how="left", maintain_order="left")
    return paired["response"].fill_null(UNANSWERED).to_numpy()

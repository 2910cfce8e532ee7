"""Each study's rates, their combination, and that combination without each study in turn."""

from dataclasses import asdict
from typing import Any

import numpy as np
import polars as pl

from peritus.analyses.cells import columns_of, whole
from peritus.analyses.errors.rates import upper_bounds
from peritus.analyses.errors.tally import Tally
from peritus.arrays import Floats
from peritus.comparison.error_rates import RULES, Rule
from peritus.inference.studies.clustering import clustering, design_effects, own_interval
from peritus.inference.studies.rates import UNKNOWN, Combined, Studies
from peritus.study import Design, Factor
from peritus.study.design import crossed

RULE = ("error", "strength", "inconclusives")
UNKNOWN_COUNT, NO_TRIALS, NO_DECISIONS, NO_ENDS = (
    "a count is unknown",
    "no pair of this truth was answered",
    "every answer was inconclusive",
    "no score is at an end of the scale",
)
_FIGURES = dict.fromkeys(Combined._fields, pl.Float64)

Fitted = tuple[Floats, Combined, list[Combined]]
"""The design effects, the result, and the result without each study."""


def design_of(tallies: list[Tally]) -> Design:
    """The studies, crossed with any other factors. Its keys are those of each tally."""
    cells, factors = pl.concat(each.cells.keys for each in tallies), []
    for column, factor in zip(cells, tallies[0].study.factors, strict=True):
        labels, codes = np.unique(column.to_numpy(), return_inverse=True)
        factors.append(Factor(codes, tuple(labels), factor.name))
    return crossed(factors, {}, None, None)[0]


def tables(tallies: list[Tally], level: float) -> dict[str, pl.DataFrame]:
    rates = pl.concat(_own_rates(each, level) for each in tallies).with_row_index()
    held = tallies[0].cells.keys.columns[1:]
    combined, without, effects = [], [], np.full(len(rates), np.nan)
    # On a short scale many rules come to the same thing.
    fitted: dict[bytes, Fitted] = {}
    for names, rows in rates.sort(*held, "rule", "group").group_by(*held, *RULE, maintain_order=True):
        place, used = dict(zip((*held, *RULE), names, strict=True)), rows.filter(pl.col("left_out").is_null())
        counts = used.select("k", "n", "excess", "others").to_numpy().T
        if (key := counts.tobytes()) not in fitted:
            fitted[key] = _fitted(counts, level)
        effects[used["index"]], result, others = fitted[key]
        combined.append(place | {"studies": len(used)} | result._asdict() | _seen(counts[0], counts[1]))
        without += [
            {"group": name} | place | {"studies": len(used) - 1} | each._asdict()
            for name, each in zip(used["group"], others, strict=False)
        ]
    keys = dict.fromkeys((*held, *RULE), pl.String) | {"studies": pl.Int64}
    seen = {"least": pl.Float64, "most": pl.Float64, "k": pl.Float64, "n": pl.Int64, "summed": pl.Float64}
    rates = rates.with_columns(design_effect=effects).sort(*held, "rule", "group")
    return {
        "combined": pl.DataFrame(combined, keys | _FIGURES | seen),
        "studies": rates.drop("index", "rule", "excess", "others"),
        "without": pl.DataFrame(without, {"group": pl.String} | keys | _FIGURES),
    }


def _fitted(counts: Floats, level: float) -> Fitted:
    k, n, excess, others = counts
    effects = design_effects(excess, others)
    if len(k) < 2:
        return effects, UNKNOWN, []
    studies = Studies.of(k / effects, n / effects)
    without = [studies.without(at, level) for at in range(len(k))] if len(k) > 2 else []
    return effects, studies.combined(level), without


def _seen(k: Floats, n: Floats) -> dict[str, Any]:
    if not len(k):
        return {}
    summed = {"k": k.sum(), "n": round(n.sum()), "summed": k.sum() / n.sum()}
    return {"least": (k / n).min(), "most": (k / n).max()} | summed


def _own_rates(tally: Tally, level: float) -> pl.DataFrame:
    found: dict[tuple[int, bytes], pl.DataFrame] = {}
    parts = []
    for at, rule in enumerate(RULES):
        if (key := tally.key_of(rule)) not in found:
            found[key] = _rate(tally, rule, level)
        part = found[key]
        if rule.strength == "definitive" and not tally.has_ends:
            blank = dict.fromkeys(("estimate", "lower", "upper"), pl.lit(None, pl.Float64))
            part = part.with_columns(**blank, left_out=pl.lit(NO_ENDS))
        parts.append(tally.cells.table(rule=at, **asdict(rule)).hstack(part))
    return pl.concat(parts)


def _rate(tally: Tally, rule: Rule, level: float) -> pl.DataFrame:
    """A row for each cell. The upper limit is the bound that `errors` would give at that one-sided level."""
    k, n = rule.fraction(tally.counts, tally.sides)
    known = np.isfinite(k) & (n > 0)
    above, below = upper_bounds(tally, rule, (1 + level) / 2), np.full(len(k), np.nan)
    if (2 * k > n).any():
        below = upper_bounds(tally, rule, (1 + level) / 2, of_rest=True)
    errors, trials = rule.weights(tally.sides)
    factors = list((tally.added.columns if tally.added else tally.factors).values())
    seen = np.zeros((len(k), 2))
    for cell in np.flatnonzero(known) if factors else ():
        places = tally.answered(rule.truth)[cell]
        steps, counted = tally.steps_counted(places, trials)
        seen[cell] = clustering(errors[steps], counted, [each.codes[places] for each in factors])
    own = own_interval(np.where(known, k, 0), np.where(known, n, 0), seen[:, 0], above, below, level)
    untried = (tally.counts[:, rule.truth] == 0).all(axis=-1) | tally.absent[:, rule.truth].all(axis=-1)
    reasons = np.select([known, untried, n == 0], ["", NO_TRIALS, NO_DECISIONS], UNKNOWN_COUNT)
    return pl.DataFrame(
        {
            "k": k,
            "n": whole(n),
            **columns_of(own),
            "clustered": np.isfinite(above),
            "left_out": pl.Series(reasons, dtype=pl.String).replace("", None),
            "excess": seen[:, 0],
            "others": seen[:, 1],
        }
    )

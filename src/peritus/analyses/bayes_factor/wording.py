"""What the Bayes factors say, in plain words."""

import math
from collections.abc import Iterator, Mapping

import polars as pl

from peritus.analyses.bayes_factor.inputs import Inputs
from peritus.analyses.bayes_factor.models import Plan
from peritus.arrays import combined
from peritus.inference.bayes_factors.evidence import SMALL_RANDOM_SCALE, Scales
from peritus.mentions import option
from peritus.phrases import listed
from peritus.result import Caution

Tables = Mapping[str, pl.DataFrame]

_GRADES = ((100, "extreme"), (30, "very strong"), (10, "strong"), (3, "moderate"))
DECISIVE = math.log(3)


def written(log_value: float) -> str:
    """A number to three figures, from its logarithm: it may be too large for a float."""
    power = log_value / math.log(10)
    if -3 <= power < 6:
        value = float(f"{math.exp(log_value):.3g}")
        return f"{value:,.{max(0, 2 - math.floor(math.log10(value)))}f}"
    exponent = math.floor(power)
    digits, carried = f"{10 ** (power - exponent):.2e}".split("e")
    return f"{digits}e{exponent + int(carried):+d}"


def grade(log_bayes_factor: float) -> str | None:
    """The customary word for the strength of evidence, either way; None where it decides little."""
    return next((word for least, word in _GRADES if abs(log_bayes_factor) >= math.log(least)), None)


def findings(inputs: Inputs, tables: Tables) -> tuple[str, ...]:
    terms = tables["terms"].sort(pl.col("log_bayes_factor").abs(), descending=True, maintain_order=True)
    said = [_about_term(inputs, tables["means"], t["term"], t["log_bayes_factor"]) for t in terms.to_dicts()]
    if len(tables["models"]) > 1:
        best = tables["models"].sort("log_bayes_factor", maintain_order=True).row(-1, named=True)
        null = "the random terms alone" if tables["baseline"]["model"][0] != "intercept" else "no effect"
        said.insert(
            1,
            f"The best supported model is {best['model']}, under which the data are "
            f"{written(best['log_bayes_factor'])} times as likely as under {null}."
            if best["log_bayes_factor"] > 0
            else f"No model predicts the data better than {null}.",
        )
    return tuple(said)


def _about_term(inputs: Inputs, means: pl.DataFrame, term: str, log: float) -> str:
    outcome, strength = inputs.outcome_name, grade(log)
    if term in (*inputs.fixed, *inputs.covariates):
        claim = f"{outcome} {'depends' if log > 0 or not strength else 'does not depend'} on {term}"
        claim += ", averaged over the other factors" * (term in inputs.fixed and len(inputs.fixed) > 1)
    else:
        claim = f"there is {'an' if log > 0 or not strength else 'no'} interaction {term} in {outcome}"
    ways = "with that term as without it" if log > 0 else "without that term as with it"
    odds = f"the data are {written(abs(log))} times as likely {ways}"
    if not strength:
        return f"The data leave open whether {claim}: {odds}."
    sentence = f"There is {strength} evidence that {claim}: {odds}."
    levels = means.filter(pl.col("term") == term).sort("mean", "level")
    if log < 0 or levels.is_empty():
        return sentence
    return f"{sentence} It is lowest for {levels['level'][0]} and highest for {levels['level'][-1]}."


def cautions(inputs: Inputs, plan: Plan, scales: Scales, tables: Tables) -> tuple[Caution, ...]:
    return (
        *_about_numbers(tables),
        *_about_random_scale(plan, scales, tables),
        *_about_design(inputs, plan),
    )


def _about_random_scale(plan: Plan, scales: Scales, tables: Tables) -> Iterator[Caution]:
    if plan.random and scales.random >= Scales.fixed and (tables["terms"]["log_bayes_factor"] < 0).any():
        yield Caution(
            "wide_random_prior",
            f"A prior of scale {scales.random:.3g} does not let a random term's variance be near 0, which "
            "can make a real effect look absent. Before quoting evidence against an effect, try "
            f"{option('random_scale', SMALL_RANDOM_SCALE)}.",
        )


def _about_numbers(tables: Tables) -> Iterator[Caution]:
    models, log = tables["models"], pl.col("log_bayes_factor")
    if (error := max(models["error"])) > 0.01:
        message = (
            f"Some Bayes factors could be worked out only to within about {error:.0%}: see each one's error."
        )
        yield Caution("numerical_error", message, urgent=error > 0.1)
    if not models["bayes_factor"].is_finite().all():
        message = (
            "A Bayes factor is too large to be held as a number, and is left empty. Its logarithm is given."
        )
        yield Caution("overflow", message)
    side = (log > DECISIVE).cast(int) - (log < -DECISIVE).cast(int)
    unsteady = (
        tables["sensitivity"].filter(side.n_unique().over("model") > 1)["model"].unique(maintain_order=True)
    )
    if len(unsteady):
        named = "; ".join(unsteady.head(3)) + ("; and others" if len(unsteady) > 3 else "")
        yield Caution(
            "prior_sensitive",
            f"For some models ({named}), whether the evidence is worth mentioning depends on how large an "
            "effect was expected beforehand: the Bayes factor crosses 3 or 1/3 as the prior's scale is "
            "halved or doubled.",
        )


def _about_design(inputs: Inputs, plan: Plan) -> Iterator[Caution]:
    if plan.absent_slopes:
        yield Caution(
            "no_random_slope",
            f"The random terms leave out {listed(plan.absent_slopes)}. If an effect varies in that "
            "way, the Bayes factors overstate the evidence that it would hold for new people and new items.",
        )
    if not plan.random:
        message = (
            "There are no random terms, so every row counts as independent. If the same people or items "
        )
        yield Caution(
            "independent_rows",
            message + f"recur, the evidence is overstated: name them in {option('random')}.",
        )
    factors = [inputs.factors[name] for name in inputs.fixed]
    if len(factors) > 1 and combined([f.codes for f in factors]).max() + 1 < math.prod(map(len, factors)):
        message = "Some combinations of the fixed factors never occur, so their effects cannot be fully told "
        yield Caution("empty_cells", message + "apart, and the prior decides how the evidence is shared.")
    for name, factor in zip(inputs.fixed, factors, strict=True):
        if len(factor) > 5 and pl.Series(factor.labels).cast(pl.Float64, strict=False).is_not_null().all():
            message = f"The {len(factor)} numbers in {name} were taken as labels, in no order. "
            yield Caution(
                "numbers_as_labels", message + f"If they are quantities, name it in {option('covariates')}."
            )
    values = pl.Series(inputs.outcome).value_counts()["count"]
    if len(values) <= 3 and max(values) > 0.9 * len(inputs.outcome):
        yield Caution(
            "nearly_constant",
            f"Over 90% of trials have the same {inputs.outcome_name}. The model assumes normal errors of "
            "one size, which is far from true here, so take the Bayes factors as rough.",
        )


def methods(inputs: Inputs, plan: Plan, scales: Scales, varied: int) -> tuple[str, ...]:
    null = f"the random terms alone ({', '.join(plan.random)})" if plan.random else "the intercept alone"
    kinds = (("fixed", plan.fixed, scales.fixed), ("random", plan.random, scales.random))
    priors = [f"{scale:.3g} for {kind} terms" for kind, terms, scale in kinds if terms]
    priors += [f"{scales.covariate:.3g} for covariates"] if plan.covariates else []
    small = (
        "The scale for random terms is below the customary 1, so that their variances may be near 0 as well "
        "as large."
    )
    return (
        f"Linear models of {inputs.outcome_name}{inputs.outcome_note} over {len(inputs.outcome):,} "
        f"trials were compared by the Bayes factors of Rouder et al. (2012), each against {null}.",
        "Each term's variance, relative to the noise's, had an inverse-gamma(½, r²/2) prior, with the scale "
        f"r at {listed(priors)}; those of the tested terms were also halved and doubled"
        + (f", for the {varied} best models." if varied < len(plan.models) else "."),
        *([small] if plan.random and scales.random < Scales.fixed else []),
        *(["The covariates shared one variance, as in Rouder and Morey (2012)."] if plan.covariates else []),
        "The variances were integrated out by importance sampling on a fixed lattice.",
        *(
            ["Each term was weighed across the models that differ by it alone."]
            if len(plan.models) > 1
            else []
        ),
    )

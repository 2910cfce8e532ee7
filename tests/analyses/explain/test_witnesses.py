"""Against R's ordinal 2022.11-16 and lme4 1.1-31. In the formulas, s and x are ±½ and yc is centred years."""

import numpy as np
import polars as pl
import pytest
from scipy.special import logsumexp
from scipy.stats import norm

import peritus
from peritus.analyses.explain import model
from peritus.inference.mixed.effects import RandomSet
from peritus.inference.mixed.fit import fit
from peritus.inference.mixed.responses import Ordinal
from tests.published import load_published
from tests.trials import the_row, varied_trials


def ratings(**reading):
    return peritus.load(varied_trials().drop("estimate"), scale="1..4", factors="view", **reading)


def agrees(result, log_likelihood, expected, rel=2e-3):
    """Estimates and errors are given to four figures or more."""
    assert result.tables["fit"]["log_likelihood"].item() == pytest.approx(log_likelihood, abs=1e-3)
    for (term, on), (estimate, se) in expected.items():
        row = the_row(result.tables["effects"], term=term, on=on)
        assert (row["estimate"], row["se"]) == (pytest.approx(estimate, rel=1e-3), pytest.approx(se, rel=rel))


def test_clmm():
    """y ~ s * (x + yc) + (1 + s | examiner) + (1 | item), with the probit link."""
    result = peritus.explain(ratings(), terms="view + years", variance="equal", random="simple")
    expected = {
        ("(average)", "discrimination"): (1.445056, 0.206009),
        ("view", "discrimination"): (-0.888721, 0.145191),
        ("view", "criterion"): (0.091270, 0.072142),
        ("years", "discrimination"): (0.064451, 0.015066),
        ("years", "criterion"): (0.027676, 0.010082),
    }
    agrees(result, -1145.941852, expected)


def test_clmm_with_the_default_slopes():
    """y ~ s * x + (1 + s | examiner) + (0 + x + s:x | examiner) + (1 | item) + (0 + x | item)."""
    expected = {
        ("view", "discrimination"): (-0.953061, 0.251922),
        ("view", "criterion"): (0.106377, 0.169966),
    }
    agrees(peritus.explain(ratings(), variance="equal"), -1135.4841, expected)


def test_clmm_with_every_correlation(monkeypatch):
    """y ~ s * x + (1 + s * x | examiner) + (1 + x | item). Our errors are approximate here."""
    monkeypatch.setattr(model, "RandomSet", lambda level, columns, _: RandomSet(level, columns))
    expected = {
        ("view", "discrimination"): (-0.977346, 0.266343),
        ("view", "criterion"): (0.097417, 0.170520),
    }
    agrees(peritus.explain(ratings(), variance="equal"), -1133.250644, expected, rel=0.015)


def test_lmer_with_a_variance_at_zero():
    """e ~ view + years + (1 + x || examiner) + (1 + x + yc || item), which lmer calls singular."""
    trials = varied_trials().with_columns(truth=20 + pl.col("item"), response="estimate").drop("estimate")
    result = peritus.explain(peritus.load(trials, scale="0..100", factors="view"), terms="view + years")
    expected = {
        ("view", "absolute_error"): (0.592188, 1.025672),
        ("years", "absolute_error"): (-0.150862, 0.084806),
    }
    agrees(result, -3666.028751, expected)
    assert (result.cautions, result.tables["fit"]["converged"].item()) == ((), True)


def test_unequal_variance_with_a_random_effect_against_quadrature():
    """With 64 trials for each examiner, Laplace's approximation is all but exact."""
    study = ratings()
    s, step = study.same - 0.5, study.response
    examiners = RandomSet(study.examiner.codes, np.ones((len(s), 1)))
    found = fit(Ordinal(step, study.same), s[:, None], [examiners], [1.0])
    first, *gaps, log_sd, slope = found.parameters
    cuts, nodes = np.r_[-np.inf, np.cumsum([first, *np.exp(gaps)]), np.inf], np.linspace(-6, 6, 601)[:, None]
    eta, sd = slope * s + nodes * found.variances[0].item() ** 0.5, np.exp(log_sd * study.same)
    trials = np.log(norm.cdf(cuts[step + 1], eta, sd) - norm.cdf(cuts[step], eta, sd))
    people = trials.reshape(len(nodes), 16, -1).sum(axis=-1) + norm.logpdf(nodes) + np.log(0.02)
    assert found.log_likelihood == pytest.approx(logsumexp(people, axis=0).sum(), abs=0.025)


@pytest.mark.parametrize(
    ("name", "where", "terms", "log_likelihood", "expected"),
    [
        (
            "hicklin2022_handwriting.csv",
            "Baseline Dataset=Yes",
            "SD",
            -6417.944,
            {("SD", "discrimination"): (-0.7835, 0.1570), ("SD", "criterion"): (0.3370, 0.0785)},
        ),
        ("ulery2011.csv", None, "none", -6841.990, {("(average)", "discrimination"): (3.6033, 0.1542)}),
        (
            "lago2022_answers.csv",
            "ds!=Control",
            "none",
            -29959.387,
            {("(average)", "discrimination"): (0.2882, 0.0784)},
        ),
    ],
)
def test_clmm_on_published_studies(shared, name, where, terms, log_likelihood, expected):
    study = load_published(shared, name, where=where)
    agrees(peritus.explain(study, terms=terms, variance="equal", random="simple"), log_likelihood, expected)


def test_a_curve_that_misses_the_rates_is_cautioned(shared):
    (found,) = peritus.explain(load_published(shared, "ulery2011.csv"), terms="none").cautions
    assert found.code == "poor_fit"
    assert "against 0.12%" in found.message


def test_lmer_on_martires_study(shared):
    effects = peritus.explain(
        load_published(shared, "martire2018.csv"), terms="HandwritingExpert + Age", random="simple"
    ).tables["effects"]
    assert effects[1:].select("estimate", "se").rows() == [
        pytest.approx((-3.6436, 1.3887), abs=1e-4),
        pytest.approx((-0.10144, 0.04178), abs=1e-5),
    ]


def test_clm_on_one_examiner(shared):
    result = peritus.explain(load_published(shared, "lindsay2014.csv", where="Subj_idx=10"))
    found, curve = result.tables["fit"].row(0, named=True), result.tables["roc"].row(0, named=True)
    assert (found["log_likelihood"], found["same_source_sd"]) == pytest.approx((-329.1743, 1.57736), abs=1e-4)
    assert (curve["slope"], curve["d_a"]) == pytest.approx(
        (1 / 1.57736, 0.33479 / ((1 + 1.57736**2) / 2) ** 0.5), abs=1e-4
    )


def test_what_was_planted_in_the_factorial_study_is_found(shared):
    study = peritus.load(shared / "data/simulated_factorial.csv", scale="1..6", where="session=1")
    effects = (
        peritus.explain(study, terms="group*orientation*item_type + years")
        .tables["effects"]
        .filter(on="discrimination")
    )
    assert the_row(effects, term="years")["lower"] > 0
    assert (
        the_row(effects, term="group:orientation:item_type")["lower"]
        * the_row(effects, term="group:orientation:item_type")["upper"]
        > 0
    )

"""The manual's formulas, typed out as it gives them, yield the package's numbers."""

from typing import NamedTuple

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logit

from peritus.inference.bounds import clustered_bound
from peritus.inference.crossed import Crossing
from peritus.inference.intervals import bounded, contrast
from peritus.inference.layout import Layout

PEOPLE, ITEMS = 8, 30


class Group(NamedTuple):
    mean: float
    se: float
    df: float
    lower: float
    upper: float


def answers(seed, skill):
    """(examiners, items): 1 for a right answer."""
    rng = np.random.default_rng(seed)
    log_odds = skill + rng.normal(0, 0.7, (PEOPLE, 1)) + rng.normal(0, 1.5, ITEMS)
    return 1.0 * (rng.random(log_odds.shape) < expit(log_odds))


def means_of(*groups):
    group, examiner, item = np.indices((len(groups), PEOPLE, ITEMS)).reshape(3, -1)
    return Crossing(Layout.of_trials(group * PEOPLE + examiner, item, group)).mean(np.ravel(groups))


def by_the_manual(y):
    """intervals.md, for a score in the upper half of its range."""
    x = y.mean(axis=1, keepdims=True)
    r = ((y - x) / np.sqrt(ITEMS * (ITEMS - 1)) + (x - x.mean()) / ITEMS) / PEOPLE
    e = x.var(ddof=1) / PEOPLE
    i = max(0, PEOPLE / (PEOPLE - 1) * ((r.sum(axis=0) ** 2).sum() - (r**2).sum()) + e / ITEMS)
    mu = 2 / 3 * (ITEMS - 2)
    df = min((e + i) / (e / (PEOPLE - 1) + i / mu), mu * ITEMS / 2)
    g = 1 - x.mean()
    k = stats.t.ppf(0.975, df) * np.sqrt(e + i) / (g * (1 - g))
    u = (0.5 - g) / (min(ITEMS, 10 * df) + 1)
    inner = min(expit(logit(g) + k + 0.75 * k**2 * (1 - 2 * g)), expit(logit(g) + k) + u)
    return Group(x.mean(), np.sqrt(e + i), df, 1 - inner, 1 - expit(logit(g) - k))


@pytest.mark.parametrize("skill", [1, 2, 3.5])
def test_a_groups_interval(skill):
    y = answers(0, skill)
    found = bounded(means_of(y).estimate(), (0.0, 1.0))
    assert np.ravel([found.estimate, found.se, found.df, found.lower, found.upper]) == pytest.approx(
        by_the_manual(y)
    )


@pytest.mark.parametrize("skills", [(1, 3.5), (3, 2), (3, 3)])
def test_a_contrasts_limits(skills):
    groups, w = [answers(*each) for each in enumerate(skills)], np.array([1.0, -1.0])
    mean, se, df, lower, _ = np.transpose([by_the_manual(each) for each in groups])
    o, q = np.maximum(mean - lower - stats.t.ppf(0.975, df) * se, 0), mean * (1 - mean)
    a, b = (o / q).min() * (w @ -q), w @ -o / 2
    found = contrast(means_of(*groups), w[None], (0.0, 1.0), 0.9)
    t, t95 = stats.t.ppf([0.95, 0.975], found.df[0])
    assert found.lower == pytest.approx(w @ mean - t * (found.se - min(a, b, 0) / t95))
    assert found.upper == pytest.approx(w @ mean + t * (found.se + max(a, b, 0) / t95))


def bound_by_the_manual(errors, k):
    """errors.md, had only the k most clustered errors been made."""
    n, x = errors.size, {}
    b = k * (1 - k / n)
    for made in (errors.sum(axis=1), errors.sum(axis=0)):
        made, s = np.sort(made)[::-1], 1 / len(made)
        e = np.clip(k - (made.cumsum() - made), 0, made)
        squares = ((e - k * s) ** 2 + e * (made - e)).sum()
        x[len(made)] = max(0, (1 - 1 / n) / (1 - s) * squares - b) / b if k else 0
    seen = max(each / size**0.25 for size, each in x.items())
    a = (n / (k + 1)) ** (1 / 6) * (2.25 * seen + (11 / (k + 1) + b / 75) / min(x) ** 0.5)
    d = 1 + sum(x.values()) + min(a, 17 * (k + 1) * (1 / min(x) - 1 / n))
    return stats.beta.ppf(0.95, k / d + 1, (n - k) / d)


@pytest.mark.parametrize("skill", [2, 4, 6])
def test_the_bound_on_an_error_rate(skill):
    errors = 1 - answers(0, skill)
    found = clustered_bound(
        errors.ravel(), np.ones(errors.size), list(np.indices(errors.shape).reshape(2, -1))
    )
    assert found == pytest.approx(max(bound_by_the_manual(errors, k) for k in range(int(errors.sum()) + 1)))

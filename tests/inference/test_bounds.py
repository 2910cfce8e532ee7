import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import beta, binomtest

from peritus.inference.bounds import binomial_bound, clustered_bound
from validation.errors import Case, Design, measure, width


def bound(table, seen=None, level=0.95):
    """Of errors set out as examiners by items."""
    table = np.asarray(table, dtype=float)
    seen = np.ones(table.size) if seen is None else np.asarray(seen, dtype=float).ravel()
    return clustered_bound(table.ravel(), seen, np.indices(table.shape).reshape(2, -1), level)


@st.composite
def studies(draw):
    """Up to 120 trials, so that every smaller number of errors is tried."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = draw(st.integers(2, 10)), draw(st.integers(2, 12))
    errors = rng.random(shape) < draw(st.floats(0, 1)) * rng.random((shape[0], 1)) * rng.random(shape[1])
    seen = rng.random(shape) < rng.uniform(0.2, 1.5, (shape[0], 1))
    seen[:2, :2] = True
    return errors, seen


@pytest.mark.parametrize(("k", "n", "one_in"), [(6, 3628, 306), (42, 995, 18), (22, 1443, 46)])
def test_the_binomial_bound_is_pcasts(k, n, one_in):
    assert int(1 / binomial_bound(k, n)) == one_in
    assert binomial_bound(k, n) == pytest.approx(binomtest(k, n, alternative="less").proportion_ci().high)


def test_the_binomial_bound_at_the_edges():
    found = binomial_bound([0, 12, 9.5, 0, np.nan, 0], [12, 12, 1090, 0, 5, np.nan])
    assert found[:3] == pytest.approx([0.2209, 1, beta.ppf(0.95, 10.5, 1080.5)], abs=5e-5)
    assert np.isnan(found[3:]).all()


def test_no_errors_by_hand():
    # 20 examiners and 30 items: the allowance is at its cap, 17 × (1/20 − 1/600).
    effective = 600 / (1 + 17 * (1 / 20 - 1 / 600))
    assert bound(np.zeros((20, 30))) == pytest.approx(1 - 0.05 ** (1 / effective))


def test_one_examiner_with_every_error_by_hand():
    table = np.zeros((20, 30))
    table[0, :10] = 1
    binomial = 10 * (1 - 10 / 600)
    seen = (9.5**2 + 19 * 0.5**2) * 20 / 19 * 599 / 600 / binomial - 1
    effect = 1 + seen + 17 * 11 * (1 / 20 - 1 / 600)
    assert bound(table) == pytest.approx(beta.ppf(0.95, 10 / effect + 1, 590 / effect))


def test_trials_that_share_nothing_get_the_binomial_bound():
    own = np.arange(200)
    assert clustered_bound(1.0 * (own < 7), np.ones(200), (own, own)) == pytest.approx(binomial_bound(7, 200))


def test_gathered_errors_raise_the_bound_more_than_scattered_ones():
    gathered = np.zeros((30, 30))
    gathered[:, 0] = 1
    assert bound(gathered) == bound(gathered.T) > 2 * bound(np.eye(30))


def test_a_checkerboard_has_no_negative_variance():
    assert binomial_bound(2, 4) <= bound([[1, 0], [0, 1]]) <= 1


def test_one_examiner_or_item_or_no_trial_gives_no_bound():
    assert np.isnan([bound([[0, 1, 0]]), bound([[0], [1]]), bound(np.eye(2), np.zeros(4))]).all()


def test_counts_give_what_their_trials_give():
    examiner, errors, counts = np.repeat(np.arange(4), 2), np.tile([0.0, 1.0], 4), [30, 0, 20, 5, 9, 1, 40, 2]
    trials = clustered_bound(errors.repeat(counts), np.ones(107), [examiner.repeat(counts)])
    assert clustered_bound(errors, np.array(counts, float), [examiner]) == pytest.approx(trials)


@given(studies())
def test_it_is_never_below_the_binomial_bound_and_rises_with_the_level(study):
    errors, seen = study
    assert binomial_bound((errors & seen).sum(), seen.sum()) <= bound(*study) <= bound(*study, 0.99) <= 1


@given(studies())
def test_no_further_error_lowers_it(study):
    errors, seen = study
    before = bound(errors, seen)
    for place in np.argwhere(seen & ~errors)[::4]:
        more = errors.copy()
        more[tuple(place)] = True
        assert bound(more, seen) >= before - 1e-12


@given(studies())
def test_the_order_of_examiners_and_items_changes_nothing(study):
    errors, seen = study
    assert bound(errors[::-1].T, seen[::-1].T) == pytest.approx(bound(errors, seen), rel=1e-12)


@pytest.mark.parametrize(
    "case",
    [Case(Design(20, 30, 30), 0.0095, (1.5, 1.5)), Case(Design(170, 30, 30), 0.008, (0.0, 1.5))],
    ids=["few errors", "few items"],
)
def test_it_covers_where_the_binomial_bound_does_not(case):
    ours, binomial = measure(case, 1000)
    assert ours > 0.95 - 3 * (0.95 * 0.05 / 1000) ** 0.5 > binomial


def test_it_is_close_to_the_binomial_bound_without_clustering():
    assert 1 < width(Case(Design(30, 30, 30), 0.03, (0.0, 0.0)), 500) < 1.2

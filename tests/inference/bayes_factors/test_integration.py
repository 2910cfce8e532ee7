import numpy as np
import pytest
from scipy.special import gammaln

from peritus.inference.bayes_factors.integration import find_peak, integrate
from peritus.inference.bayes_factors.interpolation import Interpolant


def integral_of(log_density, dimensions):
    peak = find_peak(log_density, np.full(dimensions, 2.0), np.full(dimensions, -30), np.full(dimensions, 30))
    return peak, integrate(log_density, [peak], 4e-4, 3e5)


@pytest.mark.parametrize("shapes", [[1.0], [1, 1.5, 40], [1, 1, 1, 2, 3, 30, 500]])
def test_skewed_long_tailed_integrands_give_the_gamma_function(shapes):
    shapes = np.array(shapes)
    peak, integral = integral_of(lambda t: (-shapes * t - np.exp(-t)).sum(axis=1), len(shapes))
    assert peak.mode == pytest.approx(-np.log(shapes), abs=0.02)
    assert abs(integral.log_value - gammaln(shapes).sum()) < integral.error <= 4e-4


def test_a_narrow_ridge_gives_the_normal_constant():
    precision = np.linalg.inv([[1, 0.99], [0.99, 1]])
    _, integral = integral_of(lambda t: -(t @ precision * t).sum(axis=1) / 2, 2)
    assert abs(integral.log_value - np.log(2 * np.pi * np.sqrt(1 - 0.99**2))) < integral.error <= 4e-4


def test_an_interpolant_refines_only_where_the_function_needs_it():
    visited = []

    def function(points):
        visited.extend(points)
        return (np.exp(points[:, 0]) * (1 + points[:, 1]) + points[:, 2])[:, None]

    near = Interpolant(function, np.zeros(3), np.full(3, 0.3), np.array([-np.inf, -np.inf, -0.1]))
    near.refine(lambda values: values[:, 0], 1e-6)
    nodes = [len(set(axis)) for axis in np.transpose(visited)]
    assert nodes[0] > 6 and nodes[2] == 3
    points = np.random.default_rng(0).normal(0, 0.3, (50, 3))
    assert near(points) == pytest.approx(function(points), abs=1e-5)

"""The incomplete beta and its parts, each against an independent route to the same number."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from purereg import PureregError
from purereg.solvers.beta.density import log_density, stirling_error
from purereg.solvers.beta.temme import normal_expansion
from purereg.solvers.incomplete_beta import (
    coefficients,
    convergent,
    enough_coefficients,
    incomplete_beta,
    tail_area,
)

shapes = st.floats(0.25, 60)
large_shapes = st.floats(2.01, 5).map(lambda exponent: 10**exponent)
ratios = st.floats(0.05, 20).map(np.float64)


@given(shapes)
def test_stirling_error(a):
    expected = math.log(math.gamma(a) * math.exp(a) / a ** (a - 0.5) / math.sqrt(2 * math.pi))
    assert_allclose(stirling_error(a), expected, rtol=0, atol=2e-14)


@given(ratios, shapes, shapes)
def test_log_density(F, a, b):
    x, y = a * F / (a * F + b), b / (a * F + b)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    expected = a * math.log(x) + b * math.log(y) - log_beta
    assert_allclose(log_density(F, F - 1, a, b), expected, rtol=0, atol=1e-12)


@given(ratios, shapes, shapes)
def test_integration_by_parts(F, a, b):
    # I_x(a, b) = I_x(a + 1, b) + g/a, where the same x has a smaller F for the shape a + 1.
    G = F * a / (a + 1)
    rest = tail_area(G, G - 1, a + 1, b, lower_tail=True)
    expected = rest + np.exp(log_density(F, F - 1, a, b)) / a
    assert_allclose(tail_area(F, F - 1, a, b, lower_tail=True), expected, rtol=1e-12)


@given(st.floats(0.6, 1).map(np.float64), large_shapes, large_shapes)
def test_the_expansion_agrees_with_the_fraction(F, a, b):
    r = F * a / b
    by_fraction = (1 + r) / a * convergent(r, [coefficients(m, a, b) for m in range(2000)])
    assert_allclose(normal_expansion(F, F - 1, a, b), by_fraction, rtol=1e-12)


def test_the_fraction_is_short_wherever_it_is_used():
    sizes = np.r_[np.logspace(-8, 60, 35), 0.5, 7.5, 99.5]
    a, b = (axis.ravel() for axis in np.meshgrid(sizes, sizes))
    assert len(enough_coefficients(a, b)) <= 60


@given(st.integers(1, 30), st.integers(1, 30))
def test_whole_shapes_give_a_binomial_tail_and_arguments_broadcast(a, b):
    x, n = np.linspace(0, 1, 9), a + b - 1
    expected = sum(math.comb(n, k) * x**k * (1 - x) ** (n - k) for k in range(a, n + 1))
    assert_allclose(incomplete_beta(x.tolist(), [[a], [a]], b), [expected] * 2, rtol=1e-12)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0.5, 1.5], 1, 1), "x must be from 0 to 1, not 1.5"),
        ((0.5, 0, 1), "a must be positive"),
        ((0.5, 1, math.nan), "b must be positive"),
        (([0.1, 0.2], [1, 2, 3], 1), "do not broadcast"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(PureregError, match=message):
        incomplete_beta(*arguments)

"""The incomplete beta and its parts, each against an independent route to the same number."""

import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from purereg.solvers.beta.density import fall_from_peak, log_density, stirling_error
from purereg.solvers.beta.temme import is_nearly_normal, normal_expansion
from purereg.solvers.incomplete_beta import coefficients, fraction, incomplete_beta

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
    rest = incomplete_beta(G, G - 1, a + 1, b, lower_tail=True)
    expected = rest + np.exp(log_density(F, F - 1, a, b)) / a
    assert_allclose(incomplete_beta(F, F - 1, a, b, lower_tail=True), expected, rtol=1e-12)


@given(st.floats(0.6, 1).map(np.float64), large_shapes, large_shapes)
def test_the_expansion_agrees_with_the_fraction(F, a, b):
    z = -np.sqrt(2 * fall_from_peak(F, F - 1, a, b))
    assert_allclose(normal_expansion(F, z, a, b), fraction(F, z, a, b), rtol=1e-12)


def test_the_fraction_is_short_wherever_it_is_used():
    sizes = np.r_[np.logspace(-8, 60, 35), 0.5, 7.5, 99.5]
    a, b, share = (axis.ravel() for axis in np.meshgrid(sizes, sizes, [0.1, 0.59, 1]))
    F = share * (1 + 2 / a) / (1 + 2 / b)
    used = ~is_nearly_normal(F, a, b)
    assert len(coefficients((F * a / b)[used], a[used], b[used])) <= 60

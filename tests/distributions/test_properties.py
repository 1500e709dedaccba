"""Identities that the distributions must satisfy, and their behaviour far from everyday use."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from purereg import distributions as d

dfs = st.floats(math.log(0.5), math.log(1e7)).map(math.exp)
tails = st.floats(-60, -0.01).map(lambda exponent: 10**exponent)
sides = st.booleans()
PROBABILITIES = np.r_[0, np.logspace(-300, -1, 40), np.linspace(0.15, 0.99, 30), 1 - 1e-12, 1]


@given(tails, dfs, dfs, sides)
def test_p_undoes_q(p, df1, df2, lower_tail):
    for family, parameters in (("f", (df1, df2)), ("t", (df1,)), ("chisq", (df1,)), ("norm", ())):
        x = getattr(d, "q" + family)(p, *parameters, lower_tail=lower_tail)
        back = getattr(d, "p" + family)(x, *parameters, lower_tail=lower_tail)
        assert_allclose(back, p, rtol=1e-10)


@given(tails, dfs, dfs)
def test_the_reciprocal_of_f_exchanges_its_degrees_of_freedom(p, df1, df2):
    x = d.qf(p, df1, df2)
    assert_allclose(d.pf(1 / x, df2, df1, lower_tail=False), d.pf(x, df1, df2), rtol=1e-10)


@given(st.floats(0.01, 0.99), dfs, dfs)
def test_the_density_is_the_slope_of_the_probability(p, df1, df2):
    x = d.qf(p, df1, df2)
    step = 1e-7 * x
    slope = (d.pf(x + step, df1, df2) - d.pf(x - step, df1, df2)) / (2 * step)
    assert_allclose(d.df(x, df1, df2), slope, rtol=1e-5)


@given(st.integers(1, 400), st.integers(1, 400), st.integers(1, 63))
def test_whole_shapes_give_an_exact_binomial_sum(a, b, sixty_fourths):
    n, k = a + b - 1, sixty_fourths
    ways = sum(math.comb(n, j) * k**j * (64 - k) ** (n - j) for j in range(a, n + 1))
    assert_allclose(d.pbeta(k / 64, a, b), ways / 64**n, rtol=1e-12, atol=1e-300)


@given(st.floats(-1e300, 1e300))
def test_t_on_one_degree_of_freedom_is_cauchy(x):
    assert_allclose(d.pt(x, 1), d.pcauchy(x), rtol=1e-12)


@given(dfs, dfs)
def test_a_batch_equals_its_members(df1, df2):
    x = d.qf(PROBABILITIES, df1, df2)
    assert_allclose(x, [d.qf(p, df1, df2) for p in PROBABILITIES], rtol=1e-12)
    members = [d.pf(value, df1, df2) for value in x]
    assert_allclose(d.pf(x, df1, df2), members, rtol=1e-13)
    assert_allclose(d.pf(x, np.full(len(x), df1), df2), members, rtol=1e-13)


@pytest.mark.parametrize("df1", [1e-6, 0.05, 3, 1e9, 1e25, 1e300, np.inf])
@pytest.mark.parametrize("df2", [1e-6, 0.05, 3, 1e9, 1e25, 1e300, np.inf])
def test_extreme_degrees_of_freedom_still_give_a_distribution(df1, df2):
    x = d.qf(PROBABILITIES, df1, df2)
    assert (x[1:] >= x[:-1]).all()
    p = d.pf(x, df1, df2)
    assert (p[1:] >= p[:-1]).all()
    assert (p[0], p[-1]) == (0, 1)


def test_huge_degrees_of_freedom_reach_the_normal_limit():
    z = np.array([-30, -3, -0.25, 0.5, 8])
    assert_allclose(d.pt(z, 1e20), d.pnorm(z), rtol=1e-12)
    df = 2.0**99  # the standard deviation is 2^50, so df + z·sd is exact
    assert_allclose(d.pchisq(df + z * 2**50, df), d.pnorm(z), rtol=1e-10)


@pytest.mark.parametrize("a", [1e9, 1.234e15, 1e25, 1e100])
def test_a_huge_first_shape_next_to_one(a):
    x = np.array([1 - 0.7 / a, 1 - 30 / a, 1])
    assert_allclose(d.pbeta(x, a, 1), x**a, rtol=1e-12)


@pytest.mark.parametrize("offset", [-1e-15, 1e-12, 1e-7])
def test_quantiles_next_to_the_median_keep_their_digits(offset):
    p = 0.5 + offset
    assert_allclose(d.qnorm(p), (p - 0.5) / d.dnorm(0), rtol=1e-12)
    assert_allclose(d.qt(p, 7), (p - 0.5) / d.dt(0, 7), rtol=1e-12)
    assert_allclose(d.qcauchy(p), (p - 0.5) * np.pi, rtol=1e-12)


def test_the_median_of_a_symmetric_distribution_is_exact():
    assert [d.pnorm(0), d.pt(0, 3), d.pcauchy(0)] == [0.5, 0.5, 0.5]
    assert [str(x) for x in (d.qnorm(0.5), d.qt(0.5, 3), d.qcauchy(0.5))] == ["0.0"] * 3


def test_qf_does_not_take_a_large_df_for_infinite():
    # R's qf(0.975, 1e6, 1e6) is 1.00277, which its own pf puts at 0.917.
    assert_allclose(d.qf(0.975, 1e6, 1e6), math.exp(d.qnorm(0.975) * 2e-3), rtol=1e-8)

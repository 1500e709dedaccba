from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from purereg import PureregError
from purereg.numerics.scaling import binary_scale, median, norm, row_norms
from purereg.solvers.least_squares import least_squares
from purereg.solvers.linear.refinement import accurate_sum, product_terms
from purereg.solvers.linear.rescaling import rescale

from golden_files import dataset
from support import exact_least_squares, seeds


def with_ones(*columns):
    return np.column_stack([np.ones(len(columns[0])), *columns])


def assert_exact(X, y, rtol, w=None):
    coef, rss, diagonal = exact_least_squares(X, y, 1 if w is None else w)
    solution = least_squares(X, y, w)
    assert_allclose(solution.centred_coef.coef, coef, rtol=rtol)
    assert_allclose(solution.residual_norm**2, rss, rtol=rtol)
    assert_allclose(row_norms(solution.basis.to_coef) ** 2, diagonal, rtol=rtol)


@given(seeds, st.integers(4, 10), st.sampled_from([1e-6, 1.0, 1e6]))
def test_ill_conditioned_polynomials_match_rational_arithmetic(seed, degree, noise):
    rng = np.random.default_rng(seed)
    x = np.linspace(-9, -3, 30) + rng.uniform(0, 0.1, 30)
    X = x[:, None] ** np.arange(degree + 1)
    assert_exact(X, np.sin(x) + noise * rng.normal(size=30), 1e-11)


@given(seeds, st.integers(0, 12))
def test_offsets_match_rational_arithmetic(seed, power):
    x, z, y = np.random.default_rng(seed).normal(size=(3, 15))
    assert_exact(with_ones(x + 10.0**power, z), y + 3 * x + 3 * z - 10.0**power, 1e-11)


def test_a_huge_residual_costs_no_digits():
    x = np.arange(21.0)
    X = x[:, None] ** np.arange(6)
    assert_exact(X, X.sum(axis=1) + 1e7 * np.diff(np.eye(21), 6)[:, 7], 1e-13)


def test_longley_has_thirteen_digits():
    table = dataset("longley")
    *columns, y = (table[name] for name in table.columns)
    assert_exact(with_ones(*columns), y, 1e-13)


@pytest.mark.parametrize("w", [None, 1e-30 / np.arange(1, 41)])
def test_timestamps_need_no_intercept_to_keep_their_digits(w):
    rng = np.random.default_rng(1)
    site = np.arange(40) % 2
    X = np.column_stack([site, 1 - site, 1.7e9 + np.arange(40)])
    assert_exact(X, np.arange(40) + rng.normal(size=40), 1e-12, w=w)


def test_refinement_across_blocks_of_rows():
    x = np.arange(9000) / 1024 + 1
    X = x[:, None] ** np.arange(4)  # every product here is exact
    wiggle = np.resize([1.0, -4, 6, -4, 1], 9000)  # orthogonal to all cubics
    solution = least_squares(X, X @ [1.0, 2, 3, 4] + 1e6 * wiggle)
    assert_allclose(solution.centred_coef.coef, [1, 2, 3, 4], rtol=1e-14)


@pytest.mark.parametrize("span", [10, 500, 10**7])
@pytest.mark.parametrize("digits", [15, 17])
def test_seconds_beside_days_lose_one_column_in_either_order(span, digits):
    seconds = 1.7e9 + np.linspace(0, span, 11).round()
    days = np.array([float(f"{d:.{digits}g}") for d in seconds / 86400])
    y = np.cos(np.arange(11.0))
    for X in (with_ones(seconds, days), with_ones(days, seconds)):
        assert least_squares(X, y).kept.tolist() == [0, 1]


@given(seeds, st.integers(0, 9))
def test_combinations_are_dropped_left_to_right(seed, power):
    a, b, c, y = np.random.default_rng(seed).normal(size=(4, 12))
    a = a + 10.0**power
    X = with_ones(a, np.zeros(12), b, 0.3 * a - b + 0.1, c, c / 7, np.full(12, 0.1))
    solution = least_squares(X, y)
    assert solution.kept.tolist() == [0, 1, 3, 5]
    assert solution.estimable(X, np.ptp(X, axis=0)).all()


def test_a_dummy_trap_is_found_among_many_rows():
    level = np.sort(np.random.default_rng(0).integers(7, size=100_000))
    X = with_ones(0.1 * (level[:, None] == np.arange(7)))
    assert least_squares(X, np.sin(np.arange(100_000))).kept.tolist() == [*range(7)]


@given(seeds, st.integers(1, 300))
def test_sliced_products_are_nearly_exact(seed, n):
    a, b = np.random.default_rng(seed).normal(size=(2, n))
    high, low = accurate_sum(product_terms(a[None], b))
    exact = sum(Fraction(u) * Fraction(v) for u, v in zip(a, b, strict=True))
    assert abs(Fraction(high[0]) + Fraction(low[0]) - exact) < n * 2.0**-88


@given(st.lists(st.floats(-1e300, 1e300), min_size=1, max_size=6))
def test_centring_changes_no_digit(values):
    centre = rescale(np.ones((len(values), 1)), np.array(values), None).centre[1]
    assert all(Fraction(x - centre) == Fraction(x) - Fraction(centre) for x in values)


@given(seeds, st.integers(-300, 300), st.integers(1, 9))
def test_scale_norm_and_median(seed, power, n):
    x = np.random.default_rng(seed).normal(size=n)
    assert 1 <= np.abs(x * 10.0**power).max() / binary_scale(x * 10.0**power) < 2
    assert_allclose(norm(x * 10.0**power), np.linalg.norm(x) * 10.0**power)
    assert median(x) == np.median(x)


@given(seeds, st.sampled_from([(300, 150), (140, 200)]))
def test_aliased_columns_are_found_across_panels(seed, shape):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=shape), rng.normal(size=shape[0])
    aliased = np.flatnonzero(rng.random(shape[1]) < 0.2)
    for j in aliased:
        X[:, j] = X[:, :j] @ (rng.random(j) < 2 / (j + 1))
    kept = np.delete(np.arange(shape[1]), aliased)[: shape[0]]
    solution = least_squares(X, y)
    assert np.flatnonzero(~np.isnan(solution.coef)).tolist() == kept.tolist()
    assert_allclose(solution.coef[kept], np.linalg.lstsq(X[:, kept], y)[0], rtol=1e-7, atol=1e-9)
    assert solution.estimable(X, np.ptp(X, axis=0)).all()


@pytest.mark.parametrize(
    ("y", "weights", "message"),
    [
        ([1, 2], None, "y must be a vector of 3"),
        ([1, 2, np.inf], None, r"y\[2\] is inf"),
        ([1, 2, 3], [1, -1, 1], r"weights\[1\] is -1"),
        ([1, 2, 3], [0, 0, 0], "all be 0"),
    ],
)
def test_bad_input_is_named(y, weights, message):
    with pytest.raises(PureregError, match=message):
        least_squares([[1], [1], [1]], y, weights)


def test_residuals_are_not_weighted_even_where_the_weight_is_zero():
    solution = least_squares([[1], [1], [1]], [1, 6, 9], [4, 1, 0])
    assert_allclose([*solution.coef, *solution.residuals], [2, -1, 4, 7])

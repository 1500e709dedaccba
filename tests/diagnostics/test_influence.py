import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import purereg as pr

from golden_files import cases
from support import doubts_allowed, fit_given, random_data, seeds, take


@pytest.mark.parametrize("name", cases("influence"))
def test_influence_matches_r(golden, name):
    stored = golden(name)
    stored.check(pr.influence(fit_given(pr.lm, stored.given, "weights")))


@pytest.mark.parametrize("name", cases("outliers"))
def test_the_outlier_test_matches_car(golden, name):
    stored = golden(name)
    test = pr.outlier_test(fit_given(pr.lm, stored.given))
    stored.check(test)
    assert np.array_equal(test.is_outlier, test.p_bonferroni < 0.05)


@given(
    seeds, st.sampled_from([0, 0.8, -0.6]), st.sampled_from([0, 1e7]), st.sampled_from(["y", "X"])
)
def test_deletion_formulas_equal_real_refits(seed, phi, wild, column):
    rng = np.random.default_rng(seed)
    data, i = take(random_data(seed, n=12), rng.permutation(12)), rng.integers(12)
    data[column][i] += wild

    def fit_to(rows):
        if phi == 0:
            return pr.lm("y ~ X", rows, weights="w")
        return pr.gls("y ~ X", rows, weights="w", correlation=pr.AR1("t", phi=phi))

    others = np.arange(12) != i
    full, without = fit_to(data), fit_to(take(data, others))
    result, move = pr.influence(full), full.coef - without.coef
    scaled_error = full.std_error * without.sigma / full.sigma
    assert_allclose(result.dfbetas[i], move / scaled_error, rtol=1e-6, atol=1e-8)
    whitened_move = full.whiten(full.model_matrix @ move) / full.sigma
    assert_allclose(result.cooks_distance[i], whitened_move @ whitened_move / 3, rtol=1e-6)
    gain = 9 * full.sigma**2 - 8 * without.sigma**2
    assert_allclose(result.studentized[i] ** 2, gain / without.sigma**2, rtol=1e-6, atol=1e-10)


@given(seeds)
def test_leverages_sum_to_the_rank(seed):
    assert pr.influence(
        pr.lm("y ~ X", random_data(seed), weights="w")
    ).leverage.sum() == pytest.approx(3)


def test_zero_weights_and_missing_rows_keep_the_alignment(toy):
    toy["y"][5] = np.nan
    fit = pr.lm("y ~ x", toy, weights=[1, 1, 0, 1, 1, 1, 1, 1, 1, 1])
    assert_allclose(pr.influence(fit).cooks_distance[fit.labels == "7"], 0.0569209917)


@pytest.mark.parametrize("far", [1e8, 1e9, 1e13, 1e20])
def test_leverage_near_one_keeps_its_digits(toy, far):
    toy["x"][9] = far
    assert pr.influence(pr.lm("y ~ x", toy)).studentized[9] == pytest.approx(-27.36915, abs=1e-5)


@pytest.mark.parametrize(
    ("typo", "t"), [(1e7, 3.04499511e7), (1e8, 3.04499624e8), (-1e200, -3.04499637e200)]
)
def test_a_gross_outlier_has_its_true_t_and_is_flagged(toy, typo, t):
    toy["y"][3] = typo
    test = pr.outlier_test(pr.lm("y ~ x", toy))
    assert test.studentized[3] == pytest.approx(t, rel=1e-8)
    assert np.flatnonzero(test.is_outlier).tolist() == [3]


@pytest.mark.parametrize("row", range(10))
def test_the_one_row_off_an_exact_line_has_an_infinite_t(toy, row):
    toy["y"] = 0.3 * np.array(toy["x"]) - (np.arange(10) == row)
    test = pr.outlier_test(pr.lm("y ~ x", toy))
    assert (test.studentized[row], test.p_bonferroni[row]) == (-np.inf, 0)


@pytest.mark.parametrize("formula", ["y ~ x + I(x == 4)", "y ~ x + I(x + 1e9 * (x == 4))"])
def test_leverage_one_is_flagged_and_not_noise(toy, formula):
    result = pr.influence(pr.lm(formula, toy))
    assert (result.leverage[3], np.flatnonzero(result.leverage_one).tolist()) == (1, [3])
    assert np.isnan([result.studentized[3], result.cooks_distance[3], *result.dfbetas[3]]).all()
    assert np.isfinite(np.delete(result.cooks_distance, 3)).all()


def test_an_exact_fit_has_leverages_and_nothing_else(toy):
    with doubts_allowed():
        fit = pr.lm("I(0.3 * x) ~ x", toy)
    result = pr.influence(fit)
    assert_allclose(result.leverage, pr.influence(pr.lm("y ~ x", toy)).leverage)
    assert np.isnan([result.standardized, result.studentized, result.cooks_distance]).all()
    assert "No row can be tested" in repr(pr.outlier_test(fit))


def test_one_or_no_degree_of_freedom(toy):
    one = pr.influence(pr.lm("y ~ x", take(toy, slice(3))))
    assert_allclose([np.abs(one.standardized), one.studentized], [[1] * 3, [np.nan] * 3])
    with doubts_allowed():
        none = pr.influence(pr.lm("y ~ x", take(toy, slice(2))))
    assert_allclose([none.leverage, none.standardized], [[1] * 2, [np.nan] * 2])


def test_the_scale_of_y_does_not_matter(toy):
    plain, huge = (pr.influence(pr.lm(f, toy)) for f in ("y ~ x", "I(y * 1e160) ~ x"))
    assert_allclose(huge.cooks_distance, plain.cooks_distance)


def test_robust_fits_are_pointed_elsewhere(toy):
    with pytest.raises(pr.PureregError, match="robust_weights"):
        pr.influence(pr.rlm("y ~ x", toy))

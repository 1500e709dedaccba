import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import purereg as pr
from purereg.solvers.robust.psi import FAMILIES
from purereg.solvers.robust.s_estimate import m_scale

from golden_files import ITERATED, cases
from support import doubts_allowed, fit_given, random_data, seeds


@pytest.mark.parametrize("name", cases("rlm"))
def test_m_estimates_match_mass(golden, name):
    stored = golden(name)
    stored.check(fit_given(pr.rlm, stored.given, "psi", "weights", "tuning", "tol"), rtol=ITERATED)


@pytest.mark.parametrize("name", cases("mm"))
def test_mm_is_within_a_tenth_of_a_standard_error_of_lmrob(golden, name):
    stored = golden(name)
    fit = fit_given(pr.rlm, stored.given | {"method": "MM"}, "method")
    assert (np.abs(fit.coef - stored["coef"]) < 0.1 * fit.std_error).all()
    # lmrob's constant is 1.54764, and the scale is inversely proportional to it.
    assert fit.scale * 1.548 <= stored["scale"] * 1.54764 * (1 + 1e-6)


@given(seeds, st.sampled_from(list(FAMILIES)))
def test_the_estimating_equations_hold(seed, psi):
    fit = pr.rlm("y ~ X", random_data(seed, n=41), psi=psi, tol=1e-12)
    u = fit.residuals / fit.scale
    assert_allclose((u * FAMILIES[psi]().weight(np.abs(u))) @ fit.model_matrix, 0, atol=1e-9)
    assert_allclose(np.median(np.abs(u)), 0.6745)


@given(st.floats(0.01, 9).filter(lambda u: abs(u - round(u)) > 0.01 and abs(u - 1.345) > 0.01))
def test_each_slope_is_the_derivative_of_its_psi(u):
    for family in FAMILIES.values():
        around = u + np.array([-1e-7, 1e-7])
        difference = np.diff(around * family().weight(around)) / 2e-7
        assert_allclose(family().slope(np.array([u])), difference, atol=1e-6)


@given(seeds, st.floats(2, 15))
def test_the_m_scale_solves_its_equation(seed, target):
    r = np.random.default_rng(seed).standard_cauchy((3, 30)) ** 3
    u = r / m_scale(r, target, steps=30) / 1.548
    assert_allclose((1 - (1 - np.minimum(u**2, 1)) ** 3).sum(axis=1), target, rtol=1e-9)


@pytest.mark.parametrize("typo", [99999, 999999, 1e9, 1e30, 1e200])
def test_one_typo_does_not_stop_the_iteration_early(toy, typo):
    toy["y"][8] = typo
    fit = pr.rlm("y ~ x", toy)
    assert fit.converged
    assert fit.coef[1] == pytest.approx(1.0614356, abs=5e-4)
    assert pr.rlm("y ~ x", toy, tol=1e-10).coef[1] == pytest.approx(1.0614356, abs=1e-7)


@pytest.mark.parametrize("unit", [1e-15, 1e-150, 1e160])
def test_the_stopping_rule_has_no_unit(gala, unit):
    fit = pr.rlm(f"I(Species * {unit}) ~ I(Area * 1e15)", gala)
    assert_allclose([fit.coef[0] / unit, fit.std_error[0] / unit], [44.9056184, 8.85751207])


@pytest.mark.parametrize("method", ["M", "MM"])
@pytest.mark.parametrize(("level", "slope"), [(0, 2), (0.1, 0.3), (1e9, 0.7), (0, 0)])
def test_a_majority_on_a_line_gives_that_line(toy, method, level, slope):
    y = level + slope * np.array(toy["x"]) + [0, 0, 9, 0, 0, 0, -14, 0, 0, 0]
    with pytest.warns(pr.PureregWarning, match="most rows lie on the fitted plane"):
        fit = pr.rlm("y ~ x", toy | {"y": y}, method=method)
    assert_allclose(fit.coef, [level, slope], rtol=1e-7, atol=1e-14)
    assert (fit.scale, np.flatnonzero(fit.robust_weights == 0).tolist()) == (0, [2, 6])
    assert np.isnan(fit.p_value).all()


def test_ties_on_a_steep_line_are_no_exact_fit_while_the_scale_stays_positive(toy):
    y = 1e6 * np.array(toy["x"]) + [0, 0, 0, 0, 0, 0, 1, 1, -1, 1e7]
    fit = pr.rlm("y ~ x", toy | {"y": y})
    assert (fit.exact_fit, fit.scale > 0.1) == (False, True)


@pytest.mark.parametrize("method", ["M", "MM"])
@pytest.mark.parametrize("formula", ["I(0.3 * x) ~ x", "I(5 + 0 * x) ~ x", "y ~ factor(x)"])
def test_exact_fits_are_flagged(toy, formula, method):
    with pytest.warns(pr.PureregWarning, match="exact fit|no residual degrees"):
        fit = pr.rlm(formula, toy, method=method)
    assert (fit.exact_fit, fit.scale, fit.robust_weights.min()) == (True, 0, 1)


@pytest.mark.parametrize("far", [100, 1e12])
def test_mm_survives_the_bad_leverage_point_that_breaks_huber(toy, far):
    data = {"x": [*toy["x"], far], "y": [*toy["y"], 0]}
    assert abs(pr.rlm("y ~ x", data).coef[1]) < 0.05
    resistant = pr.rlm("y ~ x", data, method="MM")
    assert (resistant.coef[1], resistant.robust_weights[-1]) == (pytest.approx(1.02, abs=0.01), 0)


def test_running_out_of_passes_is_reported(gala, monkeypatch):
    monkeypatch.setattr(sys.modules["purereg.solvers.irls"], "MAX_PASSES", 3)
    with pytest.warns(pr.PureregWarning, match="not converged after 3 passes"):
        assert not pr.rlm("Species ~ Area", gala).converged


def test_the_history_runs_from_least_squares_to_the_fit(gala):
    fit = pr.rlm("Species ~ Area", gala)
    assert_allclose(fit.history.coef[[0, 12]], [pr.lm("Species ~ Area", gala).coef, fit.coef])
    assert list(fit.weights_table().labels[:2]) == ["SantaCruz", "SantaMaria"]


@pytest.mark.parametrize(
    "options",
    [
        {"psi": "tukey"},
        {"method": "S"},
        {"tol": 0},
        {"tuning": -1},
        {"tuning": [1, [2], 3], "psi": "hampel"},
        {"tuning": (4, 2, 8), "psi": "hampel"},
        {"psi": "huber", "method": "MM"},
    ],
)
def test_bad_options_are_named(toy, options):
    with pytest.raises(pr.PureregError, match=next(iter(options))):
        pr.rlm("y ~ x", toy, **options)


@pytest.mark.parametrize("far", [30, 1e4])
def test_a_rejected_remote_row_lends_mm_no_precision(toy, far):
    fit = pr.rlm("y ~ x", {"x": [*toy["x"], far], "y": [*toy["y"], 0]}, method="MM")
    clean = pr.rlm("y ~ x", toy, method="MM")
    assert_allclose(fit.std_error, clean.std_error, rtol=0.15)  # MASS: 0.0038 for 0.036 at x = 100
    assert_allclose(pr.bootstrap(fit, draws=200).std_error, clean.std_error, rtol=0.3)


@pytest.mark.parametrize("psi", ["bisquare", "hampel"])
def test_a_level_whose_rows_all_start_with_no_weight_still_moves(psi):
    y = [-1, 0, 1, 0.5, -0.5, 0.2, -0.2, 0, 0.1, -0.2, 0.3, 100]
    fit = pr.rlm("y ~ g", {"g": [*"aaaaaaaabbbb"], "y": y}, psi=psi)
    assert fit.coef[1] == pytest.approx(0.067, abs=0.002)


@pytest.mark.parametrize("options", [{}, {"psi": "bisquare"}, {"method": "MM"}])
def test_when_one_level_collapses_the_scale_the_others_resist_their_outliers(options):
    data = {"g": [*"a" * 20, *"bbbbb", *"ccc"], "y": [0] * 20 + [1, 2, 2, 4, 60, 12, 12, 17]}
    with pytest.warns(pr.PureregWarning, match="exact fit"):
        assert_allclose(pr.rlm("y ~ g", data, **options).coef, [0, 2, 12], atol=1e-12)


@given(seeds)
def test_a_collapsed_scale_is_always_flagged(seed):
    g = np.arange(40) // 10
    y = np.random.default_rng(seed).poisson(np.array([0.05, 0.1, 0.5, 6])[g])
    with doubts_allowed():
        fit = pr.rlm("y ~ factor(g)", {"y": y, "g": g})
    assert fit.scale > 1e-4 or fit.exact_fit


def test_a_scale_that_only_creeps_to_zero_is_an_exact_fit():
    with pytest.warns(pr.PureregWarning, match="exact fit"):
        assert pr.rlm("y ~ 1", {"y": [3, 2, 3]}).coef[0] == 3

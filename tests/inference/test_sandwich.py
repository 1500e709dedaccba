import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose

import purereg as pr

from golden_files import cases, dataset
from support import fit_given, random_data, seeds, take


@pytest.mark.parametrize("name", cases("sandwich"))
def test_coef_test_matches_r(golden, name):
    stored = golden(name)
    stored.check(pr.coef_test(fit_given(pr.lm, stored.given, "weights"), vcov=stored.given["vcov"]))


@given(seeds)
def test_hc3_is_the_spread_of_the_refits_without_each_row(seed):
    fit = pr.lm("y ~ X", data := random_data(seed, n=9))
    moves = [pr.lm("y ~ X", take(data, np.arange(9) != i)).coef - fit.coef for i in range(9)]
    assert_allclose(pr.coef_test(fit)["std_error"], np.linalg.norm(moves, axis=0))


def test_leverage_one_costs_only_its_own_coefficient(toy):
    with pytest.warns(pr.PureregWarning, match=r"leverage 1 \(10\)"):
        table = pr.coef_test(pr.lm("y ~ x + I(x == 10)", toy))
    without = pr.coef_test(pr.lm("y ~ x", take(toy, slice(9))))
    assert_allclose(table["std_error"], [*without["std_error"], np.nan])


@pytest.mark.parametrize("options", [{}, {"psi": "bisquare"}, {"psi": "hampel"}, {"method": "MM"}])
def test_robust_errors_follow_the_textbook_formula(options):
    data = dataset("Duncan")
    fit = pr.rlm("prestige ~ type + income", data, weights="education", **options)
    X, u = fit.model_matrix * np.sqrt(data["education"])[:, None], fit.normalized_residuals
    w, slope = fit.psi.weight(np.abs(u)), fit.psi.slope(np.abs(u))
    h = w * np.diag(X @ np.linalg.solve(X.T * w @ X, X.T))
    a = (np.linalg.solve(X.T * slope @ X, X.T) * fit.scale * u * w / (1 - h)) ** 2
    table = pr.coef_test(fit)
    assert_allclose(table["std_error"] ** 2, a.sum(axis=1))
    assert_allclose(table["df"], a.sum(axis=1) ** 2 / (a**2).sum(axis=1))


def test_a_rejected_fill_value_has_no_part(toy):
    tables = [
        pr.coef_test(pr.rlm("y ~ x", toy | {"x": [*toy["x"][:9], wild]}, method="MM", tol=1e-12))
        for wild in (1e3, 1e20)
    ]
    assert_allclose(tables[0]["std_error"], tables[1]["std_error"], rtol=1e-4)


def test_a_level_whose_rows_all_lie_far_out_costs_only_its_own_coefficient(toy):
    data = toy | {"y": [*toy["y"][:8], -40, 60], "g": [*"aaaaaaaabb"]}
    with pytest.warns(pr.PureregWarning, match="no sandwich error for gb:"):
        table = pr.coef_test(pr.rlm("y ~ x + g", data))
    assert np.isnan(table["std_error"]).tolist() == [False, False, True]


def test_bad_requests(toy):
    with pytest.raises(pr.PureregError, match="vcov must be one of"):
        pr.coef_test(pr.lm("y ~ x", toy), vcov="HC9")
    with pytest.raises(pr.PureregError, match="needs independent errors"):
        pr.coef_test(pr.gls("y ~ x", toy, correlation=pr.AR1(phi=0.5)))

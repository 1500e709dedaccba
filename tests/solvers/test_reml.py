import numpy as np
import pytest
from numpy.testing import assert_allclose

import purereg as pr
from purereg.solvers import reml

from support import random_data

DATA = random_data(7, n=60) | {"g": np.arange(60) // 6, "h": ["a", "b"] * 30}
X = np.column_stack([np.ones(60), DATA["X"]])


@pytest.mark.parametrize(
    ("correlation", "variance"),
    [
        (lambda c: pr.AR1(), lambda c: []),
        (lambda c: pr.ARMA(0, 1, c("t"), c("g")), lambda c: [pr.VarIdent(c("h"))]),
        (lambda c: pr.CompSymm(c("g")), lambda c: [pr.VarExp(), pr.VarPower(c("w"))]),
        (lambda c: pr.Spatial(c("t"), c("w")), lambda c: []),
    ],
)
def test_arrays_give_what_gls_gives(correlation, variance):
    fit = pr.gls("y ~ X", DATA, correlation=correlation(str), variance=variance(str), weights="w")
    found = reml(X, DATA["y"], correlation(DATA.get), variance(DATA.get), weights=DATA["w"])
    assert found.parameters == pytest.approx(fit.parameter_values)
    assert_allclose([*found.coef, found.sigma, found.log_lik], [*fit.coef, fit.sigma, fit.log_lik])
    assert_allclose(found.weights, fit.whitener.weights)


@pytest.mark.parametrize(("unit", "offset"), [(1e-200, 0), (1e200, 0), (1, 1e9)])
def test_units_and_offsets_do_not_matter(unit, offset):
    x, y = np.rint(DATA["X"][:, 0] * 64), np.rint(DATA["y"] * 64)
    plain = reml([[1, int(each)] for each in x], y.astype(int).tolist(), pr.AR1())
    moved = reml(np.column_stack([np.ones(60), x * unit + offset]), y * unit + offset, pr.AR1())
    assert moved.parameters == pytest.approx(plain.parameters)
    assert_allclose([moved.coef[1], moved.sigma / unit], [plain.coef[1], plain.sigma])


def test_an_aliased_column_is_nan_and_no_input_changes():
    given, y = np.column_stack([X, X[:, 1]]), DATA["y"].copy()
    given.flags.writeable = y.flags.writeable = False
    found = reml(given, y, pr.AR1())
    assert_allclose(found.coef, [*reml(X, y, pr.AR1()).coef, np.nan])
    assert repr(found).startswith("Estimate(coef=array([")


def test_searching_on_the_residuals_first_finds_the_same_peak():
    rng = np.random.default_rng(0)
    wide, v = rng.normal(size=(600, 45)), rng.uniform(1, 9, 600)
    y = rng.normal(size=600) * v
    found = reml(wide, y, pr.VarPower(v))
    for nearby in found.parameters["power"] + np.array([-1e-4, 1e-4]):
        assert reml(wide, y, pr.VarPower(v, power=nearby)).log_lik < found.log_lik


@pytest.mark.parametrize(
    ("structures", "message"),
    [
        ([pr.AR1("t")], "give an array"),
        ([pr.AR1([1, 2, 3])], "each of the 60 rows"),
        ([pr.AR1(), pr.CompSymm(DATA["g"])], "at most one correlation"),
        (["AR1"], "at most one correlation"),
        ([pr.VarExp([np.nan] + [1] * 59)], "not finite in row 1"),
        ([pr.VarIdent(["a"] * 59 + [None])], "missing in row 60"),
    ],
)
def test_bad_structures_are_refused(structures, message):
    with pytest.raises(pr.PureregError, match=message):
        reml(X, DATA["y"], *structures)


def test_the_printed_estimate_shows_a_boundary():
    t = np.arange(10)
    assert repr(reml(np.column_stack([t**0, t]), t**2, pr.AR1())).endswith("on_boundary=['phi'])")

"""What the fits of rlm and lts have in common."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import purereg as pr
from purereg.fits.solve_frame import wild_rows

from support import FITTERS, random_data

high_breakdown = pytest.mark.parametrize("name", ["MM", "lts"])


@pytest.mark.parametrize(
    ("fitter", "options"),
    [
        (pr.rlm, {}),
        (pr.rlm, {"psi": "hampel", "tuning": (1, 2, 5), "tol": 1e-8}),
        (pr.rlm, {"method": "MM", "tuning": (3.5,)}),
        (pr.lts, {}),
        (pr.lts, {"h": 20, "seed": 3}),
        (pr.lts, {"method": "mass"}),
    ],
)
def test_options_and_refit_give_the_fit_again(fitter, options):
    data = random_data(0)
    data["y"][4] += 50
    fit = fitter("y ~ X", data, **options)
    assert fit.options == options
    assert np.array_equal(fit.refit(fit.frame).coef, fit.coef)
    assert fit.is_outlier[4] and fit.row_table()["weight"][4] == fit.robust_weights[4] < 0.1
    assert fit.history.names == fit.names


def test_a_refit_to_other_rows_trims_the_same_share():
    fit = pr.lts("y ~ X", random_data(0), h=18)
    assert fit.refit(fit.frame.take(np.arange(16))).h == 12


@high_breakdown
@pytest.mark.parametrize("columns", ["x", "xz", "xy"])
def test_a_fill_value_has_leverage_one_and_spoils_no_draw(name, columns):
    x, z, e = np.random.default_rng(0).normal(size=(3, 40))
    data = {"x": x, "z": z, "y": x + e}
    for column in columns:
        data[column][5] = 1e20
    fit = FITTERS[name]("y ~ x + z", data)
    Q = fit.orthonormal_rows()
    assert_allclose(Q.T @ Q, np.eye(3), atol=1e-8)
    assert Q[5] @ Q[5] == pytest.approx(1)
    assert (fit.shrinkage is None) == (columns == "x")
    assert np.flatnonzero(wild_rows(fit.frame)).tolist() == [5]
    assert fit.is_outlier[5] and fit.robust_weights[5] == 0
    for kind in ("residual", "case"):
        draws = pr.bootstrap(fit, draws=20, kind=kind)
        assert draws.failed == 0 and (draws.std_error > 0.05).all() and (draws.std_error < 1).all()


def test_m_refuses_a_fill_value_by_its_rows_label():
    data = {"x": [None, 1, 2, 3, 4, 1e20], "y": [0, 5, 9, 2, 4, 1e20]}
    with pytest.raises(pr.PureregError, match="beside row 6"):
        pr.rlm("y ~ x", data)


@high_breakdown
@pytest.mark.parametrize("seed", range(4))
def test_an_exact_fit_to_one_level_puts_the_others_at_their_middle_rows(name, seed):
    g, y = np.array([*"a" * 20, *"bbbbb", *"ccc"]), np.array([0] * 20 + [1, 2, 3, 4, 60, 9, 12, 70])
    order = np.random.default_rng(seed).permutation(28)
    with pytest.warns(pr.PureregWarning, match="exact fit"):
        fit = FITTERS[name]("y ~ g", {"g": g[order], "y": y[order]})
    assert_allclose(fit.coef, [0, 3, 12], atol=1e-12)
    assert not fit.residuals[fit.robust_weights == 1].any()


@pytest.mark.parametrize("name", ["MM", "lts", "ltsreg"])
def test_too_many_columns_are_refused_before_any_fit(name, monkeypatch):
    monkeypatch.delattr("purereg.solvers.robust.wild_rows.least_squares")
    with pytest.raises(pr.PureregError, match="1 to 200 coefficients, not 201"):
        FITTERS[name]("y ~ X", random_data(0, n=500, p=200))


@high_breakdown
@pytest.mark.parametrize(("columns", "fill"), [("y", 1e20), ("x", 1e20), ("xz", 1e300)])
def test_a_wild_row_that_cannot_be_resisted_is_refused_by_name(name, columns, fill):
    x, z, e = np.random.default_rng(0).normal(size=(3, 40))
    data = {"x": x, "z": z, "y": x + e, "alone": np.arange(40) == (5 if fill == 1e20 else 9)}
    for column in columns:
        data[column][5] = fill
    with pytest.raises(pr.PureregError, match="beside row 6"):
        FITTERS[name]("y ~ x + z + alone", data)

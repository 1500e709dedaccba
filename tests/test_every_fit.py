"""Every diagnostic and every plot, on every kind of fit and every model of the errors."""

from functools import cache, partial

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose

import purereg as pr
from purereg import plots

from support import doubts_allowed, example_estimator

matplotlib.use("Agg")

FORMULA = "y ~ x * g"
ERRORS = {
    "independent": {},
    "AR1": {"correlation": pr.AR1("t", group="block")},
    "ARMA": {"correlation": pr.ARMA(1, 1, time="t", group="block")},
    "CompSymm": {"correlation": pr.CompSymm("block")},
    "Spatial": {"correlation": pr.Spatial("east", "north", kind="gaussian", nugget=True)},
    "VarIdent": {"variance": pr.VarIdent("g")},
    "VarPower": {"variance": pr.VarPower()},
    "VarConstPower": {"variance": pr.VarConstPower("x")},
    "all at once": {
        "correlation": pr.CompSymm("block"),
        "variance": [pr.VarExp("x"), pr.VarIdent("g")],
        "weights": "w",
        "method": "ML",
    },
}
FITTERS = {
    "lm": partial(pr.lm, weights="w"),
    "relative": example_estimator(),
    "huber": partial(pr.rlm, weights="w"),
    "MM": partial(pr.rlm, method="MM"),
    "lts": pr.lts,
    **{name: partial(pr.gls, **options) for name, options in ERRORS.items()},
}
LEAST_SQUARES = ["lm", "relative", *ERRORS]
TESTS = [
    pr.var_test, pr.levene_test, pr.bp_test, pr.ncv_test, pr.shapiro_test, pr.dw_test,
    pr.reset_test, partial(pr.ljung_box_test, lag=3), partial(pr.levene_test, groups="block"),
    partial(pr.bp_test, against=["east", "g"]), partial(pr.ncv_test, against="factor(block)"),
    partial(pr.dw_test, time="t", group="block"),
]  # fmt: skip
MEASURES = [
    lambda fit: pr.acf(fit).values,
    lambda fit: pr.pacf(fit, max_lag=2).values,
    lambda fit: pr.qq_normal(fit).sample,
    lambda fit: pr.half_normal(fit).sample,
    lambda fit: pr.vif(fit)["vif"],
    lambda fit: pr.variogram(fit)["semivariance"],
    lambda fit: pr.variogram(fit, "east", "north", normalized=True)["semivariance"],
]
PLOTS = [
    plots.residuals, plots.qq, plots.scale_location, plots.residuals_leverage, plots.leverage,
    plots.half_normal, plots.acf, plots.pacf, plots.lag, plots.variogram,
    partial(plots.residuals, against="g"), partial(plots.effects, against="x", by="g"),
    partial(plots.effects, against="g"), partial(plots.added_variable, name="x"),
    partial(plots.partial_residual, term="g"),
]  # fmt: skip


@cache
def data():
    """Six blocks of eight rows, in no order, with gaps in time and one response missing."""
    rng, n = np.random.default_rng(3), 48
    block, x = np.arange(n) // 8, rng.uniform(1, 5, n)
    east, north = block * 3 + rng.uniform(0, 3, n), rng.uniform(0, 3, n)
    errors = rng.normal(size=6)[block] + np.convolve(rng.normal(size=n + 1), [1, 0.5], "valid")
    y = 10 + 2 * x + errors * np.sqrt(x)
    y[5] = np.nan
    columns = {"y": y, "x": x, "g": rng.choice(["a", "b"], n), "w": rng.uniform(1, 2, n)}
    columns |= {
        "block": block,
        "t": rng.choice([1, 1, 2], n).cumsum(),
        "east": east,
        "north": north,
    }
    return pr.Table(columns)[rng.permutation(n)]


@cache
def fitted(kind):
    with doubts_allowed():
        return FITTERS[kind](FORMULA, data())


def drawn_points(plot, fit, ax):
    ax.clear()
    plot(fit, ax=ax)
    return np.vstack([c.get_offsets() for c in ax.collections if c.get_gid() == "points"])


@pytest.fixture(scope="module")
def ax():
    yield plt.subplots()[1]
    plt.close("all")


@pytest.mark.parametrize("kind", FITTERS)
def test_every_diagnostic_has_an_answer(kind):
    fit = fitted(kind)
    for test in TESTS:
        assert 0 < test(fit).p_value <= 1, test
    for measure in MEASURES:
        assert np.isfinite(measure(fit)).all()


@pytest.mark.parametrize("kind", FITTERS)
def test_every_plot_has_its_points(kind, ax):
    for plot in PLOTS:
        points = drawn_points(plot, fitted(kind), ax)
        assert len(points) > 3 and np.isfinite(points).all(), plot


@pytest.mark.parametrize("kind", ["relative", "VarIdent", "VarPower", "VarConstPower"])
def test_estimated_variances_count_as_the_weights_of_an_lm(kind, ax):
    fit, weights = fitted(kind), np.ones(len(data()))
    weights[fit.rows] = fit.whitener.weights
    same = pr.lm(FORMULA, data(), weights=weights)
    for test in TESTS:
        assert test(fit).p_value == pytest.approx(test(same).p_value, rel=1e-7), test
    for measure in MEASURES:
        assert_allclose(measure(fit), measure(same), rtol=1e-7)
    assert_allclose(pr.outlier_test(fit).p_bonferroni, pr.outlier_test(same).p_bonferroni, 1e-7)
    for plot in PLOTS if kind == "relative" else PLOTS[:4]:
        assert_allclose(drawn_points(plot, fit, ax), drawn_points(plot, same, ax), 1e-7, 1e-9)


def dense_fit(X, y, V):
    """The coefficients, the RSS and the unscaled covariance, as textbooks write them."""
    W = np.linalg.inv(V)
    C = np.linalg.inv(X.T @ W @ X)
    b = C @ X.T @ W @ y
    return b, (y - X @ b) @ W @ (y - X @ b), C


@pytest.mark.parametrize("kind", LEAST_SQUARES)
def test_deletion_formulas_equal_real_refits_with_the_errors_held_fixed(kind):
    fit = fitted(kind)
    X, y, n, p = fit.model_matrix, fit.frame.y, fit.nobs, fit.rank
    root = fit.whitener.unwhiten(np.eye(n))
    V, found = root @ root.T, pr.influence(fit)
    b, rss, C = dense_fit(X, y, V)
    for i in range(n):
        others = np.arange(n) != i
        b_i, rss_i, C_i = dense_fit(X[others], y[others], V[others][:, others])
        s2, s2_i, move = rss / (n - p), rss_i / (n - p - 1), b - b_i
        assert_allclose(found.studentized[i] ** 2, (rss - rss_i) / s2_i, rtol=1e-6, atol=1e-10)
        assert_allclose(found.cooks_distance[i], move @ np.linalg.solve(C, move) / p / s2, 1e-6)
        assert_allclose(found.dfbetas[i], move / np.sqrt(s2_i * C.diagonal()), 1e-6, 1e-10)
        assert_allclose(found.covratio[i], np.linalg.det(s2_i * C_i) / np.linalg.det(s2 * C), 1e-6)


@pytest.mark.parametrize(
    "errors",
    [
        pr.AR1("t", group="block", phi=0.6),
        pr.CompSymm("block", rho=0.4),
        pr.Spatial("east", "north", range=2.0),
    ],
)
def test_a_gross_error_is_deleted_as_a_new_fit_would_delete_it(errors):
    table = data()[~np.isnan(data()["y"])].to_dict()
    table["y"] = table["y"] + 1e8 * (np.arange(47) == 9)
    fit_to = partial(pr.gls, FORMULA, correlation=errors, variance=pr.VarPower("x", power=0.5))
    full, without = fit_to(table), fit_to(pr.Table(table)[np.arange(47) != 9])
    scaled_error = full.std_error * without.sigma / full.sigma
    expected = (full.coef - without.coef) / scaled_error
    assert_allclose(pr.influence(full).dfbetas[9], expected, rtol=1e-6)


@pytest.mark.parametrize("kind", [kind for kind in ERRORS if kind != "independent"])
def test_each_parameters_profile_peaks_at_its_estimate(kind, ax):
    fit = fitted(kind)
    for name in fit.parameters.labels:
        ax.clear()
        lines = {line.get_gid(): line for line in plots.profile(fit, name, ax=ax).lines}
        assert np.nanmax(lines["profile"].get_ydata()) == pytest.approx(fit.log_lik, abs=1e-3)
        assert lines["estimate"].get_xdata()[0] == fit.parameter_values[name]

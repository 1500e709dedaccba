"""The numbers that are drawn, read back from the artists."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import purereg as pr
from purereg import plots
from purereg.plots import envelopes, partials
from purereg.plots.clouds import CELLS, thin
from purereg.plots.measures import RowMeasures

from golden_files import DIRECT, ITERATED, assert_close, cases, dataset


def drawn(ax, role):
    return [artist for artist in ax.get_children() if artist.get_gid() == role]


def points(ax):
    return np.asarray(drawn(ax, "points")[0].get_offsets()).T


def curve(ax, role):
    return drawn(ax, role)[0].get_xydata().T


def labels(ax):
    return [text.get_text() for text in drawn(ax, "label")]


def fit_of(stored):
    given = stored.given
    return pr.lm(given["formula"], dataset(given["data"]), weights=given["weights"])


@pytest.mark.parametrize("case", cases("plots/panels"))
def test_panels_match_r(golden, case):
    stored = golden(case)
    fit = fit_of(stored)
    residuals, qq, scale, leverage = plots.diagnostics(fit).axes
    z, line = curve(qq, "quartiles")
    outline = drawn(qq, "envelope")[0].get_paths()[0].vertices
    half, cook = np.sort(points(plots.half_normal(fit, of="cooks_distance")))
    found = {
        "fitted": points(residuals)[0],
        "residuals": points(residuals)[1],
        "residual_smooth": np.interp(fit.fitted, *curve(residuals, "lowess")),
        "standardized": points(qq)[1],
        "positions": np.sort(points(qq)[0]),
        "quartile_line": np.polyfit(z, line, 1)[::-1],
        "lower": [outline[outline[:, 0] == at, 1].min() for at in z],
        "upper": [outline[outline[:, 0] == at, 1].max() for at in z],
        "scale_smooth": np.interp(fit.fitted, *curve(scale, "lowess")),
        "leverage": points(plots.leverage(fit))[1],
        "cooks_distance": cook,
        "half_normal": half,
        "acf": points(plots.acf(fit))[1],
        "pacf": points(plots.pacf(fit))[1],
    }
    stored.check(found, found)
    assert labels(residuals) == stored["largest_residuals"]
    assert labels(leverage)[:3] == stored["most_influential"]
    assert_close(points(scale)[1] ** 2, np.abs(stored["standardized"]), DIRECT)
    assert_close(points(leverage)[1], stored["standardized"], DIRECT)
    if np.ptp(stored["leverage"]) > 1e-10:
        assert_close(points(leverage)[0], stored["leverage"], DIRECT)


@pytest.mark.parametrize("case", cases("plots/terms"))
def test_term_plots_match_r(golden, case):
    stored = golden(case)
    fit = fit_of(stored)
    added = plots.added_variable(fit, stored.given["column"]).axes[0]
    partial = plots.partial_residual(fit, stored.given["term"]).axes[0]
    stored.check({"added": points(added).T, "partial": points(partial)[1]})
    slope = fit.coef[fit.names.index(stored.given["column"])]
    assert_close(curve(added, "fit")[1], slope * curve(added, "fit")[0], DIRECT)


def test_plots_of_remedies_match_r(golden, gala, globwarm):
    stored = golden("plots/remedies")
    huber = pr.rlm("Species ~ Area", gala)
    lines = drawn(plots.fitted_lines(pr.lm("Species ~ Area", gala), huber), "fit")
    found = {
        "robust_weights": points(plots.robust_weights(huber))[1],
        "scaled": points(plots.residuals_leverage(huber))[1],
        "line_ends": [line.get_ydata()[[0, -1]] for line in lines],
    }
    stored.check(found, found, rtol=ITERATED)

    warm = pr.gls("nhtemp ~ wusa", globwarm, correlation=pr.AR1(time="year", phi=0.75))
    profile = curve(plots.boxcox(pr.lm(stored.given["formula"], gala)), "profile")
    rules = drawn(plots.density("cauchy", parameters={"scale": 0.8}), "quantile")
    found = {
        "boxcox": np.interp(range(-2, 3), *profile),
        "phi_profile": curve(plots.phi_profile(warm, phi_step=stored.given["phi"]), "profile")[1],
        "normalized": points(plots.qq(warm))[1],
        "cauchy": [rule.get_xdata()[0] for rule in rules],
    }
    stored.check(found, found)
    r = stored["normalized"]
    assert_close(points(plots.lag(warm, lag=2)), np.array([r[:-2], r[2:]]), DIRECT)


def test_contours_threshold_and_band(gala):
    fit = pr.lm("Species ~ Area + Elevation", gala)
    ax = plots.residuals_leverage(fit)
    for distance in (0.5, 1):
        h, r = curve(ax, f"cook {distance}")[:, :-1]
        np.testing.assert_allclose(r**2 * h / (3 * (1 - h)), distance)
    assert curve(plots.leverage(fit), "threshold")[1, 0] == 2 * 3 / 30
    assert drawn(plots.acf(fit), "band")[0].get_y() == pytest.approx(-1.959964 / 30**0.5)


def test_bootstrap_and_convergence_draw_their_results(gala):
    fit = pr.rlm("Species ~ Area", gala)
    draws = pr.bootstrap(fit, draws=200)
    ax = plots.bootstrap(draws, "Area", level=0.9).axes[0]
    counts, edges, _ = drawn(ax, "histogram")[0].get_data()
    assert counts.tolist() == np.histogram(draws.samples[:, 1], edges)[0].tolist()
    assert counts.sum() == 200
    assert_close(drawn(ax, "interval")[0].get_bbox().intervalx, draws.interval(0.9)[1], DIRECT)
    assert curve(plots.convergence(fit, "Area"), "history")[1, -1] == pytest.approx(fit.coef[1])
    trimmed = pr.lts("Species ~ Area", gala)
    assert curve(plots.convergence(trimmed), "history")[1, -1] == pytest.approx(trimmed.objective)
    assert points(plots.robust_weights(trimmed))[1].sum() == trimmed.h


def test_the_phi_profile_peaks_at_the_estimate(globwarm):
    fit = pr.gls("nhtemp ~ wusa", globwarm, correlation=pr.AR1(time="year"))
    phi, log_lik = curve(plots.phi_profile(fit), "profile")
    assert (phi[log_lik.argmax()], log_lik.max()) == pytest.approx((fit.phi, fit.log_lik))


def test_a_function_gets_the_quantiles_of_its_area():
    rules = drawn(plots.density(lambda x: x, limits=(0, 2), levels=0.5), "quantile")
    assert [rule.get_xdata()[0] for rule in rules] == pytest.approx([2**0.5, 1, 3**0.5], abs=1e-5)


@pytest.mark.parametrize(
    "formula", ["len ~ factor(dose)", "len ~ 0 + factor(dose)", "len ~ ordered(dose)"]
)
def test_a_factor_is_drawn_at_its_levels(formula):
    teeth = dataset("ToothGrowth")
    ax = plots.partial_residual(pr.lm(formula, teeth)).axes[0]
    ticks = np.array([float(text.get_text()) for text in ax.get_xticklabels()])
    assert ticks[points(ax)[0].round().astype(int)].tolist() == teeth["dose"].tolist()


def test_a_row_of_leverage_one_is_named_where_it_decides_the_slope(toy):
    own, other = plots.added_variable(pr.lm("y ~ I(x == 3) + x", toy), label=1).axes
    assert (labels(own), labels(other)) == (["3"], ["10"])


def test_curves_of_a_transformed_predictor():
    cars = dataset("cars")
    fit = pr.lm("dist ~ poly(speed, 2)", cars)
    ax = plots.fitted_lines(fit, against="speed", data=cars)
    x, y = curve(ax, "fit")
    assert_close(y, np.polyval(np.polyfit(cars["speed"], cars["dist"], 2), x), DIRECT)
    assert points(ax).tolist() == points(plots.scatter("dist ~ speed", cars)).tolist()


def test_the_row_that_one_fit_lacks_is_ringed(toy):
    more = {"x": [17, *toy["x"]], "y": [5.1, *toy["y"]]}
    ax = plots.fitted_lines(pr.lm("y ~ x", toy), pr.lm("y ~ x", more))
    assert drawn(ax, "absent")[0].get_offsets().tolist() == [[17, 5.1]]
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["lm, n = 10", "lm, n = 11"]


@pytest.mark.parametrize("n", [8, 1000])
def test_the_envelope_holds_each_point_as_often_as_it_claims(n):
    samples = np.sort(np.random.default_rng(n).normal(size=(2000, n)))
    qq = pr.qq_normal(samples[0])
    z, lower, upper = envelopes.qq_envelope(qq, 0.9)
    values = qq.intercept + qq.slope * samples[:, np.searchsorted(qq.theoretical, z)]
    inside = ((lower < values) & (values < upper)).mean(axis=0)
    np.testing.assert_allclose(inside, 0.9, atol=4 * (0.9 * 0.1 / 2000) ** 0.5)


@given(st.integers(0, 2**32 - 1))
@settings(max_examples=10)
def test_added_variables_of_gls_have_its_slope_and_rank_rows_as_dfbetas(seed):
    x, z, y, w = np.random.default_rng(seed).uniform(1, 2, size=(4, 20))
    fit = pr.gls("y ~ x + z", {"x": x, "z": z, "y": y}, correlation=pr.AR1(phi=0.6), weights=w)
    u, v = partials.added_variable(fit, "z")
    assert u @ v / (u @ u) == pytest.approx(fit.coef[2])
    assert fit.covariance_scale / np.sqrt(u @ u) == pytest.approx(fit.std_error[2])
    found = pr.influence(fit)
    moves = np.abs(found.dfbetas[:, 2] * found.sigma_ratio * found.sigma)
    assert_close(RowMeasures(fit).pull(u), moves, DIRECT)


@given(st.integers(0, 2**32 - 1))
def test_thinning_keeps_the_extremes_and_a_neighbour_of_every_point(seed):
    cloud = np.random.default_rng(seed).standard_t(2, size=(2, 500))
    kept, _ = thin(*cloud)
    assert {*cloud.argmin(axis=1), *cloud.argmax(axis=1)} <= set(kept)
    cells = cloud / np.ptp(cloud, axis=1, keepdims=True) * CELLS
    assert np.abs(cells[:, :, None] - cells[:, None, kept]).max(axis=0).min(axis=1).max() <= 1


def test_an_interval_that_reaches_beyond_the_draws_is_shaded_whole(gala, monkeypatch):
    draws = pr.bootstrap(pr.lm("Species ~ Area", gala), draws=50)
    monkeypatch.setattr(type(draws), "interval", lambda *_: np.array([[0, 200], [-1.0, 2.0]]))
    ax = plots.bootstrap(draws, "Area").axes[0]
    assert drawn(ax, "interval")[0].get_bbox().intervalx == pytest.approx([-1, 2])

"""The fitted mean with its band, and the plots against a variable of the user's choice."""

import io

import matplotlib
import numpy as np
import pytest
from matplotlib.cbook import boxplot_stats
from numpy.testing import assert_allclose

import purereg as pr
from purereg import plots

from golden_files import dataset
from support import doubts_allowed


def drawn(ax, role):
    return [artist for artist in ax.get_children() if artist.get_gid() == role]


def points(ax):
    return np.vstack([cloud.get_offsets() for cloud in drawn(ax, "points")]).T


def ticks(ax):
    return [text.get_text() for text in ax.get_xticklabels()]


def caption(ax):
    return drawn(ax, "caption")[0].get_text().replace("\n", " ")


def curve_and_band(ax, k=0):
    x, y = drawn(ax, "fit")[k].get_xydata().T
    outline = drawn(ax, "band")[k].get_paths()[0].vertices
    ends = [outline[outline[:, 0] == at, 1] for at in x]
    return x, np.array([y, list(map(min, ends)), list(map(max, ends))])


@pytest.mark.parametrize("scale", ["model", "response"])
def test_each_curve_and_band_is_the_interval_of_a_prediction(scale):
    iris = dataset("iris")
    fit = pr.lm("log(Sepal.Length) ~ poly(Petal.Length, 2) * Species + Sepal.Width", iris)
    ax = plots.effects(fit, "Petal.Length", "Species", scale=scale, level=0.9)
    for k, species in enumerate(["setosa", "versicolor", "virginica"]):
        x, found = curve_and_band(ax, k)
        width = np.full(len(x), iris["Sepal.Width"].mean())
        new = {"Petal.Length": x, "Species": [species] * len(x), "Sepal.Width": width}
        expected = fit.predict_interval(new, level=0.9, scale=scale)
        assert_allclose(found, [expected[name] for name in expected])
        own = iris["Petal.Length"][iris["Species"] == species]
        assert (x[0], x[-1]) == (own.min(), own.max())
    y = iris["Sepal.Length"]
    assert_allclose(points(ax), [iris["Petal.Length"], y if scale == "response" else np.log(y)])
    assert ("median" in caption(ax)) == (scale == "response")
    assert "Sepal.Width = 3.057" in caption(ax)


def test_a_factors_dots_and_bars_are_its_marginal_means():
    fit = pr.gls(
        "mpg ~ factor(cyl) * factor(am) + wt", dataset("mtcars"), variance=pr.VarIdent("am")
    )
    ax, expected = plots.effects(fit, "factor(cyl)", "am"), pr.means(fit, "cyl", by="am")
    dots = np.concatenate([line.get_ydata() for line in drawn(ax, "fit")])
    bars = np.concatenate([bar.get_segments() for bar in drawn(ax, "band")])[:, :, 1]
    assert_allclose([dots, *bars.T], [expected[name] for name in ("estimate", "lower", "upper")])
    assert ticks(ax) == ["4", "6", "8"]
    assert np.bincount(points(ax)[0].round().astype(int)).tolist() == [11, 7, 14]


def test_a_term_as_the_axis_and_a_fit_with_no_band(gala):
    fit = pr.lts("log(Species) ~ log(Area)", gala)
    ax = plots.effects(fit, "log(Area)")
    x, y = drawn(ax, "fit")[0].get_xydata().T
    assert_allclose(y, fit.coef[0] + fit.coef[1] * x)
    assert_allclose(points(ax)[0], np.log(gala["Area"]))
    assert "confidence" not in caption(ax)
    ax = plots.effects(fit, "Area", scale="response")
    assert (ax.get_xscale(), ax.get_yscale()) == ("log", "log")


def test_a_numeric_by_and_chosen_values():
    fit = pr.lm("Ozone ~ Temp * Wind + Solar.R", dataset("airquality"))
    legend = plots.effects(fit, "Temp", "Wind").get_legend()
    assert [text.get_text() for text in legend.get_texts()] == ["5.7", "9.7", "14.9"]
    ax = plots.effects(fit, "Temp", "Wind", at={"Wind": [5, 15], "Solar.R": 100}, points=False)
    x, (y, _, _) = curve_and_band(ax, 1)
    assert_allclose(y, fit.predict({"Temp": x, "Wind": 0 * x + 15, "Solar.R": 0 * x + 100}))
    assert not points(ax).size


def test_dates_logicals_and_offsets(toy):
    toy["day"] = np.datetime64("2020-01-01") + 30 * np.arange(10)
    toy["wet"] = np.array(toy["z"]) > 3
    fit = pr.lm("y ~ day + wet + offset(z)", toy)
    ax = plots.effects(fit, "day", "wet")
    new = {"day": toy["day"][:1], "wet": [False], "z": [np.mean(toy["z"])]}
    assert curve_and_band(ax)[1][0, 0] == pytest.approx(fit.predict(new)[0])
    assert "May" in ticks(ax)
    assert ticks(plots.effects(fit, "wet")) == ["FALSE", "TRUE"]


def test_an_empty_cell_is_left_out_and_said_to_be():
    breaks = dataset("warpbreaks")
    with doubts_allowed():
        fit = pr.lm("breaks ~ wool * tension", breaks[9:])
    ax = plots.effects(fit, "tension", "wool")
    assert np.isnan(drawn(ax, "fit")[0].get_ydata()).tolist() == [False, True, False]
    assert "cannot determine" in caption(ax)


def test_users_text_is_drawn_as_it_is_spelled(toy):
    data = {
        r"$\y$": toy["y"],
        r"$\g$": [r"$\a$", r"_$\b$"] * 5,
        r"$\h$": [r"_$\c$"] * 5 + ["d"] * 5,
    }
    figure = plots.effects(pr.lm(r"`$\\y$` ~ .", data), r"$\g$", r"$\h$").figure
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(svg := io.StringIO(), format="svg")
    assert all(text in svg.getvalue() for text in (r"$\g$", r"$\h$", r"$\a$", r"_$\b$", r"_$\c$"))


def test_residuals_against_a_column_behind_a_term_or_outside_the_model(gala):
    fit = pr.lm("log(Species) ~ log(Area)", gala)
    for plot in (plots.residuals, plots.scale_location, plots.leverage):
        for against in ("Area", "Scruz", gala["Nearest"]):
            expected = gala[against] if isinstance(against, str) else against
            assert_allclose(points(plot(fit, against=against))[0], expected)
    for ax in plots.diagnostics(fit, scale="response").axes[::2]:
        assert_allclose(points(ax)[0], np.exp(fit.fitted))
        assert ax.get_xlabel() == "Fitted median of Species"


def test_rows_that_lack_the_variable_are_named():
    fit = pr.lm("Ozone ~ Wind", dataset("airquality"))
    for against in ("Solar.R", "factor(Solar.R > 100)"):
        ax = plots.residuals(fit, against=against)
        assert "6, 11, 96 and 2 more" in caption(ax) and points(ax).shape == (2, 111)


def test_boxes_hold_the_quartiles_and_whiskers_of_each_level():
    air = dataset("airquality")
    fit = pr.lm("Ozone ~ Wind", air)
    ax, month = plots.residuals(fit, against="factor(Month)"), air["Month"][fit.rows]
    expected = boxplot_stats([fit.residuals[month == k] for k in range(5, 10)])
    low, first, _, third, high, _ = drawn(ax, "whiskers")[0].get_ydata().reshape(5, 6).T
    found = [low, first, drawn(ax, "medians")[0].get_ydata()[::3], third, high]
    names = ("whislo", "q1", "med", "q3", "whishi")
    assert_allclose(found, [[box[name] for box in expected] for name in names])
    assert ticks(ax) == list("56789")


def test_equal_leverages_give_way_to_the_levels():
    breaks = dataset("warpbreaks")
    ax = plots.diagnostics(pr.lm("breaks ~ wool + tension", breaks)).axes[3]
    cells = np.array(ticks(ax))[points(ax)[0].round().astype(int)]
    assert cells.tolist() == (breaks["wool"] + ":" + breaks["tension"]).tolist()
    unbalanced = plots.residuals_leverage(pr.lm("breaks ~ wool + tension", breaks[1:]))
    assert unbalanced.get_xlabel() == "Leverage"


def test_fits_on_different_scales_share_the_responses_own(gala):
    fits = pr.lm("log(Species) ~ log(Area)", gala), pr.lm("Species ~ Area", gala)
    ax = plots.fitted_lines(*fits, scale="response")
    for fit, line in zip(fits, drawn(ax, "fit"), strict=True):
        x, y = line.get_xydata().T
        assert_allclose(y, fit.predict({"Area": x}, scale="response"))
    assert_allclose(points(ax), [gala["Area"], gala["Species"]])


@pytest.mark.parametrize("formula", ["y ~ x * g", "y ~ g / x", "y ~ 0 + g * x", "y ~ x * g * z"])
def test_an_interaction_does_not_reverse_the_groups(formula):
    x, z, e = np.random.default_rng(0).normal(size=(3, 200))
    g = np.arange(200) % 2
    data = {"x": x + 100, "z": z - 50, "g": pr.factor(g), "y": 5 * g + g * x + e / 10}
    ax = plots.partial_residual(pr.lm(formula, data), "g").axes[0]
    y = points(ax)[1]
    assert y[g == 1].mean() - y[g == 0].mean() == pytest.approx(5, abs=0.2)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (["y"], {}, "against must name one of x"),
        (["x", "x"], {}, "along the axis"),
        (["x"], {"at": {"x": 1}}, "along the axis"),
        (["x", "w"], {}, "by must name"),
        (["x"], {"at": {"w": 1}}, "no predictor"),
        (["x"], {"scale": "log"}, "scale must be"),
        (["x"], {"level": 95}, "level must be"),
    ],
)
def test_refusals_name_their_cause(toy, arguments, options, message):
    with pytest.raises(pr.PureregError, match=message):
        plots.effects(pr.lm("y ~ x + z", toy), *arguments, **options)


def test_a_number_with_two_values_counts_as_a_factor():
    fit = pr.lm("mpg ~ wt * am", dataset("mtcars"))
    dots = drawn(ax := plots.effects(fit, "am"), "fit")[0].get_ydata()
    assert_allclose(dots, pr.means(fit, "am")["estimate"])
    assert ticks(ax) == ["0", "1"] and "nearest" not in caption(plots.effects(fit, "wt", "am"))


def test_the_data_alone_by_a_factor():
    teeth = dataset("ToothGrowth")
    ax = plots.scatter("len ~ supp", teeth)
    medians = [np.median(teeth["len"][teeth["supp"] == level]) for level in ticks(ax)]
    assert_allclose(drawn(ax, "medians")[0].get_ydata()[::3], medians)


def test_serial_plots_keep_to_the_groups():
    errors = pr.AR1("age", group="Subject", phi=0.6)
    fit = pr.gls("distance ~ age", dataset("Orthodont"), correlation=errors)
    r = fit.normalized_residuals[fit.time_order].reshape(27, 4)
    assert_allclose(points(plots.lag(fit)), [r[:, :-1].ravel(), r[:, 1:].ravel()])
    assert_allclose(drawn(plots.acf(fit), "band")[0].get_data().values, pr.acf(fit).band)
    ax = plots.variogram(fit)
    assert_allclose(points(ax), [[2, 4, 6], pr.variogram(fit)["semivariance"]])
    assert_allclose(drawn(ax, "fit")[0].get_ydata(), 1 - 0.6 ** np.array([2, 4, 6]))

"""The rules that all plots share: awkward fits, literal text, labels, size and refusals."""

import io
import itertools
import pickle
import subprocess
import sys
import warnings
from functools import partial

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.text import Text

import purereg as pr
from purereg import plots
from purereg.formula import quote_name

from golden_files import GOLDEN

X = np.arange(1.0, 13)
Y = X + np.array([2, -1, 4, -2, 3, -3, 4, -1, 1, 6, -5, 0]) / 10
AWKWARD = {
    "exact": ("y ~ x", {"x": X, "y": 2 * X}),
    "mostly exact": ("y ~ x", {"x": X, "y": np.where(X == 4, 50, 2 * X)}),
    "leverage 1, aliased": ("y ~ x + I(2 * x) + I(x == 3)", {"x": X, "y": Y}),
    "intercept only": ("y ~ 1", {"y": Y}),
    "no coefficients": ("y ~ 0", {"y": Y}),
    "factors only": ("y ~ g", {"y": Y, "g": list("abc") * 4}),
    "huge outlier": ("y ~ x", {"x": X, "y": np.where(X == 4, 1e15, Y)}),
    "largest outlier": ("y ~ x", {"x": X, "y": np.where(X == 4, 1e300, Y)}),
    "three rows": ("y ~ x", {"x": X[:3], "y": Y[:3]}),
    "huge": ("y ~ x", {"x": X * 1e150, "y": Y * 1e300}),
    "tiny": ("y ~ x", {"x": X * 1e-150, "y": Y * 1e-300}),
}


def notes(ax):
    return " ".join(text.get_text().replace("\n", " ") for text in ax.texts)


def label_boxes(ax):
    shown = [text for text in ax.texts if text.get_gid() == "label" and text.get_visible()]
    return [Text.get_window_extent(text) for text in shown]


def assert_tidy(figure):
    """Every point is in view, and the labels are inside their axes and clear of each other."""
    figure.draw_without_rendering()
    for ax in figure.axes:
        boxes = label_boxes(ax)
        assert all(ax.bbox.contains(*box.min) and ax.bbox.contains(*box.max) for box in boxes)
        assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
        for cloud in (c for c in ax.collections if c.get_gid() == "points"):
            assert all(ax.bbox.contains(*xy) for xy in ax.transData.transform(cloud.get_offsets()))


def calmly(fitter, *arguments, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pr.PureregWarning)
        return fitter(*arguments, **options)


@pytest.mark.parametrize(
    ("case", "fitter"),
    [
        *itertools.product(AWKWARD, [pr.lm]),
        ("mostly exact", pr.lts),
        ("huge outlier", pr.rlm),
        ("leverage 1, aliased", pr.lts),
        ("tiny", pr.rlm),
        ("largest outlier", pr.rlm),
    ],
)
def test_diagnostics_of_awkward_fits(case, fitter):
    fit = calmly(fitter, *AWKWARD[case])
    figure = plots.diagnostics(fit)
    assert_tidy(figure)
    assert len(figure.axes[0].collections[0].get_offsets()) == len(fit.rows)
    assert ("The fit is exact" in notes(figure.axes[1])) == fit.exact_fit


def test_rows_that_cannot_be_drawn_are_named():
    fit = calmly(pr.lm, *AWKWARD["leverage 1, aliased"])
    for ax in (plots.qq(fit), plots.half_normal(fit, of="cooks_distance")):
        assert "Not shown (leverage 1): 3" in notes(ax)
    assert "Not shown (missing): b" in notes(plots.qq([1, None, 3], labels=["a", "b", "c"]))


def test_an_extreme_scale_is_divided_out_and_stated():
    ax = plots.residuals(pr.lm(*AWKWARD["tiny"]))
    assert ax.get_xlabel() == "Fitted value / 1e-299"
    assert 1 < ax.get_xlim()[1] < 2


def test_labels_keep_apart_when_crowded_and_after_resizing(gala):
    ax = plots.residuals(pr.lm("Species ~ Area", gala), label=15)
    assert_tidy(ax.figure)
    assert len(label_boxes(ax)) == 15
    ax.figure.set_size_inches(3, 2.5)
    assert_tidy(ax.figure)
    assert len(label_boxes(ax)) >= 5


def test_users_text_is_drawn_as_it_is_spelled():
    name, level, row, legend = r"$\x_$", r"_$\level$", r"$\row^$", r"_$\fit$"
    data = pr.Table({name: X, "y": Y, "g": [level, "b"] * 6}, labels=[f"{row}{i}" for i in X])
    line, fit = pr.lm(f"y ~ {quote_name(name)}", data), pr.lm("y ~ .", data)
    column = line.names[1]
    figures = {
        plots.diagnostics(line): [line.frame.design.formula, row],
        plots.partial_residual(fit): [column, level],
        plots.added_variable(fit, column): [column, row],
        plots.fitted_lines(line, names=[legend]).figure: [column, legend],
    }
    for figure, expected in figures.items():
        svg = io.StringIO()
        with matplotlib.rc_context({"svg.fonttype": "none"}):
            figure.savefig(svg, format="svg")
        assert all(text in svg.getvalue() for text in expected)


def test_given_axes_are_used_and_nothing_global_changes(gala):
    fit, before = pr.lm("Species ~ Area", gala), dict(matplotlib.rcParams)
    figure, axes = plt.subplots(2, 3)
    assert plots.diagnostics(fit, ax=axes[:, :2]) is figure
    assert plots.acf(fit, ax=axes[0, 2]) is axes[0, 2]
    assert plots.added_variable(fit, ax=axes[1, 2]) is figure
    assert plt.get_fignums() == [figure.number]
    assert dict(matplotlib.rcParams) == before


def test_a_new_figure_is_known_to_pyplot_and_pickles(gala):
    figure = plots.qq(gala["Species"]).figure
    assert plt.get_fignums() == [figure.number]
    assert_tidy(pickle.loads(pickle.dumps(figure)))


def test_a_notebook_that_has_shown_a_figure_will_not_show_it_again(monkeypatch):
    figure = plots.density().figure
    figure._repr_html_()
    assert plt.get_fignums() == [figure.number]
    monkeypatch.setattr(plt, "get_backend", lambda: "module://matplotlib_inline.backend_inline")
    figure._repr_html_()
    assert plt.get_fignums() == []


def test_a_large_cloud_makes_a_small_file_and_keeps_its_outliers():
    x, y = np.random.default_rng(0).normal(size=(2, 200_000))
    y[:30] = np.linspace(8, 40, 30)
    fit = pr.lm("y ~ x", {"x": x, "y": y})
    ax, svg = plots.residuals(fit), io.BytesIO()
    ax.figure.savefig(svg, format="svg")
    assert svg.tell() < 200_000
    assert np.isin(fit.residuals[:30], ax.collections[0].get_offsets()[:, 1]).all()


def test_without_matplotlib_only_drawing_fails():
    script = """if True:
        import sys
        import purereg as pr
        assert "purereg.plots" not in sys.modules
        from purereg import plots
        assert "matplotlib" not in sys.modules
        sys.modules["matplotlib"] = None
        try:
            plots.diagnostics(pr.lm("Species ~ Area", pr.load("gala")))
        except pr.PureregError as error:
            print(error)
    """
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=GOLDEN.parent, capture_output=True, text=True
    )
    assert "pip install matplotlib" in run.stdout, run.stderr


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: plots.diagnostics([1, 2]), "needs a fit"),
        (lambda fit: plots.diagnostics(fit, label=-1), "label must be"),
        (lambda fit: plots.diagnostics(fit, label=51), "at most 50"),
        (lambda fit: plots.diagnostics(fit, ax=[None]), "must hold 4 axes"),
        (lambda fit: plots.residuals(fit, ax="left"), "matplotlib axes"),
        (lambda fit: plots.residuals(fit, against="w"), "no column `w`"),
        (lambda fit: plots.qq([1, 2], labels=["a"]), "each of the 2 values"),
        (lambda fit: plots.qq(fit, level=95), "level must be"),
        (lambda fit: plots.half_normal([1, 2], of="leverage"), "needs a fit"),
        (lambda fit: plots.lag(fit, lag=10), "less than the 10"),
        (lambda fit: plots.added_variable(fit, "w"), "name must be one of"),
        (lambda fit: plots.partial_residual(fit, []), "no term"),
        (lambda fit: plots.fitted_lines(), "at least one fit"),
        (lambda fit: plots.fitted_lines(fit), "depends on more than x"),
        (lambda fit: plots.fitted_lines(fit, names=["a", "b"]), "2 names for 1"),
        (lambda fit: plots.scatter("y ~ 1", {"y": Y}), "one numeric term"),
        (lambda fit: plots.robust_weights(fit), "rlm or lts"),
        (lambda fit: plots.convergence(fit), "rlm or lts"),
        (lambda fit: plots.phi_profile(fit), "from gls"),
        (lambda fit: plots.bootstrap(fit), "result of purereg.bootstrap"),
        (lambda fit: plots.density("t"), "df"),
        (lambda fit: plots.density("gamma"), "law must be one of"),
        (lambda fit: plots.density(np.sin), "0 or more"),
        (lambda fit: plots.density(limits=(1, 0)), "limits must be"),
    ],
)
def test_bad_input_is_refused_before_a_figure_is_made(toy, call, message):
    with pytest.raises(pr.PureregError, match=message):
        call(pr.lm("y ~ x + z", toy))
    assert plt.get_fignums() == []


def test_a_large_grid_smooths_a_sample_and_says_so(monkeypatch):
    x, z, e = np.random.default_rng(0).normal(size=(3, 20_000))
    fit = pr.lm("y ~ x + z", {"x": x, "z": z, "y": np.tanh(x) + z + e / 4})
    whole = plots.partial_residual(fit).axes[0]
    monkeypatch.setattr("purereg.plots.terms.MOST_SMOOTHED", 10_000)
    sampled = plots.partial_residual(fit).axes[0]
    exact, rough = (
        next(line.get_xydata() for line in ax.lines if line.get_gid() == "lowess")
        for ax in (whole, sampled)
    )
    assert np.array_equal(rough[[0, -1], 0], exact[[0, -1], 0])
    assert np.abs(np.interp(exact[:, 0], *rough.T) - exact[:, 1]).max() < 0.1
    assert any("5,000 random rows" in text.get_text() for text in sampled.texts)


def test_a_fill_value_does_not_flatten_a_resistant_fit():
    x, z, e = np.random.default_rng(0).normal(size=(3, 60))
    y = x + 2 * z + e
    x[5] = z[5] = 1e20
    axes = plots.diagnostics(pr.lts("y ~ x + z", {"x": x, "z": z, "y": y})).axes
    assert all(ax.get_xlim()[1] < 20 for ax in axes)
    assert any("horizontal axis): 6" in text.get_text() for text in axes[0].texts)
    leverage = axes[3].collections[0].get_offsets()[:, 0]
    assert leverage.sum() == pytest.approx(3) and leverage[5] == pytest.approx(1)


def every_plot(gala):
    fit, robust = pr.lm("Species ~ Area", gala), pr.rlm("Species ~ Area", gala)
    of_a_fit = [
        plots.residuals, plots.qq, plots.scale_location, plots.residuals_leverage, plots.leverage,
        plots.half_normal, plots.acf, plots.lag, plots.variogram, plots.added_variable,
        plots.partial_residual, plots.fitted_lines, plots.boxcox,
    ]  # fmt: skip
    return [
        *(partial(plot, fit) for plot in of_a_fit),
        partial(plots.effects, fit, "Area"),
        partial(plots.residuals, fit, against="Area > 1"),
        partial(plots.robust_weights, robust),
        partial(plots.convergence, robust),
        partial(plots.bootstrap, pr.bootstrap(fit, draws=50), "Area"),
        partial(plots.scatter, "Species ~ Area", gala),
        partial(plots.density),
    ]


@pytest.mark.parametrize(
    "setting", [{"xscale": "log", "yscale": "log"}, {"yticks": [0, 0.5, 1], "xticks": [0, 1]}]
)
@pytest.mark.filterwarnings("ignore:Data has no positive values")  # as a log-likelihood has none
def test_axes_that_the_user_has_set_up_stay_so(gala, setting):
    plots_to_draw = every_plot(gala)
    figure, axes = plt.subplots(4, 5)
    for plot, ax in zip(plots_to_draw, axes.flat, strict=True):
        ax.set(**setting)
        plot(ax=ax)
    figure.draw_without_rendering()
    for ax in axes.flat:
        assert ax.get_yscale() == setting.get("yscale", "linear")
        assert "yticks" not in setting or ax.get_yticks().tolist() == setting["yticks"]


def test_no_plot_fixes_the_limits_of_axes_that_may_be_shared(gala):
    ax = plt.subplots()[1]
    for plot in every_plot(gala):
        ax.clear()
        plot(ax=ax)
        assert ax.get_autoscale_on(), plot


def test_shared_axes_hold_the_points_of_both_plots(gala):
    figure, axes = plt.subplots(1, 3, sharex=True, sharey=True)
    fits = [
        pr.lm("Species ~ Elevation", gala[gala["Species"] < 100]),
        calmly(pr.lm, *AWKWARD["exact"]),
        pr.lm("Species ~ Area", gala),
    ]
    for fit, ax in zip(fits, axes, strict=True):
        plots.residuals_leverage(fit, ax=ax)
    assert_tidy(figure)
    assert len(axes[0].get_yticks()) > 2


def test_a_label_can_be_removed_or_hidden(gala):
    ax = plots.residuals(pr.lm("Species ~ Area", gala))
    first, second, _ = (text for text in ax.texts if text.get_gid() == "label")
    first.remove()
    second.set_visible(False)
    ax.xaxis.label.set_visible(False)
    assert_tidy(ax.figure)
    assert len(label_boxes(ax)) == 1

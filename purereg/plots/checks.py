"""What do the residuals say about the model? Four panels ask four questions.

    residuals            Is the mean right? A bent smooth says that it is not.
    qq                   Are the errors normal? Then the points keep within the envelope.
    scale_location       Is their variance constant? Then the smooth is level.
    residuals_leverage   Does any row move the fit? It lies beyond a contour.

>>> import purereg as pr
>>> ax = residuals_leverage(pr.lm("Species ~ Area", pr.load("gala")), label=1)
>>> [text.get_text() for text in ax.texts if text.get_gid() == "label"]
['Isabela', 'D = 0.5', 'D = 1']
"""

from typing import Any

import numpy as np

from purereg.arrays import Bools, Floats
from purereg.diagnostics.normality import NormalQuantiles, qq_normal
from purereg.errors import check_probability, quiet
from purereg.fits.fit import Fit
from purereg.models.gls_fit import GlsFit
from purereg.models.lts_scale import CUTOFF
from purereg.numerics.scaling import spaced
from purereg.plots.curves import RowMeasures, cook_contour, qq_envelope
from purereg.plots.curves_terms import column_of
from purereg.plots.naming import LITERAL, Names, fold
from purereg.plots.panel import GREY, RED, Axes, Figure, Panel, grid_of


@quiet
def diagnostics(fit: Fit, *, label: int = 3, ax: Any = None) -> Figure:
    """The four standard panels for any fit, as R's `plot(fit)` draws them for lm.

    label   how many of the most extreme rows to name in each panel
    ax      four axes to draw on, in place of a new figure
    """
    rows, names = RowMeasures.of(fit, "diagnostics"), Names.of(fit, label)
    axes = grid_of(ax, 4)
    draw_residuals(axes[0], rows, names, None)
    draw_residual_qq(axes[1], rows, names, 0.95)
    draw_scale_location(axes[2], rows, names)
    draw_residuals_leverage(axes[3], rows, names)
    figure = axes[0].figure
    if ax is None:
        title = fold(f"{fit.fitter}: {fit.frame.design.formula}", 100)
        figure.suptitle(title, fontsize="medium", **LITERAL)
    return figure


@quiet
def residuals(fit: Fit, *, against: str | None = None, label: int = 3, ax: Any = None) -> Axes:
    """Residuals, times the root of any weight, against the fitted values, with a lowess smooth.

    against   a coefficient's name, to put its column on the x axis instead
    label     how many of the largest residuals to name
    """
    return draw_residuals(ax, RowMeasures.of(fit, "residuals"), Names.of(fit, label), against)


@quiet
def qq(x: Any, *, level: float = 0.95, label: int = 3, labels: Any = None, ax: Any = None) -> Axes:
    """A normal Q-Q plot, with the line through the quartiles and a pointwise envelope.

    x        a vector, or a fit, for its standardized residuals (for gls, the normalized ones)
    level    the chance that any one point is inside the envelope, if the line is the true one
    label    how many of the most extreme values to name; `labels` gives all their names
    """
    check_probability("level", level)
    if isinstance(x, Fit):
        return draw_residual_qq(ax, RowMeasures(x), Names.of(x, label, labels), level)
    points, names = qq_normal(x), Names.of(x, label, labels)
    panel = Panel(ax, "Normal Q-Q", "Normal quantile", "Sample quantile")
    y = draw_qq(panel, points, panel.unit("y", points.sample), level)
    panel.label_largest(points.theoretical, y, np.abs(points.sample - points.intercept), names)
    panel.note_missing(points.sample, names, "missing")
    return panel.ax


@quiet
def scale_location(fit: Fit, *, label: int = 3, ax: Any = None) -> Axes:
    """The root of each |standardized residual| against the fitted value, with a lowess smooth.

    label   how many of the largest to name
    """
    return draw_scale_location(ax, RowMeasures.of(fit, "scale_location"), Names.of(fit, label))


@quiet
def residuals_leverage(fit: Fit, *, label: int = 3, ax: Any = None) -> Axes:
    """Standardized residuals against leverage, with the contours of Cook's distance 0.5 and 1.

    A robust fit has no Cook's distance. Its lines are at residuals of ±2.5 and a leverage of 2p/n,
    and a row beyond both is one that would have dragged least squares away.

    label   how many of the most influential rows to name
    """
    rows = RowMeasures.of(fit, "residuals_leverage")
    return draw_residuals_leverage(ax, rows, Names.of(fit, label))


def draw_residuals(ax: Any, rows: RowMeasures, names: Names, against: str | None) -> Axes:
    fit, e = rows.fit, rows.residuals
    x = fit.fitted if against is None else column_of(fit, against, "against")
    y_name = "Residual" if fit.frame.weights is None else "Weighted residual"
    panel = Panel(ax, f"Residuals vs {against or 'fitted'}", against or "Fitted value", y_name)
    e = np.where(too_remote(panel, rows, x, names), np.nan, e)
    x, e = x / panel.unit("x", x), e / panel.tame(e, fit.error_scale)
    panel.rule("zero")
    panel.points(x, e)
    panel.smooth(x, e)
    panel.label_largest(x, e, np.abs(e), names)
    return panel.ax


def too_remote(panel: Panel, rows: RowMeasures, x: Floats, names: Names) -> Bools:
    """The rows, such as fill values, that would squeeze the rest of a robust fit into a stripe."""
    low, high = np.quantile(spaced(x), [0.25, 0.75])
    remote = np.zeros(len(x), dtype=bool)
    if rows.deletion is None and high > low and not rows.fit.exact_fit:
        remote = np.abs(x - low) > 1e6 * (high - low)
    if remote.any():
        panel.note(f"Not shown (far off the horizontal axis): {names.listed(remote)}")
    return remote


def draw_residual_qq(ax: Any, rows: RowMeasures, names: Names, level: float) -> Axes:
    r = rows.independent
    panel = Panel(ax, "Normal Q-Q", "Normal quantile", f"{adjective(rows).capitalize()} residual")
    if can_show(panel, rows, r, names):
        points = qq_normal(r)
        y = draw_qq(panel, points, panel.tame(r, 1), level)
        panel.label_largest(points.theoretical, y, np.abs(r), names)
    return panel.ax


def draw_qq(panel: Panel, points: NormalQuantiles, unit: float, level: float) -> Floats:
    """The envelope, the line and the points. Gives the points' heights as drawn."""
    z, lower, upper = qq_envelope(points, level)
    style: dict[str, Any] = {"color": GREY, "alpha": 0.18, "lw": 0, "gid": "envelope"}
    panel.ax.fill_between(z, lower / unit, upper / unit, **style)
    panel.line(z, (points.intercept + points.slope * z) / unit, "quartiles", lw=1.2)
    y = points.sample / unit
    panel.points(points.theoretical, y)
    panel.note(f"Shaded: {100 * level:g}% pointwise envelope")
    return y


def draw_scale_location(ax: Any, rows: RowMeasures, names: Names) -> Axes:
    panel = Panel(ax, "Scale-location", "Fitted value", f"√|{adjective(rows)} residual|")
    if can_show(panel, rows, rows.independent, names):
        x, y = rows.fit.fitted, np.sqrt(np.abs(rows.independent))
        y[too_remote(panel, rows, x, names)] = np.nan
        x = x / panel.unit("x", x)
        panel.tame(y, 1)
        panel.points(x, y)
        panel.smooth(x, y)
        panel.label_largest(x, y, y, names)
        panel.from_zero("y")
    return panel.ax


def draw_residuals_leverage(ax: Any, rows: RowMeasures, names: Names) -> Axes:
    robust, r = rows.deletion is None, rows.standardized
    y_name = "Scaled residual" if robust else "Standardized residual"
    panel = Panel(ax, "Residuals vs leverage", "Leverage", y_name)
    if can_show(panel, rows, r, names):
        panel.tame(r, 1)
        panel.rule("zero", ls=":" if robust else "--")
        panel.points(rows.leverage, r)
        panel.label_largest(rows.leverage, r, rows.concern, names)
        if robust:
            panel.rule("threshold", x=rows.leverage_threshold, color=RED)
            panel.rule("cutoff", y=CUTOFF, color=RED)
            panel.rule("cutoff", y=-CUTOFF, color=RED)
            panel.note(f"Dashed: residuals of ±{CUTOFF}, and a leverage of 2p/n")
        panel.from_zero("x")
        if not robust and rows.fit.rank:
            draw_cook_contours(panel, rows)
    return panel.ax


def draw_cook_contours(panel: Panel, rows: RowMeasures) -> None:
    low, high = panel.ax.set_ylim(panel.ax.get_ylim())  # the contours must not widen the view
    h = np.linspace(0, min(panel.ax.set_xlim(panel.ax.get_xlim())[1], 1), 201)[1:]
    for distance, dashes in ((0.5, "--"), (1, "-")):
        r = cook_contour(distance, h, rank=rows.fit.rank)
        for sign in (1, -1):
            panel.line(h, sign * r, f"cook {distance}", lw=0.9, ls=dashes)
        sign, edge = (1, high) if high >= -low else (-1, -low)
        if (seen := np.flatnonzero(r < edge)).size:
            i = seen[len(seen) * (3 if distance < 1 else 2) // 5]
            panel.label(h[i], sign * r[i], f"D = {distance}", colour=RED)
    panel.note(f"The largest Cook's distance D is {np.nanmax(rows.concern):.3g}")


def adjective(rows: RowMeasures) -> str:
    if isinstance(rows.fit, GlsFit) and rows.fit.correlation is not None:
        return "normalized"
    return "scaled" if rows.deletion is None else "standardized"


def can_show(panel: Panel, rows: RowMeasures, r: Floats, names: Names) -> bool:
    """Whether there are standardized residuals to draw. The panel says which are lacking."""
    if rows.fit.exact_fit:
        panel.blank("The fit is exact, so there is no\nscale to measure residuals by")
    else:
        panel.note_missing(r, names, "leverage 1")
    return not rows.fit.exact_fit

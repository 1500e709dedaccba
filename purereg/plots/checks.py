"""What do the residuals say about the model? Four panels ask four questions.

    residuals            Is the mean right? A curved smooth says that it is not.
    qq                   Are the errors normal? Then the points keep within the envelope.
    scale_location       Is their variance constant? Then the smooth is level.
    residuals_leverage   Does any row move the fit? It lies beyond a contour.

>>> import purereg as pr
>>> ax = residuals_leverage(pr.lm("Species ~ Area", pr.load("gala")), label=1)
>>> [text.get_text() for text in ax.texts if text.get_gid() == "label"]
['Isabela', 'D = 0.5', 'D = 1']
"""

from dataclasses import replace
from typing import Any

import numpy as np

from purereg.arrays import Floats
from purereg.data import Factor
from purereg.data.factors import nest
from purereg.diagnostics.covariates import Covariate
from purereg.diagnostics.normality import NormalQuantiles, qq_normal
from purereg.errors import check_probability, quiet
from purereg.fits.fit import Fit
from purereg.fits.lts_scale import CUTOFF
from purereg.fits.solve_frame import wild_rows
from purereg.plots import axis
from purereg.plots.boxes import along_axis, draw_against
from purereg.plots.envelopes import cook_contour, qq_envelope
from purereg.plots.measures import RowMeasures
from purereg.plots.naming import LITERAL, Names, fold
from purereg.plots.panel import RED, SHADE, Axes, Figure, Panel, grid_of

MOST_CELLS = 12  # boxes that the fourth panel has room to name


@quiet
def diagnostics(fit: Fit, *, scale: str = "model", label: int = 3, ax: Any = None) -> Figure:
    """The four standard panels for any fit, as R's `plot(fit)` draws them for lm.

    scale   "response" undoes a log, root or power in the fitted values
    label   how many of the most extreme rows to name in each panel
    ax      four axes to draw on, in place of a new figure
    """
    rows, names = RowMeasures.of(fit, "diagnostics"), Names.of(fit, label)
    fitted = horizontal(fit, None, scale)
    axes = grid_of(ax, 4)
    draw_residuals(axes[0], rows, names, fitted)
    draw_residual_qq(axes[1], rows, names, 0.95)
    draw_scale_location(axes[2], rows, names, fitted)
    draw_residuals_leverage(axes[3], rows, names)
    figure = axes[0].figure
    if ax is None:
        title = fold(f"{fit.fitter}: {fit.frame.design.formula}", 100)
        figure.suptitle(title, fontsize="medium", **LITERAL)
    return figure


@quiet
def residuals(
    fit: Fit, *, against: Any = None, scale: str = "model", label: int = 3, ax: Any = None
) -> Axes:
    """Residuals, times the root of any weight, against the fitted values, with a lowess smooth.

    against   what to put along the x axis instead: a column of the table, an expression, a term
              or a vector. A factor gets a box for each level.
    scale     "response" undoes a log, root or power in the fitted values; the residuals keep it
    label     how many of the largest residuals to name
    """
    rows, names = RowMeasures.of(fit, "residuals"), Names.of(fit, label)
    return draw_residuals(ax, rows, names, horizontal(fit, against, scale))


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
    y = draw_qq(panel, points, axis.unit(panel, "y", points.sample), level)
    panel.label_largest(points.theoretical, y, np.abs(points.sample - points.intercept), names)
    panel.note_missing(points.sample, names, "missing")
    return panel.ax


@quiet
def scale_location(
    fit: Fit, *, against: Any = None, scale: str = "model", label: int = 3, ax: Any = None
) -> Axes:
    """The root of each |standardized residual| against the fitted value, with a lowess smooth.

    The options are those of `residuals`.
    """
    rows, names = RowMeasures.of(fit, "scale_location"), Names.of(fit, label)
    return draw_scale_location(ax, rows, names, horizontal(fit, against, scale))


@quiet
def residuals_leverage(fit: Fit, *, label: int = 3, ax: Any = None) -> Axes:
    """Standardized residuals against leverage, with the contours of Cook's distance 0.5 and 1.

    A robust fit has no Cook's distance. Its lines are at residuals of ±2.5 and a leverage of 2p/n,
    and a row beyond both is one that would have dragged least squares away. If all leverages are
    equal, as in a balanced experiment, the residuals go against the factors' levels.

    label   how many of the most influential rows to name
    """
    rows = RowMeasures.of(fit, "residuals_leverage")
    return draw_residuals_leverage(ax, rows, Names.of(fit, label))


def horizontal(fit: Fit, against: Any, scale: str) -> Covariate:
    """What the user chose for the x axis, or else the fitted values on the scale chosen."""
    back = fit.on_scale(scale)
    if against is not None and not (isinstance(against, str) and against == "fitted"):
        return along_axis(fit, against)
    name = f"Fitted {'median of ' * back.is_median}{back.name}" if back.steps else "Fitted value"
    return Covariate(name, back.undo(fit.fitted), fit.rows, fit.frame.row_labels)


def draw_residuals(ax: Any, rows: RowMeasures, names: Names, against: Covariate) -> Axes:
    fit, short = rows.fit, "fitted" if against.name.startswith("Fitted ") else against.name
    y_name = "Residual" if fit.whitener.weights is None else "Weighted residual"
    panel = Panel(ax, f"Residuals vs {short}", against.name, y_name, places=against.n_levels)
    e = rows.residuals / axis.compress_outliers(panel, rows.residuals, fit.error_scale)
    panel.rule("zero")
    x = draw_against(panel, within_reach(panel, fit, against, names), e)
    panel.label_largest(x, e, np.abs(e), names)
    return panel.ax


def within_reach(panel: Panel, fit: Fit, against: Covariate, names: Names) -> Covariate:
    """The covariate without any fill value that would squeeze a resistant fit into a stripe."""
    if isinstance(against.values, Factor):
        panel.note_missing(np.where(against.values.codes < 0, np.nan, 0), names, "no level")
        return against
    x = against.numbers()
    panel.note_missing(np.where(np.isfinite(x), x, np.nan), names, f"no {against.name}")
    if not fit.high_breakdown or not (wild := wild_rows(fit.frame)).any():
        return against
    low, high = np.nanmin(x[~wild]), np.nanmax(x[~wild])
    remote = np.abs(x - low) > 10 * (high - low)
    panel.note_missing(np.where(remote, np.nan, 0), names, "far off the horizontal axis")
    return replace(against, values=np.where(remote, np.nan, x))


def draw_residual_qq(ax: Any, rows: RowMeasures, names: Names, level: float) -> Axes:
    r = rows.independent
    panel = Panel(ax, "Normal Q-Q", "Normal quantile", f"{rows.adjective.capitalize()} residual")
    if can_show(panel, rows, r, names):
        points = qq_normal(r)
        y = draw_qq(panel, points, axis.compress_outliers(panel, r, 1), level)
        panel.label_largest(points.theoretical, y, np.abs(r), names)
    return panel.ax


def draw_qq(panel: Panel, points: NormalQuantiles, unit: float, level: float) -> Floats:
    """The envelope, the line and the points. Gives the points' heights as drawn."""
    z, lower, upper = qq_envelope(points, level)
    panel.ax.fill_between(z, lower / unit, upper / unit, gid="envelope", **SHADE)
    panel.line(z, (points.intercept + points.slope * z) / unit, "quartiles", lw=1.2)
    y = points.sample / unit
    panel.points(points.theoretical, y)
    panel.note(f"Shaded: {100 * level:g}% pointwise envelope")
    return y


def draw_scale_location(ax: Any, rows: RowMeasures, names: Names, against: Covariate) -> Axes:
    y_name = f"√|{rows.adjective} residual|"
    panel = Panel(ax, "Scale-location", against.name, y_name, places=against.n_levels)
    if can_show(panel, rows, rows.independent, names):
        y = np.sqrt(np.abs(rows.independent))
        axis.compress_outliers(panel, y, 1)
        x = draw_against(panel, within_reach(panel, rows.fit, against, names), y)
        panel.label_largest(x, y, y, names)
        axis.from_zero(panel, "y")
    return panel.ax


def draw_residuals_leverage(ax: Any, rows: RowMeasures, names: Names) -> Axes:
    robust, r, h = not rows.fit.is_least_squares, rows.standardized, rows.leverage
    # R's rule for equal leverages. The rows then differ only in their cell of the design.
    cells = design_cells(rows.fit) if np.ptp(h) < 1e-10 * h.mean() else None
    title, x_name = ("leverage", "Leverage") if cells is None else ("levels", cells.name)
    y_name = "Scaled residual" if robust else "Standardized residual"
    panel = Panel(ax, f"Residuals vs {title}", x_name, y_name)
    if not can_show(panel, rows, r, names):
        return panel.ax
    axis.compress_outliers(panel, r, 1)
    panel.rule("zero", ls=":" if robust else "--")
    if cells is None:
        panel.points(h, r)
        panel.label_largest(h, r, rows.importance, names)
        axis.from_zero(panel, "x")
    else:
        panel.label_largest(draw_against(panel, cells, r), r, rows.importance, names)
        panel.note(f"Every row has the leverage {h[0]:.3g}")
    if robust:
        panel.rule("cutoff", y=CUTOFF, color=RED)
        panel.rule("cutoff", y=-CUTOFF, color=RED)
        if cells is None:
            panel.rule("threshold", x=rows.leverage_threshold, color=RED)
        panel.note(f"Dashed: residuals of ±{CUTOFF}" + ", and a leverage of 2p/n" * (cells is None))
    elif rows.fit.rank:
        if cells is None:
            draw_cook_contours(panel, rows.fit.rank)
        panel.note(f"The largest Cook's distance D is {np.nanmax(rows.importance):.3g}")
    return panel.ax


def design_cells(fit: Fit) -> Covariate | None:
    """The combinations of the first factor with as many more as there is room for, if any."""
    chosen: list[str] = []
    cells = None
    for name, column in fit.frame.inputs.items():
        if column.is_factor or (np.ndim(column.values) == 1 and len(column.groups.levels) == 2):
            wider = column.groups if cells is None else nest(cells, column.groups, ":")
            if cells is None or len(wider.levels) <= MOST_CELLS:
                cells, chosen = wider, [*chosen, name]
    if cells is None:
        return None
    return Covariate(":".join(chosen), cells, fit.rows, fit.frame.row_labels)


def draw_cook_contours(panel: Panel, rank: int) -> None:
    """The contours for every leverage, so that they serve any view, and a name on each."""
    (low, high), right = panel.ax.get_ylim(), min(panel.ax.get_xlim()[1], 1)
    h = np.union1d(np.linspace(0, right, 201)[1:], np.linspace(right, 1, 200))
    for distance, dashes in ((0.5, "--"), (1, "-")):
        r = cook_contour(distance, h, rank=rank)
        for sign in (1, -1):
            panel.guide(h, sign * r, f"cook {distance}", lw=0.9, ls=dashes)
        sign, edge = (1, high) if high >= -low else (-1, -low)
        if (seen := np.flatnonzero((r < edge) & (h < right))).size:
            i = seen[len(seen) * (3 if distance < 1 else 2) // 5]
            panel.label(h[i], sign * r[i], f"D = {distance}", colour=RED)


def can_show(panel: Panel, rows: RowMeasures, r: Floats, names: Names) -> bool:
    """Whether there are standardized residuals to draw. The panel says which are lacking."""
    if rows.fit.exact_fit:
        panel.blank("The fit is exact, so there is no\nscale to measure residuals by")
    else:
        panel.note_missing(r, names, "leverage 1")
    return not rows.fit.exact_fit

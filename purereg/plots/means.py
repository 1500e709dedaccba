"""What does the model say that one predictor does? The fitted mean along it, over the data.

Each point of the curve is a marginal mean (inference/grid.py): the other numbers are held at their
means, and the other factors are averaged over. So it is a linear combination of the coefficients,
and the band is its confidence interval, point by point. For a factor these are `purereg.means`.

Fox (2003), J. Stat. Softw. 8 (15).

>>> import purereg as pr
>>> ax = effects(pr.lm("log(Species) ~ log(Area)", pr.load("gala")), "Area", scale="response")
>>> ax.get_xlabel(), ax.get_ylabel()
('Area', 'Species')
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from purereg.arrays import Floats
from purereg.errors import check_probability, quiet
from purereg.fits.fit import Fit, check_fit
from purereg.fits.wald import has_standard_errors
from purereg.plots import axis
from purereg.plots.boxes import jitter
from purereg.plots.effect_grid import Effects, conditions, enters_as_log
from purereg.plots.naming import unquoted
from purereg.plots.panel import INK, SHADE, Axes, Panel, group_styles

MOST_IN_LEGEND = 30


@quiet
def effects(
    fit: Fit,
    against: str,
    by: str | None = None,
    *,
    at: Mapping[str, Any] | None = None,
    level: float = 0.95,
    scale: str = "model",
    points: bool = True,
    ax: Any = None,
) -> Axes:
    """The fitted mean along a predictor, with its confidence band, over the data.

    against   a column that the model uses, or a term made of one, such as "log(Area)"
    by        another, to draw a curve for each of its levels, or for three of its values
    at        values for `by`, or for other predictors in place of their means: {"age": 12}
    scale     "response" undoes a log, root or power of the response, and so draws a median
    points    whether to draw the data
    """
    check_fit(fit, "effects")
    check_probability("level", level)
    found, back = Effects.of(fit, against, by, {} if at is None else at), fit.on_scale(scale)
    estimate, ends = found.estimates(fit, level)
    curves = np.vstack([back.undo(estimate), back.undo_interval(ends).T])
    curves = curves.reshape(3, len(found.groups.names), -1)  # (estimate, lower, upper), group, x
    y = back.undo(fit.frame.y)

    places, y_name = found.against.n_levels * len(found.groups.names), unquoted(back.name)
    panel = Panel(ax, "", found.against.name, y_name, places=places, legend=by is not None)
    if ax is None and enters_as_log(fit, found.against.name) and spans_decades(found.x):
        panel.ax.set(xscale="log", yscale="log" if back.is_log and spans_decades(y) else "linear")
    curves /= (y_unit := axis.unit(panel, "y", y))
    draw = draw_means if places else draw_curves
    handles = draw(panel, found, curves, y / y_unit if points else y * np.nan)
    if by is not None and len(handles) <= MOST_IN_LEGEND:
        panel.legend(handles, found.groups.names, title=by, outside=True)
    elif by is not None:
        panel.note(f"One colour for each of the {len(handles)} levels of {by}")

    what = "Fitted median" if back.is_median else "Fitted mean"
    band = f"with {100 * level:g}% confidence {'intervals' if draw is draw_means else 'band'}"
    panel.note(f"{what} {band}" if has_standard_errors(fit) else what, *conditions(fit, found.grid))
    if points and by is not None and not found.groups.exact:
        panel.note(f"Each point has the colour of the nearest {by}")
    if np.isnan(estimate).any():
        panel.note("Not shown where the data cannot determine it")
    return panel.ax


def draw_curves(panel: Panel, found: Effects, curves: Floats, y: Floats) -> list[Any]:
    """A curve in its band for each group, only as far as that group's data go."""
    data_x, count, handles = found.against.numbers(), len(found.groups.names), list[Any]()
    x_unit = axis.unit(panel, "x", data_x)
    if found.against.is_dates:
        axis.dates(panel)
    for k, style in enumerate(group_styles(count)):
        own = found.groups.codes == k
        panel.points(data_x[own] / x_unit, y[own], style=style, of=len(y))
        inside = np.ones(len(found.x), dtype=bool)
        if found.groups.exact and own.any() and np.ptp(data_x[own]):
            inside = (data_x[own].min() <= found.x) & (found.x <= data_x[own].max())
        x, (estimate, lower, upper) = found.x[inside] / x_unit, curves[:, k, inside]
        shade = SHADE | {"color": style.colour, "alpha": min(0.18, 1 / count)}
        band = panel.ax.fill_between(x, lower, upper, gid="band", **shade)
        width = 1.8 if count < 8 else 1.0
        line = panel.line(x, estimate, "fit", color=style.colour, ls=style.dashes, lw=width)
        marks = line, panel.marker(style)
        handles.append(marks if np.isnan(lower).all() else (band, *marks))
    return handles


def draw_means(panel: Panel, found: Effects, curves: Floats, y: Floats) -> list[Any]:
    """At each level a dot with its interval, and the groups side by side."""
    factor, count, handles = found.against.factor(), len(found.groups.names), []
    axis.levels(panel, factor.levels)
    width = min(0.7 / count, 0.4)  # of one group's strip
    size = 1 if len(factor.levels) * count <= 30 else 0.6  # of the dots and bars
    spread = 0.35 * width * jitter(factor.codes * count + found.groups.codes)
    for k, style in enumerate(group_styles(count)):
        own, shift = found.groups.codes == k, (k - (count - 1) / 2) * width
        panel.points((factor.codes + spread + shift)[own], y[own], style=style, of=len(y))
        x, (estimate, lower, upper) = found.x + shift, curves[:, k]
        colour = style.colour if count > 1 else INK
        panel.ax.vlines(x, lower, upper, color=colour, lw=2 * size, zorder=3, gid="band")
        dots = {"marker": style.marker, "ms": 7.5 * size, "mec": "white", "mew": 0.5 * size}
        joined = {"ls": style.dashes if count > 1 else "none", "lw": 1}  # to show an interaction
        handles.append(panel.line(x, estimate, "fit", color=colour, **dots, **joined))
    return handles


def spans_decades(values: Floats) -> bool:
    """Whether a linear axis would crush most of these values against its end."""
    return bool(0 < 100 * values.min() < values.max())

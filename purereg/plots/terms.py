"""What does each predictor add? One panel for each, with the others allowed for.

An added-variable plot shows which rows decide a slope. A partial-residual plot shows whether a
term should bend: its smooth then leaves the fitted line.

>>> import purereg as pr
>>> figure = added_variable(pr.lm("Species ~ Area + Elevation", pr.load("gala")))
>>> [ax.get_xlabel() for ax in figure.axes]
['Area | others', 'Elevation | others']
"""

import math
from typing import Any

import numpy as np

from purereg.errors import quiet
from purereg.fits.fit import Fit, check_fit
from purereg.plots import curves_terms
from purereg.plots.curves import RowMeasures
from purereg.plots.naming import LITERAL, Names, chosen_names, shorten
from purereg.plots.panel import INK, RED, Figure, Panel, grid_of

MOST_TICKS = 20
MOST_SMOOTHED = 2_000_000  # rows times panels; past this, each smooth is of a sample


@quiet
def added_variable(fit: Fit, name: Any = None, *, label: int = 2, ax: Any = None) -> Figure:
    """What the other columns leave of the response, against what they leave of each column.

    name    a coefficient's name, or a list of them; by default all but the intercept
    label   how many rows to name in each panel, of those that pull hardest on the slope
    ax      axes to draw on, one for each name
    """
    rows = RowMeasures.of(fit, "added_variable")
    estimated = [name for name in fit.names if name not in fit.aliased]
    wanted = chosen_names("name", name, estimated, estimated[fit.frame.design.intercept :])
    names, axes = Names.of(fit, label), grid_of(ax, len(wanted))
    for one, column in zip(axes, wanted, strict=True):
        slope = fit.coef[fit.names.index(column)]
        u, v = curves_terms.added_variable(fit, column)
        response = fit.frame.design.response
        panel = Panel(one, f"Slope {slope:.4g}", f"{column} | others", f"{response} | others")
        x_unit, y_unit = panel.unit("x", u), panel.unit("y", v)
        x, y, line = u / x_unit, v / y_unit, slope * u / y_unit
        ends = [x.argmin(), x.argmax()]
        panel.points(x, y)
        panel.line(x[ends], line[ends], "fit")
        panel.label_largest(x, y, rows.pull(u), names)
    return axes[0].figure


@quiet
def partial_residual(fit: Fit, term: Any = None, *, label: int = 0, ax: Any = None) -> Figure:
    """Each term's share of the fit plus the residuals, with that share dashed and a lowess smooth.

    A factor is drawn level by level. Any other term of several columns goes against its share.

    term    a term of the formula, or a list of them; by default all
    label   how many of the largest residuals to name in each panel
    ax      axes to draw on, one for each term
    """
    check_fit(fit, "partial_residual")
    terms = fit.frame.design.terms
    wanted = chosen_names("term", term, terms, terms)
    names, axes = Names.of(fit, label), grid_of(ax, len(wanted))
    n, most = len(fit.rows), MOST_SMOOTHED // max(len(wanted), 1)
    sample = np.sort(np.random.default_rng(0).choice(n, most, replace=False)) if n > most else None
    for one, name in zip(axes, wanted, strict=True):
        partial = curves_terms.partial_residuals(fit, name)
        x_name = name if partial.levels or partial.one_column else f"Fitted share of {name}"
        panel = Panel(one, "", x_name, "Partial residual")
        x, unit = partial.x / panel.unit("x", partial.x), panel.unit("y", partial.residuals)
        y, component = partial.residuals / unit, partial.component / unit
        if partial.levels:
            # Multiples of the golden ratio spread the points evenly, and the same way each time.
            x = x + (np.arange(len(x)) * (math.sqrt(5) - 1) / 2 % 1 - 0.5) * 0.4
        panel.points(x, y)
        if partial.levels:
            draw_levels(panel, partial, component)
        else:
            ends = [x.argmin(), x.argmax()]
            panel.line(x[ends], component[ends], "fit", color=INK, ls="--", lw=1.1)
            rows = slice(None) if sample is None else np.union1d(sample, ends)
            panel.smooth(x[rows], y[rows])
            if sample is not None:
                panel.note(f"Smoothed over {most:,} random rows")
        panel.label_largest(x, y, np.abs(fit.residuals), names)
    return axes[0].figure


def draw_levels(panel: Panel, partial: curves_terms.Partial, component: Any) -> None:
    """A bar at each level's fitted share, above that level's name."""
    places = np.arange(len(partial.levels))
    heights = np.empty(len(places))
    heights[partial.x.astype(np.intp)] = component
    panel.ax.hlines(heights, places - 0.3, places + 0.3, color=RED, lw=1.6, zorder=3, gid="fit")
    step = math.ceil(len(places) / min(MOST_TICKS, panel.width // 2))
    texts = [shorten(level, 18) for level in partial.levels[::step]]
    crowded = len(texts) * (max(map(len, texts)) + 1) > panel.width
    panel.ax.set_xticks(places[::step], texts, rotation=90 * crowded, **LITERAL)

"""What does each predictor add? One panel for each, with the others allowed for.

An added-variable plot shows which rows decide a slope. A partial-residual plot shows whether a
term is curved: its smooth then leaves the fitted line.

>>> import purereg as pr
>>> figure = added_variable(pr.lm("Species ~ Area + Elevation", pr.load("gala")))
>>> [ax.get_xlabel() for ax in figure.axes]
['Area | others', 'Elevation | others']
"""

from dataclasses import replace
from typing import Any

import numpy as np

from purereg.arrays import Floats
from purereg.data import Factor
from purereg.diagnostics.covariates import Covariate, covariate
from purereg.errors import quiet
from purereg.fits.fit import Fit, check_fit
from purereg.plots import axis, partials
from purereg.plots.boxes import HALF_WIDTH, place
from purereg.plots.lines import curve_grid
from purereg.plots.measures import RowMeasures
from purereg.plots.naming import Names, chosen_names
from purereg.plots.panel import INK, RED, Figure, Panel, grid_of
from purereg.printing import listing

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
        u, v = partials.added_variable(fit, column)
        response = fit.frame.design.response
        panel = Panel(one, f"Slope {slope:.4g}", f"{column} | others", f"{response} | others")
        x_unit, y_unit = axis.unit(panel, "x", u), axis.unit(panel, "y", v)
        x, y, line = u / x_unit, v / y_unit, slope * u / y_unit
        panel.points(x, y)
        draw_line(panel, x, line)
        panel.label_largest(x, y, rows.pull(u), names)
    return axes[0].figure


@quiet
def partial_residual(fit: Fit, term: Any = None, *, label: int = 0, ax: Any = None) -> Figure:
    """Each term's share of the fit plus the residuals, with that share dashed and a lowess smooth.

    A factor is drawn level by level. Any other term of several columns goes against its share.
    A term that is part of an interaction is shown at its average over the data.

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
    for one, name, share in zip(axes, wanted, partials.shares(fit, wanted), strict=True):
        against = along_term(fit, name, share)
        panel = Panel(one, "", against.name, "Partial residual")
        y_unit = axis.unit(panel, "y", share + fit.residuals)
        x, y, share = place(panel, against), (share + fit.residuals) / y_unit, share / y_unit
        panel.points(x, y)
        if isinstance(against.values, Factor):
            codes, first = np.unique(against.values.codes, return_index=True)
            bars = share[first], codes - HALF_WIDTH, codes + HALF_WIDTH
            panel.ax.hlines(*bars, color=RED, lw=1.6, zorder=3, gid="fit")
        else:
            draw_line(panel, x, share, color=INK, ls="--", lw=1.1)
            rows = slice(None) if sample is None else np.union1d(sample, [x.argmin(), x.argmax()])
            panel.smooth(x[rows], y[rows])
            if sample is not None:
                panel.note(f"Smoothed over {most:,} random rows")
        if larger := interactions_of(fit, name):
            panel.note(f"Averaged over {listing(larger)}")
        panel.label_largest(x, y, np.abs(fit.residuals), names)
    return axes[0].figure


def along_term(fit: Fit, term: str, share: Floats) -> Covariate:
    """What goes along a term's axis: its levels, its one column, or else its share of the fit."""
    design = fit.frame.design
    variable, *others = design.term_variables[design.terms.index(term)]
    if not others and design.levels(variable):
        return covariate(fit, term, groups=True)
    if term in design.numeric_terms:
        column = design.assign == design.terms.index(term) + 1
        return replace(covariate(fit, fit.names[column.argmax()]), name=term)
    return replace(covariate(fit, share), name=f"Fitted share of {term}")


def interactions_of(fit: Fit, term: str) -> list[str]:
    variables = dict(zip(fit.frame.design.terms, fit.frame.design.term_variables, strict=True))
    return [other for other in variables if variables[term] < variables[other]]


def draw_line(panel: Panel, x: Floats, y: Floats, **style: Any) -> None:
    """The straight line on which the points lie, in steps, since a log axis would curve it."""
    ends = [x.argmin(), x.argmax()]
    grid = curve_grid(*x[ends])
    panel.line(grid, np.interp(grid, x[ends], y[ends]), "fit", **style)

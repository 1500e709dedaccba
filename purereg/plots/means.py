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
from dataclasses import dataclass
from typing import Any

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.data.factors import spell
from purereg.diagnostics.covariates import Covariate, covariate
from purereg.errors import PureregError, check_probability, quiet
from purereg.fits.fit import Fit, check_fit
from purereg.fits.wald import has_standard_errors
from purereg.formula import Input
from purereg.inference.grid import Grid, inputs_of, reference_grid, usual_values
from purereg.plots import axis
from purereg.plots.boxes import jitter
from purereg.plots.lines import curve_grid
from purereg.plots.naming import unquoted
from purereg.plots.panel import INK, SHADE, Axes, Panel, group_styles
from purereg.printing import listing

FEW_VALUES = 6  # a numeric `by` with no more values than this gets a curve for each
MOST_GROUPS, MOST_IN_LEGEND = 100, 30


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


def draw_curves(panel: Panel, found: "Effects", curves: Floats, y: Floats) -> list[Any]:
    """A curve in its band for each group, only as far as that group's data go."""
    data_x, count, handles = found.against.numbers(), len(found.groups.names), []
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
        handles.append((band, line, panel.marker(style))[int(np.isnan(lower).all()) :])
    return handles


def draw_means(panel: Panel, found: "Effects", curves: Floats, y: Floats) -> list[Any]:
    """At each level a dot with its interval, and the groups side by side."""
    factor, count, handles = found.against.factor(), len(found.groups.names), []
    axis.levels(panel, factor.levels)
    width = min(0.7 / count, 0.4)  # of one group's strip
    spread = 0.35 * width * jitter(factor.codes * count + found.groups.codes)
    for k, style in enumerate(group_styles(count)):
        own, shift = found.groups.codes == k, (k - (count - 1) / 2) * width
        panel.points((factor.codes + spread + shift)[own], y[own], style=style, of=len(y))
        x, (estimate, lower, upper) = found.x + shift, curves[:, k]
        colour = style.colour if count > 1 else INK
        panel.ax.vlines(x, lower, upper, color=colour, lw=2, zorder=3, gid="band")
        dots = {"marker": style.marker, "ms": 7 if len(x) * count <= 30 else 4, "mec": "white"}
        joined = {"ls": style.dashes if count > 1 else "none", "lw": 1}  # to show an interaction
        handles.append(panel.line(x, estimate, "fit", color=colour, **dots, **joined))
    return handles


@dataclass(frozen=True, eq=False)
class Effects:
    """Where the curves are evaluated, and which of them each row of the data goes with.

    The grid has a cell for each x in each group, with x running fastest.
    """

    against: Covariate
    x: Floats
    grid: Grid
    groups: "Groups"

    @classmethod
    def of(cls, fit: Fit, against: str, by: str | None, at: Mapping[str, Any]) -> "Effects":
        name, inputs = input_behind(fit, against, "against"), fit.frame.inputs
        names = [name] if by is None else [name, input_behind(fit, by, "by")]
        if not isinstance(at, Mapping):
            raise PureregError("at must map columns to their values, as in at={'age': 12}")
        if name in names[1:] or name in at:
            raise PureregError(f"{name} is along the axis, so it cannot be in by or at as well")
        values = dict(at)
        groups = Groups(np.zeros(fit.nobs, np.intp), [""], exact=True)
        for other in names[1:]:
            values[other], groups = split(inputs[other], other, at.get(other))

        levels = usual_values(inputs[name])  # as in `means`, two numbers count as levels too
        if inputs[name].is_factor or len(levels) == 2:
            along = covariate(fit, name, groups=True)
            values[name], x = levels, np.arange(len(levels), dtype=np.float64)
        else:
            along = covariate(fit, name)
            values[name], x = numeric_grid(along, groups.codes)
        grid = reference_grid(fit, names, at=values)
        if unquoted(against) != name and against in fit.names and not along.n_levels:
            along, x = covariate(fit, against), grid.L[: len(x), fit.names.index(against)]
        return cls(along, x, grid, groups)

    def estimates(self, fit: Fit, level: float) -> tuple[Floats, Floats]:
        """The mean in each cell, and a row of its interval's ends; NaN if there is none."""
        if has_standard_errors(fit):
            means = self.grid.means(fit)
            return means.estimate, means.interval(level)
        estimate = fit.centred_coef.at(self.grid.L) + self.grid.offset
        estimate[~fit.estimable(self.grid.L)] = np.nan
        return estimate, np.full((len(estimate), 2), np.nan)


def input_behind(fit: Fit, text: str, option: str) -> str:
    """The column that a name stands for: itself, or the one of which a variable is made."""
    variables = fit.frame.design.expanded.variables
    columns = [name for name in fit.frame.inputs if name in inputs_of(variables.values())]
    if isinstance(text, str):
        behind = inputs_of([variables[text]]) if text in variables else {text}
        if len(found := [name for name in columns if name in behind]) == 1:
            if np.ndim(fit.frame.inputs[found[0]].values) == 2:
                raise PureregError(f"{option} must be one column, and {text} is a matrix")
            return found[0]
    known = f"one of {listing(columns)}" if columns else "a predictor, and the model has none"
    raise PureregError(f"{option} must name {known}, not {text!r}")


def numeric_grid(column: Covariate, groups: Ints) -> tuple[Any, Floats]:
    """Values along a column, with each group's ends among them: for the model, and as drawn."""
    data = column.numbers()
    ends = np.full((2, groups.max() + 2), np.nan)  # the last is for the rows of no group
    np.fmin.at(ends[0], groups, data)
    np.fmax.at(ends[1], groups, data)
    x = np.union1d(curve_grid(np.nanmin(data), np.nanmax(data)), ends[~np.isnan(ends)])
    return column.as_data(x), x


@dataclass(frozen=True, eq=False)
class Groups:
    """Each row's curve, or -1 for none. Unless they are `exact`, that is only the nearest one."""

    codes: Ints
    names: list[str]
    exact: bool


def split(column: Input, name: str, given: Any) -> tuple[Any, Groups]:
    """The values of `by` that get a curve, and the rows that go with each."""
    if column.is_factor:
        values = column.reference if given is None else np.ravel(given)
        place = {level: k for k, level in enumerate(spell(values))}
        codes = np.array([*(place.get(level, -1) for level in column.levels), -1], np.intp)
        groups = Groups(codes[column.groups.codes], spell(values), exact=True)
    else:
        data = np.asarray(column.values)
        values = np.unique(data if given is None else np.asarray(given, data.dtype))
        if given is None and len(values) > FEW_VALUES:
            values = np.sort(data)[(np.array([0.1, 0.5, 0.9]) * len(data)).astype(np.intp)]
            values = np.unique(values if data.dtype.kind == "M" else rounded(values))
        codes = np.searchsorted(values[:-1] + np.diff(values) / 2, data)
        groups = Groups(codes, spell(values), exact=np.array_equal(values[codes], data))
    if len(values) > MOST_GROUPS:
        raise PureregError(f"{name} has {len(values):,} levels; choose up to {MOST_GROUPS} in at=")
    return values, groups


def rounded(values: Floats) -> Floats:
    """Values to about two digits of their range, as a legend should show them."""
    span = np.ptp(values)
    return np.round(values, 1 - int(np.floor(np.log10(span)))) if span else values


def conditions(fit: Fit, grid: Grid) -> list[str]:
    """Where the predictors that the plot does not show are held."""
    held, averaged = [], []
    for name, values in grid.others.items():
        if len(values) > 1:
            averaged.append(name)
        elif values.ndim > 1:
            held.append(f"the means of {name}")
        elif values.dtype.kind == "f":
            held.append(f"{name} = {values[0]:.4g}")
        else:
            if values.dtype.kind == "M":  # a mean of days needs no time of day
                values = values.astype(np.asarray(fit.frame.inputs[name].values).dtype)
            held.append(f"{name} = {spell(values)[0]}")
    parts = (("At", held), ("Averaged over", averaged))
    return [f"{words} {listing(names)}" for words, names in parts if names]

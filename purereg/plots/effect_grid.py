"""Where does `effects` evaluate a fit? Along one predictor, once for each group of another.

A factor is evaluated at its levels, and a number across its range. The groups are a factor's
levels, or a few typical values of a number. The rest is the reference grid of the marginal means.

>>> import purereg as pr
>>> fit = pr.lm("Species ~ Area * Elevation", pr.load("gala"))
>>> Effects.of(fit, "Area", "Elevation", at={}).groups.names
['70', '200', '910']
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.data.factors import spell
from purereg.diagnostics.covariates import Covariate, covariate
from purereg.errors import PureregError
from purereg.fits.fit import Fit
from purereg.fits.wald import has_standard_errors
from purereg.formula import Input
from purereg.inference.grid import Grid, inputs_of, reference_grid, usual_values
from purereg.plots.lines import curve_grid
from purereg.plots.naming import unquoted
from purereg.printing import listing

FEW_VALUES = 6  # a numeric `by` with no more values than this gets a curve for each
MOST_GROUPS = 100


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


def enters_as_log(fit: Fit, name: str) -> bool:
    """Whether the model uses a column, but only through logarithms."""
    nodes = [
        node for node in fit.frame.design.expanded.variables.values() if name in inputs_of([node])
    ]
    return bool(nodes) and all(
        node.kind == "call" and node.value.startswith("log") for node in nodes
    )

"""What is each group's mean with all else held equal, and which groups differ?

A marginal mean is a linear combination of the coefficients (grid.py), and so is the difference of
two. Both go to `fit.combine`, and the differences are then adjusted for their number
(multiplicity.py).

If the model is one of log y, a mean goes back to a median of y and a difference to a ratio of
medians. The ends of an interval go back in the same way, so the interval is as exact as it was.

Searle, Speed and Milliken (1980), Amer. Statistician 34, 216.

>>> import purereg as pr
>>> fit = pr.lm("y ~ g", {"y": [1, 3, 2, 4, 8, 10], "g": list("aabbcc")})
>>> means(fit, "g")["estimate"].round(9)
array([2., 3., 9.])
>>> differences = pairs(fit, "g")
>>> differences.labels.tolist(), differences["p_value"].round(3)
(['a - b', 'a - c', 'b - c'], array([0.777, 0.032, 0.048]))
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import astuple, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from purereg.arrays import Floats, Ints, row_blocks
from purereg.data import Table
from purereg.data.factors import spell
from purereg.data.spelling import ticked
from purereg.errors import PureregError, check_choice, check_probability, quiet
from purereg.fits.combinations import Combinations
from purereg.fits.fit import Fit
from purereg.fits.wald import WaldFit
from purereg.formula.response import Scale
from purereg.inference.checks import explain_unknown, wald_fit
from purereg.inference.grid import Grid, inputs_of, reference_grid
from purereg.inference.multiplicity import ADJUSTMENTS, adjusted
from purereg.printing import Text, listing, paragraph
from purereg.progress import with_progress

MAX_PAIRS = 2_000_000  # those of 2,000 means
BLOCK_CELLS = 2**18  # of the differences' rows at a time: 2 MB


@quiet
def means(
    fit: Fit,
    term: str | Sequence[str],
    *,
    by: str | Sequence[str] | None = None,
    at: Mapping[str, Any] | None = None,
    slope: str | None = None,
    level: float = 0.95,
    scale: str = "model",
) -> Table:
    """The fitted mean of each group with all else held equal, as R's `emmeans` computes it.

    term    a column, or several as "a:b" or a list; the first runs fastest
    by      further columns, within whose levels the means are given
    at      values for some columns, such as {"age": [8, 14]}. Other factors are averaged with
            equal weights, and other numbers are at their means.
    slope   a numeric column: give the slope along it in each group, as `emtrends` does
    scale   "response" undoes a log, root or power of the response, which gives medians

    The Table has those columns, and then the columns of `coef_table`.
    """
    fit = wald_fit(fit, "means")
    terms, within = input_names(fit, term), input_names(fit, by)
    grid, back = prepare(fit, terms, within, at, slope, scale)
    found = grid.means(fit)
    labels = conditional(cell_labels(grid, terms), cell_labels(grid, within))
    what = f"Slopes along {slope}" if slope else "Medians" if back.is_median else "Means"
    title = describe(f"{what} of {back.name} by {':'.join(terms)}", grid, within)
    if back.steps:
        title.append(f"Tests are of {fit.frame.design.response} = 0.")
    title.append(explain_unknown(fit, found, labels))
    columns = statistics(found, found.p_value, found.interval(level), back)
    return assemble(grid.cells, columns, labels, title)


@quiet
def pairs(
    fit: Fit,
    term: str | Sequence[str],
    *,
    by: str | Sequence[str] | None = None,
    at: Mapping[str, Any] | None = None,
    slope: str | None = None,
    adjust: str = "tukey",
    level: float = 0.95,
    scale: str = "model",
) -> Table:
    """The differences of `means`, each earlier one minus each later, as in R's `emmeans`.

    adjust   "tukey", "holm", "bonferroni" or "none": how p-values and intervals allow for the
             number of pairs within each level of `by`. Holm's intervals are Bonferroni's.
    scale    "response" gives ratios of medians if the response is a logarithm, and else
             differences of medians, by the delta method

    The other options are those of `means`. The Table has the columns `by`, and then those of
    `coef_table`.
    """
    fit = wald_fit(fit, "pairs")
    check_choice("adjust", adjust, ADJUSTMENTS)
    check_probability("level", level)
    terms, within = input_names(fit, term), input_names(fit, by)
    grid, back = prepare(fit, terms, within, at, slope, scale)
    what = f"slopes along {slope}" if slope else "medians" if back.is_median else "means"
    what = f"{'Ratios' if back.is_log else 'Differences'} of {what} of {back.name}"
    if back.steps and not back.is_log:
        grid, back = linearised(fit, grid, back), fit.on_scale("model")

    k = math.prod(grid.shape[: len(terms)])
    first, second = every_pair(k, len(grid.L) // k, terms)
    found = differences(fit, grid, first, second)
    p_value, ends = adjusted(found, k, adjust, level)

    names = [f"({n})" if re.search("[-+*/]", n) else n for n in cell_labels(grid, terms)]
    sign, families = " / " if back.is_log else " - ", cell_labels(grid, within)
    compared = [names[i] + sign + names[j] for i, j in zip(first, second, strict=True)]
    labels = conditional(compared, [families[i] for i in first] if within else [])
    title = describe(f"{what} by {':'.join(terms)}", grid, within)
    if k > 2:
        title.append(ADJUSTMENTS[adjust].format(k=k, m=k * (k - 1) // 2))
    title.append(explain_unknown(fit, found, labels))
    cells = {name: grid.cells[name][first] for name in within}
    return assemble(cells, statistics(found, p_value, ends, back), labels, title)


def prepare(
    fit: Fit, terms: list[str], within: list[str], at: Any, slope: str | None, scale: str
) -> tuple[Grid, Scale]:
    """The grid and the scale that the options ask for."""
    if not terms:
        raise PureregError("name the column whose groups you want, as in means(fit, 'treatment')")
    names = terms + within
    for name in names:
        if names.count(name) > 1:
            raise PureregError(f"{ticked(name)} is named twice in term and by")
    back = fit.on_scale(scale)
    if slope is not None and back.steps:
        raise PureregError(f"a slope is one of {fit.frame.design.response}; use scale='model'")
    grid, design = reference_grid(fit, names, at=at, slope=slope), fit.frame.design
    at_mean = {name for name, k in zip(names, grid.shape, strict=True) if k == 1} - set(at or ())
    for text, node in design.expanded.variables.items() if at_mean else ():
        if design.levels(text) and inputs_of([node]) & at_mean:  # only the mean's band would show
            raise PureregError(f"give at= a value in each band of {text} that you want")
    return grid, back


def input_names(fit: Fit, given: Any) -> list[str]:
    """The columns in "a", "a:b", "a * b" or a list. A factor may be named as in the formula."""
    if not isinstance(given, str | list | tuple | None):
        raise PureregError(f"term and by take columns' names, not a {type(given).__name__}")
    if not isinstance(given, str):
        return [name for each in given or () for name in input_names(fit, each)]
    inputs, variables = fit.frame.inputs, fit.frame.design.expanded.variables
    if given in inputs:
        return [given]
    if given in variables:
        name, *others = inputs_of([variables[given]])
        if others or not (inputs[name].is_factor or variables[given].kind == "name"):
            raise PureregError(f"name the columns behind {given}, and give their values with at=")
        return [name]
    parts = [part.strip() for part in re.findall(r"(?:`[^`]*`|\([^)]*\)|[^:*])+", given)]
    return input_names(fit, parts) if len(parts) > 1 else [given]


def every_pair(k: int, families: int, terms: list[str]) -> tuple[Ints, Ints]:
    """The cells i < j of each family of k, with j running fastest."""
    term, count = ticked(":".join(terms)), families * k * (k - 1) // 2
    if k < 2:
        raise PureregError(f"{term} has one value on the grid; give two or more with at=")
    if count > MAX_PAIRS:
        raise PureregError(f"{term} gives {count:,} pairs; the limit is {MAX_PAIRS:,}")
    first, second = np.triu_indices(k, 1)
    starts = k * np.arange(families)[:, None]
    return (starts + first).ravel(), (starts + second).ravel()


def differences(fit: WaldFit, grid: Grid, first: Ints, second: Ints) -> Combinations:
    """Cells `first` minus cells `second`. A difference may be estimable where neither mean is."""
    blocks = row_blocks(len(first), 1 + BLOCK_CELLS // grid.L.shape[1])
    parts = [
        astuple(fit.combine(grid.L[first[some]] - grid.L[second[some]]))
        for some in with_progress(blocks, "pairs")
    ]
    estimate, std_error, df = np.concatenate(parts, axis=1)
    return Combinations(estimate + (grid.offset[first] - grid.offset[second]), std_error, df)


def linearised(fit: WaldFit, grid: Grid, back: Scale) -> Grid:
    """The delta method: the tangent, as a function of β, to each mean taken back to the scale."""
    fitted = fit.combine(grid.L).estimate
    value, derivative = back.undo_with_slope(fitted + grid.offset)
    return replace(grid, L=grid.L * derivative[:, None], offset=value - derivative * fitted)


def statistics(
    found: Combinations, p_value: Floats, ends: Floats, back: Scale
) -> dict[str, Floats]:
    """The columns of `coef_table`, on a scale. The tests stay those of the model's scale."""
    estimate, derivative = back.undo_with_slope(found.estimate)
    lower, upper = back.undo_interval(ends).T
    columns = {"estimate": estimate, "std_error": found.std_error * np.abs(derivative)}
    columns |= {"df": found.df, "t_value": found.t_value, "p_value": p_value}
    return columns | {"lower": lower, "upper": upper}


def cell_labels(grid: Grid, names: list[str]) -> list[str]:
    """For each cell, its values of some inputs: "A low"."""
    return list(map(" ".join, zip(*(spelled(grid.cells[name]) for name in names), strict=True)))


def spelled(values: NDArray[Any]) -> list[str]:
    """Values as text. A fraction is cut to five digits, unless that makes two of them alike."""
    full = spell(values)
    if values.dtype.kind != "f":
        return full
    short = [format(x, ".5g" if abs(x) < 1e4 else ".0f") for x in values.tolist()]
    return short if len(set(short)) == len(set(full)) else full


def conditional(labels: list[str], within: list[str]) -> list[str]:
    """Labels as "A - B | low", if there are levels to be within."""
    return [f"{a} | {b}" for a, b in zip(labels, within, strict=True)] if within else labels


def describe(heading: str, grid: Grid, within: list[str]) -> list[str]:
    """The first lines of a title."""
    heading += f", within {':'.join(within)}" if within else ""
    averaged, held = [], []
    for name, values in grid.others.items():
        if len(values) > 1:
            averaged.append(name)
        else:
            held.append(f"{name} = {spelled(values)[0]}" if values.ndim == 1 else f"mean {name}")
    heading += f", averaged over {listing(averaged)}" if averaged else ""
    heading += f", at {listing(held)}" if held else ""
    return paragraph(f"{heading}.")


def assemble(
    cells: Mapping[str, Any], columns: dict[str, Floats], labels: list[str], title: list[str]
) -> Table:
    """The Table. An input that is called "df" or "lower" gives way to the statistic."""
    named = {name + "_" * (name in columns): values for name, values in cells.items()}
    return GroupTable(named | columns, labels=labels, title="\n".join(filter(None, title)))


class GroupTable(Table):
    """A Table whose first columns repeat its labels, for programs. People are shown the rest."""

    def shown(self) -> Table:
        return self[list(self.columns[self.columns.index("estimate") :])]

    def __repr__(self) -> str:
        return repr(self.shown())

    def _repr_html_(self) -> str:
        return self.shown()._repr_html_()

    def to_markdown(self, *, labels: str | None = None) -> Text:
        return self.shown().to_markdown(labels=labels)

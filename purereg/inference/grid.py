"""Which combination of the coefficients is "the mean of group A", in a model with other terms?

Lay out a reference grid: every combination of the factors' levels, with each covariate at its
mean. Each cell of the grid has a row of the design matrix. A marginal mean is the prediction at the
plain average of the rows of its cells, so a large group counts for no more than a small one.

Twenty factors make a grid of millions of cells, but we never form it. A term's columns depend on
only a few inputs, so their average over the whole grid is that over the grid of those few.

Searle, Speed and Milliken (1980), Amer. Statistician 34, 216.

>>> import purereg as pr
>>> data = {"y": [1, 3, 4, 8, 9], "a": list("ppqqq"), "b": list("uvuvv"), "x": [1, 2, 3, 4, 6]}
>>> fit = pr.lm("y ~ a + b + x", data)
>>> fit.names, reference_grid(fit, ["a"]).L.tolist()
(['(Intercept)', 'aq', 'bv', 'x'], [[1.0, 0.0, 0.5, 3.2], [1.0, 1.0, 0.5, 3.2]])
"""

import itertools
import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from purereg.arrays import Floats, Ints
from purereg.data import Factor
from purereg.data.containers import unwrap
from purereg.data.factors import is_missing, spell
from purereg.data.spelling import suggest, ticked
from purereg.errors import PureregError, quiet
from purereg.fits.combinations import Combinations
from purereg.fits.fit import Fit
from purereg.fits.wald import WaldFit
from purereg.formula import Frame
from purereg.formula.inputs import Input
from purereg.formula.limits import MAX_CELLS
from purereg.formula.nodes import Node
from purereg.inference.nesting import Nest, find_nests
from purereg.printing import listing

Columns: TypeAlias = dict[str, NDArray[Any]]

# Of an input's range. A central difference errs by its square, and by ε over it: both about 1e-10.
DIFFERENCE_STEP = 1e-5


@quiet
def reference_grid(
    fit: Fit, names: Sequence[str], *, at: Mapping[str, Any] | None = None, slope: str | None = None
) -> "Grid":
    """A row for each combination of the inputs `names`, averaged over all the other inputs.

    `at` gives some inputs values of their own. With `slope`, the rows are derivatives along it.
    """
    frame, p = fit.frame, len(fit.names)
    axes = reference_values(frame, names, {} if at is None else at)
    nests = find_nests(fit, axes)
    blocks = independent_blocks(frame, axes, nests, names)
    check_size([*blocks, names], axes, p)
    points = stacked_grids(blocks, axes)
    rows = design_rows(frame, points) if slope is None else slope_rows(frame, points, slope)

    wanted, shape = every_cell(names, axes), [len(axes[name]) for name in names]
    L, start = np.empty((count_cells(names, axes), p + 1)), 0
    for block, columns in blocks.items():
        end = start + count_cells(block, axes)
        L[:, columns] = average(rows[start:end, columns], block, axes, nests, wanted)
        start = end

    cells = {name: axes[name][wanted[name]] for name in names}
    rest = {name: values for name, values in axes.items() if name not in wanted}
    return Grid(cells, shape, L[:, :p], L[:, p], rest)


@dataclass(frozen=True, eq=False)
class Grid:
    """The combinations L @ β + offset, one for each cell."""

    cells: Columns  # the first input runs fastest
    shape: list[int]  # how many values each takes
    L: Floats
    offset: Floats
    others: Columns  # the values of the other inputs, over which each row is a mean

    def means(self, fit: WaldFit) -> Combinations:
        """Their estimates, which are NaN where the data cannot determine them."""
        found = fit.combine(self.L)
        return replace(found, estimate=found.estimate + self.offset)


def average(
    rows: Floats, block: Sequence[str], axes: Columns, nests: list[Nest], wanted: Mapping[str, Ints]
) -> Floats:
    """From the rows of one block's grid, those of the wanted cells."""
    weights: Floats = np.ones(len(rows))
    for nest in nests:
        if nest.inner in block:
            weights *= nest.weights(every_cell(block, axes))
    # Give each input an axis, average along those not wanted, and look up each wanted cell.
    shape = [*(len(axes[name]) for name in block), -1]
    rows, weights = rows.reshape(shape, order="F"), weights.reshape(shape, order="F")
    others = tuple(axis for axis, name in enumerate(block) if name not in wanted)
    margin: Floats = (rows * weights).sum(axis=others) / weights.sum(axis=others)
    return margin[tuple(wanted[name] for name in block if name in wanted)]


def reference_values(frame: Frame, names: Sequence[str], at: Mapping[str, Any]) -> Columns:
    """The values that each input of the predictors and offsets takes on the grid."""
    expanded = frame.design.expanded
    used = inputs_of([*expanded.variables.values(), *expanded.offsets])
    inputs = {name: column for name, column in frame.inputs.items() if name in used}
    if not isinstance(at, Mapping):
        raise PureregError("at must map columns to their values, as in at={'age': [8, 14]}")
    for name in (*names, *at):
        check_predictor(name, inputs)
    axes = {name: usual_values(column) for name, column in inputs.items()}
    for name, given in at.items():
        is_one = not isinstance(given, Factor) and np.ndim(given) < axes[name].ndim
        axes[name] = values = np.asarray(unwrap([given] if is_one else given, name))
        if not values.size or any(map(is_missing, values.ravel().tolist())):
            raise PureregError(f"at needs one or more values of {ticked(name)}, with none missing")
        levels = inputs[name].levels
        for value in spell(values) if levels else ():
            if value not in levels:
                raise PureregError(f"{ticked(name)} has no level {value!r}, only {listing(levels)}")
    for name in names:
        if axes[name].ndim > 1:
            raise PureregError(f"{ticked(name)} is a matrix, so it cannot label the rows")
    return axes


def check_predictor(name: str, known: Collection[str]) -> None:
    if name not in known:
        raise PureregError(f"the model has no predictor {ticked(name)}; {suggest(name, known)}")


def usual_values(column: Input) -> NDArray[Any]:
    """Its levels, or its mean. As in emmeans, a number with two values is a factor in disguise."""
    values = column.values
    if isinstance(values, np.ndarray) and values.ndim == 1 and not column.is_factor:
        few = np.unique(values[:20])  # a look at some rows rules out most columns
        if len(few) <= 2 and len(both := np.unique(values)) == 2:
            return both
    return column.reference


def inputs_of(nodes: Iterable[Node]) -> set[str]:
    """The columns of the table that some expressions read."""
    return {name.value for node in nodes for name in node.names()}


def independent_blocks(
    frame: Frame, axes: Columns, nests: list[Nest], names: Sequence[str]
) -> dict[tuple[str, ...], list[int]]:
    """Sets of inputs that vary together, each with the columns of [X, offset] that it sets."""
    design, varying = frame.design, {name for name, values in axes.items() if len(values) > 1}
    terms = [[design.expanded.variables[name] for name in term] for term in design.term_variables]
    needs = [inputs_of(nodes) & varying for nodes in ((), *terms, design.expanded.offsets)]
    for need, nest in itertools.product(needs, nests):
        if nest.inner in need or (nest.inner in names and need & nest.outer.keys()):
            need.update([nest.inner], nest.outer)
    columns: dict[frozenset[str], list[int]] = {}
    for j, k in enumerate([*design.assign.tolist(), -1]):
        columns.setdefault(frozenset(needs[k]), []).append(j)

    blocks: dict[frozenset[str], list[int]] = {}
    for own in sorted(columns, key=len, reverse=True):  # the grid of a:b will do for a and for b
        blocks.setdefault(next(filter(own.issubset, blocks), own), []).extend(columns[own])
    return {tuple(sorted(block)): found for block, found in blocks.items()}


def count_cells(names: Sequence[str], axes: Columns) -> int:
    return math.prod(len(axes[name]) for name in names)


def every_cell(names: Sequence[str], axes: Columns) -> dict[str, Ints]:
    """For each input, its place along its axis in every cell of a grid. The first is fastest."""
    places = np.indices([len(axes[name]) for name in names])
    return {name: own.ravel(order="F") for name, own in zip(names, places, strict=True)}


def stacked_grids(blocks: Collection[Sequence[str]], axes: Columns) -> Columns:
    """One table of each block's grid in turn. An input outside the block has its first value."""
    sizes = [count_cells(block, axes) for block in blocks]
    places, start = {name: np.zeros(sum(sizes), dtype=np.intp) for name in axes}, 0
    for block, size in zip(blocks, sizes, strict=True):
        for name, own in every_cell(block, axes).items():
            places[name][start : start + size] = own
        start += size
    # Even with no inputs, the table needs its one row.
    return {name: values[places[name]] for name, values in axes.items()} or {"": np.zeros(1)}


def design_rows(frame: Frame, points: Columns) -> Floats:
    """[X, offset] at some points."""
    X, offset = frame.design.matrix(points)
    if np.isnan(X).any():  # `matrix` has warned of the term
        raise PureregError("a term is undefined on the grid; choose other values with at=")
    return np.column_stack([X, np.zeros(len(X)) if offset is None else offset])


def slope_rows(frame: Frame, points: Columns, slope: str) -> Floats:
    """The derivative of [X, offset] along a numeric input, or along a term such as log(x)."""
    if not isinstance(slope, str):
        raise PureregError(f"slope must be the name of one numeric column, not {slope!r}")
    design = frame.design
    is_term = slope in design.numeric_terms and slope in design.expanded.variables
    name, *others = inputs_of([design.expanded.variables[slope]]) if is_term else [slope]
    check_predictor(name, points)
    x, column = points[name], frame.inputs[name]
    if others or column.is_factor or x.ndim > 1 or (x.dtype.kind == "M" and not is_term):
        raise PureregError(f"slope must be one numeric column, which {ticked(slope)} is not")

    low, high = column.range
    if x.dtype.kind == "M":
        step = (high - low).astype("m8[us]") * DIFFERENCE_STEP
    else:  # a positive input may be inside a logarithm, whose scale is its distance from 0
        reach = np.where((low > 0) & (x > 0), x, np.inf)
        step = np.minimum(high - low, reach) * DIFFERENCE_STEP
    below, above = x - step, x + step
    rise = design_rows(frame, points | {name: above}) - design_rows(frame, points | {name: below})
    run = rise[:, design.names.index(slope)] if is_term else above - below
    return rise / run[:, None]


def check_size(blocks: Iterable[Sequence[str]], axes: Columns, p: int) -> None:
    """Refuse grids whose design matrix would be past the limit on any other."""
    sizes = {tuple(block): count_cells(block, axes) for block in blocks}
    if sum(sizes.values()) * p > MAX_CELLS:
        largest = max(sizes, key=sizes.__getitem__)
        raise PureregError(
            f"the grid of {', '.join(largest)} has {sizes[largest]:,} cells, which with {p:,} "
            f"coefficients is past the limit of {MAX_CELLS:,} numbers; fix some inputs with at="
        )

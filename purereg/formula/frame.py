"""Which numbers does a fitter get from a formula and a table?

The response y, the design matrix X, and any offset and weights, in the rows that can be
used: those with nothing missing and a weight above zero. Levels that are left with no
row are then dropped. Everything is finite, and nothing shares the caller's memory.

>>> data = {"y": [1, None, 4, 8], "x": [1, 2, 3, 4], "f": ["a", "b", "c", "a"]}
>>> frame = model_frame("log2(y) ~ x + f", data, weights="1/x")
>>> frame.design.names, frame.rows.tolist(), frame.y
(('(Intercept)', 'x', 'fc'), [0, 2, 3], array([0., 2., 3.]))
>>> frame.X
array([[1., 1., 0.],
       [1., 3., 1.],
       [1., 4., 0.]])
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from purereg.arrays import Floats, Ints, take_rows
from purereg.data import Column, Factor, RowLabels, Source
from purereg.data.columns import doubt_dates
from purereg.data.spelling import ticked
from purereg.errors import PureregError, quiet, warn
from purereg.formula.design import (
    Design,
    evaluate_offset,
    evaluate_variables,
    lay_out,
    offset_node,
)
from purereg.formula.expressions import evaluate, evaluate_variable
from purereg.formula.inputs import Input, grouped_names, input_names
from purereg.formula.nodes import Node
from purereg.formula.scope import Scope
from purereg.formula.terms import Formula, read_formula
from purereg.formula.values import (
    describe,
    doubtful,
    drop_unused,
    equal,
    missing,
    surely_finite,
    take,
    to_numbers,
)
from purereg.formula.weights import check_weights, read_numbers, read_weights


@dataclass(frozen=True, eq=False)
class Frame:
    """A model's numbers, in the rows used.

    design         the columns' names and terms, and the way to code new data
    X              (n, p), each column contiguous, the intercept first
    y              the response, with the offset not subtracted
    offset         the sum of the offsets, or None
    weights        positive, or None; `weights_text` is their expression, if they had one
    rows           the 0-based positions of these rows in the data
    row_labels     the labels of all of the data's rows
    n_missing      rows left out for a missing value; `n_zero_weight`, the others left out
    extras         further columns that the fitter asked for
    raw            the table's columns behind the predictors, where X does not hold them
    origin         the table itself, which is not copied, and its number of rows
    """

    design: Design
    X: Floats
    y: Floats
    offset: Floats | None
    weights: Floats | None
    weights_text: str | None
    rows: Ints
    row_labels: RowLabels
    n_missing: int
    n_zero_weight: int
    extras: dict[str, Column]
    raw: dict[str, Column] = field(default_factory=dict, repr=False)
    origin: tuple[Any, int] | None = field(default=None, repr=False)

    @cached_property
    def inputs(self) -> dict[str, Input]:
        """The columns of the table that the predictors, offsets and weights are made from."""
        design, inputs = self.design, {}
        grouped = grouped_names(design.expanded.variables.values())
        for name in input_names(design.expanded, self.weights_text, design._memory):
            if design.holds(name):
                values: Column = self.X[:, design.columns_of(design.expanded.alone[name])]
            elif name in self.raw:
                values = self.raw[name]
            else:
                raise PureregError(f"this fit was stored without {ticked(name)}; fit it again")
            inputs[name] = Input(values, name in grouped or not isinstance(values, np.ndarray))
        return inputs

    @property
    def table(self) -> Source | None:
        """The table that was fitted, with all of its rows; None if it has changed, or is gone.

        Each use checks it afresh: its length, and in the rows used, the labels, the response and
        the `inputs`. A change to another column or to a row that was left out goes unnoticed.
        """
        return None if self.origin is None or self.why_no_table else Source(self.origin[0])

    @property
    def why_no_table(self) -> str:
        """The reason that `table` is None, as a clause; else empty."""
        if self.origin is None:
            return "a stored fit does not keep its table"
        try:
            change = self._change(Source(self.origin[0]), self.origin[1])
        except PureregError as error:
            change = str(error).partition("\n")[0]
        return change and f"the table has changed since the fit: {change}"

    @quiet
    def _change(self, source: Source, n_rows: int) -> str:
        scope, response = Scope(source, self.design._memory), self.design.expanded.response
        y = to_numbers(evaluate(response, scope), response, matrix=True)
        if len(y) != n_rows:
            return f"it has {len(y):,} rows, and had {n_rows:,}"
        if not equal(y.ravel()[self.rows], self.y):
            return f"the response {response.text} differs"
        for name, column in self.inputs.items():
            read = source.factor if isinstance(column.values, Factor) else source.column
            if not equal(take(read(name), self.rows), column.values):
                return f"column {ticked(name)} differs"
        return "" if source.labels.match(self.row_labels) else "its row labels differ"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"origin": None}  # a pickle would copy columns that were never used

    def take(self, rows: Ints) -> "Frame":
        """Some of these rows, in any order and with any repeats."""
        offset, weights = (None if v is None else v[rows] for v in (self.offset, self.weights))
        return replace(
            self,
            X=take_rows(self.X, rows),
            y=self.y[rows],
            offset=offset,
            weights=weights,
            rows=self.rows[rows],
            extras={name: take(column, rows) for name, column in self.extras.items()},
            raw={name: take(column, rows) for name, column in self.raw.items()},
        )


@quiet
def model_frame(
    formula: str,
    data: Any,
    *,
    weights: Any = None,
    extras: Mapping[str, Column | str] | None = None,
) -> Frame:
    """Evaluate a formula on a table.

    `weights` is a vector, or an expression such as "1/sd^2". `extras` are full-length
    columns, such as a time, or expressions for numbers. They are cut to the same rows, and their
    gaps drop rows too.
    """
    if not isinstance(formula, str):
        raise PureregError(f"the formula must be text, as in 'y ~ x', not {type(formula).__name__}")
    source = data if isinstance(data, Source) else Source(data)
    scope = Scope(source, {})
    expanded = read_formula(formula, source.names)
    y = _response(expanded.response, scope)
    values = evaluate_variables(expanded, scope)
    _check_slips(expanded, values, scope)
    offset = evaluate_offset(expanded, scope)
    w = None if weights is None else read_weights(weights, scope)
    further = {
        name: read_numbers(given, scope) if isinstance(given, str) else given
        for name, given in (extras or {}).items()
    }

    columns: list[tuple[Node | str, Column]] = [(expanded.response, y), *further.items()]
    columns += zip(expanded.variables.values(), values.values(), strict=True)
    if offset is not None:
        columns.append((offset_node(expanded), offset))
    rows, n_missing = _usable_rows(columns, w, scope)
    n_zero_weight = len(y) - len(rows) - n_missing

    dropped = len(rows) < len(y)
    y = y[rows] if dropped else y.copy()
    offset = None if offset is None else offset[rows]
    w = None if w is None else w[rows]
    for name, value in values.items():
        if isinstance(value, Factor):
            values[name] = drop_unused(value, rows if dropped else slice(None))
    design = lay_out(formula, expanded, values, len(rows), scope)
    X = design._build(values, rows, scope)
    text = weights if isinstance(weights, str) else None
    kept = {name: take(column, rows) for name, column in further.items()}
    raw = {
        name: take(scope.raw(name), rows)
        for name in input_names(expanded, text, scope.memory)
        if not design.holds(name)
    }
    counts, origin = (n_missing, n_zero_weight), (source.data, source.n_rows)
    return Frame(design, X, y, offset, w, text, rows, source.labels, *counts, kept, raw, origin)


def _response(node: Node, scope: Scope) -> Floats:
    y = evaluate_variable(node, scope)
    if isinstance(y, np.ndarray) and y.shape[1:] == (1,):
        return y[:, 0]
    if isinstance(y, Factor) or (isinstance(y, np.ndarray) and y.ndim == 2):
        # R would fit a factor's codes.
        raise node.error(f"the response {node.text} must be numeric, but it is {describe(y)}")
    return to_numbers(y, node)


def _check_slips(formula: Formula, values: Mapping[str, Floats | Factor], scope: Scope) -> None:
    """Catch what R would fit without a word, but was surely meant otherwise."""
    for variable, value in values.items():
        if isinstance(value, Factor) and value.levels:
            node = formula.variables[variable]
            if node.kind == "name" and scope.source.is_text(node.value):
                doubt_dates(value.levels, node.value)
    # In `. - w`, w must exist. It is not read, so its gaps drop no row, as they do in R.
    for node in formula.removed:
        for name in node.names():
            if scope.lacks(name.value):
                scope.lookup(name)
    for variable, node in formula.powers:
        if isinstance(values.get(variable), np.ndarray):
            base = node.args[0].text
            warn(f"in a formula, {node.text} is just {base}; for the power, write I({node.text})")
            break


def _usable_rows(
    columns: list[tuple[Node | str, Column]], w: Floats | None, scope: Scope
) -> tuple[Ints, int]:
    """The rows to fit, and how many others lack a value. As in R, only these must be finite."""
    n = scope.source.n_rows
    if n == 0:
        raise PureregError("the data has no rows")
    for name, column in columns:
        if len(column) != n:
            raise PureregError(f"{name} has {len(column)} values, but the data has {n} rows")
    suspects = [columns[j] for j in doubtful([column for _, column in columns], n)]
    if not suspects and (w is None or (surely_finite(w) and w.min() > 0)):
        return np.arange(n), 0

    complete = np.ones(n, dtype=bool)
    for name, column in suspects if w is None else [*suspects, ("the weight", w)]:
        absent = missing(column)
        complete &= ~absent
        if not complete.any():
            where = "every row" if absent.all() else "every row that has the other variables"
            label = name if isinstance(name, str) else name.text
            raise PureregError(f"no row is complete: {label} is missing in {where}")
    used = complete
    if w is not None:
        check_weights(w, complete, scope)
        used = complete & (w > 0)
        if not used.any():
            raise PureregError("no row is left: all of the weights are zero")
    for name, column in suspects:
        scope.refuse_infinite(column, name, used)
    return np.flatnonzero(used), n - int(np.count_nonzero(complete))

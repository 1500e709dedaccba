"""How are the weights read, and other numbers that go with a formula but stand outside it?

They are a vector, a column, or an expression in the formula's own language, which remembers
what it needs for new data as the formula does.

>>> evaluate_weights("1/sd^2", Source({"sd": [1, 2]}))
array([1.  , 0.25])
"""

from typing import Any

import numpy as np

from purereg.arrays import Bools, Floats
from purereg.data import Source, to_column
from purereg.errors import PureregError, quiet
from purereg.formula.design import Design
from purereg.formula.expressions import evaluate, warn_if_undefined
from purereg.formula.nodes import quote_name
from purereg.formula.parser import parse
from purereg.formula.scope import Scope
from purereg.formula.values import describe, to_numbers


@quiet
def evaluate_weights(weights: Any, source: Source, *, design: Design | None = None) -> Floats:
    """One weight for each row, from a number, a vector or an expression; NaN if it is missing.

    A negative or infinite weight is an error. Given the `design` of a fit, an expression
    such as "n/mean(n)" keeps the mean that it had there.
    """
    scope = Scope(source, {} if design is None else design._memory)
    w = read_weights(weights, scope)
    check_weights(w, True, scope)
    return w.copy()


@quiet
def evaluate_numbers(text: str, source: Source, *, design: Design | None = None) -> Floats:
    """A column, or an expression, as a number for each row; under a `design`, as in its fit."""
    return read_numbers(text, Scope(source, {} if design is None else design._memory)).copy()


def read_numbers(text: str, scope: Scope) -> Floats:
    """The name of a column, however it is spelled, or else an expression."""
    node = parse(text if scope.lacks(text) else quote_name(text))
    x = to_numbers(evaluate(node, scope), node)
    if not x.ndim:
        return np.full(scope.source.n_rows, x)
    warn_if_undefined(x, node, scope)
    return x


def read_weights(weights: Any, scope: Scope) -> Floats:
    """The weights of all the rows, not yet checked."""
    if isinstance(weights, str):
        return read_numbers(weights, scope)
    n = scope.source.n_rows
    scope.source.check_order(weights, "weights")
    single = isinstance(weights, int | float | np.number)
    column = to_column(np.full(n, weights) if single else weights, "weights")
    if describe(column) not in ("numeric", "logical"):
        raise PureregError(f"the weights must be numeric, but they are {describe(column)}")
    if len(column) != n:
        raise PureregError(f"there are {len(column)} weights, but the data has {n} rows")
    return np.asarray(getattr(column, "values", column))


def check_weights(w: Floats, rows: Bools | bool, scope: Scope) -> None:
    """Refuse a weight that is negative or infinite in one of these rows."""
    for fault, bad in (("infinite", np.isinf(w) & rows), ("negative", (w < 0) & rows)):
        if bad.any():
            raise PureregError(f"the weights are {fault} in {scope.first(bad)}")

"""What is `I(x^2)`, `log(w, base = 10)` or `f == "a"` worth in each row?

Inside a call, the operators have their ordinary meaning, and act on whole columns. The
rules are R's: TRUE counts as 1, and a missing value makes the result missing, unless
it cannot matter (FALSE & NA is FALSE).

>>> from purereg.data import Source
>>> from purereg.formula.parser import parse
>>> scope = Scope(Source({"x": [1, 2, 3], "f": ["a", "b", "a"]}), {})
>>> evaluate(parse('(x - mean(x))^2 * (f == "a")'), scope)
array([1., 0., 1.])
"""

import numpy as np

from purereg.arrays import Floats
from purereg.data import Factor, Logical
from purereg.errors import warn
from purereg.formula.functions import apply
from purereg.formula.limits import MAX_ITEMS
from purereg.formula.nodes import Node
from purereg.formula.scope import BUILT_IN, Scope, constant
from purereg.formula.values import (
    Value,
    describe,
    is_constant,
    logical,
    missing,
    recode,
    surely_finite,
    to_factor,
    to_level,
    to_numbers,
)

ARITHMETIC: dict[str, np.ufunc] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "%%": np.mod,
    "%/%": np.floor_divide,
}
COMPARISONS: dict[str, np.ufunc] = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}


def evaluate_variable(node: Node, scope: Scope) -> Floats | Logical | Factor:
    """A variable of a model: an expression that has a value for each row."""
    if node.kind == "name" and node.value not in BUILT_IN:
        return scope.column(node)
    value = evaluate(node, scope)
    if isinstance(value, str | tuple) or is_constant(value):
        raise node.error(f"{node.text} does not give one value for each row")
    warn_if_undefined(value, node, scope)
    return value


def evaluate(node: Node, scope: Scope) -> Value:
    """The value of any expression."""
    if node.kind == "name":
        return scope.lookup(node)
    if node.kind == "constant":
        return constant(node.value)
    if node.kind == "brackets":
        return evaluate(node.args[0], scope)
    if node.kind == "call":
        return apply(node, scope, evaluate)
    if node.kind == "dot":
        raise node.error("'.' stands for the other columns only among a formula's terms")
    value = evaluate(node.args[0], scope)
    if node.kind == "prefix":
        x = to_numbers(value, node.args[0], matrix=node.value != "!")
        return logical(x == 0, np.isnan(x)) if node.value == "!" else -x if node.value == "-" else x
    if node.value in COMPARISONS and len(node.labels) > 1:
        raise node.error("comparisons cannot be chained; write (a < x) & (x < b)")
    for operator, arg in zip(node.labels, node.args[1:], strict=True):
        value = _operate(operator, value, evaluate(arg, scope), node, arg, scope)
    if {"D", "s"} <= {scope.memory.get(("unit", arg.value)) for arg in node.args}:
        raise node.error(f"{node.text} mixes dates, which count days, with times, in seconds")
    return value


def _operate(operator: str, a: Value, b: Value, chain: Node, right: Node, scope: Scope) -> Value:
    """One step along a chain: `a` is its value so far, and `b` that of the node `right`."""
    left = chain.args[0]
    if operator == "%in%":
        return _is_among(a, b, left, right)
    if operator in COMPARISONS and (isinstance(a, Factor | str) or isinstance(b, Factor | str)):
        return _compare_levels(a, b, chain, scope)
    if operator == "~":
        raise chain.error("'~' comes once in a formula, after the response")
    x = to_numbers(a, left, matrix=operator in ARITHMETIC)
    y = to_numbers(b, right, matrix=operator in ARITHMETIC)
    if operator in ARITHMETIC:
        if x.ndim == y.ndim == 2 and x.shape != y.shape:
            raise chain.error(f"the matrices in {chain.text} differ in their numbers of columns")
        return ARITHMETIC[operator](x.T, y.T).T  # transposed, a column meets a matrix row by row
    if operator == ":":
        return _sequence(x, y, chain)
    unknown = np.isnan(x) | np.isnan(y)
    if operator in COMPARISONS:
        return logical(COMPARISONS[operator](x, y), unknown)
    if operator == "&":
        false = (x == 0) | (y == 0)
        return logical(~false, unknown & ~false)
    true = (np.abs(x) > 0) | (np.abs(y) > 0)
    return logical(true, unknown & ~true)


def _compare_levels(a: Value, b: Value, chain: Node, scope: Scope) -> Logical:
    """Compare text or factors: by name for == and !=, and by rank if the factor is ordered."""
    operator, (left, right) = chain.value, chain.args
    for value, other, node in ((a, b, left), (b, a, right)):
        if isinstance(other, str) and not isinstance(value, Factor | str):
            cause = f"{node.text} is {describe(value)} here, and cannot be compared with text"
            raise chain.error(cause)
    f, g = to_factor(a, left), to_factor(b, right)
    if operator in ("==", "!="):
        levels = tuple(dict.fromkeys(f.levels + g.levels))
    else:
        ranked, node = (f, left) if f.codes.ndim else (g, right)
        ranked = scope.with_fitted_levels(ranked, node, chain)
        if not ranked.ordered:
            raise chain.error(f"{operator} needs an ordered factor, and {node.text} is not one")
        levels = ranked.levels
        for level in (*f.levels, *g.levels):
            if level not in levels:
                raise chain.error(f"{level!r} is not a level of {node.text}")
    truth = COMPARISONS[operator](recode(f, levels), recode(g, levels))
    return logical(truth, missing(f) | missing(g))


def _is_among(a: Value, b: Value, left: Node, right: Node) -> Logical:
    """`a %in% c(...)`. As in R, a missing `a` gives FALSE, unless NA is listed."""
    if not is_constant(b):
        raise right.error("inside a call, %in% takes a list of constants, such as c(1, 2)")
    items = b if isinstance(b, tuple) else (b,)
    numbers = [to_numbers(item, right) for item in items if not isinstance(item, str)]
    if isinstance(a, Factor | str) or len(numbers) < len(items):
        f = to_factor(a, left)
        found, absent = recode(f, [to_level(item) for item in items]) >= 0, missing(f)
    else:
        x = to_numbers(a, left)
        found, absent = np.isin(x, numbers), np.isnan(x)
    return Logical(np.asarray(found | (absent & np.isnan(numbers).any()), dtype=float))


def _sequence(first: Floats, last: Floats, chain: Node) -> tuple[Floats, ...]:
    """`1:3`, as in `levels = 1:3`."""
    if first.ndim or last.ndim or not abs(last - first) < MAX_ITEMS:
        cause = f"inside a call, a:b counts from one number to another, at most {MAX_ITEMS:,} on"
        raise chain.error(f"{cause}; for a product, write a * b")
    return tuple(first + np.sign(last - first) * np.arange(int(abs(last - first)) + 1))


def warn_if_undefined(value: Floats | Logical | Factor, node: Node, scope: Scope) -> None:
    """Tell of rows that an expression such as log(-1) made missing, though the data has them."""
    if surely_finite(value):
        return
    undefined = missing(value)
    for name in node.names():
        for read in (scope.columns, scope.factors):
            if name.value in read:
                undefined = undefined & ~missing(read[name.value])
    if undefined.any():
        warn(f"{node.text} is undefined in {scope.first(undefined)}, and so counts as missing")

"""Which functions may a formula call?

Those in the table at the end, and no others. Most act row by row. Those that look at a
whole column (`mean`, `scale`, `poly`, `factor`) remember what they saw, for prediction.
As in R, they see every row of the data, even one that the fit then leaves out.

>>> from purereg.formula import model_frame
>>> frame = model_frame("y ~ 0 + scale(x)", {"y": [1, 2, 4], "x": [10, 20, 30]})
>>> frame.X.T, frame.design.matrix({"x": [50]})[0]
(array([[-1.,  0.,  1.]]), array([[3.]]))
"""

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from purereg.arrays import Floats
from purereg.data import Factor, Logical, as_factor
from purereg.formula import grouping, intervals
from purereg.formula.bases import exponents, mean, orthogonal_polynomials, root_mean_square
from purereg.formula.calls import Call, match_arguments
from purereg.formula.limits import MAX_DEGREE, MAX_ITEMS
from purereg.formula.nodes import Node
from purereg.formula.scope import Scope, check_size, did_you_mean
from purereg.formula.values import (
    Value,
    is_constant,
    missing,
    recode,
    to_factor,
    to_numbers,
)


def apply(node: Node, scope: Scope, evaluate: Callable[[Node, Scope], Value]) -> Value:
    """The value of a call."""
    name = node.value
    if name in INSTEAD:
        raise node.error(INSTEAD[name])
    if name not in FUNCTIONS:
        meant = "log" if name == "ln" else name.removeprefix("np.")
        raise node.error(f"formulas have no function {name!r}{did_you_mean(meant, (*FUNCTIONS,))}")
    function, signature = FUNCTIONS[name]
    return function(Call(node, *match_arguments(node, signature), scope, evaluate))


def _row_by_row(function: Callable[[Floats], Floats], call: Call) -> Floats:
    return function(call.numbers("x", matrix=True))


def _log(call: Call) -> Floats:
    x = call.numbers("x", matrix=True)
    base = call.number(call.named["base"]) if "base" in call.named else math.e
    exact = {math.e: np.log, 2: np.log2, 10: np.log10}  # log(1000) / log(10) is not quite 3
    return exact[base](x) if base in exact else np.log(x) / np.log(base)


def _parallel(function: np.ufunc, call: Call) -> Floats:
    columns = [to_numbers(call.value(arg), arg) for arg in call.rest]
    return reduce(function, columns, call.numbers("x"))


def _combine(call: Call) -> tuple[Any, ...]:
    items: list[Any] = []
    for arg in call.rest:
        items += call.items(arg)
        if len(items) > MAX_ITEMS:
            raise call.node.error(f"c() holds at most {MAX_ITEMS:,} values")
    return tuple(items)


def _is_na(call: Call) -> Logical:
    value = call.value(arg := call.named["x"])
    column = value if isinstance(value, Factor) else to_numbers(value, arg)
    return Logical(np.asarray(missing(column), dtype=float))


def _ifelse(call: Call) -> Value:
    test = call.numbers("test")
    nodes = call.named["yes"], call.named["no"]
    values = [call.value(node) for node in nodes]
    if any(isinstance(value, Factor | str) for value in values):
        # Text gives text. (So does a factor, whose codes R would give instead.)
        factors = list(map(to_factor, values, nodes))
        levels = as_factor(np.array(factors[0].levels + factors[1].levels, dtype=object)).levels
        codes = np.where(test != 0, *[recode(factor, levels) for factor in factors])
        return Factor(np.where(np.isnan(test), -1, codes), levels)
    yes, no = map(to_numbers, values, nodes)
    x = np.where(np.isnan(test), np.nan, np.where(test != 0, yes, no))
    kinds = [isinstance(v, Logical) for v, n in zip(values, nodes, strict=True) if n.text != "NA"]
    return Logical(x) if all(kinds) else x


def _summary(function: Callable[[Floats], Any], call: Call) -> Floats:
    """One number from a whole column."""

    def compute() -> float:
        advice = "" if call.flag("na.rm") else "add na.rm = TRUE"
        return float(function(call.known(call.numbers("x"), advice)))

    return np.array(call.remember("summary", compute))


def _sd(x: Floats) -> float:
    return root_mean_square((x - x[0]) - mean(x - x[0]))


def _scale(call: Call) -> Floats:
    """(x - center) / scale, where each is TRUE for the usual one, FALSE for none, or a number."""
    x = call.numbers("x", matrix=True)

    def learn(parameter: str, usual: Callable[[Floats], float], none: float) -> Floats:
        arg = call.named.get(parameter)
        if arg is not None and not isinstance(call.value(arg), Logical):
            return np.array(call.number(arg))
        if not call.flag(parameter, True):
            return np.array(none)
        return np.array([usual(call.known(column)) for column in (x.T if x.ndim == 2 else [x])])

    center = call.remember("center", lambda: learn("center", mean, 0.0))
    x = x - center
    if center.ndim:  # it is a mean, whose rounding would matter beside a huge offset
        x = x - call.remember("remainder", lambda: learn("center", mean, 0.0))
    spread = call.remember("scale", lambda: learn("scale", root_mean_square, 1.0))
    if not np.all(np.abs(spread) > 0):
        raise call.node.error(f"{call.node.text} divides by zero: the values do not vary")
    return x / spread


def _poly(call: Call) -> Floats:
    """Polynomials in one variable or several, up to a total degree."""
    args = [call.named["x"], *call.rest]
    values = [to_numbers(call.value(arg), arg, matrix=True) for arg in args]
    degree = call.number(call.named["degree"]) if "degree" in call.named else 1.0
    if len(values) > 1 and is_constant(values[-1]) and "degree" not in call.named:
        degree = float(values.pop())
    if not (degree.is_integer() and 1 <= degree <= MAX_DEGREE):
        raise call.node.error(f"the degree of poly() must be a whole number from 1 to {MAX_DEGREE}")
    if any(x.ndim == 0 or x.shape[1:] == (0,) for x in values):
        raise call.node.error("poly() takes columns and then a degree, as in poly(x, 2)")
    columns = [column for x in values for column in np.atleast_2d(x.T)]
    k, d = len(columns), int(degree)
    if k > MAX_DEGREE:
        raise call.node.error(f"poly() takes at most {MAX_DEGREE} variables, not {k:,}")
    check_size(len(columns[0]), math.comb(k + d, d) - 1, call.node, call.node.text)
    bases = [_basis(x, d, call, f"basis {j}") for j, x in enumerate(columns)]
    if k == 1:
        return bases[0]
    powers = exponents(k, d)
    call.remember("suffixes", lambda: tuple(".".join(map(str, row)) for row in powers))
    out = np.ones((len(powers), len(columns[0])))
    for product, row in zip(out, powers, strict=True):
        for j in np.flatnonzero(row):
            product *= bases[j][:, row[j] - 1]
    return out.T


def _basis(x: Floats, degree: int, call: Call, key: str) -> Floats:
    """One variable's powers, or its orthogonal polynomials."""
    if call.flag("raw"):
        return np.array([x**k for k in range(1, degree + 1)]).T
    call.scope.refuse_infinite(x, call.node)
    steps = call.scope.memory.get((key, call.node.text), ())
    if not steps:
        call.known(x, "leave out that row, or add raw = TRUE")
    Q, taken = orthogonal_polynomials(x, degree, steps)
    if math.isnan(call.remember(key, lambda: taken)[-1]):
        distinct = len(np.unique(x))
        cause = f"{call.node.text} needs more than {degree} distinct values; there are {distinct}"
        raise call.node.error(cause + ", but too close together" * (distinct > degree))
    if steps:
        Q[np.isnan(Q) & ~np.isnan(x)[:, None]] = np.inf  # an overflow is not a missing value
    return Q


ROW_BY_ROW: dict[str, Callable[[Floats], Floats]] = {
    **{name: getattr(np, name) for name in ("log2", "log10", "log1p", "exp", "expm1", "sqrt")},
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "asin", "acos", "atan", "tanh")},
    **{name: getattr(np, name) for name in ("abs", "sign", "floor", "trunc", "round")},
    "ceiling": np.ceil,
}
SUMMARIES: dict[str, Callable[[Floats], Any]] = {
    **{name: getattr(np, name) for name in ("median", "min", "max", "sum")},
    "mean": mean,
    "sd": _sd,
    "var": lambda x: np.square(_sd(x)),
}
# These take a column as groups.
GROUPING = ("factor", "ordered", "as.factor", "as.ordered", "C", "interaction")
# What to do about functions of R's that a formula cannot call.
INSTEAD = {
    "offset": "offset() must be a term of its own, as in y ~ x + offset(z)",
    "cbind": "formulas have no cbind(); fit one response at a time, and join predictors with +",
    **dict.fromkeys(
        ("bs", "ns", "s", "rcs", "cr"),
        "formulas have no splines; use poly(x, 3), or pmax(x - knot, 0) for a bend at a knot, or "
        "put a basis made elsewhere in the data as a matrix",
    ),
    **dict.fromkeys(
        ("lag", "diff"), "formulas have no lags or differences; add such a column to the data"
    ),
    "Error": "formulas have no Error(); for repeated measures, give gls a CompSymm(group)",
}
FUNCTIONS: dict[str, tuple[Callable[[Call], Value], str]] = {
    **{name: (partial(_row_by_row, f), "x") for name, f in ROW_BY_ROW.items()},
    **{name: (partial(_summary, f), "x * na.rm?") for name, f in SUMMARIES.items()},
    "I": (lambda call: call.value(call.named["x"]), "x"),
    "c": (_combine, "..."),
    "log": (_log, "x base?"),
    "pmin": (partial(_parallel, np.minimum), "x ..."),
    "pmax": (partial(_parallel, np.maximum), "x ..."),
    "is.na": (_is_na, "x"),
    "ifelse": (_ifelse, "test yes no"),
    "scale": (_scale, "x center? scale?"),
    "poly": (_poly, "x ... degree? raw?"),
    "factor": (grouping.factor, "x levels? labels? * ordered?"),
    "ordered": (grouping.factor, "x levels? labels?"),
    "as.factor": (grouping.factor, "x"),
    "as.ordered": (grouping.factor, "x"),
    "interaction": (grouping.interaction, "x ... drop? sep?"),
    "C": (grouping.with_contrasts, "object contr?"),
    "cut": (intervals.cut, "x breaks labels? include.lowest? right? dig.lab? ordered_result?"),
    "seq": (intervals.seq, "from to by?"),
    "quantile": (intervals.quantile, "x probs? na.rm?"),
    "relevel": (grouping.relevel, "x ref"),
    "as.numeric": (grouping.as_numeric, "x"),
    "as.integer": (lambda call: np.trunc(grouping.as_numeric(call)), "x"),
}

"""How can one function be quick on a single number and on a million?

A numpy call costs half a microsecond however short its array is, and a special function makes
hundreds of them. Arithmetic on plain numbers is ten times cheaper. So the special functions are
written with operators and ufuncs, which take numbers and arrays alike, and with the few helpers
here in place of `if`. Their arguments are numbers, 1-D arrays of one length, or a mixture.

>>> def size(x):
...     return choose(x < 0, -x, x)
>>> blockwise(size, np.float64(-2)), blockwise(size, np.array([[-1.0, 3.0]]))
(2.0, array([[1., 3.]]))
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, wraps
from typing import Any, TypeAlias, TypeVar

import numpy as np

from purereg.errors import PureregError

Reals: TypeAlias = Any  # a float or an array of floats
Truths: TypeAlias = Any  # a bool or an array of bools
Kernel: TypeAlias = Callable[..., Reals]
T = TypeVar("T")

FEW = 14  # up to this many values are quicker one at a time
BLOCK = 16_000  # a kernel's temporary arrays of this length stay in the processor's cache


def blockwise(kernel: Kernel, *arguments: Reals) -> Reals:
    """Broadcast the arguments and apply the kernel. Numbers in give a Python float out."""
    if np.ndarray not in map(type, arguments):
        return float(kernel(*arguments))
    try:
        together = np.broadcast(*arguments)
    except ValueError:
        listed = ", ".join(str(np.shape(values)) for values in arguments)
        raise PureregError(f"the arguments' shapes do not broadcast: {listed}") from None
    if together.size <= FEW:
        return np.array([kernel(*values) for values in together], float).reshape(together.shape)

    # A parameter that all values share stays a number, so what depends on it is worked out once.
    flat = [
        np.broadcast_to(values, together.shape).reshape(-1) if values.size > 1 else values.flat[0]
        for values in arguments
    ]
    result = np.empty(together.size)
    for start in range(0, together.size, BLOCK):
        block = slice(start, start + BLOCK)
        result[block] = kernel(*members(flat, block))
    return result.reshape(together.shape)


def piecewise(condition: Truths, if_true: Kernel, if_false: Kernel, *arguments: Reals) -> Reals:
    """Apply one kernel where the condition holds and the other elsewhere, each to its own part."""
    if not isinstance(condition, np.ndarray):
        return if_true(*arguments) if condition else if_false(*arguments)
    result = np.empty(len(condition))
    for kernel, chosen in ((if_true, condition), (if_false, ~condition)):
        if chosen.all():
            result[:] = kernel(*arguments)
        elif chosen.any():
            positions = np.flatnonzero(chosen)
            result[positions] = kernel(*members(arguments, positions))
    return result


def members(arguments: Sequence[Reals], index: Any) -> list[Reals]:
    """The same part of every array, with the numbers as they are."""
    return [values[index] if isinstance(values, np.ndarray) else values for values in arguments]


def choose(condition: Truths, if_true: Reals, if_false: Reals) -> Reals:
    """np.where, except that numbers stay numbers (numpy's, which may be divided by zero)."""
    if isinstance(condition, np.ndarray):
        return np.where(condition, if_true, if_false)
    return np.float64(if_true if condition else if_false)


def clip(x: Reals, low: Reals, high: Reals) -> Reals:
    """The nearest value from low to high. NaN stays NaN."""
    if isinstance(x, np.float64) and isinstance(low, float) and isinstance(high, float):
        return np.float64(low) if x < low else np.float64(high) if x > high else x
    return np.minimum(np.maximum(x, low), high)


def plain(x: Reals) -> Reals:
    """A number as Python's own float, which is quicker than numpy's; an array as it is."""
    return float(x) if isinstance(x, float) else x


def remembered(kernel: Callable[[Reals, Reals], T]) -> Callable[[Reals, Reals], T]:
    """A function of two shapes that keeps its latest results, when the shapes are numbers.

    The p-values of a table, the steps to a quantile and the fits of a simulation all share them.
    """
    cached = lru_cache(maxsize=64)(kernel)

    @wraps(kernel)
    def function(a: Reals, b: Reals) -> T:
        return cached(a, b) if isinstance(a, float) and isinstance(b, float) else kernel(a, b)

    return function


def anywhere(condition: Truths) -> bool:
    """Whether the condition holds for any value."""
    return bool(condition.any() if isinstance(condition, np.ndarray) else condition)


def horner(coefficients: Sequence[Reals], x: Reals) -> Reals:
    """The polynomial c[0] + c[1] x + c[2] x² + ..., of degree 1 or more."""
    x = plain(x)
    total = coefficients[-1] * x
    for coefficient in coefficients[-2:0:-1]:
        total += coefficient
        total *= x
    return total + coefficients[0]

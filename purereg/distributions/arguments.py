"""What may a distribution function be given, and what if a value is out of range?

As in R, one bad value does not stop a whole vector: it gives NaN, and a warning says why.
That holds at p = 0 and p = 1 too, where R returns an end of the support whatever the parameters.

>>> evaluate(lambda x, sd: x / sd, real("x", [1, np.nan]), positive("sd", 2))
array([0.5, nan])
"""

import numpy as np
from numpy.typing import ArrayLike

from purereg.errors import PureregError, warn
from purereg.numerics.elementwise import (
    Kernel,
    Reals,
    Truths,
    anywhere,
    blockwise,
    choose,
    piecewise,
)
from purereg.solvers.inputs import as_floats


def evaluate(kernel: Kernel, *arguments: Reals) -> Reals:
    """Apply a kernel to checked arguments, which broadcast. It never sees a NaN."""
    undefined = False

    def unless_missing(*values: Reals) -> Reals:
        known = values[0] == values[0]
        for value in values[1:]:
            known = known & (value == value)
        return piecewise(known, checked, lambda *_: np.nan, *values)

    def checked(*values: Reals) -> Reals:
        nonlocal undefined
        result = kernel(*values)
        undefined = undefined or anywhere(result != result)
        return result

    result = blockwise(unless_missing, *arguments)
    if undefined:
        warn("the distribution is undefined at these arguments, so the result is NaN")
    return result


def real(name: str, value: ArrayLike) -> Reals:
    """An argument as a numpy float or an array of them. None and masked entries are NaN."""
    if isinstance(value, float):
        return np.float64(value)
    if value is None:
        raise PureregError(f"{name} must be a number or an array of numbers")
    return as_floats(value, name)[()]


def probability(p: ArrayLike) -> Reals:
    """The argument p, from 0 to 1."""
    values = real("p", p)
    return without((values < 0) | (values > 1), values, "p must be from 0 to 1")


def positive(name: str, value: ArrayLike) -> Reals:
    """A parameter above 0."""
    values = real(name, value)
    return without(values <= 0, values, f"{name} must be positive")


def non_negative(name: str, value: ArrayLike) -> Reals:
    """A parameter of 0 or more."""
    values = real(name, value)
    return without(values < 0, values, f"{name} must not be negative")


def without(invalid: Truths, values: Reals, rule: str) -> Reals:
    """The values, with NaN and a warning for those that break the rule."""
    if not anywhere(invalid):
        return values
    warn(f"{rule}, so the result is NaN for {np.extract(invalid, values)[0]}")
    return choose(invalid, np.nan, values)


def side(lower_tail: bool) -> float:
    """1 for the lower tail and -1 for the upper: a symmetric distribution only changes a sign."""
    if not isinstance(lower_tail, bool | np.bool_):
        raise PureregError(f"lower_tail must be True or False, not {lower_tail!r}")
    return 1.0 if lower_tail else -1.0

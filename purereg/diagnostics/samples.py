"""How does a vector become a sample that is safe to square and sum?

Tests take lists, arrays and pandas columns, in any units and with any offset. Dividing by a power
of two changes no digit, and subtracting one of the values removes a large offset exactly.

>>> standardize(np.array([1e200, 3e200, 5e200])).round(6)
array([-1.224745,  0.      ,  1.224745])
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from purereg.arrays import Bools, Floats, Ints
from purereg.data import Logical, to_column
from purereg.errors import PureregError
from purereg.numerics.scaling import binary_scale
from purereg.printing import counted


def numbers(x: Any, function: str, name: str = "x") -> Floats:
    """A vector as floats, with NaN where it is missing."""
    column = to_column(x, name)
    values = column.values if isinstance(column, Logical) else column
    if not isinstance(values, np.ndarray) or values.dtype.kind != "f" or values.ndim != 1:
        raise PureregError(f"{function} needs {name} to be a vector of numbers, or a fit")
    if (infinite := np.isinf(values)).any():
        raise PureregError(f"{name} is infinite in row {infinite.argmax() + 1}")
    return np.asarray(values, dtype=float)


def known(values: Floats, least: int, function: str, name: str = "x") -> Floats:
    """The values that are not missing, of which there must be at least `least`."""
    absent = np.isnan(values)
    values = values[~absent] if absent.any() else values
    if len(values) < least:
        raise PureregError(
            f"{function} needs at least {counted(least, 'value')} in {name}, not {len(values)}"
        )
    return values


def deviations(x: Floats) -> tuple[Floats, float]:
    """x less its mean, in a unit that is safe to square, and that unit."""
    unit = float(binary_scale(x))
    d = x / unit
    d -= d[0]  # exact when there is a large offset, which would blur the mean
    d -= d.sum() / len(d)
    return d, unit


def standardize(x: Floats) -> Floats:
    """x with mean 0 and mean square 1; zeros if it is constant."""
    d = deviations(x)[0]
    d /= math.sqrt(d @ d / len(d)) or 1.0
    return d


def groups_by_size(x: Floats, sizes: Ints) -> Iterator[tuple[Bools, Floats]]:
    """For each size, which groups have it, and their values as the rows of a matrix.

    x holds one group after another. A million values come in at most 1,414 sizes, so this loop
    is short however many groups there are.
    """
    if (alike := sizes == sizes[0]).all():
        yield alike, x.reshape(len(sizes), -1)
        return
    starts = np.cumsum(sizes) - sizes
    for size in np.unique(sizes):
        alike = sizes == size
        yield alike, x[starts[alike, None] + np.arange(size)]

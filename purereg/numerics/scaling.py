"""How do we bring numbers near 1 without changing a digit of them?

Dividing by a power of two changes only the exponent. Subtracting c from x is exact when the
two are within a factor of two of each other, which is just when an offset is large enough to
do harm.

Sterbenz (1974), Floating-Point Computation.

>>> exact_centre(np.array([[1001.0, 1.0], [1005.0, 7.0]]))
array([1001.,    0.])
>>> norm(np.array([3e200, 4e200]))
4.9999999999999995e+200
"""

import math

import numpy as np

from purereg.arrays import Floats


def exact_centre(A: Floats) -> Floats:
    """For each column, its least value if subtracting that is exact, and otherwise 0."""
    low, high = A.min(axis=0), A.max(axis=0)
    return low * (high - low <= np.maximum(low, -high))


def binary_scale(A: Floats) -> Floats:
    """For each column, the power of two that brings its largest entry between 1 and 2."""
    largest = np.maximum(A.max(axis=0), -A.min(axis=0))
    return np.ldexp(0.5, np.frexp(largest)[1])


def norm(x: Floats) -> float:
    """The length of a vector, even where its squares would overflow or underflow."""
    scale = float(binary_scale(x))
    scaled = x / scale
    return scale * math.sqrt(scaled @ scaled)


def row_norms(A: Floats) -> Floats:
    """The length of each row of a small matrix, with the same care."""
    return np.hypot.reduce(A, axis=-1, initial=0.0)


def median(A: Floats) -> Floats:
    """The median along the last axis: the centre that outliers cannot move.

    One partition does it, at a fraction of np.median's cost, and IRLS needs one in every pass.
    """
    middle, odd = divmod(A.shape[-1], 2)
    parted = A.copy()
    parted.partition(middle)
    upper = parted[..., middle]
    return upper if odd else (parted[..., :middle].max(axis=-1) + upper) / 2

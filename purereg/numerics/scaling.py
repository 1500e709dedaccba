"""How large is a vector? Measures of size that neither overflow nor heed outliers.

The square of 1e200 is infinite, so we divide by a power of two first, which changes no digit.

>>> norm(np.array([3.0, 4.0]) * 2.0**700) / 2.0**700
5.0
"""

import math

import numpy as np

from purereg.arrays import Floats

SAMPLE_ROWS = 1001  # a typical size need only be roughly right


def scale_rows(A: Floats, weights: Floats | None) -> Floats:
    """Each row times the root of its weight, which gives every error the same variance."""
    return A if weights is None else (A.T * np.sqrt(weights)).T


def unscale_rows(A: Floats, weights: Floats | None) -> Floats:
    """From weighted rows back to those in the data's own units."""
    return A if weights is None else (A.T / np.sqrt(weights)).T


def binary_scale(A: Floats) -> Floats:
    """For each column, the power of two that brings its largest entry between 1 and 2."""
    return power_of_two(np.maximum(A.max(axis=0), -A.min(axis=0)))


def power_of_two(x: Floats) -> Floats:
    """The largest power of two that is not above x; ½ for 0."""
    return np.ldexp(0.5, np.frexp(x)[1])


def norm(x: Floats) -> float:
    """The length of a vector, even where its squares would overflow or underflow."""
    scale = float(binary_scale(x))
    scaled = x / scale
    return scale * math.sqrt(scaled @ scaled)


def row_norms(A: Floats) -> Floats:
    """The length of each row, with the same care."""
    if A.size > 500:  # hypot is safe at any size, but on many numbers it is 20 times slower
        lengths = np.sqrt(np.einsum("...i,...i->...", A, A))
        if 1e-140 < lengths.min() <= lengths.max() < 1e140:
            return lengths
    return np.hypot.reduce(A, axis=-1, initial=0.0)


def median(A: Floats) -> Floats:
    """The median along the last axis: the centre that outliers cannot move.

    One partition does it, at a fraction of np.median's cost, and IRLS needs one in every pass.
    """
    middle, odd = divmod(A.shape[-1], 2)
    parted = A.copy()
    parted.partition(middle)
    upper = parted[..., middle]
    if odd:
        return upper
    lower = np.maximum.reduce(parted[..., :middle], axis=-1)
    return (lower + upper) / 2


def typical_size(vectors: Floats) -> Floats:
    """For each vector, a median of its nonzero |entries|; 1 if it has none."""
    sizes = np.sort(np.abs(spaced(vectors)), axis=1)
    # Where sin(πk) should be 0 it is about 1e-16. Beside entries of order 1, that is no size.
    zero = 1e-9 * np.minimum(sizes[:, -1 - sizes.shape[1] // 10, None], 1)
    middle = sizes.shape[1] - 1 - (sizes > zero).sum(axis=1) // 2
    typical = sizes[np.arange(len(sizes)), middle]
    for j in np.flatnonzero(typical == 0):  # the sample has missed a rare level
        typical[j] = np.abs(vectors[j]).max() or 1.0
    return typical


def spaced(A: Floats) -> Floats:
    """Evenly spaced entries along the last axis."""
    return A[..., :: 1 + A.shape[-1] // SAMPLE_ROWS]

"""How do we bring the columns near 1 without changing a digit of them?

Dividing by a power of two changes only the exponent. Subtracting c from x is exact when the
two are within a factor of two of each other, which is just when an offset is large enough to
do harm. So the rescaled problem is the user's own, and no square of it can overflow.

Sterbenz (1974), Floating-Point Computation.

>>> X, y = np.array([[1.0, 1001.0], [1.0, 1005.0]]), np.array([-3.0, 8.0])
>>> next(rescale(X, y, None).blocks())[0]
array([[ 1.   ,  0.   , -0.375],
       [ 1.   ,  1.   ,  1.   ]])
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from purereg.arrays import BLOCK_ROWS, Floats, row_blocks
from purereg.numerics.scaling import power_of_two
from purereg.progress import with_progress
from purereg.solvers.inputs import check_finite
from purereg.solvers.linear.rank import rounding_noise


def rescale(X: Floats, y: Floats, weights: Floats | None) -> "Rescaled":
    """Choose a centre and a scale for each column of [X y]."""
    low, high = np.empty((2, X.shape[1] + 1))
    low[:-1], low[-1], high[:-1], high[-1] = X.min(axis=0), y.min(), X.max(axis=0), y.max()
    if not math.isfinite(sum(low.tolist() + high.tolist())):  # any NaN or Inf shows in these
        check_finite(X=X, y=y)
    # Centre a column only if all its entries are within a factor of two of each other.
    centre = np.where(high - low <= np.maximum(low, -high), low, 0.0)
    if X.size and low[0] == high[0] == 1:
        centre[0] = 0  # the ones stay ones
    else:
        centre[:] = 0  # only an intercept can absorb a shift
    scale = power_of_two(np.maximum(high - centre, centre - low))
    if weights is None:
        return Rescaled(X, y, centre, scale, None, 1.0)
    root_scale = float(power_of_two(np.sqrt(weights.max())))
    return Rescaled(X, y, centre, scale, weights / root_scale**2, root_scale)


@dataclass(eq=False)
class Rescaled:
    """([X y] - centre) / scale, made a block at a time so that it never exists in full."""

    X: Floats
    y: Floats
    centre: Floats
    scale: Floats
    weights: Floats | None  # the user's, over root_scale²
    root_scale: float

    def length(self, residuals: Floats) -> float:
        """√(Σ w e²)."""
        weighted = residuals if self.weights is None else residuals * self.weights
        return math.sqrt(residuals @ weighted)

    def noise(self, lengths: Floats) -> Floats:
        """The rounding error in columns that now have these lengths (rank.py)."""
        # Centring subtracted a multiple of the intercept's column, whose length is lengths[0].
        return rounding_noise(lengths, np.abs(self.centre) / self.scale * lengths[0])

    def blocks(self, size: int = BLOCK_ROWS) -> Iterator[tuple[Floats, Floats | None]]:
        """Each block of rows, and apart from it its weights, since applying those would round."""
        for rows in with_progress(row_blocks(len(self.y), size), "least squares"):
            block = np.empty((rows.stop - rows.start, len(self.scale)), order="F")
            np.subtract(self.X[rows], self.centre[:-1], out=block[:, :-1])
            np.subtract(self.y[rows], self.centre[-1], out=block[:, -1])
            block /= self.scale
            yield block, None if self.weights is None else self.weights[rows]

"""Which columns stand for x, x², ..., xᵈ without being nearly collinear?

Polynomials q₀, q₁, ... that are orthonormal over the data. Each follows from the two
before it (Forsythe 1957, "Generation and use of orthogonal polynomials for data-fitting"):

    β qₖ = x qₖ₋₁ - a qₖ₋₁ - b qₖ₋₂

where a and b are the projections of x qₖ₋₁ on those two, and β makes the length 1.
The numbers a, b and β define the polynomials, so replaying them gives the same basis
at new x. An ordered factor's contrasts are these polynomials at 1, 2, ..., k.

>>> Q, steps = orthogonal_polynomials(np.array([1.0, 2.0, 3.0]), 2)
>>> Q.round(3) + 0
array([[-0.707,  0.408],
       [ 0.   , -0.816],
       [ 0.707,  0.408]])
>>> orthogonal_polynomials(np.array([4.0]), 2, steps)[0].round(3)
array([[1.414, 4.082]])
"""

import math
from collections.abc import Sequence
from itertools import chain, combinations_with_replacement

import numpy as np

from purereg.arrays import Floats
from purereg.numerics.scaling import binary_scale

SEPARATION = 1e-10  # a smaller β, with x scaled to ±1, would leave fewer than six good digits


def orthogonal_polynomials(
    x: Floats, degree: int, steps: Sequence[float] = ()
) -> tuple[Floats, Sequence[float]]:
    """The columns q₁ ... q_degree at x, and the steps that evaluate them anywhere else.

    Without `steps`, x must be finite. If it has no more than `degree` values that can be
    told apart, the last column is NaN.
    """
    replay, taken = iter(steps), []

    def step(measured: float) -> float:
        taken.append(next(replay, float(measured)))
        return taken[-1]

    # Any shift and scale of x gives the same polynomials. These keep squares in range.
    u = x - step(0 if steps else mean(x))
    u /= step(0 if steps else np.abs(u).max())
    Q = np.empty((degree + 1, len(x)))
    Q[0] = step(0 if steps else len(x) ** -0.5)
    for k in range(1, degree + 1):
        q = u * Q[k - 1]
        # In exact arithmetic the last two would do. Rounding brings back the earlier
        # polynomials, tenfold per degree if x has an outlier, so sweep them all out again.
        for j in [*range(max(0, k - 2), k), *range(k)]:
            q -= step(q @ Q[j]) * Q[j]
        beta = math.sqrt(q @ q)
        Q[k] = q / step(beta if beta > SEPARATION else math.nan)
    return Q[1:].T, taken


def exponents(k: int, degree: int) -> list[list[int]]:
    """The powers of k variables that total 1 to `degree`, the first variable running fastest."""
    products = (combinations_with_replacement(range(k), total) for total in range(1, degree + 1))
    powers = [np.bincount(product, minlength=k).tolist() for product in chain(*products)]
    return sorted(powers, key=lambda row: row[::-1])


def mean(x: Floats) -> float:
    """The mean, corrected by the mean of what is left, which a huge offset makes matter."""
    rough = (x / len(x)).sum()
    return float(rough + ((x - rough) / len(x)).sum()) if np.isfinite(rough) else float(rough)


def root_mean_square(x: Floats) -> float:
    """√(Σx² / (n - 1)), without squaring anything as large as 1e160 or as small as 1e-160."""
    unit = binary_scale(x)
    return float(unit * np.sqrt(np.square(x / unit).sum() / (len(x) - 1)))

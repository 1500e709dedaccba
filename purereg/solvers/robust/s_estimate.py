"""Which plane makes the residuals' robust scale least?

The M-scale of residuals r is the s that solves

    Σ ρ(r/s) = (n - p) / 2,    ρ(u) = 1 - (1 - min(u²/c², 1))³.

No row can add more than 1 to the sum, so fewer than half the rows cannot drive s to infinity.
With c = 1.548, s estimates σ for normal errors. The S-estimate is the plane with the least s.
A refit with the bisquare's weights never raises s, just as a concentration step never raises the
trimmed sum of squares, so the search is FAST-LTS's with another criterion.

Rousseeuw and Yohai (1984), in Robust and Nonlinear Time Series Analysis, 256.
Salibián-Barrera and Yohai (2006), J. Comput. Graph. Statist. 15, 414.

>>> m_scale(np.array([[-1.0, 1.0, -1.0, 1.0, 1e9]]), target=2.5).round(3)
array([1.696])
"""

from functools import partial
from typing import Any

import numpy as np

from purereg.arrays import Floats
from purereg.errors import check_probability, quiet
from purereg.solvers.fast_lts import MAX_STEPS, descend, shortlist
from purereg.solvers.irls import iterate
from purereg.solvers.robust.batch import Batch
from purereg.solvers.robust.effort import affordable_starts, check_searchable
from purereg.solvers.robust.estimates import MEstimate
from purereg.solvers.robust.precondition import precondition
from purereg.solvers.robust.psi import Bisquare, choose_psi

PSI = Bisquare(c=1.548)


@quiet
def mm_estimate(
    X: Floats, y: Floats, psi: str, *, tuning: Any, tol: float, prior_weights: Floats | None
) -> MEstimate:
    """Like `irls`, but from the S-estimate, whose scale is kept."""
    function = choose_psi(psi, tuning)
    check_probability("tol", tol)
    check_searchable(X.shape[1], "method='MM'")
    data = precondition(X, y, prior_weights, resistant=True)
    b, s = s_estimate(data)
    return iterate(data, b, function, tol, s)


def s_estimate(data: Batch) -> tuple[Floats, Floats]:
    """The coefficients (..., p) and the scale (..., 1) of each data set."""
    criterion = partial(scale_and_weights, p=data.p)
    starts = min(500, affordable_starts(data))
    finalists = shortlist(data, criterion, starts, np.random.default_rng(0))
    best = descend(data, criterion, finalists, MAX_STEPS).best(1)
    return best.coef[0], best.objective[0, ..., None]


def scale_and_weights(residuals: Floats, p: int) -> tuple[Floats, Floats]:
    """The search's criterion: the M-scale, and the weights whose refit lowers it."""
    size = np.abs(residuals)
    s = m_scale(size, (size.shape[-1] - p) / 2)
    return s, PSI.weight(size / (s[..., None] + 1e-300))


def m_scale(residuals: Floats, target: float) -> Floats:
    """The s with Σρ(r/s) = target, along the last axis; 0 if too many residuals are 0.

    Write ρ = 1 - rest³. As a function of v = 1/(cs)², the cube root of Σ rest³ falls, is convex
    and is nearly straight. So Newton's method on it is quick, and need only be kept positive.
    """
    n = residuals.shape[-1]
    # Measure in units of a residual near the median. The tiny and huge constants keep all finite.
    rank = n - 1 - int(target)
    unit = np.partition(np.abs(residuals), rank, axis=-1)[..., rank]
    squares = np.minimum(np.abs(residuals) / (unit[..., None] + 1e-300), 1e100) ** 2
    v = np.full(unit.shape, 0.19)  # the root for normal residuals
    going = unit > 0
    rest, rest_squared = np.empty((2, *squares.shape))
    for _ in range(100):
        np.multiply(squares, v[..., None], out=rest)
        np.subtract(1, np.minimum(rest, 1, out=rest), out=rest)
        np.square(rest, out=rest_squared)
        total, slope = np.vecdot(rest_squared, rest), np.vecdot(rest_squared, squares)
        # Newton's step as a share of v, of which it may take away at most three quarters.
        change = np.maximum((1 - np.cbrt((n - target) / total)) * total / (v * slope), -0.75)
        v = np.where(going, v * (1 + change), v)
        going &= np.abs(change) > 1e-6  # the next change would be its square
        if not going.any():
            break
    return unit / (PSI.c * np.sqrt(v))

"""Which rows do the others disown, once none of them can hide another?

Deleting one row at a time misses outliers that come in a group: the rest of the group holds the
plane in place. So work in the other direction. Start from rows that a robust fit trusts, fit
them by least squares, and predict each suspect:

    t = (y - ŷ) / (σ √(1 + xᵀ(XᵀX)⁻¹x))

Let in those whose t could be chance, refit, and repeat. With k suspects left among n rows, each
is judged at the level αk/n, which for one suspect is Bonferroni's outlier test.

Hadi and Simonoff (1993), J. Amer. Statist. Assoc. 88, 1264.

>>> y = np.array([1.0, -1, 2, 0, -2, 1, 0, 3, 40, 41])
>>> readmit(np.ones((10, 1)), y, trusted=np.abs(y) < 2.5)[0].nonzero()
(array([0, 1, 2, 3, 4, 5, 6, 7]),)
"""

from dataclasses import replace

import numpy as np

from purereg.arrays import Bools, Floats
from purereg.distributions import qt
from purereg.models.fit import Fit, solve_frame
from purereg.models.linear import LinearFit
from purereg.numerics.least_squares import least_squares

ALPHA = 0.01
TRUSTED = 3.0  # robust standard deviations


def readmit(Z: Floats, y: Floats, trusted: Bools) -> tuple[Bools, Floats]:
    """The rows that belong with the trusted ones, and the t of each that does not."""
    kept, n = trusted.copy(), len(y)
    while not kept.all():
        part = least_squares(Z.T.compress(kept, axis=1).T, y[kept], intercept=False)
        suspects = np.flatnonzero(~kept)
        df = n - len(suspects) - len(part.kept)
        if df < 2:
            break
        rows = Z[suspects]
        Q, error = part.basis.coordinates(rows), part.plane.residuals(rows, y[suspects])
        # The floor keeps rounding error from counting as a miss when the others fit exactly.
        sigma = part.residual_norm / df**0.5 + 1e-12 * np.abs(y[kept]).max()
        t = error / sigma / np.sqrt(1 + np.vecdot(Q, Q))
        cleared = ~(np.abs(t) > qt(ALPHA / 2 * len(suspects) / n, df, lower_tail=False))
        if len(part.kept) < Z.shape[1]:  # a level with no trusted row cannot be predicted
            cleared |= ~part.estimable(rows, np.ptp(Z, axis=0))
        kept[suspects[cleared]] = True
        if cleared.sum() <= n // 1000:  # so few would not change the fit
            return kept, t[~cleared]
    return np.ones(n, dtype=bool), np.empty(0)


def retained_rows(fit: Fit) -> tuple[Bools, Floats]:
    """`readmit`, starting from the rows that are close to a robust fit."""
    e = fit.whiten(fit.residuals)
    Z = fit.whiten(fit.working_basis.coordinates(fit.frame.X))
    return readmit(Z, e, np.abs(e) <= TRUSTED * fit.error_scale)


def refit_on(fit: Fit, kept: Bools) -> LinearFit:
    """Least squares, with the fit's prior weights, on some of its rows."""
    frame = fit.frame
    weights = None if frame.weights is None else frame.weights[kept]
    frame = replace(
        frame,
        X=frame.X.T.compress(kept, axis=1).T,
        y=frame.y[kept],
        offset=None if frame.offset is None else frame.offset[kept],
        weights=weights,
        rows=frame.rows[kept],
    )
    solution = solve_frame(frame)
    residuals = solution.residuals if weights is None else solution.residuals / np.sqrt(weights)
    return LinearFit(frame, solution, solution.plane, residuals, solution.exact)

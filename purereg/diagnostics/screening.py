"""Which rows do the others disown, once none of them can hide another?

Deleting one row at a time misses outliers that come in a group: the rest of the group holds the
plane in place. So work in the other direction. Start from rows that a robust fit trusts, fit
them by least squares, and predict each suspect:

    t = (y - ŷ) / (σ √(1 + xᵀ(XᵀX)⁻¹x))

Let in those whose t could be chance, refit, and repeat. With k suspects left among n rows, each
is judged at the level αk/n, which for one suspect is Bonferroni's outlier test.

Hadi and Simonoff (1993), J. Amer. Statist. Assoc. 88, 1264.

>>> y = np.array([1.0, -1, 2, 0, -2, 1, 0, 3, 40, 41])
>>> readmit(np.ones((10, 1)), y, trusted=np.abs(y) < 2.5).round(1)
array([ 0. ,  0. ,  0. ,  0. ,  0. ,  0. ,  0. ,  0. , 23.2, 23.8])
"""

import math
from dataclasses import replace

import numpy as np

from purereg.arrays import Bools, Floats
from purereg.distributions import dnorm, qnorm, qt
from purereg.fits.fit import Fit
from purereg.fits.resistant import resistant_basis
from purereg.fits.solve_frame import resistant_solution, response
from purereg.models.lm import LinearFit
from purereg.numerics.scaling import median, spaced, typical_size
from purereg.solvers.fast_lts import search, trimming
from purereg.solvers.least_squares import least_squares
from purereg.solvers.robust.reweighting import Problem

ALPHA = 0.01
GROUP_ALPHA = 0.05  # laxer, since the test of a group errs far on the safe side
TRUSTED = 3.0  # robust standard deviations
SEARCHED_ROWS, SEARCHED_COLUMNS = 1500, 30  # these bound the cost of the search


def readmit(Z: Floats, y: Floats, trusted: Bools) -> Floats:
    """For each row, its t if the trusted rows disown it, and otherwise 0."""
    kept, n = trusted.copy(), len(y)
    disowned = np.zeros(n)
    while 2 * kept.sum() >= n > kept.sum():
        part = least_squares(Z.T.compress(kept, axis=1).T, y[kept], intercept=False)
        suspects = np.flatnonzero(~kept)
        df = n - len(suspects) - len(part.kept)
        if df < 2:
            break
        rows = Z[suspects]
        Q, error = part.basis.coordinates(rows), part.centred_coef.residuals(rows, y[suspects])
        # The floor keeps rounding error from counting as a miss when the others fit exactly.
        sigma = part.residual_norm / df**0.5 + 1e-13 * np.abs(y[kept]).max()
        # The cap keeps out a fill value such as 1e20, so remote that any miss could be chance.
        t = error / sigma / np.sqrt(1 + np.fmin(np.vecdot(Q, Q), 1e12))
        cleared = ~(np.abs(t) > qt(ALPHA / 2 * len(suspects) / n, df, lower_tail=False))
        if len(part.kept) < Z.shape[1]:  # a level with no trusted row cannot be predicted
            cleared |= ~part.estimable(rows, np.ptp(Z, axis=0))
        kept[suspects[cleared]] = True
        if cleared.sum() <= n // 1000:  # so few would not change the fit
            disowned[~kept] = t[~cleared]
            break
    return disowned


def hidden_group(Z: Floats, y: Floats) -> Floats:
    """`readmit` from a trimmed fit, if what it disowns is beyond doubt; otherwise all zeros."""
    n, p = Z.shape
    rng = np.random.default_rng(0)
    whole = Problem(Z, y[None])
    sample = whole if n <= SEARCHED_ROWS else whole.rows(rng.integers(n, size=SEARCHED_ROWS))
    m = len(sample.Z)
    best = search(sample, trimming((m + p + 1) // 2, m), rng).best(1)
    size = np.abs(whole.residuals(best.position)[0, 0])
    # The fit passes through about p rows, which say nothing of the scale.
    scale = np.partition(size, (n + p) // 2)[(n + p) // 2] / 0.6745
    t = readmit(Z, y, size <= TRUSTED * scale)
    if (k := int(np.count_nonzero(t))) < 2:
        return np.zeros(n)
    # Even normal errors look tight once their k largest are gone, the more so if a search has
    # chosen the plane to that end. Allow for both, and ask that most of the group still stand out.
    q = float(qnorm(1 - k / n / 2))
    shrinkage = math.sqrt(1 - 2 * q * float(dnorm(q)) * n / (n - k))
    critical = qt(GROUP_ALPHA / 2 / n, (n - k - p) / 2, lower_tail=False)
    return t * (median(np.abs(t[t != 0])) * shrinkage > critical)


def can_search(n: int, p: int) -> bool:
    return 0 < p <= SEARCHED_COLUMNS and n >= 3 * p + 2


def disowned_by(fit: Fit, Z: Floats, y: Floats) -> Floats:
    """`readmit`, starting from the rows that are close to a robust fit."""
    return readmit(Z, y, np.abs(fit.whiten(fit.residuals)) <= TRUSTED * fit.error_scale)


def whitened_rows(fit: Fit) -> tuple[Floats, Floats]:
    """The fit as a plain regression of y on Z, in units that no outlier can spoil."""
    y = response(fit.frame)
    y = fit.whiten(y - median(spaced(y)) * fit.frame.design.intercept)
    basis = resistant_basis(fit.frame, fit.solution) if fit.rank else fit.solution.basis
    return fit.whiten(basis.coordinates(fit.frame.X)), y / typical_size(y[None])[0]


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
    solution = resistant_solution(frame)
    residuals = solution.residuals if weights is None else solution.residuals / np.sqrt(weights)
    return LinearFit(frame, solution, solution.centred_coef, residuals, solution.exact)


def confirmed_outliers(fit: Fit) -> Floats:
    """For each outlier of a robust fit, its t; 0 for the other rows."""
    return disowned_by(fit, *whitened_rows(fit))


def masked_outliers(fit: Fit) -> Floats:
    """For each row of a group of outliers that hide each other, its t; 0 for the other rows."""
    Z, y = whitened_rows(fit)
    return hidden_group(Z, y) if can_search(*Z.shape) else np.zeros(fit.nobs)


def least_squares_without(fit: Fit, outliers: Bools) -> LinearFit:
    """Least squares, with the fit's prior weights, on its other rows."""
    return refit_on(fit, ~outliers)

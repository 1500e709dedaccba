"""Which rows are outliers, once none of them can hide another?

Deleting one row at a time misses outliers that come in a group: the rest of the group holds the
plane in place, which is called masking. A robust fit sees through that, but it also flags one or
two in a hundred clean rows. The forward search tests its flags. Fit the other rows by least
squares, and predict each suspect:

    t = (y - ŷ) / (σ √(1 + xᵀ(XᵀX)⁻¹x))

Let in those whose t could be chance, refit, and repeat. With k suspects left among n rows, each
is judged at the level αk/n, which for one suspect is Bonferroni's outlier test.

Hadi and Simonoff (1993), J. Amer. Statist. Assoc. 88, 1264.

>>> import purereg as pr
>>> masked_outliers(pr.lm("y ~ 1", {"y": [1, -1, 2, 0, -2, 1, 0, 3, 40, 41]})).round(1)
array([ 0. ,  0. ,  0. ,  0. ,  0. ,  0. ,  0. ,  0. , 23.2, 23.8])
"""

import math
from typing import Any

import numpy as np

from purereg.arrays import Bools, Floats, take_rows
from purereg.distributions import qt
from purereg.fits.fit import Fit
from purereg.fits.lts_scale import CUTOFF, trimmed_scale, truncated_variance
from purereg.fits.solve_frame import resistant_solution, response, wild_rows
from purereg.models.lm import LinearFit
from purereg.numerics.scaling import median, row_norms, spaced
from purereg.solvers.fast_lts import fast_lts
from purereg.solvers.robust.wild_rows import median_centre, resistant_least_squares

ALPHA = 0.01
GROUP_ALPHA = 0.05  # laxer, since the test of a group errs far on the safe side
SEARCHED_ROWS, SEARCHED_COLUMNS, MOST_STARTS = 1500, 30, 500  # these bound the search's cost


def masked_outliers(fit: Fit) -> Floats:
    """For each of two or more outliers that may hide each other, its t; 0 for the other rows.

    The search needs at most 30 coefficients, and three rows for each; otherwise all are 0.
    """
    n, p = fit.nobs, fit.rank
    if not 0 < p <= min(SEARCHED_COLUMNS, (n - 2) / 3):
        return np.zeros(n)
    X, y = whitened_rows(fit)
    rows = np.random.default_rng(0).choice(n, min(n, SEARCHED_ROWS), replace=False)
    # If 40% of the rows are bad, one in 0.6⁻ᵖ starts is clean. This many miss with chance e⁻¹⁰.
    starts = min(math.ceil(10 / 0.6**p), MOST_STARTS)
    trimmed = fast_lts(take_rows(X, rows), y[rows], starts=starts)
    coef = np.nan_to_num(trimmed.coef)  # the sample may have missed a rare level
    scale = trimmed_scale(trimmed.residuals, trimmed.subset, p)
    suspect = np.abs(y - X @ coef) > CUTOFF * scale
    t = confirm(fit, X, y, suspect) if suspect.sum() > 1 else np.zeros(n)
    return t * (np.count_nonzero(t) > 1)


def confirmed_outliers(fit: Any) -> Floats:
    """For each row that a robust fit flags, its t if that is beyond chance; 0 for the others."""
    if not fit.is_outlier.any():
        return np.zeros(fit.nobs)
    return confirm(fit, *whitened_rows(fit), suspect=fit.is_outlier)


def confirm(fit: Fit, X: Floats, y: Floats, suspect: Bools) -> Floats:
    """The forward search, and a check that its group is more than a search finds in clean data.

    Even normal errors look tight once their k largest are gone, the more so if the plane was
    chosen to that end. We allow for the first by the truncated variance and for the second by
    halving the degrees of freedom. Unless most of the group still stands out, only those that do
    stay under suspicion, with the worst row.
    """
    wild = wild_rows(fit.frame)
    t = forward_search(X, y, suspect, wild)
    (n, p), k, size = X.shape, int(np.count_nonzero(t)), np.abs(t)
    if k < 2:
        return t
    critical = qt(GROUP_ALPHA / 2 / n, (n - k - p) / 2, lower_tail=False)
    critical /= math.sqrt(truncated_variance(1 - k / n))
    if median(size[size > 0]) > critical:
        return t
    return forward_search(X, y, size >= min(critical, size.max()), wild)


def forward_search(X: Floats, y: Floats, suspect: Bools, wild: Bools) -> Floats:
    """The t of each suspect that the other rows do not let in, and 0 for the rest."""
    n, p = X.shape
    kept, result = ~suspect, np.zeros(n)
    while n > kept.sum() >= max(n / 2, p + 2):
        part = resistant_least_squares(take_rows(X, kept), y[kept])[0]
        suspects, df = np.flatnonzero(~kept), kept.sum() - part.rank
        error = part.centred_coef.residuals(X[suspects], y[suspects])
        # The floor keeps rounding error from counting as a miss when the others fit exactly.
        sigma = part.residual_norm / math.sqrt(df) + 1e-13 * np.abs(y[kept & ~wild]).max()
        # A fill value is so remote that any miss could be chance, so it gets no allowance.
        distance = row_norms(part.basis.coordinates(X[suspects])) * ~wild[suspects]
        t = error / sigma / np.hypot(1, distance)
        cleared = ~(np.abs(t) > qt(ALPHA / 2 * len(suspects) / n, df, lower_tail=False))
        if part.rank < p:  # a level with no kept row cannot be predicted
            cleared |= ~part.estimable(X[suspects], np.ptp(X, axis=0))
        kept[suspects[cleared]] = True
        if cleared.sum() <= n // 1000:  # so few would not change the fit
            result[~kept] = t[~cleared]
            break
    return result


def whitened_rows(fit: Fit) -> tuple[Floats, Floats]:
    """The fit as a plain regression. Medians come off first, while there is a column of ones."""
    X, y = fit.frame.X[:, fit.solution.kept], response(fit.frame)
    level = median(spaced(y)) * fit.frame.design.intercept
    return fit.whiten(X - median_centre(X)), fit.whiten(y - level)


def least_squares_without(fit: Fit, outliers: Bools) -> LinearFit:
    """Least squares, with the fit's prior weights, on its other rows."""
    frame = fit.frame.take(np.flatnonzero(~outliers)) if outliers.any() else fit.frame
    solution = resistant_solution(frame)
    return LinearFit(frame, solution, solution.centred_coef, solution.residuals, solution.exact)

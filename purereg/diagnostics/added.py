"""Would another column, or another factor, explain the residuals?

Neither needs a refit. A new column matters only through what the model cannot already fit of it,
so its t statistic follows from the correlation r of that part with the residuals:

    t = r √(df / (1 - r²)).

A factor needs no column for each level. Take the group means out of the residuals and out of the
predictors, and least squares leaves the same sum of squares as the larger model would.

Frisch and Waugh (1933), Econometrica 1, 387.

>>> import purereg as pr
>>> fit = pr.lm("y ~ 1", {"y": [1, 3, 5, 7]})
>>> F, df = added_factor(fit, np.array([0, 0, 1, 1]))
>>> round(F, 9), df
(8.0, (1, 2))
"""

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.fits.fit import Fit
from purereg.solvers.least_squares import least_squares

ROUNDING = 1e-16  # a share of a sum of squares that is only rounding error


def added_column(fit: Fit, Q: Floats, column: Floats) -> float | None:
    """The t statistic of one more column, given the fit's `orthonormal_rows`; None if aliased."""
    column, e = fit.whiten(column), fit.normalized_residuals
    new = column - Q @ (column @ Q)
    if not new @ new > ROUNDING * (column @ column):
        return None
    r = float(new @ e / np.sqrt((new @ new) * (e @ e)))
    return float(r * np.sqrt((fit.nobs - fit.rank - 1) / max(1 - r * r, ROUNDING)))


def added_factor(fit: Fit, codes: Ints) -> tuple[float, tuple[int, int]]:
    """The F statistic of one more factor, and its degrees of freedom. Every level must occur.

    If the errors are correlated, it is that of the whitened rows, taken as plain ones.
    """
    ones = np.ones(fit.nobs) if fit.whitener.correlated else fit.whiten(np.ones(fit.nobs))
    sizes, e = np.bincount(codes, ones * ones), fit.normalized_residuals

    def within(x: Floats) -> Floats:
        left = x - ones * (np.bincount(codes, ones * x) / sizes)[codes]
        return left if left @ left > ROUNDING * (x @ x) else np.zeros(len(x))

    Q = np.reshape([within(q) for q in fit.orthonormal_rows().T], (-1, fit.nobs)).T
    larger = least_squares(Q, within(e))
    rank = larger.rank + len(sizes)
    df = rank - fit.rank, fit.nobs - rank
    rss = larger.residual_norm**2 + ROUNDING * (e @ e)
    return float((e @ e - rss) / rss * df[1] / max(df[0], 1)), df

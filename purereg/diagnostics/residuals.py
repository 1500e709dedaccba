"""Which residuals does a test look at?

Raw residuals need not be alike even when the model is right: weights give them different
variances, and gls expects them to be correlated. The normalized residuals should be independent
and alike, whatever the scale of the weights, so the tests use those.

The tests' distributions are worked out for least squares. A robust fit is therefore tested
through least squares, without the outliers that it has found (screening.py).

>>> import purereg as pr
>>> data = {"x": range(9), "y": [0.1, 1.3, 1.8, 3.2, 40, 4.9, 6.1, 6.7, 8.2]}
>>> fit_to_examine(pr.rlm("y ~ x", data), "a test")[0].rows
array([0, 1, 2, 3, 5, 6, 7, 8])
"""

from typing import Any

import numpy as np

from purereg.arrays import Floats
from purereg.diagnostics.samples import numbers, standardize
from purereg.diagnostics.screening import confirmed_outliers, least_squares_without
from purereg.errors import PureregError
from purereg.fits.fit import Fit, check_fit
from purereg.numerics.scaling import scale_rows
from purereg.printing import counted
from purereg.solvers.linear.centring import centred_product

Notes = tuple[str, ...]

NO_ROOM = 1e-9  # a leverage this close to 1 leaves a row no residual to speak of


def fit_to_examine(fit: Fit, function: str) -> tuple[Fit, Notes]:
    """The least-squares fit whose residuals are to be tested, and what to say about them."""
    examined, t = with_least_squares(fit, function)
    notes = describe_residuals(examined)
    if examined is not fit:
        rejected = counted(len(t), "outlying row")
        notes += (f"the robust fit is tested through least squares, without its {rejected}",)
    return examined, notes


def residuals_with_outliers(fit: Fit, function: str) -> tuple[Floats, Notes]:
    """That fit's normalized residuals, and then the t of each outlier that it has left out."""
    examined, t = with_least_squares(fit, function)
    notes = describe_residuals(examined)
    if examined is not fit:
        how = f", with {counted(len(t), 'outlying row')} predicted from the others" * bool(len(t))
        notes += (f"the robust fit is tested on the residuals of least squares{how}",)
    return np.append(examined.normalized_residuals, t), notes


def with_least_squares(fit: Fit, function: str) -> tuple[Fit, Floats]:
    """The fit itself, or least squares without a robust fit's outliers, and those outliers' t."""
    check_residuals(fit, function)
    outlying = np.empty(0)
    if not fit.is_least_squares:
        t = confirmed_outliers(fit)
        fit, outlying = least_squares_without(fit, t != 0), t[t != 0]
        check_residuals(fit, function)
    if fit.nobs - fit.rank < 2:
        raise PureregError(
            f"{function} needs 2 residual degrees of freedom; with 1, the predictors alone "
            "decide the pattern of the residuals"
        )
    return fit, outlying


def check_residuals(fit: Fit, function: str) -> None:
    check_fit(fit, function)
    if fit.exact_fit:
        raise PureregError(f"{function} has no residuals to examine: the fit is exact")


def describe_residuals(fit: Fit) -> Notes:
    if fit.whitener.correlated:
        return ("the residuals are normalized, so the fitted correlation is allowed for",)
    weights = fit.whitener.weights
    notes = () if weights is None else ("the residuals are weighted",)
    # Only a row with no residual can have leverage 1, so we need not compute the others'.
    zero = np.flatnonzero(np.abs(fit.normalized_residuals) < 1e-8)
    Q = fit.solution.basis.coordinates(fit.frame.X[zero])
    Q = scale_rows(Q, None if weights is None else weights[zero])
    if count := int(np.count_nonzero(np.vecdot(Q, Q) > 1 - NO_ROOM)):
        return (*notes, f"leverage 1 forces {counted(count, 'residual')} to 0, which can mislead")
    return notes


def values_of(x: Any, function: str, name: str = "x") -> Floats:
    """A fit's normalized residuals, or a vector as floats, with NaN where it is missing."""
    if isinstance(x, Fit):
        check_residuals(x, function)
        return x.normalized_residuals
    return numbers(x, function, name)


def fitted_pattern(fit: Fit, *, offset: bool = True) -> Floats:
    """The fitted values, standardized; zeros if only rounding error tells them apart."""
    fitted = centred_product(fit.frame.X, fit.centred_coef.centre, fit.centred_coef.slopes)
    if offset and fit.frame.offset is not None:
        fitted = fitted + (fit.frame.offset - fit.frame.offset[0])
    flat = np.ptp(fitted) <= 1e-13 * np.abs(fit.residuals[:100]).mean()
    return np.zeros(len(fitted)) if flat else standardize(fitted)


def varying_fitted(fit: Fit, function: str) -> Floats:
    z = fitted_pattern(fit)
    if not z.any():
        raise PureregError(f"{function} needs fitted values that vary, and these are all equal")
    return z

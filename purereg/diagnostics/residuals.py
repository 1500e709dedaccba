"""Which numbers does a test look at, given a vector or a fit?

Raw residuals need not be alike even when the model is right: weights give them different
variances, and gls expects them to be correlated. The normalized residuals should be independent
and alike, whatever the scale of the weights, so the tests use those.

The tests' distributions are worked out for least squares. A robust fit is therefore tested
through least squares on the rows that it does not reject (screening.py).

>>> standardise(np.array([1e200, 3e200, 5e200])).round(6)
array([-1.224745,  0.      ,  1.224745])
"""

import math
from typing import Any

import numpy as np

from purereg.arrays import Bools, Floats
from purereg.data import Logical, to_column
from purereg.diagnostics.screening import disowned_by, refit_on, whitened_rows
from purereg.errors import PureregError
from purereg.fits.fit import Fit, check_fit
from purereg.models.gls_fit import GlsFit
from purereg.models.lm import LinearFit
from purereg.numerics.scaling import binary_scale, norm
from purereg.printing import counted
from purereg.solvers.linear.centring import centred_product

Notes = tuple[str, ...]

NO_ROOM = 1e-9  # a leverage this close to 1 leaves a row no residual to speak of


def fit_to_examine(fit: Fit, function: str) -> tuple[LinearFit | GlsFit, Notes]:
    """The least-squares fit whose residuals are to be tested, and what to say about them."""
    check_residuals(fit, function)
    notes = describe_residuals(fit)
    if not isinstance(fit, LinearFit | GlsFit):
        kept = disowned_by(fit, *whitened_rows(fit)) == 0
        rejected = counted(int((~kept).sum()), "outlying row")
        notes += (f"the robust fit is tested through least squares, without its {rejected}",)
        fit = refit_on(fit, kept)
        check_residuals(fit, function)
    check_freedom(fit, function)
    return fit, notes


def check_freedom(fit: Fit, function: str) -> None:
    if len(fit.rows) - fit.rank < 2:
        raise PureregError(
            f"{function} needs 2 residual degrees of freedom; with 1, the predictors alone "
            "decide the pattern of the residuals"
        )


def check_residuals(fit: Fit, function: str) -> None:
    check_fit(fit, function)
    if fit.exact_fit:
        raise PureregError(f"{function} has no residuals to examine: the fit is exact")


def describe_residuals(fit: Fit) -> Notes:
    if isinstance(fit, GlsFit) and fit.correlation is not None:
        return ("the residuals are normalized, so the fitted correlation is allowed for",)
    notes = () if fit.frame.weights is None else ("the residuals are weighted",)
    # Only a row with no residual can have leverage 1, so we need not compute the others'.
    zero = np.flatnonzero(np.abs(fit.normalized_residuals) < 1e-8)
    Q = fit.solution.basis.coordinates(fit.frame.X[zero])
    leverage = np.vecdot(Q, Q) * (1 if fit.frame.weights is None else fit.frame.weights[zero])
    if count := int(np.count_nonzero(leverage > 1 - NO_ROOM)):
        return (*notes, f"leverage 1 forces {counted(count, 'residual')} to 0, which can mislead")
    return notes


def values_of(x: Any, function: str, name: str = "x") -> Floats:
    """A fit's normalized residuals, or a vector as floats, with NaN where it is missing."""
    if isinstance(x, Fit):
        check_residuals(x, function)
        return x.normalized_residuals
    column = to_column(x, name)
    values = column.values if isinstance(column, Logical) else column
    if not isinstance(values, np.ndarray) or values.dtype.kind != "f" or values.ndim != 1:
        raise PureregError(f"{function} needs {name} to be a vector of numbers, or a fit")
    if (infinite := np.isinf(values)).any():
        raise PureregError(f"{name} is infinite in row {infinite.argmax() + 1}")
    return np.asarray(values, dtype=float)


def known(values: Floats, least: int, function: str, name: str = "x") -> Floats:
    """The values that are not missing, of which there must be at least `least`."""
    absent = np.isnan(values)
    values = values[~absent] if absent.any() else values
    if len(values) < least:
        raise PureregError(
            f"{function} needs at least {counted(least, 'value')} in {name}, not {len(values)}"
        )
    return values


def deviations(x: Floats) -> tuple[Floats, float]:
    """x less its mean, in a unit that is safe to square, and that unit."""
    unit = float(binary_scale(x))
    d = x / unit
    d -= d[0]  # exact when there is a large offset, which would blur the mean
    d -= d.sum() / len(d)
    return d, unit


def standardise(x: Floats, among: Bools | None = None) -> Floats:
    """x with mean 0 and mean square 1, `among` some rows or all; zeros if it is constant."""
    if among is not None:
        d = x - x[among].mean()
        return d / (norm(d[among]) / math.sqrt(among.sum()) or math.inf)
    d = deviations(x)[0]
    d /= math.sqrt(d @ d / len(d)) or 1.0
    return d


def fitted_pattern(fit: Fit, *, offset: bool = True, among: Bools | None = None) -> Floats:
    """The fitted values, standardised; zeros if only rounding error tells them apart."""
    fitted = centred_product(fit.frame.X, fit.centred_coef.centre, fit.centred_coef.slopes)
    if offset and fit.frame.offset is not None:
        fitted = fitted + (fit.frame.offset - fit.frame.offset[0])
    rows = slice(None) if among is None else among
    flat = np.ptp(fitted[rows]) <= 1e-13 * np.abs(fit.residuals[rows][:100]).mean()
    return np.zeros(len(fitted)) if flat else standardise(fitted, among)

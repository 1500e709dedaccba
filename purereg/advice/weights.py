"""Which weights would make a fit's errors alike, or leave out its outliers?

Each function returns one weight for every row of the data, with 0 for those that the fit left
out, so that the result can be given to a fitter as it is.

>>> import purereg as pr
>>> prior_weights(pr.lm("y ~ 1", {"y": [1, None, 2, 4]}, weights=[3, 3, 2, 1]))
array([3., 0., 2., 1.])
"""

from typing import Any

import numpy as np

from purereg.advice.columns import Columns
from purereg.advice.outliers import Outliers
from purereg.arrays import Floats
from purereg.covariance import VarExp, VarIdent, VarPower
from purereg.data import Factor
from purereg.diagnostics.residuals import check_residuals
from purereg.errors import check_choice, quiet
from purereg.fits.fit import Fit, check_fit
from purereg.solvers.reml import reml


@quiet
def variance_weights(fit: Fit, *, by: str | None = None) -> Floats:
    """Weights that even out a fit's errors, times its own weights.

    by   the predictor that the spread follows, a number or a factor; by default the fitted value

    They come from the likeliest of `VarIdent`, `VarPower` and `VarExp`, as `gls` fits them.
    They are for `rlm`, which has no variance functions.
    """
    check_residuals(fit, "variance_weights")
    columns, X, e = Columns(fit), fit.frame.X[:, fit.solution.kept], fit.residuals
    named = {x.column: x.values for x in columns.predictors if x.label == x.name}
    named |= {x.label: x.values for x in columns.predictors} | columns.groups
    if by is not None:
        check_choice("by", by, named)
    x = fit.fitted if by is None else named[by]
    if not fit.is_least_squares:  # keep its estimate, and count an outlier as a large error only
        X, largest = np.ones((len(e), 1)), abs(e[~Outliers.of(columns).flagged]).max()
        e = e.clip(-largest, largest)
    fits = [reml(X, e, kind(x), weights=fit.frame.weights) for kind in variance_functions(x)]
    weights: Any = max(fits, key=lambda estimate: estimate.log_lik).weights
    return for_all_rows(fit, weights / prior_weights(fit)[fit.rows])


def variance_functions(x: Any) -> list[Any]:
    return [VarIdent] if isinstance(x, Factor) else [VarPower, VarExp] if x.min() > 0 else [VarExp]


@quiet
def outlier_weights(fit: Fit) -> Floats:
    """A fit's own weights, but 0 for the outliers that `diagnose` names.

    It is for `gls`, which has no robust form. A row of weight 0 leaves its gap in time.
    """
    check_fit(fit, "outlier_weights")
    return for_all_rows(fit, np.where(Outliers.of(Columns(fit)).flagged, 0.0, 1.0))


def prior_weights(fit: Fit) -> Floats:
    """The weights that a fit was given, or ones: a weight for each row of its data."""
    check_fit(fit, "prior_weights")
    return for_all_rows(fit, np.ones(fit.nobs))


def for_all_rows(fit: Fit, factors: Floats) -> Floats:
    frame = fit.frame
    weights = np.zeros(fit.nobs + frame.n_missing + frame.n_zero_weight)
    weights[frame.rows] = factors if frame.weights is None else factors * frame.weights
    return weights

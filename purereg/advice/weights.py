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
from purereg.covariance import VarExp, VarIdent
from purereg.covariance.structure import VarianceStructure
from purereg.data import Factor
from purereg.diagnostics.residuals import check_residuals
from purereg.diagnostics.samples import standardize
from purereg.errors import check_choice, quiet
from purereg.fits.fit import Fit, check_fit
from purereg.solvers.reml import reml


@quiet
def variance_weights(fit: Fit, *, by: str | None = None) -> Floats:
    """Weights that even out a fit's errors, times its own weights.

    by   the predictor that the spread follows, a number or a factor; by default the fitted value

    They come from the likeliest of `VarIdent`, `VarPower` and `VarExp`, fitted by `gls`. Use them
    with `rlm`, which has no variance functions; its outliers take no part in the estimate.
    """
    check_residuals(fit, "variance_weights")
    columns = Columns.of(fit)
    named = {None: fit.fitted} | {p.label: p.values for p in columns.predictors} | columns.groups
    named |= {p.column: p.values for p in columns.predictors if p.label == p.name}
    if by is not None:
        check_choice("by", by, [name for name in named if name])
    x, X = named[by], fit.frame.X[:, fit.solution.kept]
    kept = np.ones(fit.nobs, dtype=bool) if fit.is_least_squares else ~Outliers.of(columns).flagged
    prior = prior_weights(fit)[fit.rows][kept]

    def estimate(function: VarianceStructure) -> Any:
        return reml(X[kept], fit.residuals[kept], function, weights=prior)

    if isinstance(x, Factor):
        fitted = estimate(VarIdent(x.codes[kept]))
        weights = fitted.errors.fitted_whitener(fitted.peak.theta).weights / prior
        means = np.bincount(x.codes[kept], weights, len(x.levels)) / np.bincount(
            x.codes[kept], None, len(x.levels)
        )
        return for_all_rows(fit, np.nan_to_num(means, nan=weights.min())[x.codes])
    # A power of x is an exponential in log x.
    fits = [
        (z, estimate(VarExp(z[kept])))
        for z in map(standardize, [x, np.log(x)][: 1 + int(x.min() > 0)])
    ]
    z, best = max(fits, key=lambda pair: pair[1].log_lik)
    return for_all_rows(
        fit, np.exp(-2 * best.parameters["expon"] * z.clip(z[kept].min(), z[kept].max()))
    )


@quiet
def outlier_weights(fit: Fit) -> Floats:
    """A fit's own weights, but 0 for the outliers that `diagnose` names.

    It is for `gls`, which has no robust form, to show how much those rows matter. A row of
    weight 0 leaves its gap in time.
    """
    check_fit(fit, "outlier_weights")
    return for_all_rows(fit, 1.0 - Outliers.of(Columns.of(fit)).flagged)


def prior_weights(fit: Fit) -> Floats:
    """The weights that a fit was given, or ones: a weight for each row of its data."""
    check_fit(fit, "prior_weights")
    return for_all_rows(fit, np.ones(fit.nobs))


def for_all_rows(fit: Fit, factors: Floats) -> Floats:
    frame = fit.frame
    weights = np.zeros(fit.nobs + frame.n_missing + frame.n_zero_weight)
    weights[frame.rows] = factors if frame.weights is None else factors * frame.weights
    return weights

"""Which weights would make a fit's errors alike?

Model the size of an error as E|e| = exp(a + b·g), for some shape g of one predictor, and weight
each row by the inverse square. Sizes are skewed like a gamma variable, so a and b come from
Fisher's scoring: regress |e| / E|e| - 1 on g, step, and repeat. The better weights then give
better residuals, and so better weights.

Each function returns one weight for every row of the data, with 0 for those that the fit left
out, so that the result can be given to a fitter as it is.

Davidian and Carroll (1987), J. Amer. Statist. Assoc. 82, 1079.

>>> import purereg as pr
>>> prior_weights(pr.lm("y ~ 1", {"y": [1, None, 2, 4]}, weights=[3, 3, 2, 1]))
array([3., 0., 2., 1.])
"""

import numpy as np

from purereg.advice.evidence import predictors, with_ones
from purereg.advice.spread import shape
from purereg.advice.unusual import Unusual
from purereg.arrays import Floats
from purereg.diagnostics.residuals import NO_ROOM, check_residuals, fitted_pattern, standardise
from purereg.diagnostics.screening import whitened_rows
from purereg.errors import check_choice, quiet
from purereg.fits.fit import Fit, check_fit
from purereg.solvers.least_squares import least_squares

WIDEST = np.log(30)  # no row's SD is put further than this factor from the typical one


@quiet
def variance_weights(fit: Fit, *, by: str | None = None) -> Floats:
    """Weights that even out a fit's errors, estimated from its residuals, times its own weights.

    by   the predictor that the spread follows, a number or a factor; by default the fitted value
    """
    check_residuals(fit, "variance_weights")
    shapes = shapes_of(fit, by)
    Z, y = whitened_rows(fit)
    usable, weights = ~Unusual.of(fit, Z, y).aside, np.ones(len(y))
    for _ in range(3):
        part = least_squares(Z[usable], y[usable], weights[usable], intercept=False)
        size = np.abs(part.centred_coef.residuals(Z, y))
        Q = part.basis.coordinates(Z)
        complement = 1 - usable * weights * np.vecdot(Q, Q)
        free = complement > NO_ROOM
        size = size[free] / np.sqrt(complement[free])
        fits = [size_model(G[free], size) for G in shapes]
        best = int(np.argmin([loss for loss, _ in fits]))
        log_size = shapes[best] @ fits[best][1]
        weights = np.exp(-2 * np.clip(log_size - log_size.mean(), -WIDEST, WIDEST))
    return spread_over_data(fit, weights)


def shapes_of(fit: Fit, by: str | None) -> list[Floats]:
    """The designs [1 g] that the log of the spread might follow."""
    x = fitted_pattern(fit) if fit.fitted.min() <= 0 else fit.fitted
    if by is not None:
        named = {p.name: p for p in predictors(fit)}
        check_choice("by", by, named)
        if named[by].is_factor:
            return [with_ones(named[by].columns)]
        x = named[by].columns[:, 0]
    level, distance = (shape(standardise(x), reading) for reading in ("level", "distance"))
    shapes = [level, *(np.log(g - g.min() + 0.2) for g in (level, -level, distance))]
    if x.min() > 0:
        shapes.append(standardise(np.log(x / x[0])))
    return [with_ones(g[:, None]) for g in shapes]


def size_model(G: Floats, size: Floats) -> tuple[float, Floats]:
    """Fit E size = exp(G b). Returns the gamma loss, and b."""
    basis = least_squares(G, size, intercept=True).basis
    Q, b = basis.coordinates(G), np.zeros(G.shape[1])
    b[0] = np.log(np.median(size) or size.mean())
    for _ in range(20):
        ratio = size / np.exp(G @ b)
        b += basis.to_coef @ ((np.minimum(ratio, 4) - 1) @ Q) / 2  # the cap disarms outliers
    return float(np.mean(G @ b + np.minimum(ratio, 4 + 4 * np.log(np.maximum(ratio / 4, 1))))), b


@quiet
def outlier_weights(fit: Fit) -> Floats:
    """A fit's own weights, but 0 for the outliers that `diagnose` names.

    It is for `gls`, which has no robust form, to show how much those rows matter. A row of
    weight 0 leaves its gap in time.
    """
    check_fit(fit, "outlier_weights")
    return spread_over_data(fit, (Unusual.of(fit, *whitened_rows(fit)).t == 0).astype(float))


def prior_weights(fit: Fit) -> Floats:
    """The weights that a fit was given, or ones: a weight for each row of its data."""
    check_fit(fit, "prior_weights")
    return spread_over_data(fit, np.ones(len(fit.rows)))


def spread_over_data(fit: Fit, factors: Floats) -> Floats:
    frame = fit.frame
    weights = np.zeros(len(frame.rows) + frame.n_missing + frame.n_zero_weight)
    weights[frame.rows] = factors if frame.weights is None else factors * frame.weights
    return weights

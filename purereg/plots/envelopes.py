"""How far may a point stray before it means something? The curves that the panels hold it against.

The i-th smallest of n uniform values follows Beta(i, n + 1 - i). Φ⁻¹ of that law's quantiles
says how far the i-th point of a Q-Q plot may stray: the envelope.

Cook's distance is D = r² h / (p (1 - h)), so among residuals r and leverages h, the rows of one
distance lie on the contour r = ±√(D p (1 - h) / h).

Atkinson (1985), Plots, Transformations and Regression. David and Nagaraja (2003), Order
Statistics, chapter 2.

>>> cook_contour(0.5, np.array([0.2, 0.5]), rank=2)
array([2., 1.])
"""

import numpy as np

from purereg.arrays import Floats
from purereg.diagnostics.normality import NormalQuantiles
from purereg.distributions import pnorm, qbeta, qnorm
from purereg.errors import quiet


@quiet
def qq_envelope(points: NormalQuantiles, level: float) -> tuple[Floats, Floats, Floats]:
    """Normal scores along the quartile line, and the pointwise limits below and above it.

    They are exact if that line is the true one. `car::qqPlot` approximates the same limits.
    """
    z = np.sort(points.theoretical[~np.isnan(points.theoretical)])
    n = len(z)
    ranks = np.arange(1.0, n + 1)
    if n > 200:  # evenly along the axis, which in the tails is every rank
        ranks = np.unique(np.round(n * pnorm(np.linspace(z[0], z[-1], 200)) + 0.5))
    lower = qnorm(qbeta((1 - level) / 2, ranks, n + 1 - ranks))
    upper = -qnorm(qbeta((1 - level) / 2, n + 1 - ranks, ranks))
    centre, slope = points.intercept, points.slope
    return z[ranks.astype(np.intp) - 1], centre + slope * lower, centre + slope * upper


def cook_contour(distance: float, leverage: Floats, *, rank: int) -> Floats:
    """The standardized residual at which a row of each leverage has this Cook's distance."""
    return np.sqrt(distance * rank * (1 - leverage) / leverage)

"""Which residuals should a plot show, and what should it hold them against?

Each kind of fit has residuals that look like N(0, 1) if its model is right, and we show those.

The i-th smallest of n uniform values follows Beta(i, n + 1 - i). Φ⁻¹ of that law's quantiles
says how far the i-th point of a Q-Q plot may stray: the envelope.

Cook's distance is D = r² h / (p (1 - h)), so among residuals r and leverages h, the rows of one
distance lie on the contour r = ±√(D p (1 - h) / h).

Atkinson (1985), Plots, Transformations and Regression. David and Nagaraja (2003), Order
Statistics, chapter 2.

>>> cook_contour(0.5, np.array([0.2, 0.5]), rank=2)
array([2., 1.])
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from purereg.arrays import Floats
from purereg.diagnostics.influence import Influence, influence
from purereg.diagnostics.normality import NormalQuantiles
from purereg.distributions import pnorm, qbeta, qnorm
from purereg.errors import quiet
from purereg.fits.fit import Fit, check_fit
from purereg.models.gls_fit import GlsFit
from purereg.models.lm import LinearFit
from purereg.numerics.scaling import norm, scale_rows
from purereg.solvers.least_squares import least_squares


@dataclass(frozen=True, eq=False)
class RowMeasures:
    """What the plots show of each row, for any kind of fit."""

    fit: Fit

    @classmethod
    def of(cls, fit: Fit, function: str) -> "RowMeasures":
        check_fit(fit, function)
        return cls(fit)

    @cached_property
    def deletion(self) -> Influence | None:
        """The deletion diagnostics, which a robust fit does not have."""
        return influence(self.fit) if isinstance(self.fit, LinearFit | GlsFit) else None

    @property
    def residuals(self) -> Floats:
        """√w e. R's first panel leaves the weights out, and so cannot show whether they work."""
        return scale_rows(self.fit.residuals, self.fit.frame.weights)

    @cached_property
    def standardized(self) -> Floats:
        """R's rstandard, or a robust fit's residuals over its scale; NaN if there is none."""
        if self.deletion is not None:
            return self.deletion.standardized
        return self.fit.normalized_residuals * (np.nan if self.fit.exact_fit else 1)

    @property
    def independent(self) -> Floats:
        """The same, except that gls gives its normalized residuals, which are uncorrelated."""
        if not isinstance(self.fit, GlsFit) or self.fit.correlation is None:
            return self.standardized
        return self.fit.normalized_residuals

    @cached_property
    def leverage(self) -> Floats:
        """The hat values. R weights them by robustness for rlm, which hides the rows it rejects."""
        if self.deletion is not None:
            return self.deletion.leverage
        Q = self.fit.orthonormal_rows()
        if np.abs(Q).max(initial=0) > 2:
            # The fit shrank a fill value to find its basis. At 1e5 that row's leverage is still 1.
            Q = Q / np.abs(Q).max(axis=1, initial=1e5, keepdims=True)
            Q = least_squares(Q, Q[:, 0], intercept=False).basis.coordinates(Q)
        return np.einsum("ij,ij->i", Q, Q)

    @property
    def leverage_threshold(self) -> float:
        return 2 * self.fit.rank / len(self.fit.rows)

    def pull(self, u: Floats) -> Floats:
        """How hard each row pulls on the slope of an added variable u: in proportion to dfbeta."""
        share = np.abs(self.fit.whitener.leave_one_out(u)) / norm(u)
        if self.deletion is None:
            return share * np.abs(self.residuals)
        # A row of leverage 1 that bears on the slope at all can put it anywhere.
        decisive = self.deletion.leverage_one & (share > 1e-8)
        return np.where(decisive, np.inf, share * np.abs(self.deletion.deletions.prediction_error))

    @property
    def concern(self) -> Floats:
        """Cook's distance; for a robust fit, |r| √h, which ranks the rows much as it would."""
        if self.deletion is not None:
            return self.deletion.cooks_distance
        return np.abs(self.standardized) * np.sqrt(self.leverage)


@quiet
def qq_envelope(points: NormalQuantiles, level: float) -> tuple[Floats, Floats, Floats]:
    """Positions along the quartile line, and the pointwise limits below and above it.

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

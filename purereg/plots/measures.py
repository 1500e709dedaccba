"""Which residuals should a plot show?

Each kind of fit has residuals that look like N(0, 1) if its model is right, and we show those. For
least squares they are standardized by their own standard errors, under correlated errors they are
whitened, and a robust fit's are divided by its scale.

>>> import purereg as pr
>>> RowMeasures(pr.lm("y ~ 1", {"y": [1.0, 1.0, 4.0]})).standardized.round(3)
array([-0.707, -0.707,  1.414])
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from purereg.arrays import Floats
from purereg.diagnostics.influence import influence
from purereg.fits.fit import Fit, check_fit
from purereg.fits.influence import Influence
from purereg.numerics.scaling import norm, scale_rows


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
        return influence(self.fit) if self.fit.is_least_squares else None

    @property
    def residuals(self) -> Floats:
        """√w e. R's first panel leaves the weights out, and so cannot show whether they work."""
        return scale_rows(self.fit.residuals, self.fit.whitener.weights)

    @cached_property
    def standardized(self) -> Floats:
        """R's rstandard, or a robust fit's residuals over its scale; NaN if there is none."""
        if self.deletion is not None:
            return self.deletion.standardized
        return self.fit.normalized_residuals * (np.nan if self.fit.exact_fit else 1)

    @property
    def independent(self) -> Floats:
        """The same, except that correlated errors give their normalized residuals."""
        return self.fit.normalized_residuals if self.fit.whitener.correlated else self.standardized

    @property
    def adjective(self) -> str:
        """What the `independent` residuals are called."""
        if self.fit.whitener.correlated:
            return "normalized"
        return "standardized" if self.fit.is_least_squares else "scaled"

    @cached_property
    def leverage(self) -> Floats:
        """The hat values. R weights them by robustness for rlm, which hides the rows it rejects."""
        if self.deletion is not None:
            return self.deletion.leverage
        Q = self.fit.orthonormal_rows()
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
    def importance(self) -> Floats:
        """Cook's distance; for a robust fit, |r| √h, which ranks the rows much as it would."""
        if self.deletion is not None:
            return self.deletion.cooks_distance
        return np.abs(self.standardized) * np.sqrt(self.leverage)

"""How do we get from the ordinary fit to the generalised one?

Write the rows in the ordinary fit's orthonormal basis Q, and put its residuals e in the place of
y. Offsets, units and aliased columns have then been dealt with before φ comes into it. For any
φ, regressing the whitened e on the whitened Q gives the correction to the ordinary fit, and the
triangle of that regression turns Q into a basis that is orthonormal after whitening.

>>> from purereg.models.timeline import build_timeline
>>> from purereg.solvers.least_squares import least_squares
>>> X, timeline = np.ones((3, 1)), build_timeline(np.arange(3.0), None, str)
>>> ordinary = least_squares(X, np.array([0.0, 5.0, 0.0]), intercept=True)
>>> series = Series.of(X, None, ordinary, timeline, reml=True)
>>> series.solve(np.log(3))[0].centred_coef.coef.round(9)  # at φ = ½ the middle row counts half
array([1.])
"""

from dataclasses import dataclass, replace

import numpy as np

from purereg.arrays import Floats, row_blocks
from purereg.errors import quiet
from purereg.models.ar1 import Likelihood
from purereg.models.timeline import Timeline
from purereg.models.whitening import Whitener
from purereg.numerics.scaling import scale_rows, unscale_rows
from purereg.numerics.triangular import invert
from purereg.solvers.least_squares import Solution
from purereg.solvers.linear.centring import Basis, CentredCoef, centred_product


@dataclass(frozen=True, eq=False)
class Series:
    """An ordinary least-squares fit, made ready to be corrected for any φ."""

    X: Floats
    weights: Floats | None
    ordinary: Solution
    likelihood: Likelihood  # of [Q, e / ‖e‖]

    @classmethod
    def of(
        cls,
        X: Floats,
        weights: Floats | None,
        ordinary: Solution,
        timeline: Timeline,
        *,
        reml: bool,
    ) -> "Series":
        """Build the rows [Q, e / ‖e‖] in time order, a block at a time."""
        rows = np.empty((len(X), len(ordinary.kept) + 1), order="F")
        for block in row_blocks(len(X)):
            at = timeline.order[block]
            Q = ordinary.basis.coordinates(X.T.take(at, axis=1).T)
            rows[block, :-1] = scale_rows(Q, None if weights is None else weights[at])
            rows[block, -1] = ordinary.residuals[at] / (ordinary.residual_norm or 1.0)
        return cls(X, weights, ordinary, Likelihood.of(rows[None], timeline, reml=reml))

    @quiet
    def solve(self, theta: Floats | float) -> tuple[Solution, Floats]:
        """Least squares on the rows whitened at θ, and its residuals before any whitening."""
        ordinary, basis = self.ordinary, self.ordinary.basis
        R = self.likelihood.factor(np.reshape(theta, (1, 1)))[0][0, 0]
        R[:, -1] *= ordinary.residual_norm
        inverse = invert(R[:-1, :-1])
        correction = basis.matrix @ (inverse @ R[:-1, -1])

        change = scale_rows(centred_product(self.X, basis.centre, correction), self.weights)
        weighted = ordinary.residuals - change
        solution = replace(
            ordinary,
            centred_coef=CentredCoef(
                basis.centre, ordinary.centred_coef.level, ordinary.centred_coef.slopes + correction
            ),
            basis=Basis(basis.centre, basis.matrix @ inverse),
            effects=R[:-1] @ np.append(ordinary.effects, 1),
            residuals=Whitener.at(theta, self.likelihood.timeline, None).whiten(weighted),
            residual_norm=abs(float(R[-1, -1])),
        )
        return solution, unscale_rows(weighted, self.weights)

    def log_lik(self, theta: Floats) -> Floats:
        """The log-likelihood at each θ, in the units of the user's X and y."""
        likelihood, ordinary = self.likelihood, self.ordinary
        units = -likelihood.size * np.log(ordinary.residual_norm)
        if likelihood.reml:
            units -= ordinary.log_det / 2
        if self.weights is not None:
            units += np.log(self.weights).sum() / 2
        return likelihood.at(theta[None])[0][0] + units

"""How much does it matter that θ was estimated, and not known?

nlme takes V(θ) as known, so that the variance v of any combination c·b is uncertain only through
σ², and t has n - p degrees of freedom. Satterthwaite matches v to a scaled chi-square instead:

    ν = 2 / Var(log v),    Var(log v) = gᵀH⁻¹g,

where g is the gradient of log v with respect to θ and log σ, and H is the curvature of -ℓ. Take
directions in which the estimates are independent and have a standard error of 1, and Var(log v) is
the sum of the squared slopes along them. In the profile likelihood σ is one such direction, with
the slope √(2/N). The others are the rows of any L with LᵀL = H⁻¹.

On a boundary ℓ has no curvature to go by. There the direction leads to where the parameter's
profile has dropped by ½, which is what one standard error means wherever ℓ is a parabola.

Satterthwaite (1946), Biometrics Bull. 2, 110. Giesbrecht and Burns (1985), Biometrics 41, 477.

>>> degrees_of_freedom(np.ones((1, 1)), np.full((2, 1, 1), 0.5), most=9)
array([4.])
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from purereg.arrays import Bools, Floats
from purereg.covariance.error_model import ErrorModel
from purereg.numerics.cholesky import inverse_cholesky
from purereg.numerics.newton import derivatives
from purereg.numerics.scaling import row_norms
from purereg.numerics.triangular import invert
from purereg.solvers.likelihood.optimum import Optimum
from purereg.solvers.likelihood.profile import Profile
from purereg.solvers.reml import Likelihood

NUDGE = 1e-4  # of θ, for a slope by central differences
PLATEAU = 0.01  # a curvature below this gives θ a standard error beyond its whole range


def degrees_of_freedom(Q: Floats, gradients: Floats, most: int) -> Floats:
    """ν for each row of Q, from `covariance_gradients`, kept between 1 and `most`."""
    lengths = row_norms(Q)[:, None]
    U = Q / np.where(lengths > 0, lengths, 1)
    variance = sum(np.vecdot(U @ D, U) ** 2 for D in gradients)
    return np.clip(2 / variance, 1, most)


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """The shape of ℓ around its peak. The likelihood's X is orthonormal once whitened there."""

    likelihood: Likelihood
    errors: ErrorModel
    optimum: Optimum

    def covariance_gradients(self) -> Floats:
        """The slope of log Cov(b) along each direction, σ's first: (directions, p, p)."""
        gradients = [np.sqrt(2 / self.likelihood.N) * np.eye(len(self.triangle) - 1)]
        for thetas, width in self.nudges:
            ahead, behind = self.log_covariance(thetas)
            gradients.append((ahead - behind) / width)
        lower, upper = self.optimum.at_lower, self.optimum.at_upper
        for j in np.flatnonzero(~self.curved):
            sides = [-1] if upper[j] > lower[j] else [1] if lower[j] > upper[j] else [-1, 1]
            ends = np.array([self.profile(int(j)).end(side, 1.0, digits=2).x for side in sides])
            gradients.append(max(self.log_covariance(ends), key=lambda D: np.sum(D * D)))
        return np.array(gradients)

    def log_covariance(self, thetas: Floats) -> Floats:
        """log C, where C is Cov(b) at each θ over that at the peak, as Padé's 2(C - I)/(C + I)."""
        triangles = np.array([self.likelihood.at(theta)[1] for theta in thetas])
        root = invert(triangles[:, :-1, :-1]) * triangles[:, -1:, -1:]
        root *= self.triangle[0, 0] / self.triangle[-1, -1]
        identity = np.eye(root.shape[-1])
        L = inverse_cholesky(root @ root.mT + identity)
        return 2 * identity - 4 * L.mT @ L

    @cached_property
    def triangle(self) -> Floats:
        """That of the whitened rows at the optimum: a multiple of the identity, up to signs."""
        return self.likelihood.at(self.optimum.theta)[1]

    @cached_property
    def curvature(self) -> Floats:
        """H, the observed information about θ."""
        return derivatives(self.likelihood, self.optimum.theta, h=5e-4)[
            2
        ]  # good to about seven digits

    @cached_property
    def curved(self) -> Bools:
        """The parameters in which ℓ has a peak with a curvature to go by."""
        curved = np.zeros(len(self.optimum.theta), dtype=bool)
        for j in np.flatnonzero(~self.optimum.on_boundary):
            curved[j] = True
            curved[j] = inverse_cholesky(self.curvature[curved][:, curved])[-1, -1] ** -2 > PLATEAU
        return curved

    @cached_property
    def directions(self) -> Floats:
        """Independent moves of one standard error each, among the `curved` parameters."""
        directions = np.zeros((self.curved.sum(), len(self.curved)))
        if len(directions):
            directions[:, self.curved] = inverse_cholesky(
                self.curvature[self.curved][:, self.curved]
            )
        return directions

    @property
    def nudges(self) -> list[tuple[Floats, float]]:
        """For each direction, a θ just ahead and one just behind, and how far apart they are."""
        steps = [(NUDGE / np.abs(direction).max(), direction) for direction in self.directions]
        return [(self.optimum.theta + np.outer([h, -h], way), 2 * h) for h, way in steps]

    def with_sigma(self, thetas: Floats) -> tuple[Floats, Floats]:
        """ℓ, and beside each parameter on its link's scale the best log(σ / σ̂), at each θ."""
        log_lik, r = self.likelihood.with_residual(thetas)
        moved = self.errors.level(thetas) - self.errors.level(self.optimum.theta)
        log_sigma = np.log(np.abs(r / self.triangle[-1, -1])) - moved
        return log_lik, np.column_stack([self.errors.linked(thetas), log_sigma])

    @cached_property
    def slopes(self) -> Floats:
        """Of those same k + 1 values: along each of the `directions`, and last along σ's own."""
        slopes = np.zeros((len(self.directions) + 1, len(self.curved) + 1))
        slopes[-1, -1] = (2 * self.likelihood.N) ** -0.5
        for i, (thetas, width) in enumerate(self.nudges):
            ahead, behind = self.with_sigma(thetas)[1]
            slopes[i] = (ahead - behind) / width
        return slopes

    @property
    def standard_errors(self) -> Floats:
        """Wald's, for those values. A parameter that is not `curved` counts as known."""
        return row_norms(self.slopes.T)

    def tangent(self, j: int) -> Floats:
        """How θ, and last σ's own part, move with value j: their regression on it."""
        weights = self.slopes[:, j] / (self.standard_errors[j] ** 2 or 1.0)
        return np.append(weights[:-1] @ self.directions, weights[-1] * self.slopes[-1, -1])

    def profile(self, j: int) -> Profile:
        """The profile likelihood of parameter j."""
        errors, anywhere = self.errors, np.sqrt(np.arange(2.0, len(self.curved) + 2))
        coordinate = j if errors.linked(anywhere)[j] == anywhere[j] else None
        widest = 0.3 if coordinate is None else 1.0  # a penalty must be tight enough to hold
        spread = float(min(self.standard_errors[j], widest)) if self.curved[j] else widest

        def evaluate(thetas: Floats) -> tuple[Floats, Floats]:
            return self.likelihood(thetas), errors.linked(thetas)[:, j]

        tangent = self.tangent(j)[:-1] * self.curved[j]
        return Profile(evaluate, self.optimum.theta, errors.bounds, spread, tangent, coordinate)

    def sigma_profile(self) -> Profile:
        """That of log(σ / σ̂). Beside θ, x holds u: the log of σ over the best σ for that θ."""

        def evaluate(x: Floats) -> tuple[Floats, Floats]:
            (log_lik, values), u = self.with_sigma(x[:, :-1]), x[:, -1]
            return log_lik - self.likelihood.N * (u + np.expm1(-2 * u) / 2), values[:, -1] + u

        bounds = np.column_stack([self.errors.bounds, [-np.inf, np.inf]])
        spread = float(min(self.standard_errors[-1], 0.3))
        return Profile(evaluate, np.append(self.optimum.theta, 0), bounds, spread, self.tangent(-1))

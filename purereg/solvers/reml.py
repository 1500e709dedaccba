"""How do we estimate the errors' variances and correlations along with the coefficients? REML.

Let y = Xβ + ε, where ε is normal with the covariance σ²V(θ); for AR(1), Vₛₜ = φ^|s-t|. For any one
θ the rest is least squares. An L with LᵀL = V⁻¹ whitens the errors, that is, makes them independent
and alike. In the code, `L.whiten(A)` is LA, and `L.log_det` is log det V. Factor the whitened rows:

    L [X y] = Q ⎡R z⎤,    β = R⁻¹z,    σ² = r² / N.
                ⎣0 r⎦

Putting that β and σ into the normal density leaves a function of θ alone, the profile likelihood:

    ℓ(θ) = -(N/2) (log(2π r²/N) + 1)  -  ½ log det V  -  Σ log |Rⱼⱼ|.

Maximum likelihood (ML) has N = n and no last term. It takes the fitted β for the true one, so it
finds the errors smaller and less correlated than they are. Restricted maximum likelihood (REML)
uses only the N = n - p directions that no β can reach. That adds the last term, which is
-½ log det XᵀV⁻¹X. All of ℓ but log det V is on the triangle's diagonal, whatever V is.

`find_optimum` tries a grid of θ's, and runs Newton's method from its peaks. So that units and
offsets cannot matter, we first fit ordinary least squares, and put its orthonormal basis Q₀ and its
residuals e in the place of X and y. That shifts ℓ by a constant, and makes R⁻¹z a correction to β.

Patterson and Thompson (1971), Biometrika 58, 545. Harville (1974), Biometrika 61, 383.

>>> from purereg.covariance import AR1
>>> estimate = reml(np.ones((8, 1)), [0, 1, 2, 1, 0, -1, -1, 0], AR1())
>>> round(estimate.parameters["phi"], 3), round(estimate.log_lik, 3)
(0.706, -9.08)
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from purereg.arrays import Floats, row_blocks
from purereg.covariance.composed import CELLS
from purereg.covariance.error_model import ErrorModel
from purereg.covariance.rows import Rows
from purereg.covariance.structure import Structure
from purereg.covariance.whitener import Whitener
from purereg.errors import PureregError, check_choice, quiet
from purereg.numerics.scaling import norm, scale_rows
from purereg.numerics.triangular import invert
from purereg.progress import with_progress
from purereg.solvers.inputs import as_weights, regression_arrays
from purereg.solvers.least_squares import Solution, least_squares
from purereg.solvers.likelihood.checks import check_computed, check_estimable
from purereg.solvers.likelihood.optimum import Optimum, find_optimum
from purereg.solvers.likelihood.shrinking import shrink
from purereg.solvers.linear.centring import Basis, centred_product
from purereg.solvers.qr import triangular_factor

MAX_ITERATIONS = 100  # for a variance that follows the fitted values; public data needed about 30
SETTLED = 1e-8  # stop when the fitted values move by less than this share of the residuals


def profile_likelihood(L: Whitener, Xy: Floats, N: int, restricted: bool) -> tuple[Floats, Floats]:
    """ℓ for one V, and the triangle that it was read from. A stack of L's gives stacks of both."""
    triangle = triangular_factor(L.whiten(Xy))
    log_diagonal = np.log(np.abs(triangle.diagonal(axis1=-2, axis2=-1)))
    log_R, log_r = log_diagonal[..., :-1], log_diagonal[..., -1]
    log_lik = -N * (log_r + (np.log(2 * np.pi / N) + 1) / 2) - L.log_det / 2
    return (log_lik - log_R.sum(axis=-1) if restricted else log_lik), triangle


@quiet
def reml(
    X: ArrayLike,
    y: ArrayLike,
    *structures: Structure | Sequence[Structure],
    weights: ArrayLike | None = None,
    method: str = "REML",
) -> "Estimate":
    """Fit y = Xβ + ε. The result has `coef`, `sigma`, `log_lik` and `parameters`.

    structures   at most one correlation and any variance functions, with arrays for their columns,
                 such as `AR1(time=t)` or `VarPower(x)`
    weights      known weights, on top of any variance functions
    method       "REML" or "ML"
    """
    check_choice("method", method, ("REML", "ML"))
    X, y = regression_arrays(X, y)
    weights = as_weights(weights, len(y))
    ordinary = least_squares(X, y, weights)
    rows = Rows(len(y), fitted=ordinary.centred_coef.at(X))
    errors = ErrorModel.of(structures, rows, weights)
    estimate = maximise_likelihood(X, ordinary, errors, method == "REML")
    return refit_to_fitted_values(X, ordinary, estimate) if errors.follows_fitted else estimate


def maximise_likelihood(
    X: Floats,
    ordinary: Solution,
    errors: ErrorModel,
    restricted: bool,
    start: Optimum | None = None,
) -> "Estimate":
    """Find the θ at which ℓ is highest, and correct the ordinary least-squares fit for it."""
    check_estimable(ordinary, errors)
    Qe = unitless_rows(X, ordinary)
    likelihood = Likelihood(Qe, errors, restricted)
    optimum = find_optimum(likelihood, errors, start, likelihood.rough)

    L, N = errors.fitted_whitener(optimum.theta), likelihood.N
    log_lik, triangle = profile_likelihood(L, Qe, N, restricted)
    check_computed(float(log_lik), errors)
    solution = gls_solution(X, ordinary, triangle, L)
    # Back in the units of X and y, r grows by ‖e‖, and det R by that of the ordinary fit.
    log_lik -= N * np.log(ordinary.residual_norm)
    if restricted:
        log_lik -= ordinary.log_det / 2
    return Estimate(solution, errors, optimum, float(log_lik), restricted)


def unitless_rows(X: Floats, solution: Solution) -> Floats:
    """[Q₀, e/‖e‖], from a solution's orthonormal basis and its residuals, to stand in for [X y].

    It has the same span, so ℓ differs by a constant. But units, offsets and aliased columns are
    gone before θ comes into it.
    """
    Qe = np.empty((len(X), solution.rank + 1), order="F")
    for rows in row_blocks(len(X)):
        Qe[rows, :-1] = solution.basis.coordinates(X[rows])
    Qe[:, -1] = solution.residuals / (solution.residual_norm or 1.0)
    return Qe


def gls_solution(X: Floats, ordinary: Solution, triangle: Floats, L: Whitener) -> Solution:
    """Generalised least squares, from the triangle of L [Q₀ e].

    R⁻¹z is its coefficients less the ordinary ones, in the basis Q₀. And L Q₀R⁻¹ is orthonormal.
    """
    basis, coef, unit = ordinary.basis, ordinary.centred_coef, ordinary.residual_norm
    R, z, r = triangle[:-1, :-1], triangle[:-1, -1] * unit, triangle[-1, -1] * unit
    whitened_basis = Basis(basis.centre, basis.matrix @ invert(R))
    correction = whitened_basis.matrix @ z
    residuals = ordinary.residuals - centred_product(X, basis.centre, correction)  # X @ correction
    return replace(
        ordinary,
        centred_coef=replace(coef, slopes=coef.slopes + correction),
        basis=whitened_basis,
        effects=R @ ordinary.effects + z,
        residuals=residuals,
        whitened_residuals=L.whiten(residuals),
        residual_norm=abs(float(r)),
    )


def refit_to_fitted_values(X: Floats, ordinary: Solution, estimate: "Estimate") -> "Estimate":
    """For a variance that follows the fitted values: refit with the new ones until they settle."""
    errors, restricted = estimate.errors, estimate.restricted
    followed, share, last_move = errors.rows.covariate(None), 1.0, None
    y = followed + ordinary.residuals
    for _ in range(MAX_ITERATIONS):
        move = (y - estimate.residuals) - followed
        if norm(scale_rows(move, estimate.weights)) < SETTLED * estimate.solution.residual_norm:
            return estimate
        # Refits can overshoot. If this move is ρ times the last, a secant says how far to go.
        if last_move is not None:
            rho = float((move / norm(last_move)) @ (last_move / norm(last_move)))
            share = min(share / max(1 - rho, 0.5), 1.0)
        followed, last_move = followed + share * move, move
        errors = errors.following(followed)
        estimate = maximise_likelihood(X, ordinary, errors, restricted, estimate.optimum)
    raise PureregError(
        "the fitted values and the variance that follows them do not settle, as when a power's "
        "fitted values come near 0 or change sign; name a covariate with of=, or use VarExp"
    )


@dataclass(frozen=True, eq=False, repr=False)
class Estimate:
    """The result of `reml`.

    solution    least squares on the whitened rows
    errors      the model V(θ), and `optimum` its estimate
    log_lik     ℓ there, `restricted` or not
    """

    solution: Solution
    errors: ErrorModel
    optimum: Optimum
    log_lik: float
    restricted: bool

    @property
    def coef(self) -> Floats:
        """β; NaN for a column that is aliased with earlier ones."""
        return self.solution.coef

    @property
    def residuals(self) -> Floats:
        """y - Xβ, not whitened."""
        return self.solution.residuals

    @property
    def sigma(self) -> float:
        """The standard deviation of an error whose weight and variance function are 1."""
        n, p = len(self.residuals), self.solution.rank
        return self.solution.residual_norm / (n - p if self.restricted else n) ** 0.5

    @property
    def parameters(self) -> dict[str, float]:
        """The structures' parameters by name, as nlme defines them."""
        return self.errors.values(self.optimum.theta)

    @property
    def weights(self) -> Floats | None:
        """σ² over each error's variance: the known weights times the variance functions'."""
        return self.errors.fitted_whitener(self.optimum.theta).weights

    def __repr__(self) -> str:
        names = ("coef", "sigma", "log_lik", "parameters")
        shown = ", ".join(f"{name}={getattr(self, name)!r}" for name in names)
        at_limit = [self.errors.free_names[j] for j in np.flatnonzero(self.optimum.on_boundary)]
        shown += f", on_boundary={at_limit}" if at_limit else ""
        return f"Estimate({shown}{'' if self.optimum.converged else ', converged=False'})"


# The rest gives the same ℓ sooner, for the hundred or so θ's that a search tries.


class Likelihood:
    """`profile_likelihood` as a function of θ, for many θ's at once."""

    def __init__(self, Xy: Floats, errors: ErrorModel, restricted: bool) -> None:
        n, p = len(Xy), Xy.shape[1] - 1
        self.N, self.restricted = n - p if restricted else n, restricted
        self.Xy, self.model = shrink(Xy, errors)  # if it can, fewer rows with the same ℓ
        # With many rows to a coefficient, estimating β hardly moves the peak. So where the columns
        # are costly, the residuals alone can show roughly where it is.
        costly = self.Xy.size * p > 1e6 and n > 5 * p
        self.rough = Likelihood(Xy[:, -1:], errors, restricted) if costly else None
        self.batch = 1 + CELLS // (self.Xy.size + errors.cells)  # θ's that fit in the cache at once

    def __call__(self, thetas: Floats) -> Floats:
        """ℓ at each row of `thetas`."""
        return self.with_residual(thetas)[0]

    def at(self, theta: Floats) -> tuple[Floats, Floats]:
        """ℓ and the triangle, at one θ or a few."""
        return profile_likelihood(self.model.whitener(theta), self.Xy, self.N, self.restricted)

    def with_residual(self, thetas: Floats) -> tuple[Floats, Floats]:
        """ℓ and r at each row of `thetas`."""
        log_lik, r = np.empty((2, len(thetas)))
        for some in with_progress(row_blocks(len(thetas), self.batch), "likelihood"):
            log_lik[some], triangles = self.at(thetas[some])
            r[some] = triangles[:, -1, -1]
        return log_lik, r

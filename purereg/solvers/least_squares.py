"""Which b makes ‖y - Xb‖ least? Every fitter in the package starts here.

1. Centre and scale the columns, exactly, so that units and offsets don't matter (standardise.py).
   Multiply each row by the root of its weight.
2. Reflect [X y] to a triangle (qr.py), and solve R b = Qᵀy (triangular.py).
3. Leave out the columns of which only rounding error is left (rank.py).
4. If cancellation has cost digits, win them back (refinement.py).

Besides b, the factorisation yields a basis in which the columns of X are orthonormal:
Q = X R⁻¹. Standard errors, leverages and all the remedies work in that basis, where nothing is
ill-conditioned any more.

Golub (1965), Numer. Math. 7, 206.

>>> X = np.array([[1.0, 1e9], [1.0, 1e9 + 1], [1.0, 1e9 + 2]])
>>> least_squares(X, np.array([1.0, 2.0, 4.0]), intercept=True).centred_coef.slopes[1].round(12)
np.float64(1.5)
"""

import math
from dataclasses import dataclass

import numpy as np

from purereg.arrays import EPS, Bools, Floats, Ints
from purereg.errors import PureregError, quiet
from purereg.numerics.scaling import scale_rows
from purereg.numerics.triangular import back_substitute, invert
from purereg.solvers.linear.centring import Basis, CentredCoef, centre_rows, centred_product
from purereg.solvers.linear.rank import has_full_rank, independent_columns, rounding_noise
from purereg.solvers.linear.refinement import refine_inverse, refine_solution
from purereg.solvers.linear.standardise import Standardised, standardise
from purereg.solvers.qr import factor_of_blocks, triangular_factor

# Cancellation up to these factors leaves about 13 correct digits; beyond them we refine.
# Among the columns less is harmless, because it multiplies the residual's error as well.
HARMLESS_IN_COLUMNS, HARMLESS_IN_RESIDUAL = 64, 512
SEVERE_IN_COLUMNS = 1e5  # beyond this, one step of refinement is not enough


@quiet
def least_squares(
    X: Floats, y: Floats, weights: Floats | None = None, *, intercept: bool
) -> "Solution":
    """Minimise Σ w (y - Xb)². With `intercept`, the first column of X must be all ones."""
    n, p = X.shape
    data = every_column = standardise(X, y, weights, intercept=intercept)
    R = factor_of_blocks(scale_rows(block, w) for block, w in data.blocks())
    if n <= p:  # a row of zeros holds the residual, which is then nothing
        R = np.vstack([R, np.zeros(p + 1)])
    lengths = np.sqrt(np.vecdot(R.T, R.T))
    # Centring subtracted a multiple of the intercept's column, whose length is lengths[0].
    noise = rounding_noise(lengths, np.abs(data.centre) / data.scale * lengths[0])

    kept, aliases = np.arange(p), np.zeros((p, 0))
    inverse = invert(R[:p, :p]) if n >= p else None
    if inverse is None or not has_full_rank(inverse, noise[:p]):
        kept = independent_columns(R[:, :p], noise[:p])
        aliases = regress_aliased(R[:, :p], data.scale, kept)
        with_y = np.append(kept, p)
        data, lengths, noise = data.select(kept), lengths[with_y], noise[with_y]
        R = triangular_factor(R[:, with_y])
        inverse = invert(R[:-1, :-1])

    b, inverse, residuals = solve(data, R, inverse, lengths)
    effects, length = R[:-1, -1], math.sqrt(residuals @ residuals)
    exact = len(kept) == n or bool(length <= noise[-1] + np.abs(b) @ noise[:-1])
    if exact:
        residuals[:], length = 0, 0.0
        effects = np.where(np.abs(effects) > noise[-1], effects, 0.0)

    plane, basis = in_original_units(every_column, kept, b, inverse)
    unit = float(data.scale[-1]) * data.root_scale
    residuals *= unit
    return Solution(plane, basis, kept, aliases, effects * unit, residuals, length * unit, exact)


def solve(
    data: Standardised, R: Floats, inverse: Floats, lengths: Floats
) -> tuple[Floats, Floats, Floats]:
    """The solution, R⁻¹ and the weighted residuals, refined only where that pays."""
    b = inverse @ R[:-1, -1]
    # Cancellation: the size of the terms of xⱼ - Σ bₖxₖ, or of y - Xb, over what is left.
    in_columns = math.sqrt((lengths[:-1] ** 2 @ inverse**2).max(initial=0.0))
    in_residual = math.hypot(lengths[-1], *(b * lengths[:-1]).tolist()) / abs(R[-1, -1])

    if in_columns > HARMLESS_IN_COLUMNS:
        inverse = refine_inverse(data, inverse)
    if in_columns > HARMLESS_IN_COLUMNS or in_residual > HARMLESS_IN_RESIDUAL:
        # Each step multiplies the error by about ε times the cancellation in the columns.
        for _ in range(1 if in_columns < SEVERE_IN_COLUMNS else 3):
            b, residuals = refine_solution(data, inverse, b)
    else:
        residuals = (data.y - data.centre[-1]) / data.scale[-1]
        residuals -= centred_product(data.X, data.centre[:-1], b / data.scale[:-1])
    return b, inverse, scale_rows(residuals, data.weights)


def in_original_units(
    data: Standardised, kept: Ints, b: Floats, inverse: Floats
) -> tuple[CentredCoef, Basis]:
    """Undo the scaling of b and R⁻¹, and put zeros in the places of the aliased columns."""
    centre, scale, p = data.centre, data.scale, data.X.shape[1]
    slope_units = scale[p] / scale[:p]
    if p and not 1e-306 < min(slope_units) <= max(slope_units) < 1e306:  # no double could hold b
        raise PureregError("the response and a predictor differ in size by over 1e306; rescale one")
    slopes, to_basis = np.zeros(p), np.zeros((p, len(kept)))
    slopes[kept], to_basis[kept] = b, inverse
    plane = CentredCoef(centre[:p], float(centre[p]), slopes * slope_units)
    return plane, Basis(centre[:p], to_basis / (scale[:p, None] * data.root_scale))


def regress_aliased(R: Floats, scale: Floats, kept: Ints) -> Floats:
    """The B with X[:, aliased] = X[:, kept] @ B, for centred columns in the caller's units."""
    aliased, rank = np.delete(np.arange(R.shape[1]), kept), len(kept)
    R = triangular_factor(R[:, np.concatenate([kept, aliased])])
    return back_substitute(R[:rank, :rank], R[:rank, rank:]) * scale[aliased] / scale[kept, None]


@dataclass(frozen=True, eq=False)
class Solution:
    """What least squares found. Residuals and effects refer to the weighted rows."""

    centred_coef: CentredCoef
    basis: Basis  # makes the weighted rows orthonormal: Q = √w · basis.coordinates(X)
    kept: Ints  # the columns that are not aliased
    aliases: Floats  # the regression of each aliased column on the kept ones
    effects: Floats  # Qᵀy: its squares are the sequential sums of squares
    residuals: Floats
    residual_norm: float
    exact: bool  # nothing but rounding error was left of y; the residuals are then 0

    @property
    def log_det(self) -> float:
        """log det XᵀWX, which is 2 log |det R|. The basis holds R⁻¹, a triangle."""
        return -2 * np.log(np.abs(self.basis.matrix[self.kept].diagonal())).sum()

    def estimable(self, X: Floats, typical: Floats) -> Bools:
        """Which new rows obey the relations that held among the columns of the fit.

        `typical` holds the columns' ranges, which say how exactly the relations are known.
        """
        centred = centre_rows(X, self.basis.centre)
        # How far each entry may be off: half a double's digits, and the rounding of its offset.
        slack = 1e-8 * (np.abs(centred) + typical) + 32 * EPS * np.abs(X)
        broken = np.delete(centred, self.kept, axis=1) - centred[:, self.kept] @ self.aliases
        allowed = np.delete(slack, self.kept, axis=1) + slack[:, self.kept] @ np.abs(self.aliases)
        return np.count_nonzero(np.abs(broken) > allowed, axis=1) == 0

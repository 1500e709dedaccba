"""Which b makes ‖y - Xb‖ least? Every fitter in the package starts here.

Factor X and y together (qr.py). Reflections change no length, so the problem keeps its answer:

    [X y] = Q ⎡R z⎤    and so    ‖y - Xb‖² = ‖z - Rb‖² + r².
              ⎣0 r⎦

No b can change r², and b = R⁻¹z makes the first term zero. The entries of z = Qᵀy are called the
effects. We form R⁻¹, by back substitution, because it is needed anyway: (XᵀX)⁻¹ = R⁻¹R⁻ᵀ gives the
standard errors, and Q = X R⁻¹ is a basis in which nothing is ill-conditioned any more. Leverages,
GLS and the robust fits all work in that basis.

Around this, three helpers in linear/ keep the digits. The columns are first centred and scaled,
exactly, so that units and offsets don't matter (rescaling.py). A column of which only rounding
error is left is dropped (rank.py). And digits lost to cancellation are won back (refinement.py).

Golub (1965), Numer. Math. 7, 206.

>>> X = [[1, 1e9], [1, 1e9 + 1], [1, 1e9 + 2]]
>>> solution = least_squares(X, [1, 2, 4])
>>> solution.coef[1].round(12), solution.rank
(np.float64(1.5), 2)
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from purereg.arrays import EPS, Bools, Floats, Ints
from purereg.errors import PureregError, quiet
from purereg.numerics.scaling import scale_rows
from purereg.numerics.triangular import invert
from purereg.solvers.inputs import as_matrix, as_vector, as_weights
from purereg.solvers.linear.centring import Basis, CentredCoef, centre_rows
from purereg.solvers.linear.rank import drop_aliased, has_full_rank
from purereg.solvers.linear.refinement import refine
from purereg.solvers.linear.rescaling import Rescaled, rescale
from purereg.solvers.qr import factor_of_blocks


@quiet
def least_squares(X: ArrayLike, y: ArrayLike, weights: ArrayLike | None = None) -> "Solution":
    """Minimise Σ w (y - Xb)². The result has `coef`, `residuals` and `rank`.

    X holds its own column of ones; put it first, so that the other columns can be centred.
    """
    X = np.asfortranarray(as_matrix(X))  # we work down the columns
    n, p = X.shape
    y, weights = as_vector(y, "y", n), as_weights(weights, n)
    data = rescale(X, y, weights)

    R = factor_of_blocks(scale_rows(block, w) for block, w in data.blocks())
    if n <= p:  # a row of zeros holds the residual, which is then nothing
        R = np.vstack([R, np.zeros(p + 1)])
    lengths = np.sqrt(np.vecdot(R.T, R.T))  # of the columns of [X y]
    noise = data.noise(lengths)  # the rounding error in each

    inverse, z = invert(R[:p, :p]) if n >= p else None, R[:p, p]
    kept, aliases = np.arange(p), np.zeros((p, 0))
    if inverse is None or not has_full_rank(inverse, noise[:p]):
        kept, inverse, z, aliases = drop_aliased(R, noise[:p])
        aliases = aliases * np.delete(data.scale[:p], kept) / data.scale[kept, None]

    b = inverse @ z
    b, inverse, residuals = refine(data, b, inverse, lengths)
    length = data.length(residuals)
    exact = len(kept) == n or bool(length <= noise[p] + np.abs(b) @ noise[:p])
    if exact:
        residuals[slice(None) if weights is None else weights > 0], length = 0, 0.0
        z = np.where(np.abs(z) > noise[p], z, 0.0)

    coef, basis = in_original_units(data, b, inverse)
    unit = float(data.scale[p]) * data.root_scale
    residuals *= data.scale[p]
    weighted = scale_rows(residuals, weights)
    return Solution(coef, basis, kept, aliases, z * unit, residuals, weighted, length * unit, exact)


def in_original_units(data: Rescaled, b: Floats, inverse: Floats) -> tuple[CentredCoef, Basis]:
    """Undo the scaling of b and R⁻¹."""
    centre, scale = data.centre[:-1], data.scale[:-1]
    slope_units = data.scale[-1] / scale
    if not all(1e-306 < unit < 1e306 for unit in slope_units.tolist()):  # no double could hold b
        raise PureregError("the response and a predictor differ in size by over 1e306; rescale one")
    coef = CentredCoef(centre, float(data.centre[-1]), b * slope_units)
    return coef, Basis(centre, inverse / (scale[:, None] * data.root_scale))


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """What least squares found."""

    centred_coef: CentredCoef
    basis: Basis  # makes the weighted rows orthonormal: Q = √w · basis.coordinates(X)
    kept: Ints  # the columns that are not aliased
    aliases: Floats  # the regression of each aliased column on the kept ones
    effects: Floats  # Qᵀy: its squares are the sequential sums of squares
    residuals: Floats  # y - Xb
    whitened_residuals: Floats  # those of the weighted rows
    residual_norm: float  # the length of those
    exact: bool  # nothing but rounding error was left of y; the residuals are then 0

    @property
    def coef(self) -> Floats:
        """The coefficients; NaN for a column that is aliased with earlier ones."""
        return self.blank_aliased(self.centred_coef.coef)

    @property
    def rank(self) -> int:
        """The number of columns that are not aliased."""
        return len(self.kept)

    def __repr__(self) -> str:
        return f"Solution(coef={self.coef!r}, rank={self.rank}, residuals={self.residuals!r})"

    @property
    def log_det(self) -> float:
        """log det XᵀWX, which is 2 log |det R|. The basis holds R⁻¹, a triangle."""
        return -2 * np.log(np.abs(self.basis.matrix[self.kept].diagonal())).sum()

    def blank_aliased(self, values: Floats) -> Floats:
        """Per-coefficient values (along the last axis), with NaN for the aliased columns."""
        if self.rank == values.shape[-1]:
            return values
        blanked = np.full(values.shape, np.nan)
        blanked[..., self.kept] = values[..., self.kept]
        return blanked

    def estimable(self, X: Floats, typical: Floats) -> Bools:
        """Which new rows obey the relations that held among the columns of the fit.

        `typical` holds the columns' ranges, which say how exactly the relations are known.
        A row's `size` is 1 if it is a row of data, and may be far less for a contrast.
        """
        centred = centre_rows(X, self.basis.centre)
        # How far each entry may be off: half a double's digits, and the rounding of its offset.
        size = (np.abs(centred) / np.where(typical > 0, typical, 1)).max(axis=1, keepdims=True)
        slack = 1e-8 * (np.abs(centred) + np.minimum(size, 1) * typical) + 32 * EPS * np.abs(X)
        broken = np.delete(centred, self.kept, axis=1) - centred[:, self.kept] @ self.aliases
        allowed = np.delete(slack, self.kept, axis=1) + slack[:, self.kept] @ np.abs(self.aliases)
        return np.count_nonzero(np.abs(broken) > allowed, axis=1) == 0

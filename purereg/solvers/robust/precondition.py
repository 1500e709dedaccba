"""How do we prepare data for many refits, when even the mean and the SD cannot be trusted?

A robust estimate follows any change of variables, so we may choose the most convenient one. We
centre and scale y by medians, and replace X = QR by Z = X R⁻¹, whose columns are orthonormal.
Then no unit and no offset is left to spoil the normal equations (batch.py).

An estimator that must resist outliers in X needs more. One remote row would set R, and squeeze
all the others into a corner. So we take R from rows of which the long ones have been shrunk.
And a row so large that its rounding error exceeds the others' residuals is an outlier at once.

Maronna, Martin, Yohai and Salibián-Barrera (2019), Robust Statistics, chapter 5.

>>> data = precondition([[1, 1e9], [1, 1e9 + 1], [1, 1e9 + 2]], [1000, 3000, 4000])
>>> (data.Z.T @ data.Z).round(9) + 0, data.y
(array([[1., 0.],
       [0., 1.]]), array([-2.,  0.,  1.]))
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from purereg.arrays import Bools, Floats, row_blocks
from purereg.errors import PureregError
from purereg.numerics.scaling import median, scale_rows, spaced, typical_size
from purereg.numerics.triangular import back_substitute, invert
from purereg.solvers.inputs import as_matrix, as_vector, as_weights, check_finite
from purereg.solvers.least_squares import Solution
from purereg.solvers.linear.centring import Basis, CentredCoef
from purereg.solvers.qr import factor_of_blocks
from purereg.solvers.robust.batch import Batch
from purereg.solvers.robust.wild_rows import (
    Given,
    WildRowError,
    has_intercept,
    least_squares_on,
    median_centre,
    resistant_least_squares,
    strict_least_squares,
)

LONGEST_ROW = 3  # in typical sizes; longer rows are shrunk to this before they shape R
UNKNOWABLE = 1e13  # in typical sizes; such a row's rounding error rivals the others' residuals
FAR = 1e100  # a y that is an outlier for any fit, and whose square is still finite


def precondition(
    X: ArrayLike, y: ArrayLike, weights: ArrayLike | None = None, *, resistant: bool = False
) -> "Preconditioned":
    """Check the arrays, and write the weighted rows with y about 1 and Z about orthonormal."""
    X = as_matrix(X)
    y, weights = as_vector(y, "y", len(X)), as_weights(weights, len(X))
    if weights is not None and not weights.all():
        raise PureregError(f"weights[{weights.argmin()}] is 0; leave that row out instead")
    if resistant:
        solution, shrinkage = resistant_least_squares(X, y, weights)
        basis = resistant_basis(X, weights, solution)
    else:
        solution, shrinkage = strict_least_squares(X, y, weights), None
        basis = solution.basis

    level = float(median(spaced(y))) if has_intercept(X) else 0.0
    centred = scale_rows(y - level, weights)
    unit = float(typical_size(centred[None])[0])
    data = Batch(scale_rows(basis.coordinates(X), weights), centred / unit)
    if resistant:
        data = reject_unknowable(data)
        check_dispensable((X, y, weights), data.y == FAR, solution.rank)
    return Preconditioned(data.Z, data.y, (X, y, weights), solution, shrinkage, basis, level, unit)


def resistant_basis(X: Floats, weights: Floats | None, solution: Solution) -> Basis:
    """A basis in which the bulk of the weighted rows is orthonormal, whatever the rest do."""
    kept, centre = solution.kept, median_centre(X)
    if not len(kept):
        raise PureregError("every column is 0, so there is nothing to fit")
    Z = scale_rows(Basis(centre, np.eye(len(centre))[:, kept]).coordinates(X), weights)
    size = typical_size(Z.T)
    Z /= size

    def shrunk(rows: Floats) -> Floats:
        return rows / np.abs(rows).max(axis=1, initial=LONGEST_ROW, keepdims=True) * LONGEST_ROW

    matrix = np.zeros(solution.basis.matrix.shape)
    R = factor_of_blocks(shrunk(Z[rows]) for rows in row_blocks(len(Z)))
    matrix[kept] = invert(R) / size[:, None]
    return Basis(centre, matrix)


def reject_unknowable(data: Batch) -> Batch:
    """Make plain outliers of the rows so large that only luck could give them a small residual."""
    Z, y = data.Z, data.y
    limit = UNKNOWABLE / data.n**0.5  # a typical entry of Z is 1/√n
    if -limit < Z.min() <= Z.max() < limit and np.abs(y).max() < UNKNOWABLE:
        return data
    remote = ~(np.abs(Z).max(axis=-1) < limit)
    y = np.where(remote | ~(np.abs(y) < UNKNOWABLE), FAR, y)
    return Batch(np.where(remote[..., None], 0, Z), y)


def check_dispensable(given: Given, rejected: Bools, rank: int) -> None:
    """Refuse to reject rows without which a coefficient would be undetermined."""
    if rejected.any() and least_squares_on(given, ~rejected).rank < rank:
        raise WildRowError(int(rejected.argmax()), weighted=given[2] is not None)


@dataclass(frozen=True, eq=False)
class Preconditioned(Batch):
    """One data set, ready for refits, and the way back to the caller's units."""

    given: Given
    solution: Solution  # least squares on those, which says what is aliased
    shrinkage: Floats | None  # of the wild rows in that
    basis: Basis  # Z = basis.coordinates(X)
    level: float  # y = (the given y - level) / unit
    unit: float

    def centred_coef(self, b: Floats) -> CentredCoef:
        """The caller's coefficients for b."""
        return CentredCoef(self.basis.centre, self.level, self.basis.matrix @ b * self.unit)

    def coefs(self, b: Floats) -> Floats:
        """The same for each row of b, as plain numbers."""
        coefs = b @ self.basis.to_coef.T * self.unit
        coefs[:, :1] += self.level
        return self.solution.blank_aliased(coefs)

    def coordinates_of(self, coef: ArrayLike) -> Floats:
        """The b for the caller's coefficients. For an aliased column, NaN counts as 0."""
        kept, coef = self.solution.kept, as_vector(coef, "coef", len(self.basis.centre)).copy()
        aliased = np.delete(np.arange(len(coef)), kept)
        coef[aliased] = np.nan_to_num(coef[aliased])
        check_finite(coef=coef)
        # An aliased column, once centred, is a combination of the kept ones.
        coef[0] += self.solution.basis.centre @ coef - self.level
        slopes = coef[kept] + self.solution.aliases @ coef[aliased]
        slopes[0] += (self.basis.centre - self.solution.basis.centre)[kept] @ slopes
        return back_substitute(self.basis.matrix[kept], slopes[:, None])[:, 0] / self.unit

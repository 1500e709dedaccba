"""How do we hold coefficients, or a basis, so that a huge offset cannot spoil them?

With x near 1e9, the intercept and the slope's share of ŷ are both huge and nearly cancel. So we
keep the centre that was subtracted, and subtract it from any new row before multiplying.

>>> b = CentredCoef(centre=np.array([0.0, 1e9]), level=5.0, slopes=np.array([0.0, 0.1]))
>>> b.at(np.array([[1.0, 1e9 + 1]])), b.coef[0]
(array([5.1]), np.float64(-99999995.0))
"""

from dataclasses import dataclass

import numpy as np

from purereg.arrays import Floats, row_blocks


@dataclass(frozen=True, eq=False)
class CentredCoef:
    """The coefficients of ŷ = level + (x - centre)·slopes, a form that offsets cannot spoil."""

    centre: Floats
    level: float
    slopes: Floats

    def at(self, X: Floats) -> Floats:
        """ŷ for each row of X."""
        return self.level + centred_product(X, self.centre, self.slopes)

    def combine(self, L: Floats) -> Floats:
        """L @ b, for rows that need not hold the intercept exactly once."""
        return self.level * L[:, :1].sum(axis=1) + centre_rows(L, self.centre) @ self.slopes

    def residuals(self, X: Floats, y: Floats) -> Floats:
        """y - ŷ, with the level taken from y first, where it cancels exactly."""
        return (y - self.level) - centred_product(X, self.centre, self.slopes)

    @property
    def coef(self) -> Floats:
        """The usual b of ŷ = x·b. Without an intercept, centre and level are zero."""
        b = self.slopes.copy()
        b[:1] += self.level - self.centre @ self.slopes  # a slice, since b may be empty
        return b


@dataclass(frozen=True, eq=False)
class Basis:
    """A change of variables: a row x has the coordinates (x - centre) @ matrix."""

    centre: Floats
    matrix: Floats

    def coordinates(self, X: Floats) -> Floats:
        """The rows of X in this basis."""
        return centred_product(X, self.centre, self.matrix)

    @property
    def to_coef(self) -> Floats:
        """The matrix F that turns a move in the basis into a change of b.

        For the basis of a least-squares solution, F Fᵀ = (XᵀWX)⁻¹.
        """
        F = self.matrix.copy()
        F[:1] -= self.centre @ self.matrix
        return F


def centre_rows(L: Floats, centre: Floats) -> Floats:
    """Each row less the centre, taken as many times as the row holds the intercept.

    That is once for a row of data, and not at all for the difference of two.
    """
    return L - L[:, :1] * centre if np.count_nonzero(centre) else L


def centred_product(X: Floats, centre: Floats, B: Floats) -> Floats:
    """(X - centre) @ B with contiguous columns, and without a full-size copy of X."""
    if not np.count_nonzero(centre):
        return (B.T @ X.T).T
    product = np.empty((len(X), *B.shape[1:]), order="F")
    for rows in row_blocks(len(X)):
        product[rows] = (B.T @ (X[rows] - centre).T).T
    return product

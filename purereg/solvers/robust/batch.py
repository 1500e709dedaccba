"""How do we solve the same least-squares problem again and again, with new row weights?

IRLS, trimmed squares and the bootstrap all do that, thousands of times. One QR has already given
coordinates Z in which the columns are orthonormal, or nearly so (precondition.py). There the
normal equations are well conditioned and therefore safe, and they are far cheaper than another
QR. From coefficients b with the residuals e = y - Zb, the weighted fit is one step away:

    (ZᵀWZ) δ = ZᵀW e,    b ← b + δ

Solving for the step, not for b, means that each refit also repairs the rounding of the last.

O'Leary (1990), SIAM J. Matrix Anal. Appl. 11, 466.

>>> data = Batch(Z=np.ones((3, 1)), y=np.array([1.0, 2.0, 9.0]))
>>> b, w = np.zeros((2, 1)), np.array([[1.0, 1.0, 1.0], [1.0, 1.0, 0.0]])  # two candidates
>>> data.refit(w, b, data.residuals(b))
array([[4. ],
       [1.5]])
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from purereg.arrays import BLOCK_ROWS, Bools, Floats, Ints, row_blocks
from purereg.errors import quiet
from purereg.solvers.robust.gram import solve_gram

MAX_PRODUCTS = 2**23  # of np², about half of which are held: 32 MB
UNMOVED = 1e-7  # a row that moves by less than this share of its size moves only by rounding


@dataclass(frozen=True, eq=False)
class Batch:
    """One data set, or many of one shape, with the arithmetic of refitting them.

    One has Z (n, p) and y (n,). Many have y (sets, n), and either share Z or have Z (sets, n, p).
    Coefficients are (p,) or (sets, p) accordingly, with one more axis in front if each data set
    has several candidates. Residuals and weights have the same shape, with n for p.
    """

    Z: Floats
    y: Floats

    @property
    def n(self) -> int:
        """The number of rows in each data set."""
        return int(self.Z.shape[-2])

    @property
    def p(self) -> int:
        """The number of coefficients."""
        return int(self.Z.shape[-1])

    @property
    def sets(self) -> int:
        """The number of data sets."""
        return self.y.size // self.n

    def residuals(self, b: Floats) -> Floats:
        """y - Zb."""
        fitted = times(b, self.Z.mT)
        return np.subtract(self.y, fitted, out=fitted)

    def refit(self, w: Floats, b: Floats, e: Floats) -> Floats:
        """The least-squares fit with the weights w, given any b and its residuals e."""
        G = self.gram(w)
        step, dependent = solve_gram(G, times(w * e, self.Z)[..., None])
        b = b + step[..., 0]
        return self.place_lost_level(b, G, dependent)[0] if np.count_nonzero(dependent) else b

    @quiet
    def place_lost_level(self, b: Floats, G: Floats, dependent: Bools) -> tuple[Floats, Ints]:
        """b, moved to fit a row of the first factor level that has no weight in G; and that row.

        Such a level leaves a direction free: moving along it changes no residual that has weight.
        So we may as well go on until we fit the middle one of the rows that it does change.
        """
        first = (dependent & (dependent.cumsum(axis=-1) == 1))[..., None].astype(float)
        free = (first - solve_gram(G, G @ first)[0])[..., 0]  # that column, less its regression
        effect = times(free, self.Z.mT)
        affected = np.abs(effect) > UNMOVED * np.abs(self.Z).max(axis=-1)
        # How far we must go to fit each affected row; the others sort to the end.
        distances = np.where(affected, self.residuals(b) / effect, np.inf)
        middle = affected.sum(axis=-1, keepdims=True) // 2
        row = np.take_along_axis(distances.argsort(), middle, axis=-1)
        distance = np.take_along_axis(distances, row, axis=-1)
        return b + free * np.where(np.isfinite(distance), distance, 0), row

    def least_squares(self) -> Floats:
        """The unweighted fit of each data set; NaN where Z has lost rank."""
        G, right = self.Z.mT @ self.Z, times(self.y, self.Z)
        if self.Z.ndim < self.y.ndim + 1:  # the data sets are right-hand sides of one system
            b, dependent = solve_gram(G, right.T)
            return b.T * (np.nan if dependent.any() else 1)
        b, dependent = solve_gram(G, right[..., None])
        return np.where(dependent.any(axis=-1, keepdims=True), np.nan, b[..., 0])

    def gram(self, w: Floats) -> Floats:
        """ZᵀWZ for each weighting."""
        Z = self.Z
        several_share_a_Z = w.size * self.p > Z.size
        if several_share_a_Z and Z.size * self.p <= MAX_PRODUCTS:
            # Entry (j, k) is Σ wᵢ zᵢⱼ zᵢₖ, so one matrix product serves them all.
            products, place = self.pair_products
            return times(w, products).T[place].T
        if w.shape[-1] > BLOCK_ROWS:
            blocks = row_blocks(self.n)
            return np.sum([weighted_square(Z[..., i, :], w[..., i]) for i in blocks], axis=0)
        return weighted_square(Z, w)

    @cached_property
    def pair_products(self) -> tuple[Floats, Ints]:
        """zⱼzₖ for each pair j ≥ k of columns, and the place of (j, k) among them."""
        j, k = np.indices((self.p, self.p))
        high, low = np.maximum(j, k), np.minimum(j, k)
        columns = self.Z.mT
        products = columns[..., j[j >= k], :] * columns[..., k[j >= k], :]
        return products.mT, high * (high + 1) // 2 + low

    def with_y(self, y: Floats) -> "Batch":
        """Other responses for the same Z."""
        return Batch(self.Z, y)

    def only(self, chosen: Bools) -> "Batch":
        """Some of the data sets."""
        return Batch(self.Z[chosen] if self.Z.ndim == 3 else self.Z, self.y[chosen])


def weighted_square(Z: Floats, w: Floats) -> Floats:
    """ZᵀWZ, as the product of a matrix with its own transpose, of which numpy computes half."""
    root = Z.mT * np.sqrt(w)[..., None, :]
    return root @ root.mT


def times(A: Floats, B: Floats) -> Floats:
    """Each row of A times its data set's matrix B, in as few products as can be.

    Shapes: A (..., k) and B (k, m), or A (..., sets, k) and B (sets, k, m) -> (..., m).
    """
    if B.ndim == 2:
        if A.ndim <= 2:
            return A @ B
        return (A.reshape(-1, len(B)) @ B).reshape(*A.shape[:-1], -1)
    if A.ndim == 2:
        return (A[:, None] @ B)[:, 0]
    return (A.swapaxes(0, 1) @ B).swapaxes(0, 1)

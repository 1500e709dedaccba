"""How do we solve the same least-squares problem again and again, with new row weights?

Huber's method, trimmed squares and the bootstrap all do that, thousands of times. One QR has
already given coordinates Z in which the columns are orthonormal, or nearly so. There the normal
equations are well conditioned and therefore safe, and they are far cheaper than another QR.
A plane's coefficients in those coordinates are its position. From a position b with residuals
r = y - Zb, the weighted fit is one step away:

    (ZᵀWZ) δ = ZᵀW r,    b ← b + δ

Solving for the step, not for b, means that each pass also repairs the rounding of the last.

O'Leary (1990), SIAM J. Matrix Anal. Appl. 11, 466.

>>> problem = Batch(Z=np.ones((3, 1)), y=np.array([[1.0, 2.0, 9.0]]))
>>> weights = np.array([[[1.0, 1.0, 1.0], [1.0, 1.0, 0.0]]])  # one data set, two weightings
>>> problem.step(weights, problem.residuals(np.zeros((1, 2, 1))))[0]
array([[[4. ],
        [1.5]]])
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from purereg.arrays import Floats, Ints, row_blocks

MAX_PRODUCTS = 2**22  # entries; 32 MB
UNMOVED = 1e-7  # a row that moves by less than this share of its size moves only by rounding


@dataclass(frozen=True, eq=False)
class Batch:
    """A batch of data sets, for each of which we may follow several candidate fits.

    Shapes: y (batch, n); Z (n, p) if all share it, or (batch, n, p). Positions are
    (batch, candidates, p); residuals and weights are (batch, candidates, n). For a single
    data set, the steps also work with no batch axis.
    """

    Z: Floats
    y: Floats

    def residuals(self, b: Floats) -> Floats:
        """y - Zb for each position b."""
        if b.ndim == self.y.ndim:
            return self.residuals(b[..., None, :])[..., 0, :]
        fitted = times(b, self.Z.mT)
        return np.subtract(self.y[..., None, :], fitted, out=fitted)

    def step(self, weights: Floats, residuals: Floats) -> tuple[Floats, Floats | None]:
        """The step δ to each weighted fit, and the free directions (see `solve_gram`)."""
        steps, free = solve_gram(self.gram(weights), times(weights * residuals, self.Z)[..., None])
        return steps[..., 0], free

    def step_to_full_rank(self, b: Floats, weights: Floats, residuals: Floats) -> Floats:
        """The same step, for weights that may shut out a whole factor level.

        That leaves a direction free. Moving along it changes no residual that has weight, so we
        may as well go on until the plane passes through the middle one of those it does change.
        """
        step, free = self.step(weights, residuals)
        if free is None:
            return step
        effect = times(free, self.Z.mT)
        affected = np.abs(effect) > UNMOVED * np.abs(self.Z).max(axis=-1)[..., None, :]
        # How far we must go to reach each affected row; the others sort to the end.
        distances = np.sort(np.where(affected, self.residuals(b + step) / effect, np.inf), axis=-1)
        middle = np.take_along_axis(distances, affected.sum(axis=-1, keepdims=True) // 2, axis=-1)
        return step + free * np.where(np.isfinite(middle), middle, 0)

    def least_squares(self) -> Floats:
        """The unweighted fit of each data set, (batch, p); NaN where it has lost rank."""
        shared, G = self.Z.ndim == 2, self.Z.mT @ self.Z
        if shared:  # the data sets are right-hand sides of one system
            b, free = solve_gram(G[None], (self.y @ self.Z).T[None])
        else:
            b, free = solve_gram(G, self.Z.mT @ self.y[..., None])
        if free is not None:
            b[free.any(axis=-1)] = np.nan
        return b[0].T if shared else b[..., 0]

    def gram(self, weights: Floats) -> Floats:
        """ZᵀWZ for each weighting."""
        n, p = self.Z.shape[-2:]
        sharing = weights.size * p // max(self.Z.size, 1)  # weightings for each Z
        if sharing > 1 and self.Z.size * (p + 1) // 2 <= MAX_PRODUCTS:
            # Entry (j, k) is Σ wᵢ zᵢⱼ zᵢₖ, so one matrix product serves every weighting.
            products, place = self.pair_products
            return times(weights, products).T[place].T
        Z = self.Z[..., None, :, :]
        blocks = row_blocks(n)
        grams = [(Z.mT[..., rows] * weights[..., None, rows]) @ Z[..., rows, :] for rows in blocks]
        return sum(grams[1:], grams[0])

    @cached_property
    def pair_products(self) -> tuple[Floats, Ints]:
        """zⱼzₖ for each pair j ≥ k of columns, and the place of (j, k) among them."""
        j, k = np.indices((self.Z.shape[-1],) * 2)
        high, low = np.maximum(j, k), np.minimum(j, k)
        columns = self.Z.mT
        products = columns[..., j[j >= k], :] * columns[..., k[j >= k], :]
        return products.mT, high * (high + 1) // 2 + low

    def members(self, chosen: Any) -> "Batch":
        """The data sets of the batch that a mask chooses."""
        if chosen.all():
            return self
        if self.Z.ndim == 3:
            return Batch(self.Z[chosen], self.y[chosen])
        return self.with_y(self.y[chosen])

    def with_y(self, y: Floats) -> "Batch":
        """Other responses for the same Z, whose pair products carry over."""
        other = Batch(self.Z, y)
        vars(other).update(vars(self), y=y)  # a cached property lives in the instance's vars
        return other

    def rows(self, chosen: Ints) -> "Batch":
        """Some rows of every data set."""
        return Batch(self.Z.mT[..., chosen].mT, self.y[:, chosen])


def times(A: Floats, B: Floats) -> Floats:
    """A @ B. If the batch shares B, as one large product: numpy would do many small ones."""
    if B.ndim > 2 or A.ndim == 2 or len(A) == 1:
        return A @ B
    return (A.reshape(len(A) * A.shape[1], A.shape[2]) @ B).reshape(*A.shape[:-1], B.shape[-1])


def solve_gram(G: Floats, right: Floats) -> tuple[Floats, Floats | None]:
    """Solve G x = right by Gauss-Jordan elimination; a Gram matrix needs no row exchanges.

    Shapes: G (..., p, p), right (..., p, m) -> x (..., p, m), free (..., p).
    Where the weighted rows leave a direction undetermined, x does not move along it. `free`
    holds one such direction, or zeros; it is None if every member has full rank.
    """
    if G.shape[:-2] == (1,):  # without the batch axis, pivots are plain numbers, which are fast
        x, free = solve_gram(G[0], right[0])
        return x[None], None if free is None else free[None]

    # Transposed, the batch is the innermost axis, so each operation is one long loop.
    p = G.shape[-1]
    columns = np.concatenate([G.T, right.T], out=np.empty((p + len(right.T), *G.T.shape[1:])))
    singular = []
    for k in range(p):
        column, later = columns[k], columns[k + 1 :]
        # The pivot is the squared length left of column k. If that is only rounding error, beside
        # its length before or beside Z's order of 1, the last factor makes this step do nothing.
        singular.append(column[k] <= 1e-12 * G.T[k, k] + 1e-20)
        row = later[:, k] * (1 / (abs(column[k]) + 1e-300) * ~singular[k])
        later -= row[:, None] * column
        later[:, k] = row
    if not np.count_nonzero(singular):
        return columns[p:].T, None

    # Above its diagonal, a singular column still holds its regression b on the earlier ones.
    # So the direction (-b, 1, 0, ..., 0) changes no fitted value that has weight.
    lost = np.array(singular).T
    first = lost.argmax(axis=-1)[..., None]
    b = np.take_along_axis(columns[:p].T, first[..., None], axis=-1)[..., 0]
    free = np.where(np.arange(p) < first, -b, np.arange(p) == first)
    return columns[p:].T, free * lost.any(axis=-1, keepdims=True)

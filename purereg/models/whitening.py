"""What does a known AR(1) correlation do to the rows?

Whitening is a matrix L with two entries in each row, and LᵀL = C⁻¹ for the correlation matrix C.
L, Lᵀ and L⁻¹ can each be applied in O(n), and C is never formed.

Prais and Winsten (1954), Cowles Commission Discussion Paper 383.

>>> whitener = Whitener(np.arange(3), rho=np.array([0, 0.6, 0.6]), spread=np.array([1, 0.8, 0.8]))
>>> whitener.whiten(np.array([1.0, 1.0, 3.0]))
array([1. , 0.5, 3. ])
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.covariance.whitener import Whitener as Interface
from purereg.models.ar1 import neighbour_terms
from purereg.models.timeline import Timeline
from purereg.numerics.scaling import scale_rows, unscale_rows


@dataclass(frozen=True, eq=False)
class Whitener(Interface):
    """Each method takes and returns rows in the data's order: a vector, or a matrix's rows."""

    order: Ints  # the rows in time order
    rho: Floats  # in that order, each row's correlation with the one before; 0 for a first row
    spread: Floats  # √(1 - ρ²)
    weights: Floats | None = None

    @classmethod
    def at(cls, theta: Floats | float, timeline: Timeline, weights: Floats | None) -> "Whitener":
        """The whitener for the correlation that θ stands for (see ar1.py)."""
        rho, spread = neighbour_terms(np.asarray(theta), timeline)
        return cls(timeline.order, rho[timeline.kind], spread[timeline.kind], weights)

    def whiten(self, A: Floats) -> Floats:
        """L A: what is new in each row, given the one before."""
        result = np.array(scale_rows(A, self.weights), order="F")
        for column in self.each_in_time_order(result):
            column[1:] -= self.rho[1:] * column[:-1]
            column /= self.spread
        return result

    def transpose(self, A: Floats) -> Floats:
        result = np.array(A, order="F")
        for column in self.each_in_time_order(result):
            column /= self.spread
            column[:-1] -= self.rho[1:] * column[1:]
        return scale_rows(result, self.weights)

    @property
    def precision(self) -> Floats:
        result = np.empty(len(self.order))
        result[self.order] = self.spread**-2 + np.append(self.rho[1:] / self.spread[1:], 0) ** 2
        return result if self.weights is None else result * self.weights

    @property
    def log_det(self) -> float:
        return 2 * np.log(self.spread).sum() - (
            0 if self.weights is None else np.log(self.weights).sum()
        )

    @property
    def correlated(self) -> bool:
        return bool(self.rho.any())

    def unwhiten(self, innovations: Floats) -> Floats:
        """L⁻¹ U: errors eₜ = ρ eₜ₋₁ + √(1 - ρ²) uₜ from independent draws.

        The recursion unrolls by doubling: after each pass, every row has collected twice as much
        of its past, and `carry` is its correlation with the row where that stretch ends.
        """
        errors, carry = innovations.T[..., self.order] * self.spread, self.rho.copy()
        reach = 1
        while np.abs(carry).max() > 1e-17:  # a fainter past is lost in rounding
            errors[..., reach:] += carry[reach:] * errors[..., :-reach]
            carry[reach:] = carry[reach:] * carry[:-reach]
            reach *= 2
        result = np.empty_like(errors)
        result[..., self.order] = errors
        return unscale_rows(result.T, self.weights)

    def each_in_time_order(self, A: Floats) -> Iterator[Floats]:
        """Lend out each column in time order, and store what was done to it."""
        for column in np.atleast_2d(A.T):
            in_order = column[self.order]
            yield in_order
            column[self.order] = in_order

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
from purereg.models.ar1 import neighbour_terms
from purereg.models.timeline import Timeline


@dataclass(frozen=True, eq=False)
class Whitener:
    """Each method takes and returns rows in the data's order: a vector, or a matrix's rows."""

    order: Ints  # the rows in time order
    rho: Floats  # in that order, each row's correlation with the one before; 0 for a first row
    spread: Floats  # √(1 - ρ²)

    @classmethod
    def at(cls, theta: Floats | float, timeline: Timeline) -> "Whitener":
        """The whitener for the correlation that θ stands for (see ar1.py)."""
        rho, spread = neighbour_terms(np.asarray(theta), timeline)
        return cls(timeline.order, rho[timeline.kind], spread[timeline.kind])

    def whiten(self, A: Floats) -> Floats:
        """L A: what is new in each row, given the one before."""
        result = np.array(A, order="F")
        for column in self.each_in_time_order(result):
            column[1:] -= self.rho[1:] * column[:-1]
            column /= self.spread
        return result

    def isolate(self, whitened: Floats) -> Floats:
        """Lᵀ applied to whitened rows: what is new in each row, given the ones on both sides.

        An observation enters two whitened rows, its own and the next, so deleting it is not the
        same as deleting one of those. Scaled to unit variance, these rows play the part that the
        plain rows do in the deletion formulas (Haslett 1999, J. R. Statist. Soc. B 61, 603).
        """
        own, next_row = 1 / self.spread, np.append(self.rho[1:] / self.spread[1:], 0)
        length = np.hypot(own, next_row)
        result = np.array(whitened, order="F")
        for column in self.each_in_time_order(result):
            column[:] = (own * column - next_row * np.append(column[1:], 0)) / length
        return result

    def correlate(self, innovations: Floats) -> Floats:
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
        return result.T

    def each_in_time_order(self, A: Floats) -> Iterator[Floats]:
        """Lend out each column in time order, and store what was done to it."""
        for column in np.atleast_2d(A.T):
            in_order = column[self.order]
            yield in_order
            column[self.order] = in_order

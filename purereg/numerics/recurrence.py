"""How do we run xₜ = Aₜ xₜ₋₁ + bₜ along a million steps without a loop over them?

Two steps make one step of the same form:

    xₜ = (Aₜ Aₜ₋₁) xₜ₋₂ + (Aₜ bₜ₋₁ + bₜ).

So every second x follows a recurrence of half the length. Solve that, and the others are each one
step from a known x. The lengths halve, so all of it is O(n), in log₂ n rounds of array arithmetic.

Time runs along the last axis, and matrices lie along the two before it, which is what makes
numpy quick when the matrices are small and many.

Ladner and Fischer (1980), J. ACM 27, 831.

>>> linear_recurrence(np.full((1, 1, 4), 0.5), np.ones((1, 1, 4))).ravel()
array([1.   , 1.5  , 1.75 , 1.875])
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from purereg.arrays import Floats

Apply: TypeAlias = Callable[[Floats, Floats], Floats]


def product(A: Floats, B: Floats) -> Floats:
    """Aₜ Bₜ for each t."""
    return np.einsum("...ijt,...jkt->...ikt", A, B)


def congruence(A: Floats, P: Floats) -> Floats:
    """Aₜ Pₜ Aₜᵀ for each t: the covariance of Aₜx, if x has the covariance Pₜ."""
    return product(product(A, P), A.swapaxes(-3, -2))


def linear_recurrence(A: Floats, b: Floats, apply: Apply = product) -> Floats:
    """Every xₜ = apply(Aₜ, xₜ₋₁) + bₜ, from x₀ = b₀. Shapes: A (..., r, r, n), b (..., r, c, n)."""
    x = b.copy()
    if b.shape[-1] > 1:
        earlier, later = np.s_[..., :-1:2], np.s_[..., 1::2]
        two_steps = product(A[later], A[earlier]), apply(A[later], b[earlier]) + b[later]
        x[later] = linear_recurrence(*two_steps, apply)
        x[..., 2::2] += apply(A[..., 2::2], x[..., 1:-1:2])
    return x

"""Which triangle L turns a covariance matrix A into the identity, so that L A Lᵀ = I?

It is the inverse of Cholesky's factor, and A⁻¹ = LᵀL. For one variable, L = 1/√A. For more, split
them in two. Whiten the first half by L₁. The second half has the covariance B = A₂₁L₁ᵀ with those
whitened variables, and what they leave unexplained has the covariance A₂₂ - BBᵀ; whiten it by L₂:

    L = [    L₁       0  ]
        [ -L₂ B L₁    L₂ ]

Gustavson (1997), IBM J. Res. Dev. 41, 737.

>>> inverse_cholesky(np.array([[4.0, 2.0], [2.0, 2.0]]))
array([[ 0.5,  0. ],
       [-0.5,  1. ]])
"""

import numpy as np

from purereg.arrays import Floats


def inverse_cholesky(A: Floats) -> Floats:
    """The lower-triangular L with LᵀL = A⁻¹, for one symmetric matrix or a stack.

    A member that is not positive definite gets NaN or Inf: it must not stop the others.
    """
    L = np.zeros(A.shape)
    fill(L, A)
    return L


def fill(L: Floats, A: Floats) -> None:
    """Write the factor of A into L."""
    half = A.shape[-1] // 2
    if half == 0:
        L[...] = A**-0.5
        return
    L1, L2 = L[..., :half, :half], L[..., half:, half:]
    fill(L1, A[..., :half, :half])
    B = A[..., half:, :half] @ L1.mT
    fill(L2, A[..., half:, half:] - B @ B.mT)
    L[..., half:, :half] = L2 @ (-B @ L1)

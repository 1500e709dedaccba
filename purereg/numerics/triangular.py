"""How do we solve R b = z once R is a triangle?

Row i involves only b[i] and later unknowns, so work upwards:

    b[i] = (z[i] - Σ_{j>i} R[i, j] b[j]) / R[i, i]

Golub and Van Loan (2013), Matrix Computations, section 3.1.

>>> back_substitute(np.array([[2.0, 1.0], [0.0, 4.0]]), np.array([[5.0], [4.0]]))
array([[2.],
       [1.]])
"""

import numpy as np

from purereg.arrays import Floats

NARROW = 32  # unknowns; measured on triangles of 10 to 2,000


def back_substitute(R: Floats, Z: Floats) -> Floats:
    """Solve R B = Z for upper-triangular R: one system, or a stack.

    Shapes: R (..., p, p), Z (..., p, m) -> B (..., p, m). A zero pivot gives Inf or NaN:
    one singular member must not stop a batch.
    """
    p = R.shape[-1]
    if p > NARROW:  # the same by halves, so that most of the work is one matrix product
        k = p // 2
        lower = back_substitute(R[..., k:, k:], Z[..., k:, :])
        upper = back_substitute(R[..., :k, :k], Z[..., :k, :] - R[..., :k, k:] @ lower)
        return np.concatenate([upper, lower], axis=-2)
    pivots = R.diagonal(axis1=-2, axis2=-1)[..., None]
    U, B = R / pivots, Z / pivots  # now the diagonal is 1, and the last row is solved
    # Rows depend on each other, so we loop; systems do not, so numpy does.
    for i in reversed(range(p - 1)):
        B[..., i : i + 1, :] -= U[..., i : i + 1, i + 1 :] @ B[..., i + 1 :, :]
    return B


def invert(R: Floats) -> Floats:
    """R⁻¹ of an upper-triangular R. Since XᵀX = RᵀR, the covariance (XᵀX)⁻¹ is R⁻¹R⁻ᵀ."""
    return back_substitute(R, np.eye(R.shape[-1]))

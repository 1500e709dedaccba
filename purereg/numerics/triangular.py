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


def back_substitute(R: Floats, Z: Floats) -> Floats:
    """Solve R B = Z for upper-triangular R: one system, or a stack.

    Shapes: R (..., p, p), Z (..., p, m) -> B (..., p, m). A zero pivot gives Inf or NaN:
    one singular member must not stop a batch.
    """
    B = np.empty(R.shape[:-1] + Z.shape[-1:])
    # Rows depend on each other, so we loop; systems do not, so numpy does.
    for i in reversed(range(R.shape[-1])):
        known = R[..., i, None, i + 1 :] @ B[..., i + 1 :, :]
        B[..., i, :] = (Z[..., i, :] - known[..., 0, :]) / R[..., i, i, None]
    return B


def invert(R: Floats) -> Floats:
    """R⁻¹ of an upper-triangular R. Since XᵀX = RᵀR, the covariance (XᵀX)⁻¹ is R⁻¹R⁻ᵀ."""
    return back_substitute(R, np.eye(R.shape[-1]))

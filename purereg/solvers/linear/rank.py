"""When is a column nothing more than a combination of the columns before it?

Regress xⱼ on the earlier columns; what is left is xⱼ - Σ bₖxₖ. If each column is known only
to within its rounding noise νₖ, that difference is known only to within

    νⱼ + Σ |bₖ| νₖ.

A column is aliased when no more than this is left of it. The same rule, applied to the
response, says that a fit is exact. R instead drops a column when less than 1e-7 of it is left,
which loses a Unix timestamp's slope.

Stewart (1987), Statistical Science 2, 68.

>>> R = np.array([[1.0, 2.0, 1.0], [0.0, 1e-17, 1.0], [0.0, 0.0, 1.0]])
>>> independent_columns(R, noise=np.full(3, 1e-14))
array([0, 2])
"""

import numpy as np

from purereg.arrays import EPS, Floats, Ints
from purereg.solvers.qr import make_mirror, reflect


def independent_columns(R: Floats, noise: Floats) -> Ints:
    """The columns of R to keep, judged left to right. R has the same geometry as X."""
    columns, inverse = R.T.copy(), np.zeros((len(R), len(R)))
    kept: list[int] = []
    for j, column in enumerate(columns):
        k = len(kept)  # the kept columns are a k × k triangle, and we know its inverse
        b = inverse[:k, :k] @ column[:k]
        left, tau = make_mirror(column[k:])
        if abs(left) > noise[j] + np.abs(b) @ noise[kept]:
            reflect(columns[j + 1 :, k:], column[None, k:], np.reshape(tau, (1, 1)))
            inverse[:k, k], inverse[k, k] = -b / left, 1 / left
            kept.append(j)
    return np.array(kept, dtype=np.intp)


def rounding_noise(length: Floats, removed: Floats) -> Floats:
    """The noise ν in columns of this length, from which centring took the length `removed`.

    Data rounded to doubles, or to the 15 digits of a CSV file, err in proportion to their raw
    size. Our own sums err by a larger factor, but only in proportion to the centred size.
    """
    return 256 * EPS * length + 8 * EPS * removed


def has_full_rank(inverse: Floats, noise: Floats) -> bool:
    """The same rule for all columns at once: column j of R⁻¹ is (-b, 1) over what is left."""
    return bool((noise @ np.abs(inverse) < 1).all())


def arbitrary_direction(p: int) -> Floats:
    """A vector with no structure. If a linear map sends it to zero, the map is zero."""
    return np.cos(np.arange(1.0, p + 1) ** 2)

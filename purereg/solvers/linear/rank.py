"""When is a column nothing more than a combination of the columns before it?

Regress xⱼ on the earlier columns; what is left is xⱼ - Σ bₖxₖ. If each column is known only
to within its rounding noise νₖ, that difference is known only to within

    νⱼ + Σ |bₖ| νₖ.

A column is aliased when no more than this is left of it. The same rule, applied to the
response, says that a fit is exact. R instead drops a column when less than 1e-7 of it is left,
which loses a Unix timestamp's slope.

Stewart (1987), Statistical Science 2, 68.

>>> R = np.array([[1.0, 2.0, 1.0], [0.0, 1e-17, 1.0], [0.0, 0.0, 1.0]])
>>> drop_aliased(R, noise=np.full(2, 1e-14)).kept
array([0])
"""

from typing import NamedTuple

import numpy as np

from purereg.arrays import EPS, Floats, Ints, row_blocks
from purereg.solvers.qr import householder, reflect, reflect_by_all

PANEL = 64  # columns judged between two matrix products; measured on 200 to 3,000 columns


class Independent(NamedTuple):
    """The columns of X that are not aliased."""

    kept: Ints
    inverse: Floats  # R⁻¹ for these, with a row of zeros for each other column, so that its b is 0
    effects: Floats  # Qᵀy for them
    aliases: Floats  # the regression of each other column on them


def drop_aliased(R: Floats, noise: Floats) -> Independent:
    """Judge the columns from left to right, given R of [X y], which has the same geometry.

    This is Householder QR once more, except that a column of which nothing is left gets no
    reflection. The first k columns that are kept form a triangle, whose inverse grows with it.
    """
    p, columns = len(noise), R.T.copy()
    inverse, regressions = np.zeros((len(R), len(R))), np.zeros((p, len(R)))
    kept, kept_noise, k = np.zeros(p, dtype=bool), np.zeros(len(R)), 0
    for panel in row_blocks(p, PANEL):
        first, bottom = k, min(panel.stop, len(R))  # from `bottom` down, R is zero in this panel
        V = np.zeros((PANEL, bottom - first))
        regressions[panel, :first] = columns[panel, :first] @ inverse[:first, :first].T
        for j in range(panel.start, panel.stop):
            b = regressions[j, :k]
            b += inverse[:k, first:k] @ columns[j, first:k]
            v = columns[j, k:bottom]
            left = householder(v)  # the length of what the kept columns leave of this one
            if abs(left) > noise[j] + np.abs(b) @ kept_noise[:k]:
                reflect(columns[j + 1 : panel.stop, k:bottom], v)
                V[k - first, k - first :] = v
                inverse[:k, k], inverse[k, k] = -b / left, 1 / left
                kept[j], kept_noise[k], k = True, noise[j], k + 1
        reflect_by_all(columns[panel.stop :, first:bottom], V[: k - first])
    padded = np.zeros((p, k))
    padded[kept] = inverse[:k, :k]
    return Independent(np.flatnonzero(kept), padded, columns[p, :k], regressions[~kept, :k].T)


def rounding_noise(length: Floats, removed: Floats) -> Floats:
    """The noise ν in columns of this length, from which centring took the length `removed`.

    Data rounded to doubles, or to the 15 digits of a CSV file, err in proportion to their raw
    size. Our own sums err by a larger factor, but only in proportion to the centred size.
    The two factors were tuned so that dummy traps of 1e5 rows, and times in seconds beside the
    same in days, lose a column, while the tenth-degree polynomial of NIST's Filip set loses none.
    """
    return 256 * EPS * length + 8 * EPS * removed


def has_full_rank(inverse: Floats, noise: Floats) -> bool:
    """The same rule for all columns at once: column j of R⁻¹ is (-b, 1) over what is left."""
    return all(share < 1 for share in (noise @ np.abs(inverse)).tolist())


def arbitrary_direction(p: int) -> Floats:
    """A vector with no structure. If a linear map sends it to zero, the map is zero."""
    return np.cos(np.arange(1.0, p + 1) ** 2)

"""How do we solve thousands of small normal equations at once, if some may be singular?

By Gauss-Jordan elimination on [G | right]: divide row k by its pivot, and subtract it from the
other rows so as to clear column k. A Gram matrix G = ZᵀWZ needs no exchanges of rows. Its k-th
pivot is the squared length that is left of column k of Z after regression on the earlier ones.
If only rounding error is left, we skip that column, and its unknown stays 0.

Goodnight (1979), Amer. Statist. 33, 149.

>>> solve_gram(np.array([[2.0, 2.0], [2.0, 2.0]]), np.array([[6.0], [6.0]]))
(array([[3.],
       [0.]]), array([False,  True]))
"""

import numpy as np

from purereg.arrays import Bools, Floats


def solve_gram(G: Floats, right: Floats) -> tuple[Floats, Bools]:
    """An x with G x = right, and which columns were skipped as dependent.

    Shapes: G (..., p, p), right (..., p, m) -> x (..., p, m), dependent (..., p).
    """
    p = G.shape[-1]
    # Transposed, the systems are the innermost axes, so that each operation is one long loop.
    columns = np.empty((p + right.shape[-1], *G.T.shape[1:]))
    columns[:p], columns[p:] = G.T, right.T
    # Rounding error, beside a column's own squared length or beside Z's size of about 1.
    noise = 1e-12 * G.diagonal(0, -2, -1).T + 1e-20
    pivots = np.empty(noise.shape)
    for k in range(p):
        column, later = columns[k], columns[k + 1 :]
        pivots[k] = column[k]
        row = later[:, k] / np.where(column[k] > noise[k], column[k], np.inf)
        later -= row[:, None] * column
        later[:, k] = row
    return columns[p:].T, (pivots <= noise).T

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

from purereg.arrays import Bools, Floats, row_blocks
from purereg.numerics.elementwise import choose

PANEL = 16  # columns; with more than this, matrix products beat one column at a time


def solve_gram(G: Floats, right: Floats) -> tuple[Floats, Bools]:
    """An x with G x = right, and which columns were skipped as dependent.

    Shapes: G (..., p, p), right (..., p, m) -> x (..., p, m), dependent (..., p).
    """
    # Rounding error, beside a column's own squared length or beside Z's size of about 1.
    noise = 1e-12 * G.diagonal(0, -2, -1) + 1e-20
    return (eliminate if G.shape[-1] <= PANEL else eliminate_panels)(G, right, noise)


def eliminate(G: Floats, right: Floats, noise: Floats) -> tuple[Floats, Bools]:
    """The elimination, a column at a time."""
    # Transposed, the systems are the innermost axes, so that each operation is one long loop.
    p, shape, noise = G.shape[-1], G.T.shape[1:], noise.T
    columns = np.empty((p + right.shape[-1], *shape))
    columns[:p], columns[p:] = G.T, right.T
    dependent = np.empty(shape, dtype=bool)
    for k in range(p):
        column, later = columns[k], columns[k + 1 :]
        pivot = column[k]
        skip = dependent[k] = pivot <= noise[k]
        row = later[:, k] / choose(skip, np.inf, pivot)  # a row of zeros clears nothing
        later -= row[:, None] * column
        later[:, k] = row
    return columns[p:].T, dependent.T


def eliminate_panels(G: Floats, right: Floats, noise: Floats) -> tuple[Floats, Bools]:
    """The same with several columns at a time, for which the pivot is a small matrix."""
    M = np.ascontiguousarray(np.concatenate([G, right], axis=-1))
    dependent = np.empty(noise.shape, dtype=bool)
    for k in row_blocks(G.shape[-1], PANEL):
        pivot, later = M[..., k, k], M[..., k.stop :]
        identity = np.broadcast_to(np.eye(pivot.shape[-1]), pivot.shape)
        inverse, dependent[..., k] = eliminate(pivot, identity, noise[..., k])
        rows = np.ascontiguousarray(inverse) @ later[..., k, :]
        later -= M[..., k] @ rows
        later[..., k, :] = rows
    return M[..., G.shape[-1] :], dependent

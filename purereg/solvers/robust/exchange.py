"""When C-steps have stopped, can one exchange of rows still help?

Often it can. A C-step judges rows by their residuals from the present fit, but the fit moves
when a row leaves or joins. With hᵢⱼ = zᵢᵀ(ZᵀZ)⁻¹zⱼ over the subset, exchanging row i for row j
changes its residual sum of squares by exactly

    [eⱼ²(1 - hᵢᵢ) - eᵢ²(1 + hⱼⱼ) + 2 eᵢeⱼhᵢⱼ] / [(1 - hᵢᵢ)(1 + hⱼⱼ) + hᵢⱼ²].

Local minima lie far apart only in small data sets, and that is where this is cheap.

Hawkins (1994), Comput. Statist. Data Anal. 17, 185.

>>> data = Batch(Z=np.ones((4, 1)), y=np.array([0.0, 2.0, 2.1, 9.0]))
>>> best_exchange(data, np.array([[1.0]]), h=2).round(9)  # from rows 0 and 1 to rows 1 and 2
array([[2.05]])
"""

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.solvers.robust.batch import Batch
from purereg.solvers.robust.gram import solve_gram

MAX_EXCHANGE_ROWS = 3000  # with more, exchanging one of them gains next to nothing
PAIRED = 12  # rows on each side that are tried in pairs
SINGULAR = 1e-9  # a smaller divisor means that the subset would lose rank


def best_exchange(data: Batch, b: Floats, h: int) -> Floats:
    """For each candidate, the fit to its subset after the most promising exchange."""
    e = data.residuals(b)
    each: tuple[Ints, ...] = np.indices(e.shape, sparse=True)[:-1]  # indexes every candidate
    w = np.zeros(e.shape)
    w[(*each, lowest(np.abs(e), h))] = 1
    identity = np.broadcast_to(np.eye(data.p), (*b.shape, data.p))
    inverse = np.ascontiguousarray(solve_gram(data.gram(w), identity)[0])
    Z = np.broadcast_to(data.Z, (*e.shape, data.p))
    solved = Z @ inverse
    leverage = np.einsum("...j,...j->...", solved, Z)

    # Pair the rows that would save most by leaving with those that cost least by joining.
    saving = np.where(w, e * e / np.maximum(1 - leverage, SINGULAR), -np.inf)
    cost = np.where(w, np.inf, e * e / (1 + leverage))
    leaving, joining = lowest(-saving, min(PAIRED, h)), lowest(cost, min(PAIRED, data.n - h))

    # The formula above for every pair: i runs down a table, and j across it.
    i, j = (*each, leaving), (*each, joining)
    e_i, h_ii = e[i][..., :, None], leverage[i][..., :, None]
    e_j, h_jj = e[j][..., None, :], leverage[j][..., None, :]
    h_ij = solved[i] @ Z[j].mT
    divisor = (1 - h_ii) * (1 + h_jj) + h_ij**2
    change = (e_j**2 * (1 - h_ii) - e_i**2 * (1 + h_jj) + 2 * e_i * e_j * h_ij) / divisor
    change[~(divisor > SINGULAR)] = np.inf

    best = change.reshape(*e.shape[:-1], -1).argmin(axis=-1, keepdims=True)
    best_i, best_j = np.divmod(best, joining.shape[-1])
    w[(*each, leaving[(*each, best_i)])] = 0
    w[(*each, joining[(*each, best_j)])] = 1
    return data.refit(w, b, e)


def lowest(values: Floats, count: int) -> Ints:
    """The indices of the `count` lowest values along the last axis, in no order."""
    return values.argpartition(count - 1)[..., :count]

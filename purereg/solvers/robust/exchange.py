"""When concentration steps have stopped, can one exchange of rows still help?

Often it can. A concentration step judges rows by their residuals from the present plane, but the
plane moves when a row leaves or joins. With hᵢⱼ = zᵢᵀ(ZᵀZ)⁻¹zⱼ over the subset, exchanging row i
for row j changes its residual sum of squares by exactly

    [eⱼ²(1 - hᵢᵢ) - eᵢ²(1 + hⱼⱼ) + 2 eᵢeⱼhᵢⱼ] / [(1 - hᵢᵢ)(1 + hⱼⱼ) + hᵢⱼ²].

Local minima lie far apart only in small data sets, and that is where this is cheap.

Hawkins (1994), Comput. Statist. Data Anal. 17, 185.

>>> problem = Problem(Z=np.ones((4, 1)), y=np.array([[0.0, 2.0, 2.1, 9.0]]))
>>> best_exchange(problem, 2, np.array([[[1.0]]])).round(9)  # from rows 0 and 1 to rows 1 and 2
array([[[2.05]]])
"""

import numpy as np

from purereg.arrays import Floats
from purereg.solvers.fast_lts import Field, advance, converge, trimming
from purereg.solvers.robust.reweighting import Problem, solve_gram

SHORTLIST = 12  # rows on each side that are tried in pairs
MAX_EXCHANGES = 100
SINGULAR = 1e-9  # a smaller divisor means that the subset would lose rank


def polish(problem: Problem, h: int, field: Field) -> Field:
    """Exchange and concentrate in turn, until neither lowers any objective."""
    criterion, members = trimming(h, problem.y.shape[1]), np.arange(len(field.objective))
    for _ in range(MAX_EXCHANGES):
        exchanged = best_exchange(problem, h, field.position[members])
        judged = advance(problem, criterion, Field.at(exchanged), steps=0)
        result = converge(problem, criterion, judged)
        field, better = field.offered(members, result.position, result.objective)
        going = better.any(axis=1)
        if not going.any():
            break
        problem, members = problem.members(going), members[going]
    return field


def best_exchange(problem: Problem, h: int, b: Floats) -> Floats:
    """For each candidate, the fit to its subset after the most promising exchange."""
    e = problem.residuals(b)
    n, p = problem.Z.shape[-2:]
    weights = np.zeros(e.shape)
    np.put_along_axis(weights, np.abs(e).argsort()[..., :h], 1, axis=-1)
    inverse = solve_gram(problem.gram(weights), np.broadcast_to(np.eye(p), (*b.shape, p)))[0]
    Z = np.broadcast_to(problem.Z[..., None, :, :], (*e.shape, p))
    solved = Z @ np.ascontiguousarray(inverse)
    leverage = np.einsum("...j,...j->...", solved, Z)

    # Shortlist the rows that would save most by leaving, and those that cost least by joining.
    saving = np.where(weights, e * e / np.maximum(1 - leverage, SINGULAR), -np.inf)
    cost = np.where(weights, np.inf, e * e / (1 + leverage))
    leaving = (-saving).argsort()[..., : min(SHORTLIST, h)]
    joining = cost.argsort()[..., : min(SHORTLIST, n - h)]

    # The formula above for every pair: i runs down a table, and j across it.
    member, candidate = np.ogrid[: b.shape[0], : b.shape[1]]
    i = member[..., None], candidate[..., None], leaving
    j = member[..., None], candidate[..., None], joining
    e_i, h_ii = e[i][..., :, None], leverage[i][..., :, None]
    e_j, h_jj = e[j][..., None, :], leverage[j][..., None, :]
    h_ij = solved[i] @ Z[j].mT
    divisor = (1 - h_ii) * (1 + h_jj) + h_ij**2
    change = (e_j**2 * (1 - h_ii) - e_i**2 * (1 + h_jj) + 2 * e_i * e_j * h_ij) / divisor
    change[~(divisor > SINGULAR)] = np.inf

    best_i, best_j = np.divmod(change.reshape(*b.shape[:2], -1).argmin(-1), joining.shape[-1])
    weights[member, candidate, leaving[member, candidate, best_i]] = 0
    weights[member, candidate, joining[member, candidate, best_j]] = 1
    return b + problem.step(weights, e)[0]

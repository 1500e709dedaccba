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
from purereg.models.fast_lts import Field, converge, trimming
from purereg.numerics.reweighting import Problem, solve_gram

SHORTLIST = 12  # rows on each side that are tried in pairs
MAX_EXCHANGES = 100


def polish(problem: Problem, h: int, field: Field) -> Field:
    """Exchange and concentrate in turn, until neither lowers any objective."""
    criterion = trimming(h, problem.y.shape[1])
    trail, objective = list(field.trail), field.objective.copy()
    members = np.arange(len(objective))
    for _ in range(MAX_EXCHANGES):
        proposal = best_exchange(problem, h, trail[-1][members])
        reached = criterion(problem.residuals(proposal))[0]
        moved = converge(problem, criterion, Field([proposal], reached))
        better = moved.objective < objective[members] * (1 - 1e-10)
        going = better.any(axis=1)
        if not going.any():
            break
        trail.append(trail[-1].copy())
        trail[-1][members] = np.where(better[..., None], moved.position, trail[-2][members])
        objective[members] = np.where(better, moved.objective, objective[members])
        problem, members = problem.members(going), members[going]
    return Field(trail, objective)


def best_exchange(problem: Problem, h: int, b: Floats) -> Floats:
    """For each candidate, the fit to its subset after the most promising exchange."""
    e = problem.residuals(b)
    order = np.abs(e).argsort(axis=-1)
    weights = np.zeros(e.shape)
    np.put_along_axis(weights, order[..., :h], 1, axis=-1)

    p = b.shape[-1]
    Z = np.broadcast_to(problem.Z[..., None, :, :], (*e.shape, p))
    inverse = solve_gram(problem.gram(weights), np.broadcast_to(np.eye(p), (*b.shape, p)))[0]
    reach = Z @ np.ascontiguousarray(inverse)
    keeps = 1 + (1 - 2 * weights) * np.einsum("...j,...j->...", reach, Z)  # 1 - hᵢᵢ or 1 + hⱼⱼ

    # Shortlist the rows that would save most by leaving, and cost least by joining.
    worth = e * e / np.maximum(keeps, 1e-9)
    leaving = np.where(weights > 0, -worth, np.inf).argsort(axis=-1)[..., : min(SHORTLIST, h)]
    joining = np.where(weights > 0, np.inf, worth).argsort(axis=-1)[
        ..., : min(SHORTLIST, e.shape[-1] - h)
    ]

    member, candidate = np.ogrid[: b.shape[0], : b.shape[1]]
    i, j = (
        (member[..., None], candidate[..., None], leaving),
        (member[..., None], candidate[..., None], joining),
    )
    cross = reach[i] @ Z[j].mT
    e_i, keeps_i = e[i][..., :, None], keeps[i][..., :, None]
    e_j, keeps_j = e[j][..., None, :], keeps[j][..., None, :]
    determinant = keeps_i * keeps_j + cross**2  # zero if the exchange would lose rank
    change = (e_j**2 * keeps_i - e_i**2 * keeps_j + 2 * e_i * e_j * cross) / determinant
    change[~(determinant > 1e-9)] = np.inf

    out, into = np.divmod(change.reshape(*b.shape[:2], -1).argmin(axis=-1), joining.shape[-1])
    weights[member, candidate, leaving[member, candidate, out]] = 0
    weights[member, candidate, joining[member, candidate, into]] = 1
    return b + problem.step(weights, e)[0]

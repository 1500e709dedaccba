"""Where should the search for a resistant fit start? At planes through p rows.

Of many such planes, some pass through clean rows only, even if nearly half the rows are bad.
With factors, though, nearly every random set of p rows misses a level and determines no plane.
So we build each set row by row. P projects onto what the rows so far leave undetermined; a new
row z is of use only if d = Pz is not zero, and if it isn't we take another. Moving along d fits
the new row and disturbs none of the earlier ones, which builds the inverse as we go.

Huang (1975), J. Optim. Theory Appl. 16, 429. Koller and Stahel (2017), Comput. Statist. 32, 631.

>>> problem = Problem(Z=np.array([[1.0, 0], [1, 0], [1, 1]]), y=np.array([[2.0, 3, 7]]))
>>> planes_through(problem, all_subsets(3, 2)).round(9)
array([[[nan, nan],
        [ 2.,  5.],
        [ 3.,  4.]]])
"""

import itertools
from collections.abc import Callable

import numpy as np

from purereg.arrays import Bools, Floats, Ints
from purereg.solvers.linear.rank import arbitrary_direction
from purereg.solvers.robust.reweighting import Problem

DEPENDENT = 1e-7  # a row with a smaller share outside the earlier rows adds nothing to them


def planes_through(
    problem: Problem, proposed: Ints, preference: Callable[[], Floats] | None = None
) -> Floats:
    """The exact fit to each set of rows. Shapes: proposed (sets, p) -> (batch, sets, p).

    A set with a dependent row gives NaN, unless `preference` ranks all rows as substitutes.
    It is a function, so that the ranking is made only if some set needs it.
    """
    Z = problem.Z if problem.Z.ndim == 3 else problem.Z[None]
    rows, inverse, full_rank = independent_rows(Z, proposed, preference)
    if preference is None:
        inverse[~full_rank] = np.nan
    if len(Z) == 1:  # one small product for each set serves the whole batch
        return np.ascontiguousarray((inverse[0] @ problem.y.T[rows[0]]).transpose(2, 0, 1))
    return np.vecdot(inverse, np.take_along_axis(problem.y[:, None], rows, axis=2)[:, :, None])


def independent_rows(
    Z: Floats, proposed: Ints, preference: Callable[[], Floats] | None
) -> tuple[Ints, Floats, Bools]:
    """The rows of each set, the inverse of those rows, and whether they have full rank.

    Shapes: Z (batch, n, p), preference() (sets, n) -> (batch, sets, p), (batch, sets, p, p).
    """
    batch, _, p = Z.shape
    rows, member = np.repeat(proposed[None], batch, axis=0), np.arange(batch)[:, None]
    # The sets are the innermost axes here, so that each operation is one long loop.
    P = np.zeros((p, p, *rows.shape[:2])) + np.eye(p)[:, :, None, None]
    inverse = np.zeros(P.shape)
    full_rank = np.ones(rows.shape[:2], dtype=bool)
    columns, ranking = Z.transpose(2, 0, 1), None

    def new_part(k: int) -> tuple[Floats, Floats, Floats, Bools]:
        """For row k of each set: z, d = Pz, ‖d‖², and whether that is more than rounding."""
        z = columns[:, member, rows[..., k]]
        d = np.einsum("ij...,j...->i...", P, z)
        square = (d * d).sum(axis=0)
        return z, d, square, square > DEPENDENT**2 * (z * z).sum(axis=0)

    for k in range(p):
        z, d, square, useful = new_part(k)
        if preference is not None and not useful.all():
            ranking = preference() if ranking is None else ranking
            for i in np.flatnonzero(~useful.all(axis=1)):  # only data sets with their own Z
                failed = np.flatnonzero(~useful[i])
                rows[i, failed, k] = best_useful_row(Z[i], P[:, :, i, failed], ranking[failed])
            z, d, square, useful = new_part(k)
        full_rank &= useful
        move = d / np.where(useful, square, np.inf)
        inverse[:, :k] -= move[:, None] * np.einsum("i...,ij...->j...", z, inverse[:, :k])
        inverse[:, k] = move
        P -= move[:, None] * d
    return rows, np.ascontiguousarray(inverse.transpose(2, 3, 0, 1)), full_rank


def best_useful_row(Z: Floats, P: Floats, ranking: Floats) -> Ints:
    """The highest-ranked row with Pz ≠ 0. One arbitrary direction in P's range tells which."""
    directions = P.T @ arbitrary_direction(len(P))
    useful = np.abs(directions @ Z.T) > 10 * DEPENDENT * np.sqrt(np.vecdot(Z, Z))
    return np.where(useful, ranking, 0).argmax(axis=-1)


def all_subsets(n: int, p: int) -> Ints:
    """Every set of p rows out of n."""
    flat = itertools.chain.from_iterable(itertools.combinations(range(n), p))
    return np.fromiter(flat, dtype=np.intp).reshape(-1, p)

"""Where should the search for a resistant fit start? At exact fits to p rows.

Of many such elemental fits, some use clean rows only, even if nearly half the rows are bad.
With factors, though, nearly every random set of p rows misses a level and determines no fit.
So we build each set row by row, as Gram and Schmidt would. A new row z is of use only if d, its
part at right angles to the earlier rows, is not zero; if it is, we take another. The move

    b ← b + d (y - z·b) / (z·d)

fits the new row, and disturbs none of the earlier ones.

Huang (1975), J. Optim. Theory Appl. 16, 429. Koller and Stahel (2017), Comput. Statist. 32, 631.

>>> data = Batch(Z=np.array([[1.0, 0], [1, 0], [1, 1]]), y=np.array([2.0, 3, 7]))
>>> elemental_fits(data, all_subsets(3, 2), substitute=False).round(9)
array([[nan, nan],
       [ 2.,  5.],
       [ 3.,  4.]])
"""

import itertools
import math

import numpy as np

from purereg.arrays import Bools, Floats, Ints
from purereg.solvers.linear.rank import arbitrary_direction
from purereg.solvers.robust.batch import Batch

DEPENDENT = 1e-7  # a row with a smaller share outside the earlier rows adds nothing to them


def starting_fits(data: Batch, count: int, rng: "np.random.Generator") -> Floats:
    """So many elemental fits to random rows; or all there are, if that is no more."""
    n, p = data.n, data.p
    few = math.comb(n, p) <= count
    subsets = all_subsets(n, p) if few else random_subsets(n, rng.random((count, p)))
    fits = elemental_fits(data, subsets, substitute=True)
    return fits if 2**p <= count else np.concatenate([fits, fits_to_halves(data)])


def fits_to_halves(data: Batch) -> Floats:
    """Four starts for when p is so large that hardly any elemental one is clean.

    Outliers in y alone do little harm, as C-steps shed them from almost any start. Outliers in X
    are what we must avoid. If they are scattered, they lie far from the centre. If they form a
    large cluster, they have shaped the basis, and lie near it. So we fit the near half of the
    rows, the far half, and both halves of a cut across the line from the one's mean to the other's.
    """
    h, Z = (data.n + data.p) // 2, np.broadcast_to(data.Z, (*data.y.shape, data.p))
    distance = np.vecdot(Z, Z).argsort().argsort() - (data.n - 1) / 2  # as a centred rank
    line = np.vecdot(Z.mT, np.sign(distance)[..., None, :])
    along = np.vecdot(Z, line[..., None, :])
    scores = np.array([distance, -distance, along, -along])
    w = (scores <= np.partition(scores, h - 1)[..., h - 1, None]).astype(float)
    b = np.zeros((*w.shape[:-1], data.p))
    return data.refit(w, b, data.residuals(b))


def elemental_fits(data: Batch, subsets: Ints, *, substitute: bool) -> Floats:
    """The exact fit to each set of p rows: subsets (starts, p) -> (starts, p) or (starts, sets, p).

    If a row adds nothing to those before it, we either substitute one that does, or give NaN.
    """
    # Vectors run down the first axis here, and the starts along the last, so that each operation
    # is one long loop. Between them are the data sets: only one for Z if they all share it.
    n, p = data.n, data.p
    Z, y = data.Z.reshape(-1, n, p), data.y.reshape(-1, n)
    columns = np.ascontiguousarray(Z.transpose(2, 0, 1))
    directions = np.empty((p, p, len(Z), len(subsets)))  # each d so far, with length 1
    b, ranking = np.zeros((p, len(y), len(subsets))), None
    for k in range(p):
        z, target = columns.take(subsets[:, k], axis=-1), y.take(subsets[:, k], axis=-1)
        d, useful = new_part(z, directions[:k])
        if substitute and not useful.all():
            if ranking is None:  # a fixed one, so that no data set's starts depend on another's
                ranking = np.random.default_rng(0).random((len(subsets), n))
            rows = useful_rows(Z, directions[:k], subsets[:, k], useful, ranking)
            z, target = np.take_along_axis(columns, rows[None], -1), np.take_along_axis(y, rows, -1)
            d, useful = new_part(z, directions[:k])
        length = np.where(useful, np.sqrt(dot(d, d)), np.inf if substitute else np.nan)
        directions[k] = d / length
        b += directions[k] * ((target - dot(z, b)) / length)
    return np.ascontiguousarray(b.T).reshape(len(subsets), *data.y.shape[:-1], p)


def new_part(z: Floats, directions: Floats) -> tuple[Floats, Bools]:
    """The part of z at right angles to the directions, and whether it is more than rounding."""
    d = z
    for _ in range(min(len(directions), 2)):  # the second time removes the rounding of the first
        along = np.einsum("kj...,j...->k...", directions, d)
        d = d - np.einsum("kj...,k...->j...", directions, along)
    return d, dot(d, d) > DEPENDENT**2 * dot(z, z)


def useful_rows(
    Z: Floats, directions: Floats, proposed: Ints, useful: Bools, ranking: Floats
) -> Ints:
    """For each Z and start, the proposed row if it is useful, or else the highest-ranked that is.

    A row is useful if it has any part along an arbitrary direction that is still free.
    """
    free = new_part(arbitrary_direction(Z.shape[-1])[:, None, None], directions)[0]
    free = np.broadcast_to(free, directions.shape[1:])
    rows = np.tile(proposed, (len(Z), 1))
    for i in np.flatnonzero(~useful.all(axis=1)):
        failed = ~useful[i]
        along = np.abs(Z[i] @ free[:, i, failed]).T
        would_do = along > 10 * DEPENDENT * np.sqrt(np.vecdot(Z[i], Z[i]))
        rows[i, failed] = (ranking[failed] * would_do).argmax(axis=-1)
    return rows


def dot(u: Floats, v: Floats) -> Floats:
    """The inner products of vectors that run down the first axis."""
    products: Floats = np.einsum("j...,j...->...", u, v)
    return products


def random_subsets(n: int, uniforms: Floats) -> Ints:
    """For each row of p uniform numbers, p distinct rows out of n, as R's `sample` would pick."""
    p = uniforms.shape[1]
    left = n - np.arange(p)
    picks = (uniforms * left).astype(np.intp)
    # Each pick is an index among the rows left, and the last of those moves into its hole.
    # Undoing the moves, latest first, tells which row was at that index.
    rows = picks.copy()
    for k in reversed(range(p - 1)):
        later = rows[:, k + 1 :]
        later[later == picks[:, k, None]] = left[k] - 1
    return rows


def all_subsets(n: int, p: int) -> Ints:
    """Every set of p rows out of n."""
    flat = itertools.chain.from_iterable(itertools.combinations(range(n), p))
    return np.fromiter(flat, dtype=np.intp).reshape(-1, p)

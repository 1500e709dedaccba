"""How does `MASS::ltsreg` approximate the LTS fit? For those who need its numbers.

It tries planes through p rows: all of them if there are fewer than 5,000, and otherwise up to
3,000 at random. Each plane may slide up or down. The best shift is the mean of the h consecutive
sorted residuals with the least spread. There is no refit, so the result is usually a little
worse than the optimum, and with random starts it depends on the seed.

Rousseeuw and Leroy (1987), Robust Regression and Outlier Detection, chapter 5.

>>> tightest_window(np.array([[-1e12, 1.0, 2.0, 4.0, 4.0, 9.0]]), h=4)
(array([6.75]), array([2.75]))
"""

import math

import numpy as np

from purereg.arrays import Floats, Ints, row_blocks
from purereg.distributions.r_random import RRandom
from purereg.solvers.fast_lts import CACHE_CELLS
from purereg.solvers.robust.elemental import all_subsets, planes_through
from purereg.solvers.robust.reweighting import Problem


def mass_search(problem: Problem, h: int, subsets: Ints, intercept: bool) -> Floats:
    """The best of the planes through the subsets: (batch, p), NaN if all are singular."""
    (batch, n), p = problem.y.shape, subsets.shape[1]
    problem = problem.with_y(problem.y.clip(-1e100, 1e100))  # keeps the squares finite
    positions, objective = np.empty((batch, len(subsets), p)), np.empty((batch, len(subsets)))
    for some in row_blocks(len(subsets), 1 + 2**20 // p**2):  # each set holds a p × p inverse
        positions[:, some] = planes_through(problem, subsets[some])
    for some in row_blocks(len(subsets), 1 + CACHE_CELLS // problem.y.size):
        residuals = problem.residuals(positions[:, some])
        if intercept:  # the basis is triangular, so its first column is still constant
            residuals.sort(axis=-1)
            least, shift = tightest_window(residuals.reshape(-1, n), h)
            objective[:, some] = least.reshape(batch, -1)
            positions[:, some, 0] += shift.reshape(batch, -1) / problem.Z[..., :1, 0]
        else:
            objective[:, some] = np.partition(residuals**2, h - 1, axis=-1)[..., :h].sum(axis=-1)
    objective[np.isnan(objective)] = np.inf
    least = objective.min(axis=1, keepdims=True)
    first_best = (objective <= least * (1 + 1e-12)).argmax(axis=1)  # rounding must not break a tie
    return positions[np.arange(batch), first_best]


def tightest_window(sorted_values: Floats, h: int) -> tuple[Floats, Floats]:
    """The least sum of squares about the mean of h consecutive values, and that mean.

    MASS slides one running sum along from the lowest value, and a huge negative outlier then
    wipes out its digits. We sum outwards from an anchor that lies inside every window of a run.
    Shapes: (m, n) -> (m,), twice.
    """
    m, n = sorted_values.shape
    least, mean, each = np.full(m, np.inf), np.full(m, np.nan), np.arange(m)
    for run in row_blocks(n - h + 1, h):
        anchor = sorted_values[:, run.stop - 1]
        values = sorted_values[:, run.start : run.stop - 1 + h] - anchor[:, None]
        totals = window_sums(values, h)
        spreads = window_sums(np.square(values, out=values), h)
        spreads -= totals * totals / h
        best = spreads.argmin(axis=1)
        lower = spreads[each, best] < least
        least = np.where(lower, np.abs(spreads[each, best]), least)
        mean = np.where(lower, anchor + totals[each, best] / h, mean)
    return least, mean


def window_sums(values: Floats, h: int) -> Floats:
    """The sums of all runs of h values, where there are at most h runs and so all overlap."""
    n = values.shape[1]
    anchor = n - h
    if n < len(values) and n < 200:  # the sums are linear, and cumsum is slow on short rows
        return values @ window_sums(np.eye(n), h)
    sums = values[:, anchor:].cumsum(axis=1)[:, h - 1 - anchor :]
    sums[:, :-1] += values[:, :anchor][:, ::-1].cumsum(axis=1)[:, ::-1]
    return sums


def is_random(n: int, p: int) -> bool:
    """Whether MASS would sample the sets of p rows rather than try them all."""
    return math.comb(n, p) >= 5000


def mass_subsets(n: int, p: int, seed: int | RRandom) -> Ints:
    """The sets of p rows that MASS would try after the same `set.seed`."""
    if not is_random(n, p):
        return all_subsets(n, p)
    rng, count = seed if isinstance(seed, RRandom) else RRandom(seed), min(500 * p, 3000)
    left = n - np.arange(p)
    places = (rng.runif(count * p).reshape(count, p) * left).astype(np.intp)
    # Each pick is a place among the rows left, and the last of those moves into its hole.
    # Undoing the moves, latest first, tells which row was at that place.
    rows = places.copy()
    for k in reversed(range(p - 1)):
        later = rows[:, k + 1 :]
        later[later == places[:, k, None]] = left[k] - 1
    return rows

"""How does `MASS::ltsreg` approximate the LTS fit? For those who need its numbers.

It tries exact fits to p rows: all of them if there are fewer than 5,000, and otherwise up to
3,000 at random. Each fit may slide up or down. The best shift is the mean of the h consecutive
sorted residuals with the least spread. There is no refit, so the result is usually a little
worse than the optimum, and with random starts it depends on the seed.

Rousseeuw and Leroy (1987), Robust Regression and Outlier Detection, chapter 5.

>>> tightest_window(np.array([[-1e12, 1.0, 2.0, 4.0, 4.0, 9.0]]), h=4)
(array([6.75]), array([2.75]))
"""

import math
from collections.abc import Callable

import numpy as np

from purereg.arrays import Floats, Ints, row_blocks
from purereg.errors import PureregError, quiet
from purereg.progress import with_progress
from purereg.solvers.fast_lts import choose_h, closest, trim
from purereg.solvers.robust.batch import Batch
from purereg.solvers.robust.effort import CACHE_CELLS, check_searchable
from purereg.solvers.robust.estimates import TrimmedEstimate, trimmed_estimate
from purereg.solvers.robust.precondition import precondition
from purereg.solvers.robust.starts import all_subsets, elemental_fits, random_subsets
from purereg.solvers.robust.wild_rows import has_intercept

Uniforms = Callable[[int], Floats]  # so many of R's uniform random numbers

START_CELLS = 2**20  # numbers held for a block of starts, each of which needs p²


@quiet
def mass_lts(X: Floats, y: Floats, h: int | None, runif: Uniforms) -> TrimmedEstimate:
    """The fit of `MASS::ltsreg`, if `runif` is R's stream."""
    check_searchable(X.shape[1], "lts")
    data = precondition(X, y, resistant=True)
    h = choose_h(h, data.n, data.p)
    b = mass_search(data, h, mass_subsets(data.n, data.p, runif), has_intercept(X))
    if np.isnan(b).any():
        raise PureregError("every set of rows that method='mass' tried is singular; use 'fast'")
    e = data.residuals(b)
    return trimmed_estimate(data, b[None], trim(e[None], h)[0], closest(e, h), refit=h == data.n)


def mass_search(data: Batch, h: int, subsets: Ints, intercept: bool) -> Floats:
    """For each data set, the best of the exact fits to the subsets; NaN if all are singular."""
    if h == data.n:
        return data.least_squares()
    b = np.empty((len(subsets), *data.y.shape[:-1], data.p))
    objective = np.empty(b.shape[:-1])
    for some in with_progress(row_blocks(len(b), 1 + START_CELLS // data.p**2), "lts starts"):
        b[some] = elemental_fits(data, subsets[some], substitute=False)
    constant = np.median(data.Z[..., 0], axis=-1)  # the basis is triangular, so the ones stay alike
    for some in with_progress(row_blocks(len(b), 1 + CACHE_CELLS // data.y.size), "lts"):
        e = data.residuals(b[some])
        if intercept:
            e.sort()
            least, shift = tightest_window(e.reshape(-1, data.n), h)
            objective[some] = least.reshape(e.shape[:-1])
            b[some, ..., 0] += shift.reshape(e.shape[:-1]) / constant
        else:
            objective[some] = trim(e, h)[0]
    objective[np.isnan(objective)] = np.inf
    ties = objective <= objective.min(axis=0) * (1 + 1e-12)  # rounding must not break a tie
    return np.take_along_axis(b, ties.argmax(axis=0)[None, ..., None], axis=0)[0]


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


def mass_subsets(n: int, p: int, runif: Uniforms) -> Ints:
    """The sets of p rows that MASS would try after the same `set.seed`."""
    if not is_random(n, p):
        return all_subsets(n, p)
    count = min(500 * p, 3000)
    return random_subsets(n, runif(count * p).reshape(count, p))

"""Which h rows can least squares fit best? FAST-LTS.

Least trimmed squares minimises Q, the sum of the h smallest squared residuals, so the other
n - h rows may be anywhere. There are far too many subsets to try, but any b can be improved by
a concentration step, or C-step:

    e = y - Xb,    w = 1 for the h rows with the smallest |e|, and 0 for the others,
    b = the least-squares fit with the weights w.

The refit cannot raise those rows' sum of squares, and choosing the closest h again cannot
either. So Q never rises, and as there are only so many subsets, it stops at a local minimum.
To find the lowest of those:

1. Start from hundreds of exact fits to p random rows, of which some will hold no outlier.
2. Good starts show themselves early. Take two C-steps from each, and keep those whose Q was least
   in the second. Repeat. With many rows, do the first rounds on small subsamples.
3. Take C-steps from the few finalists until Q stops falling.
4. Exchange one row of the subset for one outside it, and go back to 3 if that helped.

All candidates move at once: b has a row for each, and so have e and w. They move on `data`, in
which X has been given about orthonormal columns and y a size of about 1 (robust/precondition.py).
That changes no subset, and it makes each refit cheap and safe: `data.refit(w, b, e)` solves
(XᵀWX) δ = XᵀW e, and returns b + δ. `data` may also be many data sets, such as subsamples or
bootstrap draws, which adds an axis to each array and nothing to the code.

Rousseeuw and Van Driessen (2006), Data Min. Knowl. Discov. 12, 29.

>>> X = [[1, 0], [1, 1], [1, 2], [1, 3], [1, 4], [1, 5], [1, 6]]
>>> fit = fast_lts(X, [1, 3, 5, 7, 9, -40, -50], h=5)
>>> fit.coef.round(9), fit.subset
(array([1., 2.]), array([ True,  True,  True,  True,  True, False, False]))
"""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from purereg.arrays import Bools, Floats
from purereg.errors import PureregError, check_count, quiet
from purereg.printing import counted
from purereg.progress import with_progress
from purereg.solvers.inputs import as_matrix
from purereg.solvers.robust.batch import Batch
from purereg.solvers.robust.candidates import Candidates
from purereg.solvers.robust.effort import (
    affordable_starts,
    check_searchable,
    exchange_count,
    in_blocks,
    survivors,
)
from purereg.solvers.robust.estimates import TrimmedEstimate, trimmed_estimate
from purereg.solvers.robust.exchange import MAX_EXCHANGE_ROWS, best_exchange
from purereg.solvers.robust.precondition import precondition
from purereg.solvers.robust.starts import starting_fits
from purereg.solvers.robust.subsamples import has_many_rows, pooled, subsamples

# From the residuals e, the objective Q and the weights w whose refit lowers it. For LTS that is
# `trim`. The S-estimate (robust/s_estimate.py) is the same search with another criterion.
Criterion: TypeAlias = Callable[[Floats], tuple[Floats, Floats]]

MAX_STEPS, MAX_EXCHANGES = 500, 100  # reached only with a hundred coefficients or more


def concentrate(data: Batch, b: Floats, criterion: Criterion) -> tuple[Floats, Floats]:
    """One C-step: the objective at b, and the refit that lowers it."""
    e = data.residuals(b)
    Q, w = criterion(e)
    return Q, data.refit(w, b, e)


def trim(e: Floats, h: int) -> tuple[Floats, Floats]:
    """Q, the sum of the h smallest e², and w, which is 1 for those rows and 0 for the others."""
    size = np.abs(e)
    smallest = np.partition(size, h - 1)[..., :h]  # unsorted, but the h-th smallest is last
    cut = smallest[..., -1:]
    inside = size <= cut
    if np.count_nonzero(inside) > smallest.size:  # over h rows: some tie, and the first stay
        below, tied = size < cut, size == cut
        inside = below | (tied & (tied.cumsum(axis=-1) <= h - below.sum(axis=-1, keepdims=True)))
    return np.vecdot(smallest, smallest), inside.astype(float)


def descend(data: Batch, criterion: Criterion, candidates: Candidates, steps: int) -> Candidates:
    """Take C-steps from every candidate, until no objective falls or the steps are used up."""
    for _ in with_progress(range(steps), "C-steps"):
        b = candidates.next_coef  # its start at first, and then its latest refit
        Q, refit = in_blocks(concentrate, data, b, criterion)  # some candidates at a time
        candidates, fell = candidates.moved_if_lower(b, Q, refit)  # the refit is scored next time
        if not fell.any():
            break
    return candidates


def shortlist(
    data: Batch, criterion: Criterion, starts: int, rng: "np.random.Generator"
) -> Candidates:
    """Stages 1 and 2: the most promising few of many starts."""
    if has_many_rows(data):
        # Share the starts among a few subsamples. Their best fits then start on all the rows.
        parts = subsamples(data, rng)
        share = math.ceil(starts * data.sets / parts.sets)
        b = pooled(shortlist(parts, criterion, share, rng).next_coef, data)
    else:
        b = starting_fits(data, starts, rng)
    candidates = Candidates.starting_at(b)
    for count in survivors(len(b), data):  # of 500, first 100, then 20, then 10
        candidates = descend(data, criterion, candidates, steps=2).best(count)
    return candidates


def search(data: Batch, h: int, seed: int, starts: int | None = None) -> Candidates:
    """All four stages. The one candidate that is left has the lowest Q that we could find."""
    criterion, rng = trimming(h, data.n), np.random.default_rng(seed)
    finalists = shortlist(data, criterion, starts or affordable_starts(data), rng)
    finalists = descend(data, criterion, finalists, MAX_STEPS)  # stage 3
    if h == data.n or data.n > MAX_EXCHANGE_ROWS:  # no row to exchange, or too little to gain
        return finalists.best(1)

    finalists = finalists.best(exchange_count(data))  # stage 4
    for _ in with_progress(range(MAX_EXCHANGES), "exchanges"):
        exchanged = Candidates.starting_at(best_exchange(data, finalists.coef, h))
        rivals = descend(data, criterion, exchanged, MAX_STEPS)
        finalists, fell = finalists.moved_if_lower(rivals.coef, rivals.objective, rivals.next_coef)
        if not fell.any():
            break
    return finalists.best(1)


def trimming(h: int, n: int) -> Criterion:
    """The criterion for h out of n rows. In a subsample, it keeps the same share of them."""
    return lambda e: trim(e, math.ceil(h * e.shape[-1] / n))


@quiet
def fast_lts(
    X: ArrayLike, y: ArrayLike, h: int | None = None, seed: int = 0, *, starts: int | None = None
) -> TrimmedEstimate:
    """Least trimmed squares, by the search above.

    X        a matrix that holds its own column of ones
    h        how many rows to fit; by default n // 2 + (p + 1) // 2, for the highest breakdown point
    seed     for the random starts
    starts   how many of those; by default a few hundred

    The result has `coef`, `objective`, `subset`, `history` and `residuals`.
    """
    check_searchable(as_matrix(X).shape[1], "lts")
    check_count("seed", seed, least=0)
    if starts is not None:
        check_count("starts", starts)
    data = precondition(X, y, resistant=True)
    h = choose_h(h, data.n, data.p)
    coefs, objectives = search(data, h, seed, starts).history()
    subset = closest(data.residuals(coefs[-1]), h)
    return trimmed_estimate(data, coefs, objectives, subset)  # in the caller's units


@quiet
def c_step(X: ArrayLike, y: ArrayLike, coef: ArrayLike, h: int) -> TrimmedEstimate:
    """One C-step of that search, from any coefficients.

    In the result, `subset` marks the h rows that were closest to the given `coef`, `coef` is
    their least-squares fit, and `objective` is Q there.
    """
    data = precondition(X, y, resistant=True)
    h, b = choose_h(h, data.n, data.p), data.coordinates_of(coef)
    Q, refit = concentrate(data, b, trimming(h, data.n))
    lowered = trim(data.residuals(refit), h)[0]
    subset = closest(data.residuals(b), h)
    return trimmed_estimate(data, np.array([b, refit]), np.array([Q, lowered]), subset)


def closest(e: Floats, h: int) -> Bools:
    """The h rows with the smallest |e|."""
    return trim(e, h)[1] == 1


def choose_h(h: int | None, n: int, p: int) -> int:
    """The number of rows to fit: the caller's, checked, or the one that resists the most."""
    if n < (p + 2 if h is None else p + 1):
        raise PureregError(f"lts needs more rows than {n} for {counted(p, 'coefficient')}")
    if h is None:
        return n // 2 + (p + 1) // 2
    check_count("h", h)
    if not p < h <= n:
        raise PureregError(
            f"h must be above the {p} coefficients and at most the {n} rows, not {h}"
        )
    return int(h)

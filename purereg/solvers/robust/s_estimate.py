"""Which b makes the residuals' robust scale least? The S-estimate, from which MM starts.

The M-scale of residuals e is the s that solves

    Σ ρ(e/s) = (n - p) / 2,    ρ(u) = 1 - (1 - min(u²/c², 1))³.

No row can add more than 1 to the sum, so fewer than half the rows cannot drive s to infinity.
With c = 1.548, s estimates σ for normal errors. The S-estimate is the b with the least s.
A refit with the bisquare's weights never raises s, just as a C-step never raises the trimmed sum
of squares, so the search is that of fast_lts.py with another criterion.

The S-estimate is only 29% efficient. MM keeps its scale, and goes on with IRLS to reach 95%.

Rousseeuw and Yohai (1984), in Robust and Nonlinear Time Series Analysis, 256.
Salibián-Barrera and Yohai (2006), J. Comput. Graph. Statist. 15, 414.

>>> m_scale(np.array([-1.0, 1.0, -1.0, 1.0, 1e9]), target=2.5, steps=5).round(3)
array([1.696])
"""

from typing import Any

import numpy as np

from purereg.arrays import Floats
from purereg.errors import check_probability, quiet
from purereg.progress import with_progress
from purereg.solvers.fast_lts import MAX_STEPS, shortlist
from purereg.solvers.irls import MEDIAN_OF_HALF_NORMAL, ROUNDING, iterate
from purereg.solvers.robust.batch import Batch
from purereg.solvers.robust.effort import STARTS, affordable_starts, check_searchable
from purereg.solvers.robust.estimates import MEstimate
from purereg.solvers.robust.precondition import precondition
from purereg.solvers.robust.psi import Bisquare, choose_psi

PSI = Bisquare(c=1.548)
TINY = 1e-300  # keeps a scale of 0 from being a divisor

# If half the rows are bad, one start in 2ᵖ is clean. With 14 times as many starts, the chance
# that none is clean is one in a million. More would not help, for s has few local minima.
STARTS_FOR_EACH_CLEAN = 14
SETTLED = 5e-8  # a change in s, as a share of it; s is then right to about six digits
# A refit goes to the bottom of a parabola that lies above the objective, so any step of up to
# twice its length is safe. This one saved a third of the steps in benchmarks/robust_search.py.
OVERSHOOT = 1.6


@quiet
def mm_estimate(
    X: Floats, y: Floats, psi: str, *, tuning: Any, tol: float, prior_weights: Floats | None
) -> MEstimate:
    """Like `irls`, but from the S-estimate, whose scale is kept."""
    function = choose_psi(psi, tuning)
    check_probability("tol", tol)
    check_searchable(X.shape[1], "method='MM'")
    data = precondition(X, y, prior_weights, resistant=True)
    b, s = s_estimate(data)
    return iterate(data, b, function, tol, s)


def s_estimate(data: Batch) -> tuple[Floats, Floats]:
    """The coefficients (..., p) and the scale (..., 1) of each data set."""

    def criterion(e: Floats) -> tuple[Floats, Floats]:
        s = m_scale(e, (e.shape[-1] - data.p) / 2, steps=3)  # near enough to rank the starts
        return s[..., 0], PSI.weight(np.abs(e) / (s + TINY))

    starts = min(STARTS_FOR_EACH_CLEAN * 2**data.p, STARTS, affordable_starts(data))
    finalists = shortlist(data, criterion, starts, np.random.default_rng(0))
    b, s = converge(data, finalists.next_coef, finalists.objective[..., None])
    best = np.nan_to_num(s, nan=np.inf).argmin(axis=0, keepdims=True)
    return np.take_along_axis(b, best, axis=0)[0], np.take_along_axis(s, best, axis=0)[0]


def converge(data: Batch, b: Floats, s: Floats) -> tuple[Floats, Floats]:
    """Improve the scale and the coefficients in turn, until the scale has settled."""
    going = s > ROUNDING
    for _ in with_progress(range(MAX_STEPS), "S-estimate"):
        e = data.residuals(b)
        better, w = improve_scale(e, s, (data.n - data.p) / 2)
        b = b + going * OVERSHOOT * (data.refit(w, b, e) - b)
        before, s = s, np.where(going, better, s)
        going = (np.abs(s - before) > SETTLED * s) & (s > ROUNDING)
        if not np.count_nonzero(going):
            break
    return b, s


def m_scale(e: Floats, target: float, steps: int) -> Floats:
    """The s with Σ ρ(e/s) = target, after so many steps from a median; 0 if too many e are 0."""
    rank = e.shape[-1] - 1 - int(target)
    s = np.partition(np.abs(e), rank)[..., rank, None] / MEDIAN_OF_HALF_NORMAL
    for _ in range(steps):
        s = improve_scale(e, s, target)[0]
    return s


def improve_scale(e: Floats, s: Floats, target: float) -> tuple[Floats, Floats]:
    """One Newton step from s towards the M-scale, and the bisquare's weights at s.

    Write ρ = 1 - rest³. As a function of v = 1/s², the cube root of Σ rest³ falls, is convex and
    is nearly straight. So Newton's method on it is quick, and v need only be kept positive.
    """
    reach = PSI.reach(np.abs(e) / (s + TINY))
    rest = 1 - reach
    w = rest * rest
    total, slope = np.vecdot(w, rest), np.vecdot(w, reach)
    growth = 1 + (1 - np.cbrt((e.shape[-1] - target) / total)) * total / slope  # of v
    return s / np.sqrt(np.fmax(growth, 0.25))[..., None], w

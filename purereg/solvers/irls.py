"""How do we fit a plane without letting large residuals dominate? Reweight, and fit again.

An M-estimate solves Σ ψ(e/s) x = 0 for a bounded ψ (psi.py). With w = ψ(u)/u that reads
Σ w e x = 0, the equations of weighted least squares, except that the weights depend on the
answer. So iterate:

    s = median |e| / 0.6745,    w = ψ(e/s) / (e/s),    b = the least-squares fit with weights w

At a fixed s, no pass can raise Σρ(e/s), where ρ' = ψ. We stop when the residuals have settled:

    ‖Δe‖ ≤ tol · min(‖e‖, 10 s √n)

R compares with ‖e‖ alone. One typo such as 999999 inflates ‖e‖ so much that R stops far from
the answer; s, being a median, does not notice it. On ordinary data the two rules agree.

A `Problem` holds y, and X in coordinates Z whose columns are orthonormal; a position is the b of
ŷ = Zb. It does the weighted fit, as a step from the present position (reweighting.py).

Holland and Welsch (1977), Commun. Statist. A 6, 813. Huber (1981), Robust Statistics, chapter 7.

>>> from purereg.solvers.robust.psi import Huber
>>> problem = Problem(Z=np.full((4, 1), 0.5), y=np.array([1.0, 2.0, 3.0, 999999.0]))
>>> *_, last = irls(problem, Huber(), start=problem.y @ problem.Z, tol=1e-9)
>>> (0.5 * last.position).round(3)
array([2.991])
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from purereg.arrays import EPS, Bools, Floats, Ints
from purereg.numerics.scaling import median
from purereg.solvers.robust.psi import Psi
from purereg.solvers.robust.reweighting import Problem

MAX_PASSES = 2000
MEDIAN_OF_HALF_NORMAL = 0.6745  # rounded as in R, whose digits we want
LEAST_SCALE = 64 * EPS  # with y of order 1, smaller residuals are rounding error, not outliers
LEAST_STEP = 16 * EPS  # relative to b, a step this small is rounding error, which never settles


def irls(
    problem: Problem, psi: Psi, *, start: Floats, tol: float, scale: Floats | None = None
) -> Iterator["Pass"]:
    """Yield each pass, until all data sets have settled. A given `scale` stays fixed.

    Z must be about orthonormal and y of order 1. Shapes: start (batch, p), scale (batch,);
    for a single data set, leave out the batch axis.
    """
    members, position = np.arange(len(np.atleast_2d(start))), start
    for _ in range(MAX_PASSES):
        result = reweight(problem, psi, members, position, scale, tol)
        yield result
        position = result.position
        # Settled members leave the batch, so that no answer depends on its neighbours.
        if np.count_nonzero(result.settled):
            going = ~result.settled
            if not going.any():
                return
            problem, members, position = problem.members(going), members[going], position[going]
            scale = None if scale is None else scale[going]


def reweight(
    problem: Problem, psi: Psi, members: Ints, b: Floats, scale: Floats | None, tol: float
) -> "Pass":
    """One pass: weigh the rows by their residuals at b, and refit."""
    candidate = b[..., None, :]  # a Problem can follow several fits at once; we have only one
    e = problem.residuals(candidate)
    size = np.abs(e[..., 0, :])
    s = median(size) / MEDIAN_OF_HALF_NORMAL if scale is None else scale
    u = (size.T / np.maximum(s, LEAST_SCALE)).T  # each data set over its own scale
    weights = psi.weight(u)
    step = problem.step_to_full_rank(candidate, weights[..., None, :], e)[..., 0, :]

    # In an orthonormal basis, the residuals move exactly as far as the position does.
    # So this is the rule above, with both sides squared.
    yardstick = np.minimum(np.vecdot(size, size), s * s * (100 * size.shape[-1]))
    limit = tol**2 * yardstick + LEAST_STEP**2 * (np.vecdot(b, b) + 1)
    settled = (np.vecdot(step, step) <= limit) & (limit < np.inf)  # an overflow proves nothing
    return Pass(members, s, weights, b + step, settled)


class Pass(NamedTuple):
    """One pass, for those members of the batch that had not yet settled."""

    members: Ints
    scale: Floats  # the scale and the weights that went into the refit
    weights: Floats
    position: Floats  # what came out
    settled: Bools


def covariance_scale(e: Floats, s: Floats, psi: Psi, p: int) -> Floats:
    """The c of Cov(b) = c² (XᵀX)⁻¹, with Huber's correction for small samples.

    In large samples c² = s² E ψ² / (E ψ')². The correction multiplies c by
    1 + (p/n) Var ψ' / (E ψ')². As in MASS, X is not weighted by robustness.
    Shapes: e (batch, n), s (batch,) -> (batch,); NaN if ψ falls more than it rises.
    """
    n, u = e.shape[1], np.abs(e) / s[:, None]
    pull, slope = u * psi.weight(u), psi.slope(u)
    mean = slope.sum(axis=1) / n
    variance = (np.vecdot(slope, slope) - n * mean**2) / (n - 1)
    correction = np.where(mean > 0, 1 + p * variance / (n * mean**2), np.nan)
    return s * np.sqrt(np.vecdot(pull, pull) / (n - p)) * correction / mean

"""How do we fit without letting large residuals dominate? Iteratively reweighted least squares.

Least squares solves Σ e x = 0, in which each row x pulls in proportion to its residual e. An
M-estimate solves Σ ψ(e/s) x = 0 instead, where s is the scale of the errors and ψ is bounded.
Huber's ψ(u), for one, is u clipped to ±1.345. With the weights w = ψ(u)/u, the equations read

    Σ w e x = 0.

That is weighted least squares, except that the weights depend on the answer. So repeat:

    e = y - Xb,    s = median |e| / 0.6745,    w = ψ(u)/u at u = |e|/s,
    b = the least-squares fit with the weights w.

The equations make the loss Σ ρ(e/s) least, where ρ' = ψ. As w does not grow with u, no pass at a
fixed s can raise that loss. We stop when the residuals have settled:

    ‖Δe‖ ≤ tol · min(‖e‖, 10 s √n)

MASS::rlm compares with ‖e‖ alone. One typo such as 999999 inflates ‖e‖ so much that it stops far
from the answer; s, being a median, does not notice it. On ordinary data the two rules agree.

The passes run on `data`, in which X has been given orthonormal columns and y a size of about 1
(robust/precondition.py). That changes no weight, and it makes each refit cheap and safe:
`data.refit(w, b, e)` solves (XᵀWX) δ = XᵀW e, and returns b + δ, the fit with the weights w.

Holland and Welsch (1977), Commun. Statist. A 6, 813. Huber (1981), Robust Statistics, chapter 7.

>>> fit = irls([[1], [1], [1], [1]], [1, 2, 3, 999999], tol=1e-9)
>>> fit.coef.round(3), fit.weights.round(3)
(array([2.991]), array([1., 1., 1., 0.]))
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from purereg.arrays import EPS, Bools, Floats
from purereg.errors import check_probability, quiet
from purereg.numerics.scaling import median
from purereg.progress import with_progress
from purereg.solvers.robust.batch import Batch
from purereg.solvers.robust.estimates import MEstimate, m_estimate
from purereg.solvers.robust.precondition import Preconditioned, precondition
from purereg.solvers.robust.psi import Psi, choose_psi

TOL = 1e-4  # that of MASS::rlm, whose digits we want
MEDIAN_OF_HALF_NORMAL = 0.6745  # so that s estimates σ if the errors are normal
MAX_PASSES = 2000
ROUNDING = 16 * EPS  # in numbers of size 1, after a few sums


class Pass(NamedTuple):
    """What one pass found at the old coefficients, and the new ones."""

    e: Floats
    s: Floats
    w: Floats
    b: Floats


def reweight(data: Batch, b: Floats, psi: Psi, s: Floats | None = None) -> Pass:
    """One pass: weigh the rows by their residuals at b, and refit. A given scale s is kept."""
    e = data.residuals(b)
    size = np.abs(e)
    if s is None:
        s = median(size)[..., None] / MEDIAN_OF_HALF_NORMAL  # `...` is the bootstrap's many draws
    u = size / np.maximum(s, 4 * ROUNDING)  # s may be 0, if most rows fit exactly
    w = psi.weight(u)
    return Pass(e, s, w, data.refit(w, b, e))


def iterate(
    data: Preconditioned, b: Floats, psi: Psi, tol: float, s: Floats | None = None
) -> MEstimate:
    """Reweight from the start b until the residuals have settled."""
    coefs, scales = [b], []
    for _ in with_progress(range(MAX_PASSES), "reweighting"):
        latest = reweight(data, b, psi, s)
        converged = has_settled(b, latest, tol)
        b = latest.b
        coefs.append(b)
        scales.append(latest.s.item())
        if converged:
            break
    return m_estimate(data, coefs, scales, latest.w, bool(converged))  # in the caller's units


def has_settled(b: Floats, latest: Pass, tol: float) -> Bools:
    """Whether the pass from b met the stopping rule. We compare the squares of its two sides."""
    e, s, n = latest.e, latest.s[..., 0], latest.e.shape[-1]
    step = latest.b - b
    change = np.vecdot(step, step)  # the columns are orthonormal, so this is ‖Δe‖²
    allowed = tol**2 * np.minimum(np.vecdot(e, e), (10 * s) ** 2 * n)
    allowed += ROUNDING**2 * (np.vecdot(b, b) + 1)  # rounding alone moves b this much
    return (change <= allowed) & (allowed < np.inf)  # a square that has overflowed proves nothing


@quiet
def irls(
    X: ArrayLike,
    y: ArrayLike,
    psi: str = "huber",
    *,
    tuning: Any = None,
    tol: float = TOL,
    prior_weights: ArrayLike | None = None,
) -> MEstimate:
    """The M-estimate, from a start at least squares.

    X        a matrix that holds its own column of ones
    psi      "huber", "bisquare" or "hampel"; `tuning` replaces its constants
    tol      stop when a pass changes the residuals by less than this share
    prior_weights   inverse variances, by whose roots the rows are first multiplied

    The result has `coef`, `scale`, `weights`, `history`, `residuals` and `converged`.
    """
    function = choose_psi(psi, tuning)
    check_probability("tol", tol)
    data = precondition(X, y, prior_weights)
    start = data.y @ data.Z  # least squares: with orthonormal columns Z, that is Zᵀy
    return iterate(data, start, function, tol)

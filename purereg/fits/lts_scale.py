"""How large are the errors, and which rows are outliers, given a trimmed fit?

The sum Q of the h least squared residuals is far below hσ², for three reasons.

1. Trimming. Let Φ and ϕ be the normal distribution and density. The central share α of normal
   errors lies within q = Φ⁻¹((1 + α) / 2), and has only the variance v(α) = 1 - 2 q ϕ(q) / α.
2. Fitting. A plane can pass through any p rows. Only k = h - p of the other n - p rows say
   anything of σ, so α = k / (n - p), and Q would be about k v(α) σ².
3. Searching. The p rows are not given: we take the luckiest of many planes. That shrinks √Q by a
   further factor exp(-g), which `search_gain` describes.

    scale = exp(g) √(Q / (k v(α)))

With 50 rows and 10 coefficients, the first reason alone would give 0.42 for a true σ of 1.

Rousseeuw and Leroy (1987), Robust Regression and Outlier Detection, chapter 5. Pison, Van Aelst
and Willems (2002), Metrika 55, 111, also correct it by simulation, with another formula.

>>> round(truncated_variance(0.5), 4), round(search_gain(n=50, p=10, h=30), 1)
(0.1427, 0.4)
"""

import math
from dataclasses import dataclass

import numpy as np

from purereg.arrays import Bools, Floats
from purereg.distributions import dnorm, pnorm, qnorm, qt
from purereg.fits.solve_frame import resistant_solution, response
from purereg.formula import Frame
from purereg.numerics.scaling import norm, row_norms

CUTOFF = 2.5  # standard deviations, beyond which a row is outlying
TAIL = float(pnorm(-CUTOFF))  # the share of normal errors beyond it, on each side

# Fitted to normal samples by `python benchmarks/lts_scale.py`, with up to 30 coefficients.
GAIN = (0.842, 0.308, 0.166, 7.483, 0.48, 0.114)

# In scales. At 4 rows a coefficient, a first cut at 1.5 flagged 7% of clean rows, and one at 2.5
# missed a third of the outliers when a fifth of the rows were 6σ out.
FIRST_CUT = 2.2
MOST_REFITS = 8  # the inliers have nearly always settled by then, unless a row goes in and out
MOST_LEVERAGE = 3  # no row is excused more, or one remote enough could never be an outlier


def trimmed_scale(residuals: Floats, subset: Bools, p: int) -> float:
    """The standard deviation of normal errors that would leave the subset these residuals."""
    n, h = len(subset), int(subset.sum())
    k = h - p
    unsearched = norm(residuals[subset]) / math.sqrt(k * truncated_variance(k / (n - p)))
    return math.exp(search_gain(n, p, h)) * unsearched


def asymptotic_scale(residuals: Floats, subset: Bools) -> float:
    """The scale corrected for trimming alone, as in MASS. It needs very many rows a coefficient."""
    n, h = len(subset), int(subset.sum())
    return norm(residuals[subset]) / math.sqrt(h * truncated_variance(h / n))


def truncated_variance(share: float) -> float:
    """The variance v of the central `share` of a standard normal distribution."""
    q = float(qnorm((1 + share) / 2))
    return 1 - 2 * q * float(dnorm(q)) / share if share < 1 else 1.0


def search_gain(n: int, p: int, h: int, constants: tuple[float, ...] = GAIN) -> float:
    """The g by which choosing among planes lowers log √Q.

    The chance that k residuals all fall within ε grows as εᵏ, so the best of N independent tries
    has an ε that is smaller by N^(-1/k): g = log(N) / k. There are C(n, p) planes through p rows,
    and C(h, p) of them lead to the same subset, so N is about their ratio. The tries are not
    independent, which the first three constants allow for. A search also makes only so many
    tries, and the last three describe that limit.
    """
    a, b, c, d, e, f = constants
    k = h - p
    log_tries = sum(math.log((n - i) / (h - i)) for i in range(p))
    exhaustive = log_tries / k * a * k**b * p**c * (n - h) / (n - p)
    limit = d * k**-e * n**-f
    return float(exhaustive * limit / math.hypot(exhaustive, limit))  # smoothly, the lesser


@dataclass(frozen=True, eq=False)
class Reweighted:
    """Least squares on the inliers.

    residuals    those of all rows, each rescaled for its leverage to the errors' own variance
    sigma        their estimate of the errors' standard deviation, on `df` degrees of freedom
    is_outlier   the other rows
    """

    residuals: Floats
    sigma: float
    df: int
    is_outlier: Bools


def reweight(frame: Frame, trimmed: Floats, subset: Bools, p: int) -> Reweighted:
    """Tell outliers from inliers, given the residuals of a trimmed fit to `subset`.

    The trimmed fit is too rough to judge by. So refit to the rows near it, keep each row that
    lies within that fit's prediction interval, and repeat until the inliers settle.
    """
    scale = trimmed_scale(trimmed, subset, p)
    if not scale:
        return Reweighted(trimmed, 0.0, int((trimmed == 0).sum()) - p, trimmed != 0)
    inliers = subset | (np.abs(trimmed) <= FIRST_CUT * scale)
    for _ in range(MOST_REFITS):
        part, df = resistant_solution(frame, inliers), int(inliers.sum()) - p
        variance_left = 1 if inliers.all() else truncated_variance(1 - 2 * TAIL)
        sigma = part.residual_norm / math.sqrt(df * variance_left)
        # A residual has the variance σ²(1 - leverage) if its row was fitted, or σ²(1 + leverage).
        leverage = row_norms(part.basis.coordinates(frame.X)) ** 2
        variance = np.where(inliers, 1 - leverage, 1 + np.fmin(leverage, MOST_LEVERAGE))
        residuals = part.centred_coef.residuals(frame.X, response(frame))
        residuals = residuals / np.sqrt(variance.clip(1e-6))  # a leverage of 1 leaves 0 / 0
        before, inliers = inliers, subset | (np.abs(residuals) <= qt(1 - TAIL, df) * sigma)
        if np.array_equal(inliers, before):
            break
    return Reweighted(residuals, sigma, df, ~inliers)

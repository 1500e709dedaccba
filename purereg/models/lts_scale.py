"""How large are the errors, and which rows are outliers, given a trimmed fit?

Trimmed normal errors have less variance than the whole. Let Φ and ϕ be the normal distribution and
density. The share h/n of the errors lies within q = Φ⁻¹((n + h) / 2n) standard deviations, and

    scale² = (Q / h) / (1 - 2 n q ϕ(q) / h).
"""

import math
from dataclasses import dataclass

import numpy as np

from purereg.arrays import Bools, Floats
from purereg.distributions import dnorm, qnorm
from purereg.fits.solving import resistant_solution, response
from purereg.formula import Frame
from purereg.numerics.scaling import norm

CUTOFF = 2.5  # standard deviations, beyond which a row is outlying
VARIANCE_WITHIN = 0.911  # of a standard normal, cut off there


def trimmed_scale(residuals: Floats, subset: Bools, p: int) -> float:
    """The standard deviation of normal errors that would leave the subset these residuals."""
    n, h = len(subset), int(subset.sum())
    return norm(residuals[subset]) / math.sqrt(h * truncated_variance(h / n))


def truncated_variance(share: float) -> float:
    """The variance of the central `share` of a standard normal distribution."""
    q = float(qnorm((1 + share) / 2))
    return 1 - 2 * q * float(dnorm(q)) / share if share < 1 else 1.0


@dataclass(frozen=True, eq=False)
class Reweighted:
    """Least squares on the inliers: all rows' residuals, the inliers' σ, and the other rows."""

    residuals: Floats
    sigma: float
    is_outlier: Bools


def reweight(frame: Frame, trimmed: Floats, subset: Bools, scale: float, p: int) -> Reweighted:
    """Refit to the rows near the trimmed fit, which alone would flag many clean rows."""
    residuals, sigma = trimmed, scale
    for _ in range(3 if scale else 0):  # each refit may let in rows that the rougher one shut out
        inliers = subset | (np.abs(residuals) <= CUTOFF * sigma)
        part = resistant_solution(frame, inliers)
        residuals = part.centred_coef.residuals(frame.X, response(frame))
        sigma = part.residual_norm / math.sqrt((inliers.sum() - p) * VARIANCE_WITHIN)
    far = (np.abs(trimmed) > CUTOFF * scale) & (np.abs(residuals) > CUTOFF * sigma)
    return Reweighted(residuals, sigma, far)

"""Do the errors look normal?

Sort them, and set the i-th smallest against where it would be expected in a normal sample,
Φ⁻¹((i - ½)/n). Normal values then lie along a line; skewness curves it, and heavy tails turn its
ends away. Shapiro and Wilk's W measures the straightness, as a squared correlation

    W = (Σ aᵢ x₍ᵢ₎)² / Σ (x - x̄)²,

where a is nearly those normal scores, scaled to length 1. Royston fitted corrections to
the two ends of a, and a transformation of 1 - W that is close to normal.

Shapiro and Wilk (1965), Biometrika 52, 591. Royston (1992), Statistics and Computing 2, 117.

>>> qq_normal([5.0, 1.0, 3.0]).theoretical.round(4)
array([ 0.8694, -0.8694,  0.    ])
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from purereg.arrays import Floats
from purereg.data import Table
from purereg.diagnostics.residuals import Notes, residuals_with_outliers, values_of
from purereg.diagnostics.result import HypothesisTest
from purereg.diagnostics.samples import known, standardize
from purereg.distributions import pnorm, qnorm
from purereg.errors import PureregError, quiet
from purereg.fits.fit import Fit
from purereg.numerics.elementwise import horner

MAX_SHAPIRO = 5000  # Royston's approximations were fitted up to here


@dataclass(frozen=True, eq=False, repr=False)
class Quantiles:
    """Each value in `sample` beside its normal score. Both are in the order of the input."""

    theoretical: Floats
    sample: Floats

    def __repr__(self) -> str:
        return repr(Table({"theoretical": self.theoretical, "sample": self.sample}))


@dataclass(frozen=True, eq=False, repr=False)
class NormalQuantiles(Quantiles):
    """The points of a Q-Q plot, and the line through their quartiles."""

    intercept: float
    slope: float


@quiet
def qq_normal(x: Any) -> NormalQuantiles:
    """The points of R's `qqnorm` and the line of `qqline`, for a vector or a fit.

    A fit gives its normalized residuals. A missing value keeps its place, as NaN.
    """
    x = values_of(x, "qq_normal")
    sample = known(x, 1, "qq_normal")
    n = len(sample)
    lower, upper = np.interp([(n - 1) / 4, (n - 1) * 3 / 4], np.arange(n), np.sort(sample))
    slope = (upper - lower) / (2 * float(qnorm(0.75)))
    scores = by_rank(x, normal_scores(n, 3 / 8 if n <= 10 else 1 / 2))
    return NormalQuantiles(scores, x.copy(), float(lower / 2 + upper / 2), float(slope))


@quiet
def half_normal(x: Any) -> Quantiles:
    """The points of a half-normal plot: |x| against Φ⁻¹((n + rank) / (2n + 1)).

    It shows which of some sizes, such as leverages, stand out. x is as for `qq_normal`.
    """
    sizes = np.abs(values_of(x, "half_normal"))
    n = len(known(sizes, 1, "half_normal"))
    scores = np.asarray(qnorm(np.arange(n + 1, 2 * n + 1) / (2 * n + 1)))
    return Quantiles(by_rank(sizes, scores), sizes)


def normal_scores(n: int, shift: float) -> Floats:
    """Φ⁻¹((i - shift) / (n + 1 - 2 shift)) for i = 1..n. They are symmetric about 0."""
    lower = np.asarray(qnorm((np.arange(1, n // 2 + 1) - shift) / (n + 1 - 2 * shift)))
    return np.concatenate([lower, np.zeros(n % 2), -lower[::-1]])


def by_rank(x: Floats, scores: Floats) -> Floats:
    """Give the i-th score to the i-th smallest value. Ties go by row, and NaN gets NaN."""
    order, placed = x.argsort(), np.full(len(x), np.nan)
    if not np.diff(x[order]).all():  # only ties need the stable sort, which takes twice as long
        order = x.argsort(kind="stable")
    placed[order[: len(scores)]] = scores
    return placed


@quiet
def shapiro_test(x: Any) -> HypothesisTest:
    """Is a sample normal? The Shapiro-Wilk test of R's `shapiro.test`, for 3 to 5,000 values.

    x is a vector, whose missing values are left out, or a fit, for its normalized residuals.
    A robust fit's own crowd around zero even when the errors are normal, so it is tested on those
    of least squares, with its outliers included but not fitted.
    """
    notes: Notes = ()
    if isinstance(x, Fit):
        values, notes = residuals_with_outliers(x, "shapiro_test")
    else:
        values = values_of(x, "shapiro_test")
    values = known(values, 3, "shapiro_test")
    if len(values) > MAX_SHAPIRO:
        raise PureregError(
            f"shapiro_test has p-values for at most {MAX_SHAPIRO:,} values, not {len(values):,}; "
            "with so many, judge the size of the departure by qq_normal or diagnose"
        )
    if values.min() == values.max():
        raise PureregError("shapiro_test needs values that vary, and these are all equal")
    W, p = shapiro_wilk(values)
    subject = "errors" if isinstance(x, Fit) else "values"
    claims = f"the {subject} are normal", f"the {subject} are not normal"
    return HypothesisTest("Shapiro-Wilk normality test", "W", W, None, p, *claims, notes)


def shapiro_wilk(x: Floats) -> tuple[float, float]:
    """W and its p-value. The constants are Royston's."""
    n, z, a = len(x), standardize(np.sort(x)), shapiro_weights(len(x))
    residual = z - (a @ z) * a
    one_minus_W = max(float(residual @ residual) / n, 1e-300)  # found without cancellation
    if n == 3:  # the one case with an exact distribution
        return 1 - one_minus_W, max(0.0, 1 - 6 / math.pi * math.asin(math.sqrt(one_minus_W)))
    if n <= 11:
        w = -math.log(0.459 * n - 2.273 - math.log(one_minus_W))
        mean = horner([0.544, -0.39978, 0.025054, -0.0006714], n)
        log_sd = horner([1.3822, -0.77857, 0.062767, -0.0020322], n)
    else:
        w = math.log(one_minus_W)
        mean = horner([-1.5861, -0.31082, -0.083751, 0.0038915], math.log(n))
        log_sd = horner([-0.4803, -0.082676, 0.0030302], math.log(n))
    return 1 - one_minus_W, float(pnorm(w, mean, math.exp(log_sd), lower_tail=False))


@lru_cache(maxsize=8)  # a simulation asks for one n thousands of times
def shapiro_weights(n: int) -> Floats:
    """The a of W."""
    a = normal_scores(n, 3 / 8)
    a /= math.sqrt(a @ a)
    if n > 3:
        corrections = [
            horner([0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633], n**-0.5),
            horner([0, 0.221157, -0.147981, -2.071190, 4.434685, -2.706056], n**-0.5),
        ]
        k = 2 if n > 5 else 1
        ends, middle = a[-k:] + corrections[-k:], a[k:-k]
        middle *= math.sqrt((1 - 2 * ends @ ends) / (middle @ middle))  # keep the length 1
        a[:k], a[-k:] = -ends[::-1], ends
    return a

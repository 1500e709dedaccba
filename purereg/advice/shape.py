"""Are the errors normal, and independent of their neighbours?

With many rows any test rejects, since no model is quite true. So each check also measures the
size of the departure, and one that could not disturb an interval is only a note.

>>> skewness_and_kurtosis(np.array([-1.0, 1.0, -1.0, 1.0]))
(0.0, -2.0)
"""

import math
from dataclasses import replace

import numpy as np

from purereg.advice.evidence import Check, Errors, with_p
from purereg.arrays import Floats
from purereg.diagnostics.correlation import (
    autocorrelations,
    has_estimated_phi,
    ljung_box,
    time_column,
)
from purereg.diagnostics.durbin_watson import durbin_watson
from purereg.diagnostics.normality import MAX_SHAPIRO, shapiro_wilk
from purereg.diagnostics.residuals import standardise
from purereg.diagnostics.screening import ALPHA
from purereg.distributions import pchisq

NEGLIGIBLE_SKEWNESS, NEGLIGIBLE_KURTOSIS, NEGLIGIBLE_CORRELATION = 0.5, 0.75, 0.1
WEAK_REMAINDER = 0.3  # few real series are exactly AR(1); below this, the remedy has done its job
MOST_LAGS = 12


def check_normality(errors: Errors) -> Check:
    """Shapiro and Wilk's test, or past its limit Jarque and Bera's."""
    r = errors.standardized
    skewness, kurtosis = skewness_and_kurtosis(r)
    if len(r) <= MAX_SHAPIRO:
        W, p = shapiro_wilk(r)
        test = f"Shapiro-Wilk W = {W:.3f}"
    else:
        statistic = len(r) * (skewness**2 / 6 + kurtosis**2 / 24)
        test, p = f"Jarque-Bera chisq(2) = {statistic:.3g}", math.exp(-statistic / 2)
    check = Check("normality", "ok", with_p(test, p))
    if not p < ALPHA:
        return check
    check = check.amended(f"skewness {skewness:.2f}, excess kurtosis {kurtosis:.2f}")
    if abs(skewness) >= NEGLIGIBLE_SKEWNESS or kurtosis >= NEGLIGIBLE_KURTOSIS:
        return replace(check, status="finding")
    return check.amended("t tests tolerate that", "note")


def skewness_and_kurtosis(x: Floats) -> tuple[float, float]:
    z = standardise(x)
    squares = z * z
    return float(squares @ z) / len(z), float(squares @ squares) / len(z) - 3


def check_autocorrelation(errors: Errors) -> Check:
    """Durbin and Watson's test; once φ has been fitted to lag 1, Ljung and Box's on several."""
    n, time = len(errors.e), time_column(errors.fit)
    if has_estimated_phi(errors.fit):
        lags = min(MOST_LAGS, max(2, n // 10))
        r = autocorrelations(errors.e, lags)[1:]
        statistic = ljung_box(r, n)
        p = float(pchisq(statistic, lags - 1, lower_tail=False))
        test = f"Ljung-Box chisq({lags - 1}) = {statistic:.3g}"
    else:
        r = autocorrelations(errors.e, 1)[1:]
        d, below, above = durbin_watson(errors.e, errors.Q)
        test, p = f"Durbin-Watson d = {d:.2f}", 2 * min(below, above)
    check = Check("autocorrelation", "ok", with_p(test, p))
    if p < ALPHA:
        k = int(np.abs(r).argmax())
        least = WEAK_REMAINDER if has_estimated_phi(errors.fit) else NEGLIGIBLE_CORRELATION
        status = "finding" if abs(r[k]) >= least else "note"
        left = "AR(1) leaves a " if has_estimated_phi(errors.fit) else ""
        check = check.amended(f"{left}correlation of {r[k]:.2g} at lag {k + 1}", status)
    return check.amended(f"in order of {time}" if time else "assumes that row order is time")

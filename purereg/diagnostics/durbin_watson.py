"""Are neighbouring residuals more alike than chance allows?

    d = Σ (eₜ - eₜ₋₁)² / Σ eₜ² = eᵀAe / eᵀe ≈ 2 (1 - r₁)

Residuals are correlated even when errors are not, so the distribution of d depends on X. Let μ
be the n - p eigenvalues of A - dI within the space of the residuals. Then d is at most the value
observed just when S = Σ μⱼzⱼ² ≤ 0, for standard normal z, and inverting the Laplace transform,

    P(S ≤ 0) = (1/2πi) ∫ Π (1 + 2tμⱼ)^(-½) dt / t,   up any line Re t = c > 0 left of the poles.

On the line through the saddle point the integrand is one smooth hump, so nothing cancels and a
tiny p keeps its digits. The μ are never needed: A's eigenvectors are cosines, and in that basis
the product is a determinant of p rows.

For grouped rows the sum runs over the neighbours within each group. A is then block-diagonal, each
block has its own cosines, and all else is the same.

Durbin and Watson (1950), Biometrika 37, 409. Rice (1980), SIAM J. Sci. Stat. Comput. 1, 438.
Bhargava, Franzini and Narendranathan (1982), Rev. Econ. Stud. 49, 533.

>>> import purereg as pr
>>> round(dw_test(pr.lm("nhtemp ~ wusa", pr.load("globwarm"))).statistic, 4)
0.5672
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from purereg.arrays import Floats, Ints, take_rows
from purereg.diagnostics.residuals import fit_to_examine
from purereg.diagnostics.result import HypothesisTest
from purereg.diagnostics.series import residual_series
from purereg.distributions import pnorm
from purereg.errors import check_choice, quiet
from purereg.fits.fit import Fit

Complexes = NDArray[np.complex128]

EXACT_BELOW = 100  # rows, as in lmtest
LAG_IS_SPENT = "the fit has used up lag 1, so this p-value errs high; see ljung_box_test"
ALTERNATIVES = {"greater": "positively ", "less": "negatively ", "two.sided": ""}


@quiet
def dw_test(
    fit: Fit, *, alternative: str = "greater", time: Any = None, group: Any = None
) -> HypothesisTest:
    """Are consecutive errors correlated? The Durbin-Watson test, as `lmtest::dwtest` does it.

    alternative   "greater" looks for positive correlation; also "less" and "two.sided"
    time, group   columns that order the rows and split them into series, as for `acf`

    The p-value is exact below 100 rows, and from the normal approximation beyond.
    """
    check_choice("alternative", alternative, ALTERNATIVES)
    examined, notes = fit_to_examine(fit, "dw_test")
    series, Q = residual_series(fit, examined, time, group), examined.orthonormal_rows()
    notes += series.notes + (LAG_IS_SPENT,) * bool(fit.correlation_parameters)
    if (series.order[1:] < series.order[:-1]).any():
        Q = take_rows(Q, series.order)
    d, below, above = durbin_watson(series.values, Q, series.sizes)
    if series.grouped:
        usual = 2 * (1 - len(series.sizes) / len(Q))
        notes += (
            f"with fewer pairs than rows, uncorrelated errors give a DW near {usual:.2f}, not 2",
        )
    p = {"greater": below, "less": above}.get(alternative, min(1.0, 2 * min(below, above)))
    method = "exact" if len(Q) < EXACT_BELOW else "normal approximation"
    sides = "two-sided" if alternative == "two.sided" else "one-sided"
    claim = f"consecutive errors are {ALTERNATIVES[alternative]}correlated"
    title, null = f"Durbin-Watson test ({sides}, {method})", "the errors are uncorrelated"
    return HypothesisTest(title, "DW", d, None, p, null, claim, notes)


def durbin_watson(e: Floats, Q: Floats, sizes: Ints) -> tuple[float, float, float]:
    """d, and the chances of a smaller and of a larger one. Q is an orthonormal basis of X."""
    steps = differences(e, sizes)
    d = float(steps @ steps / (e @ e))
    mean, variance = moments(Q, sizes)
    if variance < 1e-12:  # the design leaves d only one possible value
        return d, 1.0, 1.0
    if len(e) < EXACT_BELOW:
        tail = exact_tail(Q, sizes, d, 1 if d < mean else -1)
    else:
        tail = float(pnorm(-abs(d - mean) / math.sqrt(variance)))
    return (d, tail, 1 - tail) if d < mean else (d, 1 - tail, tail)


def differences(rows: Floats, sizes: Ints) -> Floats:
    """The D with A = DᵀD, applied: each row less the one before, and 0 between two groups."""
    steps = rows[1:] - rows[:-1]
    steps[np.cumsum(sizes[:-1]) - 1] = 0
    return steps


def moments(Q: Floats, sizes: Ints) -> tuple[float, float]:
    """The mean and variance of d, from the traces of MA and (MA)², where M = I - QQᵀ."""
    DQ, df = differences(Q, sizes), len(Q) - Q.shape[1]
    G = DQ.T @ DQ  # QᵀAQ
    AQ_squared = 2 * (G.trace() - np.vecdot(DQ[1:].T, DQ[:-1].T).sum())
    blocks = sizes[sizes > 1]  # one of m rows has tr A = 2m - 2 and tr A² = 6m - 8
    first = (2 * blocks - 2).sum() - G.trace()
    second = (6 * blocks - 8).sum() - 2 * AQ_squared + (G * G).sum()
    return float(first / df), float(2 * (second - first**2 / df) / (df * (df + 2)))


def diagonalize(Q: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues of A for one group's rows, and those rows in the basis of its cosines."""
    m = len(Q)
    angles = np.pi * np.arange(m) / m
    cosines = np.cos(np.outer(angles, np.arange(m) + 0.5)) * math.sqrt(2 / m)
    cosines[0] /= math.sqrt(2)
    return 2 - 2 * np.cos(angles), cosines @ Q


def exact_tail(Q: Floats, sizes: Ints, d: float, sign: int) -> float:
    """P(sign · S ≤ 0)."""
    n, p = Q.shape
    blocks = map(diagonalize, np.split(Q, np.cumsum(sizes[:-1])))
    eigenvalues, C = map(np.concatenate, zip(*blocks, strict=True))
    a = sign * (eigenvalues - d)

    def log_integrand(t: Complexes) -> Complexes:
        # Π(1 + 2tμ) = (2t)ⁿ⁻ᵖ det(D) det(CᵀD⁻¹C), for the diagonal D = a + 1/2t. When Im t > 0,
        # D's entries and the pivots each keep to one half-plane, so their logs have no jumps.
        D = a + 0.5 / t[:, None]
        G = (C.T / D[:, None]) @ C
        for k in range(p - 1):  # Gaussian elimination: a QR's pivots would lose that property
            G[:, k + 1 :] -= G[:, k + 1 :, k, None] / G[:, k, None, k, None] * G[:, k, None]
        factors = np.concatenate([D, G.diagonal(axis1=1, axis2=2)], axis=1)
        logs = np.log(np.abs(factors)).sum(axis=1) + 1j * np.angle(factors).sum(axis=1)
        return -(logs + (n - p) * np.log(2 * t)) / 2 - np.log(t)

    c = lowest(log_integrand, np.geomspace(8**-1, 8**17, 19))
    c = lowest(log_integrand, c * 8 ** (np.arange(-24, 25) / 24))
    c *= 0.95  # step back, in case a pole is close
    # The midpoint rule, with t = c + i·width·sinh(u) to bring the long tails near.
    step, width = 0.1, 0.05 * c
    # The integrand falls as exp(-u (n - p) / 2): by e⁻²⁸ in the range past the hump, at u = 7.
    u = np.arange(step / 2, 7 + 56 / (n - p), step)
    heights = np.exp(log_integrand(c + 1j * width * np.sinh(u))).real
    return max(0.0, float(heights @ np.cosh(u)) * width * step / math.pi)


def lowest(log_integrand: Callable[[Complexes], Complexes], grid: Floats) -> float:
    """The point nearest the saddle. Past a pole the integrand is no longer real and positive."""
    values = log_integrand(np.asarray(grid * (1 + 1e-6j), dtype=np.complex128))
    return float(grid[np.where(np.abs(values.imag) < 0.1, values.real, np.inf).argmin()])

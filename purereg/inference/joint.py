"""Are several combinations of the coefficients all zero? Wald's F test.

With Cov(b) = s² F Fᵀ, the effects z = F⁻¹b are uncorrelated and each has the variance s². The
hypothesis Lβ = 0 says that their mean has no part in the q directions spanned by the rows of LF.
If the rows of U are an orthonormal basis of those directions, then

    F = ‖Uz‖² / (q s²).

For least squares, ‖Uz‖² is what the RSS would gain if we refitted under the hypothesis, so one fit
serves for any number of tests. With V known, F has q and n - p degrees of freedom; for an estimated
V, see `denominator_df`.

Wald (1943), Trans. Amer. Math. Soc. 54, 426. Welch (1951), Biometrika 38, 330. Johansen (1980),
Biometrika 67, 85.

>>> import purereg as pr
>>> fit = pr.lm("y ~ g", {"y": [1, 3, 2, 4, 8, 10], "g": list("aabbcc")})
>>> joint_tests(fit, [directions(fit, np.array([[0.0, 1, 0], [0, 0, 1]]))]).f_value.round(3)
array([14.333])
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from purereg.arrays import Floats
from purereg.distributions import pf, qchisq
from purereg.fits.wald import WaldFit
from purereg.numerics.scaling import norm
from purereg.numerics.triangular import back_substitute
from purereg.solvers.qr import qr


def joint_tests(fit: WaldFit, hypotheses: Iterable[Floats]) -> "FTests":
    """Test each hypothesis, which is given as its U."""
    z = effects(fit)
    found = [(len(U), math.hypot(*(U @ z).tolist()), denominator_df(fit, U)) for U in hypotheses]
    df, length, den_df = np.array(found, dtype=float).reshape(-1, 3).T
    return FTests(df, length, fit.covariance_scale, den_df)


def directions(fit: WaldFit, L: Floats) -> Floats:
    """The U of independent, estimable rows L that leave the intercept out.

    Its first k rows are the U of the first k rows of L.
    """
    used = np.flatnonzero(L.any(axis=0))  # a term has only a few of the columns
    LF = L[:, used] @ fit.covariance_basis.matrix[used]
    if len(LF) > 1:
        return qr(LF.T).Q.T
    return LF / norm(LF[0]) if len(LF) else LF


def effects(fit: WaldFit) -> Floats:
    """z. Least squares has it as Qᵀy. The intercept's entry is for centred y, and of no use."""
    if fit.is_least_squares:
        return fit.solution.effects
    kept = fit.solution.kept
    slopes = fit.centred_coef.slopes[kept, None]
    return back_substitute(fit.covariance_basis.matrix[kept], slopes)[:, 0]


def denominator_df(fit: WaldFit, U: Floats) -> float:
    """Satterthwaite's degrees of freedom, for q combinations at once.

    The covariance of Uz/s is I by our estimate, and is really I + Σ δₖEₖ, where each δₖ is a
    standard normal error in the parameters of V. With A = Σ (tr Eₖ)² and B = Σ tr Eₖ², Welch and
    Johansen find that F/c is close to F on q and m degrees of freedom, for

        m = 2q(q + 2) / (A + 2B),    c = 1 + B/q - 2/m.

    Traces do not depend on how a term is coded. For one combination, and in a balanced split plot,
    c is 1 and m is Satterthwaite's. Otherwise we leave F as nlme has it, and lower m to have the
    same effect as c on the 5% point, which is about (χ²/q)(1 + (χ² - q + 2)/2m).
    """
    gradients, q = fit.covariance_gradients, len(U)
    if gradients is None or not q:
        return fit.df_residual
    E = U @ gradients @ U.T
    A, B = np.sum(np.trace(E, axis1=1, axis2=2) ** 2), np.sum(E**2)
    m = 2 * q * (q + 2) / (A + 2 * B)
    c = 1 + B / q - 2 / m
    df = 1 / (1 / m + 2 * (c - 1) / (five_percent_point(q) - q + 2))
    return float(np.clip(df, 1, fit.df_residual))


@cache
def five_percent_point(q: int) -> float:
    """The χ² that chance exceeds one time in twenty, on q degrees of freedom."""
    return float(qchisq(0.95, q))


@dataclass(frozen=True, eq=False)
class FTests:
    """Several F tests. A test on 0 degrees of freedom, or of an exact fit, is NaN."""

    df: Floats
    length: Floats  # ‖Uz‖, since its square might overflow
    scale: float
    den_df: Floats

    @property
    def f_value(self) -> Floats:
        return (self.length / (self.scale or np.nan)) ** 2 / np.where(self.df > 0, self.df, np.nan)

    @property
    def p_value(self) -> Floats:
        return pf(self.f_value, np.fmax(self.df, 1), np.fmax(self.den_df, 1), lower_tail=False)

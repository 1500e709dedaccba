"""What are the standard errors if the variance is unequal and we don't know how?

Least squares and M-estimates both solve Σ ψ(eᵢ) xᵢ = 0; for least squares, ψ(e) = e. To first
order, row i then moves the estimate by A⁻¹xᵢ ψ(eᵢ), where A = Σ ψ'(eᵢ) xᵢxᵢᵀ. The rows are
independent, so whatever their variances,

    Cov(b) = A⁻¹ (Σ ψ(eᵢ)² xᵢxᵢᵀ) A⁻¹.

Each square is a poor estimate of its own variance, but the sum is a good one. The variants differ
in how they make up for residuals being too small, most of all at high leverage h:

    HC0  ψ²      HC1  ψ² n/(n - p)      HC2  ψ²/(1 - h)      HC3  ψ²/(1 - h)²

For an M-estimate, h is the leverage under its robustness weights. It also leans on fewer rows than
least squares, since a noisy row that lies far out adds nothing to A. So we give each variance
Σ aᵢ the degrees of freedom (Σ aᵢ)²/Σ aᵢ², as Satterthwaite would for terms of one each.

Huber (1967), Proc. Fifth Berkeley Symp. 1, 221. White (1980), Econometrica 48, 817. MacKinnon and
White (1985), J. Econometrics 29, 305.

>>> import purereg as pr
>>> coef_test(pr.lm("Species ~ Area", pr.load("gala")), vcov="HC0")["std_error"].round(4)
array([14.6299,  0.0225])
"""

from typing import NamedTuple, cast

import numpy as np

from purereg.arrays import Floats
from purereg.data import Table
from purereg.errors import PureregError, check_choice, quiet, warn
from purereg.fits.combinations import Combinations
from purereg.fits.deletion import delete_each_row
from purereg.fits.fit import Fit
from purereg.fits.solve_frame import resistant_solution
from purereg.fits.wald import WaldFit
from purereg.inference.checks import wald_fit
from purereg.models.rlm import RobustFit
from purereg.numerics.scaling import row_norms, scale_rows
from purereg.numerics.triangular import back_substitute
from purereg.printing import listing
from purereg.solvers.qr import qr

POWERS = {"HC0": 0.0, "HC1": 0.0, "HC2": 0.5, "HC3": 1.0}  # of 1 - h, by which ψ is divided
ROUNDING = 1e-8  # a smaller share, or 1 - h, is rounding error


@quiet
def coef_test(fit: Fit, *, vcov: str = "HC3", level: float = 0.95) -> Table:
    """t tests and intervals that hold under unequal variance: R's `coeftest(fit, vcovHC)`.

    It takes an lm or rlm fit, or a gls fit with independent errors. vcov is "HC0", "HC1", "HC2" or
    "HC3"; the last is safest in small samples. The Table has the columns of `coef_table`.
    """
    fit = wald_fit(fit, "coef_test")
    check_choice("vcov", vcov, POWERS)
    if fit.whitener.correlated:
        raise PureregError("coef_test needs independent errors; for this fit use bootstrap")
    rows = least_squares_rows(fit) if fit.is_least_squares else robust_rows(cast(RobustFit, fit))

    alone = rows.complement == 0
    terms = (rows.shares.T * np.where(alone, 0, rows.psi / rows.complement ** POWERS[vcov])) ** 2
    variance = terms.sum(axis=1)
    df = np.full(len(variance), float(fit.df_residual))
    if not fit.is_least_squares:
        df = np.fmin(variance**2 / np.vecdot(terms, terms), df)
    if vcov == "HC1":
        variance = variance * fit.nobs / fit.df_residual
    if POWERS[vcov] and alone.any():
        # These divide 0 by 0. R then has no standard error at all; we lose only those affected.
        affected = (np.abs(rows.shares[alone]) > ROUNDING).any(axis=0)
        variance[affected] = np.nan
        warn(
            f"{vcov} has no standard error for {listing(np.array(fit.names)[affected].tolist())}: "
            f"the variance is unknown in rows of leverage 1 ({listing(fit.labels[alone].tolist())})"
        )
    std_error = fit.blank_aliased(fit.error_scale * rows.units * np.sqrt(variance))
    found = Combinations(fit.coef, std_error, fit.blank_aliased(df))
    return found.table(fit.names, level, f"t tests with {vcov} standard errors")


class Rows(NamedTuple):
    """What each whitened row brings to the sandwich, scaled so that no square overflows."""

    shares: Floats  # A⁻¹xᵢ in each row, with each coefficient in its own unit
    units: Floats
    psi: Floats  # in units of the errors' scale
    complement: Floats  # 1 - h


def least_squares_rows(fit: WaldFit) -> Rows:
    """With X = QR and F = R⁻¹, A⁻¹xᵢ is F qᵢ."""
    F, deletions = fit.solution.basis.to_coef, delete_each_row(fit)
    units = row_norms(F)
    e = deletions.prediction_error * deletions.complement  # accurate even where h is nearly 1
    shares = fit.orthonormal_rows() @ (F.T / units)
    return Rows(shares, units, e / (fit.error_scale or 1.0), deletions.complement)


def robust_rows(fit: RobustFit) -> Rows:
    """We form A in a basis Z that is orthonormal over the rows that count in it."""
    u = np.where(fit.residuals == 0, 0, fit.normalized_residuals)  # an exact fit has 0/0
    weights, slopes = fit.psi.weight(np.abs(u)), fit.psi.slope(np.abs(u))
    inner = resistant_solution(fit.frame, slopes != 0)
    Z = fit.whiten(inner.basis.coordinates(fit.frame.X))
    Z[weights == 0] = 0  # these rows have no part, and may be enormous

    F, A = inner.basis.to_coef, qr(Z.T * slopes @ Z)
    units = row_norms(F)
    shares = Z @ back_substitute(A.R, A.Q.T @ (F.T / units))
    Q = qr(scale_rows(Z, weights)).Q
    complement = 1 - np.vecdot(Q, Q)

    if inner.rank < fit.rank:
        typical = np.ptp(fit.frame.X[slopes != 0], axis=0)
        lost = ~inner.estimable(np.eye(len(F)), typical)
        units[lost] = np.nan
        warn(
            f"there is no sandwich error for {listing(np.array(fit.names)[lost].tolist())}: "
            "all the rows that would determine it lie far from the fit"
        )
    psi = np.where(weights > 0, u * weights, 0)
    return Rows(shares, units, psi, np.where(complement > ROUNDING, complement, 0))

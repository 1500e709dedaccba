"""What are the standard errors if the variance is unequal and we don't know how?

Whatever the variances ωᵢ, least squares has b - β = F Qᵀε, where X = QR, F = R⁻¹ and qᵢ is row i
of Q. So

    Cov(b) = F (Σ ωᵢ qᵢqᵢᵀ) Fᵀ.

Each squared residual is a poor estimate of its own ωᵢ, but the sum is a good one. The variants
differ in how they make up for residuals being too small, most of all at high leverage:

    HC0  e²      HC1  e² n/(n - p)      HC2  e²/(1 - h)      HC3  e²/(1 - h)²

White (1980), Econometrica 48, 817. MacKinnon and White (1985), J. Econometrics 29, 305.

>>> import purereg as pr
>>> coef_test(pr.lm("Species ~ Area", pr.load("gala")), vcov="HC0")["std_error"].round(4)
array([14.6299,  0.0225])
"""

import numpy as np

from purereg.data import Table
from purereg.errors import PureregError, check_choice, quiet, warn
from purereg.fits.combinations import two_sided_p
from purereg.fits.deletion import delete_each_row
from purereg.fits.fit import Fit, check_fit
from purereg.models.lm import LinearFit
from purereg.numerics.scaling import row_norms
from purereg.printing import listing

# With d = e / (1 - h) from deletion.py, each variant squares d times this power of 1 - h.
POWERS = {"HC0": 1.0, "HC1": 1.0, "HC2": 0.5, "HC3": 0.0}


@quiet
def coef_test(fit: Fit, *, vcov: str = "HC3") -> Table:
    """t tests for an lm fit that hold under unequal variance: R's `coeftest(fit, vcovHC)`.

    vcov is "HC0", "HC1", "HC2" or "HC3"; the last is safest in small samples. The Table has
    `estimate`, `std_error`, `t_value` and `p_value`.
    """
    check_fit(fit, "coef_test")
    check_choice("vcov", vcov, POWERS)
    if not isinstance(fit, LinearFit):
        raise PureregError("coef_test needs an lm fit; for other fits use bootstrap")
    deletions = delete_each_row(fit)
    alone = deletions.complement == 0
    e = np.where(alone, 0, deletions.prediction_error * deletions.complement ** POWERS[vcov])

    F = fit.solution.basis.to_coef
    lengths, sigma = row_norms(F), fit.sigma or 1.0
    shares = fit.orthonormal_rows() @ (F.T / lengths)  # of each row in each coefficient
    variance = np.einsum("ij,ij,i->j", shares, shares, (e / sigma) ** 2)
    if vcov == "HC1":
        variance = variance * len(e) / fit.df_residual
    if vcov in ("HC2", "HC3") and alone.any():
        # These divide 0 by 0. R then has no standard error at all; we lose only those affected.
        affected = (np.abs(shares[alone]) > 1e-8).any(axis=0)  # smaller shares are rounding error
        variance[affected] = np.nan
        warn(
            f"{vcov} has no standard error for {listing(np.array(fit.names)[affected].tolist())}: "
            f"the variance is unknown in rows of leverage 1 ({listing(fit.labels[alone].tolist())})"
        )

    std_error = fit.blank_aliased(sigma * lengths * np.sqrt(variance))
    t_value = fit.coef / (np.nan if fit.exact_fit else std_error)
    columns = {"estimate": fit.coef, "std_error": std_error, "t_value": t_value}
    columns["p_value"] = two_sided_p(t_value, fit.df_residual)
    return Table(columns, labels=fit.names, title=f"t tests with {vcov} standard errors")

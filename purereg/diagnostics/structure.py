"""Is the mean a plane, and can the predictors be told apart?

If the mean is curved, powers of the fitted values will explain some of the residuals. Ramsey's
RESET adds ŷ² and ŷ³ to the model, and tests them by F.

If the other predictors explain a share R² of one, its coefficient's variance is 1/(1 - R²) times
what it could be. For a term of several columns, with V the slopes' covariance, that becomes

    GVIF = det Vⱼⱼ · det (V⁻¹)ⱼⱼ,

the squared volume of its confidence region over that with the other terms orthogonal to it.

Ramsey (1969), J. R. Statist. Soc. B 31, 350. Fox and Monette (1992), J. Amer. Statist. Assoc.
87, 178.

>>> import purereg as pr
>>> vif(pr.lm("Species ~ Area + Elevation", pr.load("gala")))["vif"].round(3)
array([2.315, 2.315])
"""

import math

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.data import Table
from purereg.diagnostics.residuals import fit_to_examine, fitted_pattern
from purereg.diagnostics.result import HypothesisTest
from purereg.distributions import pf
from purereg.errors import PureregError, quiet, warn
from purereg.fits.fit import Fit, check_fit
from purereg.numerics.scaling import binary_scale, row_norms
from purereg.numerics.triangular import invert
from purereg.printing import listing
from purereg.solvers.least_squares import Solution
from purereg.solvers.qr import triangular_factor


@quiet
def reset_test(fit: Fit) -> HypothesisTest:
    """Is the mean curved? Ramsey's RESET with squares and cubes, as in `lmtest::resettest`.

    The test keeps the fit's weights, correlation and offset.
    """
    fit, notes = fit_to_examine(fit, "reset_test")
    X, intercept = fit.frame.X, fit.frame.design.intercept
    if fit.nobs < fit.rank + 3:
        raise PureregError("reset_test needs more rows: the powers would use up all that are left")
    # Centred powers add the same directions as raw ones, if there is an intercept.
    z = fitted_pattern(fit, offset=False) if intercept else fit.centred_coef.at(X)
    z /= binary_scale(z)
    wider = np.vstack([X.T, z * z, z * z * z]).T  # column by column in memory, as X is
    larger = fit.regress(wider, fit.residuals)
    df = len(larger.kept) - fit.rank, len(X) - len(larger.kept)
    if df[0] < 1:  # R counts the aliased powers, and reports p = 1
        raise PureregError(
            "reset_test has nothing to add: the model can already fit any such curve"
        )
    gain = np.divide(math.hypot(*larger.effects[fit.rank :]), larger.residual_norm)
    F = float(gain**2 * df[1] / df[0])
    p = float(pf(F, *df, lower_tail=False))
    title = "RESET test, adding the squares and cubes of the fitted values"
    claims = "the mean has the form that the model gives it", "the mean curves away from the model"
    return HypothesisTest(title, "RESET", F, df, p, *claims, notes)


@quiet
def vif(fit: Fit) -> Table:
    """Variance inflation factors, as `car::vif` gives them: a Table with a row for each term.

    vif        the VIF, or for a term of several columns the GVIF; Inf if the term is aliased
    df         the term's columns that are not aliased
    se_ratio   vif ** (1 / (2 df)): how many times wider its intervals are, whatever its df
    """
    check_fit(fit, "vif")
    design = fit.frame.design
    if not design.terms:
        raise PureregError("vif needs a model with a predictor")
    if not design.intercept:
        warn("with no intercept the VIFs are uncentred, so a large mean counts as collinearity")
    if fit.aliased:  # R refuses
        warn(f"the VIFs are those of the model without the aliased {listing(fit.aliased)}")
    factors, df = inflation(fit.solution, design.assign, len(design.terms))
    columns = {"vif": factors, "df": df, "se_ratio": factors ** (0.5 / df)}
    return Table(columns, labels=list(design.terms))


def inflation(solution: Solution, assign: Ints, terms: int) -> tuple[Floats, Ints]:
    """The GVIF and df of terms 1, 2, ..., where `assign` gives each column's term."""
    term = assign[solution.kept]
    F = solution.basis.matrix[solution.kept[term > 0]][:, term > 0]  # a triangle with V = F Fᵀ
    F /= row_norms(F)[:, None]
    R, term = invert(F), term[term > 0] - 1  # V⁻¹ = RᵀR
    df = np.bincount(term, minlength=terms)
    factors = np.full(terms, np.inf)
    factors[term] = np.vecdot(R.T, R.T)  # for one column, the determinants are 1 and this
    for k in np.flatnonzero(df > 1):
        triangles = triangular_factor(np.array([F[term == k].T, R[:, term == k]]))
        factors[k] = np.exp(2 * np.log(np.abs(triangles.diagonal(axis1=1, axis2=2))).sum())
    return factors, df

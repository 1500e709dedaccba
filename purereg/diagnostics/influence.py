"""Which rows are unusual, and which of them move the fit?

A row can be remote in X (leverage h), far from the plane (studentized residual t), or both, and
only then does it matter (Cook's distance D). With d the error in predicting the row from all the
others (fits/deletion.py), and σ₍ᵢ₎ the residual standard error without it,

    r = d √(1 - h) / σ,    t = d √(1 - h) / σ₍ᵢ₎,    D = h d² / (p σ²).

Under the model, t follows Student's distribution on n - p - 1 degrees of freedom.

Cook (1977), Technometrics 19, 15. Belsley, Kuh and Welsch (1980), Regression Diagnostics.

>>> import purereg as pr
>>> fit = pr.lm("Species ~ Area", pr.load("gala"))
>>> str(fit.labels[influence(fit).cooks_distance.argmax()])
'Isabela'
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from purereg.arrays import Bools, Floats
from purereg.data import Table
from purereg.distributions import qt
from purereg.errors import PureregError, check_probability, quiet
from purereg.fits.combinations import two_sided_p
from purereg.fits.deletion import Deletions, delete_each_row
from purereg.fits.fit import Fit, check_fit
from purereg.models.gls_fit import GlsFit
from purereg.models.lm import LinearFit
from purereg.numerics.scaling import row_norms
from purereg.printing import grid, number, p_value


def influence(fit: Fit) -> "Influence":
    """Leverage, studentized residuals, Cook's distance and more, for each row of an lm or gls fit.

    For gls, each is the true effect of deleting that observation, with φ held at its estimate.
    """
    check_fit(fit, "influence")
    if not isinstance(fit, LinearFit | GlsFit):
        raise PureregError(
            "deletion diagnostics hold for lm and gls fits; a robust fit shows its unusual rows "
            "itself, in robust_weights (rlm) or is_outlier (lts)"
        )
    return Influence(fit, delete_each_row(fit))


@dataclass(frozen=True, eq=False, repr=False)
class Influence:
    """The result of `influence`. Print it, or call `table()`, for the main diagnostics.

    Each has a value for every row used, in the order of `fit.labels`. All but the leverage are NaN
    if the fit is exact.

    fit         the fit that was examined
    deletions   the results of the deletion formulas, from which the diagnostics are made
    """

    fit: LinearFit | GlsFit
    deletions: Deletions

    @property
    def leverage(self) -> Floats:
        """The diagonal of the hat matrix: R's hatvalues."""
        return self.deletions.leverage

    @property
    def leverage_threshold(self) -> float:
        """Twice the average leverage, 2p/n."""
        return 2 * self.fit.rank / len(self.leverage)

    @property
    def high_leverage(self) -> Bools:
        """Leverage above 2p/n: worth a look, but no fault in itself."""
        return self.leverage > self.leverage_threshold * (1 + 1e-12)  # balanced designs tie

    @property
    def leverage_one(self) -> Bools:
        """Rows that a coefficient has to themselves. Nothing can check them, so they get NaN."""
        return self.deletions.complement == 0

    @cached_property
    @quiet
    def standardized(self) -> Floats:
        """Each residual over its standard error: R's rstandard."""
        return self.deletions.prediction_error * np.sqrt(self.deletions.complement) / self.sigma

    @cached_property
    @quiet
    def studentized(self) -> Floats:
        """The same with σ from the other rows: R's rstudent. ±Inf if they fit exactly."""
        return self.standardized / self.sigma_ratio

    @cached_property
    @quiet
    def cooks_distance(self) -> Floats:
        """How far deleting the row moves the coefficients, in terms of their covariance."""
        return self.leverage * (self.deletions.prediction_error / self.sigma) ** 2 / self.fit.rank

    @cached_property
    @quiet
    def dffits(self) -> Floats:
        """How far deleting the row moves its own fitted value, in standard errors."""
        return self.studentized * np.sqrt(self.leverage / self.deletions.complement)

    @cached_property
    @quiet
    def dfbetas(self) -> Floats:
        """How far deleting the row moves each coefficient, in standard errors: rows × p."""
        F = self.fit.solution.basis.to_coef
        moves = self.fit.whitener.leave_one_out(self.fit.orthonormal_rows()) @ F.T
        moves *= self.deletions.prediction_error[:, None]
        for i, coef in self.deletions.refitted.items():
            moves[i] = self.fit.coef - coef
        moves /= row_norms(F) * self.sigma
        moves /= self.sigma_ratio[:, None]
        return self.fit.blank_aliased(moves)

    @cached_property
    @quiet
    def covratio(self) -> Floats:
        """The determinant of the coefficients' covariance without the row, over that with it."""
        return self.sigma_ratio ** (2 * self.fit.rank) / self.deletions.complement

    @property
    def sigma(self) -> float:
        """√(RSS / (n - p)); NaN for an exact fit, where R divides rounding error by itself."""
        return self.fit.covariance_scale or np.nan

    @property
    def sigma_ratio(self) -> Floats:
        """σ₍ᵢ₎ / σ."""
        return self.deletions.residual_norm / np.sqrt(self.fit.df_residual - 1) / self.sigma

    def table(self) -> Table:
        """The main diagnostics side by side, under the rows' labels."""
        names = ("leverage", "standardized", "studentized", "cooks_distance", "dffits")
        return Table({name: getattr(self, name) for name in names}, labels=self.fit.labels)

    def __repr__(self) -> str:
        return repr(self.table())


@quiet
def outlier_test(fit: Fit, *, alpha: float = 0.05) -> "OutlierTest":
    """Is any studentized residual too large, in either direction, to be chance?

    Looking at n rows gives chance n tries, so each is tested at alpha / n (Bonferroni).
    It takes an lm or gls fit. The result has `is_outlier` and `p_bonferroni` for each row.
    """
    check_probability("alpha", alpha)
    diagnostics = influence(fit)
    t, df = diagnostics.studentized, diagnostics.fit.df_residual - 1
    tries = max(1, int((~np.isnan(t)).sum()))
    critical = float(qt(alpha / 2 / tries, df, lower_tail=False)) if df > 0 else np.nan
    return OutlierTest(fit, t, df, tries, alpha, critical)


@dataclass(frozen=True, eq=False, repr=False)
class OutlierTest:
    """The result of `outlier_test`: a row is an outlier if its |t| exceeds `critical`.

    fit           the fit that was tested
    studentized   t for each row used, in the order of `fit.labels`; NaN if it cannot be tested
    df            the degrees of freedom of each t, n - p - 1
    tries         the number of rows that can be tested
    alpha         the chance allowed of flagging any row of clean data
    critical      the |t| whose two-sided p-value is alpha / tries
    """

    fit: Fit
    studentized: Floats
    df: int
    tries: int
    alpha: float
    critical: float

    @property
    def is_outlier(self) -> Bools:
        """Whether each row's |t| exceeds `critical`."""
        return np.abs(self.studentized) > self.critical

    @cached_property
    def p_bonferroni(self) -> Floats:
        """Each row's two-sided p-value times the number of tries, at most 1."""
        return np.minimum(1, self.tries * two_sided_p(self.studentized, self.df))

    def __repr__(self) -> str:
        lines = ["Bonferroni outlier test, two-sided"]
        if np.isnan(self.studentized).all():
            return f"{lines[0]}\nNo row can be tested: the fit is exact, or has too few rows."
        count = np.count_nonzero(self.is_outlier)
        lines.append(
            f"{count or 'None'} of {self.tries} rows beyond |t| = {number(self.critical)} at "
            f"alpha = {self.alpha:g}. The most extreme:"
        )
        worst = np.argsort(-np.abs(self.studentized))[: np.clip(count, 1, 10)]
        columns = {
            "studentized": [number(t) for t in self.studentized[worst]],
            "p_bonferroni": [p_value(p) for p in self.p_bonferroni[worst]],
        }
        return "\n".join([*lines, *grid(columns, list(self.fit.labels[worst]))])

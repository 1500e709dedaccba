"""Is any row too far from the others to be chance?

`influence` measures what deleting each row would do (fits/influence.py). Under the model, each
studentized residual follows Student's distribution on n - p - 1 degrees of freedom. But we look at
the largest of n, so each is tested at the level α/n. By Bonferroni's inequality, clean data then
have at most the chance α of showing an outlier.

Cook and Weisberg (1982), Residuals and Influence in Regression, section 2.2.

>>> import purereg as pr
>>> fit = pr.lm("Species ~ Area", pr.load("gala"))
>>> fit.labels[outlier_test(fit).is_outlier].tolist()
['Isabela', 'SantaCruz']
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from purereg.arrays import Bools, Floats
from purereg.distributions import qt
from purereg.errors import PureregError, check_probability, quiet
from purereg.fits.combinations import two_sided_p
from purereg.fits.fit import Fit, check_fit
from purereg.fits.influence import Influence
from purereg.fits.wald import least_squares_fit
from purereg.printing import grid, number, p_value


def influence(fit: Fit) -> Influence:
    """Leverage, studentized residuals, Cook's distance and more, for each row of an lm or gls fit.

    For gls, each is the true effect of deleting that observation, with the model of the errors
    held at its estimate.
    """
    check_fit(fit, "influence")
    if not fit.is_least_squares:
        raise PureregError(
            "deletion diagnostics hold for least squares, as in lm and gls; a robust fit shows its "
            "unusual rows itself, in robust_weights and is_outlier"
        )
    return Influence.of(least_squares_fit(fit, "influence"))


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
    return OutlierTest(fit, t, df, tries, alpha)


@dataclass(frozen=True, eq=False, repr=False)
class OutlierTest:
    """The result of `outlier_test`: a row is an outlier if its |t| exceeds `critical`.

    fit           the fit that was tested
    studentized   t for each row used, in the order of `fit.labels`; NaN if it cannot be tested
    df            the degrees of freedom of each t, n - p - 1
    tries         the number of rows that can be tested
    alpha         the chance allowed of flagging any row of clean data
    """

    fit: Fit
    studentized: Floats
    df: int
    tries: int
    alpha: float

    @cached_property
    def critical(self) -> float:
        """The |t| whose two-sided p-value is alpha / tries."""
        tail = self.alpha / 2 / self.tries
        return float(qt(tail, self.df, lower_tail=False)) if self.df > 0 else np.nan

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

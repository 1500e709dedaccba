"""What do the checks say of one fit?

The tests' distributions are worked out for least squares, so a robust fit is checked through least
squares on the rows that it does not reject.

>>> import purereg as pr
>>> list(Case.of(pr.lm("nhtemp ~ wusa", pr.load("globwarm"))).found)
['nonlinearity', 'autocorrelation', 'normality']
"""

from dataclasses import dataclass, replace
from functools import cached_property

from purereg.advice.calls import Call
from purereg.advice.checks import (
    Check,
    check_collinearity,
    check_nonlinearity,
    check_normality,
    check_variance,
)
from purereg.advice.columns import Columns
from purereg.advice.dependence import check_autocorrelation, check_grouping
from purereg.advice.outliers import Outliers
from purereg.fits.fit import Fit
from purereg.printing import counted

LEAST_DF = 4  # with fewer, residuals have no pattern or shape to speak of

CHECKS = {
    "nonlinearity": check_nonlinearity,
    "grouping": check_grouping,
    "autocorrelation": check_autocorrelation,
    "variance": check_variance,
    "normality": check_normality,
}


@dataclass(frozen=True, eq=False)
class Case:
    """A fit, with the columns of its table, its outliers, and the result of each check."""

    fit: Fit
    columns: Columns
    outliers: Outliers
    checks: list[Check]

    @classmethod
    def of(cls, fit: Fit) -> "Case":
        columns = Columns.of(fit)
        outliers = Outliers.of(columns)
        seen = columns if fit.is_least_squares else replace(columns, fit=outliers.clean)
        reason = obstacle(seen.fit, LEAST_DF)
        checks = [
            Check(kind, "not run", reason) if reason else run(seen) for kind, run in CHECKS.items()
        ]
        if not fit.is_least_squares and checks[-1].found:
            checks[-1] = checks[-1].noted("a robust fit allows for that")
        if not outliers.flagged.any() and (reason := obstacle(fit, 2)):
            checks += [Check(kind, "not run", reason) for kind in ("outlier", "influence")]
        else:
            checks += [outliers.check_outliers(columns.is_rating), outliers.check_influence()]
        return cls(fit, columns, outliers, [*checks, check_collinearity(seen)])

    @cached_property
    def found(self) -> dict[str, Check]:
        """The checks that failed, by kind."""
        return {check.kind: check for check in self.checks if check.found}

    @cached_property
    def plain(self) -> Call:
        """The call of the fit, or of least squares in place of a robust one."""
        call = Call.of(self.fit)
        return call if self.fit.is_least_squares else call.by("lm")


def obstacle(fit: Fit, least_df: int) -> str:
    """Why a fit's residuals cannot be examined, if they cannot."""
    if (df := fit.nobs - fit.rank) < least_df:
        return f"too few rows: {counted(df, 'residual degree')} of freedom"
    return "the rows tested lie exactly on the fit" if fit.exact_fit else ""

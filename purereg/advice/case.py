"""What do the checks say of one fit?

The tests hold for least squares, so a robust fit is checked by that on the rows that it keeps.
"""

from dataclasses import dataclass
from functools import cached_property

from purereg.advice import checks, dependence
from purereg.advice.calls import Call
from purereg.advice.checks import Check
from purereg.advice.columns import Columns
from purereg.advice.outliers import Outliers
from purereg.data.roles import is_rating
from purereg.fits.fit import Fit

CHECKS = {
    "nonlinearity": checks.check_nonlinearity,
    "grouping": dependence.check_grouping,
    "autocorrelation": dependence.check_autocorrelation,
    "variance": checks.check_variance,
    "normality": checks.check_normality,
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
        columns = Columns(fit)
        outliers = Outliers.of(columns)
        seen = columns if fit.is_least_squares else Columns(outliers.clean)
        why = obstacle(seen.fit, least_df=4)  # with fewer, residuals have no pattern or shape
        results = [Check(k, "not run", why) if why else run(seen) for k, run in CHECKS.items()]
        why = obstacle(fit, least_df=2)
        if why and not outliers.flagged.any():
            results += [Check(kind, "not run", why) for kind in ("outlier", "influence")]
        else:
            results += [outliers.check_outliers(), outliers.check_influence()]
        results.append(checks.check_collinearity(seen))

        excuses = {} if fit.is_least_squares else {"normality": "a robust fit allows for that"}
        if is_rating(fit.frame.y) and not outliers.codes:
            kinds = ("variance", "normality", "outlier", "influence")
            excuses = dict.fromkeys(kinds, "that is usual when the response has so few values")
        for j, check in enumerate(results):
            if check.status == "finding" and check.kind in excuses:
                results[j] = check.noted(excuses[check.kind])
        return cls(fit, columns, outliers, results)

    @cached_property
    def found(self) -> dict[str, Check]:
        return {check.kind: check for check in self.checks if check.status == "finding"}

    @cached_property
    def plain(self) -> Call:
        """The call of the fit, or of least squares in place of a robust one."""
        call = Call.of(self.fit)
        return call if self.fit.is_least_squares else call.by("lm")


def obstacle(fit: Fit, least_df: int) -> str:
    """Why a fit's residuals cannot be examined, if they cannot."""
    if fit.nobs - fit.rank < least_df:
        return "there are too few rows for so many coefficients"
    return "the rows tested lie exactly on the fit" if fit.exact_fit else ""

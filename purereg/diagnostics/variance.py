"""Does anything predict the size of an error?

Regress u = e² / mean(e²) on some variables, and let ESS be the sum of squares that they explain.
If the variance is constant, ESS / Var u is chi-square, with a degree of freedom for each column.

    ncv_test   takes Var u = 2, as for normal errors. By default it regresses on the fitted values.
    bp_test    estimates Var u, which makes the statistic n R². Its default is the predictors.

Breusch and Pagan (1979), Econometrica 47, 1287. Koenker (1981), J. Econometrics 17, 107. Cook and
Weisberg (1983), Biometrika 70, 1.

>>> import purereg as pr
>>> round(ncv_test(pr.lm("Species ~ Area", pr.load("gala"))).statistic, 3)
3.93
"""

from typing import Any

import numpy as np

from purereg.arrays import Floats
from purereg.data import Factor
from purereg.diagnostics.covariates import FITTED, covariates
from purereg.diagnostics.residuals import fit_to_examine, varying_fitted
from purereg.diagnostics.result import HypothesisTest
from purereg.distributions import pchisq
from purereg.errors import PureregError, quiet
from purereg.fits.fit import Fit
from purereg.formula.limits import MAX_CELLS, MAX_COLUMNS
from purereg.solvers.least_squares import least_squares

CONSTANT = "the errors have constant variance"


@quiet
def bp_test(fit: Fit, *, against: Any = None) -> HypothesisTest:
    """Does the variance depend on the predictors? Koenker's studentized Breusch-Pagan test.

    against   what to test in place of the predictors: a column of the table, an expression, a
              term, "fitted", a vector, or a list of those. A factor counts with all its levels.

    It is `lmtest::bptest`, except that a weighted fit is tested on its weighted residuals, and
    that the variance has an intercept even if the model has none.
    """
    examined, notes = fit_to_examine(fit, "bp_test")
    if against is None:
        name, variables = "the predictors", [examined.frame.X[:, fit.frame.design.intercept :]]
    else:
        name, variables = variables_of(fit, examined, against)
    u = relative_squares(examined)
    ESS, df = explained(u, variables)
    if not df:
        raise PureregError(f"bp_test needs something that varies, and finds none in {name}")
    variance = u @ u / len(u)  # zero if all the residuals have one size
    statistic = float(ESS / variance) if variance > 1e-20 else 0.0
    p = float(pchisq(statistic, df, lower_tail=False))
    title, change = "Studentized Breusch-Pagan test", f"the variance changes with {name}"
    return HypothesisTest(title, "BP", statistic, df, p, CONSTANT, change, notes)


@quiet
def ncv_test(fit: Fit, *, against: Any = None) -> HypothesisTest:
    """Does the variance follow the fitted values? The score test of `car::ncvTest`.

    against   what to test in place of the fitted values, as for `bp_test`

    It assumes normal errors, and heavy tails can trip it; `bp_test` does not.
    """
    examined, notes = fit_to_examine(fit, "ncv_test")
    u = relative_squares(examined)
    if against is None:  # on one standardized column z, the slope is z·u / n
        name, df, ESS = FITTED, 1, float(varying_fitted(examined, "ncv_test") @ u) ** 2 / len(u)
    else:
        name, variables = variables_of(fit, examined, against)
        ESS, df = explained(u, variables)
    if not df:
        raise PureregError(f"ncv_test needs something that varies, and finds none in {name}")
    p = float(pchisq(ESS / 2, df, lower_tail=False))
    title = "Score test for non-constant variance (assumes normal errors)"
    change = f"the variance changes with {name}"
    return HypothesisTest(title, "Chisquare", ESS / 2, df, p, CONSTANT, change, notes)


def relative_squares(fit: Fit) -> Floats:
    """u - 1, which has mean zero."""
    squares = fit.normalized_residuals**2
    return squares / squares.mean() - 1


def variables_of(fit: Fit, examined: Fit, against: Any) -> tuple[str, list[Any]]:
    """What to call the variables that the user chose, and their values in the rows examined."""
    found = [one.complete(examined) for one in covariates(fit, against)]
    return " or ".join(one.name for one in found) or "against", [one.values for one in found]


def explained(u: Floats, variables: list[Any]) -> tuple[float, int]:
    """The ESS of u, whose mean is 0, and the number of independent columns besides the constant."""
    if len(variables) == 1 and isinstance(factor := variables[0], Factor):
        # The fit is each level's mean, so a factor of any size needs no columns.
        sizes, sums = np.bincount(factor.codes), np.bincount(factor.codes, u)
        ESS, df = float(sums @ (sums / np.maximum(sizes, 1))), int(np.count_nonzero(sizes)) - 1
    else:
        effects = least_squares(with_constant(variables, len(u)), u).effects[1:]
        ESS, df = float(effects @ effects), len(effects)
    if df >= len(u) - 1:
        raise PureregError(f"against has {df} columns or levels, which is too many for the rows")
    return ESS, df


def with_constant(variables: list[Any], n: int) -> Floats:
    """A column of ones, the variables' columns, and for a factor one for each further level."""
    width = 1 + sum(len(v.levels) - 1 if isinstance(v, Factor) else v.size // n for v in variables)
    if width > MAX_COLUMNS + 1 or n * (width - 1) > MAX_CELLS:
        raise PureregError(f"against needs {width:,} columns; test a large factor on its own")
    columns = [
        v.codes == np.arange(1, len(v.levels))[:, None] if isinstance(v, Factor) else v.T
        for v in variables
    ]
    return np.vstack([np.ones(n), *columns]).T

"""Do all the errors have the same variance?

Either compare groups, or ask whether anything predicts the size of an error:

    var_test      s₁²/s₂², which is F only if the errors are normal
    levene_test   the analysis of variance of |x - the group's centre|, which needs no normality
    ncv_test      regress u = e² / mean(e²) on the fitted values. Normal errors have Var u = 2,
                  so half the explained sum of squares is chi-square.
    bp_test       regress u on the predictors, and estimate Var u instead: n R² is chi-square

Brown and Forsythe (1974), J. Amer. Statist. Assoc. 69, 364. Breusch and Pagan (1979),
Econometrica 47, 1287. Koenker (1981), J. Econometrics 17, 107. Cook and Weisberg (1983),
Biometrika 70, 1.

>>> import purereg as pr
>>> round(ncv_test(pr.lm("Species ~ Area", pr.load("gala"))).statistic, 3)
3.93
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from purereg.arrays import EPS, Bools, Floats, Ints
from purereg.data import as_factor
from purereg.data.containers import unwrap
from purereg.diagnostics.residuals import (
    Notes,
    deviations,
    fit_to_examine,
    fitted_pattern,
    known,
    values_of,
)
from purereg.diagnostics.result import HypothesisTest
from purereg.distributions import pchisq, pf, qf
from purereg.errors import PureregError, check_choice, check_probability, quiet, warn
from purereg.fits.fit import Fit
from purereg.numerics.scaling import median
from purereg.printing import listing, number
from purereg.solvers.least_squares import least_squares

CONSTANT = "the errors have constant variance"


@quiet
def bp_test(fit: Fit) -> HypothesisTest:
    """Does the variance depend on the predictors? Koenker's studentized Breusch-Pagan test.

    It is `lmtest::bptest`, except that a weighted fit is tested on its weighted residuals, and
    that the variance has an intercept even if the model has none.
    """
    fit, notes = fit_to_examine(fit, "bp_test")
    X, u = fit.frame.X, relative_squares(fit)
    if not fit.frame.design.intercept:
        X = np.column_stack([np.ones(len(X)), X])
    explained = least_squares(X, u, intercept=True).effects[1:]
    if not len(explained):
        raise PureregError("bp_test needs a predictor for the variance to depend on")
    spread = u @ u / len(u)  # zero if all the residuals have one size
    statistic = float(explained @ explained / spread) if spread > 1e-20 else 0.0
    p = float(pchisq(statistic, len(explained), lower_tail=False))
    title, change = "Studentized Breusch-Pagan test", "the variance changes with the predictors"
    return HypothesisTest(title, "BP", statistic, len(explained), p, CONSTANT, change, notes)


@quiet
def ncv_test(fit: Fit) -> HypothesisTest:
    """Does the variance follow the fitted values? The score test of `car::ncvTest`.

    It assumes normal errors, and heavy tails can trip it; `bp_test` does not.
    """
    fit, notes = fit_to_examine(fit, "ncv_test")
    z = varying_fitted(fit, "ncv_test")
    statistic = float(z @ relative_squares(fit)) ** 2 / len(z) / 2
    p = float(pchisq(statistic, 1, lower_tail=False))
    title = "Score test for non-constant variance (assumes normal errors)"
    change = "the variance changes with the fitted values"
    return HypothesisTest(title, "Chisquare", statistic, 1, p, CONSTANT, change, notes)


def relative_squares(fit: Fit) -> Floats:
    """u - 1, which has mean zero."""
    squares = fit.normalized_residuals**2
    return squares / squares.mean() - 1


def varying_fitted(fit: Fit, function: str) -> Floats:
    z = fitted_pattern(fit)
    if not z.any():
        raise PureregError(f"{function} needs fitted values that vary, and these are all equal")
    return z


@dataclass(frozen=True, eq=False, repr=False)
class VarTest(HypothesisTest):
    """The result of `var_test`. The statistic is the ratio of the variances."""

    conf_int: tuple[float, float] = (math.nan, math.nan)
    level: float = 0.95

    def details(self) -> list[str]:
        low, high = map(number, self.conf_int)
        return [f"{100 * self.level:g}% interval for the ratio of the variances: {low} to {high}"]


@quiet
def var_test(x: Any, y: Any = None, *, level: float = 0.95) -> VarTest:
    """Do two normal samples have the same variance? The two-sided F test of R's `var.test`.

    Given a fit alone, it compares the residuals up to the median fitted value with those above.
    Missing values are left out. Unless the samples are normal, use `levene_test`.
    """
    check_probability("level", level)
    notes: Notes = ()
    if splits_a_fit(x, y, "var_test", "y"):
        e, high, notes = halves(x, "var_test")
        x, y = e[~high], e[high]
    (a, unit_a), (b, unit_b) = (
        deviations(known(values_of(sample, "var_test", name), 2, "var_test", name))
        for sample, name in ((x, "x"), (y, "y"))
    )
    if not (a.any() or b.any()):
        raise PureregError("var_test has no variances to compare: both samples are constant")
    if not (a.any() and b.any()):
        warn(f"{'y' if a.any() else 'x'} is constant, so it cannot be a normal sample")
    df = len(a) - 1, len(b) - 1
    F = float((np.sqrt((a @ a / df[0]) / (b @ b / df[1])) * unit_a / unit_b) ** 2)
    # R takes the upper tail as 1 - p, which loses a tiny one.
    p = 2 * min(float(pf(F, *df)), float(pf(F, *df, lower_tail=False)))
    low, high_end = (F / float(qf((1 - level) / 2, *df, lower_tail=side)) for side in (False, True))
    title = "F test to compare two variances (two-sided; assumes normal samples)"
    claims = "the two variances are equal", "the variances differ"
    return VarTest(title, "F", F, df, p, *claims, notes, (low, high_end), level)


@quiet
def levene_test(values: Any, groups: Any = None, *, center: str = "median") -> HypothesisTest:
    """Do groups have the same spread? Levene's test, as `car::leveneTest` does it.

    groups   a label for each value; rows that lack a value or a label are left out
    center   "median" (Brown and Forsythe's form, which skewness does not mislead) or "mean"

    Given a fit alone, it compares the residuals up to the median fitted value with those above.
    """
    check_choice("center", center, ("median", "mean"))
    notes: Notes = ()
    if splits_a_fit(values, groups, "levene_test", "groups"):
        values, groups, notes = halves(values, "levene_test")
    elif isinstance(values, Fit):
        notes = ("the values are the fit's normalized residuals",)
    x, sizes = sort_by_group(values_of(values, "levene_test", "values"), groups)
    starts, df = np.cumsum(sizes) - sizes, (len(sizes) - 1, len(x) - len(sizes))
    x = deviations(x)[0]
    if center == "mean":
        centres = np.add.reduceat(x, starts) / sizes
    else:
        centres = np.empty(len(sizes))
        for size in np.unique(sizes):  # groups of one size are the rows of a matrix
            alike = sizes == size
            centres[alike] = median(x[starts[alike, None] + np.arange(size)])

    z = np.abs(x - np.repeat(centres, sizes))
    means = np.add.reduceat(z, starts) / sizes
    between, within = sizes @ (means - z.mean()) ** 2, np.square(z - np.repeat(means, sizes)).sum()
    F = float((between / df[0]) / (within / df[1]))
    if within <= (8 * EPS) ** 2 * (x @ x):
        warn("the absolute deviations do not vary within any group, so there is no F ratio")
        F = math.nan
    p = float(pf(F, *df, lower_tail=False))
    title = f"Levene's test, on absolute deviations from each group's {center}"
    claims = "all groups have the same variance", "the variances differ"
    return HypothesisTest(title, "F", F, df, p, *claims, notes)


def sort_by_group(x: Floats, groups: Any) -> tuple[Floats, Ints]:
    """The complete rows, group after group, and the size of each group that has any."""
    factor = as_factor(unwrap(groups, "groups"))
    if len(factor) != len(x):
        raise PureregError(f"there are {len(x)} values but {len(factor)} group labels")
    complete = (factor.codes >= 0) & ~np.isnan(x)
    codes = factor.codes[complete]
    sizes = np.bincount(codes)
    if np.count_nonzero(sizes) < 2:
        raise PureregError("levene_test needs values in at least two groups")
    if sizes.max() <= 2:  # R divides by rounding error, and reports a vast F
        raise PureregError(
            "levene_test needs a group of 3 or more: two values are equally far from their centre"
        )
    if lone := [factor.levels[j] for j in np.flatnonzero(sizes == 1)]:
        warn(f"one value shows no spread, and that is all there is in group {listing(lone)}")
    # numpy sorts the narrowest integers in linear time.
    order = np.argsort(codes.astype(np.min_scalar_type(len(sizes))), kind="stable")
    return x[complete][order], sizes[sizes > 0]


def splits_a_fit(first: Any, second: Any, function: str, name: str) -> bool:
    if second is None and not isinstance(first, Fit):
        raise PureregError(f"{function} needs {name} as well, unless it is given a fit")
    return second is None


def halves(fit: Fit, function: str) -> tuple[Floats, Bools, Notes]:
    """The residuals, and which of them have a fitted value above the median."""
    fit, notes = fit_to_examine(fit, function)
    z = varying_fitted(fit, function)
    z -= median(z)
    tie = 1e-12  # rounding must not split rows that share a fitted value
    high = z > tie if z.max() > tie else z > -tie
    if not 2 <= high.sum() <= len(z) - 2:
        raise PureregError(f"{function} needs 2 rows on each side of the median fitted value")
    split = "the residuals at the lower fitted values are compared with those at the higher"
    return fit.normalized_residuals, high, (split, *notes)

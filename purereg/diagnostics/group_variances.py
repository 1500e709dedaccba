"""Do some groups vary more than others?

    var_test      s₁²/s₂², which follows the F distribution only if the errors are normal
    levene_test   the analysis of variance of |x - the group's centre|, which needs no normality

Given a fit alone, each compares its residuals at the lower and at the higher fitted values.

Levene (1960), in Contributions to Probability and Statistics, 278. Brown and Forsythe (1974),
J. Amer. Statist. Assoc. 69, 364.

>>> var_test([1.0, 5.0, 9.0], [1.0, 2.0, 3.0]).statistic
16.0
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from purereg.arrays import EPS, Bools, Floats, Ints
from purereg.data import Factor, as_factor
from purereg.data.containers import check_row_order, unwrap
from purereg.diagnostics.covariates import covariate
from purereg.diagnostics.residuals import Notes, fit_to_examine, values_of, varying_fitted
from purereg.diagnostics.result import HypothesisTest
from purereg.diagnostics.samples import deviations, groups_by_size, known
from purereg.distributions import pf, qf
from purereg.errors import PureregError, check_choice, check_probability, quiet, warn
from purereg.fits.fit import Fit
from purereg.numerics.scaling import median
from purereg.printing import listing, number


@dataclass(frozen=True, eq=False, repr=False)
class VarTest(HypothesisTest):
    """The result of `var_test`. The statistic is the ratio of the variances."""

    level: float = 0.95

    @cached_property
    def conf_int(self) -> tuple[float, float]:
        """The interval for that ratio."""
        tail, df = (1 - self.level) / 2, np.ravel(self.df or ()).tolist()
        low, high = (self.statistic / float(qf(tail, *df, lower_tail=up)) for up in (False, True))
        return low, high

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
    title = "F test to compare two variances (two-sided; assumes normal samples)"
    claims = "the two variances are equal", "the variances differ"
    return VarTest(title, "F", F, df, p, *claims, notes, level)


@quiet
def levene_test(values: Any, groups: Any = None, *, center: str = "median") -> HypothesisTest:
    """Do groups have the same spread? Levene's test, as `car::leveneTest` does it.

    groups   a label for each value, or for a fit a column's name; a row that lacks one is left out
    center   "median" (Brown and Forsythe's form, which skewness does not mislead) or "mean"

    Given a fit alone, it compares the residuals up to the median fitted value with those above.
    """
    check_choice("center", center, ("median", "mean"))
    notes: Notes = ()
    if splits_a_fit(values, groups, "levene_test", "groups"):
        values, groups, notes = halves(values, "levene_test")
    elif isinstance(values, Fit):
        examined, notes = fit_to_examine(values, "levene_test")
        found = covariate(values, groups, "groups", groups=True)
        values, groups = examined, found.among(examined).values
        notes += ("the values are the fit's normalized residuals",)
    check_row_order(groups, "groups", values)
    factor = as_factor(unwrap(groups, "groups"))
    x, sizes = sort_by_group(values_of(values, "levene_test", "values"), factor)
    starts, df = np.cumsum(sizes) - sizes, (len(sizes) - 1, len(x) - len(sizes))
    x = deviations(x)[0]
    if center == "mean":
        centres = np.add.reduceat(x, starts) / sizes
    else:
        centres = np.empty(len(sizes))
        for alike, rows in groups_by_size(x, sizes):
            centres[alike] = median(rows)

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


def sort_by_group(x: Floats, factor: Factor) -> tuple[Floats, Ints]:
    """The complete rows, group after group, and the size of each group that has any."""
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

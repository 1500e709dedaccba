"""Is the spread of the errors constant, and if not, what does it follow?

Regress the size of each residual on one predictor at a time, and on the fitted values. Under
constant variance, (n - p) R² is chi-square. The smallest p-value is multiplied by the number of
tries. Asking about one predictor at a time finds more than `bp_test` does among many, and names
the culprit. Sizes |e - median|, capped, stand up to skewness and heavy tails, as squares do not.

Glejser (1969), J. Amer. Statist. Assoc. 64, 316.

>>> sizes(np.array([-1.0, 0.0, 2.0, 1.0, 99.0]))
array([2., 1., 1., 0., 5.])
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from purereg.advice.evidence import (
    Check,
    Errors,
    Predictor,
    persistence,
    trend,
    with_ones,
    with_p,
)
from purereg.arrays import Floats, Ints
from purereg.diagnostics.residuals import fitted_pattern, standardise
from purereg.diagnostics.screening import ALPHA
from purereg.distributions import pchisq
from purereg.numerics.scaling import median, spaced
from purereg.solvers.least_squares import least_squares

NEGLIGIBLE_RATIO = 1.25  # of standard deviations
ROWS_PER_LEVEL = 4
WORDING = {"level": "from low to high", "distance": "from middle to extreme"}
CHANCES = {"level": 0.8, "distance": 0.2, "groups": 1.0}  # of a predictor's share of false alarms


class Attempt(NamedTuple):
    name: str  # a predictor's, or "" for the fitted value
    reading: str
    columns: Floats
    df: int
    r_squared: float


def check_variance(errors: Errors, predictors: list[Predictor]) -> Check:
    """The strongest sign of a changing spread. Its subject is a predictor, or "" for the fit."""
    rows, size = errors.rows[errors.free], sizes(errors.standardized)
    tried = list(attempts(errors, predictors, rows, standardise(size)))
    if not tried:
        return Check("variance", "not run", "there is no predictor for the spread to follow")
    statistic = errors.df * np.array([a.r_squared for a in tried])
    p = np.asarray(pchisq(statistic, [a.df for a in tried], lower_tail=False))
    p *= len({a.name for a in tried}) / np.array([CHANCES[a.reading] for a in tried])
    k = np.lexsort((-statistic, p))[0]
    name, reading, columns, df, _ = tried[k]
    check = Check("variance", "ok", with_p(f"Glejser chisq({df}) = {statistic[k]:.3g}", p[k]), name)
    if not p[k] < ALPHA:
        return check

    if reading == "groups":
        means = trend(size, columns[rows])
        ratio = means.max() / max(means.min(), 1e-3 * means.max())
        effect = f"the SD differs {ratio:.3g}-fold between levels of {name}"
    else:
        ratio = quartile_ratio(size, shape(standardise(columns[rows]), reading))
        change, ratio = ("grows", ratio) if ratio > 1 else ("shrinks", 1 / ratio)
        effect = f"the SD {change} {ratio:.3g}-fold {WORDING[reading]} {name or 'fitted values'}"
    return check.amended(effect, "finding" if ratio >= NEGLIGIBLE_RATIO else "note")


def attempts(
    errors: Errors, predictors: list[Predictor], rows: Ints, z: Floats
) -> Iterator[Attempt]:
    """How much of the standardised sizes z each reading of each predictor explains."""
    r = float(errors.e[1:] @ errors.e[:-1] / errors.df) ** 2  # about the sizes' own autocorrelation
    numbers = {p.name: p.columns[:, 0] for p in predictors if not p.is_factor}
    if errors.fit.rank > 2 or not predictors:
        numbers[""] = fitted_pattern(errors.fit, among=errors.among)
    for name, x in numbers.items():
        centred = standardise(x[rows])
        for reading in WORDING:
            if (g := shape(centred, reading)).any():
                yield Attempt(name, reading, x, 1, float(g @ z / len(z)) ** 2 / persistence(r, g))
    for p in predictors:
        if p.is_factor and len(rows) >= ROWS_PER_LEVEL * (p.columns.shape[1] + 1):
            effects = least_squares(with_ones(p.columns[rows]), z, intercept=True).effects[1:]
            if len(effects):
                r_squared = float(effects @ effects) / len(z)
                yield Attempt(p.name, "groups", p.columns, len(effects), r_squared)


def sizes(residuals: Floats) -> Floats:
    size = np.abs(residuals - median(residuals))
    return np.minimum(size, 5 * median(size) or np.inf)


def shape(z: Floats, reading: str) -> Floats:
    """A standardised predictor, or its distance from its middle, with remote values pulled in."""
    if reading == "distance":
        z = np.abs(z - median(spaced(z)))
        z = standardise(z.round(9))  # two values are equally far, up to rounding
    return standardise(z.clip(-2, 2))


def quartile_ratio(size: Floats, pattern: Floats) -> float:
    """The mean size in the pattern's top quarter, over that in its bottom quarter."""
    ordered = np.sort(spaced(pattern))
    low, high = ordered[len(ordered) // 4], ordered[-1 - len(ordered) // 4]
    top, bottom = (pattern >= high, pattern <= low) if low < high else (pattern > 0, pattern < 0)
    return size[top].mean() / size[bottom].mean()

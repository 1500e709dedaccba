"""Is the spread of the errors constant, and if not, what does it follow?

Regress the size of each residual on one predictor at a time, and on the fitted values. Under
constant variance, (n - p) R² is chi-square. The smallest p-value is multiplied by the number of
tries. Asking about one predictor at a time finds more than `bp_test` does among many, and names
the culprit. Sizes |e - median|, capped, stand up to skewness and heavy tails, as squares do not.

Glejser (1969), J. Amer. Statist. Assoc. 64, 316.

>>> sizes(np.array([-1.0, 0.0, 2.0, 1.0, 99.0]))
array([2., 1., 1., 0., 5.])
"""

import numpy as np

from purereg.arrays import Floats
from purereg.diagnostics.checklist.evidence import Check, Errors, Predictor, persistence, with_p
from purereg.diagnostics.residuals import fitted_pattern, standardise
from purereg.diagnostics.screening import ALPHA
from purereg.distributions import pchisq
from purereg.models.resistant import spaced
from purereg.numerics.least_squares import least_squares
from purereg.numerics.scaling import median

NEGLIGIBLE_RATIO = 1.25  # of standard deviations
ROWS_PER_LEVEL = 4


def check_variance(errors: Errors, predictors: list[Predictor]) -> Check:
    """The strongest sign of a changing spread. Its subject is a predictor, or "" for the fit."""
    rows, size = errors.rows[errors.free], sizes(errors.standardized)
    z = standardise(size)
    r = (errors.e[1:] @ errors.e[:-1] / errors.df) ** 2  # about the correlation of the sizes
    factors = [p for p in predictors if p.is_factor]
    factors = [p for p in factors if len(rows) >= ROWS_PER_LEVEL * (p.columns.shape[1] + 1)]
    numbers = {p.name: p.columns[:, 0] for p in predictors if not p.is_factor}
    if errors.fit.rank > 2 or not predictors:
        numbers[""] = fitted_pattern(errors.fit)

    # Each try is (name, how it was read, df, R², the inverse of its share of the chances).
    tries = []
    for name, x in numbers.items():
        for reading, share in (("level", 0.8), ("distance", 0.2)):
            if (pattern := shape(x[rows], reading)).any():
                r_squared = (pattern @ z / len(z)) ** 2 / persistence(r, pattern)
                tries.append((name, reading, 1, r_squared, 1 / share))
    for factor in factors:
        effects = least_squares(with_ones(factor.columns[rows]), z, intercept=True).effects[1:]
        if len(effects):
            tries.append((factor.name, "groups", len(effects), effects @ effects / len(z), 1.0))
    if not tries:
        return Check("variance", "not run", "there is no predictor for the spread to follow")

    names, readings, df, explained, penalty = zip(*tries, strict=True)
    statistic = errors.df * np.array(explained)
    p = np.asarray(pchisq(statistic, df, lower_tail=False)) * penalty * len(set(names))
    k = np.lexsort((-statistic, p))[0]
    name, label = names[k], names[k] or "the fitted value"
    if readings[k] == "groups":
        columns = next(factor.columns for factor in factors if factor.name == name)
        means = size - least_squares(with_ones(columns[rows]), size, intercept=True).residuals
        ratio, where = (
            means.max() / max(means.min(), 1e-3 * means.max()),
            f"between levels of {label}",
        )
    else:
        pattern = shape(numbers[name][rows], readings[k])
        ratio, where = quartile_ratio(size, pattern), f"from low to high {label}"
        where = where if readings[k] == "level" else f"from middle to extreme {label}"
    evidence = with_p(f"Glejser chisq({df[k]}) = {statistic[k]:.1f}", p[k])
    check = Check("variance", "ok", evidence, name)
    if not p[k] < ALPHA:
        return check
    large = max(ratio, 1 / ratio) >= NEGLIGIBLE_RATIO
    effect = f"the SD changes by a factor of {ratio:.3g} {where}"
    return check.amended(effect, "finding") if large else check.amended(f"{effect}: little", "note")


def sizes(residuals: Floats) -> Floats:
    size = np.abs(residuals - median(residuals))
    return np.minimum(size, 5 * median(size) or np.inf)


def shape(x: Floats, reading: str) -> Floats:
    """x standardised, or its distance from its middle, with remote values pulled in."""
    z = standardise(x)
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


def with_ones(columns: Floats) -> Floats:
    return np.vstack([np.ones(len(columns)), columns.T]).T

"""Would the model be sound on other scales?

A power of the response can mend the spread, a bend and skewness all at once. The logarithm of a
skewed predictor can mend a bend, and draws in the remote rows that looked like outliers. But
either can as easily cause those faults. So we find the likeliest scales, and offer them only if
the checks then pass.

Box and Cox scale each power so that sums of squares can be compared: df · log(RSS₀ / RSS₁) is
then a likelihood ratio. Predictors are logged one at a time, for as long as that clearly helps.

Box and Cox (1964), J. R. Statist. Soc. B 26, 211. Box and Tidwell (1962), Technometrics 4, 531.

>>> raised("a + b", 0), raised("y", 1 / 3)
('log(a + b)', 'I(y^(1/3))')
"""

import math
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from purereg.advice.bends import check_bend
from purereg.advice.collinearity import columns_in
from purereg.advice.evidence import LEAST_DF, Errors, Predictor
from purereg.advice.shape import (
    NEGLIGIBLE_SKEWNESS,
    check_normality,
    skewness_and_kurtosis,
)
from purereg.advice.spread import check_variance
from purereg.arrays import Floats
from purereg.fits.fit import Fit
from purereg.formula.parser import parse
from purereg.numerics.scaling import norm, spaced
from purereg.solvers.least_squares import least_squares

POWERS = {
    -1: "I(1/{})",
    -0.5: "I(1/sqrt({}))",
    0: "log({})",
    1 / 3: "I({}^(1/3))",
    0.5: "sqrt({})",
    2: "I({}^2)",
}
CLEAR_GAIN, USEFUL_GAIN = 8, 3  # likelihood ratios: for the whole change, and for each logarithm
PLAUSIBLE = 6.63  # a power this near the likeliest is inside the 99% interval
MOST_LOGGED = 8  # predictors tried; with the sample of rows, this bounds the cost of the search


@dataclass(frozen=True, eq=False)
class Scales:
    """A power of the response, which may be 1, and the predictors to replace by their logs."""

    power: float
    logged: tuple[Predictor, ...] = ()

    def errors(self, errors: Errors) -> Errors:
        """The errors of the model on these scales, in the same rows."""
        fit, y = errors.fit, transformed(errors, self.power)
        if not self.logged:
            return errors.with_response(y)
        X = fit.frame.X.copy(order="F")
        for p in self.logged:
            X[:, fit.names.index(p.name)] = np.log(p.columns[:, 0])
        X[:, 1:] -= X[errors.rows[0], 1:].copy()  # a large offset would cost digits
        kept = np.ones(len(y), dtype=bool) if errors.among is None else errors.among
        return Errors.of(fit, fit.whiten(X), fit.whiten(y), kept)


def curing_scales(errors: Errors, predictors: list[Predictor], found: set[str]) -> Scales | None:
    """The likeliest scales that are clearly better than the fit's, and that pass the checks."""
    frame = errors.fit.frame
    if errors.df < LEAST_DF or not frame.design.intercept or frame.offset is not None:
        return None
    powers: list[float] = [1, *POWERS] if frame.y.min() > 0 else [1]
    options = []
    if found and (logged := worth_logging(errors, skewed(errors.fit, predictors), powers)):
        options.append(logged)
    if not found or found - {"nonlinearity", "influence"}:  # a term or MM mends those more simply
        options.append(())

    before = misfit(errors, 1)
    for logged in options:
        base = Scales(1, logged).errors(errors) if logged else errors
        after = {power: misfit(base, power) for power in powers}
        best = min(after, key=after.__getitem__)
        if not before - after[best] > CLEAR_GAIN:
            continue
        terms = [replace(p, columns=np.log(p.columns)) if p in logged else p for p in predictors]
        # No change and the log are the easiest to read, so they come first if they are plausible.
        plain = [power for power in (1, 0) if after.get(power, math.inf) < after[best] + PLAUSIBLE]
        for power in dict.fromkeys([*plain, best]):
            if passes(base.with_response(transformed(base, power)), terms, found):
                return Scales(power, logged)
    return None


def misfit(errors: Errors, power: float) -> float:
    """df · log RSS for a power of the response."""
    return deviance(norm(errors.unexplained(transformed(errors, power))), errors.df)


def deviance(residual_norm: float, df: int) -> float:
    return 2 * df * math.log(max(residual_norm, 1e-300))


def transformed(errors: Errors, power: float) -> Floats:
    """Box and Cox's transformation of y over its geometric mean; y itself if it has no log."""
    y = errors.fit.frame.y
    if y.min() <= 0:
        return y - y[errors.rows].mean()
    logs = np.log(y)
    logs -= logs[errors.rows].mean()
    return np.expm1(power * logs) / power if power else logs


def skewed(fit: Fit, predictors: list[Predictor]) -> list[Predictor]:
    """The positive columns with a long upper tail, which enter the model once and as they are."""
    uses = Counter(name for term in fit.frame.design.terms for name in columns_in(term))
    found = []
    for p in predictors:
        node, x = parse(p.term), p.columns[:, 0]
        if node.kind == "name" and uses[node.value] == 1 and p.name == p.term and not p.is_factor:
            low, middle, high = np.quantile(spaced(x), [0.1, 0.5, 0.9])  # no typo moves these
            if high - middle > 2 * (middle - low) and x.min() > 0:
                found.append(p)
    return found[:MOST_LOGGED]


def worth_logging(
    errors: Errors, candidates: list[Predictor], powers: list[float]
) -> tuple[Predictor, ...]:
    """Forward selection on a sample of the rows, with the response at its best power each time."""
    if not candidates:
        return ()
    fit, rows = errors.fit, errors.rows[:: 1 + len(errors.rows) // max(2000, 10 * errors.fit.rank)]
    X = fit.whiten(fit.frame.X)[rows]
    logs = {p: fit.whiten(np.log(p.columns[:, 0]))[rows] for p in candidates}
    Y = np.array([fit.whiten(transformed(errors, power))[rows] for power in powers])

    def least_misfit(logged: tuple[Predictor, ...]) -> float:
        Z = X.copy()
        for p in logged:
            Z[:, fit.names.index(p.name)] = logs[p]
        Q = least_squares(Z, Y[0], intercept=False).basis.coordinates(Z)
        return deviance(min(map(norm, Y - Y @ Q @ Q.T)), len(rows) - fit.rank)

    chosen: tuple[Predictor, ...] = ()
    current = least_misfit(chosen)
    while tries := {p: least_misfit((*chosen, p)) for p in candidates if p not in chosen}:
        best = min(tries, key=tries.__getitem__)
        if not current - tries[best] > USEFUL_GAIN:
            break
        chosen, current = (*chosen, best), tries[best]
    return chosen


def passes(trial: Errors, predictors: list[Predictor], found: set[str]) -> bool:
    """Whether the shape, the spread and the mean give no finding."""
    if not trial.e.any():
        return True
    # Scales that even out the spread are worth having, even if heavy tails remain.
    symmetric = abs(skewness_and_kurtosis(trial.e)[0]) < NEGLIGIBLE_SKEWNESS
    if check_normality(trial).found and not (symmetric and "variance" in found):
        return False
    return not (check_variance(trial, predictors).found or check_bend(trial, predictors)[0].found)


def is_tame(errors: Errors) -> bool:
    """Whether no row is far from the fit, or steers it."""
    r, complement = errors.standardized, errors.complement[errors.free]
    cook = r * r * (1 - complement) / complement / errors.Q.shape[1]
    return bool(np.abs(r).max() < np.sqrt(2 * np.log(len(r))) + 0.5 and cook.max() < 1)


def raised(response: str, power: float) -> str:
    if power == 1:
        return response
    bare = parse(response).kind in ("name", "call") or power in (-0.5, 0, 0.5)
    return POWERS[power].format(response if bare else f"({response})")

"""Does the mean bend, and along which predictor?

Try adding each predictor's square and cube, and the square of the fitted values, which picks up
interactions. If q is the unit vector along what the model cannot already fit of a new column,
its t statistic is qᵀe / σ.

Unequal or correlated errors make qᵀe vary more than σ says, and would pass for a bend. So the
standard error is the larger of the usual and the sandwich one, widened for any autocorrelation.

Tukey (1949), Biometrics 5, 232. White (1980), Econometrica 48, 817.

>>> power_term("x", np.array([1.0, 5.0]), 2), power_term("year", np.array([2001.0, 2005.0]), 2)
('I(x^2)', 'I(scale(year)^2)')
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from purereg.arrays import Floats
from purereg.diagnostics.checklist.evidence import Check, Errors, Predictor, persistence, with_p
from purereg.diagnostics.residuals import fitted_pattern, standardise
from purereg.diagnostics.screening import ALPHA
from purereg.models.fit import two_sided_p
from purereg.numerics.least_squares import least_squares
from purereg.numerics.scaling import binary_scale

NEGLIGIBLE_SHARE = 0.01  # of the residual sum of squares
PAIRED = 8  # how many predictors to search for an interaction


@dataclass(frozen=True, eq=False)
class Bend:
    """A column to try: a power of a predictor, or of the fitted values if that is None."""

    predictor: Predictor | None
    power: int

    def column(self, errors: Errors) -> Floats:
        fit = errors.fit
        x = fit.plane.at(fit.frame.X) if self.predictor is None else self.predictor.columns[:, 0]
        if not fit.frame.design.intercept:  # then a shift would change the model
            z = x / binary_scale(x)
        else:
            z = standardise(x) if self.predictor else fitted_pattern(fit, offset=False)
        return z * z if self.power == 2 else z * z * z


def check_bend(errors: Errors, predictors: list[Predictor]) -> tuple[Check, Floats | None]:
    """The strongest bend and, if it is a finding, its column. The subject is the term to add."""
    bends = [Bend(p, power) for p in predictors if not p.is_factor for power in (2, 3)]
    bends += [Bend(None, 2)] * (len(predictors) > 1)
    tried = [
        (b, *added_t(errors, q)) for b in bends if (q := errors.unexplained(b.column(errors))).any()
    ]
    if not tried:
        return Check("nonlinearity", "not run", "the model has no slope that could bend"), None
    t = np.array([t for _, t, _ in tried])
    chances = np.array([4.0 if bend.power == 2 else 1.0 for bend, _, _ in tried])  # cubes are rarer
    p = two_sided_p(t, errors.df - 1) * chances.sum() / chances
    k = np.lexsort((-np.abs(t), p))[0]
    bend, _, share = tried[k]
    name = "the fitted value" if bend.predictor is None else bend.predictor.name
    added = f"{'square' if bend.power == 2 else 'cube'} of {name}"
    check = Check("nonlinearity", "ok", with_p(f"{added}: t = {t[k]:.3g}", p[k]))
    if not p[k] < ALPHA:
        return check, None
    check = check.amended(f"it would explain {100 * share:.3g}% of the residual variance", "note")
    if share < NEGLIGIBLE_SHARE:
        return check, None
    term, column = mending_term(errors, bend, predictors)
    return Check(check.kind, "finding", check.evidence, term), column


def added_t(errors: Errors, q: Floats) -> tuple[float, float]:
    """The cautious t of a new direction, and the share of the RSS that it explains."""
    q = q / math.sqrt(q @ q)
    effect = q @ errors.e
    left, squares = errors.e - effect * q, q * q
    rss = left @ left + 1e-300
    sandwich = squares @ (left * left / np.maximum(errors.complement - squares, 0.01))
    variance = max(rss / (errors.df - 1), sandwich)
    variance *= persistence(left[1:] @ left[:-1] / rss, q)
    return effect / math.sqrt(variance), effect**2 / errors.df


def mending_term(errors: Errors, bend: Bend, predictors: list[Predictor]) -> tuple[str, Floats]:
    """The term that best takes up a bend, as a formula spells it, and its column."""
    if bend.predictor is None:
        options = dict(interactions(errors, predictors))
        for p in predictors[:PAIRED]:
            if not p.is_factor:
                options[power_term(p.term, p.columns, 2)] = Bend(p, 2).column(errors)
    else:
        term, x = bend.predictor.term, bend.predictor.columns[:, 0]
        centre = errors.fit.frame.design.intercept
        powers = [power_term(term, x, power, centre) for power in range(2, bend.power + 1)]
        options = {" + ".join(powers): bend.column(errors)}
        if x.min() > 0 and x.max() > 20 * x.min() and bend.predictor.name == term:
            options[f"log({term})"] = np.log(x / x[0])

    def share(term: str) -> float:
        q = errors.unexplained(options[term])
        # The square is the plainer reading, so a logarithm has to be clearly better.
        return added_t(errors, q)[1] * (0.85 if term.startswith("log(") else 1) if q.any() else 0

    best = max(options, key=share)
    return best, options[best]


def interactions(errors: Errors, predictors: list[Predictor]) -> Iterator[tuple[str, Floats]]:
    """For pairs of predictors, the product of what each contributes to the fit."""
    fitted = fitted_pattern(errors.fit, offset=False)
    parts = []
    for p in predictors[:PAIRED]:
        X = np.column_stack([np.ones(len(fitted)), p.columns])
        parts.append(
            (p.term, standardise(fitted - least_squares(X, fitted, intercept=True).residuals))
        )
    for (a, u), (b, v) in itertools.combinations(parts, 2):
        yield (f"{a}:{b}" if a != b else f"poly({a}, degree = 2) - {a}"), u * v


def power_term(term: str, x: Floats, power: int, centre: bool = True) -> str:
    """A power of a term. Where an offset or the units would spoil it, of the scaled term."""
    size = np.abs(x).max()
    if centre and np.ptp(x) < size / 10:
        return f"I(scale({term})^{power})"
    return f"I({term}^{power})" if 1e-30 < size < 1e30 else f"I(({term}/{size:.0e})^{power})"

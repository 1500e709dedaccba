"""Does the mean bend, and along which predictor?

Try adding each predictor's square and cube, and the products of pairs. Where pairs are too many,
the square of the fitted values stands in for them. If q is the unit vector along what the model
cannot already fit of a new column, its t statistic is qᵀe / σ.

Unequal or correlated errors make qᵀe vary more than σ says, and would pass for a bend. So the
standard error is the larger of the usual and the sandwich one, widened for any autocorrelation.

Tukey (1949), Biometrics 5, 232. White (1980), Econometrica 48, 817.

>>> power_term("x", np.array([1.0, 5.0]), 2), power_term("year", np.array([2001.0, 2005.0]), 2)
('I(x^2)', 'I(scale(year)^2)')
"""

import itertools
import math
from collections.abc import Iterator
from functools import reduce

import numpy as np

from purereg.advice.evidence import (
    Check,
    Errors,
    Predictor,
    persistence,
    trend,
    with_p,
)
from purereg.arrays import Floats
from purereg.diagnostics.residuals import fitted_pattern, standardise
from purereg.diagnostics.screening import ALPHA
from purereg.fits.combinations import two_sided_p
from purereg.fits.fit import Fit
from purereg.numerics.scaling import binary_scale

NEGLIGIBLE_SHARE = 0.01  # of the residual sum of squares
FEW, PAIRED = 4, 8  # how many predictors to try in pairs: always, and once a bend is found

Product = tuple[Predictor, ...]  # such as (x, x) for a square; () is the fitted value's square


def check_bend(errors: Errors, predictors: list[Predictor]) -> tuple[Check, Floats | None]:
    """The strongest bend and, if it is a finding, its column. The subject is the term to add."""
    numbers = [p for p in predictors if not p.is_factor]
    # Each product has its share of the chances of a false alarm; squares are the likeliest.
    chances: dict[Product, float] = {(p, p): 4 for p in numbers} | {(p, p, p): 1 for p in numbers}
    if len(numbers) <= FEW:
        chances |= dict.fromkeys(itertools.combinations(numbers, 2), 1)
    if len(predictors) > 1:
        chances[()] = 2
    rests = ((product, errors.unexplained(column_of(product, errors))) for product in chances)
    tried = {product: added_t(errors, q) for product, q in rests if q.any()}
    if not tried:
        return Check("nonlinearity", "not run", "the model has no slope that could bend"), None

    t, share = np.array(list(tried.values())).T
    weights = np.array([chances[product] for product in tried])
    p = two_sided_p(t, errors.df - 1) * weights.sum() / weights
    k = np.lexsort((-np.abs(t), p))[0]
    product = list(tried)[k]
    check = Check("nonlinearity", "ok", with_p(f"{describe(product)}: t = {t[k]:.3g}", p[k]))
    if not p[k] < ALPHA:
        return check, None
    check = check.amended(f"it explains {100 * share[k]:.3g}% of the residual variance", "note")
    if share[k] < NEGLIGIBLE_SHARE:
        return check, None
    term, column = mending_term(errors, product, predictors)
    return Check(check.kind, "finding", check.evidence, term), column


def column_of(product: Product, errors: Errors) -> Floats:
    """The product's values. Centring its parts would change a model that has no intercept."""
    fit = errors.fit
    if not fit.frame.design.intercept:
        parts = [p.columns[:, 0] for p in product] or [fit.centred_coef.at(fit.frame.X)] * 2
        return reduce(np.multiply, [x / binary_scale(x) for x in parts])
    if not product:
        return fitted_pattern(fit, offset=False, among=errors.among) ** 2
    return reduce(np.multiply, [p.standardised for p in product])


def describe(product: Product) -> str:
    names = [p.name for p in product] or ["the fitted value"] * 2
    if names[0] != names[1]:
        return f"{names[0]} times {names[1]}"
    return f"{'square' if len(names) == 2 else 'cube'} of {names[0]}"


def added_t(errors: Errors, q: Floats) -> tuple[float, float]:
    """The cautious t of a new direction, and the share of the RSS that it explains."""
    q = q / math.sqrt(q @ q)
    effect = float(q @ errors.e)
    left, squares = errors.e - effect * q, q * q
    rss = left @ left + 1e-300
    sandwich = squares @ (left * left / np.maximum(errors.complement - squares, 0.01))
    variance = max(rss / (errors.df - 1), sandwich)
    variance *= persistence(float(left[1:] @ left[:-1] / rss), q)
    return effect / math.sqrt(variance), effect**2 / errors.df


def mending_term(
    errors: Errors, product: Product, predictors: list[Predictor]
) -> tuple[str, Floats]:
    """The term that best takes up a bend, as a formula spells it, and its column."""
    fit = errors.fit
    if not product:
        options = dict(interactions(fit, predictors[:PAIRED]))
        for p in predictors[:PAIRED]:
            if not p.is_factor:
                options[power_term(p.term, p.columns, 2)] = column_of((p, p), errors)
    elif product[0] is not product[1]:
        options = {interaction_term(*product): column_of(product, errors)}
    else:
        term, x = product[0].term, product[0].columns[:, 0]
        centre = fit.frame.design.intercept
        powers = [power_term(term, x, power, centre) for power in range(2, len(product) + 1)]
        options = {" + ".join(powers): column_of(product, errors)}
        if x.min() > 0 and x.max() > 20 * x.min() and product[0].name == term:
            options[f"log({term})"] = np.log(x / x[0])

    def deviance(term: str) -> float:
        q = errors.unexplained(options[term])
        left = 1 - added_t(errors, q)[1] if q.any() else 1
        # The square is the plainer reading, so a logarithm has to be clearly likelier.
        handicap = 3 if term.startswith("log(") else 0
        return errors.df * math.log(max(left, 1e-16)) + handicap

    best = min(options, key=deviance)
    return best, options[best]


def interactions(fit: Fit, predictors: list[Predictor]) -> Iterator[tuple[str, Floats]]:
    """For each pair of predictors, the product of the fitted values' trends in each."""
    fitted = fitted_pattern(fit, offset=False)
    trends = {p: standardise(trend(fitted, p.columns)) for p in predictors}
    for a, b in itertools.combinations(predictors, 2):
        yield interaction_term(a, b), trends[a] * trends[b]


def interaction_term(a: Predictor, b: Predictor) -> str:
    if a.term == b.term:  # two columns of a matrix
        return f"poly({a.term}, degree = 2, raw = TRUE) - {a.term}"
    return f"{a.term}:{b.term}"


def power_term(term: str, x: Floats, power: int, centre: bool = True) -> str:
    """A power of a term. Where an offset or the units would spoil it, of the scaled term."""
    size = np.abs(x).max()
    if centre and np.ptp(x) < size / 10:
        return f"I(scale({term})^{power})"
    return f"I({term}^{power})" if 1e-30 < size < 1e30 else f"I(({term}/{size:.0e})^{power})"

"""What is g = x^a y^b / B(a, b), with y = 1 - x, when a and b may be in the millions?

g is the density of the log odds log(x/y) of a beta variable. Its logarithm, taken as written,
is a small difference of huge terms. So we compare g with its peak, at x₀ = a/(a+b), y₀ = b/(a+b):

    log g = log peak - fall
    log peak = ½ log(a y₀ / 2π) + δ(a+b) - δ(a) - δ(b),   δ = the error of Stirling's formula
    fall = a (u - log(1+u)) + b (v - log(1+v)),           u = x/x₀ - 1,  v = y/y₀ - 1

Nothing large cancels now (Loader, 2000, "Fast and accurate computation of binomial
probabilities"). The point comes as F = (x/a)/(y/b) and excess = F - 1: see incomplete_beta.py.

>>> print(f"{np.exp(log_density(1.0, 0.0, 2.0, 2.0)):.12f}")  # (1/2)⁴ / B(2, 2) = 6/16
0.375000000000
"""

import math

import numpy as np

from purereg.numerics.elementwise import Reals, horner, piecewise, remembered

# The Bernoulli numbers B₂ₖ / (2k (2k-1)): the series of a·δ(a) in 1/a².
STIRLING = (1 / 12, -1 / 360, 1 / 1260, -1 / 1680, 1 / 1188, -691 / 360360, 1 / 156)
LARGE = 10  # from here on, that series gives every digit
ODD_RECIPROCALS = [1 / k for k in range(3, 35, 2)]


def log_density(F: Reals, excess: Reals, a: Reals, b: Reals) -> Reals:
    """log g."""
    return log_peak(a, b) - fall_from_peak(F, excess, a, b)


@remembered
def log_peak(a: Reals, b: Reals) -> Reals:
    """log g at its highest point, F = 1."""
    errors = stirling_error(a + b) - stirling_error(a) - stirling_error(b)
    return errors - 0.5 * np.log(2 * math.pi * (1 / a + 1 / b))


def fall_from_peak(F: Reals, excess: Reals, a: Reals, b: Reals) -> Reals:
    """How far log g at F lies below its peak."""
    x0, y0 = a / (a + b), b / (a + b)
    total = y0 + x0 * F  # x/x₀ = F/total and y/y₀ = 1/total
    shift = excess / total
    return a * log_gap(y0 * shift, F / total, a) + b * log_gap(-x0 * shift, 1 / total, b)


def log_gap(u: Reals, one_plus_u: Reals, multiplier: Reals) -> Reals:
    """u - log(1 + u), accurate enough to be multiplied by `multiplier`."""

    def by_series(u: Reals, _: Reals) -> Reals:
        w = u / (2 + u)  # log(1 + u) = 2 (w + w³/3 + w⁵/5 + ...), and u - 2w = uw
        square = w * w
        return w * (u - 2 * square * horner(ODD_RECIPROCALS, square))

    def directly(_: Reals, one_plus_u: Reals) -> Reals:
        return one_plus_u - 1 - np.log(one_plus_u)  # its rounding errors partly cancel here

    cancels = (u > -0.5) & (u < 1) & (multiplier > LARGE)
    return piecewise(cancels, by_series, directly, u, one_plus_u)


def stirling_error(a: Reals) -> Reals:
    """δ(a) = log Γ(a) - log(√(2π) a^(a-½) exp(-a))."""

    def by_series(a: Reals) -> Reals:
        return horner(STIRLING, 1 / (a * a)) / a

    def by_climbing(a: Reals) -> Reals:
        # Γ(a + 1) = a Γ(a) takes us up to where the series holds.
        top, product = a + LARGE, 1.0
        for k in range(1, LARGE):
            product *= top / (a + k)
        return by_series(top) + np.log(product * (top / a) ** (a + 0.5) * math.exp(-LARGE))

    return piecewise(a < LARGE, by_climbing, by_series, a)

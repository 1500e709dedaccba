"""What is the incomplete beta near its centre when both shapes are large?

There the distribution is nearly normal, and a change of variable makes it exactly so. In the
notation of density.py, let σ² = 1/a + 1/b and define η, with the sign of F - 1, by
fall = η²/2σ². Then

    I_x(a, b) = peak · ∫ exp(-η²/2σ²) f(η) dη,   up to the η of x,

where f = d log F / dη is smooth and close to 1. Expand f in powers of η and integrate by parts:
what is left is a normal tail area and a polynomial. The work does not grow with the shapes.

Temme (1982), "The uniform asymptotic expansion of a class of integrals related to cumulative
distribution functions", SIAM J. Math. Anal. 13.

>>> from purereg.solvers.beta.density import log_peak
>>> print(f"{np.exp(log_peak(1e9, 1e9)) * normal_expansion(1.0, 0.0, 1e9, 1e9):.12f}")
0.500000000000
"""

from operator import mul

import numpy as np

from purereg.numerics.elementwise import Reals, Truths, horner, plain
from purereg.numerics.normal import ROOT_TWO_PI, scaled_tail
from purereg.solvers.beta.density import fall_from_peak

NEAR_CENTRE = 0.6
TERMS = 16  # in the region below, each term is about a seventh of the one before


def normal_expansion(F: Reals, excess: Reals, a: Reals, b: Reals) -> Reals:
    """I_x(a, b) / g for x below the centre or just above it."""
    z = np.copysign(np.sqrt(2 * fall_from_peak(F, excess, a, b)), excess)  # η/σ
    variance = 1 / a + 1 / b
    sigma = np.sqrt(variance)
    f = slope_series(a / (a + b), b / (a + b))
    # By parts, the integral of η^k leaves the term -σ² η^(k-1), and (k-1) σ² times that of η^(k-2).
    for k in range(TERMS - 1, 1, -1):
        f[k - 2] = f[k - 2] + (k - 1) * variance * f[k]
    return f[0] * sigma * ROOT_TWO_PI * scaled_tail(-z) - variance * horner(f[1:], sigma * z)


def are_large(a: Reals, b: Reals) -> Truths:
    """Whether the expansion gives every digit, from F = NEAR_CENTRE to just above 1."""
    return (a > 100) & (b > 100)


def slope_series(x0: Reals, y0: Reals) -> list[Reals]:
    """The power series of f(η).

    f = η/m, where m = (x - x₀)/(x₀y₀). Differentiating the definition of η gives
    (m²)' = 2η (1 + (y₀ - x₀) m - x₀y₀ m²), which yields one more term of m² from those known.
    """
    skew, spread = plain(y0 - x0), plain(x0 * y0)
    square, m, f = [0.0, 1.0], [1.0], [1.0]  # the series of m²/η, m/η and η/m
    for k in range(1, TERMS):
        square.append(2 * (skew * m[-1] - spread * square[-2]) / (k + 2))
        m.append((square[-1] - sum(map(mul, m[1:], m[:0:-1]))) / 2)  # since m · m = m²
        f.append(-sum(map(mul, m[1:], f[::-1])))  # since f · m = η
    return f

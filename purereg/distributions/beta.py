"""The beta distribution, with density x^(a-1) (1-x)^(b-1) / B(a, b) from 0 to 1.

The work is done in solvers/incomplete_beta.py, on the scale F = (x/a)/((1-x)/b). A shape of 0 or
∞ is a limit, as in R: all the probability sits at a/(a+b), or half at each end if both are 0.

>>> print(f"{pbeta(0.75, 2, 2):.6f} {pbeta(0.75, np.inf, 2):.6f}")
0.843750 0.000000
"""

import numpy as np
from numpy.typing import ArrayLike

from purereg.distributions.arguments import evaluate, non_negative, probability, real, side
from purereg.errors import quiet
from purereg.numerics.elementwise import Kernel, Reals, choose, clip, piecewise
from purereg.solvers.beta.arguments import bounded, to_f_scale
from purereg.solvers.beta.density import log_density
from purereg.solvers.beta.quantile import log_quantile
from purereg.solvers.incomplete_beta import tail_area


@quiet
def dbeta(x: ArrayLike, shape1: ArrayLike, shape2: ArrayLike) -> Reals:
    """The beta density at x.

    >>> round(dbeta(0.5, 2, 2), 6)
    1.5
    """

    def kernel(x: Reals, a: Reals, b: Reals) -> Reals:
        F, excess = to_f_scale(x, a, b)
        log_g = log_density(F, excess, bounded(a), bounded(b))
        inside = choose((F > 0) & (excess < np.inf), np.exp(log_g - np.log(x * (1 - x))), 0.0)
        return choose(x == 0, density_at_edge(a, b), choose(x == 1, density_at_edge(b, a), inside))

    def limit(x: Reals, first: Reals, last: Reals) -> Reals:
        return choose((x == first) | (x == last), np.inf, 0.0)

    return evaluate_beta(kernel, limit, real("x", x), shape1, shape2)


@quiet
def pbeta(q: ArrayLike, shape1: ArrayLike, shape2: ArrayLike, *, lower_tail: bool = True) -> Reals:
    """P(X ≤ q) for a beta variable, or P(X > q) if lower_tail is False.

    >>> round(pbeta(0.2, 2, 5), 6)
    0.34464
    """
    side(lower_tail)

    def kernel(q: Reals, a: Reals, b: Reals) -> Reals:
        F, excess = to_f_scale(clip(q, 0.0, 1.0), a, b)
        return tail_area(F, excess, bounded(a), bounded(b), lower_tail=lower_tail)

    def limit(q: Reals, first: Reals, last: Reals) -> Reals:
        # R counts probability at 0 even when q is negative.
        below = choose(q >= first, 0.5, 0.0) + choose(q >= last, 0.5, 0.0)
        return below if lower_tail else 1 - below

    return evaluate_beta(kernel, limit, real("q", q), shape1, shape2)


@quiet
def qbeta(p: ArrayLike, shape1: ArrayLike, shape2: ArrayLike, *, lower_tail: bool = True) -> Reals:
    """The beta quantile with probability p below it, or above it if lower_tail is False.

    >>> round(qbeta(0.5, 2, 5), 6)
    0.26445
    """
    side(lower_tail)

    def kernel(p: Reals, a: Reals, b: Reals) -> Reals:
        odds = np.exp(log_quantile(p, bounded(a), bounded(b), lower_tail=lower_tail)) * (a / b)
        return choose(odds > 1, 1 - 1 / (1 + odds), odds / (1 + odds))

    def limit(p: Reals, first: Reals, last: Reals) -> Reals:
        below = p if lower_tail else 1 - p  # R ignores lower.tail when both shapes are 0
        inside = choose(below < 0.5, first, choose(below > 0.5, last, (first + last) / 2))
        return choose((p == 0) | (p == 1), below, inside)

    return evaluate_beta(kernel, limit, probability(p), shape1, shape2)


def evaluate_beta(
    kernel: Kernel, limit: Kernel, x: Reals, shape1: ArrayLike, shape2: ArrayLike
) -> Reals:
    """Apply kernel(x, a, b), or in a limit, limit(x, first, last) with half the mass at each."""

    def at_limit(x: Reals, a: Reals, b: Reals) -> Reals:
        point = choose(a == b, 0.5, choose(a > b, 1.0, 0.0))
        return limit(x, choose(a + b == 0, 0.0, point), choose(a + b == 0, 1.0, point))

    def either(x: Reals, a: Reals, b: Reals) -> Reals:
        return piecewise((a > 0) & (b > 0) & (a + b < np.inf), kernel, at_limit, x, a, b)

    return evaluate(either, x, non_negative("shape1", shape1), non_negative("shape2", shape2))


def density_at_edge(shape: Reals, value: Reals) -> Reals:
    """The limit at 0 of a density that behaves like value · x^(shape - 1)."""
    return choose(shape < 1, np.inf, choose(shape == 1, value, 0.0))

"""The F and chi-square distributions: how large may a ratio of variances be by chance?

F on df1 and df2 degrees of freedom is the very variable of solvers/incomplete_beta.py, with
shapes df1/2 and df2/2. With df2 = ∞ the lower variance is known exactly, and df1·F is chi-square.

Fisher (1924), "On a distribution yielding the error functions of several well known statistics".

>>> print(f"{pf(2, 3, np.inf):.6f} {pchisq(6, 3):.6f}")
0.888390 0.888390
"""

import numpy as np
from numpy.typing import ArrayLike

from purereg.distributions.arguments import (
    evaluate,
    non_negative,
    positive,
    probability,
    real,
    side,
)
from purereg.distributions.beta import density_at_edge
from purereg.errors import quiet
from purereg.numerics.elementwise import Reals, choose, clip
from purereg.solvers.beta.arguments import bounded
from purereg.solvers.beta.density import log_density
from purereg.solvers.beta.quantile import log_quantile
from purereg.solvers.incomplete_beta import tail_area


@quiet
def df(x: ArrayLike, df1: ArrayLike, df2: ArrayLike) -> Reals:
    """The density at x of the F distribution on df1 and df2 degrees of freedom.

    >>> round(df(1, 3, 10), 6)
    0.404123
    """

    def kernel(x: Reals, df1: Reals, df2: Reals) -> Reals:
        density = scaled_density(x, 1.0, df1, df2)
        return choose((x == 1) & (df1 == np.inf) & (df2 == np.inf), np.inf, density)

    return evaluate(kernel, real("x", x), positive("df1", df1), positive("df2", df2))


@quiet
def pf(q: ArrayLike, df1: ArrayLike, df2: ArrayLike, *, lower_tail: bool = True) -> Reals:
    """P(F ≤ q) on df1 and df2 degrees of freedom, or P(F > q) if lower_tail is False.

    >>> round(pf(4, 3, 10, lower_tail=False), 6)
    0.041348
    """
    side(lower_tail)

    def kernel(q: Reals, df1: Reals, df2: Reals) -> Reals:
        F = clip(q, 0.0, np.inf)
        return tail_area(F, F - 1, bounded(df1 / 2), bounded(df2 / 2), lower_tail=lower_tail)

    return evaluate(kernel, real("q", q), positive("df1", df1), positive("df2", df2))


@quiet
def qf(p: ArrayLike, df1: ArrayLike, df2: ArrayLike, *, lower_tail: bool = True) -> Reals:
    """The F quantile with probability p below it, or above it if lower_tail is False.

    >>> round(qf(0.95, 3, 10), 6)
    3.708265
    """
    side(lower_tail)

    def kernel(p: Reals, df1: Reals, df2: Reals) -> Reals:
        # R takes a df above 4e5 as infinite here, which can cost all but three digits.
        return np.exp(log_quantile(p, bounded(df1 / 2), bounded(df2 / 2), lower_tail=lower_tail))

    return evaluate(kernel, probability(p), positive("df1", df1), positive("df2", df2))


@quiet
def dchisq(x: ArrayLike, df: ArrayLike) -> Reals:
    """The chi-square density at x. With df = 0, all the probability is at 0.

    >>> round(dchisq(2, 3), 6)
    0.207554
    """

    def kernel(x: Reals, df: Reals) -> Reals:
        return scaled_density(x, df, df, np.inf)

    return evaluate(kernel, real("x", x), non_negative("df", df))


@quiet
def pchisq(q: ArrayLike, df: ArrayLike, *, lower_tail: bool = True) -> Reals:
    """P(X ≤ q) for a chi-square variable, or P(X > q) if lower_tail is False.

    >>> round(pchisq(3.84, 1, lower_tail=False), 6)
    0.050044
    """
    side(lower_tail)

    def kernel(q: Reals, df: Reals) -> Reals:
        F = choose(q <= 0, 0.0, choose(q == np.inf, q, q / df))
        excess = choose(abs(F - 1) < 0.5, (q - df) / df, F - 1)
        return tail_area(F, excess, bounded(df / 2), bounded(np.inf), lower_tail=lower_tail)

    return evaluate(kernel, real("q", q), non_negative("df", df))


@quiet
def qchisq(p: ArrayLike, df: ArrayLike, *, lower_tail: bool = True) -> Reals:
    """The chi-square quantile with probability p below it, or above it if lower_tail is False.

    >>> round(qchisq(0.95, 1), 6)
    3.841459
    """
    side(lower_tail)

    def kernel(p: Reals, df: Reals) -> Reals:
        s = log_quantile(p, bounded(df / 2), bounded(np.inf), lower_tail=lower_tail)
        return np.exp(s) * choose(abs(s) == np.inf, 1.0, df)

    return evaluate(kernel, probability(p), non_negative("df", df))


def scaled_density(x: Reals, mean: Reals, df1: Reals, df2: Reals) -> Reals:
    """The density of mean·F at x: that of log F, divided by x."""
    F, excess = x / mean, (x - mean) / mean
    log_g = log_density(F, excess, bounded(df1 / 2), bounded(df2 / 2))
    inside = choose((F > 0) & (excess < np.inf), np.exp(log_g - np.log(x)), 0.0)
    return choose(x == 0, density_at_edge(df1 / 2, 1 / mean), inside)

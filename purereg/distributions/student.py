"""Student's t distribution: how far may an estimate stray, in estimated standard errors?

T² is an F variable on 1 and df degrees of freedom, and T is symmetric. So each tail of T is half
the upper tail of that F, an incomplete beta with shapes ½ and df/2.

Student (1908), "The probable error of a mean", Biometrika 6.

>>> print(f"{2 * pt(-2, 10):.6f} {2 * pt(-2, np.inf):.6f}")
0.073388 0.045500
"""

import numpy as np
from numpy.typing import ArrayLike

from purereg.distributions.arguments import evaluate, positive, probability, real, side
from purereg.errors import quiet
from purereg.numerics.elementwise import Reals, anywhere, choose, clip
from purereg.solvers.beta.arguments import bounded
from purereg.solvers.beta.density import log_density
from purereg.solvers.beta.quantile import log_quantile
from purereg.solvers.incomplete_beta import tail_area

HALF = np.float64(0.5)  # numpy is slow to combine its own truth values with Python's
FAR = 1e100  # t² may overflow beyond this, but there the tail is exactly proportional to t^-df


@quiet
def dt(x: ArrayLike, df: ArrayLike) -> Reals:
    """The density at x of the t distribution on df degrees of freedom.

    >>> round(dt(0, 10), 6)
    0.389108
    """

    def kernel(x: Reals, df: Reals) -> Reals:
        b = bounded(df / 2)
        # The density of log T² over |t| is 0/0 at t = 0, but level to the last digit nearby.
        t = clip(abs(x), 1e-9 * np.sqrt(b / (1 + b)), FAR)
        density = np.exp(log_density(t * t, t * t - 1, 0.5, b)) / t
        return extrapolated(density, x, df + 1)

    return evaluate(kernel, real("x", x), positive("df", df))


@quiet
def pt(q: ArrayLike, df: ArrayLike, *, lower_tail: bool = True) -> Reals:
    """P(T ≤ q) on df degrees of freedom, or P(T > q) if lower_tail is False.

    >>> round(pt(2, 10), 6)
    0.963306
    """
    sign = side(lower_tail)

    def kernel(q: Reals, df: Reals) -> Reals:
        tail = both_tails(q, df) / 2
        return choose(sign * q > 0, 1 - tail, tail)

    return evaluate(kernel, real("q", q), positive("df", df))


@quiet
def qt(p: ArrayLike, df: ArrayLike, *, lower_tail: bool = True) -> Reals:
    """The t quantile with probability p below it, or above it if lower_tail is False.

    >>> round(qt(0.975, 10), 6)
    2.228139
    """
    sign = side(lower_tail)

    def kernel(p: Reals, df: Reals) -> Reals:
        both = 2 * np.minimum(p, 1 - p)
        t = np.exp(log_quantile(both, 0.5, bounded(df / 2), lower_tail=False) / 2)
        return choose(sign * (p - 0.5) < 0, -t, t)

    return evaluate(kernel, probability(p), positive("df", df))


def both_tails(q: Reals, df: Reals) -> Reals:
    """P(|T| > |q|), for arguments that are already checked."""
    t = clip(abs(q), 0.0, FAR)
    area = tail_area(t * t, t * t - 1, HALF, bounded(df / 2), lower_tail=False)
    return extrapolated(area, q, df)


def extrapolated(value: Reals, t: Reals, power: Reals) -> Reals:
    """The value as it is, or for t beyond FAR, the value at FAR carried out to t."""
    beyond = abs(t) > FAR
    return choose(beyond, value * (FAR / abs(t)) ** power, value) if anywhere(beyond) else value

"""The normal and Cauchy distributions: one symmetric shape each, shifted and stretched.

With z = (x - centre)/scale, the densities are exp(-z²/2)/√(2π) and 1/(π(1 + z²)), over the scale.
By symmetry, the upper tail at z is the lower tail at -z.

>>> print(f"{pnorm(-5):.3e} {pcauchy(-5):.3e}")
2.867e-07 6.283e-02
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
from purereg.errors import quiet
from purereg.numerics.elementwise import Reals, choose
from purereg.numerics.normal import ROOT_TWO_PI, normal_cdf, normal_quantile


@quiet
def dnorm(x: ArrayLike, mean: ArrayLike = 0.0, sd: ArrayLike = 1.0) -> Reals:
    """The normal density at x. With sd = 0, all the probability is at the mean.

    >>> round(dnorm(1, mean=1, sd=2), 6)
    0.199471
    """

    def kernel(x: Reals, mean: Reals, sd: Reals) -> Reals:
        z = (x - mean) / sd
        density = np.exp(-0.5 * z * z) / (ROOT_TWO_PI * sd)
        density = choose((abs(z) == np.inf) | (sd == np.inf), 0.0, density)
        return choose((x - mean == 0) & (sd == 0), np.inf, density)

    return evaluate(kernel, real("x", x), real("mean", mean), non_negative("sd", sd))


@quiet
def pnorm(
    q: ArrayLike, mean: ArrayLike = 0.0, sd: ArrayLike = 1.0, *, lower_tail: bool = True
) -> Reals:
    """P(X ≤ q) for a normal variable, or P(X > q) if lower_tail is False.

    >>> round(pnorm(1.96), 6)
    0.975002
    """
    sign = side(lower_tail)

    def kernel(q: Reals, mean: Reals, sd: Reals) -> Reals:
        gap = q - mean
        z = choose(abs(gap) == np.inf, gap, gap / sd)
        return normal_cdf(sign * choose((gap == 0) & (sd == 0), np.inf, z))

    return evaluate(kernel, real("q", q), real("mean", mean), non_negative("sd", sd))


@quiet
def qnorm(
    p: ArrayLike, mean: ArrayLike = 0.0, sd: ArrayLike = 1.0, *, lower_tail: bool = True
) -> Reals:
    """The normal quantile with probability p below it, or above it if lower_tail is False.

    >>> round(qnorm(0.975), 6)
    1.959964
    """
    sign = side(lower_tail)

    def kernel(p: Reals, mean: Reals, sd: Reals) -> Reals:
        z = sign * normal_quantile(p)
        return choose(abs(z) == np.inf, z, mean + sd * z)

    return evaluate(kernel, probability(p), real("mean", mean), non_negative("sd", sd))


@quiet
def dcauchy(x: ArrayLike, location: ArrayLike = 0.0, scale: ArrayLike = 1.0) -> Reals:
    """The Cauchy density at x.

    >>> round(dcauchy(0), 6)
    0.31831
    """

    def kernel(x: Reals, location: Reals, scale: Reals) -> Reals:
        z = (x - location) / scale
        return 1 / (np.pi * scale * (1 + z * z))

    return evaluate(kernel, real("x", x), real("location", location), positive("scale", scale))


@quiet
def pcauchy(
    q: ArrayLike, location: ArrayLike = 0.0, scale: ArrayLike = 1.0, *, lower_tail: bool = True
) -> Reals:
    """P(X ≤ q) for a Cauchy variable, or P(X > q) if lower_tail is False.

    >>> pcauchy(1)
    0.75
    """
    sign = side(lower_tail)

    def kernel(q: Reals, location: Reals, scale: Reals) -> Reals:
        # The angle is ½π + arctan(z), a sum that would cancel in the lower tail.
        return np.arctan2(1.0, sign * (location - q) / scale) / np.pi

    return evaluate(kernel, real("q", q), real("location", location), positive("scale", scale))


@quiet
def qcauchy(
    p: ArrayLike, location: ArrayLike = 0.0, scale: ArrayLike = 1.0, *, lower_tail: bool = True
) -> Reals:
    """The Cauchy quantile with probability p below it, or above it if lower_tail is False.

    >>> round(qcauchy(0.975), 6)
    12.706205
    """
    sign = side(lower_tail)

    def kernel(p: Reals, location: Reals, scale: Reals) -> Reals:
        # tan(π(p - ½)), but always from an angle below π/4, where the tangent is well conditioned.
        tail = abs(np.minimum(p, 1 - p))
        tangent = np.tan(np.pi * choose(tail < 0.25, tail, 0.5 - tail))
        z = choose(tail < 0.25, 1 / tangent, tangent) * choose(p < 0.5, -sign, sign)
        # R gives NaN for an infinite scale, though its qnorm gives ±∞ as we do.
        return choose(scale == 0, location, location + scale * z)

    scales = non_negative("scale", scale)
    return evaluate(kernel, probability(p), real("location", location), scales)

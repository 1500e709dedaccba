"""What share of a beta distribution lies below x? Every t, F and chi-square p-value asks this.

    I_x(a, b) = ∫ t^(a-1) (1-t)^(b-1) dt / B(a, b),   over t from 0 to x.

Write y = 1 - x, r = x/y for the odds, and g = x^a y^b / B(a, b). Integrating by parts again and
again gives a power series in r, and Gauss's continued fraction sums it, even where it diverges:

    I_x(a, b) = g · (1 + r)/a · 1 / (1 + c₁r / (1 + c₂r / (1 + c₃r / (1 + ...))))

    c₂ₘ₊₁ = (a + m)(m + 1 - b) / ((a + 2m)(a + 2m + 1))
    c₂ₘ   = m (a + b + m - 1) / ((a + 2m - 1)(a + 2m))

It converges quickly when x is below the mean. Above it, I_x(a, b) = 1 - I_y(b, a) lets us compute
the upper tail in the same way. So a tiny tail is always a product, never a difference, and
keeps its digits down to 1e-300.

We name the point by F = (x/a)/(y/b), which is the F statistic on 2a and 2b degrees of freedom:
x itself would round to 1 far out in the upper tail. With b = ∞, F is a gamma variable over its
mean, so this function is the incomplete gamma too. Large shapes squeeze the whole distribution
against F = 1, so the caller also passes excess = F - 1, as accurately as it knows it.

Two parts are worked out elsewhere: g (beta_density.py), and the centre of the distribution when
both shapes are large (nearly_normal.py). `choose` and `piecewise` are `if` for numbers and arrays
alike: the first picks between two values, and the second between two functions to call.

Abramowitz and Stegun (1964), section 26.5; DiDonato and Morris (1992), ACM TOMS 18.

>>> F = np.float64(3)  # x = 3/4 when a = b, and I_x(2, 2) = 3x² - 2x³
>>> print(f"{incomplete_beta(F, F - 1, 2.0, 2.0, lower_tail=True):.12f}")
0.843750000000
"""

import numpy as np

from purereg.arrays import EPS
from purereg.numerics.elementwise import Reals, Truths, anywhere, choose, clip, piecewise
from purereg.solvers.beta.density import fall_from_peak, log_peak
from purereg.solvers.beta.temme import is_nearly_normal, normal_expansion


def incomplete_beta(F: Reals, excess: Reals, a: Reals, b: Reals, *, lower_tail: bool) -> Reals:
    """I_x(a, b), or 1 - I_x(a, b), for F from 0 to ∞ and shapes that are `bounded`."""
    is_upper, log_g, ratio = outer_tail(F, excess, a, b)
    tail = choose(excess == np.inf, 0.0, clip(np.exp(log_g) * ratio, 0.0, 1.0))
    if lower_tail:
        return choose(is_upper, 1 - tail, tail)
    return choose(is_upper, tail, 1 - tail)


def outer_tail(F: Reals, excess: Reals, a: Reals, b: Reals) -> tuple[Truths, Reals, Reals]:
    """The tail that leads away from the centre: whether it is the upper, log g, and tail / g."""

    def lower(F: Reals, z: Reals, a: Reals, b: Reals) -> Reals:
        # Near the centre, the fraction would need ever more terms as both shapes grow.
        return piecewise(is_nearly_normal(F, a, b), normal_expansion, fraction, F, z, a, b)

    def upper(F: Reals, z: Reals, a: Reals, b: Reals) -> Reals:
        return lower(1 / F, -z, b, a)  # exchanging x and y inverts F, and leaves g as it is

    fall = fall_from_peak(F, excess, a, b)
    z = np.copysign(np.sqrt(2 * fall), excess)  # where a normal density has fallen as far
    # This says r > (a + 2)/(b + 2). There, neither side needs many terms and neither tail is tiny.
    is_upper = excess + 2 * F / b > 2 / a
    return is_upper, log_peak(a, b) - fall, piecewise(is_upper, upper, lower, F, z, a, b)


def fraction(F: Reals, _z: Reals, a: Reals, b: Reals) -> Reals:
    """I_x(a, b) / g by the continued fraction, evaluated from its far end back to the start.

    It takes z only because `normal_expansion`, which may be called in its place, needs it.
    """
    r = F * (a / b)
    # Dividing every other level by r leaves 1 + c₁/(1/r + c₂/(1 + c₃/(1/r + ...))).
    inverse, value = 1 / r, 1.0
    for odd, even in reversed(coefficients(r, a, b)):
        value = 1 + odd / (inverse + even / value)
    return (1 + r) / (a * value)


def coefficients(r: Reals, a: Reals, b: Reals) -> list[tuple[Reals, Reals]]:
    """The pairs (c₁, c₂), (c₃, c₄), ..., until another would no longer change the fraction.

    Cut off after k terms, the fraction has the denominator Bₖ = Bₖ₋₁ + cₖr Bₖ₋₂, and differs
    from the cut before by c₁r · c₂r ··· cₖr / (Bₖ Bₖ₋₁).
    """
    if isinstance(a, float) and isinstance(b, float):
        # The largest odds converge last. Python's floats are three times as quick as numpy's.
        r, a, b = float(r if isinstance(r, float) else r.max()), float(a), float(b)
    pairs, m = [], 0
    B_odd = B_even = product = 1.0
    # Go on while that difference exceeds ε. The test is dear, so odd values of m skip it.
    while m % 2 == 1 or anywhere(abs(product / EPS) > abs(B_odd * B_even)):
        top, middle = a + m, a + (2 * m + 1)
        odd = top * (m + 1 - b) / ((top + m) * middle)  # c₂ₘ₊₁
        even = (m + 1) * (top + b) / (middle * (middle + 1))  # c₂ₘ₊₂
        pairs.append((odd, even))
        odd, even, m = odd * r, even * r, m + 1
        B_odd = B_even + odd * B_odd
        B_even = B_odd + even * B_even
        product *= odd * even
    return pairs


def bounded(shape: Reals) -> Reals:
    """A shape whose products and ratios cannot overflow. In doubles, 1e60 acts just as ∞ does."""
    return clip(shape, 1e-240, 1e60)

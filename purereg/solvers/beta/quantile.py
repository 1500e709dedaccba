"""Which point has a given tail area? This inverts incomplete_beta.py.

We solve log P(s) = log p for s = log F, where P is the smaller tail. On these scales the problem
is kind. The density g of s is log-concave, so log P is concave, and Newton's method converges from
any start. Far out, log P is a straight line. And the derivatives come free with P:

    (log P)' = g/P = k,    (log P)'' = k (λ - k),    λ = (log g)' = (1 - F) / (1/a + F/b)

With the second, Halley's method triples the number of correct digits at each step.

Bagnoli and Bergstrom (2005), "Log-concave probability and its applications", Econ. Theory 26.

>>> print(f"{np.exp(log_quantile(np.float64(0.84375), 2.0, 2.0, lower_tail=True)):.12f}")
3.000000000000
"""

import numpy as np

from purereg.numerics.elementwise import Reals, anywhere, choose, clip, piecewise
from purereg.numerics.normal import normal_quantile
from purereg.solvers.beta.density import log_peak
from purereg.solvers.incomplete_beta import outer_tail

CLOSE = 3e-5  # a step from this near the root leaves an error of about its cube
MOST_STEPS = 40  # two or three are usual
FAR = 650  # beyond |s| = 650, where F may overflow, the tails are exact powers of F


def log_quantile(p: Reals, a: Reals, b: Reals, *, lower_tail: bool) -> Reals:
    """The log F whose lower (or upper) tail area is p, for shapes that are `bounded`."""
    if not lower_tail:
        return -log_quantile(p, b, a, lower_tail=True)  # 1/F has the shapes exchanged
    return piecewise(p > 0.5, lambda p, a, b: -solve(1 - p, b, a), solve, p, a, b)


def solve(p: Reals, a: Reals, b: Reals) -> Reals:
    """The s with P(s) = p ≤ ½."""
    # g lies below two exponentials in s, which it approaches far out. Their tails bracket the root.
    log_p, peak = np.log(p), log_peak(a, b)
    low = (log_p + np.log(a) - peak) / a - (1 + b / a) * np.log1p(a / b)
    high = (peak - np.log(b) - np.log1p(-p)) / b + (1 + a / b) * np.log1p(b / a)

    def search(p: Reals, low: Reals, high: Reals, a: Reals, b: Reals) -> Reals:
        return refine(clip(first_guess(p, a, b), low, high), np.log(p), low, high, a, b, MOST_STEPS)

    def bound(p: Reals, low: Reals, high: Reals, *_: Reals) -> Reals:
        return choose(low < -FAR, low, high)

    return piecewise((low < -FAR) | (high > FAR), bound, search, p, low, high, a, b)


def first_guess(p: Reals, a: Reals, b: Reals) -> Reals:
    """F is a ratio of two gamma variables, whose cube roots are nearly normal (Wilson-Hilferty)."""
    z = normal_quantile(p) / (3 * np.sqrt(1 / a + 1 / b))
    top, bottom = clip((z - 1 / 9) / a, -1.0, np.inf), clip((-z - 1 / 9) / b, -1.0, np.inf)
    guess = 3 * (np.log1p(top) - np.log1p(bottom))
    return choose(guess == guess, guess, 0.0)  # only NaN differs from itself


def refine(s: Reals, log_p: Reals, low: Reals, high: Reals, a: Reals, b: Reals, left: int) -> Reals:
    """Take one of the `left` steps, and go on with the values that have not yet settled."""
    gap, step = halley_step(s, log_p, a, b)
    unsettled = (abs(gap) > CLOSE) | (abs(step) > CLOSE)
    if left == 1 or not anywhere(unsettled):
        return s + step
    s = clip(s + step, low, high)
    return piecewise(unsettled, refine, lambda s, *_: s, s, log_p, low, high, a, b, left - 1)


def halley_step(s: Reals, log_p: Reals, a: Reals, b: Reals) -> tuple[Reals, Reals]:
    """How far log P(s) is from log p, and the change in s that should close the gap."""
    F, excess = np.exp(s), np.expm1(s)
    is_upper, log_g, ratio = outer_tail(F, excess, a, b)
    log_outer = log_g + np.log(ratio)
    gap = log_p - choose(is_upper, np.log1p(-np.exp(log_outer)), log_outer)
    slope = choose(is_upper, np.exp(log_g + gap - log_p), 1 / ratio)
    newton = gap / slope
    correction = newton * (-excess / (1 / a + F / b) - slope) / 2
    return gap, newton / clip(1 + correction, 0.5, np.inf)  # far from the root it may mislead

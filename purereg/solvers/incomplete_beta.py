"""What share of a beta distribution lies below x? Every t, F and chi-square p-value asks this.

    I_x(a, b) = ∫ t^(a-1) (1-t)^(b-1) dt / B(a, b),   over t from 0 to x.

Write y = 1 - x, r = x/y for the odds, and g = x^a y^b / B(a, b). Integrating by parts again and
again gives a power series in r, and Gauss's continued fraction sums it, even where it diverges:

    I_x(a, b) = g · (1 + r)/a · 1 / (1 + c₁r / (1 + c₂r / (1 + c₃r / (1 + ...))))

    c₂ₘ₊₁ = (a + m)(m + 1 - b) / ((a + 2m)(a + 2m + 1))
    c₂ₘ₊₂ = (m + 1)(a + b + m) / ((a + 2m + 1)(a + 2m + 2))

Cut off after k terms, the fraction is called its k-th convergent, and we work it out from the far
end back to the start. How many terms are enough? The denominators of the convergents obey Wallis's
recurrence, Bₖ = Bₖ₋₁ + cₖr Bₖ₋₂ from B₋₁ = B₀ = 1, and convergent k differs from the one before by

    c₁r · c₂r ··· cₖr / (Bₖ Bₖ₋₁).

Lentz's method would run that recurrence at each x. We run it once, at the x that converges last, to
count the terms; each x then costs only one division a term.

The convergents settle quickly up to the switch point r = (a + 2)/(b + 2), near the distribution's
centre. Beyond it, I_x(a, b) = 1 - I_y(b, a) lets us compute the upper tail in the same way. So
unless a shape is far below 1, a tiny tail is a product, not a difference, and keeps its digits down
to 1e-300. Chi-square's incomplete gamma function is the limit b → ∞.

Abramowitz and Stegun (1964), sections 3.10 and 26.5. DiDonato and Morris (1992), ACM TOMS 18, 360.

>>> round(incomplete_beta(0.75, 2, 2), 12)  # I_x(2, 2) = 3x² - 2x³
0.84375

The route is incomplete_beta → tail_area → outer_tail, which picks the side → lower_over_g, which
evaluates the fraction. `Reals` are numbers or arrays, and a few helpers let one code serve both:
`choose` and `piecewise` are `if`, between two values and between two functions; `blockwise`
broadcasts; and `plain` and `remembered` only save time on numbers.
"""

import numpy as np
from numpy.typing import ArrayLike

from purereg.arrays import EPS
from purereg.errors import quiet
from purereg.numerics.elementwise import (
    Reals,
    Truths,
    anywhere,
    blockwise,
    choose,
    clip,
    piecewise,
    plain,
    remembered,
)
from purereg.solvers.beta.arguments import bounded, checked, to_f_scale
from purereg.solvers.beta.density import log_density
from purereg.solvers.beta.temme import NEAR_CENTRE, are_large, normal_expansion


def coefficients(m: int, a: Reals, b: Reals) -> tuple[Reals, Reals]:
    """c₂ₘ₊₁ and c₂ₘ₊₂."""
    middle = a + (2 * m + 1)
    odd = (a + m) * (m + 1 - b) / ((a + 2 * m) * middle)
    even = (m + 1) * (a + m + b) / (middle * (middle + 1))
    return odd, even


def convergent(r: Reals, pairs: list[tuple[Reals, Reals]]) -> Reals:
    """1 / (1 + c₁r / (1 + c₂r / ...)), cut off after these pairs of coefficients."""
    # Dividing every other level by r leaves 1 + c₁/(1/r + c₂/(1 + c₃/(1/r + ...))).
    inverse_r, value = plain(1 / r), 1.0
    for odd, even in reversed(pairs):
        value = 1 + odd / (inverse_r + even / value)
    return 1 / value


@remembered
def enough_coefficients(a: Reals, b: Reals) -> list[tuple[Reals, Reals]]:
    """The pairs (c₁, c₂), (c₃, c₄), ..., until the convergents differ only by rounding."""
    # The largest odds converge last. We use the fraction up to the switch point, or if both
    # shapes are large, up to where another method takes over (see `lower_over_g`).
    r = choose(are_large(a, b), NEAR_CENTRE * a / b, (a + 2) / (b + 2))
    r, a, b = plain(r), plain(a), plain(b)
    pairs: list[tuple[Reals, Reals]] = []
    B_odd = B_even = product = 1.0
    while anywhere(abs(product) > EPS * abs(B_odd * B_even)):
        odd, even = coefficients(len(pairs), a, b)
        pairs.append((odd, even))
        B_odd = B_even + odd * r * B_odd
        B_even = B_odd + even * r * B_even
        product *= odd * r * (even * r)
    return pairs


@quiet
def incomplete_beta(x: ArrayLike, a: ArrayLike, b: ArrayLike) -> Reals:
    """I_x(a, b), for x from 0 to 1 and positive shapes. The three broadcast."""

    def lower_area(x: Reals, a: Reals, b: Reals) -> Reals:
        F, excess = to_f_scale(x, a, b)  # see below
        a, b = bounded(a), bounded(b)  # within 1e-240 and 1e60, so that nothing overflows
        return tail_area(F, excess, a, b, lower_tail=True)

    return blockwise(lower_area, *checked(x, a, b))


# Far out in the upper tail x would round to 1, so from here on we name the point by
# F = (x/a) / (y/b), the F statistic on 2a and 2b degrees of freedom. The centre is F = 1. Large
# shapes squeeze the whole distribution against it, so `excess` holds F - 1 with all its digits.


def tail_area(F: Reals, excess: Reals, a: Reals, b: Reals, *, lower_tail: bool) -> Reals:
    """I_x(a, b) or 1 - I_x(a, b): the outer tail if that is the one wanted, or else the rest."""
    is_upper, log_g, tail_over_g = outer_tail(F, excess, a, b)
    tail = choose(excess == np.inf, 0.0, clip(np.exp(log_g) * tail_over_g, 0.0, 1.0))
    return choose(is_upper, 1 - tail, tail) if lower_tail else choose(is_upper, tail, 1 - tail)


def outer_tail(F: Reals, excess: Reals, a: Reals, b: Reals) -> tuple[Truths, Reals, Reals]:
    """The tail that leads away from the centre: whether it is the upper, log g, and tail / g."""
    # This says that r is past the switch point. There, both sides settle, and neither tail is tiny.
    is_upper = excess + 2 * F / b > 2 / a
    tail_over_g = piecewise(is_upper, upper_over_g, lower_over_g, F, excess, a, b)
    log_g = log_density(F, excess, a, b)  # g is the density of log F
    return is_upper, log_g, tail_over_g


def upper_over_g(F: Reals, excess: Reals, a: Reals, b: Reals) -> Reals:
    """I_y(b, a) / g. Exchanging x with y and a with b inverts F, and leaves g as it is."""
    return lower_over_g(1 / F, -excess / F, b, a)


def lower_over_g(F: Reals, excess: Reals, a: Reals, b: Reals) -> Reals:
    """I_x(a, b) / g, for x below the switch point."""

    def by_fraction(F: Reals, _excess: Reals, a: Reals, b: Reals) -> Reals:
        r = F * (a / b)
        return (1 + r) / a * convergent(r, enough_coefficients(a, b))

    # Near the centre the fraction needs ever more terms as both shapes grow. But the distribution
    # is then nearly normal, and Temme's expansion about the normal takes over.
    nearly_normal = are_large(a, b) & (F > NEAR_CENTRE)
    return piecewise(nearly_normal, normal_expansion, by_fraction, F, excess, a, b)

"""How do we win back the digits that cancellation takes from a least-squares solution?

At the exact solution the residual r = y - Xb is orthogonal to X. Whatever is left of Xᵀr
measures the error, and the R that we already have turns it into a correction:

    b ← b + R⁻¹R⁻ᵀ Xᵀ(y - Xb)

Both products cancel heavily, so they need more than double precision. We get it from doubles
alone: cut each number into slices so short that sums of their products are exact.

Björck (1967), BIT 7, 257. Ozaki, Ogita, Oishi and Rump (2012), Numer. Algorithms 59, 95.

>>> high, low = accurate_sum(product_terms(np.array([[1e9 + 1, -1e9]]), np.array([1e9 - 1, 1e9])))
>>> high
array([-1.])
"""

import math

import numpy as np

from purereg.arrays import Floats
from purereg.numerics.scaling import scale_rows
from purereg.numerics.triangular import invert
from purereg.solvers.linear.centring import centred_product
from purereg.solvers.linear.rescaling import Rescaled
from purereg.solvers.qr import factor_of_blocks

BLOCK_ROWS = 4096  # short sums leave 20 bits for each slice

# Cancellation up to these factors leaves about 13 correct digits on NIST's sets; beyond them we
# refine. Among the columns less is harmless, because it multiplies the residual's error as well.
HARMLESS_IN_COLUMNS, HARMLESS_IN_RESIDUAL = 64, 512
HARMLESS_IN_INVERSE = 256  # refining that costs six fits, and a factor of 10,000 levels reaches 200
SEVERE_IN_COLUMNS = 1e5  # beyond this, one step is not enough


def refine(
    data: Rescaled, b: Floats, inverse: Floats, lengths: Floats
) -> tuple[Floats, Floats, Floats]:
    """b, R⁻¹ and the residuals, refined only where that pays.

    Cancellation is the size of the terms of xⱼ - Σ bₖxₖ, or of y - Xb, over what is left of them.
    `lengths` are those of the columns of [X y].
    """
    residuals = (data.y - data.centre[-1]) / data.scale[-1]
    residuals -= centred_product(data.X, data.centre[:-1], b / data.scale[:-1])
    in_columns = math.sqrt(max((lengths[:-1] ** 2 @ inverse**2).tolist(), default=0.0))
    terms = math.hypot(lengths[-1], *(b * lengths[:-1]).tolist())

    if in_columns > HARMLESS_IN_INVERSE and len(residuals) > inverse.shape[1]:
        inverse = refine_inverse(data, inverse)
    if in_columns > HARMLESS_IN_COLUMNS or terms > HARMLESS_IN_RESIDUAL * data.length(residuals):
        # Each step multiplies the error by about ε times the cancellation in the columns.
        for _ in range(1 if in_columns < SEVERE_IN_COLUMNS else 3):
            b, residuals = refine_solution(data, inverse, b)
    return b, inverse, residuals


def refine_solution(data: Rescaled, inverse: Floats, b: Floats) -> tuple[Floats, Floats]:
    """One correction of b, and the residuals that go with it. `inverse` is R⁻¹."""
    residuals, gradient_terms = [], []
    for block, weights in data.blocks(BLOCK_ROWS):
        high, low = accurate_sum(product_terms(block, np.append(-b, 1.0)))
        residuals.append(high)
        if weights is not None:  # this rounding is no worse than that of the weights themselves
            high, low = high * weights, low * weights
        gradient_terms += [*product_terms(high, block), low @ block]
    gradient, _ = accurate_sum(gradient_terms)
    correction = inverse @ (gradient[:-1] @ inverse)
    change = centred_product(data.X, data.centre[:-1], correction / data.scale[:-1])
    return b + correction, np.concatenate(residuals) - change


def refine_inverse(data: Rescaled, inverse: Floats) -> Floats:
    """A better R⁻¹, for the standard errors.

    X R⁻¹ should be orthonormal. Computed accurately it very nearly is, so its own QR suffers
    no cancellation and finds what is missing.
    """
    R = factor_of_blocks(
        scale_rows(accurate_sum(product_terms(block[:, :-1], inverse))[0], weights)
        for block, weights in data.blocks(BLOCK_ROWS)
    )
    return inverse @ invert(R * np.sign(R.diagonal())[:, None])


def product_terms(A: Floats, B: Floats) -> list[Floats]:
    """Four terms whose sum is A @ B to about 90 bits. The first three have no rounding error."""
    # A product of two slices has twice their bits, and a sum of n products log₂ n more.
    bits = (52 - math.ceil(math.log2(len(B)))) // 2
    A1, A2, A3 = slices(A, np.abs(A).max(), bits)
    B1, B2, B3 = slices(B, np.abs(B).max(axis=0), bits)
    return [A1 @ B1, A1 @ B2, A2 @ B1, A1 @ B3 + A2 @ (B - B1) + A3 @ B]


def slices(A: Floats, largest: Floats, bits: int) -> tuple[Floats, Floats, Floats]:
    """A's leading bits, its next bits and the rest, counted from its largest entry."""
    # Adding a huge number rounds the low bits away; subtracting it again is exact.
    huge = np.ldexp(1.5, np.frexp(largest)[1] + 52 - bits)
    first = A + huge
    first -= huge
    rest = A - first
    second = rest + huge / 2**bits
    second -= huge / 2**bits
    rest -= second
    return first, second, rest


def accurate_sum(terms: list[Floats]) -> tuple[Floats, Floats]:
    """The sum, rounded to doubles, and what the rounding lost."""
    high, low = terms[0], np.zeros_like(terms[0])
    for term in terms[1:]:
        high, error = two_sum(high, term)
        low += error
    return two_sum(high, low)


def two_sum(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Knuth's identity: a + b is exactly the rounded sum plus the returned error."""
    total = a + b
    share = total - a
    return total, (a - (total - share)) + (b - share)

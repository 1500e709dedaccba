"""How do we hand a point and two shapes to the incomplete beta without losing a digit?

The point goes as F = (x/a) / ((1 - x)/b), and as F - 1, which cancels near the centre and so needs
more than double precision. An infinite shape goes as a huge one.

>>> [float(value) for value in to_f_scale(0.75, 2.0, 2.0)]
[3.0, 2.0]
"""

import numpy as np
from numpy.typing import ArrayLike

from purereg.errors import PureregError
from purereg.numerics.elementwise import Reals, choose, clip
from purereg.solvers.inputs import as_floats
from purereg.solvers.linear.refinement import two_sum


def checked(x: ArrayLike, a: ArrayLike, b: ArrayLike) -> list[Reals]:
    """The arguments of I_x(a, b) as numbers or arrays, if they are in range."""
    given = {"x": as_floats(x, "x"), "a": as_floats(a, "a"), "b": as_floats(b, "b")}
    for name, values in given.items():
        valid = (values >= 0) & (values <= 1) if name == "x" else (values > 0) & (values < np.inf)
        if not valid.all():
            rule = "from 0 to 1" if name == "x" else "positive and finite"
            raise PureregError(f"{name} must be {rule}, not {values[~valid][0]}")
    return [values[()] for values in given.values()]


def bounded(shape: Reals) -> Reals:
    """A shape whose products and ratios cannot overflow. In doubles, 1e60 acts just as ∞ does."""
    return clip(shape, 1e-240, 1e60)


def to_f_scale(x: Reals, a: Reals, b: Reals) -> tuple[Reals, Reals]:
    """F and F - 1 = ((a + b) x - a) / (a (1 - x)).

    That difference cancels near the mean, so we keep what its sum and product lose to rounding.
    """
    total, lost = two_sum(a, b)
    (t1, t2), (x1, x2) = halves(total), halves(x)
    difference, rest = two_sum(t1 * x1 - a, t1 * x2 + t2 * x1)
    excess = (difference + (rest + t2 * x2 + lost * x)) / (a * (1 - x))
    return choose(excess > -0.5, 1 + excess, x / (1 - x) * (b / a)), excess


def halves(x: Reals) -> tuple[Reals, Reals]:
    """x as the sum of two numbers of 26 bits, whose products are exact (Dekker, 1971)."""
    small = x * 2.0**-28  # so that the next line cannot overflow
    spread = small * (2.0**27 + 1)
    high = (spread - (spread - small)) * 2.0**28
    return high, x - high

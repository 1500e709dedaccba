"""Where is a function of one variable least, or zero, when all we can do is evaluate it?

Brent's idea is the same for both. Keep a bracket that must hold the answer. Propose the point
that a curve through the last three values suggests, which converges fast near the answer.
Accept it only while the steps keep halving; otherwise take a safe step (golden section for a
minimum, bisection for a root), so that the worst case is still bounded.

Brent (1973), Algorithms for Minimization without Derivatives, chapters 4 and 5.

>>> bracket = np.array([2.0, 3.0, 4.0])
>>> minimise(np.cos, bracket, np.cos(bracket))[0].round(6)
np.float64(3.141593)
>>> round(find_root(math.cos, 1.0, 2.0), 9)
1.570796327
"""

import math
from collections.abc import Callable

import numpy as np

from purereg.arrays import Floats
from purereg.errors import quiet

GOLDEN_SECTION = (3 - math.sqrt(5)) / 2
MAX_STEPS = 200  # golden section alone would shrink a bracket by 1e-41


@quiet
def minimise(
    f: Callable[[Floats], Floats], points: Floats, values: Floats, tol: float = 1e-7
) -> tuple[Floats, Floats]:
    """A local minimum within each bracket, and f there.

    Along their first axis, `points` holds a bracket's lower end, a point inside and its upper
    end, and `values` holds f at those. f takes one point for each bracket.
    """
    # The three best points so far, best first, each as the pair (x, f(x)).
    second, best, third = np.stack([points, values], axis=1)
    low, high = points[0], points[2]
    step = earlier_step = high - low

    for _ in range(MAX_STEPS):
        x = best[0]
        wider_side = np.where(high - x > x - low, high - x, low - x)
        active = np.abs(wider_side) > 2 * tol
        if not active.any():
            break
        jump = step_to_vertex(second - best, third - best)
        inside = (low + tol < x + jump) & (x + jump < high - tol)
        trusted = (np.abs(jump) < np.abs(earlier_step) / 2) & inside
        earlier_step = np.where(trusted, step, wider_side)
        step = np.where(trusted, jump, GOLDEN_SECTION * wider_side)
        # Once the parabola has settled, all that remains is to close the bracket.
        step = np.where(np.abs(jump) < tol, np.copysign(tol, wider_side), step)

        u = np.where(active, x + step, x)  # a finished member stands still
        trial = np.array([u, f(u)])
        wins = trial[1] < best[1]
        loser, winner = np.where(wins, x, u), np.where(wins, u, x)
        low, high = np.where(loser < winner, loser, low), np.where(loser > winner, loser, high)

        # Rank the trial among the three. A point that only repeats a better one gives way to it.
        is_second = wins | (trial[1] <= second[1]) | (second[0] == x)
        is_third = (trial[1] <= third[1]) | (third[0] == x) | (third[0] == second[0])
        third = np.where(is_second, second, np.where(is_third, trial, third))
        second = np.where(wins, best, np.where(is_second, trial, second))
        best = np.where(wins, trial, best)
    return best[0], best[1]


def step_to_vertex(a: Floats, b: Floats) -> Floats:
    """The vertex of the parabola through the origin and the points a and b; NaN if none."""
    p, q = a[0] * b[1], b[0] * a[1]
    return (a[0] * p - b[0] * q) / (2 * (p - q))


def find_root(f: Callable[[float], float], a: float, b: float, tol: float = 1e-10) -> float:
    """A root between a and b, where f must have opposite signs."""
    fa, fb = f(a), f(b)
    c, fc = a, fa  # the point before b
    step = earlier_step = b - a
    for _ in range(MAX_STEPS):
        if abs(fa) < abs(fb):  # keep b the better end of the bracket
            a, fa, b, fb, c, fc = b, fb, a, fa, b, fb
        if fb == 0 or abs(a - b) <= 2 * tol:
            break
        # Interpolate x as a function of f, by a line or a parabola, and read it off at f = 0.
        slope = (a - b) / (fa - fb)
        bend = 0.0 if fc in (fa, fb) else ((c - a) / (fc - fa) - slope) / (fc - fb)
        jump = fb * (fa * bend - slope)
        # Trust it only within the three quarters of the bracket that lie nearest to b.
        if 0 < jump / (a - b) < 0.75 and abs(jump) < abs(earlier_step) / 2:
            earlier_step, step = step, jump
        else:
            earlier_step = step = (a - b) / 2
        c, fc = b, fb
        b += math.copysign(max(abs(step), tol), step)
        fb = f(b)
        if (fb > 0) == (fa > 0):
            a, fa = c, fc
    return b

"""Where is a smooth function of several variables highest, when all we can do is evaluate it?

Near x, f is about a quadratic with the gradient g and the curvature H = -f'', both of which come
from finite differences. Newton's method steps to the quadratic's top, x + H⁻¹g. Far from a peak
the quadratic may have no top, or a distant one, so the step is damped to (H + λI)⁻¹g, with the
least λ that keeps it within a trusted radius. The radius shrinks whenever a step fails to climb.
A variable that presses against one of its bounds stays there while the others move. With many
variables H costs too much to measure, so it is learnt from how g changes along the way (BFGS).

f takes many points at once, as the rows of an array, and gives NaN where it is not defined.

Nocedal and Wright (2006), Numerical Optimization, chapters 4, 6 and 8.

>>> f = lambda x: np.sin(x[:, 0]) - (x[:, 1] - x[:, 0]) ** 2
>>> maximise(f, np.zeros(2), np.array([[-3, -3], [3, 3]])).x.round(6)
array([1.570796, 1.570796])
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeAlias

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.errors import quiet
from purereg.numerics.cholesky import inverse_cholesky
from purereg.progress import with_progress

Function: TypeAlias = Callable[[Floats], Floats]

# These suit variables on whose scale a change of 1 is large, such as logarithms.
SPACING = 2.5e-4  # of the differences: the gradient's error is about its square
FIRST_RADIUS = 2.0
SETTLED = 2.5e-4  # a step this short leaves an error of about its square
MAX_STEPS = 100
FEW = 7  # variables; with more, on VarIdent, BFGS needed fewer values of f than Newton did


@dataclass(frozen=True, eq=False)
class Maximum:
    """Where a search ended, and f and its derivatives there."""

    x: Floats
    value: float
    gradient: Floats
    curvature: Floats
    converged: bool


@quiet
def maximise(
    f: Function,
    start: Floats,
    bounds: Floats,
    tolerance: float = 1e-9,
    stride: float = np.inf,
    steps: int = MAX_STEPS,
) -> Maximum:
    """Go from `start` to a local maximum, until a step would gain less than `tolerance`.

    The two rows of `bounds` hold each variable's least and greatest value. It takes no more than
    so many `steps`, none longer than `stride`.
    """
    low, high = bounds
    x, radius, last = start.clip(low, high), FIRST_RADIUS, np.zeros(len(start))
    few, speed = len(x) <= FEW, 1.0
    value, g, H = derivatives(f, x, cross=few)
    for _ in with_progress(range(steps), "searching"):
        free = ((x > low) | (g > 0)) & ((x < high) | (g < 0)) & np.isfinite(H.diagonal())
        step = np.zeros(len(x))
        if g[free].any():
            step[free] = damped_step(g[free], H[free][:, free], min(radius, stride))
        length, gain = np.abs(step).max(initial=0), float(g[free] @ step[free]) / 2
        if (few and length < SETTLED) or (gain < tolerance and length < 0.02):
            return Maximum((x + step).clip(low, high), value + gain, g, H, True)
        if not gain > tolerance:
            return Maximum(x, value, g, H, True)
        # Where f levels off like -exp(-x), every step is the same, for ever. There we speed up.
        creeping = (np.abs(step) > 0.3) & (np.abs(step - last) < 0.2 * np.abs(step))
        speed = 2 * speed if creeping.any() else 1.0
        trial = (x + np.where(creeping, speed * step, step)).clip(low, high)
        new_value, new_g, new_H = derivatives(f, trial, cross=few)
        if new_value > value:
            H = new_H if few else secant_update(H, new_H.diagonal(), trial - x, g - new_g)
            x, value, g, last, radius = trial, new_value, new_g, step, max(radius, 2 * length)
        else:
            last, radius = 0 * last, radius if creeping.any() else length / 4
    return Maximum(x, value, g, H, False)


def maximise_holding(
    f: Function, start: Floats, bounds: Floats, j: int, held: float, tolerance: float
) -> Maximum:
    """The maximum over the other variables, with x[j] held at a value."""
    others = np.arange(len(start)) != j

    def with_held(points: Floats) -> Floats:
        full = np.full((*points.shape[:-1], len(start)), held)
        full[..., others] = points
        return full

    best = maximise(lambda x: f(with_held(x)), start[others], bounds[:, others], tolerance)
    return replace(best, x=with_held(best.x))


def damped_step(g: Floats, H: Floats, radius: float) -> Floats:
    """(H + λI)⁻¹g for the first λ of a rising ladder that gives a step up, within the radius."""
    L = inverse_cholesky(H)
    step = L @ g @ L
    if np.abs(step).max() <= radius:  # NaN, for an H with no top, fails this too
        return step
    H = np.where(np.isfinite(H), H, 0)
    enough = np.abs(H).sum() + np.abs(g).sum() / radius
    ladder = enough * 2.0 ** np.arange(-40, 2)
    L = inverse_cholesky(H + ladder[:, None, None] * np.eye(len(g)))
    steps = (L.mT @ (L @ g[:, None]))[..., 0]
    return steps[(np.abs(steps).max(axis=1) <= radius).argmax()]


def derivatives(
    f: Function, x: Floats, h: float = SPACING, *, cross: bool = True
) -> tuple[float, Floats, Floats]:
    """f, its gradient and its curvature -f'', by central differences along axes and diagonals.

    Without the `cross` terms, which take k² values of f, the curvature is just its diagonal.
    """
    k = len(x)
    moves, i, j = stencil(k, cross)
    values = f(x + h * moves)
    ahead, behind = (values[1:] - values[0]).reshape(2, -1)
    second = -(ahead + behind) / h**2  # along eᵢ it is Hᵢᵢ; along eᵢ + eⱼ, Hᵢᵢ + 2Hᵢⱼ + Hⱼⱼ
    H = np.diag(second[:k])
    H[i, j] = H[j, i] = (second[k:] - second[i] - second[j]) / 2
    return float(values[0]), (ahead - behind)[:k] / (2 * h), H


def secant_update(H: Floats, diagonal: Floats, move: Floats, fall: Floats) -> Floats:
    """The curvature after a move over which the gradient fell by so much: BFGS's update.

    H is first rescaled to the new `diagonal`, as long as that changes by much.
    """
    ratio = np.sqrt(np.abs(diagonal / H.diagonal()))
    if np.abs(move).max() > 0.1 and np.isfinite(ratio).all():
        H = H * np.outer(ratio, ratio)
    expected = H @ move
    if not (fall @ move > 0 and expected @ move > 0):
        return np.diag(diagonal)
    return (
        H + np.outer(fall, fall) / (fall @ move) - np.outer(expected, expected) / (expected @ move)
    )


@cache
def stencil(k: int, cross: bool) -> tuple[Floats, Ints, Ints]:
    """No move, a move along each axis and each pair i < j of axes, and the opposite moves."""
    axes, (i, j) = np.eye(k), np.triu_indices(k if cross else 0, 1)
    ahead = np.vstack([axes, axes[i] + axes[j]])
    return np.vstack([np.zeros((1, k)), ahead, -ahead]), i, j

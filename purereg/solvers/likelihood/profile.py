"""Which values of a parameter do the data allow? Those near the top of its profile likelihood.

Hold one parameter at ψ, and maximise ℓ over the others. Twice the drop from the peak is about
chi-square on one degree of freedom, so the interval is the ψ's at which √(2 · drop) is below the
normal quantile z. Wald's interval takes ℓ for a parabola instead. That fails near a boundary: for φ
it can cover 69% of the time, where this one covers 95%.

Most parameters are coordinates of θ, and are simply held. σ, and some of ARMA's, are functions
g(θ). Those are pulled towards ψ by a penalty: wherever the maximum of ℓ - K(g - ψ)² lies, no θ with
the same g is higher, so it is a point of the profile.

Venzon and Moolgavkar (1988), Applied Statistics 37, 87.

>>> bounds = np.array([[-9.0], [9.0]])
>>> parabola = Profile.of_coordinate(lambda x: -x[:, 0] ** 2 / 2, 0, np.zeros(1), bounds, 1.0)
>>> parabola.interval(z=2.0).round(6)
array([-2.,  2.])
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from purereg.arrays import Floats
from purereg.numerics.brent import find_root
from purereg.numerics.newton import Function, maximise, maximise_holding

Pair: TypeAlias = Callable[[Floats], tuple[Floats, Floats]]

TOLERANCE = 1e-5  # of each maximum over the other parameters
PULL = 10.0  # K, in units of ℓ's own curvature: enough to hold g, too little to stall Newton


@dataclass(frozen=True, eq=False)
class Point:
    """A point x on the profile, and the parameter and the log-likelihood there."""

    x: Floats
    value: float
    log_lik: float


@dataclass(frozen=True, eq=False)
class Profile:
    """The profile likelihood of one parameter, on its link's scale."""

    evaluate: Pair  # ℓ and the parameter, at each row of an array of points
    optimum: Floats
    bounds: Floats
    spread: float  # about the parameter's standard error
    coordinate: int | None = None  # which entry of x it is, if it is one

    @classmethod
    def of_coordinate(
        cls, f: Function, j: int, optimum: Floats, bounds: Floats, spread: float
    ) -> "Profile":
        """The profile of x[j]."""
        return cls(lambda x: (f(x), x[:, j]), optimum, bounds, spread, j)

    def interval(self, z: float) -> Floats:
        """The lower and the upper end; infinite where the profile never drops that far."""
        ends = [(side, self.end(side, z)) for side in (-1, 1)]
        return np.array([side * np.inf if self.runs_off(end) else end.value for side, end in ends])

    def end(self, side: int, z: float, digits: int = 6) -> Point:
        """Where the profile has dropped by z²/2 on one side, or else where its range ends."""
        top = self.point(self.optimum)
        visited = {top.value: top}

        def excess(target: float) -> float:
            if target not in visited:
                visited[target] = self.near(target, guess(visited, target))
            drop = top.log_lik - visited[target].log_lik
            return math.sqrt(2 * max(drop, 0)) - z if drop < 1e6 else 1e3  # NaN is beyond reach

        inner, stride = top.value, z * self.spread
        while excess(outer := inner + side * stride) < 0:
            if abs(visited[outer].value - visited[inner].value) < 1e-3 * stride:
                return visited[outer]
            inner, stride = outer, min(2 * stride, 4.0)
        return visited[find_root(excess, inner, outer, tol=10**-digits * self.spread)]

    def at(self, values: Floats) -> Floats:
        """The log-likelihood at each value, working outwards from the peak."""
        if len(self.optimum) == 1 and self.coordinate == 0:
            return self.evaluate(values[:, None])[0]
        top, result = self.point(self.optimum), np.empty(len(values))
        last = {True: top, False: top}
        for i in np.argsort(np.abs(values - top.value)):
            point, target = last[values[i] > top.value], values[i]
            for _ in range(40):  # in short strides, lest the other parameters leave their peak
                stride = np.clip(target - point.value, -4 * self.spread, 4 * self.spread)
                point = self.near(point.value + stride, point.x)
                if abs(miss := values[i] - point.value) < 1e-6 * self.spread:
                    break
                if abs(stride) < 4 * self.spread:
                    target += miss  # aim beyond the value by as much as the penalty fell short
            last[values[i] > top.value] = point
            result[i] = point.log_lik if abs(miss) < 1e-3 * self.spread else np.nan
        return result

    def near(self, target: float, start: Floats) -> Point:
        """The profile's point at the target, or as near as the penalty and the bounds allow."""
        if (j := self.coordinate) is not None:
            held = float(np.clip(target, *self.bounds[:, j]))
            best = maximise_holding(
                lambda x: self.evaluate(x)[0], start, self.bounds, j, held, TOLERANCE
            )
            return Point(best.x, held, best.value)

        def penalised(x: Floats) -> Floats:
            log_lik, value = self.evaluate(x)
            return log_lik - PULL * ((value - target) / self.spread) ** 2

        return self.point(maximise(penalised, start, self.bounds, TOLERANCE).x)

    def point(self, x: Floats) -> Point:
        """x, with what `evaluate` says of it."""
        log_lik, value = self.evaluate(x[None])
        return Point(x, float(value[0]), float(log_lik[0]))

    def runs_off(self, end: Point) -> bool:
        """Whether only the bounds stopped the parameter: it is still changing where they are."""
        inside = np.clip(end.x, self.bounds[0] + 1, self.bounds[1] - 1)
        at_bound = (end.x == self.bounds).any(axis=0)
        moved = np.where(at_bound, inside, end.x)
        return bool(at_bound.any() and abs(self.point(moved).value - end.value) > 0.2)


def guess(visited: dict[float, Point], target: float) -> Floats:
    """Where the profile probably is at a target: on the line through the two nearest points."""
    a, b = (sorted(visited, key=lambda known: abs(known - target)) * 2)[:2]
    along = 0 if a == b else np.clip((target - a) / (b - a), -2, 2)
    return visited[a].x + along * (visited[b].x - visited[a].x)

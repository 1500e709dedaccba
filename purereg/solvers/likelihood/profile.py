"""Which values of a parameter do the data allow? Those near the top of its profile likelihood.

Hold one parameter at ψ, and maximise ℓ over the others. Twice the drop from the peak is about
chi-square on one degree of freedom, so the interval is the ψ's at which √(2 · drop) is below the
normal quantile z. Wald's interval takes ℓ for a parabola instead. That fails near a boundary: for φ
it can cover 69% of the time, where this one covers 95%.

Most parameters are coordinates of θ, and are simply held. σ, and some of ARMA's, are functions
g(θ). Those are pulled towards ψ by a penalty: wherever the maximum of ℓ - K(g - ψ)² lies, no θ with
the same g is higher, so it is a point of the profile.

Venzon and Moolgavkar (1988), Applied Statistics 37, 87.

>>> parabola, bounds = lambda x: (-x[:, 0] ** 2 / 2, x[:, 0]), np.array([[-9.0], [9.0]])
>>> Profile(parabola, np.zeros(1), bounds, 1.0, np.ones(1), 0).interval(z=2.0).round(6)
array([-2.,  2.])
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from purereg.arrays import Floats
from purereg.numerics.brent import find_root
from purereg.numerics.newton import maximise, maximise_holding

Pair: TypeAlias = Callable[[Floats], tuple[Floats, Floats]]

LONGEST_STRIDE, MAX_STRIDES = 4.0, 40
TOLERANCE = 1e-5  # of each maximum over the other parameters
PULL = 10.0  # K, in units of ℓ's own curvature: enough to hold g, too little to stall Newton


@dataclass(frozen=True, eq=False)
class Point:
    """A point x on the profile, and the parameter and the log-likelihood there."""

    x: Floats
    value: float
    log_lik: float


class Profile:
    """The profile likelihood of one parameter, on its link's scale.

    evaluate     ℓ and the parameter, at each row of an array of points x
    optimum      the x at which ℓ is highest, and `bounds` its limits
    spread       about the parameter's standard error
    tangent      about how x moves along the profile, for each unit of the parameter
    coordinate   which entry of x the parameter is, if it is one
    """

    def __init__(
        self,
        evaluate: Pair,
        optimum: Floats,
        bounds: Floats,
        spread: float,
        tangent: Floats,
        coordinate: int | None = None,
    ) -> None:
        self.evaluate, self.bounds, self.coordinate = evaluate, bounds, coordinate
        self.spread, self.tangent, self.top = spread, tangent, self.point(optimum)
        self.visited = {self.top.value: self.top}  # by the value that was aimed at

    def interval(self, z: float) -> Floats:
        """The lower and the upper end; infinite where the profile never drops that far."""
        ends = [(side, self.end(side, z)) for side in (-1, 1)]
        return np.array([side * np.inf if self.runs_off(end) else end.value for side, end in ends])

    def end(self, side: int, z: float, digits: int = 6) -> Point:
        """Where the profile has dropped by z²/2 on one side, or else where its range ends."""

        def excess(target: float) -> float:
            drop = self.top.log_lik - self.near(target).log_lik
            return math.sqrt(2 * max(drop, 0)) - z if drop < 1e6 else 1e3  # NaN is beyond reach

        inner, stride = self.top.value, z * self.spread
        for _ in range(MAX_STRIDES):
            if excess(outer := inner + side * stride) >= 0:
                return self.near(find_root(excess, inner, outer, tol=10**-digits * self.spread))
            if abs(self.near(outer).value - self.near(inner).value) < 1e-3 * stride:
                break
            inner, stride = outer, min(2 * stride, LONGEST_STRIDE)
        return self.near(outer)

    def at(self, values: Floats) -> Floats:
        """The log-likelihood at each value, or NaN if it is out of reach. We work outwards."""
        if len(self.top.x) == 1 and self.coordinate == 0:
            return self.evaluate(values[:, None])[0]
        result = np.full(len(values), np.nan)
        for i in np.argsort(np.abs(values - self.top.value)):
            target = min(self.visited, key=lambda known: abs(self.visited[known].value - values[i]))
            for _ in range(MAX_STRIDES):  # aim further by as much as we have fallen short
                miss = values[i] - self.near(target).value
                if abs(miss) < 1e-5 * self.spread:
                    result[i] = self.near(target).log_lik
                    break
                target += float(np.clip(miss, -LONGEST_STRIDE / 2, LONGEST_STRIDE / 2))
        return result

    def near(self, target: float) -> Point:
        """The profile's point at the target, or as near as the penalty and the bounds allow."""
        if target not in self.visited:
            self.visited[target] = self.search(target, self.guess(target))
        return self.visited[target]

    def guess(self, target: float) -> Floats:
        """Where that point probably is: on the line through the two nearest known ones."""
        if len(self.visited) == 1:
            return self.top.x + (target - self.top.value) * self.tangent
        a, b = sorted(self.visited, key=lambda known: abs(known - target))[:2]
        along = np.clip((target - a) / (b - a), -2, 2)
        return self.visited[a].x + along * (self.visited[b].x - self.visited[a].x)

    def search(self, target: float, start: Floats) -> Point:
        """Maximise over the other parameters."""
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

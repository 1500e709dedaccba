"""What if each error remembers the one before it? AR(1).

Let errors a gap g apart have the correlation ρ = φ^g. What is new in row t is

    (row t - ρ · row t-1) / √(1 - ρ²),

and these whitened rows have independent errors, so log det C = Σ log(1 - ρ²). A first row has an
infinite gap, so ρ = 0 and it stays as it is.

We search over θ = log((1 + φ) / (1 - φ)), with φ per step. In continuous time, where φ > 0,
θ = -log(-log φ). The likelihood can have several peaks, and is flat at φ = 0 when no gap is 1,
which is where nlme sticks; so the search starts from a grid over the whole range.

Prais and Winsten (1954), Cowles Commission Discussion Paper 383. Jones and Boadi-Boateng (1991),
Biometrics 47, 161.

>>> root = AR1(time=[0, 1, 3]).on(Rows(3)).root(np.log([3.0]))  # φ = ½
>>> root.rho.round(12)
array([0.  , 0.5 , 0.25])
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from purereg.arrays import Floats
from purereg.covariance.parameters import Link, Parameter, check_fixed
from purereg.covariance.rows import Rows, check_pairs, named
from purereg.covariance.structure import (
    Alike,
    Correlation,
    CorrelationStructure,
    InverseRoot,
    quasi_difference,
)
from purereg.covariance.timeline import Timeline
from purereg.errors import PureregError, quiet
from purereg.numerics.recurrence import linear_recurrence
from purereg.printing import number

RANDOM_WALK = (
    "the errors wander like a random walk, and the intercept is barely determined; "
    "look for a missing trend, or model the differences"
)


@dataclass(frozen=True, repr=False)
class AR1(CorrelationStructure):
    """Errors whose correlation is phi ** |t - s|, for `gls`: nlme's corAR1 and corCAR1.

    time    the column of times: numbers or dates, in any order and with any gaps. Without it,
            the order of the rows is time, and a row that is left out leaves its gap. Gaps that
            are not whole numbers mean continuous time, in which phi is positive. Dates may be ISO
            text, or numbers such as 20240131 or 202401; the summary names their unit.
    group   the column that tells separate series apart; they share phi
    phi     the correlation per unit of time, to fix it rather than estimate it
    """

    time: Any = None
    group: Any = None
    phi: float | None = None

    def __post_init__(self) -> None:
        check_fixed("phi", self.phi, -1, 1)

    def on(self, rows: Rows) -> "AR1Correlation":
        return AR1Correlation(self, Timeline.of(self.time, self.group, rows))


@dataclass(frozen=True, eq=False)
class AR1Root(InverseRoot):
    """An L with two entries in each row."""

    rho: Floats  # each row's correlation with the one before
    innovation_sd: Floats  # √(1 - ρ²)
    log_det: Floats

    def whiten(self, Z: Floats) -> Floats:
        return quasi_difference(Z, np.roll(Z, 1, axis=-1), self.rho, self.innovation_sd)

    def transpose(self, Z: Floats) -> Floats:
        scaled = Z / self.innovation_sd
        return scaled - np.roll(self.rho * scaled, -1, axis=-1)

    def unwhiten(self, Z: Floats) -> Floats:
        return linear_recurrence(self.rho[None, None], (Z * self.innovation_sd)[None])[0]

    def precision(self) -> Floats:
        return self.innovation_sd**-2 + np.roll(self.rho / self.innovation_sd, -1) ** 2


class AR1Correlation(Correlation):
    """AR(1) on a timeline."""

    def __init__(self, asked: AR1, timeline: Timeline) -> None:
        self.timeline, self.order, self.groups = timeline, timeline.order, timeline.series
        self.places, self.step = timeline.times[:, None], timeline.step
        self.unit = timeline.unit or (
            "row" if asked.time is None else f"unit of {named(asked.time, 'time')}"
        )
        self.counts = np.bincount(timeline.gap_index)
        self.link = PerUnit(timeline.step, timeline.continuous)
        process = "continuous AR(1)" if timeline.continuous else "AR(1)"
        self.description = f"{process} {timeline.describe(asked.time, asked.group)}"

        if asked.phi is None:
            check_pairs("phi", self.groups)
        elif asked.phi < 0 and timeline.continuous:
            raise PureregError(
                "phi must not be negative when the gaps in time are not whole numbers"
            )
        grid = search_grid(timeline) if asked.phi is None else [0.0]
        lowest = "the errors alternate in sign"
        if timeline.continuous:
            lowest = "neighbouring errors are not positively correlated"
        bounds, meanings = (grid[0], grid[-1]), (lowest, RANDOM_WALK)
        self.parameters = [Parameter("phi", self.link, asked.phi, bounds, grid, meanings)]

    def root(self, theta: Floats) -> AR1Root:
        rho, innovation_sd, log_det = self.terms(theta)
        index = self.timeline.gap_index
        return AR1Root(rho.take(index, axis=-1), innovation_sd.take(index, axis=-1), log_det)

    @quiet
    def terms(self, theta: Floats) -> tuple[Floats, Floats, Floats]:
        """ρ and √(1 - ρ²) for each distinct gap, and log det C. All keep their digits near 1."""
        gaps = self.timeline.gaps
        log_rho = self.link.log_abs_phi(theta) * gaps
        rho, unexplained = np.exp(log_rho), -np.expm1(2 * log_rho)
        if not self.timeline.continuous:  # a negative φ to an odd power is negative
            rho = np.where((theta < 0) & (gaps % 2 == 1), -rho, rho)
        return rho, np.sqrt(unexplained), np.log(unexplained) @ self.counts

    def alike(self, Z: Floats) -> Alike:
        gap_index, previous = np.empty((2, len(self.order)), dtype=np.intp)
        gap_index[self.order], previous[self.order] = (
            self.timeline.gap_index,
            np.roll(self.order, 1),
        )
        return Alike(gap_index, Z, previous)

    def at_distance(self, theta: Floats, distance: Floats) -> Floats:
        steps = distance / self.timeline.step
        return self.link.per_step(theta) ** (steps if self.timeline.continuous else np.rint(steps))

    def remark(self, theta: Floats) -> str:
        per_step = (
            f", or {number(float(self.link.per_step(theta[0])), 7)} per step of {self.step:.7g}"
        )
        return f" per {self.unit}{per_step if self.step != 1 else ''}"

    def warnings(self, theta: Floats) -> list[str]:
        if not np.isnan(self.link.value(theta[0])):
            return []
        return [
            f"errors {self.step:g} apart are negatively correlated, which no phi per unit of time "
            "can express; see phi_step"
        ]

    @property
    def family(self) -> tuple[Any, ...]:
        return self.timeline.family

    @property
    def settings(self) -> dict[str, float | None]:
        phi = self.parameters[0].fixed
        return {"phi1": None if phi is None else phi**self.timeline.step}  # as ARMA(1, 0) has it


@dataclass(frozen=True)
class PerUnit(Link):
    """From θ to φ per unit of time, by way of φ per step."""

    step: float
    continuous: bool

    @quiet
    def value(self, theta: Any) -> Floats:
        """Over an even step, φ and -φ give the same correlations, so a negative one has no φ."""
        size = np.exp(self.log_abs_phi(theta) / self.step)
        negative = np.less(theta, 0) & (not self.continuous)
        return np.where(negative, -size if self.step % 2 else np.nan, size)

    def theta(self, value: Any) -> Floats:
        return self.theta_of_step(np.power(value, self.step))

    def interval(self, ends: Floats) -> Floats:
        return np.where(np.isnan(self.value(ends)) & (ends < 0), 0.0, self.value(ends))

    def per_step(self, theta: Any) -> Floats:
        """φ per step."""
        return np.exp(-np.exp(-theta)) if self.continuous else np.tanh(theta / 2)

    @quiet
    def theta_of_step(self, phi: Any) -> Floats:
        """The inverse of `per_step`."""
        return -np.log(-np.log(phi)) if self.continuous else 2 * np.arctanh(phi)

    def log_abs_phi(self, theta: Any) -> Floats:
        """log |φ| per step, straight from θ, because φ itself may round to 1."""
        return -np.exp(-theta) if self.continuous else -np.log1p(2 / np.expm1(np.abs(theta)))


def search_grid(timeline: Timeline) -> list[float]:
    """Values of θ: close together where some gap's correlation changes, then out to ρ = 1.

    Over a gap g, ρ is about exp(-g e^-θ), so it rises from 0 to 1 within a few units of θ = log g.
    """
    shortest, longest = np.log(timeline.gaps[[0, -2]])  # the very last gap is the infinite one
    start = shortest - 4 if timeline.continuous else 2.0
    stop = max(longest, 0.0) + 5
    grid = np.concatenate([np.arange(start, stop, 0.5), stop + np.array([0, 1.5, 3.5, 6, 9, 12])])
    if not timeline.continuous:
        grid = np.concatenate(
            [-grid[::-1], np.arange(-7, 8) / 4, grid]
        )  # negative, small, positive
    return list(grid)

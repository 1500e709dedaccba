"""What if an error remembers more than the one before it? ARMA(p, q).

    eₜ = φ₁eₜ₋₁ + ... + φₚeₜ₋ₚ  +  aₜ + θ₁aₜ₋₁ + ... + θ_q aₜ₋q,

where the shocks aₜ are independent. Not every φ gives a stationary process, but any partial
autocorrelations between -1 and 1 do, and Durbin's recursion turns them into φ. So we search over
those. Several θ's give the same correlations, and the same recursion picks the invertible one.
Kalman's filter then whitens the rows, across any gaps (kalman.py).

Barndorff-Nielsen and Schou (1973), J. Multivariate Anal. 3, 408.

>>> from_partial(np.array([0.5, 0.2]))
array([0.4, 0.2])
"""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np

from purereg.arrays import Floats
from purereg.covariance.kalman import KalmanRoot, transitions
from purereg.covariance.parameters import Linear, Logistic, Parameter, check_fixed
from purereg.covariance.rows import Rows, check_pairs, named
from purereg.covariance.structure import Correlation, CorrelationStructure
from purereg.covariance.timeline import Timeline
from purereg.errors import PureregError, check_count, quiet

MAX_ORDER = 12  # of p + q; the work grows as its fifth power
PARTIAL = Logistic(-1.0, 1.0)
STARTS = {  # for the first two lags; on these the golden models all reach their highest peak
    "phi": [(-2.0, 0.0, 1.2, 2.5, 4.5), (-1.5, 0.0, 1.5)],
    "theta": [(-2.5, -0.8, 0.8, 2.5), (-1.0, 1.0)],
}
MEANINGS = {
    "phi": "the errors are not stationary; look for a missing trend or cycle, or model differences",
    "theta": "the moving average has a unit root, as after differencing once too often or with "
    "more terms than the data need",
}


@dataclass(frozen=True, repr=False)
class ARMA(CorrelationStructure):
    """Errors with p autoregressive and q moving-average terms, for `gls`: nlme's corARMA.

    time, group   as for `AR1`, but the gaps must be whole numbers of some step. Lags count in it.
    phi, theta    to fix them: a list of p or q numbers, with None for any that is to be estimated
    """

    p: int
    q: int
    time: Any = None
    group: Any = None
    _: KW_ONLY
    phi: float | Sequence[float | None] | None = None
    theta: float | Sequence[float | None] | None = None

    def __post_init__(self) -> None:
        check_count("p", self.p, least=0)
        check_count("q", self.q, least=0)
        if not 0 < self.p + self.q <= MAX_ORDER:
            raise PureregError(f"p + q must be from 1 to {MAX_ORDER}, not {self.p + self.q}")
        for name, order in (("phi", self.p), ("theta", self.q)):
            if len(values := self.fixed(name, order)) != order:
                raise PureregError(f"{name} must list {order} values, not {len(values)}")
            for lag, value in enumerate(values, 1):
                limit = math.comb(order, lag)  # of a polynomial with no root inside the unit circle
                check_fixed(f"{name}{lag}", value, -limit, limit)

    def fixed(self, name: str, order: int) -> list[Any]:
        """The given value of each lag's `phi` or `theta`, or None."""
        given = getattr(self, name)
        return [None] * order if given is None else np.ravel(np.array(given, object)).tolist()

    def on(self, rows: Rows) -> "ARMACorrelation":
        timeline = Timeline.of(self.time, self.group, rows)
        if timeline.continuous:
            timeline = in_whole_steps(timeline, rows, named(self.time, "time"))
        return ARMACorrelation(self, timeline)


def from_partial(partial: Floats) -> Floats:
    """φ from the partial autocorrelations along the last axis, by Durbin's recursion."""
    phi = partial.copy()
    for k in range(1, phi.shape[-1]):
        phi[..., :k] -= partial[..., k, None] * phi[..., k - 1 :: -1]
    return phi


class ARMACorrelation(Correlation):
    """ARMA on a timeline. A polynomial with a fixed coefficient is searched in its coefficients."""

    def __init__(self, asked: ARMA, timeline: Timeline) -> None:
        self.asked, self.timeline, self.p = asked, timeline, asked.p
        self.order, self.groups = timeline.order, timeline.series
        self.places, self.step = timeline.times[:, None], timeline.step
        self.cells = len(self.order) * max(asked.p, asked.q) ** 2
        self.description = (
            f"ARMA({asked.p}, {asked.q}) {timeline.describe(asked.time, asked.group)}"
        )
        if self.step != 1 or timeline.unit:
            step = f"{self.step:.7g}" + (
                f" {timeline.unit}" + "s" * (self.step != 1) if timeline.unit else ""
            )
            self.description += f", in steps of {step}"
        self.parameters = [*polynomial("phi", asked.fixed("phi", asked.p))]
        self.parameters += polynomial("theta", asked.fixed("theta", asked.q))
        if any(parameter.fixed is None for parameter in self.parameters):
            check_pairs(self.parameters[0].name, self.groups)
        phi = asked.fixed("phi", asked.p)
        if None not in phi and not is_stationary(np.array(phi, dtype=float)):
            raise PureregError(f"phi = {asked.phi} does not give a stationary process")

    def coefficients(self, theta: Floats) -> tuple[Floats, Floats]:
        """The autoregression's φ and the moving average's θ, from the search's coordinates."""
        both = []
        for sign, lags in ((1, slice(self.p)), (-1, slice(self.p, None))):
            own = theta[..., lags]
            if all(parameter.fixed is None for parameter in self.parameters[lags]):
                both.append(sign * from_partial(sign * np.tanh(own / 2)))
            else:
                both.append(np.concatenate([own[..., :-1], np.tanh(own[..., -1:] / 2)], axis=-1))
        return both[0], both[1]

    def linked(self, theta: Floats) -> Floats:
        is_last = [parameter.link is PARTIAL for parameter in self.parameters]
        return np.where(is_last, theta, np.concatenate(self.coefficients(theta), axis=-1))

    def root(self, theta: Floats) -> KalmanRoot:
        return KalmanRoot.of(*self.coefficients(theta), self.timeline)

    def at_distance(self, theta: Floats, distance: Floats) -> Floats:
        lags = np.append(np.rint(distance / self.step), np.inf)
        F, Q = transitions(*self.coefficients(theta), lags)
        return Q[:, 0, -1] @ F[0, :, :-1]

    @property
    def family(self) -> tuple[Any, ...]:
        return self.timeline.family


def polynomial(name: str, fixed: list[Any]) -> list[Parameter]:
    """The parameters of φ or θ. The last coefficient is its own partial autocorrelation."""
    parameters, meanings = [], (MEANINGS[name],) * 2
    for lag, value in enumerate(fixed, 1):
        link = PARTIAL if lag == len(fixed) else Linear()
        starts = STARTS[name][lag - 1] if lag <= 2 else (0.0,)
        parameters.append(Parameter(f"{name}{lag}", link, value, (-14, 14), starts, meanings))
    return parameters


@quiet
def is_stationary(phi: Floats) -> bool:
    """Whether an autoregression forgets its past."""
    return bool(np.isfinite(transitions(phi, np.zeros(0), np.array([np.inf]))[1]).all())


def in_whole_steps(timeline: Timeline, rows: Rows, name: str) -> Timeline:
    """Times such as 2001.25 or k/12, counted in their shortest gap."""
    steps = timeline.gaps / timeline.gaps[0]
    uneven = (np.abs(steps - np.rint(steps)) > 1e-6 * steps)[timeline.gap_index]
    step = timeline.gaps[0] * timeline.step
    if uneven.any():
        raise PureregError(
            f"ARMA needs whole steps of time, but the gap in {name} before row "
            f"{rows.label(timeline.order[uneven.argmax()])} is no multiple of the shortest, "
            f"{step:g}; use AR1, which takes any times"
        )
    gaps, merged = np.unique(np.rint(steps), return_inverse=True)
    gap_index = merged[timeline.gap_index]
    return replace(timeline, gaps=gaps, gap_index=gap_index, step=step, continuous=False)

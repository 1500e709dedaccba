"""How strongly is each error tied to the one before it? AR(1) by restricted likelihood.

Let errors a gap g apart have the correlation ρ = φ^g. What is new in row t is

    (row t - ρ · row t-1) / √(1 - ρ²),

and these whitened rows have independent errors. So for a given φ, generalised least squares is
least squares on them, and its triangle R holds all that the likelihood needs:

    ℓ(φ) = -N log ‖residual‖ - ½ Σ log(1 - ρ²) - Σ log |Rⱼⱼ| + constant

For REML, N = n - p, and the last sum pays for having estimated β. For ML, N = n and it is left
out. ℓ can have several peaks, and is flat at φ = 0 when no gap is 1, which is where nlme
sticks. So we look along a grid first, and then refine every promising peak.

We search over θ = log((1 + φ) / (1 - φ)), which has no ends and makes ℓ nearly a parabola.
In continuous time, where φ > 0, θ = -log(-log φ) does the same.

The rows come with a Timeline, which lists the distinct `gaps` and says of which `kind` each row's
is. A first row has an infinite gap, so ρ = 0 and it stays as it is. Every array has a leading
axis for a batch of data sets, because the bootstrap fits many at once.

Patterson and Thompson (1971), Biometrika 58, 545. Jones and Boadi-Boateng (1991), Biometrics
47, 161.

>>> from purereg.models.timeline import build_timeline
>>> timeline = build_timeline(np.arange(8.0), None, str)
>>> rows = np.column_stack([np.ones(8), [0.0, 1, 2, 1, 0, -1, -1, 0]])  # [X y]
>>> peak = find_peak(Likelihood.of(rows[None], timeline, reml=False))
>>> phi_of(peak.theta, timeline).round(3)
array([0.54])
"""

from dataclasses import dataclass

import numpy as np

from purereg.arrays import Bools, Floats, Ints, row_blocks
from purereg.errors import quiet
from purereg.models.lm import normal_log_lik
from purereg.models.timeline import Timeline
from purereg.numerics.brent import minimise
from purereg.solvers.qr import factor_of_blocks

FLAT = 1e-4  # a log-likelihood that varies less than this over all φ says nothing about it
NEARLY = 0.02  # a peak that stands no higher above an end of the range has no useful curvature
LEVEL = 1e-7  # a peak that stands no higher above an end is at that end
MOST_PEAKS = 3  # of the grid, to be refined
CELLS = 2**18  # numbers to whiten at a time

# Five-point differences for three derivatives; the error of the first two is about SPACING⁴.
SPACING = 0.01
OFFSETS = SPACING * np.arange(-2, 3)
SLOPE = np.array([1, -8, 0, 8, -1]) / (12 * SPACING)
CURVATURE = np.array([-1, 16, -30, 16, -1]) / (12 * SPACING**2)
TWIST = np.array([-1, 2, 0, -2, 1]) / (2 * SPACING**3)


def find_peak(likelihood: "Likelihood") -> "Peak":
    """The global maximum over θ: a grid, Brent's method on its peaks, and one Newton step."""
    grid = search_grid(likelihood.timeline)
    heights = likelihood.at(grid[None])[0]
    theta, top = climb(likelihood, grid, heights)
    theta, curvature, sigma_slope = newton_step(likelihood, theta)

    # The grid's ends stand for the ends of φ's range. By how much does the peak beat them?
    end = np.where(heights[:, 0] > heights[:, -1], grid[0], grid[-1])
    lead = top - np.maximum(heights[:, 0], heights[:, -1])
    return Peak(
        theta=np.where(lead > LEVEL, theta, end),
        theta_error=np.where(lead > NEARLY, np.fmax(-curvature, 0) ** -0.5, np.nan),
        sigma_slope=sigma_slope,
        boundary=np.where(lead > NEARLY, np.nan, np.rint(phi_of(end, likelihood.timeline))),
        flat=np.ptp(heights, axis=1) < FLAT,
    )


def search_grid(timeline: Timeline) -> Floats:
    """Values of θ: close together where some gap's correlation changes, then out to ρ = 1.

    Over a gap g, ρ is about exp(-g e^-θ), so it rises from 0 to 1 within a few units of θ = log g.
    """
    shortest, longest = np.log(timeline.gaps[[0, -2]])  # the very last gap is the infinite one
    start = shortest - 4 if timeline.continuous else 2.0
    stop = max(longest, 0.0) + 5
    grid = np.concatenate([np.arange(start, stop, 0.5), stop + np.array([0, 1.5, 3.5, 6, 9, 12])])
    if timeline.continuous:
        return grid
    return np.concatenate([-grid[::-1], np.arange(-7, 8) / 4, grid])  # negative, small, positive


def climb(likelihood: "Likelihood", grid: Floats, heights: Floats) -> tuple[Floats, Floats]:
    """Refine the grid's highest peaks, each between its neighbours: the best θ, and ℓ there."""
    inner = heights[:, 1:-1]
    is_peak = (inner >= heights[:, :-2]) & (inner >= heights[:, 2:])
    count = min(max(is_peak.sum(axis=1).max(), 1), MOST_PEAKS)
    peaks = 1 + np.argsort(np.where(is_peak, -inner, np.inf), axis=1)[:, :count]

    around, each = np.add.outer([-1, 0, 1], peaks), np.arange(len(peaks))
    thetas, depths = minimise(
        lambda t: -likelihood.at(t)[0], grid[around], -heights[each[:, None], around], tol=3e-5
    )
    theta, top = thetas[each, depths.argmin(axis=1)], -depths.min(axis=1)
    if not likelihood.timeline.continuous:
        # If all gaps are long, ℓ has a plateau around φ = 0, the grid's middle. Stay there.
        theta[top < heights[:, len(grid) // 2] + 1e-10] = 0
    return theta, top


def newton_step(likelihood: "Likelihood", theta: Floats) -> tuple[Floats, Floats, Floats]:
    """A sharper θ, and there ℓ'' and d log σ / dθ. Values alone locate a peak to only √ε."""
    log_lik, log_norm = likelihood.at(theta[:, None] + OFFSETS)
    log_lik -= log_lik[:, 2:3]  # the middle value, which would only cancel
    curvature = log_lik @ CURVATURE
    step = -(log_lik @ SLOPE) / curvature
    trusted = (np.abs(step) < 1e-3) & (curvature < -1e-6)  # a short step, on a real peak
    step[~trusted] = 0
    # Each derivative moves with θ at the rate of the next.
    sigma_slope = log_norm @ SLOPE + step * (log_norm @ CURVATURE)
    return theta + step, curvature + step * (log_lik @ TWIST), sigma_slope


@dataclass(frozen=True, eq=False)
class Peak:
    """The maximum of the likelihood, for each data set of a batch."""

    theta: Floats
    theta_error: Floats  # the standard error of θ, from the curvature
    sigma_slope: Floats  # d log σ / dθ, by which doubt about θ spreads to σ
    boundary: Floats  # the end of φ's range that is about as likely as the peak, or NaN
    flat: Bools  # the data say nothing about φ


@dataclass(frozen=True, eq=False)
class Likelihood:
    """ℓ(θ) for a batch of data sets, each held as its rows [X y] beside their predecessors."""

    current: Floats  # (batch, rows, p + 1)
    previous: Floats
    kind: Ints  # each row's gap, as an index into the timeline's
    timeline: Timeline
    reml: bool

    @classmethod
    def of(cls, rows: Floats, timeline: Timeline, *, reml: bool) -> "Likelihood":
        """Pair up the rows, (batch, n, p + 1) in time order, and shrink them if we can."""
        _, n, k = rows.shape
        if len(timeline.gaps) > min(n / 64, 500):  # too few rows share a gap for shrinking to pay
            return cls(rows, np.roll(rows, 1, axis=1), timeline.kind, timeline, reml)

        # Pairs with the same gap are whitened alike, so mixing them orthogonally changes nothing.
        # Their triangle can stand in for them, and ℓ then costs the same for any n.
        def pairs(at: Ints) -> Floats:
            return np.concatenate([rows.mT.take(at, -1), rows.mT.take(at - 1, -1)], axis=1).mT

        by_gap = np.split(np.argsort(timeline.kind, kind="stable"), timeline.counts.cumsum()[:-1])
        triangles = [factor_of_blocks(pairs(at[s]) for s in row_blocks(len(at))) for at in by_gap]
        R = np.concatenate(triangles, axis=1)
        kind = np.arange(len(by_gap)).repeat(np.minimum(timeline.counts, 2 * k))
        return cls(R[..., :k], R[..., k:], kind, timeline, reml)

    @property
    def size(self) -> int:
        """N: the rows, less the coefficients under REML."""
        n, p = len(self.timeline.kind), self.current.shape[-1] - 1
        return n - p if self.reml else n

    def at(self, theta: Floats) -> tuple[Floats, Floats]:
        """ℓ and log ‖residual‖ at several θ. Shapes: (batch or 1, m) -> (batch, m), twice."""
        log_lik, log_norm = np.empty((2, len(self.current), theta.shape[1]))
        for part in row_blocks(theta.shape[1], 1 + CELLS // self.current.size):
            R, log_spreads = self.factor(theta[:, part])
            logs = np.log(np.abs(R.diagonal(axis1=-2, axis2=-1)))
            log_norm[:, part] = logs[..., -1]
            log_volume = logs[..., :-1].sum(axis=-1) if self.reml else 0.0
            log_lik[:, part] = -log_spreads - log_volume
        return log_lik + normal_log_lik(log_norm, self.size), log_norm  # adds -N log ‖residual‖

    def factor(self, theta: Floats) -> tuple[Floats, Floats]:
        """R of the whitened rows, and Σ log √(1 - ρ²), for each data set and each θ."""
        rho, spread = neighbour_terms(theta, self.timeline)
        current, previous = self.current.mT[:, None], self.previous.mT[:, None]

        def whitened(rows: slice) -> Floats:
            kind = self.kind[rows]
            new = current[..., rows] - rho[..., None, kind] * previous[..., rows]
            return (new / spread[..., None, kind]).mT

        R = factor_of_blocks(whitened(rows) for rows in row_blocks(len(self.kind)))
        return R, np.log(spread) @ self.timeline.counts


@quiet
def neighbour_terms(theta: Floats, timeline: Timeline) -> tuple[Floats, Floats]:
    """ρ and √(1 - ρ²) for each distinct gap, on a new last axis. Both keep their digits near 1."""
    log_rho = log_size(theta, timeline)[..., None] * timeline.gaps
    rho = np.exp(log_rho)
    if not timeline.continuous:  # a negative φ to an odd power is negative
        rho = np.where((theta[..., None] < 0) & timeline.odd, -rho, rho)
    return rho, np.sqrt(-np.expm1(2 * log_rho))


def log_size(theta: Floats, timeline: Timeline) -> Floats:
    """log |φ| per step, straight from θ, because φ itself may round to 1."""
    return -np.exp(-theta) if timeline.continuous else -np.log1p(2 / np.expm1(np.abs(theta)))


def phi_of(theta: Floats, timeline: Timeline) -> Floats:
    """The correlation per step."""
    return np.exp(-np.exp(-theta)) if timeline.continuous else np.tanh(theta / 2)


def theta_of(phi: Floats, timeline: Timeline) -> Floats:
    """The inverse of `phi_of`."""
    return -np.log(-np.log(phi)) if timeline.continuous else 2 * np.arctanh(phi)

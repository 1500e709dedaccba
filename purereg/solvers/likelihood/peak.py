"""Where is the likelihood highest, and is that a peak at all?

It may have several peaks, so we look over a grid of starts and climb from the best of them. It may
also level off towards an end of a parameter's range, where it has no peak, or be level throughout.
So we compare the top with the ends, and say which parameters the data do not hold away from them.

>>> from purereg.covariance import AR1
>>> from purereg.covariance.rows import Rows
>>> errors = ErrorModel.of([AR1()], Rows(9), None)
>>> find_peak(lambda theta: -np.exp(-theta[:, 0]), errors).at_upper
array([ True])
"""

import itertools
from dataclasses import dataclass

import numpy as np

from purereg.arrays import Bools, Floats
from purereg.covariance.error_model import ErrorModel
from purereg.errors import PureregError
from purereg.numerics.cholesky import inverse_cholesky
from purereg.numerics.newton import Function, Maximum, maximise, maximise_holding
from purereg.progress import with_progress

# Differences of log-likelihood:
LEVEL = 1e-7  # a peak that stands no higher above an end is at that end
FLAT = 1e-4  # a likelihood that varies less over a parameter's whole range says nothing about it
NEARLY = 0.02  # a peak that stands no higher above an end has no useful curvature
RIVAL = 1.92  # a lower peak within this is inside the 95% likelihood region
HOPELESS = 20.0  # no start this far below the best one climbed higher, on the golden models

MOST_CLIMBS = 3
VAGUE = 1.5  # a standard error of θ, beyond which an end of its range may be about as likely


@dataclass(frozen=True, eq=False)
class Peak:
    """The best θ, and what kind of a maximum it is.

    at_lower, at_upper   for each parameter, whether that end of its range is about as likely
    rival                a lower peak that is about as high, and `rival_drop` how much lower
    """

    theta: Floats
    at_lower: Bools
    at_upper: Bools
    rival: Floats | None = None
    rival_drop: float = 0.0
    converged: bool = True

    @property
    def on_boundary(self) -> Bools:
        """For each parameter, whether either end is."""
        return self.at_lower | self.at_upper


def find_peak(f: Function, errors: ErrorModel, earlier: Peak | None = None) -> Peak:
    """The highest peak of f. If f has changed only a little, start from its `earlier` one."""
    if not errors.free:
        return Peak(np.zeros(0), np.zeros(0, dtype=bool), np.zeros(0, dtype=bool))
    low, high = errors.bounds
    starts = promising_starts(f, errors) if earlier is None else [earlier.theta]
    climbs = [maximise(f, start, low, high) for start in with_progress(starts, "gls")]
    best = max(climbs, key=lambda climb: climb.value)
    theta, at_lower, at_upper = compare_with_ends(f, best, errors)

    def is_rival(other: Maximum) -> bool:
        inner = (standard_errors(other.curvature) < VAGUE).all()
        return bool(inner and FLAT < best.value - other.value < RIVAL and other.converged)

    rival = max(filter(is_rival, climbs), key=lambda climb: climb.value, default=None)
    drop = best.value - rival.value if rival else 0.0
    return Peak(theta, at_lower, at_upper, rival.x if rival else None, drop, best.converged)


def promising_starts(f: Function, errors: ErrorModel) -> list[Floats]:
    """The highest of those points of a grid that are at least as high as their neighbours."""
    axes = [parameter.starts for parameter in errors.free]
    grid = np.array(list(itertools.product(*axes)))
    if len(grid) == 1:
        return [grid[0]]
    # On a plateau, such as φ has around 0 if all gaps are long, the point nearest 0 should win.
    heights = np.nan_to_num(f(grid), nan=-np.inf) - 1e-10 * np.abs(grid).sum(axis=1)
    is_peak, stride = heights >= heights.max() - HOPELESS, len(grid)
    for axis in axes:
        stride //= len(axis)
        along, peaks = (a.reshape(-1, len(axis), stride) for a in (heights, is_peak))
        peaks[:, 1:] &= along[:, 1:] >= along[:, :-1]
        peaks[:, :-1] &= along[:, :-1] >= along[:, 1:]
    ranked = np.argsort(-heights, kind="stable")
    return list(grid[ranked[is_peak[ranked]][:MOST_CLIMBS]])


def compare_with_ends(
    f: Function, best: Maximum, errors: ErrorModel
) -> tuple[Floats, Bools, Bools]:
    """θ, moved to any end that is as high, and for each parameter which ends are about as high."""
    low, high = errors.bounds
    theta, k = best.x, len(best.x)
    drops = np.full((2, k), np.inf)
    vague = ~(standard_errors(best.curvature) < VAGUE) | (theta <= low) | (theta >= high)
    for j in np.flatnonzero(vague):
        ends = [maximise_holding(f, theta, j, end, low, high) for end in (low[j], high[j])]
        drops[:, j] = [best.value - end.value for end in ends]
        level = np.abs(drops[:, j]) < FLAT
        if level.sum() == 1 and drops[level, j] < LEVEL:
            theta = ends[int(level.argmax())].x

    # An end that is far higher is no peak: there the likelihood is unbounded, as when ML lets the
    # model fit a few rows exactly.
    at_lower, at_upper = (np.abs(drops) < NEARLY) | (theta == errors.bounds)
    flat = (np.abs(drops) < FLAT).all(axis=0)
    if flat.any() and not (at_lower ^ at_upper).any() and is_level(f, best, flat, errors):
        raise PureregError(
            f"{errors.free_names[flat.argmax()]} cannot be estimated: nothing in the data shows "
            "it, or the predictors absorb all that would"
        )
    return theta, at_lower, at_upper


def is_level(f: Function, best: Maximum, flat: Bools, errors: ErrorModel) -> bool:
    """Whether the first flat parameter has no effect at all, even with the others held."""
    j = int(flat.argmax())
    points = np.tile(best.x, (5, 1))
    points[:, j] = np.linspace(*errors.bounds[:, j], 5)
    return bool(np.ptp(f(points)) < FLAT)


def standard_errors(curvature: Floats) -> Floats:
    """The roots of the diagonal of the inverse curvature; NaN if there is no peak."""
    L = inverse_cholesky(curvature)
    return np.sqrt(np.vecdot(L.T, L.T))

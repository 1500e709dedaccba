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


def find_peak(
    f: Function, errors: ErrorModel, earlier: Peak | None = None, rough: Function | None = None
) -> Peak:
    """The highest peak of f. If f has changed only a little, start from its `earlier` one.

    A `rough` likelihood, with nearly the same peaks and far cheaper, does the first of the work.
    """
    if not errors.free:
        return Peak(np.zeros(0), np.zeros(0, dtype=bool), np.zeros(0, dtype=bool))
    starts = promising_starts(rough or f, errors) if earlier is None else [earlier.theta]
    if rough and earlier is None:
        tops = [maximise(rough, start, errors.bounds, tolerance=0.1) for start in starts]
        starts = [top.x if is_clear(top) else x for top, x in zip(tops, starts, strict=True)]
    climbs = [maximise(f, start, errors.bounds) for start in with_progress(starts, "gls")]
    best = max(
        climbs,
        key=lambda top: (not is_unbounded(top, errors), np.nan_to_num(top.value, nan=-np.inf)),
    )
    if not np.isfinite(best.value):
        raise PureregError("no value of the errors' parameters gives these data a likelihood")
    theta, at_lower, at_upper = compare_with_ends(f, best, errors)

    def is_rival(other: Maximum) -> bool:
        return FLAT < best.value - other.value < RIVAL and is_clear(other)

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
    is_peak, stride, refined = heights >= heights.max() - HOPELESS, len(grid), grid.copy()
    for j, axis in enumerate(axes):
        stride //= len(axis)
        along, peaks = (a.reshape(-1, len(axis), stride) for a in (heights, is_peak))
        peaks[:, 1:] &= along[:, 1:] >= along[:, :-1]
        peaks[:, :-1] &= along[:, :-1] >= along[:, 1:]
        refined[:, j] += to_vertex(np.array(axis)[:, None], along).ravel()
    ranked = np.argsort(-heights, kind="stable")
    return list(refined[ranked[is_peak[ranked]][:MOST_CLIMBS]])


def to_vertex(x: Floats, heights: Floats) -> Floats:
    """How far each inner point is from the top of the parabola through it and its neighbours."""
    slopes, middles = np.diff(heights, axis=1) / np.diff(x, axis=0), (x[1:] + x[:-1]) / 2
    rise, fall, moves = slopes[:, :-1], slopes[:, 1:], np.zeros(heights.shape)
    vertex = (rise * middles[1:] - fall * middles[:-1]) / (rise - fall)
    moves[:, 1:-1] = np.where((rise - fall > FLAT) & (rise - fall < np.inf), vertex - x[1:-1], 0)
    return moves


def compare_with_ends(
    f: Function, best: Maximum, errors: ErrorModel
) -> tuple[Floats, Bools, Bools]:
    """θ, moved to any end that is as high, and for each parameter which ends are about as high."""
    theta, bounds = best.x, errors.bounds
    drops = np.full(bounds.shape, np.inf)
    flat = np.zeros(len(theta), dtype=bool)
    for j in np.flatnonzero(~(standard_errors(best.curvature) < VAGUE)):
        ends = np.tile(theta, (2, 1))
        ends[:, j] = bounds[:, j]
        drops[:, j] = best.value - f(ends)
        flat[j] = (np.abs(drops[:, j]) < FLAT).all()
        # The other parameters may make up for the move, if it is towards the nearer end or small.
        nearer = np.abs(ends[:, j] - theta[j]).argmin()
        for side in (0, 1) if len(theta) > 1 else ():
            if NEARLY < drops[side, j] < (np.inf if side == nearer else RIVAL):
                end = maximise_holding(f, theta, bounds, j, bounds[side, j], FLAT)
                ends[side], drops[side, j] = end.x, best.value - end.value
        if -FLAT < drops[nearer, j] < LEVEL and not flat[j]:
            theta = ends[nearer]

    # An end that is far higher is no peak: there the likelihood is unbounded.
    at_lower, at_upper = (np.abs(drops) < NEARLY) | (theta == bounds)
    for j in np.flatnonzero(flat):
        check_has_effect(f, errors, int(j))
    return theta, at_lower, at_upper


def check_has_effect(f: Function, errors: ErrorModel, j: int) -> None:
    """Refuse a parameter that makes no difference even when the others are far from their ends."""
    points = np.zeros((3, len(errors.free)))
    points[:2, j] = errors.bounds[:, j]
    if np.ptp(f(points)) < FLAT:
        raise PureregError(
            f"{errors.free_names[j]} cannot be estimated: nothing in the data shows it, or the "
            "predictors absorb all that would"
        )


def is_unbounded(top: Maximum, errors: ErrorModel) -> bool:
    """Whether a search ended at a bound and still rising, as ML can by fitting a row exactly."""
    return bool(((top.x == errors.bounds) & (np.abs(top.gradient) > 0.1)).any())


def is_clear(top: Maximum) -> bool:
    """Whether a search ended at a peak that falls away on every side."""
    return top.converged and bool((standard_errors(top.curvature) < VAGUE).all())


def standard_errors(curvature: Floats) -> Floats:
    """The roots of the diagonal of the inverse curvature; NaN if there is no peak."""
    L = inverse_cholesky(curvature)
    return np.sqrt(np.vecdot(L.T, L.T))

"""Where is the likelihood highest, and is that a peak at all?

It may have several peaks, so we look over a grid of starts and run Newton from the best. It may
also level off towards an end of a parameter's range, where it has no peak, or be level throughout.
So we compare the top with the ends, and say which parameters the data do not hold away from them.

>>> from purereg.covariance import AR1
>>> from purereg.covariance.rows import Rows
>>> errors = ErrorModel.of([AR1()], Rows(9), None)
>>> find_optimum(lambda theta: -np.exp(-theta[:, 0]), errors).at_upper
array([ True])
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from purereg.arrays import Bools, Floats
from purereg.covariance.error_model import ErrorModel
from purereg.errors import PureregError
from purereg.numerics.cholesky import inverse_cholesky
from purereg.numerics.newton import Function, Maximum, maximise, maximise_holding

# Differences of log-likelihood:
LEVEL = 1e-7  # a peak that stands no higher above an end is at that end
FLAT = 1e-4  # a likelihood that varies less over a parameter's whole range says nothing about it
NEARLY = 0.02  # a peak that stands no higher above an end has no useful curvature
RIVAL = 1.92  # a lower peak within this is inside the 95% likelihood region

MOST_STARTS = 3
VAGUE = 1.5  # a standard error of θ, beyond which an end of its range may be about as likely


@dataclass(frozen=True, eq=False)
class Optimum:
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


def find_optimum(
    f: Function, errors: ErrorModel, earlier: Optimum | None = None, rough: Function | None = None
) -> Optimum:
    """The highest peak of f. If f has changed only a little, start from its `earlier` one.

    A `rough` likelihood, with nearly the same peaks and far cheaper, does the first of the work.
    """
    if not errors.free:
        return Optimum(np.zeros(0), np.zeros(0, dtype=bool), np.zeros(0, dtype=bool))
    if earlier:
        tops = [maximise(f, earlier.theta, errors.bounds)]
    else:
        tops = local_maxima(f, errors, rough)
    best = max(tops, key=lambda top: (not runs_away(top, errors.bounds).any(), top.value))
    check_variances_exist(best, errors)
    theta, at_lower, at_upper = compare_with_ends(f, best, errors)

    rivals = [top for top in tops if FLAT < best.value - top.value < RIVAL and is_clear(top)]
    rival = max(rivals, key=lambda top: top.value, default=None)
    drop = best.value - rival.value if rival else 0.0
    return Optimum(theta, at_lower, at_upper, rival.x if rival else None, drop, best.converged)


def local_maxima(f: Function, errors: ErrorModel, rough: Function | None) -> list[Maximum]:
    """Where Newton's method ends, from the most promising points of a grid."""
    axes, bounds = [parameter.starts for parameter in errors.free], errors.bounds
    grid = np.array(list(itertools.product(*axes)))
    heights = (rough or f)(grid) if len(grid) > 1 else np.zeros(1)
    # On a plateau, such as φ has around 0 if all gaps are long, the point nearest 0 should win.
    heights = np.where(np.isfinite(heights), heights, -np.inf) - 1e-10 * np.abs(grid).sum(axis=1)
    # Between the grid's points a peak can stand higher by an amount that grows with the rows.
    hopeful = heights >= heights.max() - 20 - errors.rows.n / 50
    starts = peaks_of_grid(grid, heights, hopeful, axes)
    if rough or len(starts) > 1:
        starts = shortlist(rough or f, starts, bounds)
    tops = [maximise(f, start, bounds) for start in starts]

    # A slight peak on the way up to a plateau can hide between the grid's points, and long steps
    # leap over it. Short ones from below found Wheat2's, which nlme reports as the estimate.
    below = np.flatnonzero(heights < heights.max() - 1)
    if below.size and not any(is_clear(top, limit=10) for top in tops):
        top = maximise(f, grid[below[heights[below].argmax()]], bounds, stride=0.1, steps=12)
        if top.converged or top.value > max(each.value for each in tops):
            tops.append(maximise(f, top.x, bounds))
    return tops


def shortlist(f: Function, starts: list[Floats], bounds: Floats) -> list[Floats]:
    """After a few steps from each start: those worth finishing, each peak once."""
    tops = [(maximise(f, start, bounds, tolerance=0.01, steps=20), start) for start in starts]
    tops.sort(key=lambda pair: (runs_away(pair[0], bounds).any(), -pair[0].value))
    kept: list[Floats] = []
    for top, start in tops:
        is_new = all(np.abs(top.x - x).max() > 0.2 for x in kept)
        allowance = 2 * RIVAL if is_clear(top) else 0.5  # only a clear peak can be a rival
        if is_new and not top.value < tops[0][0].value - allowance:
            # On a plateau the next search could not tell where to go, so it starts afresh.
            kept.append(top.x if (top.curvature.diagonal() > NEARLY).all() else start)
    return kept


def peaks_of_grid(
    grid: Floats, heights: Floats, hopeful: Bools, axes: list[Sequence[float]]
) -> list[Floats]:
    """The highest of the points that no neighbour beats, each moved up to where the top seems."""
    is_peak, stride, refined = hopeful.copy(), len(grid), grid.copy()
    for j, axis in enumerate(axes):
        stride //= len(axis)
        shape = -1, len(axis), stride  # so that the middle axis runs along parameter j
        along, peaks = heights.reshape(shape), is_peak.reshape(shape)
        peaks[:, 1:] &= along[:, 1:] >= along[:, :-1]
        peaks[:, :-1] &= along[:, :-1] >= along[:, 1:]
        refined[:, j] += to_vertex(np.array(axis)[:, None], along).ravel()
    ranked = np.argsort(-heights, kind="stable")
    return list(refined[ranked[is_peak[ranked]][:MOST_STARTS]])


def to_vertex(x: Floats, heights: Floats) -> Floats:
    """How far each inner point is from the top of the parabola through it and close neighbours."""
    slopes, middles = np.diff(heights, axis=1) / np.diff(x, axis=0), (x[1:] + x[:-1]) / 2
    rise, fall, moves = slopes[:, :-1], slopes[:, 1:], np.zeros(heights.shape)
    vertex = (rise * middles[1:] - fall * middles[:-1]) / (rise - fall)
    trusted = (rise - fall > FLAT) & (rise - fall < np.inf) & (x[2:] - x[:-2] < 1.5)
    moves[:, 1:-1] = np.where(trusted, vertex - x[1:-1], 0)
    return moves


def compare_with_ends(
    f: Function, best: Maximum, errors: ErrorModel
) -> tuple[Floats, Bools, Bools]:
    """θ, moved to any end that is as high, and for each parameter which ends are about as high."""
    theta, bounds = best.x, errors.bounds
    drops = np.full(bounds.shape, np.inf)
    for j in np.flatnonzero(~(standard_errors(best.curvature) < VAGUE)).tolist():
        ends = np.tile(theta, (2, 1))
        ends[:, j] = bounds[:, j]
        drops[:, j] = best.value - f(ends)
        if (np.abs(drops[:, j]) < FLAT).all():
            check_has_effect(f, errors, j)
            continue
        near, far = np.argsort(np.abs(ends[:, j] - theta[j]))
        if drops[near, j] > NEARLY and len(theta) > 1:  # the others may make up for the move
            end = maximise_holding(f, theta, bounds, j, bounds[near, j], FLAT)
            ends[near], drops[near, j] = end.x, best.value - end.value
            if abs(drops[near, j]) < NEARLY:  # and if the ridge runs the other way too, it is level
                other = maximise_holding(f, theta, bounds, j, bounds[far, j].clip(-3, 3), FLAT)
                drops[far, j] = best.value - other.value
        if -FLAT < drops[near, j] < LEVEL and drops[far, j] > NEARLY:
            theta = ends[near]

    # An end that is far higher is no peak: there the likelihood is unbounded.
    at_lower, at_upper = (np.abs(drops) < NEARLY) | (theta == bounds)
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


def check_variances_exist(best: Maximum, errors: ErrorModel) -> None:
    """Refuse a variance that falls to 0: σ and every standard error would then be arbitrary."""
    for j in np.flatnonzero(runs_away(best, errors.bounds)):
        if errors.free[j] not in getattr(errors.correlation, "parameters", ()):
            raise PureregError(
                f"{errors.free_names[j]} cannot be estimated, since the likelihood rises without "
                f"end: {errors.free[j].meanings[int(best.x[j] > 0)]}"
            )


def runs_away(top: Maximum, bounds: Floats) -> Bools:
    """Which parameters ended far out at a bound, with the likelihood still rising steeply."""
    return (top.x == bounds).any(axis=0) & (np.abs(top.x) > 1) & (np.abs(top.gradient) > 0.1)


def is_clear(top: Maximum, limit: float = VAGUE) -> bool:
    """Whether a search ended at a peak that falls away on every side, within `limit`."""
    return top.converged and bool((standard_errors(top.curvature) < limit).all())


def standard_errors(curvature: Floats) -> Floats:
    """The roots of the diagonal of the inverse curvature; NaN if there is no peak."""
    L = inverse_cholesky(curvature)
    return np.sqrt(np.vecdot(L.T, L.T))

"""What curve runs through a cloud of points, if we assume only that it is smooth?

At each x₀, fit a line to the nearest two thirds of the points. With h the distance to the last
of them, a point at u = (x - x₀) / h has the tricube weight (1 - |u|³)³. Then do it three more
times, with each point also weighted by the bisquare of its residual over six median residuals,
so that outliers lose their pull. Lines are fitted only at "anchors" about 1% of the range apart,
and their heights are joined up.

Past a few thousand points, close neighbours get nearly the same weight from every anchor. So we
pool them at their mean x, which moves the curve by far less than a pixel, and each pass reads the
data only once.

Cleveland (1979), J. Amer. Statist. Assoc. 74, 829.

>>> x = np.arange(8.0)
>>> lowess(x, x**2)[1].round(2)
array([-0.6 ,  1.88,  4.56,  9.57, 16.57, 25.56, 36.88, 48.4 ])
"""

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.errors import quiet
from purereg.numerics.scaling import binary_scale, median

MOST_POINTS, POOLS = 5000, 1000  # errs by up to 0.002 SD of y, for x spanning ten decades
# As in R, a weight is 1 within NEAR of its centre and 0 beyond FAR, in units of its reach.
NEAR, FAR = 0.001, 0.999


@quiet
def lowess(x: Floats, y: Floats, *, span: float = 2 / 3, passes: int = 3) -> tuple[Floats, Floats]:
    """The corners (x, y) of the smooth through finite points. R's `lowess` lies on this polygon.

    `span` is the share of the points in each window, and `passes` counts the robust refits.
    """
    order = np.argsort(x)
    x_unit, y_unit = binary_scale(x), binary_scale(y)
    x, y = x[order] / x_unit, y[order] / y_unit
    anchors = choose_anchors(x, order)
    at = x[anchors]
    reach = window_reach(x, at, min(len(x), max(2, int(span * len(x) + 1e-7))))
    starts = pool_starts(x)
    offsets = pooled_means(x, starts) - at[:, None]
    closeness = taper(np.abs(offsets), reach[:, None], 3)

    weights = np.ones(len(x))
    for passes_left in range(passes, -1, -1):
        mass, moment = np.add.reduceat(weights, starts), np.add.reduceat(weights * y, starts)
        heights = local_lines(offsets, closeness, mass, moment, NEAR * (x[-1] - x[0]))
        heights = np.where(np.isnan(heights), y[anchors], heights)  # a window of outliers alone
        if not passes_left:
            break
        size = np.abs(y - np.interp(x, at, heights))
        cutoff = 6 * median(size)
        # Stop once most points are fitted exactly. When all are, as five points are, R goes on
        # and weights them by their rounding errors.
        if cutoff <= max(1e-7 * size.mean(), 1e-12 * np.abs(heights).max()):
            break
        weights = taper(size, cutoff, 2)
    return at * x_unit, heights * y_unit


def choose_anchors(x: Floats, order: Ints) -> Ints:
    """Step through sorted x by as much as possible within 1% of the range, or to the next value."""
    step, anchors = 0.01 * (x[-1] - x[0]), []
    here, leapt = x[0], False
    while True:
        first, end = x.searchsorted(here), x.searchsorted(here, "right")
        # Of tied rows, R lands on the data's last after a leap, and otherwise on the first.
        anchors.append(first + (np.argmax if leapt else np.argmin)(order[first:end]))
        if end == len(x):
            return np.array(anchors)
        farthest = x.searchsorted(here + step, "right") - 1
        here, leapt = x[max(farthest, end)], farthest >= end


def window_reach(x: Floats, at: Floats, count: int) -> Floats:
    """The distance from each anchor to the farthest of its `count` nearest points."""
    # A window gains by sliding right while the anchor is past the middle of its first point
    # and the one after its last.
    first = np.searchsorted(x[:-count] + x[count:], 2 * at)
    return np.maximum(at - x[first], x[first + count - 1] - at)


def taper(distance: Floats, reach: Floats, power: int) -> Floats:
    """The tricube (power 3) or the bisquare (power 2) of distance / reach."""
    weights = (1 - np.minimum(distance / reach, 1) ** power) ** power
    weights[distance > FAR * reach] = 0
    weights[distance <= NEAR * reach] = 1
    return weights


def local_lines(
    offsets: Floats, closeness: Floats, mass: Floats, moment: Floats, least_spread: float
) -> Floats:
    """The height at each anchor of its weighted line, or a mean if x hardly varies there."""
    total = closeness @ mass
    centre, mean = (closeness * offsets) @ mass / total, closeness @ moment / total
    centred = offsets - centre[:, None]
    weighted = closeness * centred
    variance, covariance = (weighted * centred) @ mass / total, weighted @ moment / total
    return np.where(variance > least_spread**2, mean - centre * covariance / variance, mean)


def pool_starts(x: Floats) -> Ints:
    """Where each pool begins in sorted x. None spans much of the range, or many distinct points."""
    if len(x) <= MOST_POINTS:
        return np.arange(len(x))
    cuts = np.append(np.linspace(x[0], x[-1], POOLS), x[:: len(x) // POOLS])
    return np.union1d(x.searchsorted(cuts), x.searchsorted(cuts[cuts < x[-1]], "right"))


def pooled_means(x: Floats, starts: Ints) -> Floats:
    """Each pool's mean, taken from its first point so that tied points keep their exact place."""
    sizes = np.diff(starts, append=len(x))
    return x[starts] + np.add.reduceat(x - x[starts].repeat(sizes), starts) / sizes

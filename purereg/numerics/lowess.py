"""What curve runs through a cloud of points, if we assume only that it is smooth?

At each x₀, fit a line to the nearest two thirds of the points. With h the distance to the last
of them, a point at u = (x - x₀) / h has the tricube weight (1 - |u|³)³. Then do it three more
times, with each point also weighted by the bisquare of its residual over six median residuals,
so that outliers lose their pull. Lines are fitted only at "anchors" about 1% of the range apart,
and their heights are joined up.

That is still hundreds of weighted sums over most of the data. But between the places where some
anchor's weight changes its formula, all that we sum is a polynomial in x of degree 9 + 2. Such a
polynomial is fixed by its values at 12 nodes, so 12 weighted nodes can stand in for a whole run of
points, exactly, and each pass reads the data once.

Cleveland (1979), J. Amer. Statist. Assoc. 74, 829.

>>> x = np.arange(8.0)
>>> lowess(x, x**2)[1].round(2)
array([-0.6 ,  1.88,  4.56,  9.57, 16.57, 25.56, 36.88, 48.4 ])
"""

from itertools import pairwise

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.errors import quiet
from purereg.numerics.scaling import binary_scale, median

NODES = 12
ANGLES = np.pi * (np.arange(NODES) + 0.5) / NODES  # the nodes are at their cosines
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
    runs = Runs(x, at, reach)
    offsets = runs.nodes_from(at)
    closeness = taper(np.abs(offsets), reach[:, None], 3)

    weights = np.ones(len(x))
    for passes_left in range(passes, -1, -1):
        mass, moment = runs.condense(weights, y)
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


class Runs:
    """Sorted points, cut into runs inside which every anchor's weight is one polynomial."""

    def __init__(self, x: Floats, at: Floats, reach: Floats) -> None:
        radii = np.outer([NEAR, FAR], reach)
        cuts = x.searchsorted(at - radii), x.searchsorted(at + radii, "right")
        self.edges = np.union1d(cuts, [0, len(x)])
        self.low, counts = x[self.edges[:-1]], np.diff(self.edges)
        self.radius = (x[self.edges[1:] - 1] - self.low) / 2
        # Each point's place in its run, from -1 to 1.
        radius = np.where(self.radius > 0, self.radius, 1.0)
        self.places = (x - self.low.repeat(counts)) / radius.repeat(counts) - 1

    def nodes_from(self, at: Floats) -> Floats:
        """Where the nodes of all the runs are, seen from each anchor: (anchors, nodes)."""
        inside = np.outer(self.radius, 1 + np.cos(ANGLES))
        return ((self.low - at[:, None])[..., None] + inside).reshape(len(at), -1)

    def condense(self, w: Floats, y: Floats) -> Floats:
        """Two rows of values at the nodes, which sum with any polynomial as w and w y do."""
        sums = np.empty((2, len(self.low), NODES))
        for i, (a, b) in enumerate(pairwise(self.edges.tolist())):
            T = chebyshev(self.places[a:b])
            sums[0, i], sums[1, i] = T @ w[a:b], T @ (w[a:b] * y[a:b])
        sums[..., 0] /= 2
        return (sums @ chebyshev(np.cos(ANGLES))).reshape(2, -1) * (2 / NODES)


def chebyshev(t: Floats) -> Floats:
    """The polynomials Tₖ(cos a) = cos ka, one in each row. They are orthogonal over the nodes."""
    T, twice = np.empty((NODES, len(t))), 2 * t
    T[0], T[1] = 1, t
    for before, last, new in zip(T, T[1:], T[2:], strict=False):
        np.multiply(twice, last, out=new)
        new -= before
    return T

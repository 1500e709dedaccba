"""How do values go with a covariate? A smooth shows it for numbers, and boxes for a factor.

A box spans a level's quartiles, with a bar at the median. Its whiskers reach the farthest values
within one and a half times its height. The values themselves are drawn too, spread sideways.

Tukey (1977), Exploratory Data Analysis, chapter 2.

>>> five_numbers(np.array([1.0, 2, 3, 4, 20]), np.zeros(5, dtype=np.intp))[1].ravel()
array([1., 2., 3., 4., 4.])
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.data import Factor
from purereg.diagnostics.covariates import FITTED, UNNAMED, Covariate, covariate
from purereg.diagnostics.samples import groups_by_size
from purereg.fits.fit import Fit
from purereg.plots import axis
from purereg.plots.panel import INK, RED, Panel

HALF_WIDTH = 0.3  # of a box, where the levels are 1 apart


def along_axis(fit: Fit, against: Any) -> Covariate:
    """What the user gave as `against`, which must fit on one axis."""
    found = covariate(fit, against)
    if not isinstance(found.values, Factor):
        found.numbers()
    names = {FITTED: "Fitted value", UNNAMED: "x"}
    return replace(found, name=names.get(found.name, found.name))


def draw_against(panel: Panel, against: Covariate, y: Floats) -> Floats:
    """The points, and their smooth or their boxes. Gives the points' x as drawn."""
    x = place(panel, against)
    panel.points(x, y)
    if isinstance(against.values, Factor):
        draw_boxes(panel, against.values.codes, y)
    else:
        panel.smooth(x, y)
    return x


def place(panel: Panel, against: Covariate) -> Floats:
    """Set up the horizontal axis for a covariate, and give each row's place along it."""
    if isinstance(factor := against.values, Factor):
        axis.levels(panel, factor.levels)
        return np.where(
            factor.codes < 0, np.nan, factor.codes + 0.7 * HALF_WIDTH * jitter(factor.codes)
        )
    if against.is_dates:
        axis.dates(panel)
    return against.numbers() / axis.unit(panel, "x", against.numbers())


def jitter(codes: Ints) -> Floats:
    """Offsets between -1 and 1 that spread each level's points evenly, the same way each time."""
    order = np.argsort(codes, kind="stable")
    rank = np.empty(len(codes))
    rank[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    golden_ratio = (1 + math.sqrt(5)) / 2  # its multiples leave the smallest gaps, modulo 1
    return (0.5 + rank * golden_ratio) % 1 * 2 - 1


def draw_boxes(panel: Panel, codes: Ints, y: Floats) -> None:
    shown = (codes >= 0) & np.isfinite(y)
    x, (low, first, middle, third, high) = five_numbers(y[shown], codes[shown])
    left, right, gap = x - HALF_WIDTH, x + HALF_WIDTH, np.full(len(x), np.nan)

    def draw(role: str, xs: list[Floats], ys: list[Floats], **style: object) -> None:
        """One broken line serves all the levels, however many."""
        panel.line(np.ravel([*xs, gap], "F"), np.ravel([*ys, gap], "F"), role, **style)

    thin = {"color": INK, "lw": 0.8 if len(x) <= panel.width else 0.3}
    draw("boxes", [left, right, right, left, left], [first, first, third, third, first], **thin)
    draw("whiskers", [x, x, gap, x, x], [low, first, gap, third, high], **thin)
    draw("medians", [left, right], [middle, middle], color=RED, solid_capstyle="butt")


def five_numbers(y: Floats, codes: Ints) -> tuple[Floats, Floats]:
    """The levels that have values, and in five rows the whiskers' ends, quartiles and median."""
    sizes = np.bincount(codes)
    present = np.flatnonzero(sizes)
    five = np.empty((5, len(present)))
    for alike, rows in groups_by_size(y[np.argsort(codes)], sizes[present]):
        first, middle, third = np.quantile(rows, [0.25, 0.5, 0.75], axis=1)
        reach = 1.5 * (third - first)
        inside = ((first - reach <= rows.T) & (third + reach >= rows.T)).T
        low = np.minimum(first, rows.min(axis=1, where=inside, initial=np.inf))
        high = np.maximum(third, rows.max(axis=1, where=inside, initial=-np.inf))
        five[:, alike] = low, first, middle, third, high
    return present.astype(np.float64), five

"""How does a cloud of points stay quick to draw at a million rows?

It is thinned on a grid of cells smaller than a dot: one point stands for each occupied cell, and
is darker the more it holds. So no point is ever further than a dot's width from one that is drawn,
and a lone point is always drawn itself.

>>> x = np.array([0.0, 0.0001, 0.0002, 0.5, 1.0])
>>> kept, counts = thin(x, x)
>>> x[kept], counts
(array([0.5, 1. , 0. ]), array([1, 1, 3]))
"""

import math

import numpy as np

from purereg.arrays import Floats, Ints

CELLS = 180  # along each axis; in a panel of the usual size, a cell is half a dot wide


def thin(x: Floats, y: Floats, cells: int = CELLS) -> tuple[Ints, Ints]:
    """One point from each occupied cell, and how many it stands for; the fullest come last."""
    cell = cell_of(x, cells) * (cells + 1) + cell_of(y, cells)
    counts = np.bincount(cell)
    chosen = np.empty(len(counts), dtype=np.intp)
    chosen[cell] = np.arange(len(cell))
    extremes = np.array([x.argmin(), x.argmax(), y.argmin(), y.argmax()])
    occupied = np.flatnonzero(counts)
    kept = np.union1d(chosen[np.setdiff1d(occupied, cell[extremes])], extremes)
    kept = kept[np.argsort(counts[cell[kept]], kind="stable")]
    return kept, counts[cell[kept]]


def cell_of(x: Floats, cells: int) -> Ints:
    low, high = x.min(), x.max()
    return ((x - low) / (high - low or 1) * cells).astype(np.intp)


def shades(colour: Floats, counts: Ints) -> Floats:
    """Red, green and blue for each dot: from a tint of the colour, for one row, to a dark shade."""
    depth = np.log(counts)[:, None] / math.log(max(counts.max(), 20))
    return (1 - depth) * (0.35 + 0.65 * colour) + depth * 0.35 * colour

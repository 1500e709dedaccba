"""Where does a label go, so that it hides nothing and stays inside the axes?

That depends on sizes in pixels, which are known only when the figure is drawn, and which change
when it is resized or zoomed. So an invisible artist places the labels anew just before each
drawing. Each label in turn tries spots around its point, and takes the one that covers least.

Christensen, Marks and Shieber (1995), ACM Trans. Graphics 14, 203.

This is the only module that needs matplotlib in order to load.
"""

from functools import partial
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib import dates as dates
from matplotlib.artist import Artist
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgb as to_rgb
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke as withStroke
from matplotlib.text import Annotation, Text
from matplotlib.ticker import AutoLocator

from purereg.arrays import Floats

# The sides of a point, best first, and the gaps from it in points (1/72 inch).
SIDES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
GAPS = np.array([6, 13, 22, 34, 48, 64, 84])


class LabelPlacer(Artist):
    """Moves its `labels`, the most important first, clear of each other and of the data."""

    zorder = -1  # drawn before the labels are

    def __init__(self) -> None:
        super().__init__()
        self.labels: list[Annotation] = []
        self.hidden: list[Annotation] = []  # by us, for lack of room
        self.set_in_layout(False)

    def draw(self, renderer: Any) -> None:
        ax: Any = self.axes
        point = renderer.points_to_pixels(1.0)
        frame = ax.bbox.padded(-2 * point).extents
        clouds = [c.get_offsets() for c in ax.collections if isinstance(c, PathCollection)]
        dots = ax.transData.transform(np.vstack([np.empty((0, 2)), *clouds]))
        ink = np.vstack([np.empty((0, 2)), *map(trace, ax.lines)])
        taken, leaders = np.empty((0, 4)), np.empty((0, 2))
        # The user may have removed or hidden some since the last drawing.
        wanted = [
            one for one in self.labels if one.axes and (one.get_visible() or one in self.hidden)
        ]
        for label in wanted:
            anchor = ax.transData.transform(label.xy)
            label.set(visible=ax.bbox.padded(point).contains(*anchor), position=(0, 0))
            if not label.get_visible():
                continue
            size = np.array(Text.get_window_extent(label, renderer).size)
            boxes = spots_around(anchor, size, frame, point)
            centres = (boxes[:, :2] + boxes[:, 2:]) / 2
            paths = np.linspace(anchor, centres, 30, axis=1)  # where each leader line would run
            near = dots[(np.abs(dots - anchor) < size + (GAPS[-1] + 5) * point).all(axis=1)]

            cost = np.arange(len(boxes)) / len(SIDES)
            cost += 4 * np.sqrt(covers(boxes, near, 3 * point).sum(axis=1))
            cost += 1.5 * covers(boxes, ink, point).any(axis=1)
            cost += 6 * covers(boxes, leaders, point).any(axis=1)
            cost += 6 * covers(taken, paths, 0).any(axis=(0, 2))
            cost[overlaps(boxes, taken, 2 * point)] = np.inf
            best = cost.argmin()
            room = np.isfinite(cost[best]) and (size <= frame[2:] - frame[:2]).all()
            label.set_visible(bool(room))
            label.set_position(tuple((centres[best] - anchor) / point))
            if label.get_visible():
                taken = np.vstack([taken, boxes[best]])
                leaders = np.vstack([leaders, paths[best]])
        self.hidden = [label for label in wanted if not label.get_visible()]


def spots_around(anchor: Floats, size: Floats, frame: Floats, point: float) -> Floats:
    """The boxes (left, bottom, right, top) that a label could take, nearest first."""
    gaps = np.repeat(GAPS, len(SIDES)) * point
    sides = np.tile(SIDES, (len(GAPS), 1))
    centres = anchor + sides * (size / 2 + (gaps / np.hypot(*sides.T))[:, None])
    # Sliding along the frame gives a point in a corner as many spots as any other.
    centres = np.clip(centres, frame[:2] + size / 2, frame[2:] - size / 2)
    return np.hstack([centres - size / 2, centres + size / 2])


def trace(line: Any) -> Floats:
    """Pixels along a line, close enough together that no label fits between them."""
    corners = line.get_transform().transform(line.get_xydata())
    if not len(corners):
        return corners
    steps = np.linspace(0, len(corners) - 1, 400)
    return np.column_stack([np.interp(steps, np.arange(len(corners)), c) for c in corners.T])


def covers(boxes: Floats, points: Floats, margin: float) -> Any:
    """Whether each box (first axis) has each of the points (other axes) in it or near it."""
    x, y = points[..., 0], points[..., 1]
    left, bottom, right, top = boxes.T.reshape(4, len(boxes), *[1] * x.ndim)
    return (x > left - margin) & (x < right + margin) & (y > bottom - margin) & (y < top + margin)


def overlaps(boxes: Floats, others: Floats, margin: float) -> Any:
    """Whether each box comes within the margin of any of the others."""
    a, b = boxes[:, None], others[None]
    meet: Any = (a[..., :2] < b[..., 2:] + margin) & (b[..., :2] < a[..., 2:] + margin)
    return meet.all(axis=2).any(axis=1)


def caption(ax: Any, **style: Any) -> Any:
    """Small print, still empty, that stays below the horizontal axis and its name."""
    return ax.annotate(
        "", (0.5, 0), (0, -4), xycoords=("axes fraction", partial(lowest_part, ax)),
        textcoords="offset points", ha="center", va="top", fontsize="small", gid="caption", **style,
    )  # fmt: skip


def lowest_part(ax: Any, renderer: Any) -> Any:
    if ax.xaxis.get_visible() and ax.xaxis.label.get_visible():
        return ax.xaxis.label.get_window_extent(renderer)
    return ax.xaxis.get_tightbbox(renderer) or ax.bbox


def has_default_ticks(axis: Any) -> bool:
    """Whether an axis is linear, and nobody has chosen its ticks."""
    return isinstance(axis.get_major_locator(), AutoLocator)


class Sheet(Figure):
    """A figure that a notebook shows once, not as a cell's value and again at the cell's end."""

    def _repr_html_(self) -> Any:
        if "inline" in plt.get_backend():
            plt.close(self)
        return super()._repr_html_()


def new_figure(rows: int, columns: int, size: tuple[float, float]) -> list[Any]:
    """The axes of a new figure. It is made through pyplot, so that `plt.show()` finds it."""
    figure = plt.figure(figsize=size, FigureClass=Sheet)
    figure.set_layout_engine("constrained", h_pad=0.09, w_pad=0.09)
    return list(figure.subplots(rows, columns, squeeze=False).flat)

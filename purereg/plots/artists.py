"""Where does a label go, so that it hides nothing and stays inside the axes?

That depends on sizes in pixels, which are known only when the figure is drawn, and which change
when it is resized or zoomed. So an invisible artist places the labels anew just before each
drawing. Each label in turn tries spots around its point, and takes the one that covers least.

Christensen, Marks and Shieber (1995), ACM Trans. Graphics 14, 203.

This is the only module that needs matplotlib in order to load.
"""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.text import Annotation, Text

from purereg.arrays import Floats

# The sides of a point, best first, and the gaps from it in points (1/72 inch).
SIDES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
GAPS = np.array([4.5, 12, 22, 34, 48, 64, 84])


class LabelPlacer(Artist):
    """Moves its `labels`, the most important first, clear of each other and of the data."""

    zorder = -1  # drawn before the labels are

    def __init__(self) -> None:
        super().__init__()
        self.labels: list[Annotation] = []
        self.set_in_layout(False)

    def draw(self, renderer: Any) -> None:
        ax: Any = self.axes
        point = renderer.points_to_pixels(1.0)
        frame = ax.bbox.padded(-2 * point).extents
        clouds = [ax.transData.transform(cloud.get_offsets()) for cloud in ax.collections]
        dots = np.vstack([np.empty((0, 2)), *clouds])
        ink = np.vstack([np.empty((0, 2)), *map(trace, ax.lines)])
        taken = np.empty((0, 4))
        for label in self.labels:
            anchor = ax.transData.transform(label.xy)
            label.set(visible=True, position=(0, 0))
            size = Text.get_window_extent(label, renderer).size
            gaps = np.repeat(GAPS, len(SIDES))[:, None] * point
            sides = np.tile(SIDES, (len(GAPS), 1))
            centres = anchor + sides * (size / 2 + gaps / np.hypot(*sides.T)[:, None])
            # Sliding along the frame gives a point in a corner as many spots as any other.
            centres = np.clip(centres, frame[:2] + size / 2, frame[2:] - size / 2)
            boxes = np.hstack([centres - size / 2, centres + size / 2])

            cost = np.arange(len(boxes)) / len(SIDES)
            cost += 4 * np.sqrt(covered(boxes, dots, 3 * point))
            cost += 1.5 * (covered(boxes, ink, point) > 0)
            cost[overlaps(boxes, taken, point)] = np.inf
            best = cost.argmin()
            room = np.isfinite(cost[best]) and (size <= frame[2:] - frame[:2]).all()
            label.set_visible(bool(room and ax.bbox.padded(point).contains(*anchor)))
            label.set_position(tuple((centres[best] - anchor) / point))
            if label.arrow_patch is not None:
                label.arrow_patch.set_visible(bool(best >= len(SIDES)))
            if label.get_visible():
                taken = np.vstack([taken, boxes[best]])


def trace(line: Any) -> Floats:
    """Pixels along a line, close enough together that no label fits between them."""
    corners = line.get_transform().transform(line.get_xydata())
    if not len(corners):
        return corners
    steps = np.linspace(0, len(corners) - 1, 400)
    return np.column_stack([np.interp(steps, np.arange(len(corners)), c) for c in corners.T])


def covered(boxes: Floats, points: Floats, margin: float) -> Floats:
    """How many of the points lie in or near each box (left, bottom, right, top)."""
    (x, y), (left, bottom, right, top) = points.T, boxes.T[..., None]
    near = (x > left - margin) & (x < right + margin) & (y > bottom - margin) & (y < top + margin)
    return near.sum(axis=1)


def overlaps(boxes: Floats, others: Floats, margin: float) -> Any:
    """Whether each box comes within the margin of any of the others."""
    a, b = boxes[:, None], others[None]
    meet = (a[..., :2] < b[..., 2:] + margin) & (b[..., :2] < a[..., 2:] + margin)
    return meet.all(axis=2).any(axis=1)


class Sheet(Figure):
    """A figure that a notebook shows once, not as a cell's value and again at the cell's end."""

    def _repr_html_(self) -> Any:
        if "inline" in plt.get_backend():
            plt.close(self)
        return super()._repr_html_()  # type: ignore[misc]


def new_figure(rows: int, columns: int, size: tuple[float, float]) -> list[Any]:
    """The axes of a new figure. It is made through pyplot, so that `plt.show()` finds it."""
    figure = plt.figure(figsize=size, layout="constrained", FigureClass=Sheet)
    return list(figure.subplots(rows, columns, squeeze=False).flat)

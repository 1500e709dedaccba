"""How does every plot get the same look, and stay quick at a million rows?

A Panel is one pair of axes with the few marks that our plots are made of. All text goes through
it, and is drawn as it is spelled. A large cloud is thinned on a grid of cells smaller than a dot:
one point stands for each occupied cell, and is darker the more it holds. So no point is ever
further than a dot's width from one that is drawn, and a lone point is always drawn itself.

The colours are those of Okabe and Ito (2008), Color Universal Design.

>>> x = np.array([0.0, 0.0001, 0.0002, 0.5, 1.0])
>>> kept, counts = thin(x, x)
>>> x[kept], counts
(array([0.5, 1. , 0. ]), array([1, 1, 3]))
"""

import math
from collections.abc import Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.errors import PureregError
from purereg.numerics.lowess import lowess
from purereg.plots.naming import LITERAL, Names, fold, shorten

if TYPE_CHECKING:
    from matplotlib.axes import Axes as Axes
    from matplotlib.figure import Figure as Figure
else:
    Axes = Figure = Any

BLUE, RED, GREEN, PURPLE, ORANGE, SKY = (
    "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"
)  # fmt: skip
GREY, INK = "#767676", "#222222"
COLOURS, DASHES = (RED, GREEN, INK, PURPLE, ORANGE, SKY), ("-", "--", "-.", ":", (0, (8, 2)))
SHADE: dict[str, Any] = {"color": GREY, "alpha": 0.18, "lw": 0}

MOST_VECTORS = 1000  # more dots than this become one image inside a PDF or an SVG
MOST_DOTS, CELLS = 10_000, 180  # more dots than this are thinned, on a grid of CELLS × CELLS
NARROW, NARROW_CELLS = 30, 100  # a panel of fewer characters across has room for fewer cells
MOST_PANELS = 36


class Panel:
    """Axes, the user's or new ones, with a title and the names of x and y."""

    def __init__(self, ax: Any, title: str, x_name: str, y_name: str) -> None:
        self.ax = ax = artists().new_figure(1, 1, (5.2, 4))[0] if ax is None else ax
        if not isinstance(ax, artists().plt.Axes):
            raise PureregError(f"ax must be matplotlib axes, not {type(ax).__name__}")
        figure_width = ax.figure.bbox.width / ax.figure.dpi
        self.width = max(20, round(11 * ax.get_position().width * figure_width))  # in characters
        ax.set_title(
            fold(title, self.width), loc="left", fontsize="medium", weight="bold", **LITERAL
        )
        ax.set_xlabel(fold(x_name, self.width), **LITERAL)
        ax.set_ylabel(fold(y_name, self.width * 4 // 5), **LITERAL)
        ax.spines[["top", "right"]].set_visible(False)
        ax.tick_params(labelsize="small")
        ax.locator_params(axis="x", nbins=6)
        ax.locator_params(axis="y", nbins=8)
        for axis in (ax.xaxis, ax.yaxis):
            axis.get_offset_text().set_fontsize("small")
            # Long runs of zeros would make the ticks collide.
            if isinstance(formatter := axis.get_major_formatter(), artists().plt.ScalarFormatter):
                formatter.set_powerlimits((-4, 6))
        self.placer = ax.add_artist(artists().LabelPlacer())
        self.notes: list[str] = []
        self.halo: list[Any] = []  # sets lines off from a dark cloud
        self.caption = ax.annotate(
            "", (0.5, 0), (0, -4), xycoords=ax.xaxis.label, textcoords="offset points",
            ha="center", va="top", fontsize="small", color=GREY, **LITERAL,
        )  # fmt: skip

    def points(self, x: Floats, y: Floats) -> None:
        """A cloud of dots, less any that are not finite."""
        shown = np.isfinite(x) & np.isfinite(y)
        x, y = (x, y) if shown.all() else (x[shown], y[shown])
        style: dict[str, Any] = {"color": BLUE, "s": 20, "alpha": 0.75}
        if len(x) > 300:
            style.update(s=9, alpha=0.5, rasterized=len(x) > MOST_VECTORS)
        if len(x) > MOST_DOTS:
            cells = NARROW_CELLS if self.width < NARROW else CELLS
            kept, counts = thin(x, self.ax.yaxis.get_transform().transform(y), cells)
            depth = np.log(counts) / math.log(max(counts.max(), 20))
            x, y = x[kept], y[kept]
            shades = (1 - depth[:, None]) * [0.34, 0.65, 0.86] + depth[:, None] * [0, 0.13, 0.3]
            style.update(color=shades, alpha=1, s=9 if cells == CELLS else 18)
            self.halo = [
                artists().patheffects.withStroke(linewidth=3, foreground="white", alpha=0.8)
            ]
            self.note("Darker dots stand for more rows")
        self.ax.scatter(x, y, linewidths=0, zorder=2, gid="points", **style)

    def line(self, x: Any, y: Any, role: str, **style: Any) -> Any:
        """A curve. Its `role` is its gid, by which it can be found and restyled."""
        style = {"color": RED, "lw": 1.6, "zorder": 3, "path_effects": self.halo, **style}
        return self.ax.plot(x, y, gid=role, **style)[0]

    def smooth(self, x: Floats, y: Floats) -> None:
        shown = np.isfinite(y)
        if shown.any():
            self.line(*lowess(x[shown], y[shown]), "lowess")

    def rule(self, role: str, *, x: float | None = None, y: float = 0, **style: Any) -> Any:
        """A reference line right across the panel: upright at x, or else level at y."""
        style = {"color": GREY, "lw": 0.9, "ls": "--", "zorder": 2.5, "gid": role, **style}
        return self.ax.axhline(y, **style) if x is None else self.ax.axvline(x, **style)

    def label(self, x: float, y: float, text: str, *, colour: str = INK) -> None:
        """Text near a point; exactly where is settled when the figure is drawn."""
        leader = {"arrowstyle": "-", "color": GREY, "lw": 0.5, "shrinkA": 0, "shrinkB": 2.5}
        label = self.ax.annotate(
            shorten(text), (x, y), (0, 0), textcoords="offset points", arrowprops=leader,
            ha="center", va="center", fontsize="small", color=colour, zorder=5, in_layout=False,
            annotation_clip=False, gid="label", **LITERAL,
        )  # fmt: skip
        self.placer.labels.append(label)

    def label_largest(self, x: Floats, y: Floats, size: Floats, names: Names) -> None:
        """Name the points of greatest size, and ring them, whatever was thinned."""
        if not names.count:
            return
        rows = names.largest(np.where(np.isfinite(x) & np.isfinite(y), size, 0))
        style: dict[str, Any] = {"s": 20, "color": BLUE, "ec": INK, "lw": 0.7, "zorder": 4}
        self.ax.scatter(x[rows], y[rows], gid="labelled", **style)
        for i, name in zip(rows, names.labels.take(rows), strict=True):
            self.label(x[i], y[i], name)

    def note(self, *texts: str) -> None:
        """Lines of small print under the panel, where they can hide nothing."""
        self.notes += [fold(text[0].upper() + text[1:], self.width * 3 // 2) for text in texts]
        self.caption.set_text("\n".join(self.notes))

    def note_missing(self, values: Floats, names: Names, reason: str) -> None:
        """Say which rows have nothing to draw."""
        if (absent := np.isnan(values)).any():
            self.note(f"Not shown ({reason}): {names.listed(absent)}")

    def blank(self, reason: str) -> None:
        """Say why the panel is empty."""
        self.ax.annotate(reason, (0.5, 0.5), xycoords="axes fraction", ha="center", color=GREY)
        self.ax.set(xticks=[], yticks=[])

    def legend(self, handles: Sequence[Any], names: Sequence[str], **place: Any) -> None:
        # Matplotlib drops an entry that starts with "_", so the names go in afterwards.
        legend = self.ax.legend(
            handles, ["-"] * len(names), fontsize="small", edgecolor="none", **place
        )
        for text, name in zip(legend.get_texts(), names, strict=True):
            text.set(text=fold(name, self.width), **LITERAL)

    def tame(self, y: Floats, usual: float) -> float:
        """Make the ends of y logarithmic if outliers would squash the rest. Gives y's `unit`."""
        linear = 10.0 ** math.ceil(math.log10(2.5 * usual)) if usual > 0 else math.inf
        if (largest := magnitude(y)) <= 10 * linear:
            return self.unit("y", y)
        decades = math.ceil(math.log10(largest) - math.log10(linear))
        unit = self.unit("y", np.array([linear]))
        linear /= unit
        self.ax.set_yscale("symlog", linthresh=linear, linscale=decades / 1.5)
        self.ax.set_ymargin(min(0.05, 2 / decades))  # a wider margin could overflow
        ticks = linear * np.append(0.5, 10.0 ** np.arange(0, decades + 1, math.ceil(decades / 3)))
        self.ax.yaxis.set_major_locator(artists().plt.FixedLocator([*-ticks, 0, *ticks]))
        self.ax.yaxis.set_major_formatter("{x:g}")
        self.ax.minorticks_off()
        self.note(f"The vertical axis is logarithmic beyond ±{linear:g}")
        return unit

    def unit(self, axis: str, values: Floats) -> float:
        """What to divide by: 1, or a stated power of ten for sizes that break matplotlib."""
        largest = magnitude(values)
        if largest == 0 or 1e-100 < largest < 1e100:
            return 1.0
        unit, name = 10.0 ** math.floor(math.log10(largest)), getattr(self.ax, f"{axis}axis").label
        name.set_text(f"{name.get_text()} / {unit:.0e}")
        return unit

    def from_zero(self, axis: str) -> None:
        """Start an axis at zero, or just before, so that a dot at zero is whole."""
        self.ax.update_datalim([(0, 0)], updatex=axis == "x", updatey=axis == "y")
        self.ax.autoscale_view()

    def whole_numbers(self) -> None:
        """Put the ticks of x on integers only."""
        self.ax.locator_params(axis="x", integer=True, min_n_ticks=1)


def artists() -> ModuleType:
    """The part that needs matplotlib, loaded only when something is drawn."""
    try:
        from purereg.plots import artists
    except ModuleNotFoundError as error:
        raise PureregError(
            'plots need matplotlib: pip install matplotlib, or pip install ".[plot]" in a clone'
        ) from error
    return artists


def grid_of(ax: Any, count: int) -> list[Any]:
    """Axes for so many panels: the user's, or a new figure that is about square."""
    if ax is not None:
        axes = list(np.ravel(ax))
        if len(axes) != count:
            raise PureregError(f"ax must hold {count} axes, one for each panel, not {len(axes)}")
        return axes
    if count > MOST_PANELS:
        raise PureregError(f"a figure holds at most {MOST_PANELS} panels, not {count}; name some")
    columns = count if count <= 3 else math.ceil(math.sqrt(count))
    rows = math.ceil(count / columns)
    width, height = (4.7, 3.9) if columns <= 2 else (3.6, 3)
    axes = artists().new_figure(rows, columns, (columns * width, rows * height))
    for spare in axes[count:]:
        spare.remove()
    return axes[:count]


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


def magnitude(values: Floats) -> float:
    return float(np.max(np.abs(values), initial=0, where=np.isfinite(values)))


def cell_of(x: Floats, cells: int) -> Ints:
    low, high = x.min(), x.max()
    return ((x - low) / (high - low or 1) * cells).astype(np.intp)

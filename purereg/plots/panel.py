"""How does every plot get the same look?

A Panel is one pair of axes with the few marks that our plots are made of. All text goes through
it, and is drawn as it is spelled. Groups differ in their markers and dashes as well as in their
colours, so that a figure survives printing in grey.

The colours are those of Okabe and Ito (2008), Color Universal Design.

>>> panel = Panel(None, "Cost in $", "x", "y")
>>> panel.points(np.array([1.0, 2.0, np.nan]), np.array([3.0, 4.0, 5.0]))
>>> panel.ax.collections[0].get_offsets().tolist()
[[1.0, 3.0], [2.0, 4.0]]
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from purereg.arrays import Floats
from purereg.errors import PureregError
from purereg.numerics.lowess import lowess
from purereg.plots import clouds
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
MARKERS = "os^DvPX"
SHADE: dict[str, Any] = {"color": GREY, "alpha": 0.18, "lw": 0}

MOST_VECTORS = 1000  # more dots than this become one image inside a PDF or an SVG
MOST_DOTS = 10_000  # more dots than this are thinned
NARROW, NARROW_CELLS = 30, 100  # a panel of fewer characters across has room for fewer cells
MOST_PANELS = 36


@dataclass(frozen=True)
class Style:
    """The look of one group."""

    colour: Any = BLUE
    marker: str = "o"
    dashes: Any = "-"


class Panel:
    """Axes, the user's or new ones, with a title and the names of x and y.

    A new figure is wider if x has many `places` for levels, or if a `legend` goes beside it.
    """

    def __init__(
        self,
        ax: Any,
        title: str,
        x_name: str,
        y_name: str,
        *,
        places: int = 0,
        legend: bool = False,
    ) -> None:
        if ax is None:
            width = min(max(5.2, 0.2 * places), 10.5) + 1.2 * legend
            ax = artists().new_figure(1, 1, (width, 4 + (places > 12) * 0.6))[0]
        if not isinstance(ax, artists().plt.Axes):
            raise PureregError(f"ax must be matplotlib axes, not {type(ax).__name__}")
        self.ax, inches = ax, ax.get_position().width * ax.figure.bbox.width / ax.figure.dpi
        self.width = max(20, round(11 * (inches - legend)))  # in characters
        ax.set_title(
            fold(title, self.width), loc="left", fontsize="medium", weight="bold", **LITERAL
        )
        ax.set_xlabel(fold(x_name, self.width), **LITERAL)
        ax.set_ylabel(fold(y_name, self.width * 4 // 5), **LITERAL)
        ax.spines[["top", "right"]].set_visible(False)
        ax.tick_params(labelsize="small")
        for axis, most_ticks in ((ax.xaxis, 6), (ax.yaxis, 8)):
            axis.get_offset_text().set_fontsize("small")
            if artists().has_default_ticks(axis):
                axis.get_major_locator().set_params(nbins=most_ticks)
            # Long runs of zeros would make the ticks collide.
            if isinstance(formatter := axis.get_major_formatter(), artists().plt.ScalarFormatter):
                formatter.set_powerlimits((-4, 6))
        self.placer = ax.add_artist(artists().LabelPlacer())
        self.notes: list[str] = []
        self.halo: list[Any] = []  # sets lines off from a dark cloud
        self.caption = artists().caption(ax, color=GREY, **LITERAL)

    def points(self, x: Floats, y: Floats, *, style: Style | None = None, of: int = 0) -> None:
        """A cloud of dots, less any that are not finite. A group's is one part `of` more rows."""
        shown = np.isfinite(x) & np.isfinite(y)
        for name, values in (("x", x), ("y", y)):
            if getattr(self.ax, f"get_{name}scale")() == "log" and (values <= 0).any():
                self.note(f"Not shown: values of 0 or less, on the logarithmic {name} axis")
                shown &= values > 0
        x, y = (x, y) if shown.all() else (x[shown], y[shown])
        n, look = max(len(x), of), style or Style()
        dots: dict[str, Any] = {"color": look.colour, "marker": look.marker, "s": 20}
        dots["alpha"] = 0.75 if style is None else 0.45  # a group's fit must stand out from it
        if n > 300:
            dots.update(s=9, alpha=dots["alpha"] / 1.5, rasterized=n > MOST_VECTORS)
        if n > MOST_DOTS and len(x):
            cells = NARROW_CELLS if self.width < NARROW else clouds.CELLS
            along = self.ax.xaxis.get_transform(), self.ax.yaxis.get_transform()
            kept, counts = clouds.thin(along[0].transform(x), along[1].transform(y), cells)
            x, y, colour = x[kept], y[kept], np.array(artists().to_rgb(look.colour))
            dots.update(color=clouds.shades(colour, counts), s=9 if cells == clouds.CELLS else 18)
            dots["alpha"] = 1 if style is None else 0.25
            self.halo = [artists().withStroke(linewidth=3, foreground="white", alpha=0.8)]
            self.note("Darker dots stand for more rows")
        self.ax.scatter(x, y, linewidths=0, zorder=2, gid="points", **dots)

    def marker(self, style: Style) -> Any:
        """One of a group's dots, for a legend."""
        return artists().plt.Line2D([], [], color=style.colour, marker=style.marker, ms=5, lw=0)

    def line(self, x: Any, y: Any, role: str, **style: Any) -> Any:
        """A curve. Its `role` is its gid, by which it can be found and restyled."""
        style = {"color": RED, "lw": 1.6, "zorder": 3, "path_effects": self.halo, **style}
        return self.ax.plot(x, y, gid=role, **style)[0]

    def guide(self, x: Any, y: Any, role: str, **style: Any) -> Any:
        """A curve that may run out of the panel, since the view does not grow to hold it."""
        style = {"color": RED, "lw": 1.6, "zorder": 3, "path_effects": self.halo, **style}
        return self.ax.add_artist(artists().plt.Line2D(x, y, gid=role, **style))

    def smooth(self, x: Floats, y: Floats) -> None:
        """Lowess, along x as it is seen: on a logarithmic axis, along log x."""
        logarithmic = self.ax.get_xscale() == "log"
        x = np.log(x) if logarithmic else x
        if (shown := np.isfinite(x) & np.isfinite(y)).any():
            at, heights = lowess(x[shown], y[shown])
            self.line(np.exp(at) if logarithmic else at, heights, "lowess")

    def rule(self, role: str, *, x: float | None = None, y: float = 0, **style: Any) -> Any:
        """A reference line right across the panel: upright at x, or else level at y."""
        style = {"color": GREY, "lw": 0.9, "ls": "--", "zorder": 2.5, "gid": role, **style}
        value, scale = (y, self.ax.get_yscale()) if x is None else (x, self.ax.get_xscale())
        if scale == "log" and value <= 0:  # it has no place, but a legend may want it
            return artists().plt.Line2D([], [], **style)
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
        lines = [fold(text[0].upper() + text[1:], self.width * 3 // 2) for text in texts]
        self.notes += [line for line in lines if line not in self.notes]
        self.caption.set_text("\n".join(self.notes))

    def note_missing(self, values: Floats, names: Names, reason: str) -> None:
        """Say which rows have nothing to draw."""
        if (absent := np.isnan(values)).any():
            self.note(f"Not shown ({reason}): {names.listed(absent)}")

    def blank(self, reason: str) -> None:
        """Say why the panel is empty."""
        self.ax.annotate(reason, (0.5, 0.5), xycoords="axes fraction", ha="center", color=GREY)
        self.ax.tick_params(left=False, bottom=False, labelleft=False, labelbottom=False)

    def legend(
        self,
        handles: Sequence[Any],
        names: Sequence[str],
        *,
        title: str = "",
        outside: bool = False,
    ) -> None:
        """The names of some lines: beside the panel, or where they hide least."""
        place = {"loc": "upper left", "bbox_to_anchor": (1, 1)} if outside else {"loc": "best"}
        # Matplotlib drops an entry that starts with "_", so the names go in afterwards.
        legend = self.ax.legend(
            handles, ["-"] * len(names), fontsize="small", edgecolor="none", alignment="left",
            title=title and fold(title, 18), ncols=math.ceil(len(names) / 15), handlelength=2.6,
            **place,
        )  # fmt: skip
        legend.get_title().set(fontsize="small", weight="bold", **LITERAL)
        for text, name in zip(legend.get_texts(), names, strict=True):
            text.set(text=fold(name, 18 if outside else self.width), **LITERAL)


def group_styles(count: int) -> list[Style]:
    """A look for each group. Past seven, only their colours differ, from dark to light."""
    if count <= len(MARKERS):
        colours = (BLUE, RED, GREEN, PURPLE, ORANGE, INK, SKY)[:count]
        return list(map(Style, colours, MARKERS, cycle(DASHES)))
    return list(map(Style, artists().plt.get_cmap("viridis")(np.linspace(0, 0.9, count)).tolist()))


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

"""What goes along an axis: numbers of any size, dates, or the levels of a factor?

An axis that the user has set up, with a scale, ticks or limits, or by sharing it with other axes,
stays as it is. We never fix limits either, so shared axes grow to hold the points of every plot.

>>> level_texts(["control", "high dose of the drug"], room=30)
(['control', 'high dose of\\nthe drug'], False)
"""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from purereg.arrays import Floats
from purereg.plots.naming import LITERAL, shorten
from purereg.plots.panel import Panel, artists


def unit(panel: Panel, axis: str, values: Floats) -> float:
    """What to divide by: 1, or a stated power of ten for sizes that break matplotlib."""
    largest = magnitude(values)
    if largest == 0 or 1e-100 < largest < 1e100:
        return 1.0
    power, name = 10.0 ** math.floor(math.log10(largest)), getattr(panel.ax, f"{axis}axis").label
    name.set_text(f"{name.get_text()} / {power:.0e}")
    return power


def compress_outliers(panel: Panel, y: Floats, usual: float) -> float:
    """Make the ends of y logarithmic if outliers would squash the rest. Gives y's `unit`."""
    ax = panel.ax
    linear = 10.0 ** math.ceil(math.log10(2.5 * usual)) if usual > 0 else math.inf
    shared = len(ax.get_shared_y_axes().get_siblings(ax)) > 1
    ours = artists().has_default_ticks(ax.yaxis) and ax.get_autoscaley_on() and not shared
    if (largest := magnitude(y)) <= 10 * linear or not ours:
        return unit(panel, "y", y)
    decades = math.ceil(math.log10(largest) - math.log10(linear))
    y_unit = unit(panel, "y", np.array([linear]))
    linear /= y_unit
    ax.set_yscale("symlog", linthresh=linear, linscale=decades / 1.5)
    ax.set_ymargin(min(0.05, 2 / decades))  # a wider margin could overflow
    ticks = linear * np.append(0.5, 10.0 ** np.arange(0, decades + 1, math.ceil(decades / 3)))
    ax.yaxis.set_major_locator(artists().plt.FixedLocator([*-ticks, 0, *ticks]))
    ax.yaxis.set_major_formatter("{x:g}")
    ax.minorticks_off()
    panel.note(f"The vertical axis is logarithmic beyond ±{linear:g}")
    return y_unit


def from_zero(panel: Panel, axis: str) -> None:
    """Start an axis at zero, or just before, so that a dot at zero is whole."""
    if getattr(panel.ax, f"get_{axis}scale")() != "log":
        panel.ax.update_datalim([(0, 0)], updatex=axis == "x", updatey=axis == "y")
        panel.ax.autoscale_view()


def whole_numbers(panel: Panel) -> None:
    """Put the ticks of x on integers only."""
    if artists().has_default_ticks(panel.ax.xaxis):
        panel.ax.locator_params(axis="x", integer=True, min_n_ticks=1)


def dates(panel: Panel) -> None:
    """Label x, which counts days since 1970, with dates."""
    if artists().has_default_ticks(panel.ax.xaxis):
        locator = artists().dates.AutoDateLocator(minticks=3, maxticks=7)
        panel.ax.xaxis.set_major_locator(locator)
        panel.ax.xaxis.set_major_formatter(artists().dates.ConciseDateFormatter(locator))


def levels(panel: Panel, names: Sequence[str]) -> None:
    """Name the places 0, 1, ... of x, or as many of them as there is room for."""
    ax, step = panel.ax, math.ceil(len(names) / (panel.width * 0.6))
    texts, upright = level_texts(names[::step], panel.width * 4 // 3)  # in the smaller type
    if ax.get_xscale() == "log":  # levels have no logarithm
        ax.set_xscale("linear")
    ax.set_xticks(np.arange(0, len(names), step), texts, **LITERAL)
    for other in ax.get_shared_x_axes().get_siblings(ax):
        artists().plt.setp(other.get_xticklabels(), rotation=90 * upright, **LITERAL)
    ax.update_datalim([(-0.4, 0), (len(names) - 0.6, 0)], updatey=False)
    if step > 1:
        panel.note(f"One in {step} of the {len(names):,} levels is named")


def level_texts(names: Sequence[str], room: int) -> tuple[list[str], bool]:
    """Names that fit side by side in so many characters, or else must stand upright."""
    width = max(1, room // len(names) - 1)
    lines = [textwrap.wrap(name, width, break_long_words=False) for name in names]
    if all(len(own) <= 5 and all(len(line) <= width for line in own) for own in lines):
        return ["\n".join(own) for own in lines], False
    depth = min(max(width // 3, 1), 3)  # an upright line takes the room of two or three characters
    return [textwrap.fill(shorten(name, 8 + 16 * depth), 24) for name in names], True


def magnitude(values: Any) -> float:
    return float(np.max(np.abs(values), initial=0, where=np.isfinite(values)))

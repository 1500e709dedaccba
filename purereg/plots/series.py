"""Does each error resemble the ones before it?

Given a fit, these plots take its normalized residuals in time order. So after `gls` they show
what the fitted correlation has left.

>>> lag([1.0, 2.0, 3.0, 4.0]).collections[0].get_offsets().tolist()
[[1.0, 2.0], [2.0, 3.0], [3.0, 4.0]]
"""

from typing import Any

import numpy as np

from purereg.diagnostics import correlation
from purereg.errors import quiet
from purereg.fits.fit import Fit
from purereg.plots.curves import lagged_pairs
from purereg.plots.panel import BLUE, GREY, INK, Axes, Panel

MOST_STEMS = 200  # more than this would merge into a solid block


def acf(x: Any, *, max_lag: int | None = None, ax: Any = None) -> Axes:
    """Autocorrelations, with the band that holds 95% of them if the values are independent.

    x and max_lag are as for `purereg.acf`: a series or a fit, and the last lag.
    """
    return draw_correlogram(ax, correlation.acf(x, max_lag=max_lag), "Autocorrelation")


def pacf(x: Any, *, max_lag: int | None = None, ax: Any = None) -> Axes:
    """Partial autocorrelations, of which AR(1) errors have only the first. See `acf`."""
    return draw_correlogram(ax, correlation.pacf(x, max_lag=max_lag), "Partial autocorrelation")


@quiet
def lag(x: Any, *, lag: int = 1, ax: Any = None) -> Axes:
    """Each value of a series, or each residual of a fit, against the one `lag` steps before."""
    before, after, r = lagged_pairs(x, lag)
    what = "Normalized residual" if isinstance(x, Fit) else "Value"
    panel = Panel(ax, f"Lag {lag}: autocorrelation {r:.2f}", f"{what} at t", f"{what} at t + {lag}")
    if isinstance(x, Fit):
        panel.rule("zero")
        panel.rule("zero", x=0)
    panel.points(before / panel.unit("x", before), after / panel.unit("y", after))
    return panel.ax


def draw_correlogram(ax: Any, found: correlation.Correlogram, name: str) -> Axes:
    panel = Panel(ax, name, "Lag", name)
    panel.ax.axhspan(-found.band, found.band, color=GREY, alpha=0.18, lw=0, gid="band")
    panel.rule("zero", ls="-", color=INK, lw=0.6)
    if len(found.lags) <= MOST_STEMS:
        panel.ax.vlines(found.lags, 0, found.values, color=BLUE, lw=1.2, gid="stems")
    panel.points(found.lags.astype(np.float64), found.values)
    panel.whole_numbers()
    panel.note(f"Shaded: 95% band for independent values, ±{found.band:.2g}")
    for note in found.notes:
        panel.note(note[0].upper() + note[1:])
    return panel.ax

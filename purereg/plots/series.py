"""Does each error resemble the ones before it, or those near it?

Given a fit, these plots take its normalized residuals in time order. So after `gls` they show
what the fitted correlation has left. Rows are paired only within a group.

>>> lag([1.0, 2.0, 3.0, 4.0]).collections[0].get_offsets().tolist()
[[1.0, 2.0], [2.0, 3.0], [3.0, 4.0]]
"""

from typing import Any

import numpy as np

from purereg.diagnostics import correlation, semivariance
from purereg.diagnostics.series import series_of
from purereg.errors import check_count, quiet
from purereg.fits.fit import Fit
from purereg.plots import axis
from purereg.plots.panel import BLUE, INK, SHADE, Axes, Panel

MOST_STEMS = 200  # more than this would merge into a solid block


def acf(
    x: Any, *, max_lag: int | None = None, time: Any = None, group: Any = None, ax: Any = None
) -> Axes:
    """Autocorrelations, with the band that holds 95% of them if the values are independent.

    x, max_lag, time and group are as for `purereg.acf`.
    """
    found = correlation.acf(x, max_lag=max_lag, time=time, group=group)
    return draw_correlogram(ax, found, "Autocorrelation")


def pacf(
    x: Any, *, max_lag: int | None = None, time: Any = None, group: Any = None, ax: Any = None
) -> Axes:
    """Partial autocorrelations, of which AR(1) errors have only the first. See `acf`."""
    found = correlation.pacf(x, max_lag=max_lag, time=time, group=group)
    return draw_correlogram(ax, found, "Partial autocorrelation")


@quiet
def lag(x: Any, *, lag: int = 1, time: Any = None, group: Any = None, ax: Any = None) -> Axes:
    """Each value of a series, or each residual of a fit, against the one `lag` steps before.

    x, time and group are as for `purereg.acf`.
    """
    check_count("lag", lag)
    series = series_of(x, "lag", time, group)
    series.check_lag(lag)
    r, paired = correlation.autocorrelations(series, lag)[0][lag], series.paired(lag)
    before, after = series.values[:-lag][paired], series.values[lag:][paired]
    what = "Normalized residual" if isinstance(x, Fit) else "Value"
    panel = Panel(ax, f"Lag {lag}: autocorrelation {r:.2f}", f"{what} at t", f"{what} at t + {lag}")
    if isinstance(x, Fit):
        panel.rule("zero")
        panel.rule("zero", x=0)
    panel.points(before / axis.unit(panel, "x", before), after / axis.unit(panel, "y", after))
    panel.note(*series.notes)
    return panel.ax


@quiet
def variogram(fit: Any, *coordinates: Any, ax: Any = None, **options: Any) -> Axes:
    """The residuals' semivariance by distance, with the curve that the fit's correlation implies.

    The coordinates and options are those of `purereg.variogram`. Larger dots have more pairs.
    """
    found = semivariance.variogram(fit, *coordinates, **options)
    x, y, pairs, model = (found[name] for name in ("distance", "semivariance", "pairs", "model"))
    named = [one for one in coordinates or [fit.time_name] if isinstance(one, str)]
    x_name = f"Distance in {' and '.join(named)}" if named else "Distance"
    title = "Variogram" + " of the normalized residuals" * bool(options.get("normalized"))
    panel = Panel(ax, title, x_name, "Semivariance")
    sizes = 8 + 32 * pairs / pairs.max()
    panel.ax.scatter(x, y, sizes, BLUE, alpha=0.85, linewidths=0, zorder=2, gid="points")
    if options.get("normalized") or not fit.whitener.correlated:
        panel.rule("independent", y=model[0])
        panel.note("Dashed: the level of independent errors")
    elif not np.isnan(model).any():
        # An AR(1) or ARMA correlation is defined only at whole steps.
        grid = x if fit.time_step > 0 else np.linspace(x[-1] / 1000, x[-1], 200)
        panel.line(grid, 1 - fit.correlation_at(grid), "fit")
        panel.note("Line: what the fitted correlation implies")
    panel.note(*str(found.title).split(", ", 1)[1:])
    axis.from_zero(panel, "x")
    axis.from_zero(panel, "y")
    return panel.ax


def draw_correlogram(ax: Any, found: correlation.Correlogram, name: str) -> Axes:
    panel, band = Panel(ax, name, "Lag", name), found.band
    if isinstance(band, float):
        panel.ax.axhspan(-band, band, gid="band", **SHADE)
        panel.note(f"Shaded: 95% band for independent values, ±{band:.2g}")
    else:  # a step for each lag
        edges = np.append(found.lags, found.lags[-1] + 1) - 0.5
        panel.ax.stairs(band, edges, baseline=-band, fill=True, gid="band", **SHADE)
        panel.ax.use_sticky_edges = False
        panel.note("Shaded: 95% band for independent values")
    panel.rule("zero", ls="-", color=INK, lw=0.6)
    if len(found.lags) <= MOST_STEMS:
        panel.ax.vlines(found.lags, 0, found.values, color=BLUE, lw=1.2, gid="stems")
    panel.points(found.lags.astype(np.float64), found.values)
    axis.whole_numbers(panel)
    panel.note(*found.notes)
    return panel.ax

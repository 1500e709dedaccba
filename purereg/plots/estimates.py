"""How well is an estimate pinned down, and how did the fitter get to it?

A histogram's bins are 2 IQR / ∛n wide: Freedman and Diaconis (1981), Z. Wahrscheinlichkeitstheorie
57, 453.

>>> import purereg as pr
>>> ax = convergence(pr.rlm("Species ~ Area", pr.load("gala")))
>>> ax.lines[0].get_ydata()[[0, -1]].round(1)
array([65.8, 48.7])
"""

import math
from typing import Any

import numpy as np

from purereg.arrays import Floats
from purereg.distributions import qchisq
from purereg.errors import PureregError, check_choice, quiet
from purereg.fits.fit import Fit
from purereg.inference.bootstrap import Bootstrap
from purereg.inference.boxcox import BoxCox
from purereg.inference.boxcox import boxcox as box_cox
from purereg.plots import axis
from purereg.plots.naming import chosen_names
from purereg.plots.panel import BLUE, RED, SHADE, Axes, Figure, Panel, grid_of

MOST_BINS = 120


@quiet
def profile(
    fit: Any,
    parameter: str | None = None,
    *,
    values: Any = None,
    level: float = 0.95,
    ax: Any = None,
) -> Axes:
    """The likelihood of a gls fit over one parameter of its errors, with the estimate and interval.

    parameter   a label of `fit.parameters`, by default the first that was estimated
    values      those to draw; by default, some way past each end of the interval
    """
    check_profile(fit, "profile")
    table = fit.intervals(level).parameters
    if parameter is None:
        parameter = next(iter(table.labels[~np.isnan(table["lower"])].tolist()), None)
    values = None if values is None else np.sort(values, axis=None)
    curve = fit.profile(parameter=parameter, values=values)
    name = curve.columns[0]
    if name not in table.labels:  # AR(1) has a profile even where its φ was fixed
        return phi_profile(fit, level=level, ax=ax)
    row = table.row(name)
    panel = Panel(ax, f"Profile of {name}", name, likelihood_name(fit))
    panel.line(curve[name], curve["log_lik"], "profile", color=BLUE)
    if ax is None and 0 < 30 * curve[name].min() < curve[name].max():  # a range, or a ratio
        panel.ax.set_xscale("log")
    mark_estimate(panel, row["estimate"], np.array([row["lower"], row["upper"]]), level)
    return panel.ax


@quiet
def phi_profile(fit: Any, *, phi_step: Any = None, level: float = 0.95, ax: Any = None) -> Axes:
    """`profile` for AR(1) errors, with φ taken per step in time, and not per unit.

    phi_step   the correlations per time step to draw; by default, those around the estimate
    """
    check_profile(fit, "phi_profile")
    if "phi" not in fit.parameter_values:
        raise PureregError("phi_profile needs AR1 errors; for other parameters, see plots.profile")
    interval = fit.intervals(level).phi_step
    curve = fit.profile(phi_grid(fit) if phi_step is None else np.sort(phi_step, axis=None))
    x_name = "φ" if fit.time_step == 1 else f"φ per step of {fit.time_step:g}"
    panel = Panel(ax, "Profile of the AR(1) correlation", x_name, likelihood_name(fit))
    panel.line(curve["phi_step"], curve["log_lik"], "profile", color=BLUE)
    called = "Estimate" if fit.correlation_parameters else "Fixed at"
    mark_estimate(panel, fit.phi_step, interval, level, called)
    return panel.ax


def check_profile(fit: Any, function: str) -> None:
    if not hasattr(fit, "profile"):
        raise PureregError(f"{function} needs a fit with a model of its errors, as from gls")


def likelihood_name(fit: Any) -> str:
    return "Restricted log-likelihood" if fit.method == "REML" else "Log-likelihood"


@quiet
def boxcox(fit: Any, *, ax: Any = None) -> Axes:
    """The log-likelihood over the power λ of the response, with the best power and its interval.

    `fit` is a fit, or what `purereg.boxcox` returned for one, if you want another level.
    """
    result = fit if isinstance(fit, BoxCox) else box_cox(fit)
    panel = Panel(ax, "Box-Cox profile", "Power λ (0 is the log, 1 no change)", "Log-likelihood")
    panel.line(*boxcox_curve(result), "profile", color=BLUE)
    panel.rule("cutoff", y=result.cutoff)
    mark_estimate(panel, result.best, result.interval, result.level)
    return panel.ax


@quiet
def bootstrap(
    result: Bootstrap, name: Any = None, *, level: float = 0.95, ax: Any = None
) -> Figure:
    """A histogram of each coefficient's draws, with the estimate and its interval.

    result   what `purereg.bootstrap` returned
    name     a coefficient's name, or a list of them; by default all
    ax       axes to draw on, one for each name
    """
    if not isinstance(result, Bootstrap):
        raise PureregError("plots.bootstrap needs the result of purereg.bootstrap(fit)")
    intervals, draws = result.interval(level), result.samples[result.succeeded]
    if not len(draws):
        raise PureregError("every bootstrap draw failed, so there is nothing to plot")
    known = [name for name, b in zip(result.names, result.estimate, strict=True) if not np.isnan(b)]
    wanted = chosen_names("name", name, known, known)
    axes = grid_of(ax, len(wanted))
    for one, column in zip(axes, wanted, strict=True):
        j = result.names.index(column)
        panel = Panel(one, "", column, "Draws")
        unit = axis.unit(panel, "x", draws[:, j])
        counts, edges = histogram(draws[:, j] / unit)

        bars = {"fill": True, "fc": BLUE, "lw": 0, "alpha": 0.8, "zorder": 2, "gid": "histogram"}
        panel.ax.stairs(counts, edges, **bars)
        # A bar of a few draws beside one of thousands would be too low to see.
        rare = (edges[1:] / 2 + edges[:-1] / 2)[(counts > 0) & (counts < counts.max() / 200)]
        panel.line(rare, 0 * rare, "rare", color=BLUE, ls="none", marker=2, ms=2.5)
        # A studentized interval may reach beyond the draws, and must not be cut off there.
        panel.ax.update_datalim([(end, 0) for end in intervals[j] / unit])
        panel.ax.autoscale_view()
        mark_estimate(panel, result.estimate[j] / unit, intervals[j] / unit, level)
        if result.failed:
            panel.note(f"{result.failed} of {len(result.samples)} draws failed")
    return axes[0].figure


@quiet
def convergence(fit: Fit, name: str | None = None, *, ax: Any = None) -> Axes:
    """The scale after each pass of rlm, or the objective after each step of lts's best start.

    name   a coefficient's name, to follow that instead
    """
    if (history := getattr(fit, "history", None)) is None:
        raise PureregError("convergence needs a fit that keeps its history, as from rlm or lts")
    y_name, y = history.criterion_name.capitalize(), history.criterion
    if name is not None:
        check_choice("name", name, [name for name in fit.names if name not in fit.aliased])
        y_name, y = name, history.coef[:, fit.names.index(name)]
    x_name = history.step_name[0].upper() + history.step_name[1:]
    panel = Panel(ax, f"Convergence of {fit.fitter}", x_name, y_name)
    panel.line(
        np.arange(len(y)), y / axis.unit(panel, "y", y), "history", color=BLUE, marker="o", ms=4
    )
    if (
        name is None and ax is None and 0 < 20 * y.min() < y.max()
    ):  # a poor start would hide the later steps
        panel.ax.set_yscale("log")
    axis.whole_numbers(panel)
    panel.note(f"Final value: {y[-1]:.7g}")
    return panel.ax


def mark_estimate(
    panel: Panel, estimate: float, interval: Any, level: float, called: str = "Estimate"
) -> None:
    """A line at the estimate, a shade over its interval, and both in figures."""
    panel.rule("estimate", x=estimate, color=RED, ls="-", lw=1.3)
    if np.isnan(interval).any():
        panel.note(f"{called} {estimate:.4g}, with no interval")
        return
    drawn = panel.ax.dataLim.intervalx  # an interval without an end stops where the curve does
    panel.ax.axvspan(*np.clip(interval, *drawn), gid="interval", **SHADE)
    # Enough digits to tell the ends apart, however narrow the interval is.
    digits = int(np.clip(3 + np.log10(abs(estimate) / np.ptp(interval) + 1), 3, 12))
    middle, low, high = (f"{value:#.{digits}g}".rstrip(".") for value in (estimate, *interval))
    panel.note(f"Estimate {middle}; {100 * level:g}% interval {low} to {high}")


def histogram(values: Floats) -> tuple[Any, Floats]:
    """The counts, and the edges of bins that cover every value."""
    low, first, third, high = np.quantile(values, [0, 0.25, 0.75, 1])
    if high - low <= 1e-12 * abs(high):  # the draws agree, and one narrow bar says so
        return np.array([len(values)]), low + np.array([-1, 1]) * (abs(low) or 1) / 1000
    wanted = (high - low) / (2 * (third - first)) * len(values) ** (1 / 3)
    return np.histogram(values, math.ceil(np.clip(wanted, 5, MOST_BINS)))


def phi_grid(fit: Any) -> Floats | None:
    """Correlations some way past the estimate's interval; None if φ was fixed."""
    if np.isnan(ends := fit.intervals(0.9999).phi_step).any():
        return None
    low, high = ends.clip(-0.9999, 0.9999)
    return np.union1d(np.linspace(low, high, 60), fit.phi_step)


def boxcox_curve(result: BoxCox) -> tuple[Floats, Floats]:
    """The profile with its peak and its crossings put in, which the grid alone may step over."""
    peak = result.cutoff + float(qchisq(result.level, 1)) / 2
    powers = np.append(result.lambdas, [result.best, *result.interval])
    heights = np.append(result.log_lik, [peak, result.cutoff, result.cutoff])
    order = np.argsort(powers)
    order = order[np.isfinite(powers + heights)[order]]
    return powers[order], heights[order]

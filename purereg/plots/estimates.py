"""How well is an estimate pinned down, and how did the fitter get to it?

>>> import purereg as pr
>>> ax = convergence(pr.rlm("Species ~ Area", pr.load("gala")))
>>> ax.lines[0].get_ydata()[[0, -1]].round(1)
array([65.8, 48.7])
"""

from typing import Any

import numpy as np

from purereg.errors import PureregError, check_choice, quiet
from purereg.fits.fit import Fit
from purereg.inference.bootstrap import Bootstrap
from purereg.inference.boxcox import BoxCox
from purereg.inference.boxcox import boxcox as box_cox
from purereg.models.gls_fit import GlsFit
from purereg.models.lts import TrimmedFit
from purereg.models.rlm import RobustFit
from purereg.plots.curves_spread import boxcox_curve, histogram, phi_grid
from purereg.plots.naming import chosen_names
from purereg.plots.panel import BLUE, GREY, RED, Axes, Figure, Panel, grid_of


@quiet
def phi_profile(fit: Fit, *, phi_step: Any = None, level: float = 0.95, ax: Any = None) -> Axes:
    """The log-likelihood of a gls fit over φ, with the estimate and its interval.

    phi_step   the correlations per time step to draw; by default, those around the estimate
    """
    if not isinstance(fit, GlsFit):
        raise PureregError("phi_profile needs a fit from gls")
    interval = fit.intervals(level).phi_step
    profile = fit.profile(phi_grid(fit) if phi_step is None else np.sort(phi_step, axis=None))
    x_name = "φ" if fit.time_step == 1 else f"φ per step of {fit.time_step:g}"
    y_name = "Restricted log-likelihood" if fit.method == "REML" else "Log-likelihood"
    panel = Panel(ax, "Profile of the AR(1) correlation", x_name, y_name)
    panel.line(profile["phi_step"], profile["log_lik"], "profile", color=BLUE)
    mark_estimate(panel, fit.phi_step, interval, level, "Fixed at" if fit.peak is None else None)
    return panel.ax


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
        unit = panel.unit("x", draws[:, j])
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
    if not isinstance(fit, RobustFit | TrimmedFit):
        raise PureregError("convergence needs a fit from rlm or lts")
    history = fit.history
    y_name, y = history.criterion_name.capitalize(), history.criterion
    if name is not None:
        check_choice("name", name, [name for name in fit.names if name not in fit.aliased])
        y_name, y = name, history.coef[:, fit.names.index(name)]
    x_name = "Reweighting pass" if isinstance(fit, RobustFit) else "Concentration step"
    panel = Panel(ax, f"Convergence of {fit.fitter}", x_name, y_name)
    panel.line(np.arange(len(y)), y / panel.unit("y", y), "history", color=BLUE, marker="o", ms=4)
    if name is None and 0 < 20 * y.min() < y.max():  # a poor start would hide the later steps
        panel.ax.set_yscale("log")
    panel.whole_numbers()
    panel.note(f"Final value: {y[-1]:.7g}")
    return panel.ax


def mark_estimate(
    panel: Panel, estimate: float, interval: Any, level: float, called: str | None = None
) -> None:
    """A line at the estimate, a shade over its interval, and both in figures."""
    panel.rule("estimate", x=estimate, color=RED, ls="-", lw=1.3)
    if np.isnan(interval).any():
        panel.note(f"{called or 'Estimate'} {estimate:.4g}, with no interval")
        return
    view = panel.ax.set_xlim(panel.ax.get_xlim())
    panel.ax.axvspan(*np.clip(interval, *view), color=GREY, alpha=0.18, lw=0, gid="interval")
    # Enough digits to tell the ends apart, however narrow the interval is.
    digits = int(np.clip(3 + np.log10(abs(estimate) / np.ptp(interval) + 1), 3, 12))
    middle, low, high = (f"{value:#.{digits}g}".rstrip(".") for value in (estimate, *interval))
    panel.note(f"Estimate {middle}; {100 * level:g}% interval {low} to {high}")

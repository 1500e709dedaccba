"""Which rows stand out from the rest: by leverage, by Cook's distance, or by a low weight?

>>> import purereg as pr
>>> ax = robust_weights(pr.rlm("Species ~ Area", pr.load("gala")))
>>> [text.get_text() for text in ax.texts if text.get_gid() == "label"]
['SantaCruz', 'SantaMaria', 'SanCristobal', 'SanSalvador']
"""

from typing import Any

import numpy as np

from purereg.diagnostics import normality
from purereg.diagnostics.influence import influence
from purereg.errors import PureregError, check_choice, quiet
from purereg.fits.fit import Fit
from purereg.models.lts import TrimmedFit
from purereg.models.rlm import RobustFit
from purereg.plots.curves import RowMeasures
from purereg.plots.curves_terms import column_of
from purereg.plots.naming import Names
from purereg.plots.panel import RED, Axes, Panel

MEASURES = {
    "residuals": "|Normalized residual|",
    "leverage": "Leverage",
    "cooks_distance": "Cook's distance",
}


@quiet
def half_normal(
    x: Any, *, of: str = "residuals", label: int = 2, labels: Any = None, ax: Any = None
) -> Axes:
    """Sizes, sorted, against half-normal quantiles. Look for a gap before the last few.

    x       a vector, or a fit
    of      what to take from a fit: "residuals", "leverage" or "cooks_distance"
    label   how many of the largest to name; `labels` gives all their names
    """
    check_choice("of", of, MEASURES)
    values = x
    if of != "residuals":
        rows = RowMeasures.of(x, f"of={of!r}")
        values = rows.leverage if of == "leverage" else influence(x).cooks_distance
        if of == "cooks_distance" and x.exact_fit:
            raise PureregError("the fit is exact, so its rows have no Cook's distance")
    points, names = normality.half_normal(values), Names.of(x, label, labels)
    y_name, reason = (MEASURES[of], "leverage 1") if isinstance(x, Fit) else ("|Value|", "missing")
    panel = Panel(ax, "Half-normal plot", "Half-normal quantile", y_name)
    y = points.sample / panel.unit("y", points.sample)
    panel.points(points.theoretical, y)
    panel.label_largest(points.theoretical, y, y, names)
    panel.note_missing(y, names, reason)
    panel.from_zero("y")
    return panel.ax


@quiet
def leverage(fit: Fit, *, against: str | None = None, label: int = 5, ax: Any = None) -> Axes:
    """Each row's leverage, with the threshold 2p/n.

    against   a coefficient's name, to put its column on the x axis in place of the row number
    label     how many of the highest rows to name, of those above the threshold
    """
    rows, names = RowMeasures.of(fit, "leverage"), Names.of(fit, label)
    x = (fit.rows + 1).astype(np.float64) if against is None else column_of(fit, against, "against")
    panel = Panel(ax, "Leverage", against or "Row", "Leverage")
    x, h, threshold = x / panel.unit("x", x), rows.leverage, rows.leverage_threshold
    panel.points(x, h)
    panel.rule("threshold", y=threshold, color=RED)
    panel.label_largest(x, h, h - threshold * (1 + 1e-12), names)
    panel.note(f"Dashed: the threshold 2p/n = {threshold:.3g}")
    panel.from_zero("y")
    if against is None:
        panel.whole_numbers()
    return panel.ax


@quiet
def robust_weights(fit: Fit, *, label: int = 5, ax: Any = None) -> Axes:
    """The weight that rlm gave each row; for lts, 1 if the row was fitted and 0 if trimmed.

    label   how many of the most distant rows to name, of those that rlm weights down or lts flags
    """
    if not isinstance(fit, RobustFit | TrimmedFit):
        raise PureregError("robust_weights needs a fit from rlm or lts")
    weights = fit.robust_weights if isinstance(fit, RobustFit) else fit.subset.astype(float)
    doubted = weights < 1 if isinstance(fit, RobustFit) else fit.is_outlier
    names, x = Names.of(fit, label), (fit.rows + 1).astype(np.float64)
    panel = Panel(ax, f"Robustness weights of {fit.fitter}", "Row", "Weight")
    panel.ax.set_ylim(-0.06, 1.06)
    panel.points(x, weights)
    panel.label_largest(x, weights, np.abs(RowMeasures(fit).residuals) * doubted, names)
    panel.whole_numbers()
    return panel.ax

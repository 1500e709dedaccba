"""Which rows stand out from the rest: by leverage, by Cook's distance, or by a low weight?

>>> import purereg as pr
>>> ax = robust_weights(pr.rlm("Species ~ Area", pr.load("gala")))
>>> [text.get_text() for text in ax.texts if text.get_gid() == "label"]
['SantaCruz', 'SantaMaria', 'SanCristobal', 'SanSalvador']
"""

from typing import Any

import numpy as np

from purereg.diagnostics import normality
from purereg.diagnostics.covariates import Covariate
from purereg.diagnostics.influence import influence
from purereg.errors import PureregError, check_choice, quiet
from purereg.fits.fit import Fit
from purereg.plots import axis
from purereg.plots.boxes import along_axis, place
from purereg.plots.measures import RowMeasures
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
    y = points.sample / axis.unit(panel, "y", points.sample)
    panel.points(points.theoretical, y)
    panel.label_largest(points.theoretical, y, y, names)
    panel.note_missing(y, names, reason)
    axis.from_zero(panel, "y")
    return panel.ax


@quiet
def leverage(fit: Fit, *, against: Any = None, label: int = 5, ax: Any = None) -> Axes:
    """Each row's leverage, with the threshold 2p/n.

    against   what to put along the x axis in place of the row number, as for `residuals`
    label     how many of the highest rows to name, of those above the threshold
    """
    rows, names = RowMeasures.of(fit, "leverage"), Names.of(fit, label)
    along = row_numbers(fit) if against is None else along_axis(fit, against)
    panel = Panel(ax, "Leverage", along.name, "Leverage", places=along.n_levels)
    x, h, threshold = place(panel, along), rows.leverage, rows.leverage_threshold
    panel.note_missing(x, names, f"no {along.name}")
    panel.points(x, h)
    panel.rule("threshold", y=threshold, color=RED)
    panel.label_largest(x, h, h - threshold * (1 + 1e-12), names)
    panel.note(f"Dashed: the threshold 2p/n = {threshold:.3g}")
    axis.from_zero(panel, "y")
    if against is None:
        axis.whole_numbers(panel)
    return panel.ax


@quiet
def robust_weights(fit: Any, *, label: int = 5, ax: Any = None) -> Axes:
    """The weight that rlm gave each row; for lts, 1 if the row was fitted and 0 if trimmed.

    label   how many of the most distant rows to name, of those that rlm weights down or lts flags
    """
    if (weights := getattr(fit, "robust_weights", None)) is None:
        raise PureregError(
            "robust_weights needs a fit that weights its rows down, as rlm or lts do"
        )
    # Trimming gives nearly half of the rows no weight, whether they are far off or not.
    suspect = fit.is_outlier if np.isin(weights, (0, 1)).all() else weights < 1
    names, x = Names.of(fit, label), row_numbers(fit).numbers()
    panel = Panel(ax, f"Robustness weights of {fit.fitter}", "Row", "Weight")
    panel.ax.update_datalim([(0, 1)], updatex=False)
    panel.points(x, weights)
    panel.label_largest(x, weights, np.abs(RowMeasures(fit).residuals) * suspect, names)
    axis.from_zero(panel, "y")
    axis.whole_numbers(panel)
    return panel.ax


def row_numbers(fit: Fit) -> Covariate:
    return Covariate("Row", (fit.rows + 1).astype(np.float64), fit.rows, fit.frame.row_labels)

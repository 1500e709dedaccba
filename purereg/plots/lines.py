"""How do several fits run through the same data?

With one predictor a model is a curve, and the effect of a remedy or of one row can be seen.

>>> import purereg as pr
>>> gala = pr.load("gala")
>>> ax = fitted_lines(pr.lm("Species ~ Area", gala), pr.rlm("Species ~ Area", gala))
>>> [text.get_text() for text in ax.get_legend().get_texts()]
['lm', 'rlm']
"""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np

from purereg.arrays import Bools, Floats
from purereg.errors import PureregError, quiet
from purereg.fits.fit import Fit, check_fit
from purereg.formula import Frame, model_frame
from purereg.plots.curves_terms import column_of, fitted_curve
from purereg.plots.panel import COLOURS, DASHES, INK, Axes, Panel

MOST_RINGS = 10


@quiet
def fitted_lines(
    *fits: Fit, names: Any = None, against: str | None = None, data: Any = None, ax: Any = None
) -> Axes:
    """The curves of fits to one predictor, over the data of the fit that has most rows.

    Rows that another of the fits leaves out are ringed, if they are few.

    names     one for each fit, for the legend; by default, whatever tells the fits apart
    against   the predictor; by default the first numeric term
    data      where to find it, if it is no term itself, as in "y ~ poly(x, 2)"
    """
    frame, against, x = common_data(fits, against, data)
    names = tell_apart(fits) if names is None else np.ravel(names).tolist()
    if len(names) != len(fits):
        raise PureregError(f"there are {len(names)} names for {len(fits)} fits")
    grid = np.linspace(x.min(), x.max(), 200)
    curves = [fitted_curve(fit, against, grid) for fit in fits]

    panel = Panel(ax, "", against, frame.design.response)
    x_unit, y_unit = panel.unit("x", x), panel.unit("y", frame.y)
    absent = left_out(x, frame.y, against, fits)
    x, y = x / x_unit, frame.y / y_unit
    panel.points(x, y)
    panel.ax.scatter(x[absent], y[absent], s=90, fc="none", ec=INK, lw=0.9, gid="absent")
    panel.ax.set_ylim(panel.ax.get_ylim())  # a robust line may leave the data far behind
    lines = [
        panel.line(grid / x_unit, curve / y_unit, "fit", color=colour, ls=dashes)
        for curve, colour, dashes in zip(curves, cycle(COLOURS), cycle(DASHES))
    ]
    panel.legend(lines, names, loc="best")
    return panel.ax


@quiet
def scatter(formula: str, data: Any, *, ax: Any = None) -> Axes:
    """The data alone, as R's `plot(y ~ x, data)`: one response against one numeric term."""
    frame = model_frame(formula, data)
    design = frame.design
    if len(design.terms) != 1 or not design.numeric_terms:
        raise PureregError(f"scatter needs one numeric term, as in 'y ~ x', not {formula!r}")
    panel, x = Panel(ax, "", design.terms[0], design.response), frame.X[:, -1]
    panel.points(x / panel.unit("x", x), frame.y / panel.unit("y", frame.y))
    return panel.ax


def common_data(fits: Sequence[Fit], against: str | None, data: Any) -> tuple[Frame, str, Floats]:
    """The rows to draw, and the predictor's name and values."""
    if not fits:
        raise PureregError("fitted_lines needs at least one fit")
    for fit in fits:
        check_fit(fit, "fitted_lines")
    responses = sorted({fit.frame.design.response for fit in fits})
    if len(responses) > 1:
        raise PureregError(f"the fits have different responses: {' and '.join(responses)}")
    if against is None:
        against = next((term for fit in fits for term in fit.frame.design.numeric_terms), None)
    if against is not None and data is not None:
        frame = model_frame(f"{responses[0]} ~ {against}", data)
        if frame.design.numeric_terms != frame.design.terms or len(frame.design.terms) != 1:
            raise PureregError(f"against must be one numeric column, not {against!r}")
        return frame, against, frame.X[:, -1]
    holders = [fit for fit in fits if against in fit.frame.design.numeric_terms]
    if against is None or not holders:
        raise PureregError("the predictor is not a numeric term of a fit; give against= and data=")
    fullest = max(holders, key=lambda fit: len(fit.rows))
    return fullest.frame, against, column_of(fullest, against, "against")


def left_out(x: Floats, y: Floats, against: str, fits: Sequence[Fit]) -> Bools:
    """The points that a fit with a few rows fewer lacks. Row numbers shift, so we go by value."""
    absent = np.zeros(len(x), dtype=bool)
    for fit in fits:
        if 0 < len(x) - len(fit.rows) <= MOST_RINGS and against in fit.names:
            lacking = ~np.isin(x + 1j * y, column_of(fit, against, "against") + 1j * fit.frame.y)
            absent |= lacking & (lacking.sum() <= MOST_RINGS)
    return absent


def tell_apart(fits: Sequence[Fit]) -> list[str]:
    """Each fit's method, with whichever of its formula and its size differ among the fits."""
    methods = [fit.fitter + ", weighted" * (fit.frame.weights is not None) for fit in fits]
    details = [fit.frame.design.formula for fit in fits], [f"n = {len(fit.rows)}" for fit in fits]
    parts = [methods, *(detail for detail in details if len(set(detail)) > 1)]
    names = [", ".join(row) for row in zip(*parts, strict=True)]
    return [name + f" ({i + 1})" * (names.count(name) > 1) for i, name in enumerate(names)]

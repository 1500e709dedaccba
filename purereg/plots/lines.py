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
from purereg.data import Factor
from purereg.diagnostics.covariates import Covariate, covariate, in_frame
from purereg.errors import PureregError, quiet
from purereg.fits.fit import Fit, check_fit
from purereg.formula import Frame, model_frame
from purereg.plots import axis
from purereg.plots.boxes import draw_boxes, place
from purereg.plots.panel import COLOURS, DASHES, INK, Axes, Panel

MOST_RINGS = 10


@quiet
def fitted_lines(
    *fits: Fit,
    names: Any = None,
    against: str | None = None,
    scale: str = "model",
    data: Any = None,
    ax: Any = None,
) -> Axes:
    """The curves of fits to one predictor, over the data of the fit that has most rows.

    Rows that another of the fits leaves out are ringed, if they are few.

    names     one for each fit, for the legend; by default, whatever tells the fits apart
    against   the predictor: a column, or the term that all the fits have
    scale     "response" undoes a log, root or power, so a fit to log(y) can go beside one to y
    data      a table whose rows to draw instead
    """
    against = common_predictor(fits, against, scale)
    names = tell_apart(fits) if names is None else np.ravel(names).tolist()
    if len(names) != len(fits):
        raise PureregError(f"there are {len(names)} names for {len(fits)} fits")
    fullest = max(
        (fit for fit in fits if uses(fit, against)), key=lambda fit: fit.nobs, default=fits[0]
    )
    back, frame = fullest.on_scale(scale), fullest.frame
    if data is None:
        along = covariate(fullest, against)
    else:
        frame = model_frame(f"{frame.design.response} ~ {against}", data)
        along = one_term(frame)
    x, y = along.numbers(), back.undo(frame.y)
    grid = curve_grid(np.nanmin(x), np.nanmax(x))
    curves = [fit.on_scale(scale).undo(fitted_curve(fit, along, grid)) for fit in fits]

    panel = Panel(ax, "", against, back.name)
    absent = left_out(x, frame, against, fits)
    drawn, y = place(panel, along), y / (y_unit := axis.unit(panel, "y", y))
    panel.points(drawn, y)
    panel.ax.scatter(drawn[absent], y[absent], s=90, fc="none", ec=INK, lw=0.9, gid="absent")
    grid = np.interp(grid, grid[[0, -1]], [np.nanmin(drawn), np.nanmax(drawn)])
    lines = [  # a robust line may leave the data far behind
        panel.guide(grid, curve / y_unit, "fit", color=colour, ls=dashes)
        for curve, colour, dashes in zip(curves, cycle(COLOURS), cycle(DASHES))
    ]
    panel.legend(lines, names)
    return panel.ax


@quiet
def scatter(formula: str, data: Any, *, ax: Any = None) -> Axes:
    """The data alone, as R's `plot(y ~ x, data)`: against one numeric term, or a factor's boxes."""
    frame = model_frame(formula, data)
    along = one_term(frame)
    panel = Panel(ax, "", along.name, frame.design.response, places=along.n_levels)
    y = frame.y / axis.unit(panel, "y", frame.y)
    panel.points(place(panel, along), y)
    if isinstance(along.values, Factor):
        draw_boxes(panel, along.values.codes, y)
    return panel.ax


def one_term(frame: Frame) -> Covariate:
    """The predictor of a formula that has only one."""
    design = frame.design
    if len(design.terms) == 1:
        found = in_frame(frame, design.terms[0])
        if isinstance(found.values, Factor) or design.numeric_terms:
            return found
    raise PureregError(f"{design.formula!r} needs one numeric term or factor, as in 'y ~ x'")


def common_predictor(fits: Sequence[Fit], against: str | None, scale: str) -> str:
    """The user's choice; or the one term of all the fits; or else their first numeric column."""
    if not fits:
        raise PureregError("fitted_lines needs at least one fit")
    for fit in fits:
        check_fit(fit, "fitted_lines")
    if len(responses := sorted({fit.on_scale(scale).name for fit in fits})) > 1:
        advice = "; try scale='response'" * (scale == "model")
        raise PureregError(f"the fits have different responses: {' and '.join(responses)}{advice}")
    if against is not None:
        return against
    terms = {term for fit in fits for term in fit.frame.design.terms}
    if len(terms) == 1 and scale == "model" and any(fit.frame.design.numeric_terms for fit in fits):
        return terms.pop()
    for fit in fits:
        for name, column in fit.frame.inputs.items():
            if not column.is_factor:
                return name
    raise PureregError("no fit has a numeric predictor; give against=, or see effects")


def uses(fit: Fit, name: str) -> bool:
    return name in fit.names or name in fit.frame.inputs


def curve_grid(low: float, high: float) -> Floats:
    """Where to evaluate a curve: evenly, and if it spans a decade, on the log scale as well."""
    grid = np.linspace(low, high, 150)
    return np.union1d(grid, np.geomspace(low, high, 100)) if 0 < low < high / 10 else grid


def fitted_curve(fit: Fit, along: Covariate, grid: Floats) -> Floats:
    """The fitted mean over a grid of the one predictor, which is a term or a column of the data."""
    name = along.name
    if set(fit.names) <= {"(Intercept)", name} and fit.frame.offset is None and not along.is_dates:
        columns = [grid if column == name else np.ones(len(grid)) for column in fit.names]
        return fit.centred_coef.at(np.reshape(columns, (-1, len(grid))).T)
    try:
        return fit.predict({name.strip("`"): along.as_data(grid)})
    except PureregError as error:
        raise PureregError(
            f"{fit.formula} depends on more than {name}, so it is not one curve; see effects"
        ) from error


def left_out(x: Floats, frame: Frame, against: str, fits: Sequence[Fit]) -> Bools:
    """The points that a fit with a few rows fewer lacks. Row numbers shift, so we go by value."""
    absent = np.zeros(len(x), dtype=bool)
    for fit in fits:
        alike = fit.frame.design.response == frame.design.response and uses(fit, against)
        if alike and 0 < len(x) - fit.nobs <= MOST_RINGS:
            own = covariate(fit, against).numbers() + 1j * fit.frame.y
            lacking = ~np.isin(x + 1j * frame.y, own)
            absent |= lacking & (lacking.sum() <= MOST_RINGS)
    return absent


def tell_apart(fits: Sequence[Fit]) -> list[str]:
    """Each fit's method, with whichever of its formula and its size differ among the fits."""
    methods = [fit.fitter + ", weighted" * (fit.whitener.weights is not None) for fit in fits]
    details = [fit.frame.design.formula for fit in fits], [f"n = {len(fit.rows)}" for fit in fits]
    parts = [methods, *(detail for detail in details if len(set(detail)) > 1)]
    names = [", ".join(row) for row in zip(*parts, strict=True)]
    return [name + f" ({i + 1})" * (names.count(name) > 1) for i, name in enumerate(names)]

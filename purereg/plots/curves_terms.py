"""What does one predictor do, once the others are allowed for?

Regress both y and the column xⱼ on the other columns. The slope between the two sets of residuals
is bⱼ, so their "added-variable" plot shows which rows decide that coefficient. No refit is needed.
With Q = X F orthonormal and f the j-th row of F,

    what is left of xⱼ is  u = Q f / ‖f‖²,    and what is left of y is  e + bⱼ u.

The "partial residual" e + bⱼ xⱼ, set against xⱼ itself, shows instead whether the term should bend.

Mosteller and Tukey (1977), Data Analysis and Regression. Larsen and McCleary (1972),
Technometrics 14, 781.

>>> import purereg as pr
>>> fit = pr.lm("Species ~ Area + Elevation", pr.load("gala"))
>>> u, v = added_variable(fit, "Area")
>>> round(float(u @ v / (u @ u)), 5), round(float(fit.coef[1]), 5)
(0.0188, 0.0188)
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from purereg.arrays import Floats
from purereg.errors import PureregError, check_choice, quiet
from purereg.fits.fit import Fit
from purereg.numerics.scaling import norm
from purereg.solvers.linear.centring import centred_product


@quiet
def added_variable(fit: Fit, name: str) -> tuple[Floats, Floats]:
    """What the other columns leave of this one, and of the response.

    Both are whitened, so that every point counts alike; `car::avPlots` leaves weights out.
    For a robust fit, the points keep their residuals about the line of its own slope.
    """
    j, basis = fit.names.index(name), fit.solution.basis
    f = basis.to_coef[j]
    length = norm(f)
    u = fit.whiten(centred_product(fit.frame.X, basis.centre, basis.matrix @ (f / length))) / length
    return u, fit.whiten(fit.residuals) + fit.coef[j] * u


@dataclass(frozen=True, eq=False)
class Partial:
    """One term's share of the fitted values, and that plus the residuals, against `x`."""

    x: Floats  # the term's one column; a factor's level, from 0; or else the component itself
    component: Floats
    residuals: Floats
    levels: Sequence[str]  # empty unless the term is a factor
    one_column: bool


@quiet
def partial_residuals(fit: Fit, term: str) -> Partial:
    """As R's `residuals(fit, "partial")`: centred at the columns' means, given an intercept."""
    design = fit.frame.design
    k = design.terms.index(term)
    start, end = np.searchsorted(design.assign, [k + 1, k + 2])
    X = fit.frame.X[:, start:end]
    centre = X.mean(axis=0) * design.intercept
    component = centred_product(X, centre, fit.centred_coef.slopes[start:end])

    variable, *others = design.term_variables[k]
    levels = () if others else design.levels(variable)
    if not levels:
        x = X[:, 0] if end - start == 1 else component
    elif design.names[start] == f"{variable}.L":  # ordered: the linear contrast rises by level
        x = np.unique(X[:, 0], return_inverse=True)[1].astype(float)
    else:
        x = X @ np.arange(len(levels) - X.shape[1], len(levels))
    return Partial(x, component, component + fit.residuals, levels, bool(end - start == 1))


def column_of(fit: Fit, name: str, option: str) -> Floats:
    """A column of the model matrix, by the name of its coefficient."""
    check_choice(option, name, fit.names)
    return fit.frame.X[:, fit.names.index(name)]


@quiet
def fitted_curve(fit: Fit, name: str, grid: Floats) -> Floats:
    """The fitted mean over a grid of the one predictor, which is a term or a column of the data."""
    if set(fit.names) <= {"(Intercept)", name} and fit.frame.offset is None:
        columns = [grid if column == name else np.ones(len(grid)) for column in fit.names]
        return fit.centred_coef.at(np.reshape(columns, (-1, len(grid))).T)
    try:
        return fit.predict({name.strip("`"): grid})
    except PureregError as error:
        raise PureregError(
            f"{fit.frame.design.formula} depends on more than {name}, so it is not one curve; "
            "see partial_residual and added_variable"
        ) from error

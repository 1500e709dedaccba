"""What does one predictor do, once the others are allowed for?

Regress both y and the column xⱼ on the other columns. The slope between the two sets of residuals
is bⱼ, so their "added-variable" plot shows which rows decide that coefficient. No refit is needed.
With Q = X F orthonormal and f the j-th row of F,

    what is left of xⱼ is  u = Q f / ‖f‖²,    and what is left of y is  e + bⱼ u.

The "partial residual" e + bⱼ xⱼ, set against xⱼ itself, shows instead whether the term is linear.

In `y ~ x * g`, the coefficient of g is the groups' difference at x = 0, which may be far from the
data and of the other sign. So we regress each interaction's share of the fit on its margins, x and
g, and hand them what they explain. No share then depends on an origin or on a factor's coding.

Mosteller and Tukey (1977), Data Analysis and Regression. Larsen and McCleary (1972),
Technometrics 14, 781. Hooker (2007), J. Comput. Graph. Statist. 16, 709.

>>> import purereg as pr
>>> fit = pr.lm("Species ~ Area + Elevation", pr.load("gala"))
>>> u, v = added_variable(fit, "Area")
>>> round(float(u @ v / (u @ u)), 5), round(float(fit.coef[1]), 5)
(0.0188, 0.0188)
"""

from collections.abc import Iterator, Sequence

import numpy as np

from purereg.arrays import Floats
from purereg.errors import quiet
from purereg.fits.fit import Fit
from purereg.numerics.scaling import norm
from purereg.solvers.least_squares import least_squares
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


def shares(fit: Fit, terms: Sequence[str]) -> Iterator[Floats]:
    """Each term's share of the fitted values, centred if there is an intercept.

    Without interactions, that plus the residuals is R's `residuals(fit, "partial")`.
    """
    design, X, b = fit.frame.design, fit.frame.X, fit.centred_coef.slopes.copy()
    centre, variables = X.mean(axis=0) * design.intercept, design.term_variables
    left = {}  # of each interaction, the part that its margins cannot explain
    for k in sorted(range(len(variables)), key=lambda k: -len(variables[k])):
        margins = [j + 1 for j, other in enumerate(variables) if other < variables[k]]
        if margins:
            own, lower = design.assign == k + 1, np.isin(design.assign, [0, *margins])
            share = centred_product(X[:, own], centre[own], b[own])
            explained = least_squares(X[:, lower], share)
            b[lower] += explained.centred_coef.slopes
            left[k] = explained.residuals
    for k in map(design.terms.index, terms):
        own = slice(*np.searchsorted(design.assign, [k + 1, k + 2]))
        yield left[k] if k in left else centred_product(X[:, own], centre[own], b[own])

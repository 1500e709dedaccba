"""What if most rows lie exactly on one plane?

A robust fit should then be that plane, with a scale of 0. But the scale of IRLS only creeps
towards zero, and R stops on the way, with standard errors that mean nothing. So we ask least
squares, whose rule knows rounding error from a small residual, whether the rows fit exactly.

If they do, the objective is 0 whatever becomes of the other rows. With counts that are all zero
in one large group, say, a second group's level could be put through any one of its rows, even a
gross outlier. We put it through the middle one.

>>> from purereg.solvers.robust.precondition import precondition
>>> data = precondition([[1, 0]] * 4 + [[1, 1]] * 3, [0, 0, 0, 0, 60, 2, 3])
>>> coef, residuals, exact = fit_rows(data, np.arange(7) < 5, b=data.coordinates_of([0, 60]))
>>> coef.coef.round(9) + 0, exact
(array([0., 3.]), True)
"""

import numpy as np

from purereg.arrays import Bools, Floats
from purereg.numerics.scaling import scale_rows, typical_size
from purereg.solvers.linear.centring import CentredCoef
from purereg.solvers.linear.rank import rounding_noise
from purereg.solvers.robust.gram import solve_gram
from purereg.solvers.robust.precondition import Preconditioned
from purereg.solvers.robust.wild_rows import least_squares_on

ALONE = 1 - 1e-9  # a row of such leverage is fitted exactly whatever it holds


def fit_rows(data: Preconditioned, rows: Bools, b: Floats) -> tuple[CentredCoef, Floats, bool]:
    """Least squares by QR on the rows near b, all the residuals, and whether those fit exactly."""
    X, y, weights = data.given
    part = least_squares_on(data.given, rows)
    # If the rows leave a coefficient undetermined, b stands: its refits have placed that too.
    coef = part.centred_coef if part.rank == data.p else data.centred_coef(b)
    if not part.exact:
        return coef, coef.residuals(X, y), False

    Q = scale_rows(part.basis.coordinates(X), weights)
    vouched = rows & (np.vecdot(Q, Q) < ALONE)
    if not rows.all() and (part.rank < data.p or (vouched != rows).any()):
        rows = with_middle_rows(data, vouched, b)
        coef = least_squares_on(data.given, rows).centred_coef
    residuals, slopes = coef.residuals(X, y), np.abs(coef.slopes)
    size = np.abs(X - coef.centre) @ slopes + typical_size((y - coef.level)[None])
    noise = rounding_noise(size, abs(coef.level) + np.abs(coef.centre) @ slopes)
    residuals[rows | (np.abs(residuals) <= noise)] = 0
    return coef, residuals, True


def with_middle_rows(data: Preconditioned, rows: Bools, b: Floats) -> Bools:
    """The rows, and the middle row of each level that they miss."""
    rows = rows.copy()
    for _ in range(data.p):
        G = data.gram(rows.astype(float))
        dependent = solve_gram(G, G[:, :0])[1]
        if not dependent.any():
            break
        b, middle = data.place_lost_level(b, G, dependent)
        rows[middle] = True
    return rows

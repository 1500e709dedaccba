"""What would the fit be without row i? One fit answers for all n rows.

Let qᵢ be row i of Q and eᵢ the weighted residual. The leverage hᵢ = ‖qᵢ‖² is the share of yᵢ in
its own fitted value. Without row i,

    the error in predicting it is   dᵢ = eᵢ / (1 - hᵢ),
    the plane moves by              -qᵢ dᵢ   in the orthonormal basis,
    and the RSS falls by            eᵢ dᵢ.

Two subtractions here can cancel: 1 - h for a very remote row, and RSS - e·d for a gross outlier.
Those are the rows that matter most, and R returns noise or NaN for them. Since Σh = p, there
are never many, and we refit without each.

Under correlated errors the same formulas hold for the rows that `fit.whitener.leave_one_out` gives.

Cook and Weisberg (1982), Residuals and Influence in Regression, chapters 2 and 3.

>>> import purereg as pr
>>> fit = pr.lm("y ~ 1", {"y": [1.0, 2.0, 6.0]})
>>> delete_each_row(fit).prediction_error.round(9)
array([-3. , -1.5,  4.5])
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from purereg.arrays import Floats
from purereg.errors import quiet
from purereg.fits.solve_frame import response, wild_rows
from purereg.numerics.scaling import norm

if TYPE_CHECKING:
    from purereg.fits.wald import WaldFit

CANCELLED = 1e-5  # a smaller difference has lost more than five digits
UNREACHED = 1e-12  # a smaller √(1 - h) is rounding error


@quiet
def delete_each_row(fit: "WaldFit") -> "Deletions":
    """The deletion formulas for a least-squares fit, with refits where they cancel."""
    Q = fit.whitener.leave_one_out(fit.orthonormal_rows())
    e = fit.whitener.leave_one_out(fit.solution.whitened_residuals)
    leverage = np.einsum("ij,ij->i", Q, Q)
    complement = 1 - leverage
    error = e / complement
    if fit.df_residual > 1:
        length = fit.solution.residual_norm or 1.0
        share_left = 1 - (e / length) * (error / length)  # of the RSS
        deleted_norm = fit.solution.residual_norm * np.sqrt(share_left)
    else:  # the other rows always fit exactly
        share_left, deleted_norm = np.ones(len(e)), np.zeros(len(e))

    suspects = np.flatnonzero((complement < CANCELLED) | (share_left < CANCELLED))
    if suspects.size:  # a refit needs the whitened rows, not the leave-one-out ones
        Q, wild = fit.orthonormal_rows(), wild_rows(fit.frame)
    refitted = {}
    for i in suspects.tolist():
        complement[i], error[i], deleted_norm[i], refitted[i] = refit_without(fit, Q, i, wild[i])
        leverage[i] = 1 - complement[i]
    return Deletions(leverage, complement, error, deleted_norm, refitted)


def refit_without(
    fit: "WaldFit", Q: Floats, i: int, wild: bool
) -> tuple[float, float, float, Floats]:
    """1 - h, the prediction error, the residual norm and the coefficients, by a real refit.

    A column that marks row i absorbs that row whatever it holds, and so deletes it, even when
    errors are correlated. We can therefore overwrite its wild values with another row's.
    """
    leverage_one = (0.0, np.nan, np.nan, fit.coef * np.nan)
    marker = np.zeros(len(Q))
    marker[i] = 1
    whitened = fit.whiten(marker)
    precision = norm(whitened)  # without correlation, just √wᵢ
    # A wild row only seems to have a column to itself, since it hides the others in rounding.
    if norm(whitened - Q @ (whitened @ Q)) < UNREACHED * precision and not wild:
        return leverage_one  # X already holds the marker, as with a level that has one row

    X, y = np.column_stack([fit.frame.X, marker]), response(fit.frame).copy()
    x_change, y_change = np.append(X[i, :-1] - X[i - 1, :-1], -1), y[i] - y[i - 1]
    X[i, :-1], y[i] = X[i - 1, :-1], y[i - 1]
    refit = fit.regress(X, y)
    if len(refit.kept) <= fit.rank:
        return leverage_one
    # The marker's coefficient is the error in predicting the stand-in; add what we changed.
    error = precision * (y_change - x_change @ refit.centred_coef.slopes)
    spread = precision * norm(x_change @ refit.basis.matrix)  # Var(d) = σ² / (1 - h)
    return spread**-2, error, refit.residual_norm, refit.centred_coef.coef[:-1]


@dataclass(frozen=True, eq=False)
class Deletions:
    """For each row, what its deletion does. Where the leverage is 1, the rest is NaN."""

    leverage: Floats
    complement: Floats  # 1 - h, accurate even where h rounds to 1
    prediction_error: Floats  # weighted
    residual_norm: Floats  # of the other rows
    refitted: dict[int, Floats]  # the coefficients without each row that needed a refit

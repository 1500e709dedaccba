"""Which rows are unusual, and which of them move the fit?

A row can be remote in X (leverage h), far from the plane (studentized residual t), or both, and
only then does it matter (Cook's distance D). With d the error in predicting the row from all the
others (deletion.py), and σ₍ᵢ₎ the residual standard error without it,

    r = d √(1 - h) / σ,    t = d √(1 - h) / σ₍ᵢ₎,    D = h d² / (p σ²).

Under the model, t follows Student's distribution on n - p - 1 degrees of freedom.

Cook (1977), Technometrics 19, 15. Belsley, Kuh and Welsch (1980), Regression Diagnostics.

>>> import purereg as pr
>>> fit = pr.lm("Species ~ Area", pr.load("gala"))
>>> str(fit.labels[Influence.of(fit).cooks_distance.argmax()])
'Isabela'
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from purereg.arrays import Bools, Floats
from purereg.data import Table
from purereg.errors import quiet
from purereg.fits.deletion import Deletions, delete_each_row
from purereg.numerics.scaling import row_norms

if TYPE_CHECKING:
    from purereg.fits.wald import WaldFit


@dataclass(frozen=True, eq=False, repr=False)
class Influence:
    """The result of `influence`. Print it, or call `table()`, for the main diagnostics.

    Each has a value for every row used, in the order of `fit.labels`. All but the leverage are NaN
    if the fit is exact.

    fit         the fit that was examined
    deletions   the results of the deletion formulas, from which the diagnostics are made
    """

    fit: "WaldFit"
    deletions: Deletions

    @classmethod
    def of(cls, fit: "WaldFit") -> "Influence":
        """The diagnostics of a least-squares fit."""
        return cls(fit, delete_each_row(fit))

    @property
    def leverage(self) -> Floats:
        """The diagonal of the hat matrix: R's hatvalues."""
        return self.deletions.leverage

    @property
    def leverage_threshold(self) -> float:
        """Twice the average leverage, 2p/n."""
        return 2 * self.fit.rank / len(self.leverage)

    @property
    def high_leverage(self) -> Bools:
        """Leverage above 2p/n: worth a look, but no fault in itself."""
        return self.leverage > self.leverage_threshold * (1 + 1e-12)  # balanced designs tie

    @property
    def leverage_one(self) -> Bools:
        """Rows that a coefficient has to themselves. Nothing can check them, so they get NaN."""
        return self.deletions.complement == 0

    @cached_property
    @quiet
    def standardized(self) -> Floats:
        """Each residual over its standard error: R's rstandard."""
        return self.deletions.prediction_error * np.sqrt(self.deletions.complement) / self.sigma

    @cached_property
    @quiet
    def studentized(self) -> Floats:
        """The same with σ from the other rows: R's rstudent. ±Inf if they fit exactly."""
        return self.standardized / self.sigma_ratio

    @cached_property
    @quiet
    def cooks_distance(self) -> Floats:
        """How far deleting the row moves the coefficients, in terms of their covariance."""
        return self.leverage * (self.deletions.prediction_error / self.sigma) ** 2 / self.fit.rank

    @cached_property
    @quiet
    def dffits(self) -> Floats:
        """How far deleting the row moves its own fitted value, in standard errors."""
        return self.studentized * np.sqrt(self.leverage / self.deletions.complement)

    @cached_property
    @quiet
    def dfbetas(self) -> Floats:
        """How far deleting the row moves each coefficient, in standard errors: rows × p."""
        F = self.fit.solution.basis.to_coef
        moves = self.fit.whitener.leave_one_out(self.fit.orthonormal_rows()) @ F.T
        moves *= self.deletions.prediction_error[:, None]
        for i, coef in self.deletions.refitted.items():
            moves[i] = self.fit.coef - coef
        moves /= row_norms(F) * self.sigma
        moves /= self.sigma_ratio[:, None]
        return self.fit.blank_aliased(moves)

    @cached_property
    @quiet
    def covratio(self) -> Floats:
        """The determinant of the coefficients' covariance without the row, over that with it."""
        return self.sigma_ratio ** (2 * self.fit.rank) / self.deletions.complement

    @property
    def sigma(self) -> float:
        """√(RSS / (n - p)); NaN for an exact fit, where R divides rounding error by itself."""
        return self.fit.covariance_scale or np.nan

    @property
    def sigma_ratio(self) -> Floats:
        """σ₍ᵢ₎ / σ."""
        return self.deletions.residual_norm / np.sqrt(self.fit.df_residual - 1) / self.sigma

    def table(self) -> Table:
        """The main diagnostics side by side, under the rows' labels."""
        names = ("leverage", "standardized", "studentized", "cooks_distance", "dffits")
        return Table({name: getattr(self, name) for name in names}, labels=self.fit.labels)

    def __repr__(self) -> str:
        return repr(self.table())

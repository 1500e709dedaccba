"""How sure can we be of an estimate? Wald's tests and intervals.

Most fits have a covariance of the form s² F Fᵀ, where F Fᵀ = (XᵀWX)⁻¹ comes from least squares
and only the number s depends on the method. Any combination x·b then has the standard error
s ‖Fᵀx‖, and

    (x·b - x·β) / (s ‖Fᵀx‖)

follows Student's distribution on n - p degrees of freedom: exactly for least squares with normal
errors, and roughly for the others. With x a unit vector, that tests one coefficient. With x a new
row, it gives an interval for the mean there. A new observation adds the variance of its own error.

Wald (1943), Trans. Amer. Math. Soc. 54, 426.

>>> import purereg as pr
>>> fit = pr.lm("y ~ 1", {"y": [1.0, 1, 1, 5]})
>>> fit.std_error.round(9), fit.confint().round(3)
(array([1.]), array([[-1.182,  5.182]]))
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from purereg.arrays import Floats
from purereg.data import Source, Table
from purereg.distributions import qt
from purereg.errors import PureregError, check_choice, check_probability, quiet
from purereg.formula import evaluate_weights
from purereg.models.fit import Fit, two_sided_p
from purereg.numerics.geometry import Basis
from purereg.numerics.scaling import row_norms


@dataclass(frozen=True, eq=False, repr=False)
class WaldFit(Fit):
    """A fit with standard errors, and the t tests and intervals that rest on them."""

    @property
    def df_residual(self) -> int:
        """Rows used minus coefficients estimated."""
        return len(self.rows) - self.rank

    @property
    def covariance_scale(self) -> float:
        """The s of Cov(b) = s² (XᵀWX)⁻¹. For least squares, s² = RSS / (n - p)."""
        df = self.df_residual
        return self.solution.residual_norm / df**0.5 if df else np.nan

    @property
    def covariance_basis(self) -> Basis:
        """The basis whose `to_coef` is F."""
        return self.solution.basis

    @cached_property
    @quiet
    def vcov(self) -> Floats:
        """The covariance matrix of the estimates."""
        root = self.blank_aliased(self.covariance_scale * self.covariance_basis.to_coef.T)
        return self.blank_aliased(self.blank_aliased(root.T @ root).T)  # columns, then rows

    @cached_property
    def std_error(self) -> Floats:
        """The standard errors of the estimates."""
        return self.blank_aliased(self.covariance_scale * row_norms(self.covariance_basis.to_coef))

    @cached_property
    @quiet
    def t_value(self) -> Floats:
        """Estimate over standard error. NaN for an exact fit, where R divides by noise."""
        return self.coef / (np.nan if self.exact_fit else self.std_error)

    @cached_property
    def p_value(self) -> Floats:
        """Two-sided p-values for each coefficient being zero."""
        return two_sided_p(self.t_value, self.df_residual)

    def confint(self, level: float = 0.95) -> Floats:
        """Confidence intervals: a row of lower and upper ends for each coefficient."""
        margin = self.critical_t(level) * self.std_error
        return np.column_stack([self.coef - margin, self.coef + margin])

    @quiet
    def predict_interval(
        self, new: Any, *, kind: str = "confidence", level: float = 0.95, weights: Any = None
    ) -> Table:
        """Predictions with intervals: a Table of `fit`, `lower` and `upper`.

        A "confidence" interval is for the mean. A "prediction" interval is for one new
        observation, independent of those fitted; after a weighted fit it needs the new rows'
        `weights` (a number, a vector or an expression), on the same scale as the fit's.
        """
        check_choice("kind", kind, ("confidence", "prediction"))
        source = Source(new)
        X, offset = self.frame.design.matrix(source)
        predicted = self.predict_at(X, offset)
        Q = self.covariance_basis.coordinates(X)
        spread = self.covariance_scale * np.sqrt(np.einsum("ij,ij->i", Q, Q))
        if kind == "prediction":
            spread = np.hypot(spread, self.error_scale / np.sqrt(self.new_weights(weights, source)))
        elif weights is not None:
            raise PureregError("weights apply only to kind='prediction'")
        margin = self.critical_t(level) * spread
        columns = {"fit": predicted, "lower": predicted - margin, "upper": predicted + margin}
        return Table(columns, labels=source.labels)

    def new_weights(self, weights: Any, source: Source) -> Floats:
        """The weights of new rows, for a prediction interval."""
        if weights is None and self.frame.weights is not None:
            # R assumes 1, so its interval depends on the arbitrary scale of the weights.
            raise PureregError("the fit is weighted, so give weights= for the new rows too")
        weights = 1.0 if weights is None else weights
        return evaluate_weights(weights, source, design=self.frame.design)

    def critical_t(self, level: float) -> float:
        """How many standard errors a two-sided interval reaches to each side."""
        check_probability("level", level)
        df = self.df_residual
        return float(qt((1 - level) / 2, df, lower_tail=False)) if df else np.nan

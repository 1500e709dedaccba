"""What can a fit with standard errors tell us? Wald's tests and intervals.

Its covariance is s² F Fᵀ: `covariance_scale` gives s, and `covariance_basis` gives F. `combine`
turns any rows c into the estimates c·b with their standard errors (combinations.py). With c a unit
vector, that tests one coefficient. With c a new row, it gives an interval for the mean there. A new
observation adds the variance of its own error.

>>> import purereg as pr
>>> fit = pr.lm("y ~ 1", {"y": [1.0, 1, 1, 5]})
>>> fit.std_error.round(9), fit.confint().round(3)
(array([1.]), array([[-1.182,  5.182]]))
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeGuard

import numpy as np

from purereg.arrays import Floats, frozen_property
from purereg.data import Source, Table
from purereg.errors import PureregError, check_choice, quiet
from purereg.fits.combinations import Combinations
from purereg.fits.fit import Fit, check_fit
from purereg.fits.influence import Influence
from purereg.formula import evaluate_weights
from purereg.numerics.scaling import row_norms, unscale_rows
from purereg.solvers.linear.centring import Basis, centre_rows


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
    def error_scale(self) -> float:
        return self.covariance_scale

    @property
    def covariance_basis(self) -> Basis:
        """The basis whose `to_coef` is F."""
        return self.solution.basis

    @frozen_property
    @quiet
    def vcov(self) -> Floats:
        """The covariance matrix of the estimates."""
        root = self.blank_aliased(self.covariance_scale * self.covariance_basis.to_coef.T)
        return self.blank_aliased(self.blank_aliased(root.T @ root).T)  # columns, then rows

    @property
    def covariance_gradients(self) -> Floats | None:
        """How Cov(b), in `covariance_basis`, moves with each estimated parameter of the errors.

        It is None if V is known, or is taken to be.
        """
        return None

    def row_measures(self) -> dict[str, Floats]:
        table = Influence.of(self).table()
        return {name: table[name] for name in table}

    def degrees_of_freedom(self, Q: Floats) -> Floats:
        """Those of each combination, given as a row of its coordinates in `covariance_basis`."""
        return np.full(len(Q), float(self.df_residual))

    @quiet
    def combine(self, L: Floats) -> Combinations:
        """The estimates of L @ β. A row of L that the data cannot determine gives NaN."""
        Q = centre_rows(L, self.covariance_basis.centre) @ self.covariance_basis.matrix
        estimate = self.centred_coef.combine(L)
        known = np.where(self.estimable(L), 1.0, np.nan)
        error = self.covariance_scale * row_norms(Q)
        return Combinations(estimate * known, error * known, self.degrees_of_freedom(Q) * known)

    @cached_property
    def coefficients(self) -> Combinations:
        """The combinations that pick out one coefficient each."""
        df = self.degrees_of_freedom(self.covariance_basis.to_coef)
        return Combinations(self.coef, self.std_error, self.blank_aliased(df))

    @frozen_property
    def std_error(self) -> Floats:
        """The standard errors of the estimates."""
        return self.blank_aliased(self.covariance_scale * row_norms(self.covariance_basis.to_coef))

    @frozen_property
    def t_value(self) -> Floats:
        """Estimate over standard error. NaN for an exact fit, where R divides by noise."""
        return self.coefficients.t_value

    @frozen_property
    def p_value(self) -> Floats:
        """Two-sided p-values for each coefficient being zero."""
        return self.coefficients.p_value

    def confint(self, level: float = 0.95) -> Floats:
        """Confidence intervals: a row of lower and upper ends for each coefficient."""
        return self.coefficients.interval(level)

    @quiet
    def predict_interval(
        self,
        new: Any = None,
        *,
        kind: str = "confidence",
        level: float = 0.95,
        weights: Any = None,
        scale: str = "model",
    ) -> Table:
        """Predictions with intervals, for `new` or the rows used: `fit`, `lower` and `upper`.

        A "confidence" interval is for the mean. A "prediction" interval is for one new
        observation, independent of those fitted; after a fit with given weights it needs the new
        rows' `weights` (a number, a vector or an expression), on the same scale as the fit's.
        scale="response" undoes a log, root or power of the response, which makes `fit` a median.
        """
        check_choice("kind", kind, ("confidence", "prediction"))
        if weights is not None and (kind != "prediction" or new is None):
            raise PureregError("weights apply only to kind='prediction', on new rows")
        back, source = self.on_scale(scale), None if new is None else Source(new)
        if source is None:
            X, offset = self.frame.X, self.frame.offset
        else:
            X, offset = self.frame.design.matrix(source)
            self.predictable(X)
        means = self.combine(X)
        predicted, spread = means.estimate + (0 if offset is None else offset), means.std_error
        if kind == "prediction":
            w = self.whitener.weights if source is None else self.new_weights(weights, source)
            spread = np.hypot(spread, unscale_rows(np.full(len(X), self.error_scale), w))
        lower, upper = back.undo_interval(
            Combinations(predicted, spread, means.df).interval(level)
        ).T
        columns = {"fit": back.undo(predicted), "lower": lower, "upper": upper}
        title = f"Median of {back.name}" if back.is_median else None
        return Table(columns, labels=self.labels if source is None else source.labels, title=title)

    def new_weights(self, weights: Any, source: Source) -> Floats:
        """The weights of new rows, for a prediction interval."""
        if weights is None and self.frame.weights is not None:
            # R assumes 1, so its interval depends on the arbitrary scale of the weights.
            raise PureregError("the fit is weighted, so give weights= for the new rows too")
        weights = 1.0 if weights is None else weights
        return evaluate_weights(weights, source, design=self.frame.design)


def has_standard_errors(fit: Fit) -> TypeGuard[WaldFit]:
    """Whether a fit has a formula for its standard errors."""
    return isinstance(fit, WaldFit)


def least_squares_fit(fit: Fit, function: str) -> WaldFit:
    """The fit, if it minimises a sum of squares over all its whitened rows."""
    check_fit(fit, function)
    if not (fit.is_least_squares and has_standard_errors(fit)):
        raise PureregError(f"{function} rests on sums of squares, so it needs an lm or gls fit")
    return fit

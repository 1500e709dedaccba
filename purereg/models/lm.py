"""Which plane fits best, and how sure can we be of it?

The model is y = Xβ + ε with independent errors of variance σ²/wᵢ. Multiplying row i by √wᵢ
gives all errors the same variance, and then least squares (solvers/least_squares.py) is the
best linear unbiased estimate:

    b minimises RSS = Σ w (y - Xb)²,    σ̂² = RSS / (n - p),    Cov(b) = σ̂² (XᵀWX)⁻¹

With X = QR, the entries of Qᵀy are the columns' "effects". Their squares and the RSS add up to the
sum of squares of y. R² and F compare those two parts.

Aitken (1936), Proc. Roy. Soc. Edinburgh 55, 42.

>>> import purereg as pr
>>> pr.lm("Species ~ Area", pr.load("gala")).coef.round(4)
array([63.7829,  0.082 ])
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from purereg.arrays import Floats
from purereg.distributions import pf
from purereg.errors import quiet
from purereg.fits import criteria, summary
from purereg.fits.deletion import delete_each_row
from purereg.fits.fit import issue_warnings
from purereg.fits.solve_frame import solve_frame
from purereg.fits.wald import WaldFit
from purereg.formula import Frame, model_frame
from purereg.numerics.scaling import norm
from purereg.printing import Text, number, p_value
from purereg.solvers.robust.batch import Batch


@quiet
def lm(formula: str, data: Any, *, weights: Any = None) -> "LinearFit":
    """Fit a linear model by least squares, as R's `lm` does.

    formula   R's notation, such as "log(y) ~ x + I(x^2) + group"
    data      a Table, a mapping of columns, a structured array, or a pandas, polars or pyarrow
              table; a 2-D array in a mapping is a matrix column
    weights   inverse variances: a vector, or an expression in the columns such as "1/sd^2"

    Rows with a missing value or zero weight are left out; `fit.rows` tells which were used.
    """
    fit = fit_linear(model_frame(formula, data, weights=weights))
    issue_warnings(fit)
    return fit


def fit_linear(frame: Frame) -> "LinearFit":
    """Least squares on the rows and columns that a formula has made."""
    solution = solve_frame(frame)
    return LinearFit(frame, solution, solution.centred_coef, solution.residuals, solution.exact)


@dataclass(frozen=True, eq=False, repr=False)
class LinearFit(WaldFit):
    """The result of `lm`. Print it for its summary. Per-row results line up with `rows`.

    residuals   response minus fitted value for each row used, never weighted
    exact_fit   whether all rows lie on the plane, up to rounding; tests are then NaN

    `frame`, `solution` and `centred_coef` are its working parts: see `Fit`.
    """

    fitter = "lm"

    @property
    def sigma(self) -> float:
        """The residual standard error. With weights, it is that of a row of weight 1."""
        return self.covariance_scale

    @property
    def df_model(self) -> int:
        """The number of coefficients besides the intercept."""
        return self.rank - 1 if self.frame.design.intercept else self.rank

    @cached_property
    def explained_norm(self) -> float:
        """The root of the sum of squares that the columns after the intercept explain."""
        first = 1 if self.frame.design.intercept else 0
        return math.hypot(*self.solution.effects[first:])

    @property
    def r_squared(self) -> float:
        """The share of the variance explained: about the mean if there is an intercept."""
        total = math.hypot(self.explained_norm, self.solution.residual_norm)
        return (self.explained_norm / total) ** 2 if total else math.nan

    @property
    def adj_r_squared(self) -> float:
        """R², with each sum of squares divided by its degrees of freedom."""
        df = self.df_residual
        return 1 - (1 - self.r_squared) * (df + self.df_model) / df if df else math.nan

    @property
    def f_statistic(self) -> float:
        """F for all coefficients but the intercept being zero, on df_model and df_residual."""
        if self.exact_fit or not self.df_model:
            return math.nan
        return (self.explained_norm / self.sigma) ** 2 / self.df_model

    @property
    def f_p_value(self) -> float:
        """The p-value of `f_statistic`."""
        if math.isnan(self.f_statistic):
            return math.nan
        return float(pf(self.f_statistic, self.df_model, self.df_residual, lower_tail=False))

    @cached_property
    @quiet
    def log_lik(self) -> float:
        """The maximised normal log-likelihood; infinite for an exact fit."""
        whitened = criteria.normal_log_lik(np.log(self.solution.residual_norm), self.nobs)
        return float(whitened - self.whitener.log_det / 2)  # scaling a row scales its density too

    @property
    def aic(self) -> float:
        """Akaike's criterion. As in R, σ counts as a parameter."""
        return criteria.aic(self.log_lik, self.n_parameters)

    @property
    def aicc(self) -> float:
        """AIC corrected for small samples; NaN with fewer than p + 3 rows."""
        return criteria.aicc(self.log_lik, self.n_parameters, self.nobs)

    @property
    def bic(self) -> float:
        """Schwarz's criterion."""
        return criteria.bic(self.log_lik, self.n_parameters, self.nobs)

    @cached_property
    def press(self) -> float:
        """The weighted sum of squared errors in predicting each row from all the others."""
        length = norm(delete_each_row(self).prediction_error)
        return length * length

    def refit(self, frame: Frame) -> "LinearFit":
        return fit_linear(frame)

    def refit_batch(self, batch: Batch) -> tuple[Floats, Floats]:
        """For the bootstrap: each data set's coefficients, and its σ as a multiple of ours."""
        coef = batch.least_squares()
        e = batch.residuals(coef)
        return coef, np.sqrt(np.vecdot(e, e) / self.df_residual)[:, None]

    def summary(self) -> Text:
        kind = "Multiple" if self.frame.design.intercept else "Uncentred"
        lines = [
            summary.residual_error_line(self),
            *summary.rows_left_out(self),
            f"{kind} R-squared: {number(self.r_squared)},  "
            f"Adjusted R-squared: {number(self.adj_r_squared)}",
        ]
        if self.df_model:
            lines.append(
                f"F-statistic: {number(self.f_statistic)} on {self.df_model} and "
                f"{self.df_residual} DF,  p-value: {p_value(self.f_p_value, 4)}"
            )
        heading = summary.heading("Linear model, by least squares", self)
        return summary.page(self, heading, summary.residuals(self), summary.tests(self), lines)

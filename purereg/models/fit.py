"""What do all fitted models have in common?

Every fit is a plane through the data, so it has coefficients, residuals and predictions: `Fit`.
Most also have a covariance of the form s² F Fᵀ, where F Fᵀ = (XᵀWX)⁻¹ comes from least squares
and only the number s depends on the method. Standard errors, t tests and both kinds of interval
all follow from that one matrix: `WaldFit`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from purereg.arrays import Bools, Floats, Ints
from purereg.data import Source, Table
from purereg.distributions import pt, qt
from purereg.errors import PureregError, check_choice, check_probability, quiet, warn
from purereg.formula import Frame, evaluate_weights
from purereg.numerics.geometry import Basis, Plane
from purereg.numerics.least_squares import Solution, least_squares
from purereg.numerics.reweighting import Problem
from purereg.numerics.scaling import row_norms, scale_rows
from purereg.printing import Text, counted, listing


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A fitted linear model. Every per-row result is in the data's order and matches `rows`."""

    fitter: ClassVar[str]  # the function that makes this kind of fit

    frame: Frame  # the rows and columns that the formula made of the data
    solution: Solution  # least squares on all of them: the rank, and the orthonormal basis
    plane: Plane  # the estimate
    residuals: Floats  # response minus fitted value, never weighted
    exact_fit: bool  # the scale of the errors is zero, up to rounding

    @property
    def names(self) -> list[str]:
        """The coefficients' names, as R gives them."""
        return list(self.frame.design.names)

    @cached_property
    def coef(self) -> Floats:
        """The estimates; NaN for a column that is aliased with earlier ones."""
        return self.blank_aliased(self.plane.coef)

    @property
    def aliased(self) -> list[str]:
        """The names of the columns that add nothing to the columns before them."""
        kept = set(self.solution.kept.tolist())
        return [name for j, name in enumerate(self.names) if j not in kept]

    @property
    def rank(self) -> int:
        """The number of coefficients that were estimated."""
        return len(self.solution.kept)

    @cached_property
    def fitted(self) -> Floats:
        """The fitted values, offset included."""
        fitted = self.plane.at(self.frame.X)
        return fitted if self.frame.offset is None else fitted + self.frame.offset

    @property
    def rows(self) -> Ints:
        """The 0-based positions of the rows used: those with no missing value or zero weight."""
        return self.frame.rows

    @cached_property
    def labels(self) -> NDArray[Any]:
        """The labels of the rows used: the data's own, or "1", "2", ..."""
        return self.frame.row_labels.take(self.rows)

    @property
    def model_matrix(self) -> Floats:
        """The design matrix X, read-only."""
        view = self.frame.X.view()
        view.flags.writeable = False
        return view

    @property
    def error_scale(self) -> float:
        """The estimated spread of an error of weight 1: `sigma`, or a robust fit's `scale`."""
        raise NotImplementedError

    @cached_property
    @quiet
    def normalized_residuals(self) -> Floats:
        """Residuals that should look like independent draws from N(0, 1), if the model holds."""
        return self.whiten(self.residuals) / self.error_scale

    @quiet
    def predict(self, new: Any) -> Floats:
        """The fitted mean for each row of `new`; NaN where a predictor is missing."""
        return self.predict_at(*self.frame.design.matrix(new))

    def summary(self) -> Text:
        """The fit as a page of text, laid out like R's summary."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return str(self.summary())

    # The rest is for the code that works with fits: diagnostics, anova and the bootstrap.

    def whiten(self, A: Floats) -> Floats:
        """Transform rows so that the model says their errors are uncorrelated, of one variance."""
        return scale_rows(A, self.frame.weights)

    def isolate(self, whitened: Floats) -> Floats:
        """From whitened rows, what each observation alone contributes. Only gls has work to do."""
        return whitened

    def correlate(self, innovations: Floats) -> Floats:
        """Give independent draws the model's correlation. Again only gls has work to do."""
        return innovations

    @property
    def time_order(self) -> Ints:
        """The order in which the rows follow each other in time: by default, the data's."""
        return np.arange(len(self.rows))

    @property
    def bad_leverage(self) -> Bools:
        """Remote rows that the fit has rejected. Only MM and lts can."""
        return np.zeros(len(self.rows), dtype=bool)

    @property
    def working_basis(self) -> Basis:
        """The coordinates in which the estimator does its work."""
        return self.solution.basis

    def refit(self, problem: Problem) -> tuple[Floats, Floats]:
        """This fit's estimator on a batch of errors, which are in units of `error_scale`.

        It gives the positions (batch, rank), NaN where it fails, and the standard errors as
        multiples of this fit's, which hold only if the batch shares our X.
        """
        raise NotImplementedError

    def refit_cells(self, *, own_X: bool) -> int:
        """About how many numbers `refit` holds for each data set, to size its batches by."""
        return len(self.rows) * (1 + self.rank * own_X) + self.rank**2

    def orthonormal_rows(self) -> Floats:
        """Q, whose orthonormal columns span the whitened X. The hat matrix is Q Qᵀ."""
        return self.whiten(self.solution.basis.coordinates(self.frame.X))

    def regress(self, X: Floats, y: Floats, *, intercept: bool) -> Solution:
        """Least squares for other columns on the same rows, whitened as this fit's are."""
        return least_squares(X, y, self.frame.weights, intercept=intercept)

    def blank_aliased(self, values: Floats) -> Floats:
        """Per-coefficient values (along the last axis), with NaN for the aliased columns."""
        if self.rank == values.shape[-1]:
            return values
        blanked = np.full(values.shape, np.nan)
        blanked[..., self.solution.kept] = values[..., self.solution.kept]
        return blanked

    def predict_at(self, X: Floats, offset: Floats | None) -> Floats:
        predicted = self.plane.at(X) + (0 if offset is None else offset)
        if self.rank < X.shape[1]:
            # R returns a number here, which depends on which aliased column it dropped.
            unknown = np.flatnonzero(~self.solution.estimable(X, np.ptp(self.frame.X, axis=0)))
            if unknown.size:
                predicted[unknown] = np.nan
                rows = listing([str(i + 1) for i in unknown[:6]], unknown.size)
                warn(
                    f"the prediction is NaN in row {rows} of the new data: it needs "
                    f"{listing(self.aliased)}, which the fit could not estimate"
                )
        return predicted

    def doubts(self) -> list[str]:
        """What the fitter warns of and the summary repeats."""
        doubts = []
        if self.rank < self.frame.X.shape[1]:
            doubts.append(f"aliased with earlier columns, so left out: {listing(self.aliased)}")
        if self.rank == len(self.rows):
            doubts.append(
                f"{counted(self.rank, 'coefficient')} from {counted(self.rank, 'row')} leave no "
                "residual degrees of freedom, so there are no standard errors or tests"
            )
        elif self.exact_fit:
            share = "the rows lie" if self.solution.exact else "most rows lie"
            doubts.append(f"exact fit: {share} on the fitted plane, so the error scale is 0")
        return doubts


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
        return self.blank_aliased(self.blank_aliased(root.T @ root).T)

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
        if weights is None and self.frame.weights is not None:
            # R assumes 1, so its interval depends on the arbitrary scale of the weights.
            raise PureregError("the fit is weighted, so give weights= for the new rows too")
        weights = 1.0 if weights is None else weights
        return evaluate_weights(weights, source, design=self.frame.design)

    def critical_t(self, level: float) -> float:
        check_probability("level", level)
        df = self.df_residual
        return float(qt((1 - level) / 2, df, lower_tail=False)) if df else np.nan


def two_sided_p(t: Floats, df: int) -> Floats:
    return 2 * pt(-np.abs(t), df) if df > 0 else np.full(t.shape, np.nan)


def response(frame: Frame) -> Floats:
    """What the coefficients have to explain: the response less any offset."""
    return frame.y if frame.offset is None else frame.y - frame.offset


def solve_frame(frame: Frame) -> Solution:
    """Least squares with the prior weights: lm's answer, and where each remedy starts."""
    X, y, weights, intercept = frame.X, response(frame), frame.weights, frame.design.intercept
    solution = least_squares(X, y, weights, intercept=intercept)
    suspect = solution.exact or len(solution.kept) < X.shape[1]
    if suspect and weights is not None and weights.max() > 1e12 * weights.min():
        # Weights cannot change the rank, unless some rows drown in the rounding of others.
        plain = least_squares(X, y, intercept=intercept)
        if len(plain.kept) > len(solution.kept) or plain.exact < solution.exact:
            heaviest = frame.row_labels.take(frame.rows[[weights.argmax()]])[0]
            raise PureregError(
                f"the weights are too unequal: beside row {heaviest}, others are lost in rounding"
            )
    return solution


def warn_of_doubts(fit: Fit) -> None:
    for doubt in fit.doubts():
        warn(doubt)


def check_fit(fit: object, function: str) -> None:
    if not isinstance(fit, Fit):
        kind = type(fit).__name__
        raise PureregError(f"{function} needs a fit from lm, gls, rlm or lts, not a {kind}")

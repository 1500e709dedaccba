"""What do all fitted models have in common?

Every fit is a plane through the data, so it has coefficients, residuals and predictions: `Fit`.
Every fitter starts from least squares on the formula's rows and columns (solve_frame.py). Fits
that also have standard errors go on in wald.py.

>>> import purereg as pr
>>> fit = pr.lm("y ~ x", {"x": [0.0, 1, 2, 3], "y": [1.0, 3, None, 8]})
>>> fit.rows.tolist(), fit.predict({"x": [2]}).round(3)
([0, 1, 3], array([5.571]))
"""

from dataclasses import dataclass, fields
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from purereg.arrays import Bools, Floats, Ints, frozen_property, read_only
from purereg.covariance.whitener import Diagonal, Whitener
from purereg.data import Factor, Table
from purereg.errors import PureregError, quiet, warn
from purereg.fits.combinations import Combinations
from purereg.fits.storing import KINDS, open_fit, to_plain
from purereg.formula import Frame
from purereg.formula.response import Scale, response_scale
from purereg.printing import Text, counted, listing
from purereg.solvers.least_squares import Solution, least_squares
from purereg.solvers.linear.centring import Basis, CentredCoef


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A fitted linear model. Every per-row result is in the data's order and matches `rows`.

    frame          the rows and columns that the formula made of the data
    solution       least squares on all of them: the rank, and the orthonormal basis
    centred_coef   the estimate
    residuals      response minus fitted value, never weighted
    exact_fit      whether the scale of the errors is zero, up to rounding
    """

    fitter: ClassVar[str]  # the function that makes this kind of fit
    is_least_squares: ClassVar[bool] = True  # if not, it is robust

    frame: Frame
    solution: Solution
    centred_coef: CentredCoef
    residuals: Floats
    exact_fit: bool

    def __init_subclass__(cls) -> None:
        if "fitter" in vars(cls):
            KINDS[cls.fitter] = cls

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            vars(self)[name] = read_only(value)

    @property
    def formula(self) -> str:
        """The formula, as it was given."""
        return self.frame.design.formula

    @property
    def nobs(self) -> int:
        """The number of rows used."""
        return len(self.frame.rows)

    @property
    def names(self) -> list[str]:
        """The coefficients' names, as R gives them."""
        return list(self.frame.design.names)

    @frozen_property
    def coef(self) -> Floats:
        """The estimates; NaN for a column that is aliased with earlier ones."""
        return self.blank_aliased(self.centred_coef.coef)

    @property
    def aliased(self) -> list[str]:
        """The names of the columns that add nothing to the columns before them."""
        kept = set(self.solution.kept.tolist())
        return [name for j, name in enumerate(self.names) if j not in kept]

    @property
    def rank(self) -> int:
        """The number of coefficients that were estimated."""
        return self.solution.rank

    @frozen_property
    def fitted(self) -> Floats:
        """The fitted values, offset included."""
        fitted = self.centred_coef.at(self.frame.X)
        return fitted if self.frame.offset is None else fitted + self.frame.offset

    @property
    def rows(self) -> Ints:
        """The 0-based positions of the rows used: those with no missing value or zero weight."""
        return read_only(self.frame.rows)

    @frozen_property
    def labels(self) -> NDArray[Any]:
        """The labels of the rows used: the data's own, or "1", "2", ..."""
        return self.frame.row_labels.take(self.rows)

    @property
    def model_matrix(self) -> Floats:
        """The design matrix X, read-only."""
        return read_only(self.frame.X)

    @property
    def error_scale(self) -> float:
        """The estimated spread of an error of weight 1: `sigma`, or a robust fit's `scale`."""
        raise NotImplementedError

    @frozen_property
    @quiet
    def normalized_residuals(self) -> Floats:
        """Residuals that should look like independent draws from N(0, 1), if the model holds."""
        return self.whiten(self.residuals) / self.error_scale

    @quiet
    def predict(self, new: Any = None, *, scale: str = "model") -> Floats:
        """The fitted mean for each row of `new`, or of the rows used; NaN if a value is missing.

        scale="response" undoes a log, root or power of the response. The result is then a median.
        """
        undo = self.on_scale(scale).undo
        if new is None:
            return undo(self.fitted.copy())
        X, offset = self.frame.design.matrix(new)
        predicted = self.centred_coef.combine(X) + (0 if offset is None else offset)
        return undo(np.where(self.predictable(X), predicted, np.nan))

    def coef_table(self, level: float = 0.95) -> Table:
        """By name: `estimate`, `std_error`, `df`, `t_value`, `p_value`, `lower` and `upper`.

        An estimator with no formula for its standard errors has NaN for all but the first.
        """
        return self.coefficients.table(self.names, level)

    def row_table(self) -> Table:
        """A row for each of the data's, with NaN in those left out, to set beside the data.

        It has `fitted`, `residual` and `normalized`, and then the influence measures of a
        least-squares fit, or the `weight` that a robust one gave.
        """
        columns = {"fitted": self.fitted, "residual": self.residuals}
        columns |= {"normalized": self.normalized_residuals, **self.row_measures()}
        n = self.nobs + self.frame.n_missing + self.frame.n_zero_weight
        padded = np.full((len(columns), n), np.nan)
        padded[:, self.rows] = list(columns.values())
        return Table(dict(zip(columns, padded, strict=True)), labels=self.frame.row_labels)

    def summary(self) -> Text:
        """The fit as a page of text, laid out like R's summary."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return str(self.summary())

    def __reduce__(self) -> tuple[Any, ...]:
        return open_fit, (to_plain(self),)

    # The rest is for the code that works with fits: diagnostics, anova and the bootstrap.

    @property
    def coefficients(self) -> Combinations:
        """The combinations that pick out one coefficient each."""
        unknown = np.full(len(self.coef), np.nan)
        return Combinations(self.coef, unknown, unknown)

    def stored(self) -> dict[str, Any]:
        """What this kind of fit adds to a pickle, as plain data: by default, its own fields."""
        return {own.name: getattr(self, own.name) for own in fields(self)[len(fields(Fit)) :]}

    @classmethod
    def restored(cls, shared: dict[str, Any], own: dict[str, Any]) -> "Fit":
        """A fit from the fields that all fits have, and from what `stored` gave."""
        return cls(**shared, **own)

    def row_measures(self) -> dict[str, Floats]:
        """What this kind of fit adds to `row_table`."""
        return {}

    def on_scale(self, scale: str) -> Scale:
        """The way from fitted values to the scale that a user chose: "model" or "response"."""
        return response_scale(self.frame.design.response, self.frame.y, scale)

    @property
    def options(self) -> dict[str, Any]:
        """The keyword options, but for `weights`, with which the fitter gives this fit again."""
        return {}

    @property
    def whitener(self) -> Whitener:
        """The L that makes the errors independent and alike, if the model holds."""
        return Diagonal(self.nobs, self.frame.weights)

    def whiten(self, A: Floats) -> Floats:
        """Transform rows so that the model says their errors are uncorrelated, of one variance."""
        return self.whitener.whiten(A)

    @property
    def high_breakdown(self) -> bool:
        """Whether the estimate resists outliers in the predictors, as well as in the response."""
        return False

    @property
    def groups(self) -> Factor | None:
        """For each row, its group, if the model correlates errors only within groups."""
        group = self.frame.extras.get("group")
        return group if isinstance(group, Factor) else None

    @property
    def time_name(self) -> str | None:
        """The column that orders the rows in time, if one does."""
        return None

    @property
    def n_parameters(self) -> int:
        """How many parameters were estimated: the coefficients, σ, and any of the errors' own."""
        return self.rank + 1

    @property
    def correlation_parameters(self) -> int:
        """How many parameters of the errors' correlation were estimated."""
        return 0

    @property
    def time_order(self) -> Ints:
        """The rows in order of time, group by group: by default, the data's order."""
        return np.arange(len(self.rows))

    @property
    def bad_leverage(self) -> Bools:
        """Remote rows that the fit has rejected. Only MM and lts can."""
        return np.zeros(len(self.rows), dtype=bool)

    @property
    def working_basis(self) -> Basis:
        """The coordinates in which the estimator does its work."""
        return self.solution.basis

    def refit(self, frame: Frame) -> "Fit":
        """The same estimator, with the same options, on other rows or another response."""
        raise NotImplementedError

    def orthonormal_rows(self) -> Floats:
        """Q, whose orthonormal columns span the whitened X. The hat matrix is Q Qᵀ."""
        return self.whiten(self.solution.basis.coordinates(self.frame.X))

    def regress(self, X: Floats, y: Floats) -> Solution:
        """Least squares for other columns on the same rows, whitened as this fit's are."""
        return least_squares(X, y, self.whitener.weights)

    def blank_aliased(self, values: Floats) -> Floats:
        """Per-coefficient values (along the last axis), with NaN for the aliased columns."""
        return self.solution.blank_aliased(values)

    def estimable(self, X: Floats) -> Bools:
        """Which rows x have an x·β that does not depend on which aliased columns were dropped."""
        if self.rank == X.shape[1]:
            return np.ones(len(X), dtype=bool)
        return self.solution.estimable(X, np.ptp(self.frame.X, axis=0))

    def predictable(self, X: Floats) -> Bools:
        """Which new rows have a prediction that needs no aliased column. It warns of the others."""
        known = self.estimable(X)
        if (unknown := np.flatnonzero(~known)).size:
            # R returns a number here, which depends on which aliased column it dropped.
            rows = listing([str(i + 1) for i in unknown[:6]], unknown.size)
            warn(
                f"the prediction is NaN in row {rows} of the new data: it needs "
                f"{listing(self.aliased)}, which the fit could not estimate"
            )
        return known

    def warnings(self) -> list[str]:
        """What the fitter warns of and the summary repeats."""
        messages = []
        if self.rank < self.frame.X.shape[1]:
            messages.append(f"aliased with earlier columns, so left out: {listing(self.aliased)}")
        if self.rank == len(self.rows):
            messages.append(
                f"{counted(self.rank, 'coefficient')} from {counted(self.rank, 'row')} leave no "
                "residual degrees of freedom, so there are no standard errors or tests"
            )
        elif self.exact_fit:
            share = "the rows lie" if self.solution.exact else "most rows lie"
            messages.append(f"exact fit: {share} on the fitted plane, so the error scale is 0")
        return messages


def issue_warnings(fit: Fit) -> None:
    """The last step of every fitter."""
    for message in fit.warnings():
        warn(message)


def check_fit(fit: object, function: str) -> None:
    """Refuse anything but a fit, in the name of the public function that was given it."""
    if not isinstance(fit, Fit):
        kind = type(fit).__name__
        raise PureregError(f"{function} needs a fit from lm, gls, rlm or lts, not a {kind}")

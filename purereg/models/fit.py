"""What do all fitted models have in common?

Every fit is a plane through the data, so it has coefficients, residuals and predictions: `Fit`.
Every fitter starts from least squares on the formula's rows and columns (solving.py). Fits that
also have standard errors go on in wald.py.

>>> import purereg as pr
>>> fit = pr.lm("y ~ x", {"x": [0.0, 1, 2, 3], "y": [1.0, 3, None, 8]})
>>> fit.rows.tolist(), fit.predict({"x": [2]}).round(3)
([0, 1, 3], array([5.571]))
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from purereg.arrays import Bools, Floats, Ints
from purereg.distributions import pt
from purereg.errors import PureregError, quiet, warn
from purereg.formula import Frame
from purereg.numerics.geometry import Basis, Plane
from purereg.numerics.least_squares import Solution, least_squares
from purereg.numerics.reweighting import Problem
from purereg.numerics.scaling import scale_rows
from purereg.printing import Text, counted, listing


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A fitted linear model. Every per-row result is in the data's order and matches `rows`.

    frame       the rows and columns that the formula made of the data
    solution    least squares on all of them: the rank, and the orthonormal basis
    plane       the estimate
    residuals   response minus fitted value, never weighted
    exact_fit   whether the scale of the errors is zero, up to rounding
    """

    fitter: ClassVar[str]  # the function that makes this kind of fit

    frame: Frame
    solution: Solution
    plane: Plane
    residuals: Floats
    exact_fit: bool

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
        columns = 1 + self.rank if own_X else 1
        return len(self.rows) * columns + self.rank**2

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
        """`predict`, for new rows that are already a design matrix."""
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


def two_sided_p(t: Floats, df: int) -> Floats:
    """P(|T| ≥ |t|) under Student's distribution; NaN with no degrees of freedom."""
    return 2 * pt(-np.abs(t), df) if df > 0 else np.full(t.shape, np.nan)


def warn_of_doubts(fit: Fit) -> None:
    """The last step of every fitter."""
    for doubt in fit.doubts():
        warn(doubt)


def check_fit(fit: object, function: str) -> None:
    """Refuse anything but a fit, in the name of the public function that was given it."""
    if not isinstance(fit, Fit):
        kind = type(fit).__name__
        raise PureregError(f"{function} needs a fit from lm, gls, rlm or lts, not a {kind}")

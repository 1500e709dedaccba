"""What do the robust solvers return? Their estimates, in the caller's units.

>>> from purereg.solvers.irls import irls
>>> fit = irls([[1], [1], [1]], [3, 2, 3])
>>> fit.coef, fit.scale, fit.exact
(array([3.]), 0.0, True)
"""

from dataclasses import dataclass, field

import numpy as np

from purereg.arrays import Bools, Floats
from purereg.printing import aligned, grid
from purereg.solvers.least_squares import Solution
from purereg.solvers.linear.centring import CentredCoef
from purereg.solvers.robust.exact_fit import fit_rows
from purereg.solvers.robust.precondition import Preconditioned

VANISHING = 1e-3  # a scale below this share of y's typical size may be on its way to 0
NEAR = 1000  # a row within so many such scales of the fit must be part of the exact one


@dataclass(frozen=True, eq=False, repr=False)
class History:
    """The course of an iteration. Row 0 is its start, and the last row its result.

    names            the coefficients' names
    coef             their values: a row for each step
    criterion        its value at each step; for rlm, the last repeats the scale of the last refit
    criterion_name   "scale" for rlm, "objective" for lts
    """

    names: list[str]
    coef: Floats
    criterion: Floats
    criterion_name: str

    def __post_init__(self) -> None:
        self.coef.flags.writeable = self.criterion.flags.writeable = False

    @property
    def step_name(self) -> str:
        """What one step is called."""
        return "reweighting pass" if self.criterion_name == "scale" else "C-step"

    def __len__(self) -> int:
        return len(self.criterion)

    def __repr__(self) -> str:
        columns = {f"[{self.criterion_name}]": aligned(self.criterion, 5)}
        columns |= {name: aligned(b, 5) for name, b in zip(self.names, self.coef.T, strict=True)}
        return "\n".join(grid(columns, [str(step) for step in range(len(self))]))


@dataclass(frozen=True, eq=False)
class Estimate:
    """What every robust solver returns."""

    coef: Floats  # NaN for a column that is aliased with earlier ones
    exact: bool  # most rows are fitted to within rounding error; their residuals are then 0
    residuals: Floats = field(repr=False)  # y - X coef, never weighted
    history: History = field(repr=False)
    centred_coef: CentredCoef = field(repr=False)
    solution: Solution = field(repr=False)  # least squares on all the rows
    shrinkage: Floats | None = field(repr=False)  # of the wild rows in that


@dataclass(frozen=True, eq=False)
class MEstimate(Estimate):
    """The result of `irls`. As in R, `scale` and `weights` are those of the last refit."""

    scale: float
    weights: Floats
    converged: bool


@dataclass(frozen=True, eq=False)
class TrimmedEstimate(Estimate):
    """The result of `fast_lts` or `c_step`. `subset` is true for the h rows that were fitted."""

    objective: float
    subset: Bools


def m_estimate(
    data: Preconditioned, coefs: list[Floats], scales: list[float], w: Floats, converged: bool
) -> MEstimate:
    """The end of an iteration that passed through these coefficients and scales."""
    X, y, _ = data.given
    b, scale, exact = coefs[-1], scales[-1], False
    centred = data.centred_coef(b)
    residuals = centred.residuals(X, y)

    limit = scale if converged else 0.0  # it is a scale on its way to 0 that never settles
    if data.solution.exact or limit < VANISHING:
        size = np.abs(data.residuals(b))
        near = size <= max(np.partition(size, data.n // 2)[data.n // 2], NEAR * limit)
        refit, errors, exact = fit_rows(data, near | data.solution.exact, b)
        if exact:
            centred, residuals, scale, w = refit, errors, 0.0, (errors == 0).astype(float)

    history = history_of(data, np.array(coefs), np.array([*scales, scale]) * data.unit, "scale")
    coef = data.solution.blank_aliased(centred.coef)
    common = coef, exact, residuals, history, centred, data.solution, data.shrinkage
    return MEstimate(*common, scale * data.unit, w, converged or exact)


def trimmed_estimate(
    data: Preconditioned, coefs: Floats, objectives: Floats, subset: Bools, *, refit: bool = True
) -> TrimmedEstimate:
    """The end of a search that passed through these coefficients: the QR fit to its subset.

    Without `refit`, the last coefficients stand, unless the subset can be fitted exactly.
    """
    centred, residuals, exact = fit_rows(data, subset, coefs[-1])
    h = int(np.count_nonzero(subset))
    if exact:  # the same rows, unless one has given way to the middle row of its level
        subset = np.isin(np.arange(data.n), np.lexsort([~subset, residuals != 0])[:h])
    elif not refit:
        centred = data.centred_coef(coefs[-1])
        residuals = centred.residuals(*data.given[:2])
    history = history_of(data, coefs, objectives * data.unit * data.unit, "objective")
    coef = data.solution.blank_aliased(centred.coef)
    common = coef, exact, residuals, history, centred, data.solution, data.shrinkage
    return TrimmedEstimate(*common, trimmed_sum(residuals, h), subset)


def trimmed_sum(residuals: Floats, h: int) -> float:
    """The sum of the h smallest squared residuals."""
    smallest = np.partition(np.abs(residuals), h - 1)[:h]
    return float(smallest @ smallest)


def history_of(data: Preconditioned, coefs: Floats, criterion: Floats, name: str) -> History:
    """A History whose coefficients are called b0, b1, ..."""
    names = [f"b{j}" for j in range(len(data.basis.centre))]
    return History(names, data.coefs(coefs), criterion, name)

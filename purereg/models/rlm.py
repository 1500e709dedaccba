"""What if the errors have heavy tails, or some rows are simply wrong?

`method="M"` starts from least squares and reweights the rows (irls.py). That tames outliers in
y, but one remote row in X can still capture the plane: its residual is then small, so it keeps
its weight. `method="MM"` starts from a fit that half the data cannot break (s_estimate.py),
keeps that fit's scale, and reweights with the bisquare to win back 95% efficiency.

Huber (1973), Ann. Statist. 1, 799. Yohai (1987), Ann. Statist. 15, 642.

>>> import purereg as pr
>>> fit = pr.rlm("Species ~ Area", pr.load("gala"))
>>> fit.coef.round(4), fit.iterations
(array([44.9056,  0.0717]), 12)
"""

import math
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from purereg.arrays import Bools, Floats, frozen_property
from purereg.data import Table
from purereg.errors import PureregError, check_choice, check_probability, quiet
from purereg.fits import summary
from purereg.fits.fit import issue_warnings
from purereg.fits.resistant import (
    History,
    Posed,
    bad_leverage,
    closest,
    exact_residuals,
    pose,
    resistant_basis,
)
from purereg.fits.solving import resistant_solution, solve_frame
from purereg.fits.wald import WaldFit
from purereg.formula import Frame, model_frame
from purereg.numerics.scaling import scale_rows, unscale_rows
from purereg.printing import Text, counted
from purereg.solvers.fast_lts import check_searchable, search_cells
from purereg.solvers.irls import Pass, covariance_scale, irls
from purereg.solvers.least_squares import Solution
from purereg.solvers.linear.centring import Basis, CentredCoef
from purereg.solvers.robust.psi import Psi, choose_psi
from purereg.solvers.robust.reweighting import Problem
from purereg.solvers.robust.s_estimate import s_estimate

VANISHING = 1e-3  # a scale below this share of y's typical size may be on its way to 0
NEAR = 1000  # a row within so many such scales of the plane must be part of the exact fit


@quiet
def rlm(
    formula: str,
    data: Any,
    *,
    psi: str | None = None,
    method: str = "M",
    weights: Any = None,
    tol: float = 1e-4,
    tuning: Any = None,
) -> "RobustFit":
    """Fit a linear model by M- or MM-estimation, as `MASS::rlm` does.

    formula, data, weights   as for `lm`
    psi      "huber" (the default for M), "bisquare" (the only choice for MM) or "hampel"
    method   "M", or "MM" when rows may be outlying in the predictors too
    tol      stop when a pass changes the residuals by less than this share. The default gives
             R's digits; a smaller one gives the fully converged estimate.
    tuning   the constant of psi in place of 1.345 or 4.685, or Hampel's three for (2, 4, 8)
    """
    check_choice("method", method, ("M", "MM"))
    check_probability("tol", tol)
    if method == "MM" and psi not in (None, "bisquare"):
        raise PureregError(f"method='MM' uses psi='bisquare', not {psi!r}")
    default = "bisquare" if method == "MM" else "huber"
    estimator = Estimator(method, choose_psi(default if psi is None else psi, tuning), tol)

    fit = fit_robust(model_frame(formula, data, weights=weights), estimator)
    issue_warnings(fit)
    return fit


@quiet
def fit_robust(frame: Frame, estimator: "Estimator") -> "RobustFit":
    """The estimate for the rows and columns that a formula has made."""
    if estimator.method == "MM":
        solution = resistant_solution(frame)
        check_searchable(len(solution.kept), "method='MM'")
        basis = resistant_basis(frame, solution)
    else:
        solution = solve_frame(frame)
        basis = solution.basis
    return reweighted_fit(frame, solution, pose(frame, basis), estimator)


def reweighted_fit(
    frame: Frame, solution: Solution, posed: Posed, estimator: "Estimator"
) -> "RobustFit":
    """Run the iteration to its end, and put its results into the user's units."""
    start, fixed = estimator.start(posed.problem)
    problem = Problem(posed.problem.Z, posed.problem.y[0])  # quicker without the batch axis
    positions, scales = [start[0]], []
    for last in estimator.passes(problem, start[0], None if fixed is None else fixed[0]):
        positions.append(last.position)
        scales.append(float(last.scale) * posed.unit)
    plane, scale, robust_weights = posed.centred_coef(last.position), scales[-1], last.weights
    e = problem.residuals(last.position[None])[0] * posed.unit
    residuals = unscale_rows(e, frame.weights)

    limit = scale if last.settled else 0.0  # it is a scale on its way to 0 that never settles
    suspect = solution.exact or limit < VANISHING * posed.unit
    exact = exact_majority(frame, solution, plane, e, limit) if suspect else None
    if exact is not None:
        plane, residuals = exact
        scale, robust_weights = 0.0, (residuals == 0).astype(float)

    return RobustFit(
        frame,
        solution,
        plane,
        residuals,
        exact_fit=exact is not None,
        estimator=estimator,
        basis=posed.basis,
        scale=scale,
        robust_weights=robust_weights,
        converged=exact is not None or bool(last.settled),
        path=(posed.coef(np.array(positions)), np.array([*scales, scale])),
    )


def exact_majority(
    frame: Frame, solution: Solution, plane: CentredCoef, e: Floats, scale: float
) -> tuple[CentredCoef, Floats] | None:
    """The plane and the residuals, if the iteration was heading for an exact fit to most rows.

    Its scale then only creeps towards zero, and R stops on the way with standard errors that
    mean nothing. We ask least squares whether all the rows anywhere near the plane fit exactly.
    """
    if solution.exact:
        return solution.centred_coef, np.zeros(len(e))
    majority = closest(e, len(e) // 2 + 1) | (np.abs(e) <= NEAR * scale)
    part = resistant_solution(frame, majority)
    if not part.exact:
        return None
    plane = part.centred_coef if len(part.kept) == len(solution.kept) else plane
    return plane, exact_residuals(frame, plane, majority)


@dataclass(frozen=True)
class Estimator:
    """What the user chose, so that the bootstrap can do the same again."""

    method: str
    psi: Psi
    tol: float

    def start(self, problem: Problem) -> tuple[Floats, Floats | None]:
        """The starting positions, and the scales if they are to stay fixed."""
        return s_estimate(problem) if self.method == "MM" else (problem.least_squares(), None)

    def passes(self, problem: Problem, start: Floats, scale: Floats | None) -> Iterator[Pass]:
        """IRLS with this ψ and tolerance."""
        return irls(problem, self.psi, start=start, tol=self.tol, scale=scale)


@dataclass(frozen=True, eq=False, repr=False)
class RobustFit(WaldFit):
    """The result of `rlm`. Print it for its summary. Per-row results line up with `rows`.

    residuals        response minus fitted value, never weighted
    scale            a robust estimate of the errors' standard deviation
    robust_weights   from 1 for an ordinary row down to 0; prior weights are not part of them
    converged        whether the iteration settled
    exact_fit        whether most rows lie on the plane; the scale is then 0, and tests are NaN

    As in R, the scale and the weights are those that went into the last refit.
    `frame`, `solution`, `centred_coef`, `estimator`, `basis` and `path` are its working parts.
    """

    fitter = "rlm"
    is_least_squares = False

    estimator: Estimator
    basis: Basis
    scale: float
    robust_weights: Floats
    converged: bool
    path: tuple[Floats, Floats]  # the coefficients and the scales of `history`

    @property
    def iterations(self) -> int:
        """The number of reweighting passes."""
        return len(self.path[0]) - 1

    @property
    def history(self) -> History:
        """The coefficients and the scale, from the start through each pass."""
        return History(self.names, self.blank_aliased(self.path[0]), self.path[1], "scale")

    @frozen_property
    def is_outlier(self) -> Bools:
        """The rows that lie more than 2.5 scales from the fit."""
        return np.abs(self.whiten(self.residuals)) > 2.5 * self.scale

    def weights_table(self) -> Table:
        """The robustness weights by row label, smallest first."""
        order = np.argsort(self.robust_weights, kind="stable")
        columns = {"weight": self.robust_weights[order], "residual": self.residuals[order]}
        return Table(columns, labels=self.labels[order])

    def summary(self) -> Text:
        psi = self.estimator.psi
        constants = ", ".join(f"{c:g}" for c in astuple(psi))
        title = f"Robust {self.estimator.method}-estimate, {type(psi).__name__} psi ({constants})"
        low = np.flatnonzero(self.robust_weights < 0.5)
        low = low[np.argsort(self.robust_weights[low], kind="stable")]
        lines = [
            summary.residual_error_line(self),
            *summary.rows_left_out(self),
            f"{'Converged' if self.converged else 'Stopped'} after "
            f"{counted(self.iterations, 'iteration')}",
            *summary.named_rows("Robustness weights below 0.5", self, low, self.robust_weights),
        ]
        heading = summary.heading(title, self)
        return summary.page(self, heading, summary.residuals(self), summary.tests(self), lines)

    def warnings(self) -> list[str]:
        unfinished = f"the iteration had not converged after {self.iterations} passes"
        return super().warnings() + ([] if self.converged else [unfinished])

    # The rest is for the code that works with fits.

    @property
    def options(self) -> dict[str, Any]:
        method, psi, tol = self.estimator.method, self.estimator.psi, self.estimator.tol
        name = type(psi).__name__.lower()
        options = {
            "method": None if method == "M" else method,
            "psi": None if method == "MM" or name == "huber" else name,
            "tuning": None if psi == type(psi)() else astuple(psi),
            "tol": None if tol == 1e-4 else tol,
        }
        return {option: value for option, value in options.items() if value is not None}

    def refit(self, frame: Frame) -> "RobustFit":
        return fit_robust(frame, self.estimator)

    @property
    def psi(self) -> Psi:
        """The ψ function, with its `weight(|u|)` = ψ(u)/u and its `slope(|u|)` = ψ'(u)."""
        return self.estimator.psi

    @property
    def high_breakdown(self) -> bool:
        return self.estimator.method == "MM"

    @property
    def error_scale(self) -> float:
        return self.scale

    @cached_property
    @quiet
    def covariance_scale(self) -> float:
        """The s of Cov(b) = s² (XᵀWX)⁻¹, by Huber's formula; W holds only the prior weights."""
        if self.exact_fit:
            return 0.0 if self.df_residual else math.nan
        e = scale_rows(self.residuals, self.frame.weights)
        scale = np.array([self.scale])
        return covariance_scale(e[None], scale, self.estimator.psi, self.rank).item()

    @cached_property
    def bad_leverage(self) -> Bools:
        """Remote rows to which MM gives no weight."""
        if self.estimator.method != "MM":
            return np.zeros(len(self.rows), dtype=bool)
        return bad_leverage(self.frame, self.robust_weights == 0)

    @cached_property
    def covariance_basis(self) -> Basis:
        """The basis of XᵀX without the bad leverage points, scaled up to all n rows.

        MASS counts those points, and its 95% intervals may then cover 5%.
        """
        good = ~self.bad_leverage
        part = self.solution if good.all() else resistant_solution(self.frame, good)
        if len(part.kept) < self.rank:
            return self.solution.basis
        return Basis(part.basis.centre, part.basis.matrix * math.sqrt(good.sum() / len(good)))

    @property
    def working_basis(self) -> Basis:
        return self.basis

    def refit_cells(self, *, own_X: bool) -> int:
        cells = super().refit_cells(own_X=own_X)
        if self.estimator.method == "MM":
            cells += search_cells(len(self.rows), self.rank, own_X)
        return cells

    def refit_batch(self, problem: Problem) -> tuple[Floats, Floats]:
        batch = len(problem.y)
        positions, scales = np.full((batch, self.rank), np.nan), np.full(batch, np.nan)
        usable = ~np.isnan(problem.least_squares()).any(axis=1)  # no level was lost
        if usable.any():
            some = problem.members(usable)
            for step in self.estimator.passes(some, *self.estimator.start(some)):
                done = np.flatnonzero(usable)[step.members[step.settled]]
                positions[done] = step.position[step.settled]
                scales[done] = step.scale[step.settled]
        e = problem.residuals(positions[:, None])[:, 0]
        errors = covariance_scale(e, scales, self.estimator.psi, self.rank)
        return positions, errors[:, None] * self.scale / self.covariance_scale

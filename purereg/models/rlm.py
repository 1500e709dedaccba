"""What if the errors have heavy tails, or some rows are simply wrong?

`method="M"` starts from least squares and reweights the rows (solvers/irls.py). That tames
outliers in y, but one remote row in X can still capture the fit: its residual is then small, so
it keeps its weight. `method="MM"` starts from a fit that such rows cannot break, keeps that fit's
scale, and reweights with the bisquare to win back 95% efficiency (solvers/robust/s_estimate.py).

Huber (1973), Ann. Statist. 1, 799. Yohai (1987), Ann. Statist. 15, 642.

>>> import purereg as pr
>>> fit = pr.rlm("Species ~ Area", pr.load("gala"))
>>> fit.coef.round(4), fit.iterations
(array([44.9056,  0.0717]), 12)
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from purereg.arrays import Bools, Floats, frozen_property
from purereg.data import Table
from purereg.errors import PureregError, check_choice, quiet
from purereg.fits import summary
from purereg.fits.fit import Fit, issue_warnings
from purereg.fits.lts_scale import CUTOFF
from purereg.fits.robust import ResistantFit
from purereg.fits.solve_frame import resistant_solution, response, rows_by_label
from purereg.fits.wald import WaldFit
from purereg.formula import Frame, model_frame
from purereg.printing import Text, counted
from purereg.solvers.irls import TOL, irls
from purereg.solvers.linear.centring import Basis
from purereg.solvers.robust.batch import Batch
from purereg.solvers.robust.draws import iterate_each
from purereg.solvers.robust.precondition import reject_unknowable
from purereg.solvers.robust.psi import Psi, choose_psi, describe_psi
from purereg.solvers.robust.s_estimate import mm_estimate, s_estimate


def rlm(
    formula: str,
    data: Any,
    *,
    psi: str | None = None,
    method: str = "M",
    weights: Any = None,
    tol: float = TOL,
    tuning: Any = None,
) -> "RobustFit":
    """Fit a linear model by M- or MM-estimation, as `MASS::rlm` does.

    formula, data, weights   as for `lm`
    psi      "huber" (the default for M), "bisquare" (the only choice for MM) or "hampel"
    method   "M", or "MM" when rows may be outlying in the predictors too
    tol      stop when a pass changes the residuals by less than this share. The default gives
             R's digits; a smaller one gives the fully converged estimate.
    tuning   the constant of psi in place of 1.345 or 4.685, or Hampel's three for (2, 4, 8)

    MM withstands almost half the rows being bad with up to 5 coefficients, and about 30% with 30.
    """
    check_choice("method", method, ("M", "MM"))
    if method == "MM" and psi not in (None, "bisquare"):
        raise PureregError(f"method='MM' uses psi='bisquare', not {psi!r}")
    frame = model_frame(formula, data, weights=weights)
    fit = fit_robust(frame, method=method, psi=psi, tuning=tuning, tol=tol)
    issue_warnings(fit)
    return fit


def fit_robust(
    frame: Frame, *, method: str = "M", psi: str | None = None, tuning: Any = None, tol: float = TOL
) -> "RobustFit":
    """The estimate for the rows and columns that a formula has made."""
    if psi is None:
        psi = "bisquare" if method == "MM" else "huber"
    solver = mm_estimate if method == "MM" else irls
    with rows_by_label(frame):
        estimate = solver(
            frame.X, response(frame), psi, tuning=tuning, tol=tol, prior_weights=frame.weights
        )
    return RobustFit(
        **RobustFit.fields_of(frame, estimate),
        robust_weights=estimate.weights,
        scale=estimate.scale,
        converged=estimate.converged,
        method=method,
        psi=choose_psi(psi, tuning),
        tol=tol,
    )


@dataclass(frozen=True, eq=False, repr=False)
class RobustFit(ResistantFit, WaldFit):
    """The result of `rlm`. Print it for its summary. Per-row results line up with `rows`.

    residuals        response minus fitted value, never weighted
    scale            a robust estimate of the errors' standard deviation
    robust_weights   from 1 for an ordinary row down to 0; prior weights are not part of them
    history          the coefficients and the scale, from the start through each pass
    converged        whether the iteration settled
    exact_fit        whether most rows are fitted exactly; the scale is then 0, and tests are NaN

    As in R, the scale and the weights are those that went into the last refit.
    """

    fitter = "rlm"

    scale: float
    converged: bool
    method: str
    psi: Psi
    tol: float

    @property
    def iterations(self) -> int:
        """The number of reweighting passes."""
        return len(self.history) - 1

    @frozen_property
    def is_outlier(self) -> Bools:
        """The rows that lie more than 2.5 scales from the fit."""
        return np.abs(self.whiten(self.residuals)) > CUTOFF * self.scale

    def weights_table(self) -> Table:
        """The robustness weights by row label, smallest first."""
        order = np.argsort(self.robust_weights, kind="stable")
        columns = {"weight": self.robust_weights[order], "residual": self.residuals[order]}
        return Table(columns, labels=self.labels[order])

    def summary(self) -> Text:
        name, tuning = describe_psi(self.psi)
        constants = ", ".join(f"{c:g}" for c in tuning)
        title = f"Robust {self.method}-estimate, {name.title()} psi ({constants})"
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
        name, tuning = describe_psi(self.psi)
        changed = {
            "method": None if self.method == "M" else self.method,
            "psi": None if self.method == "MM" or name == "huber" else name,
            "tuning": None if self.psi == choose_psi(name, None) else tuning,
            "tol": None if self.tol == TOL else self.tol,
        }
        return {option: value for option, value in changed.items() if value is not None}

    @property
    def high_breakdown(self) -> bool:
        return self.method == "MM"

    @property
    def error_scale(self) -> float:
        return self.scale

    @cached_property
    @quiet
    def covariance_scale(self) -> float:
        """The c of Cov(b) = c² (XᵀWX)⁻¹, by Huber's formula; W holds only the prior weights."""
        if self.exact_fit:
            return 0.0 if self.df_residual else math.nan
        return self.scale * float(huber_factor(self.normalized_residuals, self.psi, self.rank))

    @cached_property
    def covariance_basis(self) -> Basis:
        """The basis of XᵀX without the bad leverage points, scaled up to all n rows.

        MASS counts those points, and its 95% intervals may then cover 5%.
        """
        if not (self.high_breakdown and self.bad_leverage.any()):
            return self.solution.basis
        good = ~self.bad_leverage
        part = resistant_solution(self.frame, good)
        if part.rank < self.rank:
            return self.solution.basis
        return Basis(part.basis.centre, part.basis.matrix * math.sqrt(good.mean()))

    def stored(self) -> dict[str, Any]:
        return super().stored() | {"psi": describe_psi(self.psi)}

    @classmethod
    def restored(cls, shared: dict[str, Any], own: dict[str, Any]) -> Fit:
        return super().restored(shared, own | {"psi": choose_psi(*own["psi"])})

    def refit(self, frame: Frame) -> "RobustFit":
        return fit_robust(frame, **self.options)

    def refit_batch(self, batch: Batch) -> tuple[Floats, Floats]:
        """The estimates for many sets of errors, and their standard errors over this fit's."""
        batch = reject_unknowable(batch) if self.high_breakdown else batch
        start, scale = batch.least_squares(), None  # NaN where a draw has lost a level
        if self.method == "MM":
            resistant, scale = s_estimate(batch)
            start = np.where(np.isnan(start), np.nan, resistant)
        b, s = iterate_each(batch, start, self.psi, self.tol, scale)
        factor = huber_factor(batch.residuals(b) / s, self.psi, self.rank)
        return b, s * factor[:, None] * self.scale / self.covariance_scale


def huber_factor(u: Floats, psi: Psi, p: int) -> Floats:
    """The c/s of Cov(b) = c² (XᵀX)⁻¹, from the scaled residuals u = e/s along the last axis.

    In large samples (c/s)² = E ψ² / (E ψ')². Huber's correction for small ones multiplies c by
    1 + (p/n) Var ψ' / (E ψ')². As in MASS, X is not weighted by robustness. The result is NaN if
    ψ falls more than it rises.
    """
    n, u = u.shape[-1], np.abs(u)
    pull, slope = u * psi.weight(u), psi.slope(u)
    mean = slope.sum(axis=-1) / n
    variance = (np.vecdot(slope, slope) - n * mean**2) / (n - 1)
    correction = np.where(mean > 0, 1 + p * variance / (n * mean**2), np.nan)
    return np.sqrt(np.vecdot(pull, pull) / (n - p)) * correction / mean

"""How sure can we be of φ and σ? What a fit with AR(1) errors reports.

Near its peak, the log-likelihood is nearly a parabola in θ (ar1.py), and its curvature ℓ'' gives
θ the standard error 1/√(-ℓ''). We build the interval there and map its ends to φ, so that they
stay between -1 and 1. That for σ is built on log σ, and allows for the doubt about θ.

Pinheiro and Bates (2000), Mixed-Effects Models in S and S-PLUS, chapter 5.

>>> import purereg as pr
>>> fit = pr.gls("nhtemp ~ wusa", pr.load("globwarm"), correlation=pr.AR1(time="year"))
>>> fit.intervals().phi.round(2)
array([0.6 , 0.85])
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.data import Table, format_number, to_column
from purereg.distributions import qchisq, qnorm
from purereg.errors import PureregError, quiet
from purereg.fits import summary
from purereg.fits.solving import solve_frame
from purereg.fits.wald import WaldFit
from purereg.models import ar1
from purereg.models.series import Series
from purereg.models.timeline import AR1, Timeline
from purereg.models.whitening import Whitener
from purereg.numerics.scaling import row_norms, scale_rows
from purereg.numerics.triangular import invert
from purereg.printing import Text, aligned, counted, grid, number
from purereg.solvers.least_squares import Solution
from purereg.solvers.robust.reweighting import Problem


@dataclass(frozen=True, eq=False, repr=False)
class GlsFit(WaldFit):
    """The result of `gls`. Print it for its summary. Per-row results line up with `rows`.

    residuals     response minus fitted value, still correlated; see `normalized_residuals`
    log_lik       the maximised log-likelihood; the restricted one under REML
    method        "REML" or "ML"
    correlation   the `AR1` that was asked for, or None
    exact_fit     always False, since `gls` refuses an exact fit

    `frame`, `solution`, `centred_coef`, `timeline`, `theta` and `peak` are its working parts.
    """

    fitter = "gls"

    method: str
    correlation: AR1 | None
    timeline: Timeline
    theta: float  # φ on the scale of the search
    peak: ar1.Peak | None  # None unless φ was estimated
    log_lik: float

    @property
    def time_step(self) -> float:
        """The greatest common divisor of the gaps in time; in continuous time, the median gap."""
        return self.timeline.step

    @property
    @quiet
    def phi_step(self) -> float:
        """The correlation between errors one `time_step` apart."""
        return float(ar1.phi_of(np.asarray(self.theta), self.timeline))

    @property
    def phi(self) -> float:
        """The correlation per unit of time. NaN if `phi_step` is negative and the step even."""
        if self.correlation is not None and self.correlation.phi is not None:
            return self.correlation.phi
        return math.nan if self.sign_is_lost else float(self.per_unit(np.asarray(self.theta)))

    @property
    def on_boundary(self) -> bool:
        """Whether the likelihood is highest, or as good as highest, at an end of φ's range."""
        return self.peak is not None and not math.isnan(self.peak.boundary[0])

    @property
    def sigma(self) -> float:
        """The standard deviation of an error: marginal, not that of the innovations."""
        return self.solution.residual_norm / math.sqrt(self.effective_size)

    @property
    def n_parameters(self) -> int:
        """The coefficients, σ, and φ if it was estimated."""
        return self.rank + (1 if self.peak is None else 2)

    @property
    def aic(self) -> float:
        """Akaike's criterion."""
        return -2 * self.log_lik + 2 * self.n_parameters

    @property
    def bic(self) -> float:
        """Schwarz's criterion."""
        return -2 * self.log_lik + math.log(self.effective_size) * self.n_parameters

    @quiet
    def intervals(self, level: float = 0.95) -> "Intervals":
        """Intervals for the coefficients, φ and σ; the last two are Wald's on θ and log σ."""
        coef, N = self.confint(level), self.effective_size
        tails = np.array([1 - level, 1 + level]) / 2
        if self.peak is None:  # with φ known, RSS / σ² is chi-square
            theta, sigma = np.full(2, np.nan), self.sigma * np.sqrt(N / qchisq(tails[::-1], N))
        else:
            # This is the inverse of the joint Hessian: at a known θ, log σ has variance 1/2N.
            z = qnorm(tails)
            theta_error = np.minimum(self.peak.theta_error[0], 1e3)  # that spans all of φ's range
            log_sigma_error = math.hypot((2 * N) ** -0.5, self.peak.sigma_slope[0] * theta_error)
            theta, sigma = self.theta + z * theta_error, self.sigma * np.exp(z * log_sigma_error)
        phi = np.full(2, np.nan) if self.sign_is_lost else self.per_unit(theta)
        return Intervals(level, self.names, coef, phi, ar1.phi_of(theta, self.timeline), sigma)

    @quiet
    def profile(self, phi_step: Any = None) -> Table:
        """The log-likelihood at each correlation per step: a Table of `phi_step` and `log_lik`.

        By default the correlations run across their whole range, 0.01 apart.
        """
        if self.correlation is None:
            raise PureregError("this fit has independent errors, so there is no phi to profile")
        if phi_step is None:
            phi_step = np.arange(0 if self.timeline.continuous else -99, 100) / 100
        phi_step = np.array(to_column(np.ravel(phi_step), "phi_step"), ndmin=1)
        if phi_step.dtype != float:
            raise PureregError("phi_step must hold numbers")
        theta = ar1.theta_of(phi_step, self.timeline)
        if not (np.abs(phi_step) < 1).all() or np.isnan(theta).any():
            raise PureregError(
                "phi_step must be between -1 and 1, and in continuous time not negative"
            )
        series = self.series(self.frame.X, solve_frame(self.frame))
        return Table({"phi_step": phi_step, "log_lik": series.log_lik(theta)})

    def summary(self) -> Text:
        heading = summary.heading(f"Generalized least squares fit by {self.method}", self)
        criteria = {"AIC": self.aic, "BIC": self.bic, "logLik": self.log_lik}
        heading += grid({name: [" " + number(value, 7)] for name, value in criteria.items()})
        standardized = scale_rows(self.residuals, self.whitener.weights) / self.sigma
        return summary.page(
            self,
            heading,
            self.correlation_lines(),
            summary.tests(self),
            summary.quartiles("Standardized residuals:", standardized),
            [summary.residual_error_line(self), *summary.rows_left_out(self)],
        )

    def correlation_lines(self) -> list[str]:
        """The summary's section on φ."""
        if self.correlation is None:
            return ["Correlation structure: independent errors"]
        timeline, time, group = self.timeline, self.correlation.time, self.correlation.group
        process = "continuous AR(1)" if timeline.continuous else "AR(1)"
        structure = f"{process} in {time or 'row order'}"
        if group is not None:
            structure += f", within {counted(timeline.counts[-1], 'group')} of {group}"
        unit = timeline.unit or (f"unit of {time}" if time else "row")
        phi = f"Phi: {number(self.phi, 7)} per {unit}"
        if self.peak is None:
            phi += " (fixed)"
        if self.time_step != 1:
            step = format_number(float(f"{self.time_step:.7g}"))
            phi += f", or {number(self.phi_step, 7)} per step of {step}"
        return [f"Correlation structure: {structure}", phi]

    def warnings(self) -> list[str]:
        messages = super().warnings()
        if self.peak is not None and self.on_boundary:
            end = int(self.peak.boundary[0])
            meaning = {
                1: "the errors wander like a random walk, and the intercept is barely determined; "
                "look for a missing trend, or model the differences",
                0: "neighbouring errors are not positively correlated",
                -1: "the errors alternate in sign",
            }
            messages.append(
                f"phi is on its boundary at {end}, so it has no interval: {meaning[end]}"
            )
        if self.sign_is_lost:
            messages.append(
                f"errors {self.time_step:g} apart are negatively correlated, which no phi per unit "
                "of time can express; see phi_step"
            )
        return messages

    # The rest is for the code that works with fits.

    @property
    def effective_size(self) -> int:
        """The N of the likelihood: n - p under REML, and n under ML."""
        return self.df_residual if self.method == "REML" else len(self.rows)

    @property
    def even_step(self) -> bool:
        """Whether all gaps are even, so that φ and -φ give the same correlations."""
        return not self.timeline.continuous and self.time_step % 2 == 0

    @property
    def sign_is_lost(self) -> bool:
        """Whether `phi_step` is negative over an even step, which no φ per unit can give."""
        return self.even_step and self.theta < 0

    @quiet
    def per_unit(self, theta: Floats) -> Floats:
        """φ per unit of time. Over an even step, an interval's negative end is cut off at 0."""
        size = np.exp(ar1.log_size(theta, self.timeline) / self.time_step)
        negative = (theta < 0) & (not self.timeline.continuous)
        return np.where(negative, 0.0 if self.even_step else -size, size)

    @property
    def error_scale(self) -> float:
        return self.sigma

    @property
    def time_order(self) -> Ints:
        return self.timeline.order

    @property
    @quiet
    def whitener(self) -> Whitener:
        """The transformation that makes errors independent, at the fitted φ."""
        return Whitener.at(self.theta, self.timeline, self.frame.weights)

    @property
    def options(self) -> dict[str, Any]:
        return {"correlation": self.correlation, "method": self.method}

    @property
    def time_name(self) -> str | None:
        return self.correlation.time if self.correlation else None

    @property
    def correlation_parameters(self) -> int:
        return int(self.peak is not None)

    def series(self, X: Floats, ordinary: Solution) -> Series:
        """An ordinary fit on these rows, made ready to be corrected for any φ."""
        return Series.of(X, self.frame.weights, ordinary, self.timeline, reml=self.method == "REML")

    def regress(self, X: Floats, y: Floats, *, intercept: bool) -> Solution:
        return self.series(X, super().regress(X, y, intercept=intercept)).solve(self.theta)[0]

    def refit_cells(self, *, own_X: bool) -> int:
        return super().refit_cells(own_X=True)  # each draw whitens X by its own φ

    def refit_batch(self, problem: Problem) -> tuple[Floats, Floats]:
        batch, n = problem.y.shape
        columns = np.empty((batch, self.rank + 1, n))
        columns[:, :-1] = problem.Z.mT[..., self.time_order]
        columns[:, -1] = problem.y[:, self.time_order]
        likelihood = ar1.Likelihood.of(columns.mT, self.timeline, reml=self.method == "REML")
        theta = ar1.find_peak(likelihood).theta if self.peak else np.array([self.theta])
        # Each draw's triangle gives its estimate, its s and its F, as in least squares.
        R = likelihood.factor(theta[:, None])[0][:, 0]
        inverse, F = invert(R[:, :-1, :-1]), self.solution.basis.to_coef
        scale = np.abs(R[:, -1, -1:]) / self.df_residual**0.5 * self.sigma / self.covariance_scale
        return (inverse @ R[:, :-1, -1:])[..., 0], scale * row_norms(F @ inverse) / row_norms(F)


@dataclass(frozen=True, eq=False, repr=False)
class Intervals:
    """The result of `GlsFit.intervals`. Each interval is (lower, upper).

    level      the confidence level
    names      the coefficients' names
    coef       an interval for each of them
    phi        for the correlation per unit of time; NaN if that is fixed, NaN or on its boundary
    phi_step   the same per `time_step`
    sigma      for the standard deviation of an error; NaN if φ is on its boundary
    """

    level: float
    names: list[str]
    coef: Floats
    phi: Floats
    phi_step: Floats
    sigma: Floats

    def __repr__(self) -> str:
        ends = [aligned(row, 6) for row in (*self.coef, self.phi, self.sigma)]
        columns = {"lower": [row[0] for row in ends], "upper": [row[1] for row in ends]}
        lines = grid(columns, [*self.names, "phi", "sigma"])
        return "\n".join([f"Approximate {100 * self.level:g}% confidence intervals", *lines])

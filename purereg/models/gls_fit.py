"""What does a fit with a model of its errors report?

Its estimates, standard errors and t values are those of least squares on the whitened rows, as in
nlme. What it adds is the errors' own parameters, and the allowance for their being estimates: fewer
degrees of freedom (solvers/likelihood/uncertainty.py). Those and the intervals are worked out only
when they are asked for.

>>> import purereg as pr
>>> fit = pr.gls("nhtemp ~ wusa", pr.load("globwarm"), correlation=pr.AR1(time="year"))
>>> fit.intervals().phi.round(2)
array([0.62, 0.87])
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from purereg.arrays import Floats, Ints, frozen_property, read_only
from purereg.covariance import from_plain, nesting
from purereg.covariance.ar1 import AR1
from purereg.covariance.error_model import ErrorModel
from purereg.covariance.structure import CorrelationStructure, VarianceStructure, by_role
from purereg.covariance.whitener import Whitener
from purereg.data import Source, Table
from purereg.errors import quiet
from purereg.fits import criteria, error_summary
from purereg.fits.error_columns import TableRows, new_rows_weights
from purereg.fits.error_intervals import Intervals, intervals, parameter_table, profile_table
from purereg.fits.fit import Fit
from purereg.fits.solve_frame import solve_frame
from purereg.fits.wald import WaldFit
from purereg.formula import Frame
from purereg.printing import Text
from purereg.solvers.least_squares import Solution, least_squares
from purereg.solvers.likelihood.optimum import Optimum
from purereg.solvers.likelihood.uncertainty import Uncertainty, degrees_of_freedom
from purereg.solvers.qr import triangular_factor
from purereg.solvers.reml import (
    Likelihood,
    gls_solution,
    maximise_likelihood,
    refit_to_fitted_values,
    unitless_rows,
)


@dataclass(frozen=True, eq=False, repr=False)
class GlsFit(WaldFit):
    """The result of `gls`. Print it for its summary. Per-row results line up with `rows`.

    residuals     response minus fitted value, not whitened; see `normalized_residuals`
    log_lik       the maximised log-likelihood; the restricted one under REML
    correlation, variances, method, inference   as they were asked for
    exact_fit     always False, since `gls` refuses an exact fit

    `optimum` holds the estimate of θ, and `followed` the fitted values that a variance follows.
    """

    fitter = "gls"

    correlation: CorrelationStructure | None
    variances: tuple[VarianceStructure, ...]
    method: str
    inference: str
    log_lik: float
    optimum: Optimum
    followed: Floats | None

    @classmethod
    @quiet
    def of(
        cls,
        frame: Frame,
        correlation: CorrelationStructure | None = None,
        variances: Sequence[VarianceStructure] = (),
        *,
        method: str = "REML",
        inference: str = "small-sample",
    ) -> "GlsFit":
        """Fit a frame whose `extras` hold the structures' columns. It gives no warnings."""
        ordinary, fitted = solve_frame(frame), None
        if any(variance.follows_fitted for variance in variances):
            fitted = frame.y - ordinary.residuals
        rows = TableRows.of_frame(frame, fitted)
        errors = ErrorModel.of([correlation, *variances], rows, frame.weights)
        found = maximise_likelihood(frame.X, ordinary, errors, method == "REML")
        if errors.follows_fitted:
            found = refit_to_fitted_values(frame.X, ordinary, found)
        fit = cls(
            frame,
            found.solution,
            found.solution.centred_coef,
            found.residuals,
            exact_fit=False,
            correlation=correlation,
            variances=tuple(variances),
            method=method,
            inference=inference,
            log_lik=found.log_lik,
            optimum=found.optimum,
            followed=found.errors.rows.fitted,
        )
        vars(fit)["errors"] = found.errors  # as good as the one that would be derived
        return fit

    @property
    def converged(self) -> bool:
        """Whether the search for the errors' parameters settled."""
        return self.optimum.converged

    @property
    def sigma(self) -> float:
        """The standard deviation of an error whose weight and variance function are 1."""
        return self.solution.residual_norm / math.sqrt(self.effective_size)

    @cached_property
    @quiet
    def parameters(self) -> Table:
        """The errors' parameters, as nlme defines them: `estimate`, and 95% `lower` and `upper`."""
        return parameter_table(self.uncertainty, 0.95, self.inference)

    @property
    @quiet
    def parameter_values(self) -> dict[str, float]:
        """Their estimates by name, without the work of finding intervals."""
        return self.errors.values(self.optimum.theta)

    @property
    def on_boundary(self) -> bool:
        """Whether the likelihood is as good as highest at an end of some parameter's range."""
        return bool(self.optimum.on_boundary.any())

    @property
    def phi(self) -> float:
        """AR(1)'s correlation per unit of time; NaN if `phi_step` is negative and the step even."""
        return self.parameter_values["phi"] if isinstance(self.correlation, AR1) else self.phi_step

    @property
    @quiet
    def phi_step(self) -> float:
        """The correlation between errors one `time_step` apart; 0 if they are independent."""
        return float(self.correlation_at(self.time_step).item()) if self.time_step > 0 else math.nan

    @property
    def time_step(self) -> float:
        """The greatest common divisor of the gaps in time; in continuous time, the median gap."""
        return self.errors.correlation.step if self.errors.correlation else 1.0

    @property
    def n_parameters(self) -> int:
        """The coefficients, σ, and those of the errors' parameters that were estimated."""
        return super().n_parameters + len(self.optimum.theta)

    @property
    def aic(self) -> float:
        """Akaike's criterion."""
        return criteria.aic(self.log_lik, self.n_parameters)

    @property
    def aicc(self) -> float:
        """Akaike's criterion, corrected for few rows (Hurvich and Tsai 1989)."""
        return criteria.aicc(self.log_lik, self.n_parameters, self.nobs)

    @property
    def bic(self) -> float:
        """Schwarz's criterion."""
        return criteria.bic(self.log_lik, self.n_parameters, self.effective_size)

    @quiet
    def intervals(self, level: float = 0.95) -> Intervals:
        """Intervals for the coefficients, the errors' parameters and σ, beside nlme's."""
        return intervals(self, self.uncertainty, level, self.inference)

    @quiet
    def profile(
        self, phi_step: Any = None, *, parameter: str | None = None, values: Any = None
    ) -> Table:
        """The log-likelihood as one parameter varies and the others follow it.

        The result is a Table of that parameter and `log_lik`. `parameter` is a label of
        `parameters`, by default the first, and `values` by default span its interval. For AR(1) the
        default is `phi_step`, across its whole range in steps of 0.01.
        """
        if isinstance(self.correlation, AR1) and self.correlation.phi is not None and not parameter:
            free = replace(self.correlation, phi=None)
            fit = GlsFit.of(self.frame, free, self.variances, method=self.method)
            return fit.profile(phi_step, values=values)
        return profile_table(self.uncertainty, self.log_lik, phi_step, parameter, values)

    @quiet
    def summary(self) -> Text:
        figures = {"AIC": self.aic, "AICc": self.aicc, "BIC": self.bic, "logLik": self.log_lik}
        title = f"Generalized least squares fit by {self.method}"
        return error_summary.page(self, title, figures, self.errors, self.optimum)

    @quiet
    def warnings(self) -> list[str]:
        return super().warnings() + error_summary.warnings(self.errors, self.optimum)

    # The rest is for the code that works with fits.

    @cached_property
    @quiet
    def errors(self) -> ErrorModel:
        """The structures on this fit's rows."""
        rows = TableRows.of_frame(self.frame, self.followed)
        return ErrorModel.of([self.correlation, *self.variances], rows, self.frame.weights)

    @cached_property
    @quiet
    def uncertainty(self) -> Uncertainty:
        """The shape of the likelihood around its peak."""
        Qe, errors = unitless_rows(self.frame.X, self.solution), self.errors
        if errors.weights is not None:
            # The weights' unit would add a large constant to ℓ, and cost its differences digits.
            unit = errors.weights.max()
            Qe, errors = Qe * unit**0.5, replace(errors, weights=errors.weights / unit)
        return Uncertainty(Likelihood(Qe, errors, self.method == "REML"), errors, self.optimum)

    @frozen_property
    @quiet
    def covariance_gradients(self) -> Floats | None:
        if self.inference == "nlme" or not self.errors.free:
            return None
        return self.uncertainty.covariance_gradients()

    @quiet
    def degrees_of_freedom(self, Q: Floats) -> Floats:
        if self.covariance_gradients is None:
            return super().degrees_of_freedom(Q)
        return degrees_of_freedom(Q, self.covariance_gradients, self.df_residual)

    @cached_property
    @quiet
    def whitener(self) -> Whitener:
        return self.errors.fitted_whitener(self.optimum.theta)

    @property
    def error_scale(self) -> float:
        return self.sigma

    @property
    def effective_size(self) -> int:
        """The N of the likelihood: n - p under REML, and n under ML."""
        return self.df_residual if self.method == "REML" else self.nobs

    @property
    def options(self) -> dict[str, Any]:
        variance = self.variances[0] if len(self.variances) == 1 else list(self.variances)
        given = {"correlation": self.correlation, "variance": variance}
        chosen = {"method": self.method, "inference": self.inference}
        defaults: tuple[Any, ...] = (None, [], "REML", "small-sample")
        return {name: value for name, value in {**given, **chosen}.items() if value not in defaults}

    @property
    def error_model(self) -> str:
        """The model of the errors, in a line."""
        return self.errors.description

    @frozen_property
    def time_order(self) -> Ints:
        return self.errors.correlation.order if self.errors.correlation else np.arange(self.nobs)

    @property
    def time_name(self) -> str | None:
        return getattr(self.correlation, "time", None)

    @property
    def correlation_parameters(self) -> int:
        correlation = self.errors.correlation
        return sum(p.fixed is None for p in correlation.parameters) if correlation else 0

    @property
    def places(self) -> Floats | None:
        """Each row's time or coordinates, (n, d), if the correlation depends on distance."""
        return read_only(self.errors.correlation.places) if self.errors.correlation else None

    @quiet
    def correlation_at(self, distance: Any) -> Floats:
        """The fitted correlation of two errors in one group whose `places` are so far apart."""
        correlation, distance = self.errors.correlation, np.asarray(distance, dtype=float)
        if correlation is None:
            return np.zeros(distance.shape)
        theta = self.errors.theta_of(correlation, self.optimum.theta)
        return correlation.at_distance(theta, distance.ravel()).reshape(distance.shape)

    @quiet
    def contains_errors_of(self, other: Fit) -> bool:
        """Whether another fit's model of the errors, on these rows, is a special case of ours."""
        return nesting.contains(self.errors, self.errors_of(other))

    @quiet
    def bounds_at(self, other: Fit) -> int:
        """How many of our parameters are at an end of their range in that special case."""
        return nesting.at_bounds(self.errors, self.errors_of(other))

    def errors_of(self, other: Fit) -> ErrorModel:
        """Another fit's model of the errors. If both follow fitted values, it follows ours."""
        if not isinstance(other, GlsFit):
            return ErrorModel.of([], self.errors.rows, other.frame.weights)
        both = self.followed is not None and other.followed is not None
        return other.errors.following(self.followed) if both else other.errors

    def stored(self) -> dict[str, Any]:
        own = super().stored()
        structures = filter(None, [own.pop("correlation"), *own.pop("variances")])
        optimum = dict(vars(own.pop("optimum")))
        return own | {"structures": [each.to_plain() for each in structures], "peak": optimum}

    @classmethod
    def restored(cls, shared: dict[str, Any], own: dict[str, Any]) -> "GlsFit":
        own = dict(own)
        correlation, variances = by_role([from_plain(*each) for each in own.pop("structures")])
        own["optimum"] = Optimum(**own.pop("peak"))
        return cls(**shared, **own, correlation=correlation, variances=tuple(variances))

    def refit(self, frame: Frame) -> "GlsFit":
        options = {"method": self.method, "inference": self.inference}
        return GlsFit.of(frame, self.correlation, self.variances, **options)

    @quiet
    def regress(self, X: Floats, y: Floats) -> Solution:
        L = self.whitener
        weighted = least_squares(X, y, L.weights)
        if not L.correlated:
            return weighted
        Qe = unitless_rows(X, weighted)
        return gls_solution(X, weighted, triangular_factor(L.whiten(Qe)), L)

    @quiet
    def log_lik_of(self, y: Floats) -> float:
        """The maximised log-likelihood of another response, near this fit's θ.

        Any fitted values that the variance follows stay this fit's.
        """
        ordinary, restricted = solve_frame(replace(self.frame, y=y)), self.method == "REML"
        return maximise_likelihood(
            self.frame.X, ordinary, self.errors, restricted, self.optimum
        ).log_lik

    def new_weights(self, weights: Any, source: Source) -> Floats:
        known = super().new_weights(weights, source)
        return known * new_rows_weights(self, self.errors, self.optimum.theta, source)

"""How sure can we be of the errors' parameters? Their intervals and profiles, laid out for users.

By default an interval is the profile likelihood's (solvers/likelihood/profile.py). nlme's is
Wald's: so many standard errors to each side on the link's scale, mapped back.

>>> import purereg as pr
>>> fit = pr.gls("nhtemp ~ wusa", pr.load("globwarm"), correlation=pr.AR1(time="year"))
>>> fit.intervals().nlme.phi.round(2)
array([0.6 , 0.85])
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from purereg.arrays import Floats
from purereg.covariance.ar1 import AR1Correlation, PerUnit
from purereg.covariance.error_model import ErrorModel
from purereg.data import Table, to_column
from purereg.distributions import qchisq, qnorm
from purereg.errors import PureregError, check_choice, check_probability
from purereg.fits.wald import WaldFit
from purereg.printing import aligned, grid, paragraph
from purereg.progress import with_progress
from purereg.solvers.likelihood.uncertainty import Uncertainty

WHY_THEY_DIFFER = (
    "nlme takes the errors' parameters as known, and the likelihood as a parabola; with few rows, "
    "its intervals are too short."
)


@dataclass(frozen=True, eq=False, repr=False)
class Intervals:
    """The result of `GlsFit.intervals`. Each interval is (lower, upper).

    level        the confidence level
    names        the coefficients' names
    coef         an interval for each of them
    parameters   the errors' parameters: a Table of `estimate`, `lower` and `upper`; NaN if fixed
    phi          for AR(1)'s correlation per unit of time; `phi_step` is the same per `time_step`
    sigma        for the standard deviation of an error
    nlme         all of these as nlme has them, unless these are nlme's; NaN on a boundary
    """

    level: float
    names: list[str]
    coef: Floats
    parameters: Table
    phi: Floats
    phi_step: Floats
    sigma: Floats
    nlme: "Intervals | None" = None

    def rows(self) -> Floats:
        """Every interval, in the order in which they print."""
        ends = np.column_stack([self.parameters["lower"], self.parameters["upper"]])
        return np.vstack([self.coef, ends, self.sigma])

    def __repr__(self) -> str:
        headings, ends, why = ["lower", "upper"], self.rows(), []
        if self.nlme is not None:
            headings += ["nlme's lower", "nlme's upper"]
            ends, why = np.hstack([ends, self.nlme.rows()]), paragraph(WHY_THEY_DIFFER)
        cells = zip(*(aligned(row, 6) for row in ends), strict=True)
        labels = [*self.names, *self.parameters.labels, "sigma"]
        lines = grid(dict(zip(headings, cells, strict=True)), labels)
        return "\n".join([f"Approximate {100 * self.level:g}% confidence intervals", *lines, *why])


def intervals(fit: WaldFit, shape: Uncertainty, level: float, inference: str) -> Intervals:
    """All of a fit's intervals, and nlme's too if they differ."""
    errors, theta = shape.errors, shape.optimum.theta
    combinations, ends = fit.coefficients, linked_ends(shape, level, inference)
    if inference == "nlme":
        combinations = replace(combinations, df=np.full(len(fit.names), float(fit.df_residual)))
    table = table_of(errors, theta, ends)
    phi, phi_step = np.full((2, 2), np.nan)
    if link := estimated_phi(errors):
        phi, phi_step = np.array([table["lower"][0], table["upper"][0]]), link.per_step(ends[0])
    sigma = fit.error_scale * sigma_ends(shape, level, inference)
    nlme = intervals(fit, shape, level, "nlme") if inference != "nlme" and errors.free else None
    return Intervals(
        level, fit.names, combinations.interval(level), table, phi, phi_step, sigma, nlme
    )


def parameter_table(shape: Uncertainty, level: float, inference: str) -> Table:
    """Each parameter's `estimate`, `lower` and `upper`."""
    return table_of(shape.errors, shape.optimum.theta, linked_ends(shape, level, inference))


def linked_ends(shape: Uncertainty, level: float, inference: str) -> Floats:
    """The interval of each estimated parameter, on its link's scale: (k, 2)."""
    check_probability("level", level)
    z, k = float(qnorm((1 + level) / 2)), len(shape.optimum.theta)
    if inference != "nlme" or not k:
        profiles = (shape.profile(j) for j in with_progress(range(k), "intervals"))
        return np.array([profile.interval(z) for profile in profiles]).reshape(k, 2)
    margin = np.where(shape.curved, z * shape.standard_errors[:-1], np.inf)
    margin[shape.optimum.on_boundary] = np.nan
    return shape.errors.linked(shape.optimum.theta)[:, None] + np.outer(margin, [-1, 1])


def sigma_ends(shape: Uncertainty, level: float, inference: str) -> Floats:
    """The interval for σ, over its estimate."""
    tails, N = np.array([1 - level, 1 + level]) / 2, shape.likelihood.N
    if not shape.errors.free:  # with V known, RSS / σ² is chi-square
        return np.sqrt(N / qchisq(tails[::-1], N))
    if inference != "nlme":
        return np.exp(shape.sigma_profile().interval(float(qnorm(tails[1]))))
    error = np.nan if shape.optimum.on_boundary.any() else shape.standard_errors[-1]
    return np.exp(qnorm(tails) * error)


def table_of(errors: ErrorModel, theta: Floats, linked: Floats) -> Table:
    """The parameters and their intervals, each mapped back from its link's scale."""
    estimate = np.array(list(errors.values(theta).values()))
    ends, of_free = np.full((len(estimate), 2), np.nan), iter(linked)
    for i, parameter in enumerate(errors.parameters):
        if parameter.fixed is None:
            ends[i] = parameter.link.interval(next(of_free))
    ends[np.isnan(estimate)] = np.nan
    columns = {"estimate": estimate, "lower": ends[:, 0], "upper": ends[:, 1]}
    for column in columns.values():
        column.flags.writeable = False
    return Table(columns, labels=np.array(errors.names, dtype=str), title=errors.description)


def estimated_phi(errors: ErrorModel) -> PerUnit | None:
    """The link of AR(1)'s φ, if that is the correlation and φ was estimated. It is then θ[0]."""
    ar1 = errors.correlation
    return ar1.link if isinstance(ar1, AR1Correlation) and ar1.parameters[0].fixed is None else None


def profile_table(
    shape: Uncertainty, log_lik: float, phi_step: Any, name: str | None, values: Any
) -> Table:
    """The profile likelihood of one parameter, on the scale on which the peak is `log_lik`."""
    errors, top = shape.errors, shape.likelihood.at(shape.optimum.theta)[0]
    if name is None and values is None and isinstance(errors.correlation, AR1Correlation):
        name, link = "phi_step", errors.correlation.link
        whole_range = np.arange(0 if link.continuous else -99, 100) / 100
        values = as_numbers(whole_range if phi_step is None else phi_step, name)
        linked = link.theta_of_step(values)
        if not (np.abs(values) < 1).all() or np.isnan(linked).any():
            raise PureregError(
                "phi_step must be between -1 and 1, and in continuous time not negative"
            )
        heights = shape.profile(0).at(linked)
        return Table({name: values, "log_lik": heights - top + log_lik})

    if not errors.free:
        raise PureregError("this fit has no estimated parameter of the errors to profile")
    if phi_step is not None:
        raise PureregError("phi_step is for AR1 alone; give parameter= and values= instead")
    name = errors.free_names[0] if name is None else name
    check_choice("parameter", name, errors.free_names)
    j = errors.free_names.index(name)
    profile, parameter = shape.profile(j), errors.free[j]
    if values is None:
        low, high = (profile.end(side, z=3.0).value for side in (-1, 1))
        linked = np.union1d(np.linspace(low, high, 40), errors.linked(shape.optimum.theta)[j])
        reached = np.isfinite(heights := profile.at(linked))
        values, heights = parameter.link.value(linked[reached]), heights[reached]
    else:
        values = as_numbers(values, "values")
        linked = parameter.link.theta(values)
        for value in values[np.isnan(linked)][:1]:
            raise PureregError(f"{name} cannot be {value:g}")
        heights = profile.at(linked)
    return Table({name: values, "log_lik": heights - top + log_lik})


def as_numbers(values: Any, name: str) -> Floats:
    """One number or several, as a vector."""
    numbers: Any = np.array(to_column(np.ravel(values), name), ndmin=1)
    if numbers.dtype != float or not numbers.size:
        raise PureregError(f"{name} must hold numbers")
    return numbers

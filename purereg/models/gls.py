"""What if each error remembers the one before it?

Least squares is then still unbiased, but its standard errors are wrong, usually far too small.
Generalised least squares whitens the rows first. With C the errors' correlation matrix,

    b minimises eᵀC⁻¹e,    Cov(b) = σ² (XᵀC⁻¹X)⁻¹.

The steps: order the rows in time (timeline.py), fit ordinary least squares, find φ by maximum
likelihood (ar1.py), and correct the first fit for it (series.py).

Pinheiro and Bates (2000), Mixed-Effects Models in S and S-PLUS, chapter 5.

>>> import purereg as pr
>>> fit = pr.gls("nhtemp ~ wusa", pr.load("globwarm"), correlation=pr.AR1(time="year"))
>>> round(fit.phi, 7)
0.7460783
"""

from typing import Any

import numpy as np

from purereg.arrays import Floats
from purereg.data import Source
from purereg.errors import PureregError, check_choice, quiet
from purereg.fits.fit import issue_warnings
from purereg.fits.solving import solve_frame
from purereg.formula import Frame, model_frame
from purereg.models import ar1
from purereg.models.gls_fit import GlsFit
from purereg.models.series import Series
from purereg.models.timeline import AR1, Timeline, frame_timeline, time_columns
from purereg.printing import counted
from purereg.solvers.least_squares import Solution

__all__ = ["AR1", "gls"]


@quiet
def gls(
    formula: str,
    data: Any,
    *,
    correlation: AR1 | None = None,
    weights: Any = None,
    method: str = "REML",
) -> GlsFit:
    """Fit a linear model with autocorrelated errors, as `nlme::gls` does.

    formula, data, weights   as for `lm`
    correlation   `AR1(time=..., group=...)`, or None for independent errors
    method        "REML", which estimates φ and σ with less bias, or "ML", which is needed to
                  compare the likelihoods of models with different predictors
    """
    check_choice("method", method, ("REML", "ML"))
    if correlation is not None and not isinstance(correlation, AR1):
        raise PureregError(f"correlation must be None or pr.AR1(...), not {correlation!r}")
    source = Source(data)
    extras = time_columns(correlation, source) if correlation else None
    frame = model_frame(formula, source, weights=weights, extras=extras)
    timeline = frame_timeline(frame, correlation)
    ordinary = solve_frame(frame)
    estimating = correlation is not None and correlation.phi is None
    check_estimable(frame, ordinary, timeline, estimating)

    series = Series.of(frame.X, frame.weights, ordinary, timeline, reml=method == "REML")
    peak = estimate_theta(series) if estimating else None
    theta = peak.theta[0] if peak else fixed_theta(correlation, timeline)

    solution, residuals = series.solve(theta)
    fit = GlsFit(
        frame,
        solution,
        solution.centred_coef,
        residuals,
        exact_fit=False,
        method=method,
        correlation=correlation,
        timeline=timeline,
        theta=float(theta),
        peak=peak,
        log_lik=float(series.log_lik(np.array([theta]))[0]),
    )
    issue_warnings(fit)
    return fit


def check_estimable(frame: Frame, ordinary: Solution, timeline: Timeline, estimating: bool) -> None:
    """Refuse data that leave nothing from which to estimate σ, or φ if we are `estimating` it."""
    n, p = len(frame.rows), len(ordinary.kept)
    needed = p + 2 if estimating else p + 1
    if n < needed:
        others = " as well as sigma and phi" if estimating else " and sigma"
        raise PureregError(
            f"gls needs at least {needed} rows to estimate {counted(p, 'coefficient')}{others}, "
            f"but has {n}"
        )
    if ordinary.exact:
        raise PureregError(
            f"the model fits {frame.design.response} exactly, so there are no errors to correlate"
        )
    if estimating and len(timeline.gaps) == 1:
        raise PureregError("phi cannot be estimated: every group has only one row")


def estimate_theta(series: Series) -> ar1.Peak:
    """The likelihood's peak, if it has one."""
    peak = ar1.find_peak(series.likelihood)
    if peak.flat[0]:
        raise PureregError("phi cannot be estimated: the predictors absorb all that would show it")
    return peak


def fixed_theta(correlation: AR1 | None, timeline: Timeline) -> Floats:
    """θ for the φ that the user fixed. Independent errors have φ = 0."""
    given = None if correlation is None else correlation.phi
    phi = np.float64(given or 0)
    if phi < 0 and timeline.continuous:
        raise PureregError("phi must not be negative when the gaps in time are not whole numbers")
    return ar1.theta_of(np.asarray(phi**timeline.step), timeline)

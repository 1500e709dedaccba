"""How is a quantity spread: under a density, over bootstrap draws, or along a likelihood?

A named law has its own quantiles. For any other curve we add up the area under it by trapezoids,
and read the quantiles off that running total. A histogram's bins are 2 IQR / ∛n wide.

Freedman and Diaconis (1981), Z. Wahrscheinlichkeitstheorie 57, 453.

>>> density_curve("norm", {}, np.array([0.025, 0.5]), None)[2].round(2)
array([-1.96,  0.  ])
"""

import inspect
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from purereg import distributions
from purereg.arrays import Floats
from purereg.diagnostics.residuals import values_of
from purereg.errors import PureregError, check_choice, quiet
from purereg.inference.boxcox import BoxCox
from purereg.models.gls_fit import GlsFit

LAWS = ("norm", "t", "cauchy", "chisq", "f", "beta")
STEPS, MOST_BINS = 2000, 120


@quiet
def density_curve(
    law: Any, parameters: Mapping[str, float], probabilities: Floats, limits: Any
) -> tuple[Floats, Floats, Floats]:
    """A grid, the density on it, and the quantiles, for a named law or for a function."""
    if callable(law):
        x = grid_between((-4, 4) if limits is None else limits)
        y = values_of(law(x, **parameters), "density", "the density")
        if y.shape != x.shape or not (y >= 0).all() or not y.any():
            raise PureregError("the density must give a value of 0 or more for each x, not all 0")
        area = np.append(0, np.cumsum(y[1:] + y[:-1]))
        return x, y, np.interp(probabilities, area / area[-1], x)

    check_choice("law", law, LAWS)
    density, quantile = getattr(distributions, f"d{law}"), getattr(distributions, f"q{law}")
    try:
        inspect.signature(density).bind(0, **parameters)
    except TypeError as error:
        raise PureregError(f"the parameters do not suit {law!r}: {error}") from None
    quantiles = quantile(probabilities, **parameters)
    if not np.isfinite(quantiles).all():
        raise PureregError(f"{law!r} has no density with {dict(parameters)}")
    if limits is None:  # somewhat past the outermost quantiles, but not where the law never goes
        low, high = quantile([min(*probabilities, 0.025), max(*probabilities, 0.975)], **parameters)
        margin = (high - low) / 4
        limits = np.clip([low - margin, high + margin], *quantile([0, 1], **parameters))
    x = grid_between(limits)
    return x, density(x, **parameters), quantiles


def grid_between(limits: Any) -> Floats:
    ends = values_of(limits, "density", "limits")
    if len(ends) != 2 or not ends[0] < ends[1]:
        raise PureregError(f"limits must be a lower and a higher number, not {limits!r}")
    return np.linspace(ends[0], ends[1], STEPS + 1)


@quiet
def histogram(values: Floats) -> tuple[Any, Floats]:
    """The counts, and the edges of bins that cover every value."""
    low, first, third, high = np.quantile(values, [0, 0.25, 0.75, 1])
    if high - low <= 1e-12 * abs(high):  # the draws agree, and one narrow bar says so
        return np.array([len(values)]), low + np.array([-1, 1]) * (abs(low) or 1) / 1000
    wanted = (high - low) / (2 * (third - first)) * len(values) ** (1 / 3)
    return np.histogram(values, math.ceil(np.clip(wanted, 5, MOST_BINS)))


def phi_grid(fit: GlsFit) -> Floats | None:
    """Correlations around the estimate, out to 5 standard errors; None if it has no interval."""
    low, high = fit.intervals(1 - 1e-6).phi_step
    if not -1 < low < high < 1:
        return None
    return np.union1d(np.linspace(low, high, 60), fit.phi_step)


def boxcox_curve(result: BoxCox) -> tuple[Floats, Floats]:
    """The profile with its peak and its crossings put in, which the grid alone may step over."""
    peak = result.cutoff + float(distributions.qchisq(result.level, 1)) / 2
    powers = np.append(result.lambdas, [result.best, *result.interval])
    heights = np.append(result.log_lik, [peak, result.cutoff, result.cutoff])
    order = np.argsort(powers)
    order = order[np.isfinite(powers + heights)[order]]
    return powers[order], heights[order]

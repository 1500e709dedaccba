"""What do heavy and light tails look like? See how far out the same quantiles lie.

A named law has its own quantiles. For any other curve we add up the area under it by trapezoids,
and read the quantiles off that running total.

>>> ax = density("cauchy", parameters={"scale": 0.8})
>>> [text.get_text() for text in ax.get_legend().get_texts()]
['cauchy(scale=0.8)', 'N(0, 1)', 'Median', 'Central 50%', 'Central 80%', 'Central 95%']
"""

import inspect
from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np

from purereg import distributions
from purereg.arrays import Floats
from purereg.diagnostics.samples import numbers
from purereg.errors import PureregError, check_choice, check_probability, quiet
from purereg.plots import axis
from purereg.plots.panel import BLUE, DASHES, GREEN, GREY, INK, ORANGE, PURPLE, RED, Axes, Panel

LAWS = ("norm", "t", "cauchy", "chisq", "f", "beta")
STEPS = 2000


@quiet
def density(
    law: Any = "norm",
    *,
    parameters: Mapping[str, float] | None = None,
    levels: Any = (0.5, 0.8, 0.95),
    limits: Any = None,
    ax: Any = None,
) -> Axes:
    """A density with lines at its quantiles. For t, Cauchy or a function, N(0, 1) is behind it.

    law          "norm", "t", "cauchy", "chisq", "f" or "beta"; or a function of a vector x,
                 whose quantiles are then those of the area under it between the limits
    parameters   by their names in `purereg.distributions`, as in {"df": 3}
    levels       the central shares to mark, besides the median
    limits       the range of x; for a function, (-4, 4) by default
    """
    parameters, levels = parameters or {}, np.ravel(levels).tolist()
    for level in levels:
        check_probability("each of levels", level)
    tails = np.array([(1 + side * level) / 2 for level in [0, *levels] for side in (-1, 1)])
    x, y, quantiles = density_curve(law, parameters, tails, limits)

    panel = Panel(ax, "", "x", "Density")
    given = ", ".join(f"{name}={value}" for name, value in parameters.items())
    names = [("Density" if callable(law) else law) + f"({given})" * bool(given)]
    lines = [panel.line(x, y, "density", color=BLUE, lw=2)]
    if callable(law) or law in ("t", "cauchy"):
        lines.append(
            panel.line(x, distributions.dnorm(x), "normal", color=GREY, lw=2.5, alpha=0.4, zorder=2)
        )
        names.append("N(0, 1)")
    lines.append(panel.rule("quantile", x=quantiles[0], color=INK, ls="-", lw=0.7))
    styles = zip(cycle((GREEN, PURPLE, RED, ORANGE)), cycle(DASHES[1:]))
    for pair, (colour, dashes) in zip(quantiles[2:].reshape(-1, 2), styles, strict=False):
        rules = [panel.rule("quantile", x=q, color=colour, ls=dashes, lw=1.2) for q in pair]
        lines.append(rules[0])
    lines[0].sticky_edges.x[:], lines[0].sticky_edges.y[:] = x[[0, -1]], [0]  # no margin there
    axis.from_zero(panel, "y")
    names += ["Median", *(f"Central {100 * level:g}%" for level in levels)]
    panel.legend(lines, names, outside=True)
    return panel.ax


def density_curve(
    law: Any, parameters: Mapping[str, float], probabilities: Floats, limits: Any
) -> tuple[Floats, Floats, Floats]:
    """A grid, the density on it, and the quantiles, for a named law or for a function."""
    if callable(law):
        x = grid_between((-4, 4) if limits is None else limits)
        y = numbers(law(x, **parameters), "density", "the density")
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
    ends = numbers(limits, "density", "limits")
    if len(ends) != 2 or not ends[0] < ends[1]:
        raise PureregError(f"limits must be a lower and a higher number, not {limits!r}")
    return np.linspace(ends[0], ends[1], STEPS + 1)

"""What do heavy and light tails look like? See how far out the same quantiles lie.

>>> ax = density("cauchy", parameters={"scale": 0.8})
>>> [text.get_text() for text in ax.get_legend().get_texts()]
['cauchy(scale=0.8)', 'N(0, 1)', 'Median', 'Central 50%', 'Central 80%', 'Central 95%']
"""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np

from purereg.distributions import dnorm
from purereg.errors import check_probability, quiet
from purereg.plots.curves_spread import density_curve
from purereg.plots.panel import BLUE, DASHES, GREEN, GREY, INK, ORANGE, PURPLE, RED, Axes, Panel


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
        lines.append(panel.line(x, dnorm(x), "normal", color=GREY, lw=2.5, alpha=0.4, zorder=2))
        names.append("N(0, 1)")
    lines.append(panel.rule("quantile", x=quantiles[0], color=INK, ls="-", lw=0.7))
    styles = zip(cycle((GREEN, PURPLE, RED, ORANGE)), cycle(DASHES[1:]))
    for pair, (colour, dashes) in zip(quantiles[2:].reshape(-1, 2), styles, strict=False):
        rules = [panel.rule("quantile", x=q, color=colour, ls=dashes, lw=1.2) for q in pair]
        lines.append(rules[0])
    panel.ax.set(xlim=(x[0], x[-1]), ylim=(0, None))
    names += ["Median", *(f"Central {100 * level:g}%" for level in levels)]
    panel.legend(lines, names, loc="upper left", bbox_to_anchor=(1, 1))
    return panel.ax

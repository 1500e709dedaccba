"""How sure can we be of a linear combination c·b of the coefficients?

A coefficient, a prediction, a contrast and a group's mean are all such combinations, so every
standard error and interval in the package is worked out here. A fit's covariance has the form
s² F Fᵀ, where F Fᵀ = (XᵀV⁻¹X)⁻¹ comes from least squares on the whitened rows, and only the number
s depends on the estimator. So c·b has the standard error s ‖Fᵀc‖, and

    t = (c·b - c·β) / (s ‖Fᵀc‖)

follows Student's distribution. For least squares with a known V that is exact, on n - p degrees
of freedom. If V was estimated, the fit gives each combination fewer.

Wald (1943), Trans. Amer. Math. Soc. 54, 426.

>>> import purereg as pr
>>> fit = pr.lm("y ~ g", {"y": [1.0, 3, 6, 8], "g": ["a", "a", "b", "b"]})
>>> mean_of_b = fit.combine(np.array([[1.0, 1.0]]))
>>> mean_of_b.estimate.round(9), mean_of_b.std_error.round(9), mean_of_b.df
(array([7.]), array([1.]), array([2.]))
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from purereg.arrays import Floats
from purereg.data import Table
from purereg.distributions import qt
from purereg.distributions.student import both_tails
from purereg.errors import check_probability, quiet
from purereg.numerics.elementwise import blockwise


@dataclass(frozen=True, eq=False)
class Combinations:
    """Estimates of linear combinations, each with its standard error and degrees of freedom."""

    estimate: Floats
    std_error: Floats
    df: Floats

    @property
    def t_value(self) -> Floats:
        """Estimate over standard error. NaN for an exact fit, where R divides by noise."""
        return self.estimate / np.where(self.std_error > 0, self.std_error, np.nan)

    @property
    def p_value(self) -> Floats:
        """Two-sided p-values for each combination being zero."""
        return two_sided_p(self.t_value, self.df)

    def interval(self, level: float) -> Floats:
        """A row of lower and upper ends for each combination."""
        margin = critical_t(level, self.df) * self.std_error
        return np.column_stack([self.estimate - margin, self.estimate + margin])

    def table(self, labels: Any, level: float, title: str | None = None) -> Table:
        """Everything about each combination, under its label."""
        names = ("estimate", "std_error", "df", "t_value", "p_value")
        columns = {name: np.array(getattr(self, name)) for name in names}
        columns["lower"], columns["upper"] = self.interval(level).T
        return Table(columns, labels=labels, title=title)


@quiet
def two_sided_p(t: Floats, df: Floats | float) -> Floats:
    """P(|T| ≥ |t|) under Student's distribution; NaN with no degrees of freedom."""
    return blockwise(both_tails, t, shared(df))


def critical_t(level: float, df: Floats | float) -> Floats | float:
    """How many standard errors a two-sided interval reaches to each side."""
    check_probability("level", level)
    return qt((1 - level) / 2, shared(df), lower_tail=False)


def shared(df: Floats | float) -> Any:
    """One number if all the degrees of freedom are the same, which is quicker; NaN for none."""
    df = np.asarray(df, dtype=float)
    if df.size and not np.count_nonzero(df != df.flat[0]):
        return df.flat[0] or np.float64(np.nan)
    return np.where(df > 0, df, np.nan)

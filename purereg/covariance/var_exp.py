"""What if the errors grow by a constant factor with each unit of a covariate v?

    sd = σ · exp(expon · v),    so    log sd = log σ + expon · v.

Each group may have a slope of its own. Unlike a power, this copes with a v that is zero or
negative. θ is the change of log sd across a quarter of v's range, so that v's unit doesn't matter.

Harvey (1976), Econometrica 44, 461.

>>> import numpy as np
>>> VarExp([10, 11, 14], expon=0.5).on(Rows(3)).log_sd(np.array([0.5]))
array([-1. , -0.5,  1. ])
"""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

from purereg.arrays import Floats, Ints
from purereg.covariance.parameters import Linear, Parameter, check_fixed_by_level
from purereg.covariance.rows import Rows, named
from purereg.covariance.structure import VarianceFunction, VarianceStructure

MEANINGS = ("the model fits a few rows at one end exactly, and ignores the rest",) * 2


@dataclass(frozen=True, repr=False)
class OfCovariate(VarianceStructure):
    """A variance that follows a column, an expression or the fitted values, perhaps by group."""

    shape: ClassVar[str]

    of: Any = None
    group: Any = None

    @property
    def follows_fitted(self) -> bool:
        return self.of is None

    @property
    def covariate_name(self) -> str:
        """What messages call v."""
        return "the fitted value" if self.of is None else named(self.of, "the covariate")

    @property
    def description(self) -> str:
        """As in "a power of dose, for each level of sex"."""
        each = "" if self.group is None else f", for each level of {named(self.group, 'group')}"
        return f"{self.shape} of {self.covariate_name}{each}"

    def predictor(self, rows: Rows) -> Floats:
        """That in which log sd is linear."""
        return rows.covariate(self.of)

    def warnings(self, rows: Rows) -> list[str]:
        """What a user should know of this function on these rows."""
        return []


@dataclass(frozen=True, repr=False)
class VarExp(OfCovariate):
    """A standard deviation proportional to exp(expon * v), for `gls`: nlme's varExp.

    of      v: a column or an expression; by default, the fitted values
    group   a column of groups, each of which gets its own expon
    expon   to fix it: a number, or a mapping from some groups to numbers
    """

    shape = "an exponential"

    _: KW_ONLY
    expon: float | Mapping[Any, float] | None = None

    def __post_init__(self) -> None:
        check_fixed_by_level("expon", self.expon)

    def on(self, rows: Rows, order: Ints | None = None) -> "LogLinear":
        return LogLinear(self, "expon", self.expon, rows, order)


class LogLinear(VarianceFunction):
    """log sd = slope[group] · u, where u is the structure's `predictor`."""

    def __init__(
        self, asked: OfCovariate, name: str, fixed: Any, rows: Rows, order: Ints | None
    ) -> None:
        self.asked, self.rows, self.description = asked, rows, asked.description
        self.groups = rows.groups(asked.group).as_they_appear(order)
        self.u, levels = asked.predictor(rows), self.groups.levels
        low, high = self.u.min(), self.u.max()
        # With one slope, u's origin only changes σ. With several, it is where their lines meet.
        self.centre = (low + high) / 2 if len(levels) == 1 else 0.0
        self.link = Linear(2 / (max(high - self.centre, self.centre - low) or 1.0))
        slope = Parameter(name, self.link, None, (-10, 10), meanings=MEANINGS)
        self.parameters = slope.by_level(fixed, levels)

    def log_sd(self, theta: Floats) -> Floats:
        return self.groups.spread(self.link.value(theta)) * (self.u - self.centre)

    def log_sd_of(self, new: Rows, theta: Floats) -> Floats:
        slopes = self.link.value(theta)[self.groups.codes_of(new, self.asked.group)]
        return slopes * (self.asked.predictor(new) - self.centre)

    def warnings(self, theta: Floats) -> list[str]:
        return self.asked.warnings(self.rows)

    def level(self, theta: Floats) -> Floats:
        return self.link.value(theta[..., 0]) * self.centre

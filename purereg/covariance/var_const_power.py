"""What if the errors grow with a covariate v, but don't vanish where v does?

    sd = σ · (const + |v|^power).

The constant is the noise that even a blank sample has. Its unit depends on the power, so we search
over its ratio to |v|^power at a typical v, which has no unit.

Pinheiro and Bates (2000), Mixed-Effects Models in S and S-PLUS, section 5.2.

>>> function = VarConstPower([0, 1, 1]).on(Rows(3))
>>> np.exp(function.log_sd(np.array([0.0, 1.0]))).round(12)  # relative to a typical row
array([0.5, 1. , 1. ])
"""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.covariance.parameters import Linear, Log, Parameter, check_fixed_by_level
from purereg.covariance.rows import Rows
from purereg.covariance.structure import VarianceFunction
from purereg.covariance.var_exp import OfCovariate
from purereg.errors import quiet

CONST_MEANINGS = (
    "the power alone will do, or the model fits the rows at 0 exactly",
    "the variance is about constant",
)
POWER_MEANINGS = ("the variance is constant but for a few rows at one end",) * 2


@dataclass(frozen=True, repr=False)
class VarConstPower(OfCovariate):
    """A standard deviation proportional to const + |v| ** power, for `gls`: nlme's varConstPower.

    of             v: a column or an expression; by default, the fitted values
    group          a column of groups, each of which gets its own const and power
    const, power   to fix either: a number, or a mapping from some groups to numbers
    """

    shape = "a constant plus a power"

    _: KW_ONLY
    const: float | Mapping[Any, float] | None = None
    power: float | Mapping[Any, float] | None = None

    def __post_init__(self) -> None:
        check_fixed_by_level("const", self.const, low=0)
        check_fixed_by_level("power", self.power)

    def on(self, rows: Rows, order: Ints | None = None) -> "ConstPlusPower":
        return ConstPlusPower(self, rows, order)

    @quiet
    def predictor(self, rows: Rows) -> Floats:
        return np.log(np.abs(rows.covariate(self.of)))


class ConstPlusPower(VarianceFunction):
    """The function on given rows. θ holds each group's constant, and then each group's power."""

    def __init__(self, asked: VarConstPower, rows: Rows, order: Ints | None) -> None:
        self.asked, self.description = asked, asked.description
        self.groups = rows.groups(asked.group).as_they_appear(order)
        self.log_v, levels = asked.predictor(rows), self.groups.levels
        finite = self.log_v[np.isfinite(self.log_v)]
        self.typical = float(np.median(finite)) if finite.size else 0.0  # a log |v|

        # A grid over several groups' parameters would be too large. And 0 has no negative power.
        gridded, least = len(levels) == 1, 1e-3 if finite.size < rows.n else -30
        starts = [-3.0, -1.0, 1.0, 3.0] if gridded else [0.0]
        const = Parameter("const", Log(), None, (-20, 20), starts, CONST_MEANINGS)
        starts = [x for x in (-2.0, -0.5, 0.25, 1.0, 3.0) if x > least] if gridded else [0.25]
        power = Parameter("power", Linear(), None, (least, 30), starts, POWER_MEANINGS)
        self.parameters = const.by_level(asked.const, levels) + power.by_level(asked.power, levels)
        self.is_ratio = np.array([each.fixed is None for each in self.parameters[: len(levels)]])

    def linked(self, theta: Floats) -> Floats:
        const, power = np.split(theta, 2, axis=-1)
        return np.concatenate([const + self.is_ratio * power * self.typical, power], axis=-1)

    def log_sd(self, theta: Floats) -> Floats:
        log_const, power = map(self.groups.spread, np.split(self.linked(theta), 2, axis=-1))
        return log_sum(log_const, power * self.log_v, self.level(theta)[..., None])

    def log_sd_of(self, new: Rows, theta: Floats) -> Floats:
        codes = self.groups.codes_of(new, self.asked.group)
        log_const, power = self.linked(theta).reshape(2, -1)[:, codes]
        return log_sum(log_const, power * self.asked.predictor(new), self.level(theta))

    def level(self, theta: Floats) -> Floats:
        log_const, power = np.split(self.linked(theta), 2, axis=-1)
        return np.logaddexp(log_const[..., 0], power[..., 0] * self.typical)


def log_sum(log_const: Floats, log_term: Floats, level: Floats) -> Floats:
    """log(const + term), less the level."""
    return np.log(np.exp(log_const - level) + np.exp(log_term - level))

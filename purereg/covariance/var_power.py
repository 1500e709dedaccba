"""What if the errors grow in proportion to a power of a covariate v, or of the mean?

    sd = σ · |v|^power,    so    log sd = log σ + power · log |v|,

which is var_exp.py's model for log |v|. With the fitted values as v, a power of ½ is the variance
of counts, and a power of 1 a constant coefficient of variation.

Carroll and Ruppert (1988), Transformation and Weighting in Regression, chapter 3.

>>> function = VarPower([1, 4, 16]).on(Rows(3))
>>> np.exp(function.log_sd(function.link.theta([0.5]))).round(12)
array([0.5, 1. , 2. ])
"""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.covariance.parameters import check_fixed_by_level
from purereg.covariance.rows import Rows
from purereg.covariance.var_exp import LogLinear, OfCovariate
from purereg.errors import PureregError


@dataclass(frozen=True, repr=False)
class VarPower(OfCovariate):
    """A standard deviation proportional to |v| ** power, for `gls`: nlme's varPower.

    of      v: a column or an expression; by default, the fitted values. It must not be zero.
    group   a column of groups, each of which gets its own power
    power   to fix it: a number, or a mapping from some groups to numbers
    """

    shape = "a power"

    _: KW_ONLY
    power: float | Mapping[Any, float] | None = None

    def __post_init__(self) -> None:
        check_fixed_by_level("power", self.power)

    def on(self, rows: Rows, order: Ints | None = None) -> LogLinear:
        return LogLinear(self, "power", self.power, rows, order)

    def predictor(self, rows: Rows) -> Floats:
        v = rows.covariate(self.of)
        if not v.all():
            raise PureregError(
                f"{self.covariate_name} is 0 in row {rows.label(int((v == 0).argmax()))}, where a "
                "power of it gives no variance; use VarConstPower or VarExp"
            )
        return np.log(np.abs(v))

    def warnings(self, rows: Rows) -> list[str]:
        v = rows.covariate(self.of)
        if not (self.follows_fitted and v.min() < 0 < v.max()):
            return []
        return [
            "the fitted values change sign, and a power of them gives no variance where they do; "
            "use VarExp, or name a positive covariate with of="
        ]

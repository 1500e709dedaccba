"""What if some groups are noisier than others? A standard deviation for each.

    sd = σ · ratio[group],

where the ratio of the first group in the data is 1. θ holds the logarithms of the others. With two
groups that have a mean each, this is the model of Welch's test.

Pinheiro and Bates (2000), Mixed-Effects Models in S and S-PLUS, section 5.2.

>>> VarIdent(["b", "a", "b", "a"]).on(Rows(4)).log_sd(np.array([0.5]))
array([0. , 0.5, 0. , 0.5])
"""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.covariance.parameters import Log, Parameter, check_fixed_by_level
from purereg.covariance.rows import Rows, named
from purereg.covariance.structure import Alike, VarianceFunction, VarianceStructure
from purereg.errors import PureregError

MEANINGS = (
    "the model fits that group's rows exactly",
    "the model fits the first group's rows exactly",
)


@dataclass(frozen=True, repr=False)
class VarIdent(VarianceStructure):
    """A standard deviation for each group, for `gls`: nlme's varIdent.

    group   the column of groups; or several, as "sex:dose"
    ratio   to fix some groups' ratios, a mapping such as {"Female": 0.5}. They are ratios to the
            standard deviation of the first group in the data that the mapping leaves out.
    """

    group: Any
    _: KW_ONLY
    ratio: Mapping[Any, float] | None = None

    def __post_init__(self) -> None:
        if self.group is None:
            raise PureregError("VarIdent needs a group")
        if not isinstance(self.ratio, Mapping | None):
            raise PureregError(
                f"ratio must map groups to numbers, as {{'a': 2}}, not {self.ratio!r}"
            )
        check_fixed_by_level("ratio", self.ratio, low=0)

    def on(self, rows: Rows, order: Ints | None = None) -> "GroupVariance":
        return GroupVariance(self, rows, order)


class GroupVariance(VarianceFunction):
    """The function on given rows."""

    def __init__(self, asked: VarIdent, rows: Rows, order: Ints | None) -> None:
        self.asked = asked
        self.groups = groups = rows.groups(asked.group).as_they_appear(order)
        self.description = f"a standard deviation for each level of {named(asked.group, 'group')}"
        ratio = Parameter("ratio", Log(), None, (-20, 20), meanings=MEANINGS)
        self.parameters = ratio.by_level(asked.ratio, groups.levels)
        fixed = [parameter.fixed for parameter in self.parameters]
        self.reference = fixed.index(None) if None in fixed else None
        if self.reference is not None:
            del self.parameters[self.reference]
            self.description += f", relative to {groups.levels[self.reference]}"
        for g in np.flatnonzero(groups.sizes == 1):
            if fixed[g] is None:
                raise PureregError(
                    f"row {rows.label(int((groups.codes == g).argmax()))} is the only one with "
                    f"{named(asked.group, 'group')} = {groups.levels[g]}, so that group's variance "
                    "cannot be estimated; merge it with another, or fix its ratio"
                )

    def log_sd(self, theta: Floats) -> Floats:
        return self.by_group(theta).take(self.groups.codes, axis=-1)

    def log_sd_of(self, new: Rows, theta: Floats) -> Floats:
        return self.by_group(theta)[self.groups.codes_of(new, self.asked.group)]

    def by_group(self, theta: Floats) -> Floats:
        """Each group's log ratio."""
        return theta if self.reference is None else np.insert(theta, self.reference, 0, axis=-1)

    def alike(self, Z: Floats) -> Alike:
        return Alike(self.groups.codes)

    def terms(self, theta: Floats) -> tuple[Floats, Floats, Floats]:
        log_sd = self.by_group(theta)
        return np.zeros(log_sd.shape), np.exp(log_sd), 2 * log_sd @ self.groups.sizes

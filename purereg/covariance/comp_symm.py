"""What if the errors of one block, subject or site have something in common? Compound symmetry.

Let any two of a group's m errors have the correlation ρ. Their correlation matrix then stretches
the group's mean by a = 1 + (m - 1)ρ, and every deviation from that mean by b = 1 - ρ. Dividing
each by the root of its stretch whitens the rows:

    (row - mean) / √b + mean / √a  =  (row - λ · mean) / √b,    λ = 1 - √(b/a),

and log det C = log a + (m - 1) log b. For ρ > 0 this is a random intercept for each group. But ρ
may be negative too, down to -1/(m - 1) for the largest group, where its mean has no variance left.

Fuller and Battese (1973), J. Amer. Statist. Assoc. 68, 626.

>>> pair = CompSymm(["a", "a"]).on(Rows(2))
>>> pair.root(np.log([4.0])).precision().round(12)  # ρ = 0.6, so 1 / (1 - ρ²)
array([1.5625, 1.5625])
"""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.covariance.parameters import Logistic, Parameter, check_fixed
from purereg.covariance.rows import Groups, Rows, check_pairs, within
from purereg.covariance.structure import (
    Alike,
    Correlation,
    CorrelationStructure,
    InverseRoot,
    quasi_difference,
)
from purereg.errors import PureregError

MEANINGS = (
    "the groups' means vary as little as they can; if the groups are a term of the model too, "
    "leave out one or the other",
    "the errors are the same throughout each group",
)


@dataclass(frozen=True, repr=False)
class CompSymm(CorrelationStructure):
    """Equally correlated errors within each group, for `gls`: nlme's corCompSymm.

    group   the column of blocks, subjects or sites; or several, as "site/plot"
    rho     the correlation, to fix it rather than estimate it. It may be negative.
    """

    group: Any
    _: KW_ONLY
    rho: float | None = None

    def __post_init__(self) -> None:
        if self.group is None:
            raise PureregError("CompSymm needs a group")
        check_fixed("rho", self.rho, -1, 1)

    def on(self, rows: Rows) -> "CompSymmCorrelation":
        return CompSymmCorrelation(self, rows.blocks(self.group))


@dataclass(frozen=True, eq=False)
class CompSymmRoot(InverseRoot):
    """The symmetric root, which does not depend on the order of a group's rows."""

    sizes: Ints  # of the groups
    multiple: Floats  # λ, for each row
    scale: Floats  # √b
    log_det: Floats

    def whiten(self, Z: Floats) -> Floats:
        return quasi_difference(Z, self.means(Z), self.multiple, self.scale)

    def transpose(self, Z: Floats) -> Floats:
        return self.whiten(Z)

    def unwhiten(self, Z: Floats) -> Floats:
        return (Z + self.means(Z) * (self.multiple / (1 - self.multiple))) * self.scale

    def precision(self) -> Floats:
        m = self.sizes.repeat(self.sizes)
        return (m - 1 + (1 - self.multiple) ** 2) / (m * self.scale**2)

    def means(self, Z: Floats) -> Floats:
        """For each row, its group's mean."""
        sums = np.add.reduceat(Z, self.sizes.cumsum() - self.sizes, axis=-1)
        return (sums / self.sizes).repeat(self.sizes, axis=-1)


class CompSymmCorrelation(Correlation):
    """Compound symmetry within given groups. θ is log(a/b) of the largest, less log(m - 1)."""

    def __init__(self, asked: CompSymm, groups: Groups) -> None:
        self.groups = groups
        self.description = "compound symmetry" + within(groups, asked.group)
        self.sizes, self.size_index, self.counts = np.unique(
            groups.sizes, return_inverse=True, return_counts=True
        )
        self.others = max(int(self.sizes[-1]) - 1, 1)  # m - 1 of the largest group
        if asked.rho is None:
            check_pairs("rho", groups)
        elif asked.rho * self.others <= -1:
            raise PureregError(
                f"rho must be above {-1 / self.others:.4g} for a group of {self.others + 1} rows"
            )
        self.link = Logistic(-1 / self.others, 1.0)
        starts = np.arange(-1.0, 12.0) - np.log(self.others)
        self.parameters = [
            Parameter("rho", self.link, asked.rho, (-25, 25), list(starts), MEANINGS)
        ]

    @property
    def order(self) -> Ints:  # type: ignore[override]
        """The rows group by group."""
        return self.groups.order

    def root(self, theta: Floats) -> CompSymmRoot:
        multiple, scale, log_det = self.terms(theta)
        index = self.size_index.repeat(self.groups.sizes)
        return CompSymmRoot(self.groups.sizes, multiple[..., index], scale[..., index], log_det)

    def terms(self, theta: Floats) -> tuple[Floats, Floats, Floats]:
        """λ and √b for each size of group, and log det C. None cancels at an end of ρ's range."""
        m, width = self.sizes, 1 + 1 / self.others
        a = 1 - (m - 1) / self.others + (m - 1) * width / (1 + np.exp(-theta))
        b = width / (1 + np.exp(theta)) * np.ones(len(m))
        return 1 - np.sqrt(b / a), np.sqrt(b), (np.log(a) + (m - 1) * np.log(b)) @ self.counts

    def alike(self, Z: Floats) -> Alike:
        codes = self.groups.codes
        means = np.array([np.bincount(codes, column) for column in Z]) / self.groups.sizes
        return Alike(self.size_index[codes], means, codes)

    def at_distance(self, theta: Floats, distance: Floats) -> Floats:
        return self.link.value(theta) * np.ones(np.shape(distance))

    @property
    def family(self) -> tuple[Any, ...]:
        return "compound symmetry", self.order[self.groups.sizes.cumsum() - 1][self.groups.codes]

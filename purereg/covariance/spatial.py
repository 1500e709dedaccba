"""What if errors are alike where places are close? Spatial correlation.

Two errors a distance d apart have the correlation (1 - nugget) · (1 - γ(d / range)), where the
semivariogram γ rises from 0 to 1, and the nugget is each row's own share of the variance:

    exponential   γ(u) = 1 - exp(-u)
    gaussian      γ(u) = 1 - exp(-u²)
    spherical     γ(u) = 1.5u - 0.5u³, up to u = 1

Places have no order that makes C sparse, so each group's matrix is formed and factored, in a time
that grows as the cube of its size.

Cressie (1993), Statistics for Spatial Data, section 2.3.

>>> line = Spatial([0, 1, 2], kind="spherical", range=2).on(Rows(3))
>>> line.at_distance(line.parameters[0].link.theta([2]), np.array([1.0, 2.0])).round(12)
array([0.3125, 0.    ])
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from purereg.arrays import Floats
from purereg.covariance.parameters import Log, Logistic, Parameter, check_fixed
from purereg.covariance.rows import Rows, named, within
from purereg.covariance.structure import Correlation, CorrelationStructure, InverseRoot
from purereg.errors import PureregError, check_choice
from purereg.numerics.cholesky import inverse_cholesky
from purereg.numerics.scaling import binary_scale
from purereg.numerics.triangular import invert

MAX_POINTS = 2000  # in a group; such a fit takes about half a minute
SEMIVARIOGRAMS: dict[str, Callable[[Floats], Floats]] = {
    "exponential": lambda u: -np.expm1(-u),
    "gaussian": lambda u: -np.expm1(-u * u),
    "spherical": lambda u: (v := np.minimum(u, 1)) * (1.5 - 0.5 * v * v),
}
RANGE_MEANINGS = (
    "even the closest places are not correlated",
    "the correlation does not die out within the data, so the intercept and sigma are barely "
    "determined; look for a missing trend",
)
NUGGET_MEANINGS = ("the errors need no nugget", "the errors are not spatially correlated")


@dataclass(frozen=True, repr=False, init=False)
class Spatial(CorrelationStructure):
    """Errors whose correlation falls with distance, for `gls`: nlme's corExp, corGaus and corSpher.

    coordinates   one column or more, in one unit; distances are Euclidean
    kind          "exponential", "gaussian" or "spherical"
    nugget        True to estimate the share of the variance that is not spatial, or that share
    group         the column that tells independent fields apart; each has up to 2,000 rows
    range         the distance that sets the scale, to fix it rather than estimate it
    """

    coordinates: tuple[Any, ...]
    kind: str = "exponential"
    nugget: bool | float = False
    group: Any = None
    range: float | None = None

    def __init__(
        self,
        *coordinates: Any,
        kind: str = "exponential",
        nugget: bool | float = False,
        group: Any = None,
        range: float | None = None,
    ) -> None:
        if not coordinates:
            raise PureregError("Spatial needs the columns of coordinates, as in Spatial('x', 'y')")
        check_choice("kind", kind, SEMIVARIOGRAMS)
        check_fixed("range", range, low=0)
        nugget = bool(nugget) if isinstance(nugget, np.bool_) else nugget
        if not (isinstance(nugget, bool) or nugget == 0):
            check_fixed("nugget", nugget, 0, 1)
        vars(self).update(
            coordinates=coordinates, kind=kind, nugget=nugget, group=group, range=range
        )

    def on(self, rows: Rows) -> "SpatialCorrelation":
        return SpatialCorrelation(self, rows)


class SpatialCorrelation(Correlation):
    """The correlation among given places. Groups of one size are stacked, and factored together."""

    def __init__(self, asked: Spatial, rows: Rows) -> None:
        self.asked, self.groups = asked, rows.blocks(asked.group)
        sizes, codes = self.groups.sizes, self.groups.codes
        if sizes.max() > MAX_POINTS:
            raise PureregError(
                f"Spatial takes up to {MAX_POINTS} rows in a group, but one has {sizes.max()}; "
                "name a group, or take a sample"
            )
        self.places = np.column_stack([rows.numbers(column) for column in asked.coordinates])
        self.order = np.lexsort((codes, sizes[codes]))
        self.members = [
            self.order[sizes[codes][self.order] == m].reshape(-1, m) for m in np.unique(sizes)
        ]
        self.distances = [distances(self.places[members]) for members in self.members]
        self.cells = int(sizes @ sizes) // 8  # factoring is mostly Python's time, so stacks pay
        self.is_small = rows.n <= 150
        if not asked.nugget:
            self.refuse_ties(rows)

        names = ", ".join(named(column, "a coordinate") for column in asked.coordinates)
        self.description = f"{asked.kind} in the distance by {names}"
        self.description += " with a nugget" * bool(asked.nugget) + within(self.groups, asked.group)
        self.parameters = [self.range_parameter()]
        if asked.nugget:
            fixed = None if asked.nugget is True else asked.nugget
            starts = (-1.5, 1.0, 3.5) if self.is_small else (-1.5, 1.5)
            nugget = Parameter("nugget", Logistic(0, 1), fixed, (-18, 25), starts, NUGGET_MEANINGS)
            self.parameters.append(nugget)

    def range_parameter(self) -> Parameter:
        """The range, with starts from the distance between neighbours to beyond the longest."""
        by_size = [d.min(axis=-1, initial=np.inf, where=d > 0).ravel() for d in self.distances]
        nearest = np.concatenate([each[each < np.inf] for each in by_size])
        if self.asked.range is None and not nearest.size:
            raise PureregError("range cannot be estimated: no group has rows at two places")
        if not nearest.size:
            return Parameter("range", Log(), self.asked.range, (-np.inf, np.inf))
        unit, spherical = float(np.median(nearest)), self.asked.kind == "spherical"
        shortest, longest = np.log(
            [nearest.min() / unit, max(d.max() for d in self.distances) / unit]
        )
        # Among few places the likelihood is rough, and even one close pair can make a peak. The
        # spherical one has a kink in its curvature at every distance, so it has more peaks still.
        first, stride = (shortest, 0.6) if self.is_small else (0.0, 1.2)
        starts = np.arange(first + 0.05, longest + 1, stride / 4 if spherical else stride)
        beyond = 7 if self.asked.kind == "gaussian" else 14  # so that γ is 1e-6 at most
        bounds = shortest - (0.1 if spherical else 3.5), longest + beyond
        return Parameter("range", Log(unit), self.asked.range, bounds, list(starts), RANGE_MEANINGS)

    def refuse_ties(self, rows: Rows) -> None:
        """Without a nugget, two errors at one place would have to be equal."""
        for members, d in zip(self.members, self.distances, strict=True):
            if np.count_nonzero(d == 0) > members.size:
                g, i, j = np.argwhere(np.triu(d == 0, 1))[0]
                raise PureregError(
                    f"rows {rows.label(members[g, i])} and {rows.label(members[g, j])} are at the "
                    "same place; allow for that with nugget=True, or name a group"
                )

    def linked(self, theta: Floats) -> Floats:
        """We search for the nugget relative to γ between neighbours, which the data pin down."""
        if self.asked.nugget is not True:
            return theta
        between_neighbours = SEMIVARIOGRAMS[self.asked.kind](np.exp(-theta[..., 0]))
        return np.stack([theta[..., 0], theta[..., 1] + np.log(between_neighbours)], axis=-1)

    def semivariogram(self, theta: Floats, distance: Floats) -> Floats:
        """1 - the correlation of two different rows. Shapes: (..., k), d -> (..., *d.shape)."""
        theta = self.linked(theta).reshape(*theta.shape[:-1], *[1] * distance.ndim, -1)
        gamma = SEMIVARIOGRAMS[self.asked.kind](
            distance / self.parameters[0].link.value(theta[..., 0])
        )
        if self.asked.nugget:
            nugget = self.parameters[1].link.value(theta[..., 1])
            gamma *= 1 - nugget
            gamma += nugget
        return gamma

    def root(self, theta: Floats) -> "DenseRoot":
        return DenseRoot([root_of(self.semivariogram(theta, d)) for d in self.distances])

    def at_distance(self, theta: Floats, distance: Floats) -> Floats:
        return 1 - self.semivariogram(theta, distance)

    def warnings(self, theta: Floats) -> list[str]:
        if self.asked.kind != "gaussian" or self.asked.nugget:
            return []
        if self.root(theta).precision().max() < 1e11:  # then five digits of C⁻¹ are sound
            return []
        return ["the gaussian correlation is singular but for rounding; add nugget=True"]

    @property
    def family(self) -> tuple[Any, ...]:
        return self.asked.kind, self.order, *self.distances


def distances(places: Floats) -> Floats:
    """Between all the places of each group. Shapes: (groups, m, d) -> (groups, m, m)."""
    moved = places - places[:, :1]
    unit = binary_scale(moved.ravel())  # so that no square overflows
    axes = np.moveaxis(moved / unit, -1, 0)
    return unit * np.sqrt(sum((x[:, :, None] - x[:, None, :]) ** 2 for x in axes))


def root_of(gamma: Floats) -> Floats:
    """The inverse Cholesky factor of C = 1 - γ, which is given but for its diagonal of ones.

    With a long range C is nearly all ones, and its digits are in γ. So the first step, which takes
    from the other rows what the first explains, is done on γ: Cᵢⱼ - Cᵢ₁C₁ⱼ = γᵢ₁ + Cᵢ₁γ₁ⱼ - γᵢⱼ.
    """
    L, m = np.zeros(gamma.shape), gamma.shape[-1]
    L[..., 0, 0], gamma[..., range(m), range(m)] = 1, 0
    if m > 1:
        first = gamma[..., 1:, :1]
        L[..., 1:, 1:] = inverse_cholesky(first + (1 - first) * first.mT - gamma[..., 1:, 1:])
        L[..., 1:, :1] = L[..., 1:, 1:] @ (first - 1)
    return L


@dataclass(frozen=True, eq=False)
class DenseRoot(InverseRoot):
    """A block-diagonal L: for each size m of group, a stack (..., groups, m, m)."""

    blocks: list[Floats]

    @cached_property
    def log_det(self) -> Any:  # type: ignore[override]
        """-2 log det L."""
        return -2 * sum(np.log(L.diagonal(0, -2, -1)).sum(axis=(-2, -1)) for L in self.blocks)

    def whiten(self, Z: Floats) -> Floats:
        return np.concatenate([*times(self.blocks, Z)], axis=-1)

    def transpose(self, Z: Floats) -> Floats:
        return np.concatenate([*times([L.mT for L in self.blocks], Z)], axis=-1)

    def unwhiten(self, Z: Floats) -> Floats:
        return np.concatenate([*times(self.inverses, Z)], axis=-1)

    def precision(self) -> Floats:
        return np.concatenate([(L * L).sum(axis=-2).ravel() for L in self.blocks])

    @cached_property
    def inverses(self) -> list[Floats]:
        """Each block's L⁻¹."""
        return [invert(L.mT).mT for L in self.blocks]


def times(blocks: list[Floats], Z: Floats) -> Iterator[Floats]:
    """Each stack of blocks times its own stretch of the columns Z."""
    start = 0
    for M in blocks:
        groups, m = M.shape[-3:-1]
        own = Z[..., start : start + groups * m].reshape(*Z.shape[:-1], groups, m)
        product = (own.swapaxes(-3, -2) @ M.mT).swapaxes(-3, -2)
        yield product.reshape(*product.shape[:-2], groups * m)
        start += groups * m

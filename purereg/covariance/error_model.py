"""How do known weights, variance functions and a correlation make one model?

Standard deviations multiply, so the functions' logarithms add up to log D, and V = D C D. θ lists
the parameters that are to be estimated, the correlation's first. The model gives each part its
share of θ, and joins what they return into one whitener.

>>> from purereg.covariance import AR1
>>> errors = ErrorModel.of([AR1()], Rows(3), weights=None)
>>> errors.whitener(np.log([4.0])).whiten(np.array([1.0, 1.0, 3.0])).round(12)  # φ = 0.6
array([1. , 0.5, 3. ])
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.covariance.composed import Composed
from purereg.covariance.parameters import Parameter
from purereg.covariance.rows import Rows
from purereg.covariance.structure import (
    Correlation,
    Part,
    VarianceFunction,
    VarianceStructure,
    by_role,
)
from purereg.covariance.whitener import Diagonal, Whitener


@dataclass(frozen=True, eq=False)
class ErrorModel:
    """V(θ) for n rows."""

    rows: Rows
    correlation: Correlation | None
    variances: list[VarianceFunction]
    weights: Floats | None
    asked: list[VarianceStructure]

    @classmethod
    def of(cls, structures: Sequence[Any], rows: Rows, weights: Floats | None) -> "ErrorModel":
        """Some structures, or lists of them, on these rows."""
        correlation, asked = by_role(structures)
        on_rows = correlation.on(rows) if correlation else None
        return cls(rows, on_rows, [], weights, asked).following(rows.fitted)

    def following(self, fitted: Floats | None) -> "ErrorModel":
        """The same model, with its variance functions set up for these fitted values."""
        rows = replace(self.rows, fitted=fitted)
        order = self.correlation.groups.order if self.correlation and self.asked else None
        return replace(self, rows=rows, variances=[each.on(rows, order) for each in self.asked])

    @property
    def follows_fitted(self) -> bool:
        """Whether a variance is a function of the fitted values."""
        return any(each.follows_fitted for each in self.asked)

    def whitener(self, theta: Floats, level: float = 0.0) -> Whitener:
        """The L of V(θ). A stack of θ's gives a stack of L's, for `whiten` and `log_det` only."""
        weights, root = self.weights, None
        if self.variances:
            fitted = np.exp(-2 * (self.log_sd(theta) + level))
            weights = fitted if weights is None else weights * fitted
        if self.correlation:
            root = self.correlation.root(self.theta_of(self.correlation, theta))
        elif theta.ndim == 1:
            return Diagonal(self.rows.n, weights)
        return Composed(weights, root, self.order)

    def fitted_whitener(self, theta: Floats) -> Whitener:
        """The L on the scale on which σ is nlme's."""
        return self.whitener(theta, self.usable_level(theta))

    def weights_of(self, new: Rows, theta: Floats) -> Floats:
        """The variance functions' weights for new rows, on that scale."""
        log_sd = sum(part.log_sd_of(new, self.theta_of(part, theta)) for part in self.variances)
        return np.exp(-2 * (log_sd + self.usable_level(theta)))

    def usable_level(self, theta: Floats) -> float:
        """The `level`, unless weights on that scale could overflow."""
        level = float(self.level(theta))
        return level if abs(level) < 100 else 0.0

    def log_sd(self, theta: Floats) -> Any:
        """The variance functions' log standard deviation of each row, less their `level`."""
        return sum(part.log_sd(self.theta_of(part, theta)) for part in self.variances)

    def level(self, theta: Floats) -> Any:
        """What `log_sd` lacks of the variance functions as nlme defines them."""
        return sum(part.level(self.theta_of(part, theta)) for part in self.variances)

    @property
    def description(self) -> str:
        """The model in a line."""
        return "; ".join(part.description for part in self.parts) or "independent errors"

    @cached_property
    def parts(self) -> list[Part]:
        """The correlation, if there is one, and the variance functions."""
        return [self.correlation, *self.variances] if self.correlation else [*self.variances]

    @cached_property
    def parameters(self) -> list[Parameter]:
        """Those of all the parts, fixed or not."""
        return [parameter for part in self.parts for parameter in part.parameters]

    @cached_property
    def free(self) -> list[Parameter]:
        """The parameters to estimate: one for each entry of θ."""
        return [parameter for parameter in self.parameters if parameter.fixed is None]

    @cached_property
    def bounds(self) -> Floats:
        """The least and the greatest θ: (2, k)."""
        return np.array([parameter.bounds for parameter in self.free], float).reshape(-1, 2).T

    @property
    def cells(self) -> int:
        """About how many numbers a whitener holds, if many more than the rows."""
        return self.correlation.cells if self.correlation else 0

    @cached_property
    def order(self) -> Ints | None:
        """The order in which the correlation wants the rows, unless they are in it already."""
        if self.correlation is None or (np.diff(self.correlation.order) > 0).all():
            return None
        return self.correlation.order

    def theta_of(self, part: Part, theta: Floats) -> Floats:
        """One part's own θ: its share of the estimated parameters, among its fixed ones."""
        fixed, own, shared = self.layout[part]
        result = np.empty((*theta.shape[:-1], len(fixed)))
        result[...] = fixed
        result[..., own] = theta[..., shared]
        return result

    @cached_property
    def layout(self) -> dict[Part, tuple[Floats, Ints, slice]]:
        """For each part: θ of its fixed parameters, the places of its others, and theirs in θ."""
        layout, start = {}, 0
        for part in self.parts:
            fixed = np.array(
                [0 if p.fixed is None else p.link.theta(p.fixed) for p in part.parameters],
                dtype=float,
            )
            own = np.flatnonzero([p.fixed is None for p in part.parameters])
            layout[part] = fixed, own, slice(start, start + len(own))
            start += len(own)
        return layout

    def linked(self, theta: Floats) -> Floats:
        """Each estimated parameter on its link's scale. Shapes: (..., k) -> (..., k)."""
        result = np.empty(theta.shape)
        for part, (_, own, shared) in self.layout.items():
            result[..., shared] = part.linked(self.theta_of(part, theta))[..., own]
        return result

    def values(self, theta: Floats) -> dict[str, float]:
        """Every parameter's value, by name."""
        linked = iter(self.linked(theta))
        values = (
            p.link.value(next(linked)) if p.fixed is None else p.fixed for p in self.parameters
        )
        return dict(zip(self.names, map(float, values), strict=True))

    @cached_property
    def names(self) -> list[str]:
        """The parameters' names. A name that two variance functions share gets their numbers."""
        return list(distinct([parameter.name for parameter in self.parameters]))

    @cached_property
    def free_names(self) -> list[str]:
        """The names of θ's entries."""
        return [n for n, p in zip(self.names, self.parameters, strict=True) if p.fixed is None]


def distinct(names: list[str]) -> Iterator[str]:
    """power, power -> power.1, power.2."""
    for j, name in enumerate(names):
        yield name if names.count(name) == 1 else f"{name}.{names[: j + 1].count(name)}"

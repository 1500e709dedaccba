"""What must a model of the errors be able to do?

Write the errors' covariance as σ² D C D, where the diagonal matrix D holds their relative standard
deviations and C their correlations. A variance function gives D, and a correlation gives C, each
from a few parameters θ. Either comes in two forms:

    as asked for     `VarPower("x")`, `AR1("year")`: a `Structure`, which only names its columns
    on given rows    a `VarianceFunction` or a `Correlation`, which turns θ into D, or a root of C⁻¹

θ may have leading axes, so that a search can try many values in one call.

Pinheiro and Bates (2000), Mixed-Effects Models in S and S-PLUS, chapter 5.

>>> from purereg.covariance import AR1
>>> AR1("year", None, phi=0.5)
AR1(time='year', phi=0.5)
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import MISSING, dataclass, fields
from itertools import chain
from typing import Any

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.covariance.parameters import Parameter
from purereg.covariance.rows import Groups, Rows
from purereg.errors import PureregError


@dataclass(frozen=True, repr=False)
class Structure:
    """A model of the errors as the user asks for it. It prints as the call that makes it."""

    def __repr__(self) -> str:
        arguments: list[str] = []
        for field in fields(self):
            value = getattr(self, field.name)
            if field.name == "coordinates":
                arguments += map(repr, value)
            elif field.default is MISSING or (field.name == "of" and value is not None):
                arguments.append(repr(value))
            elif value is not None and (field.default is None or value != field.default):
                arguments.append(f"{field.name}={value!r}")
        return f"{type(self).__name__}({', '.join(arguments)})"

    @property
    def columns(self) -> list[tuple[str, Any]]:
        """Each column that it reads, after the option that gave it."""
        given = [(option, getattr(self, option, None)) for option in ("time", "group", "of")]
        given += [("a coordinate", column) for column in getattr(self, "coordinates", ())]
        return [(option, column) for option, column in given if column is not None]

    def to_plain(self) -> tuple[str, dict[str, Any]]:
        """Its name and its options, for storing."""
        return type(self).__name__, dict(vars(self))


class VarianceStructure(Structure, ABC):
    """What `gls` takes as `variance`."""

    @abstractmethod
    def on(self, rows: Rows, order: Ints | None = None) -> "VarianceFunction":
        """The function on these rows. Its groups are listed as they first appear in `order`."""

    @property
    def follows_fitted(self) -> bool:
        """Whether the variance is a function of the fitted values."""
        return False


class CorrelationStructure(Structure, ABC):
    """What `gls` takes as `correlation`."""

    @abstractmethod
    def on(self, rows: Rows) -> "Correlation":
        """The correlation among these rows."""


def by_role(given: Sequence[Any]) -> tuple[CorrelationStructure | None, list[VarianceStructure]]:
    """The correlation and the variance functions among some structures, lists of them, or Nones."""
    lists = [each if isinstance(each, list | tuple) else [each] for each in given]
    listed = [each for each in chain(*lists) if each is not None]
    correlations = [each for each in listed if isinstance(each, CorrelationStructure)]
    variances = [each for each in listed if isinstance(each, VarianceStructure)]
    if len(correlations) > 1 or len(correlations) + len(variances) < len(listed):
        raise PureregError(
            "a model of the errors is at most one correlation, such as AR1(), and any variance "
            f"functions, such as VarPower(), not {listed!r:.80}"
        )
    return correlations[0] if correlations else None, variances


class Part(ABC):
    """A structure on given rows. Its θ has an entry for each parameter, fixed or not."""

    parameters: list[Parameter]
    description: str

    def linked(self, theta: Floats) -> Floats:
        """Each parameter on its link's scale. That is θ, unless other coordinates search better."""
        return theta

    def remark(self, theta: Floats) -> str:
        """What the summary prints after a parameter's value."""
        return ""

    def warnings(self, theta: Floats) -> list[str]:
        """What a user should know of this estimate."""
        return []

    def alike(self, Z: Floats) -> "Alike | None":
        """For columns Z, which rows are whitened alike, if many are. It only saves time."""
        return None

    def terms(self, theta: Floats) -> tuple[Floats, Floats, Floats]:
        """With `alike`: the multiple and the scale of each kind of row, and log det V."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Alike:
    """Row i whitens to (row - multiple · companion) / scale, by the `terms` of `kind[i]`.

    Its companion, such as the row before it or its group's mean, is `companions[:, index[i]]`.
    """

    kind: Ints
    companions: Floats | None = None
    index: Ints | None = None


class VarianceFunction(Part):
    """log D = `level` + `log_sd`. σ absorbs the level, which is kept apart lest it overflow."""

    @abstractmethod
    def log_sd(self, theta: Floats) -> Floats:
        """Each row's log standard deviation. Shapes: (..., k) -> (..., n)."""

    @abstractmethod
    def log_sd_of(self, new: Rows, theta: Floats) -> Floats:
        """The same for new rows."""

    def level(self, theta: Floats) -> Floats:
        """What all the rows' log standard deviations have in common. Shapes: (..., k) -> (...)."""
        return np.zeros(theta.shape[:-1])


class Correlation(Part):
    """C, which is block diagonal once the rows are put in `order`."""

    order: Ints
    groups: Groups
    places: Floats | None = None  # each row's time or coordinates, (n, d)
    step: float = math.nan  # the time between neighbouring rows, if they are in time
    cells: int = 0  # about how many numbers its root holds, if many more than the rows

    @abstractmethod
    def root(self, theta: Floats) -> "InverseRoot":
        """The factor of C⁻¹."""

    @abstractmethod
    def at_distance(self, theta: Floats, distance: Floats) -> Floats:
        """The correlation of two errors in one group whose `places` are so far apart."""

    @property
    @abstractmethod
    def family(self) -> tuple[Any, ...]:
        """Names and arrays that are equal for correlations that differ only in `settings`."""

    @property
    def settings(self) -> dict[str, float | None]:
        """Each parameter's fixed value, or None. In its family, one that is not listed is 0."""
        return {parameter.name: parameter.fixed for parameter in self.parameters}


class InverseRoot(ABC):
    """An L with LᵀL = C⁻¹. It works on Z (..., c, n): c columns, each of n rows in `order`."""

    log_det: Floats  # of C

    @abstractmethod
    def whiten(self, Z: Floats) -> Floats:
        """L times each column."""

    @abstractmethod
    def transpose(self, Z: Floats) -> Floats:
        """Lᵀ times each column."""

    @abstractmethod
    def unwhiten(self, Z: Floats) -> Floats:
        """L⁻¹ times each column."""

    @abstractmethod
    def precision(self) -> Floats:
        """The diagonal of C⁻¹."""


def quasi_difference(Z: Floats, companions: Floats, multiple: Floats, scale: Floats) -> Floats:
    """(row - multiple · companion) / scale, which whitens both AR(1) and compound symmetry."""
    result = companions * -multiple[..., None, :]
    result += Z
    result /= scale[..., None, :]
    return result

"""On which scale do we search for a parameter?

A correlation lies between -1 and 1, and a ratio is positive. A link maps such a range onto the
whole line, where the log-likelihood is nearly a parabola and a change of 1 is large whatever the
data's units. We call the parameter on that scale θ.

Pinheiro and Bates (1996), Statistics and Computing 6, 289.

>>> Logistic(-1.0, 1.0).value(np.log([1, 3])).round(12)
array([0. , 0.5])
"""

import math
import numbers
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from purereg.arrays import Floats
from purereg.errors import PureregError
from purereg.printing import listing


class Link(ABC):
    """A rising map from θ to a parameter's value."""

    @abstractmethod
    def value(self, theta: Any) -> Floats:
        """The value that θ stands for."""

    @abstractmethod
    def theta(self, value: Any) -> Floats:
        """The inverse of `value`."""

    def interval(self, ends: Floats) -> Floats:
        """The values at the ends of an interval for θ."""
        return self.value(ends)


@dataclass(frozen=True)
class Linear(Link):
    """For a parameter of either sign."""

    unit: float = 1.0

    def value(self, theta: Any) -> Floats:
        return np.multiply(theta, self.unit)

    def theta(self, value: Any) -> Floats:
        return np.divide(value, self.unit)


@dataclass(frozen=True)
class Log(Link):
    """For a positive parameter."""

    unit: float = 1.0

    def value(self, theta: Any) -> Floats:
        return self.unit * np.exp(theta)

    def theta(self, value: Any) -> Floats:
        return np.log(np.divide(value, self.unit))


@dataclass(frozen=True)
class Logistic(Link):
    """For a parameter between two limits."""

    low: float
    high: float

    def value(self, theta: Any) -> Floats:
        return self.low / (1 + np.exp(theta)) + self.high / (1 + np.exp(-theta))

    def theta(self, value: Any) -> Floats:
        return np.log(np.subtract(value, self.low) / np.subtract(self.high, value))


@dataclass(frozen=True, eq=False)
class Parameter:
    """One parameter of a model of the errors.

    fixed      its value, if the user gave one; None if it is to be estimated
    bounds     values of θ so far out that they stand for the ends of its range
    starts     rising values of θ, among which the search looks for peaks
    meanings   what it says of the errors if the estimate is at the lower or the upper end
    """

    name: str
    link: Link
    fixed: float | None
    bounds: tuple[float, float]
    starts: Sequence[float] = (0.0,)
    meanings: tuple[str, str] = ("", "")

    def by_level(self, fixed: Any, levels: Sequence[str]) -> list["Parameter"]:
        """One for each group, such as `power[Male]`. `fixed` is for all, or a mapping for some."""
        given = dict.fromkeys(levels, fixed)
        if isinstance(fixed, Mapping):
            given = {str(level): value for level, value in fixed.items()}
        for level in sorted(given.keys() - levels):
            known = f"the groups are {listing(levels)}" if any(levels) else "there is no group"
            raise PureregError(f"{self.name} is fixed for the group '{level}', but {known}")
        return [
            replace(
                self, name=f"{self.name}[{level}]" if level else self.name, fixed=given.get(level)
            )
            for level in levels
        ]


def check_fixed(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> None:
    """Refuse to fix a parameter at anything but a number strictly between its limits."""
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if value is not None and not (is_number and low < float(value) < high):  # type: ignore[arg-type]
        limits = f"lie strictly between {low:g} and {high:g}"
        if high == math.inf:
            limits = "be a finite number" if low == -math.inf else f"be a number above {low:g}"
        raise PureregError(f"{name} must {limits}, not {value!r}")


def check_fixed_by_level(name: str, given: object, low: float = -math.inf) -> None:
    """The same for one number, or a mapping from some groups' levels to numbers."""
    for value in given.values() if isinstance(given, Mapping) else [given]:
        check_fixed(name, value, low)

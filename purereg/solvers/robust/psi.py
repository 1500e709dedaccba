"""How much should a residual count, given its size?

An M-estimate solves Σ ψ(e/s) x = 0. Least squares has ψ(u) = u, so that one wild row can pull
without limit. Each ψ here is close to u near zero and bounded further out:

    Huber      u up to k, and then constant
    bisquare   u (1 - (u/c)²)² up to c, and then zero
    Hampel     u up to a, constant up to b, falling to zero at c

IRLS needs the weight ψ(u)/u, and the standard errors need the slope ψ'(u). Both take |u|.

Huber (1964), Ann. Math. Statist. 35, 73. Hampel, Ronchetti, Rousseeuw and Stahel (1986),
Robust Statistics.

>>> Huber(k=1.0).weight(np.array([0.5, 4.0]))
array([1.  , 0.25])
"""

import math
import numbers
from dataclasses import astuple, dataclass
from typing import Any, TypeAlias

import numpy as np

from purereg.arrays import Floats
from purereg.errors import PureregError, check_choice


@dataclass(frozen=True)
class Huber:
    """Every row keeps some pull, and the objective is convex."""

    k: float = 1.345  # 95% as efficient as least squares when the errors are normal

    def weight(self, u: Floats) -> Floats:
        return self.k / np.maximum(u, self.k)

    def slope(self, u: Floats) -> Floats:
        return (u <= self.k).astype(float)


@dataclass(frozen=True)
class Bisquare:
    """A row beyond c has no pull at all, so the start matters."""

    c: float = 4.685  # 95% again

    def weight(self, u: Floats) -> Floats:
        return (1 - self.reach(u)) ** 2

    def slope(self, u: Floats) -> Floats:
        reach = self.reach(u)
        return (1 - reach) * (1 - 5 * reach)

    def reach(self, u: Floats) -> Floats:
        """(u/c)², and 1 beyond c."""
        return np.minimum(u / self.c, 1) ** 2


@dataclass(frozen=True)
class Hampel:
    """Huber's ψ at first, and then a straight fall to zero."""

    a: float = 2.0
    b: float = 4.0
    c: float = 8.0

    def weight(self, u: Floats) -> Floats:
        return Huber(self.a).weight(u) * np.clip((self.c - u) / (self.c - self.b), 0, 1)

    def slope(self, u: Floats) -> Floats:
        falling = (self.b < u) & (u <= self.c)
        return Huber(self.a).slope(u) - np.where(falling, self.a / (self.c - self.b), 0)


Psi: TypeAlias = Huber | Bisquare | Hampel
FAMILIES: dict[str, type[Psi]] = {"huber": Huber, "bisquare": Bisquare, "hampel": Hampel}


def describe_psi(psi: Psi) -> tuple[str, tuple[float, ...]]:
    """The name and the constants from which `choose_psi` makes this ψ."""
    return type(psi).__name__.lower(), astuple(psi)


def choose_psi(name: str, tuning: Any) -> Psi:
    """The ψ that the user named, with its default constants or with `tuning`."""
    check_choice("psi", name, FAMILIES)
    if tuning is None:
        return FAMILIES[name]()
    t = np.array(tuning, dtype=object).ravel().tolist()
    valid = all(isinstance(c, numbers.Real) and math.isfinite(c) for c in t)
    if name == "hampel" and not (valid and len(t) == 3 and 0 < t[0] <= t[1] < t[2]):
        raise PureregError(f"tuning for hampel is (a, b, c) with 0 < a <= b < c, not {tuning!r}")
    if name != "hampel" and not (valid and len(t) == 1 and t[0] > 0):
        raise PureregError(f"tuning for {name} is one positive number, not {tuning!r}")
    return FAMILIES[name](*map(float, t))

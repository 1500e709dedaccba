"""How do we make errors independent and alike? Multiply the rows by a whitener.

Let the errors have the covariance σ²V, and factor V⁻¹ = LᵀL. The errors of Ly = LXβ + Lε then
have the covariance σ² L V Lᵀ = σ²I, so ordinary least squares on those rows is the best linear
estimate, and all its diagnostics apply. Every fit has such an L, and none needs it as a matrix.

Aitken (1936), Proc. Roy. Soc. Edinburgh 55, 42.

>>> Diagonal(2, weights=np.array([4.0, 1.0])).whiten(np.array([1.0, 1.0]))
array([2., 1.])
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from purereg.arrays import Floats
from purereg.numerics.scaling import scale_rows, unscale_rows


class Whitener(ABC):
    """An L with LᵀL = V⁻¹. Each method takes a vector or a matrix, in the data's row order."""

    @abstractmethod
    def whiten(self, A: Floats) -> Floats:
        """L A: rows whose errors are independent, and of one variance."""

    @abstractmethod
    def transpose(self, A: Floats) -> Floats:
        """Lᵀ A."""

    @abstractmethod
    def unwhiten(self, A: Floats) -> Floats:
        """L⁻¹ A: errors with the covariance V, from independent ones."""

    @property
    @abstractmethod
    def log_det(self) -> float:
        """log det V."""

    @property
    @abstractmethod
    def precision(self) -> Floats:
        """The diagonal of V⁻¹: one over each error's variance, given all the others."""

    @property
    def weights(self) -> Floats | None:
        """One over the diagonal of V; None if all errors have the same variance."""
        return None

    @property
    def correlated(self) -> bool:
        """Whether V may have entries off its diagonal."""
        return True

    def leave_one_out(self, whitened: Floats) -> Floats:
        """From whitened rows, what is new in each observation given all the others.

        An observation can enter many whitened rows, so deleting it is not deleting one of those.
        Row i of LᵀL A, scaled to unit variance, plays the part that a plain row does in the
        deletion formulas (Haslett 1999, J. R. Statist. Soc. B 61, 603).
        """
        if not self.correlated:
            return whitened
        return scale_rows(self.transpose(whitened), 1 / self.precision)


@dataclass(frozen=True, eq=False)
class Diagonal(Whitener):
    """Independent errors of variance σ²/w: L multiplies each of the n rows by √w."""

    n: int
    weights: Floats | None = None

    def whiten(self, A: Floats) -> Floats:
        return scale_rows(A, self.weights)

    def transpose(self, A: Floats) -> Floats:
        return self.whiten(A)

    def unwhiten(self, A: Floats) -> Floats:
        return unscale_rows(A, self.weights)

    @property
    def log_det(self) -> float:
        return 0.0 if self.weights is None else -float(np.log(self.weights).sum())

    @property
    def precision(self) -> Floats:
        return np.ones(self.n) if self.weights is None else self.weights

    @property
    def correlated(self) -> bool:
        return False

"""How do we whiten errors that are both unequal and correlated? One after the other.

With V = D C D, first divide each row by its standard deviation, and then remove the correlation:

    L = root · D⁻¹,    log det V = log det C + 2 Σ log Dᵢᵢ.

>>> Composed(np.array([4.0, 1.0]), root=None, order=None).whiten(np.array([1.0, 1.0]))
array([2., 1.])
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from purereg.arrays import Floats, Ints, row_blocks
from purereg.covariance.structure import InverseRoot
from purereg.covariance.whitener import Whitener

CELLS = 2**17  # numbers to whiten at a time: about what the processor's cache holds


@dataclass(frozen=True, eq=False)
class Composed(Whitener):
    """L = root · √weights, where the root takes the rows in `order`."""

    row_weights: Floats | None
    root: InverseRoot | None
    order: Ints | None

    def whiten(self, A: Floats) -> Floats:
        Z = columns(A)
        if Z.size <= CELLS:
            return rows(self.whiten_columns(Z), A)
        # A few columns at a time, so that the steps in between hold no copies of all of A.
        result = np.empty((*np.shape(self.log_det), *Z.shape))
        for some in row_blocks(len(Z), 1 + CELLS // len(A)):
            result[..., some, :] = self.whiten_columns(Z[some])
        return rows(result, A)

    def whiten_columns(self, Z: Floats) -> Floats:
        """Divide by the standard deviations, and remove the correlation."""
        Z = self.weighted(Z, 1)
        return self.in_order(self.root.whiten, Z) if self.root else Z

    def transpose(self, A: Floats) -> Floats:
        Z = self.in_order(self.root.transpose, columns(A)) if self.root else columns(A)
        return rows(self.weighted(Z, 1), A)

    def unwhiten(self, A: Floats) -> Floats:
        Z = self.in_order(self.root.unwhiten, columns(A)) if self.root else columns(A)
        return rows(self.weighted(Z, -1), A)

    @cached_property
    def log_det(self) -> Any:
        of_weights = 0.0 if self.row_weights is None else np.log(self.row_weights).sum(axis=-1)
        return (self.root.log_det if self.root else 0.0) - of_weights

    @property
    def precision(self) -> Floats:
        of_root = self.unsorted(self.root.precision()) if self.root else 1.0
        return np.multiply(of_root, 1.0 if self.row_weights is None else self.row_weights)

    @property
    def weights(self) -> Floats | None:
        return self.row_weights

    @property
    def correlated(self) -> bool:
        return self.root is not None and bool(self.root.log_det != 0)

    @cached_property
    def root_weights(self) -> Floats | None:
        """D⁻¹, shaped to multiply columns."""
        return None if self.row_weights is None else np.sqrt(self.row_weights)[..., None, :]

    def weighted(self, Z: Floats, power: int) -> Floats:
        """The columns times a power of D⁻¹."""
        return Z if self.root_weights is None else Z * self.root_weights**power

    def in_order(self, apply: Callable[[Floats], Floats], Z: Floats) -> Floats:
        """Sort the rows, apply one of the root's methods, and put the rows back."""
        return self.unsorted(apply(Z if self.order is None else Z.take(self.order, axis=-1)))

    def unsorted(self, Z: Floats) -> Floats:
        """From `order` back to the data's."""
        if self.order is None:
            return Z
        result = np.empty(Z.shape)
        result[..., self.order] = Z
        return result


def columns(A: Floats) -> Floats:
    """A vector, or a matrix's columns, each along the last axis."""
    return np.atleast_2d(A.T)


def rows(Z: Floats, like: Floats) -> Floats:
    """The inverse of `columns`."""
    return Z[..., 0, :] if like.ndim == 1 else Z.mT

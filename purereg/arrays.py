"""Names for the kinds of array that the package passes around, and a few ways to handle them."""

from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]
Bools: TypeAlias = NDArray[np.bool_]
T = TypeVar("T")

EPS = 2.0**-52  # the gap between 1 and the next double
BLOCK_ROWS = 10_000  # stays in the processor's cache, and is too short to wake BLAS's threads


def row_blocks(n: int, size: int = BLOCK_ROWS) -> list[slice]:
    """Slices that cut n rows, or n of anything, into blocks of at most `size`."""
    return [slice(start, min(start + size, n)) for start in range(0, n, size)]


def take_rows(X: Floats, rows: Ints | Bools) -> Floats:
    """X[rows], with each column contiguous in memory, as the solvers like their matrices."""
    return (X.T.compress(rows, axis=-1) if rows.dtype == bool else X.T.take(rows, axis=-1)).T


def read_only(value: T) -> T:
    """An array as a view that refuses assignment. Anything else passes through."""
    if not isinstance(value, np.ndarray):
        return value
    view: Any = value.view()
    view.setflags(write=False)
    return view


def frozen_property(compute: Callable[[Any], T]) -> "cached_property[T]":
    """A result that is computed once, and that no caller can then change in place."""
    return cached_property(wraps(compute)(lambda self: read_only(compute(self))))

"""What is a column to a model: numbers, logicals, groups or dates?

Text is a factor, with one exception. A single typo turns a column of numbers into text,
and R then fits a coefficient for each distinct value without a word. We refuse.

>>> to_column([1.5, "12.3x", 2.5], "depth")  # doctest: +ELLIPSIS
Traceback (most recent call last):
purereg.errors.PureregError: column `depth` holds numbers, but row 2 has '12.3x'; ...
"""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from purereg.arrays import Floats
from purereg.data.containers import unwrap
from purereg.data.factors import Factor, as_factor, spell
from purereg.data.spelling import suggest
from purereg.errors import PureregError


@dataclass(frozen=True, eq=False)
class Logical:
    """A column of TRUE and FALSE, held as 1 and 0, with NaN where it is missing."""

    values: Floats

    def __len__(self) -> int:
        return len(self.values)


Column: TypeAlias = Floats | Logical | Factor | NDArray[np.datetime64]


def to_column(values: Any, name: str) -> Column:
    """Convert a vector or a matrix from any container. Numbers may share the caller's memory."""
    values = unwrap(values, name)
    if isinstance(values, Factor) or values.dtype.kind == "M":
        return values
    if values.dtype.kind == "b":
        return Logical(values.astype(float))
    if values.dtype.kind in "iuf":
        return values.astype(float, copy=False)
    return as_factor(values)


def factor(values: Any, *, levels: Any = None, ordered: bool = False) -> Factor:
    """Declare a column to be groups, and the order of its levels; the first is the baseline.

    `levels` defaults to the sorted values. An `ordered` factor gets polynomial contrasts.
    Use the result as a column of a mapping or a Table.

    >>> factor(["low", "high", "low"], levels=["low", "high"]).codes.tolist()
    [0, 1, 0]
    """
    found = as_factor(unwrap(values, "values"))
    if levels is None:
        return Factor(found.codes, found.levels, ordered)
    names = spell(np.asarray(unwrap(levels, "levels")))
    places = {name: i for i, name in enumerate(names)}
    if len(places) < len(names):
        repeated = next(name for i, name in enumerate(names) if places[name] != i)
        raise PureregError(f"levels lists `{repeated}` twice")
    codes = np.array([*(places.get(level, -1) for level in found.levels), -1], np.intp)[found.codes]
    # R turns a value that is not among the levels into NA, and the fit then loses its row.
    for row in np.flatnonzero((codes < 0) & (found.codes >= 0))[:1]:
        value = found.levels[found.codes[row]]
        raise PureregError(f"`{value}` in row {row + 1} is not a level; {suggest(value, names)}")
    return Factor(codes, tuple(names), ordered)

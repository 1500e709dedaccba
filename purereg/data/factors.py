"""Which group is each row in?

A factor numbers its groups, the levels, and stores one code a row. Their order matters:
the first level is the baseline that the coefficients of the others are measured from.

>>> f = as_factor(np.array(["b", "a", None, "B"]))
>>> f.levels, f.codes.tolist()
(('a', 'b', 'B'), [1, 0, -1, 2])
"""

import datetime
import numbers
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from purereg.arrays import Ints
from purereg.data.spelling import collated, format_dates, format_number, ticked
from purereg.errors import PureregError

Cell = TypeVar("Cell", bound=Hashable)
MANY_ROWS = 1000  # from about here, numpy's passes cost less than a Python string a row
_UNUSABLE = (tuple, complex, datetime.timedelta, np.timedelta64)


@dataclass(frozen=True, eq=False)
class Factor:
    """A column of groups: row i is in `levels[codes[i]]`, or is missing if its code is -1."""

    codes: Ints
    levels: tuple[str, ...]
    ordered: bool = False

    def __len__(self) -> int:
        return len(self.codes)

    # As a sequence of names, it is a column that pandas, polars and pyarrow all take.
    def __getitem__(self, rows: Any) -> Any:
        codes = self.codes[rows]
        if codes.ndim:
            return self.take(rows)
        return self.levels[codes] if codes >= 0 else None

    def __iter__(self) -> Iterator[str | None]:
        return iter(np.asarray(self).tolist())

    def take(self, rows: Any) -> "Factor":
        """Some of the rows, with all of the levels."""
        return Factor(self.codes[rows], self.levels, self.ordered)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        """Each row's level as text, and None where it is missing."""
        return np.array([*self.levels, None], dtype=dtype or object)[self.codes]


Sequence.register(Factor)  # inheriting would slow every isinstance(x, Factor)


def as_factor(values: Factor | NDArray[Any], name: str = "values") -> Factor:
    """Group equal text, numbers, logicals or dates, with the levels sorted as in R."""
    if isinstance(values, Factor):
        return values
    values = np.asarray(values)
    if values.ndim != 1:
        raise PureregError(f"{ticked(name)} is a matrix, so it cannot be a factor")
    if values.dtype.kind in "biufM":
        distinct = np.unique(values, return_counts=True)[0]  # alone, it would import numpy.ma
        distinct = distinct[distinct == distinct]  # NaN sorts last, so its code is past the end
        return with_levels(np.searchsorted(distinct, values), spell(distinct))
    return sorted_factor(*distinct_cells(values, name))


def sorted_factor(cells: Sequence[Any], codes: Ints) -> Factor:
    """The factor in which row i is `cells[codes[i]]`."""
    are_words = set(map(type, cells)) == {str}  # then none is missing, and each is its own name
    known = cells if are_words else [cell for cell in cells if not is_missing(cell)]
    if all(isinstance(cell, numbers.Real) for cell in known):
        names = list(map(spell_cell, sorted(known)))
    else:
        names = collated(known if are_words else list(map(spell_cell, known)))
    levels = tuple(dict.fromkeys(names))
    places = dict(zip((None, *levels), count(-1)))
    spelled = cells if are_words else [None if is_missing(c) else spell_cell(c) for c in cells]
    ranks = np.fromiter(map(places.__getitem__, spelled), np.intp, len(cells))
    return Factor(ranks[codes], levels)


def with_levels(codes: Ints, names: Sequence[str], ordered: bool = False) -> Factor:
    """A factor in which equal names are one level, as 0.1 + 0.2 and 0.3 are in R.

    A code of -1, or one past the last name, is missing.
    """
    levels, merged = encode(names)
    return Factor(np.concatenate([merged, [-1]], dtype=np.intp)[codes], tuple(levels), ordered)


def nest(outer: Factor, inner: Factor, mark: str, *, inner_first: bool = False) -> Factor:
    """The combinations of two factors that occur, named as "A/1" is, the outer running slowest."""
    k, known = len(inner.levels), (outer.codes >= 0) & (inner.codes >= 0)
    pairs = outer.codes * np.int64(k) + inner.codes
    found = np.unique(pairs[known], return_counts=True)[0]
    names = [(outer.levels[i // k], inner.levels[i % k]) for i in found.tolist()]
    levels = tuple(mark.join(pair[::-1] if inner_first else pair) for pair in names)
    return Factor(np.where(known, np.searchsorted(found, pairs), -1), levels)


def distinct_cells(values: NDArray[Any], name: str) -> tuple[list[Any], Ints]:
    """`encode` a user's column, refusing cells that are neither numbers nor names."""
    if values.dtype.kind == "U" and len(values) > MANY_ROWS:  # groups often come in runs
        starts = np.concatenate([[True], values[1:] != values[:-1]])
        cells, codes = encode(values[starts].tolist())
        return cells, codes[np.cumsum(starts) - 1]
    cells = values.tolist()
    with suppress(TypeError):  # a cell that cannot be hashed
        distinct, codes = encode(cells)
        if not any(issubclass(kind, _UNUSABLE) for kind in set(map(type, distinct))):
            return distinct, codes
    row = next(i for i, c in enumerate(cells) if not c.__hash__ or isinstance(c, _UNUSABLE))
    raise PureregError(
        f"column {ticked(name)} has a {type(cells[row]).__name__} in row {row + 1}, "
        "which no model can use"
    )


def encode(cells: Sequence[Cell]) -> tuple[list[Cell], Ints]:
    """The distinct cells in order of appearance, and each cell's place among them."""
    places: dict[Cell, int] = defaultdict(count().__next__)  # a new cell gets the next place
    codes = np.fromiter(map(places.__getitem__, cells), np.intp, len(cells))
    return list(places), codes


def is_missing(cell: Any) -> bool:
    """Whether one value is None, NaN, NaT, masked or pandas' NA."""
    if cell is None or type(cell).__name__ in ("NAType", "MaskedConstant"):
        return True
    differs = cell != cell
    return differs is True or differs is np.True_


def spell(values: NDArray[Any]) -> list[str]:
    """Each value as it appears in the name of a level or a row."""
    if values.dtype.kind == "M":
        return format_dates(values)
    if values.dtype.kind == "m":
        return list(map(spell_cell, values.astype("m8[us]").tolist()))
    if values.dtype.kind == "f" and values.dtype.itemsize < 8:
        values = values.astype(str).astype(float)  # 0.1, not 0.100000001490116
    return list(map(str if values.dtype.kind in "iuU" else spell_cell, values.tolist()))


def spell_cell(cell: Any) -> str:
    """One value as it appears in the name of a level or a row."""
    if isinstance(cell, str):
        return str.__str__(cell)
    if isinstance(cell, tuple):  # a row of a pandas MultiIndex
        return ".".join(map(spell_cell, cell))
    if is_missing(cell):
        return "NA"
    if isinstance(cell, bool | np.bool_):
        return str(cell).upper()
    return format_number(cell) if isinstance(cell, float) else str(cell)

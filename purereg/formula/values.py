"""What can an expression be worth, and when is a row of it missing?

A value is numbers (one, a column or a matrix), a Logical or a Factor, or else a
constant that only a function takes: a piece of text, or the items of `c(...)`.

>>> f = Factor(np.array([2, -1, 0]), ("a", "b", "c"))
>>> missing(f).tolist(), drop_unused(f).levels, recode(f, ("c", "b")).tolist()
([False, True, False], ('a', 'c'), [0, -1, -1])
"""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np

from purereg.arrays import Bools, Floats, Ints, row_blocks
from purereg.data import Column, Factor, Logical, as_factor, format_number
from purereg.formula.nodes import Node

Value: TypeAlias = Floats | Logical | Factor | str | tuple[Any, ...]
Kind = TypeVar("Kind", bound=Column)

BLOCK = 2**17  # cells: a megabyte


def describe(value: Value | Column) -> str:
    """What kind of value this is, as a message says it."""
    if isinstance(value, str | Factor):
        return "text" if isinstance(value, str) else "text or a factor"
    if isinstance(value, Logical):
        return "logical"
    if isinstance(value, tuple):
        return "a list of values"
    if value.ndim == 2:
        return f"a matrix of {value.shape[1]} columns"
    return "dates" if value.dtype.kind == "M" else "numeric"


def is_constant(value: Value) -> bool:
    """Whether a value stands apart from the rows, as 2, "a" and mean(x) do."""
    if isinstance(value, Factor):
        return value.codes.ndim == 0
    if isinstance(value, Logical):
        return value.values.ndim == 0
    return isinstance(value, str | tuple) or value.ndim == 0


def to_numbers(value: Value, node: Node, *, matrix: bool = False) -> Floats:
    """A value as numbers, with TRUE as 1. `node` takes the blame if it is anything else."""
    if isinstance(value, Logical):
        return value.values
    if isinstance(value, Factor | str | tuple) or (value.ndim == 2 and not matrix):
        raise node.error(f"{node.text} is {describe(value)}, where a column of numbers is needed")
    return value


def to_factor(value: Value, node: Node) -> Factor:
    """A value as groups. Numbers are spelled, so that 1 and "1" are one level, as in R."""
    if isinstance(value, Factor):
        return value
    if isinstance(value, str):
        return Factor(np.array(0), (value,))
    x = to_numbers(value, node)
    if isinstance(value, Logical):
        return Factor(np.where(np.isnan(x), -1, x).astype(np.intp), ("FALSE", "TRUE"))
    groups = as_factor(np.ravel(x))
    return Factor(groups.codes.reshape(x.shape), groups.levels)


def to_level(item: Any) -> str:
    """A constant as the name of a level."""
    if isinstance(item, Logical):
        return "TRUE" if item.values else "FALSE"
    return item if isinstance(item, str) else format_number(float(item))


def logical(truth: Bools, unknown: Bools) -> Logical:
    """TRUE or FALSE, and missing where it is `unknown`."""
    return Logical(np.where(unknown, np.nan, truth))


def recode(factor: Factor, levels: Sequence[str]) -> Ints:
    """Each row's place among other levels; -1 if it has none."""
    places = {level: i for i, level in enumerate(levels)}
    moves = [places.get(level, -1) for level in factor.levels]
    return np.array([*moves, -1], np.intp)[factor.codes]


def drop_unused(factor: Factor, rows: Ints | slice = slice(None)) -> Factor:
    """A factor without the levels that none of these rows has."""
    used = np.zeros(len(factor.levels) + 1, dtype=bool)  # the last is where the code -1 points
    used[factor.codes[rows]] = True
    if used[:-1].all():
        return factor
    levels = tuple(factor.levels[i] for i in np.flatnonzero(used[:-1]))
    return Factor(recode(factor, levels), levels, factor.ordered)


def missing(column: Column) -> Bools:
    """The rows that have no value."""
    if isinstance(column, Factor):
        return column.codes < 0
    return by_row(np.isnan(column.values if isinstance(column, Logical) else column))


def equal(a: Column, b: Column) -> bool:
    """Whether two columns hold the same values, and lack the same ones."""
    if isinstance(a, Factor) and isinstance(b, Factor):
        return bool(((recode(a, b.levels) == b.codes) & (missing(a) == missing(b))).all())
    if describe(a) != describe(b):
        return isinstance(a, np.ndarray) and a.shape[1:] == (1,) and equal(a[:, 0], b)
    x, y = (getattr(column, "values", column) for column in (a, b))
    return np.array_equal(x, y) or np.array_equal(x, y, equal_nan=True)


def by_row(cells: Bools) -> Bools:
    """The rows of a column or a matrix in which any cell is marked."""
    return np.asarray(cells.any(axis=1)) if cells.ndim == 2 else cells


def surely_finite(column: Column) -> bool:
    """A quick proof that nothing is missing or infinite; after False, look row by row."""
    if isinstance(column, Factor):
        return bool(column.codes.min(initial=0) == 0)
    x: Any = column.values if isinstance(column, Logical) else column
    if x.dtype.kind == "M":
        return False
    if x.ndim == 2 and not x.flags.forc:
        return math.isfinite(x.sum())
    # One NaN or Inf spoils a sum of squares, which is the fastest pass there is over memory.
    x = x.ravel("K") if x.ndim == 2 else x
    return math.isfinite(x.dot(x))


def doubtful(columns: Sequence[Column], n: int) -> list[int]:
    """Which of several columns are not surely finite."""
    if not any(isinstance(column, np.ndarray) and not column.flags.forc for column in columns):
        return [j for j, column in enumerate(columns) if not surely_finite(column)]
    # Columns cut from one matrix or structured array are interleaved: read them together.
    blocks = cache_blocks(n, len(columns))
    pieces = ((j, take(column, block)) for block in blocks for j, column in enumerate(columns))
    return sorted({j for j, piece in pieces if not surely_finite(piece)})


def cache_blocks(n: int, columns: int) -> list[slice]:
    """Runs of rows short enough for all their columns to stay in the cache, once read."""
    return row_blocks(n, max(BLOCK // (columns or 1), 1024))


def take(column: Kind, rows: Ints | slice) -> Kind:
    """Some rows: a copy if they are listed, a view if they are a slice."""
    if isinstance(column, Factor):
        return column.take(rows)  # type: ignore[return-value]
    if isinstance(column, Logical):
        return Logical(column.values[rows])  # type: ignore[return-value]
    return column[rows]  # type: ignore[return-value]

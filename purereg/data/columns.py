"""What is a column to a model: numbers, logicals, groups or dates?

Text is a factor, with one exception. A single typo turns a column of numbers into text,
and R then fits a coefficient for each distinct value without a word. We refuse.

>>> to_column([1.5, "12.3x", 2.5], "depth")  # doctest: +ELLIPSIS
Traceback (most recent call last):
purereg.errors.PureregError: column `depth` holds numbers, but row 2 has the text '12.3x'; ...
"""

import numbers
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from purereg.arrays import Floats
from purereg.data.containers import unwrap
from purereg.data.dates import CellError, read_dates
from purereg.data.factors import (
    Factor,
    as_factor,
    distinct_cells,
    is_missing,
    sorted_factor,
    spell,
    spell_cell,
)
from purereg.data.labels import NUMBERED, RowLabels
from purereg.data.numerals import MOST_TREATMENTS, find_stray, is_number, share_units
from purereg.data.spelling import if_groups, suggest, ticked
from purereg.errors import PureregError, warn


@dataclass(frozen=True, eq=False)
class Logical:
    """A column of TRUE and FALSE, held as 1 and 0, with NaN where it is missing."""

    values: Floats

    def __len__(self) -> int:
        return len(self.values)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        """Each row as True, False or None."""
        return np.where(np.isnan(self.values), np.array(None), self.values == 1)


Column: TypeAlias = Floats | Logical | Factor | NDArray[np.datetime64]


def to_column(values: Any, name: str) -> Column:
    """Convert a vector or a matrix from any container. Numbers may share the caller's memory."""
    return interpret(unwrap(values, name), name, NUMBERED)


def interpret(values: NDArray[Any] | Factor, name: str, labels: RowLabels) -> Column:
    """Decide what kind of column an unwrapped one is. `labels` name the row in an error."""
    if isinstance(values, Factor):
        return values
    kind = values.dtype.kind
    if values.ndim > 2 or (values.ndim == 2 and not values.shape[1]):
        shape = f"has shape {values.shape}"
        raise PureregError(f"column {ticked(name)} {shape}; give a vector or a matrix")
    if kind in "iuf" or (kind == "b" and values.ndim == 2):
        return values.astype(float, copy=False)
    if values.ndim == 2:
        return _matrix(values, name, labels)
    if kind == "b":
        return Logical(values.astype(float))
    if kind == "M":
        return values
    if kind in "OUT":
        return _from_cells(values, name, labels)
    advice = "; divide durations by a unit, such as np.timedelta64(1, 'D')" * (kind == "m")
    raise PureregError(
        f"column {ticked(name)} has type {values.dtype}, which no model can use{advice}"
    )


def _matrix(values: NDArray[Any], name: str, labels: RowLabels) -> Floats:
    """A matrix of Python objects, which must all be numbers."""
    columns = [interpret(unwrap(column, name), name, labels) for column in values.T]
    floats = [column.values if isinstance(column, Logical) else column for column in columns]
    if not all(isinstance(column, np.ndarray) and column.dtype == float for column in floats):
        raise PureregError(f"the matrix {ticked(name)} must hold only numbers")
    return np.array(floats, dtype=float).T


def _from_cells(values: NDArray[Any], name: str, labels: RowLabels) -> Column:
    """A vector of text or other Python objects, with None where it is missing."""
    cells, codes = distinct_cells(values, name)
    known = [i for i, cell in enumerate(cells) if not is_missing(cell)]
    kinds = {type(cells[i]) for i in known}
    if kinds and kinds <= {bool, np.bool_}:
        return Logical(values.astype(float))
    if kinds == {str} and not re.search(r"\d", "".join([cells[i] for i in known])):
        return sorted_factor(cells, codes)
    if all(issubclass(kind, numbers.Integral) for kind in kinds):  # too long for an int64
        return np.array([np.nan if is_missing(cell) else cell for cell in cells], float)[codes]

    texts = [spell_cell(cells[i]).strip() for i in known]
    # Whole numbers kept as text, such as "01" and "02", are codes: groups, as they are in R.
    are_text = all(issubclass(kind, str) for kind in kinds)
    if not (are_text and all(text.lstrip("-").isdigit() for text in texts)):
        stray = find_stray(texts, np.bincount(codes)[known])
        if stray is not None:
            if not are_text and is_number(texts[stray]):  # its fault is to be text at all
                stray = next((j for j, i in enumerate(known) if isinstance(cells[i], str)), stray)
            row = int(np.argmax(codes == known[stray]))
            raise PureregError(
                f"column {ticked(name)} holds numbers, but {labels.describe(row)} has the text "
                f"{str(cells[known[stray]])!r}; make it a number or a missing value, "
                f"{if_groups(name)}"
            )
        if share_units(texts):  # so few that they may well be treatments
            warn(
                f"column {ticked(name)} holds amounts such as {texts[0]!r}, which are taken as "
                f"{len(texts)} groups; remove the units to fit a slope, {if_groups(name)}"
            )
    return sorted_factor(cells, codes)


def doubt_dates(texts: Sequence[str], name: str) -> None:
    """Speak up about dates that are to be fitted as groups only because they came as text."""
    with suppress(CellError):  # ambiguous dates are dates all the same
        if not re.search(r"\d\d", texts[len(texts) // 2]) or read_dates(texts, None) is None:
            return
    found = f"column {ticked(name)} holds dates as text, such as {texts[0]!r}"
    fix = f"convert them to dates to fit a trend, {if_groups(name)}"
    if len(texts) > MOST_TREATMENTS:
        raise PureregError(f"{found}; {fix}")
    warn(f"{found}, which are taken as {len(texts)} groups; {fix}")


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
        raise PureregError(f"levels lists {ticked(repeated)} twice")
    codes = np.array([*(places.get(level, -1) for level in found.levels), -1], np.intp)[found.codes]
    # R turns a value that is not among the levels into NA, and the fit then loses its row.
    for row in np.flatnonzero((codes < 0) & (found.codes >= 0))[:1]:
        value = found.levels[found.codes[row]]
        raise PureregError(
            f"{ticked(value)} in row {row + 1} is not a level; {suggest(value, names)}"
        )
    return Factor(codes, tuple(names), ordered)

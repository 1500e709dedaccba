"""What does a column of a file hold: numbers, logicals, dates or text?

A column is read as a whole. One that is nearly numbers or dates, or can be read in two ways,
is kept as `Unread` with the reason, which becomes an error only if a model uses it.

>>> read_column("1,5\\0NA\\0-2", np.array([2, 3, 4]), Style(decimal=","))
array([ 1.5,  nan, -2. ])
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from purereg.arrays import Floats, Ints
from purereg.data.containers import EXACT_INTEGERS, unwrap
from purereg.data.dates import CellError, read_dates
from purereg.data.factors import encode
from purereg.data.numerals import OTHER_MARK, find_stray, is_number, read_numbers

MISSING = ("NA", "N/A", "#N/A", "NaN")
_TO_ASCII = str.maketrans("０１２３４５６７８９．，－\xa0\u2009\u202f", "0123456789.,-   ")
_LOGICALS = {"true": True, "false": False}


@dataclass(frozen=True)
class Style:
    """How one file spells its cells."""

    decimal: str = "."  # the mark to take as decimal; "" if the file gives no lead
    certain: bool = True  # whether the other mark can therefore only separate thousands
    dates: str | None = None
    missing: tuple[str, ...] = MISSING


@dataclass(frozen=True, eq=False)
class Unread:
    """A column left as text, with the line of each cell and what is wrong."""

    cells: NDArray[np.object_]
    lines: Ints
    style: Style
    problem: str

    def __len__(self) -> int:
        return len(self.cells)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.cells, dtype=dtype)

    def take(self, rows: Ints) -> "NDArray[Any] | Unread":
        """Some of the rows, read afresh, since the faulty ones may be gone."""
        text = "\0".join(cell or "" for cell in self.cells[rows])
        return read_column(text, self.lines[rows], self.style)


def read_column(text: str, lines: Ints, style: Style) -> NDArray[Any] | Unread:
    """Read one column, given as its cells joined by NUL and the line that each is on."""
    if not len(lines):
        return np.empty(0)
    values = _plain_numbers(text, style)
    if values is None:
        cells, codes = encode(text.split("\0"))
        missing = {"", *(spelling.lower() for spelling in style.missing)}
        stripped = np.array(list(map(str.strip, cells)), dtype=object)
        known = ~np.fromiter(map(missing.__contains__, map(str.lower, stripped)), bool, len(cells))
        stripped[~known] = None
        try:
            found = _read_distinct(stripped[known].tolist(), np.bincount(codes)[known], style)
        except CellError as error:
            place, kind, fix = error.args
            row = np.argmax(codes == np.flatnonzero(known)[place])
            cell = stripped[codes[row]]
            problem = f"holds {kind} row {row + 1} (line {lines[row]}) has {cell!r}; {fix}"
            return Unread(stripped[codes], lines, style, problem)
        if not known.all():
            found = np.append(
                found, np.array([None], object if found.dtype == bool else found.dtype)
            )
        values = found[np.where(known, np.cumsum(known) - 1, -1)[codes]]
    return _finish_numbers(values, text, style) if values.dtype == float else values


def _plain_numbers(text: str, style: Style) -> Floats | None:
    """The usual column, which `float` can read as it stands; None if it needs more thought."""
    # `float` would read the identifier 2024_01 as 202401.
    if "_" in text or any(mark in text for mark in ",." if mark != style.decimal):
        return None
    try:
        cells = text.replace(",", ".").split("\0")
        if "\0\0" in f"\0{text}\0" or "A" in text:
            blanks = dict.fromkeys({"", "NA"} & {"", *style.missing}, "nan")
            cells = list(map(blanks.get, cells, cells))
        return np.fromiter(map(float, cells), float, len(cells))
    except ValueError:
        return None


def _finish_numbers(values: Floats, text: str, style: Style) -> NDArray[Any]:
    """Blank any number that stands for missing, and keep whole numbers whole, as R does."""
    if style.missing != MISSING:
        codes = [_plain_numbers(spelling.replace(",", "."), Style()) for spelling in style.missing]
        values[np.isin(values, [code for code in codes if code is not None])] = np.nan
    if any(char in text for char in ".,eEiI") or not text.isascii():
        return values
    if (np.abs(values) >= EXACT_INTEGERS).any():  # long identifiers must not round into one
        cells = zip(text.replace(" ", "").replace("'", "").split("\0"), values, strict=True)
        exact = [None if np.isnan(x) else int(cell) if np.isfinite(x) else x for cell, x in cells]
        return np.asarray(unwrap(exact, ""))
    return values if np.isnan(values).any() else values.astype(np.int64)


def _read_distinct(cells: list[str], counts: Ints, style: Style) -> NDArray[Any]:
    """Read a column's distinct cells, none of them missing, or raise CellError."""
    plain = cells
    if not all(map(str.isascii, cells)):  # full-width digits, no-break spaces
        plain = [cell.translate(_TO_ASCII) for cell in cells]
    numbers = _numbers(plain, style)
    if numbers is not None:
        return numbers
    # R also reads T and F as logicals, but a column of F alone is more likely to be a sex.
    if cells in (["T", "F"], ["F", "T"]):
        return np.array([cell == "T" for cell in cells])
    if all(cell.lower() in _LOGICALS for cell in cells):
        return np.array([_LOGICALS[cell.lower()] for cell in cells])
    dates = read_dates(plain, style.dates)
    if dates is not None:
        return dates
    stray = find_stray(plain, counts)
    if stray is not None:
        option = "decimal=" if is_number(plain[stray]) else "missing="
        raise CellError(stray, "numbers, but", f"correct it, see {option} in read_csv")
    return np.array(cells, dtype=object)


def _numbers(cells: Sequence[str], style: Style) -> Floats | None:
    """The cells as numbers under the one decimal mark that fits, if there is one."""
    if style.certain:
        return read_numbers(cells, style.decimal)
    point, comma = (read_numbers(cells, mark) for mark in OTHER_MARK)
    if point is None or comma is None:
        return comma if point is None else point
    for place in np.flatnonzero(point != comma)[:1]:
        if not style.decimal or style.decimal not in cells[place]:
            fix = "pass read_csv decimal='.' or ',' to say whether its mark is a decimal one"
            raise CellError(place, "ambiguous numbers:", fix)
    return comma if style.decimal == "," else point

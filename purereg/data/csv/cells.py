"""What does a column of a file hold: numbers, logicals, dates or text?

A column is read as a whole. One that is nearly numbers or dates, or can be read in two ways,
is kept as `Unread` with the reason, which becomes an error only if a model uses it.

>>> read_column("1,5\\0NA\\0-2", np.array([2, 3, 4]), Style(decimal=","))
array([ 1.5,  nan, -2. ])
"""

import re
from contextlib import suppress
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
# Full-width digits, and spaces that do not break.
_TO_ASCII = str.maketrans("０１２３４５６７８９．，－\xa0\u2009\u202f", "0123456789.,-   ")
_CODE = re.compile(r"-9{2,}\.9*0*")
_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(?::\d\d)?)?(?=\0|$)")
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True)
class Style:
    """How one file spells its cells."""

    decimal: str = "."  # the mark to take as decimal; "" if the file gives no lead
    certain: bool = True  # whether the other mark can therefore only separate thousands
    dates: str | None = None
    missing: tuple[str, ...] = MISSING


@dataclass(frozen=True, eq=False)
class Unread:
    """A column that no model may use as it stands, with the line of each cell and what is wrong."""

    cells: NDArray[Any]
    lines: Ints
    style: Style
    problem: str

    def __len__(self) -> int:
        return len(self.cells)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.cells, dtype=dtype, copy=copy)

    def take(self, rows: Ints) -> "NDArray[Any] | Unread":
        """Some of the rows, read afresh, since the faulty ones may be gone."""
        if self.cells.dtype != object:
            return _without_codes(self.cells[rows], self.lines[rows], self.style)
        text = "\0".join(cell or "" for cell in self.cells[rows])
        return read_column(text, self.lines[rows], self.style)


def read_column(text: str, lines: Ints, style: Style) -> NDArray[Any] | Unread:
    """Read one column, given as its cells joined by NUL and the line that each is on."""
    if not len(lines):
        return np.empty(0)
    plain = _read_plain(text, style)
    values = _read_cells(text.split("\0"), lines, style) if plain is None else plain
    if isinstance(values, Unread) or values.dtype.kind not in "if":
        return values
    if style.missing != MISSING:  # a code such as -999 may also be written -999.0
        codes = [_read_plain(spelling.replace(",", "."), Style()) for spelling in style.missing]
        is_code = np.isin(values, [c for c in codes if c is not None and c.dtype.kind != "M"])
        values = np.where(is_code, np.nan, values) if is_code.any() else values
    values = _keep_whole(values, text) if values.dtype == float else values
    return _without_codes(values, lines, style) if values.dtype != object else values


def _read_plain(text: str, style: Style) -> NDArray[Any] | None:
    """The usual column, which numpy can read as it stands; None if it needs more thought."""
    data = f"\0{text}\0".encode()
    marks = data.translate(None, b"0123456789\0")
    with suppress(ValueError):
        if iso := _ISO.match(text):
            shape = f"{iso[0]}\0".encode().translate(_ZEROS)
            if data[1:].translate(_ZEROS) == shape * (len(data) // len(shape)):
                dates = np.frombuffer(data, f"S{len(shape)}", offset=1)
                return dates.astype("M8[s]" if iso[1] else "M8[D]")
        elif (
            not marks.translate(None, f"{style.decimal}+-eE NAna".encode()) and b"Nan" not in marks
        ):
            for gap in (b"\0\0", b"\0NA\0")[: 1 + (b"N" in marks and "NA" in style.missing)]:
                if gap in data:  # twice, because neighbours share a separator
                    data = data.replace(gap, b"\0nan\0").replace(gap, b"\0nan\0")
            text = (data[1:-1].decode() if len(data) > len(text) + 2 else text).replace(",", ".")
            if not marks and "n" not in text:  # counts parse five times as fast
                counts = np.fromstring(text.replace("\0", " "), np.int64, sep=" ")
                if counts.max() < EXACT_INTEGERS:
                    return counts
            if len(text) < 2000:  # loadtxt is the quicker by the cell, but slow to start
                return np.array(text.split("\0"), float)
            return np.loadtxt([text], delimiter="\0", comments=None, ndmin=1)
    return None


def _without_codes(values: NDArray[Any], lines: Ints, style: Style) -> NDArray[Any] | Unread:
    """Numbers, unless the likes of -999 recurs, where no other is negative or anywhere near."""
    code = float(np.fmin.reduce(values, initial=0))
    if code > -99 or not _CODE.fullmatch(str(code)):
        return values
    codes = [x for x in np.unique(values[values <= -99]).tolist() if _CODE.fullmatch(f"{x:f}")]
    is_code = np.isin(values, codes)
    rows, rest = np.flatnonzero(is_code), values[~is_code & np.isfinite(values)]
    if len(rows) < 2 or (rest.size and rest.min() < 0 and rest.min() - code < np.ptp(rest) / 2):
        return values
    where = f"{len(rows):,} rows, from row {rows[0] + 1} (line {lines[rows[0]]})"
    fix = f"pass read_csv missing={[*style.missing, *(f'{x:.15g}' for x in codes)]}"
    problem = f"has {code:.15g}, which looks like a code for missing, in {where}; {fix}"
    return Unread(values, lines, style, problem)


def _keep_whole(values: Floats, text: str) -> NDArray[Any]:
    """Numbers that were written as whole ones are integers, as in R, unless one is missing."""
    if "." in text or any(char in text for char in ",eEiI") or not text.isascii():
        return values
    if (np.abs(values) >= EXACT_INTEGERS).any():  # long identifiers must not round into one
        cells = zip(re.sub(r"[\s']", "", text).split("\0"), values, strict=True)
        exact = [int(cell) if np.isfinite(x) else x for cell, x in cells]
        return np.asarray(unwrap(exact, ""))
    return values if np.isnan(values).any() else values.astype(np.int64)


def _read_cells(cells: list[str], lines: Ints, style: Style) -> NDArray[Any] | Unread:
    """Any other column. Each distinct cell is read once, where cells repeat at all."""
    repeats = len(set(cells[:1000])) < 1000
    cells, codes = encode(cells) if repeats else (cells, np.arange(len(cells)))
    missing = {"", *(spelling.lower() for spelling in style.missing)}
    cells = list(map(str.strip, cells))
    known = ~np.fromiter(map(missing.__contains__, map(str.lower, cells)), bool, len(cells))
    texts = np.where(known, np.array(cells, dtype=object), np.array(None))
    try:
        found = _read_distinct(texts[known].tolist(), np.bincount(codes)[known], style)
    except CellError as error:
        place, kind, fix = error.args
        row = np.argmax(codes == np.flatnonzero(known)[place])
        problem = f"holds {kind} row {row + 1} (line {lines[row]}) has {texts[codes[row]]!r}; {fix}"
        return Unread(texts[codes], lines, style, problem)
    if found is None or (not known.any() and {"Na", "Nan"} & {*cells}):  # Na is sodium
        exact = {"", *(("NA",) if style.missing == MISSING else style.missing)}
        return np.array([None if cell in exact else cell for cell in cells], dtype=object)[codes]
    if known.all():
        return found[codes]
    values = np.full(len(cells), None, dtype=object if found.dtype == bool else found.dtype)
    values[known] = found
    return values[codes]


def _read_distinct(cells: list[str], counts: Ints, style: Style) -> NDArray[Any] | None:
    """Read a column's distinct cells, none of them missing, or raise CellError; None for words."""
    plain = [cell if cell.isascii() else cell.translate(_TO_ASCII) for cell in cells]
    if (numbers := _numbers(plain, style)) is not None:
        return numbers
    # R also reads T and F as logicals, but a column of F alone is more likely to be a sex.
    if {*cells} == {"T", "F"} or all(cell.lower() in ("true", "false") for cell in cells):
        return np.array([cell[0] in "Tt" for cell in cells])
    if not any(map(_DIGIT.search, cells)):
        return None
    if (dates := read_dates(plain, style.dates)) is not None:
        return dates
    if (stray := find_stray(plain, counts)) is not None:
        fix = "correct or delete it, declare it with missing= in read_csv"
        if is_number(plain[stray]):
            fix = "give every number the same decimal mark (see decimal= in read_csv)"
        raise CellError(stray, "numbers, but", fix)
    return None


def _numbers(cells: list[str], style: Style) -> Floats | None:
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

"""How does a CSV file, as people really save or type it, become a Table?

`layout` finds the table in the file, the csv module splits it, and `cells` reads each column.
Whatever could be read in two ways is an error that names the line and the option that settles it.

>>> import io
>>> read_csv(io.StringIO("dose;yield\\n1;2,5\\n2;NA\\n"))
  dose yield
1    1   2.5
2    2    NA
"""

import csv
import operator
import os
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice, repeat
from typing import IO, Any

import numpy as np

from purereg.arrays import Ints
from purereg.data.cells import MISSING, Style, read_column
from purereg.data.dates import ORDERS
from purereg.data.layout import find_header, find_notes, find_separator, split
from purereg.data.numerals import OTHER_MARK, is_number, proves
from purereg.data.spelling import composed, no_column, one_line, ticked
from purereg.data.table import Table
from purereg.data.tidy import count_summaries, doubt_spellings
from purereg.errors import PureregError, check_choice, check_count, quiet, warn
from purereg.printing import counted

CHUNK = 256  # rows split at a time: their cells stay in the cache, and never all exist at once
_PADDING = r" +(?=[,;|\t\n]|$)"  # the csv module allows it before a quoted cell, but not after


@quiet
def read_csv(
    path: str | os.PathLike[str] | IO[str] | IO[bytes],
    *,
    encoding: str = "utf-8-sig",
    labels: str | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    missing: str | Iterable[str] = MISSING,
    skip: int | None = None,
) -> Table:
    """Read a CSV file, given by its path or already open, into a Table.

    Columns become numbers, logicals, dates or text. Lines above the header become the table's
    `title`; notes and totals below it are left out with a warning. A column with a stray or
    ambiguous cell stays text, and is an error if a model uses it.

    encoding: the file's, if it is not UTF-8; "cp1252" is usual on Windows.
    labels: the column that names the rows. By default, a first column that has no name.
    missing: the spellings of a missing value, in any letter case, besides an empty cell.

    The rest are found from the file, and an error asks for one if the file leaves doubt:
    sep: the character between cells.
    decimal: "." or ",". The other one may separate thousands.
    dates: the order in 01/02/03, as "dmy", "mdy" or "ymd".
    skip: the number of lines above the header.
    """
    _check_options(sep, decimal, dates, missing, skip)
    is_one = isinstance(missing, str) or not isinstance(missing, Iterable)
    spellings = tuple(map(str, [missing] if is_one else missing))
    text = _read_text(path, encoding)
    declared = re.match(r'(?i)"?sep=(.)"?\W*?\n', text)  # a hint that Excel understands
    if re.search('"' + _PADDING, text):
        text = re.sub(f'("[^"]*")(?:{_PADDING})?', r"\1", text)
    lines = text.split("\n")
    del text
    if declared:
        sep, lines[0] = sep or declared[1], ""
    try:
        sep = sep or find_separator(lines[skip:] if skip else lines)
        start, names, body = _header(lines, sep, skip)
        end = max(find_notes(lines, sep, _named_width(names)), body)
        title = "\n".join(filter(None, (" ".join(split(line, sep)) for line in lines[:start])))
        notes = [i for i in range(end, len(lines)) if split(lines[i], sep)]
    except csv.Error as error:
        raise PureregError(f"the file is not a table: {error}") from None
    for i in notes[:1]:
        warn(f"left out the notes below the table, from line {i + 1}: {lines[i][:60]!r}")
    texts, numbers = _split_columns(islice(lines, body, end), body + 1, sep, names)
    del lines

    style = Style(*((decimal, True) if decimal else _find_decimal(texts, sep)), dates, spellings)
    table = _assemble(names, texts, numbers, style, labels, title or None)
    doubt_spellings(table, numbers)
    summaries = count_summaries(table)
    if summaries:
        warn(f"left out the totals or means below the table, from line {numbers[-summaries]}")
    return table[:-summaries] if summaries else table


def _check_options(sep: Any, decimal: Any, dates: Any, missing: Any, skip: Any) -> None:
    if missing is None:
        raise PureregError("missing must list spellings; give () for none but the empty cell")
    if sep is not None and (not isinstance(sep, str) or len(sep) != 1 or sep in '"\r\n\0'):
        raise PureregError(f"sep must be one character, such as ';', not {sep!r}")
    if decimal is not None:
        check_choice("decimal", decimal, OTHER_MARK)
    if dates is not None:
        check_choice("dates", dates, ORDERS)
    if skip is not None:
        check_count("skip", skip, least=0)


def _read_text(path: Any, encoding: str) -> str:
    """The whole file, with one kind of line end and one way to write each accent."""
    advice = "give its encoding with encoding= (--encoding), such as 'cp1252' or 'utf-16'"
    text: object
    try:
        if isinstance(path, str | os.PathLike):
            with open(os.path.expanduser(path), encoding=encoding, newline="") as file:
                text = file.read()
        else:
            text = path.read() if hasattr(path, "read") else None
            if isinstance(text, bytes):
                text = text.decode(encoding)
            elif isinstance(text, str):
                text.encode()  # standard input may let undecodable bytes through, as surrogates
    except UnicodeError:
        used = (getattr(path, "encoding", None) or encoding).removesuffix("-sig")
        raise PureregError(f"the file is not {used} text; save it as CSV, or {advice}") from None
    except LookupError:
        raise PureregError(f"there is no encoding {encoding!r}; {advice}") from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise PureregError(f"cannot read {one_line(str(path))}: {reason}") from None
    if not isinstance(text, str):
        raise PureregError(f"read_csv needs a path or an open file, not {type(path).__name__}")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise PureregError(f"line {line} has a NUL character; remove it, or {advice}")
    return composed(text.removeprefix("\ufeff"))


def _header(lines: list[str], sep: str, skip: int | None) -> tuple[int, list[str], int]:
    """The index of the header's line, the names in it, and the index of the line below it."""
    start = find_header(lines, sep) if skip is None else skip
    if start is None or start >= len(lines) or not split(lines[start], sep):
        raise PureregError("the file is empty" if not skip else f"line {skip + 1} has no names")
    reader = _reader(islice(lines, start, None), sep)
    names = [" ".join(name.strip().split("\n")) for name in next(reader)]
    names[0] = names[0].removeprefix("# ")  # as numpy.savetxt writes a header
    numeric = [name for name in names if is_number(name) and not re.fullmatch(r"[12]\d{3}", name)]
    if skip is None and 2 * len(numeric) >= _named_width(names):
        raise PureregError(
            f"line {start + 1} should name the columns, but has the number {numeric[0]}; add a "
            f"header, or pass read_csv skip={start} if this is one"
        )
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise PureregError(
                f"line {start + 1} has a duplicate column {ticked(name)}; rename one"
            )
    body = start + reader.line_num
    # R's write.table quotes its names, and gives the column of row names no cell in the header.
    first = lines[body] if body < len(lines) else ""
    if lines[start][0] == first[:1] == '"' and len(split(first, sep)) == len(names) + 1:
        names.insert(0, "")
    return start, names, body


def _named_width(names: list[str]) -> int:
    """The number of columns up to the last that has a name. Any after it hold remarks at most."""
    return max((j + 1 for j, name in enumerate(names) if name), default=len(names))


def _reader(lines: Iterable[str], sep: str) -> Any:
    # Strict, because a quote that is never closed would swallow the rows below it.
    ended = map(operator.add, lines, repeat("\n"))
    return csv.reader(ended, delimiter=sep, skipinitialspace=True, strict=True)


def _split_columns(
    lines: Iterable[str], first: int, sep: str, names: list[str]
) -> tuple[list[str], Ints]:
    """Each column's cells joined by NUL, a compact form, and the line number of each row."""
    reader, width, named = _reader(lines, sep), len(names), _named_width(names)
    pieces: list[list[str]] = [[] for _ in range(width)]
    numbers = [np.empty(0, dtype=np.intp)]
    while True:
        top = first + reader.line_num
        rows: list[list[str]] = []
        try:
            rows.extend(islice(reader, CHUNK))
        except csv.Error as error:
            line = top + sum(map(_height, rows))
            raise PureregError(f"check the quotes from line {line} on: {error}") from None
        if not rows:
            return ["\0".join(piece) for piece in pieces], np.concatenate(numbers)
        at = top + np.arange(len(rows))
        if first + reader.line_num > top + len(rows):
            at = top + np.cumsum([0, *map(_height, rows[:-1])])
        if set(map(len, rows)) != {width} or not all(map(any, rows)):
            kept = [i for i, row in enumerate(rows) if _holds_data(row, width, named, at[i])]
            rows, at = [(rows[i] + [""] * (width - named))[:width] for i in kept], at[kept]
        numbers.append(at)
        for piece, cells in zip(pieces, zip(*rows, strict=True), strict=False):
            piece.append("\0".join(cells))


def _height(row: list[str]) -> int:
    return 1 + sum(cell.count("\n") for cell in row)


def _holds_data(row: list[str], width: int, named: int, line: int) -> bool:
    """False for an empty row, and an error for a ragged one."""
    if not "".join(row).strip():
        return False
    if len(row) != width and (len(row) < named or "".join(row[named:]).strip()):
        raise PureregError(
            f"line {line} has {counted(len(row), 'cell')} but the header has {named}: "
            f"{str(row)[:80]}; give each row one cell a column, and quote a cell that holds the "
            "separator (or see sep= and skip= in read_csv)"
        )
    return True


def _find_decimal(texts: list[str], sep: str) -> tuple[str, bool]:
    """The file's decimal mark, and whether its numbers prove it or its separator suggests it."""
    proven = [mark for mark in ".," if any(proves(text, mark) for text in texts)]
    if not proven:
        return "," if sep == ";" else ".", False
    if sep == ",":  # here a quoted "1,2" is as likely to be a list
        return (".", True) if "." in proven else ("", False)
    if len(proven) == 2:
        return "", False
    return proven[0], proven == [","] or sep != ";"  # with semicolons, "1.2" may be only a code


def _assemble(
    names: list[str],
    texts: list[str],
    lines: Ints,
    style: Style,
    labels: str | None,
    title: str | None,
) -> Table:
    """Read the columns, and set apart the one that names the rows."""
    cells = {}
    for j, (name, text) in enumerate(zip(names, texts, strict=True)):
        if name or text.replace("\0", "").strip():
            if not name:
                name = f"V{j + 1}"
                while name in names:
                    name += "_"
                labels = name if j == 0 and labels is None else labels
            cells[name] = text
    own = None
    if labels is not None:
        if not isinstance(labels, str) or composed(labels) not in cells:
            raise PureregError(f"labels: {no_column(labels, cells)}")
        column = cells.pop(composed(labels)).split("\0")[: len(lines)]
        own = np.array(list(map(str.strip, column)), dtype=object)
    columns = {name: read_column(text, lines, style) for name, text in cells.items()}
    return Table(columns, labels=own, title=title)

"""How are the lines of a table cut into columns?

The csv module knows the rules of quoting. Lines that need none of them are cut many at a time.
A column is kept as its cells joined by NUL: a compact form, in which numpy can read numbers.

>>> split_columns(["1,a", "# checked", '2,"b, c"'], range(3), ",", ["x", "g"])
(['1\\x002', 'a\\x00b, c'], array([1, 3]), [1])
"""

import csv
import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from purereg.arrays import Ints
from purereg.errors import PureregError
from purereg.printing import counted

BLANKS = " "  # as a separator: any run of spaces and tabs
CHUNK = 1000  # lines cut at a time: their cells stay in the cache, and never all exist at once
_RULE = re.compile(r"[#\s]*|(?=[\W_]*$).*[-=_*~`]{2}.*")  # or an empty row
_NO_WORD = re.compile(r"\0[^\0a-zA-Z0-9]*\0")


def records(lines: list[str], span: range, sep: str) -> Iterator[tuple[range, list[str]]]:
    """The lines that each row takes up, and its cells. Empty rows and rules are passed over."""

    def reader(span: range, strict: bool) -> "csv._reader":
        texts = map(lines.__getitem__, span)
        if sep == BLANKS:
            texts = (text.replace("\t", " ").strip(" ") for text in texts)
        return csv.reader(
            map("{}\n".format, texts), delimiter=sep, skipinitialspace=True, strict=strict
        )

    rows, start = reader(span, False), span.start
    try:
        for cells in rows:
            own = range(start, span.start + rows.line_num)
            if len(own) > 1:  # a quote that is never closed must not swallow the rows below it
                next(reader(own, True))
            if not _RULE.fullmatch(" ".join(cells)):
                yield own, list(map(str.strip, cells))
            start = own.stop
    except csv.Error as error:
        raise PureregError(f"check the quotes from line {start + 1} on: {error}") from None


def is_comment(cells: list[str], sep: str) -> bool:
    """Whether a row starts with a # that is no part of a cell, as it is in #N/A."""
    return cells[0].startswith("# ") or (
        sep == BLANKS and not cells[0].strip("#") and cells[0] != ""
    )


def split_columns(
    lines: list[str], body: range, sep: str, names: list[str]
) -> tuple[list[str], Ints, list[int]]:
    """The columns, the number of each row's line, and the index of each comment."""
    width = len(names)
    named = max((j + 1 for j, name in enumerate(names) if name), default=width)
    chunks, numbers, comments = [], [np.empty(0, np.intp)], []
    while body:
        if columns := _split_plain(lines[body.start : body[:CHUNK].stop], sep, width):
            chunks.append(columns)
            numbers.append(np.arange(body.start, body[:CHUNK].stop) + 1)
            body = body[CHUNK:]
            continue
        rows, stop = {}, body.stop
        for own, cells in islice(records(lines, body, sep), CHUNK):
            stop = own.stop
            fits = len(cells) == width or (len(cells) >= named and not any(cells[named:]))
            if cells[0].startswith("#") and (is_comment(cells, sep) or not fits):
                comments.append(own.start)
            elif fits:
                rows[own.start + 1] = (
                    cells if len(cells) == width else (cells + [""] * width)[:width]
                )
            else:
                raise PureregError(
                    f"line {own.start + 1} has {counted(len(cells), 'cell')} but the table has "
                    f"{named}: {str(cells)[:80]}; give each row one cell a column, and quote a cell "
                    "that holds the separator (or see sep= and skip= in read_csv)"
                )
        chunks += [list(map("\0".join, zip(*rows.values(), strict=True)))] if rows else []
        numbers.append(np.fromiter(rows, np.intp))
        body = range(stop, body.stop)
    columns = list(map("\0".join, zip(*chunks, strict=True))) or [""] * width
    return columns, np.concatenate(numbers), comments


def _split_plain(lines: list[str], sep: str, width: int) -> list[str] | None:
    """The columns, if every line is a full row, and any quotes only wrap a column's cells."""
    text = f"{sep}\0{sep}".join(lines)  # so NUL is a cell between one row and the next
    if "#" in text or _NO_WORD.search(f"\0{text}\0") or (sep == BLANKS and not text.isascii()):
        return None
    cells = text.split(None if sep == BLANKS else sep)
    if len(cells) + 1 != len(lines) * (width + 1) or set(cells[width :: width + 1]) - {"\0"}:
        return None
    columns = ["\0".join(cells[j :: width + 1]) for j in range(width)]
    for j, column in enumerate(columns if '"' in text else []):
        columns[j] = column.replace('"', "")
        if '"' in column and column != '"' + columns[j].replace("\0", '"\0"') + '"':
            return None
    return columns

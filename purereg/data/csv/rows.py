"""How are the lines of a table cut into columns?

The csv module knows the rules of quoting. Lines that need none of them are cut many at a time.
A column is kept as its cells joined by NUL: a compact form, in which numpy can read numbers.

>>> split_columns(["1,a", "# checked", '2,"b, c"'], range(3), ",", ["x", "g"])
(['1\\x002', 'a\\x00b, c'], array([1, 3]), [1])
"""

import csv
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from purereg.arrays import Ints
from purereg.errors import PureregError
from purereg.printing import counted
from purereg.progress import with_progress

BLANKS = " "  # as a separator: any run of spaces and tabs
CHUNK = 1000  # lines cut at a time: their cells stay in the cache, and never all exist at once
_RULE = re.compile(r"[#\s]*|(?=[\W_]*$).*[-=_*~`:]{3}.*")  # or an empty row
_NO_WORD = re.compile(r"\0[^\0a-zA-Z0-9]*\0")
Row = tuple[range, list[str]]  # the lines that it takes up, and its cells


def split_columns(
    lines: list[str], body: range, sep: str, names: list[str]
) -> tuple[list[str], Ints, list[int]]:
    """The columns, the number of each row's line, and the index of each comment."""
    width = len(names)
    named = max((j + 1 for j, name in enumerate(names) if name), default=width)
    chunks, numbers, comments = [], [np.empty(0, np.intp)], []
    done = body.start
    for start in with_progress(body[::CHUNK], "read_csv"):
        chunk = range(done, min(start + CHUNK, body.stop))
        if columns := _split_plain(lines[chunk.start : chunk.stop], sep, width):
            numbers.append(np.arange(chunk.start, done := chunk.stop) + 1)
        elif chunk:
            rows, rest, done = {}, range(done, body.stop), body.stop
            for own, cells in records(lines, rest, sep):
                fits = len(cells) == width or (len(cells) >= named and not any(cells[named:]))
                if cells[0].startswith("#") and (is_comment(cells, sep) or not fits):
                    comments.append(own.start)
                elif fits:
                    rows[own.start + 1] = cells[:width] + [""] * (width - len(cells))
                else:
                    raise PureregError(
                        f"line {own.start + 1} has {counted(len(cells), 'cell')} but the table has "
                        f"{named}: {cells!s:.80}; give each row one cell a column, and quote a "
                        "cell that holds the separator (or see sep= and skip= in read_csv)"
                    )
                if own.stop >= chunk.stop:  # the last row may reach into the next chunk
                    done = own.stop
                    break
            columns = list(map("\0".join, zip(*rows.values(), strict=True)))
            numbers.append(np.fromiter(rows, np.intp))
        chunks += [columns] if columns else []
    columns = list(map("\0".join, zip(*chunks, strict=True))) or [""] * width
    return columns, np.concatenate(numbers), comments


def records(lines: list[str], span: range, sep: str) -> Iterator[Row]:
    """The rows in these lines, as the csv module reads them, but for empty ones and rules."""

    def reader(span: range, strict: bool) -> Any:
        texts = (lines[i] + "\n" for i in span)
        if sep == BLANKS:
            texts = (lines[i].replace("\t", " ").strip(" ") + "\n" for i in span)
        return csv.reader(texts, delimiter=sep, skipinitialspace=True, strict=strict)

    rows, own = reader(span, False), span[:0]
    try:
        for cells in rows:
            taken = range(own.stop, span.start + rows.line_num)
            if len(taken) > 1 or (cells and cells[-1].endswith("\n")):
                next(reader(taken, True))  # a quote that never closes must not swallow rows
            own = taken
            if not _RULE.fullmatch(" ".join(cells)):
                yield own, list(map(str.strip, cells))
    except csv.Error as error:
        raise PureregError(f"check the quotes from line {own.stop + 1} on: {error}") from None


def is_comment(cells: list[str], sep: str) -> bool:
    """Whether a row starts with a # that is no part of a cell, as it is in #N/A."""
    return cells[0].startswith("# ") or (sep == BLANKS and cells[0] in ("#", "##"))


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

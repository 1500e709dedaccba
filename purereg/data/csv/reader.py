"""How does a CSV file, as people really save or type it, become a Table?

`layout` finds the table in the file, `rows` cuts it into columns, `cells` reads each one, and
`tidy` looks the result over. Whatever could be read in two ways is an error that names the line
and the option that settles it.

>>> import io
>>> read_csv(io.StringIO("dose;yield\\n1;2,5\\n2;NA\\n"))
  dose yield
1    1   2.5
2    2    NA
"""

import os
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import nullcontext, suppress
from typing import IO, Any

import numpy as np

from purereg.arrays import Ints
from purereg.data.csv.cells import MISSING, Style, read_column
from purereg.data.csv.layout import find_layout
from purereg.data.csv.rows import BLANKS, records, split_columns
from purereg.data.csv.tidy import tidied
from purereg.data.dates import ORDERS
from purereg.data.numerals import OTHER_MARK, proves
from purereg.data.spelling import composed, no_column, one_line
from purereg.data.table import Table
from purereg.errors import PureregError, check_choice, check_count, quiet, warn
from purereg.printing import counted
from purereg.progress import with_progress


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
    header: bool = True,
) -> Table:
    """Read a CSV file, given by its path or already open, into a Table.

    Columns become numbers, logicals, dates or text. Lines above the header become the table's
    `title`; notes and totals below it are left out with a warning. A column with a stray or
    ambiguous cell stays text, and is an error if a model uses it.

    encoding: the file's, if it is not UTF-8; "cp1252" is usual on Windows.
    labels: the column that names the rows. By default, a first column that has no name.
    missing: the spellings of a missing value, besides an empty cell.
    header: False if no line names the columns, which are then V1, V2, ...

    The rest are found from the file, and an error asks for one if the file leaves doubt:
    sep: the character between cells; " " is any run of spaces and tabs.
    decimal: "." or ",". The other one may separate thousands.
    dates: the order in 01/02/03, as "dmy", "mdy" or "ymd".
    skip: the number of lines above the header.
    """
    _check_options(sep, decimal, dates, skip, header)
    if missing is None:
        raise PureregError("missing must list spellings; give () for none but the empty cell")
    is_one = isinstance(missing, str) or not isinstance(missing, Iterable)
    spellings = tuple(map(str, [missing] if is_one else missing))
    names, texts, lines, title, sep = _cut(_read_text(path, encoding), sep, skip, header)
    style = Style(*((decimal, True) if decimal else _find_decimal(texts, sep)), dates, spellings)
    cells = _name_columns(names, texts, header)
    if labels is None and header and not names[0] and texts[0].replace("\0", "").strip():
        labels = next(iter(cells))
    if labels is not None and (not isinstance(labels, str) or composed(labels) not in cells):
        raise PureregError(f"labels: {no_column(labels, cells)}")
    own = labels and [*map(str.strip, cells.pop(composed(labels)).split("\0"))][: len(lines)]
    steps = with_progress(list(cells.items()), "read_csv, columns")
    columns = {name: read_column(text, lines, style) for name, text in steps}
    return tidied(Table(columns, labels=own, title=title or None), lines)


def _cut(
    text: str, sep: str | None, skip: int | None, header: bool
) -> tuple[list[str], list[str], Ints, str, str]:
    """The names, the columns as text, the line of each row, the title and the separator."""
    lines = text.split("\n")
    if declared := re.fullmatch(r'(?i)"?sep=(.)"?\W*', lines[0]):  # a hint that Excel understands
        sep, lines[0] = sep or declared[1], ""
    layout = find_layout(lines, sep, skip, header)
    if not layout.width:
        raise PureregError(f"no table starts at line {skip + 1}" if skip else "the file is empty")
    if not layout.names:
        raise PureregError(
            f"line {layout.top + 1} has {counted(layout.width, 'cell')} of data, and no header "
            f"names them; add one, or pass read_csv header=False, or skip={layout.top} if it is one"
        )
    body = layout.body()
    try:
        texts, numbers, notes = split_columns(lines, body, layout.sep, layout.names)
    except PureregError:
        with suppress(PureregError):  # tabs may give way to spaces further down than the sample
            if layout.sep == "\t" and not sep:
                return _cut(text, BLANKS, skip, header)
        raise
    notes += [own.start for own, _ in records(lines, range(body.stop, len(lines)), layout.sep)]
    if notes:
        first = f"line {notes[0] + 1}: {lines[notes[0]]!r:.60}"
        warn(f"left out {counted(len(notes), 'line')} of notes, from {first}")
    title = (line.strip(layout.sep + ' \t"') for line in lines[: layout.top])
    return layout.names, texts, numbers, "\n".join(filter(None, title)), layout.sep


def _check_options(sep: Any, decimal: Any, dates: Any, skip: Any, header: Any) -> None:
    if not isinstance(header, bool | np.bool_):
        raise PureregError(f"header must be True or False, not {header!r}; see also skip=")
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
    if not isinstance(path, str | os.PathLike) and not hasattr(path, "read"):
        raise PureregError(f"read_csv needs a path or an open file, not {type(path).__name__}")
    advice = "give its encoding with encoding= (--encoding), such as 'cp1252' or 'utf-16'"
    try:
        is_open = hasattr(path, "read")
        with nullcontext(path) if is_open else open(os.path.expanduser(path), "rb", 0) as file:
            text = file.read()
        # Text makes the round trip, since standard input lets undecodable bytes through.
        text = text.encode().decode() if isinstance(text, str) else str(text, encoding)
    except UnicodeError:
        used = (getattr(path, "encoding", None) or encoding).removesuffix("-sig")
        raise PureregError(f"the file is not {used} text; save it as CSV, or {advice}") from None
    except LookupError:
        raise PureregError(f"there is no encoding {encoding!r}; {advice}") from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise PureregError(f"cannot read {one_line(str(path))}: {reason}") from None
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise PureregError(f"line {line} has a NUL character; remove it, or {advice}")
    return composed(text.removeprefix("\ufeff"))


def _find_decimal(texts: list[str], sep: str) -> tuple[str, bool]:
    """The file's decimal mark, and whether its numbers prove it or its separator suggests it."""
    if sep != ";" and not any("," in text for text in texts):
        return ".", True
    proven = [mark for mark in ".," if any(proves(text, mark) for text in texts)]
    if not proven:
        return "," if sep == ";" else ".", False
    if sep == ",":  # here a quoted "1,2" is as likely to be a list
        return (".", True) if "." in proven else ("", False)
    if len(proven) == 2:
        return "", False
    return proven[0], proven == [","] or sep != ";"  # with semicolons, "1.2" may be only a code


def _name_columns(names: list[str], texts: list[str], header: bool) -> dict[str, str]:
    """The columns under names that differ. None keeps a name that two had: it might be either."""
    cells, counts, seen = {}, Counter(names), Counter[str]()
    for j, (name, text) in enumerate(zip(names, texts, strict=True)):
        if name or not header or text.replace("\0", "").strip():
            if not name or counts[name] > 1:
                seen[name] += 1
                name = f"{name}.{seen[name]}" if name else f"V{j + 1}"
                while name in counts:
                    name += "_"
            cells[name] = text
    return cells

"""How does a Table go into a file or a paper?

CSV keeps every digit, for another program to read. Markdown rounds as printing does, for people.
In both, a name or a cell that is text stays text: it never becomes a formula, a link or HTML.

>>> print(as_csv({"term": np.array(["=x", "b"]), "p": np.array([0.25, np.nan])}), end="")
term,p
'=x,0.25
b,NA
"""

import csv
import io
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from purereg.data.display import SPECIAL, format_cells
from purereg.data.factors import spell
from purereg.data.numerals import is_number
from purereg.data.spelling import one_line
from purereg.printing import pad

# What Markdown would act on. An underscore inside a word, as in p_value, is safe.
_MARKUP = r"[\\`*\[\]<>|&~$^]|(?<![^\W_])_|_(?![^\W_])"


def as_csv(vectors: Mapping[str, NDArray[Any]]) -> str:
    """Columns as the text of a CSV file."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_inert, vectors))
    writer.writerows(zip(*map(_csv_cells, vectors.values()), strict=True))
    return text.getvalue()


def _csv_cells(values: NDArray[Any]) -> list[Any]:
    if values.dtype.kind == "f":
        cells = values.tolist()  # the writer gives each the digits that read back exactly
        for row in np.flatnonzero(~np.isfinite(values)):
            cells[row] = SPECIAL[str(cells[row])]
        return cells
    return list(map(_inert, spell(values))) if values.dtype.kind in "OUT" else spell(values)


def _inert(text: str) -> str:
    """Text that a spreadsheet will not run: an apostrophe goes before =, +, - or @."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")  # the writer quotes only this line end
    would_run = text.lstrip().startswith(("=", "+", "-", "@")) and not is_number(text)
    return "'" + text if would_run else text


def as_markdown(vectors: Mapping[str, NDArray[Any]], title: str | None) -> str:
    """Columns as a table of pipes, with text to the left and numbers to the right."""
    columns = []
    for name, values in vectors.items():
        is_text = values.dtype.kind not in "iuf"
        cells = list(map(_escaped, spell(values))) if is_text else format_cells(name, values)
        heading, rule, *cells = pad([_escaped(name), "---", *cells], "<" if is_text else ">")
        dashes = "-" * (len(rule) - 1)
        columns.append([heading, f":{dashes}" if is_text else f"{dashes}:", *cells])
    lines = [f"| {' | '.join(row)} |" for row in zip(*columns, strict=True)]
    caption = (
        [re.sub(r"^[#+-]", r"\\\g<0>", _escaped(" ".join(title.split()))), ""] if title else []
    )
    return "\n".join([*caption, *lines])


def _escaped(text: str) -> str:
    return re.sub(_MARKUP, r"\\\g<0>", one_line(text))

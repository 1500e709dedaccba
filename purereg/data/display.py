"""How does a Table look, at the prompt and in a notebook?

Like an R data frame: a column's numbers share their decimals, as few as show each to its
significant digits, and columns that do not fit the screen continue below.

>>> numbers(np.array([1.5, 20.25, np.nan]))
['1.50', '20.25', 'NA']
"""

import html
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from purereg.data.factors import is_missing, spell
from purereg.data.labels import RowLabels
from purereg.data.spelling import one_line, significant_digits
from purereg.printing import WIDTH, counted, p_value, pad

DIGITS = 5
MOST_ROWS, MOST_COLUMNS, MOST_CHARACTERS = 60, 30, 40
SPECIAL = {"nan": "NA", "inf": "Inf", "-inf": "-Inf"}
ENDS = 5  # rows shown from each end of a table that is too long


def as_text(columns: Mapping[str, Any], labels: RowLabels, n_rows: int, title: str | None) -> str:
    """The table in blocks no wider than the screen."""
    stub, cells, note = _shown(columns, labels, n_rows)
    stub = pad(stub, "<")
    blocks: list[list[str]] = []
    for column in (pad(column, ">") for column in cells):
        if not blocks or len(blocks[-1][0]) + 1 + len(column[0]) > WIDTH:
            blocks.append(stub)
        blocks[-1] = [f"{left} {cell}" for left, cell in zip(blocks[-1], column, strict=True)]
    lines = [line.rstrip() for block in blocks for line in block]
    return "\n".join(filter(None, [title, *lines, note]))


def as_html(columns: Mapping[str, Any], labels: RowLabels, n_rows: int, title: str | None) -> str:
    """The table as HTML, in which names, labels and cells stay text."""
    stub, cells, note = _shown(columns, labels, n_rows)

    def tag(name: str, text: str) -> str:
        return f"<{name}>{html.escape(text)}</{name}>"

    rows = [
        "<tr>" + "".join(tag("td" if i and j else "th", c) for j, c in enumerate(row)) + "</tr>"
        for i, row in enumerate(zip(stub, *cells, strict=True))
    ]
    caption = tag("caption", title) if title else ""
    table = f"<table>{caption}<thead>{rows[0]}</thead><tbody>{''.join(rows[1:])}</tbody></table>"
    return table + (tag("p", note) if note else "")


def _shown(
    columns: Mapping[str, Any], labels: RowLabels, n_rows: int
) -> tuple[list[str], list[list[str]], str]:
    """The labels and the columns to show, each under its heading, and a note if not all are."""
    is_long = n_rows > MOST_ROWS
    rows = np.r_[:ENDS, n_rows - ENDS : n_rows] if is_long else np.arange(n_rows)
    vectors = as_vectors(
        {n: c[rows] if isinstance(c, np.ndarray) else c.take(rows) for n, c in columns.items()}
    )
    stub = ["", *map(one_line, labels.take(rows).tolist())]
    cells = [[one_line(n), *format_cells(n, v)] for n, v in list(vectors.items())[:MOST_COLUMNS]]
    if is_long:
        for column in (stub, *cells):
            column.insert(1 + ENDS, "...")
    size = f"[{counted(n_rows, 'row')}, {counted(len(vectors), 'column')}"
    if len(vectors) > MOST_COLUMNS:
        return stub, cells, f"{size}; the first {MOST_COLUMNS} columns are shown]"
    return stub, cells, f"{size}]" if is_long or not n_rows else ""


def as_vectors(columns: Mapping[str, Any]) -> dict[str, NDArray[Any]]:
    """The columns as arrays, with a matrix X cut into X.1, X.2, ..."""
    vectors = {}
    for name, column in columns.items():
        values = np.asarray(column)
        if values.ndim == 1:
            vectors[name] = values
        else:
            matrix = values.reshape(len(values), np.prod(values.shape[1:]))
            vectors |= {f"{name}.{j + 1}": vector for j, vector in enumerate(matrix.T)}
    return vectors


def format_cells(name: str, values: NDArray[Any]) -> list[str]:
    """A column's cells as they are printed."""
    if values.dtype.kind == "f":
        # In one format for the column, a single 1e-20 would turn 0.25 into 2.5000e-01.
        if name.startswith("p_") and not ((values < 0) | (values > 1)).any():
            return ["NA" if p != p else p_value(p, 4) for p in values.tolist()]
        return numbers(values)
    cells = values.tolist()
    blank = "<NA>" if any(isinstance(cell, str) for cell in cells) else "NA"
    texts = [blank if is_missing(c) else t for c, t in zip(cells, spell(values), strict=True)]
    shorten = MOST_CHARACTERS - 3
    return [one_line(t if len(t) <= MOST_CHARACTERS else t[:shorten] + "...") for t in texts]


def numbers(values: NDArray[Any]) -> list[str]:
    """Numbers with common decimals, unless their sizes differ so much that each needs its own."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)], dtype=float)
    decimals, whole = 0, significant_digits(sizes.max(initial=1), DIGITS)[1] + 1
    for size in np.sort(sizes).tolist():
        digits, power = significant_digits(size, DIGITS)
        decimals = max(decimals, digits - 1 - power)
        if decimals >= DIGITS - 1 - power:  # no larger number can need more
            break
    layout = f"{{:.{decimals}f}}" if whole + decimals <= DIGITS + 6 else f"{{:.{DIGITS}g}}"
    texts = map(layout.format, (values + 0.0).tolist())  # adding zero turns -0 into 0
    return [SPECIAL.get(text, text) for text in texts]

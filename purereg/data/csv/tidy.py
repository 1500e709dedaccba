"""Does a table that was made for people hold something that would quietly spoil a fit?

A row of totals is a gross outlier, and "Forest" beside "forest" splits one group in two.

>>> _summaries(Table({"site": list("abcd"), "n": [3, 4, 2, 9], "mass": [1.5, 2, 3, 6.5]}))
[3]
"""

import re
import unicodedata

import numpy as np

from purereg.arrays import Bools, Floats, Ints
from purereg.data.spelling import ticked
from purereg.data.table import Table
from purereg.errors import warn

_SUMMARY = re.compile(r"(?i)(?:(?:grand )?totals?|sum|all|overall|mean|average):?")
ROUNDING = 0.005  # how far, relatively, a printed total may be from the sum of its printed parts
MOST_GROUPS = 100  # a column with more distinct texts is taken for names or free text


def tidied(table: Table, lines: Ints) -> Table:
    """The table without its rows of totals or means. `lines` are where the rows were."""
    if rows := _summaries(table):
        warn(f"left out the totals or means in line {', '.join(map(str, lines[rows]))}")
        table, lines = table[np.delete(np.arange(len(table)), rows)], np.delete(lines, rows)
    _doubt_spellings(table, lines)
    return table


def _summaries(table: Table) -> list[int]:
    """A first or last row that sums the others, and last rows that are the sum or mean they say."""
    columns = [table[name] for name in table]
    X: Floats = np.array([column for column in columns if column.dtype.kind in "if"], np.float64)
    texts = [c for c in (*columns, table._labels.values) if getattr(c, "dtype", None) == "O"]
    if (n := len(table)) < 3 or not X.size:
        return []
    while n > 2 and any(_SUMMARY.fullmatch(str(text[n - 1])) for text in texts):
        n -= 1
    sums = X[:, :n].sum(axis=1, where=np.isfinite(X[:, :n]))
    near = {row: np.abs(sums / X[:, row] - 2) <= ROUNDING for row in (0, n - 1)}
    found = [row for row in near if near[row].any() and _is_total(X[:, :n], row, near[row])]
    for value in X.T[n:]:
        parts = np.delete(X[:, :n], found, axis=1)
        total = np.nansum(parts, axis=1)
        agree = np.isclose(value, [total, total / np.isfinite(parts).sum(axis=1)], ROUNDING, 0)
        if 2 * agree.any(axis=0).sum() <= np.isfinite(value).sum():
            return found
    return [*found, *range(n, len(table))]


def _is_total(X: Floats, row: int, near: Bools) -> bool:
    """Whether it is beyond chance that a row is, in the `near` columns, the sum of the others."""
    value, parts = X[near, row], np.nan_to_num(np.delete(X[near], row, axis=1))
    terms, share = np.count_nonzero(parts, axis=1), np.abs(parts).max(axis=1) / np.abs(value)
    # In a series that doubles, such as dilutions, each term is about the sum of those before it.
    telling = (terms >= 3) & (share < 1) & (np.abs(share - 0.5) > 1e-9)
    exact = telling & np.isclose(parts.sum(axis=1), value, 1e-12, 0)
    is_wide = 3 * telling.sum() > np.isfinite(X[:, row]).sum()
    return bool(is_wide and terms[telling].sum() >= 5 and (exact.any() or telling.sum() > 1))


def _doubt_spellings(table: Table, lines: Ints) -> None:
    """Warn of groups whose names differ only in letter case, width, spacing or a full stop."""
    for name in table.columns:
        cells = table[name]
        if cells.dtype != object or len(set(cells[:1000])) > MOST_GROUPS:
            continue
        seen: dict[str, str] = {}
        for cell in dict.fromkeys(cells.tolist()):
            if isinstance(cell, str) and len(cell) > 1:  # a and A are often meant to differ
                key = " ".join(unicodedata.normalize("NFKC", cell).casefold().rstrip(".").split())
                if seen.setdefault(key, cell) != cell:
                    row = cells.tolist().index(cell)
                    warn(
                        f"column {ticked(name)} has both {seen[key]!r} and {cell!r} "
                        f"(line {lines[row]}), which are two groups; respell one if "
                        "they are the same"
                    )
                    break

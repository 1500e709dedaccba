"""Does a table that was made for people hold something that would quietly spoil a fit?

A row of totals is a gross outlier, and "Forest" beside "forest" splits one group in two.

>>> _summaries(Table({"site": list("abcd"), "n": [3, 4, 2, 9], "mass": [1.5, 2, 3, 6.5]}))
[3]
"""

import re
import unicodedata
from itertools import compress

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.data.spelling import ticked
from purereg.data.table import Table
from purereg.errors import warn

_SUMMARY = re.compile(r"(?i)(?:(?:grand )?totals?|sum|all|overall|mean|average)(?::| \(.*)?")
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
    """The rows that sum up the rest, among the first, the last, and last ones that say they do."""
    columns, n = [np.asarray(column) for column in table._columns.values()], len(table)
    X: Floats = np.array([column for column in columns if column.dtype.kind in "if"], np.float64)
    if n < 3 or not X.size:
        return []
    texts = [c for c in (*columns, table._labels.values) if getattr(c, "dtype", None) == "O"]

    def is_named(row: int) -> bool:  # a name that recurs, as "Average" may, is a group's
        return any(_SUMMARY.fullmatch(str(c[row])) and np.sum(c == c[row]) == 1 for c in texts)

    while n > 2 and is_named(n - 1):
        n -= 1
    # A total is half of the sum that includes it. Few rows pass this quick test.
    parts = X[:, :n]
    halves = abs(parts.sum(axis=1, where=parts == parts) / parts.T[:: n - 1] - 2) <= ROUNDING
    ends = compress((0, n - 1), halves.any(axis=1))
    found = [i for i in ends if _sums_up(X[:, i], np.delete(parts, i, axis=1), is_named(i))]
    below = range(n, len(table))
    return found + [i for i in below if _sums_up(X[:, i], np.delete(parts, found, axis=1), True)]


def _sums_up(row: Floats, parts: Floats, is_named: bool) -> bool:
    """Whether a row is the sum or the mean that its name says, or a sum beyond chance."""
    total, known = np.nansum(parts, axis=1), np.isfinite(row).sum()
    exact, near = (np.isclose(row, total, rtol, 0) for rtol in (1e-12, ROUNDING))
    if is_named:
        is_mean = np.isclose(row, total / np.isfinite(parts).sum(axis=1), ROUNDING, 0)
        return bool(2 * (near | is_mean).sum() > known or 2 * exact[row != 0].sum() >= known > 0)
    # A sum is the more striking, the more times it is a typical part: n, for n parts of one sign.
    sizes = np.sort(np.abs(np.nan_to_num(parts) / row[:, None]))
    terms = np.count_nonzero(sizes, axis=1)
    times = np.fmax(terms / sizes.sum(axis=1), 1.6)
    # In a series that doubles, such as dilutions, each term is about the sum of those before it.
    sums = near & (row != 0) & (terms >= 3) & ~np.isclose(sizes[:, -2:], [1 / 4, 1 / 2]).all(axis=1)
    is_wide = 3 * sums.sum() > known and ((sums & exact).any() or sums.sum() > 1)
    # Tuned on small tables of random counts: five parts, or ten if most columns do not add up.
    return bool(is_wide and times[sums].sum() > (4.5 if 2 * sums.sum() > known else 9.5))


def _doubt_spellings(table: Table, lines: Ints) -> None:
    """Warn of groups whose names differ only in letter case, width, spacing or a full stop."""
    for name, cells in table._columns.items():
        if (
            not isinstance(cells, np.ndarray)
            or cells.dtype != object
            or len(set(cells[:1000])) > MOST_GROUPS
        ):
            continue
        seen, texts = dict[str, str](), cells.tolist()
        for cell in dict.fromkeys(texts):
            if isinstance(cell, str) and len(cell) > 1:  # a and A are often meant to differ
                key = " ".join(unicodedata.normalize("NFKC", cell).casefold().rstrip(".").split())
                if seen.setdefault(key, cell) != cell:
                    both = f"{seen[key]!r} and {cell!r} (line {lines[texts.index(cell)]})"
                    fix = "which are two groups; respell one if they are the same"
                    warn(f"column {ticked(name)} has both {both}, {fix}")
                    break

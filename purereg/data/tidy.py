"""Does a table that was typed by hand hold something that would quietly spoil a fit?

A row of totals is a gross outlier, and "Forest" beside "forest" splits one group in two.

>>> table = Table({"site": ["a", "b", "Total"], "count": [3, 4, 7]})
>>> count_summaries(table)
1
"""

import re
import unicodedata
from typing import Any

import numpy as np
from numpy.typing import NDArray

from purereg.arrays import Ints
from purereg.data.spelling import ticked
from purereg.data.table import Table
from purereg.errors import warn

_SUMMARY = r"(?i)(?:(?:grand )?totals?|sum|mean|average):?"
MOST_GROUPS = 100  # a column with more distinct texts is taken for names or free text


def count_summaries(table: Table) -> int:
    """How many of the last rows are called a total or a mean, and really are one."""
    columns = [table[name] for name in table.columns]
    texts = [column for column in columns if column.dtype == object]
    count = 0
    while count < len(table) - 2:
        row = len(table) - 1 - count
        cells = [table._labels.take(np.array([row]))[0], *(column[row] for column in texts)]
        if not any(isinstance(cell, str) and re.fullmatch(_SUMMARY, cell) for cell in cells):
            break
        count += 1
    numeric = [column for column in columns if column.dtype.kind in "if"]
    for row in range(-count, 0):
        checks = [
            _sums_up(column[:-count], column[row])
            for column in numeric
            if column[row] == column[row]
        ]
        if 2 * sum(checks) <= len(checks):
            return 0
    return count


def _sums_up(above: NDArray[Any], value: float) -> bool:
    known = above[~np.isnan(above)].astype(float)
    total = known.sum()
    return bool(np.isclose(value, [total, total / max(len(known), 1)], rtol=0.005, atol=0).any())


def doubt_spellings(table: Table, lines: Ints) -> None:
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

"""Where in a file is the table, and what separates its cells?

People put a title above a table and notes below it. The table is the long run of lines
with equally many cells, and its header is the first line that names its columns.

>>> lines = ["Trial 3, spring", "", "dose;yield", "1;2,5", "2;3,5", "Source: the farm"]
>>> find_separator(lines), find_header(lines, ";"), find_notes(lines, ";", 2)
(';', 2, 5)
"""

import csv
import re
from collections import Counter
from itertools import groupby, islice, pairwise

from purereg.data.numerals import is_number

SAMPLE = 200  # lines looked at to find the separator and the header
# A comment, a Markdown fence, a footnote, or the likes of "Source: ..."
_REMARK = r"#(?!N/A)|```|\*|[^\W\d][\w ]*:(?: |$)"


def split(line: str, sep: str) -> list[str]:
    """The cells of one line, without the empty ones at its end."""
    cells = [cell.strip() for cell in _row(line, sep)]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _row(line: str, sep: str) -> list[str]:
    return next(csv.reader([line], delimiter=sep, skipinitialspace=True))


def find_separator(lines: list[str]) -> str:
    """The separator that gives the longest run of rows of one width.

    A comma loses a tie, since it may be a decimal mark. Spaces are the last resort.
    """
    sample = [line for line in lines[:SAMPLE] if line.strip()]
    text = "".join(sample)
    present = [sep for sep in "\t;|," if sep in text]
    if len(present) == 1 and present[0] in sample[-1]:
        return present[0]

    def longest_run(sep: str) -> int:
        widths = map(len, csv.reader(sample, delimiter=sep, skipinitialspace=True))
        return max((len(list(run)) for width, run in groupby(widths) if width > 1), default=0)

    best = max(present, key=longest_run, default=",")
    spaced = sample and longest_run(best) < 2 and any(map(is_number, split(sample[-1], " ")))
    return " " if spaced and longest_run(" ") >= max(2, 0.8 * (len(sample) - 1)) else best


def find_header(lines: list[str], sep: str) -> int | None:
    """The index of the header's line, past any title; None if there is nothing but blanks."""
    filled = ((i, cells) for i, line in enumerate(lines) if (cells := split(line, sep)))
    rows = dict(islice(filled, SAMPLE))
    if not rows:
        return None
    last = list(rows.values())[-10:]
    counts = Counter(j for cells in last for j, cell in enumerate(cells) if cell)
    used = {j for j, count in counts.items() if 2 * count >= len(last)}

    def is_partial(cells: list[str]) -> bool:
        named = {0, *(j for j, cell in enumerate(cells) if cell)}  # R leaves the first unnamed
        return not used <= named or re.match(_REMARK, cells[0]) is not None

    order = list(rows)
    for i, following in pairwise(order):
        cells, below = rows[i], rows[following]
        is_lone = len(cells) == 1 and len(used) > 1
        above_data = any(map(is_number, below)) and not re.match(_REMARK, below[0])
        if not is_lone and (above_data or not is_partial(cells)):
            return i
    return order[-1] if len(order) == 1 or len(used) > 1 else order[0]


def find_notes(lines: list[str], sep: str, width: int) -> int:
    """The index of the first line of the notes and blanks that end the file."""
    end = len(lines)
    while end and lines[end - 1].count('"') % 2 == 0:  # an odd quote ends a cell of many lines
        cells = split(lines[end - 1], sep)
        if cells:
            # One word alone may be a row cut short, unless a blank line sets it apart.
            is_prose = " " in cells[0] or (end > 1 and not split(lines[end - 2], sep))
            is_lone = len(cells) == 1 and is_prose and re.match(r"[^\d]", cells[0])
            is_remark = re.match(_REMARK, cells[0]) and not (
                len(_row(lines[end - 1], sep)) == width and any(map(is_number, cells))
            )
            if width == 1 or is_number(cells[0]) or not (is_lone or is_remark):
                break
        end -= 1
    return end

"""Where in a file is the table, and what separates its cells?

The top of the file is read under each separator that it holds, and the reading that gives the
most regular table wins. A row counts 1 if it has the usual number of cells, and 2 if none of
them looks as if it still had to be split. The header is the line above the numbers that names
their columns. What is above that is a title, and prose after the last row is notes.

>>> lines = ["Trial 3, spring", "", "dose;yield", "1;2,5", "2;3,5", "Source: the farm"]
>>> layout = find_layout(lines, None, None, True)
>>> layout.sep, layout.names, layout.body(lines)
(';', ['dose', 'yield'], range(3, 5))
"""

import re
from collections import Counter
from contextlib import suppress

from purereg.data.csv.rows import BLANKS, is_comment, records
from purereg.data.numerals import is_number
from purereg.errors import PureregError

SEPARATORS = "\t;|," + BLANKS
SAMPLES = {4: 8, 100: 50, 2000: 0}  # so many lines are enough, if they are at least so regular
_UNSPLIT = re.compile(r"[;|\t]|  |,(?:(?!\d)|(?<!\d,))|\0[-\d.]+ [-\d.]+[ \0]")
_REMARK = re.compile(r"[*#](?!N/A)|[^\W\d][\w ]*:(?: |$)")  # a footnote, or "Source: ..."
_YEAR = re.compile(r"(?:1[89]|20)\d\d")
_GAPS = ("", "NA", "NaN", "nan", "N/A", "#N/A")

Row = tuple[range, list[str]]  # the lines that it takes up, and its cells


def find_layout(lines: list[str], sep: str | None, skip: int | None, header: bool) -> "Layout":
    """The most regular reading of the lines. What the user has said is not in question."""
    for size, enough in SAMPLES.items():
        span, readings = range(len(lines))[skip:][:size], []
        text = "".join(lines[span.start : span.stop]).replace("\t", "\t ")
        for mark in sep or [mark for mark in SEPARATORS if mark in text or mark == ","]:
            readings.append(Layout(lines, span, mark, skip is not None, header))
            if readings[-1].regularity >= 2 * size:  # none can do better
                break
        best = max(readings, key=lambda reading: reading.regularity)
        if len(span) < size or (best.regularity >= enough and best.numeric and best.names):
            break
    for other in readings:  # blanks lose a tie, since they are common inside cells
        if other.regularity == best.regularity > 0 and other.sep not in (best.sep, BLANKS):
            raise PureregError(
                f"the file is as regular a table with {best.sep!r} between its cells as with "
                f"{other.sep!r}; pass read_csv sep= to say which"
            )
    return best


class Layout:
    """A sample of a file, read under one separator.

    width       the usual number of cells in a row
    numeric     the columns that are mostly numbers; `used`, those that are mostly filled
    top, start  the indices of the lines where the table starts, and where its rows do
    names       the header's; none if no line will do as one
    """

    def __init__(self, lines: list[str], span: range, sep: str, at_top: bool, header: bool) -> None:
        self.sep, sample = sep, list[Row]()
        with suppress(PureregError):  # if the quotes at fault are the table's, they are met again
            sample.extend(records(lines, span, sep))
        rows = [row for row in sample if not is_comment(row[1], sep)]
        numbered = [cells for _, cells in rows if any(map(is_number, cells))]
        widths = Counter(map(len, [cells for _, cells in rows] + 5 * numbered))  # prose counts less
        self.width = max(widths, key=widths.__getitem__, default=0)
        self.typical = [c for c in numbered or (c for _, c in rows) if len(c) == self.width][-10:]
        columns = list(enumerate(zip(*self.typical, strict=True)))
        self.used = [j for j, cells in columns if 2 * cells.count("") <= len(cells)]
        self.numeric = [j for j, cells in columns if 2 * sum(map(is_number, cells)) >= len(cells)]

        top, self.names = self._find_top(lines, sample, rows, header) if rows else (span[:0], [])
        if at_top and sample and header:
            top, self.names = sample[0][0], self._names(lines, sample[0])
        self.top = span.start if at_top else top.start
        self.start = top.stop if header and self.names else self.top
        table = [cells for own, cells in rows if own.start >= self.top and self._fits(cells)]
        self.regularity: float = len(numbered) + (sep == ",") if self.numeric else 0
        if self.width > 1 and (self.numeric or sep != BLANKS):
            unsplit = [_UNSPLIT.search("\0".join(["", *cells, ""])) for cells in table]
            self.regularity = len(table) + unsplit.count(None) + 0.5 * bool(self.names)

    def _find_top(self, lines: list[str], sample: list[Row], rows: list[Row], header: bool) -> Row:
        """The header, or for want of one, the lines of the first row."""
        # The rows are surely under way at three in succession: fewer may be figures in a title.
        data = [i for i, (_, cells) in enumerate(rows) if self._is_row(cells) and self._fits(cells)]
        runs = (i for i, k in zip(data, data[2:], strict=False) if k == i + 2)
        first = last = next(runs, data[-1] if data else len(rows) - 1)
        while first and (self._fits(cells := rows[first - 1][1]) or is_number(cells[0])):
            first -= 1
        if not header:
            own = next((own for own, c in rows[first:] if any(c[1:])), rows[first][0])
            return own, [""] * self.width
        choices = [
            row
            for i, row in enumerate(rows[first : last + 1], first)
            if not self._is_title(lines, row, rows[i + 1 : i + 2])
        ]
        choices += sample[: sample.index(rows[first])][-1:] + rows[:first][::-1]
        for row in choices:
            if self._are_names(names := self._names(lines, row)):
                return row[0], names
        return rows[data[0] if data else 0][0], []

    def _names(self, lines: list[str], row: Row) -> list[str]:
        """A line as a header, with no # before it, and with a cell above any row names."""
        names = [" ".join(name.split("\n")) for name in row[1]]
        if is_comment(names, self.sep) or self.sep == BLANKS:
            names[0] = names[0].lstrip("#").strip()
            names = names[self.sep == BLANKS and not names[0] and row[1][0] != "" :]
        labels = [cells[0] for cells in self.typical]
        if len(names) + 1 == self.width == max(self.used, default=0) + 1 and len(
            set(labels)
        ) == len(labels):
            # Else a comma inside a cell, or a name left out, would shift the columns unnoticed.
            is_plain = self.sep != "," or any("." in "".join(cells) for cells in self.typical)
            count = [int(label) - i for i, label in enumerate(labels) if label.isdecimal()]
            is_count = len(count) == len(labels) > 1 and len(set(count)) == 1 and count[0] < 1000
            is_quoted = all(
                line.startswith('"') for line in lines[row[0].stop - 1 : row[0].stop + 1]
            )
            if is_quoted or (len(names) > 1 and is_plain and (0 not in self.numeric or is_count)):
                return ["", *names]
        return names

    def _fits(self, cells: list[str]) -> bool:
        """Whether a line has as many cells as a row, but for empty ones at its end."""
        return len(cells) > max(self.used, default=0) and not any(cells[self.width :])

    def _is_row(self, cells: list[str]) -> bool:
        """Whether a line has a number where the rows do, or is mostly numbers."""
        if self._fits(cells):
            return any(is_number(cells[j]) for j in self.numeric)
        return 2 * sum(map(is_number, cells)) >= len(cells) and not _REMARK.match(cells[0])

    def _are_names(self, cells: list[str]) -> bool:
        """Whether a line could be the header: it has words, or years, above the numbers."""
        if not self._fits(cells) or not any(cells[len(self.used) > 1 :]):
            return False
        years = self.typical[-1] if self.typical[-1:] not in ([], [cells]) else [""] * self.width
        numbers = [
            j
            for j, cell in enumerate(cells)
            if is_number(cell) and not (_YEAR.fullmatch(cell) and not _YEAR.fullmatch(years[j]))
        ]
        words = [j for j in self.numeric if j not in numbers and cells[j] not in _GAPS]
        return 2 * len(numbers) < len(cells) and bool(words or not self.numeric)

    def _is_title(self, lines: list[str], row: Row, below: list[Row]) -> bool:
        """Whether a line that has a row's width is prose, and the next has the names instead."""
        for own, cells in below:
            if (
                self.numeric
                and self._fits(cells)
                and all(cells[j][:1].isalpha() for j in self.numeric)
                and self._are_names(cells)
            ):
                spaced = [f"{self.sep} " in lines[span.start] for span in (row[0], own)]
                is_prose = self.sep == BLANKS or spaced == [True, False] or _REMARK.match(row[1][0])
                return bool(
                    is_prose or row[0].stop < own.start or "" in row[1][1 : self.used[-1] + 1]
                )
        return False

    def body(self, lines: list[str]) -> range:
        """The lines of the rows. Notes start after the last sure row, at a gap or at prose."""
        stop = len(lines)
        for i in reversed(range(self.start, len(lines))):
            if lines[i].count('"') % 2:  # it ends a cell of many lines
                break
            for _, cells in records(lines, range(i, i + 1), self.sep):
                is_remark = is_comment(cells, self.sep) or _REMARK.match(cells[0])
                is_full = self._fits(cells) and (any(cells[1:]) or self.width == 1)
                if not is_comment(cells, self.sep) and (
                    self._is_row(cells)
                    or cells[0][:1].isdigit()
                    or (
                        is_full
                        and not is_remark
                        and not (self.numeric and self.width > 1 and self._are_names(cells))
                    )
                ):
                    return range(self.start, stop)
                if is_remark or (
                    not is_full
                    and (0 in self.numeric or (" " in lines[i] and not self._fits(cells)))
                ):
                    stop = i
                break
            else:
                stop = i
        return range(self.start, stop)

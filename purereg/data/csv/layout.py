"""Where in a file is the table, and what separates its cells?

The top of the file is read under each separator that it holds, and the reading that gives the
most regular table wins. A row counts 1 if it has the usual number of cells, and 2 if none of
them looks as if it still had to be split. Within a reading, each line is of one kind:

    r  a row        n  names: words above the numbers    l  a lone word in the first column
    c  a comment    p  prose, with other than a row's number of cells    x  a ragged row

>>> lines = ["Trial 3, spring", "", "dose;yield", "1;2,5", "2;3,5", "Source: the farm"]
>>> layout = find_layout(lines, None, None, True)
>>> layout.sep, layout.names, layout.body()
(';', ['dose', 'yield'], range(3, 5))
"""

import re
from collections import Counter
from contextlib import suppress
from itertools import pairwise

from purereg.data.csv.cells import MISSING
from purereg.data.csv.rows import BLANKS, Row, is_comment, records
from purereg.data.numerals import is_number
from purereg.errors import PureregError

SAMPLES = {4: 8, 100: 50, 2000: 0}  # so many lines are enough, if they are at least so regular
_UNSPLIT = re.compile(r"[;|\t]|  |\d \"|,(?:(?!\d)|(?<!\d,))|\0-?[\d.]+ (?!\d\d\d[ .,\0])[-\d]")
_REMARK = re.compile(r"[*#](?!N/A)|[^\W\d][\w ]*:(?: |$)")  # a footnote, or "Source: ..."
_SENTENCE = re.compile(r"[A-Z]\S*(?: [a-z\d]\S*)+ *$")  # one capital, and single spaces
_YEAR = re.compile(r"(?:1[89]|20)\d\d$")
_NAME = re.compile(rf"(?!\()\D*[^\W\d]|{_YEAR.pattern}")
_GAPS = {"", "nan", *MISSING}


def find_layout(lines: list[str], sep: str | None, skip: int | None, header: bool) -> "Layout":
    """The most regular reading of the lines. What the user has said is not in question."""
    for size, enough in SAMPLES.items():
        span, readings = range(len(lines))[skip:][:size], []
        text = "".join(lines[span.start : span.stop]).replace("\t", "\t ") + ","
        for mark in sep or filter(text.__contains__, "\t;|," + BLANKS):
            readings.append(Layout(lines, span, mark, skip is not None, header))
            if readings[-1].regularity > 2 * size:  # none can do better
                break
        best = max(readings, key=lambda reading: reading.regularity)
        if len(span) < size or (best.regularity >= enough and best.numeric and best.names):
            break
    for other in readings:  # blanks lose a tie, since they are common inside cells
        if other.regularity == best.regularity > 0 and other.sep not in (best.sep, BLANKS):
            both = f"{best.sep!r} between its cells as with {other.sep!r}"
            raise PureregError(f"the file is as regular with {both}; pass read_csv sep= to choose")
    return best


class Layout:
    """A sample of a file, read under one separator.

    Its rows have `width` cells, of which the `used` are mostly filled, and the `numeric` mostly
    numbers. The table starts at the line `top` and its rows at `start`. `names` may be none.
    """

    def __init__(self, lines: list[str], span: range, sep: str, at_top: bool, header: bool) -> None:
        self.lines, self.sep, sample = lines, sep, list[Row]()
        with suppress(PureregError):  # if the quotes at fault are the table's, they are met again
            sample.extend(records(lines, span, sep))
        rows = [cells for _, cells in sample if not is_comment(cells, sep)]
        numbered = [cells for cells in rows if any(map(is_number, cells))]
        widths = Counter(map(len, rows + 5 * numbered))  # prose counts for less
        self.width = max(reversed(widths), key=widths.__getitem__, default=0)  # a title loses a tie
        full = [cells for cells in rows if len(cells) == self.width]
        typical = [cells for cells in numbered if len(cells) == self.width]
        self.typical = (typical if len(typical) > (sep != BLANKS) else full)[-10:]
        columns = list(enumerate(zip(*self.typical, strict=True)))
        self.used = [j for j, cells in columns if 2 * cells.count("") <= len(cells)]
        self.numeric = [j for j, cells in columns if 2 * sum(map(is_number, cells)) >= len(cells)]

        kinds = "".join([self._kind(cells) for _, cells in sample])
        i, self.names = self._find_top(sample, kinds, header)
        if at_top and sample:
            i, self.names = 0, self._names(sample[0]) if header else self.names
        top = sample[i][0] if sample else span
        self.top, self.start = top.start, top.stop if header else top.start
        counts = (k for k in range(i, len(kinds)) if kinds[k] == "r" or (k == i and self.names))
        table = [sample[k][1] for k in counts]
        split = [_UNSPLIT.search("\0".join(["", *cells, ""])) for cells in table].count(None)
        self.regularity = len(table) + split + bool(self.names) / 2 + bool(self.numeric) / 4
        if self.width < 2 or (sep == BLANKS and not self.numeric):  # as any prose would be
            self.regularity = len(numbered) + (sep == ",") if self.numeric else 0

    def _kind(self, cells: list[str]) -> str:
        """The letter for a line's kind. In a table with no numbers, a row might be the names."""
        if is_comment(cells, self.sep):
            return "c"
        if len(cells) <= max(self.used, default=0) or any(cells[self.width :]):
            words = " ".join(cells).split() if self.sep.isspace() else cells
            is_data = sum(map(is_number, words)) >= (len(words) / 2 if self.sep.isspace() else 1)
            return "x" if is_data and not _REMARK.match(cells[0]) else "p"
        if len(self.used) > 1 and not any(cells[1:]) and not is_number(cells[0]):
            return "p" if 0 in self.numeric and cells[0] not in _GAPS else "l"
        above = [cells[j] for j in self.numeric]
        if not all(map(is_number, set(above) - _GAPS)):
            numbers = [cell for cell in cells if is_number(cell) and not _YEAR.match(cell)]
            return "n" if 2 * len(numbers) < len(cells) or _count_up(numbers) else "r"
        if not above or (cells[0] and not _YEAR.match(above[0])):
            return "r"
        # Years are names, as are 0, 1, 2 after an empty corner, unless the rows have the like.
        lines = [above, *([row[j] for j in self.numeric] for row in self.typical if row != cells)]
        years = [all(map(_YEAR.match, line)) for line in lines]
        runs = [_count_up([*filter(None, line)]) for line in lines]
        return "n" if any(like[0] and not any(like[1:]) for like in (years, runs)) else "r"

    def _find_top(self, sample: list[Row], kinds: str, header: bool) -> tuple[int, list[str]]:
        """The header's place in the sample, and its names; for want of one, the first row's."""
        # Three rows in succession, or two under names, are the table. Fewer may be in a title.
        rows = re.search("r(?:c*r){2}|(?<=n)rr|r[^r]*$|n[^rn]*$|.$", kinds)
        sure = rows.start() if rows else 0
        above = len(kinds[:sure].rstrip("rxnlc"))  # the table reaches up to the nearest prose
        first = sure - len(kinds[above:sure].lstrip("lc"))
        if not header or not rows:
            return first, [""] * self.width
        choices = [i for i in range(first, sure + 1) if kinds[i] != "c"]
        choices += [i for i in (first - 1, above - 1, above - 2) if i >= 0]
        for i in sorted(choices, key=lambda i: is_number(sample[i][1][0])):
            names = self._names(sample[i])
            is_title = kinds[i : i + 2] in ("nn", "xn") and self._is_title(sample[i : i + 3])
            is_bare = not self.numeric or (self.numeric == [0] and not names[0])  # R's row numbers
            kind = kinds[i] if names == sample[i][1] else self._kind(names)
            if not is_title and kind == ("r" if is_bare else "n"):
                return i, names
        return first, []

    def _is_title(self, rows: list[Row]) -> bool:
        """Whether the first line only happens to be as wide as a row, and the next has the names.

        Otherwise the next is a row of units, or one with a stray cell.
        """
        (own, cells), (below, names), (after, _) = rows[0], rows[1], rows[-1]
        line = self.lines[own.start]
        spaced = [f"{self.sep} " in text for text in (line, self.lines[below.start])]
        is_prose = _SENTENCE.match(line) if self.sep == BLANKS else spaced == [True, False]
        is_apart = below.start - own.stop > max(after.start - below.stop, 0)
        has_holes = any(name and not cell for cell, name in zip(cells[1:], names[1:], strict=False))
        are_words = all(_NAME.match(names[j]) for j in self.numeric)
        return bool(is_prose or _REMARK.match(cells[0]) or is_apart or has_holes) and are_words

    def _names(self, row: Row) -> list[str]:
        """A line as a header: with no # before it, and with a cell above any row names."""
        own, names = row[0], [name.replace("\n", " ") for name in row[1]]
        if names[0].startswith("#" if self.sep == BLANKS else "# "):
            names = [*filter(None, [names[0].lstrip("# ")]), *names[1:]]
        if len(names) + 1 != self.width or self.width - 1 not in self.used:
            return names
        # R's write.table leaves that cell out. But a comma inside every row would look the same.
        labels = [cells[0] for cells in self.typical]
        are_labels = 0 not in self.numeric or (_count_up(labels) and float(labels[0]) < 1000)
        is_plain = self.sep != "," or "." in "".join(map("".join, self.typical))
        is_quoted = all(line[:1] == '"' for line in self.lines[own.stop - 1 : own.stop + 1])
        is_likely = is_quoted or (are_labels and is_plain and len(names) > 1 < len(labels))
        return ["", *names] if is_likely and len(set(labels)) == len(labels) else names

    def body(self) -> range:
        """The lines of the rows. Notes start after the last sure row, at a gap or at prose."""
        stop = len(self.lines)
        for i in reversed(range(self.start, stop)):
            if self.lines[i].count('"') % 2:  # it ends a cell of many lines
                break
            row = self.lines[i] and next(records(self.lines, range(i, i + 1), self.sep), None)
            kind, cell = (self._kind(row[1]), row[1][0]) if row else ("p", "")
            is_remark = _REMARK.match(cell) and not _REMARK.match(self.typical[0][0])
            is_prose = ":" in cell and (self.sep == BLANKS or f"{self.sep} " in self.lines[i])
            if kind in "pc" or (is_remark and (kind != "r" or is_prose)):
                stop = i
            elif kind in "rx":
                break
        return range(self.start, stop)


def _count_up(cells: list[str]) -> bool:
    """Whether these are two or more whole numbers in succession."""
    are_whole = len(cells) > 1 and all(cell.isdecimal() for cell in cells)
    return are_whole and all(float(b) - float(a) == 1 for a, b in pairwise(cells))

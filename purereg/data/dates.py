"""Which cells are dates, and is 01/02/2024 in January or February?

A column settles it if only one order of day, month and year fits all of its cells.
Otherwise we ask, because either guess gives plausible numbers.

A million dates have few shapes: with every digit written as 0, they are all 00/00/0000
or the like. So each shape is matched once, and numpy reads the digits of all its cells.

>>> read_dates(["01/02/2024", "13/02/2024"], None).astype(str).tolist()
['2024-02-01', '2024-02-13']
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from purereg.arrays import Bools
from purereg.data.factors import encode

ORDERS = ("ymd", "dmy", "mdy")
_MONTHS = "january february march april may june july august september october november december"
_NAME = "|".join(["sept", *(f"{month[:3]}(?:{month[3:]})?" for month in _MONTHS.split())])
_TIME = (
    r"(?:(?:t|,? +)(?P<hour>00?):(?P<minute>00)(?::(?P<second>00)(?:[.,](?P<part>0{1,6})0*)?)?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|gmt|(?P<sign>[-+])(?P<zone_hour>00):?(?P<zone_minute>00)?)?)?"
)
_DAY, _YEAR = r"(?P<d>00?)(?:st|nd|rd|th)?", r"(?:(?P<y>0000)|(?P<c>00))"
_SHAPES = (
    r"(?P<y>0000)[-/.](?P<m>00?)[-/.](?P<d>00?)" + _TIME,
    r"(?!0\.|00\.0\.00$)(?P<a>00?)[-/.](?P<b>00?)[-/.](?P<c>00)" + _TIME,  # 1.2.10 is a version
    r"(?P<a>00?)[-/.](?P<b>00?)[-/.](?P<y>0000)" + _TIME,
    rf"{_DAY}\.?[-/ ]?(?P<name>{_NAME})\.?,?[-/ ]?{_YEAR}{_TIME}",
    rf"(?P<name>{_NAME})\.?[-/ ]{_DAY}(?:, ?|[-/ ]){_YEAR}{_TIME}",
    rf"(?P<name>{_NAME})\.?[-/ ](?P<y>0000)",
    rf"(?P<name>{_NAME})\.?(?:[-/]| ?')(?P<c>00)",
    rf"(?P<y>0000)[-/ ](?P<name>{_NAME})",
    r"(?P<y>0000)(?:[-/]|-?m)(?P<m>00)",
    r"(?P<m>00?)[-/](?P<y>0000)",
)
# a, b and c are the numbers of a date that does not say which is which; c is never a long year.
_FIELDS = (*"ymdabc", "hour", "minute", "second", "part", "zone_hour", "zone_minute")
_ZEROS = str.maketrans("123456789", "0" * 9)


class CellError(Exception):
    """Args: the place of a cell that stops its column from being read, what it is, and the fix."""


def read_dates(cells: Sequence[str], order: str | None) -> NDArray[np.datetime64] | None:
    """Distinct cells as dates, or None unless most are. Times with a zone are given in UTC."""
    sample = cells[:: len(cells) // 20 + 1]
    shapes = Counter("\0".join(sample).translate(_ZEROS).split("\0"))
    if 2 * sum(count for shape, count in shapes.items() if _match(shape)) <= len(sample):
        return None
    fields, unit = _fields(cells)
    orders = [order or "ymd"]
    if order is None and (unnamed := fields["a"] >= 0).any():
        orders = list(ORDERS[int((fields["y"][unnamed] >= 0).any()) :])  # 1/2/2024 is not ymd
    readings = {name: _assemble(fields, name) for name in orders}
    failures = {name: np.isnat(dates) for name, dates in readings.items()}
    fitting = [readings[name] for name, failed in failures.items() if not failed.any()]
    years_span = (fields["m"] == (fields["y"] + 1) % 100).all()  # such as the season 2010-11
    if unit == "M" and (not fitting or (years_span and len(cells) > 1)):
        return None
    if not fitting:
        closest = min(failures.values(), key=np.count_nonzero)
        raise CellError(np.argmax(closest), "dates, but", "correct it")
    if unit == "M" and order is None and (short := fields["y"] < 0).any():
        # Jan-24 may be a day. It is a month if some such number is no day, or the months run first.
        numbers, months = (np.unique(fields[name][short]) for name in "cm")
        if 1 <= numbers[0] <= numbers[-1] <= 31 and len(months) <= len(numbers):
            fix = "write them as 2024-01, or pass read_csv dates='dmy' if the number is a year"
            raise CellError(np.argmax(short), "ambiguous dates:", fix)
    for other in fitting[1:]:
        for place in np.flatnonzero(other != fitting[0])[:1]:
            fix = "write them as 2024-01-31, or pass read_csv dates='dmy', 'mdy' or 'ymd'"
            raise CellError(place, "ambiguous dates:", fix)
    return fitting[0].astype(f"M8[{'D' if unit == 'M' else unit}]")


def _match(shape: str) -> re.Match[str] | None:
    if not shape.isascii() or "00" not in shape:
        return None
    return next(filter(None, (re.fullmatch(form, shape.lower()) for form in _SHAPES)), None)


def _fields(cells: Sequence[str]) -> tuple[dict[str, NDArray[Any]], str]:
    """Each cell's numbers, and the finest unit among them. A day or month not given is -1."""
    shapes, codes = encode("\0".join(cells).translate(_ZEROS).split("\0"))
    fields = {name: np.full(len(cells), -(name in "ymdabc"), np.int32) for name in _FIELDS}
    texts, seen = np.array(cells, dtype=object), set()
    for code, shape in enumerate(shapes):
        rows, match = np.flatnonzero(codes == code), _match(shape)
        if match is None:
            raise CellError(rows[0], "dates, but", "correct it or empty it")
        found = {name: text for name, text in match.groupdict().items() if text}
        seen |= set(found)
        digits = np.frombuffer("".join(texts[rows]).encode(), np.uint8).reshape(len(rows), -1)
        for name in found.keys() & _FIELDS:
            start, stop = match.span(name)
            places = 6 if name == "part" else stop - start  # the part is in microseconds
            powers = 10 ** np.arange(places - 1, -1, -1)[: stop - start]
            sign = -1 if name.startswith("zone") and found["sign"] == "-" else 1
            fields[name][rows] = sign * ((digits[:, start:stop] - ord("0")) @ powers)
        if "name" in found:
            fields["m"][rows] = [m[:3] for m in _MONTHS.split()].index(found["name"][:3]) + 1
        if "half" in found:
            fields["hour"][rows] = fields["hour"][rows] % 12 + 12 * (found["half"] == "pm")
    units = {"part": "us", "hour": "s", "d": "D", "a": "D"}
    return fields, next((unit for name, unit in units.items() if name in seen), "M")


def _assemble(fields: dict[str, NDArray[Any]], order: str) -> NDArray[np.datetime64]:
    """The dates if the unnamed numbers a, b, c come in this order; NaT where they cannot."""
    unnamed = fields["a"] >= 0
    y, m, d = (np.where(unnamed, fields["abc"[order.index(f)]], fields[f]) for f in "ymd")
    short = fields["y"] < 0
    y = np.where(short, _with_century(np.where(unnamed, y, fields["c"]), short), fields["y"])
    m = np.where(unnamed & (order == "ymd") & (fields["c"] < 0), 0, m)
    d = np.where(d < 0, 1, d)
    month = ((y - 1970) * 12 + m - 1).astype("M8[M]")
    day = month.astype("M8[D]") + (d - 1).astype("m8[D]")
    hour, minute, second = fields["hour"], fields["minute"], fields["second"]
    valid = (m >= 1) & (m <= 12) & (day.astype("M8[M]") == month)
    valid &= (hour <= 24) & (minute < 60) & (second <= 60)
    minutes = 60 * (hour - fields["zone_hour"]) + minute - fields["zone_minute"]
    time = (60 * minutes + second).astype("m8[s]") + fields["part"].astype("m8[us]")
    return np.where(valid, day + time, np.datetime64("NaT", "us"))


def _with_century(years: NDArray[Any], short: Bools) -> NDArray[Any]:
    """Complete the `short` years so that they span the shortest time and end by 2068.

    A fixed pivot at 69 would put the first years of a record from 1958 to 2020 last.
    """
    if not short.any():
        return years
    seen = np.flatnonzero(np.bincount(years[short]))
    last = seen[np.argmax(np.diff(seen, append=seen[0] + 100))]
    return (2000 if last < 69 else 1900) + years - 100 * (years > last)

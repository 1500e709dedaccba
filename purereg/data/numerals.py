"""Which cells are numbers, when 1,234.5 and 1.234,5 and 1 234,5 are all the same one?

A mark is a thousands separator only between groups of three digits, so most cells show
which mark is their decimal one. Only the likes of 1.234 can be read both ways.

>>> read_numbers(["1.234,5", "7"], ",").tolist()
[1234.5, 7.0]
>>> read_numbers(["1.234,5", "7"], ".") is None
True
"""

import re
from collections.abc import Sequence

import numpy as np

from purereg.arrays import Floats, Ints

MOST_TREATMENTS = 10  # more distinct amounts than this are measurements
OTHER_MARK = {".": ",", ",": "."}
# Plain digits, thousands or lakhs; then the fraction and the exponent.
NUMBER = {
    decimal: r"(?:[-+−–]?(?:(?:\d+"
    rf"|[1-9]\d?\d?(?:[{other} '’]\d\d\d)+|[1-9]\d?(?:[{other}]\d\d)+[{other}]\d\d\d)"
    rf"(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+−]?\d+)?|[-+−]?(?ai:inf|infinity))"
    for decimal, other in OTHER_MARK.items()
}
_ANY = f"{NUMBER['.']}|{NUMBER[',']}"
# A unit starts with a letter. One letter with no space before it is more often a code, as in 12B.
_UNIT = r"(?: (?:[^\W\d]|°)|(?!st$|nd$|rd$|th$)(?:[^\W\d_]{2}|[°ghkKlLmMs]))[^\d ]{0,11}[23]?"
# An amount with a currency, a percent sign, a unit or an accountant's brackets.
_CURRENCY = r"(?:[A-Z]{0,2}[$¢-¥฿₠-₿]|USD|EUR|GBP|JPY|CNY|INR|CHF|CAD|AUD|NZD|BRL|MXN|ZAR|Rs\.?)"
_AMOUNT = (
    rf"[-+−(<>~≤≥]? ?(?:{_CURRENCY} ?-?\d[\d., ]*[a-zA-Z]{{0,8}}|\d[\d., ]*(?:{_CURRENCY}|[%‰])"
    rf"|\d+[.,]\d+ ?[^\d.,]{{0,8}})\)?|[-+]?\d[\d.,]*{_UNIT}|-?\d+ [^\d ]{{1,3}}|\(\d+\)"
)


def is_number(cell: str) -> bool:
    """Whether a cell is a number under either decimal mark."""
    if cell[:1].isalpha():
        return cell.lower() in ("inf", "infinity")
    is_plain = cell.removeprefix("-").replace(".", "", 1).isdecimal()
    return is_plain or re.fullmatch(_ANY, cell) is not None


def share_units(cells: Sequence[str]) -> bool:
    """Whether distinct cells are amounts such as 5kg and 10kg, perhaps beside a bare number."""
    if not all(re.fullmatch(f"{_ANY}|{_AMOUNT}", cell) for cell in cells):
        return False
    units = [unit for cell in cells if (unit := re.sub(r"[-+−\d., ]", "", cell))]
    return len(set(units)) < len(units)


def read_numbers(cells: Sequence[str], decimal: str) -> Floats | None:
    """The cells as numbers with this decimal mark, or None unless all of them are."""
    if not all(map(re.compile(NUMBER[decimal]).fullmatch, cells)):
        return None
    plain = str.maketrans(f"{decimal}−–", ".--", f"{OTHER_MARK[decimal]} '’")
    return np.array([cell.translate(plain) for cell in cells], dtype=float)


def proves(text: str, decimal: str) -> bool:
    """Whether a column, its cells joined by NUL, has a number that needs this decimal mark."""
    if decimal not in text:
        return False
    only = rf"\0(?=[^\0]*[{decimal}])(?!{NUMBER[OTHER_MARK[decimal]]} *\0){NUMBER[decimal]} *\0"
    return re.search(only, f"\0{text}\0") is not None


def find_stray(cells: Sequence[str], counts: Ints) -> int | None:
    """If these distinct cells are mostly numbers, the first that spoils them; else None.

    "Mostly" is more than half, of the rows or of the distinct cells: a count that is often
    "n.d." and a 0/1 column with three typos are both columns of numbers.
    """
    # "0.5 mg" in many rows names a treatment; a new amount in most rows is a measurement.
    measured = len(cells) > min(MOST_TREATMENTS, counts.sum() / 2)
    matches = re.compile(f"{_ANY}|{_AMOUNT}" if measured else _ANY).fullmatch
    step = len(cells) // 10_000 + 1  # a sample is enough to tell a million names from numbers
    numeric = np.array([bool(matches(cell)) for cell in cells[::step]], dtype=bool)
    rows = counts[::step]
    if 2 * numeric.sum() <= len(numeric) and 2 * rows[numeric].sum() <= rows.sum():
        return None
    fits = max(
        (list(map(bool, map(re.compile(form).fullmatch, cells))) for form in NUMBER.values()),
        key=sum,
    )
    if all(fits):  # numbers that were left as text: show one that cannot be a group's code
        fits = [cell.lstrip("-").isdigit() for cell in cells]
    return fits.index(False) if not all(fits) else 0

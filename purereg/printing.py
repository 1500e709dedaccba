"""Plain-text layout for summaries and reports, close to R's so that its users feel at home."""

import html
import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence

WIDTH = 80


class Text(str):
    """A string that shows as itself, not in quotes, at the prompt and in a notebook."""

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self)}</pre>"


def number(x: float, digits: int = 4) -> str:
    """One number to so many significant digits."""
    return aligned([x], digits)[0]


def aligned(values: Iterable[float], digits: int = 4, least: float = 0) -> list[str]:
    """Numbers with common decimals, enough to give each one its significant digits.

    Numbers below `least` get no more decimals than it would.

    >>> aligned([63.782861, 0.081963, math.nan])
    ['63.78286', '0.08196', 'NaN']
    >>> aligned([1.5e9, 2e-7])
    ['1.500e+09', '2.000e-07']
    """
    values = [float(x) + 0.0 for x in values]  # adding 0.0 turns -0.0 into 0.0
    sizes = [max(abs(x), least) for x in values if x and math.isfinite(x)]
    powers = [math.floor(math.log10(size)) for size in sizes] or [0]
    decimals = max(0, digits - 1 - min(powers))
    fits = max(0, *powers) + decimals <= digits + 5  # about the room that an exponent would take
    layout = f".{decimals}f" if fits else f".{digits - 1}e"
    special = {"nan": "NaN", "inf": "Inf", "-inf": "-Inf"}
    return [special.get(text, text) for text in (format(x, layout) for x in values)]


def p_value(p: float, digits: int = 3) -> str:
    """A p-value. Ours are accurate however small, so there is no "< 2e-16"."""
    if math.isnan(p):
        return "NaN"
    return "<1e-300" if p < 1e-300 else f"{p:#.{digits}g}"


def grid(columns: Mapping[str, Sequence[str]], labels: Sequence[str] | None = None) -> list[str]:
    """Lines of right-aligned columns under their headings, with row labels on the left."""
    cells = [[heading, *column] for heading, column in columns.items()]
    cells = [pad(column, ">") for column in cells]
    if labels is not None:
        cells.insert(0, pad(["", *labels], "<"))
    return [" ".join(row).rstrip() for row in zip(*cells, strict=True)]


def pad(column: Sequence[str], side: str) -> list[str]:
    """The cells at one width: `side` is "<" for left-aligned, or ">" for right."""
    width = max(map(len, column))
    return [format(cell, f"{side}{width}") for cell in column]


def listing(names: Sequence[str], total: int | None = None, most: int = 6) -> str:
    """The first few of `total` names.

    >>> listing(["a", "b", "c", "d"], most=2)
    'a, b and 2 more'
    """
    hidden = (len(names) if total is None else total) - len(names[:most])
    return ", ".join(names[:most]) + (f" and {hidden} more" if hidden else "")


def counted(count: int, noun: str) -> str:
    """ "1 row", "2 rows"."""
    return f"{count} {noun}{'' if count == 1 else 's'}"


def paragraph(text: str, indent: str = "") -> list[str]:
    """Text wrapped to the screen, with `indent` before each line but the first."""
    return textwrap.wrap(
        text, WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )

"""How would R spell this number, and in what order would it put these words?

Coefficient names are made of both: `factor(dose)1e+05`, and the first level as baseline.
R writes a number to 15 significant digits, in fixed notation unless scientific is shorter.
It sorts text as a dictionary does (Unicode Technical Standard 10): by letters first, then
by accents, then lower case before upper.

>>> format_number(1000.0), format_number(100000.0)
('1000', '1e+05')
>>> sorted(["B", "a", "10", "A", "9", "b"], key=collation_key)
['10', '9', 'a', 'A', 'b', 'B']
"""

import math
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

# Everything here sorts before the digits, in this order, and the digits before the letters.
_SIGNS = "\t\n\r _-–—,;:!?.'‘’\"“”()[]{}§@*/\\&#%`^°+±÷×<=>|~−≤≥¢$£¥€"
_RANKS = {ord(sign): f"\0{rank:c}" for rank, sign in enumerate(_SIGNS)}
# Letters that sort as accented ones, though Unicode does not decompose them.
_LETTERS = {"ø": "o\u0338", "ł": "l\u0335", "đ": "d\u0335", "ð": "d\u036f"}
_LETTERS |= {"æ": "a\u036fe", "œ": "o\u036fe", "ß": "s\u036fs"}
_ACCENTS = "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0338\u0327\u0328\u0304"


def format_number(x: float) -> str:
    """Spell a number as R's `as.character` does: 1000, 1e+05, 0.5, 1e-04."""
    if not math.isfinite(x):
        return "NaN" if math.isnan(x) else "Inf" if x > 0 else "-Inf"
    if 1e15 <= abs(x) < 2.0**64 and float(f"{x:.14e}") != x:
        return str(int(x))  # a long code, which 15 digits would merge with its neighbours
    digits, exponent = significant_digits(x, 15)
    fixed = f"{x + 0.0:.{max(digits - exponent - 1, 0)}f}"  # adding zero turns -0 into 0
    return min(fixed, f"{x:.{digits - 1}e}", key=len)


def significant_digits(x: float, most: int) -> tuple[int, int]:
    """How many of x's first `most` digits are needed to show them all, and its power of ten."""
    mantissa, exponent = f"{abs(x):.{most - 1}e}".split("e")
    return max(len(mantissa.rstrip("0")) - 1, 1), int(exponent)


def format_dates(dates: NDArray[np.datetime64]) -> list[str]:
    """Spell dates as 2024-03-01, with the time of day if any of them has one."""
    known = dates[~np.isnat(dates)]
    units = (u for u in ("D", "s", "ms", "us") if (known.astype(f"M8[{u}]") == known).all())
    spelled = dates.astype(f"M8[{next(units, 'ns')}]").astype(str).tolist()
    return ["NA" if text == "NaT" else text.replace("T", " ") for text in spelled]


def collated(texts: Sequence[str]) -> list[str]:
    """Texts sorted by `collation_key`. Without accents, two stable sorts do that faster."""
    if not "".join(texts).isascii():
        return sorted(texts, key=collation_key)
    letters = str.lower if "".join(texts).isalnum() else lambda t: t.lower().translate(_RANKS)
    return sorted(sorted(texts, key=str.swapcase), key=letters)


def collation_key(text: str) -> tuple[str, list[tuple[int, int]], str]:
    """A sort key that orders text as R does in an English locale, whatever the machine's."""
    letters, accents = text.lower(), []
    if not text.isascii():
        marked, letters = unicodedata.normalize("NFKD", letters), ""
        for char in "".join(_LETTERS.get(char, char) for char in marked):
            if unicodedata.combining(char):  # an accent weighs more the earlier it comes
                accents.append((-len(letters), (_ACCENTS + char).index(char)))
            else:
                letters += char
    return letters.translate(_RANKS), accents, text.swapcase()


def composed(text: str) -> str:
    """Text with each accent written one way, so that names which look alike are equal."""
    return unicodedata.normalize("NFC", text)


def one_line(text: str) -> str:
    """Text with its line breaks and terminal codes made visible."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def ticked(name: object) -> str:
    """A user's name for a column or a level, as a message shows it."""
    return f"`{one_line(str(name))}`"


def nearest_name(name: str, names: Iterable[str]) -> str | None:
    """The name that was probably meant, or None. A slip of letter case is tried first.

    >>> nearest_name("Depth", ["dept", "depth"])
    'depth'
    """
    import difflib  # only an error needs it, so importing purereg does not

    folded = {other.casefold(): other for other in reversed(list(names))}
    matches = difflib.get_close_matches(name.casefold(), folded, n=1)
    return folded[matches[0]] if matches else None


def suggest(name: str, names: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest one, else the first few."""
    names = list(names)
    nearest = nearest_name(name, names)
    if nearest is not None:
        return f"did you mean {ticked(nearest)}?"
    listed = ", ".join(map(ticked, names[:10])) + ", ..." * (len(names) > 10)
    return f"the choices are {listed}" if names else "there are none"


def no_column(name: object, names: Iterable[str]) -> str:
    return f"there is no column {ticked(name)}; {suggest(str(name), names)}"


def named_twice(name: str) -> str:
    return f"more than one column is named {ticked(name)}; rename one of them"


def unequal_lengths(name: str, length: int, first: str, expected: int) -> str:
    return f"column {ticked(name)} has {length} rows, but {ticked(first)} has {expected}"


def if_groups(name: str) -> str:
    """The end of a message about a column that is nearly numbers."""
    return f"or write factor({name if name.isidentifier() else ticked(name)}) if these are groups"

"""What are the rows called, and how is their text kept short enough to draw?

>>> shorten("Upper Deschutes River restoration, phase 2")
'Upper Deschut...ion, phase 2'
"""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from purereg.arrays import Bools, Floats, Ints
from purereg.data import RowLabels
from purereg.errors import PureregError, check_choice, check_count
from purereg.fits.fit import Fit
from purereg.printing import listing

MOST_LABELS = 50

# Without these, matplotlib reads "$" and "\" as mathematics.
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}


@dataclass(frozen=True, eq=False)
class Names:
    """The labels of a plot's points, and how many of them to draw."""

    labels: RowLabels
    count: int

    @classmethod
    def of(cls, x: Any, count: int, labels: Any = None) -> "Names":
        """The labels given, or else a fit's, or a pandas series', or 1, 2, ..."""
        check_count("label", count, least=0)
        if count > MOST_LABELS:
            raise PureregError(f"label may be at most {MOST_LABELS}, not {count}")
        if labels is not None:
            n = len(x.rows if isinstance(x, Fit) else x)
            if np.shape(labels) != (n,):
                raise PureregError(f"labels must hold one label for each of the {n} values")
            return cls(RowLabels.of(labels), count)
        if isinstance(x, Fit):
            return cls(x.frame.row_labels.subset(x.rows), count)
        return cls(RowLabels.of(x.index) if hasattr(x, "iloc") else RowLabels(), count)

    def largest(self, size: Floats) -> Ints:
        """The rows to name: those of greatest positive size, the greatest first."""
        rows = np.flatnonzero(size > 0)
        if self.count < len(rows):  # spare ourselves a sort of them all
            rows = rows[size[rows] >= np.partition(size[rows], -self.count - 1)[-self.count - 1]]
        return rows[np.argsort(-size[rows], kind="stable")[: self.count]]

    def listed(self, chosen: Bools) -> str:
        rows = np.flatnonzero(chosen)
        return listing([shorten(name) for name in self.labels.take(rows[:3])], len(rows), 3)


def chosen_names(option: str, wanted: Any, choices: Sequence[str], default: Sequence[str]) -> Any:
    """The coefficients or terms to give a panel each: one name, several, or the default."""
    names = default if wanted is None else np.ravel(wanted).tolist()
    if not names:
        raise PureregError(
            f"there is no {option} to plot: the list is empty, or the model has no term"
        )
    for name in names:
        check_choice(option, name, choices)
    return names


def unquoted(name: str) -> str:
    """A column's name without the backticks that a formula needs."""
    return name[1:-1] if name.count("`") == 2 and name[0] == name[-1] == "`" else name


def shorten(text: str, most: int = 28) -> str:
    """Text cut in the middle, since names that differ tend to do so at an end."""
    text = str(text)
    return text if len(text) <= most else f"{text[: most // 2 - 1]}...{text[2 - most // 2 :]}"


def fold(text: str, width: int) -> str:
    """Text on at most about three lines."""
    return "\n".join(textwrap.wrap(shorten(text, 3 * width), width, break_on_hyphens=False))

"""What is each row called?

Diagnostics name rows, but of a million rows they name a handful. So labels are kept in the
form they came in, a range if they are only row numbers, and spelled when asked for.

>>> RowLabels().take(np.array([0, 9])).tolist()
['1', '10']
"""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from purereg.arrays import Ints
from purereg.data.containers import one_cell_a_row
from purereg.data.factors import spell
from purereg.data.spelling import one_line
from purereg.errors import PureregError


@dataclass(frozen=True, eq=False)
class RowLabels:
    """A snapshot of the data's row labels; by default the rows are numbered from 1."""

    values: range | NDArray[Any] = range(1, sys.maxsize)

    @classmethod
    def of(cls, labels: Any) -> "RowLabels":
        """Copy a sequence of labels, or a pandas index."""
        if isinstance(labels, RowLabels):
            return labels
        if type(labels).__name__ in ("range", "RangeIndex"):
            return cls(range(labels.start, labels.stop, labels.step))
        values = np.array(one_cell_a_row(labels, "labels"))
        if values.ndim != 1:
            raise PureregError("labels must hold one label for each row")
        return cls(values)

    @property
    def are_numbers(self) -> bool:
        """Whether the rows are only numbered from 1, for want of labels."""
        return isinstance(self.values, range) and self.values == RowLabels.values

    def match(self, other: "RowLabels") -> bool:
        """Whether these are the same labels."""
        a, b = self.values, other.values
        if isinstance(a, range) or isinstance(b, range):
            return type(a) is type(b) and a == b
        return a is b or a.tobytes() == b.tobytes() or spell(a) == spell(b)

    def fits(self, n_rows: int) -> bool:
        """Whether there is one label for each of so many rows."""
        return len(self.values) in (n_rows, sys.maxsize - 1)

    def subset(self, rows: Ints) -> "RowLabels":
        """The labels of the rows at these 0-based positions, still unspelled."""
        if isinstance(self.values, range):
            return RowLabels(self.values.start + self.values.step * np.asarray(rows, np.int64))
        return RowLabels(self.values[rows])

    def take(self, rows: Ints) -> NDArray[np.str_]:
        """The labels of the rows at these 0-based positions, as text."""
        return np.array(spell(np.asarray(self.subset(rows).values)), dtype=str)

    def describe(self, row: int) -> str:
        """A row as a message names it: `row 3`, or `row 3 (labelled Caldwell)`."""
        label = one_line(self.take(np.array([row]))[0])
        return f"row {row + 1}" if label == str(row + 1) else f"row {row + 1} (labelled {label})"


NUMBERED = RowLabels()

"""What holds a data set, or a result that is laid out in rows and columns?

A Table is named numpy columns of one length, with row labels. It is no data-frame library:
to reshape or join, hand `to_dict()` to one.

>>> table = Table({"x": [1, 2, 3], "g": ["a", "b", None]})
>>> table[table["x"] > 1]
  x    g
2 2    b
3 3 <NA>
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from purereg.arrays import Ints
from purereg.data import display
from purereg.data.cells import Unread
from purereg.data.containers import unwrap
from purereg.data.factors import Factor
from purereg.data.labels import RowLabels
from purereg.data.spelling import named_twice, no_column, unequal_lengths
from purereg.errors import PureregError


class Table:
    """Named columns of equal length, with optional row `labels` and a `title` to print.

    t["x"]         a column, as a numpy array
    t[["x", "y"]]  a Table of those columns
    t[rows]        a Table of the rows chosen by a mask, a slice or 0-based positions

    `len(t)` counts rows, while `in` and iteration see the names of the columns. A missing
    value is NaN among numbers, NaT among dates, and otherwise None. Arrays are not copied.
    """

    def __init__(
        self, columns: Mapping[str, Any], *, labels: Any = None, title: str | None = None
    ) -> None:
        if not isinstance(columns, Mapping):
            kind = type(columns).__name__
            raise PureregError(f"a Table is made from a mapping of names to columns, not {kind}")
        self._columns = {
            str(name): values if isinstance(values, Unread) else unwrap(values, name)
            for name, values in columns.items()
        }
        if len(self._columns) < len(columns):
            [(name, _)] = Counter(map(str, columns)).most_common(1)
            raise PureregError(named_twice(name))
        self._labels = RowLabels() if labels is None else RowLabels.of(labels)
        self.title = title
        n_rows = len(self)
        for name, values in self._columns.items():
            if len(values) != n_rows:
                raise PureregError(unequal_lengths(name, len(values), self.columns[0], n_rows))
        if columns and not self._labels.fits(n_rows):
            raise PureregError(f"there are {len(self._labels.values)} labels for {n_rows} rows")

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of the columns."""
        return tuple(self._columns)

    @property
    def labels(self) -> NDArray[np.str_]:
        """The rows' labels: the data's own, else "1", "2", ... Chosen rows keep theirs."""
        return self._labels.take(np.arange(len(self)))

    def to_dict(self) -> dict[str, Any]:
        """The columns by name, as arrays. One with declared levels stays a factor."""
        return {n: v if isinstance(v, Factor) else np.asarray(v) for n, v in self._columns.items()}

    def __len__(self) -> int:
        return len(next(iter(self._columns.values()), ()))

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    @overload
    def __getitem__(self, key: str) -> NDArray[Any]: ...
    @overload
    def __getitem__(self, key: int | slice | list[Any] | NDArray[Any]) -> "Table": ...
    def __getitem__(self, key: Any) -> "NDArray[Any] | Table":
        if isinstance(key, str):
            return np.asarray(self._column(key))
        if isinstance(key, list) and key and all(isinstance(name, str) for name in key):
            chosen = {name: self._column(name) for name in key}
            return Table(chosen, labels=self._labels, title=self.title)
        rows = self._positions(key)
        chosen = {
            name: values[rows] if isinstance(values, np.ndarray) else values.take(rows)
            for name, values in self._columns.items()
        }
        return Table(chosen, labels=self._labels.subset(rows), title=self.title)

    def _column(self, name: str) -> NDArray[Any] | Factor | Unread:
        if name not in self._columns:
            raise PureregError(no_column(name, self._columns))
        return self._columns[name]

    def _positions(self, key: Any) -> Ints:
        try:
            if not isinstance(key, slice | tuple):
                key = np.atleast_1d(key) if np.size(key) else slice(0)
            if isinstance(key, slice) or (np.ndim(key) == 1 and not isinstance(key, tuple)):
                return np.arange(len(self))[key]
        except (IndexError, TypeError, ValueError):
            pass
        raise PureregError(
            f"choose among the {len(self)} rows with a slice, a mask of that length, or 0-based "
            "positions, and choose columns by name"
        )

    def __repr__(self) -> str:
        return display.as_text(self._columns, self._labels, len(self), self.title)

    def _repr_html_(self) -> str:
        return display.as_html(self._columns, self._labels, len(self), self.title)

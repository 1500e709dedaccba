"""What holds a data set, or a result that is laid out in rows and columns?

A Table is named numpy columns of one length, with row labels. It is no data-frame library:
to reshape or join, hand `to_dict()` to one.

>>> table = Table({"x": [1, 2, 3], "g": ["a", "b", None]})
>>> table[table["x"] > 1]
  x    g
2 2    b
3 3 <NA>
"""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NoReturn, overload

import numpy as np
from numpy.typing import NDArray

from purereg.arrays import Ints
from purereg.data import display, export
from purereg.data.containers import headings, unwrap
from purereg.data.csv.cells import Unread
from purereg.data.factors import Factor, spell_cell
from purereg.data.labels import NUMBERED, RowLabels
from purereg.data.spelling import named_twice, no_column, one_line, suggest, ticked, unequal_lengths
from purereg.errors import PureregError
from purereg.printing import Text


class Table:
    """Named columns of equal length, with optional row `labels` and a `title` to print.

    t["x"]         a column, as a numpy array
    t[["x", "y"]]  a Table of those columns
    t[rows]        a Table of the rows chosen by a mask, a slice or 0-based positions

    `len(t)` counts rows, while `in` and iteration see the names of the columns. A missing
    value is NaN among numbers, NaT among dates, and otherwise None. Arrays are not copied.
    """

    _headings: Mapping[str, tuple[str, ...]] = {}  # of matrices that came as data frames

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
        self._headings = {str(name): headings(values) for name, values in columns.items()}
        if len(self._columns) < len(columns):
            [(name, _)] = Counter(map(str, columns)).most_common(1)
            raise PureregError(named_twice(name))
        self._labels = NUMBERED if labels is None else RowLabels.of(labels)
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

    def row(self, label: object) -> dict[str, Any]:
        """The values of the row that has this label, by column."""
        name, labels = spell_cell(label), self.labels
        found = np.flatnonzero(labels == name)
        if len(found) == 0:
            raise PureregError(
                f"no row is labelled {ticked(name)}; {suggest(name, labels.tolist())}"
            )
        if len(found) > 1:
            raise PureregError(f"{len(found)} rows are labelled {ticked(name)}; choose by position")
        cells = {column: self[column][found[0]] for column in self}
        return {
            n: v.item() if isinstance(v, np.number | np.bool_ | np.str_) else v
            for n, v in cells.items()
        }

    def to_dict(self, *, labels: str | None = None) -> dict[str, Any]:
        """The columns by name, as pandas, polars and pyarrow take them.

        `labels` names a first column to hold the rows' labels. Columns are arrays, but one with
        declared levels stays a factor.
        """
        columns = {name: _portable(values) for name, values in self._columns.items()}
        if not isinstance(labels, str | None):
            raise PureregError(f'labels must name a column, as "term" does, not {labels!r}')
        if labels in columns:
            raise PureregError(
                f"there is already a column {ticked(labels)}; give labels= another name"
            )
        return columns if labels is None else {labels: self.labels, **columns}

    @overload
    def to_csv(self, path: None = None, *, labels: str | None = None) -> str: ...
    @overload
    def to_csv(self, path: str | os.PathLike[str], *, labels: str | None = None) -> None: ...
    def to_csv(self, path: Any = None, *, labels: str | None = None) -> str | None:
        """Write the table to a CSV file in UTF-8, with every digit; without a path, give the text.

        The rows' own labels come first, in a column named `labels`, or else with no name.
        """
        text = export.as_csv(self._with_labels(labels))
        if path is None:
            return text
        if not isinstance(path, str | os.PathLike):
            raise PureregError(f"to_csv needs a path, or none, not {type(path).__name__}")
        try:
            with open(os.path.expanduser(path), "w", encoding="utf-8", newline="") as file:
                file.write(text)
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise PureregError(f"cannot write {one_line(str(path))}: {reason}") from None
        return None

    def to_markdown(self, *, labels: str | None = None) -> Text:
        """The whole table in Markdown, rounded as it prints. `labels` heads the rows' labels."""
        return Text(export.as_markdown(self._with_labels(labels), self.title))

    def _with_labels(self, heading: str | None) -> dict[str, NDArray[Any]]:
        if heading is None and not self._labels.are_numbers:
            heading = ""
        return display.as_vectors(self.to_dict(labels=heading))

    def __array__(self, *args: Any, **options: Any) -> NoReturn:
        # Otherwise numpy and pandas would iterate, and make a column of the columns' names.
        raise PureregError(
            'another library cannot take a Table as it is; pass table.to_dict(labels="term"), '
            "or table.to_dict() to leave out the rows' labels"
        )

    __arrow_c_stream__ = __array__  # what polars and pyarrow ask for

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
            return self._part(chosen, self._labels)
        rows = self._positions(key)
        chosen = {
            name: values[rows] if isinstance(values, np.ndarray) else values.take(rows)
            for name, values in self._columns.items()
        }
        return self._part(chosen, self._labels.subset(rows))

    def _part(self, columns: Mapping[str, Any], labels: RowLabels) -> "Table":
        part = Table(columns, labels=labels, title=self.title)
        part._headings = self._headings
        return part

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


@Sequence.register
class _Cells(np.ndarray[Any, Any]):
    """Objects, such as logicals with a gap, whose type polars finds only in a sequence."""


def _portable(column: NDArray[Any] | Factor | Unread) -> NDArray[Any] | Factor:
    """A column in a type that the data-frame libraries share."""
    if isinstance(column, Factor):
        return column
    values = np.asarray(column)
    if values.dtype == object and values.ndim == 1 and set(map(type, values[:1])) - {str}:
        return values.view(_Cells)
    unit = np.datetime_data(values.dtype)[0] if values.dtype.kind == "M" else ""
    if unit in ("Y", "M", "W", "h", "m", "s"):  # polars has only days, and fractions of a second
        return values.astype("M8[D]" if unit.isupper() else "M8[ms]")
    return values

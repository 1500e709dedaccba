"""How does a model get its columns, whatever kind of table they are in?

A Source converts a column only when a formula names it, so the others, however untidy,
cost nothing and never block a fit.

>>> source = Source({"y": [1, None], "g": ["a", "b"], "notes": [[], {}]})
>>> source.column("y"), source.column("g").levels
(array([ 1., nan]), ('a', 'b'))
"""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from purereg.data.columns import Column, interpret
from purereg.data.containers import check_row_order, headings, library, pandas_floats, unwrap
from purereg.data.csv.cells import Unread
from purereg.data.factors import Factor, as_factor, distinct_cells, nest
from purereg.data.labels import NUMBERED, RowLabels
from purereg.data.spelling import (
    composed,
    if_groups,
    named_twice,
    no_column,
    ticked,
    unequal_lengths,
)
from purereg.data.table import Table
from purereg.errors import PureregError

SAMPLE = 5000  # rows; among a million, groups of two then repeat in it about a dozen times


class Source:
    """The columns of a Table, mapping, structured array, or pandas, polars or pyarrow table."""

    def __init__(self, data: Any) -> None:
        self.data = data
        self._columns = data._columns if isinstance(data, Table) else data
        keys = _keys(self._columns)
        self.names: tuple[str, ...] = tuple(map(composed, map(str, keys)))
        self._keys = dict(zip(self.names, keys, strict=True))
        self._repeated = set() if len(self._keys) == len(keys) else _repeats(self.names)
        self._read: dict[str, Any] = {}
        self._first: tuple[str, int] | None = None  # the first column used, and its length
        self._indexed = data if library(data) == "pandas" else None  # what orders the rows

    def __contains__(self, name: str) -> bool:
        return name in self._keys

    def column(self, name: str) -> Column:
        """A column as numbers, logicals, a factor or dates."""
        values = self._stored(name)
        if type(values) is np.ndarray and values.ndim == 1 and values.dtype == float:
            return values
        if isinstance(values, Unread):
            raise PureregError(f"column {ticked(name)} {values.problem}, {if_groups(name)}")
        # Only text can be refused by row, and a copy of the labels is not free.
        return interpret(values, name, self.labels if _is_text(values) else NUMBERED)

    def factor(self, name: str) -> Factor:
        """A column as groups, whatever its cells look like.

        Unless a column has that very name, "site/plot" and "site:plot" are the combinations.
        """
        cuts = [] if composed(name) in self else [cut.start() for cut in re.finditer("[/:]", name)]
        if cuts:  # cut after the longest name that is a column's
            i = next((i for i in reversed(cuts) if _bare(name[:i]) in self), cuts[0])
            outer, inner = _bare(name[:i]), _bare(name[i + 1 :])
            return nest(self.factor(outer), self.factor(inner), name[i])
        return as_factor(self._stored(name), name)

    def headings(self, name: str) -> tuple[str, ...]:
        """The names of a matrix's own columns, if it came as a data frame."""
        if isinstance(self.data, Table):
            return self.data._headings.get(name, ())
        return headings(self._columns[self._keys[name]])

    def is_text(self, name: str) -> bool:
        """Whether there is such a column, and it holds text with no declared levels."""
        return name in self and _is_text(values := self._stored(name)) and values.ndim == 1

    def names_rows(self, name: str) -> bool:
        """Whether a long column of text seems to differ in every row, judged from a sample."""
        if not self.is_text(name) or len(values := self._stored(name)) <= 10 * SAMPLE:
            return False
        # Drawn rows meet groups that are spread out, and the first rows those that come in runs.
        drawn = np.random.default_rng(0).integers(len(values), size=SAMPLE)
        rows = list({*drawn.tolist(), *range(SAMPLE // 5)})
        return len(distinct_cells(values[rows], name)[0]) == len(rows)

    def check_order(self, values: Any, name: str) -> None:
        """Refuse a pandas column whose rows are not in the order of those met before."""
        if library(values) == "pandas" and hasattr(values, "index"):
            self._indexed = values if self._indexed is None else self._indexed
            check_row_order(values, name, self._indexed)

    @property
    def n_rows(self) -> int:
        """The number of rows. A mapping has as many as the first column that was used."""
        if self._first is not None:
            return self._first[1]
        if not isinstance(self.data, Mapping):
            return len(self.data)
        return len(unwrap(self.data[self._keys[self.names[0]]], self.names[0])) if self.names else 0

    @cached_property
    def labels(self) -> RowLabels:
        """The rows' own labels: a pandas index always counts, so `df.loc` finds a named row."""
        if isinstance(self.data, Table):
            return self.data._labels
        return RowLabels.of(self.data.index) if library(self.data) == "pandas" else NUMBERED

    @cached_property
    def _floats(self) -> dict[Any, Any]:
        return pandas_floats(self.data)

    def _stored(self, name: str) -> Any:
        """A column out of its container."""
        if name not in self._read:
            self._read[name] = self._unwrap(name if name in self._keys else composed(str(name)))
        return self._read[name]

    def _unwrap(self, name: str) -> Any:
        if name not in self._keys:
            raise PureregError(no_column(name, self.names))
        if name in self._repeated:
            raise PureregError(named_twice(name))
        if isinstance(self.data, Table):
            values = self._columns[self._keys[name]]
        elif self._indexed is self.data and self._keys[name] in self._floats:
            values = self._floats[self._keys[name]]
        else:
            values = self._columns[self._keys[name]]
            if self._indexed is not self.data:  # a frame's own columns are in its order
                self.check_order(values, name)
            values = unwrap(values, name)
        self._first = first, length = self._first or (name, len(values))
        if len(values) != length:
            raise PureregError(unequal_lengths(name, len(values), first, length))
        return values


def _repeats(names: tuple[str, ...]) -> set[str]:
    return {name for name, count in Counter(names).items() if count > 1}


def _bare(name: str) -> str:
    """A column's name without the blanks or backticks around it."""
    return composed(re.sub(r"^`([^`]*)`$", r"\1", name.strip()))


def _is_text(values: Any) -> bool:
    return isinstance(values, np.ndarray) and values.dtype.kind in "OUT"


def _keys(data: Any) -> list[Any]:
    """The keys of a table's columns, which in pandas and mappings need not be text."""
    if isinstance(data, Mapping):
        return list(data)
    if isinstance(data, np.ndarray) and data.dtype.names and data.ndim == 1:
        return list(data.dtype.names)
    # Ask the type, because a pandas frame also shows its columns as attributes.
    if hasattr(type(data), "collect"):
        raise PureregError("data is a lazy frame; pass data.collect()")
    if hasattr(type(data), "column_names"):
        return list(data.column_names)
    if hasattr(data, "columns"):
        return list(data.columns)
    advice = "for a file, use read_csv(path)" if isinstance(data, str) else 'try {"y": y, "X": X}'
    raise PureregError(
        "data must be a Table, a mapping of columns, a structured array, or a pandas, polars or "
        f"pyarrow table, not {type(data).__name__}; {advice}"
    )

"""Where do a formula's names get their values, and what must a prediction remember?

`I(x - mean(x))` at new x has to subtract the old mean, or the coefficients no longer
belong to it. (R subtracts the new one.) So whatever depends on the data as a whole
(a mean, a basis, a list of levels, a column's type) goes through `remember`: computed
when the model is fitted, and looked up ever after.

>>> fitting = Scope(Source({"x": [1.0, 3.0]}), {})
>>> fitting.remember("mean(x)", lambda: 2.0)
2.0
>>> Scope(Source({"x": [10.0]}), fitting.memory).remember("mean(x)", lambda: 10.0)
2.0
"""

import math
from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeVar

import numpy as np

from purereg.arrays import Bools, Floats
from purereg.data import Column, Factor, Logical, Source, nearest_name
from purereg.data.spelling import ticked
from purereg.errors import PureregError
from purereg.formula.limits import MAX_CELLS, MAX_COLUMNS
from purereg.formula.nodes import Node
from purereg.formula.values import Value, by_row, describe, missing, recode
from purereg.printing import listing

T = TypeVar("T")

BUILT_IN = {"pi": math.pi, "T": True, "F": False}  # unless a column has the name


class Scope:
    """One data set, and what the model remembers of the data that it was fitted to."""

    def __init__(self, source: Source, memory: Mapping[Hashable, Any]) -> None:
        self.source = source
        self.memory = dict(memory)
        self.columns: dict[str, Floats | Logical | Factor] = {}
        self.factors: dict[str, Factor] = {}  # columns read for factor(name)
        self.dates: dict[str, Column] = {}  # columns of dates, before they became numbers

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """What `compute` gave for this key when the model was fitted."""
        if key not in self.memory:
            self.memory[key] = compute()
        return self.memory[key]

    def lookup(self, node: Node) -> Value:
        """The value of a name."""
        name = node.value
        if name in BUILT_IN and self.remember(("built in", name), lambda: self.lacks(name)):
            return constant(BUILT_IN[name])
        return self.column(node)

    def lookup_factor(self, node: Node) -> Factor:
        """A column as groups, whatever its cells look like."""
        if node.value not in self.factors:
            self.factors[node.value] = self.read(self.source.factor, node)
        return self.factors[node.value]

    def raw(self, name: str) -> Column:
        """A column that has been read, as it was then."""
        return next(read[name] for read in (self.dates, self.columns, self.factors) if name in read)

    def lacks(self, name: str) -> bool:
        return name not in self.source

    def column(self, node: Node) -> Floats | Logical | Factor:
        """A column, of the same kind as in the fit, with dates as numbers."""
        if node.value not in self.columns:
            self.columns[node.value] = self._read_column(node)
        return self.columns[node.value]

    def _read_column(self, node: Node) -> Floats | Logical | Factor:
        seen = self.memory.get(("seen", node.value))
        if seen is not None and set(seen).issuperset(self.lookup_factor(node).levels):
            return self.lookup_factor(node)  # a few rows of a factor may well look like numbers
        column: Any = self.read(self.source.column, node)
        if isinstance(column, np.ndarray) and column.ndim == 2:
            column = column[:, 0] if column.shape[1] == 1 else self.in_fitted_order(column, node)
        kind = describe(column)
        fitted = self.memory.setdefault(("kind", node.value), kind)
        if kind != fitted:
            if fitted.startswith("a matrix") or not missing(column).all():
                raise node.error(f"{node.text} is {kind} here, but was {fitted} in the fit")
            return _all_missing(fitted, len(column))  # a column of None has no kind of its own
        if isinstance(column, Factor):
            self.memory.setdefault(("seen", node.value), column.levels)
        elif kind == "dates":
            # As in R, dates count days and date-times count seconds.
            self.dates[node.value] = column
            days = np.datetime_data(column.dtype)[0] in ("Y", "M", "W", "D")
            unit = self.memory.setdefault(("unit", node.value), "D" if days else "s")
            return (column - np.datetime64("1970-01-01")) / np.timedelta64(1, unit)
        return column

    def in_fitted_order(self, matrix: Floats, node: Node) -> Floats:
        """A matrix with its columns as they stood in the fit, if they had names both times."""
        given = self.source.headings(node.value)
        fitted = self.remember(("headings", node.value), lambda: given)
        if given == fitted or not (given and fitted):
            return matrix
        places = {name: j for j, name in enumerate(given)}
        if sorted(places) == sorted(fitted) and len(places) == len(given):
            return matrix[:, [places[name] for name in fitted]]
        if tuple(map(str, range(len(given)))) in (given, fitted):  # pandas' names for none
            return matrix
        here, there = (listing(list(map(ticked, names))) for names in (given, fitted))
        raise node.error(f"{node.text} has the columns {here}, but had {there} in the fit")

    def read(self, reader: Callable[[str], T], node: Node) -> T:
        """Read a column, and underline its name in any complaint."""
        try:
            return reader(node.value)
        except PureregError as error:
            raise node.error(str(error)) from None

    def with_fitted_levels(self, factor: Factor, node: Node, user: Node) -> Factor:
        """The factor `node`, on the levels that it had when the expression `user` was fitted."""
        fitted = self.remember(("levels", user.text), lambda: (factor.levels, factor.ordered))
        return self.with_levels(factor, node, *fitted)

    def with_levels(
        self, factor: Factor, node: Node, levels: tuple[str, ...], ordered: bool
    ) -> Factor:
        """A factor on given levels, among which every row must be."""
        codes = factor.codes if factor.levels == levels else recode(factor, levels)
        new = (codes < 0) & (factor.codes >= 0)
        if new.any():
            level = factor.levels[factor.codes.flat[new.argmax()]]
            cause = f"{node.text} has the new level {level!r} in {self.first(new)}"
            raise node.error(f"{cause}, which the fit never saw{did_you_mean(level, levels)}")
        return Factor(codes, levels, ordered)

    def refuse_infinite(self, column: Column, node: Node | str, rows: Bools | bool = True) -> None:
        """Raise if a column is infinite in any of these rows."""
        if isinstance(column, np.ndarray) and (bad := by_row(np.isinf(column)) & rows).any():
            cause = f"is infinite in {self.first(bad)}"
            if isinstance(node, str):
                raise PureregError(f"{node} {cause}")
            raise node.error(f"{node.text} {cause}")

    def first(self, rows: Bools) -> str:
        """The first of some rows, as a message names it."""
        more = int(np.count_nonzero(rows)) - 1
        return self.source.labels.describe(int(rows.argmax())) + f" and {more:,} more" * (more > 0)


def check_size(rows: int, columns: int, node: Node, name: str, reason: str = "") -> None:
    """Refuse a design past the limits. `name` is the term most to blame, which `node` shows."""
    if columns > MAX_COLUMNS:
        count = min(columns, 10**15)
        cause = f"{count:,} columns; the limit is {MAX_COLUMNS:,}"
    elif rows * columns > MAX_CELLS:
        cause = f"{rows:,} rows by {columns:,} columns; the limit is {MAX_CELLS:,} cells"
    else:
        return
    raise node.error(f"with {name} the model needs at least {cause}{reason}")


def constant(value: float | bool | str) -> Value:
    """A constant of the formula's text, as a value."""
    if isinstance(value, str):
        return value
    return Logical(np.array(float(value))) if isinstance(value, bool) else np.array(value)


def did_you_mean(name: str, names: tuple[str, ...]) -> str:
    """The end of a message that offers the nearest name, if any is near."""
    nearest = nearest_name(name, names)
    return "" if nearest is None else f"; did you mean {nearest!r}?"


def _all_missing(kind: str, n: int) -> Floats | Logical | Factor:
    if kind in ("numeric", "dates"):
        return np.full(n, np.nan)
    return Logical(np.full(n, np.nan)) if kind == "logical" else Factor(np.full(n, -1), ())

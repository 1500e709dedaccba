"""Where does a model of the errors find its times, groups and covariates?

It asks `Rows`. Here the columns are the arrays that the structure was given. For `gls` they are
names, and a subclass looks them up in the data.

>>> Rows(3).groups(["b", "a", "b"])
Groups(codes=array([1, 0, 1]), levels=('a', 'b'))
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.errors import PureregError
from purereg.printing import counted


@dataclass(frozen=True, eq=False)
class Groups:
    """Row i is in the group `levels[codes[i]]`. No group is empty."""

    codes: Ints
    levels: tuple[str, ...]

    @cached_property
    def sizes(self) -> Ints:
        """The number of rows in each group."""
        return np.bincount(self.codes)

    @cached_property
    def order(self) -> Ints:
        """The rows group by group, each group's in the data's order."""
        return np.argsort(self.codes, kind="stable")

    def as_they_appear(self, order: Ints | None) -> "Groups":
        """The same groups, listed as nlme lists them: by their first rows in `order`."""
        if len(self.levels) == 1:
            return self
        codes, first = self.codes if order is None else self.codes[order], np.empty_like(self.sizes)
        first[codes[::-1]] = np.arange(len(codes))[::-1]  # the last assignment wins
        listed = np.argsort(first)
        return Groups(np.argsort(listed)[self.codes], tuple(self.levels[g] for g in listed))

    def spread(self, by_group: Floats) -> Floats:
        """From a value for each group, along the last axis, to what broadcasts over the rows."""
        return by_group if len(self.levels) == 1 else by_group.take(self.codes, axis=-1)

    def codes_of(self, new: "Rows", column: Any) -> Ints:
        """Which of these groups each new row is in."""
        theirs, place = new.groups(column), {level: g for g, level in enumerate(self.levels)}
        codes = np.array([place.get(level, -1) for level in theirs.levels], np.intp)[theirs.codes]
        for row in np.flatnonzero(codes < 0)[:1]:
            raise PureregError(
                f"row {new.label(row)} of the new data has {named(column, 'group')} = "
                f"{theirs.levels[theirs.codes[row]]}, for which the fit has no variance"
            )
        return codes


@dataclass(frozen=True, eq=False)
class Rows:
    """The n rows of a fit, with its fitted values so far, which a variance may follow."""

    n: int
    fitted: Floats | None = None
    response: str = "y"  # what messages call it

    def numbers(self, column: Any) -> Floats:
        """A column of finite numbers."""
        values = self.array(column)
        if values.dtype.kind not in "biuf":
            raise PureregError("times, coordinates and covariates must be numbers")
        if not np.isfinite(values).all():
            row = self.label(int(np.isfinite(values).argmin()))
            raise PureregError(f"a time, coordinate or covariate is not finite in row {row}")
        return values.astype(float)

    def covariate(self, column: Any) -> Floats:
        """What a variance follows: a column, or for None the fitted values."""
        return self.fitted if column is None and self.fitted is not None else self.numbers(column)

    def times(self, column: Any, series: Groups) -> tuple[Floats, str | None]:
        """The times, and their unit if they were dates. For None, each series' own row numbers."""
        if column is None:
            return np.argsort(series.order).astype(float), None
        return self.numbers(column), None

    def groups(self, column: Any) -> Groups:
        """The groups of a variance function. For None, all the rows are one."""
        if column is None:
            return Groups(np.zeros(self.n, dtype=np.intp), ("",))
        values = self.array(column)
        for row in np.flatnonzero((values != values) | (values == None))[:1]:  # noqa: E711
            raise PureregError(f"the group is missing in row {self.label(row)}")
        levels, codes = np.unique(values, return_inverse=True)
        return Groups(codes, tuple(map(str, levels.tolist())))

    def blocks(self, column: Any) -> Groups:
        """The groups of a correlation: errors in different ones are independent."""
        return self.groups(column)

    def label(self, row: int) -> str:
        """What a message calls a row."""
        return str(row + 1)

    def array(self, column: Any) -> Any:
        """The column itself, with one entry for each row."""
        if isinstance(column, str):
            raise PureregError(f"there is no table in which to find '{column}'; give an array")
        values = np.asarray(column)
        if values.shape != (self.n,):
            raise PureregError(
                f"a structure's column must have one entry for each of the {self.n} rows, but "
                f"its shape is {values.shape}"
            )
        return values


def named(column: Any, otherwise: str) -> str:
    """What a message calls a column: its name, if it has one."""
    return column if isinstance(column, str) else otherwise


def within(groups: Groups, column: Any) -> str:
    """The end of a correlation's description, if it has groups."""
    count = counted(len(groups.levels), "group")
    return "" if column is None else f", within {count} of {named(column, 'rows')}"


def check_pairs(name: str, groups: Groups) -> None:
    """Refuse to estimate a correlation if no two rows share a group."""
    if groups.sizes.max() == 1:
        who = "every group has" if len(groups.levels) > 1 else "there is"
        raise PureregError(f"{name} cannot be estimated: {who} only one row")

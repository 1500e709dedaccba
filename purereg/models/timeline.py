"""Which row comes before which, and how long before?

AR(1) errors need only that: the order of the rows within each series, and the gap from each row
to the one before it. Gaps are counted in their greatest common divisor, the step, so that the
fit does not depend on the unit of time. The first row of a series has an infinite gap.

>>> timeline = build_timeline(np.array([10.0, 0.0, 4.0]), None, str)
>>> timeline.order, timeline.gaps[timeline.kind], timeline.step
(array([1, 2, 0]), array([inf,  2.,  3.]), 2.0)
"""

import numbers
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from purereg.arrays import EPS, Bools, Floats, Ints
from purereg.data import Column, Factor, Source, format_number
from purereg.data.calendar import count_dates, parse_dates, unpack_dates
from purereg.errors import PureregError
from purereg.formula import Frame


@dataclass(frozen=True)
class AR1:
    """Errors whose correlation is phi ** |t - s|, for `gls`: nlme's corAR1 and corCAR1.

    time    the column of times: numbers or dates, in any order and with any gaps. Without it,
            the order of the rows is time, and a row that is left out leaves its gap. Gaps that
            are not whole numbers mean continuous time, in which phi is positive. Dates may be ISO
            text, or numbers such as 20240131 or 202401; the summary names their unit.
    group   the column that tells separate series apart; they share phi
    phi     the correlation per unit of time, to fix it rather than estimate it
    """

    time: str | None = None
    group: str | None = None
    phi: float | None = None

    def __post_init__(self) -> None:
        for option, name in (("time", self.time), ("group", self.group)):
            if name is not None and not isinstance(name, str):
                raise PureregError(f"{option} must be a column's name, not a {type(name).__name__}")
        phi: object = self.phi
        if phi is not None and not (isinstance(phi, numbers.Real) and abs(float(phi)) < 1):
            raise PureregError(f"phi must lie strictly between -1 and 1, not {phi!r}")


@dataclass(frozen=True, eq=False)
class Timeline:
    """The rows in time order, each with the gap that leads to it."""

    order: Ints
    gaps: Floats  # the distinct gaps, in steps, rising; the last is infinite
    kind: Ints  # for each row in time order, which of those gaps precedes it
    counts: Ints  # how often each occurs
    step: float  # in the user's unit; in continuous time, the median gap
    continuous: bool
    unit: str | None  # for dates

    @cached_property
    def odd(self) -> Bools:
        """Over which gaps a negative correlation stays negative."""
        return np.append(self.gaps[:-1] % 2 == 1, False)


def time_columns(correlation: AR1, source: Source) -> dict[str, Column]:
    """The full-length time and group columns, before any row is left out."""
    columns: dict[str, Column] = {}
    if correlation.group is not None:
        columns["group"] = source.factor(correlation.group)
    if correlation.time is not None:
        time = source.column(correlation.time)
        if isinstance(time, Factor):
            time = parse_dates(time, correlation.time)
        columns["time"] = time
        if not isinstance(time, np.ndarray) or time.ndim != 1:
            raise PureregError(f"the time column '{correlation.time}' must hold numbers or dates")
        if time.dtype.kind == "f" and np.isinf(time).any():
            label = source.labels.take(np.flatnonzero(np.isinf(time))[:1])[0]
            raise PureregError(f"the time column '{correlation.time}' is infinite in row {label}")
    elif isinstance(group := columns.get("group"), Factor):
        # Sorted by group, the rows of each series get consecutive places.
        columns["time"] = np.argsort(np.argsort(group.codes, kind="stable")).astype(float)
    return columns


def frame_timeline(frame: Frame, correlation: AR1 | None) -> Timeline:
    """The timeline of the rows that a fit uses. Independent rows are each their own series."""
    n = len(frame.rows)
    if correlation is None:
        first = np.zeros(n, dtype=np.intp)
        return Timeline(np.arange(n), np.array([np.inf]), first, np.array([n]), 1.0, False, None)
    # R would number only the rows that are left, and so close the gaps.
    time: Any = frame.extras.get("time", frame.rows.astype(float))
    group = frame.extras.get("group")

    def describe(pair: Ints) -> str:
        first, second = frame.row_labels.take(frame.rows[pair])
        at = time[pair[0]]
        when = f"{correlation.time} = {format_number(at) if time.dtype.kind == 'f' else at}"
        if isinstance(group, Factor):
            series = f"{correlation.group} = {group.levels[group.codes[pair[0]]]}"
            return f"rows {first} and {second} both have {when} within {series}"
        return f"rows {first} and {second} both have {when}; for several series, name a group"

    return build_timeline(time, group.codes if isinstance(group, Factor) else None, describe)


def build_timeline(time: Any, group: Ints | None, describe: Callable[[Ints], str]) -> Timeline:
    """Sort the rows and measure their gaps. `describe` words the error for two tied rows."""
    unit = None
    if time.dtype.kind == "f":
        time = unpack_dates(time)
    if time.dtype.kind == "M":
        time, unit = count_dates(time)
    order = np.argsort(time, kind="stable") if group is None else np.lexsort((time, group))
    gaps = np.diff(time[order], prepend=-np.inf)
    if group is not None:
        gaps[1:][np.diff(group[order]) != 0] = np.inf

    rounding = 8 * EPS * np.abs(time).max()  # times that differ by no more than this are tied
    if gaps.min() <= min(rounding, 0.5):
        i = int(gaps.argmin())
        raise PureregError(f"times must differ within a series: {describe(order[i - 1 : i + 1])}")

    distinct = np.unique(gaps)
    kind = np.searchsorted(distinct, gaps)
    finite = distinct[:-1]
    whole = np.rint(finite)  # times such as k * 0.1 * 10 are meant to be whole
    # From 2⁵³ on, every double is whole, so being whole says nothing.
    is_whole = (np.abs(finite - whole) <= min(rounding, 1e-6)) & (whole < 2**53)
    continuous = not is_whole.all()
    if continuous:
        step = float(np.median(gaps[gaps < np.inf]))
    else:
        distinct[:-1] = whole
        step = float(np.gcd.reduce(whole.astype(np.int64)) or 1)
    return Timeline(order, distinct / step, kind, np.bincount(kind), step, continuous, unit)

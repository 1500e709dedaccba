"""Which row comes before which, and how long before?

Serial correlation needs only that: the order of the rows within each series, and the gap from each
row to the one before it. Gaps are counted in their greatest common divisor, the step, so that the
fit does not depend on the unit of time. The first row of a series has an infinite gap.

>>> timeline = Timeline.of([10.0, 0.0, 4.0], None, Rows(3))
>>> timeline.order, timeline.gaps[timeline.gap_index], timeline.step
(array([1, 2, 0]), array([inf,  2.,  3.]), 2.0)
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from purereg.arrays import EPS, Floats, Ints
from purereg.covariance.rows import Groups, Rows, named, within
from purereg.errors import PureregError


@dataclass(frozen=True, eq=False)
class Timeline:
    """The rows in time order, each with the gap that leads to it."""

    times: Floats  # in the data's order
    series: Groups
    order: Ints
    gaps: Floats  # the distinct gaps, in steps, rising; the last is infinite
    gap_index: Ints  # for each row in time order, which of those gaps precedes it
    step: float  # in the user's unit; in continuous time, the median gap
    continuous: bool
    unit: str | None  # for dates

    @classmethod
    def of(cls, time: Any, group: Any, rows: Rows) -> "Timeline":
        """Sort the rows and measure their gaps."""
        series = rows.blocks(group)
        times, unit = rows.times(time, series)
        order = np.lexsort((times, series.codes))
        gaps = np.diff(times[order], prepend=-np.inf)
        gaps[series.sizes.cumsum()[:-1]] = np.inf

        rounding = 8 * EPS * np.abs(times).max()  # times that differ by no more than this are tied
        if gaps.min() <= min(rounding, 0.5):
            first, second = order[gaps.argmin() - 1], order[gaps.argmin()]
            level = series.levels[series.codes[first]]
            when = (
                f"the same {named(time, 'time')}"
                if unit
                else f"{named(time, 'time')} = {times[first]:.15g}"
            )
            where = f" within {named(group, 'group')} = {level}"
            raise PureregError(
                f"times must differ within a series: rows {rows.label(first)} and "
                f"{rows.label(second)} both have {when}"
                + ("; for several series, name a group" if group is None else where)
            )

        distinct = np.unique(gaps)
        gap_index = np.searchsorted(distinct, gaps)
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
        return cls(times, series, order, distinct / step, gap_index, step, continuous, unit)

    def with_short_runs(self, longest: int) -> tuple[Ints, Ints, Ints]:
        """`gap_index`, with each run of equal gaps cut short.

        Also, for each row, the entry that stands for it; and the entries that end a shortened run.
        """
        if longest not in self.shortened:
            rows = np.arange(len(self.order))
            run_start = np.maximum.accumulate(rows * (np.diff(self.gap_index, prepend=-1) != 0))
            kept = rows - run_start < longest
            stands_for = kept.cumsum() - 1
            ends = stands_for[rows - run_start == longest]
            self.shortened[longest] = self.gap_index[kept], stands_for, ends
        return self.shortened[longest]

    @cached_property
    def shortened(self) -> dict[int, tuple[Ints, Ints, Ints]]:
        """What `with_short_runs` has found so far."""
        return {}

    @property
    def family(self) -> tuple[Any, ...]:
        """What two timelines share if any process gives them the same correlations."""
        return "serial", self.order, self.gaps[self.gap_index]

    def describe(self, time: Any, group: Any) -> str:
        """As in "in year, within 3 groups of site"."""
        return f"in {'row order' if time is None else named(time, 'time')}" + within(
            self.series, group
        )

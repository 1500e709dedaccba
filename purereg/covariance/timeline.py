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
from numpy.lib.stride_tricks import sliding_window_view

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

    def cut(self, run_up: int) -> "Cut":
        """The gaps as short stretches, each led up to by so many of the rows before it."""
        run_up = min(run_up, int(self.series.sizes.max()))
        if run_up not in self.cuts:
            self.cuts[run_up] = Cut.of(self, run_up)
        return self.cuts[run_up]

    @cached_property
    def cuts(self) -> dict[int, "Cut"]:
        """What `cut` has found so far."""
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


@dataclass(frozen=True, eq=False)
class Cut:
    """A timeline in overlapping stretches, each a run-up and then rows of its own."""

    run_up: int
    stretches: Ints  # the distinct ones, as columns of gap indices
    which: Ints  # for each stretch in turn, which of those it is
    entry: Ints  # for each row, its place in the flattened `stretches`
    counts: Ints  # how many rows each such place stands for
    is_exact: bool  # whether every run-up goes back to the start of its series

    @classmethod
    def of(cls, timeline: Timeline, run_up: int) -> "Cut":
        """A stretch has half as many rows of its own as of run-up. A short series stays whole."""
        n, infinite = len(timeline.order), len(timeline.gaps) - 1
        run_up, own = (1, n) if n <= 1.5 * run_up else (run_up, (run_up + 1) // 2)
        padded = np.full(run_up + n + -n % own, infinite)
        padded[run_up : run_up + n] = timeline.gap_index
        windows = sliding_window_view(padded, run_up + own)[::own]
        seen: dict[bytes, int] = {}
        which = np.array([seen.setdefault(w.tobytes(), len(seen)) for w in windows], np.intp)
        stretches = windows[np.unique(which, return_index=True)[1]].T.copy()
        entry = (which[:, None] + len(seen) * (run_up + np.arange(own))).ravel()[:n]
        counts = np.bincount(entry, minlength=stretches.size)
        is_exact = own == n or run_up >= timeline.series.sizes.max()
        return cls(run_up, stretches, which, entry, counts, is_exact)

"""How far apart are two dates? That depends on the unit in which the series was kept.

Monthly data are one month apart, though that is 28 to 31 days, or anything up to 61 if the day of
the visit varies. Daily data are one day apart, though summer time makes that 23 or 25 hours.
Counted in too fine a unit, a negative correlation would change its sign with the parity of those
numbers, and be lost. So we look for the calendar's own unit. Irregular dates have none, and keep
their exact gaps.

>>> count_dates(np.array(["2024-01-31", "2024-02-29", "2024-04-30"], dtype="datetime64[D]"))
(array([0., 1., 3.]), 'month')
"""

import re
from contextlib import suppress
from typing import Any

import numpy as np

from purereg.arrays import Bools, Floats, Ints
from purereg.data import Factor
from purereg.errors import PureregError

HOUR, DAY, MONTH = 3600, 86400, 2_629_746  # in seconds; the month is the calendar's average
LEEWAY = 10 * DAY  # "the first Monday" moves by 6 days, and unequal months add 3 more
ZONES = sorted(range(-12, 15), key=abs)  # the hours by which local time may be ahead of UTC
ISO_DATE = r"\d{4}-\d\d(-\d\d([T ][\d:.]+)?)?"


def count_dates(dates: Any, group: Ints | None = None) -> tuple[Floats, str]:
    """The time from the first date of each row's group, and the name of its unit.

    The dates may come in any order, but none may be missing.
    """
    codes = np.zeros(len(dates), dtype=np.intp) if group is None else group
    order = np.lexsort((dates, codes))
    dates, first = dates[order], np.diff(codes[order], prepend=-1) != 0
    whole = dates.astype("datetime64[s]")  # a difference of nanoseconds overflows after 292 years
    fraction = (dates - whole) / np.timedelta64(1, "s")
    seconds = since_first(whole.astype(np.int64), first) + since_first(fraction, first)
    time = np.empty(len(dates))
    time[order], unit = in_own_unit(whole, seconds, first)
    return time, unit


def in_own_unit(dates: Any, seconds: Floats, first: Bools) -> tuple[Floats, str]:
    """Sorted dates in the largest unit that suits them. `first` marks where each group starts."""
    shortest = gaps(seconds, first).min(initial=np.inf)
    days = np.rint(seconds / DAY)
    # An hour's slip is summer time, unless the series has readings only hours apart.
    slip = np.abs(seconds - days * DAY)
    daily = not slip.any() or (shortest >= DAY / 2 and np.isin(slip, (0, HOUR)).all())
    months = whole_months(seconds, first)
    counted_in_days = daily and np.gcd.reduce(days.astype(np.int64)) >= 28  # as every four weeks
    if months is None and not counted_in_days:
        months = calendar_months(dates, seconds, first)
    if months is not None:
        return (months, "month") if (months % 12).any() else (months / 12, "year")
    return (days, "day") if daily else (seconds, "second")


def whole_months(seconds: Floats, first: Bools) -> Floats | None:
    """Months, if each group keeps to about one day of the month, such as the last working day."""
    months = np.rint(seconds / MONTH)
    slip, starts = seconds - months * MONTH, np.flatnonzero(first)
    wander = np.maximum.reduceat(slip, starts) - np.minimum.reduceat(slip, starts)
    return months if wander.max() <= LEEWAY and gaps(months, first).all() else None


def calendar_months(dates: Any, seconds: Floats, first: Bools) -> Floats | None:
    """Months, if each group has one date in each calendar month (or each third, ...), on any day.

    Dates with a time zone come to us in UTC, where midnight on the 1st may be in the month
    before. So times of day are tried on the calendar of each zone.
    """
    actual = gaps(seconds, first) / MONTH
    if actual.mean() < 0.5:
        return None
    timed = (dates != dates.astype("datetime64[D]")).any()
    for hours in ZONES if timed else [0]:
        local = dates + np.timedelta64(hours, "h")
        months = since_first(local.astype("datetime64[M]").astype(np.int64), first)
        if is_schedule(gaps(months, first), actual):
            return months.astype(float)
    return None


def is_schedule(counted: Ints, actual: Floats) -> bool:
    """Whether gaps, as counted on the calendar and in actual months, are those of regular visits.

    Up to a quarter may be longer than the rest, where a visit was missed. Visits every five weeks
    or so skip some months too, but there the actual gap is hardly longer.
    """
    step = counted.min()
    if step == 0 or (counted % step).any():
        return False
    missed = counted > step
    return not missed.any() or bool(missed.mean() <= 0.25 and actual[missed].mean() > 1.5 * step)


def since_first(values: Any, first: Bools) -> Any:
    """Each value less the first of its group."""
    return values - values[first][np.cumsum(first) - 1]


def gaps(values: Any, first: Bools) -> Any:
    """The differences between neighbours within a group."""
    return np.diff(values)[~first[1:]]


def parse_dates(text: Factor, name: str) -> Any:
    """A text column of ISO dates, as pandas leaves them when it reads a file."""
    with suppress(ValueError):
        if all(re.fullmatch(ISO_DATE, level) for level in text.levels):
            return np.array([*text.levels, "NaT"], dtype="datetime64[us]")[text.codes]
    raise PureregError(f"the time column '{name}' must hold numbers or dates, such as 2024-01-31")


def unpack_dates(time: Floats) -> Any:
    """Dates typed as 20240131 or 202401, if every number is one; otherwise the numbers.

    As numbers they would have a false gap at the end of each month, or of each year.
    """
    low, high = time.min(), time.max()
    daily = low > 1800_00_00 and high < 2200_00_00  # the years 1800 to 2199
    monthly = low > 1800_00 and high < 2200_00
    if not (daily or monthly) or low // 100 == high // 100:  # with no such end, numbers will do
        return time
    packed, day = np.divmod(time, 100) if daily else (time, np.ones(len(time)))
    year, month = np.divmod(packed, 100)
    months = ((year - 1970) * 12 + month - 1).astype(np.int64).astype("datetime64[M]")
    dates = months + (day - 1).astype(np.int64).astype("timedelta64[D]")
    # A day that its month does not have has spilled into another month.
    valid = (time % 1 == 0) & (month >= 1) & (month <= 12) & (dates.astype(months.dtype) == months)
    return dates if valid.all() else time

"""How far apart are two dates? That depends on the unit in which the series was kept.

Monthly data are one month apart, though that is 28 to 31 days, and daily data are one day apart,
though summer time makes that 23 or 25 hours. So we look for the calendar's own unit.

>>> count_dates(np.array(["2024-01-31", "2024-02-29", "2024-04-30"], dtype="datetime64[D]"))
(array([0., 1., 3.]), 'month')
"""

import re
from contextlib import suppress
from typing import Any

import numpy as np

from purereg.arrays import Floats
from purereg.data import Factor
from purereg.errors import PureregError

HOUR, DAY = 3600, 86400  # in seconds
ISO_DATE = r"\d{4}-\d\d(-\d\d([T ][\d:.]+)?)?"


def count_dates(dates: Any) -> tuple[Floats, str]:
    """Dates as numbers, in the largest unit that makes all their differences whole, and its name.

    Counted in days, month ends would be 28 to 31 apart, and the sign of a negative φ would
    follow the parity of those numbers. Summer time would do the same to days counted in hours.
    """
    first = dates.min()
    seconds = (dates - first) / np.timedelta64(1, "s")
    days = np.rint(seconds / DAY)
    slip = np.abs(seconds - days * DAY)
    if slip.any():
        # An hour's slip is summer time, unless the series has readings only hours apart.
        by_an_hour = np.isin(slip, (0, HOUR)).all()
        if not by_an_hour or np.diff(np.unique(seconds)).min() < DAY / 2:
            return seconds, "second"
    day = first.astype("datetime64[D]") + days.astype("timedelta64[D]")
    for date in (day, day + np.timedelta64(1, "D")):  # the same day of each month, or the last
        month = date.astype("datetime64[M]")
        if np.ptp((date - month).astype(np.int64)) == 0:
            months = (month - month.min()).astype(float)
            return (months, "month") if (months % 12).any() else (months / 12, "year")
    return days, "day"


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

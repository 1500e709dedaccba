"""Which value comes after which? The order that the tests of autocorrelation go by.

A vector is one series. A fit's residuals are in the order of its model of the errors, or of the
`time` that the caller names, or else of the rows. Repeated measures are many short series, and the
last row of one subject is no neighbour of the first row of the next: rows pair up only within a
group. A group of m rows has m - k pairs at lag k.

>>> two_subjects = Series(np.arange(5.0), np.arange(5), sizes=np.array([3, 2]), notes=())
>>> two_subjects.paired(1).tolist(), two_subjects.pair_counts(2).tolist()
([True, True, False, True], [5, 3, 1])
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from purereg.arrays import Bools, Floats, Ints
from purereg.diagnostics.covariates import Covariate, covariate
from purereg.diagnostics.residuals import Notes, values_of
from purereg.diagnostics.samples import deviations, known
from purereg.errors import PureregError
from purereg.fits.fit import Fit
from purereg.printing import counted

ROW_ORDER = "the row order is taken to be time"


@dataclass(frozen=True, eq=False)
class Series:
    """Values in order of time, one group after another.

    order   where each value was among the rows
    sizes   how many values each group has
    notes   what has been assumed about time
    """

    values: Floats
    order: Ints
    sizes: Ints
    notes: Notes

    @property
    def grouped(self) -> bool:
        return len(self.sizes) > 1

    @property
    def deviations(self) -> Floats:
        """The values less their mean. Grouped residuals are not centred, as in `nlme::ACF`."""
        return self.values if self.grouped else deviations(self.values)[0]

    def paired(self, lag: int) -> Bools:
        """Whether each value but the last `lag` is in the same group as the one `lag` later."""
        group = np.repeat(np.arange(len(self.sizes)), self.sizes)
        return np.equal(group[:-lag], group[lag:])

    def pair_counts(self, max_lag: int) -> Ints:
        """The number of pairs at each lag from 0."""
        ended = np.bincount(np.minimum(self.sizes, max_lag + 1), minlength=max_lag + 2).cumsum()
        lost = len(self.sizes) - ended[:-1]  # each further lag costs a pair in every longer group
        return len(self.values) - (lost.cumsum() - lost)

    def check_lag(self, lag: int) -> None:
        if lag >= (longest := self.sizes.max()):
            whole = "longest group" if self.grouped else "series"
            raise PureregError(
                f"lag must be less than the {longest} values of the {whole}, not {lag}"
            )


def series_of(x: Any, function: str, time: Any = None, group: Any = None) -> Series:
    """A vector as it stands, or a fit's normalized residuals in order of time."""
    values = values_of(x, function)
    if isinstance(x, Fit):
        return residual_series(x, x, time, group)
    if time is not None or group is not None:
        raise PureregError(f"{function} takes time= and group= only with a fit")
    if (absent := np.isnan(values)).any():
        raise PureregError(
            f"x is missing in row {absent.argmax() + 1}, and {function} will not close the gap"
        )
    if known(values, 2, function).min() == values.max():
        raise PureregError(f"{function} needs values that vary, and these are all equal")
    return Series(values, np.arange(len(values)), np.array([len(values)]), ())


def residual_series(fit: Fit, examined: Fit, time: Any, group: Any) -> Series:
    """The residuals of `examined`, which is the fit or a refit to some of its rows."""
    codes = group_codes(fit, examined, group)
    order, time_name, sizes = examined.time_order, fit.time_name, np.array([examined.nobs])
    if time is not None:
        clock = covariate(fit, time, "time").complete(examined)
        order, time_name = order_in_time(clock, codes), clock.name
    elif group is not None:
        order = order[np.argsort(codes[order], kind="stable")]
    if group is not None or examined.groups is not None:
        sizes = np.diff(np.flatnonzero(np.diff(codes[order], append=-1)), prepend=-1)

    if sizes.max() < 2:
        raise PureregError("no group has two rows, so no residual has a neighbour")
    notes = [f"the rows are in order of {time_name}" if time_name else ROW_ORDER]
    if len(sizes) > 1:
        notes.append(f"rows are paired only within each of the {len(sizes):,} groups")
    if (skipped := int(examined.rows[-1] - examined.rows[0]) + 1 - examined.nobs) > 0:
        left_out = counted(skipped, "row")
        notes.append(f"the rows used are treated as consecutive, across {left_out} left out")
    return Series(examined.normalized_residuals.take(order), order, sizes, tuple(notes))


def group_codes(fit: Fit, examined: Fit, group: Any) -> Ints:
    """Each examined row's group: the user's choice, or the fit's own, or one for all."""
    if group is not None:
        return covariate(fit, group, "group", groups=True).complete(examined).factor().codes
    return np.zeros(examined.nobs, np.intp) if examined.groups is None else examined.groups.codes


def order_in_time(clock: Covariate, codes: Ints) -> Ints:
    """The rows by group and then by time. A tie would leave their order to chance."""
    times = clock.numbers()
    order = np.lexsort((times, codes))
    tied = (np.diff(times[order]) == 0) & (np.diff(codes[order]) == 0)
    if tied.any():
        first, second = (clock.describe(order[tied.argmax() + k]) for k in (0, 1))
        raise PureregError(
            f"{first} and {second} have the same {clock.name}; name their groups with group="
        )
    return order

"""Do rows that belong together, in a group or in time, share part of their error?

Any sorted file looks autocorrelated. If it is sorted by the response, AR(1) errors would explain
each row by the one before and erase the slopes, so that order is never taken for time.

>>> import purereg as pr
>>> check_autocorrelation(Columns(pr.lm("nhtemp ~ wusa", pr.load("globwarm")))).suspects
('year',)
"""

from contextlib import suppress
from typing import Any

import numpy as np

from purereg.advice.checks import Check, Result, explaining, judged
from purereg.advice.columns import Columns
from purereg.arrays import Ints
from purereg.covariance import Spatial
from purereg.data import roles
from purereg.diagnostics.added import added_factor
from purereg.diagnostics.correlation import acf, ljung_box_test
from purereg.diagnostics.durbin_watson import dw_test
from purereg.distributions import pf
from purereg.errors import PureregError
from purereg.fits.fit import Fit

SMALL_CORRELATION = 0.1
SMALL_REMAINDER = 0.3  # few real series are exactly AR(1); below this, it has done its job


def check_grouping(columns: Columns) -> Check:
    """The F test for adding, as a factor, each column of groups that the model lacks."""
    results, own = [], getattr(columns.fit.options.get("correlation"), "group", None)
    for name, groups in columns.groups.items():
        fit, known = columns.fit, np.flatnonzero(groups.codes >= 0)
        rows = " to the normalized rows" if fit.whitener.correlated else ""
        with suppress(PureregError):  # too few rows have a group
            if len(known) < fit.nobs:
                fit, rows = fit.refit(fit.frame.take(known)), f"{rows} where it is known"
            F, df = added_factor(fit, groups.codes[known])
            if name != own and min(df) > 0:
                text = f"adding factor({name}){rows}: F{df} = {F:.3g}"
                results.append(explaining(float(pf(F, *df, lower_tail=False)), F, df, text, name))
    if not results:
        reason = "no other column has groups" if columns.table else columns.fit.frame.why_no_table
        return Check("grouping", "not run", reason)
    return judged("grouping", results)


def check_autocorrelation(columns: Columns) -> Check:
    """Durbin and Watson's test, in the fit's order and in that of any column of times."""
    fit, results = columns.fit, []
    if isinstance(fit.options.get("correlation"), Spatial):
        return Check("autocorrelation", "not run", "for errors in space, see plots.variogram")
    times = {} if fit.whitener.correlated else columns.times
    # A trend sorts the response too, but then there are dates, or the model has the time.
    trusted = [name for name, t in times.items() if roles.is_date(t) or name in columns.inputs]
    in_order = [name for name, t in times.items() if roles.is_sorted(t)]
    own = fit.time_name or max(in_order, key=trusted.count, default="")
    if fit.time_name or own in trusted or not sorts_response(fit, fit.time_order):
        test = ljung_box if fit.correlation_parameters else durbin_watson
        results.append(test(fit, own))
    for name, t in times.items():
        if name not in in_order and (name in trusted or not sorts_response(fit, np.argsort(t))):
            results.append(durbin_watson(fit, name, t))
    if not results:
        return Check("autocorrelation", "not run", "the response rises or falls with the row order")
    return judged("autocorrelation", results)


def durbin_watson(fit: Fit, name: str, time: Any = None) -> Result:
    test = dw_test(fit, alternative="two.sided", time=time)
    text = f"two-sided dw_test in order of {name or 'rows'}: DW = {test.statistic:.2f}"
    r = 1 - test.statistic / 2
    size = f"neighbours have a correlation of about {r:.2f}"
    return Result(test.p_value, r, text, size, abs(r) >= SMALL_CORRELATION, name)


def ljung_box(fit: Fit, name: str) -> Result:
    """Once a correlation has been fitted to the first lags, look at further ones."""
    length = fit.nobs // (len(fit.groups.levels) if fit.groups else 1)
    lag = max(min(12, length // 10), min(fit.correlation_parameters + 1, length - 1), 1)
    test, r = ljung_box_test(fit, lag=lag), acf(fit, max_lag=lag).values
    text = f"ljung_box_test to lag {lag}, in order of {name or 'rows'}: Q = {test.statistic:.3g}"
    k = 1 + abs(r[1:]).argmax()
    size = f"a correlation of {r[k]:.2f} is left at lag {k}"
    return Result(test.p_value, test.statistic, text, size, abs(r[k]) >= SMALL_REMAINDER)


def sorts_response(fit: Fit, order: Ints) -> bool:
    """Whether an order sorts the response: overall, within groups, or to break ties in X.

    A stationary series rises as often as it falls, however strong its correlation.
    """
    steps = np.sign(np.diff(fit.frame.y[order]))
    moves, at_ties = np.count_nonzero(steps), steps[np.diff(fit.fitted[order]) == 0]
    mostly_one_way = abs(steps.sum()) >= max(moves / 2, 2.5 * np.sqrt(moves))
    return bool(mostly_one_way or abs(at_ties.sum()) == np.count_nonzero(at_ties) >= 6)

"""Do rows that belong together, in a group or in time, share part of their error?

A shared error shows in the F test for adding the groups as a factor. That needs no column for each
level: taking the group means out of the residuals and the predictors leaves the same sum of
squares (Frisch and Waugh 1933, Econometrica 1, 387).

Any sorted file looks autocorrelated. If it is sorted by the response, AR(1) errors would explain
each row by the one before and erase the slopes, so that order is never taken for time.

>>> import purereg as pr
>>> check_autocorrelation(Columns(pr.lm("nhtemp ~ wusa", pr.load("globwarm")))).suspects
('year',)
"""

import numpy as np

from purereg.advice.checks import SMALL_SHARE, Check, Test, judged
from purereg.advice.columns import Columns, is_date
from purereg.arrays import Floats, Ints
from purereg.diagnostics import acf, dw_test, ljung_box_test
from purereg.distributions import pf
from purereg.fits.fit import Fit
from purereg.solvers.least_squares import least_squares

SMALL_CORRELATION = 0.1
SMALL_REMAINDER = 0.3  # few real series are exactly AR(1); below this, it has done its job


def check_grouping(columns: Columns) -> Check:
    """The F test for adding, as a factor, each column of groups that the model lacks."""
    fit, tests = columns.fit, []
    modelled = [getattr(fit.options.get("correlation"), "group", None)]
    for name in (name for name in columns.groups if name not in modelled):
        F, df = added_factor(fit, columns.groups[name].codes)
        rows = " to the normalized rows" * fit.whitener.correlated
        text = f"adding factor({name}){rows}: F{df} = {F:.3g}"
        if min(df) > 0:
            share = 1 - sum(df) / (df[1] + F * df[0])  # beyond what chance would explain
            tests.append((float(pf(F, *df, lower_tail=False)), -share, text, name))
    if not tests:
        return Check("grouping", "not run", fit.frame.why_no_table or "no other column has groups")
    check, share = judged("grouping", tests)
    return check.sized(f"it explains {share:.0%} of the residual variance", share >= SMALL_SHARE)


def added_factor(fit: Fit, codes: Ints) -> tuple[float, tuple[int, int]]:
    """F and its degrees of freedom. The rows whose group is missing form one more."""
    codes = np.where(codes < 0, codes.max() + 1, codes)
    ones = np.ones(fit.nobs) if fit.whitener.correlated else fit.whiten(np.ones(fit.nobs))
    sizes, e = np.bincount(codes, ones * ones), fit.normalized_residuals

    def within(x: Floats) -> Floats:
        left = x - ones * (np.bincount(codes, ones * x) / sizes)[codes]
        return left * (left @ left > 1e-16 * (x @ x))  # what is only rounding error is nothing

    Q = np.reshape([within(q) for q in fit.orthonormal_rows().T], (-1, fit.nobs)).T
    wider = least_squares(Q, within(e))
    df = wider.rank + len(sizes) - fit.rank, fit.nobs - wider.rank - len(sizes)
    rss = wider.residual_norm**2 + 1e-16 * (e @ e)
    return float((e @ e - rss) / rss * df[1] / max(df[0], 1)), df


def check_autocorrelation(columns: Columns) -> Check:
    """Durbin and Watson's test, in the fit's order and in that of any column of times.

    Once a correlation has been fitted to lag 1, Ljung and Box's test looks at further lags.
    """
    fit, tests = columns.fit, []
    times = {} if fit.whitener.correlated else columns.times
    # A trend sorts the response too, but then there are dates, or the model has the time.
    sure = [name for name in times if is_date(columns.ordered[name]) or name not in columns.others]
    aligned = [name for name, t in times.items() if abs(np.sign(np.diff(t)).mean()) == 1]
    time = fit.time_name or max(aligned, key=sure.count, default="")
    if fit.time_name or time in sure or not by_response(fit, fit.time_order):
        tests.append(ljung_box(fit) if fit.correlation_parameters else durbin_watson(fit, time))
    for name, t in times.items():
        if name not in aligned and (name in sure or not by_response(fit, np.argsort(t))):
            tests.append(durbin_watson(fit, name, t))
    if not tests:
        return Check("autocorrelation", "not run", "the response rises or falls with the row order")
    check, r = judged("autocorrelation", tests)
    small = SMALL_REMAINDER if fit.correlation_parameters else SMALL_CORRELATION
    return check.sized(f"the correlation is about {r:.2f}", abs(r) >= small)


def durbin_watson(fit: Fit, name: str, time: Floats | None = None) -> Test:
    test = dw_test(fit, alternative="two.sided", time=time)
    text = f"two-sided dw_test in order of {name or 'rows'}: DW = {test.statistic:.2f}"
    return test.p_value, test.statistic / 2 - 1, text, name


def ljung_box(fit: Fit) -> Test:
    length = fit.nobs // (len(fit.groups.levels) if fit.groups else 1)
    lag = max(min(12, length // 10), min(fit.correlation_parameters + 1, length - 1), 1)
    test, r = ljung_box_test(fit, lag=lag), acf(fit, max_lag=lag).values[1:]
    text = f"ljung_box_test to lag {lag}, worst at {abs(r).argmax() + 1}: Q = {test.statistic:.3g}"
    return test.p_value, -r[abs(r).argmax()], text, ""


def by_response(fit: Fit, order: Ints) -> bool:
    """Whether an order sorts the response: overall, within groups, or to break ties in X.

    A stationary series rises as often as it falls, however strong its correlation.
    """
    steps = np.sign(np.diff(fit.frame.y[order]))
    moves, tied = np.count_nonzero(steps), steps[np.diff(fit.fitted[order]) == 0]
    overall = abs(steps.sum()) >= max(moves / 2, 2.5 * np.sqrt(moves))
    return bool(overall or abs(tied.sum()) == np.count_nonzero(tied) >= 6)

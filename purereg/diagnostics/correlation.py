"""Does each error remember the ones before it?

With d the deviations from the mean, let Sₖ = Σ dₜ dₜ₊ₖ over the Nₖ pairs that are k steps apart
(series.py). The autocorrelation at lag k is

    rₖ = Sₖ / S₀.

For n independent values it has the variance Nₖ / (n (n + 2)), about 1/n, which gives the band.
Ljung and Box's

    Q = n (n + 2) Σ rₖ² / Nₖ

is then chi-square. In short groups Nₖ is far below n, and would shrink rₖ, so there we report
rₖ n / Nₖ, as nlme does. The partial autocorrelation is what lag k adds to the best prediction from
the shorter lags. For AR(1) errors the rₖ fade as φᵏ, and only the first partial one is not zero.

Ljung and Box (1978), Biometrika 65, 297. Durbin (1960), Rev. Int. Statist. Inst. 28, 233.

>>> acf([1.0, 2.0, 3.0, 4.0]).values
array([ 1.  ,  0.25, -0.3 , -0.45])
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from purereg.arrays import Floats, Ints, take_rows
from purereg.diagnostics.residuals import Notes, fit_to_examine
from purereg.diagnostics.result import HypothesisTest
from purereg.diagnostics.samples import groups_by_size
from purereg.diagnostics.series import Series, residual_series, series_of
from purereg.distributions import pchisq
from purereg.errors import check_count, quiet
from purereg.fits.fit import Fit
from purereg.printing import counted, grid, paragraph

FEW_LAGS = 200  # at 1e6 rows, one Fourier transform costs as much as this many sums
Z_975 = 1.959963984540054  # Φ⁻¹(0.975)
LAGS_ARE_SPENT = "the fit has used up the first lags, so this p-value errs high; test more lags"


@quiet
def acf(
    x: Any, *, max_lag: int | None = None, time: Any = None, group: Any = None
) -> "Correlogram":
    """The autocorrelations from lag 0, as R's `acf` gives them, or for groups `nlme::ACF`.

    x             a vector with nothing missing, or a fit, for its normalized residuals
    max_lag       by default 10 log10(n), and less than n, the length of the longest series
    time, group   columns that order a fit's rows and split them into series; by default those of
                  its model of the errors, or else the rows are one series as they stand
    """
    series = series_of(x, "acf", time, group)
    r, band = autocorrelations(series, last_lag(max_lag, series, least=0))
    return Correlogram(np.arange(len(r)), r, band, False, series.notes)


@quiet
def pacf(
    x: Any, *, max_lag: int | None = None, time: Any = None, group: Any = None
) -> "Correlogram":
    """The partial autocorrelations from lag 1, as R's `pacf` gives them. Arguments as for `acf`."""
    series = series_of(x, "pacf", time, group)
    r, band = autocorrelations(series, last_lag(max_lag, series, least=1))
    # Durbin's recursion: `a` predicts a value from the k before it, with this error variance.
    partial, a, variance = np.full(len(r) - 1, np.nan), np.empty(len(r) - 1), 1.0
    for k in range(len(partial)):
        new = (r[k + 1] - a[:k] @ r[k:0:-1]) / variance
        if not abs(new) <= 1:  # from a few pairs in short groups, r can be that of no series
            break
        partial[k] = a[k] = new
        a[:k] -= new * a[:k][::-1]
        variance *= 1 - new * new
    band = band if isinstance(band, float) else band[1:]
    return Correlogram(np.arange(1, len(r)), partial, band, True, series.notes)


@quiet
def ljung_box_test(
    x: Any, *, lag: int | None = None, time: Any = None, group: Any = None
) -> HypothesisTest:
    """Are the first `lag` autocorrelations all zero? R's `Box.test(type = "Ljung-Box")`.

    x, time and group are as for `acf`. Each parameter of a correlation that gls has estimated
    costs a degree of freedom, so `lag` is by default one more than their number.
    """
    spent = x.correlation_parameters if isinstance(x, Fit) else 0
    lag = spent + 1 if lag is None else lag
    check_count("lag", lag)
    notes: Notes = ()
    df, expected = int(lag), np.zeros(1)
    if isinstance(x, Fit):
        fit, notes = fit_to_examine(x, "ljung_box_test")
        series = residual_series(x, fit, time, group)
        series.check_lag(lag)
        if series.grouped:
            expected = expected_correlations(fit, series, lag)
        if spent:
            used = f"the fitted correlation has used {counted(spent, 'degree')} of freedom"
            notes, df = (*notes, LAGS_ARE_SPENT if lag <= spent else used), max(1, df - spent)
    else:
        series = series_of(x, "ljung_box_test", time, group)
        series.check_lag(lag)
    n, S = len(series.values), lag_sums(series, lag)
    r = S[1:] / S[0] - expected
    Q = float(n * (n + 2.0) * (r * r / series.pair_counts(lag)[1:]).sum())
    span = "at lag 1" if lag == 1 else f"at lags 1 to {lag}"
    claims = f"there is no autocorrelation {span}", f"there is autocorrelation {span}"
    p = float(pchisq(Q, df, lower_tail=False))
    return HypothesisTest("Ljung-Box test", "Q", Q, df, p, *claims, notes + series.notes)


def expected_correlations(fit: Fit, series: Series, max_lag: int) -> Floats:
    """The mean of rₖ from lag 1, if the errors are independent: Cov(e) is I - QQᵀ, not I.

    In one long series that is negligible. But a mean fitted to each group of m rows correlates
    its residuals by -1/(m - 1), and many groups would make that look like a fault.
    """
    Q = take_rows(fit.orthonormal_rows(), series.order)
    sums = [np.einsum("ij,ij->i", Q[:-k], Q[k:]) @ series.paired(k) for k in range(1, max_lag + 1)]
    return -np.array(sums) / (fit.nobs - fit.rank)


def autocorrelations(series: Series, max_lag: int) -> tuple[Floats, Floats | float]:
    """r₀ to r at max_lag, and the half-width of the 95% band: for groups, one for each lag."""
    n, S = len(series.values), lag_sums(series, max_lag)
    if not series.grouped:
        return S / S[0], Z_975 / math.sqrt(n)
    pairs = series.pair_counts(max_lag)
    return S / S[0] * n / pairs, Z_975 / np.sqrt(pairs)


def lag_sums(series: Series, max_lag: int) -> Floats:
    """S₀ to S at max_lag."""
    S = np.zeros(max_lag + 1)
    for _, D in groups_by_size(series.deviations, series.sizes):
        m = D.shape[1]
        lags = min(max_lag + 1, m)
        if lags <= FEW_LAGS:  # with zeros between the groups, they can be summed as one series
            d = (D if len(D) == 1 else np.hstack([D, np.zeros((len(D), lags))])).ravel()
            S[:lags] += [d[k:].dot(d[: len(d) - k]) for k in range(lags)]
        else:
            size = 1 << (m + lags).bit_length()  # padded, so that the ends do not wrap round
            S[:lags] += np.fft.irfft((np.abs(np.fft.rfft(D, size)) ** 2).sum(axis=0))[:lags]
    return S


def last_lag(max_lag: int | None, series: Series, least: int) -> int:
    if max_lag is not None:
        check_count("max_lag", max_lag, least)
    n = int(series.sizes.max())
    return min(int(10 * math.log10(n) if max_lag is None else max_lag), n - 1)


@dataclass(frozen=True, eq=False, repr=False)
class Correlogram:
    """Correlations by lag. For independent values, 95% of them fall within ±`band`.

    Groups have fewer pairs at each further lag, so their `band` has a value for each.
    """

    lags: Ints
    values: Floats
    band: Floats | float
    partial: bool
    notes: Notes

    def __repr__(self) -> str:
        kind = "Partial autocorrelations" if self.partial else "Autocorrelations"
        heading = f"{kind}; * is outside the 95% band"
        columns = {"lag": list(map(str, self.lags)), "value": [f"{r:.3f}" for r in self.values]}
        if isinstance(self.band, float):
            heading += f" of +/-{self.band:.3f}"
        else:
            columns["band"] = [f"+/-{half:.3f}" for half in self.band]
        outside = (np.abs(self.values) > self.band) & (self.lags > 0)
        columns[""] = ["*" * bool(beyond) for beyond in outside]
        notes = [line for note in self.notes for line in paragraph(f"Note: {note}.", "  ")]
        return "\n".join([heading, *grid(dict(columns)), *notes])

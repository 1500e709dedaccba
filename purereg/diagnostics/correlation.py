"""Does each error remember the ones before it?

With d the deviations from the mean, the autocorrelation at lag k is

    rₖ = Σ dₜ dₜ₊ₖ / Σ dₜ².

For independent values each rₖ is about N(0, 1/n), which gives the band, and Ljung and Box's

    Q = n (n + 2) Σ rₖ² / (n - k)

is chi-square. The partial autocorrelation is what lag k adds to the best prediction from the
shorter lags. For AR(1) errors the rₖ fade as φᵏ, and only the first partial one is not zero.

Ljung and Box (1978), Biometrika 65, 297. Durbin (1960), Rev. Int. Statist. Inst. 28, 233.

>>> acf([1.0, 2.0, 3.0, 4.0]).values
array([ 1.  ,  0.25, -0.3 , -0.45])
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.diagnostics.residuals import Notes, deviations, fit_to_examine, known, values_of
from purereg.diagnostics.result import HypothesisTest
from purereg.distributions import pchisq, qnorm
from purereg.errors import PureregError, check_count, quiet
from purereg.fits.fit import Fit
from purereg.models.gls_fit import GlsFit
from purereg.printing import counted, grid, paragraph

FEW_LAGS = 200  # beyond this many, one Fourier transform is cheaper than a sum for each
LAG_ONE_IS_SPENT = "phi was fitted to lag 1, so this p-value errs high; test several lags as well"


@dataclass(frozen=True, eq=False, repr=False)
class Correlogram:
    """Correlations by lag. For independent values, 95% of them fall within ±`band`."""

    lags: Ints
    values: Floats
    band: float
    partial: bool
    notes: Notes

    def __repr__(self) -> str:
        kind = "Partial autocorrelations" if self.partial else "Autocorrelations"
        outside = (np.abs(self.values) > self.band) & (self.lags > 0)
        columns = {
            "lag": [str(lag) for lag in self.lags],
            "value": [f"{value:.3f}" for value in self.values],
            "": ["*" * bool(beyond) for beyond in outside],
        }
        notes = [line for note in self.notes for line in paragraph(f"Note: {note}.", "  ")]
        heading = f"{kind}; * is outside the 95% band of +/-{self.band:.3f}"
        return "\n".join([heading, *grid(dict(columns)), *notes])


@quiet
def acf(x: Any, *, max_lag: int | None = None) -> Correlogram:
    """The autocorrelations of a series from lag 0, as R's `acf` gives them.

    x         a vector with nothing missing, or a fit, for its normalized residuals in time order
    max_lag   by default 10 log10(n), and never more than n - 1
    """
    d, notes = series(x, "acf")
    r = autocorrelations(d, last_lag(max_lag, len(d), least=0))
    return Correlogram(np.arange(len(r)), r, band(len(d)), False, notes)


@quiet
def pacf(x: Any, *, max_lag: int | None = None) -> Correlogram:
    """The partial autocorrelations from lag 1, as R's `pacf` gives them. Arguments as for `acf`."""
    d, notes = series(x, "pacf")
    r = autocorrelations(d, last_lag(max_lag, len(d), least=1))
    # Durbin's recursion: `a` predicts a value from the k before it, and misses this much variance.
    partial, a, missed = np.empty(len(r) - 1), np.empty(len(r) - 1), 1.0
    for k in range(len(partial)):
        partial[k] = a[k] = new = (r[k + 1] - a[:k] @ r[k:0:-1]) / missed
        a[:k] -= new * a[:k][::-1]
        missed *= 1 - new * new
    return Correlogram(np.arange(1, len(r)), partial, band(len(d)), True, notes)


@quiet
def ljung_box_test(x: Any, *, lag: int = 1) -> HypothesisTest:
    """Are the first `lag` autocorrelations all zero? R's `Box.test(type = "Ljung-Box")`.

    x is a vector or a fit. If gls has estimated phi, that costs a degree of freedom, so use
    several lags.
    """
    check_count("lag", lag)
    x, notes = fit_to_examine(x, "ljung_box_test") if isinstance(x, Fit) else (x, ())
    d, order_notes = series(x, "ljung_box_test")
    n, df = len(d), int(lag)
    if lag >= n:
        raise PureregError(f"lag must be less than the {n} values of the series, not {lag}")
    if has_estimated_phi(x):
        df = max(1, df - 1)
        notes += (LAG_ONE_IS_SPENT if lag == 1 else "phi has used one degree of freedom",)
    Q = ljung_box(autocorrelations(d, lag)[1:], n)
    span = "at lag 1" if lag == 1 else f"at lags 1 to {lag}"
    claims = f"there is no autocorrelation {span}", f"there is autocorrelation {span}"
    p = float(pchisq(Q, df, lower_tail=False))
    return HypothesisTest("Ljung-Box test", "Q", Q, df, p, *claims, notes + order_notes)


def ljung_box(r: Floats, n: int) -> float:
    """Q, from the autocorrelations at lags 1, 2, ..."""
    return float(n * (n + 2.0) * (r * r / (n - np.arange(1, len(r) + 1))).sum())


def has_estimated_phi(fit: object) -> bool:
    return isinstance(fit, GlsFit) and fit.peak is not None


def autocorrelations(d: Floats, max_lag: int) -> Floats:
    """r₀ to r at max_lag, from deviations."""
    n = len(d)
    if max_lag <= FEW_LAGS:
        sums = np.array([d[k:] @ d[: n - k] for k in range(max_lag + 1)])
    else:
        size = 1 << int(n + max_lag).bit_length()  # padded, so that the ends do not wrap round
        sums = np.fft.irfft(np.abs(np.fft.rfft(d, size)) ** 2)[: max_lag + 1]
    return sums / sums[0]


def series(x: Any, function: str) -> tuple[Floats, Notes]:
    """The deviations in time order, and what has been assumed about time."""
    values = values_of(x, function)
    if (absent := np.isnan(values)).any():
        raise PureregError(
            f"x is missing in row {absent.argmax() + 1}, and {function} will not close the gap"
        )
    values, notes = (values[x.time_order], time_notes(x)) if isinstance(x, Fit) else (values, ())
    d = deviations(known(values, 2, function))[0]
    if not d.any():
        raise PureregError(f"{function} needs values that vary, and these are all equal")
    return d, notes


def time_notes(fit: Fit) -> Notes:
    time = time_column(fit)
    order = f"the rows are in order of {time}" if time else "the row order is taken to be time"
    skipped = int(fit.rows[-1] - fit.rows[0]) + 1 - len(fit.rows)
    gaps = f"the rows used are treated as consecutive, across {counted(skipped, 'row')} left out"
    return (order, gaps) if skipped else (order,)


def time_column(fit: Fit) -> str | None:
    return fit.correlation.time if isinstance(fit, GlsFit) and fit.correlation else None


def last_lag(max_lag: int | None, n: int, least: int) -> int:
    if max_lag is not None:
        check_count("max_lag", max_lag, least)
    return min(int(10 * math.log10(n) if max_lag is None else max_lag), n - 1)


def band(n: int) -> float:
    return float(qnorm(0.975)) / math.sqrt(n)

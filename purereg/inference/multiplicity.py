"""How do we keep the chance of any false finding at 5%, when k means are compared in all pairs?

There are m = k(k - 1)/2 differences, and some will look large by chance.

    Tukey        If the means are equal, the largest |t|√2 follows the studentized range, so refer
                 every t to that. This is exact if the means are independent and equally precise,
                 and errs on the safe side if they are only independent.
    Bonferroni   Test each at 5%/m. This holds for any design.
    Holm         Multiply the smallest p-value by m, the next by m - 1, and so on. It holds as
                 widely and finds more, but it gives no intervals.

Tukey (1949), Biometrics 5, 99. Hayter (1984), Ann. Statist. 12, 61. Holm (1979), Scand. J.
Statist. 6, 65.

>>> holm(np.array([[0.04, 0.01, 0.03]]))
array([[0.06, 0.03, 0.06]])
"""

import math

import numpy as np

from purereg.arrays import Floats
from purereg.distributions import ptukey, qt, qtukey
from purereg.fits.combinations import Combinations

ADJUSTMENTS = {
    "tukey": "p-values and intervals are Tukey's, for {k} means.",
    "holm": "p-values are Holm's and intervals Bonferroni's, for {m} pairs.",
    "bonferroni": "p-values and intervals are Bonferroni's, for {m} pairs.",
    "none": "p-values and intervals are not adjusted for the number of pairs.",
}


def adjusted(found: Combinations, k: int, adjust: str, level: float) -> tuple[Floats, Floats]:
    """The p-values and intervals of differences that come in families: all pairs of k means."""
    if adjust == "none" or k == 2:
        return found.p_value, found.interval(level)
    size = k * (k - 1) // 2
    # A difference that cannot be estimated is no chance of a false finding.
    m = np.isfinite(found.estimate).reshape(-1, size).sum(axis=1).clip(1).repeat(size)
    df = np.where(found.df > 0, found.df, np.nan)
    # Quantiles are dear, and most pairs share theirs. A complex number holds both parameters.
    distinct, which = np.unique(m + 1j * df.round(9), return_inverse=True)
    if adjust == "tukey":
        p_value = ptukey(math.sqrt(2) * np.abs(found.t_value), n_means(m), df, lower_tail=False)
        critical = qtukey(level, n_means(distinct.real), distinct.imag) / math.sqrt(2)
    else:
        p = found.p_value
        p_value = holm(p.reshape(-1, size)).ravel() if adjust == "holm" else np.minimum(m * p, 1)
        critical = qt((1 - level) / (2 * distinct.real), distinct.imag, lower_tail=False)
    margin = critical[which] * found.std_error
    return p_value, np.column_stack([found.estimate - margin, found.estimate + margin])


def n_means(m: Floats) -> Floats:
    """How many means have m pairs."""
    return (1 + np.sqrt(1 + 8 * m)) / 2


def holm(p: Floats) -> Floats:
    """Holm's p-values, for a family in each row. NaN stays NaN, and does not count."""
    order = np.argsort(p, axis=1)
    remaining = np.isfinite(p).sum(axis=1, keepdims=True) - np.arange(p.shape[1])
    # No hypothesis is rejected unless all those with smaller p-values are.
    stepped = np.maximum.accumulate(np.take_along_axis(p, order, axis=1) * remaining, axis=1)
    return np.take_along_axis(np.minimum(stepped, 1), np.argsort(order, axis=1), axis=1)

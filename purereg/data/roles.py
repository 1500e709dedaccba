"""What could a column be, to judge by its values alone: groups, times, or a rating?

A group's values repeat. A time's values do not, and they advance by steps that are mostly alike.
The thresholds are conventions, tried on the working part of benchmarks/advice.py.

>>> is_clock(np.array([3.0, 1, 2, 5, 4])), len(as_groups(np.array([7.0, 9, 7, 9])).levels)
(True, 2)
"""

from typing import Any

import numpy as np

from purereg.arrays import Floats
from purereg.data.columns import Column
from purereg.data.factors import Factor
from purereg.numerics.scaling import spaced

FEW_LEVELS = 8  # a factor with more is a sample of subjects or sites, not a set of treatments


def as_groups(column: Column) -> Factor | None:
    """A column as numbered groups, if it has few gaps, and its values repeat and are labels.

    A rounded measurement also repeats, but is common in its middle and rare at its ends. Numbers
    that name groups are whole; and few, or about equally common, or listed one after another.
    """
    x: Any = column.codes if isinstance(column, Factor) else np.asarray(column)
    known = x >= 0 if isinstance(column, Factor) else x == x
    is_number = isinstance(column, np.ndarray) and x.dtype.kind == "f"
    if known.mean() < 0.8 or (is_number and (x[:100] % 1 > 0).any()):
        return None
    codes = np.full(len(x), -1)
    _, codes[known], sizes = np.unique(x[known], return_inverse=True, return_counts=True)
    if len(sizes) < 2 or sizes.mean() < 1.5:
        return None
    in_runs = np.count_nonzero(np.diff(codes[known])) < len(sizes)
    if is_number and not (len(sizes) <= FEW_LEVELS or sizes.var() <= sizes.mean() or in_runs):
        return None
    return Factor(codes, tuple(map(str, range(len(sizes)))))


def are_bands(groups: Factor, y: Floats) -> bool:
    """Whether the groups are only y cut into bands, as grades are: each ends where one begins."""
    order = np.argsort(y)
    order = order[groups.codes[order] >= 0]
    borders, steps = np.diff(groups.codes[order]) != 0, np.diff(y[order])
    if np.count_nonzero(borders) >= len(groups.levels):  # they overlap
        return False
    widest_within = steps[~borders].max()
    return bool(widest_within == 0 or steps[borders].min() <= 2 * widest_within)


def is_date(t: Any) -> bool:
    """Whether these are dates, or numbers that all could be years."""
    return bool(t.dtype.kind == "M" or 1500 < t.min() <= t.max() < 2200)


def is_clock(t: Any) -> bool:
    """Whether no value repeats, and they are dates, or mostly the same step apart."""
    steps = np.diff(np.sort(t)).astype(float)
    if not (len(steps) and steps.all()):
        return False
    return is_date(t) or bool(np.mean(np.abs(steps / np.median(steps) - 1) < 0.1) > 0.7)


def is_clock_within(t: Any, groups: Factor) -> bool:
    """Whether no value repeats within a group, and they are dates, or shared as visits are."""
    visits, codes = np.unique(t, return_inverse=True)
    pairs = np.unique(codes + float(len(visits)) * groups.codes)
    return len(pairs) == len(t) and (2 * len(visits) <= len(t) or is_date(t))


def is_rating(y: Floats) -> bool:
    """Whether there are only a few values, close together, as in a rating or a small count."""
    if not has_at_most(min(11, len(y) // 3), y) or y.min() == y.max():
        return False
    return bool(np.ptp(y) <= 10 * np.diff(np.unique(y)).min())


def has_at_most(count: int, x: Floats) -> bool:
    """Whether x has so few distinct values. Its first rows usually show that it has not."""
    return len(set(x[:50].tolist())) <= count and len(np.unique(x)) <= count


def missing_code(x: Floats) -> float | None:
    """An end of x, such as -999, that repeats and lies further out than a measurement would.

    The top dose of an experiment can do that too, so among few values it must be all nines.
    """
    for end in (x.min(), x.max()):
        count = np.count_nonzero(x == end)
        if end == 0 or not 2 <= count <= len(x) - 5:
            continue
        rest = x[x != end]
        gap, spread = np.abs(rest - end).min(), np.ptp(np.quantile(rest, [0.25, 0.75]))
        needed = spread / 2 if end < 0 <= rest.min() else max(np.ptp(rest), 3 * spread)
        is_nines = abs(end) >= 99 and set(f"{abs(end):.15g}") <= set("9.")
        if gap > needed and (is_nines or (count >= 3 and not has_at_most(9, rest))):
            return float(end)
    return None


def is_sorted(x: Any) -> bool:
    """Whether x never falls, or never rises."""
    return bool((x[1:] >= x[:-1]).all() or (x[1:] <= x[:-1]).all())


def has_common_value(y: Floats) -> bool:
    """Whether over a quarter of the rows share one value, such as a floor."""
    sample = spaced(y)
    return bool(np.unique(sample, return_counts=True)[1].max() > max(len(sample) / 4, 2))

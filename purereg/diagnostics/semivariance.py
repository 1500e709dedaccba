"""How does the likeness of two errors fade with the distance between them? The variogram.

Two errors of variance 1 and correlation ρ have E (rᵢ - rⱼ)² / 2 = 1 - ρ. So take that half square
for every pair of residuals in one group, and average it over pairs that are about equally far
apart. Independent errors give a level 1. Correlated ones start lower and rise to 1 at their range;
a start above 0 is a nugget, and a rise without end is a trend that the model lacks.

Unlike the autocorrelations, it needs no regular steps, and works in space as well as in time.

Matheron (1963), Economic Geology 58, 1246. Pinheiro and Bates (2000), Mixed-Effects Models in S
and S-PLUS, section 5.3.

>>> import purereg as pr
>>> fit = pr.lm("y ~ 1", {"y": [1.0, 2.0, 3.0], "t": [0, 10, 20]})
>>> variogram(fit, "t")["semivariance"].round(9)
array([0.5, 2. ])
"""

import math
from typing import Any

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.data import Table
from purereg.diagnostics.covariates import covariate
from purereg.diagnostics.residuals import fit_to_examine
from purereg.diagnostics.series import group_codes
from purereg.errors import PureregError, check_count, quiet
from purereg.fits.fit import Fit
from purereg.numerics.scaling import binary_scale, scale_rows

MOST_PAIRS = 2_000_000  # those of 2,000 points; sampling so many errs by 0.5% in each of 20 bins


@quiet
def variogram(
    fit: Any,
    *coordinates: Any,
    group: Any = None,
    bins: int = 20,
    max_distance: float = math.inf,
    normalized: bool = False,
) -> Table:
    """The semivariance of a fit's residuals by distance, as `nlme::Variogram` gives it.

    coordinates    columns of times or places; by default the fit's own, or else the row order
    group          a column within whose levels to pair the rows; by default the fit's own
    bins           how many classes of distance, with about equally many pairs in each
    max_distance   leave out the pairs that are further apart
    normalized     whiten the residuals first, which leaves a level line if the correlation is right

    The result has each bin's median `distance`, `semivariance` and number of `pairs`, and what
    the fit's `model` expects. Of more than 2 million pairs it takes a random sample.
    """
    check_count("bins", bins)
    if not (isinstance(max_distance, int | float | np.number) and max_distance > 0):
        raise PureregError(f"max_distance must be a positive number, not {max_distance!r}")
    examined = fit_to_examine(fit, "variogram")[0]
    codes = group_codes(fit, examined, group)
    places = places_of(fit, examined, coordinates, codes)
    pearson = scale_rows(examined.residuals, examined.whitener.weights) / examined.error_scale
    r = examined.normalized_residuals if normalized else pearson

    i, j, total = pairs_within(codes, places[:, 0], max_distance)
    title = "Variogram" + f", from {len(i):,} random pairs of {total:,}" * (len(i) < total)
    unit = binary_scale(places.ravel())  # so that no square overflows
    distance = unit * np.sqrt(sum((x[i] - x[j]) ** 2 for x in places.T / unit))
    if not (near := distance <= max_distance).any():
        raise PureregError("variogram finds no two rows in one group and within max_distance")
    columns = binned(distance[near], (r[i] - r[j])[near] ** 2 / 2, bins)

    if normalized or not fit.whitener.correlated:
        # Residuals are smaller than errors, so their level is (n - p) / n, not quite 1.
        columns["model"] = np.full(len(columns["pairs"]), r @ r / len(r))
    elif coordinates or group is not None:  # the fit's correlation goes by other distances
        columns["model"] = np.full(len(columns["pairs"]), np.nan)
    else:
        columns["model"] = 1 - fit.correlation_at(columns["distance"])
    return Table(columns, title=title)


def places_of(fit: Fit, examined: Fit, coordinates: tuple[Any, ...], codes: Ints) -> Floats:
    """A row of coordinates for each row examined."""
    if coordinates:
        found = [covariate(fit, one, "coordinates").complete(examined) for one in coordinates]
        return np.column_stack([one.numbers() for one in found])
    if (own := getattr(examined, "places", None)) is not None:
        return own
    if codes.any():  # sorted by group, the rows of each get consecutive numbers
        return np.argsort(np.argsort(codes, kind="stable"))[:, None].astype(np.float64)
    return examined.rows[:, None].astype(np.float64)


def pairs_within(codes: Ints, x: Floats, reach: float) -> tuple[Ints, Ints, int]:
    """Pairs of rows of one group whose x are within reach, and how many such there are.

    In order of group and x, a row's partners are the next few rows. So we can number the pairs
    without listing them, and turn all the numbers, or a sample of them, back into rows.
    """
    keys = codes + 1j * x  # complex numbers sort by their real part, and then by the other
    order = np.argsort(keys)
    reach = min(reach, float(np.ptp(x))) * (1 + 1e-9)  # rounding must not lose a pair
    partners = keys[order].searchsorted(keys[order] + 1j * reach, "right") - np.arange(len(x)) - 1
    ends = np.cumsum(partners, dtype=np.int64)
    if (total := int(ends[-1])) <= MOST_PAIRS:
        numbers = np.arange(total, dtype=np.int64)
    else:
        numbers = np.sort(np.random.default_rng(0).integers(total, size=MOST_PAIRS, dtype=np.int64))
    first = ends.searchsorted(numbers, "right")
    second = (first + ends[first] - numbers).astype(np.intp)
    return order[first], order[second], total


def binned(distance: Floats, values: Floats, bins: int) -> dict[str, Any]:
    """The mean value between quantiles of the distance, or at each distance if they are few."""
    ordered = np.sort(distance)
    tops = ordered[np.diff(ordered, append=np.inf) > 0]
    if len(tops) > bins:
        tops = np.unique(np.quantile(ordered, np.arange(bins + 1) / bins))[1:]
    # nlme leaves the pairs at the least distance, which say the most, out of its first bin.
    which = tops.searchsorted(distance)
    counts, sums = np.bincount(which), np.bincount(which, values)
    counts, sums = counts[counts > 0], sums[counts > 0]
    starts = np.cumsum(counts) - counts
    medians = (ordered[starts + (counts - 1) // 2] + ordered[starts + counts // 2]) / 2
    return {"distance": medians, "semivariance": sums / counts, "pairs": counts}

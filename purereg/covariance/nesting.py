"""Is one model of the errors a special case of another? A likelihood-ratio test needs that.

Correlations are nested if they are of one family on the same rows, and whatever the larger has
fixed, the smaller has fixed at the same value. Variance functions can be nested in many ways: a
power within a constant plus a power, coarse groups within fine ones, known weights within a power.
So we take an arbitrary member of the smaller model, and see whether the larger can fit it exactly.

>>> from purereg.covariance import VarIdent
>>> from purereg.covariance.rows import Rows
>>> coarse, fine = (ErrorModel.of([VarIdent([*g])], Rows(6), None) for g in ("aaaabb", "aaccbb"))
>>> contains(fine, coarse), contains(coarse, fine)
(True, False)
"""

from typing import Any

import numpy as np

from purereg.arrays import Floats
from purereg.covariance.error_model import ErrorModel
from purereg.covariance.parameters import Log
from purereg.covariance.structure import Correlation
from purereg.numerics.newton import maximise


def contains(large: ErrorModel, small: ErrorModel) -> bool:
    """Whether every V of `small` is, up to σ², one of `large` or a limit of them."""
    correlations = contains_correlation(large.correlation, small.correlation)
    return correlations and closest_variances(large, small) is not None


def at_bounds(large: ErrorModel, small: ErrorModel) -> int:
    """How many of the parameters of `large` must be at an end of their range to give `small`."""
    count = 0
    if correlation := large.correlation:
        theirs = small.correlation.settings if small.correlation else {}
        for name, parameter in zip(correlation.settings, correlation.parameters, strict=True):
            is_zero = parameter.fixed is None and theirs.get(name, 0) == 0
            count += is_zero and not np.isfinite(parameter.link.theta(0.0))
        count = min(count, 1)  # with no correlation left, a nugget means nothing
    theta = closest_variances(large, small)
    if theta is not None:
        is_log = np.array([isinstance(p.link, Log) for p in large.free], dtype=bool)
        count += int(np.count_nonzero(is_log & (theta < -8)))
    return int(count)


def contains_correlation(large: Correlation | None, small: Correlation | None) -> bool:
    """The same question for the correlations. None, or all its settings 0, is independence."""
    ours, theirs = (c.settings if c else {} for c in (large, small))
    if large and small and any(value != 0 for value in theirs.values()):
        pairs = zip(large.family, small.family, strict=False)
        if not all(np.array_equal(a, b) for a, b in pairs):
            return False
    return all(ours.get(name, 0) in (None, theirs.get(name, 0)) for name in ours | theirs)


def closest_variances(large: ErrorModel, small: ErrorModel) -> Floats | None:
    """The θ at which `large` has the variances of an arbitrary member of `small`, if any."""
    wanted = log_sd(small, 0.3 + 0.2 * np.sin(np.arange(len(small.free))))

    def closeness(thetas: Floats) -> Floats:
        return np.array([-np.var(log_sd(large, theta) - wanted) for theta in thetas]) * 1e6

    best = maximise(closeness, np.full(len(large.free), 0.25), large.bounds)
    return best.x if best.value > -1e-5 else None


def log_sd(errors: ErrorModel, theta: Floats) -> Any:
    """Each row's log standard deviation, from the known weights and the variance functions."""
    return errors.log_sd(theta) - (0 if errors.weights is None else np.log(errors.weights) / 2)

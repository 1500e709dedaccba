"""What may a solver be given? Any numbers of the right shape, which it reads and never changes.

>>> X, y = regression_arrays([[1, 2], [1, 3]], [4, 5])
>>> X.dtype, y
(dtype('float64'), array([4., 5.]))
"""

import numpy as np
from numpy.typing import ArrayLike

from purereg.arrays import Floats
from purereg.errors import PureregError


def regression_arrays(X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    """X as a matrix and y as a vector with as many rows, both finite."""
    X = as_matrix(X)
    y = as_vector(y, "y", len(X))
    check_finite(X=X, y=y)
    return X, y


def as_matrix(X: ArrayLike) -> Floats:
    """X as a matrix of floats, with a row or more."""
    X = as_floats(X, "X")
    if X.ndim != 2 or not len(X):
        raise PureregError(
            f"X must be a matrix with a row for each observation, but its shape is {X.shape}"
        )
    return X


def as_vector(values: ArrayLike, name: str, n: int) -> Floats:
    """A vector of n floats."""
    values = as_floats(values, name)
    if values.shape != (n,):
        raise PureregError(
            f"{name} must be a vector of {n} values, but its shape is {values.shape}"
        )
    return values


def as_weights(weights: ArrayLike | None, n: int) -> Floats | None:
    """None, or n weights of 0 or more that are not all 0."""
    if weights is None:
        return None
    weights = as_vector(weights, "weights", n)
    if not (weights.min() >= 0 and 0 < weights.max() < np.inf):
        check_finite(weights=weights)
        i = int(weights.argmin())
        raise PureregError(f"weights[{i}] is {weights[i]}, but none may be negative, nor all be 0")
    return weights


def as_floats(values: ArrayLike, name: str) -> Floats:
    """Real numbers as an array of floats, copied only if they were something else."""
    try:
        array = np.asarray(values)
        if array.dtype.kind in "biufO":
            array = array.astype(float, copy=False)
            masked = isinstance(values, np.ndarray) and hasattr(values, "mask")
            return np.where(values.mask, np.nan, array) if masked else array  # type: ignore[union-attr]
    except (TypeError, ValueError, OverflowError):
        pass
    raise PureregError(f"{name} must be a number or an array of numbers")


def check_finite(**arrays: Floats) -> None:
    """Refuse NaN and Inf, and say where the first is."""
    for name, array in arrays.items():
        if not np.isfinite(array).all():
            index = np.argwhere(~np.isfinite(array))[0].tolist()
            raise PureregError(f"{name}{index} is {array[tuple(index)]}, but must be finite")

"""Is there anything from which to estimate a model of the errors? If not, say so at once."""

import math

from purereg.covariance.error_model import ErrorModel
from purereg.errors import PureregError
from purereg.printing import counted, listing
from purereg.solvers.least_squares import Solution

MAX_PARAMETERS = 100  # each step of the search tries about k² values of θ


def check_estimable(ordinary: Solution, errors: ErrorModel) -> None:
    """Refuse too few rows, too many parameters, a weight of zero, and a fit with no errors."""
    n, k = errors.rows.n, len(errors.free)
    if k > MAX_PARAMETERS:
        raise PureregError(
            f"the model of the errors has {k} parameters ({listing(errors.free_names, most=3)}), "
            f"but the limit is {MAX_PARAMETERS}; use fewer groups"
        )
    if n < (needed := ordinary.rank + 1 + k):
        others = f" as well as sigma and {listing(errors.free_names)}" if k else " and sigma"
        raise PureregError(
            f"it takes at least {needed} rows to estimate "
            f"{counted(ordinary.rank, 'coefficient')}{others}, but there are {n}"
        )
    if errors.weights is not None and not errors.weights.all():
        raise PureregError(f"weights[{errors.weights.argmin()}] is 0; leave that row out")
    if ordinary.exact:
        raise PureregError(
            f"the model fits {errors.rows.response} exactly, so there are no errors to describe"
        )


def check_computed(log_lik: float, errors: ErrorModel) -> None:
    """Refuse a covariance that rounding has made singular or infinite."""
    if not math.isfinite(log_lik):
        raise PureregError(
            f"the errors' covariance ({errors.description}) is singular or overflows on these "
            "rows; free any fixed parameter, and give a gaussian correlation a nugget"
        )

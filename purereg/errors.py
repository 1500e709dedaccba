"""How the package complains, and the checks on options that many functions share."""

import inspect
import numbers
import warnings
from collections.abc import Collection

import numpy as np

# A decorator for public functions. Kernels let NaN and Inf flow; the public function
# then says what they mean, so numpy's own warnings would only be noise.
quiet = np.errstate(all="ignore")


class PureregError(ValueError):
    """The input cannot give a right answer. The message names the column, row or term."""


class PureregWarning(UserWarning):
    """There is an answer, but something about it deserves a look."""


def warn(message: str) -> None:
    """Issue a PureregWarning that points at the caller's line, not at one of ours."""
    level, frame = 1, inspect.currentframe()
    while frame is not None:
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package not in ("purereg", "numpy", "functools"):
            break
        level, frame = level + 1, frame.f_back
    warnings.warn(message, PureregWarning, stacklevel=level)


def check_choice(option: str, value: object, choices: Collection[str]) -> None:
    """Refuse a value that is not one of an option's choices."""
    if not isinstance(value, str) or value not in choices:
        listed = ", ".join(map(repr, choices))
        raise PureregError(f"{option} must be one of {listed}, not {value!r}")


def check_probability(option: str, value: object) -> None:
    """Refuse a level or an alpha that is not strictly between 0 and 1."""
    if not isinstance(value, numbers.Real) or not 0 < float(value) < 1:
        raise PureregError(f"{option} must be a number between 0 and 1, not {value!r}")


def check_count(option: str, value: object, least: int = 1) -> None:
    """Refuse anything but a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise PureregError(f"{option} must be a whole number of at least {least}, not {value!r}")

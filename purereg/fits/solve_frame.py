"""Least squares on a formula's rows: lm's answer, and where the other fitters start.

A wild row, such as one with the fill value 1e20, gets the treatment of solvers/robust/wild_rows.py.

>>> from purereg.formula import model_frame
>>> frame = model_frame("y ~ x", {"x": [1, 2, 3, 4, 1e20], "y": [5, 9, 2, 4, 1e20]})
>>> resistant_solution(frame).exact, wild_rows(frame)
(False, array([False, False, False, False,  True]))
"""

from collections.abc import Iterator
from contextlib import contextmanager

from purereg.arrays import Bools, Floats
from purereg.errors import PureregError
from purereg.formula import Frame
from purereg.solvers.least_squares import Solution
from purereg.solvers.robust.wild_rows import (
    WILD,
    WildRowError,
    least_squares_on,
    resistant_least_squares,
    row_sizes,
    strict_least_squares,
)


def solve_frame(frame: Frame) -> Solution:
    """Least squares on all the rows, with the prior weights."""
    with rows_by_label(frame):
        return strict_least_squares(frame.X, response(frame), frame.weights)


def resistant_solution(frame: Frame, subset: Bools | None = None) -> Solution:
    """The same on all the rows or a subset, but a wild row is shrunk instead of refused."""
    given = frame.X, response(frame), frame.weights
    with rows_by_label(frame):
        if subset is None:
            return resistant_least_squares(*given)[0]
        return least_squares_on(given, subset)


def wild_rows(frame: Frame) -> Bools:
    """The rows that hold a value over a million times its column's typical one."""
    return row_sizes(frame.X, response(frame), frame.weights) > WILD


@contextmanager
def rows_by_label(frame: Frame) -> Iterator[None]:
    """Within this, a solver that refuses a row calls it by the data's own label."""
    try:
        yield
    except WildRowError as error:
        (label,) = frame.row_labels.take(frame.rows[[error.row]])
        raise PureregError(error.naming(f"row {label}")) from None


def response(frame: Frame) -> Floats:
    """What the coefficients have to explain: the response less any offset."""
    return frame.y if frame.offset is None else frame.y - frame.offset

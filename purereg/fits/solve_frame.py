"""Least squares on a formula's rows: lm's answer, and where the other fitters start.

A wild row, such as one with the fill value 1e20, gets the treatment of solvers/robust/wild_rows.py.

>>> from purereg.formula import model_frame
>>> frame = model_frame("y ~ x", {"x": [1, 2, 3, 4, 1e20], "y": [5, 9, 2, 4, 1e20]})
>>> resistant_solution(frame).exact, wild_rows(frame)
(False, array([False, False, False, False,  True]))
"""

from purereg.arrays import Bools, Floats, take_rows
from purereg.errors import PureregError
from purereg.formula import Frame
from purereg.solvers.least_squares import Solution
from purereg.solvers.robust.wild_rows import (
    WILD,
    WildRowError,
    resistant_least_squares,
    row_sizes,
    strict_least_squares,
)


def solve_frame(frame: Frame) -> Solution:
    """Least squares on all the rows, with the prior weights."""
    try:
        return strict_least_squares(frame.X, response(frame), frame.weights)
    except WildRowError as error:
        raise with_row_label(error, frame) from None


def resistant_solution(frame: Frame, subset: Bools | None = None) -> Solution:
    """The same on all the rows or a subset, but a wild row is shrunk instead of refused."""
    X, y, weights = frame.X, response(frame), frame.weights
    if subset is not None:
        X, y = take_rows(X, subset), y[subset]
        weights = None if weights is None else weights[subset]
    return resistant_least_squares(X, y, weights)[0]


def wild_rows(frame: Frame) -> Bools:
    """The rows that hold a value over a million times its column's typical one."""
    return row_sizes(frame.X, response(frame), frame.weights) > WILD


def with_row_label(error: WildRowError, frame: Frame) -> PureregError:
    """The solver's refusal, with the row called by the data's own label."""
    (label,) = frame.row_labels.take(frame.rows[[error.row]])
    return PureregError(error.naming(f"row {label}"))


def response(frame: Frame) -> Floats:
    """What the coefficients have to explain: the response less any offset."""
    return frame.y if frame.offset is None else frame.y - frame.offset

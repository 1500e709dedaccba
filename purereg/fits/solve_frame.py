"""Can we believe least squares when it says that a column is aliased, or that the fit is exact?

Its rule compares what is left of a column with the rounding error of the whole column. One
enormous row, from a fill value such as 1e20 or from a huge weight, makes that error larger than
all the other rows. But rescaling rows changes no true relation among the columns. So when least
squares finds one among very unequal rows, we even them out and ask again.

If the answer changes, a fit that has to use every row cannot be computed, and we say which row
is to blame. A resistant fit can go on with the second answer.

>>> from purereg.formula import model_frame
>>> frame = model_frame("y ~ x", {"x": [1, 2, 3, 1e20], "y": [5, 9, 2, 1e20]})
>>> resistant_solution(frame).exact
False
"""

import numpy as np

from purereg.arrays import Bools, Floats
from purereg.errors import PureregError
from purereg.formula import Frame
from purereg.numerics.scaling import typical_size
from purereg.solvers.least_squares import Solution, least_squares

WILD = 1e6  # rows that differ less in size cannot drown each other


def solve_frame(frame: Frame) -> Solution:
    """Least squares with the prior weights: lm's answer, and where each remedy starts."""
    X, y, weights, intercept = frame.X, response(frame), frame.weights, frame.design.intercept
    solution = least_squares(X, y, weights, intercept=intercept)
    if second_opinion(solution, X, y, weights, intercept) is not None:
        largest = frame.row_labels.take(frame.rows[[row_sizes(X, y, weights).argmax()]])[0]
        what = "values" if weights is None else "values or weights"
        raise PureregError(
            f"the {what} are too unequal: beside row {largest}, the others are lost in rounding"
        )
    return solution


def resistant_solution(frame: Frame, subset: Bools | None = None) -> Solution:
    """Least squares on all the rows or a subset, with a verdict that no one row can decide."""
    X, y, weights, intercept = frame.X, response(frame), frame.weights, frame.design.intercept
    if subset is not None:
        X, y = X.T.compress(subset, axis=1).T, y[subset]
        weights = None if weights is None else weights[subset]
    solution = least_squares(X, y, weights, intercept=intercept)
    return second_opinion(solution, X, y, weights, intercept) or solution


def second_opinion(
    first: Solution, X: Floats, y: Floats, weights: Floats | None, intercept: bool
) -> Solution | None:
    """Least squares with the large rows shrunk, if that undoes an alias or an exact fit."""
    if not first.exact and len(first.kept) == X.shape[1]:
        return None
    sizes = row_sizes(X, y, weights)
    if sizes.max() < WILD:
        return None
    shrunk = np.fmax(sizes, 1) ** -2 * (1 if weights is None else weights)
    second = least_squares(X, y, shrunk, intercept=intercept)
    differs = len(second.kept) > len(first.kept) or (first.exact and not second.exact)
    return second if differs else None


def row_sizes(X: Floats, y: Floats, weights: Floats | None) -> Floats:
    """For each weighted row, its largest entry in units of that column's typical one."""
    sizes = np.zeros(len(y))
    for column in (*X.T, y):
        weighted = column if weights is None else column * np.sqrt(weights)
        np.maximum(sizes, np.abs(weighted) / typical_size(weighted[None]), out=sizes)
    return sizes


def wild_rows(frame: Frame) -> Bools:
    """The rows that hold a value over a million times its column's typical one."""
    return row_sizes(frame.X, response(frame), frame.weights) > WILD


def response(frame: Frame) -> Floats:
    """What the coefficients have to explain: the response less any offset."""
    return frame.y if frame.offset is None else frame.y - frame.offset

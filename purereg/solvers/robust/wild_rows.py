"""What do we do about a row that holds a fill value such as 1e20, or has such a weight?

Least squares calls a column aliased, or a fit exact, when what is left of the column is no more
than its rounding error. One wild row makes that error larger than all the other rows. But
rescaling rows changes no true relation among the columns. So when least squares finds one among
very unequal rows, we shrink the wild ones and ask again. If the answer changes,

    a fit that has to use every row cannot be computed, and we say which row is to blame;
    a fit that may leave rows out goes on with the second answer, and keeps the shrinkage.

>>> X, y = np.array([[1, 1], [1, 2], [1, 3], [1, 4], [1, 1e20]]), np.array([5, 9, 2, 4, 1e20])
>>> solution, shrinkage = resistant_least_squares(X, y)
>>> least_squares(X, y).exact, solution.exact, shrinkage < 1
(True, False, array([False, False, False, False,  True]))
"""

from typing import TypeAlias

import numpy as np

from purereg.arrays import Bools, Floats, take_rows
from purereg.errors import PureregError
from purereg.numerics.scaling import median, scale_rows, spaced, typical_size
from purereg.solvers.least_squares import Solution, least_squares

Given: TypeAlias = tuple[Floats, Floats, Floats | None]  # X, y and the prior weights

WILD = 1e6  # in typical sizes. Beside such a row, the others' squares still keep four digits
HOPELESS = 1e150  # beside such a row they underflow, and no weight can bring them back


def resistant_least_squares(
    X: Floats, y: Floats, weights: Floats | None = None
) -> tuple[Solution, Floats | None]:
    """Least squares whose verdicts no wild row decides; and each row's factor, if any is shrunk."""
    first = least_squares(X, y, weights)
    if not first.exact and first.rank == X.shape[1]:
        return first, None
    sizes = row_sizes(X, y, weights)
    if sizes.max() <= WILD:
        return first, None
    if sizes.max() > HOPELESS:
        raise WildRowError(int(sizes.argmax()), weights is not None)
    shrinkage = WILD / np.maximum(sizes, WILD)
    second = least_squares(X, y, shrinkage**2 * (1 if weights is None else weights))
    differs = second.rank > first.rank or (first.exact and not second.exact)
    return (second, shrinkage) if differs else (first, None)


def least_squares_on(given: Given, rows: Bools) -> Solution:
    """That solution for some of the rows."""
    X, y, weights = given
    weights = None if weights is None else weights[rows]
    try:
        return resistant_least_squares(take_rows(X, rows), y[rows], weights)[0]
    except WildRowError as error:  # it has counted only those rows
        raise WildRowError(int(np.flatnonzero(rows)[error.row]), error.weighted) from None


def strict_least_squares(X: Floats, y: Floats, weights: Floats | None = None) -> Solution:
    """Least squares on the rows as they are, or a WildRowError if that cannot be believed."""
    solution, shrinkage = resistant_least_squares(X, y, weights)
    if shrinkage is not None:
        raise WildRowError(int(shrinkage.argmin()), weights is not None)
    return solution


def row_sizes(X: Floats, y: Floats, weights: Floats | None) -> Floats:
    """For each weighted row, its largest entry in units of that column's typical one."""
    sizes = np.zeros(len(y))
    centre = [*median_centre(X), median(spaced(y)) if has_intercept(X) else 0]
    for column, middle in zip((*X.T, y), centre, strict=True):
        deviations = np.abs(scale_rows(column - middle, weights))
        np.maximum(sizes, deviations / typical_size(deviations[None]), out=sizes)
    return sizes


def median_centre(X: Floats) -> Floats:
    """What to subtract from each column: its median, if an intercept can make up for that."""
    centre = np.zeros(X.shape[1])
    if has_intercept(X):
        centre[1:] = median(spaced(X.T[1:]))
    return centre


def has_intercept(X: Floats) -> bool:
    """Whether the first column is all ones."""
    return X.shape[1] > 0 and not np.count_nonzero(X[:, 0] != 1)


class WildRowError(PureregError):
    """One row is so large that the others are lost in its rounding error."""

    def __init__(self, row: int, weighted: bool) -> None:
        super().__init__(row, weighted)
        self.row, self.weighted = row, weighted

    def __str__(self) -> str:
        return self.naming(f"X[{self.row}]")

    def naming(self, row: str) -> str:
        """The message, with this name for the row."""
        what = "values or weights" if self.weighted else "values"
        return f"the {what} are too unequal: beside {row}, the others are lost in rounding"

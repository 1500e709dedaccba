"""How hard should the search try? Harder where local minima are many, and steps are cheap.

Minima multiply with the coefficients p, and differ less and less as the rows n grow many. A step
costs about n p² for each candidate. The numbers here were tuned on the samples of
benchmarks/robust_search.py, to be quick and yet come close to the objective of a longer search.

>>> data = Batch(Z=np.ones((100, 6)), y=np.ones(100))
>>> affordable_starts(data), survivors(600, data), exchange_count(data)
(600, [120, 24, 10], 7)
"""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from purereg.arrays import Floats, row_blocks
from purereg.errors import PureregError
from purereg.solvers.robust.batch import Batch

T = TypeVar("T")

STARTS, FINALISTS = 500, 10  # Rousseeuw and Van Driessen's
THINNING = 5  # one candidate in so many survives a round
CACHE_CELLS = 2**15  # so many residuals, and their few copies, stay in the processor's cache
MAX_COLUMNS = 200  # by then, no affordable search is likely to find the minimum


def affordable_starts(data: Batch) -> int:
    """100 for each coefficient, up to 500, or a few more if the rows are few.

    Beyond 40 coefficients there are fewer again: each costs more, and hardly any is clean.
    """
    most = max(STARTS, STARTS * 120 // data.n)
    return min(100 * data.p, most, STARTS * 40**2 // data.p**2)


def survivors(count: int, data: Batch) -> list[int]:
    """How many of `count` candidates go on after each round. The last number is the finalists'."""
    affordable = min(10_000 // data.n, 10**8 // (data.n * data.p**2))
    finalists, counts = max(1, min(FINALISTS, affordable)), []
    while count >= 2 * THINNING * finalists:
        count //= THINNING
        counts.append(count)
    return [*counts, finalists]


def exchange_count(data: Batch) -> int:
    """How many of the finalists try exchanges of rows."""
    return min(data.p + 1, max(3, 2000 // data.n))


def in_blocks(
    step: Callable[[Batch, Floats, T], tuple[Floats, Floats]], data: Batch, b: Floats, option: T
) -> tuple[Floats, Floats]:
    """`step(data, b, option)`, for as many candidates at a time as the processor's cache holds."""
    size = 1 + CACHE_CELLS // data.y.size
    if len(b) <= size:
        return step(data, b, option)
    results = [step(data, b[some], option) for some in row_blocks(len(b), size)]
    objectives, refits = zip(*results, strict=True)
    return np.concatenate(objectives), np.concatenate(refits)


def check_searchable(p: int, method: str) -> None:
    """Refuse a model that has too many coefficients for the search, or none."""
    if not 0 < p <= MAX_COLUMNS:
        raise PureregError(f"{method} needs from 1 to {MAX_COLUMNS} coefficients, not {p}")

"""How hard should the search try?"""

from purereg.errors import PureregError
from purereg.solvers.robust.batch import Batch

MAX_COLUMNS = 200
K = {"fin": 10, "cells": 10000, "more": 1}


def affordable_starts(data: Batch) -> int:
    n, p = data.n, data.p
    starts = max(500, min(3 * n * p, 300_000 // n)) if K["more"] else 500
    return min(starts, 500 * 40**2 // p**2)


def affordable_finalists(data: Batch) -> int:
    return max(1, min(K["fin"], K["cells"] // data.n))


def check_searchable(p: int, method: str) -> None:
    """Refuse a model that has too many coefficients for the search, or none."""
    if not 0 < p <= MAX_COLUMNS:
        raise PureregError(f"{method} needs from 1 to {MAX_COLUMNS} coefficients, not {p}")

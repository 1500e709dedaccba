"""How can a search of a million rows cost little more than one of a thousand? By subsamples."""

from collections.abc import Callable

import numpy as np

from purereg.arrays import Floats
from purereg.solvers.robust.batch import Batch

SUBSAMPLES, SUBSAMPLE_ROWS = 5, 300  # the paper's


def subsample_rows(data: Batch) -> int:
    return max(SUBSAMPLE_ROWS, 10 * data.p)


def has_many_rows(data: Batch) -> bool:
    return data.n > 2 * subsample_rows(data)


def on_subsamples(
    data: Batch, starts: int, rng: "np.random.Generator", search: Callable[[Batch, int], Floats]
) -> Floats:
    size = subsample_rows(data)
    if data.n > 2 * SUBSAMPLES * size:
        rows = rng.choice(data.n, max(data.n // 8, SUBSAMPLES * size), replace=False)
        return search(data.rows(rows), starts)
    count = min(SUBSAMPLES, data.n // size)
    parts = rng.choice(data.n, (count, size), replace=False)
    return np.concatenate([search(data.rows(rows), -(-starts // count)) for rows in parts])

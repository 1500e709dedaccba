"""How can a search of a million rows cost little more than one of a thousand? By subsamples.

A few hundred rows are enough to tell a good start from a bad one. So the starts are shared out
among five subsamples of 300 rows, and only the best of each go on to all the rows. There are five
because one alone might, by chance, hold a majority of outliers. With many thousands of rows,
that whole search is itself run on an eighth of them, and so on down.

Rousseeuw and Van Driessen (2006), Data Min. Knowl. Discov. 12, 29, section 3.3.

>>> data = Batch(Z=np.ones((1000, 1)), y=np.zeros(1000))
>>> subsamples(data, np.random.default_rng(0)).y.shape
(3, 300)
"""

import numpy as np

from purereg.arrays import Floats
from purereg.solvers.robust.batch import Batch

SUBSAMPLES, SUBSAMPLE_ROWS = 5, 300  # the paper's


def has_many_rows(data: Batch) -> bool:
    """Whether subsamples would save much."""
    return data.n > 2 * subsample_rows(data)


def subsample_rows(data: Batch) -> int:
    """The paper's 300 rows, but at least 10 for each coefficient."""
    return max(SUBSAMPLE_ROWS, 10 * data.p)


def subsamples(data: Batch, rng: "np.random.Generator") -> Batch:
    """A batch of disjoint random subsamples. If `data` is a batch, the same rows of each set."""
    size = subsample_rows(data)
    if data.n > 2 * SUBSAMPLES * size:
        shape = 1, max(data.n // 8, SUBSAMPLES * size)
    else:
        shape = min(SUBSAMPLES, data.n // size), size
    rows = rng.choice(data.n, shape, replace=False)
    y = data.y.take(rows, axis=-1)
    Z = np.broadcast_to(data.Z.take(rows, axis=-2), (*y.shape, data.p))
    return Batch(Z.reshape(-1, shape[1], data.p), y.reshape(-1, shape[1]))


def pooled(b: Floats, data: Batch) -> Floats:
    """The candidates b of all the subsamples, as candidates for the data that they came from."""
    by_subsample = b.reshape(len(b), *data.y.shape[:-1], -1, data.p)
    return np.concatenate(np.moveaxis(by_subsample, -2, 0))

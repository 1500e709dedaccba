"""How does the bootstrap reweight a thousand data sets at once?

With the passes of irls.py, which take a whole batch. Only the loop differs: a data set leaves
once it has settled, so that no answer depends on its neighbours, nor waits for them.

>>> from purereg.solvers.robust.psi import Huber
>>> batch = Batch(Z=np.full((4, 1), 0.5), y=np.array([[1.0, 2, 3, 4], [1, 2, 3, 999]]))
>>> (0.5 * iterate_each(batch, batch.least_squares(), Huber(), tol=1e-9)[0]).round(3)
array([[2.5  ],
       [2.991]])
"""

import numpy as np

from purereg.arrays import Floats
from purereg.solvers.irls import MAX_PASSES, has_settled, reweight
from purereg.solvers.robust.batch import Batch
from purereg.solvers.robust.psi import Psi


def iterate_each(
    batch: Batch, b: Floats, psi: Psi, tol: float, s: Floats | None = None
) -> tuple[Floats, Floats]:
    """Each data set's M-estimate and scale; NaN if its start b is NaN, or it never settles."""
    coefs, scales = np.full(b.shape, np.nan), np.full((len(b), 1), np.nan)
    left, going = np.arange(len(b)), ~np.isnan(b.sum(axis=1))
    for _ in range(MAX_PASSES):
        if not going.any():
            break
        if not going.all():
            batch, left, b = batch.only(going), left[going], b[going]
            s = None if s is None else s[going]
        latest = reweight(batch, b, psi, s)
        settled = has_settled(b, latest, tol)
        coefs[left[settled]], scales[left[settled]] = latest.b[settled], latest.s[settled]
        b, going = latest.b, ~settled
    return coefs, scales

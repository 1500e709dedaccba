"""How can one value of the likelihood cost the same for a million rows as for a hundred?

Under AR(1), all the rows that follow the same gap are whitened alike: each less the same multiple
of the row before it, over the same scale. So are the rows of one group under VarIdent, and those
of groups of one size under CompSymm. Put each such row beside its companion. Mixing these pairs by
an orthogonal matrix changes no sum of squares of the whitened rows, whatever θ is. So their
triangle, which is found once, can stand in for all of them.

>>> from purereg.covariance import AR1
>>> from purereg.covariance.rows import Rows
>>> Xy = np.column_stack([np.ones(1000), np.sin(np.arange(1000))])
>>> shrink(Xy, ErrorModel.of([AR1()], Rows(1000), None))[0].shape
(5, 4)
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from purereg.arrays import Floats, Ints, row_blocks
from purereg.covariance.error_model import ErrorModel
from purereg.covariance.structure import Part, quasi_difference
from purereg.numerics.scaling import scale_rows
from purereg.solvers.qr import factor_of_blocks

SMALL = 1000  # numbers; whitening so few costs less than one triangle, timed on AR(1)
ROWS_A_KIND = 40  # with fewer, on AR(1) series with gaps, the triangles cost more than they saved


def shrink(Xy: Floats, errors: ErrorModel) -> tuple[Floats, Any]:
    """Fewer rows with the same likelihood, if there are such, and the model to whiten them."""
    if len(errors.parts) != 1 or not errors.free or Xy.size < SMALL:
        return Xy, errors
    Z, [part] = scale_rows(Xy, errors.weights).T, errors.parts
    alike = part.alike(Z)
    if alike is None or len(counts := np.bincount(alike.kind)) * ROWS_A_KIND > len(Xy):
        return Xy, errors

    def pairs(rows: Ints) -> Floats:
        if alike.companions is None or alike.index is None:
            return Z.take(rows, axis=1).T
        return np.vstack([Z.take(rows, axis=1), alike.companions.take(alike.index[rows], axis=1)]).T

    narrow = alike.kind.astype(np.min_scalar_type(len(counts)))  # numpy sorts these by radix
    by_kind = np.split(np.argsort(narrow, kind="stable"), counts.cumsum()[:-1])
    triangles = [
        factor_of_blocks(pairs(rows[s]) for s in row_blocks(len(rows))) for rows in by_kind
    ]
    kind = np.arange(len(counts)).repeat([len(triangle) for triangle in triangles])
    of_weights = 0.0 if errors.weights is None else float(np.log(errors.weights).sum())
    return np.vstack(triangles), ShrunkModel(errors, part, kind, Xy.shape[1], of_weights)


@dataclass(frozen=True, eq=False)
class ShrunkModel:
    """What takes the place of an ErrorModel for the triangles' rows."""

    errors: ErrorModel
    part: Part
    kind: Ints  # of each of those rows
    width: int  # of [X y]; any further columns are the companions'
    log_det_of_weights: float

    def whitener(self, theta: Floats) -> "ShrunkWhitener":
        """As much of the L of V(θ) as the likelihood needs."""
        multiple, scale, log_det = self.part.terms(self.errors.theta_of(self.part, theta))
        log_det = log_det - self.log_det_of_weights
        return ShrunkWhitener(multiple[..., self.kind], scale[..., self.kind], log_det, self.width)


@dataclass(frozen=True, eq=False)
class ShrunkWhitener:
    """It turns rows that lie beside their companions into whitened rows."""

    multiple: Floats
    scale: Floats
    log_det: Floats
    width: int

    def whiten(self, pairs: Floats) -> Floats:
        """With no companions, the multiple is 0 and the rows stand in for them."""
        own, companions = pairs.T[: self.width], pairs.T[-self.width :]
        return quasi_difference(own, companions, self.multiple, self.scale).mT

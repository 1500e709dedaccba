"""What do the fits of rlm and lts have in common? Each judges its rows, and gives each a weight.

>>> import purereg as pr
>>> data = {"x": [1, 2, 3, 4, 5, 6, 7, 90], "y": [1.1, 1.8, 3.2, 4.1, 4.8, 6.3, 6.9, 0]}
>>> pr.rlm("y ~ x", data, method="MM").bad_leverage.nonzero()
(array([7]),)
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from purereg.arrays import Bools, Floats, frozen_property
from purereg.errors import quiet
from purereg.fits.fit import Fit
from purereg.fits.solve_frame import resistant_solution
from purereg.formula import Frame
from purereg.numerics.scaling import scale_rows
from purereg.solvers.linear.centring import Basis
from purereg.solvers.robust.estimates import Estimate, History
from purereg.solvers.robust.precondition import resistant_basis

REMOTE = 3  # times the mean leverage p/n: the usual rule of thumb


@dataclass(frozen=True, eq=False, repr=False)
class ResistantFit(Fit):
    """A fit that resists outliers.

    robust_weights   from 1 for an ordinary row down to 0; prior weights are not part of them
    history          the steps of the iteration
    shrinkage        None, unless a wild row would drown the others in least squares. Then it is
                     the factor by which each row was multiplied for `solution`.
    """

    is_least_squares = False

    robust_weights: Floats
    history: History
    shrinkage: Floats | None

    @staticmethod
    def fields_of(frame: Frame, estimate: Estimate) -> dict[str, Any]:
        """The fields that come straight from a solver."""
        return {
            "frame": frame,
            "solution": estimate.solution,
            "centred_coef": estimate.centred_coef,
            "residuals": estimate.residuals,
            "exact_fit": estimate.exact,
            "history": replace(estimate.history, names=list(frame.design.names)),
            "shrinkage": estimate.shrinkage,
        }

    def stored(self) -> dict[str, Any]:
        return super().stored() | {"history": dict(vars(self.history))}

    @classmethod
    def restored(cls, shared: dict[str, Any], own: dict[str, Any]) -> Fit:
        return super().restored(shared, own | {"history": History(**own["history"])})

    def row_measures(self) -> dict[str, Floats]:
        return {"weight": self.robust_weights}

    def orthonormal_rows(self) -> Floats:
        Q = super().orthonormal_rows()
        return Q if self.shrinkage is None else Q * self.shrinkage[:, None]

    @cached_property
    @quiet
    def working_basis(self) -> Basis:
        if not self.high_breakdown:
            return self.solution.basis
        return resistant_basis(self.frame.X, self.frame.weights, self.solution)

    @property
    def rejected(self) -> Bools:
        """The rows that the fit has set aside."""
        return self.robust_weights == 0

    @frozen_property
    @quiet
    def bad_leverage(self) -> Bools:
        """The rejected rows that are remote from the others, if the fit can resist such rows.

        They tell us nothing, yet in XᵀX they would count as the most informative rows of all.
        """
        remote, frame = self.rejected & self.high_breakdown, self.frame
        if remote.any():
            basis = resistant_solution(frame, ~remote).basis
            weights = None if frame.weights is None else frame.weights[remote]
            Q = scale_rows(basis.coordinates(frame.X[remote]), weights)
            remote[self.rejected] = np.vecdot(Q, Q) > REMOTE * Q.shape[1] / (~remote).sum()
        return remote

"""How do we prepare data for a robust fit, when even the mean and the SD cannot be trusted?

Centre and scale by medians. For the estimators that must survive outliers in X as well, build
the basis from rows of which the long ones have been shrunk, so that no remote row can squeeze
all the others into a corner.

Maronna, Martin, Yohai and Salibián-Barrera (2019), Robust Statistics, chapter 5.

>>> closest(np.array([0.5, -9.0, -0.1, 2.0]), h=2)
array([ True, False,  True, False])
"""

from dataclasses import dataclass

import numpy as np

from purereg.arrays import Bools, Floats, row_blocks
from purereg.data import Table
from purereg.fits.solving import resistant_solution, response
from purereg.formula import Frame
from purereg.numerics.scaling import median, scale_rows, spaced, typical_size
from purereg.numerics.triangular import invert
from purereg.solvers.least_squares import Solution
from purereg.solvers.linear.centring import Basis, CentredCoef
from purereg.solvers.linear.rank import rounding_noise
from purereg.solvers.qr import factor_of_blocks
from purereg.solvers.robust.reweighting import Problem

LONGEST_ROW = 3  # in typical sizes; longer rows are shrunk to this before they shape the basis


def pose(frame: Frame, basis: Basis) -> "Posed":
    """Write the rows in the basis, with y centred and scaled by medians."""
    y = response(frame)
    level = float(median(spaced(y))) if frame.design.intercept else 0.0
    y = scale_rows(y - level, frame.weights)
    unit = float(typical_size(y[None])[0])
    Z = scale_rows(basis.coordinates(frame.X), frame.weights)
    return Posed(Problem(Z, (y / unit)[None]), basis, level, unit)


@dataclass(frozen=True, eq=False)
class Posed:
    """The weighted rows as a Problem, with y of order 1, and the way back to the user's units."""

    problem: Problem
    basis: Basis
    level: float
    unit: float

    def centred_coef(self, position: Floats) -> CentredCoef:
        """The plane at a position."""
        return CentredCoef(self.basis.centre, self.level, self.basis.matrix @ position * self.unit)

    def coef(self, positions: Floats) -> Floats:
        """The coefficients at each of several positions."""
        origin = self.centred_coef(np.zeros(positions.shape[-1])).coef
        return origin + positions @ self.basis.to_coef.T * self.unit


def resistant_basis(frame: Frame, solution: Solution) -> Basis:
    """A basis in which the bulk of the weighted rows is orthonormal, whatever the rest do."""
    kept, centre = solution.kept, np.zeros(frame.X.shape[1])
    if frame.design.intercept:
        centre[1:] = median(spaced(frame.X.T[1:]))
    Z = scale_rows(Basis(centre, np.eye(len(centre))[:, kept]).coordinates(frame.X), frame.weights)
    size = typical_size(Z.T)
    Z /= size

    def shrunk(rows: Floats) -> Floats:
        return rows / np.abs(rows).max(axis=1, initial=LONGEST_ROW, keepdims=True) * LONGEST_ROW

    matrix = np.zeros(solution.basis.matrix.shape)
    R = factor_of_blocks(shrunk(Z[rows]) for rows in row_blocks(len(Z)))
    matrix[kept] = invert(R) / size[:, None]
    return Basis(centre, matrix)


def bad_leverage(frame: Frame, rejected: Bools) -> Bools:
    """The rejected rows that are also remote: against the other rows, their leverage is over 3p/n.

    They tell us nothing, yet in XᵀX they would count as the most informative rows of all.
    """
    if not rejected.any():
        return rejected
    basis = resistant_solution(frame, ~rejected).basis
    weights = None if frame.weights is None else frame.weights[rejected]
    Q = scale_rows(basis.coordinates(frame.X[rejected]), weights)
    remote = rejected.copy()
    remote[rejected] = np.vecdot(Q, Q) > 3 * Q.shape[1] / (~rejected).sum()
    return remote


def closest(residuals: Floats, h: int) -> Bools:
    """The h rows with the smallest |residual|."""
    subset = np.zeros(len(residuals), dtype=bool)
    subset[np.argpartition(np.abs(residuals), h - 1)[:h]] = True
    return subset


def exact_residuals(frame: Frame, plane: CentredCoef, subset: Bools) -> Floats:
    """The residuals from a plane that fits `subset` exactly, with rounding error set to zero."""
    y, slopes = response(frame), np.abs(plane.slopes)
    residuals = plane.residuals(frame.X, y)
    size = np.abs(frame.X - plane.centre) @ slopes + typical_size((y - plane.level)[None])
    noise = rounding_noise(size, abs(plane.level) + np.abs(plane.centre) @ slopes)
    return np.where(subset | (np.abs(residuals) <= noise), 0.0, residuals)


@dataclass(frozen=True, eq=False, repr=False)
class History:
    """The course of an iteration. Row 0 is its start, and the last row its result.

    names            the coefficients' names
    coef             their values: a row for each step
    criterion        its value at each step; for rlm, the last repeats the scale of the last refit
    criterion_name   "scale" for rlm, "objective" for lts
    """

    names: list[str]
    coef: Floats
    criterion: Floats
    criterion_name: str

    @property
    def step_name(self) -> str:
        """What one step is called."""
        return "reweighting pass" if self.criterion_name == "scale" else "C-step"

    def __len__(self) -> int:
        return len(self.criterion)

    def __repr__(self) -> str:
        columns = {f"[{self.criterion_name}]": self.criterion}
        columns.update(zip(self.names, self.coef.T, strict=True))
        return repr(Table(columns, labels=[str(step) for step in range(len(self))]))

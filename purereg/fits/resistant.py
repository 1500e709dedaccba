"""The former home of resistant_basis, until screening.py has moved."""

from purereg.formula import Frame
from purereg.solvers.least_squares import Solution
from purereg.solvers.linear.centring import Basis
from purereg.solvers.robust import precondition


def resistant_basis(frame: Frame, solution: Solution) -> Basis:
    """See solvers/robust/precondition.py."""
    return precondition.resistant_basis(frame.X, frame.weights, solution)

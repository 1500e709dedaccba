"""The former name of solve_frame.py, until its importers have moved."""

from purereg.fits.solve_frame import resistant_solution, response, solve_frame

__all__ = ["resistant_solution", "response", "solve_frame"]

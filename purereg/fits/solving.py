"""The former name of wild_rows.py, until its importers have moved."""

from purereg.fits.wild_rows import resistant_solution, response, solve_frame

__all__ = ["resistant_solution", "response", "solve_frame"]

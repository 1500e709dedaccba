"""The former name of batch.py, until its importers have moved."""

from purereg.solvers.robust.batch import Batch, solve_gram

Problem = Batch
__all__ = ["Problem", "solve_gram"]

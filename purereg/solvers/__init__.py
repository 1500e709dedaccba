"""The five algorithms, on plain arrays. They are what the fitters run.

qr, least_squares   Householder QR, and the least squares that rests on it
incomplete_beta     the continued fraction behind every t, F and chi-square p-value
reml                the profile likelihood of a model of the errors
irls                iteratively reweighted least squares, for M-estimates
fast_lts, c_step    the search for the least trimmed squares

X holds its own column of ones. Any units and offsets will do, and no input is changed.
"""

from purereg.solvers.fast_lts import c_step, fast_lts
from purereg.solvers.incomplete_beta import incomplete_beta
from purereg.solvers.irls import irls
from purereg.solvers.least_squares import least_squares
from purereg.solvers.qr import qr
from purereg.solvers.reml import reml

__all__ = ["c_step", "fast_lts", "incomplete_beta", "irls", "least_squares", "qr", "reml"]

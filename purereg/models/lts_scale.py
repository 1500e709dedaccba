"""The scale of a trimmed fit is in fits/lts_scale.py, from which this takes its names."""

from purereg.arrays import Bools, Floats
from purereg.fits import lts_scale
from purereg.fits.lts_scale import CUTOFF, Reweighted, asymptotic_scale, truncated_variance
from purereg.formula import Frame

__all__ = ["CUTOFF", "Reweighted", "reweight", "trimmed_scale", "truncated_variance"]


def trimmed_scale(residuals: Floats, subset: Bools, p: int) -> float:
    """The uncorrected scale."""
    return asymptotic_scale(residuals, subset)


def reweight(frame: Frame, trimmed: Floats, subset: Bools, scale: float, p: int) -> Reweighted:
    """Least squares on the inliers."""
    return lts_scale.reweight(frame, trimmed, subset, p)

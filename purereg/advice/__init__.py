"""What is wrong with a fit, and what to do about it."""

from purereg.advice.diagnose import diagnose
from purereg.advice.weights import outlier_weights, prior_weights, variance_weights

__all__ = ["diagnose", "outlier_weights", "prior_weights", "variance_weights"]

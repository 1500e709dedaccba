"""AR1 has moved to purereg.covariance; this file goes once nothing imports it."""

from purereg.covariance import AR1

__all__ = ["AR1"]

"""Linear models, their diagnostics and their remedies, from scratch on numpy."""

from purereg.data import Table, factor, load, read_csv
from purereg.errors import PureregError, PureregWarning

__version__ = "0.1.0"

__all__ = ["PureregError", "PureregWarning", "Table", "factor", "load", "read_csv"]

"""Linear models, their diagnostics and their remedies, from scratch on numpy.

Fit with `lm`, check with `diagnose`, and mend with weights, `gls`, `rlm` or `lts`.
Figures are in `purereg.plots`, and the d, p and q functions in `purereg.distributions`.

>>> import purereg as pr
>>> pr.lm("Species ~ Area", pr.load("gala")).names
['(Intercept)', 'Area']
"""

from importlib import import_module

from purereg import advice, covariance, diagnostics, distributions, inference, models, solvers
from purereg.advice import *  # noqa: F403
from purereg.covariance import *  # noqa: F403
from purereg.data import Table, factor, load, read_csv
from purereg.diagnostics import *  # noqa: F403
from purereg.distributions.r_random import RRandom
from purereg.errors import PureregError, PureregWarning
from purereg.inference import *  # noqa: F403
from purereg.inference.bootstrap import bootstrap
from purereg.models.gls import *  # noqa: F403
from purereg.models.lm import lm
from purereg.models.lts import lts
from purereg.models.rlm import rlm

__version__ = "0.1.0"

__all__ = [
    "PureregError", "PureregWarning", "RRandom", "Table", "bootstrap", "distributions", "factor",
    "lm", "load", "lts", "read_csv", "rlm", "solvers",
]  # fmt: skip
__all__ += models.gls.__all__
__all__ += advice.__all__
__all__ += covariance.__all__
__all__ += diagnostics.__all__
__all__ += inference.__all__


def __getattr__(name: str) -> object:
    """`pr.plots` loads on first use, because it needs matplotlib."""
    if name == "plots":
        return import_module("purereg.plots")
    raise AttributeError(f"module 'purereg' has no attribute {name!r}")

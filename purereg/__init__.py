"""Linear models, their diagnostics and their remedies, from scratch on numpy.

Fit with `lm`, check with `diagnose`, and mend with weights, `gls`, `rlm` or `lts`.
Figures are in `purereg.plots`, and the d, p and q functions in `purereg.distributions`.

>>> import purereg as pr
>>> pr.lm("Species ~ Area", pr.load("gala")).names
['(Intercept)', 'Area']
"""

from purereg import distributions
from purereg.data import Table, factor, load, read_csv
from purereg.diagnostics.influence import influence, outlier_test
from purereg.errors import PureregError, PureregWarning
from purereg.models.anova import anova, drop1
from purereg.models.bootstrap import bootstrap
from purereg.models.boxcox import boxcox
from purereg.models.compare import compare
from purereg.models.gls import gls
from purereg.models.linear import lm
from purereg.models.lts import lts
from purereg.models.rlm import rlm
from purereg.models.sandwich import coef_test
from purereg.models.timeline import AR1
from purereg.r_random import RRandom

__version__ = "0.1.0"

__all__ = [
    "AR1",
    "PureregError",
    "PureregWarning",
    "RRandom",
    "Table",
    "anova",
    "bootstrap",
    "boxcox",
    "coef_test",
    "compare",
    "distributions",
    "drop1",
    "factor",
    "gls",
    "influence",
    "lm",
    "load",
    "lts",
    "outlier_test",
    "read_csv",
    "rlm",
]

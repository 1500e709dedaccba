"""The names that `import purereg` offers."""

from purereg import advice, covariance, diagnostics, distributions, inference, models, solvers
from purereg.advice import *  # noqa: F403
from purereg.covariance import *  # noqa: F403
from purereg.data import Table, factor, load, read_csv
from purereg.diagnostics import *  # noqa: F403
from purereg.distributions.r_random import RRandom
from purereg.errors import PureregError, PureregWarning
from purereg.fits.storing import open_fit
from purereg.inference import *  # noqa: F403
from purereg.inference.bootstrap import bootstrap
from purereg.models.gls import *  # noqa: F403
from purereg.models.lm import lm
from purereg.models.lts import lts
from purereg.models.rlm import rlm
from purereg.storage import upgrade

__all__ = [
    "PureregError", "PureregWarning", "RRandom", "Table", "bootstrap", "distributions", "factor",
    "lm", "load", "lts", "open_fit", "read_csv", "rlm", "solvers", "upgrade",
]  # fmt: skip
__all__ += models.gls.__all__
__all__ += advice.__all__
__all__ += covariance.__all__
__all__ += diagnostics.__all__
__all__ += inference.__all__

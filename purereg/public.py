"""The names that `import purereg` offers."""

from purereg import distributions, solvers
from purereg.advice.diagnose import diagnose
from purereg.advice.weights import outlier_weights, prior_weights, variance_weights
from purereg.covariance import (
    AR1,
    ARMA,
    CompSymm,
    Spatial,
    VarConstPower,
    VarExp,
    VarIdent,
    VarPower,
)
from purereg.data import Table, factor, load, read_csv
from purereg.diagnostics.correlation import acf, ljung_box_test, pacf
from purereg.diagnostics.durbin_watson import dw_test
from purereg.diagnostics.group_variances import levene_test, var_test
from purereg.diagnostics.influence import influence, outlier_test
from purereg.diagnostics.normality import half_normal, qq_normal, shapiro_test
from purereg.diagnostics.semivariance import variogram
from purereg.diagnostics.structure import reset_test, vif
from purereg.diagnostics.variance import bp_test, ncv_test
from purereg.distributions.r_random import RRandom
from purereg.errors import PureregError, PureregWarning
from purereg.fits.storing import open_fit
from purereg.inference.anova import anova, drop1
from purereg.inference.bootstrap import bootstrap
from purereg.inference.boxcox import boxcox
from purereg.inference.compare import compare
from purereg.inference.contrast import contrast
from purereg.inference.means import means, pairs
from purereg.inference.sandwich import coef_test
from purereg.models.gls import gls
from purereg.models.lm import lm
from purereg.models.lts import lts
from purereg.models.rlm import rlm
from purereg.storage import upgrade

__all__ = [
    "AR1", "ARMA", "CompSymm", "PureregError", "PureregWarning", "RRandom", "Spatial", "Table",
    "VarConstPower", "VarExp", "VarIdent", "VarPower", "acf", "anova", "bootstrap", "boxcox",
    "bp_test", "coef_test", "compare", "contrast", "diagnose", "distributions", "drop1", "dw_test",
    "factor", "gls", "half_normal", "influence", "levene_test", "ljung_box_test", "lm", "load",
    "lts", "means", "ncv_test", "open_fit", "outlier_test", "outlier_weights", "pacf", "pairs",
    "prior_weights", "qq_normal", "read_csv", "reset_test", "rlm", "shapiro_test", "solvers",
    "upgrade", "var_test", "variance_weights", "variogram", "vif",
]  # fmt: skip

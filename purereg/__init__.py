"""Linear models, their diagnostics and their remedies, from scratch on numpy.

Fit with `lm`, check with `diagnose`, and mend with weights, `gls`, `rlm` or `lts`.
Figures are in `purereg.plots`, and the d, p and q functions in `purereg.distributions`.

>>> import purereg as pr
>>> pr.lm("Species ~ Area", pr.load("gala")).names
['(Intercept)', 'Area']
"""

from importlib import import_module
from typing import TYPE_CHECKING

from purereg.errors import PureregError, PureregWarning

__version__ = "0.1.0"

__all__ = [
    "AR1",
    "PureregError",
    "PureregWarning",
    "RRandom",
    "Table",
    "acf",
    "anova",
    "bootstrap",
    "boxcox",
    "bp_test",
    "coef_test",
    "compare",
    "diagnose",
    "distributions",
    "drop1",
    "dw_test",
    "factor",
    "gls",
    "half_normal",
    "influence",
    "levene_test",
    "ljung_box_test",
    "lm",
    "load",
    "lts",
    "ncv_test",
    "outlier_test",
    "outlier_weights",
    "pacf",
    "prior_weights",
    "qq_normal",
    "read_csv",
    "reset_test",
    "rlm",
    "shapiro_test",
    "var_test",
    "variance_weights",
    "vif",
]

if TYPE_CHECKING:
    from purereg import distributions
    from purereg.data import Table, factor, load, read_csv
    from purereg.diagnostics.checklist.weights import (
        outlier_weights,
        prior_weights,
        variance_weights,
    )
    from purereg.diagnostics.correlation import acf, ljung_box_test, pacf
    from purereg.diagnostics.diagnose import diagnose
    from purereg.diagnostics.durbin_watson import dw_test
    from purereg.diagnostics.influence import influence, outlier_test
    from purereg.diagnostics.normality import half_normal, qq_normal, shapiro_test
    from purereg.diagnostics.structure import reset_test, vif
    from purereg.diagnostics.variance import bp_test, levene_test, ncv_test, var_test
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
else:
    # A name's module is loaded on first use, so that a program pays only for what it calls.
    _HOMES = {
        "data": ["Table", "factor", "load", "read_csv"],
        "diagnostics.checklist.weights": ["outlier_weights", "prior_weights", "variance_weights"],
        "diagnostics.correlation": ["acf", "ljung_box_test", "pacf"],
        "diagnostics.diagnose": ["diagnose"],
        "diagnostics.durbin_watson": ["dw_test"],
        "diagnostics.influence": ["influence", "outlier_test"],
        "diagnostics.normality": ["half_normal", "qq_normal", "shapiro_test"],
        "diagnostics.structure": ["reset_test", "vif"],
        "diagnostics.variance": ["bp_test", "levene_test", "ncv_test", "var_test"],
        "models.anova": ["anova", "drop1"],
        "models.bootstrap": ["bootstrap"],
        "models.boxcox": ["boxcox"],
        "models.compare": ["compare"],
        "models.gls": ["gls"],
        "models.linear": ["lm"],
        "models.lts": ["lts"],
        "models.rlm": ["rlm"],
        "models.sandwich": ["coef_test"],
        "models.timeline": ["AR1"],
        "r_random": ["RRandom"],
    }

    def __getattr__(name: str) -> object:
        if name in ("distributions", "plots"):
            return import_module(f"purereg.{name}")
        for home, names in _HOMES.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(f"purereg.{home}"), name))
        raise AttributeError(f"module 'purereg' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

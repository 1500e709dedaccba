"""The textbook's tests and measures."""

from purereg.diagnostics.correlation import acf, ljung_box_test, pacf
from purereg.diagnostics.durbin_watson import dw_test
from purereg.diagnostics.group_variances import levene_test, var_test
from purereg.diagnostics.influence import influence, outlier_test
from purereg.diagnostics.normality import half_normal, qq_normal, shapiro_test
from purereg.diagnostics.semivariance import variogram
from purereg.diagnostics.structure import reset_test, vif
from purereg.diagnostics.variance import bp_test, ncv_test

__all__ = [
    "acf",
    "bp_test",
    "dw_test",
    "half_normal",
    "influence",
    "levene_test",
    "ljung_box_test",
    "ncv_test",
    "outlier_test",
    "pacf",
    "qq_normal",
    "reset_test",
    "shapiro_test",
    "var_test",
    "variogram",
    "vif",
]

"""Every structure of gls against nlme, emmeans and arima."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import purereg as pr
from purereg.covariance.structure import CorrelationStructure

from golden_files import DIFFERENCED, OPTIMISED, cases, dataset
from support import doubts_allowed


def structure(name, arguments):
    options = dict(arguments or {})
    return getattr(pr, name)(*np.ravel(options.pop("coordinates", [])).tolist(), **options)


def fit_case(given):
    listed = [structure(**each) for each in given["structures"]]
    correlation = listed.pop(0) if isinstance(listed[0], CorrelationStructure) else None
    with doubts_allowed():
        return pr.gls(
            given["formula"],
            dataset(given["data"]),
            correlation=correlation,
            variance=listed,
            method=given["method"],
        )


@pytest.mark.parametrize("name", cases("gls_structures"))
def test_each_structure_matches_nlme_and_emmeans(golden, name):
    stored = golden(name)
    fit = fit_case(stored.given)
    if not fit.errors.follows_fitted:  # which gives a fixed point, not a maximum
        assert fit.log_lik >= stored["log_lik"] - 1e-9
    stored.check(fit, ["log_lik", "aic", "bic"])
    stored.check(fit, ["coef", "std_error", "sigma"], rtol=OPTIMISED)
    estimate = [fit.parameter_values[name] for name in fit.errors.free_names]
    stored.check({"estimate": estimate}, ["estimate"], rtol=OPTIMISED)
    if "df" in stored.values:
        expected = stored["df"].clip(1, fit.df_residual)
        assert_allclose(fit.coef_table()["df"], expected, rtol=DIFFERENCED)
    if "wald_width" in stored.values:
        theirs = pr.gls(fit.formula, dataset(stored.given["data"]), **fit.options, inference="nlme")
        widths = np.diff(theirs.intervals().rows()[len(fit.coef) :])
        stored.check({"wald_width": widths}, ["wald_width"], rtol=DIFFERENCED)


def test_two_groups_give_welchs_test(golden):
    fit = pr.gls("mpg ~ am", dataset("mtcars"), variance=pr.VarIdent("am"))
    row = fit.coef_table().row("am")
    golden("gls_welch").check(row | {"interval": [row["lower"], row["upper"]]}, rtol=1e-6)


def test_arma_fits_globwarm_where_nlme_fails(golden, globwarm):
    stored = golden("gls_arima")
    for phi, theta, log_lik in zip(*stored.given.values(), stored["log_lik"], strict=True):
        errors = pr.ARMA(len(phi), len(theta), "year")
        theirs = replace(errors, phi=phi, theta=theta)
        same = pr.gls("nhtemp ~ wusa", globwarm, correlation=theirs, method="ML")
        assert same.log_lik == pytest.approx(log_lik, abs=1e-5)
        with doubts_allowed():
            ml = pr.gls("nhtemp ~ wusa", globwarm, correlation=errors, method="ML")
        assert ml.log_lik >= log_lik - 1e-6
        with pytest.warns(pr.PureregWarning, match="phi1 is on its boundary.*not stationary"):
            assert pr.gls("nhtemp ~ wusa", globwarm, correlation=errors).log_lik > 83.55


def test_a_range_without_end_is_flagged_and_the_inner_peak_named():
    errors = pr.Spatial("latitude", "longitude", kind="spherical", nugget=True)
    with pytest.warns(pr.PureregWarning) as caught:
        fit = pr.gls("yield ~ variety - 1", dataset("Wheat2"), correlation=errors)
    boundary, rival = (str(each.message) for each in caught)
    assert fit.log_lik == pytest.approx(-533.4185, abs=1e-4)
    assert "range is on its boundary at infinity" in boundary
    assert "only 0.51 lower, at range = 27.46" in rival

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import purereg as pr

from golden_files import DIFFERENCED, OPTIMISED, cases, dataset
from support import dense_log_lik, doubts_allowed, random_data, seeds, take

PHI, LOG_LIK = 0.746078286, 71.3565028  # on globwarm


def fit_case(given):
    correlation = pr.AR1(given.get("time"), given.get("group"), given.get("phi"))
    return pr.gls(
        given["formula"],
        dataset(given["data"]),
        correlation=None if given.get("independent") else correlation,
        weights=f"1/{given['variance']}" if "variance" in given else None,
        method=given.get("method", "REML"),
        inference="nlme",
    )


@pytest.fixture
def warm(globwarm):
    return globwarm[~np.isnan(globwarm["nhtemp"])].to_dict()


def fit_at(data, time, formula="nhtemp ~ wusa", **options):
    return pr.gls(formula, data | {"t": time}, correlation=pr.AR1("t", **options))


@pytest.mark.parametrize("name", cases("gls"))
def test_gls_matches_nlme(golden, name):
    stored = golden(name)
    fit = fit_case(stored.given)
    assert fit.log_lik >= stored["log_lik"] - 1e-9
    intervals = fit.intervals()
    ends = {"coef_interval": intervals.coef, "sigma_interval": intervals.sigma}
    ends["phi_width"] = np.diff(intervals.phi)
    stored.check(ends, ends.keys() & stored.values.keys(), rtol=DIFFERENCED)
    stored.check(fit, ["log_lik", "aic", "bic"])
    stored.check(fit, stored.values.keys() - ends.keys(), rtol=OPTIMISED)


@pytest.mark.parametrize("name", cases("gls_anova"))
def test_likelihood_ratios_match_nlme(golden, name):
    stored = golden(name)
    stored.check(pr.anova(fit_case(stored.given["small"]), fit_case(stored.given["large"])))


def test_tests_of_terms_match_nlme(golden, warm):
    golden("gls_terms").check(
        pr.anova(fit_at(warm, warm["year"], "nhtemp ~ wusa + urals", phi=0.7))
    )


def test_the_profile_matches_nlme_and_peaks_at_the_fit(golden, warm):
    stored, fit = golden("gls_profile"), fit_at(warm, warm["year"])
    stored.check(fit.profile(stored.given["phi_step"]))
    profile = fit.profile()
    assert profile["phi_step"][profile["log_lik"].argmax()] == 0.75


@given(seeds, st.sampled_from([1, 0.37]), st.sampled_from([20, 400]), st.booleans())
def test_the_fit_is_the_dense_likelihoods_highest_point(seed, stretch, n, reml):
    data = random_data(seed, n=n)
    t, g = data["t"] * stretch, np.arange(n) * 3 // n
    with doubts_allowed():
        correlation, method = pr.AR1("t", "g"), "REML" if reml else "ML"
        fit = pr.gls(
            "y ~ X", data | {"t": t, "g": g}, correlation=correlation, weights="w", method=method
        )
    lags = np.abs(t[:, None] - t) / fit.time_step
    C = (g[:, None] == g) * fit.phi_step**lags / np.sqrt(np.outer(data["w"], data["w"]))
    coef, log_lik = dense_log_lik(fit.model_matrix, data["y"], C, reml)
    assert_allclose([*fit.coef, fit.log_lik], [*coef, log_lik], atol=1e-6)
    assert fit.log_lik >= fit.profile()["log_lik"].max() - 1e-6


@given(seeds)
def test_sparse_series_reach_the_global_optimum(seed):
    rng = np.random.default_rng(seed)
    t = np.sort(rng.choice(120, 25, replace=False))
    y = np.linalg.cholesky(0.8 ** np.abs(t[:, None] - t)) @ rng.normal(size=25)
    with doubts_allowed():
        fit = fit_at({"y": y, "x": rng.normal(size=25)}, t, "y ~ x")
    assert fit.log_lik >= fit.profile(np.linspace(-0.999, 0.999, 999))["log_lik"].max() - 1e-6


@pytest.mark.parametrize("unit", [2, 5, 3600, 1.5, 0.1, 1e-9, 2**33])
def test_the_unit_of_time_changes_nothing(warm, unit):
    fit = fit_at(warm, warm["year"] * float(unit))
    assert_allclose([fit.phi_step, fit.log_lik, fit.time_step], [PHI, LOG_LIK, unit], rtol=1e-8)
    assert_allclose(fit.phi, PHI ** (1 / unit), rtol=1e-7)


@pytest.mark.parametrize(
    "time", [np.arange(145) + 0.5, np.arange(145) * 0.1 * 10, np.arange(145) + 2.0**40]
)
def test_whole_gaps_are_discrete_time(warm, time):
    fit = fit_at(warm, time)
    assert (fit.phi, fit.error_model) == (pytest.approx(PHI), "AR(1) in t")


def test_gaps_of_two_and_three_do_not_stick_at_zero(warm):
    fit = fit_at(warm, np.resize([2, 3], 145).cumsum())
    assert fit.phi > 0.85
    assert fit.log_lik > 69  # 18.8 at phi = 0


@pytest.mark.parametrize(
    ("code", "unit"), [("Y", "year"), ("M", "month"), ("D", "day"), ("s", "second")]
)
def test_dates_count_in_their_largest_whole_unit(warm, code, unit):
    fit = fit_at(warm, np.arange(145).astype(f"datetime64[{code}]").astype("datetime64[ms]"))
    assert f"Phi: 0.7460783 per {unit}" in fit.summary()


def test_a_dropped_row_leaves_its_gap(warm):
    warm["nhtemp"] = np.where(np.arange(145) % 3 == 2, np.nan, warm["nhtemp"])
    by_row = pr.gls("nhtemp ~ wusa", warm, correlation=pr.AR1())
    assert (
        by_row.phi
        == pytest.approx(fit_at(warm, warm["year"]).phi)
        == pytest.approx(0.789, abs=5e-4)
    )


def test_interleaved_groups_are_timed_by_their_own_rows():
    data = random_data(0, n=60) | {"g": np.arange(60) % 3, "t": np.arange(60) // 3}
    data["y"][7] = np.nan
    implicit, explicit = (pr.gls("y ~ X", data, correlation=pr.AR1(t, "g")) for t in (None, "t"))
    assert (implicit.phi, implicit.time_step) == (pytest.approx(explicit.phi), 1)


def test_a_negative_correlation_over_an_even_step_has_no_phi(warm):
    flipped = {name: warm[name] * (-1) ** np.arange(145) for name in ("nhtemp", "wusa")}
    with pytest.warns(pr.PureregWarning, match="see phi_step"):
        even = fit_at(flipped, warm["year"] * 2, "nhtemp ~ 0 + wusa")
    odd = fit_at(flipped, warm["year"] * 3, "nhtemp ~ 0 + wusa")
    assert np.isnan([even.phi, *even.intervals().phi]).all()
    assert_allclose(
        [odd.phi**3, even.phi_step], -fit_at(warm, warm["year"], "nhtemp ~ 0 + wusa").phi
    )


@pytest.mark.parametrize(
    "formula",
    [
        "nhtemp ~ wusa",
        "I(nhtemp + 1e6) ~ wusa",
        "nhtemp ~ I(wusa + 1e9)",
        "I(nhtemp * 1e150) ~ wusa",
    ],
)
def test_the_interval_for_phi_is_accurate_whatever_the_units(warm, formula):
    intervals = fit_at(warm, warm["year"], formula).intervals()
    assert_allclose(intervals.nlme.phi[0], 0.5970906, atol=2e-7)


@pytest.mark.parametrize(
    ("y", "step", "end"),
    [
        (np.random.default_rng(0).normal(size=60).cumsum().cumsum(), 1, 1),
        ((-1.0) ** np.arange(60), 1, -1),
        ((-1.0) ** np.arange(60), 0.3, 0),
    ],
)
def test_a_phi_on_the_boundary_is_flagged_and_its_interval_reaches_it(y, step, end):
    with pytest.warns(pr.PureregWarning, match=f"boundary at {end},"):
        fit = fit_at({"y": y}, step * np.arange(60), "y ~ 1")
    assert fit.on_boundary
    intervals = fit.intervals()
    assert end in intervals.phi
    assert np.isnan(intervals.nlme.phi).all()


def test_independent_errors_are_least_squares(gala):
    fit, plain = pr.gls("Species ~ Area", gala, method="ML"), pr.lm("Species ~ Area", gala)
    assert_allclose([*fit.std_error, fit.log_lik, fit.phi], [*plain.std_error, plain.log_lik, 0])


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"t": [1, 2, 2, 3, 4, 5, 6, 7, 8, 9]}, {}, "rows 2 and 3 both have t = 2"),
        ({"t": [1, 2, 2, 3, 4] * 2, "g": [*"aaaaabbbbb"]}, {"group": "g"}, "within g = a"),
        ({"t": [*"abcdefghij"]}, {}, "'t' must hold numbers or dates"),
        ({"t": [*range(9), np.inf]}, {}, "infinite in row 10"),
        ({}, {"group": "x"}, "every group has only one row"),
        ({"y": [5.0] * 10}, {}, "fits y exactly"),
        ({"y": [1, 3, 2] + [np.nan] * 7}, {}, "at least 4 rows"),
        ({"t": np.arange(10) / 3}, {"phi": -0.5}, "must not be negative"),
        ({}, {"phi": 1}, "strictly between"),
        ({}, {"group": "site"}, "site"),
    ],
)
def test_bad_series_are_refused(toy, changes, options, message):
    data = toy | {"t": toy["x"]} | changes
    with pytest.raises(pr.PureregError, match=message):
        fit_at(data, data["t"], "y ~ x", **options)


def test_a_phi_that_the_predictors_absorb_is_refused(toy):
    with pytest.raises(pr.PureregError, match="cannot be estimated"):
        pr.gls("y ~ g", toy | {"g": [*"aabbccddee"]}, correlation=pr.AR1(group="g"))


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("nhtemp ~ wusa + urals", {}, "refit both with method='ML'"),
        ("nhtemp ~ I(2 * wusa)", {}, "refit both with method='ML'"),
        ("nhtemp ~ wusa", {"method": "ML"}, "cannot be compared with an ML"),
        ("nhtemp ~ wusa", {"correlation": pr.AR1("year", "half")}, "special case"),
    ],
)
def test_likelihoods_that_cannot_be_compared(warm, formula, options, message):
    other = pr.gls(
        formula, warm | {"half": warm["year"] > 1930}, **({"correlation": pr.AR1()} | options)
    )
    with pytest.raises(pr.PureregError, match=message):
        pr.anova(fit_at(warm, warm["year"]), other)


@given(seeds, st.floats(-0.99, 0.99))
def test_correlating_undoes_whitening(seed, phi):
    data = take(random_data(seed), np.random.default_rng(seed).permutation(24))
    fit = fit_at(data, data["t"], "y ~ X", phi=phi)
    assert_allclose(fit.whitener.unwhiten(fit.whiten(data["X"])), data["X"], atol=1e-12)


@pytest.mark.parametrize(
    ("dates", "unit"),
    [
        (pd.date_range("2000", periods=60, freq="ME"), "month"),
        (pd.date_range("2000", periods=60, freq="YE"), "year"),
        (pd.date_range("2000", periods=60, freq="MS") + pd.Timedelta(days=14), "month"),
        (pd.date_range("2000", periods=60, freq="MS", tz="Europe/Berlin"), "month"),
        (pd.date_range("2020-02-01", periods=60, tz="America/New_York"), "day"),
        (pd.date_range("2020-02-01", periods=60).strftime("%Y%m%d").astype(int), "day"),
        (pd.date_range("2000", periods=60, freq="MS").strftime("%Y%m").astype(int), "month"),
        (np.arange(60) + 20200201, None),
        (pd.date_range("2020-02-01 12:00", periods=60), "day"),
        (list(pd.date_range("2020-02-01", periods=60).strftime("%Y-%m-%d")), "day"),
    ],
)
def test_regular_dates_keep_a_negative_phi(dates, unit):
    data = {"y": np.diff(np.random.default_rng(0).normal(size=61))}
    fit, numbered = fit_at(data, pd.Series(dates), "y ~ 1"), fit_at(data, np.arange(60), "y ~ 1")
    assert fit.phi == pytest.approx(numbered.phi)
    assert f"per {unit or 'unit of t'}" in fit.summary()


def test_long_gaps_without_correlation_give_zero_not_a_point_on_the_plateau():
    data = {"y": np.diff(np.random.default_rng(0).normal(size=61))}
    fit = fit_at(data, np.resize([60, 60, 62, 60, 101], 60).cumsum() * 1.0, "y ~ 1")
    assert fit.phi == 0 or fit.log_lik > fit.profile([0])["log_lik"][0] + 1e-9
    assert not np.isnan(fit.intervals().sigma).any()

"""What all the tests of a fit share: R's numbers, invariances, refusals and wording."""

import pickle
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import purereg as pr

from golden_files import DIRECT, assert_close, cases, dataset
from support import doubts_allowed

TESTS = [
    pr.var_test, pr.levene_test, pr.bp_test, pr.ncv_test,
    pr.shapiro_test, pr.dw_test, pr.ljung_box_test, pr.reset_test,
]  # fmt: skip


def assert_test(test, expected, rtol=DIRECT):
    df = [] if test.df is None else np.ravel(test.df)
    got = [test.statistic, *df, test.p_value, *getattr(test, "conf_int", ())]
    np.testing.assert_allclose(got, expected, rtol=rtol)


def assert_all_match(stored, fit):
    for key in stored.values:
        result = getattr(pr, key)(fit)
        if key == "vif":
            assert_close(result["vif"], stored[key], DIRECT)
        elif key in ("acf", "pacf"):
            assert_close(result.values, stored[key], DIRECT)
        else:
            assert_test(result, stored[key])


def sample(seed, n=40):
    rng = np.random.default_rng(seed)
    # Multiples of 1/1024, so that adding an offset loses nothing.
    x, z, e = np.round(rng.normal(size=(3, n)) * 1024) / 1024
    return {"x": x, "z": z, "y": x - z + e, "w": rng.uniform(0.5, 2, n)}


@pytest.mark.parametrize("name", cases("diagnostics/lm"))
def test_lm_matches_r(golden, name):
    stored = golden(name)
    assert_all_match(stored, pr.lm(stored.given["formula"], dataset(stored.given["data"])))


def test_weighted_fit_matches_r_on_whitened_rows(golden):
    fit = pr.lm("Volume ~ Girth + Height", dataset("trees"), weights="1/Girth^2")
    assert_all_match(golden("diagnostics/weighted"), fit)


def test_gls_matches_r_on_whitened_rows_whatever_their_order(golden, globwarm):
    shuffled = globwarm[np.random.default_rng(0).permutation(len(globwarm))]
    fit = pr.gls("nhtemp ~ wusa + jasper", shuffled, correlation=pr.AR1(time="year", phi=0.7))
    assert_all_match(golden("diagnostics/gls"), fit)


def test_options_match_r(golden):
    stored, fit = golden("diagnostics/options"), pr.lm("mpg ~ wt", dataset("mtcars"))
    breaks, tension = dataset("warpbreaks")["breaks"], dataset("warpbreaks")["tension"]
    assert_test(pr.dw_test(fit, alternative="less"), stored["dw_less"])
    assert_test(pr.dw_test(fit, alternative="two.sided"), stored["dw_two_sided"])
    assert_test(pr.ljung_box_test(breaks, lag=7), stored["ljung_box"])
    assert_test(pr.levene_test(breaks, tension), stored["levene_median"])
    assert_test(pr.levene_test(breaks, tension, center="mean"), stored["levene_mean"])


def test_small_samples_match_r(golden):
    stored, x = golden("diagnostics/samples"), dataset("cars")["dist"]
    samples = [x[:n] for n in stored.given["sizes"]]
    for values, expected in zip(samples, stored["shapiro"], strict=True):
        assert_test(pr.shapiro_test(values), expected)
    plots = [pr.qq_normal(values) for values in samples]
    assert_close(np.concatenate([q.theoretical for q in plots]), stored["qq"], DIRECT)
    assert_close([[q.intercept, q.slope] for q in plots], stored["line"], DIRECT)
    assert_close(pr.half_normal(-x).theoretical, stored["half_normal"], DIRECT)


@given(
    st.integers(0, 999),
    st.sampled_from([1e-150, 1, 1e150]),
    st.sampled_from([1e-150, 1, 1e150]),
    st.sampled_from([1e-100, 1e100]),
    st.sampled_from(["lm", "gls", "rlm"]),
)
def test_units_and_the_scale_of_the_weights_do_not_matter(seed, x_unit, y_unit, w_unit, fitter):
    data = sample(seed)
    options = {"correlation": pr.AR1(phi=0.4)} if fitter == "gls" else {}
    scaled = {**data, "x": data["x"] * x_unit, "y": data["y"] * y_unit, "w": data["w"] * w_unit}
    a, b = (getattr(pr, fitter)("y ~ x + z", d, weights="w", **options) for d in (data, scaled))
    for test in TESTS:
        assert test(b).p_value == pytest.approx(test(a).p_value, rel=1e-7), test
    assert_close(pr.vif(b)["vif"], pr.vif(a)["vif"], DIRECT)


@given(st.integers(0, 999))
def test_offsets_do_not_matter(seed):
    data = sample(seed)
    shifted = {**data, "x": data["x"] + 1e9, "y": data["y"] - 1e12}
    a, b = pr.lm("y ~ x + z", data), pr.lm("y ~ x + z", shifted)
    for test in TESTS:
        assert test(b).p_value == pytest.approx(test(a).p_value, rel=1e-8), test
    assert_close(pr.vif(b)["vif"], pr.vif(a)["vif"], DIRECT)


@pytest.mark.parametrize("test", TESTS)
def test_aliased_columns_and_a_spanned_intercept_change_nothing(test):
    data = {**sample(1), "g": np.resize(["a", "b"], 40)}
    expected = pytest.approx(test(pr.lm("y ~ g + x", data)).p_value, rel=1e-8)
    with pytest.warns(pr.PureregWarning, match="aliased"):
        aliased = pr.lm("y ~ g + x + I(2*x)", data)
    assert test(aliased).p_value == expected
    assert test(pr.lm("y ~ 0 + g + x", data)).p_value == expected


@pytest.mark.parametrize("test", [*TESTS, pr.acf, pr.pacf, pr.qq_normal, pr.half_normal])
def test_an_exact_fit_is_refused(test, toy):
    with pytest.warns(pr.PureregWarning, match="exact"):
        fit = pr.lm("I(x/3) ~ x", toy)
    with pytest.raises(pr.PureregError, match="exact"):
        test(fit)


@pytest.mark.parametrize("test", TESTS)
def test_one_degree_of_freedom_is_refused(test):
    with pytest.raises(pr.PureregError, match="degrees of freedom"):
        test(pr.lm("y ~ x + z", sample(0, 4)))


@pytest.mark.parametrize("test", TESTS)
def test_rows_of_leverage_one_are_pointed_out(test):
    data = {**sample(2), "g": ["a"] * 39 + ["b"]}
    result = test(pr.lm("y ~ x + g", data))
    assert 0 < result.p_value <= 1
    assert "leverage 1" in " ".join(result.notes)


@pytest.mark.parametrize("test", [test for test in TESTS if test is not pr.shapiro_test])
@pytest.mark.parametrize("fitter", [pr.rlm, pr.lts])
def test_a_robust_fit_is_tested_without_its_outliers(test, fitter):
    data = sample(3)
    data["y"][-3:] += 1000
    result = test(fitter("y ~ x + z", data))
    clean = pr.lm("y ~ x + z", {name: column[:-3] for name, column in data.items()})
    assert result.p_value == pytest.approx(test(clean).p_value)
    assert "3 outlying rows" in " ".join(result.notes)


@pytest.mark.parametrize("test", TESTS)
def test_the_printed_conclusion_follows_the_p_value(test, gala, globwarm):
    for fit in (pr.lm("Species ~ Area", gala), pr.lm("nhtemp ~ wusa", globwarm)):
        result = test(fit)
        text = str(pickle.loads(pickle.dumps(result)))
        assert ("Not rejected" in text) == (result.p_value >= 0.05)
        assert "Null hypothesis:" in text and text.isascii()
        assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize("test", [pr.bp_test, pr.ncv_test, pr.var_test, pr.reset_test, pr.vif])
def test_a_model_with_no_predictor_is_refused(test, toy):
    with pytest.raises(pr.PureregError):
        test(pr.lm("y ~ 1", toy))


def test_reset_counts_only_the_powers_that_add_something():
    data = {**sample(4), "g": np.resize([0.0, 1, 3], 40)}
    assert pr.reset_test(pr.lm("y ~ g", data)).df == (1, 37)
    with pytest.raises(pr.PureregError, match="nothing to add"):
        pr.reset_test(pr.lm("y ~ factor(g)", data))


def test_reset_of_a_tiny_gls_fit_asks_for_more_rows():
    with pytest.raises(pr.PureregError, match="more rows"):
        pr.reset_test(pr.gls("y ~ x", {"x": [1, 2, 4, 7], "y": [1, 3, 2, 6]}))


def test_reset_keeps_the_offset():
    a, b = (pr.lm(formula, sample(5)) for formula in ("y ~ x + offset(z)", "I(y - z) ~ x"))
    assert pr.reset_test(a).statistic == pytest.approx(pr.reset_test(b).statistic)


def test_vif_of_aliased_terms_one_term_and_no_intercept(toy):
    assert pr.vif(pr.lm("y ~ x", toy))["vif"] == pytest.approx([1])
    with pytest.warns(pr.PureregWarning, match="aliased"):
        table = pr.vif(pr.lm("y ~ x + I(2*x) + z", toy))
    both = 1 / (1 - np.corrcoef(toy["x"], toy["z"])[0, 1] ** 2)
    assert table["vif"] == pytest.approx([both, np.inf, both])
    with pytest.warns(pr.PureregWarning, match="uncentred"):
        assert pr.vif(pr.lm("y ~ 0 + x + z", toy))["vif"][0] > both


def test_shapiro_has_its_size_after_a_robust_fit():
    samples = np.random.default_rng(0).normal(size=(150, 15, 6))
    with doubts_allowed():
        fits = [pr.rlm("y ~ X", {"y": A[:, 0], "X": A[:, 1:]}) for A in samples]
    assert np.mean([pr.shapiro_test(fit).p_value < 0.05 for fit in fits]) <= 0.08


@pytest.mark.parametrize("fitter", [pr.lts, partial(pr.rlm, method="MM")])
def test_shapiro_sees_the_outliers_that_least_squares_masks(fitter):
    data = sample(6)
    clean = pr.shapiro_test(fitter("y ~ x", data))
    assert clean.p_value == pytest.approx(pr.shapiro_test(pr.lm("y ~ x", data)).p_value)
    data["x"][:5] += 15
    assert pr.shapiro_test(pr.lm("y ~ x", data)).p_value > 0.05
    assert pr.shapiro_test(fitter("y ~ x", data)).p_value < 1e-4

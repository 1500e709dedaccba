import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose

import purereg as pr

from golden_files import DIRECT, assert_close, cases, dataset
from support import doubts_allowed, exact_least_squares, fit_given, random_data, seeds, take

TOY_SLOPE = 1.02242424


@pytest.mark.parametrize("name", cases("lm"))
def test_lm_matches_r(golden, name):
    stored = golden(name)
    stored.check(fit_given(pr.lm, stored.given, "weights"))


@pytest.mark.parametrize("name", cases("intervals"))
def test_intervals_match_r(golden, name):
    stored = golden(name)
    fit = fit_given(pr.lm, stored.given, "weights")
    new, weights = dataset(stored.given["data"])[fit.rows[:3]], stored.given["weights"]
    assert_close(fit.confint(0.9), stored["confint"], DIRECT)
    assert_close(fit.predict(new), stored["confidence"][:, 0], DIRECT)
    for kind, options in (("confidence", {}), ("prediction", {"weights": weights})):
        table = fit.predict_interval(new, kind=kind, **options)
        assert_close(
            np.transpose([table[c] for c in ("fit", "lower", "upper")]), stored[kind], DIRECT
        )


def test_aliased_model_matches_r(golden):
    with pytest.warns(pr.PureregWarning, match=r"aliased.*I\(wt \+ hp\)"):
        fit = pr.lm("mpg ~ wt + hp + I(wt + hp) + qsec", dataset("mtcars"))
    stored = golden("aliased")
    stored.check(fit, ["coef", "vcov", "aic"])
    stored.check(pr.influence(fit), ["cooks_distance"])
    stored.check(
        {"anova_terms": pr.anova(fit).labels, "drop1_df": pr.drop1(fit)["df"]},
        ["anova_terms", "drop1_df"],
    )
    assert "1 not defined because of singularities" in fit.summary()


def test_summary_has_the_lines_that_r_users_look_for(gala):
    lines = [
        " ".join(line.split()) for line in pr.lm("Species ~ Area", gala).summary().splitlines()
    ]
    assert "Estimate Std. Error t value Pr(>|t|)" in lines
    assert "Area 0.08196 0.01971 4.158 0.000275 ***" in lines
    assert "Residual standard error: 91.73 on 28 degrees of freedom" in lines
    assert "F-statistic: 17.29 on 1 and 28 DF, p-value: 0.0002748" in lines


def test_aicc_adds_the_small_sample_term(gala):
    fit = pr.lm("Species ~ Area", gala)
    assert fit.aicc == pytest.approx(fit.aic + 2 * 3 * 4 / (30 - 3 - 1))


@given(seeds)
def test_integer_weights_equal_repeated_rows(seed):
    data = random_data(seed)
    repeated = take(data, np.repeat(np.arange(24), data["w"].astype(int)))
    assert_allclose(
        pr.lm("y ~ X", data, weights="w").coef, pr.lm("y ~ X", repeated).coef, atol=1e-13
    )


@given(seeds)
def test_lm_matches_rational_arithmetic(seed):
    fit = pr.lm("y ~ X", data := random_data(seed))
    coef, rss, diagonal = exact_least_squares(fit.model_matrix, data["y"])
    assert_allclose(fit.coef, coef, atol=1e-14)
    assert_allclose(fit.std_error, np.sqrt(rss / 21 * diagonal), rtol=1e-13)


@pytest.mark.parametrize("offset", [1e8, 1e9, 1e12])
def test_a_huge_offset_keeps_the_slope(toy, offset):
    assert pr.lm(f"y ~ I(x + {offset})", toy).coef[1] == pytest.approx(TOY_SLOPE, rel=1e-8)


def test_a_huge_response_offset_gives_the_slope_of_the_stored_data(toy):
    assert pr.lm("I(y + 1e12) ~ x", toy).coef[1] == pytest.approx(1.0224225, abs=5e-8)


@pytest.mark.parametrize(
    ("x_unit", "y_unit"), [(1e-150, 1e150), (1e150, 1e-150), (1e160, 1), (1, 1e-170)]
)
def test_extreme_units_change_no_test(toy, x_unit, y_unit):
    plain, scaled = pr.lm("y ~ x", toy), pr.lm(f"I(y * {y_unit}) ~ I(x * {x_unit})", toy)
    assert_allclose(scaled.std_error[1], plain.std_error[1] * y_unit / x_unit)
    assert_allclose([scaled.p_value[1], scaled.r_squared], [plain.p_value[1], plain.r_squared])


def test_an_exact_fit_has_no_tests_from_noise(toy):
    with pytest.warns(pr.PureregWarning, match="exact fit"):
        fit = pr.lm("I(0.1 + 0.3 * x) ~ x + z", toy)
    assert (fit.exact_fit, fit.sigma, fit.r_squared) == (True, 0, 1)
    assert np.isnan([*fit.t_value, *fit.p_value, fit.f_statistic, *pr.anova(fit)["f_value"]]).all()
    assert "exact fit" in fit.summary()


@pytest.mark.parametrize("y", [[5.0] * 10, [0.0] * 10, [0.1 + 0.2, 0.3] * 5])
def test_a_constant_response_has_no_r_squared(toy, y):
    with pytest.warns(pr.PureregWarning, match="exact fit"):
        fit = pr.lm("y ~ x", toy | {"y": y})
    assert np.isnan([fit.r_squared, fit.f_statistic]).all()


def test_as_many_coefficients_as_rows(toy):
    with pytest.warns(pr.PureregWarning, match="no residual degrees of freedom"):
        fit = pr.lm("y ~ x", take(toy, [0, 1]))
    assert_allclose([*fit.coef, fit.r_squared], [0.5, 0.7, 1])
    assert np.isnan([fit.sigma, *fit.std_error, *fit.p_value, *fit.confint().ravel()]).all()


def test_more_coefficients_than_rows(toy):
    with pytest.warns(pr.PureregWarning) as caught:
        fit = pr.lm("y ~ x + z", take(toy, [0, 1]))
    assert_allclose(fit.coef, [0.5, 0.7, np.nan])
    assert len(caught) == 2


def test_a_model_with_no_coefficients(toy):
    fit = pr.lm("y ~ 0", toy)
    assert fit.sigma == pytest.approx(np.sqrt(np.mean(np.square(toy["y"]))))
    assert "No coefficients" in fit.summary()


def test_r_squared_without_an_intercept_is_labelled(toy):
    assert "Uncentred R-squared" in pr.lm("y ~ 0 + x", toy).summary()


def test_only_estimable_rows_are_predicted(toy):
    with pytest.warns(pr.PureregWarning, match="aliased"):
        fit = pr.lm("y ~ x + z + s", toy | {"s": np.add(toy["x"], toy["z"])})
    with pytest.warns(pr.PureregWarning, match="NaN in row 2"):
        predicted = fit.predict({"x": [1, 1, np.nan], "z": [3, 3, 3], "s": [4, 5, 4]})
    assert_allclose(predicted, [fit.fitted[0], np.nan, np.nan])


def test_a_weighted_prediction_interval_needs_weights_and_ignores_their_scale(toy):
    new, fit = {"x": [5.0]}, pr.lm("y ~ x", toy, weights="z")
    with pytest.raises(pr.PureregError, match="weights="):
        fit.predict_interval(new, kind="prediction")
    scaled = pr.lm("y ~ x", toy, weights="100 * z").predict_interval(
        new, kind="prediction", weights=100
    )
    assert_allclose(
        scaled["lower"], fit.predict_interval(new, kind="prediction", weights=[1])["lower"]
    )
    assert_allclose([scaled["lower"][0], scaled["upper"][0]], [3.58, 6.59], atol=0.005)


@pytest.mark.parametrize("level", [0, 1, 95, np.nan, "0.95"])
def test_a_bad_level_is_refused(toy, level):
    with pytest.raises(pr.PureregError, match="level"):
        pr.lm("y ~ x", toy).confint(level)


def test_a_weight_that_drowns_the_other_rows_is_refused(toy):
    weights = np.where(np.arange(10) == 4, 1e16, 1)
    assert pr.lm("y ~ x", toy, weights=weights).sigma == pytest.approx(0.36712, abs=1e-5)
    with pytest.raises(pr.PureregError, match="too unequal: beside row 5"):
        pr.lm("y ~ x", toy, weights=weights**2)


@pytest.mark.parametrize("other", ["y", "z"])
def test_a_fill_value_that_drowns_the_other_rows_is_refused(toy, other):
    toy["x"][3] = toy[other][3] = 1e20
    with pytest.raises(pr.PureregError, match="too unequal: beside row 4"):
        pr.lm("y ~ x + z", toy)


def test_true_relations_survive_rows_of_very_unequal_size():
    x = np.logspace(0, 30, 20)
    with pytest.warns(pr.PureregWarning):
        fit = pr.lm("I(0.3 * x) ~ x + I(x / 7)", {"x": x})
    assert (fit.exact_fit, fit.rank) == (True, 2)


def test_far_more_columns_than_rows_need_no_square_matrix():
    data = random_data(0, n=10, p=2000)
    tracemalloc.start()
    with doubts_allowed():
        fit = pr.lm("y ~ X", data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (fit.rank, peak < 2000**2) == (10, True)
    assert_allclose(fit.predict(data), data["y"])


@pytest.mark.parametrize("power", [160, -160])
def test_a_slope_that_no_double_can_hold_is_refused(toy, power):
    with pytest.raises(pr.PureregError, match="rescale"):
        pr.lm(f"I(y * 1e{power}) ~ I(x / 1e{power})", toy)

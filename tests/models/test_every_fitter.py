"""The same mathematics, and the same awkward data, for every kind of fit."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import purereg as pr

from support import FITTERS, doubts_allowed, random_data, seeds, take

every_fitter = pytest.mark.parametrize("fitter", FITTERS.values(), ids=FITTERS)
WEIGHTED = ["lm", "gls", "huber", "MM"]
few = settings(max_examples=10)


@every_fitter
@few
@given(seeds)
def test_adding_a_plane_to_y_adds_it_to_the_estimate(fitter, seed):
    data = random_data(seed)
    tilted = data | {"y": data["y"] + 7 + data["X"] @ [2, -30]}
    with doubts_allowed():
        assert_allclose(
            fitter("y ~ X", tilted).coef - fitter("y ~ X", data).coef, [7, 2, -30], atol=1e-5
        )


@every_fitter
@few
@given(seeds, st.sampled_from([1e-140, 1, 1e140]), st.sampled_from([-1e-140, 1e140]))
def test_units_only_scale_the_estimate(fitter, seed, x_unit, y_unit):
    data = random_data(seed)
    with doubts_allowed():
        plain = fitter("y ~ X", data)
        scaled = fitter("y ~ X", data | {"X": data["X"] * x_unit, "y": data["y"] * y_unit})
    assert_allclose(scaled.coef / y_unit * [1, x_unit, x_unit], plain.coef, atol=1e-5)
    assert_allclose(scaled.error_scale / abs(y_unit), plain.error_scale, rtol=1e-6)
    if hasattr(plain, "p_value"):
        assert_allclose(scaled.p_value, plain.p_value, rtol=1e-4)


@every_fitter
@few
@given(seeds)
def test_huge_offsets_change_no_slope(fitter, seed):
    data = random_data(seed)
    shifted = data | {"X": data["X"] + 1e9, "y": data["y"] - 1e11}
    stored = data | {"X": shifted["X"] - 1e9, "y": shifted["y"] + 1e11}
    with doubts_allowed():
        assert_allclose(
            fitter("y ~ X", shifted).residuals, fitter("y ~ X", stored).residuals, atol=1e-7
        )


@every_fitter
@few
@given(seeds)
def test_row_order_does_not_matter(fitter, seed):
    data, order = random_data(seed, n=14), np.random.default_rng(seed).permutation(14)
    with doubts_allowed():
        assert_allclose(
            fitter("y ~ X", take(data, order)).fitted,
            fitter("y ~ X", data).fitted[order],
            atol=1e-5,
        )


@every_fitter
def test_an_offset_is_subtracted(fitter):
    data = random_data(1)
    fit = fitter("y ~ X + offset(w)", data)
    assert_allclose(fit.coef, fitter("I(y - w) ~ X", data).coef)
    assert_allclose(fit.fitted + fit.residuals, data["y"])
    assert_allclose(fit.predict(data), fit.fitted)


@every_fitter
def test_an_aliased_column_is_left_out(fitter):
    data = random_data(2)
    with pytest.warns(pr.PureregWarning, match="aliased.*sum"):
        fit = fitter("y ~ X + sum + w", data | {"sum": data["X"].sum(axis=1)})
    assert_allclose(fit.coef, np.insert(fitter("y ~ X + w", data).coef, 3, np.nan))
    assert np.isnan(pr.bootstrap(fit, draws=2).samples).tolist() == [[0, 0, 0, 1, 0]] * 2


@every_fitter
@pytest.mark.parametrize("formula", ["y ~ 1", "y ~ 0 + X", "y ~ X + I(t == t0)"])
def test_unusual_designs_fit(fitter, formula):
    data = random_data(3)
    fit = fitter(formula, data | {"t0": np.full(24, data["t"][5])})
    assert_allclose(fit.model_matrix @ fit.coef + fit.residuals, data["y"])
    assert fit.summary().isascii()


@pytest.mark.parametrize("name", ["lm", "gls", "huber"])
def test_a_model_may_have_no_coefficients(name):
    fit = FITTERS[name]("y ~ 0", data := random_data(3))
    assert_allclose(fit.residuals, data["y"])
    assert "No coefficients" in fit.summary()


@every_fitter
def test_a_missing_value_drops_its_row_and_says_so(fitter):
    data = random_data(4)
    data["y"][2] = np.nan
    fit = fitter("y ~ X", data)
    assert (fit.rows[2], fit.labels[2], len(fit.residuals)) == (3, "4", 23)
    assert_allclose(fit.coef, fitter("y ~ X", take(data, fit.rows)).coef)
    assert "1 observation deleted due to missingness" in fit.summary()


@every_fitter
def test_inf_is_an_error_that_names_its_place(fitter):
    data = random_data(4)
    data["y"][2] = np.inf
    with pytest.raises(pr.PureregError, match=r"y.*row 3"):
        fitter("y ~ X", data)


@pytest.mark.parametrize("name", WEIGHTED)
def test_zero_weight_is_deletion_and_the_scale_of_weights_is_nothing(name):
    data = random_data(5)
    data["w"][:5] = 0
    fit = FITTERS[name]("y ~ X", data, weights="w * 1e100")
    deleted = FITTERS[name]("y ~ X", take(data, slice(5, None)), weights="w")
    assert_allclose(fit.confint(), deleted.confint(), rtol=1e-6)
    assert "5 observations deleted due to zero weight" in fit.summary()


@pytest.mark.parametrize("name", WEIGHTED)
def test_one_covariance_serves_errors_intervals_and_predictions(name):
    fit = FITTERS[name]("y ~ X", random_data(6))
    at_origin = fit.predict_interval({"X": np.zeros((1, 2))})
    assert_allclose([at_origin["lower"][0], at_origin["upper"][0]], fit.confint()[0])
    assert_allclose(np.sqrt(fit.vcov.diagonal()), fit.std_error)


@every_fitter
def test_a_fit_pickles_and_outlives_changes_to_the_data(fitter):
    data = random_data(7)
    fit, expected = fitter("y ~ X", data), fitter("y ~ X", random_data(7))
    for column in data.values():
        column[:] = 0
    restored = pickle.loads(pickle.dumps(fit))
    assert repr(restored) == expected.summary()
    assert_allclose(restored.predict(random_data(7)), expected.fitted)


def test_names_stay_text_in_a_notebook(toy):
    html = pr.lm("y ~ `<b>`", {"y": toy["y"], "<b>": toy["x"]}).summary()._repr_html_()
    assert "&lt;b&gt;" in html
    assert "<b>" not in html


def test_compare_lines_up_coefficients_by_name(gala):
    small, large = pr.lm("Species ~ Area", gala), pr.lm("Species ~ Scruz + Area", gala)
    table = pr.compare(small, large, pr.lts("Species ~ Area", gala))
    assert tuple(table.columns) == ("lm", "lm_se", "lm_2", "lm_2_se", "lts")
    assert list(table.labels) == ["(Intercept)", "Area", "Scruz"]
    assert_allclose(table["lm"], [*small.coef, np.nan])
    assert_allclose(table["lm_2_se"], large.std_error[[0, 2, 1]])


@pytest.mark.parametrize(
    "function",
    [pr.anova, pr.drop1, pr.compare, pr.boxcox, pr.coef_test, pr.bootstrap, pr.influence],
)
def test_functions_of_fits_refuse_other_things(function):
    with pytest.raises(pr.PureregError, match="needs a fit"):
        function([1.0, 2.0])


@pytest.mark.parametrize("name", ["MM", "lts"])
@pytest.mark.parametrize("column", [0, 1])
@pytest.mark.parametrize("fill", [1e20, 9.96921e36])
def test_a_fill_value_in_two_columns_makes_no_alias_and_no_exact_fit(name, column, fill):
    def fit_with(value):
        data = random_data(8, n=50)
        data["X"][3, 1] = (data["X"][:, 0], data["y"])[column][3] = value
        return FITTERS[name]("y ~ X", data)

    assert_allclose(fit_with(fill).coef, fit_with(1e4).coef, rtol=1e-6)

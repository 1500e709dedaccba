"""Tables and predictions, for every kind of fit and on either scale."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import purereg as pr

from support import FITTERS, random_data

every_fitter = pytest.mark.parametrize("fitter", FITTERS.values(), ids=FITTERS)


@every_fitter
def test_the_coefficient_table_holds_the_fits_own_figures(fitter):
    fit = fitter("y ~ X", random_data(0))
    table = fit.coef_table(0.9)
    assert table.columns == ("estimate", "std_error", "df", "t_value", "p_value", "lower", "upper")
    assert (list(table.labels), fit.formula, fit.nobs) == (fit.names, "y ~ X", 24)
    assert_allclose(table["estimate"], fit.coef)
    if hasattr(fit, "p_value"):
        assert_allclose(table["p_value"], fit.p_value)
        assert_allclose(np.column_stack([table["lower"], table["upper"]]), fit.confint(0.9))
    else:
        assert np.isnan(table["p_value"]).all()


@every_fitter
def test_the_row_table_lines_up_with_the_data(fitter):
    data = random_data(0)
    data["y"][[2, 23]] = np.nan
    fit = fitter("y ~ X", data)
    table = fit.row_table()
    assert_allclose(table["fitted"] + table["residual"], data["y"])
    assert_allclose(table["normalized"][fit.rows], fit.normalized_residuals)
    assert all(np.isnan(table[name][[2, 23]]).all() for name in table)
    assert_allclose(fit.predict(), fit.fitted)


@every_fitter
def test_no_array_of_a_fit_can_be_changed_in_place(fitter):
    fit = fitter("y ~ X", random_data(0))
    for name in dir(fit):
        if isinstance(value := getattr(fit, name), np.ndarray) and value.flags.writeable:
            assert not np.shares_memory(value, getattr(fit, name)), name


def test_intervals_without_new_data_are_those_of_the_rows_used():
    fit = pr.lm("y ~ X + offset(t)", data := random_data(1), weights="w")
    own = fit.predict_interval(kind="prediction")
    assert_allclose(
        own["upper"], fit.predict_interval(data, kind="prediction", weights="w")["upper"]
    )


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    "response",
    [
        "y", "log(y + 20)", "log10(30 - y)", "log(base = 3, y + 20)", "log1p(y / 20)", "1 / y",
        "I(-2 / y)", "sqrt(y + 20)", "y^3", "(y + 20)^(1/3)", "((y + 20)^-0.5 - 1) / -0.5",
        "exp(y)",
    ],
)  # fmt: skip
def test_the_response_scale_undoes_the_transformation(response, sign):
    data = {"y": sign * np.array([2.0, 2, 5, 5]), "g": list("aabb")}
    with pytest.warns(pr.PureregWarning, match="exact"):
        fit = pr.lm(f"{response} ~ g", data)
    assert_allclose(fit.predict(scale="response"), data["y"])
    back, z = fit.on_scale("response"), fit.fitted
    step = 1e-6 * np.abs(z)
    slope = (back.undo(z + step) - back.undo(z - step)) / (2 * step)
    assert_allclose(back.undo_with_slope(z)[1], slope, rtol=1e-6)


def test_an_interval_on_the_response_scale_keeps_its_ends_in_order_and_says_median(gala):
    new = {"Area": [1.0]}
    fit = pr.lm("1 / Species ~ log(Area)", gala)
    model, back = fit.predict_interval(new), fit.predict_interval(new, scale="response")
    assert_allclose([back["lower"], back["upper"]], [1 / model["upper"], 1 / model["lower"]])
    assert back.title == "Median of Species"
    assert fit.predict_interval(new, kind="prediction", scale="response")["upper"][0] == np.inf
    root = pr.lm("sqrt(Species) ~ log(Area)", gala)
    assert root.predict({"Area": [1e-9]}, scale="response")[0] == 0


def test_a_response_that_cannot_be_undone_is_refused(gala):
    with pytest.raises(pr.PureregError, match=r"abs\(Species\)"):
        pr.lm("abs(Species) ~ Area", gala).predict(scale="response")

"""Tests against a variable of the user's choice."""

import pickle

import numpy as np
import pytest

import purereg as pr

from golden_files import DIRECT, assert_close, cases, dataset


def figures(test):
    return [test.statistic, test.df, test.p_value]


@pytest.mark.parametrize("name", cases("diagnostics/against"))
def test_against_matches_lmtest_and_car(golden, name):
    stored = golden(name)
    fit = pr.lm(stored.given["formula"], dataset(stored.given["data"]))
    for key in stored.values:
        found = getattr(pr, key)(fit, against=stored.given["against"])
        np.testing.assert_allclose(figures(found), stored[key], rtol=DIRECT)


def test_the_defaults_are_the_predictors_and_the_fitted_values():
    fit = pr.lm("mpg ~ wt + factor(cyl)", dataset("mtcars"), weights="1/hp")
    for test, against in ((pr.bp_test, ["wt", "factor(cyl)"]), (pr.ncv_test, "fitted")):
        assert_close(figures(test(fit, against=against)), figures(test(fit)), DIRECT)


def test_a_vector_has_a_value_for_each_row_of_the_table_or_of_the_fit():
    air = dataset("airquality")
    fit = pr.lm("Ozone ~ Wind", air)
    expected = figures(pr.bp_test(fit, against="Temp"))
    for vector in (air["Temp"], air["Temp"][fit.rows], air["Temp"].tolist(), [air["Temp"]]):
        assert figures(pr.bp_test(fit, against=vector)) == expected
    months = [f"month {month}" for month in air["Month"]]
    by_month = figures(pr.bp_test(fit, against="factor(Month)"))
    assert_close(figures(pr.bp_test(fit, against=months)), by_month, DIRECT)
    assert_close(figures(pr.bp_test(fit, against=[months, "Month"])), by_month, DIRECT)


def test_dates_count_as_numbers_whatever_their_unit(toy):
    toy["day"] = np.datetime64("2020-01-01", "ns") + np.array(toy["z"], int).astype("m8[D]")
    fit = pr.lm("y ~ x", toy)
    assert pr.bp_test(fit, against="day").p_value == pytest.approx(
        pr.bp_test(fit, against="z").p_value
    )


def test_a_robust_fit_takes_the_variable_in_the_rows_that_it_keeps(toy):
    toy["y"][3] = 50
    clean = pr.lm("y ~ x", {name: np.delete(column, 3) for name, column in toy.items()})
    for against in ("z", toy["z"]):
        found = pr.bp_test(pr.rlm("y ~ x", toy), against=against)
        assert found.p_value == pytest.approx(pr.bp_test(clean, against="z").p_value)


def test_a_stored_fit_still_has_its_own_predictors(gala):
    fit = pr.lm("Species ~ log(Area)", gala)
    stored = pickle.loads(pickle.dumps(fit))
    for against in ("Area", "sqrt(Area)", "log(Area)"):
        assert figures(pr.bp_test(stored, against=against)) == figures(
            pr.bp_test(fit, against=against)
        )
    with pytest.raises(pr.PureregError, match="does not keep its table"):
        pr.bp_test(stored, against="Elevation")


def test_a_table_that_was_sorted_since_the_fit_is_not_used(toy):
    fit = pr.lm("y ~ x", toy)
    for column in toy.values():
        column.reverse()
    with pytest.raises(pr.PureregError, match="has changed"):
        pr.ncv_test(fit, against="z")


def test_levene_takes_a_columns_name_and_numbers_as_labels():
    cars = dataset("mtcars")
    fit = pr.lm("mpg ~ wt", cars)
    expected = pr.levene_test(fit.residuals, cars["cyl"])
    assert pr.levene_test(fit, "cyl").p_value == pytest.approx(expected.p_value)
    assert pr.levene_test(fit, "cyl/am").df == (5, 26)


@pytest.mark.parametrize("test", [pr.bp_test, pr.ncv_test])
@pytest.mark.parametrize(
    ("against", "message"),
    [
        ("zz", "no column"),
        ("x + z", "a list"),
        ("gap", "gap is missing in row 2"),
        ("1 / (z - 4)", "infinite in row 3"),
        ([1, 2, 3], "3 values, but the data has 10"),
        ([1] * 10, "varies"),
        ([], "varies"),
        ("factor(x)", "too many"),
    ],
)
def test_refusals_name_their_cause(toy, test, against, message):
    toy["gap"] = [1, None, *range(8)]
    with pytest.raises(pr.PureregError, match=message):
        test(pr.lm("y ~ x", toy), against=against)


def test_a_logical_in_an_interaction_is_a_factor(toy):
    toy["wet"] = np.array(toy["z"]) > 3
    fit = pr.lm("y ~ x", toy)
    expected = pr.bp_test(fit, against=["x", "x * wet"])
    assert_close(figures(pr.bp_test(fit, against="wet:x")), figures(expected), DIRECT)

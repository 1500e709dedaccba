import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose

import purereg as pr

from golden_files import dataset
from support import doubts_allowed, seeds


def factorial(seed, n=40):
    rng = np.random.default_rng(seed)
    a, b = np.resize([*"pqr"], n), np.resize([*"uv"], n)
    a[12:], b[12:] = rng.choice([*"pqr"], n - 12), rng.choice([*"uv"], n - 12)
    return {"a": a, "b": b, "x": rng.uniform(1, 9, n), "y": np.exp(rng.normal(size=n))}


@given(seeds)
def test_a_mean_is_the_average_prediction_over_the_whole_grid(seed):
    data = factorial(seed)
    fit = pr.lm("y ~ a * b + a:log(x) + offset(x^2)", data)
    grid = {"a": [*"pqr"] * 4, "b": [*"uuuvvv"] * 2, "x": [2] * 6 + [5] * 6}
    table = pr.means(fit, "a", at={"x": [2, 5]})
    assert_allclose(table["estimate"], fit.predict(grid).reshape(4, 3).mean(axis=0))


@given(seeds)
def test_the_coding_of_the_model_does_not_matter(seed):
    data = factorial(seed)
    ordered = data | {"a": pr.factor(data["a"], ordered=True)}
    first = pr.pairs(pr.lm("y ~ a * b + x", data), "a")
    for formula, other in (("y ~ 0 + a:b + I(x + 1e6)", data), ("y ~ x + b / a", ordered)):
        second = pr.pairs(pr.lm(formula, other), "a")
        for name in first:
            assert_allclose(second[name], first[name], rtol=1e-7)


@pytest.mark.parametrize("adjust", ["tukey", "bonferroni", "none"])
def test_an_interval_just_reaches_zero_at_its_own_p_value(adjust):
    fit = pr.lm("weight ~ group", dataset("PlantGrowth"))
    p = pr.pairs(fit, "group", adjust=adjust)["p_value"][2]
    assert_allclose(pr.pairs(fit, "group", adjust=adjust, level=1 - p)["upper"][2], 0, atol=1e-9)


def test_labels_columns_and_titles():
    fit = pr.lm("log(y) ~ a * b + x", factorial(0))
    table = pr.means(fit, "a", by="b", at={"x": 2}, scale="response")
    assert table.labels[:4].tolist() == ["p | u", "q | u", "r | u", "p | v"]
    assert table.columns == ("a", "b", *fit.coef_table().columns)
    assert table.title.startswith("Medians of y by a, within b, at x = 2")
    assert str(table).count(" u ") == 3  # the columns that repeat the labels are not printed
    assert pr.pairs(fit, "a", scale="response").labels.tolist() == ["p / q", "p / r", "q / r"]
    for term in ("a:b", "a * b", ["a", "b"]):
        assert pr.pairs(fit, term).labels[2] == "p u - p v"


def test_awkward_names():
    data = {"y": [1, 2, 4, 3, 7, 9], "site: 1": ["a-b", "a-b", "c", "c", "c", "a-b"]}
    fit = pr.lm("y ~ `site: 1` + factor(df)", data | {"df": [1, 2, 1, 2, 1, 2]})
    for term in ("site: 1", "`site: 1`"):
        assert pr.pairs(fit, term).labels.tolist() == ["(a-b) - c"]
    table = pr.means(fit, "factor(df)")
    assert (table["df_"].tolist(), table["df"].tolist()) == (["1", "2"], [3, 3])


def test_logicals_dates_and_matrices_have_a_place_on_the_grid():
    data = factorial(1)
    days = np.arange(40)
    data |= {"on": data["b"] == "u", "day": np.datetime64("2020-01-01") + days, "days": days}
    data["M"] = np.column_stack([data["x"], np.sqrt(data["x"])])
    fit, plain = pr.lm("y ~ on * day + M", data), pr.lm("y ~ on * days + M", data)
    assert_allclose(pr.means(fit, "on")["estimate"], pr.means(plain, "on")["estimate"])
    slopes = pr.means(fit, "on", slope="day")["estimate"]
    assert_allclose(slopes, pr.means(plain, "on", slope="days")["estimate"], rtol=1e-6)


def test_a_slope_on_a_curve_is_its_derivative(gala):
    data = gala.to_dict() | {"far": gala["Scruz"] > 50}
    fit = pr.lm("Species ~ far + log(Area)", data)
    table = pr.means(fit, "Area", at={"Area": [0.01, 4000]}, slope="Area")
    assert_allclose(table["estimate"], fit.coef[2] / np.array([0.01, 4000]), rtol=1e-8)


def test_a_reciprocal_keeps_its_interval_in_order():
    table = pr.means(
        pr.lm("I(1/breaks) ~ tension", dataset("warpbreaks")), "tension", scale="response"
    )
    assert (table["lower"] < table["estimate"]).all()
    assert (table["estimate"] < table["upper"]).all()


def test_a_difference_may_be_estimable_where_no_mean_is():
    data = factorial(2)
    data["c"] = np.resize([*"kkkll"], 40)
    kept = (data["a"] != "p") | (data["b"] != "u")
    with doubts_allowed():
        fit = pr.lm("y ~ a * b + c", {name: column[kept] for name, column in data.items()})
    with pytest.warns(pr.PureregWarning, match="not estimable, so NaN: k, l"):
        table = pr.means(fit, "c")
    assert np.isnan(table["estimate"]).all()
    assert "Not estimable" in table.title
    assert_allclose(pr.pairs(fit, "c")["estimate"], -fit.coef[fit.names.index("cl")])


def test_a_nested_level_keeps_to_its_own_nest():
    data = dataset("Orthodont")
    with doubts_allowed():
        fit = pr.lm("distance ~ Sex + Subject + age", data)
    table = pr.means(fit, "Subject")
    assert_allclose(table.row("M03")["estimate"], data["distance"][data["Subject"] == "M03"].mean())


def test_confounded_factors_are_not_taken_for_nested_ones():
    with doubts_allowed():
        fit = pr.lm("y ~ a + b", {"y": [1, 2, 5, 7], "a": [*"ppqq"], "b": [*"uuvv"]})
        assert np.isnan(pr.pairs(fit, "a")["estimate"]).all()


def test_an_exact_fit_has_differences_but_no_tests():
    with doubts_allowed():
        table = pr.pairs(pr.lm("y ~ g", {"y": [1, 2, 4], "g": [*"abc"]}), "g")
    assert_allclose(table["estimate"], [-1, -3, -2])
    assert np.isnan([table["p_value"], table["lower"]]).all()


def test_bands_of_a_number_need_a_value_each():
    data = factorial(0)
    fit, high = pr.lm("y ~ I(x > 5)", data), data["x"] > 5
    with pytest.raises(pr.PureregError, match="a value in each band"):
        pr.means(fit, "x")
    table = pr.means(fit, "x", at={"x": [2, 8]})
    assert_allclose(table["estimate"], [data["y"][~high].mean(), data["y"][high].mean()])


def test_a_grid_of_many_factors_is_never_formed():
    rng = np.random.default_rng(0)
    data = {f"f{j}": rng.choice([*"abc"], 300) for j in range(40)}
    fit = pr.lm("y ~ .", data | {"y": rng.normal(size=300)})
    tracemalloc.start()
    table = pr.means(fit, "f0")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3e6
    assert_allclose(table["estimate"][0], fit.coef[0] + fit.coef[3:].sum() / 3)
    with pytest.raises(pr.PureregError, match="past the limit"):
        pr.means(fit, list(data))
    with pytest.raises(pr.PureregError, match="pairs; the limit"):
        pr.pairs(fit, list(data)[:7])


@pytest.mark.parametrize(
    ("term", "options", "message"),
    [
        ("c", {}, "no predictor"),
        ("a", {"by": "a"}, "named twice"),
        ("x", {}, "give two or more with at="),
        ("log(x)", {}, "name the columns behind"),
        ("a", {"at": {"b": "w"}}, "no level 'w'"),
        ("a", {"at": {"x": [np.nan]}}, "none missing"),
        ("a", {"at": [1]}, "must map columns"),
        ("a", {"at": {"x": -1}}, "undefined on the grid"),
        ("a", {"slope": ["x"]}, "one numeric column"),
        ("a", {"slope": "b"}, "one numeric column"),
        ("a", {"slope": "x", "scale": "response"}, "use scale='model'"),
        ("a", {"adjust": "sidak"}, "adjust must be one of"),
        ("a", {"level": 95}, "between 0 and 1"),
        (3, {}, "columns' names"),
        ([], {}, "name the column"),
    ],
)
def test_bad_requests(term, options, message):
    with pytest.raises(pr.PureregError, match=message), doubts_allowed():
        pr.pairs(pr.lm("log(y) ~ a * b + log(x)", factorial(0)), term, **options)

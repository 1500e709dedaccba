"""New data is coded as the fitted data was."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from purereg import PureregError
from purereg.data import factor
from purereg.formula import model_frame


@pytest.fixture
def data(toy):
    day = np.datetime64("1970-01-01") + np.arange(10).astype("m8[D]")
    more = {"f": list("abcabcabca"), "l": [True, False] * 5, "X": np.c_[toy["x"], toy["z"]]}
    return toy | more | {"day": day, "time": day.astype("M8[ms]"), "T": toy["z"]}


def coded(formula, data, new):
    return model_frame(f"y ~ 0 + {formula}", data).design.matrix(new)[0]


def test_a_mean_is_that_of_the_fitted_data(data):
    assert coded("I(x - mean(x)) + I(x / max(x))", data, {"x": [1]}).tolist() == [[-4.5, 0.1]]


def test_levels_are_matched_by_name(data):
    new = {"f": factor(["c", "a"], levels=["unused", "c", "a"]), "z": ["9", "1"]}
    assert coded("f + as.numeric(f)", data, new).tolist() == [[0, 0, 1, 3], [1, 0, 0, 1]]
    assert coded("relevel(f, 'b')", data, new).tolist() == [[0, 0, 1], [0, 1, 0]]
    assert coded("factor(z)", data, new).argmax(axis=1).tolist() == [6, 0]
    assert coded("I(f == 'a')", data, {"f": ["other"]}).tolist() == [[1, 0]]


def test_levels_that_look_like_numbers_stay_levels(data):
    data["f"] = factor([4, 6, "many", 4, 6] * 2)
    assert coded("f", data, {"f": ["6", "4", "many"]}).argmax(axis=1).tolist() == [1, 0, 2]
    assert coded("f", data, {"f": [6]}).tolist() == [[0, 1, 0]]


def test_a_missing_value_makes_its_whole_row_nan(data):
    design = model_frame("y ~ x:X + f + l + offset(z)", data).design
    new = {name: np.array(data[name][:6], dtype=object) for name in ("x", "f", "l", "z")}
    for row, column in enumerate(new.values()):
        column[row] = None
    new["X"] = np.where(np.arange(12).reshape(6, 2) == 8, np.nan, 1)
    X, offset = design.matrix(new)
    assert np.isnan(X[:5]).all() and np.isnan(offset[:5]).all()
    assert (X[5].tolist(), offset[5]) == ([1, 0, 1, 0, 6, 6], 9)


@pytest.mark.parametrize("term", ["x", "f", "l", "day", "factor(x)", "ordered(f)", "poly(x, 2)"])
def test_new_data_may_be_all_missing_or_empty(data, term):
    for n in (0, 2):
        X = coded(term, data, dict.fromkeys(data, [None] * n))
        assert len(X) == n and np.isnan(X).all()


@pytest.mark.parametrize(
    ("term", "new", "cause"),
    [
        ("x", {"x": [1, np.inf]}, "x is infinite in row 2"),
        ("log(x)", {"x": [0]}, "infinite in row 1"),
        ("poly(x, 2)", {"x": [np.inf]}, "infinite in row 1"),
        ("poly(x, 3)", {"x": [1e200]}, "infinite in row 1"),
        ("offset(x)", {"x": [np.inf]}, "infinite in row 1"),
        ("f", {"f": ["a", "B"]}, "new level 'B' in row 2.*did you mean 'b'"),
        ("factor(z)", {"z": [7]}, "new level '7'"),
        ("as.numeric(f)", {"f": ["d"]}, "new level 'd'"),
        ("x", {"x": ["a"]}, "x is text or a factor here, but was numeric"),
        ("f", {"f": [1]}, "f is numeric here"),
        ("l", {"l": [1]}, "was logical"),
        ("day", {"day": [3]}, "was dates"),
        ("X", {"X": np.ones((1, 3))}, "was a matrix of 2 columns"),
        ("x + z", {"x": [1]}, "no column `z`"),
        ("I(x * T)", {"x": [1]}, "no column `T`"),
    ],
)
def test_new_data_that_does_not_fit_is_refused(data, term, new, cause):
    with pytest.raises(PureregError, match=cause):
        coded(term, data, new)


def test_a_level_seen_only_in_rows_left_out_is_new(data):
    design = model_frame("y ~ f", data, weights="f != 'c'").design
    with pytest.raises(PureregError, match="new level 'c'"):
        design.matrix({"f": ["c"]})


def test_a_new_column_cannot_take_over_a_constant(data):
    assert_array_equal(coded("I(x * pi)", data, {"x": [1], "pi": [3]}), [[np.pi]])


def test_dates_keep_the_unit_of_the_fit(data):
    noon, day = np.array(["1970-01-02T12"], "M8[ns]"), np.array(["1970-01-02"], "M8[D]")
    assert model_frame("y ~ 0 + day + time", data).X[2].tolist() == [2, 2 * 86400]
    assert_allclose(coded("day + time", data, {"day": noon, "time": day}), [[1.5, 86400]])
    with pytest.raises(PureregError, match="mixes dates"):
        model_frame("y ~ I(time - day)", data)

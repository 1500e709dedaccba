"""What a frame remembers: its table, its inputs, and all that a prediction needs once stored."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

import purereg as pr
from purereg.data import Source
from purereg.formula import evaluate_numbers, frame_from_plain, frame_to_plain, model_frame

from golden_files import dataset


@pytest.fixture
def data():
    return {
        "y": np.array([1, 3, np.nan, 5, 4, 8, 9.0]),
        "x": np.arange(1.0, 8),
        "area": np.array([1, 2, 900, 4, 8, 16, 5.0]),
        "k": np.array([4, 6, 8, 4, 6, 4, 6]),
        "g": np.array(list("abcabba")),
        "day": np.arange(7).astype("M8[D]"),
        "w": np.ones(7),
        "idle": np.zeros(7),
    }


def fitted(data):
    return model_frame("log(y) ~ x + log(area) + factor(k) + g + day", data, weights="1/w")


@pytest.mark.parametrize("make", [dict, pr.Table, pd.DataFrame, pl.DataFrame])
def test_a_frame_hands_back_the_table_itself(data, make):
    frame = fitted(table := make(data))
    assert frame.table.data is table
    assert frame.why_no_table == ""
    assert frame.take(np.array([3, 3, 0])).table.data is table


@pytest.mark.parametrize("name", ["y", "x", "area", "k", "g", "day", "w"])
def test_a_change_to_a_column_in_use_is_noticed(data, name):
    frame = fitted(data)
    before = {name: column.reference.tolist() for name, column in fitted(data).inputs.items()}
    data[name][0] = 2 if name == "w" else data[name][1]
    assert frame.table is None
    assert name in frame.why_no_table.partition("changed since the fit:")[2]
    assert {name: column.reference.tolist() for name, column in frame.inputs.items()} == before


def test_other_changes(data):
    table = pd.DataFrame(data)
    frame = fitted(table)
    table["idle"], table["new"], table.loc[2, "x"] = 1, 2, -5
    assert "new" in frame.table.names
    table.index += 1
    assert "row labels differ" in frame.why_no_table
    table.loc[99] = table.loc[1]
    assert "it has 8 rows, and had 7" in frame.why_no_table
    del table["y"]
    assert "no column `y`" in frame.why_no_table


def test_a_pickle_leaves_the_table_behind(data):
    frame = pickle.loads(pickle.dumps(fitted(data | {"idle": lambda: "cannot be pickled"})))
    assert (frame.table, frame.why_no_table) == (None, "a stored fit does not keep its table")
    assert frame.inputs["area"].range == (1, 16)


def test_inputs_are_the_raw_columns_in_the_rows_used(data):
    inputs = fitted(data).inputs
    assert list(inputs) == ["x", "area", "k", "g", "day", "w"]
    assert (inputs["area"].reference.tolist(), inputs["area"].levels) == ([6], ())
    assert (inputs["k"].levels, inputs["g"].levels) == (("4", "6"), ("a", "b"))
    assert inputs["day"].reference[0] == np.datetime64("1970-01-04T04:00")
    both = model_frame("y ~ I(pi * k) + C(k, sum) + l", data | {"l": data["x"] > 4}).inputs
    assert {n: c.reference.tolist() for n, c in both.items()} == {"k": [4, 6], "l": [False, True]}


def test_extra_columns_may_be_expressions(data):
    frame = model_frame("y ~ 1", data, extras={"v": "x - mean(x)"})
    assert frame.extras["v"].tolist() == [-3, -2, 0, 1, 2, 3]
    assert evaluate_numbers("x - mean(x)", Source({"x": [0]}), design=frame.design) == [-4]


@pytest.mark.filterwarnings("ignore::purereg.PureregWarning")
@pytest.mark.parametrize("name", ["written", "groups"])
def test_every_frame_survives_as_plain_data(golden, name):
    mixed = dataset("mixed")
    for formula in golden(f"formulas/{name}").given["formulas"]:
        frame = model_frame(formula, mixed, weights="w")
        stored = pickle.dumps(frame_to_plain(frame))
        assert b"purereg" not in stored, formula
        back = frame_from_plain(pickle.loads(stored))
        assert back.design.terms == frame.design.terms, formula
        assert list(back.inputs) == list(frame.inputs), formula
        new = mixed[frame.rows[:3]]
        assert_array_equal(back.design.matrix(new)[0], frame.design.matrix(new)[0], formula)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("hold", [dict, pr.Table])
def test_the_named_columns_of_a_matrix_are_matched_by_name(make, hold):
    X = make({"a": [1, 2, 3], "b": [5, 3, 9]})
    design = model_frame("y ~ 0 + X", hold({"y": [1, 2, 4], "X": X})).design
    for new in (X[["b", "a"]], X.to_numpy(), pd.DataFrame(X.to_numpy())):
        assert_array_equal(design.matrix(hold({"X": new}))[0], X.to_numpy())
    with pytest.raises(pr.PureregError, match="columns `a`, `c`, but had `a`, `b`"):
        design.matrix({"X": make({"a": [1], "c": [2]})})


def test_one_formula_on_other_data_shares_nothing_that_differs():
    for g, names in (([1, 2, 3], ("g",)), (list("aba"), ("gb",)), (list("acb"), ("gb", "gc"))):
        assert model_frame("y ~ g", {"y": [1, 2, 4], "g": g}).design.names[1:] == names
    for name in "uv":
        assert model_frame("y ~ .", {"y": [1, 2], name: [1, 3]}).design.names[1:] == (name,)


def test_a_prediction_keeps_the_intervals_and_contrasts_of_the_fit(data):
    design = model_frame("y ~ cut(x, 2) + C(g, contr.sum)", data).design
    assert design.names[2:] == ("C(g, contr.sum)1",)  # the row of level c is incomplete
    assert design.matrix({"x": [4, 5], "g": ["b", "b"]})[0].tolist() == [[1, 0, -1], [1, 1, -1]]
    with pytest.warns(pr.PureregWarning, match=r"cut\(x, 2\) is undefined in row 1"):
        assert np.isnan(design.matrix({"x": [9], "g": ["a"]})[0]).all()


def test_an_interaction_never_merges_two_combinations():
    data = {"y": [1, 2], "f": ["a.b", "a"], "g": ["c", "b.c"]}
    with pytest.raises(pr.PureregError, match="have one name"):
        model_frame("y ~ interaction(f, g)", data)

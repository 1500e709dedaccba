"""Which rows and columns a fitter gets."""

import pickle
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from purereg import PureregError, PureregWarning
from purereg.data import Factor, Logical, Source
from purereg.formula import evaluate_weights, model_frame


def test_a_frame_describes_its_terms(toy):
    data = toy | {"f": list("abcabcabca"), "l": [True, False] * 5}
    formula = "log(y)~x*f+poly(z,2)+scale(z)+l+offset(x)+offset(2*z)"
    frame = model_frame(formula, data)
    design = frame.design
    assert (design.formula, design.response, design.intercept) == (formula, "log(y)", True)
    assert design.terms == ("x", "f", "poly(z, 2)", "scale(z)", "l", "x:f")
    assert design.numeric_terms == ("x", "scale(z)")
    assert design.term_variables[-1] == {"x", "f"}
    assert design.assign.tolist() == [0, 1, 2, 2, 3, 3, 4, 5, 6, 6]
    assert design.offsets == ("offset(x)", "offset(2 * z)")
    assert_array_equal(frame.offset, np.add(toy["x"], np.multiply(2, toy["z"])))
    assert_array_equal(frame.y, np.log(toy["y"]))
    assert frame.X.flags.f_contiguous


def test_a_model_may_have_no_columns(toy):
    frame = model_frame("y ~ 0", toy)
    assert frame.X.shape == frame.design.matrix(toy)[0].shape == (10, 0)


def test_matrix_columns_are_numbered():
    X = np.arange(8.0).reshape(4, 2)
    data = {"y": np.ones((4, 1)), "X": X, "v": X[:, :1], "w": [1, 2, 3, 4]}
    frame = model_frame("y ~ 0 + X + v + I(X / w) + X:w", data)
    assert frame.design.names == ("X1", "X2", "v", "I(X/w)1", "I(X/w)2", "X1:w", "X2:w")
    assert frame.X[3].tolist() == [6, 7, 6, 1.5, 1.75, 24, 28]


def test_rows_go_for_a_gap_anywhere_and_for_zero_weight(toy):
    toy["y"][0] = toy["x"][1] = toy["z"][2] = None
    weights = [0, 1, 1, np.nan, 0, 1, 1, 2, 3, 4]
    time = np.datetime64("2020-01-01") + np.arange(10).astype("m8[D]")
    time[5] = "NaT"
    group = Factor(np.array([0] * 6 + [-1, 0, 1, 1]), ("a", "b"))
    extras = {"time": time, "group": group, "flag": Logical(np.ones(10))}
    frame = model_frame("y ~ x + offset(z)", toy, weights=weights, extras=extras)
    assert (frame.rows.tolist(), frame.n_missing, frame.n_zero_weight) == ([7, 8, 9], 6, 1)
    assert (frame.weights.tolist(), frame.offset.tolist()) == ([2, 3, 4], [6, 5, 3])
    assert frame.row_labels.take(frame.rows).tolist() == ["8", "9", "10"]
    assert_array_equal(frame.extras["time"], time[7:])
    assert frame.extras["group"].codes.tolist() == [0, 1, 1]


def test_unused_and_subtracted_columns_drop_no_row(toy):
    data = toy | {"w": [None, np.inf, *range(8)], "notes": [1, 2, 3, "4x", 5, 6, 7, 8, 9, 10]}
    for formula in ("y ~ x + z", "y ~ x + z - w", "y ~ . - w - notes"):
        assert model_frame(formula, data).X.shape == (10, 3)


def test_a_level_emptied_by_zero_weights_is_dropped(toy):
    frame = model_frame("y ~ f", toy | {"f": list("abcbcbcbcb")}, weights="x > 1")
    assert frame.design.names == ("(Intercept)", "fc")


def test_a_transform_that_loses_rows_warns(toy):
    toy["x"][0] = None
    with pytest.warns(PureregWarning, match=r"sqrt\(x - 4\) is undefined in row 2 and 1 more"):
        assert model_frame("y ~ sqrt(x - 4)", toy).n_missing == 3
    with pytest.warns(PureregWarning, match="undefined in row 6,"):
        assert model_frame("y ~ factor(z, levels = 1:6)", toy).n_missing == 1
    with pytest.warns(PureregWarning, match="undefined in row 2 and 1 more"):
        assert model_frame("y ~ 1", toy, weights="sqrt(z - 2)").n_missing == 2
    assert model_frame("y ~ factor(x) + ifelse(z > 2, log(z - 2), 0)", toy).n_missing == 1


@pytest.mark.parametrize(
    ("formula", "weights", "cause"),
    [
        ("v ~ x", None, "v is infinite in row 3"),
        ("y ~ v:f", None, "v is infinite in row 3"),
        ("y ~ log(z - 1)", None, r"log\(z - 1\) is infinite in row 2 and 1 more"),
        ("y ~ offset(v) + offset(-v)", None, "is infinite in row 3"),
        ("y ~ scale(v)", None, "v is infinite in row 3"),
        ("y ~ poly(v, 2)", None, "infinite in row 3"),
        ("y ~ I(x - mean(v))", None, "v is infinite in row 3"),
        ("y ~ I(x * 1e200):I(z * 1e200)", None, "overflows in row 1"),
        ("y ~ x", "v", "weights are infinite in row 3"),
        ("y ~ x", "5 - x", "weights are negative in row 6 and 4 more"),
        ("y ~ x", [0] * 10, "all of the weights are zero"),
        ("y ~ x", [1, 2], "2 weights, but the data has 10 rows"),
        ("y ~ x", list("ababababab"), "must be numeric"),
        ("y ~ x", "f", "text or a factor"),
        ("y ~ x", "1/Z", "did you mean `z`"),
        ("y ~ x + empty", None, "no row is complete: empty is missing in every row"),
        ("y ~ f", "f == 'a'", "f is 'a' in every row used"),
        ("y ~ I(x > 0)", None, "two levels"),
        ("y ~ f + fb", None, "two coefficients would be named 'fb'"),
    ],
)
def test_bad_data_is_named(toy, formula, weights, cause):
    more = {"v": [1, 2, np.inf, *range(7)], "f": list("ab") * 5, "empty": [np.nan] * 10}
    with pytest.raises(PureregError, match=cause):
        model_frame(formula, toy | more | {"fb": toy["z"]}, weights=weights)


def test_a_row_that_is_left_out_may_hold_anything(toy):
    toy["y"][0], toy["z"][0], toy["x"][1] = None, 0, np.inf
    assert model_frame("y ~ x", toy, weights="(y != 1.9) / z").rows[0] == 2


def test_data_without_rows_is_refused():
    with pytest.raises(PureregError, match="no rows"):
        model_frame("y ~ x", {"y": np.empty(0), "x": np.empty(0)})


def test_weights_are_a_vector_a_number_an_expression_or_a_name(toy):
    data = toy | {"plot size": toy["x"]}
    assert model_frame("y ~ x", data, weights="1/z^2").weights_text == "1/z^2"
    assert model_frame("y ~ x", data, weights=toy["z"]).weights_text is None
    assert evaluate_weights("plot size", Source(data)).tolist() == toy["x"]
    assert evaluate_weights(2, Source(data)).tolist() == [2] * 10
    with pytest.raises(PureregError, match="negative in row 1"):
        evaluate_weights("-x", Source(data))


def test_weights_for_new_rows_keep_the_fitted_mean(toy):
    design = model_frame("y ~ 1", toy, weights="x/mean(x)").design
    assert evaluate_weights("x/mean(x)", Source({"x": [11]}), design=design).tolist() == [2]


def test_a_frame_owns_its_arrays_and_pickles(toy):
    data = {name: np.array(column) for name, column in toy.items()}
    frame = model_frame("y ~ x + offset(z)", data, weights=data["x"], extras={"t": data["z"]})
    assert all(data[name].tolist() == toy[name] for name in toy)
    for column in data.values():
        column[:] = -1
    frame = pickle.loads(pickle.dumps(frame))
    arrays = frame.y, frame.X[:, 1], frame.offset, frame.weights, frame.extras["t"]
    assert [a.tolist() for a in arrays] == [toy[name] for name in "yxzxz"]


@pytest.mark.parametrize("gaps", [[], [0, 70_001, 149_999]])
@pytest.mark.parametrize("order", ["C", "F"])
def test_blocks_of_rows_join_up_and_need_little_memory(order, gaps):
    rng = np.random.default_rng(0)
    M = np.asarray(rng.normal(size=(150_000, 9)), order=order)
    M[gaps, 0] = np.nan
    f = Factor(rng.integers(0, 3, len(M)), ("a", "b", "c"))
    tracemalloc.start()
    frame = model_frame("y ~ X + x:f", {"y": M[:, 0], "x": M[:, 1], "X": M[:, 2:], "f": f})
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    expected = np.c_[np.ones(len(M)), M[:, 2:], M[:, 1:2] * np.eye(3)[f.codes]]
    assert_array_equal(frame.X, np.delete(expected, gaps, axis=0))
    assert peak < 1.5 * frame.X.nbytes


def test_a_term_order_that_costs_r_a_main_effect_costs_us_nothing():
    rng = np.random.default_rng(0)
    data = {"y": np.zeros(30), "x": rng.normal(size=30), "f": [*"abc"] * 10, "g": [*"uv"] * 15}
    first, second = (model_frame(f"y ~ {rhs}", data).X for rhs in ("g:x + g:f", "g:f + g:x"))
    assert [np.linalg.matrix_rank(X) for X in (first, second, np.c_[first, second])] == [8, 8, 8]


@pytest.mark.parametrize("first", ["10", "10.5"])
def test_as_numeric_reads_numbers_that_were_kept_as_text(first):
    frame = model_frame("y ~ 0 + as.numeric(s)", {"y": [1, 2, 3, 4], "s": [first, "2", None, "30"]})
    assert frame.X[:, 0].tolist() == [float(first), 2, 30]
    for new in (["7"], [7]):
        assert frame.design.matrix({"s": new})[0].tolist() == [[7]]
    with pytest.raises(PureregError, match="other text"):
        frame.design.matrix({"s": ["seven"]})


def test_as_numeric_gives_a_declared_factor_its_codes_as_r_does():
    data = {"y": [1, 2], "s": ["30", "10"], "f": Factor(np.array([0, 1]), ("30", "10"))}
    X = model_frame("y ~ 0 + as.numeric(f) + as.numeric(factor(s))", data).X
    assert X.T.tolist() == [[1, 2], [2, 1]]

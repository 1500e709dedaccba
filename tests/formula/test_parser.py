"""Text to terms: spelling, errors, limits, and text that is no formula at all."""

import pickle
import time
import tracemalloc
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from purereg import PureregError, PureregWarning
from purereg.formula import model_frame, quote_name
from purereg.formula.parser import parse

DATA = {
    "y": [1.2, 1.9, 3.4, 3.8, 5.3, 5.7],
    "x": [1, 2, 3, 4, 5, 6],
    "z": [3, -1, 0, 1, None, 9],
    "depth": [2, 7, 1, 8, 2, 8],
    "f": ["a", "b", "c", "a", "b", "c"],
    "l": [True, False, False, True, True, False],
    "X": np.arange(12.0).reshape(6, 2) ** 2,
    "d": np.datetime64("2020-01-01") + np.arange(6).astype("m8[D]"),
}


@pytest.mark.parametrize(
    ("formula", "cause", "underlined"),
    [
        ("y ~ x + Depth", "did you mean `depth`", "Depth"),
        ("y ~ . - Depth", "did you mean `depth`", "Depth"),
        (r"y ~ `a\nb`", r"no column `a\nb`", r"`a\nb`"),
        ("y ~ lgo(x)", "did you mean 'log'", "lgo(x)"),
        ("y ~ np.log(x)", "did you mean 'log'", "np.log(x)"),
        ("y ~ C(f, Sum)", "one of contr.treatment, contr.sum", "Sum"),
        ("cbind(y, z) ~ x", "one response at a time", "cbind(y, z)"),
        ("y ~ bs(x, df = 4)", "no splines; use poly", "bs(x, df = 4)"),
        ("y ~ ns(x, 3)", "no splines; use poly", "ns(x, 3)"),
        ("y ~ stats::poly(x, 2)", "formulas have no packages", "::"),
        ("y ~ cut(x, 1)", "a count of 2 to", "1"),
        ("y ~ cut(x, c(1, 2, 2))", "numbers that all differ", "c(1, 2, 2)"),
        ("y ~ cut(x, seq(0, 1, 0))", "must reach its end", "seq(0, 1, 0)"),
        ("y ~ x +", "found the end", ""),
        ("y ~ (x + z", "expected ')'", ""),
        ("y ~ x)", "found ')'", ")"),
        ("y ~ water depth", "backticks", "depth"),
        ("y ~ `x", "never closed", "`"),
        ("y ~ d$x", "name the column alone", "$"),
        ("y ~ X[, 1]", "no indexing", "["),
        ("y = x", "~ after the response", "="),
        ("~ x", "response ~ terms", "~"),
        ("y + x", "response ~ terms", "y + x"),
        ("y ~ x ~ z", "one '~'", "y ~ x ~ z"),
        ("y ~ x + 2", "not a term", "2"),
        ("y ~ x * 2", "not a term", "2"),
        ("y ~ 1/x", "I(1/x)", "1"),
        ("y ~ (x - x) * z", "no terms to cross", "(x - x)"),
        ("y ~ (x + z)^1", "whole number", "(x + z)^1"),
        ("y ~ x^0.5", "I(x^0.5)", "x^0.5"),
        ("y ~ 'x'", "is text", "'x'"),
        ("y ~ x + (1 | f)", "random effects", "1 | f"),
        ("y ~ x + y", "also on the right", "y"),
        ("y ~ x - offset(z)", "cannot be subtracted", "offset(z)"),
        ("y ~ x:offset(z)", "interaction", "offset(z)"),
        ("y ~ I(offset(z))", "term of its own", "offset(z)"),
        ("y ~ offset(x, z)", "one argument", "offset(x, z)"),
        ("y ~ log(.)", "other columns", "."),
        ("y ~ log()", "missing its argument 'x'", "log()"),
        ("y ~ log(x, bass = 2)", "no argument 'bass'", "log(x, bass = 2)"),
        ("y ~ sqrt(x, z)", "too many arguments", "z"),
        ("y ~ I(x - max(x, 0))", "too many arguments", "0"),
        ("y ~ log(f)", "text or a factor", "f"),
        ("y ~ mean(x)", "one value for each row", "mean(x)"),
        ("y ~ I(1 < x < 3)", "chained", "1 < x < 3"),
        ("y ~ I(f > 'a')", "ordered factor", "f > 'a'"),
        ("y ~ I(d > '2020-01-03')", "compared with text", "d > '2020-01-03'"),
        ("y ~ I(x == c(1, 2))", "list of values", "c(1, 2)"),
        ("y ~ I(x:z)", "a * b", "x:z"),
        ("y ~ relevel(f, ref = 'B')", "did you mean 'b'", "'B'"),
        ("y ~ relevel(factor(depth), ref = 8)", 'write "8"', "8"),
        ("y ~ relevel(x, ref = 2)", "needs a factor", "relevel(x, ref = 2)"),
        ("f ~ x", "must be numeric", "f"),
        ("X ~ x", "matrix of 2 columns", "X"),
    ],
)
def test_an_error_names_its_cause_and_underlines_it(formula, cause, underlined):
    with pytest.raises(PureregError) as caught:
        model_frame(formula, DATA)
    first, shown, carets = str(caught.value).split("\n")
    assert cause in first
    assert shown.strip() == formula
    assert shown[carets.index("^") : len(carets)] == underlined


def test_a_long_formula_is_shown_only_around_the_fault():
    with pytest.raises(PureregError) as caught:
        model_frame("y ~ " + "x +\n" * 500 + "oops" + " + x" * 500, DATA)
    _, shown, carets = str(caught.value).split("\n")
    assert len(shown) < 100
    assert shown[carets.index("^") : len(carets)] == "oops"


def test_a_formula_must_be_text():
    with pytest.raises(PureregError, match="must be text"):
        model_frame(DATA, "y ~ x")


def test_names_need_not_be_ascii():
    data = {"größe": [1, 2, 4], "深さ": [1, 3, 2], "तापमान": [5, 1, 2], "°C": [0, 1, 1]}
    design = model_frame("größe ~ 深さ + log(तापमान) + `°C`", data).design
    assert design.terms == ("深さ", "log(तापमान)", "`°C`")


@settings(max_examples=200)
@given(st.text() | st.sampled_from(["NA", ".", "...", ".5", "_x", "if", "1x", "a`b\\", "pi"]))
def test_any_name_can_be_quoted(name):
    node = parse(quote_name(name))
    assert (node.kind, node.value, node.text) == ("name", name, quote_name(name))


def test_a_power_of_a_number_is_the_number_with_a_warning():
    with pytest.warns(PureregWarning, match=r"I\(x\^2\)"):
        assert model_frame("y ~ x + x^2", DATA).design.terms == ("x",)


def many(k, n=3):
    return {"y": np.zeros(n)} | dict.fromkeys([f"x{j}" for j in range(k)], np.arange(float(n)))


def test_flat_sums_of_thousands_work():
    data = many(3000)
    total = " + ".join(list(data)[1:])
    frame = pickle.loads(pickle.dumps(model_frame(f"y ~ {total} + I({total})", data)))
    assert frame.X[1].tolist() == [1] * 3001 + [3000]


@pytest.mark.parametrize("nest", ["(%s)", "abs(%s)", "ifelse(l, x, %s)", "scale(%s)", "-%s"])
def test_the_deepest_nesting_allowed_works(nest):
    inner = "x"
    for _ in range(98):
        inner = nest % inner
    design = pickle.loads(pickle.dumps(model_frame(f"y ~ I({inner})", DATA).design))
    assert np.isfinite(design.matrix(DATA)[0]).all()


IDS = {"y": np.zeros(100_000), "id": np.arange(100_000.0), "g": np.arange(100_000.0) % 200}
TALL = {"y": np.zeros(200_000), "X": np.broadcast_to(1.0, (200_000, 6000))}


@pytest.mark.parametrize(
    ("formula", "data", "cause"),
    [
        ("y ~ " + "(" * 5000 + "x" + ")" * 5000, DATA, "nested too deeply"),
        ("y ~ " + "-" * 5000 + "x", DATA, "nested too deeply"),
        ("y ~ I(" + "x^" * 5000 + "x)", DATA, "nested too deeply"),
        ("y ~ I(" + "(" * 50 + "x" + ")^2*2+2>2" * 50 + ")", DATA, "nested too deeply"),
        ("y ~ x" + " " * 500_000, DATA, "characters"),
        ("y ~ " + "*".join(f"x{j}" for j in range(60)), many(60), "too many terms"),
        ("y ~ .^1e9", many(60), "too many terms"),
        ("y ~ (.^12):(.^12)", many(12), "too many terms"),
        ("y ~ .", many(10_001), "too many terms"),
        ("y ~ factor(id)", IDS, r"factor\(id\) has 100,000 levels"),
        ("y ~ factor(g):factor(-g)", IDS, "40,001 columns"),
        ("y ~ ordered(g)", IDS, "200 levels"),
        ("y ~ poly(id, 1e9)", IDS, "degree"),
        ("y ~ poly(id, g, id, g, degree = 50)", IDS, "columns"),
        ("y ~ I(x %in% 1:1e12)", DATA, "at most"),
        ("y ~ I(x %in% c(" + "1:9999, " * 5000 + "0))", DATA, "at most"),
        ("y ~ poly(X, 1)", {"y": [1, 2], "X": np.eye(2, 9000)}, "at most"),
        ("y ~ X", TALL, "cells"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_past_a_limit_is_refused_at_once(formula, data, cause):
    start = time.process_time()
    with pytest.raises(PureregError, match=cause):
        model_frame(formula, data)
    assert time.process_time() - start < 3


def test_a_refused_matrix_is_never_allocated():
    tracemalloc.start()
    with pytest.raises(PureregError, match="the limit is 10,000"):
        model_frame("y ~ factor(g):factor(-g)", IDS)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20e6  # the matrix would be 32 GB


ATOMS = [*DATA, "0", "1", "2", "-1", "1e308", "NA", "Inf", "TRUE", "pi", ".", "'a'", "c()", "1:3"]
OPERATORS = ["+", "-", "*", "/", ":", "^", "%in%", "%%", "==", "<", "&", "|", "~"]
CALLS = ["I", "log", "c", "factor", "ordered", "relevel", "poly", "scale", "offset", "ifelse"]
CALLS += ["mean", "sd", "median", "as.numeric", "is.na", "pmax", "round", "", "-", "!"]
LABELS = ["", "", "", "", "levels=", "labels=", "raw=", "degree=", "scale=", "na.rm="]


def grow(inner):
    argument = st.builds(str.__add__, st.sampled_from(LABELS), inner)
    arguments = st.lists(argument, min_size=1, max_size=3).map(", ".join)
    operation = st.builds("{} {} {}".format, inner, st.sampled_from(OPERATORS), inner)
    return operation | st.builds("{}({})".format, st.sampled_from(CALLS), inner | arguments)


EXPRESSIONS = st.recursive(st.sampled_from(ATOMS), grow, max_leaves=6)
TOKENS = st.lists(st.sampled_from([*ATOMS, *OPERATORS, *CALLS, *"(),=`'\\ \n"])).map("".join)


@settings(max_examples=600)
@given(
    st.sampled_from(["%s", "y ~ %s", "y ~ I(%s)", "%s ~ x"]),
    st.one_of(st.text(), TOKENS, EXPRESSIONS),
)
def test_any_text_gives_a_model_or_our_error(template, text):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PureregWarning)
        try:
            frame = model_frame(template % text, DATA)
        except PureregError as error:
            assert str(error).split("\n")[0]
            return
    assert frame.X.shape == (len(frame.y), len(frame.design.names))
    assert np.isfinite(frame.X).all() and np.isfinite(frame.y).all()


@given(EXPRESSIONS)
def test_spelling_is_stable(text):
    try:
        spelled = parse(text).text
    except PureregError:
        return
    assert parse(spelled).text == spelled

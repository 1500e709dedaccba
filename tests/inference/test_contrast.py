import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose

import purereg as pr
from purereg.inference.contrast import Reader

from support import doubts_allowed, random_data, seeds

NAMES = ["(Intercept)", "x", "I(x^2)", "gA", "gA-B", "gNew York", "x:gA", "`a b`", "poly(z, 2)1"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(Intercept) + 2*I(x^2)", {"(Intercept)": 1, "I(x^2)": 2}),
        ("gA-B-gA", {"gA-B": 1, "gA": -1}),
        ("`gA`-x", {"gA": 1, "x": -1}),
        ("x:gA - x ", {"x:gA": 1, "x": -1}),
        (" -(gNew York + gA)/2", {"gNew York": -0.5, "gA": -0.5}),
        ("`a b` * 1e-1 == 3 - x", {"`a b`": 0.1, "x": 1, "constant": -3}),
        ("poly(z,2)1 - -x", {"poly(z, 2)1": 1, "x": 1}),
    ],
)
def test_names_may_look_like_arithmetic(text, expected):
    row = [expected.get(name, 0) for name in [*NAMES, "constant"]]
    assert Reader(text, NAMES).equation().tolist() == row


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x * gA", "linear"),
        ("1 / x", "linear"),
        ("x gA", "expected"),
        ("(x", "expected '\\)'"),
        ("x +", "expected a coefficient"),
        ("x2", "no coefficient 'x2'"),
        ("New York - gA", "nearest name is 'gNew York'"),
        ("x - x", "no finite combination"),
        ("x / 0", "no finite combination"),
        ("(" * 500 + "x", "only 100 deep"),
    ],
)
def test_faulty_text(text, message):
    with pytest.raises(pr.PureregError, match=message), np.errstate(all="ignore"):
        Reader(text, NAMES).equation()


@given(seeds)
def test_unit_rows_give_the_table_of_coefficients(seed):
    data = random_data(seed)
    with doubts_allowed():
        fits = (
            pr.lm("y ~ X", data),
            pr.rlm("y ~ X", data),
            pr.gls("y ~ X", data, correlation=pr.AR1("t")),
        )
    for fit in fits:
        for table in (
            pr.contrast(fit, np.eye(3), level=0.8),
            pr.contrast(fit, fit.names, level=0.8),
        ):
            for name in table:
                assert_allclose(table[name], fit.coef_table(0.8)[name], rtol=1e-9)


def test_every_way_to_give_one_row(toy):
    fit = pr.lm("y ~ x + z", toy)
    ways = "x - z", ["x - z"], [0, 1, -1], [[0, 1, -1]], np.array([0, 1, -1]), {"gap": "x - z"}
    tables = [pr.contrast(fit, way) for way in ways]
    assert_allclose([table["estimate"] for table in tables], fit.coef[1] - fit.coef[2])
    assert [table.labels[0] for table in tables] == ["x - z", "x - z", "1", "1", "1", "gap"]
    for way in ([1, 2], [0, np.nan, 1], None, [], 3):
        with pytest.raises(pr.PureregError, match="3 finite numbers"):
            pr.contrast(fit, way)


@pytest.mark.parametrize("unit", [1, 1e9])
def test_what_the_data_cannot_tell_is_nan(toy, unit):
    with doubts_allowed():
        fit = pr.lm(
            "y ~ a + b",
            toy | {"a": np.multiply(toy["x"], unit), "b": np.multiply(toy["x"], 2 * unit)},
        )
    with pytest.warns(pr.PureregWarning, match="NaN: a, b. The data cannot tell b"):
        table = pr.contrast(fit, ["a", "b", "a + 2 * b"])
    assert_allclose(table["estimate"], [np.nan, np.nan, pr.lm("y ~ x", toy).coef[1] / unit])

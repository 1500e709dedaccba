import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import purereg as pr
from purereg import distributions as d

PARAMETERS = {
    "norm": {"mean": 1, "sd": 2},
    "cauchy": {"location": 1, "scale": 2},
    "t": {"df": 3},
    "chisq": {"df": 3},
    "f": {"df1": 3, "df2": 4},
    "beta": {"shape1": 3, "shape2": 4},
    "tukey": {"nmeans": 3, "df": 4},
}
every_function = pytest.mark.parametrize("name", d.__all__)


@every_function
def test_numbers_give_a_float_and_keywords_are_those_of_r(name):
    function, parameters = getattr(d, name), PARAMETERS[name[1:]]
    first = {"d": "x", "p": "q", "q": "p"}[name[0]]
    value = function(np.array(0.25), *parameters.values())
    assert type(value) is float
    assert function(**{first: np.float32(0.25)}, **parameters) == value


@every_function
@pytest.mark.parametrize("shape", [(0,), (2, 0), (1,), (1, 1), (2, 2), (5, 7)])
def test_arrays_keep_their_shape_and_are_not_changed(name, shape):
    function, (*others, last) = getattr(d, name), PARAMETERS[name[1:]].values()
    points, lasts = np.full(shape, 0.25), np.full(shape, float(last))
    points.flags.writeable = lasts.flags.writeable = False
    expected = np.full(shape, function(0.25, *others, last))
    assert_allclose(function(points, *others, last), expected, rtol=1e-13, strict=True)
    assert_allclose(function(0.25, *others, lasts), expected, rtol=1e-13, strict=True)


@every_function
def test_a_bad_parameter_warns_and_spoils_only_its_own_value(name):
    function, parameters = getattr(d, name), PARAMETERS[name[1:]]
    last = list(parameters)[-1]
    with pytest.warns(pr.PureregWarning, match=f"{last} must .* -1") as caught:
        got = function(0.25, **{**parameters, last: [parameters[last], -1]})
    assert_array_equal(got, [function(0.25, **parameters), np.nan])
    assert [warning.filename for warning in caught] == [__file__]


def test_a_probability_out_of_range_and_an_undefined_value_warn():
    with pytest.warns(pr.PureregWarning, match="p must be from 0 to 1"):
        assert np.isnan(d.qt(1.5, 3))
    with pytest.warns(pr.PureregWarning, match="undefined"):
        assert np.isnan(d.pnorm(np.inf, np.inf))


@pytest.mark.parametrize(
    "values",
    [[0, np.nan], [0, None], np.ma.array([0, 1], mask=[0, 1]), pd.Series([0, None], dtype="Int64")],
)
def test_missing_values_give_nan_without_a_warning(values):
    assert_array_equal(d.pt(values, 3), [0.5, np.nan])


@pytest.mark.parametrize("df", ["3", None, 1j, [[1, 2], [3]], {"df": 3}])
def test_what_is_not_a_number_is_refused(df):
    with pytest.raises(pr.PureregError, match="df must be a number"):
        d.pt(1, df)


def test_shapes_must_broadcast_and_lower_tail_must_be_a_bool():
    with pytest.raises(pr.PureregError, match=r"\(2,\), \(3,\)"):
        d.pt([1, 2], [1, 2, 3])
    with pytest.raises(pr.PureregError, match="lower_tail"):
        d.pf(1, 2, 3, lower_tail="no")

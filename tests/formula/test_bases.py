"""poly and scale: orthonormal, and indifferent to the origin and the unit of x."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from purereg import PureregError
from purereg.formula import model_frame

WHOLE = st.lists(st.integers(-50, 50), min_size=5, max_size=20, unique=True).map(np.array)


def columns(term, x):
    return model_frame(f"y ~ 0 + {term}", {"y": np.zeros(len(x)), "x": x}).X


def exact_polynomials(x, degree):
    """Gram-Schmidt on the powers of x, in rational arithmetic."""
    x, basis = np.array([Fraction(float(v)) for v in x]), []
    for k in range(degree + 1):
        basis.append(x**k - sum((x**k @ q) / (q @ q) * q for q in basis))
    return np.array(
        [np.sign(q) * (q * q / (q @ q)).astype(float) ** 0.5 for q in basis[1:]], float
    ).T


@given(WHOLE, st.integers(1, 4))
def test_poly_is_gram_schmidt_on_the_powers(x, degree):
    assert_allclose(columns(f"poly(x, {degree})", x), exact_polynomials(x, degree), atol=1e-13)


@pytest.mark.parametrize("term", ["poly(x, 4)", "scale(x)", "I((x - min(x)) / sd(x))"])
@given(x=WHOLE)
def test_the_origin_and_unit_of_x_do_not_matter(term, x):
    for moved in (x + 1e15, x * 1e150, x * 1e-150, x * 1e300, x * 1e-300):
        assert_allclose(columns(term, moved), columns(term, x), atol=1e-12)


def test_an_outlier_does_not_spoil_the_basis_or_its_replay():
    x = np.array([*range(1, 12), 999_999.0])
    frame = model_frame("y ~ 0 + poly(x, 6)", {"y": x, "x": x})
    assert_allclose(frame.X, exact_polynomials(x, 6), atol=1e-9)
    assert_array_equal(frame.design.matrix({"x": x[-2:]})[0], frame.X[-2:])


def test_contrasts_of_many_ordered_levels_are_exact():
    x = np.arange(30.0)
    X = model_frame("y ~ ordered(x)", {"y": x, "x": x}).X
    assert_allclose(X[:, 1:], exact_polynomials(x, 29), atol=1e-13)


@pytest.mark.parametrize(
    ("term", "x", "cause"),
    [
        ("poly(x, 2)", [1, 2, 1, 2], "more than 2 distinct values; there are 2"),
        ("poly(x, 1)", [3, 3, 3], "there are 1"),
        ("poly(x, 2)", [0.3, 0.1 + 0.2, 1], "too close together"),
        ("poly(x, 2)", [1, 2, None, 4], "missing value in row 3"),
        ("poly(x, 1.5)", [1, 2, 3], "whole number"),
        ("scale(x)", [0.1, 0.1, 0.1], "do not vary"),
        ("I(x - mean(x))", [1, None, 3], "row 2; add na.rm = TRUE"),
    ],
)
def test_a_basis_that_does_not_exist_is_refused(term, x, cause):
    with pytest.raises(PureregError, match=cause):
        columns(term, x)

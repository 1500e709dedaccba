import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from purereg import PureregError
from purereg.arrays import BLOCK_ROWS
from purereg.numerics.triangular import back_substitute, invert
from purereg.solvers.qr import householder, qr, reflect, triangular_factor

from support import seeds


@given(seeds, st.integers(1, 60), st.integers(1, 40))
def test_the_triangle_has_the_inner_products_of_the_columns(seed, n, p):
    A = np.random.default_rng(seed).normal(size=(n, p))
    R = triangular_factor(A)
    assert np.array_equal(R, np.triu(R))
    assert_allclose(R.T @ R, A.T @ A, atol=1e-12)


@given(seeds, st.integers(1, 20))
def test_x_over_r_is_orthonormal(seed, p):
    A = np.random.default_rng(seed).normal(size=(3 * p, p))
    Q = A @ invert(triangular_factor(A))
    assert_allclose(Q.T @ Q, np.eye(p), atol=1e-13)


@given(seeds)
def test_a_reflection_sends_its_vector_to_the_first_axis(seed):
    a = np.random.default_rng(seed).normal(size=(1, 5))
    alpha = householder(v := a[0].copy())
    reflect(a, v)
    assert_allclose([v @ v, *a[0]], [2, alpha, 0, 0, 0, 0], atol=1e-14)


@given(seeds, st.integers(1, 90), st.integers(1, 70), st.sampled_from([0, 300]))
def test_q_is_orthonormal_and_qr_is_x_in_any_units_and_at_any_rank(seed, n, p, power):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p))[:, rng.integers(p, size=p)] * (rng.random(p) > 0.1)
    units = 10.0 ** rng.uniform(-power, power, p)
    factors = qr(X * units)
    assert np.array_equal(factors.R, np.triu(factors.R))
    assert_allclose(factors.Q.T @ factors.Q, np.eye(min(n, p)), atol=1e-13)
    Q, R = factors
    assert_allclose(Q @ (R / units), X, atol=1e-13)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([1, 2], "must be a matrix"),
        ([[1, 2], [3]], "array of numbers"),
        ([["a"]], "array of numbers"),
        ([[1j]], "array of numbers"),
        ([[1, 2], [None, 4]], r"X\[1, 0\] is nan"),
    ],
)
def test_bad_input_is_named(X, message):
    with pytest.raises(PureregError, match=message):
        qr(X)


@given(seeds, st.integers(1, 20))
def test_a_batch_equals_its_members(seed, p):
    rng = np.random.default_rng(seed)
    A, Z = rng.normal(size=(2, 3, 25, p)), rng.normal(size=(2, 3, p, 2))
    R = triangular_factor(A)
    assert_allclose(R[1, 2], triangular_factor(A[1, 2]), atol=1e-13)
    assert_allclose(R @ back_substitute(R, Z), Z, atol=1e-12)


@pytest.mark.parametrize("n", [BLOCK_ROWS + 1, 2 * BLOCK_ROWS + 500])
def test_blocks_of_rows_agree_with_lapack(n):
    A = np.random.default_rng(0).normal(size=(n, 4))
    assert_allclose(np.abs(triangular_factor(A)), np.abs(np.linalg.qr(A, "r")), atol=1e-11)


def test_a_zero_column_leaves_the_others_intact():
    A = np.array([[1.0, 0, 2], [1, 0, 3], [1, 0, 7]])
    R = triangular_factor(A)
    assert_allclose(R.T @ R, A.T @ A)


def test_the_input_is_not_overwritten():
    A = np.asfortranarray(np.arange(6.0).reshape(3, 2))
    triangular_factor(A), qr(A).Q
    assert A.ravel().tolist() == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize("shape", [(620, 600), (530, 700)])
def test_more_than_two_panels_agree_with_lapack(shape):
    X = np.random.default_rng(0).normal(size=shape)
    Q, R = qr(X)
    assert_allclose(np.abs(R), np.abs(np.linalg.qr(X, "r")), atol=1e-10)
    assert_allclose(Q @ R, X, atol=1e-12)

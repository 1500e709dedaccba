import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from purereg.solvers import least_squares
from purereg.solvers.robust.batch import Batch
from purereg.solvers.robust.gram import solve_gram

from support import seeds


@given(seeds, st.integers(1, 3), st.integers(1, 4), st.integers(1, 5), st.booleans())
def test_one_refit_reaches_the_weighted_qr_fit(seed, sets, candidates, p, shared):
    rng = np.random.default_rng(seed)
    Z = rng.normal(size=(20, p) if shared else (sets, 20, p))
    batch = Batch(Z, rng.normal(size=(sets, 20)))
    w, b = rng.random((candidates, sets, 20)), rng.normal(size=(candidates, sets, p))
    refits, last = batch.refit(w, b, batch.residuals(b)), Z if shared else Z[-1]
    assert_allclose(refits[0, -1], least_squares(last, batch.y[-1], w[0, -1]).coef, atol=1e-12)
    assert_allclose(batch.least_squares()[-1], least_squares(last, batch.y[-1]).coef, atol=1e-12)


@given(seeds)
def test_a_singular_system_is_flagged_and_spoils_no_other(seed):
    Z = np.random.default_rng(seed).normal(size=(2, 3, 9, 4))
    Z[1, 2, :, 2] = Z[1, 2, :, 0] - 2 * Z[1, 2, :, 1]
    G, right = Z.mT @ Z, Z.mT @ np.ones((9, 1))
    x, dependent = solve_gram(G, right)
    assert_allclose(G @ x, right, atol=1e-10)
    assert np.argwhere(dependent).tolist() == [[1, 2, 2]]


def test_a_level_with_no_weight_is_placed_at_its_middle_row():
    data = Batch(np.array([[1.0, 0]] * 2 + [[1, 1]] * 3), np.array([1.0, 3, 50, 7, 9]))
    refit = data.refit(np.array([1.0, 1, 0, 0, 0]), np.zeros(2), data.y)
    assert_allclose(refit, [2, 7])


@pytest.mark.parametrize("shape", [(), (2, 3)])
def test_a_wide_system_is_solved_in_panels_whatever_is_dependent(shape):
    Z = np.random.default_rng(0).normal(size=(*shape, 60, 40))
    Z[..., 20], Z[..., 35] = Z[..., 3] - Z[..., 18], 0
    G, right = Z.mT @ Z, Z.mT @ np.ones((60, 2))
    x, dependent = solve_gram(G, right)
    assert_allclose(G @ x, right, atol=1e-9)
    assert (dependent == np.isin(np.arange(40), [20, 35])).all()

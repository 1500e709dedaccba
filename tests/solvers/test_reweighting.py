import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from purereg.solvers.least_squares import least_squares
from purereg.solvers.robust.reweighting import Problem, solve_gram

from support import seeds


@given(seeds, st.integers(1, 3), st.integers(1, 4), st.integers(1, 5), st.booleans())
def test_one_step_reaches_the_weighted_qr_fit(seed, batch, candidates, p, shared):
    rng = np.random.default_rng(seed)
    Z = rng.normal(size=(20, p) if shared else (batch, 20, p))
    problem = Problem(Z, rng.normal(size=(batch, 20)))
    weights, b = rng.random((batch, candidates, 20)), rng.normal(size=(batch, candidates, p))
    step, free = problem.step(weights, problem.residuals(b))
    last = Z if shared else Z[-1]
    weighted = least_squares(last, problem.y[-1], weights[-1, 0], intercept=False)
    plain = least_squares(last, problem.y[-1], intercept=False)
    assert free is None
    assert_allclose((b + step)[-1, 0], weighted.centred_coef.coef, atol=1e-12)
    assert_allclose(problem.least_squares()[-1], plain.centred_coef.coef, atol=1e-12)


@given(seeds)
def test_a_singular_member_gets_a_free_direction_and_spoils_no_other(seed):
    Z = np.random.default_rng(seed).normal(size=(2, 3, 9, 4))
    Z[1, 2, :, 2] = Z[1, 2, :, 0] - 2 * Z[1, 2, :, 1]
    G, right = Z.mT @ Z, Z.mT @ np.ones((9, 1))
    x, free = solve_gram(G, right)
    assert_allclose(G @ x, right, atol=1e-10)
    assert_allclose(free[1, 2], [-1, 2, 1, 0], atol=1e-10)
    assert np.count_nonzero(free.any(axis=-1)) == 1

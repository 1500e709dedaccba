import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import purereg as pr
from purereg.solvers import irls, least_squares
from purereg.solvers.irls import reweight
from purereg.solvers.robust.batch import Batch
from purereg.solvers.robust.draws import iterate_each
from purereg.solvers.robust.psi import Huber

from golden_files import ITERATED
from support import random_data, seeds

few = settings(max_examples=20)


def arrays(seed, n=24, p=2):
    data = random_data(seed, n, p)
    return np.column_stack([np.ones(n), data["X"]]), data["y"]


def test_lists_and_integers_give_the_numbers_of_mass(golden, gala):
    X, y = [[1, area] for area in gala["Area"]], [int(count) for count in gala["Species"]]
    fit, stored = irls(X, y), golden("rlm/gala")
    assert_allclose(fit.coef, stored["coef"], rtol=ITERATED)
    assert_allclose(fit.scale, stored["scale"], rtol=ITERATED)
    assert_allclose(fit.weights, stored["robust_weights"], rtol=ITERATED)
    assert len(fit.history) == stored["iterations"] + 1


@few
@given(seeds, st.sampled_from([1e-150, 1e-15, 1e150]), st.sampled_from([0, 2.0**30]))
def test_units_and_offsets_change_nothing(seed, unit, offset):
    X, y = arrays(seed)
    shift = np.array([0, offset, -offset])
    X, y = X + shift - shift, y + offset - offset  # only the digits that the offset leaves
    plain, moved = irls(X, y), irls(X + shift, (y + offset) * 2.0 ** np.frexp(unit)[1])
    assert_allclose(moved.weights, plain.weights, rtol=1e-9)
    assert_allclose(moved.coef[1:] / 2.0 ** np.frexp(unit)[1], plain.coef[1:], rtol=1e-9)


@few
@given(seeds)
def test_the_ones_may_be_any_column_and_no_input_is_written_to(seed):
    X, y = arrays(seed)
    X.flags.writeable = y.flags.writeable = False
    assert_allclose(irls(X[:, ::-1], y).coef[::-1], irls(X, y).coef, rtol=1e-9)


@few
@given(seeds)
def test_each_row_of_the_history_is_weighted_least_squares_from_the_last(seed):
    X, y = arrays(seed)
    history = irls(X, y).history
    for b, s, following in zip(history.coef, history.criterion, history.coef[1:], strict=False):
        assert_allclose(s, np.median(np.abs(y - X @ b)) / 0.6745)
        w = np.minimum(1, 1.345 * s / np.abs(y - X @ b))
        assert_allclose(following, least_squares(X, y, w).coef, atol=1e-10)


@few
@given(seeds)
def test_at_a_fixed_scale_no_pass_raises_hubers_objective(seed):
    data, b = Batch(*arrays(seed)), np.random.default_rng(seed).normal(0, 9, 3)

    def objective(b):
        u = np.abs(data.residuals(b))
        return np.where(u < 1.345, u**2 / 2, 1.345 * (u - 1.345 / 2)).sum()

    assert objective(reweight(data, b, Huber(), np.ones(1)).b) <= objective(b)


def test_a_batch_gives_each_data_set_its_own_fit():
    Z, y = np.linalg.qr(arrays(0)[0])[0], np.random.default_rng(0).standard_t(2, (9, 24))
    batch = Batch(Z, y)
    b, s = iterate_each(batch, batch.least_squares(), Huber(), tol=1e-4)
    alone = [irls(Z, each) for each in y]
    assert_allclose(b, [fit.coef for fit in alone])
    assert_allclose(s[:, 0], [fit.scale for fit in alone])


def test_an_aliased_column_gets_nan():
    X, y = arrays(1)
    doubled = irls(np.insert(X, 2, 2 * X[:, 1], axis=1), y)
    assert_allclose(doubled.coef, np.insert(irls(X, y).coef, 2, np.nan))
    assert np.isnan(doubled.history.coef[:, 2]).all()


@pytest.mark.parametrize(
    ("X", "y", "options", "message"),
    [
        ([1, 2, 3], [1, 2, 3], {}, "X must be a matrix"),
        ([[1], [1]], [1, 2, 3], {}, "y must be a vector of 2"),
        ([[1], [1]], [1, np.nan], {}, r"y\[1\] is nan"),
        ([["a"], ["b"]], [1, 2], {}, "X must be .* numbers"),
        ([[1], [1]], [1, 2], {"psi": "tukey"}, "psi must be"),
        ([[1], [1]], [1, 2], {"prior_weights": [1, 0]}, r"weights\[1\] is 0"),
        ([[1, 1], [1, 2], [1, 4], [1, 1e20]], [5, 9, 2, 1e20], {}, r"beside X\[3\]"),
    ],
)
def test_bad_input_is_named(X, y, options, message):
    with pytest.raises(pr.PureregError, match=message):
        irls(X, y, **options)

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import purereg as pr
from purereg.solvers import c_step, fast_lts, least_squares
from purereg.solvers.fast_lts import search, trim
from purereg.solvers.robust.batch import Batch
from purereg.solvers.robust.starts import random_subsets

from support import random_data, seeds

few = settings(max_examples=20)


def arrays(seed, n=24, p=2):
    data = random_data(seed, n, p)
    return np.column_stack([np.ones(n), data["X"]]), data["y"]


def test_lists_and_integers_reach_the_exhaustive_optimum_on_gala(gala):
    fit = fast_lts([[1, area] for area in gala["Area"]], [int(count) for count in gala["Species"]])
    assert_allclose([*fit.coef, fit.objective], [8.39413117, 1.61646801, 501.254189])
    assert fit.subset.sum() == 16


@few
@given(seeds, st.integers(4, 24), st.sampled_from([0, 1000]))
def test_a_c_step_is_least_squares_on_the_closest_rows(seed, h, offset):
    (X, y), b = arrays(seed), np.random.default_rng(seed).normal(size=3)
    X[:, 1] += offset
    b[0] -= offset * b[1]
    for given_array in (X, y, b):
        given_array.flags.writeable = False
    step, squares = c_step(X, y, b, h), (y - X @ b) ** 2
    assert set(np.flatnonzero(step.subset)) == set(squares.argsort()[:h])
    assert_allclose(step.coef, np.linalg.lstsq(X[step.subset], y[step.subset])[0], rtol=1e-6)
    assert_allclose(step.objective, np.sort((y - X @ step.coef) ** 2)[:h].sum(), rtol=1e-6)
    assert_allclose(step.history.criterion, [np.sort(squares)[:h].sum(), step.objective], rtol=1e-6)
    assert step.objective <= np.sort(squares)[:h].sum()


@pytest.mark.parametrize("share", [np.nan, 0, 0.7])
def test_a_c_step_reads_an_aliased_columns_coefficient(share):
    X, y = arrays(2)
    X[:, 1] += 100
    twice = np.column_stack([X, 2 * X[:, 1] + 50])
    moved = np.nan_to_num(share)
    step = c_step(twice, y, [-99 - 50 * moved, 1 - 2 * moved, 0.5, share], 13)
    assert_allclose(step.coef, [*c_step(X, y, [-99, 1, 0.5], 13).coef, np.nan])


@few
@given(seeds, st.sampled_from([24, 700]))
def test_the_search_ends_where_a_c_step_stays(seed, n):
    fit = fast_lts(*arrays(seed, n))
    again = c_step(*arrays(seed, n), fit.coef, fit.subset.sum())
    assert np.array_equal(again.subset, fit.subset)
    assert_allclose(fit.history.coef[-1], fit.coef)


@few
@given(seeds, st.sampled_from([2.0**-500, 2.0**400]))
def test_units_and_offsets_change_no_subset(seed, unit):
    X, y = arrays(seed)
    moved = fast_lts((X + np.array([0, 1e7, -1e7])) * [1, unit, 1], (y + 1e8) * unit)
    assert np.array_equal(moved.subset, fast_lts(X, y).subset)


@given(seeds, st.integers(1, 12))
def test_exactly_h_rows_are_kept_among_ties(seed, h):
    e = np.random.default_rng(seed).integers(-2, 3, (4, 12)).astype(float)
    Q, w = trim(e, h)
    assert (w.sum(axis=1) == h).all()
    assert_allclose([Q, np.vecdot(w, e * e)], [np.sort(e * e)[:, :h].sum(axis=1)] * 2)


def test_random_subsets_are_distinct_and_even():
    rows = random_subsets(5, np.random.default_rng(0).random((20_000, 3)))
    counts = np.unique(np.sort(rows), axis=0, return_counts=True)[1]
    assert_allclose(counts, np.full(10, 2000), rtol=0.08)


@pytest.mark.parametrize("n", [30, 700, 4000])
@pytest.mark.parametrize("shared", [True, False])
def test_a_batch_gives_each_data_set_its_own_fit(n, shared):
    rng = np.random.default_rng(0)
    Z, y = rng.normal(size=(n, 3) if shared else (2, n, 3)), rng.standard_t(2, (2, n))
    together = search(Batch(Z, y), n // 2 + 2, seed=0).coef[0, 1]
    alone = search(Batch(Z if shared else Z[1], y[1]), n // 2 + 2, seed=0).coef[0]
    assert_allclose(together, alone)


@pytest.mark.parametrize("seed", range(3))
def test_a_cluster_is_found_when_no_random_start_is_clean(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(300, 30)), rng.normal(size=300)
    X[:60], y[:60] = X[:60] / 10 + 2, y[:60] / 10 + 60
    X[:, 0] = 1
    assert not fast_lts(X, y, starts=50).subset[:60].any()


def test_rounding_error_for_zero_is_no_typical_size():
    t, (x, e) = np.arange(1, 42), np.random.default_rng(0).normal(size=(2, 41))
    X = np.column_stack([np.ones(41), np.sin(np.pi * t / 2), np.cos(np.pi * t / 2), x])
    y = X.sum(axis=1) + e
    assert_allclose(fast_lts(X, y).coef, fast_lts(X.round(12), y).coef)


def test_keeping_every_row_is_least_squares():
    X, y = arrays(3)
    assert_allclose(c_step(X, y, [0, 0, 0], 24).coef, least_squares(X, y).coef)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X, y: fast_lts(X[:, 1], y), "X must be a matrix"),
        (lambda X, y: fast_lts(X, y[1:]), "y must be a vector of 24"),
        (lambda X, y: fast_lts(X, y, h=3), "h must be above the 3"),
        (lambda X, y: fast_lts(X, y, seed=0.5), "seed must be"),
        (lambda X, y: fast_lts(X, y, starts=0), "starts must be"),
        (lambda X, y: fast_lts(0 * X, y), "every column is 0"),
        (lambda X, y: fast_lts(np.full((24, 201), np.nan), y), "1 to 200 coefficients, not 201"),
        (lambda X, y: c_step(X, y, [0, 0], 13), "coef must be a vector of 3"),
        (lambda X, y: c_step(X, y, [0, np.nan, 0], 13), r"coef\[1\] is nan"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(pr.PureregError, match=message):
        call(*arrays(0))

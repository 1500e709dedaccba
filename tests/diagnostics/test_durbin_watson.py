import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import purereg as pr
from purereg.diagnostics.durbin_watson import exact_tail, moments


def basis_and_eigenvalues(X):
    p = X.shape[1]
    full = np.linalg.qr(X, mode="complete")[0]
    steps = np.diff(full[:, p:], axis=0)
    return full[:, :p], np.linalg.eigvalsh(steps.T @ steps)


def whole(Q):
    return np.array([len(Q)])


def design(seed, n, p):
    X = np.random.default_rng(seed).normal(size=(n, p)).cumsum(axis=0)
    X[:, :1] = 1
    return X


def lower_tail(eigenvalues, d):
    """The same probability by another road: real integrals between pairs of the poles."""
    mu = eigenvalues - d
    poles = np.append(-1 / mu[mu < 0], np.inf)
    angles = (np.arange(4000) + 0.5) * np.pi / 4000
    total = 0.0
    for k in range(0, len(poles) - 1, 2):
        low, high = 1 / poles[k + 1], 1 / poles[k]
        w = low + (high - low) * np.sin(angles / 2) ** 2
        height = np.exp(-np.log(np.abs(1 + mu / w[:, None])).sum(axis=1) / 2) / w
        total += (-1) ** (k // 2) * np.mean(height * (high - low) / 2 * np.sin(angles))
    return total


@given(st.integers(0, 99), st.integers(2, 90), st.integers(0, 6), st.floats(0.1, 0.9))
def test_the_two_tails_add_to_one(seed, m, p, place):
    Q, eigenvalues = basis_and_eigenvalues(design(seed, m + p, p))
    d = eigenvalues.mean() + (place - 0.5) * eigenvalues.std() / math.sqrt(m)
    assert exact_tail(Q, whole(Q), d, 1) + exact_tail(Q, whole(Q), d, -1) == pytest.approx(
        1, abs=1e-11
    )


@given(st.integers(0, 99), st.integers(2, 90), st.integers(1, 6), st.sampled_from([1e-3, 0.5]))
def test_the_far_tail_keeps_its_digits(seed, m, p, share):
    Q, eigenvalues = basis_and_eigenvalues(design(seed, m + p, p))
    k = 2 * (m > 4)
    d = eigenvalues[k] + 0.5 * (eigenvalues[k + 1] - eigenvalues[k])
    d = d if share == 0.5 else eigenvalues[0] + share * (eigenvalues[1] - eigenvalues[0])
    assert exact_tail(Q, whole(Q), d, 1) == pytest.approx(
        lower_tail(eigenvalues, d), rel=1e-7, abs=0
    )


@given(st.integers(0, 99), st.integers(2, 60), st.integers(0, 6))
def test_moments_against_the_eigenvalues(seed, m, p):
    Q, eigenvalues = basis_and_eigenvalues(design(seed, m + p, p))
    assert moments(Q, whole(Q)) == pytest.approx(
        (eigenvalues.mean(), 2 * eigenvalues.var() / (m + 2))
    )


def test_98_rows_where_lmtest_needs_more_iterations():
    rng = np.random.default_rng(0)
    fit = pr.lm("y ~ x", {"x": rng.normal(size=98), "y": rng.normal(size=98)})
    test, eigenvalues = pr.dw_test(fit), basis_and_eigenvalues(fit.model_matrix)[1]
    draws = rng.chisquare(1, (40000, 96)) @ (eigenvalues - test.statistic)
    assert "exact" in test.title
    assert test.p_value == pytest.approx((draws <= 0).mean(), abs=0.01)


@given(st.integers(0, 99), st.lists(st.integers(1, 9), min_size=2, max_size=8), st.integers(0, 3))
def test_groups_against_the_eigenvalues_of_the_block_matrix(seed, sizes, p):
    sizes = np.array([6, *sizes])
    n, codes = sizes.sum(), np.repeat(np.arange(len(sizes)), sizes)
    full = np.linalg.qr(design(seed, n, p), mode="complete")[0]
    steps = np.diff(full[:, p:], axis=0)[np.diff(codes) == 0]
    Q, mu = full[:, :p], np.linalg.eigvalsh(steps.T @ steps)
    assert moments(Q, sizes) == pytest.approx((mu.mean(), 2 * mu.var() / (n - p + 2)))
    d = 0.9 * mu.mean()
    draws = np.random.default_rng(seed).chisquare(1, (20000, n - p)) @ (mu - d)
    assert exact_tail(Q, sizes, d, 1) == pytest.approx((draws <= 0).mean(), abs=0.015)

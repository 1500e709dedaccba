"""Random regression problems and exact arithmetic, for the property tests."""

import warnings
from contextlib import contextmanager
from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np
from hypothesis import strategies as st

import purereg as pr

from golden_files import dataset

seeds = st.integers(0, 2**31)

FITTERS = {
    "lm": pr.lm,
    "gls": lambda formula, data, **more: pr.gls(formula, data, correlation=pr.AR1("t"), **more),
    "huber": lambda formula, data, **more: pr.rlm(formula, data, tol=1e-10, **more),
    "MM": lambda formula, data, **more: pr.rlm(formula, data, method="MM", tol=1e-10, **more),
    "lts": pr.lts,
    "ltsreg": lambda formula, data: pr.lts(formula, data, method="mass"),
}


@cache
def example_estimator():
    """The function `relative`, just as the reading guide defines it."""
    guide = (Path(__file__).parent.parent / "docs/reading-guide.md").read_text(encoding="utf-8")
    namespace = {}
    exec(guide.split("```python\n")[1].split("```")[0], namespace)
    return namespace["relative"]


def random_data(seed, n=24, p=2):
    """A response y, a matrix X, weights w and times t with gaps."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p))
    noise = np.convolve(rng.standard_t(4, n + 1), [1, 0.4], "valid")
    return {
        "y": 1 + X @ rng.normal(size=p) + noise,
        "X": X,
        "w": rng.integers(1, 5, n).astype(float),
        "t": rng.choice([1.0, 1, 1, 2, 3], n).cumsum(),
    }


def take(data, rows):
    return {name: np.asarray(column)[rows] for name, column in data.items()}


def fit_given(fitter, given, *options):
    """Fit the model that a golden file describes."""
    chosen = {name: given[name] for name in options}
    return fitter(given["formula"], dataset(given["data"]), **chosen)


@contextmanager
def doubts_allowed():
    """For random data, on which a PureregWarning may be right. Other warnings still fail."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pr.PureregWarning)
        yield


def exact_least_squares(X, y, w=1):
    """The coefficients, RSS and diagonal of (XᵀWX)⁻¹, by rational arithmetic, then rounded."""
    X, y, w = (np.vectorize(Fraction, otypes=[object])(np.asarray(a, float)) for a in (X, y, w))
    p = X.shape[1]
    M = np.column_stack([X.T * w @ X, X.T * w @ y, np.eye(p, dtype=int).astype(object)])
    for k in range(p):
        row = M[k] / M[k, k]
        M = M - np.outer(M[:, k], row)
        M[k] = row
    e = y - X @ M[:, p]
    return M[:, p].astype(float), float(e * w @ e), M[:, p + 1 :].diagonal().astype(float)


def dense_log_lik(X, y, C, reml):
    """The likelihood as textbooks write it, with the n × n matrix."""
    L = np.linalg.cholesky(C)
    X, y = np.linalg.solve(L, X), np.linalg.solve(L, y)
    coef, (rss,), *_ = np.linalg.lstsq(X, y)
    N = len(y) - reml * X.shape[1]
    volume = np.log(L.diagonal()).sum() + reml * np.linalg.slogdet(X.T @ X)[1] / 2
    return coef, -N / 2 * (np.log(2 * np.pi * rss / N) + 1) - volume

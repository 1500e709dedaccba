import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from purereg.numerics.lowess import lowess

from golden_files import DIRECT, assert_close, cases

seeds = st.integers(0, 2**32 - 1)


@pytest.mark.parametrize("case", cases("lowess"))
def test_matches_r(golden, case):
    stored = golden(case)
    x, y = (np.array(stored.given[key], dtype=float) for key in "xy")
    assert_close(np.interp(np.sort(x), *lowess(x, y)), stored["smooth"], DIRECT)


@given(seeds, st.integers(20, 5000), st.floats(0.3, 1))
def test_each_anchor_has_the_height_of_its_weighted_line(seed, n, span):
    rng = np.random.default_rng(seed)
    x, y = rng.uniform(size=n), rng.normal(size=n)
    at, heights = lowess(x, y, span=span, passes=0)
    for x0, height in zip(at[::7], heights[::7], strict=True):
        u = np.abs(x - x0) / np.sort(np.abs(x - x0))[int(span * n + 1e-7) - 1]
        w = np.select([u <= 0.001, u <= 0.999], [1, (1 - u**3) ** 3])
        assert height == pytest.approx(np.polyfit(x - x0, y, 1, w=np.sqrt(w))[1], abs=1e-10)


@given(seeds, st.sampled_from([1e-200, 1e200]))
def test_units_and_row_order_do_not_matter(seed, unit):
    x, y = np.random.default_rng(seed).normal(size=(2, 40))
    at, heights = lowess(x[::-1] * unit, y[::-1] / unit)
    np.testing.assert_allclose([at / unit, heights * unit], lowess(x, y), atol=1e-10)


@given(seeds)
def test_five_points_are_joined_up_and_not_weighted_by_rounding_error(seed):
    rng = np.random.default_rng(seed)
    x, y = 2.0 ** np.arange(5) + rng.uniform(0, 0.2, 5), rng.normal(size=5)
    np.testing.assert_allclose(lowess(x, y)[1], y, atol=1e-9)


def test_one_point_is_its_own_smooth():
    np.testing.assert_allclose(lowess(np.array([2.0]), np.array([7.0])), [[2], [7]])


@pytest.mark.parametrize("shape", [np.positive, np.exp, np.round, lambda z: np.exp(3 * z)])
def test_pooling_hardly_moves_the_curve(shape, monkeypatch):
    z, e = np.random.default_rng(0).normal(size=(2, 12_000))
    x, y = shape(z), np.sin(z) + e**3 / 4
    pooled = lowess(x, y)
    monkeypatch.setattr("purereg.numerics.lowess.MOST_POINTS", len(x))
    np.testing.assert_allclose(pooled, lowess(x, y), atol=0.005 * y.std())  # a fifth of a pixel

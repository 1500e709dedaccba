import numpy as np
import pytest

import purereg as pr
from purereg.diagnostics.screening import confirmed_outliers, masked_outliers

from golden_files import dataset


def test_the_ten_bad_leverage_points_of_hawkins_bradu_and_kass():
    data = dataset("hbk")
    assert np.flatnonzero(masked_outliers(pr.lm("Y ~ .", data))).tolist() == list(range(10))
    assert np.flatnonzero(confirmed_outliers(pr.lts("Y ~ .", data))).tolist() == list(range(10))


def test_a_search_seldom_finds_a_group_in_clean_data():
    samples = np.random.default_rng(0).normal(size=(40, 20, 5))
    fits = [pr.lm("y ~ X", {"y": A[:, 0], "X": A[:, 1:]}) for A in samples]
    assert sum(masked_outliers(fit).any() for fit in fits) <= 1


@pytest.mark.parametrize("n", [60, 4000])
def test_offsets_weights_and_a_rare_level_hide_nothing(n):
    x, e, w = np.random.default_rng(1).normal(size=(3, n))
    y, bad = x + e / np.exp(w / 4), np.arange(n) < n // 10
    data = {"x": x + 12 * bad + 1e9, "y": y - 1e12, "w": np.exp(w / 2), "g": np.arange(n) == n - 1}
    found = masked_outliers(pr.lm("y ~ x + g", data, weights="w")) != 0
    assert found[bad].all() and found[~bad].sum() <= 0.025 * bad.sum()  # 1% are expected


def test_a_fill_value_is_not_excused_by_its_leverage():
    x, e = np.random.default_rng(0).normal(size=(2, 30))
    y = x + e
    x[5] = 1e20
    assert np.flatnonzero(confirmed_outliers(pr.lts("y ~ x", {"x": x, "y": y}))).tolist() == [5]

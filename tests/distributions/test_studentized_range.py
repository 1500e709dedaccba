import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import purereg as pr
from purereg.distributions import pnorm, pt, ptukey, qtukey

dfs = st.sampled_from([1, 1.3, 2, 7.5, 40, 1e3, 1e7, np.inf])


def test_probabilities_match_r(golden):
    stored = golden("studentized_range")
    q, k, df = (np.array(stored.given[name], dtype=float) for name in ("q", "nmeans", "df"))
    assert_allclose(ptukey(q, k, df), stored["probability"], rtol=0, atol=1e-7)  # R's accuracy


@given(dfs)
def test_the_range_of_two_is_a_t_statistic_however_far_out(df):
    q = np.array([1e-9, 0.5, 3, 10, 45, 1e4, 1e100])
    assert_allclose(ptukey(q, 2, df, lower_tail=False), 2 * pt(-q / 2**0.5, df), rtol=1e-11)


@pytest.mark.parametrize("k", [3, 50, 1000])
def test_the_far_tail_is_that_of_any_one_pair(k):
    expected = k * (k - 1) * pnorm(-40 / 2**0.5)
    assert_allclose(ptukey(40, k, np.inf, lower_tail=False), expected, rtol=1e-11)


@pytest.mark.parametrize(
    ("q", "k", "df", "expected"),
    [
        (27, 3, 1, 0.9500452013327),
        (9, 6, 1.7, 0.8912328402478),
        (50, 3, 2, 0.9985405530153),
        (7, 300, 4.5, 0.6242909312161),
    ],
)
def test_few_degrees_of_freedom(q, k, df, expected):
    """R has NaN or few digits here. These are from scipy's adaptive quadrature."""
    assert_allclose(ptukey(q, k, df), expected, rtol=1e-10)


@given(st.sampled_from([2, 3, 4.5, 12, 400]), dfs)
def test_quantiles_invert_probabilities(k, df):
    p = np.array([1e-100, 1e-8, 0.01, 0.05, 0.5, 0.9, 0.999])
    q = qtukey(p, k, df, lower_tail=False)
    assert_allclose(ptukey(q, k, df, lower_tail=False), p, rtol=1e-10)


def test_a_value_does_not_depend_on_its_neighbours():
    q, k, df = np.linspace(1, 8, 12), np.resize([3, 9], 12), np.geomspace(1, 1e14, 12)
    assert_allclose(ptukey(q, k, df), list(map(ptukey, q, k, df)), rtol=1e-11)


def test_the_ends_and_invalid_parameters():
    assert_allclose(ptukey([-1, 0, np.inf, np.nan], 3, 5), [0, 0, 1, np.nan])
    assert_allclose(qtukey([0, 1, np.nan], 3, 5), [0, np.inf, np.nan])
    for k, df, message in ((1, 5, "nmeans must be at least 2"), (3, 0.5, "df must be at least 1")):
        with pytest.warns(pr.PureregWarning, match=message):
            assert np.isnan(ptukey(2, k, df))

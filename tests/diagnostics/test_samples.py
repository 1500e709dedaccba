"""The tests and plots that take plain vectors, at their edges."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import purereg as pr

NAN, INF = float("nan"), float("inf")


def test_var_test_keeps_a_tiny_upper_tail(toy):
    large = 1000 * np.array(toy["y"])
    assert pr.var_test(large, toy["z"]).p_value == pytest.approx(1.668e-26, rel=1e-3, abs=0)


def test_var_test_at_the_edges(toy):
    assert pr.var_test([*toy["y"], None], toy["z"]).df == (9, 9)
    with pytest.warns(pr.PureregWarning, match="y is constant"):
        assert pr.var_test(toy["y"], [0.1] * 3).statistic == INF


def test_levene_test_drops_missing_rows_and_unused_levels(toy):
    groups = pr.factor([*"aabbbcccaa", None, "a"], levels=list("abcd"))
    expected = pr.levene_test(toy["y"], [1, 1, 2, 2, 2, 3, 3, 3, 1, 1])
    result = pr.levene_test([*toy["y"], 5, NAN], groups)
    assert (result.statistic, result.df) == (pytest.approx(expected.statistic), (2, 7))


def test_levene_test_warns_of_doubtful_groups(toy):
    with pytest.warns(pr.PureregWarning, match="group c"):
        pr.levene_test(toy["y"], list("aaaabbbbbc"))
    with pytest.warns(pr.PureregWarning, match="do not vary"):
        assert np.isnan(pr.levene_test([0.1] * 6, list("aaabbb")).p_value)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pr.var_test([1, 2, INF], [1, 2]), "x is infinite in row 3"),
        (lambda: pr.var_test([1, 2], [1, NAN]), "2 values in y"),
        (lambda: pr.var_test([1, 1], [2, 2]), "both samples are constant"),
        (lambda: pr.var_test([1, 2]), "needs y"),
        (lambda: pr.levene_test([1, 2, 4, 8.1], list("aabb")), "3 or more"),
        (lambda: pr.levene_test([1, 2, 4], list("aaa")), "two groups"),
        (lambda: pr.levene_test([1, 2, 4], list("ab")), "3 values but 2"),
        (lambda: pr.levene_test([1, 2, 4], list("aab"), center="mode"), "center"),
        (lambda: pr.acf([1, NAN, 2]), "missing in row 2"),
        (lambda: pr.acf([0.1] * 3), "all equal"),
        (lambda: pr.acf([]), "at least 2"),
        (lambda: pr.acf(["a", "b"]), "vector of numbers"),
        (lambda: pr.pacf([1, 2, 4], max_lag=0), "max_lag"),
        (lambda: pr.ljung_box_test([1, 2, 4], lag=3), "less than the 3"),
        (lambda: pr.qq_normal([NAN]), "at least 1"),
        (lambda: pr.qq_normal([1, INF]), "infinite"),
        (lambda: pr.shapiro_test([1, 2]), "at least 3"),
        (lambda: pr.shapiro_test([1, 1, 1]), "all equal"),
        (lambda: pr.shapiro_test(np.arange(5001)), "5,000"),
        (lambda: pr.acf([1, 2, 4], group="g"), "only with a fit"),
        (lambda: pr.bp_test([1, 2, 4]), "needs a fit"),
    ],
)
def test_refusals_name_their_cause(call, message):
    with pytest.raises(pr.PureregError, match=message):
        call()


@given(st.integers(0, 999), st.sampled_from([(1e160, 0), (1e-160, 0), (1, 1e13)]))
def test_units_and_offsets_do_not_matter(seed, change):
    x, groups = np.random.default_rng(seed).integers(99, size=24) * 1.0, np.arange(24) % 3

    def results(x):
        tests = pr.var_test(x[:9], x[9:]), pr.levene_test(x, groups), pr.shapiro_test(x)
        return [*(test.statistic for test in tests), *pr.acf(x).values, *pr.pacf(x).values]

    assert results(x * change[0] + change[1]) == pytest.approx(results(x), rel=1e-9, abs=1e-12)


def test_many_lags_agree_with_few_and_are_clipped():
    x = np.random.default_rng(0).normal(size=300)
    many = pr.acf(x, max_lag=10**9)
    assert many.lags[-1] == 299
    assert many.values[:151] == pytest.approx(pr.acf(x, max_lag=150).values, abs=1e-14)
    assert many.values[1:].sum() == pytest.approx(-0.5)


def test_qq_keeps_missing_values_in_place():
    points = pr.qq_normal([3, NAN, 1, 3, NAN]).theoretical
    assert points == pytest.approx([0, NAN, -0.8694238, 0.8694238, NAN], nan_ok=True)
    lone = pr.qq_normal([7])
    assert (lone.theoretical[0], lone.intercept, lone.slope) == (0, 7, 0)


def test_serial_tests_say_that_they_close_gaps(toy):
    toy["y"][4] = None
    for test in (pr.acf, pr.dw_test, pr.ljung_box_test):
        assert "across 1 row left out" in " ".join(test(pr.lm("y ~ x", toy)).notes)


def test_an_estimated_phi_costs_a_degree_of_freedom(globwarm):
    fit = pr.gls("nhtemp ~ wusa", globwarm, correlation=pr.AR1(time="year"))
    assert pr.ljung_box_test(fit, lag=5).df == 4
    assert pr.ljung_box_test(fit).p_value == pr.ljung_box_test(fit, lag=2).p_value


def test_pandas_vectors_in_another_order_are_refused():
    pd = pytest.importorskip("pandas")
    table = pd.DataFrame({"v": np.arange(20.0) ** 3, "g": ["a"] * 10 + ["b"] * 10})
    shuffled, fit = table.sample(frac=1, random_state=0), pr.lm("v ~ g", table)
    for call in (
        lambda: pr.levene_test(table.v, shuffled.g),
        lambda: pr.levene_test(fit, shuffled.g),
        lambda: pr.bp_test(fit, against=shuffled.v),
        lambda: pr.acf(fit, group=shuffled.g),
        lambda: pr.bp_test(pr.lm("v ~ g", table, weights="v"), against=table.v[:0:-1]),
    ):
        with pytest.raises(pr.PureregError, match="index"):
            call()

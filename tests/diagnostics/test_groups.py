"""Autocorrelation within groups, and in the order of a column."""

import numpy as np
import pytest

import purereg as pr

from golden_files import DIRECT, assert_close, cases, dataset

SERIAL = [pr.acf, pr.pacf, pr.ljung_box_test, pr.dw_test]


def result(test, fit, **options):
    found = test(fit, **options)
    return found.values if hasattr(found, "values") else [found.statistic, found.p_value]


def shuffled(data):
    return data[np.random.default_rng(0).permutation(len(data))]


@pytest.mark.parametrize("name", cases("diagnostics/groups"))
def test_acf_matches_nlme(golden, name):
    stored = golden(name)
    formula, time, group = (stored.given[key] for key in ("formula", "time", "group"))
    data = dataset(stored.given["data"])
    plain = pr.acf(pr.lm(formula, shuffled(data)), time=time, group=group)
    fit = pr.gls(formula, data, correlation=pr.AR1(group=group, phi=stored.given["phi"]))
    left = pr.acf(fit)
    stored.check({"independent": plain.values, "normalized": left.values, "band": left.band})
    assert "band" in str(left).splitlines()[1]


def test_time_orders_the_rows_as_in_lmtest(golden):
    fit = pr.lm("mpg ~ hp", dataset("mtcars"))
    found = result(pr.dw_test, fit, time="wt + qsec / 1000")
    np.testing.assert_allclose(found, golden("diagnostics/ordered")["dw_test"], rtol=DIRECT)


@pytest.mark.parametrize("test", SERIAL)
def test_the_order_of_the_groups_and_of_the_rows_does_not_matter(test):
    data = dataset("Orthodont")
    other = shuffled(data).to_dict()
    other["Subject"] = [name[::-1] for name in other["Subject"]]
    errors = pr.AR1(time="age", group="Subject", phi=0.6)
    a, b = (pr.gls("distance ~ age", d, correlation=errors) for d in (data, other))
    assert_close(result(test, a), result(test, b), DIRECT)


@pytest.mark.parametrize("formula", ["y ~ x", "y ~ x + factor(g)"])
@pytest.mark.parametrize("test", [pr.ljung_box_test, pr.dw_test])
def test_tests_within_short_groups_have_their_size(test, formula):
    rng, g = np.random.default_rng(0), np.arange(100) // 4
    fits = (pr.lm(formula, {"x": x, "y": y, "g": g}) for x, y in rng.normal(size=(200, 2, 100)))
    assert 0.005 <= np.mean([test(fit, group="g").p_value < 0.05 for fit in fits]) <= 0.09


def test_many_lags_in_long_groups_agree_with_few():
    y, g = np.random.default_rng(0).normal(size=900), np.arange(900) // 350
    fit = pr.lm("y ~ 1", {"y": y, "g": g})
    many, few = (pr.acf(fit, group="g", max_lag=lag) for lag in (10**6, 150))
    assert many.lags[-1] == 349
    assert many.values[:151] == pytest.approx(few.values, abs=1e-13)


@pytest.mark.parametrize("test", SERIAL)
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time": "z"}, "row 2 and row 4 have the same z"),
        ({"time": "factor(x)"}, "is a factor"),
        ({"group": "x"}, "no group has two rows"),
    ],
)
def test_refusals_name_their_cause(toy, test, options, message):
    with pytest.raises(pr.PureregError, match=message):
        test(pr.lm("y ~ x", toy), **options)

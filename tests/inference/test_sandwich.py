import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose

import purereg as pr

from golden_files import cases
from support import fit_given, random_data, seeds, take


@pytest.mark.parametrize("name", cases("sandwich"))
def test_coef_test_matches_r(golden, name):
    stored = golden(name)
    stored.check(pr.coef_test(fit_given(pr.lm, stored.given, "weights"), vcov=stored.given["vcov"]))


@given(seeds)
def test_hc3_is_the_spread_of_the_refits_without_each_row(seed):
    fit = pr.lm("y ~ X", data := random_data(seed, n=9))
    moves = [pr.lm("y ~ X", take(data, np.arange(9) != i)).coef - fit.coef for i in range(9)]
    assert_allclose(pr.coef_test(fit)["std_error"], np.linalg.norm(moves, axis=0))


def test_leverage_one_costs_only_its_own_coefficient(toy):
    with pytest.warns(pr.PureregWarning, match=r"leverage 1 \(10\)"):
        table = pr.coef_test(pr.lm("y ~ x + I(x == 10)", toy))
    without = pr.coef_test(pr.lm("y ~ x", take(toy, slice(9))))
    assert_allclose(table["std_error"], [*without["std_error"], np.nan])


def test_bad_requests(toy):
    with pytest.raises(pr.PureregError, match="vcov must be one of"):
        pr.coef_test(pr.lm("y ~ x", toy), vcov="HC9")
    with pytest.raises(pr.PureregError, match="needs independent errors"):
        pr.coef_test(pr.gls("y ~ x", toy, correlation=pr.AR1(phi=0.5)))

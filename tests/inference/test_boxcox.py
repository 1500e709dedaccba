import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import purereg as pr

from golden_files import OPTIMISED, cases
from support import fit_given, random_data, seeds


@pytest.mark.parametrize("name", cases("boxcox"))
def test_boxcox_matches_mass(golden, name):
    stored = golden(name)
    result = pr.boxcox(fit_given(pr.lm, stored.given))
    stored.check(result, ["log_lik"])
    stored.check(result, ["best", "interval"], rtol=OPTIMISED)


@settings(max_examples=10)
@given(seeds, st.sampled_from([0.2, -1, 3]))
def test_a_power_of_y_divides_the_best_power_and_its_unit_does_not(seed, power):
    data = random_data(seed)
    plain = pr.boxcox(pr.lm("exp(y/2) ~ X", data, weights="w"))
    raised = pr.boxcox(pr.lm(f"I(1e100 * exp(y/2)^{power}) ~ X", data, weights="w"))
    assert_allclose(raised.best * power, plain.best, atol=1e-5)
    assert_allclose(np.sort(np.multiply(raised.interval, power)), plain.interval, atol=1e-5)


def test_a_response_that_barely_varies_sets_no_limit(toy):
    with pytest.warns(pr.PureregWarning, match="still rising"):
        assert pr.boxcox(pr.lm("I(y + 1e5) ~ z", toy)).interval == (-np.inf, np.inf)


@pytest.mark.parametrize(
    ("formula", "message"), [("I(y - 2) ~ x", "-0.8 in row 1"), ("y ~ offset(x)", "offset")]
)
def test_responses_that_have_no_powers(toy, formula, message):
    with pytest.raises(pr.PureregError, match=message):
        pr.boxcox(pr.lm(formula, toy))

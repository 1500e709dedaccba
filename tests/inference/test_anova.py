import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose

import purereg as pr

from golden_files import cases, dataset
from support import fit_given, random_data, seeds


@pytest.mark.parametrize("name", cases("anova") + cases("drop1"))
def test_tables_of_terms_match_r(golden, name):
    stored = golden(name)
    table = getattr(pr, name.split("/")[0])(fit_given(pr.lm, stored.given, "weights"))
    stored.check(table.to_dict() | {"labels": table.labels})


@pytest.mark.parametrize("name", cases("nested"))
def test_nested_models_match_r(golden, name):
    stored = golden(name)
    data, weights = dataset(stored.given["data"]), stored.given["weights"]
    stored.check(pr.anova(*(pr.lm(f, data, weights=weights) for f in stored.given["formulas"])))


@given(seeds)
def test_every_route_to_the_last_terms_test_agrees(seed):
    data = random_data(seed)
    small, large = (pr.lm(f, data, weights="w") for f in ("y ~ X", "y ~ X + t"))
    routes = (
        pr.anova(large)["p_value"][-2],
        pr.drop1(large)["p_value"][-1],
        pr.anova(small, large)["p_value"][1],
    )
    assert_allclose(routes, large.p_value[-1], rtol=1e-9)


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("y ~ z + I(z^2)", {}, "neither model is a special case"),
        ("y ~ x + z + offset(x^2)", {}, "neither model is a special case"),
        ("log(y) ~ x + z", {}, "same response"),
        ("y ~ x + z", {"weights": "z"}, "same weights"),
        ("y ~ x + z", {"weights": "x - 1"}, "different rows"),
    ],
)
def test_models_that_are_not_nested_are_refused(toy, formula, options, message):
    with pytest.raises(pr.PureregError, match=message):
        pr.anova(pr.lm("y ~ x", toy), pr.lm(formula, toy, **options))


def test_equal_models_have_no_test(toy):
    assert np.isnan(pr.anova(pr.lm("y ~ x", toy), pr.lm("y ~ I(2 * x)", toy))["p_value"]).all()


def test_other_kinds_of_fit_are_refused(toy):
    with pytest.raises(pr.PureregError, match="needs an lm or gls fit"):
        pr.anova(pr.rlm("y ~ x", toy), pr.rlm("y ~ x + z", toy))
    with pytest.raises(pr.PureregError, match="standard errors, which lts lacks"):
        pr.drop1(pr.lts("y ~ x", toy))


def test_every_model_must_lie_within_the_one_that_gives_sigma(toy):
    with pytest.raises(pr.PureregError, match="special case"):
        pr.anova(*(pr.lm(f, toy) for f in ("y ~ x", "y ~ 1", "y ~ z + I(z^2)")))


def test_a_shared_remote_row_does_not_make_models_nested(toy):
    data = toy | {"x": [*toy["x"][:9], 1e8], "a": [*toy["x"][:0:-1], 1e8]}
    with pytest.raises(pr.PureregError, match="special case"):
        pr.anova(pr.lm("y ~ x", data), pr.lm("y ~ a + z", data))

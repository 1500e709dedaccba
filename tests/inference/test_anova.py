import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import purereg as pr
from purereg.distributions import pchisq, qf

from golden_files import cases, dataset
from support import doubts_allowed, fit_given, random_data, seeds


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


@given(
    seeds,
    st.sampled_from(["a * b + x", "a * b * x", "a + x + I(2 * x) + z + I(x + z)", "0 + a / b"]),
)
def test_terms_have_the_sums_of_squares_that_refits_give(seed, terms):
    rng = np.random.default_rng(seed)  # so few rows leave cells empty
    data = {"a": rng.choice([*"pqrs"], 22), "b": rng.choice([*"uvw"], 22)}
    data |= {"x": rng.normal(1e4, 1e3, 22), "z": rng.normal(size=22), "y": rng.normal(size=22)}
    with doubts_allowed():
        fit = pr.lm(f"y ~ {terms}", data)
    design, table = fit.frame.design, pr.anova(fit, type=2)

    def without(left_out):
        X = fit.model_matrix[:, ~np.isin(design.assign, left_out)]
        solution = pr.solvers.least_squares(X, data["y"]) if X.size else None
        e = solution.residuals if solution else data["y"]
        return np.array([e @ e, -solution.rank if solution else 0])

    for k, own in enumerate(design.term_variables):
        above = [j + 1 for j, other in enumerate(design.term_variables) if own < other]
        expected = without([*above, k + 1]) - without(above)
        assert_allclose([table["sum_sq"][k], table["df"][k]], expected, atol=1e-8)
        if not above:
            assert_allclose(pr.drop1(fit).row(design.terms[k])["sum_sq"], expected[0], atol=1e-8)


@pytest.mark.parametrize("method", ["M", "MM"])
def test_a_robust_test_of_a_term_is_walds(method):
    fit = pr.rlm("prestige ~ income + type", dataset("Duncan"), method=method)
    b, V = fit.coef[2:], fit.vcov[2:, 2:]
    assert_allclose(pr.anova(fit)["f_value"][1], b @ np.linalg.solve(V, b) / 2)
    assert_allclose(pr.drop1(fit)["p_value"][1:], [fit.p_value[1], pr.anova(fit)["p_value"][1]])


def test_a_balanced_split_plot_has_the_classical_tests():
    data = dataset("Orthodont")
    fit = pr.gls("distance ~ Sex * factor(age)", data, correlation=pr.CompSymm("Subject"))
    with doubts_allowed():
        strata = pr.anova(pr.lm("distance ~ Sex * factor(age) + Subject", data))
    sex, age, subjects, interaction, within = strata["mean_sq"]
    table = pr.anova(fit)
    assert_allclose(table["den_df"][:3], [25, 75, 75], rtol=1e-4)
    expected = [sex / subjects, age / within, interaction / within]
    assert_allclose(table["f_value"][:3], expected, rtol=1e-5)


@settings(max_examples=5)
@given(seeds)
def test_a_gls_test_does_not_depend_on_the_coding_and_is_welchs_at_five_percent(seed):
    sizes = np.array([12, 15, 20, 30])
    g = np.repeat([*"pqrs"], sizes)
    y = np.random.default_rng(seed).normal(size=77) * np.repeat([3, 1, 2, 1], sizes)
    tests = [
        pr.drop1(pr.gls("y ~ g", {"y": y, "g": coded}, variance=pr.VarIdent("g"))).row("g")
        for coded in (g, pr.factor(g, levels=[*"srpq"]), pr.factor(g, ordered=True))
    ]
    assert_allclose([test["p_value"] for test in tests], tests[0]["p_value"], rtol=1e-4)
    w = sizes / [y[g == level].var(ddof=1) for level in "pqrs"]
    spread = np.sum((1 - w / w.sum()) ** 2 / (sizes - 1))
    welch = (1 + 4 * spread / 15) * qf(0.95, 3, 5 / spread)
    assert_allclose(qf(0.95, 3, tests[0]["den_df"]), welch, rtol=5e-3)


def test_one_column_has_its_t_test_and_nlme_its_residual_df():
    given = "distance ~ age + Sex", dataset("Orthodont")
    fit = pr.gls(*given, correlation=pr.AR1("age", "Subject"))
    assert_allclose(pr.drop1(fit)["p_value"][1:], fit.p_value[1:])
    plain = pr.gls(*given, correlation=pr.AR1("age", "Subject"), inference="nlme")
    assert_allclose(pr.drop1(plain)["p_value"][1:], plain.p_value[1:])
    assert "den_df" not in pr.drop1(plain)


def test_a_nugget_of_zero_halves_the_p_value_and_a_range_of_zero_does_not():
    given = "weight ~ factor(Diet) * Time", dataset("BodyWeight")

    def serial(**options):
        inference = options.pop("inference", "small-sample")
        errors = pr.Spatial("Time", group="Rat", **options)
        return pr.gls(*given, correlation=errors, inference=inference)

    with doubts_allowed():
        small, large, nlme = serial(), serial(nugget=True), serial(nugget=True, inference="nlme")
    expected = pr.anova(small, nlme)["p_value"][1] / 2
    for table in (pr.anova(small, large), pr.anova(large, small)):
        assert_allclose(table["p_value"][1], expected)
        assert "end of its range" in table.title
    table = pr.anova(pr.lm(*given), small)
    assert_allclose(table["p_value"], pchisq(table["lr_statistic"], 1, lower_tail=False))


def test_error_models_that_are_not_nested_are_refused():
    given = "distance ~ age", dataset("Orthodont")
    blocks = pr.gls(*given, correlation=pr.CompSymm("Subject"))
    for other in (pr.gls(*given, variance=pr.VarIdent("Sex")), pr.lm(*given, weights="age")):
        with pytest.raises(pr.PureregError, match="special case"):
            pr.anova(blocks, other)
    with pytest.raises(pr.PureregError, match="cannot be compared with an ML"):
        pr.anova(blocks, pr.lm(*given), pr.gls(*given, method="ML"))


def test_a_model_with_no_terms_has_only_residuals(toy):
    fit = pr.lm("y ~ 1", toy)
    assert pr.anova(fit).labels.tolist() == pr.anova(fit, type=2).labels.tolist() == ["Residuals"]
    assert pr.drop1(fit).labels.tolist() == ["<none>"]


def test_bad_types(toy):
    fit = pr.lm("y ~ x", toy)
    with pytest.raises(pr.PureregError, match="type must be 1 or 2"):
        pr.anova(fit, type=3)
    with pytest.raises(pr.PureregError, match="terms of one fit"):
        pr.anova(fit, fit, type=2)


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

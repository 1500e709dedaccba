"""Degrees of freedom, profile intervals, nesting, prediction and the edges of gls's structures."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose
from scipy import optimize, stats

import purereg as pr

from golden_files import dataset
from support import dense_log_lik, doubts_allowed, random_data, seeds, take

DROP = stats.chi2.ppf(0.95, 1) / 2


@pytest.fixture(scope="module")
def cars():
    return dataset("cars")


def test_balanced_blocks_give_the_split_plots_degrees_of_freedom():
    fit = pr.gls(
        "distance ~ Sex + I(age - 11)", dataset("Orthodont"), correlation=pr.CompSymm("Subject")
    )
    assert_allclose(fit.coef_table()["df"], [25, 25, 80], rtol=1e-6)


def test_a_negative_correlation_within_blocks_is_the_analysis_of_variances():
    y = np.array([[1.0, 9, 4], [8, 2, 5], [3, 7, 6], [9, 0, 4]])
    between, within = 3 * y.mean(axis=1).var(ddof=1), y.var(axis=1, ddof=1).mean()
    fit = pr.gls("y ~ 1", {"y": y.ravel(), "g": np.arange(12) // 3}, correlation=pr.CompSymm("g"))
    assert fit.parameter_values["rho"] == pytest.approx((between - within) / (between + 2 * within))


def test_nlme_inference_changes_only_what_rests_on_the_degrees_of_freedom(cars):
    ours = pr.gls("dist ~ speed", cars, variance=pr.VarPower("speed"))
    theirs = pr.gls("dist ~ speed", cars, variance=pr.VarPower("speed"), inference="nlme")
    assert_allclose(ours.t_value, theirs.t_value)
    assert_allclose(theirs.p_value, 2 * stats.t.sf(np.abs(ours.t_value), 48))
    assert_allclose(ours.intervals().nlme.rows(), theirs.intervals().rows())
    assert f"{theirs.p_value[0]:#.3g}" in ours.summary()
    assert "nlme's lower" in repr(ours.intervals())
    assert "nlme" not in theirs.summary() + repr(theirs.intervals())


@pytest.mark.parametrize(
    ("data", "formula", "errors", "fix"),
    [
        ("lh", "value ~ 1", pr.AR1(), lambda name, x: {"phi": x}),
        (
            "lh",
            "value ~ 1",
            pr.ARMA(2, 0),
            lambda name, x: {"phi": [x, None] if name == "phi1" else [None, x]},
        ),
        ("Rail", "travel ~ 1", pr.CompSymm("Rail"), lambda name, x: {"rho": x}),
        ("topo", "z ~ x + y", pr.Spatial("x", "y", kind="gaussian", nugget=True), None),
        (
            "ChickWeight",
            "weight ~ Time + I(Time^2)",
            pr.VarConstPower("Time"),
            lambda name, x: {name: x},
        ),
    ],
)
def test_fixing_a_parameter_at_an_end_of_its_interval_costs_the_chi_square(
    data, formula, errors, fix
):
    def fit_with(structure):
        role = "variance" if isinstance(structure, pr.VarConstPower) else "correlation"
        with doubts_allowed():
            return pr.gls(formula, dataset(data), **{role: structure})

    fit = fit_with(errors)
    for name in fit.parameters.labels:
        ends = [fit.parameters.row(name)[side] for side in ("lower", "upper")]
        for end in ends:
            if fix:
                fixed = replace(errors, **fix(name, end))
            else:
                fixed = pr.Spatial("x", "y", **{"kind": "gaussian", "nugget": True, name: end})
            assert fit.log_lik - fit_with(fixed).log_lik == pytest.approx(DROP, abs=1e-4)
        profile = fit.profile(parameter=name, values=ends)
        assert_allclose(fit.log_lik - profile["log_lik"], DROP, atol=1e-4)


def test_the_interval_for_sigma_is_the_dense_profile_likelihoods(cars):
    fit = pr.gls("dist ~ speed", cars, variance=pr.VarExp("speed"), method="ML")

    def negative_log_lik(expon, sigma):
        sd = sigma * np.exp(expon * cars["speed"])
        coef = dense_log_lik(fit.model_matrix, cars["dist"], np.diag(sd**2), False)[0]
        return -stats.norm.logpdf(cars["dist"], fit.model_matrix @ coef, sd).sum()

    for sigma in fit.intervals().sigma:
        best = optimize.minimize_scalar(negative_log_lik, (0, 0.1), args=(sigma,))
        assert fit.log_lik + best.fun == pytest.approx(DROP, abs=1e-4)


def test_on_a_boundary_the_degrees_of_freedom_still_fall():
    data = {"y": np.random.default_rng(1).normal(size=30).cumsum(), "t": np.arange(30)}
    with pytest.warns(pr.PureregWarning, match="boundary at 1,"):
        fit = pr.gls("y ~ t", data, correlation=pr.AR1("t"))
    assert (fit.coef_table()["df"] < 5).all()
    assert fit.intervals().sigma[1] == np.inf


STRUCTURES = [
    {"correlation": pr.ARMA(1, 0, "t", "g"), "variance": pr.VarExp("w")},
    {"correlation": pr.CompSymm("g"), "variance": pr.VarPower("w")},
    {"correlation": pr.Spatial("t", "w", range=2.0, nugget=0.1), "variance": pr.VarExp()},
]


@pytest.mark.parametrize("options", STRUCTURES, ids=repr)
@settings(max_examples=4)
@given(seeds)
def test_units_offsets_and_row_order_change_nothing(options, seed):
    data = random_data(seed, n=40) | {"g": np.arange(40) // 5}
    moved = take(data, np.random.default_rng(seed).permutation(40))
    moved |= {"y": moved["y"] * 1e100 + 1e103, "X": moved["X"] * 1e-50 + 1e-46}
    with doubts_allowed():
        fit, other = (pr.gls("y ~ X", each, **options) for each in (data, moved))
    assert_allclose(other.t_value[1:], fit.t_value[1:], rtol=1e-5)
    assert_allclose(other.p_value[1:], fit.p_value[1:], rtol=1e-3)


def test_a_covariate_far_from_zero_does_not_overflow(cars):
    fit = pr.gls("dist ~ speed", cars, variance=pr.VarExp("speed"))
    with pytest.warns(pr.PureregWarning, match="middle of the covariate's range"):
        far = pr.gls("dist ~ speed", cars, variance=pr.VarExp("speed + 1e9"))
    ours, theirs = (f.predict_interval({"speed": [5]}, kind="prediction") for f in (fit, far))
    assert_allclose([far.log_lik, *theirs["upper"]], [fit.log_lik, *ours["upper"]])


@pytest.mark.parametrize("of", [None, "speed / mean(speed)"])
def test_a_new_rows_variance_comes_from_the_model(cars, of):
    fit = pr.gls("dist ~ speed", cars, variance=pr.VarPower(of))
    new = {"speed": [6.0, 30.0, None]}
    mean, single = (fit.predict_interval(new, kind=kind) for kind in ("confidence", "prediction"))
    v = mean["fit"] if of is None else np.array([6, 30, np.nan]) / cars["speed"].mean()
    error = fit.combine(np.array([[1, 6], [1, 30], [1, np.nan]])).std_error
    ratio = np.hypot(error, fit.sigma * v ** fit.parameter_values["power"]) / error
    assert_allclose(single["upper"] - mean["fit"], (mean["upper"] - mean["fit"]) * ratio, rtol=1e-6)


def test_an_unseen_group_has_a_mean_but_no_variance():
    fit = pr.gls("Sepal.Length ~ Petal.Length", dataset("iris"), variance=pr.VarIdent("Species"))
    new = {"Petal.Length": [1, 2], "Species": ["virginica", "sibirica"]}
    assert np.isfinite(fit.predict_interval(new)["upper"]).all()
    with pytest.raises(pr.PureregError, match="row 2 of the new data has Species = sibirica"):
        fit.predict_interval(new, kind="prediction")


@pytest.mark.parametrize(
    ("small", "large", "at_bounds"),
    [
        ({}, {"correlation": pr.CompSymm("g")}, 0),
        ({}, {"correlation": pr.Spatial("t")}, 1),
        ({"correlation": pr.AR1("t")}, {"correlation": pr.ARMA(1, 1, "t")}, 0),
        ({"correlation": pr.AR1("t", phi=0.3)}, {"correlation": pr.ARMA(1, 0, "t")}, 0),
        ({"correlation": pr.Spatial("t")}, {"correlation": pr.Spatial("t", nugget=True)}, 1),
        ({"weights": "1/w"}, {"variance": pr.VarPower("w")}, 0),
        ({"variance": pr.VarExp("w")}, {"variance": pr.VarIdent("w")}, 0),
        ({"variance": pr.VarExp()}, {"variance": [pr.VarExp(), pr.VarIdent("g")]}, 0),
        ({"variance": pr.VarPower("w")}, {"variance": pr.VarConstPower("w")}, 1),
    ],
    ids=repr,
)
def test_which_models_of_the_errors_are_nested(small, large, at_bounds):
    data = random_data(3, n=60) | {"g": np.arange(60) // 20}
    with doubts_allowed():
        small, large = (pr.gls("y ~ X", data, **options) for options in (small, large))
    assert (large.contains_errors_of(small), small.contains_errors_of(large)) == (True, False)
    assert large.bounds_at(small) == at_bounds


def test_other_groups_or_kinds_are_not_nested():
    data = random_data(3, n=60) | {"g": np.arange(60) // 20, "h": np.arange(60) % 3}
    listed = [
        pr.CompSymm("g"),
        pr.CompSymm("h"),
        pr.AR1("t"),
        pr.AR1("t", "g"),
        pr.Spatial("t", kind="spherical"),
    ]
    with doubts_allowed():
        fits = [pr.gls("y ~ X", data, correlation=each) for each in listed]
    assert_allclose([[a.contains_errors_of(b) for b in fits] for a in fits], np.eye(5))


@pytest.mark.parametrize("options", STRUCTURES, ids=repr)
def test_a_fit_is_made_again_from_its_options_its_frame_or_its_pickle(options):
    data = random_data(5, n=40) | {"g": np.arange(40) // 5}
    fit = pr.gls("y ~ X", data, **options)
    again = [
        pr.gls("y ~ X", data, **fit.options),
        fit.refit(fit.frame),
        pickle.loads(pickle.dumps(fit)),
    ]
    assert {each.summary() for each in again} == {fit.summary()}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"variance": pr.VarPower("x - 3")}, "x - 3 is 0 in row 3"),
        ({"variance": pr.VarIdent("alone")}, "row 10 is the only one with alone = b"),
        ({"variance": pr.VarIdent("g", ratio={"c": 2})}, "group 'c', but the groups are a, b"),
        ({"variance": pr.VarPower("same")}, "power cannot be estimated"),
        ({"variance": pr.VarExp("g")}, "g"),
        ({"variance": pr.AR1()}, "variance must be"),
        ({"variance": pr.VarPower([1.0] * 10)}, "must be a column's name"),
        ({"weights": pr.VarIdent("g")}, r"variance=pr.VarIdent\('g'\)"),
        ({"correlation": pr.VarIdent("g")}, "correlation must be"),
        ({"correlation": pr.Spatial("tied")}, "rows 1 and 2 are at the same place"),
        ({"correlation": pr.CompSymm("x")}, "every group has only one row"),
        ({"correlation": pr.CompSymm("g", rho=-0.3)}, "above -0.25 for a group of 5"),
        ({"correlation": pr.ARMA(1, 1, "tied")}, "rows 1 and 2 both have tied = 0"),
        ({"correlation": pr.ARMA(1, 1, "uneven")}, "before row 10 is no multiple"),
        ({"correlation": pr.ARMA(2, 0, phi=[0.7, 0.5])}, "stationary"),
        ({"correlation": pr.ARMA(4, 4)}, "at least 11 rows"),
        ({"inference": "exact"}, "inference must be"),
    ],
)
def test_what_cannot_be_fitted_is_refused(options, message):
    x = np.arange(1.0, 11)
    data = {"y": np.sin(x) + x, "x": x, "g": [*"aaaaabbbbb"], "alone": [*"aaaaaaaaab"]}
    data |= {"same": 0 * x + 2, "tied": (x - 1) // 2, "uneven": np.append(x[:-1], 10.5)}
    with pytest.raises(pr.PureregError, match=message):
        pr.gls("y ~ x", data, **options)


def test_stated_limits_are_refused_at_once():
    data = {"y": np.sin(np.arange(2001)), "t": np.arange(2001), "g": np.arange(2001) % 200}
    with pytest.raises(pr.PureregError, match="up to 2000 rows in a group"):
        pr.gls("y ~ 1", data, correlation=pr.Spatial("t"))
    with pytest.raises(pr.PureregError, match="199 parameters"):
        pr.gls("y ~ 1", data, variance=pr.VarIdent("g"))


def test_repeated_places_with_a_nugget_and_no_range_are_blocks():
    rails = dataset("Rail")
    blocks = pr.gls("travel ~ 1", rails, correlation=pr.CompSymm("Rail"))
    field = pr.gls("travel ~ 1", rails, correlation=pr.Spatial("Rail", nugget=True, range=0.01))
    assert_allclose([field.log_lik, *field.p_value], [blocks.log_lik, *blocks.p_value], rtol=1e-6)


def test_errors_with_no_spatial_correlation_are_fitted_and_flagged():
    data = {"x": np.arange(30.0), "y": (-1) ** np.arange(30) + np.sin(2 * np.arange(30)) / 3}
    with pytest.warns(pr.PureregWarning):
        fit = pr.gls("y ~ 1", data, correlation=pr.Spatial("x", kind="gaussian", nugget=True))
    assert fit.on_boundary
    assert_allclose(fit.std_error, pr.lm("y ~ 1", data).std_error, rtol=1e-5)


def test_two_functions_that_do_one_job_are_named(cars):
    with pytest.warns(pr.PureregWarning, match="cannot determine power.1, power.2"):
        fit = pr.gls(
            "dist ~ speed", cars, variance=[pr.VarPower("speed"), pr.VarPower("2 * speed")]
        )
    alone = pr.gls("dist ~ speed", cars, variance=pr.VarPower("speed"))
    assert_allclose(fit.std_error, alone.std_error, rtol=1e-4)


def test_arma_counts_fractional_years_in_their_step():
    data = dataset("lh").to_dict() | {"year": 1990 + np.arange(48) / 12}
    by_year, by_row = (
        pr.gls("value ~ 1", data, correlation=pr.ARMA(1, 1, t)) for t in ("year", None)
    )
    assert_allclose([by_year.log_lik, by_year.time_step], [by_row.log_lik, 1 / 12])


def test_a_power_of_fitted_values_of_both_signs_is_questioned(cars):
    with pytest.warns(pr.PureregWarning) as caught:
        pr.gls("I(dist - 40) ~ speed", cars, variance=pr.VarPower())
    assert any("change sign" in str(each.message) for each in caught)


@pytest.mark.parametrize("constant", ["ctrl", "trt1"])
def test_a_group_with_no_variance_is_refused(constant):
    plants = dataset("PlantGrowth").to_dict()
    plants["weight"] = np.where(np.asarray(plants["group"]) == constant, 5.0, plants["weight"])
    with pytest.raises(pr.PureregError, match=r"ratio.trt1. cannot be estimated.*rows exactly"):
        pr.gls("weight ~ group", plants, variance=pr.VarIdent("group"))


def test_a_singular_gaussian_correlation_asks_for_a_nugget():
    smooth = {"t": np.arange(40), "y": np.sin(np.arange(40) / 5)}
    with pytest.raises(pr.PureregError, match="nugget"):
        pr.gls("y ~ 1", smooth, correlation=pr.Spatial("t", kind="gaussian", range=100))
    with pytest.warns(pr.PureregWarning, match="add nugget=True"):
        pr.gls("y ~ 1", smooth, correlation=pr.Spatial("t", kind="gaussian"))


def test_turns_that_overshoot_still_settle():
    fit = pr.gls("weight ~ Time", dataset("Soybean"), variance=pr.VarPower())
    data = dataset("Soybean").to_dict() | {"mean": fit.fitted}
    assert_allclose(
        pr.gls(fit.formula, data, variance=pr.VarPower("mean")).coef, fit.coef, rtol=1e-6
    )


def test_turns_that_never_settle_are_refused():
    errors = {"correlation": pr.AR1("Time", "Chick"), "variance": pr.VarPower()}
    with pytest.raises(pr.PureregError, match="do not settle"):
        pr.gls("weight ~ Time * factor(Diet)", dataset("ChickWeight"), **errors)

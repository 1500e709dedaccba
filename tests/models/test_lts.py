import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import purereg as pr
from purereg.solvers.fast_lts import concentrate, trimming
from purereg.solvers.robust.batch import Batch
from purereg.solvers.robust.mass_lts import tightest_window
from purereg.solvers.robust.starts import elemental_fits

from golden_files import cases, dataset
from support import fit_given, random_data, seeds

both_methods = pytest.mark.parametrize("method", ["fast", "mass"])


@pytest.mark.parametrize("name", cases("lts"))
def test_the_objective_is_never_above_rs(golden, name):
    stored = golden(name)
    for h, *peers in zip(stored["h"], stored["robustbase"], stored["mass"], strict=True):
        fit = fit_given(pr.lts, stored.given | {"h": int(h)}, "h")
        assert fit.objective <= min(peers) * (1 + 1e-9)
        assert fit.objective == pytest.approx(np.sort(fit.residuals**2)[: fit.h].sum())


@pytest.mark.parametrize("name", cases("ltsreg"))
def test_the_mass_method_matches_ltsreg(golden, name):
    stored = golden(name)
    stored.check(fit_given(pr.lts, stored.given | {"method": "mass", "seed": 7}, "method", "seed"))


@given(seeds, st.integers(4, 10))
def test_small_problems_reach_the_exhaustive_optimum(seed, h):
    fit = pr.lts("y ~ X", data := random_data(seed, n=11), h=h)
    subsets = np.array(list(itertools.combinations(range(11), h)))
    R = np.linalg.qr(np.column_stack([fit.model_matrix, data["y"]])[subsets], "r")
    assert_allclose(fit.objective, (R[:, -1, -1] ** 2).min(), rtol=1e-7)


@given(seeds, st.integers(3, 20))
def test_a_c_step_never_raises_the_objective_even_with_ties(seed, h):
    rng = np.random.default_rng(seed)
    Z = np.column_stack([np.ones(20), rng.integers(3, size=20)])
    data, b = (
        Batch(Z, rng.integers(4, size=(2, 20)) * 1.0),
        rng.integers(3, size=(9, 2, 2)) * 1.0,
    )
    with np.errstate(all="ignore"):
        before, b = concentrate(data, b, trimming(h, 20))
        assert (concentrate(data, b, trimming(h, 20))[0] <= before + 1e-12).all()


@given(seeds)
def test_starts_have_full_rank_although_random_rows_would_not(seed):
    rng = np.random.default_rng(seed)
    data = Batch(np.repeat(np.eye(8), 3, axis=0), rng.normal(size=24))
    b = elemental_fits(data, rng.integers(24, size=(5, 8)), substitute=True)
    assert (np.isclose(data.residuals(b), 0, atol=1e-12).sum(axis=-1) == 8).all()


@given(seeds, st.integers(2, 200), st.integers(0, 200))
def test_the_tightest_window_is_that_of_a_plain_search(seed, h, spare):
    values = np.sort(np.random.default_rng(seed).standard_cauchy(h + spare) ** 5)
    windows = np.lib.stride_tricks.sliding_window_view(values, h)
    best = windows[windows.var(axis=1).argmin()]
    assert_allclose(
        np.ravel(tightest_window(values[None], h)), [h * best.var(), best.mean()], rtol=1e-9
    )


@both_methods
@pytest.mark.parametrize("typo", [-999999999, -1e12, 1e12, -1e200])
def test_a_huge_outlier_changes_nothing(gala, method, typo):
    y = gala["Species"].astype(float)
    y[24] = typo
    fit = pr.lts("y ~ Area", {"y": y, "Area": gala["Area"]}, method=method)
    assert_allclose(fit.coef, pr.lts("Species ~ Area", gala, method=method).coef)


@pytest.mark.parametrize("n", [200, 700, 4000])
def test_forty_percent_of_bad_leverage_points_are_found(n):
    rng = np.random.default_rng(n)
    X, bad = rng.normal(size=(n, 3)), np.arange(n) < 0.4 * n
    y = X.sum(axis=1) + 0.1 * rng.normal(size=n)
    X[bad] += 1e6
    fit = pr.lts("y ~ X", {"y": y, "X": X})
    assert_allclose(fit.coef, [0, 1, 1, 1], atol=0.05)
    assert fit.is_outlier[bad].all()


@pytest.mark.parametrize("sizes", [[5] * 20, [1500, 900, 3, 2, 1]])
def test_factors_keep_every_level_in_the_subset(sizes):
    rng = np.random.default_rng(0)
    level = np.repeat(np.arange(len(sizes)), sizes)
    x, noise = rng.normal(size=(2, len(level)))
    fit = pr.lts(
        "y ~ x + factor(level)", {"y": x + 9 * level + 0.1 * noise, "x": x, "level": level}
    )
    assert set(level[fit.subset]) == set(level)
    assert_allclose(fit.coef[1:], [1, *(9 * np.arange(1, len(sizes)))], atol=0.5)


@both_methods
@pytest.mark.parametrize("slope", [0.3, 0])
def test_more_than_half_on_a_line_is_an_exact_fit(toy, method, slope):
    y = 1e6 + slope * np.array(toy["x"]) + [0, 0, 9, 0, 0, 0, -1e-3, 0, 0, 0]
    with pytest.warns(pr.PureregWarning, match="exact fit"):
        fit = pr.lts("y ~ x", toy | {"y": y}, method=method)
    assert (fit.objective, fit.scale, np.flatnonzero(fit.is_outlier).tolist()) == (0, 0, [2, 6])
    assert fit.coef[1] == pytest.approx(slope)


def test_an_exact_fit_among_ties_keeps_a_rare_level():
    data = {"y": [1.0] * 18 + [7, 4], "g": [*"a" * 18, "b", "c"]}
    with pytest.warns(pr.PureregWarning, match="exact fit"):
        assert_allclose(pr.lts("y ~ g", data).coef, [1, 6, 3])


@both_methods
def test_keeping_every_row_is_least_squares(toy, method):
    assert_allclose(pr.lts("y ~ x", toy, h=10, method=method).coef, pr.lm("y ~ x", toy).coef)


@pytest.mark.parametrize("sd", [1, 100])
def test_the_scale_of_a_location_estimates_the_sd(sd):
    fit = pr.lts("y ~ 1", {"y": np.random.default_rng(0).normal(0, sd, 2000)})
    assert fit.scale == pytest.approx(sd, rel=0.06)
    assert fit.is_outlier.mean() < 0.03


def test_few_clean_rows_are_flagged_in_small_samples():
    samples = np.random.default_rng(0).normal(size=(40, 2, 30))
    assert np.mean([pr.lts("y ~ x", {"x": x, "y": y}).is_outlier for x, y in samples]) < 0.06


def test_the_giants_are_flagged_among_the_stars():
    fit = pr.lts("log.light ~ log.Te", dataset("starsCYG"))
    assert {"11", "20", "30", "34"} <= set(fit.labels[fit.is_outlier])


def test_every_run_and_seed_gives_the_same_answer_on_gala(gala):
    formula = "Species ~ Area + Elevation + Nearest + Scruz + Adjacent"
    objectives = [pr.lts(formula, gala, seed=seed).objective for seed in (*range(8), pr.RRandom(1))]
    assert_allclose(objectives, 288.0206, atol=1e-4)
    assert np.array_equal(pr.lts(formula, gala).coef, pr.lts(formula, gala).coef)


def test_the_history_descends_to_the_fit():
    fit = pr.lts("y ~ X", random_data(0, n=300))
    assert (np.diff(fit.history.criterion) <= 1e-12).all()
    assert fit.history.criterion[0] > fit.history.criterion[-1] == pytest.approx(fit.objective)
    assert_allclose(fit.history.coef[-1], fit.coef)


@pytest.mark.parametrize(
    "options", [{"h": 2}, {"h": 11}, {"h": 0.75}, {"method": "exact"}, {"seed": -1}]
)
def test_bad_options_are_named(toy, options):
    with pytest.raises(pr.PureregError, match=f"{next(iter(options))} must"):
        pr.lts("y ~ x", toy, **options)


def test_weights_are_not_ignored(toy):
    with pytest.raises(TypeError, match="weights"):
        pr.lts("y ~ x", toy, weights="z")


def test_few_rows(toy):
    with pytest.warns(pr.PureregWarning, match="too few"):
        pr.lts("y ~ poly(x, 4)", toy)
    with pytest.raises(pr.PureregError, match="more rows than 10"):
        pr.lts("y ~ poly(x, 9)", toy)


@pytest.mark.parametrize("seed", range(12))
def test_a_fill_value_that_lies_on_the_plane_makes_no_exact_fit(seed):
    x, noise = np.random.default_rng(seed).normal(size=(2, 60))
    y = x + noise
    x[5] = y[5] = 1e20
    assert 0.5 < pr.lts("y ~ x", {"x": x, "y": y}).scale < 1.5

import importlib
import io
import itertools
import re
import sys
from dataclasses import fields

import numpy as np
import pytest
from numpy.testing import assert_allclose

import purereg as pr
from purereg.inference.resampling import error_sampler, frame_sampler

from golden_files import ITERATED
from support import FITTERS, doubts_allowed, random_data, take

module = importlib.import_module("purereg.inference.bootstrap")


@pytest.mark.parametrize("kind", ["residual", "case"])
@pytest.mark.parametrize(("name", "options"), [("lm", {}), ("rlm", {"tol": 1e-12})])
def test_draws_match_a_loop_in_r(golden, gala, name, options, kind):
    fit = getattr(pr, name)("Species ~ Area", gala, **options)
    draws = pr.bootstrap(fit, draws=20, kind=kind, seed=pr.RRandom(3))
    golden(f"bootstrap/{name}_{kind}").check(draws, rtol=ITERATED)


def test_random_starts_share_rs_stream_with_the_draws(golden, gala):
    rng, formula = pr.RRandom(3), "Species ~ Area + Elevation + Nearest + Scruz + Adjacent"
    fit = pr.lts(formula, gala, method="mass", seed=rng)
    golden("bootstrap/ltsreg_random_starts").check(pr.bootstrap(fit, draws=5, seed=rng))


@pytest.mark.parametrize("name", ["lm", "huber", "MM", "lts", "ltsreg"])
def test_a_batch_of_case_draws_equals_its_members(name):
    data = random_data(1, n=30)
    samples = pr.bootstrap(
        FITTERS[name]("y ~ X", data), draws=4, kind="case", seed=pr.RRandom(1)
    ).samples
    for sample, rows in zip(samples, pr.RRandom(1).indices(30, 120).reshape(4, 30), strict=True):
        assert_allclose(sample, FITTERS[name]("y ~ X", take(data, rows)).coef, atol=1e-5)


def test_gls_draws_resample_weighted_innovations_and_estimate_phi_again():
    data = random_data(2, n=40)
    fit = FITTERS["gls"]("y ~ X", data, weights="w")
    samples = pr.bootstrap(fit, draws=3, seed=pr.RRandom(1)).samples
    innovations = fit.sigma * (fit.normalized_residuals - fit.normalized_residuals.mean())
    L = np.linalg.cholesky(fit.phi ** np.abs(data["t"][:, None] - data["t"]))
    for sample, rows in zip(samples, pr.RRandom(1).indices(40, 120).reshape(3, 40), strict=True):
        y = fit.fitted + L @ innovations[rows] / np.sqrt(data["w"])
        assert_allclose(
            sample, FITTERS["gls"]("y ~ X", data | {"y": y}, weights="w").coef, atol=1e-7
        )


def test_intervals_are_studentized_so_that_normal_errors_give_students():
    rng = np.random.default_rng(0)
    fit = pr.lm("y ~ X", {"X": rng.normal(size=(40, 25)), "y": rng.normal(size=40)})
    widths = np.diff(pr.bootstrap(fit, draws=20000).interval()) / np.diff(fit.confint())
    assert_allclose(widths, 1, atol=0.03)  # plain percentiles would give 0.54


@pytest.mark.parametrize("name", ["lm", "gls", "huber", "MM"])
def test_each_draw_has_the_standard_errors_of_a_real_refit(name):
    data = random_data(5, n=30)
    fit = FITTERS[name]("y ~ X", data, weights="w")
    y = frame_sampler(fit, "residual", 0)().y
    refit = FITTERS[name]("y ~ X", data | {"y": y}, weights="w")
    ratios = pr.bootstrap(fit, draws=1).error_ratios[0]
    assert_allclose(ratios, refit.std_error / fit.std_error, rtol=1e-5)


def test_lts_draws_have_no_false_spike_at_zero():
    fit = pr.lts("y ~ X", random_data(6, n=60, p=6))
    edge = np.abs(fit.normalized_residuals[fit.subset]).max()
    drawn = error_sampler(fit, 0)(200)
    assert np.mean(np.abs(drawn) <= edge) < 0.45 < fit.h / 60  # the share that raw residuals have


def test_residual_draws_respect_weights():
    data = random_data(3, n=200)
    data["y"] = np.random.default_rng(0).normal(size=200) / data["w"] ** 2
    fit = pr.lm("y ~ X", data, weights="w^4")
    assert_allclose(pr.bootstrap(fit, draws=4000).std_error, fit.std_error, rtol=0.05)


@pytest.mark.parametrize("name", FITTERS)
def test_the_size_of_the_chunks_changes_no_draw(name, monkeypatch):
    fit = FITTERS[name]("y ~ X", random_data(4, n=25))
    whole = pr.bootstrap(fit, draws=5).samples
    monkeypatch.setattr("purereg.inference.batched_draws.BATCH_CELLS", 0)
    assert_allclose(pr.bootstrap(fit, draws=5).samples, whole, atol=1e-7)


@pytest.mark.parametrize("name", ["lm", "huber", "lts"])
def test_draws_that_lose_a_level_are_counted(toy, name):
    fit = FITTERS[name]("y ~ I(x == 10)", toy)
    lost = (pr.RRandom(1).indices(10, 500).reshape(50, 10) != 9).all(axis=1)
    with pytest.warns(pr.PureregWarning, match=f"{lost.sum()} of 50"):
        draws = pr.bootstrap(fit, draws=50, kind="case", seed=pr.RRandom(1))
    assert np.array_equal(np.isnan(draws.samples[:, 0]), lost)
    assert f"{lost.sum()} failed" in repr(draws)


@pytest.mark.parametrize("terminal", [True, False])
def test_slow_work_shows_progress_on_a_terminal_only(toy, monkeypatch, terminal):
    stream, clock = io.StringIO(), itertools.count(step=1.2)
    stream.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr("purereg.progress.monotonic", lambda: next(clock))
    monkeypatch.setattr("purereg.inference.batched_draws.BATCH_CELLS", 0)
    pr.bootstrap(pr.lm("y ~ x", toy), draws=3)
    assert ("bootstrap: 67%" in stream.getvalue(), " 0%" in stream.getvalue()) == (terminal, False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "case"}, "correlation"),
        ({"kind": "wild"}, "kind"),
        ({"draws": 0}, "draws"),
        ({"draws": 10**12}, "at most"),
        ({"seed": 0.5}, "seed"),
    ],
)
def test_bad_requests(options, message):
    with pytest.raises(pr.PureregError, match=message):
        pr.bootstrap(FITTERS["gls"]("y ~ X", random_data(2)), **options)


def test_an_exact_fit_has_nothing_to_resample(toy):
    with doubts_allowed(), pytest.raises(pr.PureregError, match="is exact"):
        pr.bootstrap(pr.lm("I(2 * x) ~ x", toy))


def test_draws_that_fit_exactly_do_not_blow_up_the_interval():
    scores = {"y": np.repeat([1, 2, 3, 4, 5], [2, 8, 18, 9, 3])}
    assert_allclose(pr.bootstrap(pr.rlm("y ~ 1", scores)).interval(), [[2.8, 3.4]], atol=0.1)
    assert pr.bootstrap(pr.lm("y ~ 1", {"y": [0] * 28 + [1, 1]})).interval().max() < 0.2


class Looped:
    """A fit that has no `refit_batch`, as a new estimator would not."""

    refit_batch = None


def looped(fit):
    return type("LoopedFit", (Looped, type(fit)), {})(*(getattr(fit, f.name) for f in fields(fit)))


@pytest.mark.parametrize("kind", ["residual", "case"])
@pytest.mark.parametrize("name", ["lm", "huber"])
def test_the_plain_loop_gives_the_draws_of_the_batches(name, kind):
    fit = FITTERS[name]("y ~ X + offset(t)", random_data(7, n=30), weights="w")
    batched, plain = (pr.bootstrap(f, draws=8, kind=kind) for f in (fit, looped(fit)))
    assert_allclose(plain.samples, batched.samples, atol=1e-6)
    assert_allclose(plain.interval(0.5), batched.interval(0.5), atol=1e-5)


def test_the_plain_loop_counts_draws_that_lose_a_level(toy):
    fit = pr.lm("y ~ I(x == 10)", toy)
    with pytest.warns(pr.PureregWarning, match="failed"):
        batched, plain = (pr.bootstrap(f, draws=30, kind="case") for f in (fit, looped(fit)))
    assert np.array_equal(plain.succeeded, batched.succeeded)


def test_standard_errors_allow_for_the_fitted_coefficients():
    y, pair = np.random.default_rng(0).normal(size=40), np.arange(40) // 2
    fit = pr.lm("y ~ after + factor(pair)", {"y": y, "after": np.arange(40) % 2, "pair": pair})
    assert_allclose(pr.bootstrap(fit, draws=4000).std_error, fit.std_error, rtol=0.05)
    plain = pr.bootstrap(fit, draws=4000, seed=pr.RRandom(1))
    assert_allclose(plain.std_error, fit.std_error * np.sqrt(19 / 40), rtol=0.05)


@pytest.mark.parametrize("draws", [3, 10, 39, 60, 199])
def test_percentiles_span_their_level_however_few_the_draws(draws):
    ends = module.percentile_interval(np.random.default_rng(0).normal(size=(draws, 4000)), 0.95)
    assert np.diff(pr.distributions.pnorm(ends)).mean() == pytest.approx(0.955, abs=0.011)


def test_one_draw_gives_no_interval(toy):
    assert np.isnan(pr.bootstrap(pr.lm("y ~ x", toy), draws=1).interval()).all()


def test_lts_intervals_allow_for_the_error_of_its_scale():
    draws = pr.bootstrap(pr.lts("y ~ 1", {"y": [0.0, 1, 2, 4]}), draws=199)
    percentiles = np.sort(draws.samples[:, 0])[[4, 194]]
    assert_allclose(np.diff(draws.interval()[0]) / np.diff(percentiles), 3.1824 / 1.96, rtol=1e-4)


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("lm", {}, "residuals, enlarged.*\nIntervals: studentized"),
        ("lm", {"kind": "case"}, "whole rows\nIntervals: percentiles$"),
        ("lm", {"draws": 5}, "draws are few"),
        ("gls", {}, "whitened residuals"),
        ("lts", {}, "smoothed.*RRandom.*\nIntervals: percentiles, widened"),
        ("lts", {"seed": pr.RRandom(1)}, "plain residuals.* R .*\nIntervals: percentiles$"),
    ],
)
def test_a_printed_bootstrap_says_how_it_drew(name, options, words):
    draws = pr.bootstrap(FITTERS[name]("y ~ X", random_data(0)), **{"draws": 39} | options)
    assert re.search(words, repr(draws))


def blocks(groups=8, size=5):
    rng, n = np.random.default_rng(0), groups * size
    g = rng.permutation(np.arange(n) // size)  # the rows of a group are not together
    x, v = rng.normal(size=n), rng.uniform(1, 4, n)
    y = 5 + x + rng.normal(size=groups)[g] + rng.normal(size=n) * v / 2
    return {"y": y, "x": x, "v": v, "g": g, "t": np.argsort(np.argsort(g)) % size, "k": x > 0}


STRUCTURES = [
    {"correlation": pr.AR1("t", "g")},
    {"correlation": pr.CompSymm("g")},
    {"correlation": pr.CompSymm("g"), "variance": pr.VarIdent("k"), "weights": "1/v"},
    {"correlation": pr.ARMA(0, 1, "t", "g")},
    {"correlation": pr.Spatial("v", group="g")},
    {"variance": pr.VarIdent("k")},
    {"variance": pr.VarPower()},
    {"variance": pr.VarExp("v")},
    {"variance": pr.VarConstPower("v")},
]


@pytest.mark.parametrize("options", STRUCTURES, ids=str)
def test_case_draws_of_gls_take_rows_or_whole_groups_and_keep_copies_apart(options):
    data = blocks()
    with doubts_allowed():
        fit = pr.gls("y ~ x", data, **options)
        sample = pr.bootstrap(fit, draws=1, kind="case", seed=pr.RRandom(1)).samples[0]
        if "correlation" in options:
            chosen = pr.RRandom(1).indices(8, 8)
            assert len(set(chosen)) < 8
            rows = np.concatenate([np.flatnonzero(data["g"] == g) for g in chosen])
            drawn = take(data, rows) | {"g": np.arange(40) // 5}
        else:
            drawn = take(data, pr.RRandom(1).indices(40, 40))
        assert_allclose(sample, pr.gls("y ~ x", drawn, **options).coef, rtol=1e-5)


@pytest.mark.parametrize("options", STRUCTURES, ids=str)
def test_residual_draws_of_gls_have_the_fitted_covariance(options):
    with doubts_allowed():
        fit = pr.gls("y ~ x", blocks(), **options)
        draw = frame_sampler(fit, "residual", 0)
        whitened = fit.whiten(np.transpose([draw().y - fit.fitted for _ in range(1000)]))
        assert_allclose(np.cov(whitened / fit.sigma), np.eye(40), atol=0.25)
        assert pr.bootstrap(fit, draws=3).failed == 0


def test_too_few_groups_are_not_resampled():
    fit = pr.gls("y ~ x", blocks(groups=4), correlation=pr.AR1("t", "g"))
    with pytest.raises(pr.PureregError, match="whole groups needs at least 5"):
        pr.bootstrap(fit, kind="case")

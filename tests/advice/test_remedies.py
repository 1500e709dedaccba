"""The advice that a list of rules got wrong, and the arithmetic that ranks the remedies."""

import math
import pickle
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import purereg as pr
from purereg.advice.trials import t_bic
from purereg.data import roles
from purereg.diagnostics.added import added_column, added_factor
from purereg.models.lm import LinearFit


def first(fit):
    return pr.diagnose(fit).findings[0]


def run(finding, data, fit):
    return eval(finding.remedy, {"pr": pr, "data": data, "fit": fit})


def checks(fit):
    return {check.kind: check for check in pr.diagnose(fit).checks}


def line(n=120, seed=0):
    rng = np.random.default_rng(seed)
    x, e = rng.uniform(1, 10, n), rng.normal(size=n)
    return rng, x, e


def subjects(n=120):
    rng, x, e = line(n)
    who = rng.permutation(n) // 4
    return {"x": x, "who": who, "y": x + e + 1.5 * rng.normal(size=n)[who]}


@pytest.mark.parametrize("sign", [1, -1])
def test_sorting_by_the_response_is_never_autocorrelation(sign):
    _, x, e = line()
    order = np.argsort(sign * (x + 3 * e))
    y = (x + 3 * e)[order]
    data = {"x": x[order], "y": y, "id": np.arange(120), "grade": np.digitize(y, [3, 6, 9])}
    fit = pr.lm("y ~ x", data)
    assert pr.dw_test(fit).p_value < 1e-6
    assert pr.diagnose(fit).findings == []


def test_a_trend_in_dated_rows_can_be_autocorrelated():
    rng, _, e = line(60)
    x = np.cumsum(rng.uniform(2, 4, 60))
    data = {
        "x": x,
        "y": x + np.convolve(e, 0.8 ** np.arange(30))[:60],
        "when": 1950 + np.arange(60),
    }
    assert "AR1(time='when')" in first(pr.lm("y ~ x", data)).remedy


def test_a_time_is_found_in_shuffled_rows():
    rng, x, e = line()
    day = rng.permutation(120)
    y = x + np.convolve(e, 0.7 ** np.arange(30))[day]
    assert "AR1(time='day')" in first(pr.lm("y ~ x", {"x": x, "y": y, "day": day})).remedy


def test_a_wave_in_rows_sorted_by_its_predictor_is_not_time():
    _, x, e = line()
    x = np.sort(x)
    findings = pr.diagnose(pr.lm("y ~ x", {"x": x, "y": 5 * np.sin(x) + e})).findings
    assert findings[0].kind == "nonlinearity"
    assert not any("AR1" in finding.remedy for finding in findings)


def test_shuffled_subjects_share_an_error():
    finding = first(pr.lm("y ~ x", subjects()))
    assert finding.kind == "grouping" and finding.outcome.remaining == ()
    assert finding.remedy == "pr.gls('y ~ x', data, correlation=pr.CompSymm('who'))"


def test_the_evidence_for_a_group_is_the_public_f_test_on_the_rows_that_have_one():
    rng, x, e = line()
    site = rng.choice(["a", "b", "c"], 120).astype(object)
    data = {"x": x, "y": x + e + 2 * (site == "b"), "site": np.where(x > 9.5, None, site)}
    finding = first(pr.lm("y ~ x", data))
    table = pr.drop1(pr.lm("y ~ x + site", data)).row("site")
    assert (
        f"= {table['f_value']:.3g}," in finding.evidence and "where it is known" in finding.evidence
    )
    assert (
        finding.remedy == "pr.lm('y ~ x + site', data)" and "same site" in finding.outcome.meaning
    )


@given(st.integers(0, 1000), st.booleans())
@settings(max_examples=15)
def test_added_terms_are_tested_as_a_refit_would(seed, weighted):
    rng, x, e = line(30, seed)
    g = np.arange(30) % 5
    data = {"x": x, "z": g * g, "g": g, "y": x + e}  # z is constant within each group
    weights = rng.uniform(1, 3, 30) if weighted else None
    fit, factor, square = (
        pr.lm(f"y ~ x + {terms}", data, weights=weights)
        for terms in ("z", "factor(g)", "z + I(x^2)")
    )
    F, df = added_factor(fit, g)
    assert df == (3, 24) and pytest.approx(pr.anova(fit, factor)["f_value"][1]) == F
    assert added_column(fit, fit.orthonormal_rows(), x * x) == pytest.approx(square.t_value[-1])
    assert added_column(fit, fit.orthonormal_rows(), 2 * x) is None


def test_the_outcome_is_what_the_public_calls_give():
    _, x, e = line()
    data = {"x": x, "y": 5 + x + x * e}
    fit = pr.lm("y ~ x", data)
    finding = first(fit)
    outcome, mended = finding.outcome, run(finding, data, fit)
    likeliest = pr.gls("y ~ x", data, variance=pr.VarPower("x"), method="ML")
    assert f"{pr.ncv_test(fit, against='x').statistic:.3g}" in finding.evidence
    assert outcome.bic_gain == pytest.approx(fit.bic - likeliest.bic) and outcome.meaning == ""
    assert outcome.estimates["before_lower"] == pytest.approx(fit.confint()[:, 0])
    assert outcome.estimates["after_upper"] == pytest.approx(mended.confint()[:, 1])


def test_a_transformation_is_scored_on_the_scale_of_the_response():
    _, x, e = line()
    data = {"x": x, "y": np.exp(x / 3 + e / 2)}
    fit, logged = pr.lm("y ~ x", data), pr.lm("log(y) ~ x", data)
    sigma = np.sqrt(np.mean(logged.residuals**2))
    log_lik = stats.lognorm.logpdf(data["y"], sigma, scale=np.exp(logged.fitted)).sum()
    assert first(fit).outcome.bic_gain == pytest.approx(fit.bic + 2 * log_lik - 4 * math.log(120))
    assert first(pr.lm("sqrt(y) ~ x", data)).remedy == "pr.lm('log(y) ~ x', data)"


def test_heavy_tails_are_scored_by_the_t_likelihood():
    rng, x, _ = line()
    fit = pr.rlm("y ~ x", {"x": x, "y": x + 3 * rng.standard_t(2, 120)})
    fits = [stats.t.fit(fit.residuals, fdf=df, floc=0) for df in (1, 2, 4, 8)]
    log_lik = max(stats.t.logpdf(fit.residuals, *found).sum() for found in fits)
    assert t_bic(fit) == pytest.approx(-2 * log_lik + 4 * math.log(120), abs=0.01)


def test_counts_with_zeros_get_a_root():
    rng, x, _ = line()
    data = {"x": x, "y": rng.poisson((x - 1) ** 2 / 2)}
    assert (data["y"] == 0).sum() > 5 and "'sqrt(y) ~" in first(pr.lm("y ~ x", data)).remedy


def test_a_rating_at_a_floor_has_no_outliers():
    _, x, e = line()
    fit = pr.lm("y ~ x", {"x": x, "y": np.clip(np.round(x / 8 + e), 1, 5)})
    assert pr.diagnose(fit).findings == [] and checks(fit)["normality"].status == "note"


def test_a_square_is_followed_by_a_cube():
    _, x, e = line()
    fit = pr.lm("y ~ x + I(x^2)", {"x": x, "y": (x - 5) ** 3 / 5 + e})
    assert first(fit).remedy == "pr.lm('y ~ x + I(x^2) + I(x^3)', data)"


@pytest.mark.parametrize(("column", "code"), [("x", -200), ("y", -200), ("y", 999), ("x", -99.9)])
@pytest.mark.parametrize("weights", [None, "x^2"])
def test_a_code_for_missing_is_named(column, code, weights):
    _, x, e = line()
    data = {"x": x, "y": 20 + x + e / x ** bool(weights)}
    data[column][::10] = code
    fit = pr.lm("y ~ x", data, weights=weights)
    finding = first(fit)
    assert f"{column} = {code} in 12 rows" in finding.evidence and "missing" in finding.evidence
    mended = run(finding, data, fit)
    assert mended.nobs == 108 and mended.coef[1] == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("values", [[0, 1, 2, 5, 10, 100], [0, *range(50, 70)], [-1, 0, 1]])
def test_the_levels_of_an_experiment_are_no_codes(values):
    assert roles.missing_code(np.repeat(values, 4).astype(float)) is None


def test_a_rounded_measurement_is_no_group():
    rng = np.random.default_rng(0)
    assert roles.as_groups(rng.normal(170, 8, 300).round()) is None
    assert len(roles.as_groups(rng.permutation(300) // 3 * 7.0).levels) == 100


def test_when_nothing_helps_it_says_so():
    data = {"y": np.random.default_rng(0).beta(0.5, 1.5, 200) - 9}
    fit = pr.lm("y ~ 1", data)
    finding = {f.kind: f for f in pr.diagnose(fit).findings}["normality"]
    assert finding.outcome is None and finding.advice.startswith("no refit")
    assert len(run(finding, data, fit).sample) == 200


@pytest.mark.parametrize("fitter", [pr.lm, pr.rlm])
def test_following_the_advice_converges(fitter):
    rng, x, e = line(200)
    site = rng.choice(["a", "b", "c"], 200)
    data = {"x": x, "site": site, "y": x * x / 2 + 6 * (site == "a") + x * e / 3 - 9}
    fit = fitter("y ~ x", data)
    for _ in range(3):
        fit = run(first(fit), data, fit)
    assert not any(finding.outcome for finding in pr.diagnose(fit).findings)
    assert {"I(x^2)", "siteb"} <= set(fit.names) and fit.whitener.weights is not None


@pytest.mark.parametrize("fitter", [pr.lts, lambda *model: pr.rlm(*model, method="MM")])
def test_a_robust_fit_cannot_hide_a_wrong_model(gala, fitter):
    finding = first(fitter("Species ~ Area", gala))
    assert finding.remedy == "pr.lm('log(Species) ~ log(Area)', data)"
    assert "rejects" in finding.evidence


def test_after_ar1_comes_arma():
    _, x, e = line(200)
    data = {"x": x, "y": x + np.convolve(e, [1, 0.95])[:200]}
    fit = pr.gls("y ~ x", data, correlation=pr.AR1())
    assert "ARMA(1, 1)" in first(fit).remedy


def test_a_stored_fit_or_a_changed_table_still_gets_a_remedy():
    _, x, e = line()
    data = {"x": x, "y": x * x + e}
    fit = pr.lm("y ~ x", data)
    expected, stored = first(fit).remedy, pickle.loads(pickle.dumps(fit))
    data["x"] = x[::-1]
    for old, reason in ((stored, "stored fit"), (fit, "has changed")):
        assert first(old).remedy == expected and reason in checks(old)["grouping"].evidence


def test_a_stored_fit_does_not_guess_at_the_columns_of_its_response():
    _, x, e = line()
    stored = pickle.loads(pickle.dumps(pr.lm("I(y/x) ~ x", {"x": x, "y": x**3 + x * e})))
    diagnosis = pr.diagnose(stored)
    assert diagnosis.findings[0].outcome is None and "stored fit" in diagnosis.remarks[0]


def test_a_long_table_is_tried_on_whole_groups():
    diagnosis = pr.diagnose(pr.lm("y ~ x", subjects(12_000)))
    assert "CompSymm('who')" in diagnosis.findings[0].remedy
    assert "refits are on a sample" in " ".join(diagnosis.remarks)


@dataclass(frozen=True, eq=False, repr=False)
class Own(LinearFit):
    fitter = "own"

    def refit(self, frame):
        fit = super().refit(frame)
        return Own(frame, fit.solution, fit.centred_coef, fit.residuals, fit.exact_fit)


def test_a_users_own_estimator_is_refitted_through_its_fit():
    _, x, e = line()
    data = {"x": x, "y": x * x + e - 50}
    plain = pr.lm("y ~ x", data)
    fit = Own(plain.frame, plain.solution, plain.centred_coef, plain.residuals, plain.exact_fit)
    mended = run(first(fit), data, fit)
    assert isinstance(mended, Own) and mended.names[-1] == "I(x^2)"


def test_no_remedy_is_offered_that_ignores_a_larger_fault():
    data = subjects()
    data["y"][5] += 9
    findings = pr.diagnose(pr.lm("y ~ x", data)).findings
    assert {"grouping", "outlier"} <= {finding.kind for finding in findings}
    assert len({finding.remedy for finding in findings}) == 1
    assert "diagnose again" in findings[-1].advice


def test_a_remedy_can_be_worded_otherwise():
    diagnosis = pr.diagnose(pr.lm("y ~ x", subjects()))
    text = diagnosis.report(lambda call: f"run {call.fitter} on {call.formula}")
    assert "   run gls on y ~ x\n" in text and "`pr`" not in text

import ast
import pickle
import re
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import purereg as pr
from purereg.advice.report import fold

from golden_files import dataset

FITTERS = {
    "lm": pr.lm,
    "weighted": lambda f, d: pr.lm(f, d, weights=np.resize([1, 1.2, 0, 1.1, 0.9], len(d["x"]))),
    "gls": lambda f, d: pr.gls(f, d, correlation=pr.AR1(time="t")),
    "M": pr.rlm,
    "MM": lambda f, d: pr.rlm(f, d, method="MM"),
    "lts": pr.lts,
}
ROBUST = ("M", "MM", "lts")


def kinds(fit):
    return [finding.kind for finding in pr.diagnose(fit).findings]


def status(fit):
    return {check.kind: check.status for check in pr.diagnose(fit).checks}


def run(source, data, fit):
    return eval(source, {"pr": pr, "data": data, "fit": fit})


def planted(fault, n=150, seed=2):
    rng = np.random.default_rng(seed)
    x, z, e, t = rng.uniform(1, 10, n), rng.normal(size=n), rng.normal(size=n), np.arange(n) * 1.0
    g = np.resize(["a", "b", "c"], n)
    errors = {
        "none": e,
        "fan": x * e,
        "bow tie": 3 * z * e,
        "groups": e * np.where(g == "b", 4, 1),
        "fitted": (x + 3 * z + 8) ** 2 * e / 200,
        "bend": e + 0.15 * x * x,
        "wave": e + 0.6 * z**3,
        "logarithm": e + 6 * np.log(x - 0.99),
        "interaction": e + 0.6 * x * z,
        "memory": np.convolve(e, 0.7 ** np.arange(30))[:n],
        "season": 0.5 * e + 2 * np.sin(2 * np.pi * t / 12),
        "tails": rng.standard_t(2, n),
        "typo": e + 40 * (t == 20),
    }.get(fault, e)
    y = x + 3 * z + errors
    if fault == "product":
        y = np.exp(y / 4)
    elif fault == "logarithm":
        x -= 0.99
    elif fault == "twins":
        z = x + z / 20
        y = x + z + e
    elif fault == "cluster":
        x[30:40], y[30:40] = 30 + e[30:40], 0
    y[7] = np.nan
    return {"x": x, "z": z, "g": g, "t": t, "y": y}


REMEDIES = [
    ("fan", "variance", "by='x'", FITTERS),
    ("bow tie", "variance", "by='z'", FITTERS),
    ("groups", "variance", "by='g'", FITTERS),
    ("fitted", "variance", "variance_weights(fit)", ["lm"]),
    ("product", "nonlinearity", "log(y) ~", FITTERS),
    ("bend", "nonlinearity", "+ I(x^2)", FITTERS),
    ("wave", "nonlinearity", "+ I(z^3)", ["lm", "gls"]),
    ("logarithm", "nonlinearity", "+ log(x)", ["lm"]),
    ("interaction", "nonlinearity", "+ x:z", ["lm", "MM"]),
    ("memory", "autocorrelation", "pr.AR1()", ["lm", "weighted", *ROBUST]),
    ("season", "autocorrelation", "sin(2*pi*t/12)", ["gls"]),
    ("tails", "normality", "pr.rlm", ["lm", "weighted"]),
    ("typo", "outlier", "pr.rlm", ["lm", "weighted"]),
    ("typo", "outlier", "outlier_weights", ["gls"]),
    ("cluster", "outlier", "'MM'", ["lm", "weighted", "M"]),
    ("cluster", "influence", "'MM'", ["lm", "M"]),
    ("twins", "collinearity", "~ ", FITTERS),
]


@pytest.mark.parametrize(
    ("fault", "kind", "expected", "fitter"),
    [(*case[:3], fitter) for case in REMEDIES for fitter in case[3]],
)
def test_each_remedy_runs_and_mends_its_fault(fault, kind, expected, fitter):
    data = planted(fault)
    fit = FITTERS[fitter]("y ~ x + z + g", data)
    findings = pr.diagnose(fit).findings
    remedy = {finding.kind: finding.remedy for finding in findings}[kind]
    assert expected in remedy
    assert remedy == findings[0].remedy
    mended = run(remedy, data, fit)
    assert kind not in kinds(mended)
    assert set(mended.rows) <= set(fit.rows)
    assert len(mended.rows) == len(fit.rows) or "outlier_weights" in remedy
    assert fitter != "gls" or mended.correlation == fit.correlation
    for other in findings[1:]:
        assert run(other.remedy, data, fit) is not None


@pytest.mark.parametrize("fitter", FITTERS)
def test_a_sound_model_has_no_findings(fitter):
    assert kinds(FITTERS[fitter]("y ~ x + z + g", planted("none"))) == []


def test_few_sound_models_get_a_finding():
    assert sum(bool(kinds(pr.lm("y ~ x + z", planted("none", 31, s)))) for s in range(100)) <= 10


@pytest.mark.parametrize("fitter", ROBUST)
@pytest.mark.parametrize("fault", ["tails", "typo"])
def test_what_a_robust_fit_discounts_is_a_note(fitter, fault):
    fit = FITTERS[fitter]("y ~ x + z", planted(fault))
    assert kinds(fit) == [] and status(fit)["outlier"] == "note"


def test_what_gls_cannot_mend_is_shown():
    rng = np.random.default_rng(1)
    data = {"x": rng.normal(size=300), "y": np.convolve(rng.normal(size=302), [1, 0, 0.9], "valid")}
    fit = pr.gls("y ~ x", data, correlation=pr.AR1())
    assert abs(run(pr.diagnose(fit).findings[0].remedy, data, fit).values[1]) > 0.3
    data["y"] = np.abs(rng.normal(size=300)) ** 0.8 - 1
    fit = pr.gls("y ~ x", data, correlation=pr.AR1(phi=0.0))
    assert run(pr.diagnose(fit).findings[0].remedy, data, fit).failed == 0


@pytest.mark.parametrize(
    ("name", "formula", "rows"),
    [
        ("starsCYG", "log.light ~ log.Te", {11, 20, 30, 34}),
        ("wood", "y ~ .", {4, 6, 8, 19}),
        ("hbk", "Y ~ .", set(range(1, 11))),
    ],
)
def test_masked_outliers_come_first(name, formula, rows):
    fit = pr.lm(formula, dataset(name))
    first = pr.diagnose(fit).findings[0]
    assert first.kind == "outlier" and "masked" in first.evidence
    named = {int(label) for label in re.findall(r"\d+", first.evidence.split(":")[0])}
    assert named == rows
    assert set(np.flatnonzero(pr.outlier_weights(fit) == 0) + 1) == rows
    assert not {"outlier", "influence"} & set(kinds(run(first.remedy, dataset(name), fit)))


def test_high_leverage_alone_is_a_note(toy):
    toy["x"][-1], toy["y"][-1] = 40, 41
    fit = pr.lm("y ~ x", toy)
    assert status(fit)["influence"] == "note" and "influence" not in kinds(fit)


def test_a_bend_in_sorted_rows_is_not_taken_for_autocorrelation():
    data = planted("bend")
    order = data["x"].argsort()
    fit = pr.lm("y ~ x + z", {name: column[order] for name, column in data.items()})
    assert kinds(fit) == ["nonlinearity"] and status(fit)["autocorrelation"] == "note"


def test_negligible_effects_are_notes_however_small_p_is():
    rng = np.random.default_rng(0)
    x, e = rng.uniform(-1, 1, 200_000), rng.standard_t(30, 200_001)
    fit = pr.lm("y ~ x", {"x": x, "y": x + 0.1 * x * x + (e[1:] + 0.03 * e[:-1]) * (1 + x / 20)})
    notes = {kind for kind, word in status(fit).items() if word == "note"}
    assert kinds(fit) == [] and notes >= {
        "variance",
        "normality",
        "autocorrelation",
        "nonlinearity",
    }


@pytest.mark.parametrize(
    "name", ["it's", 'a "b"', "back`tick\\", "new\nline", "深さ (m)", "x" * 200]
)
@pytest.mark.parametrize("fault", ["fan", "bend", "product", "twins"])
def test_the_printed_remedy_runs_for_any_column_name(name, fault):
    columns = planted(fault)
    data = {name: columns["x"], "z": columns["z"], "y": columns["y"]}
    fit = pr.lm("y ~ .", data)
    diagnosis = pr.diagnose(fit)
    pasted = re.search(r"\n   (pr\..*(\n {7}.*)*)", str(diagnosis))[1]
    assert ast.dump(ast.parse(pasted)) == ast.dump(ast.parse(diagnosis.findings[0].remedy))
    assert diagnosis.findings[0].kind not in kinds(run(pasted, data, fit))
    assert max(map(len, str(diagnosis).splitlines())) <= 80


@given(st.text(max_size=300), st.text(max_size=90))
def test_folding_keeps_the_meaning(formula, name):
    source = f"pr.lm({formula!r}, data, weights=pr.variance_weights(fit, by={name!r}))"
    lines = fold(source, 77)
    assert ast.dump(ast.parse("\n".join(lines))) == ast.dump(ast.parse(source))
    assert max(map(len, lines)) <= 77


@pytest.mark.parametrize("fault", ["fan", "bend", "twins", "interaction"])
def test_remedies_for_a_matrix_column(fault):
    columns = planted(fault)
    data = {"X": np.column_stack([columns["x"], columns["z"]]), "y": columns["y"]}
    fit = pr.lm("y ~ X", data)
    first = pr.diagnose(fit).findings[0]
    assert first.kind not in kinds(run(first.remedy, data, fit))


@pytest.mark.parametrize("fault", ["fan", "bend", "cluster", "memory"])
@pytest.mark.parametrize(("unit", "shift"), [(1e150, 0), (1e-150, 0), (1, 1e9)])
def test_units_and_offsets_do_not_matter(fault, unit, shift):
    data = planted(fault)
    moved = {**data, "x": data["x"] * unit + shift, "y": data["y"] / unit - shift}
    fit = pr.lm("y ~ x + z", moved)
    assert kinds(fit) == kinds(pr.lm("y ~ x + z", data))
    first = pr.diagnose(fit).findings[0]
    assert first.kind not in kinds(run(first.remedy, moved, fit))


FORMULAS = [
    "y ~ 0", "y ~ 1", "y ~ 0 + x", "y ~ x + I(2*x)", "y ~ g * x", "y ~ 0 + g + z", "y ~ x > 2",
    "x ~ I(x/3)", "I(0*y) ~ x", "y ~ x + offset(z)", "y ~ x:z", "y > 0 ~ x + z", "y ~ factor(t)",
    "exp(y) ~ poly(z, 2) + x", "round(y/3) ~ g", "ifelse(t == 1, 1e9, x) ~ x", "y ~ g:x + z:g",
]  # fmt: skip


def check_awkward_fit(formula, fitter, n, seed):
    rng = np.random.default_rng(seed)
    data = {"x": rng.integers(1, 6, n), "z": rng.standard_cauchy(n), "t": np.arange(n)}
    data |= {"y": rng.standard_t(2, n).clip(-50, 50), "g": rng.choice([*"aaabbc"], n)}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pr.PureregWarning)
        try:
            fit = FITTERS[fitter](formula, data)
        except pr.PureregError:
            return
    diagnosis = pr.diagnose(fit)
    assert len({check.kind for check in diagnosis.checks}) == 7
    assert not re.search(r"\bnan\b", str(diagnosis), re.IGNORECASE)
    assert max(map(len, str(diagnosis).splitlines())) <= 80
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pr.PureregWarning)
        for finding in diagnosis.findings:
            run(finding.remedy, data, fit)


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize("n", [1, 3, 7, 40])
def test_it_never_fails_or_warns_on_a_valid_fit(formula, n):
    for fitter in ["lm", "gls"] if formula == "y ~ 0" else FITTERS:
        check_awkward_fit(formula, fitter, n, seed=n)


def test_the_screen(gala):
    diagnosis = pr.diagnose(pr.lm("Species ~ Area", gala))
    text = str(pickle.loads(pickle.dumps(diagnosis)))
    assert text.isascii() and len(text.splitlines()) <= 26
    assert all(word in text for word in ("Isabela", "`data`", "`fit`", "order is time"))


def test_gls_is_seen_to_mend_globwarm(globwarm):
    fit = pr.lm("nhtemp ~ wusa", globwarm)
    mended = run(pr.diagnose(fit).findings[0].remedy, globwarm, fit)
    assert kinds(fit)[0] == "autocorrelation" and kinds(mended) == []
    assert "AR(1) leaves a correlation of 0.23" in pr.diagnose(mended).checks[1].evidence


def test_a_remedy_keeps_the_options_of_the_fit():
    data = planted("bend")
    fits = {
        "psi='hampel', tuning=(2.0, 3.0, 9.0), weights='1/x')": pr.rlm(
            "y ~ x + z", data, psi="hampel", tuning=(2, 3, 9), weights="1/x"
        ),
        "h=120, method='mass')": pr.lts("y ~ x + z", data, h=120, method="mass"),
        "correlation=pr.AR1(time='t', group='g', phi=0.1), method='ML')": pr.gls(
            "y ~ x + z", data, correlation=pr.AR1("t", "g", 0.1), method="ML"
        ),
    }
    for options, fit in fits.items():
        assert pr.diagnose(fit).findings[0].remedy.endswith(f"+ I(x^2)', data, {options}")


def test_an_aliased_term_is_a_finding():
    data = planted("none")
    with pytest.warns(pr.PureregWarning, match="aliased"):
        fit = pr.lm("y ~ x + z + I(x - z)", data)
    (finding,) = pr.diagnose(fit).findings
    assert run(finding.remedy, data, fit).names == ["(Intercept)", "x", "z"]


def test_variance_weights_recover_the_true_ones():
    data = planted("fan", n=2000)
    fit = pr.lm("y ~ x + z", data)
    weights = pr.variance_weights(fit, by="x")
    assert weights[7] == 0
    assert np.log((weights * data["x"] ** 2)[fit.rows]).std() < 0.15
    with pytest.raises(pr.PureregError, match="by must be one of 'x', 'z'"):
        pr.variance_weights(fit, by="w")


def test_gls_does_not_blame_a_row_of_leverage_one_for_its_neighbour():
    rng = np.random.default_rng(1)
    x, _, e = rng.uniform(1, 10, 40), rng.normal(size=40), rng.normal(size=40)
    data = {"y": 20 + 3 * x + 0.3 * x**2 * e, "x": x, "own": np.arange(40) == 2}
    fit = pr.gls("y ~ x + own", data, correlation=pr.AR1())
    assert np.flatnonzero(pr.outlier_weights(fit) == 0).tolist() == [3, 29]
    for finding in pr.diagnose(fit).findings:
        assert eval(finding.remedy, {"pr": pr, "data": data, "fit": fit}).rank == 3


def test_the_remedy_runs_for_a_model_with_no_coefficients():
    y = np.random.default_rng(0).uniform(-1, 1, 300) ** 3
    fit = pr.lm("y ~ 0", {"y": np.abs(y) - 0.25})
    (finding,) = (f for f in pr.diagnose(fit).findings if f.kind == "normality")
    assert len(eval(finding.remedy, {"pr": pr, "fit": fit}).sample) == 300


def evidence(fit, kind):
    return next(check.evidence for check in pr.diagnose(fit).checks if check.kind == kind)


def test_gala_wants_logs_of_both_variables(gala):
    fit = pr.lm("Species ~ Area", gala)
    (remedy,) = {finding.remedy for finding in pr.diagnose(fit).findings}
    assert remedy == "pr.lm('log(Species) ~ log(Area)', data)"
    assert kinds(run(remedy, gala, fit)) == []
    assert "rests on the outliers" in evidence(fit, "nonlinearity")


@pytest.mark.parametrize("fitter", FITTERS)
@pytest.mark.parametrize("response", ["y", "log(y)"])
def test_only_the_skewed_predictor_that_needs_it_is_logged(fitter, response):
    rng = np.random.default_rng(3)
    x, z = rng.lognormal(0, 1.2, (2, 150))
    y = 2 * np.log(x) + 0.3 * z + 0.5 * rng.normal(size=150)
    data = {"x": x, "z": z, "t": np.arange(150), "y": y if response == "y" else np.exp(y)}
    fit = FITTERS[fitter]("y ~ x + z", data)
    assert any(f"'{response} ~ log(x) + z'" in f.remedy for f in pr.diagnose(fit).findings)


def test_logs_are_not_offered_for_a_typo():
    rng = np.random.default_rng(0)
    x = rng.lognormal(0, 1, 100)
    fit = pr.lm("y ~ x", {"x": x, "y": 20 + x + rng.normal(size=100) + 15 * (np.arange(100) == 4)})
    assert all("rlm" in finding.remedy for finding in pr.diagnose(fit).findings)


def test_a_power_that_no_check_asks_for_is_a_note():
    rng = np.random.default_rng(1)
    x = rng.uniform(0, 2, 25)
    fit = pr.lm("y ~ x", {"x": x, "y": np.exp(x + 0.3 * rng.normal(size=25))})
    assert kinds(fit) == [] and "Box-Cox clearly prefers log(y)" in evidence(fit, "normality")


def test_a_bend_is_not_taken_for_skewed_errors():
    data = planted("none")
    data["y"] += 3 * data["z"] ** 2
    fit = pr.lm("y ~ x + z", data)
    assert "normality" not in kinds(fit) and "once the bend" in evidence(fit, "normality")


@pytest.mark.parametrize(("n", "p", "reason"), [(9, 3, "too few rows"), (200, 31, "too many")])
def test_it_says_why_there_was_no_search_for_masked_outliers(n, p, reason):
    rng = np.random.default_rng(0)
    data = {"y": rng.normal(size=n), "X": rng.normal(size=(n, p))}
    assert reason in evidence(pr.lm("y ~ X", data), "outlier")
    assert "masked" not in evidence(pr.lm("y ~ 0", data), "outlier")


@pytest.mark.parametrize("fitter", ["MM", "lts"])
@pytest.mark.parametrize("columns", ["xz", "xy"])
@pytest.mark.parametrize("fault", ["none", "bend", "twins"])
def test_fill_values_in_one_row_do_not_blind_a_resistant_fit(fitter, columns, fault):
    data = planted(fault)
    expected = kinds(FITTERS[fitter]("y ~ x + z", data))
    for name in columns:
        data[name][5] = 1e20
    fit = FITTERS[fitter]("y ~ x + z", data)
    assert kinds(fit) == expected and "not run" not in status(fit).values()
    assert "row 6" in evidence(fit, "outlier")

import ast
import pickle
import re
import warnings

import numpy as np
import pytest

import purereg as pr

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
        "groups": e * np.where(g == "b", 4, 1),
        "fitted": (x + 3 * z + 8) ** 2 * e / 200,
        "bend": e + 0.15 * x * x,
        "wave": e + 0.6 * z**3,
        "logarithm": e + 6 * np.log(x - 0.99) - x,
        "interaction": e + 0.6 * x * z,
        "memory": np.convolve(e, 0.7 ** np.arange(30))[:n],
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


LEAST_SQUARES = ("lm", "weighted", "gls")
REMEDIES = [
    ("fan", "variance", "VarPower('x')", LEAST_SQUARES),
    ("fan", "variance", "variance_weights(fit, by='x')", ROBUST),
    ("groups", "variance", "VarIdent('g')", LEAST_SQUARES),
    ("groups", "variance", "variance_weights(fit, by='g')", ROBUST),
    ("fitted", "variance", "variance=pr.Var", ["lm"]),
    ("product", "nonlinearity", "log(y) ~", FITTERS),
    ("bend", "nonlinearity", "+ I(x^2)", ["lm", "gls", "lts"]),
    ("wave", "nonlinearity", "+ I(z^3)", ["lm", "gls"]),
    ("logarithm", "nonlinearity", "log(x)", ["lm"]),
    ("interaction", "nonlinearity", "+ x:z", ["lm", "MM"]),
    ("memory", "autocorrelation", "pr.AR1(time='t')", ["lm", "weighted", *ROBUST]),
    ("tails", "normality", "pr.rlm", ["lm", "weighted"]),
    ("typo", "outlier", "pr.rlm", ["lm", "weighted"]),
    ("typo", "outlier", "outlier_weights", ["gls"]),
    ("cluster", "outlier", "'MM'", ["lm", "weighted", "M"]),
    ("cluster", "influence", "'MM'", ["lm", "M"]),
    ("twins", "collinearity", "~ ", ["lm", "gls", "MM"]),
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
    assert sum(bool(kinds(pr.lm("y ~ x + z", planted("none", 31, s)))) for s in range(50)) <= 4


@pytest.mark.parametrize("fitter", ROBUST)
@pytest.mark.parametrize("fault", ["tails", "typo"])
def test_what_a_robust_fit_discounts_is_a_note(fitter, fault):
    fit = FITTERS[fitter]("y ~ x + z", planted(fault))
    assert kinds(fit) == [] and status(fit)["outlier"] == "note"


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
    assert first.kind == "outlier" and "hide each other" in first.evidence
    named = {int(label) for label in re.findall(r"\d+", first.evidence.split(" by ")[0])}
    assert named == rows
    assert set(np.flatnonzero(pr.outlier_weights(fit) == 0) + 1) == rows
    assert not {"outlier", "influence"} & set(kinds(run(first.remedy, dataset(name), fit)))


def test_high_leverage_alone_is_a_note(toy):
    toy["x"][-1], toy["y"][-1] = 40, 41
    fit = pr.lm("y ~ x", toy)
    assert status(fit)["influence"] == "note" and "influence" not in kinds(fit)


def test_negligible_effects_are_notes_however_small_p_is():
    rng = np.random.default_rng(0)
    x, e = rng.uniform(-1, 1, 200_000), rng.standard_t(30, 200_001)
    fit = pr.lm("y ~ x", {"x": x, "y": x + 0.1 * x * x + (e[1:] + 0.03 * e[:-1]) * (1 + x / 20)})
    notes = {kind for kind, word in status(fit).items() if word == "note"}
    assert kinds(fit) == [] and notes >= {
        "variance",
        "autocorrelation",
        "nonlinearity",
    }


@pytest.mark.parametrize(
    "name", ["it's", 'a "b"', "back`tick\\", "new\nline", "深さ (m)", "x" * 200]
)
@pytest.mark.parametrize("fault", ["fan", "product"])
def test_the_printed_remedy_runs_for_any_column_name(name, fault):
    columns = planted(fault)
    data = {name: columns["x"], "z": columns["z"], "y": columns["y"]}
    fit = pr.lm("y ~ .", data)
    diagnosis = pr.diagnose(fit)
    pasted = re.search(r"\n   (pr\..*(\n {6}\w+=.*)*)", str(diagnosis))[1]
    assert ast.dump(ast.parse(pasted)) == ast.dump(ast.parse(diagnosis.findings[0].remedy))
    assert diagnosis.findings[0].kind not in kinds(run(pasted, data, fit))


@pytest.mark.parametrize("fault", ["fan", "bend"])
def test_remedies_for_a_matrix_column(fault):
    columns = planted(fault)
    data = {"X": np.column_stack([columns["x"], columns["z"]]), "y": columns["y"]}
    fit = pr.lm("y ~ X", data)
    first = pr.diagnose(fit).findings[0]
    assert first.kind not in kinds(run(first.remedy, data, fit))


@pytest.mark.parametrize("fault", ["fan", "bend", "cluster", "memory"])
@pytest.mark.parametrize(("unit", "shift"), [(1e150, 0), (1e-150, 0), (1, 1e9)])
@pytest.mark.filterwarnings("ignore:the variance function would overflow")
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
    assert len({check.kind for check in diagnosis.checks}) == 8
    assert not re.search(r"\bnan\b", str(diagnosis), re.IGNORECASE)
    assert all(len(line) <= 80 or "pr." in line for line in str(diagnosis).splitlines())
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pr.PureregWarning)
        for finding in diagnosis.findings:
            run(finding.remedy, data, fit)


@pytest.mark.parametrize("formula", FORMULAS)
def test_it_never_fails_or_warns_on_a_valid_fit(formula):
    fitters = ["lm", "gls"] if formula == "y ~ 0" else list(FITTERS)
    for i, n in enumerate([1, 3, 7, 40, 40], FORMULAS.index(formula)):
        check_awkward_fit(formula, fitters[i % len(fitters)], n, seed=i)


def test_the_screen(gala):
    diagnosis = pr.diagnose(pr.lm("Species ~ Area", gala))
    text = str(pickle.loads(pickle.dumps(diagnosis)))
    assert text.isascii() and len(text.splitlines()) <= 36
    assert all(word in text for word in ("Isabela", "`data`", "`fit`", "1% level"))


def test_gls_is_seen_to_mend_globwarm(globwarm):
    fit = pr.lm("nhtemp ~ wusa", globwarm)
    mended = run(pr.diagnose(fit).findings[0].remedy, globwarm, fit)
    assert kinds(fit)[0] == "autocorrelation" and kinds(mended) == []
    assert "a correlation of 0.23 is left" in evidence(mended, "autocorrelation")


def test_a_remedy_keeps_the_options_of_the_fit():
    data = planted("bend")
    fits = {
        "psi='hampel', tuning=[2.0, 3.0, 9.0], weights='1/x')": pr.rlm(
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


@pytest.mark.parametrize("fitter", ["lm", "MM"])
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


@pytest.mark.parametrize("fitter", ["MM", "lts"])
@pytest.mark.parametrize("columns", ["xz", "xy"])
@pytest.mark.parametrize("fault", ["none", "bend"])
def test_fill_values_in_one_row_do_not_blind_a_resistant_fit(fitter, columns, fault):
    data = planted(fault)
    expected = kinds(FITTERS[fitter]("y ~ x + z", data))
    for name in columns:
        data[name][5] = 1e20
    fit = FITTERS[fitter]("y ~ x + z", data)
    assert kinds(fit) == expected and "not run" not in status(fit).values()
    assert "row 6" in evidence(fit, "outlier")


@pytest.mark.parametrize(("noisy", "remedy"), [(10, "VarIdent('g')"), (0, "pr.rlm")])
def test_a_small_noisy_group_gets_its_own_variance_but_one_gross_error_does_not(noisy, remedy):
    remedies = []
    for seed in range(10):
        x, e = np.random.default_rng(seed).normal(size=(2, 150))
        e[:noisy] *= 5
        e[20] += 9 * (not noisy)
        fit = pr.lm("y ~ g + x", {"g": ["b"] * 10 + ["a"] * 140, "x": x, "y": x + e})
        remedies.append(pr.diagnose(fit).findings[0].remedy)
    assert sum(remedy in each for each in remedies) >= 9

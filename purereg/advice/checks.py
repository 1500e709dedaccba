"""Is the mean straight, are the errors alike and normal, and are the predictors distinct?

Each check is a public test of the user's own fit. One that tries several predictors divides its
level among them (Bonferroni). With many rows every test rejects, since no model is quite true, so
a check also measures the fault, and one too small to disturb an interval is only a note.

>>> import purereg as pr
>>> check_normality(Columns(pr.lm("Species ~ Elevation", pr.load("gala")))).evidence
'shapiro_test: W = 0.794, p = 5.1e-05; skewness 0.9, excess kurtosis 4.5'
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from purereg.advice.columns import Columns, Predictor
from purereg.arrays import Floats
from purereg.data import Factor, roles
from purereg.diagnostics.added import added_column
from purereg.diagnostics.normality import MAX_SHAPIRO, shapiro_test
from purereg.diagnostics.samples import standardize
from purereg.diagnostics.structure import inflation, reset_test
from purereg.diagnostics.variance import ncv_test
from purereg.errors import PureregError
from purereg.fits.combinations import two_sided_p
from purereg.printing import listing, p_value

LEVEL = 0.01  # of each check, so that about one sound model in twenty fails any of the eight

# Faults below these sizes are notes. They are conventions, and not tuned.
SMALL_SHARE = 0.01  # of the residual variance
SMALL_SD_RATIO, SMALL_SKEWNESS, SMALL_KURTOSIS, SMALL_VIF = 1.3, 0.5, 0.75, 10


@dataclass(frozen=True)
class Check:
    """One line of a diagnosis. `status` is "ok", "note", "finding" or "not run"."""

    kind: str
    status: str
    evidence: str
    suspects: tuple[str, ...] = ()  # the columns that a remedy might act on, the likeliest first

    def noted(self, remark: str) -> "Check":
        return replace(self, status="note", evidence=f"{self.evidence}; {remark}")


class Result(NamedTuple):
    """One of a check's tests."""

    p: float
    statistic: float
    text: str
    size: str = ""  # that of the fault, in words
    matters: bool = True
    column: str = ""


def judged(kind: str, results: list[Result], tests: int = 0) -> Check:
    """A check from the smallest p-value of its tests."""
    results = sorted(results, key=lambda result: (result.p, -abs(result.statistic)))
    worst, tests = results[0], tests or len(results)
    among = f", the smallest of {tests:,} tests" if tests > 1 else ""
    evidence = f"{worst.text}, p = {p_value(worst.p, 2)}{among}".replace("p = <", "p < ")
    if not worst.p * tests < LEVEL:
        return Check(kind, "ok", evidence)
    suspects = tuple(dict.fromkeys(r.column for r in results if r.column and r.p < 0.05))
    check = Check(kind, "finding", f"{evidence}; {worst.size}", suspects)
    return check if worst.matters else check.noted("too little to matter")


def explaining(p: float, F: float, df: tuple[int, int], text: str, column: str = "") -> Result:
    """The F test of added terms. Their share of the variance is that beyond what chance gives."""
    share = 1 - sum(df) / (df[1] + F * df[0])
    size = f"it explains {share:.0%} of the residual variance"
    return Result(p, F, text, size, share >= SMALL_SHARE, column)


def check_nonlinearity(columns: Columns) -> Check:
    """RESET, and the t test of each predictor's next power, which RESET misses among many."""
    fit, results = columns.fit, []
    df, Q = fit.nobs - fit.rank - 1, fit.orthonormal_rows()
    for x in columns.numbers:
        z = standardize(x.values) if fit.frame.design.intercept else x.values / abs(x.values).max()
        power, term = next(iter(power_terms(x).items()))
        t = added_column(fit, Q, z * z if power == 2 else z * z * z)
        if t is not None:
            p, text = float(two_sided_p(np.array(t), df)), f"adding {term}: t = {t:.3g}"
            results.append(explaining(p, t * t, (1, df), text, x.column))
    with suppress(PureregError):  # it has nothing to add to a model of group means
        reset: Any = reset_test(fit)
        text = f"reset_test: F = {reset.statistic:.3g}"
        results.append(explaining(reset.p_value, reset.statistic, reset.df, text))
    if not results:
        return Check("nonlinearity", "not run", "the model has no slope that could bend")
    return judged("nonlinearity", results)


def power_terms(x: Predictor) -> dict[int, str]:
    """The square, unless the model has a curve in x, and the cube; scaled if x is far from 0."""
    has_curve = len(x.variables) > 1 or x.variables[0].startswith("poly(")
    is_plain = 1e-30 < abs(x.values).max() < min(10 * np.ptp(x.values), 1e30)
    base = x.name if is_plain else f"scale({x.name})"
    return {power: f"I({base}^{power})" for power in ([3] if has_curve else [2, 3])}


def check_variance(columns: Columns) -> Check:
    """The score test against each predictor, each small factor left out, and the fitted values."""
    fit, results = columns.fit, []
    covariates = [(x.column, x.label, x.values) for x in columns.predictors]
    for name, groups in columns.groups.items():
        if len(groups.levels) <= roles.FEW_LEVELS and groups.codes.min() >= 0:
            covariates.append((name, f"factor({name})", groups))
    if fit.rank > 2 or not columns.predictors:  # else they are the one predictor over again
        covariates.append(("", "the fitted values", fit.fitted))
    for column, label, values in covariates:
        with suppress(PureregError):  # it is constant
            test = ncv_test(fit, against=values)
            p, text = test.p_value, f"ncv_test against {label}: chi-square = {test.statistic:.3g}"
            ratio = sd_ratio(values, fit.normalized_residuals) if p < LEVEL else 1.0
            size = f"some rows have over {int(10 * min(ratio, 100)) / 10} times the SD of others"
            results.append(Result(p, test.statistic, text, size, ratio >= SMALL_SD_RATIO, column))
    if not results:
        return Check("variance", "not run", "there is nothing for the variance to follow")
    return judged("variance", results)


def sd_ratio(x: Floats | Factor, e: Floats) -> float:
    """The largest root mean square of e over the least, among the groups or quarters of x."""
    codes = x.codes if isinstance(x, Factor) else np.digitize(x, np.quantile(x, [0.25, 0.5, 0.75]))
    variances = np.bincount(codes, e * e) / np.bincount(codes)
    return float(np.sqrt(np.nanmax(variances) / np.nanmin(variances)))


def check_normality(columns: Columns) -> Check:
    """Shapiro and Wilk's test, on as many rows as it has p-values for."""
    z = standardize(columns.fit.normalized_residuals)
    step = (len(z) - 1) // MAX_SHAPIRO + 1
    test, rows = shapiro_test(z[::step]), f" on one row in {step}" if step > 1 else ""
    skewness, kurtosis = float(np.mean(z * z * z)), float(np.mean((z * z) ** 2)) - 3
    size = f"skewness {skewness:.1f}, excess kurtosis {kurtosis:.1f}"
    matters = abs(skewness) >= SMALL_SKEWNESS or kurtosis >= SMALL_KURTOSIS
    text = f"shapiro_test{rows}: W = {test.statistic:.3f}"
    return judged("normality", [Result(test.p_value, test.statistic, text, size, matters)])


def check_collinearity(columns: Columns) -> Check:
    """The largest VIF among the main effects: x is bound to resemble x² and x:z, harmlessly."""
    fit, design, kind = columns.fit, columns.fit.frame.design, "collinearity"
    estimated = set(design.assign[fit.solution.kept].tolist())
    lost = tuple(term for k, term in enumerate(design.terms, 1) if k not in estimated)
    if lost:
        return Check(kind, "finding", f"aliased, so not estimated: {listing(lost)}", lost)
    mains = [x for x in columns.predictors if x.variables[0] in design.terms]
    if len(mains) < 2:
        return Check(kind, "ok", "there are no two predictors to confuse")
    blocks = [np.ones((1, fit.nobs))]
    for x in mains:
        own = design.assign == design.terms.index(x.variables[0]) + 1
        is_factor = isinstance(x.values, Factor) and x.label == x.name
        blocks.append(fit.frame.X.T[own] if is_factor else np.array([x.values], float))
    assign = np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])
    solution = fit.regress(np.vstack(blocks).T, fit.frame.y)
    factors, df = inflation(solution, assign, len(mains))
    factors = np.where(df > 0, factors ** (1 / df), 1.0)
    order = np.argsort(factors.round(6), kind="stable")[::-1]  # of two twins, the later goes
    large = [k for k in order if factors[k] > SMALL_VIF]
    shown = listing([f"{mains[k].label} {factors[k]:.3g}" for k in large or order[:1]], most=3)
    evidence = f"largest vif of a main effect{', per column' if df.max() > 1 else ''}: {shown}"
    suspects = tuple(mains[k].variables[0] for k in large if mains[k].label == mains[k].name)
    return Check(kind, "finding" if large else "ok", evidence, suspects)

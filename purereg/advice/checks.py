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

import numpy as np

from purereg.advice.columns import FEW_LEVELS, Columns, Predictor
from purereg.data import Factor
from purereg.diagnostics import ncv_test, reset_test
from purereg.diagnostics.normality import MAX_SHAPIRO, shapiro_test
from purereg.diagnostics.samples import standardize
from purereg.diagnostics.structure import inflation
from purereg.errors import PureregError
from purereg.fits.combinations import two_sided_p
from purereg.printing import listing, p_value

LEVEL = 0.01  # of each check, so that about one sound model in twenty fails any of the eight

# Faults below these sizes are notes. They are conventions, and not tuned.
SMALL_SHARE = 0.01  # of the residual variance
SMALL_SD_RATIO, SMALL_SKEWNESS, SMALL_KURTOSIS, SMALL_VIF = 1.3, 0.5, 0.75, 10

Test = tuple[float, float, str, str]  # p, minus the fault's size, the statistic in words, a column


@dataclass(frozen=True)
class Check:
    """One line of a diagnosis. `status` is "ok", "note", "finding" or "not run"."""

    kind: str
    status: str
    evidence: str
    suspects: tuple[str, ...] = ()  # the columns that a remedy might act on, the likeliest first

    @property
    def found(self) -> bool:
        return self.status == "finding"

    def sized(self, size: str, matters: bool) -> "Check":
        """If the test failed, add the size of the fault."""
        sized = replace(self, evidence=f"{self.evidence}; {size}") if self.found else self
        return sized.noted("that is too little to matter") if self.found and not matters else sized

    def noted(self, remark: str) -> "Check":
        return replace(self, status="note", evidence=f"{self.evidence}; {remark}")


def judged(kind: str, tests: list[Test], tries: int = 0) -> tuple[Check, float]:
    """A check from the least p-value of some tests, and the size of that fault."""
    tests, tries = sorted(tests), tries or len(tests)
    p, size, statistic, _ = tests[0]
    evidence = f"{statistic}, p = {p_value(p, 2)}".replace("p = <", "p < ")
    evidence += f" (least of {tries})" * (tries > 1)
    suspects = tuple(dict.fromkeys(column for p, *_, column in tests if column and p < 0.05))
    return Check(kind, "finding" if p * tries < LEVEL else "ok", evidence, suspects), -size


def check_nonlinearity(columns: Columns) -> Check:
    """RESET, and the t test of each predictor's next power, which RESET misses among many."""
    fit, tests = columns.fit, []
    df, Q, e = fit.nobs - fit.rank - 1, fit.orthonormal_rows(), fit.normalized_residuals
    for p in columns.numbers:
        x = standardize(p.values) if fit.frame.design.intercept else p.values / abs(p.values).max()
        column = fit.whiten(x * x * x if is_curved(p) else x * x)
        new = column - Q @ (column @ Q)  # what the model cannot fit already
        if new @ new > 1e-16 * (column @ column):
            r = float(new @ e / np.sqrt((new @ new) * (e @ e)))
            t = r * np.sqrt(df / max(1 - r * r, 1e-16))
            text = f"adding {power_term(p, 2 + is_curved(p))}: t = {t:.3g}"
            tests.append((float(two_sided_p(t, df)), -r * r, text, p.column))
    with suppress(PureregError):  # it has nothing to add to a model of group means
        F = (reset := reset_test(fit)).statistic
        tests.append((reset.p_value, df / (df + 2 * F) - 1, f"reset_test: F = {F:.3g}", ""))
    if not tests:
        return Check("nonlinearity", "not run", "the model has no slope that could bend")
    check, share = judged("nonlinearity", tests)
    return check.sized(f"it explains {share:.0%} of the residual variance", share >= SMALL_SHARE)


def is_curved(p: Predictor) -> bool:
    """Whether the model already lets the mean bend in this predictor."""
    return len(p.variables) > 1 or p.variables[0].startswith("poly(")


def power_term(p: Predictor, power: int) -> str:
    """A power, as a formula spells it. Where an offset or the units would spoil it, of scale(x)."""
    is_plain = 1e-30 < np.abs(p.values).max() < min(10 * np.ptp(p.values), 1e30)
    return f"I({p.name}^{power})" if is_plain else f"I(scale({p.name})^{power})"


def check_variance(columns: Columns) -> Check:
    """The score test against each predictor, each factor left out, and the fitted values."""
    fit, tests = columns.fit, []
    covariates = columns.predictors + [
        Predictor(name, name, name, groups)
        for name, groups in columns.groups.items()
        if len(groups.levels) <= FEW_LEVELS and groups.codes.min() >= 0
    ]
    if fit.rank > 2 or not columns.predictors:  # else they are the one predictor over again
        covariates.append(Predictor("", "the fitted values", "", fit.fitted))
    for p in covariates:
        with suppress(PureregError):  # it is constant
            test = ncv_test(fit, against=p.values)
            text = f"ncv_test against {p.label}: chi-square = {test.statistic:.3g}"
            ratio = sd_ratio(p, fit.normalized_residuals) if test.p_value < LEVEL else 1.0
            tests.append((test.p_value, -ratio, text, p.column))
    if not tests:
        return Check("variance", "not run", "there is nothing for the variance to follow")
    check, ratio = judged("variance", tests)
    if check.found and columns.is_rating:
        return check.noted("a response with so few values must vary less near its ends")
    size = f"some rows have {min(ratio, 1000):.3g} times the residual SD of others"
    return check.sized(size, ratio >= SMALL_SD_RATIO)


def sd_ratio(p: Predictor, e: np.ndarray) -> float:
    """The largest root mean square of e over the least, among the groups or quarters of p."""
    x = p.values
    codes = x.codes if isinstance(x, Factor) else np.digitize(x, np.quantile(x, [0.25, 0.5, 0.75]))
    variances = np.bincount(codes, e * e) / np.bincount(codes)
    return float(np.sqrt(np.nanmax(variances) / np.nanmin(variances)))


def check_normality(columns: Columns) -> Check:
    """Shapiro and Wilk's test, on as many rows as it has p-values for."""
    z = standardize(columns.fit.normalized_residuals)
    test = shapiro_test(z[:: (step := -(-len(z) // MAX_SHAPIRO))])
    text = f"shapiro_test{f' on one row in {step}' * (step > 1)}: W = {test.statistic:.3f}"
    check, _ = judged("normality", [(test.p_value, 0, text, "")])
    if check.found and columns.is_rating:
        return check.noted("a response with so few values cannot be normal, and need not be")
    skewness, kurtosis = float(np.mean(z * z * z)), float(np.mean((z * z) ** 2)) - 3
    size = f"skewness {skewness:.1f}, excess kurtosis {kurtosis:.1f}"
    return check.sized(size, abs(skewness) >= SMALL_SKEWNESS or kurtosis >= SMALL_KURTOSIS)


def check_collinearity(columns: Columns) -> Check:
    """The largest VIF among the main effects: x is bound to resemble x² and x:z, harmlessly."""
    fit, design, kind = columns.fit, columns.fit.frame.design, "collinearity"
    estimated = set(design.assign[fit.solution.kept].tolist())
    if lost := tuple(term for k, term in enumerate(design.terms, 1) if k not in estimated):
        return Check(kind, "finding", f"aliased, so not estimated: {listing(lost)}", lost)
    mains = [p for p in columns.predictors if p.variables[0] in design.terms]
    if len(mains) < 2:
        return Check(kind, "ok", "there are no two predictors to confuse")
    blocks = [np.ones((1, fit.nobs))]
    for p in mains:
        own = design.assign == design.terms.index(p.variables[0]) + 1
        is_factor = isinstance(p.values, Factor) and p.label == p.name
        blocks.append(fit.frame.X.T[own] if is_factor else np.array([p.values], float))
    assign = np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])
    solution = fit.regress(np.vstack(blocks).T, fit.frame.y, intercept=True)
    factors, df = inflation(solution, assign, len(mains))
    factors = np.where(df > 0, factors ** (1 / df), 1.0)
    order = np.argsort(factors.round(6), kind="stable")[::-1]  # of two twins, the later goes
    large = [k for k in order if factors[k] > SMALL_VIF]
    shown = listing([f"{mains[k].label} {factors[k]:.3g}" for k in large or order[:1]], most=3)
    evidence = f"largest vif among the main effects{', per column' * int(df.max() > 1)}: {shown}"
    suspects = tuple(mains[k].variables[0] for k in large if mains[k].label == mains[k].name)
    return Check(kind, "finding" if large else "ok", evidence, suspects)

"""What is wrong with this fit, and what should be tried first?

One fault trips several checks. An outlier looks like heavy tails and unequal variance; a bend in
sorted data looks like autocorrelation. So the checks run in an order that lets each discount
what the earlier ones found:

1. Find the outliers, including those that hide each other, and set them aside.
2. Look for a bend in the rest. If there is one, ask the next questions with it fitted as well.
3. Look at the correlation and the spread.
4. Only then judge the shape of the errors, which every other fault distorts.

Each check is made at the 1% level, so that few sound models get any finding.

>>> import purereg as pr
>>> diagnose(pr.lm("nhtemp ~ wusa", pr.load("globwarm"))).findings[0].remedy
"pr.gls('nhtemp ~ wusa', data, correlation=pr.AR1())"
"""

import textwrap
from collections.abc import Callable
from functools import partial

import numpy as np

from purereg.advice.bends import check_bend
from purereg.advice.collinearity import check_collinearity
from purereg.advice.evidence import LEAST_DF, Check, Errors, Predictor, predictors
from purereg.advice.remedies import Advisor
from purereg.advice.report import Diagnosis, Finding
from purereg.advice.shape import check_autocorrelation, check_normality
from purereg.advice.spread import check_variance
from purereg.advice.transformations import curing_scales, raised
from purereg.advice.unusual import Unusual
from purereg.arrays import Floats
from purereg.diagnostics.screening import whitened_rows
from purereg.errors import quiet
from purereg.fits.fit import Fit, check_fit
from purereg.printing import counted

PATTERNS = ("nonlinearity", "autocorrelation", "variance")
FEW_ROWS = 200  # with more, the checks see any change of scale that would matter
TRIES = "Each p allows for the number of rows or predictors tried."


@quiet
def diagnose(fit: Fit) -> Diagnosis:
    """Check any fit for seven kinds of trouble, and suggest a remedy for each that is found.

    Print the result, or read its `findings`: each has a `kind`, its `evidence`, and a `remedy`
    that runs when pasted. They are evidence, not a verdict, and no row is deleted. An effect
    that is real but too small to matter is a note and not a finding; so is high leverage, and so
    are the outliers and heavy tails that a robust fit already allows for.
    """
    check_fit(fit, "diagnose")
    Z, y = whitened_rows(fit)
    unusual = Unusual.of(fit, Z, y)
    clean = whole = Errors.of(fit, Z, y, ~unusual.aside)
    if unusual.aside.any():
        whole = Errors.of(fit, Z, y, np.ones(len(y), dtype=bool))
    seen = whole if unusual.deletion else clean  # a robust fit does not see its outliers
    terms = predictors(fit, clean.among)

    patterns, curve = pattern_checks(seen, clean, terms)
    checks, shape = [*patterns, *row_checks(unusual, clean)], shape_check(seen, clean)
    advisor = Advisor(unusual, whole, clean, terms, {c.kind for c in (*checks, shape) if c.found})
    if shape.found and curve is not None:
        shape = allowing_for_bend(shape, seen.with_column(curve), check_normality)
    if shape.found and not unusual.deletion and advisor.scales is None:
        shape = shape.amended("a robust fit allows for that", "note")
    if not advisor.found:
        shape = noting_power(shape, seen, terms)
    checks += [shape, check_collinearity(seen, terms)]
    if unusual.masked.any():  # a fit that a group has captured is wrong before it is imprecise
        checks.sort(key=lambda check: check.kind not in ("nonlinearity", "variance", "outlier"))
    checks.sort(key=lambda check: (not check.found, check.secondary))

    remedies = [(check, *advisor.remedy(check)) for check in checks if check.found]
    findings = [Finding(c.kind, c.evidence, remedy, advice) for c, advice, remedy in remedies]
    formula = textwrap.shorten(fit.frame.design.formula, 150, placeholder=" ...")
    title = f"Diagnosis of {formula} ({fit.fitter}, {counted(len(y), 'row')})"
    remarks = [TRIES]
    if unusual.aside.any():
        left_out = "nonlinearity, autocorrelation and variance" if unusual.deletion else "other"
        if patterns[0].secondary:
            left_out = "autocorrelation and variance"
        remarks.append(f"The {left_out} checks leave out the outliers.")
    return Diagnosis(title, tuple(checks), findings, tuple(remarks))


def pattern_checks(
    whole: Errors, clean: Errors, terms: list[Predictor]
) -> tuple[list[Check], Floats | None]:
    """The checks of the mean, the correlation and the spread; and the column of any bend."""
    if reason := obstacle(clean):
        return [Check(kind, "not run", reason) for kind in PATTERNS], None
    bend, curve = check_bend(clean, terms)
    if not bend.found and whole is not clean and (rival := check_bend(whole, terms)[0]).found:
        bend = rival.following("it rests on the outliers, which may be right and the line wrong")
    checks = [bend]
    for run in (check_autocorrelation, partial(check_variance, predictors=terms)):
        check = run(clean)
        if check.found and curve is not None:
            check = allowing_for_bend(check, clean.with_column(curve), run)
        checks.append(check)
    return checks, curve


def allowing_for_bend(check: Check, straightened: Errors, run: Callable[[Errors], Check]) -> Check:
    """A finding becomes a note if the same check passes with the bend fitted."""
    if straightened.e.any() and not run(straightened).found:
        return check.amended("gone once the bend is fitted", "note")
    return check


def noting_power(shape: Check, errors: Errors, terms: list[Predictor]) -> Check:
    """With few rows, Box and Cox's likelihood can see a better scale when no check fails."""
    if len(errors.rows) > FEW_ROWS or obstacle(errors):
        return shape
    scales = curing_scales(errors, terms, set())
    if scales is None:
        return shape
    response = raised(errors.fit.frame.design.response, scales.power)
    return shape.amended(f"but Box-Cox clearly prefers {response}", "note")


def row_checks(unusual: Unusual, clean: Errors) -> list[Check]:
    if not unusual.t.any() and (reason := obstacle(clean, least_df=2)):
        return [Check(kind, "not run", reason) for kind in ("outlier", "influence")]
    return [unusual.check_outliers(clean), unusual.check_influence(clean)]


def shape_check(whole: Errors, clean: Errors) -> Check:
    if reason := obstacle(whole):
        return Check("normality", "not run", reason)
    check = check_normality(whole)
    if check.found and whole is not clean and (obstacle(clean) or not check_normality(clean).found):
        return check.following("due to the outliers")
    return check


def obstacle(errors: Errors, least_df: int = LEAST_DF) -> str | None:
    """Why these residuals cannot be examined, if they cannot."""
    if errors.df < least_df:
        return f"too few rows: {counted(errors.df, 'residual degree')} of freedom"
    if errors.fit.exact_fit or not errors.e.any():
        whole = len(errors.rows) == len(errors.fit.rows)
        return "the fit is exact" if whole else "the fit is exact but for the outliers"
    return None

"""What is wrong with this fit, and what should be tried first?

One fault trips several checks: an outlier looks like heavy tails and unequal variance, and a bend
in sorted rows looks like autocorrelation. So the checks only say what is wrong (case.py). To learn
what to do, propose remedies (candidates.py), fit them all and rank them (trials.py), and then
check the best one afresh, to see which of the findings it has cleared.

>>> import purereg as pr
>>> diagnose(pr.lm("nhtemp ~ wusa", pr.load("globwarm"))).findings[0].remedy
"pr.gls('nhtemp ~ wusa', data, correlation=pr.AR1(time='year'))"
"""

import textwrap
import warnings
from contextlib import suppress
from dataclasses import replace

import numpy as np

from purereg.advice.calls import Call, Weights
from purereg.advice.case import Case
from purereg.advice.checks import Check
from purereg.advice.columns import columns_in
from purereg.advice.report import Diagnosis, Finding, Outcome, compared
from purereg.advice.trials import Trials
from purereg.advice.weights import outlier_weights, variance_weights
from purereg.arrays import Ints
from purereg.errors import PureregError, PureregWarning, quiet
from purereg.fits.fit import Fit, check_fit
from purereg.formula.nodes import quote_name
from purereg.formula.values import take
from purereg.printing import counted

MOST_ROWS = 5000  # enough to tell remedies apart, and few enough for each trial to be quick

LAST_RESORTS = {  # what is still worth doing when no refit helps
    "autocorrelation": ("see which lags are correlated", "pr.pacf(fit)"),
    "variance": ("take intervals that allow for it", "pr.bootstrap(fit, kind='case')"),
    "normality": ("see how far the errors are from normal", "pr.qq_normal(fit)"),
    "collinearity": ("expect wide intervals", "pr.vif(fit)"),
}


@quiet
def diagnose(fit: Fit) -> Diagnosis:
    """Check any fit for eight kinds of fault, and find the best remedy by trying them.

    Print the result, or read its `findings`: each has a `kind`, its `evidence`, and a `remedy`
    that runs when pasted. They are evidence, not a verdict, and no row is deleted. A fault too
    small to matter is only a note; so is high leverage, and whatever a robust fit allows for.
    """
    check_fit(fit, "diagnose")
    findings, remarks = [], []
    with warnings.catch_warnings():  # those of trial fits would only puzzle
        warnings.simplefilter("ignore", PureregWarning)
        case = Case.of(fit)
        try:
            if not fit.is_least_squares:
                remarks.append("The tests are of least squares, without any outliers of this fit.")
                findings = second_opinion(case)
            if case.found and not findings:
                findings = mended_by_best(set_up(case))
            if findings and fit.nobs > MOST_ROWS:
                remarks.append(f"The refits are on a sample of up to about {MOST_ROWS:,} rows.")
        except PureregError as error:
            reason = fit.frame.why_no_table or str(error).partition("\n")[0]
            remarks.append(f"No remedy could be tried: {reason}.")
    done = [finding.kind for finding in findings]
    findings += [unmended(c, findings[:1]) for c in case.found.values() if c.kind not in done]
    formula = textwrap.shorten(fit.formula, 150, placeholder=" ...")
    title = f"Diagnosis of {formula} ({fit.fitter}, {counted(fit.nobs, 'row')})"
    checks = {f.kind: Check(f.kind, "finding", f.evidence) for f in findings}
    rest = [check for check in case.checks if check.kind not in checks]
    return Diagnosis(title, (*checks.values(), *rest), findings, tuple(remarks))


def mended_by_best(trials: Trials) -> list[Finding]:
    """Run the best remedy as it will be printed. It serves its own finding, and any it clears."""
    fit, found = trials.case.fit, trials.case.found
    for candidate, _, gain in trials.ranked():
        with suppress(PureregError):
            call = robustly(candidate.call, trials.case)
            refit = call.run(trials.data, fit)
            left = tuple(Case.of(refit).found)
            outcome = Outcome(call, gain, left, compared(fit, refit), candidate.meaning)
            aim = next(kind for kind in candidate.mends if kind in found)
            finding = Finding(aim, found[aim].evidence, str(call), candidate.advice, outcome)
            cleared = [check for kind, check in found.items() if kind not in (aim, *left)]
            return [finding, *(replace(finding, kind=c.kind, evidence=c.evidence) for c in cleared)]
    return []


def unmended(check: Check, best: list[Finding]) -> Finding:
    """A fault must wait for the best remedy, since one chosen for it alone could do harm."""
    if best:
        advice = "apply this remedy for another fault first, and diagnose again"
        return replace(best[0], kind=check.kind, evidence=check.evidence, advice=advice)
    advice, look = LAST_RESORTS.get(check.kind, ("look at the rows themselves", "fit.row_table()"))
    return Finding(check.kind, check.evidence, look, f"no refit that was tried helps; {advice}")


def second_opinion(case: Case) -> list[Finding]:
    """A robust fit can hide a wrong model by rejecting many rows. Is there one that keeps them?"""
    rejected, table = case.outliers.flagged, case.columns.table
    if rejected.mean() <= 0.1 or not table or case.outliers.codes:
        return []
    best = mended_by_best(set_up(Case.of(case.plain.run(table.data, case.fit))))[:1]
    evidence = f"this fit rejects {rejected.sum()} rows, which another model can keep"
    keeping = [f for f in best if f.outcome and f.outcome.call.fitter != "rlm"]
    return [replace(finding, kind="outlier", evidence=evidence) for finding in keeping]


def robustly(call: Call, case: Case) -> Call:
    """A remedy that was scored by least squares, made as robust as the user's own fit."""
    if case.fit.is_least_squares:
        return call
    own = Call.of(case.fit)
    if function := call.options.get("variance"):
        by = {"by": function.columns[0][1]} if function.columns else {}
        return own.having(weights=Weights(variance_weights, by))
    if call.fitter == "gls" and case.outliers.flagged.any():
        return call.having(weights=Weights(outlier_weights, {}))
    kept = replace(own, response=call.response, terms=call.terms)
    return kept.having(**call.options) if call.fitter == "lm" else call


def set_up(case: Case) -> Trials:
    """Trials on the user's table; or if that is long or gone, on a copy of what the fit read."""
    fit, frame, table = case.fit, case.fit.frame, case.columns.table
    if table and fit.nobs <= MOST_ROWS:
        return Trials(case, table.data)
    columns = case.columns.others | {name: given.values for name, given in frame.inputs.items()}
    for name in columns_in(frame.design.response):
        if table:
            columns[name] = take(table.column(name), fit.rows)
        elif fit.on_scale("response").name == quote_name(name):
            columns[name] = fit.on_scale("response").undo(frame.y)
    rows, call = sample(case), Call.of(fit)
    call.options.pop("h", None)  # it counts rows of the whole table
    if frame.weights is not None and not frame.weights_text:
        call = call.having(weights=frame.weights[rows])
    data = {name: take(values, rows) for name, values in columns.items()}
    return Trials(replace(Case.of(call.run(data, fit)), checks=case.checks), data)


def sample(case: Case) -> Ints:
    """About MOST_ROWS rows: whole groups if there are many, else ten stretches; and outliers."""
    n, suspects = case.fit.nobs, [name for c in case.found.values() for name in c.suspects]
    groupings = [case.fit.groups, *map(case.columns.groups.get, suspects)]
    groups = next((g for g in groupings if g and len(g.levels) * MOST_ROWS > 10 * n), None)
    if groups and n > MOST_ROWS:
        chosen = groups.codes % (n // MOST_ROWS + 1) == 0
    else:
        times = [case.columns.times[name] for name in suspects if name in case.columns.times]
        place = np.argsort(np.argsort(times[0]) if times else case.fit.time_order)
        chosen = place % max(n // 10, 1) < MOST_ROWS / 10
    flagged = np.flatnonzero(case.outliers.flagged)
    chosen[flagged[np.argsort(-case.outliers.t[flagged])[:3]]] = True
    return np.flatnonzero(chosen)

"""What might mend the faults that the checks have found?

Each candidate changes one thing about the fit: the fitter, the model of its errors, a term, or the
scale of its variables. They are only proposed here; trials.py fits them and picks.

>>> import purereg as pr
>>> print(next(candidates(Case.of(pr.lm("nhtemp ~ wusa", pr.load("globwarm"))))).call)
pr.gls('nhtemp ~ wusa', data, correlation=pr.AR1(time='year'))
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Any

import numpy as np

from purereg.advice.calls import Call, Weights
from purereg.advice.case import Case
from purereg.advice.checks import is_curved, power_term
from purereg.advice.columns import FEW_LEVELS, Predictor, columns_in
from purereg.advice.dependence import by_response
from purereg.advice.weights import outlier_weights, variance_weights
from purereg.arrays import Floats
from purereg.covariance import AR1, ARMA, CompSymm, VarExp, VarIdent, VarPower
from purereg.diagnostics.samples import standardize
from purereg.formula.nodes import quote_name
from purereg.formula.parser import parse

ROWS = ("outlier", "influence", "normality")

# How a formula spells each scale z of the response, and log |dz/dy|.
SCALES: dict[str, Callable[[Floats], Floats]] = {
    "{}": np.zeros_like,
    "sqrt({})": lambda y: -np.log(4 * y) / 2,
    "log1p({})": lambda y: -np.log1p(y),
    "log({})": lambda y: -np.log(y),
    "I({}^(1/3))": lambda y: -np.log(3) - 2 / 3 * np.log(y),
    "I(1/{})": lambda y: -2 * np.log(y),
}


@dataclass(frozen=True, eq=False)
class Candidate:
    """A remedy to try."""

    call: Call
    advice: str
    mends: tuple[str, ...]  # the kinds of fault that it could mend, its own first
    meaning: str = ""  # how it changes what the coefficients mean, if it does
    changes: int = 0  # how many curves and transformations it brings in
    errors: str = "normal"  # or "t", or normal but for a few "gross" ones
    jacobian: Floats | None = None  # each row's log |dz/dy|, if its response z is not the user's


def candidates(case: Case) -> Iterator[Candidate]:
    """All that could mend one of the findings."""
    families = {"variance": variances, "grouping": groupings, "autocorrelation": correlations}
    families |= {"nonlinearity": curves, "collinearity": omissions}
    for kind in (kind for kind in families if kind in case.found):
        yield from families[kind](case, case.found[kind].suspects[:3])
    if case.found.keys() & {*ROWS}:
        yield from robust_fits(case)
    if case.found.keys() & {*ROWS, "variance", "nonlinearity"}:
        yield from scales(case)


def variances(case: Case, suspects: tuple[str, ...]) -> Iterator[Candidate]:
    """A variance that follows one of the suspects, or the fitted values."""
    numbers = {p.column: p for p in case.columns.numbers}
    followed: dict[Any, Any] = {name: None for name in suspects if name not in numbers}
    followed |= {p.name: p.values for name, p in numbers.items() if name in suspects}
    followed |= {None: case.fit.fitted} if case.fit.rank > 2 or not followed else {}
    for p in (p for p in case.columns.numbers if p.label != p.name and p.column in suspects):
        call = case.plain.having(weights=Weights(variance_weights, {"by": p.label}))
        yield Candidate(
            call, f"weight the rows by {p.label}", ("variance",), changes=2
        )  # no formula can name it
    own = list(getattr(case.fit, "variances", ()))
    for name, x in followed.items():
        for kind in [VarIdent] if x is None else [VarPower, VarExp] if x.min() > 0 else [VarExp]:
            call = case.plain.having(variance=[*own, kind(name)] if own else kind(name))
            advice = f"let the variance follow {name or 'the fitted values'}"
            yield Candidate(call, advice, ("variance",))


def groupings(case: Case, suspects: tuple[str, ...]) -> Iterator[Candidate]:
    """A few groups as a term; more of them as errors that are correlated within each."""
    fit, call, mends = case.fit, case.plain, ("grouping", "autocorrelation")
    for name in (name for name in suspects if name in case.columns.groups):
        groups, term = case.columns.groups[name], quote_name(name)
        count, is_number = len(groups.levels), isinstance(case.columns.others[name], np.ndarray)
        terms = [term] * (is_number or count <= FEW_LEVELS)
        for added in terms + [f"factor({term})"] * (is_number and 2 < count <= FEW_LEVELS):
            meaning = f"The coefficients now compare rows that have the same {name}."
            yield Candidate(call.adding(added), f"allow for {name}", mends, meaning)
        if count > 3 and not fit.groups:
            advice = f"let the rows of each {name} share part of their error"
            yield Candidate(call.having(correlation=CompSymm(name)), advice, mends)
            in_rows = "autocorrelation" in case.found and not by_response(fit, fit.time_order)
            for time in case.columns.times_within(groups)[:2] or [None] * in_rows:
                advice = f"take each {name} as a series, in order of {time or 'rows'}"
                yield Candidate(call.having(correlation=AR1(time, name)), advice, mends)


def correlations(case: Case, suspects: tuple[str, ...]) -> Iterator[Candidate]:
    """AR(1) errors, and after those, the next orders of ARMA."""
    own, groups = case.plain.options.get("correlation"), case.fit.groups
    times = [case.fit.time_name] if case.fit.time_name else list(suspects)
    for time in times or (case.columns.times_within(groups)[:2] if groups else []) or [None]:
        group = getattr(own, "group", None)
        advice = f"model the correlation, if the order of {time or 'rows'} is that of time"
        orders = [(2, 0), (1, 1)] if isinstance(own, AR1 | ARMA) else []
        for structure in [AR1(time, group), *(ARMA(p, q, time, group) for p, q in orders)]:
            yield Candidate(case.plain.having(correlation=structure), advice, ("autocorrelation",))


def curves(case: Case, suspects: tuple[str, ...]) -> Iterator[Candidate]:
    """The next powers of the suspects, and the interactions of the first few predictors."""
    mends = ("nonlinearity",)
    for p in (p for name in suspects for p in case.columns.numbers if p.column == name):
        powers = [power_term(p, power) for power in (2, 3)[is_curved(p) :]]
        for count in range(1, len(powers) + 1):
            call, meaning = (
                case.plain.adding(" + ".join(powers[:count])),
                f"{p.name} has no one slope now.",
            )
            yield Candidate(call, "let the mean bend", mends, meaning, count)
    likeliest = sorted(case.columns.predictors, key=lambda p: p.column not in suspects)
    for a, b in combinations(dict.fromkeys(p.variables[0] for p in likeliest[:4]), 2):
        meaning = f"The effect of {a} now depends on {b}."
        yield Candidate(case.plain.adding(f"{a}:{b}"), "add an interaction", mends, meaning, 2)


def omissions(case: Case, suspects: tuple[str, ...]) -> Iterator[Candidate]:
    """The model without its aliased terms, or without a predictor that the others repeat."""
    terms, aliased = case.fit.frame.design.terms, case.found["collinearity"].suspects
    choices = [[t for t in terms if columns_in(name) <= columns_in(t)] for name in suspects]
    for gone in [list(aliased)] if case.fit.aliased else choices:
        call = with_terms(case, [term for term in terms if term not in gone])
        meaning = "" if case.fit.aliased else f"The others now carry the effect of {gone[0]}."
        yield Candidate(call, "leave out what the others repeat", ("collinearity",), meaning)


def robust_fits(case: Case) -> Iterator[Candidate]:
    """A fit that resists the outliers; or omits them, where rlm would lose a gls structure."""
    call, outliers = case.plain, case.outliers
    weights: Any = Weights(outlier_weights, {})
    if outliers.codes:
        kept = [f"{name} != {code:.15g}" for name, code in outliers.codes.items()]
        weights = weights if "weights" in call.options else " & ".join(kept)
        advice = "leave those rows out, or read the file again with that code as missing"
        yield Candidate(call.having(weights=weights), advice, ROWS, errors="gross")
    elif call.fitter == "gls" and outliers.flagged.any():
        advice = "check those rows, and compare this fit without them"
        yield Candidate(call.having(weights=weights), advice, ROWS, errors="gross")
    elif call.fitter == "lm" and not case.columns.is_rating:
        is_remote = outliers.masked or "influence" in case.found
        robust = call.by("rlm", method="MM") if is_remote else call.by("rlm")
        if outliers.flagged.any():
            yield Candidate(robust, "check those rows; this fit resists them", ROWS, errors="gross")
        if case.fit.is_least_squares:
            yield Candidate(robust, "let large errors count for less", ROWS[::-1], errors="t")


def scales(case: Case) -> Iterator[Candidate]:
    """A power of the response, logs of skewed predictors (one, or all), or both."""
    design, mends = case.fit.frame.design, ("nonlinearity", "variance", *ROWS)
    logs = {p.name: log for p in case.columns.numbers if (log := logarithm(p))}
    choices = [{}, *({name: logs[name]} for name in list(logs)[:6])] + [logs] * (len(logs) > 1)
    for (response, jacobian), logged in product(responses(case).items(), choices):
        terms = [":".join(logged.get(v, v) for v in term) for term in design.term_variables]
        call = replace(with_terms(case, terms) if logged else case.plain, response=response)
        if changed := [response] * (jacobian is not None) + list(logged.values()):
            meaning = f"The coefficients are now in terms of {', '.join(changed)}."
            changes = len(changed) + changed[0].startswith("I(")  # logs and roots are easier read
            yield Candidate(call, "change the scale", mends, meaning, changes, jacobian=jacobian)


def responses(case: Case) -> dict[str, Floats | None]:
    """The response as it is, and on each other scale, with the log of the Jacobian."""
    frame, response = case.fit.frame, case.fit.frame.design.response
    name, y, own = response, frame.y, "{}"
    for column, scale in product(map(quote_name, columns_in(response)), SCALES):
        if scale.format(column) == response:  # start again from the column itself
            name, y, own = column, case.fit.on_scale("response").undo(y), scale
    positive = np.sort(y[y > 0])
    if y.min() < 0 or case.columns.is_rating or frame.design.offsets or not frame.design.intercept:
        return {response: None}
    zeros = len(y) - len(positive)
    usable = list(SCALES)[:3] if zeros else [scale for scale in SCALES if scale != "log1p({})"]
    # A root is infinitely steep at 0, so take the zeros to be spread as the next values are.
    y = np.where(y > 0, y, positive[min(zeros, len(positive) - 1)] / 4)
    name = name if parse(name).kind in ("name", "call", "brackets") else f"({name})"
    others = {s.format(name): SCALES[s](y) - SCALES[own](y) for s in usable if s != own}
    return {response: None} | others


def logarithm(p: Predictor) -> str | None:
    """The log of a predictor that enters only as itself, spans a wide range, and is skewed."""
    x = np.unique(p.values)
    if p.variables != (quote_name(p.column),) or not 0 <= 3 * x[0] <= x[-1]:
        return None
    is_skewed = np.mean(standardize(x) ** 3) > 0.3 or 0 < 20 * x[0] < x[-1]
    return f"log{'1p' * int(x[0] == 0)}({p.name})" if is_skewed else None


def with_terms(case: Case, terms: list[str]) -> Call:
    """The call with these terms: spelled out, or as a change to the user's if that is shorter."""
    design = case.fit.frame.design
    spelled = " + ".join(["0"] * (not design.intercept) + [*terms, *design.offsets]) or "1"
    change = [f" - {term}" for term in design.terms if term not in terms]
    change += [f" + {term}" for term in terms if term not in design.terms]
    return replace(case.plain, terms=min(spelled, case.plain.terms + "".join(change), key=len))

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
from purereg.advice.weights import outlier_weights, variance_functions, variance_weights
from purereg.arrays import Floats
from purereg.covariance import AR1, ARMA, CompSymm
from purereg.data import Factor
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
    cost: int = 0  # how much less simple it is: 1 for each curve or transformation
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
    own, mends = list(getattr(case.fit, "variances", ())), ("variance",)
    followed: dict[Any, Any] = {n: x for n, x in case.columns.groups.items() if n in suspects}
    for p in (p for p in case.columns.predictors if p.column in suspects):
        if p.label != p.name:  # no variance function can name one column of a matrix
            call = case.plain.having(weights=Weights(variance_weights, {"by": p.label}))
            yield Candidate(call, f"weight the rows by {p.label}", mends, cost=2)
        elif not isinstance(p.values, Factor) or len(p.values.levels) <= 2 * FEW_LEVELS:
            followed[p.column if isinstance(p.values, Factor) else p.name] = p.values
    followed |= {None: case.fit.fitted} if case.fit.rank > 2 or not followed else {}
    for name, x in followed.items():
        for kind in variance_functions(x):
            call = case.plain.having(variance=[*own, kind(name)] if own else kind(name))
            yield Candidate(call, f"let the variance follow {name or 'the fitted values'}", mends)


def groupings(case: Case, suspects: tuple[str, ...]) -> Iterator[Candidate]:
    """A few groups as a term; more of them as errors that are correlated within each."""
    call, mends = case.plain, ("grouping", "autocorrelation")
    for name in (name for name in suspects if name in case.columns.groups):
        groups, term = case.columns.groups[name], quote_name(name)
        count, is_number = len(groups.levels), isinstance(case.columns.others[name], np.ndarray)
        terms = [term] * (is_number or count <= FEW_LEVELS)
        for added in terms + [f"factor({term})"] * (is_number and 2 < count <= FEW_LEVELS):
            meaning = f"The coefficients now compare rows that have the same {name}."
            yield Candidate(call.adding(added), f"allow for {name}", mends, meaning)
        if count > 3 and not case.fit.groups:
            advice = f"let the rows of each {name} share part of their error"
            yield Candidate(call.having(correlation=CompSymm(name)), advice, mends)
            for time in case.columns.times_within(groups)[:2]:
                advice = f"take each {name} as a series, in order of {time}"
                yield Candidate(call.having(correlation=AR1(time, name)), advice, mends)


def correlations(case: Case, suspects: tuple[str, ...]) -> Iterator[Candidate]:
    """AR(1) errors, and after those, the next orders of ARMA."""
    fit, own = case.fit, case.plain.options.get("correlation")
    times: list[Any] = case.columns.times_within(fit.groups)[:2] if fit.groups else list(suspects)
    times = [fit.time_name] if fit.time_name else times or [None] * (not explains_order(case))
    orders, group = [(2, 0), (1, 1)] * isinstance(own, AR1 | ARMA), getattr(own, "group", None)
    for time in times:
        advice = f"model the correlation, if the order of {time or 'rows'} is that of time"
        for structure in [AR1(time, group), *(ARMA(p, q, time, group) for p, q in orders)]:
            yield Candidate(case.plain.having(correlation=structure), advice, ("autocorrelation",))


def explains_order(case: Case) -> bool:
    """Whether the rows are sorted by a predictor in which the mean bends, or by a missing group."""
    found, columns = case.found, case.columns
    bent = [p.values for p in columns.numbers if "nonlinearity" in found]
    names = found["grouping"].suspects if "grouping" in found else ()
    groups = [columns.groups[name] for name in names if name in columns.groups]
    in_runs = any(np.count_nonzero(np.diff(g.codes)) < len(g.codes) / 2 for g in groups)
    return in_runs or any((np.diff(x) >= 0).all() or (np.diff(x) <= 0).all() for x in bent)


def curves(case: Case, suspects: tuple[str, ...]) -> Iterator[Candidate]:
    """The next powers of the suspects, and the interactions of the first few predictors."""
    mends = ("nonlinearity",)
    for p in (p for name in suspects for p in case.columns.numbers if p.column == name):
        powers = [power_term(p, power) for power in (2, 3)[is_curved(p) :]]
        for count in range(1, len(powers) + 1):
            call = case.plain.adding(" + ".join(powers[:count]))
            yield Candidate(call, "let the mean bend", mends, f"{p.name} has no one slope.", count)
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
    if outliers.codes or (call.fitter == "gls" and outliers.flagged.any()):
        kept = " & ".join(f"{name} != {code:.15g}" for name, code in outliers.codes.items())
        weights = kept if kept and "weights" not in call.options else Weights(outlier_weights, {})
        advice = "read that value as missing" if kept else "check those rows"
        advice += "; this fit leaves them out"
        yield Candidate(call.having(weights=weights), advice, ROWS, errors="gross")
    elif call.fitter == "lm" and not case.columns.is_rating:
        is_remote = outliers.masked or "influence" in case.found
        call = call.by("rlm", method="MM") if is_remote else call.by("rlm")
        # Rows at the end of a curve look like outliers too, and a curve would keep them.
        cost = 4 * ("nonlinearity" in case.found and outliers.in_line)
        if outliers.flagged.any():
            yield Candidate(call, "check those rows; this resists them", ROWS, "", cost, "gross")
        if case.fit.is_least_squares:
            yield Candidate(call, "let large errors count for less", ROWS[::-1], "", cost, "t")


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
            cost = len(changed) + changed[0].startswith("I(")  # logs and roots are easier read
            yield Candidate(call, "change the scale", mends, meaning, cost, jacobian=jacobian)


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

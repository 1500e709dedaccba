"""What might mend the faults that the checks have found?

Each candidate changes one thing about the fit: the fitter, the model of its errors, a term, or the
scale of its variables. They are only proposed here; trials.py fits them and picks.

>>> import purereg as pr
>>> case = Case.of(pr.lm("nhtemp ~ wusa", pr.load("globwarm")))
>>> print(next(correlations(case, suspects=("year",))).call)
pr.gls('nhtemp ~ wusa', data, correlation=pr.AR1(time='year'))
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Any

import numpy as np

from purereg.advice.calls import Call, Weights
from purereg.advice.case import Case
from purereg.advice.checks import power_terms
from purereg.advice.columns import Predictor, columns_in
from purereg.advice.weights import outlier_weights, variance_functions, variance_weights
from purereg.arrays import Floats
from purereg.covariance import AR1, ARMA, CompSymm
from purereg.data import Factor
from purereg.data.roles import FEW_LEVELS, is_rating, is_sorted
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
    for kind, check in case.found.items():
        if kind in families:
            yield from families[kind](case, check.suspects[:3])
    yield from robust_fits(case) if case.found.keys() & {*ROWS} else ()
    yield from scales(case) if case.found.keys() & {*ROWS, "variance", "nonlinearity"} else ()


def variances(case: Case, suspects: tuple[str, ...]) -> Iterator[Candidate]:
    """A variance that follows one of the suspects, or the fitted values."""
    own, mends = list(getattr(case.fit, "variances", ())), ("variance",)
    followed: dict[Any, Any] = {n: g for n, g in case.columns.groups.items() if n in suspects}
    for x in (x for x in case.columns.predictors if x.column in suspects):
        if x.label != x.name:  # no variance function can name one column of a matrix
            call = case.plain.having(weights=Weights(variance_weights, {"by": x.label}))
            yield Candidate(call, f"weight the rows by {x.label}", mends, cost=2)
        elif not isinstance(x.values, Factor):
            followed[x.name] = x.values
        elif len(x.values.levels) <= 2 * FEW_LEVELS:  # BIC could not pay for more
            followed[x.column] = x.values
    if case.fit.rank > 2 or not followed:
        followed[None] = case.fit.fitted
    for name, values in followed.items():
        for function in variance_functions(values):
            call = case.plain.having(variance=[*own, function(name)] if own else function(name))
            yield Candidate(call, f"let the variance follow {name or 'the fitted values'}", mends)


def groupings(case: Case, suspects: tuple[str, ...]) -> Iterator[Candidate]:
    """A few groups as a term; more of them as errors that are correlated within each."""
    call, mends = case.plain, ("grouping", "autocorrelation")
    for name in (name for name in suspects if name in case.columns.groups):
        groups, term = case.columns.groups[name], quote_name(name)
        count, is_number = len(groups.levels), isinstance(case.columns.others[name], np.ndarray)
        meaning = f"The coefficients now compare rows that have the same {name}."
        if is_number or count <= FEW_LEVELS:
            yield Candidate(call.adding(term), f"allow for {name}", mends, meaning)
        if is_number and 2 < count <= FEW_LEVELS:
            yield Candidate(call.adding(f"factor({term})"), f"allow for {name}", mends, meaning)
        if count > 3 and not case.fit.groups:
            advice = f"let the rows of each {name} share part of their error"
            yield Candidate(call.having(correlation=CompSymm(name)), advice, mends)
            for time in case.columns.times_within(groups):
                advice = f"take each {name} as a series, in order of {time}"
                yield Candidate(call.having(correlation=AR1(time, name)), advice, mends)


def correlations(case: Case, suspects: tuple[str, ...]) -> Iterator[Candidate]:
    """AR(1) errors, and after those, the next orders of ARMA. A time of None is the row order."""
    fit, own = case.fit, case.plain.options.get("correlation")
    times: list[Any] = case.columns.times_within(fit.groups) if fit.groups else list(suspects)
    if fit.time_name or not (times or explains_order(case)):
        times = [fit.time_name]
    orders = [(2, 0), (1, 1)] if isinstance(own, AR1 | ARMA) else []
    group = getattr(own, "group", None)
    for time in times:
        advice = f"model the correlation, if the order of {time or 'rows'} is that of time"
        for structure in [AR1(time, group), *(ARMA(p, q, time, group) for p, q in orders)]:
            yield Candidate(case.plain.having(correlation=structure), advice, ("autocorrelation",))


def explains_order(case: Case) -> bool:
    """Whether the rows are sorted by a predictor in which the mean bends, or by a missing group."""
    if "nonlinearity" in case.found and any(is_sorted(x.values) for x in case.columns.numbers):
        return True
    suspects = case.found["grouping"].suspects if "grouping" in case.found else ()
    groupings = [groups for name, groups in case.columns.groups.items() if name in suspects]
    return any(np.mean(np.diff(groups.codes) == 0) >= 0.5 for groups in groupings)


def curves(case: Case, suspects: tuple[str, ...]) -> Iterator[Candidate]:
    """The next powers of the suspects, and the interactions of the first few predictors."""
    mends = ("nonlinearity",)
    for x in (x for x in case.columns.numbers if x.column in suspects):
        call = case.plain
        for cost, term in enumerate(power_terms(x).values(), 1):
            call = call.adding(term)
            yield Candidate(call, "let the mean bend", mends, f"{x.name} has no one slope.", cost)
    likeliest = sorted(case.columns.predictors, key=lambda x: x.column not in suspects)
    for a, b in combinations(dict.fromkeys(x.variables[0] for x in likeliest[:4]), 2):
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
    """A fit that resists the outliers; or omits them, where rlm would lose the error model."""
    call, outliers = case.plain, case.outliers
    if outliers.codes or (call.fitter != "lm" and outliers.flagged.any()):
        kept = " & ".join(f"{name} != {code:.15g}" for name, code in outliers.codes.items())
        weights = kept if kept and "weights" not in call.options else Weights(outlier_weights, {})
        advice = "read that value as missing" if kept else "check those rows"
        advice += "; this fit leaves them out"
        yield Candidate(call.having(weights=weights), advice, ROWS, errors="gross")
    elif call.fitter == "lm":
        is_remote = outliers.masked or "influence" in case.found
        call = call.by("rlm", method="MM") if is_remote else call.by("rlm")
        # Rows at the end of a curve look like outliers too, and a curve would keep them.
        cost = 4 if "nonlinearity" in case.found and outliers.in_line else 0
        if outliers.flagged.any():
            yield Candidate(call, "check those rows; this resists them", ROWS, "", cost, "gross")
        if case.fit.is_least_squares:
            yield Candidate(call, "let large errors count for less", ROWS[::-1], "", cost, "t")


def scales(case: Case) -> Iterator[Candidate]:
    """A power of the response, logs of skewed predictors (none, one, or all), or both."""
    design, mends = case.fit.frame.design, ("nonlinearity", "variance", *ROWS)
    logs = [(x.name, logarithm(x)) for x in case.columns.numbers if logarithm(x)]
    choices = dict.fromkeys([(), *combinations(logs[:6], 1), tuple(logs)])
    for (response, jacobian), logged in product(responses(case).items(), map(dict, choices)):
        terms = [":".join(logged.get(v, v) for v in term) for term in design.term_variables]
        call = replace(with_terms(case, terms) if logged else case.plain, response=response)
        changed = [new for new in (response, *logged.values()) if new != design.response]
        if changed:
            meaning = f"The coefficients are now in terms of {', '.join(changed)}."
            cost = len(changed) + changed[0].startswith("I(")  # logs and roots are easier to read
            yield Candidate(call, "change the scale", mends, meaning, cost, jacobian=jacobian)


def responses(case: Case) -> dict[str, Floats | None]:
    """The response as it is, and on each other scale, with the log of the Jacobian."""
    design, y = case.fit.frame.design, case.fit.frame.y
    name, own = design.response, "{}"
    for column, scale in product(map(quote_name, columns_in(name)), SCALES):
        if scale.format(column) == design.response:  # start again from the column itself
            name, y, own = column, case.fit.on_scale("response").undo(y), scale
    if y.min() < 0 or is_rating(y) or design.offsets or not design.intercept:
        return {design.response: None}
    zeros = int(np.count_nonzero(y == 0))
    usable = list(SCALES)[:3] if zeros else [scale for scale in SCALES if scale != "log1p({})"]
    # A root is infinitely steep at 0, so take the zeros to be spread as the next values are.
    y = np.where(y > 0, y, np.sort(y)[min(2 * zeros, len(y) - 1)] / 4)
    name = name if parse(name).kind in ("name", "call", "brackets") else f"({name})"
    others = {s.format(name): SCALES[s](y) - SCALES[own](y) for s in usable if s != own}
    return {design.response: None} | others


def logarithm(x: Predictor) -> str:
    """The log of a predictor that enters only as itself, and is skewed or spans a wide range."""
    values = np.unique(x.values)
    low, high = values[0], values[-1]
    is_skewed = 0 <= 3 * low <= high and np.mean(standardize(values) ** 3) > 0.3
    if x.variables != [quote_name(x.column)] or not (is_skewed or 0 < 20 * low < high):
        return ""
    return f"log({x.name})" if low > 0 else f"log1p({x.name})"


def with_terms(case: Case, terms: list[str]) -> Call:
    """The call with these terms: spelled out, or as a change to the user's if that is shorter."""
    design = case.fit.frame.design
    spelled = " + ".join([*terms, *design.offsets] or ["1"]) + ("" if design.intercept else " - 1")
    change = [f" - {term}" for term in design.terms if term not in terms]
    change += [f" + {term}" for term in terms if term not in design.terms]
    return replace(case.plain, terms=min(spelled, case.plain.terms + "".join(change), key=len))

"""Do some predictors say the same thing?

A predictor is bound to resemble its own square and its own interactions, and that does no harm:
centring would change those VIFs, and no prediction. So only distinct predictors are compared.

>>> sorted(columns_in("log(x):I(x * z)"))
['x', 'z']
"""

import numpy as np

from purereg.advice.evidence import Check, Errors, Predictor
from purereg.diagnostics.screening import refit_on
from purereg.diagnostics.structure import inflation
from purereg.formula.parser import parse
from purereg.printing import listing

LARGE_VIF = 10


def check_collinearity(seen: Errors, predictors: list[Predictor]) -> Check:
    """The largest VIF for each degree of freedom. The subject is the predictor to leave out."""
    fit, design = seen.fit, seen.fit.frame.design
    estimated = set(design.assign[fit.solution.kept].tolist())
    lost = [term for k, term in enumerate(design.terms, 1) if k not in estimated]
    aliased = f"aliased, so not estimated: {listing(fit.aliased, most=3)}"
    if lost and fit.rank < len(fit.rows):
        return Check("collinearity", "finding", aliased, " - ".join(lost))
    check = largest_inflation(seen, distinct(predictors))
    return check.amended(aliased, None if check.found else "note") if fit.aliased else check


def largest_inflation(seen: Errors, predictors: list[Predictor]) -> Check:
    if len(predictors) < 2:
        return Check("collinearity", "ok", "there are no two predictors to confuse")
    blocks = [np.ones((1, len(seen.fit.rows))), *(p.columns.T for p in predictors)]
    assign = np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])
    fit, X = seen.fit, np.vstack(blocks).T
    if seen.among is not None:  # one remote row makes any two columns look alike
        fit, X = refit_on(fit, seen.among), X[seen.among]
    solution = fit.regress(X, fit.frame.y, intercept=True)
    factors, df = inflation(solution, assign, len(predictors))
    factors = np.where(df > 0, factors ** (1 / df), 1.0)
    order = np.argsort(factors.round(6), kind="stable")[::-1]  # of two twins, the later goes
    large = [f"{predictors[k].name} {factors[k]:.3g}" for k in order if factors[k] > LARGE_VIF]
    worst, statistic = order[0], "GVIF^(1/df)" if df.max() > 1 else "VIF"
    if not large:
        largest = f"largest {statistic} = {factors[worst]:.3g} ({predictors[worst].name})"
        return Check("collinearity", "ok", largest)
    evidence = f"{statistic} above {LARGE_VIF}: {listing(large, most=3)}; predictions do not suffer"
    return Check("collinearity", "finding", evidence, predictors[worst].name)


def distinct(predictors: list[Predictor]) -> list[Predictor]:
    """The predictors that are not made from the columns of one earlier term."""
    sources = {p.term: columns_in(p.term) for p in predictors}
    terms = list(sources)
    repeats = {b for j, b in enumerate(terms) if any(sources[a] & sources[b] for a in terms[:j])}
    return [p for p in predictors if p.term not in repeats]


def columns_in(expression: str) -> set[str]:
    """The data's columns that an expression reads."""
    return {node.value for node in parse(expression).names()}

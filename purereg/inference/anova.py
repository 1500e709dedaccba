"""Does a term explain more than its coefficients would by chance?

That depends on which other terms have had their turn:

    sequential   each term after those before it
    type 2       each term after all the others, except the interactions that contain it
    drop1        the same, for the terms that no interaction contains

Each is an F test of some directions among the effects (joint.py), so none needs a refit. The
effects come in the order of the columns, and a sequential test only picks out the term's own. For
type 2, take the directions that test the term and its interactions together, and remove those that
test the interactions alone.

Fisher (1925), Statistical Methods for Research Workers. Nelder (1977), J. R. Statist. Soc. A 140,
48. Fox and Weisberg (2019), An R Companion to Applied Regression, chapter 5.

>>> import purereg as pr
>>> fit = pr.lm("Species ~ Area + Elevation", pr.load("gala"))
>>> anova(fit)["f_value"].round(2), anova(fit, type=2)["f_value"].round(2)
(array([23.11, 10.43,   nan]), array([ 0.53, 10.43,   nan]))
"""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.data import Table
from purereg.errors import PureregError, quiet
from purereg.fits.fit import Fit
from purereg.fits.wald import WaldFit
from purereg.formula import Design
from purereg.inference.checks import wald_fit
from purereg.inference.joint import FTests, directions, joint_tests
from purereg.inference.nested import compare_nested

ROUNDING = 1e-8  # a column with a smaller share in an alias has none: half a double's digits


@quiet
def anova(fit: Fit, *others: Fit, type: int = 1) -> Table:
    """Analysis of variance: F tests of one fit's terms, or tests between nested fits.

    type   1 tests each term after those before it, as R's `anova` does; 2 tests it after all that
           do not contain it, as `car::Anova` does

    For one lm, gls or rlm fit, the Table has `df`, `f_value` and `p_value`; `sum_sq` and `mean_sq`
    but for rlm; and `den_df` where gls gives each test its own.
    For several lm fits, it has an F test of each against the one before. If any is a gls fit, it
    has likelihood-ratio tests; with REML, only the models of the errors may then differ.
    """
    if isinstance(type, bool) or type not in (1, 2):
        raise PureregError(f"type must be 1 or 2, not {type!r}")
    if others and type != 1:
        raise PureregError("type=2 tests the terms of one fit; give anova only that one")
    if others:
        return compare_nested([fit, *others])

    fit = wald_fit(fit, "anova")
    design = fit.frame.design
    if type == 1:
        owner = design.assign[fit.solution.kept]
        terms = np.unique(owner[owner > 0]).tolist()
        axes = np.eye(fit.rank)
        tests = joint_tests(fit, (axes[owner == term] for term in terms))
    else:
        containing = interactions_containing(design)
        terms, tests = list(containing), joint_tests(fit, after_the_others(fit, containing))

    columns = {"df": np.append(tests.df, fit.df_residual).astype(int)}
    if fit.is_least_squares:
        columns["sum_sq"] = np.append(tests.length, fit.solution.residual_norm) ** 2
        columns["mean_sq"] = columns["sum_sq"] / columns["df"]
    columns |= {name: np.append(values, np.nan) for name, values in verdicts(fit, tests).items()}
    title = "Analysis of variance" if fit.is_least_squares else "Wald tests of the terms"
    title += f" of {design.response}" + ", type 2" * (type == 2)
    labels = [*(design.terms[term - 1] for term in terms), "Residuals"]
    return Table(columns, labels=labels, title=title)


@quiet
def drop1(fit: Fit) -> Table:
    """What each term adds to all the others, with its F test: R's `drop1(fit, test = "F")`.

    A term that is part of an interaction in the model is not offered. As in R, the first row is
    the full model, and `aic` is n log(RSS / n) + 2p. For gls, the model of the errors stays at its
    estimate. The Table has the `df`, `den_df`, `f_value` and `p_value` of `anova`, and but for
    rlm, `sum_sq`, `rss` and `aic`.
    """
    fit = wald_fit(fit, "drop1")
    design, n = fit.frame.design, fit.nobs
    free = {term: found for term, found in interactions_containing(design).items() if not found}
    tests = joint_tests(fit, after_the_others(fit, free))

    columns = {"df": np.append(np.nan, tests.df)}
    if fit.is_least_squares:
        lengths = np.hypot(np.append(0, tests.length), fit.solution.residual_norm)
        ranks = fit.rank - np.append(0, tests.df)
        columns |= {"sum_sq": np.append(np.nan, tests.length**2), "rss": lengths**2}
        columns["aic"] = n * (2 * np.log(lengths) - math.log(n)) + 2 * ranks
    columns |= {name: np.append(np.nan, values) for name, values in verdicts(fit, tests).items()}
    labels = ["<none>", *(design.terms[term - 1] for term in free)]
    return Table(columns, labels=labels, title="Single term deletions")


def verdicts(fit: WaldFit, tests: FTests) -> dict[str, Floats]:
    """The last columns of a table of terms."""
    own = {} if fit.covariance_gradients is None else {"den_df": tests.den_df}
    return own | {"f_value": tests.f_value, "p_value": tests.p_value}


def interactions_containing(design: Design) -> dict[int, list[int]]:
    """For each term, the others that have all of its variables. Terms count from 1."""
    terms = dict(enumerate(design.term_variables, 1))
    having: dict[str, set[int]] = {}
    for term, variables in terms.items():
        for variable in variables:
            having.setdefault(variable, set()).add(term)
    return {
        term: sorted(set.intersection(*(having[variable] for variable in variables)) - {term})
        for term, variables in terms.items()
    }


def after_the_others(fit: WaldFit, containing: Mapping[int, Sequence[int]]) -> Iterator[Floats]:
    """For each term, the directions that it adds to all the terms that do not contain it."""
    assign = fit.frame.design.assign
    starts = np.searchsorted(assign, np.arange(len(fit.frame.design.terms) + 2)).tolist()
    relations, units = alias_relations(fit)
    for term, interactions in containing.items():
        columns = [j for k in (*interactions, term) for j in range(starts[k], starts[k + 1])]
        rows, last = estimable_rows(relations[columns])
        L = np.zeros((len(rows), len(assign)))
        L[:, columns] = rows * units[columns]
        yield directions(fit, L)[assign[columns][last] == term]


def alias_relations(fit: Fit) -> tuple[Floats, Floats]:
    """A column N for each relation XN = 0, with the columns of X in units of their own size."""
    solution, X = fit.solution, fit.frame.X
    aliased = np.delete(np.arange(X.shape[1]), solution.kept)
    N, units = np.zeros((X.shape[1], len(aliased))), np.ones(X.shape[1])
    if aliased.size:
        centre = solution.basis.centre
        units = np.maximum(X.max(axis=0) - centre, centre - X.min(axis=0))
        units[units == 0] = 1
        N[solution.kept], N[aliased] = solution.aliases, -np.eye(len(aliased))
        N *= units[:, None] / units[aliased]
    return np.where(np.abs(N) > ROUNDING, N, 0), units


def estimable_rows(N: Floats) -> tuple[Floats, Ints]:
    """The combinations of some coefficients that can be estimated, and the last one in each.

    A combination l is estimable if lN = 0, where N has those coefficients' rows of the relations.
    Gaussian elimination finds them: each row of N that the earlier ones reduce to zero gives one.
    """
    rows, estimable = np.eye(len(N)), np.ones(len(N), dtype=bool)
    for i in np.flatnonzero(N.any(axis=1)):
        pivot = np.abs(N[i]).argmax()
        if abs(N[i, pivot]) > ROUNDING:
            later = i + 1 + np.flatnonzero(N[i + 1 :, pivot])
            multiples = N[later, pivot, None] / N[i, pivot]
            N[later] -= multiples * N[i]
            rows[later] -= multiples * rows[i]
            estimable[i] = False
    return rows[estimable], np.flatnonzero(estimable)

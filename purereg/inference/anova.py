"""Does a larger model explain more than its extra coefficients would by chance?

If a small model lies within a large one, the difference of their residuals is orthogonal to the
large one's residuals. Its squared length is the sum of squares gained, and under the small model

    F = (sum of squares gained / coefficients added) / σ̂²

follows the F distribution. A sequential table needs no refits: the effects Qᵀy are already the
gains of the columns, taken in order. Models with different error structures are compared by twice
the difference of their log-likelihoods, which is roughly chi-square.

Fisher (1925), Statistical Methods for Research Workers. Wilks (1938), Ann. Math. Statist. 9, 60.

>>> import purereg as pr
>>> anova(pr.lm("Species ~ Area + Elevation", pr.load("gala")))["f_value"].round(2)
array([23.11, 10.43,   nan])
"""

import itertools
import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from purereg.arrays import Floats
from purereg.data import Table
from purereg.distributions import pchisq, pf
from purereg.errors import PureregError, quiet
from purereg.fits.fit import Fit, check_fit
from purereg.fits.solving import response, solve_frame
from purereg.models.gls_fit import GlsFit
from purereg.models.lm import LinearFit
from purereg.numerics.scaling import binary_scale, norm, scale_rows
from purereg.solvers.least_squares import least_squares
from purereg.solvers.linear.rank import arbitrary_direction

SquaresFit: TypeAlias = LinearFit | GlsFit


@quiet
def anova(fit: Fit, *others: Fit) -> Table:
    """Analysis of variance, as in R.

    For one lm or gls fit: each term's sum of squares after the terms before it, and its F test.
    For several nested lm fits: an F test of each against the one before.
    For several nested gls fits: likelihood-ratio tests. With REML, only the correlation may differ.

    The Table has `df`, `p_value`, and `sum_sq` and `f_value` or else `log_lik` and `lr_statistic`.
    """
    fits = [squares_fit(each, "anova") for each in (fit, *others)]
    if not others:
        return sequential(fits[0])
    largest = max(fits, key=lambda each: each.rank)  # it gives σ for every F
    for pair in itertools.pairwise(fits):
        check_nested(*pair)
    if len(fits) > 2:
        for each in fits:
            check_nested(each, largest)
    generalised = [each for each in fits if isinstance(each, GlsFit)]
    return likelihood_ratios(generalised) if generalised else nested(fits)


@quiet
def drop1(fit: Fit) -> Table:
    """What each term adds to all the others, with its F test: R's `drop1(fit, test = "F")`.

    A term that is part of an interaction in the model is not offered. As in R, the first row is
    the full model, and `aic` is n log(RSS / n) + 2p. For gls, φ stays at its estimate.
    The Table has `df`, `sum_sq`, `rss`, `aic`, `f_value` and `p_value`.
    """
    fit = squares_fit(fit, "drop1")
    frame, design = fit.frame, fit.frame.design
    labels, solutions = ["<none>"], [fit.solution]
    for k, variables in enumerate(design.term_variables):
        if not any(variables < other for other in design.term_variables):
            X = frame.X[:, design.assign != k + 1]
            labels.append(design.terms[k])
            solutions.append(fit.regress(X, response(frame), intercept=design.intercept))

    ranks = np.array([len(solution.kept) for solution in solutions])
    lengths = np.array([solution.residual_norm for solution in solutions])
    gains = np.array([norm(solution.residuals - fit.solution.residuals) for solution in solutions])
    df, n = (fit.rank - ranks).astype(float), len(fit.rows)
    gains[df == 0] = 0
    df[0] = gains[0] = np.nan
    columns = {"df": df, "sum_sq": gains**2, "rss": lengths**2}
    columns["aic"] = n * (2 * np.log(lengths) - math.log(n)) + 2 * ranks
    return Table(columns | f_tests(gains, df, fit), labels=labels, title="Single term deletions")


def sequential(fit: SquaresFit) -> Table:
    """One fit's table. A term's sum of squares is that of its columns' effects."""
    design, solution = fit.frame.design, fit.solution
    term = design.assign[solution.kept]
    present = np.unique(term[term > 0])
    df = np.append(np.bincount(term)[present], fit.df_residual)
    gains = [norm(solution.effects[term == k]) for k in present]
    lengths = np.array([*gains, solution.residual_norm])
    columns = {"df": df, "sum_sq": lengths**2, "mean_sq": lengths**2 / df}
    tests = f_tests(np.array([*gains, np.nan]), df, fit)
    labels = [design.terms[k - 1] for k in present] + ["Residuals"]
    return Table(columns | tests, labels=labels, title=f"Analysis of variance of {design.response}")


def nested(fits: Sequence[SquaresFit]) -> Table:
    """The F test of each lm fit against the one before."""
    res_df = np.array([fit.df_residual for fit in fits])
    df = -np.diff(res_df, prepend=np.nan)
    changes = (a.solution.residuals - b.solution.residuals for a, b in itertools.pairwise(fits))
    gains = np.array([np.nan, *map(norm, changes)])
    rss = np.array([fit.solution.residual_norm for fit in fits]) ** 2
    columns = {"res_df": res_df, "rss": rss, "df": df, "sum_sq": np.sign(df) * gains**2}
    tests = f_tests(gains, np.abs(df), fits[int(res_df.argmin())])
    return Table(columns | tests, title=list_models(fits))


def f_tests(gains: Floats, df: Floats, largest: SquaresFit) -> dict[str, Floats]:
    """F and p from the roots of the sums of squares gained; NaN where there is nothing to test."""
    f_value = (gains / (largest.covariance_scale or np.nan)) ** 2 / np.where(df > 0, df, np.nan)
    p_value = pf(f_value, np.fmax(df, 1), max(largest.df_residual, 1), lower_tail=False)
    return {"f_value": f_value, "p_value": p_value}


def likelihood_ratios(fits: Sequence[GlsFit]) -> Table:
    """The chi-square test of each gls fit against the one before."""
    names = {"df": "n_parameters", "aic": "aic", "bic": "bic", "log_lik": "log_lik"}
    columns = {key: np.array([getattr(fit, name) for fit in fits]) for key, name in names.items()}
    added = np.diff(columns["df"], prepend=np.nan)
    gain = np.diff(columns["log_lik"], prepend=np.nan) * np.sign(added)
    statistic = np.where(added == 0, np.nan, np.maximum(2 * gain, 0))
    p_value = pchisq(statistic, np.fmax(np.abs(added), 1), lower_tail=False)
    return Table(columns | {"lr_statistic": statistic, "p_value": p_value}, title=list_models(fits))


def list_models(fits: Sequence[SquaresFit]) -> str:
    def errors(fit: SquaresFit) -> str:
        return ", AR(1) errors" if isinstance(fit, GlsFit) and fit.correlation else ""

    return "\n".join(
        f"Model {k}: {fit.frame.design.formula}{errors(fit)}" for k, fit in enumerate(fits, 1)
    )


def squares_fit(fit: Fit, function: str) -> SquaresFit:
    """The fit, if it is one that minimises a sum of squares over all its rows."""
    check_fit(fit, function)
    if not isinstance(fit, LinearFit | GlsFit):
        raise PureregError(f"{function} rests on sums of squares, so it needs an lm or gls fit")
    return fit


def check_nested(a: SquaresFit, b: SquaresFit) -> None:
    """Refuse a pair of which neither is a special case of the other. R would print a p-value."""
    if type(a) is not type(b):
        raise PureregError("anova cannot mix lm and gls fits; fit both with gls")
    if not np.array_equal(a.rows, b.rows):
        raise PureregError(
            f"the models use different rows ({len(a.rows)} and {len(b.rows)} of them); "
            "fit both to the rows that are complete for the larger"
        )
    if not np.array_equal(a.frame.y, b.frame.y):
        raise PureregError("the models must have the same response")
    ones = np.ones(len(a.rows))
    if not np.array_equal(scale_rows(ones, a.frame.weights), scale_rows(ones, b.frame.weights)):
        raise PureregError("the models must have the same weights")

    a_in_b, b_in_a = spans(b, a), spans(a, b)
    if isinstance(a, GlsFit) and isinstance(b, GlsFit):
        if a.method != b.method:
            raise PureregError("a REML likelihood cannot be compared with an ML one")
        if a.method == "REML" and not (a_in_b and b_in_a and same_volume(a, b)):
            raise PureregError(
                "REML likelihoods of models with different predictors cannot be compared; "
                "refit both with method='ML'"
            )
        a_in_b, b_in_a = a_in_b and allows(b, a), b_in_a and allows(a, b)
    if not (a_in_b or b_in_a):
        raise PureregError(
            f"neither model is a special case of the other ({a.frame.design.formula}; "
            f"{b.frame.design.formula}); compare their aic instead"
        )


def spans(large: SquaresFit, small: SquaresFit) -> bool:
    """Whether `large` can take any plane of `small`. One arbitrary plane stands for them all."""
    if small.rank > large.rank:
        return False
    X, place = small.frame.X, {name: j for j, name in enumerate(large.names)}
    unmatched = [
        j
        for j, name in enumerate(small.names)
        if name not in place or not np.array_equal(X[:, j], large.frame.X[:, place[name]])
    ]
    X = X[:, unmatched]
    wanted = [X @ (arbitrary_direction(len(unmatched)) / binary_scale(X))] if unmatched else []
    none = np.zeros(len(X))
    ours, theirs = (none if f.frame.offset is None else f.frame.offset for f in (small, large))
    if (ours != theirs).any():
        wanted.append(ours - theirs)
    intercept = large.frame.design.intercept
    return all(least_squares(large.frame.X, v, intercept=intercept).exact for v in wanted)


def same_volume(a: GlsFit, b: GlsFit) -> bool:
    """REML's likelihood changes with the units of X, even where the span does not."""
    first, second = (solve_frame(fit.frame).log_det for fit in (a, b))
    return abs(first - second) < 1e-6


def allows(large: GlsFit, small: GlsFit) -> bool:
    """Whether the correlation of `small` is one that `large` can take."""
    if small.peak is None and small.phi_step == 0:
        return large.peak is not None or large.phi_step == 0
    fields = ("order", "gaps", "kind")
    same_times = all(
        np.array_equal(getattr(large.timeline, f), getattr(small.timeline, f)) for f in fields
    )
    return same_times and (
        large.peak is not None or (small.peak is None and small.theta == large.theta)
    )

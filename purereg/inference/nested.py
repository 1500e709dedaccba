"""Does a larger model fit better than its extra parameters would by chance?

If a small model lies within a large one and V is known, the difference of their residuals is
orthogonal to the large one's residuals. Its squared length is the sum of squares gained, and under
the small model

    F = (sum of squares gained / coefficients added) / σ̂²

follows the F distribution. If V is estimated, each model has its own, and we compare likelihoods:
twice the gain in log-likelihood is roughly chi-square, on as many degrees of freedom as there are
extra parameters, k.

That needs room for the estimate on both sides of its null value. A nugget of 0 has none below, so
half the time its estimate is 0 and gains nothing, and the p-value is half the chi-square's.

Fisher (1925), Statistical Methods for Research Workers. Wilks (1938), Ann. Math. Statist. 9, 60.
Self and Liang (1987), J. Amer. Statist. Assoc. 82, 605.

>>> import purereg as pr
>>> gala = pr.load("gala")
>>> compare_nested([pr.lm("Species ~ 1", gala), pr.lm("Species ~ Area", gala)])["f_value"].round(2)
array([  nan, 17.29])
"""

import itertools
from collections.abc import Sequence

import numpy as np

from purereg.data import Table
from purereg.distributions import pchisq
from purereg.errors import PureregError
from purereg.fits.fit import Fit
from purereg.fits.wald import WaldFit, least_squares_fit
from purereg.inference.joint import FTests
from purereg.inference.likelihood import (
    criteria,
    estimates_errors,
    models_errors,
    same_weights,
    spans,
    why_incomparable,
)
from purereg.numerics.scaling import norm
from purereg.printing import p_value as format_p

NO_GAIN = 1e-6  # a smaller statistic is 0, but for the search stopping short of the boundary


def compare_nested(given: Sequence[Fit]) -> Table:
    """Test each fit against the one before."""
    fits = [least_squares_fit(fit, "anova of several fits") for fit in given]
    for pair in itertools.pairwise(fits):
        check_nested(*pair)
    if not any(map(models_errors, fits)):
        return extra_sums_of_squares(fits)
    for pair in itertools.combinations(filter(models_errors, fits), 2):  # an lm may lie between
        check_comparable(*pair)
    return likelihood_ratios(fits)


def extra_sums_of_squares(fits: Sequence[WaldFit]) -> Table:
    """The F tests. The largest fit gives σ for all, so it must contain all."""
    largest = max(fits, key=lambda fit: fit.rank)
    for fit in fits if len(fits) > 2 else ():
        check_nested(fit, largest)
    res_df = np.array([fit.df_residual for fit in fits])
    df = -np.diff(res_df, prepend=np.nan)
    changes = (
        a.solution.whitened_residuals - b.solution.whitened_residuals
        for a, b in itertools.pairwise(fits)
    )
    gains = np.array([np.nan, *map(norm, changes)])
    tests = FTests(np.abs(df), gains, largest.covariance_scale, res_df.min())
    rss = np.array([fit.solution.residual_norm for fit in fits]) ** 2
    columns = {"res_df": res_df, "rss": rss, "df": df, "sum_sq": np.sign(df) * gains**2}
    columns |= {"f_value": tests.f_value, "p_value": tests.p_value}
    return Table(columns, title=list_models(fits))


def likelihood_ratios(fits: Sequence[WaldFit]) -> Table:
    """The chi-square tests."""
    columns = criteria(fits)
    added = np.diff(columns["df"], prepend=np.nan)
    gain = np.diff(columns["log_lik"], prepend=np.nan) * np.sign(added)
    statistic = np.where(added == 0, np.nan, np.maximum(2 * gain, 0))
    k, title = np.fmax(np.abs(added), 1), list_models(fits)
    p_value = pchisq(statistic, k, lower_tail=False)
    for i, pair in enumerate(itertools.pairwise(fits), 1):
        small, large = pair if added[i] > 0 else pair[::-1]
        if k[i] == 1 and statistic[i] > NO_GAIN and on_the_boundary(large, small):
            title += (
                f"\nTest {i + 1} is of a parameter at the end of its range; "
                f"nlme ignores that, and gives p = {format_p(p_value[i])}"
            )
            p_value[i] /= 2
    return Table(columns | {"lr_statistic": statistic, "p_value": p_value}, title=title)


def on_the_boundary(large: Fit, small: Fit) -> bool:
    """Whether `small` lies at the edge of `large`, and the user has not asked for nlme's tests.

    Independence is an edge too, at a range of 0, but of another kind: each short distance is a new
    chance to see a correlation. Halving the p-value there rejects 8% of the time at the 5% level.
    """
    if not models_errors(large) or large.inference == "nlme":
        return False
    return large.whitener.correlated == small.whitener.correlated and large.bounds_at(small) > 0


def list_models(fits: Sequence[Fit]) -> str:
    return "\n".join(f"Model {k}: {describe(fit)}" for k, fit in enumerate(fits, 1))


def describe(fit: Fit) -> str:
    return fit.formula + (f", {fit.error_model}" if models_errors(fit) else "")


def check_comparable(a: Fit, b: Fit) -> None:
    if reason := why_incomparable(a, b):
        raise PureregError(reason)


def check_nested(a: Fit, b: Fit) -> None:
    """Refuse a pair of which neither is a special case of the other. R would print a p-value."""
    check_comparable(a, b)
    if not (models_errors(a) or models_errors(b) or same_weights(a.frame.weights, b.frame.weights)):
        raise PureregError("the models must have the same weights")
    if not (contains(a, b) or contains(b, a)):
        raise PureregError(
            f"neither model is a special case of the other ({describe(a)}; {describe(b)}); "
            "compare their aic instead"
        )


def contains(large: Fit, small: Fit) -> bool:
    """Whether `large` can take any mean and any covariance that `small` can."""
    if models_errors(large):
        return large.contains_errors_of(small) and spans(large, small)
    if estimates_errors(small) or small.whitener.correlated:
        return False
    return same_weights(large.whitener.weights, small.whitener.weights) and spans(large, small)

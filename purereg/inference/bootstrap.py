"""How much would the estimate vary from sample to sample? Make new samples and see.

Draw a data set (resampling.py), refit, and repeat: `refit_each`. Every fit can do that. A fit that
also has `refit_batch` takes many draws at once, which is far quicker (batched_draws.py).

Residual draws take the fit's own σ and φ for the truth, so their plain percentiles cover too
little, the more so with few rows or a large φ. So do those of a few groups. Where there are
standard errors, we therefore use the percentiles of t* = (b* - b) / se*, in which each draw
estimates its own:

    from  b - se · t*(97.5%)  to  b - se · t*(2.5%)

lts has no standard errors. Its percentiles are widened as Student's t widens the normal z.

Efron (1979), Ann. Statist. 7, 1. Davison and Hinkley (1997), Bootstrap Methods and their
Application, chapters 5 and 6.

>>> import purereg as pr
>>> draws = bootstrap(pr.lm("Species ~ Area", pr.load("gala")), draws=200)
>>> draws.samples.shape, draws.failed
((200, 2), 0)
"""

from dataclasses import dataclass

import numpy as np

from purereg.arrays import Bools, Floats
from purereg.distributions import qnorm, qt
from purereg.distributions.r_random import RRandom
from purereg.errors import PureregError, check_choice, check_count, check_probability, quiet, warn
from purereg.fits.fit import Fit, check_fit
from purereg.fits.wald import has_standard_errors
from purereg.inference.batched_draws import RefitsBatches, refit_in_batches
from purereg.inference.resampling import (
    frame_sampler,
    models_correlation,
    refit_to_smooth,
    rows_by_group,
)
from purereg.numerics.scaling import row_norms
from purereg.printing import aligned, counted, grid
from purereg.progress import with_progress

MAX_SAMPLES = 10**8  # draws times coefficients; 800 MB
EXACT_DRAW = 1e-3  # a draw whose se* is a smaller share of se has fitted exactly
FEWEST_GROUPS = 5  # four groups make only 35 different draws


@quiet
def bootstrap(
    fit: Fit, *, draws: int = 1000, kind: str = "residual", seed: int | RRandom = 0
) -> "Bootstrap":
    """Refit any model to resampled data, for standard errors and intervals that need no formula.

    fit    from `lm`, `gls`, `rlm` or `lts`
    draws  how many data sets to make
    kind   "residual" resamples the whitened errors. "case" resamples rows, or whole groups where
           errors are correlated within them, and holds whatever the errors' variance.
    seed   a whole number, or an `RRandom` to get the very draws of a loop over `sample` in R.
           Those take the residuals as they are, so they vary too little.
    """
    check_request(fit, draws, kind, seed)
    if isinstance(fit, RefitsBatches):
        samples, ratios = refit_in_batches(fit, draws, kind, seed)
    else:
        samples, ratios = refit_each(fit, draws, kind, seed)
    studentized = has_standard_errors(fit) and (kind == "residual" or models_correlation(fit))
    smoothed = refit_to_smooth(fit, seed) if kind == "residual" else None
    result = Bootstrap(
        fit.names,
        fit.coef,
        kind,
        what_is_drawn(fit, kind, seed),
        samples,
        error_ratios=ratios if studentized else None,
        scale_df=smoothed.df if smoothed else None,
    )
    if result.failed:
        warn(
            f"{result.failed} of {draws} bootstrap draws failed, because they lost a factor level "
            "or could not be fitted; the intervals rest on the others"
        )
    return result


def refit_each(fit: Fit, draws: int, kind: str, seed: int | RRandom) -> tuple[Floats, Floats]:
    """Each draw's coefficients, and its standard errors over the fit's; NaN where it fails."""
    draw_frame = frame_sampler(fit, kind, seed)
    samples, ratios = np.full((2, draws, len(fit.names)), np.nan)
    for i in with_progress(range(draws), "bootstrap"):
        try:
            refit = fit.refit(draw_frame())
        except PureregError:  # such as too few distinct rows to estimate a variance
            continue
        if refit.aliased == fit.aliased and getattr(refit, "converged", True):
            samples[i] = refit.coef
            if has_standard_errors(fit) and has_standard_errors(refit):
                ratios[i] = refit.std_error / fit.std_error
    return samples, ratios


def what_is_drawn(fit: Fit, kind: str, seed: int | RRandom) -> str:
    """How the data sets are made, in words."""
    if kind == "case":
        groups = models_correlation(fit)
        return f"{len(rows_by_group(fit))} whole groups" if groups else "whole rows"
    residuals = "residuals" if fit.whitener.weights is None else "weighted residuals"
    residuals = "whitened residuals" if models_correlation(fit) else residuals
    if isinstance(seed, RRandom):
        return f"plain {residuals}, as a loop over sample() in R does"
    if refit_to_smooth(fit, seed):
        return "smoothed residuals of least squares on the inliers (seed=RRandom(...) draws as R)"
    return f"{residuals}, enlarged by sqrt(n / (n - p))"


def check_request(fit: Fit, draws: int, kind: str, seed: int | RRandom) -> None:
    """Refuse options that are invalid, and draws that would mean nothing."""
    check_fit(fit, "bootstrap")
    check_count("draws", draws)
    check_choice("kind", kind, ("residual", "case"))
    if not isinstance(seed, RRandom):
        check_count("seed", seed, least=0)
    if draws * len(fit.names) > MAX_SAMPLES:
        raise PureregError(f"draws times coefficients may be at most {MAX_SAMPLES:,}")
    if fit.exact_fit or not fit.rank:
        reason = "is exact" if fit.rank else "has no coefficients"
        raise PureregError(f"the fit {reason}, so there is nothing to resample")
    if kind == "case" and models_correlation(fit) and len(rows_by_group(fit)) < FEWEST_GROUPS:
        raise PureregError(
            "resampling rows would destroy their correlation, and resampling whole groups needs "
            f"at least {FEWEST_GROUPS}; use kind='residual'"
        )


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap:
    """The result of `bootstrap`. Print it for the standard errors and 95% intervals.

    names          the coefficients' names
    estimate       their values in the original fit
    kind           "residual" or "case"
    drawn          what was drawn, in words
    samples        their values in each draw, draws × p; a failed draw is a row of NaN
    error_ratios   each draw's standard errors over the fit's; None unless intervals are studentized
    scale_df       for lts, the degrees of freedom of the σ that its draws take for the truth
    """

    names: list[str]
    estimate: Floats
    kind: str
    drawn: str
    samples: Floats
    error_ratios: Floats | None
    scale_df: int | None

    @property
    def succeeded(self) -> Bools:
        """Which draws gave an estimate."""
        return np.count_nonzero(np.isfinite(self.samples), axis=1) > 0

    @property
    def failed(self) -> int:
        """How many draws gave none."""
        return int((~self.succeeded).sum())

    @property
    @quiet
    def std_error(self) -> Floats:
        """The standard deviation of each coefficient over the draws."""
        return standard_deviation(self.samples[self.succeeded])

    @quiet
    def interval(self, level: float = 0.95) -> Floats:
        """A row of lower and upper ends for each coefficient.

        They are bootstrap-t intervals where there are `error_ratios`, and otherwise the
        percentiles of `samples`, widened by Student's t over the normal z if there is a `scale_df`.
        """
        check_probability("level", level)
        if self.succeeded.sum() < 2:
            return np.full((len(self.names), 2), np.nan)
        values = self.samples
        if self.error_ratios is not None:
            # On tied data a draw may fit exactly. It has no t*, so we take its b* - b as it is.
            ratios = np.where(self.error_ratios > EXACT_DRAW, self.error_ratios, 1)
            values = self.estimate - (values - self.estimate) / ratios
        if self.scale_df is not None:
            upper = (1 + level) / 2
            values = self.estimate + (values - self.estimate) * qt(upper, self.scale_df) / qnorm(
                upper
            )
        return percentile_interval(values[self.succeeded], level)

    def __repr__(self) -> str:
        values = {"Estimate": self.estimate, "Std. Error": self.std_error}
        values["2.5 %"], values["97.5 %"] = self.interval().T
        lines = grid({name: aligned(column) for name, column in values.items()}, self.names)
        title = (
            f"Bootstrap of {self.kind}s: {counted(len(self.samples), 'draw')}, {self.failed} failed"
        )
        intervals = "percentiles" if self.error_ratios is None else "studentized (bootstrap-t)"
        if self.scale_df is not None:
            intervals += f", widened as t on {self.scale_df} df"
        if too_few(len(self.samples) - self.failed, 0.95):
            intervals += ", extended by a normal curve since the draws are few"
        return "\n".join([title, *lines, f"Drawn: {self.drawn}", f"Intervals: {intervals}"])


def percentile_interval(values: Floats, level: float) -> Floats:
    """For each column of B draws, the ends between which a share `level` of all draws would fall.

    B draws cut the line into B + 1 pieces that are equally likely to hold the next. So the k-th
    smallest stands for the quantile k / (B + 1). The usual (k - 1) / (B - 1) spans too little:
    93% for 95% at B = 100.

    >>> percentile_interval(np.arange(1.0, 40)[:, None], 0.95).round(9)
    array([[ 1., 39.]])
    """
    B, tail = len(values), (1 - level) / 2
    lower, upper = np.quantile(values, [tail, 1 - tail], axis=0, method="weibull")
    if too_few(B, level):  # go on to the prediction interval of a normal sample
        margin = qt(1 - tail, B - 1) * standard_deviation(values) * np.sqrt(1 + 1 / B)
        mean = values.mean(axis=0)
        lower, upper = np.minimum(lower, mean - margin), np.maximum(upper, mean + margin)
    return np.column_stack([lower, upper])


def too_few(draws: int, level: float) -> bool:
    """Whether even the smallest and the largest of so many draws span less than `level`."""
    return (draws - 1) / (draws + 1) < level


def standard_deviation(values: Floats) -> Floats:
    """That of each column, with no overflow."""
    return row_norms((values - values.sum(axis=0) / len(values)).T) / np.sqrt(len(values) - 1)

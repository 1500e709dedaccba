"""How do we make new data sets that could have been ours?

A case draw takes whole rows with replacement, and so assumes nothing about the variance. Where
errors are correlated within groups, the independent cases are the groups, and it takes those.

A residual draw keeps X and deals the errors out again. They are whitened first, so that they are
exchangeable; the bootstrap gives them back the model's weights and correlation. Fitting p
coefficients leaves residuals with only (n - p) / n of the errors' variance, so they are enlarged.

Trimmed squares needs more care. It settles wherever the rows happen to lie densest, so its
residuals have a false spike at zero. Every draw would find that spike again, and the intervals
would be too narrow. So we draw from the residuals of its refit to the inliers, with a random sign
and a little normal noise to smooth them.

A bad leverage point keeps its own error. Given a clean one, it would pin the plane down in every
draw, as it never did in the data.

Freedman (1981), Ann. Statist. 9, 1218. Silverman and Young (1987), Biometrika 74, 469.
Field and Welsh (2007), J. R. Statist. Soc. B 69, 369.

>>> import purereg as pr
>>> draw_errors = error_sampler(pr.lm("Species ~ Area", pr.load("gala")), seed=0)
>>> draw_errors(5).shape
(5, 30)
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.data import Factor
from purereg.distributions.r_random import RRandom
from purereg.fits.fit import Fit
from purereg.fits.lts_scale import Reweighted
from purereg.formula import Frame


def error_sampler(fit: Fit, seed: int | RRandom) -> Callable[[int], Floats]:
    """A function that gives so many sets of whitened errors, (count, n), in units of the scale."""
    n, errors = fit.nobs, fit.normalized_residuals
    pool = errors - errors.mean() if fit.is_least_squares else errors  # weights can shift the mean
    fixed, blur = np.zeros(n, dtype=bool), None
    if not isinstance(seed, RRandom):  # R's usual loop takes the residuals as they are
        fixed = fit.bad_leverage
        pool = pool[~fixed] * np.sqrt(n / (n - fit.rank))
        if refit := refit_to_smooth(fit, seed):
            pool = np.outer([1, -1], refit.residuals[~fixed]).ravel() / fit.error_scale
            blur = noise_stream(seed, refit.sigma / fit.error_scale * n**-0.2)  # a kernel's width
    indices = index_stream(seed)

    def draw(count: int) -> Floats:
        drawn = pool[indices(len(pool), count * n)]
        if blur is not None:
            drawn += blur(count * n)
        drawn = drawn.reshape(count, n)
        drawn[:, fixed] = errors[fixed]
        return drawn

    return draw


def refit_to_smooth(fit: Fit, seed: int | RRandom) -> Reweighted | None:
    """The refit to the inliers, if the fit offers its residuals to be drawn in place of its own."""
    return None if isinstance(seed, RRandom) else getattr(fit, "reweighted", None)


def frame_sampler(fit: Fit, kind: str, seed: int | RRandom) -> Callable[[], Frame]:
    """A function that gives one new data set, to fit as the first was fitted."""
    frame, n = fit.frame, fit.nobs
    if kind == "residual":
        draw_errors, whitener = error_sampler(fit, seed), fit.whitener
        return lambda: replace(
            frame, y=fit.fitted + fit.error_scale * whitener.unwhiten(draw_errors(1)[0])
        )
    indices = index_stream(seed)
    if not models_correlation(fit):
        return lambda: frame.take(indices(n, n))
    groups = rows_by_group(fit)
    return lambda: join_groups(frame, [groups[g] for g in indices(len(groups), len(groups))])


def models_correlation(fit: Fit) -> bool:
    """Whether the model lets errors be correlated, even if its estimate of that came out as 0."""
    return fit.whitener.correlated or fit.options.get("correlation") is not None


def rows_by_group(fit: Fit) -> list[Ints]:
    """The rows of each group. A fit that names no groups is one group."""
    codes = np.zeros(fit.nobs, dtype=np.intp) if fit.groups is None else fit.groups.codes
    order = np.argsort(codes, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)


def join_groups(frame: Frame, groups: list[Ints]) -> Frame:
    """These groups' rows, numbered afresh, so that a group that was drawn twice is two groups."""
    numbers = np.arange(len(groups))
    group = Factor(numbers.repeat([len(rows) for rows in groups]), tuple(map(str, numbers + 1)))
    drawn = frame.take(np.concatenate(groups))
    return replace(drawn, extras=drawn.extras | {"group": group})


def index_stream(seed: int | RRandom) -> Callable[[int, int], Ints]:
    """A function that draws `size` indices less than `below`, with replacement."""
    if isinstance(seed, RRandom):
        return seed.indices
    rng = np.random.default_rng(seed)
    return lambda below, size: rng.integers(below, size=size).astype(np.intp, copy=False)


def noise_stream(seed: int, sd: float) -> Callable[[int], Floats]:
    """A stream of its own, so that the size of the batches changes no draw."""
    rng = np.random.default_rng([seed, 1])
    return lambda size: rng.normal(0, sd, size)

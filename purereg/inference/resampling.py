"""How do we make new data sets that could have been ours?

A case draw takes whole rows with replacement, and so assumes nothing about the variance. A
residual draw keeps X and deals the errors out again. They are whitened first, so that they are
exchangeable, and then given back the model's weights and correlation.

Trimmed squares needs more care. It settles wherever the rows happen to lie densest, so its
residuals have a false spike at zero. Every draw would find that spike again, and the intervals
would be too narrow. So we draw from the residuals of its refit to the inliers, with a random sign
and a little normal noise to smooth them.

A bad leverage point keeps its own error. Given a clean one, it would pin the plane down in every
draw, as it never did in the data.

Freedman (1981), Ann. Statist. 9, 1218. Silverman and Young (1987), Biometrika 74, 469.

>>> import purereg as pr
>>> draw = resampler(pr.lm("Species ~ Area", pr.load("gala")), "case", seed=0)
>>> draw(5).Z.shape
(5, 30, 2)
"""

from collections.abc import Callable

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.distributions.r_random import RRandom
from purereg.fits.fit import Fit
from purereg.models.gls_fit import GlsFit
from purereg.models.lm import LinearFit
from purereg.models.lts import TrimmedFit
from purereg.numerics.scaling import scale_rows
from purereg.solvers.robust.reweighting import Problem


def resampler(fit: Fit, kind: str, seed: int | RRandom) -> Callable[[int], Problem]:
    """A function that gives the next so many data sets: the errors alone, in units of the scale."""
    n = len(fit.rows)
    Z = scale_rows(fit.working_basis.coordinates(fit.frame.X), fit.frame.weights)
    errors = fit.normalized_residuals
    design = Problem(Z, errors[None])
    indices = seed.indices if isinstance(seed, RRandom) else index_stream(seed)

    def cases(count: int) -> Problem:
        rows = indices(n, count * n).reshape(count, n)
        return Problem(Z.T.take(rows, axis=1).transpose(1, 2, 0), errors[rows])

    if kind == "case":
        return cases

    plain = isinstance(seed, RRandom)  # R's usual loop takes the residuals as they are
    fixed = np.flatnonzero([] if plain else fit.bad_leverage)
    pool, blur = np.delete(errors, fixed), None
    if isinstance(fit, LinearFit | GlsFit):
        pool = errors - errors.mean()  # with weights or no intercept, the mean is not 0
    elif isinstance(fit, TrimmedFit) and not isinstance(seed, RRandom):
        residuals, sigma = fit.reweighted.residuals, fit.reweighted.sigma
        pool = np.outer([1, -1], np.delete(residuals, fixed)).ravel() / fit.scale
        blur = noise_stream(seed, sigma / fit.scale * n**-0.2)  # the usual width of a kernel

    def errors_again(count: int) -> Problem:
        drawn = pool[indices(len(pool), count * n)]
        if blur is not None:
            drawn += blur(count * n)
        drawn = drawn.reshape(count, n)
        drawn[:, fixed] = errors[fixed]
        return design.with_y(
            scale_rows(fit.whitener.unwhiten(drawn.T), fit.frame.weights).T
            if fit.whitener.correlated
            else drawn
        )

    return errors_again


def index_stream(seed: int) -> Callable[[int, int], Ints]:
    """A function that draws `size` indices less than `below`, as `RRandom.indices` does."""
    rng = np.random.default_rng(seed)
    return lambda below, size: rng.integers(below, size=size).astype(np.intp, copy=False)


def noise_stream(seed: int, sd: float) -> Callable[[int], Floats]:
    """A stream of its own, so that the size of the batches changes no draw."""
    rng = np.random.default_rng([seed, 1])
    return lambda size: rng.normal(0, sd, size)

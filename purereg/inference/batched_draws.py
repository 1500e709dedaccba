"""How do we fit a thousand bootstrap draws in the time of a few? All at once.

This gives the numbers of the plain loop in bootstrap.py, for fits whose solver takes a batch of
data sets. Adding Xb to y adds b to any of our estimates. So we fit the drawn errors alone, in
units of their scale and in the fit's own basis, and add the result to the estimate.

>>> import purereg as pr
>>> samples, _ = refit_in_batches(pr.lm("Species ~ Area", pr.load("gala")), 500, "case", seed=0)
>>> samples.shape
(500, 2)
"""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol, runtime_checkable

import numpy as np

from purereg.arrays import Floats, row_blocks
from purereg.distributions.r_random import RRandom
from purereg.fits.fit import Fit
from purereg.inference.resampling import error_sampler, index_stream
from purereg.progress import with_progress
from purereg.solvers.robust.batch import Batch

BATCH_CELLS = 2**19  # numbers held at a time, for all the draws of a batch


@runtime_checkable
class RefitsBatches(Protocol):
    """What a fit with independent errors of known weights may offer, to be refitted faster."""

    def refit_batch(self, batch: Batch) -> tuple[Floats, Floats]:
        """For each data set, the coefficients in `working_basis`, NaN if it fails, and the
        standard errors over the fit's own."""


def refit_in_batches(fit: Any, draws: int, kind: str, seed: int | RRandom) -> tuple[Floats, Floats]:
    """Each draw's coefficients, and its standard errors over the fit's; NaN where it fails."""
    draw_batch = batch_sampler(fit, kind, seed)
    refit_batch, size = fit.refit_batch, batch_size(fit, kind)
    if isinstance(seed, RRandom) and getattr(fit, "draws_r_starts", False):
        # In R, one stream serves the draws and each search's random starts in turn.
        refit_batch, size = partial(fit.refit_with_starts_from, seed), 1
    to_coef = fit.working_basis.to_coef.T * fit.error_scale
    samples, ratios = np.empty((2, draws, len(fit.names)))
    for batch in with_progress(row_blocks(draws, size), "bootstrap"):
        coef, ratios[batch] = refit_batch(draw_batch(batch.stop - batch.start))
        samples[batch] = fit.coef + coef @ to_coef
    return samples, ratios


def batch_sampler(fit: Fit, kind: str, seed: int | RRandom) -> Callable[[int], Batch]:
    """A function that gives so many data sets, whitened."""
    n, errors = fit.nobs, fit.normalized_residuals
    Z = fit.whiten(fit.working_basis.coordinates(fit.frame.X))
    if kind == "residual":
        data, draw_errors = Batch(Z, errors[None]), error_sampler(fit, seed)
        return lambda count: data.with_y(draw_errors(count))
    indices = index_stream(seed)

    def draw_cases(count: int) -> Batch:
        rows = indices(n, count * n).reshape(count, n)
        return Batch(Z.T.take(rows, axis=1).transpose(1, 2, 0), errors[rows])

    return draw_cases


def batch_size(fit: Fit, kind: str) -> int:
    """How many draws to fit at once: enough to keep numpy busy, and few enough to stay in cache."""
    n, p = fit.nobs, fit.rank
    columns = p if kind == "case" else 1  # a case draw has its own X
    cells = n * columns + p * p
    if fit.high_breakdown:  # a search holds 500 starts, and the residuals of up to 30 that go on
        cells += 500 * p * columns + min(30 * n, 36_000)
    return 1 + BATCH_CELLS // cells

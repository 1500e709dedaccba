"""How much would the estimate vary from sample to sample? Make new samples and see.

Every estimator here is equivariant: adding Xb to y adds b to the estimate. So we fit the drawn
errors alone (resampling.py), and add the result to the estimate. All the draws of a chunk are
fitted at once.

Residual draws take the fit's own σ and φ for the truth, so their plain percentiles cover too
little, the more so with many coefficients or a large φ. Where there are standard errors, we
therefore use the percentiles of t* = (b* - b) / se*, in which each draw estimates its own:

    from  b - se · t*(97.5%)  to  b - se · t*(2.5%)

Efron (1979), Ann. Statist. 7, 1. Davison and Hinkley (1997), Bootstrap Methods and their
Application, chapters 5 and 6.

>>> import purereg as pr
>>> draws = bootstrap(pr.lm("Species ~ Area", pr.load("gala")), draws=200)
>>> draws.samples.shape, draws.failed
((200, 2), 0)
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from time import monotonic

import numpy as np

from purereg.arrays import Bools, Floats, row_blocks
from purereg.distributions.r_random import RRandom
from purereg.errors import PureregError, check_choice, check_count, check_probability, quiet, warn
from purereg.fits.fit import Fit, check_fit
from purereg.fits.wald import WaldFit
from purereg.inference.resampling import resampler
from purereg.models.gls_fit import GlsFit
from purereg.models.lts import TrimmedFit
from purereg.numerics.scaling import row_norms
from purereg.printing import aligned, grid
from purereg.solvers.robust.reweighting import Problem

MAX_SAMPLES = 10**8  # draws times coefficients; 800 MB
CHUNK_CELLS = 2**19  # numbers held at a time, for all the draws of a chunk
EXACT_DRAW = 1e-3  # a draw whose se* is a smaller share of se has fitted exactly


@quiet
def bootstrap(
    fit: Fit, *, draws: int = 1000, kind: str = "residual", seed: int | RRandom = 0
) -> "Bootstrap":
    """Refit any model to resampled data, for standard errors and intervals that need no formula.

    fit    from `lm`, `gls`, `rlm` or `lts`
    draws  how many data sets to make
    kind   "residual" resamples the errors (for gls, their innovations); "case" resamples rows,
           which also holds when the variance is unequal, but not under correlation
    seed   a whole number, or an `RRandom` to get the very draws of a loop over `sample` in R.
           Those are plain, so for lts and MM their intervals can be too narrow.
    """
    check_request(fit, draws, kind, seed)
    draw = resampler(fit, kind, seed)
    to_coef = fit.working_basis.to_coef.T * fit.error_scale
    size = 1 + CHUNK_CELLS // fit.refit_cells(own_X=kind == "case")
    refit: Callable[[Problem], tuple[Floats, Floats]] = fit.refit_batch
    if isinstance(seed, RRandom) and isinstance(fit, TrimmedFit) and fit.draws_r_starts:
        size, refit = 1, partial(fit.refit_with_starts_from, seed)  # one stream serves both in R

    moves = np.empty((draws, len(fit.names)))
    ratios = np.empty(moves.shape)
    for chunk in with_progress(row_blocks(draws, size)):
        positions, ratios[chunk] = refit(draw(chunk.stop - chunk.start))
        moves[chunk] = positions @ to_coef

    studentized = kind == "residual" and isinstance(fit, WaldFit)
    result = Bootstrap(fit.names, fit.coef, kind, fit.coef + moves, ratios if studentized else None)
    if result.failed:
        warn(
            f"{result.failed} of {draws} bootstrap draws failed, because they lost a factor level "
            "or did not converge; the intervals rest on the others"
        )
    return result


def check_request(fit: Fit, draws: int, kind: str, seed: int | RRandom) -> None:
    """Refuse options that are invalid, and draws that would mean nothing."""
    check_fit(fit, "bootstrap")
    check_count("draws", draws)
    check_choice("kind", kind, ("residual", "case"))
    if not isinstance(seed, RRandom):
        check_count("seed", seed, least=0)
    if draws * len(fit.names) > MAX_SAMPLES:
        raise PureregError(f"draws times coefficients may be at most {MAX_SAMPLES:,}")
    if kind == "case" and isinstance(fit, GlsFit) and fit.correlation is not None:
        raise PureregError("resampling rows would destroy their correlation; use kind='residual'")
    if fit.exact_fit or not fit.rank:
        reason = "is exact" if fit.rank else "has no coefficients"
        raise PureregError(f"the fit {reason}, so there is nothing to resample")


def with_progress(chunks: list[slice]) -> Iterator[slice]:
    """The chunks, with a count on the terminal once the work has taken a second."""
    start, line = monotonic(), ""
    for chunk in chunks:
        if monotonic() - start > 1 and sys.stderr is not None and sys.stderr.isatty():
            line = f"bootstrap: {chunk.start} of {chunks[-1].stop} draws"
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
        yield chunk
    if line:
        print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap:
    """The result of `bootstrap`. Print it for the standard errors and 95% intervals.

    names          the coefficients' names
    estimate       their values in the original fit
    kind           "residual" or "case"
    samples        their values in each draw, draws × p; a failed draw is a row of NaN
    error_ratios   each draw's standard errors over the fit's; None unless intervals are studentized
    """

    names: list[str]
    estimate: Floats
    kind: str
    samples: Floats
    error_ratios: Floats | None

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
        good = self.samples[self.succeeded]
        return row_norms((good - good.sum(axis=0) / len(good)).T) / np.sqrt(len(good) - 1)

    @quiet
    def interval(self, level: float = 0.95) -> Floats:
        """A row of lower and upper ends for each coefficient.

        They are bootstrap-t intervals for residual draws of lm, gls and rlm, and otherwise the
        percentiles of `samples`.
        """
        check_probability("level", level)
        if self.failed == len(self.samples):
            return np.full((len(self.names), 2), np.nan)
        values = self.samples
        if self.error_ratios is not None:
            # On tied data a draw may fit exactly. It has no t*, so we take its b* - b as it is.
            ratios = np.where(self.error_ratios > EXACT_DRAW, self.error_ratios, 1)
            values = self.estimate - (values - self.estimate) / ratios
        return np.quantile(values[self.succeeded], [(1 - level) / 2, (1 + level) / 2], axis=0).T

    def __repr__(self) -> str:
        values = {"Estimate": self.estimate, "Std. Error": self.std_error}
        values["2.5 %"], values["97.5 %"] = self.interval().T
        lines = grid({name: aligned(column) for name, column in values.items()}, self.names)
        title = f"Bootstrap of {self.kind}s: {len(self.samples)} draws, {self.failed} failed"
        return "\n".join([title, *lines])

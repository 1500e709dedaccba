"""How much would the estimate vary from sample to sample? Make new samples and see.

A residual draw keeps X and deals the residuals out again at random. They are whitened first, so
that they are exchangeable, and then given back the model's weights and correlation. A case draw
takes whole rows with replacement, and so assumes nothing about the variance.

Every estimator here is equivariant: adding Xb to y adds b to the estimate. So we fit the drawn
errors alone, and add the result to the estimate. All the draws of a chunk are fitted at once.

Efron (1979), Ann. Statist. 7, 1. Davison and Hinkley (1997), Bootstrap Methods and their
Application, chapter 6.

>>> import purereg as pr
>>> draws = bootstrap(pr.lm("Species ~ Area", pr.load("gala")), draws=200)
>>> draws.samples.shape, draws.failed
((200, 2), 0)
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from time import monotonic

import numpy as np

from purereg.arrays import Floats, Ints
from purereg.errors import PureregError, check_choice, check_count, check_probability, quiet, warn
from purereg.models.fit import Fit, check_fit
from purereg.models.gls_fit import GlsFit
from purereg.models.linear import LinearFit
from purereg.models.lts import TrimmedFit
from purereg.numerics.qr import row_blocks
from purereg.numerics.reweighting import Problem
from purereg.numerics.scaling import row_norms, scale_rows
from purereg.printing import aligned, grid
from purereg.r_random import RRandom

MAX_SAMPLES = 10**8  # draws times coefficients; 800 MB
CHUNK_CELLS = 2**19


@quiet
def bootstrap(
    fit: Fit, *, draws: int = 1000, kind: str = "residual", seed: int | RRandom = 0
) -> "Bootstrap":
    """Refit any model to resampled data, for standard errors and intervals that need no formula.

    kind   "residual" resamples the errors (for gls, their innovations); "case" resamples rows,
           which also holds when the variance is unequal, but not under correlation
    seed   a whole number, or an `RRandom` to draw what R's `sample` would
    """
    check_request(fit, draws, kind, seed)
    rng = seed if isinstance(seed, RRandom) else np.random.default_rng(seed)
    n, basis, unit = len(fit.rows), fit.working_basis, fit.error_scale
    Z = scale_rows(basis.coordinates(fit.frame.X), fit.frame.weights)
    errors = fit.normalized_residuals
    if kind == "residual" and isinstance(fit, LinearFit | GlsFit):
        errors = errors - errors.mean()  # with weights or no intercept, the mean is not 0

    # In R, each ltsreg of a loop takes its starts from the stream that deals the residuals.
    interleaved = isinstance(rng, RRandom) and isinstance(fit, TrimmedFit) and fit.draws_r_starts
    size = 1 if interleaved else 1 + CHUNK_CELLS // fit.refit_cells(own_X=kind == "case")

    samples, shared = np.empty((draws, len(fit.names))), Problem(Z, errors[None])
    for chunk in with_progress(row_blocks(draws, size)):
        rows = draw_rows(rng, chunk.stop - chunk.start, n)
        if kind == "case":
            problem = Problem(Z.T.take(rows, axis=1).transpose(1, 2, 0), errors[rows])
        else:
            problem = shared.with_y(fit.correlate(errors[rows].T).T)
        refit = fit.restarted(rng).refit if interleaved else fit.refit  # type: ignore[attr-defined, arg-type]
        samples[chunk] = fit.coef + refit(problem) @ basis.to_coef.T * unit

    result = Bootstrap(fit.names, fit.coef, kind, samples)
    if result.failed:
        warn(
            f"{result.failed} of {draws} bootstrap draws failed, because they lost a factor level "
            "or did not converge; the intervals rest on the others"
        )
    return result


def draw_rows(rng: "RRandom | np.random.Generator", draws: int, n: int) -> Ints:
    if isinstance(rng, RRandom):
        return rng.indices(n, draws * n).reshape(draws, n)
    return rng.integers(n, size=(draws, n)).astype(np.intp, copy=False)


def check_request(fit: Fit, draws: int, kind: str, seed: int | RRandom) -> None:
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
    """The result of `bootstrap`."""

    names: list[str]
    estimate: Floats  # of the original fit
    kind: str
    samples: Floats  # draws × p; a failed draw is a row of NaN

    @property
    def successes(self) -> Floats:
        """The samples of the draws that did not fail."""
        return self.samples[~np.isnan(self.samples).all(axis=1)]

    @property
    def failed(self) -> int:
        """How many draws gave no estimate."""
        return len(self.samples) - len(self.successes)

    @property
    @quiet
    def std_error(self) -> Floats:
        """The standard deviation of each coefficient over the draws."""
        good = self.successes
        return row_norms((good - good.sum(axis=0) / len(good)).T) / np.sqrt(len(good) - 1)

    @quiet
    def interval(self, level: float = 0.95) -> Floats:
        """Percentile intervals: a row of lower and upper ends for each coefficient."""
        check_probability("level", level)
        if self.failed == len(self.samples):
            return np.full((len(self.names), 2), np.nan)
        return np.quantile(self.successes, [(1 - level) / 2, (1 + level) / 2], axis=0).T

    def __repr__(self) -> str:
        values = {"Estimate": self.estimate, "Std. Error": self.std_error}
        values["2.5 %"], values["97.5 %"] = self.interval().T
        lines = grid({name: aligned(column) for name, column in values.items()}, self.names)
        title = f"Bootstrap of {self.kind}s: {len(self.samples)} draws, {self.failed} failed"
        return "\n".join([title, *lines])

"""Would the model fit better for some power of the response?

Box and Cox join the powers and the logarithm into one family. With g the geometric mean of y,

    z = g ((y/g)^λ - 1) / λ,    and at λ = 0,    z = g log(y/g).

The product of dz/dy over the rows, the Jacobian, is then 1. So the likelihood of λ is simply that
of the model, with its predictors, fitted to z. If V is known, that comes to

    ℓ(λ) = -(n/2) log RSS(λ).

A power changes the errors' variances and correlations too, so a V that was estimated is estimated
again at each λ. The interval holds every λ whose ℓ is within half a chi-square quantile of the
best.

Box and Cox (1964), J. R. Statist. Soc. B 26, 211.

>>> import purereg as pr
>>> fit = pr.lm("Species ~ Area + Elevation + Nearest + Scruz + Adjacent", pr.load("gala"))
>>> round(boxcox(fit).best, 3)
0.315
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from purereg.arrays import Floats, row_blocks
from purereg.distributions import qchisq
from purereg.errors import PureregError, check_probability, quiet, warn
from purereg.fits.fit import Fit
from purereg.fits.wald import least_squares_fit
from purereg.inference.likelihood import estimates_errors
from purereg.models.gls_fit import GlsFit
from purereg.numerics.brent import find_root, minimise
from purereg.numerics.scaling import binary_scale
from purereg.progress import with_progress

WIDEST = 10  # no power beyond this is of any use


@quiet
def boxcox(fit: Fit, *, level: float = 0.95) -> "BoxCox":
    """The power of a positive response that suits a fit best, as `MASS::boxcox` finds it for lm.

    For a gls fit, the errors' parameters follow the power, by the fit's own method.
    """
    check_probability("level", level)
    fit = least_squares_fit(fit, "boxcox")
    check_transformable(fit)
    y = fit.frame.y / np.exp(np.log(fit.frame.y).mean())  # so that its unit does not matter
    log_lik = refitting(fit, y) if estimates_errors(fit) else projecting(fit, y)

    lambdas = np.arange(-20, 21) / 10
    heights = log_lik(lambdas)
    drop = float(qchisq(level, 1)) / 2
    if max(heights[0], heights[-1]) > heights.max() - drop:  # the interval reaches past ±2
        lambdas = np.arange(-10 * WIDEST, 10 * WIDEST + 1) / 10
        heights = log_lik(lambdas)

    around = np.clip(heights.argmax(), 1, len(lambdas) - 2) + np.array([[-1], [0], [1]])
    peak, depth = minimise(lambda powers: -log_lik(powers), lambdas[around], -heights[around], 1e-6)
    best, cutoff = float(peak[0]), float(-depth[0] - drop)
    if abs(best) > WIDEST - 0.01:
        warn(f"the likelihood is still rising at a power of {best:.0f}: no power suits these data")

    def crossing(outward: Floats, side: int) -> float:
        """Where the profile falls through the cutoff, on one side of the peak."""
        outside = outward[(heights[::side] < cutoff) & (side * (outward - best) > 0)]
        if not outside.size:
            return side * math.inf
        return find_root(
            lambda x: float(log_lik(np.array([x]))[0]) - cutoff, best, float(outside[0]), 1e-7
        )

    interval = crossing(lambdas[::-1], -1), crossing(lambdas, 1)
    return BoxCox(best, interval, level, lambdas, heights, cutoff)


def power_transform(y: Floats, power: Floats | float) -> Floats:
    """The z of a positive y, or a row of them for each in a column of powers."""
    logs = np.log(y)
    log_g = logs.mean()
    power = np.where(power == 0, 1e-100, power)  # which gives the limit, log y
    return np.exp(log_g) * np.expm1(power * (logs - log_g)) / power


def refitting(fit: GlsFit, y: Floats) -> Callable[[Floats], Floats]:
    """The function ℓ, for a vector of powers, where V is estimated."""

    def at(power: float) -> float:
        try:
            return fit.log_lik_of(power_transform(y, power))
        except PureregError:  # an extreme power can leave all but a few rows alike
            return -math.inf

    return lambda powers: np.array([at(x) for x in with_progress(powers.tolist(), "boxcox")])


def projecting(fit: Fit, y: Floats) -> Callable[[Floats], Floats]:
    """The same where V is known. The whitened X is then the same for all, so one Q serves them."""
    Q = fit.orthonormal_rows()

    def log_lik(powers: Floats) -> Floats:
        values = np.empty(powers.shape)
        for some in row_blocks(len(powers), 1 + 2**18 // len(y)):
            z = fit.whiten(power_transform(y, powers[some, None]).T)
            scale = binary_scale(z)
            e = (z / scale).T
            e -= e @ Q @ Q.T
            values[some] = -len(y) * (np.log(scale) + np.log(np.vecdot(e, e)) / 2)
        return np.where(np.isnan(values), -np.inf, values)

    return log_lik


def check_transformable(fit: Fit) -> None:
    y, name = fit.frame.y, fit.frame.design.response
    if y.min() <= 0:
        i = int((y <= 0).argmax())
        raise PureregError(
            f"boxcox needs a positive response, but {name} is {y[i]:g} in row {fit.labels[i]}"
        )
    if fit.frame.offset is not None:
        raise PureregError("boxcox cannot keep an offset, which is in the response's own units")
    if fit.exact_fit:
        raise PureregError(f"the model fits {name} exactly, so no power can do better")


@dataclass(frozen=True, eq=False, repr=False)
class BoxCox:
    """The result of `boxcox`.

    best       the likeliest power: 1 is no change, and 0 the logarithm
    interval   its lower and upper ends; an end is infinite if the data set no limit within ±10
    level      the interval's confidence level
    lambdas    the powers of the profile
    log_lik    the log-likelihood at each of them
    cutoff     the log-likelihood at the ends of the interval
    """

    best: float
    interval: tuple[float, float]
    level: float
    lambdas: Floats
    log_lik: Floats
    cutoff: float

    def __repr__(self) -> str:
        low, high = self.interval
        return (
            f"Box-Cox power of the response: {self.best:.3f}\n"
            f"{100 * self.level:g}% interval: {low:.3f} to {high:.3f} (1 is no change, 0 the log)"
        )

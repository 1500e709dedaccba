"""The studentized range: how far apart may the largest and smallest of k means lie by chance?

It is Q = R/s, where R is the range of k standard normals, and s an independent estimate of their
SD, with df·s² chi-square. The range exceeds w unless all the others lie within w of the largest, z:

    G(w) = P(R > w) = k ∫ φ(z) [Φ(z)ᵏ⁻¹ - (Φ(z) - Φ(z - w))ᵏ⁻¹] dz,

and P(Q > q) is the average of G(q s) over s. In z and in t = log s, both integrands are smooth
bells, on which the trapezoid rule converges geometrically. All terms are positive, so the upper
tail has a relative error below 1e-11 however small it is. The lower tail is one minus the upper,
and so has that absolute error.

Tukey (1949), Biometrics 5, 99. Trefethen and Weideman (2014), SIAM Review 56, 385.

>>> print(f"{qtukey(0.95, 3, 10):.6f} {ptukey(30, 3, 100, lower_tail=False):.4e}")
3.876777 2.5262e-38
"""

import math
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from purereg.arrays import Floats, row_blocks
from purereg.distributions.arguments import probability, real, side, without
from purereg.distributions.student import qt
from purereg.errors import PureregError, quiet
from purereg.numerics.elementwise import Kernel, Reals
from purereg.numerics.normal import ROOT_TWO_PI, normal_cdf

DEPTH = 32  # an integrand is cut off where it has fallen by this power of e
KNOWN_SD = 1e12  # with more degrees of freedom, s is taken to be 1
CELLS = 50_000  # of an integrand at a time, which stay in the processor's cache
CHUNK = 32  # nodes of the lattice
MAX_STEPS = 80  # the secant method needs about 6, and up to 60 far out in the lower tail


@quiet
def ptukey(q: ArrayLike, nmeans: ArrayLike, df: ArrayLike, *, lower_tail: bool = True) -> Reals:
    """P(Q ≤ q) for the studentized range of `nmeans` means, or P(Q > q) if lower_tail is False.

    nmeans is at least 2, and df at least 1.

    >>> round(ptukey(3.5, 4, 12), 6)
    0.884907
    """
    side(lower_tail)
    tail = together(upper_tail, real("q", q), nmeans, df)
    return 1 - tail if lower_tail else tail


@quiet
def qtukey(p: ArrayLike, nmeans: ArrayLike, df: ArrayLike, *, lower_tail: bool = True) -> Reals:
    """The studentized range with probability p below it, or above it if lower_tail is False.

    >>> round(qtukey(0.95, 4, 12), 6)
    4.19866
    """
    side(lower_tail)
    p = probability(p)
    return together(upper_quantile, 1 - p if lower_tail else p, nmeans, df)


def together(kernel: Kernel, x: Reals, nmeans: ArrayLike, df: ArrayLike) -> Reals:
    """Apply a kernel to all the known values at once. `evaluate` would take a few one by one."""
    k, df = real("nmeans", nmeans), real("df", df)
    k = without((k < 2) | (k == np.inf), k, "nmeans must be at least 2, and finite")
    df = without(df < 1, df, "df must be at least 1")
    try:
        x, k, df = np.broadcast_arrays(x, k, df)
    except ValueError:
        raise PureregError("the arguments' shapes do not broadcast") from None
    result, known = np.full(x.shape, np.nan), ~(np.isnan(x) | np.isnan(k) | np.isnan(df))
    result[known] = kernel(x[known], k[known], df[known])
    return result if result.ndim else float(result)


def range_tail(w: Floats, k: float) -> Floats:
    """G(w), the probability that the range of k standard normals exceeds w."""
    # The largest of k normals has an SD of about 1/√(2 log k), and is near w/2 if w is large.
    step = 0.33 / math.sqrt(2 * math.log(k))
    reach = math.ceil(math.sqrt(2 * (DEPTH + math.log(k))) / step)
    offsets = step * np.arange(-reach, reach + 1)
    tail = np.empty(len(w))
    for some in row_blocks(len(w), CELLS // len(offsets)):
        z = w[some, None] / 2 + offsets
        above = normal_cdf(-z)
        # The nodes are symmetric about w/2, so Φ(z - w) is 1 - Φ(z) in reverse order.
        below, far_below = 1 - above, above[:, ::-1]
        any_far = -np.expm1((k - 1) * np.log1p(-np.fmin(far_below / below, 1)))
        tail[some] = np.vecdot(np.exp((k - 1) * np.log1p(-above) - z * z / 2), any_far)
    return tail * (k * step / ROOT_TWO_PI)


def upper_tail(q: Floats, k: Floats, df: Floats) -> Floats:
    """P(Q > q). The values that have the same k and need the same step in t are done together."""
    # The step resolves log s, with its SD of 1/√(2 df), and log R, with one of about 1/(3 log k).
    step = 2 ** (np.floor(-np.log2(4 * df + 36 * np.log(k) ** 2 + 40)) / 2)
    step[df > KNOWN_SD] = 0
    tail = np.where(q <= 0, 1.0, np.where(q == np.inf, 0.0, np.nan))
    waiting = np.flatnonzero(np.isnan(tail))
    while waiting.size:
        first = waiting[0]
        alike = (k[waiting] == k[first]) & (step[waiting] == step[first])
        some, waiting = waiting[alike], waiting[~alike]
        if step[first]:
            tail[some] = average_over_s(q[some], k[first], df[some], step[first])
        else:
            tail[some] = range_tail(q[some], k[first])
    return np.minimum(tail, 1)


def average_over_s(q: Floats, k: float, df: Floats, step: float) -> Floats:
    """The mean of G(q s). The nodes lie on one lattice of log w, so that all q share their G."""

    def density(t: Floats, df: Floats) -> Floats:  # of t = log s, up to a constant
        return np.exp(df * (t - np.expm1(2 * t) / 2))

    # That density falls by DEPTH between `left` and `right`. G(w) is roughly exp(-w²/4), and
    # multiplying by it only shifts the bell to the left, by ½ log(1 + q²/2df).
    x = 2 * (DEPTH + 2 * math.log(k)) / df.min()
    left, right = -(x + math.sqrt(2 * x)) / 2, math.log1p(x + math.sqrt(2 * x)) / 2
    nodes = np.arange(math.ceil((right - left) / step) + 2)
    start = np.floor((np.log(q / np.hypot(1, q / np.sqrt(2 * df))) + left) / step)

    first_chunks = np.unique(start // CHUNK)
    chunks = np.unique(first_chunks[:, None] + np.arange(len(nodes) // CHUNK + 2))
    G = np.concatenate([lattice_tail(chunk, step, k) for chunk in chunks.tolist()])
    windows = sliding_window_view(G, len(nodes))
    first = CHUNK * np.searchsorted(chunks, start // CHUNK) + (start % CHUNK).astype(np.intp)
    total = np.empty(len(q))
    for some in row_blocks(len(q), 1 + CELLS // len(nodes)):
        t = (start[some] * step - np.log(q[some]))[:, None] + step * nodes
        weights = density(t, df[some, None])
        total[some] = np.vecdot(windows[first[some]], weights)
    distinct, which = np.unique(df, return_inverse=True)
    return total / density(left + step * nodes, distinct[:, None]).sum(axis=1)[which]


@lru_cache(maxsize=512)
def lattice_tail(chunk: float, step: float, k: float) -> Floats:
    """G on one chunk of the lattice. The search for a quantile asks for the same ones each time."""
    return range_tail(np.exp((chunk * CHUNK + np.arange(CHUNK)) * step), k)


def upper_quantile(p: Floats, k: Floats, df: Floats) -> Floats:
    """The q with P(Q > q) = p, by the secant method on log P against log q.

    Bonferroni's inequality gives a start beyond the answer. The curve is concave, so from that
    side no step overshoots.
    """
    x = np.log(math.sqrt(2) * qt(p / (k * (k - 1)), df, lower_tail=False))
    x[p == 1] = -np.inf
    step, last_gap = np.full(len(p), -1e-3), np.full(len(p), np.nan)
    going = np.flatnonzero(np.isfinite(x))
    for count in range(MAX_STEPS):
        if not going.size:
            break
        gap = np.log(upper_tail(np.exp(x[going]), k[going], df[going]) / p[going])
        if count:
            step[going] *= np.nan_to_num(gap / (last_gap[going] - gap), posinf=0, neginf=0)
        x[going] += step[going]
        last_gap[going] = gap
        going = going[
            np.abs(step[going]) > 1e-9
        ]  # the error is by then about this to the power 1.6
    return np.exp(x)

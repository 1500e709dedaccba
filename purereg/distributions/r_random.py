"""Which random numbers does R draw after set.seed? With them, an R script reproduces here.

R and numpy share a generator, the Mersenne Twister (Matsumoto and Nishimura, 1998, ACM TOMACS 8).
They differ in how a seed fills its state, and in how its 32-bit words become variates:

    uniform   u = word / 2³²
    normal    Φ⁻¹((⌊2²⁷u₁⌋ + u₂) / 2²⁷), since one uniform is too coarse for the tails
    Cauchy    tan(πu)
    index     just enough random bits to count to m, drawn again if they make m or more

Every method uses exactly as many words as R does, so calls may follow each other in any order.

>>> RRandom(1).rnorm(3).round(6)
array([-0.626454,  0.183643, -0.835629])
>>> RRandom(1).sample(10)
array([ 9,  4,  7,  1,  2,  5,  3, 10,  6,  8])
"""

import numbers
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from purereg.arrays import Floats, Ints
from purereg.distributions.arguments import real
from purereg.errors import PureregError, check_choice, check_count, quiet
from purereg.numerics.elementwise import BLOCK, Kernel, Reals, blockwise
from purereg.numerics.normal import normal_quantile

LARGEST = 2**31 - 1  # R's largest integer: the limit for a seed and for a population
SPARSE = 10**7  # from a larger population, R draws a small sample by discarding repeats


class RRandom:
    """R's stream of random numbers after `set.seed(seed)`.

    sample_kind is "rejection", R's sampler since 3.6, or "rounding", the one before it.
    The methods take R's arguments; a parameter is a number, or has one value for each draw.

    >>> stream = RRandom(514)
    >>> errors = stream.rnorm(40, 0, 2)
    >>> rows = stream.sample(40, 40, replace=True)
    """

    def __init__(self, seed: int, sample_kind: str = "rejection") -> None:
        check_choice("sample_kind", sample_kind, ("rejection", "rounding"))
        check_count("seed", seed, -LARGEST)
        if seed > LARGEST:
            raise PureregError(f"seed must be at most {LARGEST}, as in R, not {seed}")
        self.sample_kind = sample_kind
        word, words = int(seed), []
        for _ in range(51 + 624):
            word = (69069 * word + 1) % 2**32
            words.append(word)
        twister = np.random.MT19937(0)
        key = np.array(words[51:], dtype=np.uint32)
        twister.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": 624}}
        self._generator = np.random.Generator(twister)

    @quiet
    def runif(self, n: int, low: ArrayLike = 0.0, high: ArrayLike = 1.0) -> Floats:
        """n uniform values between low and high."""
        start = parameter("low", low, n)
        return shifted(self._uniforms, n, start, parameter("high", high, n) - start, "high - low")

    @quiet
    def rnorm(self, n: int, mean: ArrayLike = 0.0, sd: ArrayLike = 1.0) -> Floats:
        """n normal values."""

        def invert(coarse: Reals, fine: Reals) -> Reals:
            return normal_quantile((np.floor(coarse * 2**27) + fine) / 2**27)

        def standard(count: int) -> Floats:
            return blockwise(invert, *self._uniforms(2 * count).reshape(count, 2).T)

        return shifted(standard, n, parameter("mean", mean, n), parameter("sd", sd, n), "sd")

    @quiet
    def rcauchy(self, n: int, location: ArrayLike = 0.0, scale: ArrayLike = 1.0) -> Floats:
        """n Cauchy values."""
        centre, spread = parameter("location", location, n), parameter("scale", scale, n)
        return shifted(lambda k: np.tan(np.pi * self._uniforms(k)), n, centre, spread, "scale")

    def sample(self, x: ArrayLike, size: int | None = None, replace: bool = False) -> NDArray[Any]:
        """`size` members of x in random order (by default, as many as x has).

        An integer x stands for 1, 2, ..., x. A sequence of one number is just that number,
        where R would count up to it.
        """
        members = None if isinstance(x, numbers.Integral) else np.asarray(x)
        if members is not None and members.ndim != 1:
            raise PureregError("x must be a whole number or a one-dimensional sequence")
        m: Any = x if members is None else len(members)
        size = m if size is None else size
        check_population(m, size)
        chosen = self.indices(m, size) if replace else self._distinct(int(m), int(size))
        return chosen + 1 if members is None else members[chosen]

    def indices(self, m: int, size: int) -> Ints:
        """`size` positions from 0 to m - 1, with replacement: sample(m, size, TRUE) - 1 in R."""
        check_population(m, size)
        m, size = int(m), int(size)  # numpy's narrow integers would overflow
        if self.sample_kind == "rounding":
            return (m * self._uniforms(size)).astype(np.intp)
        chosen, done = np.empty(size, np.intp), 0
        while done < size:
            # Drawing only as many as are still wanted, we never run ahead of R.
            candidates = self._bits((m - 1).bit_length(), size - done)
            accepted = candidates.compress(candidates < m)
            chosen[done : done + len(accepted)] = accepted
            done += len(accepted)
        return chosen

    def _distinct(self, m: int, size: int) -> Ints:
        """`size` different positions below m."""
        if size > m:
            raise PureregError(f"cannot take {size} of {m} values without replace=True")
        if m > SPARSE and size <= m / 2:
            seen: dict[int, None] = {}
            while len(seen) < size:
                seen.update(dict.fromkeys(self.indices(m, size - len(seen)).tolist()))
            return np.fromiter(seen, np.intp)
        return drawn_from_pool(m, self._picks(m, size))

    def _picks(self, m: int, size: int) -> Ints:
        """One position below m, one below m - 1, and so on."""
        if self.sample_kind == "rounding":
            return ((m - np.arange(size)) * self._uniforms(size)).astype(np.intp)
        picks, left = np.empty(size, np.intp), m
        while left > m - size:
            bits = (left - 1).bit_length()  # this serves until half of 2^bits are left
            candidates = self._bits(bits, min(left - max(m - size, 2**bits // 2), BLOCK))
            # Each acceptance lowers the limit for those after it. Revise until all agree.
            fits, before = candidates < left, b""
            while fits.tobytes() != before:
                fits, before = candidates < left - fits.cumsum() + fits, fits.tobytes()
            accepted = candidates.compress(fits)
            picks[m - left :][: len(accepted)] = accepted
            left -= len(accepted)
        return picks

    def _bits(self, bits: int, n: int) -> NDArray[np.uint32]:
        """n numbers below 2^bits, made from the upper halves of one word each, or of two."""
        if bits < 16:
            return (self._words(n) >> 16) & (2**bits - 1)
        halves = self._words(2 * n) >> 16
        return (halves[::2] << 16 | halves[1::2]) & (2**bits - 1)

    def _uniforms(self, n: int) -> Floats:
        """n values strictly between 0 and 1: as in R, a word of 0 counts as a half."""
        uniforms = self._words(n).astype(float)
        uniforms *= 2.0**-32
        uniforms[uniforms == 0] = 0.5 / (2**32 - 1)
        return uniforms

    def _words(self, n: int) -> NDArray[np.uint32]:
        """The generator's next n outputs."""
        return self._generator.integers(2**32, size=n, dtype=np.uint32)


def drawn_from_pool(m: int, picks: Ints) -> Ints:
    """What we draw from cells holding 0 ... m - 1, if the last value left fills each hole.

    Step i takes from cell picks[i], and moves the value of cell m - 1 - i there. So a cell's first
    taker gets its own number, and each later one gets what the taker before it moved in.
    """
    size = len(picks)
    keys = np.sort(picks.astype(np.int64) << 32 | np.arange(size))
    cell, step = keys >> 32, keys & np.int64(2**32 - 1)  # by cell, and within a cell by step
    again = cell[1:] == cell[:-1]

    # A moved value may itself have been moved in earlier: trace each back to its first move.
    origin = np.arange(size)
    refilled = np.flatnonzero(np.append(~again, True) & (cell >= m - size))
    origin[m - 1 - cell[refilled]] = step[refilled]
    while (origin != (earlier := origin[origin])).any():
        origin = earlier
    drawn, repeats = picks.copy(), np.flatnonzero(again)
    drawn[step[repeats + 1]] = m - 1 - origin[step[repeats]]
    return drawn


def shifted(standard: Kernel, n: int, centre: Reals, spread: Reals, name: str) -> Floats:
    """centre + spread · standard(n). Like R, draw nothing for a value whose spread is 0."""
    if np.any(spread < 0):
        raise PureregError(f"{name} must not be negative")
    if np.all(spread > 0):
        draws = standard(int(n))
    else:
        draws, varying = np.zeros(n), np.broadcast_to(spread > 0, n)
        draws[varying] = standard(np.count_nonzero(varying))
    draws *= spread
    draws += centre
    return draws


def parameter(name: str, value: ArrayLike, n: int) -> Reals:
    """A finite parameter for n draws. R would recycle a short one, and give NaN for a bad one."""
    check_count("n", n, 0)
    values = real(name, value)
    if values.shape not in ((), (1,), (n,)) or not np.isfinite(values).all():
        raise PureregError(f"{name} must be one finite number, or one for each of the {n} draws")
    return values


def check_population(m: int, size: int) -> None:
    """Refuse a population that `size` draws cannot be made from."""
    check_count("the number of values to sample from", m, 1 if size else 0)
    check_count("size", size, 0)
    if m > LARGEST:
        raise PureregError(f"can sample from at most {LARGEST} values, not {m}")

"""Write golden/values/precise: densities, tails and quantiles worked to 50 digits. Needs mpmath.

Tails come from the hypergeometric power series, which purereg does not use, in so many digits
that subtracting from 1 still leaves 50 of a tail of 1e-300. purereg only suggests where to look.

    python golden/precise.py
"""

import itertools
import json
import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import mpmath as mp

from purereg import distributions

Exact = tuple[mp.mpf, mp.mpf, mp.mpf]  # density, lower tail, upper tail

DIGITS = 380
SERIES = {"maxterms": 10**7, "force_series": True}
TAILS = [1e-299, 1e-120, 1e-12, 0.004, 0.3]
USUAL = [0.5, 1, 7.3, 30, 250, 1e4]
UNEQUAL = [(0.5, 1e7), (3, 4e5), (1e7, 1), (1e7, 300), (2e5, 1e6), (1e7, 1e7)]
PAIRS = [*itertools.product([0.5, 3, 250, 1e4], [1, 28, 700, 1e4]), *UNEQUAL]


def norm(x: mp.mpf) -> Exact:
    return mp.npdf(x), mp.ncdf(x), mp.ncdf(-x)


def cauchy(x: mp.mpf) -> Exact:
    return 1 / (mp.pi * (1 + x * x)), mp.atan2(1, -x) / mp.pi, mp.atan2(1, x) / mp.pi


def beta_parts(x: mp.mpf, y: mp.mpf, a: mp.mpf, b: mp.mpf) -> Exact:
    """x^a y^b / B(a, b) and the two tails, for x + y = 1."""
    if x > y:
        g, upper, lower = beta_parts(y, x, b, a)
        return g, lower, upper
    g = x**a * y**b / mp.beta(a, b)
    lower = g / a * mp.hyp2f1(a + b, 1, a + 1, x, **SERIES)
    return g, lower, 1 - lower


def beta(x: mp.mpf, a: mp.mpf, b: mp.mpf) -> Exact:
    g, lower, upper = beta_parts(x, 1 - x, a, b)
    return g / (x * (1 - x)), lower, upper


def f(x: mp.mpf, df1: mp.mpf, df2: mp.mpf) -> Exact:
    total = df1 * x + df2
    g, lower, upper = beta_parts(df1 * x / total, df2 / total, df1 / 2, df2 / 2)
    return g / x, lower, upper


def t(x: mp.mpf, df: mp.mpf) -> Exact:
    density, _, both = f(x * x, mp.mpf(1), df)
    lower, upper = (both / 2, 1 - both / 2) if x < 0 else (1 - both / 2, both / 2)
    return density * abs(x), lower, upper


def chisq(x: mp.mpf, df: mp.mpf) -> Exact:
    a = df / 2
    g = (x / 2) ** a * mp.exp(-x / 2) / mp.gamma(a)
    lower = g / a * mp.hyp1f1(1, a + 1, x / 2, **SERIES)
    return g / x, lower, 1 - lower


def row(exact: Callable[..., Exact], x: float, parameters: tuple[float, ...]) -> dict[str, float]:
    """The doubles nearest to the true values at x.

    `quantile` belongs to the smaller tail as it is stored. That is x but for the tail's rounding,
    which one Newton step undoes.
    """
    with mp.workdps(DIGITS):
        density, lower, upper = exact(mp.mpf(x), *map(mp.mpf, parameters))
        rounding = float(lower) - lower if lower < upper else upper - float(upper)
        values = {"density": density, "p_lower": lower, "p_upper": upper}
        values["quantile"] = x + rounding / density
    return {key: float(value) for key, value in values.items()}


def points(name: str, parameters: tuple[float, ...]) -> Iterator[float]:
    """Places in the support from one extreme tail to the other."""
    quantile = getattr(distributions, "q" + name)
    for p, lower_tail in itertools.product(TAILS, (True, False)):
        x = float(f"{quantile(p, *parameters, lower_tail=lower_tail):.8g}")
        if 1e-305 < abs(x) < math.inf and not (name == "beta" and x == 1):
            yield x


def write(exact: Callable[..., Exact], cases: Sequence[tuple[float, ...]]) -> None:
    name = exact.__name__
    arguments = [(x, *case) for case in cases for x in points(name, case)]
    rows = [row(exact, x, tuple(case)) for x, *case in arguments]
    stored = {
        "versions": {"mpmath": mp.__version__},
        "given": {"arguments": arguments},
        "values": {key: [values[key] for values in rows] for key in rows[0]},
    }
    path = Path("golden/values/precise") / f"{name}.json"
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(stored, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    write(norm, [()])
    write(cauchy, [()])
    write(t, [(df,) for df in [*USUAL, 2, 3e5, 1e7]])
    write(chisq, [(df,) for df in [*USUAL, 2, 3e5, 1e7]])
    write(f, PAIRS)
    write(beta, [(a / 2, b / 2) for a, b in PAIRS] + [(1e4, 1e4), (9000.1, 0.3)])

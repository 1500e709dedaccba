"""Simulated data for the benchmarks, and the ways in which a user hands data over.

Each sample is a function of a generator, n rows and p predictors, named x1, x2, ...
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np
from numpy.random import Generator

Columns = dict[str, np.ndarray]
Sample = Callable[[Generator, int, int], Columns]


def regression(rng: Generator, p: int, errors: np.ndarray) -> Columns:
    """Predictors in units and with offsets of their own, and slopes both strong and weak."""
    Z = rng.normal(size=(p, len(errors)))
    y = 20 + (rng.normal(size=p) * rng.choice([0.05, 1], p)) @ Z + errors
    Z += rng.uniform(-5, 20, (p, 1))
    Z *= rng.lognormal(size=(p, 1))
    return {"y": y} | {f"x{j + 1}": Z[j] for j in range(p)}


def labels(prefix: str, codes: np.ndarray) -> np.ndarray:
    return np.array([f"{prefix}{k:06}" for k in range(codes.max() + 1)])[codes]


def autoregression(shocks: np.ndarray, phi: float) -> np.ndarray:
    return np.convolve(shocks, phi ** np.arange(80))[: len(shocks)]


def normal(rng: Generator, n: int, p: int) -> Columns:
    return regression(rng, p, rng.normal(size=n))


def heavy_tails(rng: Generator, n: int, p: int) -> Columns:
    return regression(rng, p, rng.standard_t(3, n))


def outliers(rng: Generator, n: int, p: int) -> Columns:
    return regression(rng, p, rng.normal(size=n) + 10 * (rng.random(n) < rng.uniform(0.05, 0.25)))


def ar1(rng: Generator, n: int, p: int) -> Columns:
    errors = autoregression(rng.normal(size=n), rng.uniform(0.3, 0.8))
    return regression(rng, p, errors) | {"t": np.arange(n)}


def arma(rng: Generator, n: int, p: int) -> Columns:
    shocks = np.convolve(rng.normal(size=n), [1, rng.uniform(0.2, 0.6)])[:n]
    return regression(rng, p, autoregression(shocks, rng.uniform(0.3, 0.8))) | {"t": np.arange(n)}


def unequal_groups(rng: Generator, n: int, p: int) -> Columns:
    sd = rng.lognormal(sigma=0.5, size=rng.integers(3, 7))
    g = rng.integers(len(sd), size=n)
    return regression(rng, p, sd[g] * rng.normal(size=n)) | {"g": labels("g", g)}


def blocks(rng: Generator, n: int, p: int) -> Columns:
    """Blocks of unequal sizes, about ten rows each."""
    g = np.sort(rng.integers(n // 10, size=n))
    errors = rng.normal(size=n // 10)[g] + rng.normal(size=n)
    return regression(rng, p, errors) | {"g": labels("g", g)}


def fan(rng: Generator, n: int, p: int) -> Columns:
    v = rng.uniform(1, 10, n)
    return regression(rng, p, v ** rng.uniform(0.5, 1.2) * rng.normal(size=n)) | {"v": v}


def places(rng: Generator, n: int, p: int) -> Columns:
    east, north = rng.uniform(0, 100, (2, n))
    distances = np.hypot(east - east[:, None], north - north[:, None])
    errors = np.linalg.cholesky(np.exp(-distances / rng.uniform(4, 12))) @ rng.normal(size=n)
    return regression(rng, p, errors) | {"east": east, "north": north}


def rounded(rng: Generator, n: int, p: int) -> Columns:
    """Numbers as a file has them: each column to its own few decimals."""
    return {name: x.round(rng.integers(1, 7)) for name, x in normal(rng, n, p).items()}


def dated(rng: Generator, n: int, p: int) -> Columns:
    return rounded(rng, n, p) | {"day": np.datetime64("1990-01-01") + rng.integers(12000, size=n)}


def field_data(rng: Generator, n: int, p: int) -> Columns:
    """Skewed and offset predictors, a factor g, weights w, and sites of 10 rows.

    The times are t, whole with gaps, and u, continuous. `y` has a little of every fault, `sound`
    none, `skewed` needs a log, and `spoiled` has gross errors.
    """
    d = normal(rng, n, p)
    d["x1"] = rng.lognormal(sigma=0.7, size=n)
    g, site = rng.permutation(n) % min(8, n // 10), np.arange(n) // 10
    mean = 40 + d["x1"] + d["x2"] / d["x2"].std() / 2
    serial = np.convolve(rng.standard_t(8, n), [1, 0.5, 0.2])[:n]
    errors = (serial + rng.normal(size=n)[site] / 2) * d["x1"] ** 0.3 * (1 + g / 8)
    noise = rng.normal(size=n)
    return d | {
        "y": mean + g / 3 + errors,
        "sound": mean + noise,
        "skewed": np.exp((mean - mean.mean() + noise) / 2),
        "spoiled": mean + noise + 12 * (np.arange(n) % 17 == 5),
        "g": labels("g", g),
        "site": labels("s", site),
        "w": rng.uniform(0.5, 2, n),
        "t": rng.integers(1, 4, n).cumsum(),
        "u": rng.uniform(0.1, 2, n).cumsum(),
        "east": rng.uniform(0, 10, n),
        "north": np.arange(n) % 10 + rng.uniform(0, 1, n),
    }


def f_values(rng: Generator, n: int, p: int) -> Columns:
    return {"y": rng.f(5, 20, n)}


def predictors(d: Columns) -> list[str]:
    return [name for name in d if name.startswith("x")]


def formula(d: Columns) -> str:
    return "y ~ " + " + ".join(predictors(d) or ["1"])


def as_matrix(d: Columns) -> dict[str, Any]:
    names = predictors(d)
    others = {name: d[name] for name in d.keys() - names}
    return {"f": "y ~ X", "d": others | {"X": np.column_stack([d[name] for name in names])}}


# Each gives the formula `f` and the data `d` of a job.
INTERFACES: dict[str, Callable[[Columns], dict[str, Any]]] = {
    "arrays": lambda d: {"f": formula(d), "d": d},
    "matrix": as_matrix,
    "pandas": lambda d: {"f": formula(d), "d": import_module("pandas").DataFrame(d)},
    "polars": lambda d: {"f": formula(d), "d": import_module("polars").DataFrame(d)},
}

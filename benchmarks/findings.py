"""How often does `diagnose` cry wolf, and how often does it name a fault that was planted?

    python benchmarks/findings.py [--draws 400]

The targets: at most 10% of sound models get any finding, and at 100 rows each fault is named at
least 85% of the time. The exit status says whether both were met.
"""

import argparse
import sys
from collections.abc import Callable

import numpy as np

import purereg as pr

Data = dict[str, np.ndarray]
Random = np.random.Generator

SIZES = (30, 50, 100, 300, 1000)


def numbered(X: np.ndarray) -> Data:
    return {f"z{j}": column for j, column in enumerate(X.T)}


# Each design is a formula and its predictors. The mean is the sum of the numeric ones.
DESIGNS: dict[str, tuple[str, Callable[[Random, int], Data]]] = {
    "1 uniform": ("y ~ .", lambda rng, n: {"x": rng.uniform(1, 10, n)}),
    "1 evenly spaced": ("y ~ .", lambda rng, n: {"x": np.linspace(1, 10, n)}),
    "1 lognormal": ("y ~ .", lambda rng, n: {"x": rng.lognormal(1, 1, n)}),
    "3 normal": ("y ~ .", lambda rng, n: numbered(rng.normal(size=(n, 3)))),
    "5 correlated": (
        "y ~ .",
        lambda rng, n: numbered(rng.normal(size=(n, 5)) + rng.normal(size=(n, 1))),
    ),
    "8 normal": ("y ~ .", lambda rng, n: numbered(rng.normal(size=(n, 8)))),
    "quadratic": ("y ~ x + I(x^2)", lambda rng, n: {"x": rng.uniform(1, 10, n)}),
    "slope * factor": (
        "y ~ x * g",
        lambda rng, n: {"x": rng.uniform(1, 10, n), "g": np.resize(list("abc"), n)},
    ),
}

# Each fault is the kind that should be named, and the errors, given x.
FAULTS: dict[str, tuple[str, Callable[[Random, np.ndarray], np.ndarray]]] = {
    "SD ~ x": ("variance", lambda rng, x: 0.5 * x * rng.normal(size=len(x))),
    "t2 errors": ("normality", lambda rng, x: rng.standard_t(2, len(x))),
    "phi = 0.6": ("autocorrelation", lambda rng, x: autoregression(rng, len(x), 0.6)),
    "bend": ("nonlinearity", lambda rng, x: bend(x) + rng.normal(size=len(x))),
    "7 SD outlier": ("outlier", lambda rng, x: with_outlier(rng, len(x))),
}

SETTINGS: dict[str, Callable[[Random, int], Data]] = {
    "x in (1, 10)": lambda rng, n: {"x": rng.uniform(1, 10, n)},
    "x in (0, 10)": lambda rng, n: {"x": rng.uniform(0, 10, n)},
    "x in (1, 5)": lambda rng, n: {"x": rng.uniform(1, 5, n)},
    "x evenly spaced": lambda rng, n: {"x": np.linspace(1, 10, n)},
    "x lognormal": lambda rng, n: {"x": rng.lognormal(1, 0.6, n)},
    "x and 2 others": lambda rng, n: {
        "x": rng.uniform(1, 10, n),
        **numbered(rng.normal(0, 3, (n, 2))),
    },
    "x and 5 others": lambda rng, n: {
        "x": rng.uniform(1, 10, n),
        **numbered(rng.normal(0, 3, (n, 5))),
    },
}


def autoregression(rng: Random, n: int, phi: float) -> np.ndarray:
    return np.convolve(rng.normal(size=n + 50), phi ** np.arange(51), mode="valid")


def bend(x: np.ndarray) -> np.ndarray:
    """A parabola whose departure from a line has 0.6 of the errors' SD."""
    curve = pr.lm("square ~ x", {"square": x * x, "x": x}).residuals
    return 0.6 * curve / curve.std()


def with_outlier(rng: Random, n: int) -> np.ndarray:
    errors = rng.normal(size=n)
    errors[rng.integers(n)] = rng.choice([-7, 7])
    return errors


def kinds_found(formula: str, data: Data, errors: np.ndarray) -> set[str]:
    mean = sum(column for column in data.values() if column.dtype.kind == "f")
    fit = pr.lm(formula, {**data, "y": 2 + mean + errors})
    return {finding.kind for finding in pr.diagnose(fit).findings}


def false_alarm_rate(design: str, n: int, draws: int) -> float:
    rng, (formula, predictors) = np.random.default_rng(n), DESIGNS[design]
    found = (kinds_found(formula, predictors(rng, n), rng.normal(size=n)) for _ in range(draws))
    return sum(map(bool, found)) / draws


def detection_rate(fault: str, setting: str, draws: int) -> float:
    rng, (kind, errors) = np.random.default_rng(1), FAULTS[fault]
    samples = (SETTINGS[setting](rng, 100) for _ in range(draws))
    return sum(kind in kinds_found("y ~ .", d, errors(rng, d["x"])) for d in samples) / draws


def table(title: str, rows: list[str], columns: list, rate: Callable[..., float]) -> list[float]:
    """Print the rate for each row and column as it comes, and return them all."""
    print(f"{title}\n{'':16}" + "".join(f"{column:>13}" for column in columns))
    rates = []
    for row in rows:
        rates += [rate(row, column) for column in columns]
        print(f"{row:16}" + "".join(f"{r:13.1%}" for r in rates[-len(columns) :]), flush=True)
    return rates


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--draws", type=int, default=400, help="data sets for each cell")
    draws = parser.parse_args().draws
    alarms = table(
        "Sound models with any finding, by predictors and rows",
        list(DESIGNS),
        list(SIZES),
        lambda design, n: false_alarm_rate(design, n, draws),
    )
    hits = table(
        "\nPlanted faults that were named, at 100 rows",
        list(SETTINGS),
        list(FAULTS),
        lambda setting, fault: detection_rate(fault, setting, draws),
    )
    print(f"\nFalse alarms: mean {np.mean(alarms):.1%}, worst {max(alarms):.1%} (target 10%)")
    print(f"Faults named: mean {np.mean(hits):.1%}, worst {min(hits):.1%} (target 85%)")
    return int(max(alarms) > 0.10 or min(hits) < 0.85)


if __name__ == "__main__":
    sys.exit(main())

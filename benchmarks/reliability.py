"""How often do 95% intervals cover the truth, and how many bad rows does each fitter survive?

    python benchmarks/reliability.py [--samples 1000] [intervals] [breakdown]

Every sample has 100 rows, and every true coefficient is 0.
"""

import argparse
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import purereg as pr

N = 100
FITTERS: dict[str, Callable[..., Any]] = {
    "lm": pr.lm,
    "gls": partial(pr.gls, correlation=pr.AR1()),
    "rlm": pr.rlm,
    "MM": partial(pr.rlm, method="MM"),
    "lts": pr.lts,
}

# The fitter, the errors, the number of predictors, and the kinds of bootstrap.
BOTH = ("residual", "case")
SETTINGS = [
    ("lm", "normal", 2, BOTH),
    ("lm", "normal", 15, BOTH),
    ("lm", "unequal", 2, ("case",)),
    ("gls", "phi = 0.6", 2, ("residual",)),
    ("gls", "phi = 0.85", 2, ("residual",)),
    ("rlm", "normal", 2, BOTH),
    ("rlm", "t3", 2, BOTH),
    ("MM", "normal", 2, BOTH),
    ("MM", "t3", 2, BOTH),
    ("MM", "10% bad leverage", 2, BOTH),
    ("lts", "normal", 2, BOTH),
    ("lts", "t3", 2, BOTH),
    ("lts", "10% bad leverage", 2, BOTH),
]


def sample(rng: np.random.Generator, errors: str, p: int) -> dict[str, np.ndarray]:
    """The first predictor is a trend, which is what autocorrelation harms most."""
    X = rng.normal(size=(N, p))
    X[:, 0] = np.linspace(-1.7, 1.7, N)
    y = rng.standard_t(3, N) if errors == "t3" else rng.normal(size=N)
    if errors == "unequal":
        y *= X[:, 0] + 2
    if errors.endswith("leverage"):
        X[::10, 1] += 10
        y[::10] += 30
    if errors.startswith("phi"):
        phi = float(errors.split()[-1])
        for t in range(1, N):
            y[t] = phi * y[t - 1] + np.sqrt(1 - phi**2) * y[t]
    return {"X": X, "y": y}


def intervals(samples: int) -> None:
    print(
        "| Fitter | Errors | Predictors | Samples | Formula | Residual bootstrap | Case bootstrap |"
    )
    print("|---|---|---|---|---|---|---|")
    for name, errors, p, kinds in SETTINGS:
        rng = np.random.default_rng(0)
        slow = name in ("MM", "lts")  # each of their draws is a whole search
        count, draws = (samples // 4, 199) if slow else (samples, 499)
        covered: dict[str, list[np.ndarray]] = {"formula": [], "residual": [], "case": []}
        for seed in range(count):
            fit = FITTERS[name]("y ~ X", sample(rng, errors, p))
            ends = {k: pr.bootstrap(fit, draws=draws, kind=k, seed=seed).interval() for k in kinds}
            if name != "lts":
                ends["formula"] = fit.confint()
            for kind, interval in ends.items():
                covered[kind].append((interval[:, 0] < 0) & (interval[:, 1] > 0))
        cells = [span(100 * np.mean(hits, axis=0)) if hits else "" for hits in covered.values()]
        print(f"| {name} | {errors} | {p} | {count} | {' | '.join(cells)} |", flush=True)


def span(percentages: np.ndarray) -> str:
    """From the worst covered coefficient to the best."""
    return f"{percentages.min():.1f} to {percentages.max():.1f}"


def breakdown(samples: int) -> None:
    """The share of fits whose slope is pulled over half way to a remote cluster's."""
    percentages = (10, 20, 30, 40, 45)
    print("| Bad leverage points | " + " | ".join(f"{k}%" for k in percentages) + " |")
    print("|---" * (len(percentages) + 1) + "|")
    for name in ("lm", "rlm", "MM", "lts"):
        rng, cells = np.random.default_rng(0), []
        for k in percentages:
            broken = []
            for _ in range(samples // 4):
                X, y = rng.normal(size=(N, 2)), rng.normal(size=N)
                X[:k, 0] += 10
                y[:k] += 100
                broken.append(FITTERS[name]("y ~ X", {"X": X, "y": y}).coef[1] > 5)
            cells.append(f"{100 * np.mean(broken):.0f}%")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    tables = {"intervals": intervals, "breakdown": breakdown}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tables", nargs="*", default=list(tables))
    parser.add_argument("--samples", type=int, default=1000)
    options = parser.parse_args()
    warnings.simplefilter("ignore", pr.PureregWarning)
    for name in options.tables:
        tables[name](options.samples)
        print()


if __name__ == "__main__":
    main()

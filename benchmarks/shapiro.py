"""How often shapiro_test rejects at the 5% level after each kind of fit.

python benchmarks/shapiro.py [samples]
"""

import sys
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import purereg as pr

FITTERS: dict[str, Callable[..., Any]] = {
    "lm": pr.lm,
    "Huber": pr.rlm,
    "MM": partial(pr.rlm, method="MM"),
    "lts": pr.lts,
}
SOUND = [(12, 2), (15, 6), (20, 5), (30, 10), (50, 10), (100, 5)]
FAULTY = [(30, 3), (100, 5)]
FAULTS = ["t with 3 df", "skewed", "a tenth bad leverage points"]


def sample(rng: np.random.Generator, n: int, p: int, errors: str) -> dict[str, Any]:
    X, y = rng.normal(size=(n, p - 1)), rng.normal(size=n)
    if errors == "t with 3 df":
        y = rng.standard_t(3, n)
    elif errors == "skewed":
        y = rng.chisquare(4, n)
    elif errors != "normal":
        X[: n // 10, 0] += 10
        y[: n // 10] += 12
    return {"X": X, "y": y}


def main(samples: int) -> None:
    print("| Errors | Rows × coefficients |", " | ".join(FITTERS), "|")
    print("|---|---|" + "--:|" * len(FITTERS))
    designs = [("normal", *shape) for shape in SOUND]
    for errors, n, p in designs + [(fault, *shape) for fault in FAULTS for shape in FAULTY]:
        rng, rejected = np.random.default_rng(n + p), np.zeros(len(FITTERS))
        for _ in range(samples):
            data = sample(rng, n, p, errors)
            fits = (fitter("y ~ X", data) for fitter in FITTERS.values())
            rejected += [pr.shapiro_test(fit).p_value < 0.05 for fit in fits]
        shares = " | ".join(f"{100 * count / samples:.1f}" for count in rejected)
        print(f"| {errors} | {n} × {p} | {shares} |", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore", pr.PureregWarning)
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 400)

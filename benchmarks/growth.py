"""How do time and memory grow with the rows, up to 10⁷ × 10? Needs about 5 GB.

    python benchmarks/growth.py

Ten times the rows should cost at most about twelve times the time, and the peak memory should
stay within four times the design matrix plus 64 MB.
"""

from collections.abc import Callable
from typing import Any

from jobs import Columns, regression
from peers import measure

import purereg as pr

FITS: dict[str, Callable[[Columns], Any]] = {
    "lm": lambda d: pr.lm("y ~ .", d).std_error,
    "lm and influence": lambda d: pr.influence(pr.lm("y ~ .", d)).cooks_distance,
    "gls": lambda d: pr.gls("y ~ .", d, correlation=pr.AR1()).std_error,
    "rlm": lambda d: pr.rlm("y ~ .", d).std_error,
    "rlm, MM": lambda d: pr.rlm("y ~ .", d, method="MM").std_error,
    "lts": lambda d: pr.lts("y ~ .", d).coef,
}


def main() -> None:
    data = {n: regression(n, 10, "t") for n in (10**5, 10**6, 10**7)}
    print("| Job | 10⁵ rows, s | 10⁶ rows, s | 10⁷ rows, s | Last growth | Peak over design, 10⁷ |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, fit in FITS.items():
        runs = [measure(lambda d=d, fit=fit: fit(d), len) for d in data.values()]
        times = " | ".join(f"{run.seconds:#.2g}".rstrip(".") for run in runs)
        growth, memory = runs[2].seconds / runs[1].seconds, runs[2].megabytes * 2**20 / 88e7
        print(f"| {name} | {times} | {growth:.1f}× | {memory:.1f}× |", flush=True)


if __name__ == "__main__":
    main()

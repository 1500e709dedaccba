"""How do time and memory grow with the rows, and with the columns?

    python benchmarks/growth.py [NAME ...] [--seed N] [--cpu] [--scale FACTOR]

Ten times the rows should cost at most about twelve times the time, and twice the columns four to
eight times. Peak memory should stay within four times the design matrix, plus a constant.
"""

import argparse
import sys
import tracemalloc
import warnings
from collections.abc import Iterator

import numpy as np
import samples
from peers import Call, Stopwatch, python_scope, reason, time_limit
from samples import Columns

LIMIT = 20  # seconds for one call

LONG = {
    "lm": "pr.lm(f, d).p_value",
    "lm and influence": "pr.influence(pr.lm(f, d)).cooks_distance",
    "diagnose": "pr.diagnose(pr.lm(f, d))",
    "gls AR1": "pr.gls(f, d, correlation=pr.AR1()).p_value",
    "gls ARMA": "pr.gls(f, d, correlation=pr.ARMA(1, 1)).p_value",
    "gls CompSymm": "pr.gls(f, d, correlation=pr.CompSymm('site')).p_value",
    "gls VarIdent": "pr.gls(f, d, variance=pr.VarIdent('g')).p_value",
    "gls VarPower": "pr.gls(f, d, variance=pr.VarPower('v')).p_value",
    "rlm": "pr.rlm(f, d).p_value",
    "rlm, MM": "pr.rlm(f, d, method='MM').p_value",
    "lts": "pr.lts(f, d).coef",
}
WIDE = {
    "lm, columns": "pr.lm(f, d).p_value",
    "lm, one column aliased": "pr.lm(f + ' + I(x1 + x2)', d).p_value",
    "lm, levels": "pr.lm('y ~ x1 + level', d).p_value",
    "drop1, columns": "pr.drop1(pr.lm(f, d))",
    "means, levels": "pr.means(pr.lm('y ~ x1 + level', d), 'level')",
}
ITERATIVE = {
    "gls AR1, columns": "pr.gls(f, d, correlation=pr.AR1()).p_value",
    "rlm, columns": "pr.rlm(f, d).p_value",
}
TABLES = [
    (LONG, [(10**4, 10), (10**5, 10), (10**6, 10)]),
    (WIDE, [(3_000, 500), (3_000, 1_000), (3_000, 2_000)]),
    (ITERATIVE, [(3_000, 125), (3_000, 250), (3_000, 500)]),
]


def sample(seed: int, n: int, p: int) -> Columns:
    """Heavy tails and serial correlation, and columns to group by."""
    rng = np.random.default_rng(seed)
    d = samples.regression(rng, p, np.convolve(rng.standard_t(3, n), [1, 0.5, 0.2])[:n])
    level = samples.labels("l", rng.permutation(n) % p)
    return d | {
        "level": level,
        "g": rng.integers(5, size=n),
        "site": np.arange(n) // 10,
        "v": rng.uniform(1, 9, n),
    }


def table(
    jobs: dict[str, str], shapes: list[tuple[int, int]], options: argparse.Namespace
) -> Iterator[list[str]]:
    """Memory is measured on the last and largest shape."""
    jobs = {
        name: code for name, code in jobs.items() if any(text in name for text in options.names)
    }
    if not jobs:
        return
    yield ["Job", *(f"{n:,} × {p:,}, s" for n, p in shapes), "Last growth", "Peak over design"]
    yield ["---", *["--:"] * (len(shapes) + 2)]
    data = [samples.INTERFACES["arrays"](sample(options.seed, n, p)) for n, p in shapes]
    stopwatch, (n, p) = Stopwatch(0.1, 0.5, options.cpu), shapes[-1]
    for name, code in jobs.items():
        times: list[float] = []
        try:
            for names in data:
                with time_limit(LIMIT):
                    times.append(stopwatch.least(Call(code), **names).seconds)
            with time_limit(LIMIT):
                peak = peak_bytes(code, python_scope(**data[-1]))
            last = [f"{times[-1] / times[-2]:.1f}×", f"{peak / (8 * n * (p + 1)):.1f}×"]
        except Exception as error:
            last = [f"FAILED: {reason(error)}", *[""] * (len(shapes) - len(times) + 1)]
        yield [name, *(f"{seconds:#.2g}".rstrip(".") for seconds in times), *last]


def peak_bytes(code: str, scope: dict[str, object]) -> int:
    """In a call of its own, because tracing slows it."""
    tracemalloc.start()
    try:
        eval(code, scope)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add(
        "names", nargs="*", default=[""], metavar="NAME", help="run the jobs that hold any of these"
    )
    add("--seed", type=int, default=0, help="of the data")
    add("--cpu", action="store_true", help="count processor time, for a busy machine")
    add("--scale", type=float, default=1, metavar="FACTOR", help="multiply the sizes by this")
    options = parser.parse_args()
    warnings.simplefilter("ignore")

    failed = False
    for jobs, shapes in TABLES:
        shapes = [
            (int(n * options.scale), p if jobs is LONG else int(p * options.scale))
            for n, p in shapes
        ]
        for row in table(jobs, shapes, options):
            print(f"| {' | '.join(row)} |", flush=True)
            failed |= any(cell.startswith("FAILED") for cell in row)
        print()
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

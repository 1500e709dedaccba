"""How good are the searches of lts and MM? The constants of solvers/robust/ were tuned on this.

    python benchmarks/robust_search.py minima   how close each comes to the lowest objective
    python benchmarks/robust_search.py wide     whether they resist outliers with many coefficients
    python benchmarks/robust_search.py limit    their time just under the limit on coefficients

It uses only the fitters, so it also runs on another release that is first on PYTHONPATH.
"""

import sys
import time
import warnings

import numpy as np

import purereg as pr

Data = dict[str, np.ndarray]

# Rows, coefficients and samples.
SHAPES = [
    (30, 2, 40), (25, 4, 40), (50, 6, 24), (50, 10, 16), (120, 4, 16),
    (300, 8, 12), (1000, 6, 12), (10_000, 6, 8), (100_000, 6, 4),
]  # fmt: skip
SEEDS = 4  # the longer search is the best of so many
FAULTS = ("response", "leverage", "cluster")


def mixed_sample(n: int, p: int, k: int) -> Data:
    """In turn: normal errors, heavy tails and skewed predictors, outliers in y, outliers in X."""
    rng = np.random.default_rng([n, p, k])
    X, e = rng.normal(size=(n, p - 1)), rng.normal(size=n)
    if k % 4 == 1:
        X, e = np.exp(X), rng.standard_t(2, n)
    y, bad = X.sum(axis=1) + e, int((0.3 if p < 8 else 0.15) * (n - p))
    y[:bad] += 8 * (k % 4 == 2)
    X[:bad, 0] += 6 * (k % 4 == 3)
    return {"y": y, "X": X}


def faulty_sample(n: int, p: int, fault: str, bad: int, seed: int) -> Data:
    """The true coefficients are 0. The predictors are rotated, so that no one shows the fault."""
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(n, p - 1)), rng.normal(size=n)
    if fault == "cluster":
        X[:bad], y[:bad] = X[:bad] / 10, y[:bad] / 10
    X[:bad, 0] += 0 if fault == "response" else 10
    y[:bad] += {"response": 10, "leverage": 20, "cluster": 60}[fault]
    return {"y": y, "X": X @ np.linalg.qr(rng.normal(size=(p - 1, p - 1)))[0]}


def minima() -> None:
    print("| Rows × coefficients | lts, geometric mean of Q | Above the longer search | MM, of s |")
    print("|---|--:|--:|--:|")
    for n, p, count in SHAPES:
        samples = [mixed_sample(n, p, k) for k in range(count)]
        Q = np.log([[pr.lts("y ~ X", d, seed=s).objective for s in range(SEEDS)] for d in samples])
        scale = np.log([pr.rlm("y ~ X", d, method="MM").scale for d in samples])
        excess = (Q - Q.min(axis=1, keepdims=True)).mean()
        means = np.exp(Q.mean()), np.exp(scale.mean())
        print(f"| {n:,} × {p} | {means[0]:.5g} | {excess:.2%} | {means[1]:.6g} |", flush=True)


def wide(n: int = 300, p: int = 30, count: int = 4) -> None:
    print(f"Of {count} samples of {n} × {p}, those in which lts (MM) leaves the bad rows out\n")
    print("| Bad rows |", " | ".join(FAULTS), "|\n|---|--:|--:|--:|")
    for share in (0.1, 0.2, 0.3):
        cells, bad = [], int(share * n)
        for fault in FAULTS:
            samples = [faulty_sample(n, p, fault, bad, seed) for seed in range(count)]
            trimmed = [pr.lts("y ~ X", d).subset for d in samples]
            smooth = [pr.rlm("y ~ X", d, method="MM").robust_weights for d in samples]
            clean = [sum(w[:bad].mean() < 0.1 for w in fits) for fits in (trimmed, smooth)]
            cells.append(f"{clean[0]} ({clean[1]})")
        print(f"| {share:.0%} |", " | ".join(cells), "|", flush=True)


def limit() -> None:
    data = faulty_sample(1000, 199, "response", bad=200, seed=0)
    for fitter, method in ((pr.lts, "fast"), (pr.rlm, "MM"), (pr.lts, "mass")):
        start = time.process_time()
        fit = fitter("y ~ X", data, method=method)
        seconds, found = time.process_time() - start, fit.is_outlier[:200].sum()
        print(f"1,000 × 199, {method}: {seconds:.1f} s, {found} of 200 outliers found", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore", pr.PureregWarning)
    {"minima": minima, "wide": wide, "limit": limit}[sys.argv[1]]()

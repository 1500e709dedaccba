"""How often do 95% intervals cover the truth, and how many bad rows does each fitter survive?

    python benchmarks/reliability.py [--samples 1000] [intervals] [searches] [lts] [breakdown]

Every true coefficient is 0, and p counts the intercept. gls_coverage.py does the same for gls.
"""

import argparse
import warnings
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

import purereg as pr

FITTERS: dict[str, Callable[..., Any]] = {
    "lm": pr.lm,
    "rlm": pr.rlm,
    "MM": partial(pr.rlm, method="MM"),
    "lts": pr.lts,
}
SHAPES = [(8, 2), (20, 2), (20, 5), (50, 10), (100, 3), (120, 30)]  # rows and coefficients
NORMAL = [("normal", n, p) for n, p in SHAPES]
OTHER = [("t3", 20, 2), ("t3", 50, 10), ("t3", 100, 3)]
LEVERAGE = [("10% bad leverage", 50, 10), ("10% bad leverage", 100, 3)]


def sample(rng: np.random.Generator, errors: str, n: int, p: int) -> tuple[str, dict[str, Any]]:
    """A formula and its data."""
    X = rng.normal(size=(n, p - 1))
    y = rng.standard_t(3, n) if errors == "t3" else rng.normal(size=n)
    if errors == "unequal":
        y *= np.exp(X[:, 0] / 2)
    if errors.endswith("leverage"):
        X[::10, 0] += 10
        y[::10] += 30
    return ("y ~ X", {"X": X, "y": y}) if p > 1 else ("y ~ 1", {"y": y})


def intervals(samples: int) -> None:
    """lm and rlm: coverage over all coefficients, from bootstraps of 199 draws."""
    heading("Fitter, Errors, Rows, p, Formula, Residual draws, Their std_error / true, Case draws")
    for name in ("lm", "rlm"):
        for errors, n, p in [*NORMAL, *OTHER, ("unequal", 20, 2), ("unequal", 100, 3)]:
            rng, hits, errors_of, coef = np.random.default_rng(0), [], [], []
            for seed in range(samples // p * 2):  # each coefficient is a trial
                fit = FITTERS[name](*sample(rng, errors, n, p))
                draws, cases = (
                    pr.bootstrap(fit, draws=199, kind=kind, seed=seed)
                    for kind in ("residual", "case")
                )
                hits.append(
                    [covers(e) for e in (fit.confint(), draws.interval(), cases.interval())]
                )
                errors_of.append(draws.std_error)
                coef.append(fit.coef)
            formula, residual, case = map(percent, np.swapaxes(hits, 0, 1))
            row([name, errors, n, p, formula, residual, size_ratio(errors_of, coef), case])


def searches(samples: int) -> None:
    """MM and lts, for which each draw is a whole search."""
    heading("Fitter, Errors, Rows, p, Samples, Formula, Residual draws, Their std_error / true")
    for name in ("MM", "lts"):
        for errors, n, p in [*NORMAL, *OTHER, *LEVERAGE]:
            rng, count = np.random.default_rng(0), affordable(samples, n, p)
            fits = [FITTERS[name](*sample(rng, errors, n, p)) for _ in range(count)]
            formula = percent([covers(fit.confint()) for fit in fits]) if name == "MM" else ""
            row([name, errors, n, p, count, formula, *warp_speed(fits)])


def lts(samples: int) -> None:
    """The scale and the outliers of lts, on clean data and with a fifth of the rows 8σ out."""
    heading("Rows, p, h, Samples, Mean scale, Clean rows flagged, Residual draws, Outliers found")
    for n, p in [
        (4, 1),
        (8, 2),
        (12, 3),
        (30, 2),
        (24, 6),
        (50, 10),
        (80, 20),
        (120, 30),
        (400, 8),
    ]:
        for h in sorted({n // 2 + (p + 1) // 2, max(n * 7 // 8, 3), n}):
            rng, count = np.random.default_rng(1), affordable(samples, n, p)
            fits = [pr.lts(*sample(rng, "normal", n, p), h=h) for _ in range(count)]
            scale = f"{np.mean([fit.scale for fit in fits]):.2f}"
            flagged = percent([fit.is_outlier for fit in fits])
            bad, found = np.arange(n) < n // 5, []
            for _ in range(count // 2 if 0 < bad.sum() <= n - h else 0):
                formula, data = sample(rng, "normal", n, p)
                found.append(
                    pr.lts(formula, data | {"y": data["y"] + 8 * bad}, h=h).is_outlier[bad]
                )
            row(
                [
                    n,
                    p,
                    h,
                    count,
                    scale,
                    flagged,
                    warp_speed(fits)[0],
                    (found and percent(found)) or "",
                ]
            )


def breakdown(samples: int) -> None:
    """The share of fits whose slope is pulled over half way to a remote cluster's."""
    percentages = (10, 20, 25, 30, 35, 40, 45)
    heading("Fitter, Rows, p, " + ", ".join(f"{k}% bad" for k in percentages))
    for name in FITTERS:
        shapes = [(100, 2), (100, 5), (100, 10), (200, 20), (300, 30)]
        for n, p in shapes if name in ("MM", "lts") else shapes[:1]:
            rng, cells = np.random.default_rng(0), []
            for k in percentages:
                broken, bad = [], np.arange(n) < n * k // 100
                for _ in range(affordable(samples // 4, n, p)):
                    formula, data = sample(rng, "normal", n, p)
                    data["X"][bad, 0] += 10
                    data["y"][bad] += 100
                    broken.append(FITTERS[name](formula, data).coef[1] > 5)
                cells.append(f"{np.mean(broken):.0%}")
            row([name, n, p, *cells])


def warp_speed(
    fits: list[Any], kind: str = "residual", terms: Any = slice(None)
) -> tuple[str, str]:
    """The bootstrap's coverage and the size of its standard errors, from one draw a sample.

    Over its own standard error, a draw's error has about the same distribution in every sample.
    So the draws of all samples together give the critical values that each would find with many.
    Giacomini, Politis and White (2013), Econometric Theory 29, 567.
    """
    observed, drawn, moves = [], [], []
    for seed, fit in enumerate(fits):
        draw = pr.bootstrap(fit, draws=1, kind=kind, seed=seed)
        move = draw.samples[0] - fit.coef
        if draw.scale_df is None:
            unit, ratio, widening = fit.std_error, draw.error_ratios[0], 1.0
        else:  # lts takes percentiles, which grow with its inliers' sigma
            X = fit.model_matrix[~fit.bad_leverage]
            unit, ratio = fit.reweighted.sigma * np.linalg.inv(X.T @ X).diagonal() ** 0.5, 1.0
            widening = pr.distributions.qt(0.975, draw.scale_df) / pr.distributions.qnorm(0.975)
        observed.append((fit.coef / unit / widening)[terms])
        drawn.append((move / unit / ratio)[terms])
        moves.append(move[terms])
    critical = np.nanquantile(np.abs(drawn), 0.95)
    return percent(np.abs(observed) < critical), size_ratio(moves, [f.coef[terms] for f in fits])


def affordable(samples: int, n: int, p: int) -> int:
    """Fewer samples where a search is slow. Their many rows and coefficients make up for it."""
    return max(samples // 50, min(samples, 15 * samples // (n + p * p)))


def covers(ends: np.ndarray, truth: float = 0) -> np.ndarray:
    return (ends[..., 0] <= truth) & (truth <= ends[..., 1])


def size_ratio(estimated: Any, true: Any) -> str:
    return f"{np.sqrt(np.nanmean(np.square(estimated)) / np.mean(np.square(true))):.2f}"


def percent(hits: Any) -> str:
    return f"{100 * np.mean(hits):.1f}"


def heading(names: str) -> None:
    row(names.split(", "))
    print("|---" * len(names.split(", ")) + "|")


def row(cells: Iterable[object]) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def run(tables: Iterable[Callable[[int], None]], description: str) -> None:
    """Print the tables that the command line names, or all."""
    named = {table.__name__: table for table in tables}
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("tables", nargs="*", default=list(named))
    parser.add_argument("--samples", type=int, default=1000)
    options = parser.parse_args()
    warnings.simplefilter("ignore", pr.PureregWarning)
    for name in options.tables:
        named[name](options.samples)
        print()


if __name__ == "__main__":
    run([intervals, searches, lts, breakdown], __doc__)

"""How many digits of NIST's certified least-squares results does each program get right?

    python benchmarks/accuracy.py FOLDER

FOLDER holds the .dat files of NIST's Statistical Reference Datasets for linear least squares.
Each cell is the least number of correct digits among the coefficients / the standard errors.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
from peers import R, Skipped

import purereg as pr

HEADER_LINES = 60


def read_set(path: Path) -> tuple[np.ndarray, np.ndarray, bool, np.ndarray]:
    """X without its intercept, y, whether there is an intercept, and the certified values."""
    lines = path.read_text().splitlines()
    certified = {
        int(words[0][1:]): [float(word) for word in words[1:]]
        for words in map(str.split, lines[:HEADER_LINES])
        if len(words) == 3 and words[0][0] == "B" and words[0][1:].isdigit()
    }
    y, *columns = np.loadtxt(lines[HEADER_LINES:], unpack=True)
    if len(columns) == 1:  # the model is a polynomial
        columns = [columns[0] ** np.array([power]) for power in certified if power]
    return np.column_stack(columns), y, 0 in certified, np.array(list(certified.values())).T


def digits(results: np.ndarray, certified: np.ndarray) -> str:
    error = np.abs(results - certified) / np.where(certified, np.abs(certified), 1)
    worst = np.fmin(error, 1).max(axis=1).clip(min=1e-15)  # a dropped coefficient scores 0
    return " / ".join(f"{abs(np.log10(e)):.1f}" for e in worst)


def by_purereg(X: np.ndarray, y: np.ndarray, intercept: bool) -> list[np.ndarray]:
    fit = pr.lm(f"y ~ {int(intercept)} + X", {"y": y, "X": X})
    return [fit.coef, fit.std_error]


def by_statsmodels(X: np.ndarray, y: np.ndarray, intercept: bool) -> list[np.ndarray]:
    from statsmodels.api import OLS, add_constant

    fit = OLS(y, add_constant(X) if intercept else X).fit()
    return [fit.params, fit.bse]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    paths = sorted(parser.parse_args().folder.glob("*.dat"))
    if not paths:
        parser.error("the folder has no .dat files")
    r = R()

    def by_r(X: np.ndarray, y: np.ndarray, intercept: bool) -> list[np.ndarray]:
        r.send({"y": y} | {f"x{j}": column for j, column in enumerate(X.T)})
        return r.run(
            f"m <- lm(y ~ {int(intercept)} + ., d); unname(rbind(coef(m), sqrt(diag(vcov(m)))))"
        )

    print("| Set | purereg | R lm | statsmodels OLS |\n|---|--:|--:|--:|")
    for path in paths:
        *problem, certified = read_set(path)
        cells = []
        for solver in (by_purereg, by_r, by_statsmodels):
            try:
                with warnings.catch_warnings(record=True):
                    cells.append(digits(np.array(solver(*problem), dtype=float), certified))
            except (Skipped, ImportError):
                cells.append("skipped")
        print(f"| {path.stem} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()

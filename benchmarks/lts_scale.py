"""Fit the six constants of the small-sample correction in purereg/fits/lts_scale.py.

    python benchmarks/lts_scale.py [--effort 1]

It runs `lts` on clean normal samples of many shapes, finds the g that would make each shape's
mean scale right, and fits `search_gain` to those by weighted least squares. Run it again if the
search changes. `reliability.py` checks the result on other shapes. Needs scipy.
"""

import argparse
import warnings
from collections.abc import Iterator

import numpy as np
from scipy.optimize import least_squares

import purereg as pr
from purereg.fits.lts_scale import GAIN, search_gain
from purereg.progress import with_progress

LACK_OF_FIT = 0.015  # added to each standard error, so that no cheap shape decides everything


def shapes() -> Iterator[tuple[int, int, int]]:
    """Rows, coefficients and h, which goes from near p, through the default, to near n."""
    for p in (1, 2, 3, 5, 10, 18, 30):
        for n in (3 * p + 1, 4 * p + 1, 7 * p + 2, 15 * p, 50 * p):
            if n <= 500:
                default = n // 2 + (p + 1) // 2
                low = (p + 1 + (default - p) // k for k in (5, 2))
                for h in sorted({*low, default, (default + n) // 2, n - 1 - n // 12}):
                    yield n, p, h


def needed_gain(n: int, p: int, h: int, effort: float) -> tuple[float, float]:
    """The g that makes the mean scale 1, and its standard error."""
    rng = np.random.default_rng([n, p, h])
    scales = []
    for _ in range(int(effort * max(5, min(200, 3000 / (n + p * p))))):
        data = {"X": rng.normal(size=(n, p)), "y": rng.normal(size=n)}
        data["X"][:, 0] = 1
        scales.append(pr.lts("y ~ 0 + X", data, h=h).scale)
    mean = np.mean(scales)
    variation = max(np.std(scales, ddof=1) / mean, (2 * (h - p)) ** -0.5)  # at least a chi's
    return search_gain(n, p, h) - np.log(mean), variation / np.sqrt(len(scales))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--effort", type=float, default=1, help="multiplies the samples")
    effort = parser.parse_args().effort
    warnings.simplefilter("ignore", pr.PureregWarning)
    cells = list(shapes())
    g, error = np.transpose([needed_gain(*cell, effort) for cell in with_progress(cells, "shapes")])

    def excess(constants: np.ndarray) -> np.ndarray:
        return np.array([search_gain(*cell, tuple(constants)) for cell in cells]) - g

    best = least_squares(lambda constants: excess(constants) / np.hypot(error, LACK_OF_FIT), GAIN)
    print(f"GAIN = {tuple(best.x.round(3).tolist())}\nThe worst of {len(cells)} shapes:")
    for i in np.argsort(error - np.abs(excess(best.x)))[:10]:
        scale = np.exp(excess(best.x)[i])
        print(f"  n, p, h = {cells[i]}: mean scale {scale:.2f} ± {error[i] * scale:.2f}")


if __name__ == "__main__":
    main()

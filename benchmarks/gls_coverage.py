"""How often do the 95% intervals of gls cover the truth, with few rows or few groups?

    python benchmarks/gls_coverage.py [--samples 1000] [trend] [variances] [blocks]

Errors are normal, and the effect under test is 0. "nlme" is `inference="nlme"`.
"""

from typing import Any

import numpy as np
from reliability import covers, heading, percent, row, run, warp_speed

import purereg as pr


def trend(samples: int) -> None:
    """A straight line in time, with AR(1) errors."""
    heading("Rows, φ, Slope, nlme, Residual draws, φ itself")
    for n, phi in [(20, 0), (20, 0.8), (20, 0.9), (30, -0.5), (30, 0.9), (60, 0.8)]:
        rng, t = np.random.default_rng(0), np.arange(n)
        root = np.linalg.cholesky(float(phi) ** np.abs(t[:, None] - t))
        responses = rng.normal(size=(samples, n)) @ root.T
        fits = [pr.gls("y ~ t", {"y": y, "t": t}, correlation=pr.AR1()) for y in responses]
        some = fits[: samples // 3]  # a profile interval costs many fits
        phi_itself = percent([covers(fit.intervals().phi, phi) for fit in some])
        row([n, phi, *effect(fits), warp_speed(some, terms=1)[0], phi_itself])


def variances(samples: int) -> None:
    """The difference between a group of 5 and one of 20."""
    heading("SD of the 5 over the 20's, Difference, nlme, Residual draws")
    small = np.arange(25) < 5
    for ratio in (0.25, 2, 4):
        responses = np.random.default_rng(0).normal(size=(samples, 25)) * np.where(small, ratio, 1)
        fits = [pr.gls("y ~ g", {"y": y, "g": small}, variance=pr.VarIdent("g")) for y in responses]
        row([ratio, *effect(fits), warp_speed(fits, terms=1)[0]])


def blocks(samples: int) -> None:
    """A treatment given to half of 8 whole blocks."""
    heading("Rows in each block, ρ, Treatment, nlme, Residual draws, Draws of whole blocks")
    equal, unequal = [5] * 8, [2, 3, 4, 5, 6, 7, 9, 12]
    for sizes, rho in [(equal, 0), (equal, 0.6), (unequal, 0), (unequal, 0.2), (unequal, 0.6)]:
        rng, block, fits = np.random.default_rng(0), np.repeat(range(8), sizes), []
        for _ in range(samples):
            y = rng.normal(0, rho**0.5, 8)[block] + rng.normal(0, (1 - rho) ** 0.5, len(block))
            data = {"y": y, "treated": block % 2, "block": block}
            fits.append(pr.gls("y ~ treated", data, correlation=pr.CompSymm("block")))
        drawn = [warp_speed(fits, kind, terms=1)[0] for kind in ("residual", "case")]
        row([5 if sizes is equal else "2 to 12", rho, *effect(fits), *drawn])


def effect(fits: list[Any]) -> tuple[str, str]:
    """The coverage of the second coefficient: by default, and on nlme's n - p df."""
    critical = pr.distributions.qt(0.975, fits[0].df_residual)
    default = percent([covers(fit.confint()[1]) for fit in fits])
    return default, percent([abs(fit.t_value[1]) < critical for fit in fits])


if __name__ == "__main__":
    run([trend, variances, blocks], __doc__)

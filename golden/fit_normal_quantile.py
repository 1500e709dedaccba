"""Derive the coefficients in purereg/numerics/normal.py. Needs mpmath.

With w = -log(2p) and v = sqrt(1 + w) - 1, the normal quantile is -w N(v)/D(v). We choose the
polynomials N and D by least squares on the relative error. That is linear once multiplied by D,
so each pass divides by the D of the pass before (Sanathanan and Koerner, 1963).

    python golden/fit_normal_quantile.py
"""

import mpmath as mp

DEGREE = 12
NODES = 160
LARGEST_W = 745  # the smallest positive double is exp(-744.4)


def target(v: mp.mpf) -> mp.mpf:
    """What N(v)/D(v) should be."""
    w = v * (v + 2)
    return mp.findroot(lambda z: mp.log(2 * mp.ncdf(-z)) + w, v) / w


def main() -> None:
    mp.mp.dps = 90
    angles = [mp.pi * (k + 0.5) / NODES for k in range(NODES)]
    nodes = [mp.expm1(mp.log(1 + LARGEST_W) * (1 + mp.cos(angle)) / 4) for angle in angles]
    points = [(v, target(v)) for v in nodes]
    bottom = [mp.mpf(1)]
    for _ in range(5):
        rows, right = [], []
        for v, value in points:
            powers = [v**k / mp.polyval(bottom[::-1], v) for k in range(DEGREE + 1)]
            rows.append([power / value for power in powers[:-1]] + [-power for power in powers[1:]])
            right.append(powers[0])
        solution = list(mp.qr_solve(mp.matrix(rows), mp.matrix(right))[0])
        top, bottom = solution[:DEGREE], [mp.mpf(1), *solution[DEGREE:]]
    fitted = [mp.polyval(top[::-1], v) / mp.polyval(bottom[::-1], v) / value for v, value in points]
    print("NUMERATOR =", tuple(map(float, top)))
    print("DENOMINATOR =", tuple(map(float, bottom)))
    print("largest relative error:", mp.nstr(max(abs(ratio - 1) for ratio in fitted), 2))


if __name__ == "__main__":
    main()

"""What is the standard normal's tail area Q(z), and which z has a given tail area?

numpy has no error function, so we integrate. For z > 0,

    Q(z) exp(z²/2) = z/π ∫ exp(-t²/2) / (t² + z²) dt,   over t from 0 to ∞.

On so smooth an integrand the midpoint rule with step h errs by only exp(-2π²/h²), once the poles
at t = ±iz are allowed for. Twelve points give every digit, and all terms are positive, so the
relative accuracy holds however far out z lies (Hunter and Regan, 1972, Math. Comp. 26).

>>> print(f"{normal_cdf(np.float64(-10)):.9e} {normal_quantile(np.float64(0.975)):.9f}")
7.619853024e-24 1.959963985
"""

import math

import numpy as np

from purereg.numerics.elementwise import Reals, choose, clip, horner

ROOT_TWO_PI = math.sqrt(2 * math.pi)
STEP = 0.7
MIDPOINTS = [(k + 0.5) * STEP for k in range(12)]
RULE = [(t * t, math.exp(-t * t / 2) * STEP / math.pi) for t in reversed(MIDPOINTS)]

# From golden/fit_normal_quantile.py; the relative error is below 1e-16.
NUMERATOR = (
    1.2533141373155001, 9.156829848007238, 26.96589327127751, 41.53566486076989,
    36.58223886287418, 19.093332479977096, 5.948234890488765, 1.0723617942314347,
    0.1045347602173389, 0.004971186931043015, 9.799240507954823e-05, 5.645833735270026e-07,
)  # fmt: skip
DENOMINATOR = (
    1.0, 8.306093161623792, 28.607898853174127, 53.42715705804389, 59.6286931437465,
    41.50329866187082, 18.280744983421236, 5.044185663470605, 0.837407418473162,
    0.07757093448732051, 0.0035855691402833702, 6.969091784430585e-05, 3.992200108460752e-07,
)  # fmt: skip


def normal_cdf(z: Reals) -> Reals:
    """P(Z ≤ z)."""
    distance = clip(abs(z), 0.0, 40.0)  # Q(40) underflows to 0, as Q(∞) must
    tail = np.exp(-0.5 * distance * distance) * scaled_tail(distance)
    return choose(z > 0, 1 - tail, tail)


def scaled_tail(z: Reals) -> Reals:
    """Q(z) exp(z²/2), which falls only like 1/z. It holds for small negative z too."""
    square, total = z * z, 0.0
    for t_squared, weight in RULE:
        total += weight / (t_squared + square)
    reach = 2 * math.pi / STEP  # poles further from the real line than this do no harm
    near = choose(z < reach, z, 0.0)
    poles = np.exp(0.5 * near * near) / (1 + np.exp(reach * near))
    return z * total + choose(z < reach, poles, 0.0)


def normal_quantile(p: Reals) -> Reals:
    """The z with P(Z ≤ z) = p.

    In w = -log(2 · smaller tail), |z| grows like w near the centre and like √(2w) far out.
    So |z|/w is a gentle function of v = √(1 + w) - 1, and one ratio of polynomials fits it.
    """
    w = -np.log(2 * np.minimum(p, 1 - p))
    v = np.sqrt(1 + w) - 1
    distance = choose(w == np.inf, w, w * horner(NUMERATOR, v) / horner(DENOMINATOR, v))
    return np.copysign(distance, p - 0.5)

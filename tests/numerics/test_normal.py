import math
from statistics import NormalDist

import numpy as np
from numpy.testing import assert_allclose

from purereg.numerics.normal import normal_cdf, normal_quantile


def test_the_cdf_against_the_standard_library():
    z = np.linspace(-37, 9, 4001)
    expected = np.array([math.erfc(-value / math.sqrt(2)) / 2 for value in z])
    # Rounding z/√2 moves the tail by about z² roundings.
    assert (abs(normal_cdf(z) / expected - 1) < 1e-15 * (1 + z * z / 2)).all()


def test_the_quantile_against_the_standard_library():
    p = np.r_[np.logspace(-323, -1, 2000), np.linspace(0.1, 0.9999, 2000)]
    assert_allclose(normal_quantile(p), [NormalDist().inv_cdf(value) for value in p], rtol=3e-15)

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from purereg.numerics.elementwise import BLOCK, FEW, blockwise, clip, horner, piecewise


@pytest.mark.parametrize("n", [0, 1, FEW, FEW + 1, BLOCK, 2 * BLOCK + 1])
def test_blocks_cover_every_value(n):
    x, y = np.arange(n, dtype=float), np.array([[1.0], [2.0]])
    assert_array_equal(blockwise(np.add, x, np.float64(3)), x + 3, strict=True)
    assert_array_equal(blockwise(np.add, x, y), x + y, strict=True)


def test_each_piece_sees_only_its_own_values():
    def root(x, scale):
        return scale * np.sqrt(x)  # a negative x would warn, and so fail the test

    x = np.array([4.0, -1.0, 9.0])
    assert_array_equal(piecewise(x > 0, root, np.multiply, x, 2.0), [4, -2, 6])
    assert piecewise(False, root, np.multiply, -1.0, 2.0) == -2


def test_clip_keeps_nan():
    assert_array_equal(clip(np.array([-1, 0.5, 2, np.nan]), 0, 1), [0, 0.5, 1, np.nan])


def test_horner():
    assert_array_equal(horner([1, 2, 3], np.array([0.0, 10.0])), [1, 321])

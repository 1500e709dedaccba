import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from purereg.numerics.brent import find_root, minimise

from support import seeds

SHAPES = [np.cosh, np.abs, lambda x: np.exp(x) - x, lambda x: x**4, lambda x: np.abs(x) ** 0.5]


def between(f, low, high):
    points = np.linspace(low, high, 3)
    return minimise(f, points, np.array([f(x) for x in points]))


@given(seeds, st.sampled_from(SHAPES))
def test_each_minimum_is_found_as_if_alone(seed, shape):
    centres = np.random.default_rng(seed).uniform(-1, 2, 6)
    found, _ = between(lambda x: shape(x - centres), np.full(6, -1.0), np.full(6, 2.0))
    alone, _ = between(lambda x: shape(x - centres[:1]), np.array([-1.0]), np.array([2.0]))
    assert_allclose(found, centres, atol=3e-7)
    assert_allclose(found[0], alone[0], atol=1e-12)


def test_a_smooth_minimum_takes_few_evaluations():
    calls = []
    between(lambda x: calls.append(x) or np.exp(x) - 2 * x, np.array(0.0), np.array(3.0))
    assert len(calls) <= 15


def test_a_monotone_function_ends_at_the_bracket():
    assert_allclose(between(np.exp, np.array(1.0), np.array(2.0))[0], 1, atol=3e-7)


@given(st.floats(-0.9, 2.9), st.sampled_from([math.sinh, math.atan, lambda x: x**3, np.sign]))
def test_roots(root, shape):
    assert abs(find_root(lambda x: shape(x - root), -1.0, 3.0) - root) < 3e-10

import numpy as np
from numpy.testing import assert_allclose

from purereg.numerics.newton import derivatives, maximise

WIDE = np.array([[-20.0, -20], [20, 20]])


def valley(x):
    return -10 * (x[:, 1] - x[:, 0] ** 2) ** 2 - (1 - x[:, 0]) ** 2


def test_a_curved_valley_is_followed_to_its_end():
    assert_allclose(maximise(valley, np.array([-1.2, 1]), WIDE).x, [1, 1], atol=1e-5)


def test_a_bound_holds_one_variable_and_not_the_other():
    best = maximise(valley, np.zeros(2), np.array([[-2, -2], [0.5, 2]]))
    assert_allclose(best.x, [0.5, 0.25], atol=1e-7)


def test_a_function_that_levels_off_is_not_crept_along():
    calls = []

    def f(x):
        calls.append(x)
        return -np.exp(-x[:, 0]) - x[:, 1] ** 2

    assert maximise(f, np.ones(2), WIDE).value > -1e-8
    assert len(calls) < 9


def test_a_step_into_nan_is_taken_back():
    best = maximise(lambda x: np.log(x[:, 0]) - 4 * x[:, 0], np.ones(1), WIDE[:, :1])
    assert_allclose(best.x, 0.25, atol=1e-6)


def test_the_curvature():
    assert_allclose(derivatives(valley, np.ones(2))[2], [[82, -40], [-40, 20]], rtol=1e-6)


def test_many_variables_cost_no_cross_differences():
    tried = []

    def f(x):
        tried.extend(x)
        return -np.cosh(x - np.arange(30) / 10).sum(axis=1) - (x.sum(axis=1) - 43.5) ** 2

    best = maximise(f, np.zeros(30), np.outer([-9, 9], np.ones(30)))
    assert_allclose(best.x, np.arange(30) / 10, atol=1e-4)
    assert len(tried) < 2 * 30**2

"""Each whitener is held to its covariance matrix, written out from the definition."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.signal import lfilter

import purereg as pr
from purereg.covariance.error_model import ErrorModel
from purereg.covariance.rows import Rows
from purereg.solvers.reml import Likelihood

from support import dense_log_lik, seeds


def arma_correlations(phi, theta, lags):
    psi = lfilter([1, *theta], [1, *-np.array(phi)], np.eye(1, 6000)[0])
    covariances = np.fft.irfft(np.abs(np.fft.rfft(psi, 12000)) ** 2)
    return covariances[lags.astype(int)] / covariances[0]


class Sample:
    """Shuffled rows with groups of unequal sizes, times with gaps, places and a covariate."""

    def __init__(self, seed, n):
        self.rng = rng = np.random.default_rng(seed)
        self.n, self.g = n, rng.permutation(np.arange(n) ** 2 // n * 4 // n)
        self.t = rng.permutation(rng.choice([1, 1, 1, 1, 1, 2, 3], n).cumsum())
        self.xy, self.v = rng.uniform(0, 5, (2, n)), rng.uniform(0.5, 3, n)
        self.h = rng.permutation(np.arange(n) % 2)
        self.same, self.lags = self.g[:, None] == self.g, np.abs(self.t[:, None] - self.t)
        self.distance = np.hypot(*(self.xy[:, :, None] - self.xy[:, None]))

    def correlation(self, name):
        """A structure, and its matrix as a function of the parameters."""

        def spatial(kind, shape):
            return (
                pr.Spatial(*self.xy, kind=kind, nugget=True, group=self.g),
                lambda p: self.same * (1 - p["nugget"]) * shape(self.distance / p["range"]),
            )

        def arma(p, q, group):
            def matrix(values):
                values = list(values.values())
                C = arma_correlations(values[:p], values[p : p + q], self.lags)
                return C if group is None else C * self.same

            return pr.ARMA(p, q, self.t, group), matrix

        return {
            "none": (None, lambda p: np.eye(self.n)),
            "ar1": (pr.AR1(self.t), lambda p: p["phi"] ** self.lags),
            "continuous": (
                pr.AR1(self.t / 7, self.g),
                lambda p: self.same * p["phi"] ** (self.lags / 7),
            ),
            "symmetry": (pr.CompSymm(self.g), lambda p: self.same * p["rho"]),
            "ar3": arma(3, 0, None),
            "ma2": arma(0, 2, self.g),
            "arma": arma(2, 1, None),
            "arma22": arma(2, 2, self.g),
            "exponential": spatial("exponential", lambda u: np.exp(-u)),
            "gaussian": spatial("gaussian", lambda u: np.exp(-(u**2))),
            "spherical": spatial("spherical", lambda u: (u < 1) * (1 - 1.5 * u + 0.5 * u**3)),
        }[name]

    def variance(self, name):
        """Some structures, and the standard deviations as a function of the parameters."""

        def by_h(p, name, default=None):
            return np.array([p.get(f"{name}[{level}]", default) for level in self.h])

        return {
            "none": ([], lambda p: 1),
            "ident": ([pr.VarIdent(self.h)], lambda p: by_h(p, "ratio", 1)),
            "power": ([pr.VarPower(-self.v, self.h)], lambda p: self.v ** by_h(p, "power")),
            "const": ([pr.VarConstPower(self.v)], lambda p: p["const"] + self.v ** p["power"]),
            "product": (
                [pr.VarExp(self.v), pr.VarIdent(self.h)],
                lambda p: np.exp(p["expon"] * self.v) * by_h(p, "ratio", 1),
            ),
        }[name]

    def model(self, correlation, variance, weighted):
        """The model, an arbitrary θ, and V there."""
        (structure, C), (functions, sd) = self.correlation(correlation), self.variance(variance)
        weights = self.rng.uniform(0.5, 2, self.n) if weighted else None
        errors = ErrorModel.of([structure, functions], Rows(self.n), weights)
        theta = self.rng.uniform(-1.5, 1.5, len(errors.free))
        values = errors.values(theta)
        C, sd = C(values), sd(values) * np.ones(self.n) / np.sqrt(weights if weighted else 1)
        np.fill_diagonal(C, 1)
        return errors, theta, C * np.outer(sd, sd)


CORRELATIONS = "none ar1 continuous symmetry ar3 ma2 arma arma22 exponential gaussian spherical"
variances = st.sampled_from(["none", "ident", "power", "const", "product"])


@pytest.mark.parametrize("correlation", CORRELATIONS.split())
@settings(max_examples=8)
@given(seeds, st.sampled_from([9, 70]), variances, st.booleans())
def test_a_whitener_is_a_root_of_the_inverse_covariance(correlation, seed, n, variance, weighted):
    errors, theta, V = Sample(seed, n).model(correlation, variance, weighted)
    whitener, identity = errors.fitted_whitener(theta), np.eye(n)
    L = whitener.whiten(identity)
    assert_allclose(L @ V @ L.T, identity, atol=1e-8)
    assert_allclose(whitener.whiten(V[0]), L @ V[0], atol=1e-9)
    assert_allclose(whitener.transpose(identity), L.T, atol=1e-9)
    assert_allclose(whitener.unwhiten(L), identity, atol=1e-9)
    assert_allclose(whitener.precision, np.linalg.inv(V).diagonal(), rtol=1e-8)
    assert_allclose(whitener.log_det, np.linalg.slogdet(V)[1], atol=1e-8)
    assert_allclose(1 if whitener.weights is None else whitener.weights, 1 / V.diagonal())


@pytest.mark.parametrize(
    ("correlation", "variance"),
    [(name, "none") for name in CORRELATIONS.split()[1:]] + [("none", "ident"), ("ar1", "const")],
)
@settings(max_examples=3)
@given(seeds, st.booleans(), st.booleans())
def test_the_likelihood_is_the_dense_one_however_rows_are_shrunk_or_batched(
    correlation, variance, seed, weighted, restricted
):
    sample = Sample(seed, 200)
    errors, theta, V = sample.model(correlation, variance, weighted)
    Xy = np.column_stack([np.ones(200), sample.rng.normal(size=(200, 2))])
    heights = Likelihood(Xy, errors, restricted)(np.array([theta / 2, theta]))
    assert_allclose(heights[1], dense_log_lik(Xy[:, :2], Xy[:, 2], V, restricted)[1], atol=1e-7)


@pytest.mark.parametrize("theta", [-0.9999, -0.97, 0.8])
def test_a_moving_average_with_a_long_memory_is_still_exact(theta):
    t = np.delete(np.arange(602), [300, 450])
    errors = ErrorModel.of([pr.ARMA(0, 1, t, theta=theta)], Rows(600), None)
    V = np.eye(600) + (np.abs(t[:, None] - t) == 1) * theta / (1 + theta**2)
    L = errors.whitener(np.zeros(0)).whiten(np.eye(600))
    assert_allclose(L @ V @ L.T, np.eye(600), atol=1e-9)


@pytest.mark.parametrize(
    "call",
    [
        "AR1()",
        "AR1(time='t', phi=0.5)",
        "ARMA(1, 2, group='g', theta=[0.1, None])",
        "CompSymm('site/plot', rho=0.0)",
        "Spatial('x', 'y', kind='gaussian', nugget=True)",
        "VarIdent('g', ratio={'a': 2})",
        "VarPower()",
        "VarExp('log(x)', group='g')",
        "VarConstPower('x', const=1)",
    ],
)
def test_a_structure_prints_as_its_call(call):
    assert repr(eval(call, vars(pr))) == call


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("ARMA(0, 0)", "from 1 to 12"),
        ("ARMA(1.5, 0)", "whole number"),
        ("ARMA(2, 0, phi=0.5)", "must list 2 values"),
        ("ARMA(0, 1, theta=1.2)", "theta1 must lie strictly between -1 and 1"),
        ("CompSymm(None)", "needs a group"),
        ("Spatial()", "needs the columns"),
        ("Spatial('x', kind='matern')", "kind must be one of"),
        ("Spatial('x', nugget=1.5)", "nugget must lie"),
        ("Spatial('x', range=0)", "above 0"),
        ("VarIdent('g', ratio=2)", "must map groups"),
        ("VarPower(power='high')", "finite number"),
        ("VarConstPower(const=-1)", "above 0"),
    ],
)
def test_bad_options_are_refused(call, message):
    with pytest.raises(pr.PureregError, match=message):
        eval(call, vars(pr))

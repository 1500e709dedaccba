import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import purereg as pr
from purereg.diagnostics.semivariance import pairs_within

from golden_files import dataset
from support import seeds


def test_places_match_nlme(golden):
    wheat, places = dataset("Wheat2"), ("latitude", "longitude")
    plain = pr.lm("yield ~ variety - 1", wheat)
    golden("diagnostics/variogram/wheat").check(pr.variogram(plain, *places))
    near = pr.variogram(plain, *places, max_distance=32, bins=5)
    golden("diagnostics/variogram/wheat_near").check(near)
    fit = pr.gls("yield ~ variety - 1", wheat, correlation=pr.Spatial(*places, range=8))
    golden("diagnostics/variogram/wheat_spatial").check(found := pr.variogram(fit))
    assert found["model"] == pytest.approx(1 - np.exp(-found["distance"] / 8))
    golden("diagnostics/variogram/wheat_normalized").check(pr.variogram(fit, normalized=True))


def test_times_within_groups_match_nlme(golden):
    rats, formula = dataset("BodyWeight"), "weight ~ Time * factor(Diet)"
    plain = pr.variogram(pr.lm(formula, rats), "Time", group="Rat")
    golden("diagnostics/variogram/rats").check(plain)
    errors = {
        "correlation": pr.AR1("Time", group="Rat", phi=0.9),
        "variance": pr.VarPower("Time", power=0.2),
    }
    found = pr.variogram(pr.gls(formula, rats, **errors))
    golden("diagnostics/variogram/rats_modelled").check(found)
    assert found["model"] == pytest.approx(1 - 0.9 ** found["distance"])


@given(seeds, st.integers(2, 30), st.sampled_from([0.5, 2, np.inf]))
def test_each_pair_within_reach_comes_once(seed, n, reach):
    codes, x = np.random.default_rng(seed).integers(4, size=(2, n))
    i, j, total = pairs_within(codes, x * 1.0, reach)
    expected = np.triu((codes == codes[:, None]) & (np.abs(x - x[:, None]) <= reach), 1)
    assert sorted(map(sorted, zip(i, j, strict=True))) == np.argwhere(expected).tolist()
    assert total == expected.sum()


def test_many_rows_are_sampled_in_bounded_memory(monkeypatch):
    monkeypatch.setattr("purereg.diagnostics.semivariance.MOST_PAIRS", 100_000)
    y = np.convolve(np.random.default_rng(0).normal(size=70_001), [1, 1], "valid")
    fit = pr.lm("y ~ 1", {"y": y})
    tracemalloc.start()
    far, near = pr.variogram(fit), pr.variogram(fit, max_distance=3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6 and "of 2,449,965,000" in far.title
    assert near["semivariance"] == pytest.approx([0.5, 1, 1], abs=0.03)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"group": "x"}, "no two rows"),
        ({"max_distance": 0.5}, "no two rows"),
        ({"max_distance": -1}, "positive"),
        ({"bins": 0}, "bins"),
    ],
)
def test_refusals_name_their_cause(toy, options, message):
    with pytest.raises(pr.PureregError, match=message):
        pr.variogram(pr.lm("y ~ x", toy), **options)

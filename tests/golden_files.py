"""Compare results with the files that R wrote in golden/values."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

import purereg as pr

GOLDEN = Path(__file__).parent.parent / "golden"

# Every tolerance is relative.
DIRECT = 1e-8  # closed forms: the two programs differ by rounding, times the conditioning
ITERATED = 1e-7  # the same iteration in both, with rounding carried from pass to pass
OPTIMISED = 1e-5  # R's optimisers stop when about six digits of the argument have settled
DIFFERENCED = 5e-3  # nlme takes its Hessian by finite differences

compared = set()  # (file, key) of every value that a test has used


def cases(folder):
    """The names of the golden files in one folder, to parametrize a test with."""
    paths = (GOLDEN / "values" / folder).glob("*.json")
    return sorted(f"{folder}/{path.stem}" for path in paths)


def dataset(name):
    """The data set that R's `dataset(name)` reads."""
    path = GOLDEN / "data" / f"{name}.csv"
    return pr.read_csv(path) if path.exists() else pr.load(name)


class Golden:
    """One golden file: `given` holds R's inputs, and `self[key]` one of its results."""

    def __init__(self, name):
        stored = json.loads((GOLDEN / "values" / f"{name}.json").read_text(encoding="utf-8"))
        self.name, self.given, self.values = name, stored["given"], stored["values"]

    def __getitem__(self, key):
        """A stored value, as floats where it is numeric. The caller must assert on it."""
        compared.add((self.name, key))
        value = self.values[key]
        if isinstance(value, dict):
            return value
        cells = np.array(value, dtype=object)
        if all(not isinstance(c, str) or c in ("NA", "NaN", "Inf", "-Inf") for c in cells.flat):
            try:
                return np.where(cells == "NA", np.nan, cells).astype(float)
            except (TypeError, ValueError):  # a list of lists of unequal length
                pass
        return value

    def check(self, result, keys=None, *, rtol=DIRECT):
        """Compare stored values (all, or `keys`) with the result's members of the same name."""
        for key in self.values if keys is None else keys:
            got = result[key] if isinstance(result, Mapping | pr.Table) else getattr(result, key)
            expected = self[key]
            if isinstance(expected, np.ndarray):
                assert_close(got, expected, rtol, key)
            else:
                assert np.ravel(got).tolist() == np.ravel(expected).tolist(), key


def assert_close(got, expected, rtol, key=""):
    """Equal within rtol, with NaN in the same places."""
    got, expected = np.squeeze(np.asarray(got, dtype=float)), np.squeeze(expected)
    assert got.shape == expected.shape, key
    # An entry that is zero in exact arithmetic holds the rounding error of its largest
    # neighbour. A p-value has no such excuse.
    largest = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    floor = 0 if key.startswith("p_") or key.endswith("p_value") else 1e-13 * largest
    np.testing.assert_allclose(got, expected, rtol=rtol, atol=floor, err_msg=key)

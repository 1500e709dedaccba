"""How closely do we agree with R? Run the suite, and print the worst error for each golden folder.

    python tests/agreement.py

An error is relative to the stored value, or to the comparison's floor where that value is zero
but for rounding.
"""

import sys
from collections import defaultdict

import numpy as np
import pytest


class Recorder:
    """Charges each `np.testing.assert_allclose` to the golden file that its test read last."""

    def __init__(self):
        self.name, self.worst, self.files = None, defaultdict(float), defaultdict(set)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self):
        from golden_files import Golden  # only now has pytest put the checkout on the path

        read, compare = Golden.__getitem__, np.testing.assert_allclose

        def reading(stored, key):
            self.name = stored.name
            return read(stored, key)

        def comparing(got, expected, rtol=1e-7, atol=0, **more):
            compare(got, expected, rtol, atol, **more)
            if self.name is not None and rtol:
                self.record(np.asarray(got, float), np.asarray(expected, float), rtol, atol)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Golden, "__getitem__", reading)
            patch.setattr(np.testing, "assert_allclose", comparing)
            self.name = None
            return (yield)

    def record(self, got, expected, rtol, atol):
        with np.errstate(all="ignore"):
            errors = np.abs(got - expected) / (np.abs(expected) + atol / rtol)
        key = self.name.split("/")[0], rtol
        self.worst[key] = errors[np.isfinite(errors)].max(initial=self.worst[key])
        self.files[key].add(self.name)


if __name__ == "__main__":
    recorder = Recorder()
    status = pytest.main(["-q", *sys.argv[1:]], plugins=[recorder])
    print(f"{'folder':<16}{'files':>6}{'tolerance':>11}{'worst':>9}")
    for (folder, rtol), worst in sorted(recorder.worst.items()):
        print(f"{folder:<16}{len(recorder.files[folder, rtol]):>6}{rtol:>11.0e}{worst:>9.0e}")
    sys.exit(status)

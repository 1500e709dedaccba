"""A fit that any release stored opens with the numbers that it had."""

import importlib.util
import json
import pickle
import pickletools
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import purereg as pr

from support import doubts_allowed

HERE = Path(__file__).parent
FILES = sorted(HERE.glob("format*/*.pickle"))
spec = importlib.util.spec_from_file_location("write", HERE / "write.py")
write = importlib.util.module_from_spec(spec)
spec.loader.exec_module(write)

every_file = pytest.mark.parametrize("path", FILES, ids=lambda p: f"{p.parent.name}/{p.stem}")


def assert_numbers(fit, path):
    found = write.numbers(fit, write.table())
    for name, expected in json.loads(path.with_suffix(".json").read_text()).items():
        # The intervals of φ and σ rest on a curvature that is taken by finite differences.
        rtol = 1e-5 if name == "intervals" else 1e-10
        assert_allclose(found[name], expected, rtol=rtol, err_msg=name)


@every_file
def test_a_stored_fit_keeps_its_numbers_and_can_be_stored_again(path):
    fit = pr.upgrade(path) if path.parent.name == "format1" else pickle.loads(path.read_bytes())
    assert_numbers(fit, path)
    assert_numbers(pickle.loads(pickle.dumps(fit)), path)


@every_file
def test_a_stored_fit_can_still_be_examined(path):
    fit = pr.upgrade(path)
    assert fit.formula in fit.summary()
    assert len(fit.row_table()) == 30
    assert fit.labels[0] == "r0"
    with doubts_allowed():
        assert np.isfinite(pr.bootstrap(fit, draws=3).samples).any()
        assert all(finding.remedy for finding in pr.diagnose(fit).findings)


def test_a_pickle_names_nothing_of_ours_but_one_function():
    with doubts_allowed():
        stored = pickle.dumps(list(write.fits(write.table())), protocol=2)
    named = {argument for code, argument, _ in pickletools.genops(stored) if code.name == "GLOBAL"}
    assert {name for name in named if "purereg" in name} == {"purereg open_fit"}


def test_fits_are_upgraded_inside_a_container(tmp_path):
    old = (HERE / "format1/rlm.pickle").read_bytes()
    in_a_tuple = old[:-1] + pickle.TUPLE1 + pickle.STOP
    (tmp_path / "fits.pickle").write_bytes(in_a_tuple[:2] + in_a_tuple[11:])  # less its frame
    (fit,) = pr.upgrade(tmp_path / "fits.pickle")
    assert_numbers(fit, HERE / "format1/rlm.pickle")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (FILES[0].read_bytes()[:500], "not a whole pickle"),
        (b"cpurereg.models.bootstrap\nBootstrap\n.", "holds a Bootstrap"),
        (b"cpurereg\nopen_fit\n(}Vformat\nI99\nstR.", "format 99, from a later"),
    ],
    ids=["cut short", "no fit", "too new"],
)
def test_a_file_that_cannot_be_opened_says_why(tmp_path, content, message):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(pr.PureregError, match=message):
        pr.upgrade(tmp_path / "file")

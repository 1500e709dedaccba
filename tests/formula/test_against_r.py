"""Names and design matrices against R's model.matrix, as golden/formulas.R stored them."""

import numpy as np
import pytest

from purereg.formula import model_frame

from golden_files import DIRECT, assert_close, dataset

# Some random formulas hold (x + x)^2, which rightly warns.
pytestmark = pytest.mark.filterwarnings("ignore:in a formula:purereg.PureregWarning")


@pytest.fixture(scope="module")
def mixed():
    return dataset("mixed")


def mix(X):
    """The combination of rows that stands for a matrix in the golden files."""
    return np.atleast_1d((2 + np.sin(np.arange(1, len(X) + 1))) @ X)


def stored(golden, name):
    file = golden(f"formulas/{name}")
    return list(zip(file.given["formulas"], file["cases"], strict=True))


@pytest.mark.parametrize(("name", "least"), [("written", 100), ("random", 400)])
def test_design_matrices_equal_r(golden, mixed, name, least):
    cases = stored(golden, name)
    assert len(cases) >= least
    for formula, r in cases:
        frame = model_frame(formula, mixed)
        design = frame.design
        assert list(design.names) == np.ravel(r["names"]).tolist(), formula
        assert " ".join(map(str, design.assign)) == r["assign"], formula
        # Our labels bracket a bare operator, so that they can be pasted back.
        bracketed = {"(x > 0):z": "x > 0:z", "(!l)": "!l", "(k%%2)": "k%%2"}
        labels = [bracketed.get(term, term) for term in design.terms]
        assert labels == np.ravel(r["terms"]).tolist(), formula
        offset = np.zeros(1) if frame.offset is None else frame.offset
        sums = [len(frame.y), *mix(frame.y), *mix(offset), *mix(frame.X)]
        assert_close(sums, np.array(r["sums"], dtype=float), DIRECT, formula)


def test_new_rows_are_coded_as_in_r(golden, mixed):
    new = mixed[np.array([4, 0, 8, 29])]
    for formula, sums in stored(golden, "predicted"):
        X, _ = model_frame(formula, mixed).design.matrix(new)
        assert_close(mix(X), np.array(sums, dtype=float), DIRECT, formula)


def test_where_r_may_lose_a_margin_we_span_the_whole_model(golden, mixed):
    for formula, (rank, rss) in stored(golden, "spanned"):
        frame = model_frame(formula, mixed)
        X = frame.X / np.maximum(np.abs(frame.X).max(axis=0), 1e-300)
        coef, _, found, _ = np.linalg.lstsq(X, frame.y, rcond=1e-10)
        assert found == rank, formula
        assert_close(np.sum((frame.y - X @ coef) ** 2), np.array(rss), DIRECT, formula)


def test_every_model_survives_its_own_labels_and_its_own_rows(golden, mixed):
    for formula in golden("formulas/written").given["formulas"]:
        frame = model_frame(formula, mixed)
        design = frame.design
        X, offset = design.matrix(mixed[frame.rows[:3]])
        np.testing.assert_allclose(X, frame.X[:3], rtol=1e-14, err_msg=formula)
        assert offset is frame.offset is None or np.array_equal(offset, frame.offset[:3])
        right = " + ".join([str(int(design.intercept)), *design.terms, *design.offsets])
        again = model_frame(f"{design.response} ~ {right}", mixed)
        assert again.design.term_variables == design.term_variables, formula
        assert len(again.design.names) == len(design.names), formula


@pytest.mark.filterwarnings("ignore:cut.* is undefined:purereg.PureregWarning")
def test_cuts_interactions_and_contrasts_equal_r(golden, mixed):
    for formula, r in stored(golden, "groups"):
        frame = model_frame(formula, mixed)
        assert list(frame.design.names) == r["names"], formula
        assert_close([len(frame.y), *mix(frame.X)], np.array(r["sums"]), DIRECT, formula)
        X, _ = frame.design.matrix(mixed[frame.rows[:2]])
        np.testing.assert_array_equal(X, frame.X[:2], formula)

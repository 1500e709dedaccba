import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import purereg as pr
from purereg.data import as_factor, format_number, nearest_name
from purereg.data.spelling import collated, collation_key


def test_numbers_are_spelled_as_in_r(golden):
    r = golden("data/numbers")
    assert ["x" + format_number(float(x)) for x in r.given["x"]] == r["spelled"]


@given(st.floats(-1e300, 1e300))
def test_a_spelled_number_keeps_fifteen_digits(x):
    assert float(format_number(x)) == pytest.approx(x, rel=1e-14, abs=0)


def test_special_numbers():
    assert list(map(format_number, [-0.0, np.inf, -np.inf, np.nan])) == ["0", "Inf", "-Inf", "NaN"]


def test_levels_sort_as_in_r(golden):
    r = golden("data/collation")
    assert list(as_factor(np.array(r.given["words"], dtype=object)).levels) == r["levels"]


@pytest.mark.parametrize(
    ("values", "levels", "codes"),
    [
        ([10.0, 9, np.nan, 1e5], ("9", "10", "1e+05"), [1, 0, -1, 2]),
        ([0.1 + 0.2, 0.3], ("0.3",), [0, 0]),
        (np.float32([0.2, 0.1]), ("0.1", "0.2"), [1, 0]),
        ([100000, 2], ("2", "100000"), [1, 0]),
        ([True, False], ("FALSE", "TRUE"), [1, 0]),
        ([True, None, False], ("FALSE", "TRUE"), [1, -1, 0]),
        (
            np.array(["2024-02", "NaT", "2023-12"], "M8[s]"),
            ("2023-12-01", "2024-02-01"),
            [1, -1, 0],
        ),
        (np.array(["2024-02-01T08:30"], "M8[ns]"), ("2024-02-01 08:30:00",), [0]),
        ([np.nan], (), [-1]),
        ([], (), []),
    ],
)
def test_as_factor(values, levels, codes):
    found = as_factor(np.asarray(values))
    assert (found.levels, found.codes.tolist()) == (levels, codes)
    assert found.codes.dtype == np.intp


@given(st.lists(st.none() | st.text(max_size=3), min_size=1))
def test_a_factor_keeps_every_cell_and_ignores_their_order(cells):
    values = np.array(cells, dtype=object)
    assert np.asarray(as_factor(values)).tolist() == cells
    assert as_factor(values[::-1]).levels == as_factor(values).levels


@given(st.lists(st.text("aAbB1 _-", max_size=3)) | st.lists(st.text("aAbB19", max_size=3)))
def test_plain_text_sorts_by_the_same_key(texts):
    assert collated(texts) == sorted(texts, key=collation_key)


def test_declared_levels():
    found = pr.factor([20, None, 5], levels=[20, 10, 5], ordered=True)
    assert (found.levels, found.codes.tolist()) == (("20", "10", "5"), [0, -1, 2])
    assert found.ordered
    with pytest.raises(pr.PureregError, match=r"`Low` in row 2 .* did you mean `low`"):
        pr.factor(["high", "Low"], levels=["low", "high"])
    with pytest.raises(pr.PureregError, match="`a` twice"):
        pr.factor(["a"], levels=["a", "a"])


def test_nearest_name():
    assert nearest_name("PH", ["PHO", "pH"]) == "pH"
    assert nearest_name("elevaton", ["Area", "Elevation"]) == "Elevation"
    assert nearest_name("x", ["Area"]) is None
